//! `carry activate` and `carry sync`, which are one job under the two names that people look for.

use std::path::Path;
use std::time::SystemTime;

use carry_core::internal::target_files;

use crate::context::Context;
use crate::error::Result;
use crate::output;
use crate::wire::HandoffJson;

/// Make the checked-out branch's handoff the active one, and print its path
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git switch feature/payments && carry activate")]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Take in edits to the handoff, and copy it to the targets
#[derive(clap::Args)]
#[command(after_help = "Example:\n  CARRY_TARGETS=claude,codex carry sync")]
pub(super) struct SyncArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    /// A branch without a handoff is no failure, so that this can be git's `post-checkout` hook.
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (catalog, engine) = (context.catalog()?, context.engine()?);
        let handoff = context.heeding(&engine, engine.activate(catalog.sessions()))?;
        if let Some(why) = handoff.as_ref().and_then(|handoff| handoff.stale.as_ref()) {
            context.warn(format_args!("the handoff is stale: {why}"));
        }
        match handoff {
            _ if self.json => output::json(&handoff.as_ref().map(HandoffJson::from)),
            Some(handoff) => output::text(handoff.path.display()),
            None => {
                let branch = engine.branch()?.unwrap_or_else(|| "this folder".to_owned());
                output::note(format_args!("There is no handoff for {branch} yet. `carry handoff` makes one."));
                Ok(())
            }
        }
    }
}

impl SyncArgs {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let engine = context.engine()?;
        let files = target_files(&engine);
        let before = Vec::from_iter(files.iter().map(|file| stamp(file)));
        Args { json: self.json }.run(context)?;
        if self.json {
            return Ok(());
        }
        let changes = files.iter().zip(before).filter(|(file, before)| stamp(file) != *before).map(|(file, _)| {
            let verb = if file.exists() { "Wrote" } else { "Removed" };
            format!("{verb} {}", file.strip_prefix(engine.root()).unwrap_or(file).display())
        });
        let changes = Vec::from_iter(changes);
        if context.settings()?.targets.is_empty() {
            output::note(r#"No targets are set. For copies, put `targets = ["claude", "codex"]` in .carry.toml"#);
        } else if changes.is_empty() {
            output::note("No target's file was changed.");
        } else {
            output::note(changes.join("\n"));
        }
        Ok(())
    }
}

/// What changes when a file is written or removed.
fn stamp(file: &Path) -> Option<(u64, SystemTime)> {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
