//! Reads the reason that a service gives for the end of an answer. Servers that copy an API often pass on the word of
//! the model behind them, so each word is taken from any service.

use carry_core::SummaryError;
use serde_json::Value;

use crate::answer::CUT_OFF;
use crate::text::message;

const FINISHED: &[&str] =
    &["complete", "completed", "end", "end_turn", "eos", "eos_token", "finished", "stop", "stop_sequence"];
const TOO_LONG: &[&str] =
    &["continuation", "length", "max_output_tokens", "max_tokens", "model_context_window_exceeded", "model_length"];
const REFUSED: &[&str] =
    &["blocklist", "content_filter", "prohibited_content", "recitation", "refusal", "safety", "spii"];

/// `text`, if the model finished it. Where no `reason` is given, an answer that was cut off shows by its broken JSON.
pub(super) fn finished(text: String, reason: &Value) -> Result<String, SummaryError> {
    let reason = reason.as_str().unwrap_or_default();
    match reason.to_lowercase().as_str() {
        "" if text.is_empty() => Err(SummaryError::new("the response was malformed: it holds no finished answer")),
        word if word.is_empty() || FINISHED.contains(&word) => Ok(text),
        word if TOO_LONG.contains(&word) => Err(SummaryError::new(CUT_OFF)),
        word if REFUSED.contains(&word) => Err(refused()),
        _ => Err(SummaryError::new(format!("the model stopped early ({})", message(reason)))),
    }
}

pub(super) fn refused() -> SummaryError {
    SummaryError::new("the model refused to answer")
}
