//! Removes secrets and personal paths from text.
//!
//! ```
//! let redactor = carry_redact::Redactor::new().with_project("/home/ada/shop");
//! let text = redactor.redact("/home/ada/shop/.env has postgres://shop:hunter2@db/shop, like /home/ada/.pgpass");
//! assert_eq!(text.as_str(), "./.env has postgres://[REDACTED:url-credentials]@db/shop, like ~/.pgpass");
//! ```
//!
//! A secret is known by its shape (a vendor's prefix, a key block) or by what stands next to it (`password=`, an
//! `Authorization` header, a URL). Text that merely looks random, such as a hash or an id, is left alone.

mod edit;
mod ends;
mod known;
mod paths;
mod printable;
mod redacted;
mod redactor;
mod secrets;
#[cfg(test)]
mod tests;
mod text;

pub use crate::ends::Ends;
pub use crate::known::{Findings, Fingerprint, Key, KnownValues, NoFingerprint, SHORTEST_KNOWN, secrets_in_settings};
pub use crate::printable::printable;
pub use crate::redacted::Redacted;
pub use crate::redactor::{PatternError, Redactor};
