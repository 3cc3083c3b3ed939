//! `carry decide` and `carry decisions`

use std::borrow::Cow;

use carry_core::{Decision, DecisionKind};

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::wire::DecisionJson;
use crate::{output, table};

/// Record a decision or a rule, or take one back
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  carry decide "Keep the codes in a dictionary, since there are only a few"
  carry decide --rule "Use pnpm, never npm"
  carry decide --revert 4f1c "npm is fine again""#)]
pub(super) struct Args {
    /// The decision with its reason; with --revert, why it no longer holds
    #[arg(required_unless_present = "revert")]
    text: Vec<String>,
    /// Record it as a standing instruction
    #[arg(long, conflicts_with = "revert")]
    rule: bool,
    /// Take this entry out of force; `carry decisions` shows the ids
    #[arg(long, value_name = "ID", value_parser = super::some_words)]
    revert: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// List every rule and decision on record, oldest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carry decisions")]
pub(super) struct ListArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (engine, text) = (context.engine()?, super::some_words(&self.text.join(" ")).ok());
        let entry = match (&self.revert, text.as_deref()) {
            (Some(id), reason) => engine.revert(id, reason),
            (None, Some(text)) => {
                engine.decide(if self.rule { DecisionKind::Rule } else { DecisionKind::Decision }, text)
            }
            (None, None) => return Err(CliError::usage("there are no words to record")),
        };
        let entry = context.heeding(&engine, entry)?;
        if self.json {
            output::json(&DecisionJson::from(&entry))
        } else {
            output::text(table::render(&[row(&entry)], None))
        }
    }
}

impl ListArgs {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let engine = context.engine()?;
        let log = context.heeding(&engine, engine.decisions())?;
        if self.json {
            return output::json(&log.iter().map(DecisionJson::from).collect::<Vec<_>>());
        } else if log.is_empty() {
            output::note("No rule or decision is on record. `carry decide TEXT` adds one.");
            return Ok(());
        }
        let header = ["ID", "DATE", "BRANCH", "KIND", "ORIGIN", "TEXT"].map(Cow::from);
        output::text(table::render(&[header].into_iter().chain(log.iter().map(row)).collect::<Vec<_>>(), None))
    }
}

fn row(entry: &Decision) -> [Cow<'_, str>; 6] {
    let has_ended = !entry.in_force && entry.kind != DecisionKind::Reversal;
    [
        entry.id.as_str().into(),
        entry.time.date().into(),
        entry.branch.as_deref().unwrap_or("-").into(),
        DecisionJson::from(entry).kind.into(),
        entry.origin.label().into(),
        if has_ended { format!("(not in force) {}", entry.text).into() } else { entry.text.as_str().into() },
    ]
}
