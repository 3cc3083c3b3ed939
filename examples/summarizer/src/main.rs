//! The whole of carry with one more summarizer, `--summarizer milestones`, which needs no model.

use std::process::ExitCode;

use carry_core::{Brief, Event, EventKind, Summarizer, SummaryError, SummaryRequest, async_trait};
use carry_providers::Registry;
use carry_summarize::{Backend, Backends};

/// How many turns the status tells of.
const KEPT: usize = 8;

/// Writes a status with a line for each turn: the first sentence of the reply that ended it.
struct Milestones;

#[async_trait]
impl Summarizer for Milestones {
    fn id(&self) -> &str {
        "milestones"
    }

    /// The request has only the events since the last brief, so the new one goes on from that.
    async fn summarize(&self, request: &SummaryRequest) -> Result<Brief, SummaryError> {
        let earlier = request.previous.iter().flat_map(|brief| brief.status.lines()).map(String::from);
        let turns = request.events.split(|event| matches!(event.kind, EventKind::Prompt(_)));
        let lines: Vec<_> = earlier.chain(turns.filter_map(milestone)).collect();
        if lines.is_empty() {
            return Err(SummaryError::new("the assistant has not replied yet"));
        }
        let mut brief = Brief::default();
        brief.status = lines[lines.len().saturating_sub(KEPT)..].join("\n");
        Ok(brief)
    }
}

fn milestone(turn: &[Event]) -> Option<String> {
    turn.iter().rev().find_map(|event| match &event.kind {
        EventKind::Reply(text) => Some(format!("✓ {}", text.lines().next()?.split_inclusive(". ").next()?.trim())),
        _ => None,
    })
}

fn main() -> ExitCode {
    let backend = Backend::new("milestones", "Milestones", |_, _| Ok(Box::new(Milestones)));
    carry_cli::Cli::new(Registry::builtin()).with_summarizers(Backends::builtin().with(backend)).run()
}
