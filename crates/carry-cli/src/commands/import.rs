//! `carry import`

use std::path::PathBuf;

use clap::ValueHint;

use crate::context::Context;
use crate::error::Result;
use crate::wire::HandoffJson;
use crate::{input, output};

/// Take in a handoff from elsewhere, or another branch's
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry import ~/Downloads/handoff.md\n  carry import --branch feature/payments")]
pub(super) struct Args {
    /// A handoff in Markdown, carry's or the five-section kind; `-` is stdin
    #[arg(required_unless_present = "branch", conflicts_with = "branch", value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// Take this branch's rules, decisions and open items, as if it had been merged
    #[arg(long, value_name = "BRANCH")]
    branch: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let engine = context.engine()?;
        let handoff = match &self.file {
            Some(file) => engine.import(&input::read(context, file)?),
            None => engine.import_branch(&self.branch.unwrap_or_default()),
        };
        let handoff = context.heeding(&engine, handoff)?;
        if self.json { output::json(&HandoffJson::from(&handoff)) } else { output::text(handoff.path.display()) }
    }
}
