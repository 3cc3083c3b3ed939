//! Learns of a limit from carry's own plugin.
//!
//! The client waits for as long as a service tells it to, even for hours, and stores nothing meanwhile. It does tell
//! its plugins when the next try is.

use std::ffi::OsString;
use std::path::Path;

use carry_core::launch::{LastRequest, RequestLog};
use carry_core::{Host, Limit};

use crate::kit::jsonl::Json;
use crate::kit::limits::LONG_WAIT;
use crate::kit::text::says_rate_limit;

pub(super) struct Statuses;

impl RequestLog for Statuses {
    fn variables(&self, _: &Host, _: &Path, file: &Path) -> Vec<(&'static str, OsString)> {
        vec![("CARRY_REQUEST_LOG", file.into())]
    }

    fn follow(&self, entry: &str, last: &mut LastRequest) {
        let entry = Json::of(entry);
        let (status, time) = (entry.get("status"), entry.get("time").time().unwrap_or_default());
        let message = status.get("message").text();
        let is_refusal =
            status.get("type").word() == "retry" && (says_rate_limit(&message) || message.contains("limit"));
        let next = status.get("next").time().filter(|next| is_refusal && next.since(time) > LONG_WAIT);
        (last.session, last.limit) = (entry.get("session").string(), next.map(|next| Limit::new(time, Some(next))));
    }
}
