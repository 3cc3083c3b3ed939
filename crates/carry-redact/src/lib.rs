//! Removes secrets and personal paths from text.
//!
//! ```
//! let redactor = carry_redact::Redactor::new().with_project("/home/ada/shop");
//! let text = redactor.redact("/home/ada/shop/.env has postgres://shop:hunter2@db/shop, like /home/ada/.pgpass");
//! assert_eq!(text.as_str(), "./.env has postgres://[REDACTED:url-credentials]@db/shop, like ~/.pgpass");
//! ```
//!
//! A secret is known by its shape (a vendor's prefix, a key block), by what stands around it (a name, a sentence, a
//! command), by the [conversation](Redactor::redact_typed), or by being one of the [`KnownValues`]. Hashes and ids are
//! left alone.

mod edit;
mod ends;
mod fragments;
mod known;
mod outputs;
mod paths;
mod printable;
mod redacted;
mod redactor;
mod secrets;
#[cfg(test)]
mod tests;
mod text;
mod typed;
mod vocabulary;

pub use crate::ends::Ends;
pub use crate::fragments::{Start, shows_nameless_secret};
pub use crate::known::{Findings, Fingerprint, Key, KnownValues, NoFingerprint, SHORTEST_KNOWN, secrets_in_settings};
pub use crate::printable::printable;
pub use crate::redacted::Redacted;
pub use crate::redactor::{PatternError, Redactor};
