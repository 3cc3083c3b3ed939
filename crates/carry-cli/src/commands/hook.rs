//! `carry hook` and `carry skip`

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::panic::AssertUnwindSafe;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;
use std::{env, panic, process, thread};

use carry_core::Error;
use carry_providers::Hooks;
use clap::CommandFactory;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;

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
    /// Take no payload, and print what a new session in this folder is due. Rules files have the model call this
    #[arg(long)]
    ask: bool,
    #[arg(long, hide = true, conflicts_with = "ask")]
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
        if let Some(assistant) = self.assistant.as_ref().filter(|_| self.ask) {
            return output::text(answer_request(context, assistant)?);
        }
        if !self.worker && io::stdin().is_terminal() {
            return Err(CliError::usage("a hook reads its payload from stdin").hint("`carry install` sets hooks up"));
        }
        let call = Arc::new(Call {
            context: context.clone(),
            assistant: self.assistant.filter(|_| !self.worker),
            payload: OnceLock::new(),
            answered: Once::new(),
        });
        let usual = panic::take_hook();
        panic::set_hook(Box::new({
            let call = Arc::clone(&call);
            move |panic| call.log(&panic.to_string())
        }));
        context.hold_warnings();
        let (_running, ended) = mpsc::channel::<()>();
        if !self.worker {
            let call = Arc::clone(&call);
            thread::spawn(move || call.give_up_unless(&ended));
        }
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| call.reply()));
        panic::set_hook(usual);
        call.answer(
            outcome.unwrap_or_else(|_| Ok(call.notice("it crashed; `carry doctor` names the log that says where"))),
        );
        Ok(())
    }
}

/// One call of a hook, or of the worker.
struct Call {
    context: Context,
    /// `None` for the worker.
    assistant: Option<String>,
    payload: OnceLock<String>,
    answered: Once,
}

impl Call {
    /// Does the work, and gives what the hook is to print.
    fn reply(&self) -> Result<Option<String>> {
        let context = &self.context;
        let Some(assistant) = &self.assistant else {
            hooks(context).work(context);
            return Ok(None);
        };
        let mut bytes = Vec::new();
        io::stdin().take(PAYLOAD_BYTES).read_to_end(&mut bytes).map_err(Error::io("stdin"))?;
        let payload = self.payload.get_or_init(|| String::from_utf8_lossy(&bytes).into_owned());
        let reply = hooks(context).handle(&**context.provider(assistant)?, payload, context);
        // A handoff that lacks one of the project's sessions would mislead, so the user is given the reason instead.
        let refusal = context.refusal().filter(|_| reply.is_some());
        Ok(refusal.and_then(|fault| self.notice(fault)).or(reply))
    }

    /// Ends the process if the work has not `ended` in time.
    fn give_up_unless(&self, ended: &Receiver<()>) {
        if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            let causes = "the payload did not end, another carry holds the store, or the disk is slow";
            let reason = format!("gave up after {} s: {causes}", PATIENCE.as_secs());
            self.context.warn(&reason);
            self.answer(Ok(self.notice(&reason)));
            process::exit(0);
        }
    }

    /// What to print so that the user learns why there is no handoff, if one was due.
    fn notice(&self, reason: &str) -> Option<String> {
        let provider = self.context.provider(self.assistant.as_ref()?).ok()?;
        hooks(&self.context).give_up(&**provider, self.payload.get()?, reason)
    }

    /// Prints a reply and logs what went wrong, unless the call has been answered already.
    fn answer(&self, reply: Result<Option<String>>) {
        self.answered.call_once(|| {
            let outcome = reply.and_then(|reply| output::bytes(reply.unwrap_or_default().as_bytes()));
            let failure = outcome.err().map(|error| error.to_string()).filter(|message| !message.is_empty());
            for message in failure.into_iter().chain(self.context.release_warnings()) {
                self.log(&message);
            }
        });
    }

    fn log(&self, message: &str) {
        hooks(&self.context).log(self.assistant.as_deref().unwrap_or("worker"), message);
    }
}

/// What a new session is due, for a model that asks for it.
pub(super) fn answer_request(context: &Context, assistant: &str) -> Result<String> {
    let answer = hooks(context).answer_request(&**context.provider(assistant)?, context.cwd(), context);
    context.refusal().map_or(Ok(answer), |fault| Err(CliError::failure(fault)))
}

fn hooks(context: &Context) -> Hooks {
    let hooks = Hooks::new(context.host().clone());
    match env::current_exe() {
        Ok(program) => hooks.with_worker(program, ["hook", "--worker"]),
        Err(_) => hooks,
    }
}
