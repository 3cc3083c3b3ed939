//! Works out what was changed in a handoff's text, and what a brief says. It reads no file and changes nothing.

mod sections;
mod sentences;

pub(crate) use self::sections::{Edits, Sections};
pub(crate) use self::sentences::deleted_sentences;
