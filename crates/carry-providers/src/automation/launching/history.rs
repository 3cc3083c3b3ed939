//! Adds a task's history to an assistant's store, and works out the start that resumes it.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, process, thread};

use carry_core::history::{History, HistoryWriter, Intake, NewSession, Version};
use carry_core::internal::one_line;
use carry_core::launch::Launch;
use carry_core::{Engine, Error, Provider, Redactor};
use tempfile::NamedTempFile;

use super::{Invocation, LaunchError, launcher_of, locate};
use crate::Registry;
use crate::kit::jsonl::Json;

/// How long a client may take to say its version, and to import a session.
const VERSION_WAIT: Duration = Duration::from_secs(15);
const IMPORT_WAIT: Duration = Duration::from_secs(120);
/// The most of a client's output that is read, and the most of it that an error quotes.
const OUTPUT_BYTES: u64 = 1 << 20;
const QUOTED_CHARS: usize = 200;
const ID: &str = "{id}";

/// The start of a client in a session that carry has written.
#[derive(Debug)]
#[non_exhaustive]
pub struct Resumed {
    /// The start.
    pub invocation: Invocation,
    /// Whether it has the open request done. Some clients take no first prompt with an old session.
    pub has_prompt: bool,
}

impl Registry {
    /// Writes `history` as a new session of `provider`, to be resumed in `cwd` with the user's `args`.
    ///
    /// It runs the client to ask its version, and to import the session where it has a command for that. With an engine
    /// that is a dry run it does neither. After [`LaunchError::NoHistory`], [`Self::start`] will do instead.
    pub fn start_with_history(
        &self,
        engine: &Engine,
        history: &History,
        provider: &dyn Provider,
        cwd: &Path,
        args: &[OsString],
    ) -> Result<Resumed, LaunchError> {
        let (host, launcher) = (engine.host(), launcher_of(provider)?);
        let refusal = |reason: String| LaunchError::NoHistory { label: provider.label().to_owned(), reason };
        let program = locate(host, provider, cwd, args)?.map(|(_, program)| program);
        let client = |args: Vec<OsString>| self.invocation(host, program.clone(), cwd, Launch::new().args(args));
        let writer =
            launcher.history_writer().ok_or_else(|| refusal("it knows no form of session there".to_owned()))?;
        if history.turns == 0 {
            return Err(refusal("the task has no turns that can still be read".to_owned()));
        } else if launcher.is_headless(args) {
            return Err(refusal("these arguments make the session a script's".to_owned()));
        }
        let session = writer.write(host, cwd, history, &uuid::Uuid::new_v4().to_string());
        // A launcher may refuse the arguments, as it would for any old session.
        launcher.resume(&carry_core::Session::default(), args)?;
        let mut id = None;
        if !engine.is_dry_run() {
            check_version(writer, &client(vec!["--version".into()])).map_err(refusal)?;
            id = import(&session, client, engine.redactor()).map_err(refusal)?;
        }
        engine.hand_over_history(history, provider.id(), Some(process::id()))?;

        let NewSession { text, intake, args: own, prompt_flag, beside, .. } = session;
        let own = own.into_iter().map(|arg| match (arg.to_str(), &id) {
            (Some(text), Some(id)) => text.replace(ID, id).into(),
            _ => arg,
        });
        let prompt = prompt_flag.zip(history.prompt.as_deref());
        let mut launch = Launch::new().args(launcher.leading_args()).args(own).args(args);
        launch = launch.args(prompt.iter().flat_map(|(flag, text)| [flag, text]));
        launch.files = beside;
        if let Intake::File(path) = intake {
            launch = launch.file(path, text);
        }
        Ok(Resumed { invocation: self.invocation(host, program, cwd, launch), has_prompt: prompt.is_some() })
    }
}

/// A program that does not say its version, such as a wrapper, is given the benefit of the doubt.
fn check_version(writer: &dyn HistoryWriter, asking: &Invocation) -> Result<(), String> {
    let known = writer.versions();
    let dotted = |version: Version| version.map(|number| number.to_string()).join(".");
    match output_of(asking, VERSION_WAIT).ok().as_deref().and_then(version_in) {
        Some(version) if !known.contains(&version) => Err(format!(
            "this is version {}, and it writes for those from {} to below {}",
            dotted(version),
            dotted(known.start),
            dotted(known.end)
        )),
        _ => Ok(()),
    }
}

fn version_in(text: &str) -> Option<Version> {
    let numbers = |word: &str| word.split('.').take(3).map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>();
    text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| numbers(word)?.try_into().ok())
}

/// Has the client import the session, if that is how it gets there. Gives the id, if the client chose one.
fn import(
    session: &NewSession,
    client: impl Fn(Vec<OsString>) -> Invocation,
    redactor: &Redactor,
) -> Result<Option<String>, String> {
    let Intake::Import { args, id_member } = &session.intake else { return Ok(None) };
    let write = || -> io::Result<NamedTempFile> {
        let mut file = NamedTempFile::with_prefix("carry-history-")?;
        file.write_all(session.text.as_bytes()).map(|()| file)
    };
    let file =
        write().map_err(|error| redactor.redact(&Error::io(env::temp_dir())(error).to_string()).into_string())?;
    let importing = client([&args[..], &[file.path().into()]].concat());
    let output = output_of(&importing, IMPORT_WAIT).map_err(|error| {
        // It is cut last, since half a secret is not recognised.
        format!("the client's import failed: {:.QUOTED_CHARS$}", one_line(&redactor.redact(&error.to_string())))
    })?;
    let Some(member) = id_member else { return Ok(None) };
    let id = Json::of(output.trim()).get(member).string().filter(|id| !id.starts_with('-'));
    id.map(Some).ok_or_else(|| "the client's import named no session".to_owned())
}

/// Runs a client without the terminal, and gives what it printed. Its last words on stderr are the error.
fn output_of(invocation: &Invocation, wait: Duration) -> io::Result<String> {
    let mut command = invocation.prepare().map_err(io::Error::other)?.ok_or(io::ErrorKind::NotFound)?;
    // Files, since a process that the client leaves behind would hold a pipe open.
    let files = [tempfile::tempfile()?, tempfile::tempfile()?];
    let mut child = command.stdin(Stdio::null()).stdout(files[0].try_clone()?).stderr(files[1].try_clone()?).spawn()?;
    let began = Instant::now();
    while child.try_wait()?.is_none() {
        if began.elapsed() > wait {
            crate::end_client(child.id());
            child.wait()?;
            return Err(io::ErrorKind::TimedOut.into());
        }
        thread::sleep(Duration::from_millis(20));
    }
    let [stdout, stderr] = files.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.take(OUTPUT_BYTES).read_to_end(&mut bytes))?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
    });
    let status = child.wait()?;
    if status.success() {
        return stdout;
    }
    let words = format!("{}\n{}", stderr?, stdout?);
    Err(io::Error::other(if words.trim().is_empty() { status.to_string() } else { words }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_found_among_other_words() {
        for (text, version) in [
            ("2.1.358 (Claude Code)\n", Some([2, 1, 358])),
            ("codex-cli 0.177.3-alpha.2", Some([0, 177, 3])),
            ("GitHub Copilot CLI 1.0.102.\nRun 'copilot update'", Some([1, 0, 102])),
            ("opencode v2.2.5", Some([2, 2, 5])),
            ("usage: pilot [-v] 1.5", None),
        ] {
            assert_eq!(version_in(text), version, "{text}");
        }
    }
}
