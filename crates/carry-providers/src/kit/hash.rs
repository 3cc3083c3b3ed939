//! Hashes: one that clients use in their stores, and one for a locator's `revision`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use sha2::{Digest, Sha256};

/// The SHA-256 of `text`, in lower-case hexadecimal.
pub fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

/// A number that changes with `value`. It is the same in every run of one build, which is enough for a cache.
pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
