//! Reads JSON Lines in bounded memory and salvages damaged lines, with the helpers that every reader needs.
//!
//! A reader hands [`Lines`] a closure that parses one record and then acts on it. If the parse fails, the closure is
//! called again with each record that can be salvaged from the line, so it must do nothing before it has parsed.

mod calls;
mod ends;
mod escapes;
mod json;
mod lenient;
mod lines;
mod listing;
mod merge;
mod parallel;
mod patch;
mod salvage;
mod saved;
mod scanner;
mod tags;
mod text;

pub(crate) use self::calls::{has_stock_output, push_call, question_list, todo_list};
pub(crate) use self::ends::{search_head, search_tail};
pub(crate) use self::json::Json;
pub(crate) use self::lenient::{List, Object};
pub(crate) use self::lines::{Lines, Lost, mentions, opens_with};
pub(crate) use self::listing::{entries, find_files, is_jsonl, locate, locate_entry, newest_of_each};
pub(crate) use self::merge::Merge;
pub(crate) use self::parallel::Sink;
pub(crate) use self::patch::{edit_call, mcp_changes, patch_changes};
pub(crate) use self::saved::saved_output;
pub(crate) use self::tags::{element, leading_element, opening_tag, remove_elements, replace_elements};
pub(crate) use self::text::{api_failure, heading, is_uuid, name_images};

/// Parses one record into a struct. Anything but a JSON object is an error.
pub(crate) fn parse<'a, T: serde::Deserialize<'a>>(line: &'a str) -> serde_json::Result<T> {
    if !line.starts_with('{') {
        return Err(serde::de::Error::custom("not an object"));
    }
    let mut scanner = scanner::Scanner::new(line);
    let record = T::deserialize(&mut scanner);
    if record.is_ok() {
        scanner.end()?;
    }
    record
}
