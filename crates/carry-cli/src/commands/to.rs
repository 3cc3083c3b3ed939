//! `carry to`

use std::ffi::OsString;

use carry_core::internal::counted;
use carry_core::{Found, Provider, Update};
use carry_providers::{Invocation, LaunchError, is_installed};

use super::subject::{Saved, Subject};
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::launch::LaunchArgs;
use crate::{editor, output, summarize};

/// Update the handoff and start a fresh session with it, in any assistant
#[derive(clap::Args, Default)]
#[command(after_help = r#"Examples:
  carry to codex
  carry to codex --history
  carry to claude --next "Write the refund tests" --model opus
  carry to clipboard 3f2a"#)]
pub(super) struct Args {
    /// An assistant's name, such as claude or codex, or `clipboard`
    assistant: String,
    #[command(flatten)]
    subject: Subject,
    /// Also bring the task's conversation, as a session of the assistant's own
    #[arg(long)]
    history: bool,
    /// Open the handoff in $VISUAL or $EDITOR first
    #[arg(long, conflicts_with = "dry_run")]
    edit: bool,
    #[command(flatten)]
    summarizer: summarize::Choice,
    #[command(flatten)]
    launch: LaunchArgs,
}

impl Args {
    pub(super) fn new(assistant: String, session: String, launch: LaunchArgs) -> Self {
        Self { assistant, subject: Subject::of_session(session), launch, ..Self::default() }
    }

    pub(super) fn run(self, context: &Context) -> Result<()> {
        let context = &context.dry_run_if(self.launch.dry_run);
        let provider = context.provider(&self.assistant)?.as_ref();
        let args = self.launch.arguments(context, provider)?;
        self.hand_over(provider, self.subject.save(context, self.launch.here)?, &args)
    }

    fn hand_over(&self, provider: &dyn Provider, mut saved: Saved, args: &[OsString]) -> Result<()> {
        let (launch, saved_in) = (&self.launch, format!("the handoff is saved in {}", saved.handoff.path.display()));
        let with_hint = |error: CliError| if launch.dry_run { error } else { error.hint(&saved_in) };
        let (context, engine) = (&saved.context, &saved.engine);
        let summarizer = self.summarizer.resolve(context)?;
        // Neither a model's work nor the user's is spent on a start that cannot be made.
        if is_installed(context.host(), provider) && !launch.dry_run {
            saved.handoff = summarize::run(context, engine, summarizer.as_deref(), saved.handoff)?;
            if self.edit {
                saved.handoff = editor::edit(context, engine, saved.handoff).map_err(with_hint)?;
            }
        }
        let invocation = context.heeding(engine, self.invocation(provider, &saved, args));
        let invocation = invocation.map_err(|error| with_hint(error.into()))?;
        super::handoff::tell_of_masks(&saved.handoff);
        if !launch.dry_run {
            output::note(saved.handoff.notice());
            if invocation.program.is_some() {
                output::note(format_args!("Starting {} in {}", provider.label(), saved.folder.display()));
            }
        }
        launch.run(context, &invocation).map_err(with_hint)
    }

    fn invocation(&self, provider: &dyn Provider, saved: &Saved, args: &[OsString]) -> Result<Invocation, LaunchError> {
        let Saved { context, engine, catalog, handoff, folder } = saved;
        if self.history {
            let history = engine.history(handoff, catalog.sessions())?;
            match context.registry().start_with_history(engine, &history, provider, folder, args) {
                Ok(resumed) => {
                    let verb = if self.launch.dry_run { "Would copy" } else { "Copied" };
                    let (copied, all) = (history.turns, counted(history.turns + history.omitted_turns, "turn"));
                    output::note(format_args!("{verb} {copied} of {all} into a new {} session.", provider.label()));
                    if handoff.unanswered && !resumed.has_prompt {
                        output::note("It opens with no prompt. Type \"go on\" to have the open request done.");
                    }
                    return Ok(resumed.invocation);
                }
                Err(error @ LaunchError::NoHistory { .. }) => {
                    context.warn(format_args!("{error}; it gets the plain handoff"))
                }
                Err(error) => return Err(error),
            }
        }
        context.registry().start(engine, handoff, provider, folder, args)
    }
}

/// Starts a fresh session of `provider` from a handoff of `found`.
pub(crate) fn start(context: &Context, provider: &dyn Provider, found: Found) -> Result<()> {
    let to = Args::default();
    let args = to.launch.arguments(context, provider)?;
    let saved =
        to.subject.save_session(context.locate(context.engine()?, found)?, context.catalog()?, Update::session)?;
    to.hand_over(provider, saved, &args)
}
