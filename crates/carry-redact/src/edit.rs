//! Replacements in a text.

use std::cmp::Reverse;
use std::ops::Range;

use crate::printable::Shown;

/// How every mask begins.
pub(crate) const MASK: &str = "[REDACTED:";

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) range: Range<usize>,
    with: With,
}

/// Of two edits to the same range the lesser wins, so a vendor's name is preferred to a guess from the context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum With {
    Mask { guessed: bool, kind: &'static str },
    Text(&'static str),
}

impl Edit {
    pub(crate) fn mask(range: Range<usize>, kind: &'static str) -> Self {
        Self { range, with: With::Mask { guessed: false, kind } }
    }

    pub(crate) fn guessed_mask(range: Range<usize>, kind: &'static str) -> Self {
        Self { range, with: With::Mask { guessed: true, kind } }
    }

    pub(crate) fn text(range: Range<usize>, text: &'static str) -> Self {
        Self { range, with: With::Text(text) }
    }

    /// The kind of secret, if it is known only from what stands around it.
    pub(crate) fn guessed_kind(&self) -> Option<&'static str> {
        match self.with {
            With::Mask { guessed: true, kind } => Some(kind),
            _ => None,
        }
    }
}

/// The edits that `search` wants, in order, with those that overlap made one.
///
/// Text is also searched as it would be shown, since `grep` and `jq` put colour codes inside a secret and between it
/// and its name, and a UTF-16 file has a NUL after each letter.
pub(crate) fn find(text: &str, search: impl Fn(&str, &mut Vec<Edit>)) -> Vec<Edit> {
    let mut edits = Vec::new();
    if let Some(shown) = Shown::of(text) {
        search(&shown.text, &mut edits);
        for edit in edits.iter_mut() {
            edit.range = shown.source(&edit.range);
        }
    }
    search(text, &mut edits);
    edits.sort_by_key(|edit| (edit.range.start, Reverse(edit.range.end), edit.with));
    edits.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    edits
}

/// `part` of `text` after the edits. One that reaches into the part is made whole.
pub(crate) fn apply(text: &str, part: Range<usize>, edits: &[Edit]) -> String {
    let mut out = String::with_capacity(part.len());
    let mut at = part.start;
    for edit in edits.iter().filter(|edit| edit.range.end > part.start && edit.range.start < part.end) {
        out.push_str(&text[at..edit.range.start.max(at)]);
        match edit.with {
            With::Mask { kind, .. } => out.extend([MASK, kind, "]"]),
            With::Text(text) => out.push_str(text),
        }
        at = edit.range.end;
    }
    out.push_str(&text[at.min(part.end)..part.end]);
    out
}

/// Where the masks in `text` stand.
pub(crate) fn masks(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(MASK).filter_map(|(start, _)| {
        let end = crate::text::skip(text, start + MASK.len(), 32, |byte| byte.is_ascii_lowercase() || byte == b'-');
        // Markdown may have a backslash before the bracket.
        crate::text::eat(text, end, &["]", "\\]"]).map(|end| start..end)
    })
}

/// The parts of `text` that are not masks.
pub(crate) fn between_masks(text: &str) -> impl Iterator<Item = Range<usize>> {
    masks(text)
        .chain(std::iter::once(text.len()..text.len()))
        .scan(0, |at, mask| Some(std::mem::replace(at, mask.end)..mask.start))
}
