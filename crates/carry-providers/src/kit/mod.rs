//! What the assistants' folders share.

mod arguments;
pub(crate) mod copies;
pub(crate) mod files;
pub(crate) mod hash;
pub(crate) mod jsonl;
pub(crate) mod payload;
pub(crate) mod reading;
#[cfg(feature = "sqlite")]
pub(crate) mod sqlite;

pub(crate) use self::arguments::{allowing_folder, escape_mentions};
pub(crate) use self::copies::copy_in;
