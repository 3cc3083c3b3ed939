//! `carry hook` and `carry skip`

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use carry_core::{Engine, Error, Handoff};
use carry_providers::{Catalog, HookServices, Hooks};

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;
use crate::summarize::{self, Choice};

const PAYLOAD_BYTES: u64 = 64 << 20;
/// How long to wait for a client that leaves the payload's pipe open.
const PAYLOAD_WAIT: Duration = Duration::from_secs(5);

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
    args.get(1).is_some_and(|command| command == "hook")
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
        let name = self.assistant.as_deref().unwrap_or("worker");
        let (hooks, logged_name) = (Hooks::new(context.host().clone()), name.to_owned());
        let panics = Hooks::new(context.host().clone());
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| panics.log(&logged_name, &panic.to_string())));
        context.hold_warnings();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.answer(context, &hooks)));
        panic::set_hook(usual);
        if let Ok(Err(error)) = outcome {
            hooks.log(name, &error.to_string());
        }
        context.release_warnings().iter().for_each(|warning| hooks.log(name, warning));
        Ok(())
    }

    fn answer(&self, context: &Context, hooks: &Hooks) -> Result<()> {
        let Some(assistant) = self.assistant.as_ref().filter(|_| !self.worker) else {
            hooks.work(&Services(context));
            return Ok(());
        };
        let payload = payload()?;
        match hooks.handle(&**context.provider(assistant)?, &payload, &Services(context)) {
            Some(reply) => output::bytes(reply.as_bytes()),
            None => Ok(()),
        }
    }
}

fn payload() -> Result<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(io::stdin().take(PAYLOAD_BYTES).read_to_end(&mut bytes).map(|_| bytes))
    });
    let read = receiver.recv_timeout(PAYLOAD_WAIT).map_err(|_| CliError::failure("the payload did not end"))?;
    Ok(String::from_utf8_lossy(&read.map_err(Error::io("stdin"))?).into_owned())
}

/// The command line's settings and wiring, for the hooks and the watcher.
pub(super) struct Services<'a>(pub(super) &'a Context);

impl HookServices for Services<'_> {
    fn engine(&self, folder: &Path) -> carry_core::Result<Engine> {
        self.0.at(folder).engine().map_err(plain)
    }

    fn catalog(&self) -> carry_core::Result<Catalog> {
        self.0.catalog().map_err(plain)
    }

    fn summarizes(&self) -> bool {
        Choice::default().resolve(self.0).is_ok_and(|summarizer| summarizer.is_some())
    }

    fn summarize(&self, engine: &Engine, handoff: Handoff) -> carry_core::Result<()> {
        let summarizer = Choice::default().resolve(self.0).map_err(plain)?;
        summarize::run(self.0, engine, summarizer.as_deref(), handoff).map(drop).map_err(plain)
    }

    fn worker(&self) -> Option<Command> {
        let mut worker = Command::new(env::current_exe().ok()?);
        worker.args(["hook", "--worker"]);
        Some(worker)
    }
}

fn plain(error: CliError) -> Error {
    Error::Other(error.to_string())
}
