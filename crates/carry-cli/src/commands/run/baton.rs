//! What the next client of a run starts from.

use std::path::PathBuf;

use carry_core::{Engine, Error, Handoff, Update};
use carry_providers::Stopped;

use crate::commands::subject::{Saved, Subject};
use crate::context::Context;
use crate::error::Result;

pub(super) struct Baton {
    pub(super) engine: Engine,
    /// `None` where there is no handoff yet, or after `carry skip`.
    pub(super) handoff: Option<Handoff>,
    pub(super) is_skipped: bool,
    pub(super) folder: PathBuf,
}

impl Baton {
    /// The checked-out branch's handoff, if it has one.
    pub(super) fn of_branch(context: &Context) -> Result<Self> {
        let (catalog, engine, folder) = (context.catalog()?, context.engine()?, context.cwd().to_owned());
        let has_sessions = catalog.sessions().iter().any(|found| engine.owns(&found.session));
        // A project with no past gets no store before it has a session.
        let has_past = has_sessions || engine.handoff(None, &[]).is_ok();
        let update = || context.heeding(&engine, engine.update(Subject::default().update(&catalog).of_branch(None)));
        let (handoff, is_skipped) = match has_past.then(update) {
            None | Some(Err(Error::NoHandoff { .. })) => (None, false),
            Some(handoff) => engine.offer(handoff?)?.map_or((None, true), |offered| (Some(offered), false)),
        };
        Ok(Self { engine, handoff, is_skipped, folder })
    }

    /// The handoff of the session that was stopped. Settings are read anew, since a run can last for days.
    pub(super) fn after(context: &Context, stopped: &Stopped) -> Result<Self> {
        let context = context.at(context.cwd());
        let catalog = context.catalog()?;
        let found = catalog.get(&stopped.found.session.key()).unwrap_or(&stopped.found).clone();
        let located = context.locate(context.engine()?, found)?;
        let mut transcript = located.found.read(context.host())?;
        transcript.stop_at(stopped.limit);
        let input = |update: Update, _| update.transcript(transcript);
        let Saved { engine, handoff, folder, .. } = Subject::default().save_session(located, catalog, input)?;
        Ok(Self { engine, handoff: Some(handoff), is_skipped: false, folder })
    }
}
