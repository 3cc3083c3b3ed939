//! Works out what was changed in a handoff's text, and what a brief says. It reads no file and changes nothing.
//!
//! People and chat models write Markdown more loosely than its standard allows, so the text is read by what it looks
//! like: first its fences and lines, then its headings and sections, and last the items of each section.

mod additions;
mod differences;
mod envelope;
mod fences;
mod headings;
mod items;
mod lines;
mod moves;
mod sections;
mod sentences;
#[cfg(test)]
mod tests;
mod titles;
mod warning;

pub(crate) use self::differences::Edits;
pub(crate) use self::envelope::Envelope;
pub(crate) use self::sections::Sections;
pub(crate) use self::sentences::{deleted_sentences, has_same_quotations, sections_bringing_back};
pub(crate) use self::warning::Warning;
