//! `carry show`

use crate::context::Context;
use crate::error::Result;
use crate::output;
use crate::wire::HandoffJson;

/// Print the saved handoff
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry show\n  carry show --branch feature/payments")]
pub(super) struct Args {
    /// This branch's, not the checked-out one's
    #[arg(long, value_name = "BRANCH")]
    branch: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (catalog, engine) = (context.catalog()?, context.engine()?);
        let handoff = context.heeding(&engine, engine.handoff(self.branch.as_deref(), catalog.sessions()))?;
        if self.json { output::json(&HandoffJson::from(&handoff)) } else { output::text(&handoff.markdown) }
    }
}
