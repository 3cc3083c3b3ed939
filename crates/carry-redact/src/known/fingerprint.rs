//! What is kept of a secret so that it can be found again: keyed hashes, and never the value.

use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use siphasher::sip128::SipHasher24;

/// A value with fewer bytes would also be found where it stands by chance.
pub const SHORTEST_KNOWN: usize = 6;
/// A longer value is known by overlapping pieces of this length. That bounds the work at each place in a text, and a
/// value that is cut off is still found.
pub(super) const PIECE: usize = 64;
const PIECE_OVERLAP: usize = 32;
/// The Base64 form of a shorter value could be part of any encoded text.
const SHORTEST_ENCODED: usize = 8;
/// What an address must escape.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The key of a set of [`Fingerprint`]s. Without it they say nothing of a value but its length.
#[derive(Clone, Copy)]
pub struct Key {
    hasher: SipHasher24,
    /// An odd number, by which the first bytes of a value are turned into its tag.
    multiplier: u64,
}

/// A keyed hash of one form of a secret. Its text is one short line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint {
    /// A short hash of the first bytes, by which most places in a text are passed over at once.
    pub(super) tag: u16,
    pub(super) length: u8,
    pub(super) hash: u128,
}

/// A line is not the text of a [`Fingerprint`].
#[derive(Debug, thiserror::Error)]
#[error("this is no fingerprint of a secret")]
#[non_exhaustive]
pub struct NoFingerprint;

impl Key {
    /// A key made of random bytes.
    pub fn new(bytes: [u8; 16]) -> Self {
        let hasher = SipHasher24::new_with_key(&bytes);
        Self { hasher, multiplier: hasher.hash(b"").h1 | 1 }
    }

    /// The fingerprints of `secret` as it is, without its spaces, escaped for an address and in Base64. There are none if
    /// it is shorter than [`SHORTEST_KNOWN`].
    pub fn fingerprints(&self, secret: &str) -> Vec<Fingerprint> {
        let mut fingerprints = Vec::new();
        if secret.bytes().filter_map(fold).count() < SHORTEST_KNOWN {
            return fingerprints;
        }
        for form in forms(secret) {
            let bytes: Vec<u8> = form.bytes().filter_map(fold).collect();
            if bytes.len() >= SHORTEST_KNOWN {
                let last = bytes.len().saturating_sub(PIECE);
                let starts = (0..last).step_by(PIECE - PIECE_OVERLAP).chain([last]);
                fingerprints
                    .extend(starts.map(|start| self.fingerprint(&bytes[start..bytes.len().min(start + PIECE)])));
            }
        }
        fingerprints.sort_unstable();
        fingerprints.dedup();
        fingerprints
    }

    /// A keyed hash of `text`, to tell later whether a text is the same without keeping it.
    pub fn digest(&self, text: &str) -> String {
        format!("{:032x}", self.hash(text.as_bytes()))
    }

    fn fingerprint(&self, piece: &[u8]) -> Fingerprint {
        let start = piece[..SHORTEST_KNOWN].iter().fold(0, |start, &byte| slide(start, byte));
        Fingerprint { tag: self.tag(start), length: piece.len() as u8, hash: self.hash(piece) }
    }

    /// The tag of a value whose first bytes [`slide`] has made into `start`.
    pub(super) fn tag(&self, start: u64) -> u16 {
        (start.wrapping_mul(self.multiplier) >> 48) as u16
    }

    pub(super) fn hash(&self, bytes: &[u8]) -> u128 {
        self.hasher.hash(bytes).as_u128()
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key")
    }
}

/// A byte as it is compared. Case does not count, since file names are made of words in lower case. Nor do
/// backslashes, with which JSON, Markdown and shells escape a symbol.
pub(super) fn fold(byte: u8) -> Option<u8> {
    (byte != b'\\').then(|| byte.to_ascii_lowercase())
}

/// The last [`SHORTEST_KNOWN`] bytes as a number, once `byte` has followed those in `window`.
pub(super) fn slide(window: u64, byte: u8) -> u64 {
    (window << 8 | u64::from(byte)) & ((1 << (8 * SHORTEST_KNOWN)) - 1)
}

fn forms(secret: &str) -> Vec<String> {
    let mut forms = vec![secret.to_owned(), secret.replace(' ', ""), utf8_percent_encode(secret, RESERVED).to_string()];
    // Within a longer text, a value's Base64 depends on where it starts. Only whole groups of three bytes are certain.
    for skipped in (0..3).filter(|_| secret.len() >= SHORTEST_ENCODED) {
        let rest = &secret.as_bytes()[skipped..];
        forms.push(STANDARD_NO_PAD.encode(&rest[..rest.len() / 3 * 3]));
    }
    forms
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}{:02x}{:032x}", self.tag, self.length, self.hash)
    }
}

impl FromStr for Fingerprint {
    type Err = NoFingerprint;

    fn from_str(line: &str) -> Result<Self, NoFingerprint> {
        let number = |digits: std::ops::Range<usize>| {
            line.get(digits).and_then(|digits| u128::from_str_radix(digits, 16).ok()).ok_or(NoFingerprint)
        };
        let fingerprint = Self { tag: number(0..4)? as u16, length: number(4..6)? as u8, hash: number(6..38)? };
        let is_whole = line.len() == 38 && (SHORTEST_KNOWN..=PIECE).contains(&fingerprint.length.into());
        is_whole.then_some(fingerprint).ok_or(NoFingerprint)
    }
}
