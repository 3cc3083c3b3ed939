//! Reads JSON Lines in bounded memory and salvages damaged lines.
//!
//! A reader hands [`Lines`] a closure that parses one record and then acts on it. If the parse fails, the closure is
//! called again with each record that can be salvaged from the line, so it must do nothing before it has parsed.

mod ends;
mod escapes;
mod json;
mod lenient;
mod lines;
mod merge;
mod parallel;
mod salvage;
mod scanner;
mod window;

pub use self::ends::{search_head, search_last, search_tail};
pub(crate) use self::escapes::unescape;
pub use self::json::Json;
pub use self::lenient::{Fields, List, Object};
pub use self::lines::{Lines, Lost, opens_with};
pub use self::merge::Merge;
pub use self::parallel::Sink;

/// Parses one record into a struct. Anything but a JSON object is an error.
pub fn parse<'a, T: serde::Deserialize<'a>>(line: &'a str) -> serde_json::Result<T> {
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
