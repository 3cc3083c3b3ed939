//! `carry decide` and `carry decisions`

use std::borrow::Cow;

use carry_core::{Decision, DecisionKind};

use super::some_words;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::wire::{DecisionJson, TEAMMATE};
use crate::{output, table};

/// Record a decision or a rule, or take one back
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  carry decide "Keep the codes in a dictionary, since there are only a few"
  carry decide --rule "Use pnpm, never npm"
  carry decide --revert 4f1c "npm is fine again"
  carry decide --revert 4f1c 9e20"#)]
pub(super) struct Args {
    /// The decision with its reason; with --revert, more ids and then why it no longer holds
    #[arg(required_unless_present = "revert")]
    text: Vec<String>,
    /// Record it as a standing instruction
    #[arg(long, conflicts_with = "revert")]
    rule: bool,
    /// Take this entry out of force; `carry decisions` shows the ids
    #[arg(long, value_name = "ID", value_parser = some_words)]
    revert: Vec<String>,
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
        let engine = context.engine()?;
        let entries = if self.revert.is_empty() {
            let kind = if self.rule { DecisionKind::Rule } else { DecisionKind::Decision };
            let text = some_words(&self.text.join(" ")).map_err(|_| CliError::usage("there are no words to record"))?;
            engine.decide(kind, &text).map(|entry| vec![entry])
        } else {
            engine.decisions().and_then(|log| {
                let (more, reason) = self.text.split_at(self.text.iter().take_while(|word| is_id(word, &log)).count());
                engine.revert_all(&[&self.revert, more].concat(), some_words(&reason.join(" ")).ok().as_deref())
            })
        };
        match &context.heeding(&engine, entries)?[..] {
            [entry] if self.json => output::json(&DecisionJson::from(entry)),
            entries if self.json => output::json(&Vec::from_iter(entries.iter().map(DecisionJson::from))),
            entries => output::text(table::render(&Vec::from_iter(entries.iter().map(row)), None)),
        }
    }
}

/// Whether a word after `--revert ID` is another id, and not the start of a reason such as "dead code" or "2024 plan".
/// A mistyped id must still count as one, so that it is refused.
fn is_id(word: &str, log: &[Decision]) -> bool {
    let strays = word.chars().filter(|c| !c.is_ascii_hexdigit()).count();
    let is_hex = word.len() >= 4 && strays <= usize::from(word.len() >= 8 && word.contains(char::is_numeric));
    let is_mixed = word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
    is_hex && (is_mixed || word.len() >= 8 || log.iter().any(|entry| entry.id.starts_with(word)))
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
        entry.teammate.as_ref().map_or(entry.origin.label().into(), |name| format!("{TEAMMATE} {name}").into()),
        if has_ended { format!("(not in force) {}", entry.text).into() } else { entry.text.as_str().into() },
    ]
}
