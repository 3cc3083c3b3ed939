//! The failures of requests to the model. The client reports one in the assistant's role once its retries are spent,
//! and some versions also record each try.

use std::time::Duration;

use carry_core::{Limit, Stop, Timestamp};

use super::record::Record;
use crate::kit::limits::{LONG_WAIT, limit_in};
use crate::kit::text::api_failure;

const LIMIT_SIGNS: [&str; 4] = ["limit reached", "hit your", "rate_limit_error", "out of extra usage"];

/// How long the client gives a request. Until then, a retry of which nothing is recorded may be writing its answer.
const REQUEST_TIME: Duration = Duration::from_secs(600);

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

/// Why a try failed, if this is the record of one. Such a record can be written late, so one that is older than the
/// `last_message` tells of a request that got through.
pub(super) fn failed_try(record: &Record, last_message: Option<Timestamp>) -> Option<Stop> {
    if record.subtype.word() != "api_error"
        || record.is_sidechain.is_true()
        || record.timestamp.time().is_some_and(|time| Some(time) < last_message)
    {
        return None;
    }
    let error = record.error;
    let status = error.get("status").number();
    let message = error.first_of(&["formatted", "message"]).or(error.at(&["error", "error", "message"]));
    let message = message.or(error.at(&["error", "message"])).or(error.get("type")).string();
    let unexplained = || status.map_or_else(|| "API Error".to_owned(), |status| format!("API Error: {status}"));
    let is_limit = error.raw().contains("rate_limit_error");
    Some(if is_limit { Stop::RateLimit } else { api_failure(&message.unwrap_or_else(unexplained), status) })
}

/// The limit that a [try](failed_try) met, which the client has yet to give up on.
pub(super) fn limit_of_try(record: &Record) -> Limit {
    let mut limit = limit_in(record.error.raw(), record.timestamp.time());
    let seconds = record.retry_in_ms.number::<f64>().unwrap_or_default() / 1000.0;
    let wait = Duration::try_from_secs_f64(seconds).unwrap_or_default();
    if wait > LONG_WAIT {
        limit.resets = limit.resets.or(Some(limit.met.plus(wait)));
    } else {
        limit.retried_until = Some(limit.met.plus(wait + REQUEST_TIME));
    }
    limit
}

fn text_of(notice: &Record) -> String {
    notice.texts().collect::<Vec<_>>().join("\n")
}
