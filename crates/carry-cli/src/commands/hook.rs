//! `carry hook` and `carry skip`

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, panic, thread};

use carry_core::{Engine, Error, Handoff};
use carry_providers::{Catalog, HookServices, Hooks};
use clap::CommandFactory;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;
use crate::summarize::{self, Choice};

const PAYLOAD_BYTES: u64 = 64 << 20;
/// How long a client is kept waiting at most. Files are replaced whole, so giving up damages none.
const PATIENCE: Duration = Duration::from_secs(15);

/// What the hooks of `carry install` call, with the client's payload on stdin
///
/// It always exits 0. Failures go to a log, which `carry doctor` names.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carry hook claude < payload.json")]
pub(super) struct Args {
    /// The assistant that is calling
    #[arg(required_unless_present = "worker")]
    assistant: Option<String>,
    #[arg(long, hide = true)]
    worker: bool,
}

/// Start this project's next session without the handoff
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carry skip")]
pub(super) struct SkipArgs {}

/// Whether these arguments call a hook. A client takes any exit code but 0 as an error, and 2 as an order to stop.
pub(crate) fn is_called(args: &[OsString]) -> bool {
    let matches = super::Arguments::command().ignore_errors(true).try_get_matches_from(args);
    matches.is_ok_and(|matches| matches.subcommand_name() == Some("hook"))
}

impl SkipArgs {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        context.engine()?.skip_next_start()?;
        output::text("The next session in this project starts clean. The handoff is kept.")
    }
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        if !self.worker && io::stdin().is_terminal() {
            return Err(CliError::usage("a hook reads its payload from stdin").hint("`carry install` sets hooks up"));
        }
        let name = self.assistant.clone().unwrap_or_else(|| "worker".to_owned());
        let (hooks, panics, panicked) =
            (Hooks::new(context.host().clone()), Hooks::new(context.host().clone()), name.clone());
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| panics.log(&panicked, &panic.to_string())));
        context.hold_warnings();
        let (patience, own_context) = (if self.worker { Duration::MAX } else { PATIENCE }, context.clone());
        let (sender, answer) = mpsc::channel();
        thread::spawn(move || sender.send(self.answer(&own_context)).is_ok());
        let outcome = match answer.recv_timeout(patience) {
            Ok(reply) => reply.and_then(|reply| output::bytes(reply.unwrap_or_default().as_bytes())),
            Err(RecvTimeoutError::Timeout) => Err(CliError::failure(format_args!(
                "gave up after {} s: the payload did not end, another carry holds the store, or the disk is slow",
                PATIENCE.as_secs()
            ))),
            // The panic is in the log.
            Err(RecvTimeoutError::Disconnected) => Ok(()),
        };
        panic::set_hook(usual);
        let failure = outcome.err().map(|error| error.to_string()).filter(|message| !message.is_empty());
        failure.into_iter().chain(context.release_warnings()).for_each(|message| hooks.log(&name, &message));
        Ok(())
    }

    /// What the hook is to print.
    fn answer(&self, context: &Context) -> Result<Option<String>> {
        let hooks = Hooks::new(context.host().clone());
        let Some(assistant) = self.assistant.as_ref().filter(|_| !self.worker) else {
            hooks.work(&Services(context));
            return Ok(None);
        };
        let mut payload = Vec::new();
        io::stdin().take(PAYLOAD_BYTES).read_to_end(&mut payload).map_err(Error::io("stdin"))?;
        Ok(hooks.handle(&**context.provider(assistant)?, &String::from_utf8_lossy(&payload), &Services(context)))
    }
}

/// The command line's settings and wiring, for the hooks and the watcher.
pub(super) struct Services<'a>(pub(super) &'a Context);

impl HookServices for Services<'_> {
    fn engine(&self, folder: &Path) -> carry_core::Result<Engine> {
        self.0.at(folder).engine().map_err(Error::from)
    }

    fn catalog(&self) -> carry_core::Result<Catalog> {
        self.0.catalog().map_err(Error::from)
    }

    fn summarizes(&self) -> bool {
        Choice::default().resolve(self.0).is_ok_and(|summarizer| summarizer.is_some())
    }

    fn summarize(&self, engine: &Engine, handoff: Handoff) -> carry_core::Result<()> {
        let summarizer = Choice::default().resolve(self.0)?;
        summarize::run(self.0, engine, summarizer.as_deref(), handoff).map(drop).map_err(Error::from)
    }

    fn worker(&self) -> Option<Command> {
        let mut worker = Command::new(env::current_exe().ok()?);
        worker.args(["hook", "--worker"]);
        Some(worker)
    }
}
