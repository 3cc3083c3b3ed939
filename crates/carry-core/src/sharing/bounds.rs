//! Parses pulled JSON, and holds its lists, numbers and times to what the rest of carry can work with.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::Timestamp;

/// A page has room for no more items of one list than this, and finding the repeats among more would take long.
const ITEMS: usize = 200;
/// The same for the lists that grow with a session.
const LONG_LISTS: ([&str; 4], usize) = (["spans", "turns", "requests", "files"], 2_000);

/// Why a ref cannot be used, as the end of a sentence about it.
pub(crate) type Refusal = String;

pub(super) fn damaged(why: impl std::fmt::Display) -> Refusal {
    format!("it is damaged ({why})")
}

/// The parser's own message may quote the file, so only the kind of fault is told.
pub(super) fn unreadable(error: serde_json::Error) -> Refusal {
    damaged(if error.is_data() { "a file is not in carry's format" } else { "a file is no JSON" })
}

pub(super) fn typed<T: DeserializeOwned>(value: Value) -> Result<T, Refusal> {
    serde_json::from_value(value).map_err(unreadable)
}

/// JSON whose lists have been cut to their last items, and whose numbers can be added up.
pub(super) fn bounded(bytes: &[u8]) -> Result<Value, Refusal> {
    fn bound(value: &mut Value, most_items: usize) -> bool {
        match value {
            Value::Number(number) => number.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
            Value::Array(items) => {
                items.drain(..items.len().saturating_sub(most_items));
                items.iter_mut().all(|item| bound(item, ITEMS))
            }
            Value::Object(fields) => fields.iter_mut().all(|(name, field)| {
                bound(field, if LONG_LISTS.0.contains(&name.as_str()) { LONG_LISTS.1 } else { ITEMS })
            }),
            _ => true,
        }
    }
    let mut value = serde_json::from_slice(bytes).map_err(unreadable)?;
    if bound(&mut value, ITEMS) { Ok(value) } else { Err(damaged("a number is out of range")) }
}

/// Sets each time that is after `latest` to that, and says whether there was one. Only a limit's reset lies ahead.
pub(super) fn hold_times(value: &mut Value, latest: Timestamp) -> bool {
    const AHEAD: &str = "limit_resets";
    match value {
        Value::String(text) if Timestamp::parse(text).is_some_and(|time| time > latest) => {
            *text = latest.to_string();
            true
        }
        Value::Array(items) => items.iter_mut().fold(false, |any, item| hold_times(item, latest) | any),
        Value::Object(fields) => {
            let past = fields.iter_mut().filter(|(name, _)| *name != AHEAD);
            past.fold(false, |any, (_, field)| hold_times(field, latest) | any)
        }
        _ => false,
    }
}
