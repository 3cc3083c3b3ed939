//! The backends that run an assistant's command-line client on the user's own login. Each is a [`Client`].

mod claude;
mod codex;
mod gemini;

use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use carry_core::internal::write_atomically;
use carry_core::internal::{NO_HOOKS, SUMMARIZER_FOLDER};
use carry_core::{Host, SummaryError, async_trait};
use tempfile::TempDir;
use tokio::process::Command;

use crate::text::message;
use crate::{Backend, Config, Model, ModelSummarizer, Prompt, process};

const CLIENTS: [&Client; 3] = [&claude::CLIENT, &codex::CLIENT, &gemini::CLIENT];
const CONTEXT_TOKENS: usize = 96_000;
/// The clients retry by themselves, for minutes.
const TIMEOUT: Duration = Duration::from_secs(180);
/// What ties a process to the project, or to the session that carry was started from.
const INHERITED: [&str; 6] =
    ["PWD", "OLDPWD", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PROJECT_DIR", "CODEX_THREAD_ID"];

/// How one client is run.
struct Client {
    id: &'static str,
    label: &'static str,
    program: &'static str,
    default_model: Option<&'static str>,
    run: fn(&Prompt) -> Run,
    survey: Option<Survey>,
    /// The model's text, or the client's own word on what went wrong, if it has any.
    text: fn(&Output) -> Result<String, Option<String>>,
    /// Removes what a run in this folder made the client save.
    tidy: fn(&Host, &Path),
}

/// One call of a client. Long text goes in files or on stdin, since a Windows shim takes no line break in an argument.
struct Run {
    arguments: Vec<&'static str>,
    vars: &'static [(&'static str, &'static str)],
    /// Paths in the scratch folder, with their text.
    files: Vec<(&'static str, String)>,
    stdin: String,
}

/// A first call that reaches no model, and whose output gives the run more arguments.
struct Survey {
    arguments: &'static [&'static str],
    /// `None` if the output cannot be used, and then there is no run.
    read: fn(&[u8]) -> Option<Vec<String>>,
}

pub(crate) fn backends() -> impl Iterator<Item = Backend> {
    CLIENTS.into_iter().map(|client| {
        let mut backend = Backend::new(client.id, client.label, |config, host| {
            Ok(Box::new(ModelSummarizer::new(
                client.id,
                Program { client, config: config.clone(), host: host.clone() },
            )))
        });
        backend.default_model = client.default_model.map(str::to_owned);
        backend
    })
}

/// A model behind a client.
struct Program {
    client: &'static Client,
    config: Config,
    host: Host,
}

impl Program {
    fn arguments<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = &'a str> {
        let model = self.config.model.iter().flat_map(|model| ["--model", model]);
        run.arguments.iter().copied().chain(model)
    }

    fn command(&self, folder: &Path) -> Result<Command, SummaryError> {
        let name = self.client.program;
        let program = self
            .host
            .find_program(name)
            .ok_or_else(|| SummaryError::new(format!("`{name}` is not installed, or not on PATH")))?;
        let mut command = Command::new(program);
        let vars = self.host.vars().filter(|(name, _)| !INHERITED.iter().any(|inherited| name == inherited));
        // `carry hook` does nothing when it sees this, so a summary cannot set off another.
        command.env_clear().envs(vars).env(NO_HOOKS, "1").current_dir(folder);
        Ok(command)
    }
}

#[async_trait]
impl Model for Program {
    fn context_tokens(&self) -> usize {
        self.config.context_tokens.unwrap_or(CONTEXT_TOKENS)
    }

    async fn answer(&self, prompt: &Prompt) -> Result<String, SummaryError> {
        let (name, timeout) = (format!("`{}`", self.client.program), self.config.timeout.unwrap_or(TIMEOUT));
        let run = (self.client.run)(prompt);
        let scratch = Scratch::new(self, &run).map_err(|error| SummaryError::new(error.to_string()))?;
        let mut command = self.command(scratch.folder.path())?;
        command.args(self.arguments(&run)).envs(run.vars.iter().copied());
        if let Some(survey) = &self.client.survey {
            let mut first = self.command(scratch.folder.path())?;
            first.args(survey.arguments);
            let output = process::run_tree(first, &name, "", timeout).await?;
            let more = (survey.read)(&output.stdout).filter(|_| output.status.success());
            command.args(more.ok_or_else(|| failure(&format!("{name} did not list its tools"), &output, None))?);
        }
        let output = process::run_tree(command, &name, &run.stdin, timeout).await?;
        (self.client.text)(&output).map_err(|reason| failure(&format!("{name} gave no answer"), &output, reason))
    }

    fn preview(&self, prompt: &Prompt) -> String {
        let run = (self.client.run)(prompt);
        let arguments = self.arguments(&run).map(|argument| if argument.is_empty() { "''" } else { argument });
        let line = [self.client.program].into_iter().chain(arguments).collect::<Vec<_>>().join(" ");
        let files: String = run.files.iter().map(|(path, text)| format!("[file {path}]\n{text}\n\n")).collect();
        format!("$ {line}\n\n{files}[stdin]\n{}", run.stdin)
    }
}

/// Says `what` went wrong, with the client's `reason` or else its last line.
fn failure(what: &str, output: &Output, reason: Option<String>) -> SummaryError {
    let last_line =
        |bytes| String::from_utf8_lossy(bytes).lines().rfind(|line| !line.trim().is_empty()).map(str::to_owned);
    let reason = reason.or_else(|| last_line(&output.stderr)).or_else(|| last_line(&output.stdout));
    let reason = message(reason.as_deref().unwrap_or("it printed nothing"));
    SummaryError::new(format!("{what} ({}): {reason}", output.status))
}

/// The folder that a client runs in. It holds nothing but the run's own files, and goes when the run ends in any way.
struct Scratch<'a> {
    program: &'a Program,
    folder: TempDir,
}

impl<'a> Scratch<'a> {
    fn new(program: &'a Program, run: &Run) -> carry_core::Result<Self> {
        // Not the shared temporary folder: clients load settings from the folders above their own.
        let parent: PathBuf = program.host.cache_home().join("carry");
        let create = || {
            std::fs::create_dir_all(&parent)?;
            tempfile::Builder::new().prefix(SUMMARIZER_FOLDER).tempdir_in(&parent)
        };
        let folder = create().map_err(carry_core::Error::io(&parent))?;
        for (path, text) in &run.files {
            write_atomically(&folder.path().join(path), text.as_bytes())?;
        }
        Ok(Self { program, folder })
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        (self.program.client.tidy)(&self.program.host, self.folder.path());
    }
}

/// A client takes `@path` in a prompt as an order to send that file along, unredacted. A full-width sign is only text.
fn without_mentions(text: &str) -> String {
    text.replace('@', "＠")
}

/// Undoes [`without_mentions`] in an answer.
fn with_mentions(text: &str) -> String {
    text.replace('＠', "@")
}
