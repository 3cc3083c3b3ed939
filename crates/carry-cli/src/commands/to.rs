//! `carry to`

use std::path::Path;

use carry_core::{Engine, Found, Handoff, Provider, Session, Update};
use carry_providers::{Catalog, LookupError, is_installed};
use clap::ValueHint;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::launch::LaunchArgs;
use crate::project::Located;
use crate::{editor, output, progress, summarize};

/// Update the handoff and start a fresh session with it, in any assistant
#[derive(clap::Args, Default)]
#[command(after_help = r#"Examples:
  carry to codex
  carry to claude --next "Write the refund tests" -- --model opus
  carry to clipboard 3f2a"#)]
pub(super) struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Open the handoff in $VISUAL or $EDITOR first
    #[arg(long, conflicts_with = "dry_run")]
    edit: bool,
    #[command(flatten)]
    summarizer: summarize::Choice,
    #[command(flatten)]
    launch: LaunchArgs,
}

/// What is handed over, and to whom. `to` and `prompt` both take it.
#[derive(clap::Args, Default)]
pub(super) struct Subject {
    /// An assistant's name, such as claude or codex, or `clipboard`
    pub(super) assistant: String,
    /// An id, the start of one, or a session file [default: this project's newest]
    #[arg(value_hint = ValueHint::FilePath)]
    session: Option<String>,
    /// Set what the new session is to do
    #[arg(long, value_name = "TEXT", value_parser = super::some_words)]
    next: Option<String>,
}

/// A handoff that is saved and up to date, with its project.
pub(super) struct Saved {
    pub(super) context: Context,
    pub(super) engine: Engine,
    pub(super) handoff: Handoff,
    session: Option<Session>,
}

impl Args {
    pub(super) fn new(assistant: String, session: String, launch: LaunchArgs) -> Self {
        Self { subject: Subject { assistant, session: Some(session), next: None }, launch, ..Self::default() }
    }

    pub(super) fn run(self, context: &Context) -> Result<()> {
        let context = &context.dry_run_if(self.launch.dry_run);
        let provider = context.provider(&self.subject.assistant)?;
        self.hand_over(context, provider.as_ref(), self.subject.save(context, self.launch.here)?)
    }

    fn hand_over(&self, origin: &Context, provider: &dyn Provider, saved: Saved) -> Result<()> {
        let Saved { context, engine, mut handoff, session } = saved;
        let (launch, saved_in) = (&self.launch, format!("the handoff is saved in {}", handoff.path.display()));
        // A session that changed folder goes on in the last one that it had in the handoff's project.
        let own = |session: &Session| {
            session.folders().rfind(|folder| engine.has_folder(session, folder)).map(Path::to_owned)
        };
        let mut cwd =
            session.as_ref().filter(|_| !launch.here).and_then(own).unwrap_or_else(|| origin.cwd().to_owned());
        if !cwd.is_dir() {
            // Only a subfolder or a worktree may be gone, and not the project.
            context.cwd().clone_into(&mut cwd);
        }
        let summarizer = self.summarizer.resolve(&context)?;
        // Neither a model's work nor the user's is spent on a start that cannot be made.
        if is_installed(context.host(), provider) && !launch.dry_run {
            handoff = summarize::run(&context, &engine, summarizer.as_deref(), handoff)?;
            if self.edit {
                handoff = editor::edit(&context, &engine, handoff).map_err(|error| error.hint(&saved_in))?;
            }
        }
        let invocation = context.registry().start(&engine, &handoff, provider, &cwd, &launch.args);
        let invocation = context.heeding(&engine, invocation).map_err(|error| match launch.dry_run {
            true => CliError::from(error),
            false => CliError::from(error).hint(&saved_in),
        })?;
        super::handoff::tell_of_masks(&handoff);
        if !launch.dry_run {
            output::note(handoff.notice());
            if invocation.program.is_some() {
                output::note(format_args!("Starting {} in {}", provider.label(), cwd.display()));
            }
        }
        launch.run(&context, &invocation).map_err(|error| if launch.dry_run { error } else { error.hint(&saved_in) })
    }
}

/// Starts a fresh session of `provider` from a handoff of `found`.
pub(crate) fn start(context: &Context, provider: &dyn Provider, found: Found) -> Result<()> {
    let Located { context: project, engine, found } = context.locate(context.engine()?, found)?;
    let args = Args::default();
    args.hand_over(context, provider, args.subject.update(&context.catalog()?, project, engine, Some(found))?)
}

impl Subject {
    /// Updates the handoff in the session's own project or, if `here`, in the working folder's.
    pub(super) fn save(&self, context: &Context, here: bool) -> Result<Saved> {
        let (catalog, engine) = (context.catalog()?, context.engine()?);
        let found = context.session(&catalog, &engine, self.session.as_deref());
        match found {
            // A handoff outlives its sessions, and an imported one never had any here.
            Err(LookupError::NoSessions { .. }) if self.next.is_some() || engine.handoff(None, &[]).is_ok() => {
                self.update(&catalog, context.clone(), engine, None)
            }
            Ok(found) if here => {
                let context = context.hosting(&found.session);
                self.update(&catalog, context.clone(), context.engine()?, Some(found))
            }
            found => {
                let Located { context, engine, found } = context.locate(engine, found?)?;
                self.update(&catalog, context, engine, Some(found))
            }
        }
    }

    fn update(&self, catalog: &Catalog, context: Context, engine: Engine, found: Option<Found>) -> Result<Saved> {
        let session = found.as_ref().map(|found| found.session.clone());
        let update = Update::new().keep_copy().earlier(catalog.sessions(), progress::of_earlier_sessions());
        let update = found.into_iter().fold(update, Update::session);
        let update = self.next.iter().fold(update, |update, next| update.next(next));
        let handoff = context.heeding(&engine, engine.update(update))?;
        Ok(Saved { context, engine, handoff, session })
    }
}
