//! How well an assistant's store is understood.

use carry_core::{Host, Skipped};

use crate::Catalog;

const SAMPLE: usize = 10;
const SAMPLE_BYTES: u64 = 64 << 20;

/// What was found in one assistant's store, and what its newest sessions hold that the reader passes over.
///
/// A client's new record types show up here first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Health {
    /// How many sessions there are.
    pub sessions: usize,
    /// How many of them were read whole.
    pub sampled: usize,
    /// How many sessions or folders could not be read.
    pub unreadable: usize,
    /// What was passed over in the sample.
    pub skipped: Skipped,
}

impl Health {
    /// Reads the ten newest sessions of the provider `source` that are not over 64 MiB.
    pub fn of(catalog: &Catalog, source: &str, host: &Host) -> Self {
        let sessions = catalog.sessions().iter().filter(|found| found.session.source == source);
        let unreadable = catalog.problems().iter().filter(|problem| problem.source == source).count();
        let mut health = Self { sessions: sessions.clone().count(), unreadable, ..Self::default() };
        for found in sessions.filter(|found| found.session.locator.bytes <= SAMPLE_BYTES).take(SAMPLE) {
            let Ok(transcript) = found.read(host) else {
                health.unreadable += 1;
                continue;
            };
            let skipped = transcript.redact(&carry_core::Redactor::new()).skipped;
            health.sampled += 1;
            health.skipped.damaged += skipped.damaged;
            health.skipped.oversized += skipped.oversized;
            let totals = [&mut health.skipped.unknown, &mut health.skipped.set_aside];
            for (totals, counts) in totals.into_iter().zip([skipped.unknown, skipped.set_aside]) {
                for (kind, count) in counts {
                    *totals.entry(kind).or_default() += count;
                }
            }
        }
        health
    }
}
