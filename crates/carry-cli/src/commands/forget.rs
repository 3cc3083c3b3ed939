//! `carry forget`

use carry_core::internal::forget_in_all;
use carry_core::{Locator, Session};
use carry_providers::{Located, LookupError};

use crate::context::Context;
use crate::error::Result;
use crate::output;
use crate::sharing::tell_of_pushes;
use crate::wire::KeyJson;

/// Remove all that carry kept from a session, and keep it out from now on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carry forget 3f2a")]
pub(super) struct Args {
    /// An id, the start of one, or a session file
    session: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (catalog, engine) = (context.catalog()?, context.engine()?);
        let pulled = engine.pulled_sessions()?;
        let found = match catalog.find(&self.session, context.cwd()) {
            // The assistant may have deleted the session, while carry still has its transcript or its rules.
            Err(LookupError::Unknown { .. }) => {
                let logged = engine.decisions()?.into_iter().filter_map(|entry| entry.session).chain(pulled);
                let logged = logged.map(|key| Session::new(key.source, key.id, Locator::default()));
                catalog.find_among(&self.session, engine.saved_sessions()?.into_iter().chain(logged))?
            }
            found => found?,
        };
        let located = Located::new(context, context.engine()?, context.cwd(), found)?;
        let key = located.found.session.key();
        // `carry to --here` may have taken it into the working folder's project.
        let here =
            (engine.store_path() != located.engine.store_path() && engine.store_path().exists()).then_some(engine);
        let holders = here.map(Ok).into_iter().chain(located.other_holders(&context.unheard()));
        let warn = |error| context.warn(format_args!("a project was not searched for the session: {error}"));
        let others = Vec::from_iter(holders.filter_map(|holder| holder.map_err(warn).ok()));
        let engines = Vec::from_iter([&located.engine].into_iter().chain(&others));
        let forgotten = forget_in_all(&engines, &key);
        for engine in &engines {
            context.warn_of(engine);
        }
        forgotten?;
        for reference in located.engine.pulled_refs(Some(&key))? {
            output::note(format_args!(
                "Another clone's ref keeps it until that clone has forgotten it and pushed. If the clone is gone, run \
                 `git push REMOTE --delete {reference}`."
            ));
        }
        for engine in engines {
            tell_of_pushes(engine.root(), &engine.pushed_remotes()?);
        }
        let found = located.found;
        catalog.keep_out_of_index(&key)?;
        if self.json {
            return output::json(&KeyJson::from(&key));
        }
        let (assistant, id) = (found.provider.label(), found.session.short_id());
        output::text(format_args!("Forgot the {assistant} session {id}, leaving {assistant}'s own files as they are."))
    }
}
