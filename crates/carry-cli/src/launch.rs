//! Gives the terminal to an assistant, or text to the clipboard.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use carry_core::internal::counted;
use carry_core::launch::Switch;
use carry_core::{Error, Provider, Session};
use carry_providers::{Invocation, LaunchError, LaunchOptions, copy_to_clipboard};
use crossterm::clipboard::CopyToClipboard;
use serde::Serialize;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;

/// How long an instruction stays on the screen before the client covers it.
const READING_TIME: Duration = Duration::from_secs(3);

/// The arguments of every command that starts an assistant.
#[derive(clap::Args, Default)]
pub(crate) struct LaunchArgs {
    /// Start in the working folder, not in the one where the session began
    #[arg(long)]
    pub(crate) here: bool,
    #[command(flatten)]
    switches: Switches,
    /// Show the command; start and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// With --dry-run, print JSON
    #[arg(long, requires = "dry_run")]
    json: bool,
    /// Arguments for the assistant
    #[arg(last = true, value_name = "ARGS")]
    args: Vec<OsString>,
}

/// The choices that carry puts into an assistant's own flags.
#[derive(clap::Args, Default)]
pub(crate) struct Switches {
    /// Use this model, by the assistant's own name for it
    #[arg(long, value_name = "NAME", value_parser = crate::commands::some_words)]
    model: Option<String>,
    /// Start in the assistant's plan mode, in which it changes nothing
    #[arg(long, conflicts_with = "yolo")]
    plan: bool,
    /// Let the assistant do anything without asking
    #[arg(long)]
    yolo: bool,
}

impl Switches {
    /// These choices, with the arguments that were given and those that the settings have for `provider`.
    pub(crate) fn options(
        &self,
        context: &Context,
        provider: &dyn Provider,
        args: &[OsString],
    ) -> Result<LaunchOptions> {
        let mode = self.plan.then_some(Switch::Plan).or(self.yolo.then_some(Switch::Yolo));
        let mut options = LaunchOptions::default();
        (options.model, options.mode, options.args) = (self.model.clone(), mode, args.to_vec());
        options.saved_args = context.launch_args(provider)?;
        Ok(options)
    }
}

#[derive(Serialize)]
struct InvocationJson<'a> {
    program: Option<Cow<'a, str>>,
    args: Vec<Cow<'a, str>>,
    cwd: Cow<'a, str>,
    clipboard: Option<&'a str>,
}

impl LaunchArgs {
    /// All that `provider` is to be given, from the settings and the command line.
    pub(crate) fn arguments(&self, context: &Context, provider: &dyn Provider) -> Result<Vec<OsString>> {
        Ok(self.switches.options(context, provider, &self.args)?.arguments(provider)?)
    }

    /// The folder in which to go on with `session`, which is the one that it was in last.
    pub(crate) fn folder(&self, context: &Context, session: &Session) -> PathBuf {
        session.folders().next_back().filter(|_| !self.here).unwrap_or(context.cwd()).to_owned()
    }

    /// Shows the invocation or makes it. On Unix the assistant takes this process's place, so that signals, job control
    /// and the exit status are its own.
    pub(crate) fn run(&self, context: &Context, invocation: &Invocation) -> Result<()> {
        if self.dry_run {
            return show(invocation, self.json);
        }
        prepare(context, invocation)?.map_or(Ok(()), give_terminal_to)
    }
}

/// Puts in place what a start needs, and tells the user what is left for them to do. Gives the command, if there is one.
pub(crate) fn prepare(context: &Context, invocation: &Invocation) -> Result<Option<Command>> {
    let command = invocation.prepare()?;
    if let Some(text) = &invocation.launch.clipboard {
        match copy(context, text) {
            Err(error) if command.is_some() => drop(error.report()),
            copied => copied?,
        }
    }
    if let Some(instruction) = &invocation.launch.instruction {
        output::note(instruction);
        if io::stderr().is_terminal() {
            std::thread::sleep(READING_TIME);
        }
    }
    Ok(command)
}

