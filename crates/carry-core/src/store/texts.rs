//! Reaches every text of a session's digests, whichever fields they have.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::snapshot::Digests;
use crate::model::Timestamp;

/// The fields whose string is a keyword or a hash. Where one holds a list or an object, that may have texts in it.
const KEYWORDS: [&str; 8] = ["kind", "outcome", "progress", "stop", "status", "reach", "origin", "occasion"];
/// The fields that say which session it is.
const NAMES: [&str; 2] = ["key", "assistant"];

impl Digests {
    /// The same digests after `change` has been called with each text that came from the session. `None` if it changed
    /// nothing.
    pub(crate) fn with_texts(&self, change: &mut dyn FnMut(&mut String)) -> serde_json::Result<Option<Self>> {
        let before = serde_json::to_value(self)?;
        let mut after = before.clone();
        visit_texts(&mut after, change);
        (after != before).then(|| serde_json::from_value(after)).transpose()
    }
}

/// Calls `change` with each text of digests or a transcript, or of a part of one.
pub(crate) fn change_texts<T: Serialize + DeserializeOwned>(
    stored: &mut T,
    change: &mut dyn FnMut(&mut String),
) -> serde_json::Result<()> {
    let mut value = serde_json::to_value(&*stored)?;
    visit_texts(&mut value, change);
    *stored = serde_json::from_value(value)?;
    Ok(())
}

/// The same for their JSON.
pub(crate) fn visit_texts(value: &mut Value, change: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) if Timestamp::parse(text).is_none() => change(text),
        Value::Array(items) => {
            for item in items {
                visit_texts(item, change);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                let is_keyword = field.is_string() && KEYWORDS.contains(&name.as_str());
                if !is_keyword && !NAMES.contains(&name.as_str()) {
                    visit_texts(field, change);
                }
            }
        }
        _ => {}
    }
}
