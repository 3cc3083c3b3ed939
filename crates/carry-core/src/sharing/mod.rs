//! What one clone sends to the others, and what becomes of what it receives. `docs/sharing.md` has the reasons.
//!
//! A clone sends only its own facts, and each push replaces all that it sent before. The record keeps each pulled fact
//! under the name of its clone, so a pull can replace those too. What is forgotten in one clone then leaves the others
//! with no help from a third.

mod bounds;
mod bundle;
mod deleted;
mod erasures;
mod incoming;
mod lines;
mod names;
mod outgoing;
mod personal;
mod screen;
mod selection;
mod summary;
mod take_in;
mod transcripts;

pub(crate) use self::bundle::{Files, REF_BYTES, session_mark};
pub(crate) use self::incoming::{Arrival, receive};
pub(crate) use self::outgoing::bundle;
pub(crate) use self::selection::select;
pub use self::summary::{Contents, SharedBranch};
pub(crate) use self::take_in::{Replacement, facts_by_clone, take_in};