impl From<LaunchError> for CliError {
    fn from(error: LaunchError) -> Self {
        let failure = Self::failure(&error);
        match error {
            LaunchError::NotInstalled { install_hint: Some(hint), .. } => {
                failure.hint(format_args!("to get it: {hint}"))
            }
            LaunchError::FolderGone { .. } => failure.hint("change to where the project is now, and add --here"),
            LaunchError::CannotStart { .. } => {
                failure.hint("`carry to clipboard` copies the handoff, for you to paste")
            }
            LaunchError::WiderThanFirst { ref id, .. } => {
                Self::usage(&error).hint(format_args!("limit what it may do with `args` under `[launch.{id}]`"))
            }
            LaunchError::NoFlag { .. } => Self::usage(&error)
                .hint("leave it out, and give the assistant's own arguments after `--` or under `[launch.ASSISTANT]`"),
            LaunchError::Failed(error) => error.into(),
            _ => failure,
        }
    }
}

pub(crate) fn show(invocation: &Invocation, json: bool) -> Result<()> {
    let shown = InvocationJson {
        program: invocation.program.as_deref().map(Path::to_string_lossy),
        args: invocation.launch.args.iter().map(|arg| arg.to_string_lossy()).collect(),
        cwd: invocation.cwd.to_string_lossy(),
        clipboard: invocation.launch.clipboard.as_deref(),
    };
    if json {
        return output::json(&shown);
    }
    if let Some(text) = shown.clipboard {
        output::text(format_args!("# copy {} to the clipboard", counted(text.chars().count(), "character")))?;
    }
    let Some(program) = &shown.program else { return Ok(()) };
    let command = shlex::try_join([program].into_iter().chain(&shown.args).map(|word| word.as_ref()));
    let cwd = shlex::try_quote(&shown.cwd).map_err(CliError::failure)?;
    output::text(format_args!("cd {cwd} && {}", command.map_err(CliError::failure)?))
}

fn copy(context: &Context, text: &str) -> Result<()> {
    let copied = copy_to_clipboard(context.host(), text);
    if matches!(copied, Ok(true)) {
        output::note("The handoff is on the clipboard. Paste it into a new chat.");
    } else if io::stderr().is_terminal() {
        if let Err(error) = copied {
            context.warn(error);
        }
        crossterm::execute!(io::stderr(), CopyToClipboard::to_clipboard_from(text)).map_err(CliError::failure)?;
        output::note("Asked the terminal to copy the handoff (OSC 52). Paste it into a new chat.");
        output::note("If nothing was copied, `carry prompt clipboard` prints the same text.");
    } else {
        let cause = copied.err().map_or("no program or terminal leads to it".to_owned(), |error| error.to_string());
        return Err(CliError::failure(format_args!("cannot reach the clipboard: {cause}"))
            .hint("`carry prompt clipboard` prints the same text; on a Linux desktop, install wl-clipboard or xclip"));
    }
    Ok(())
}

#[cfg(unix)]
fn give_terminal_to(mut command: Command) -> Result<()> {
    let error = std::os::unix::process::CommandExt::exec(&mut command);
    Err(cannot_run(&command, error))
}

#[cfg(windows)]
fn give_terminal_to(mut command: Command) -> Result<()> {
    let runtime = crate::runtime::start()?;
    let _entered = runtime.enter();
    // The console sends Ctrl-C to both processes. While this listener lives, only the assistant acts on it.
    let _listener = tokio::signal::windows::ctrl_c().map_err(CliError::failure)?;
    let status = command.status().map_err(|error| cannot_run(&command, error))?;
    // A code on Windows may be wider than an `ExitCode`.
    std::process::exit(status.code().unwrap_or(1))
}

pub(crate) fn cannot_run(command: &Command, error: io::Error) -> CliError {
    CliError::failure(format_args!("cannot run {}", Error::io(command.get_program())(error)))
        .hint("check that it starts on its own; a script also needs the program that its first line names")
}
