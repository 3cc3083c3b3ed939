//! The user's choice of summarizer.

use std::fmt;
use std::time::Duration;

use carry_core::{Host, SummaryError};
use tokio::process::Command;

use crate::process;

/// Long enough to unlock a password manager.
const KEY_COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
/// Ctrl-C reaches the key command and its caller together. This lets the caller notice its own before the failure.
const INTERRUPT_GRACE: Duration = Duration::from_millis(500);

/// Which backend to use, and how. What is `None` takes the backend's default.
///
/// Fill it from the user's own settings only: it can run a command and choose where a transcript goes.
#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    /// The backend's id.
    pub id: String,
    /// The model's name.
    pub model: Option<String>,
    /// The service's address.
    pub base_url: Option<String>,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// A shell command whose first line of output is the key. It wins over `key_env`.
    pub key_command: Option<String>,
    /// How many tokens a request and its answer may take between them.
    pub context_tokens: Option<usize>,
    /// How long one request may take.
    pub timeout: Option<Duration>,
    /// The wait before the first retry, where the service names none. It doubles with each retry.
    pub retry_delay: Option<Duration>,
}

impl Config {
    /// The backend `id` with all its defaults.
    pub fn new(id: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            model: None,
            base_url: None,
            key_env: None,
            key_command: None,
            context_tokens: None,
            timeout: None,
            retry_delay: None,
        }
    }

    /// The key, from `key_command` or else `key_env`. `None` if neither is set. No error quotes the key.
    pub async fn key(&self, host: &Host) -> Result<Option<String>, SummaryError> {
        let (text, source) = match (&self.key_command, &self.key_env) {
            (Some(command), _) => (run_key_command(command, host).await?, "the output of `key_command`"),
            (None, Some(name)) if !is_variable_name(name) => {
                return Err(SummaryError::new("`key_env` must be the name of a variable, not the key itself"));
            }
            (None, Some(name)) => {
                let text = host.var(name).ok_or_else(|| no_key(format_args!("{name} is not set")))?;
                (text.to_owned(), name.as_str())
            }
            (None, None) => return Ok(None),
        };
        match text.trim_start_matches('\u{feff}').trim().lines().next().map(str::trim) {
            Some(key) if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Some(key.to_owned())),
            Some(_) => {
                Err(SummaryError::new(format!("{source} is no API key, since it has spaces or other odd characters")))
            }
            None => Err(no_key(format_args!("{source} is empty"))),
        }
    }
}

/// Leaves out the address, the variable and the command, since a key may have been typed into any of them.
impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config").field("id", &self.id).field("model", &self.model).finish_non_exhaustive()
    }
}

/// The cause comes first, since what follows "key:" would be redacted as one.
fn no_key(cause: impl fmt::Display) -> SummaryError {
    SummaryError::new(format!("{cause}, so there is no API key"))
}

/// Keys have hyphens, or mix both cases with digits. Names hardly ever do.
fn is_variable_name(name: &str) -> bool {
    let has = |test: fn(&u8) -> bool| name.as_bytes().iter().any(test);
    let looks_random = name.len() >= 20 && has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit);
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && !looks_random
}

/// Runs in the home folder, so that no file of a project can stand in for the command.
async fn run_key_command(line: &str, host: &Host) -> Result<String, SummaryError> {
    let mut command = shell(line);
    command.env_clear().envs(host.vars()).current_dir(host.home());
    let output = process::run(command, "`key_command`", "", KEY_COMMAND_TIMEOUT).await?;
    if !output.status.success() {
        tokio::time::sleep(INTERRUPT_GRACE).await;
        // Neither the command nor its output is quoted: either may hold the key.
        return Err(no_key(format_args!("`key_command` failed ({})", output.status)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(unix)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command.raw_arg(format!("/D /S /C \"{line}\""));
    command
}
