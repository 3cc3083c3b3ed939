//! The failures that the client reports in the assistant's role, once its retries are spent.

use carry_core::{Limit, Stop, Timestamp};

use super::record::Record;
use crate::kit::limits::limit_in;

const LIMIT_SIGNS: [&str; 4] = ["limit reached", "hit your", "rate_limit_error", "out of extra usage"];

/// The failure that a [notice](Record::is_notice) reports, if it reports one.
pub(super) fn stop_in(notice: &Record) -> Option<Stop> {
    let text = text_of(notice);
    let lower = text.to_lowercase();
    let says_limit = LIMIT_SIGNS.iter().any(|sign| lower.contains(sign)) && !lower.contains("context");
    if notice.error.word() == "rate_limit" || notice.api_error_status.number() == Some(429) || says_limit {
        return Some(Stop::RateLimit);
    }
    (notice.is_api_error_message.is_true() || text.starts_with("API Error")).then_some(Stop::Error(text))
}

/// The limit that a record reports, if it reports one.
pub(super) fn limit_of(record: &Record) -> Option<Limit> {
    (record.is_notice() && stop_in(record) == Some(Stop::RateLimit)).then(|| {
        let mut limit = limit_in(&text_of(record), record.timestamp.time());
        limit.resets = record.quota_limits.get("resetsAt").number().map(Timestamp::from_seconds).or(limit.resets);
        limit
    })
}

fn text_of(notice: &Record) -> String {
    notice.texts().collect::<Vec<_>>().join("\n")
}
