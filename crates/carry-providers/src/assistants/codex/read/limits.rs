//! Failed turns, and the meters that say when a usage limit resets.

use carry_core::{Limit, Stop, Timestamp};

use super::record::{Payload, Record};
use crate::kit::jsonl::Json;
use crate::kit::limits::limit_in;
use crate::kit::text::says_rate_limit;

/// Why a turn failed, from the error's message and its `codex_error_info`.
pub(super) fn failure(message: Json, info: Json) -> Stop {
    // The info is the name of a kind of error, or that with an HTTP status.
    let (message, info) = (message.text(), info.raw());
    if says_rate_limit(info) || info.contains("429") || says_rate_limit(&message) {
        Stop::RateLimit
    } else {
        Stop::Error(message.into_owned())
    }
}

/// What the last report on the user's limits showed.
#[derive(Default)]
pub(super) struct Meters {
    /// When the last of those that are used up resets.
    resets: Option<Timestamp>,
}

impl Meters {
    /// Keeps `limit` at what the records up to this one say of the last turn.
    pub(super) fn follow(&mut self, record: &Record, limit: &mut Option<Limit>) {
        let Some(event) = record.event() else { return };
        let (message, info) = match event.r#type.word() {
            "token_count" => return self.read(event),
            "task_started" | "turn_started" | "user_message" | "UserMessage" | "agent_message" | "AgentMessage" => {
                *limit = None;
                return;
            }
            "error" => (event.message, event.codex_error_info),
            "task_complete" | "turn_complete" if event.error.exists() => {
                (event.error.get("message"), event.error.get("codex_error_info"))
            }
            // Older versions record no error, only the full meter and a turn that ends with no answer.
            "task_complete" if self.resets.is_some() && !event.last_agent_message.is_string() => {
                *limit = record.timestamp.time().map(|met| Limit::new(met, self.resets));
                return;
            }
            _ => return,
        };
        *limit = (failure(message, info) == Stop::RateLimit).then(|| {
            let mut limit = limit_in(&message.text(), record.timestamp.time());
            limit.resets = self.resets.filter(|resets| *resets > limit.met).or(limit.resets);
            limit
        });
    }

    fn read(&mut self, event: &Payload) {
        let meters = [&event.rate_limits.primary, &event.rate_limits.secondary].into_iter();
        let full = meters.filter(|meter| meter.used_percent.number().is_some_and(|used: f64| used >= 100.0));
        self.resets = full.filter_map(|meter| meter.resets_at.number()).map(Timestamp::from_seconds).max();
    }
}
