//! Holds tool output in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;

use carry_redact::Ends;

use super::EventId;

/// Bytes kept from the start and the end of an output. A failure's cause is mostly near its end.
const ENDS: (usize, usize) = (500, 300);
const FAILURE_ENDS: (usize, usize) = (1_200, 2_400);
/// Past this total the oldest outputs go. It is some 4,000 calls, more than all but the longest sessions have.
const TOTAL_BYTES: usize = 6 << 20;

/// Picks the part of a whole output that is worth keeping, if any.
pub(crate) type OutputFilter = Arc<dyn Fn(&str) -> Option<Ends> + Send + Sync>;

#[derive(Default)]
pub(super) struct Outputs {
    kept: VecDeque<(EventId, Ends)>,
    bytes: usize,
    filter: Option<OutputFilter>,
}

impl Outputs {
    pub(super) fn filtered(filter: OutputFilter) -> Self {
        Self { filter: Some(filter), ..Self::default() }
    }

    /// What the filter, if there is one, wants of `text`.
    pub(super) fn pick(&self, text: &str) -> Option<Ends> {
        self.filter.as_ref().and_then(|filter| filter(text))
    }

    pub(super) fn keep(&mut self, id: EventId, output: &str, failed: bool) {
        let (head, tail) = if failed { FAILURE_ENDS } else { ENDS };
        let ends = match &self.filter {
            Some(filter) => filter(output),
            None => (!output.is_empty()).then(|| Ends::of(output, head, tail)),
        };
        let Some(ends) = ends else { return };
        self.bytes += ends.bytes();
        self.kept.push_back((id, ends));
        while self.bytes > TOTAL_BYTES
            && let Some((_, oldest)) = self.kept.pop_front()
        {
            self.bytes -= oldest.bytes();
        }
    }

    /// Oldest first, so that a call's later output replaces its earlier one.
    pub(super) fn into_kept(self) -> impl Iterator<Item = (EventId, Ends)> {
        self.kept.into_iter()
    }
}
