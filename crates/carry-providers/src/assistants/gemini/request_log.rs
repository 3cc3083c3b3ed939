//! Learns of a limit from Gemini CLI's local telemetry.
//!
//! At a limit the client asks the user what to do, and writes nothing to the session until that is answered. Its
//! telemetry has every request and every failure. Here that goes to a file alone, and without prompts.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use carry_core::Host;
use carry_core::launch::{LastRequest, RequestLog};

use crate::kit::jsonl::Json;
use crate::kit::limits::limit_in;
use crate::kit::setup;

/// The client waits at most 30 seconds before a retry, and logs it up to 5 seconds late.
const NEXT_TRY: Duration = Duration::from_secs(40);
/// When a quota is spent it does not wait, but it may go on with another model.
const NEXT_MODEL: Duration = Duration::from_secs(8);

pub(super) struct Telemetry;

impl RequestLog for Telemetry {
    /// Telemetry that the user has turned on keeps going where they send it.
    fn variables(&self, host: &Host, cwd: &Path, file: &Path) -> Vec<(&'static str, OsString)> {
        let files = [cwd.join(".gemini"), super::home(host)].map(|folder| folder.join("settings.json"));
        let is_in_use = match host.var("GEMINI_TELEMETRY_ENABLED") {
            Some(value) => matches!(value, "1" | "true"),
            None => setup::setting(&files, "/telemetry/enabled") == true,
        };
        let variables = [
            ("GEMINI_TELEMETRY_ENABLED", "true".into()),
            ("GEMINI_TELEMETRY_TARGET", "local".into()),
            ("GEMINI_TELEMETRY_OUTFILE", file.into()),
            ("GEMINI_TELEMETRY_USE_COLLECTOR", "false".into()),
            ("GEMINI_TELEMETRY_LOG_PROMPTS", "false".into()),
            ("GEMINI_TELEMETRY_TRACES_ENABLED", "false".into()),
        ];
        if is_in_use { Vec::new() } else { variables.into() }
    }

    fn follow(&self, entry: &str, last: &mut LastRequest) {
        let event = Json::of(entry).get("attributes");
        match event.get("event.name").word() {
            // A title, a choice of model and a subagent have requests of their own.
            _ if !matches!(event.get("role").word(), "" | "main") => {}
            "gemini_cli.api_request" | "gemini_cli.api_response" => {
                (last.session, last.limit) = (event.get("session.id").string(), None);
            }
            "gemini_cli.api_error" => {
                let message = event.first_of(&["error.message", "error"]).text();
                let mut met = limit_in(&message, event.get("event.timestamp").time());
                let is_spent = ["PerDay", "Daily"].iter().any(|quota| message.contains(quota))
                    || met.resets.is_some_and(|resets| resets.since(met.met) > NEXT_TRY);
                met.retried_until = Some(met.met.plus(if is_spent { NEXT_MODEL } else { NEXT_TRY }));
                last.limit = (event.get("status_code").number() == Some(429)).then_some(met);
            }
            _ => {}
        }
    }
}
