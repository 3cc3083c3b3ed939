//! Looks for a query's words: quickly in files as they are stored, and exactly in redacted text.

use std::ops::Range;

use regex::{Regex, RegexBuilder, bytes};

use super::text_files::TextFiles;
use crate::error::{Error, Result};

const MOST_WORDS: usize = 32;
/// Stands for what an excerpt leaves out between two of its parts.
const GAP: &str = " …\n… ";
/// A longer needle would rule out no more files.
const NEEDLE_CHARS: usize = 24;
/// How many places of the longest word are compared for the company that they keep.
const PLACES: usize = 64;

/// A word of up to this many bytes is in so many others that it has to stand alone to be a close match.
const SHORT_BYTES: usize = 3;
/// An excerpt reaches over this many line ends before the words, and twice as many after.
const REACH_LINES: usize = 2;

/// How well a passage holds the words, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// In their order, with nothing between them but punctuation.
    Phrase,
    /// Within a few lines, each at the start of a word.
    Close,
    /// Far apart, or inside other words.
    Loose,
}

#[derive(Clone)]
pub(crate) struct Terms {
    /// Longest first.
    words: Vec<Regex>,
    /// The words in their order, with nothing between them but space and punctuation.
    phrase: Option<Regex>,
    /// For each word that has one, a part that is the same before redaction and can be found in JSON. Longest first.
    /// They match text whose ASCII letters are in lower case.
    needles: Vec<bytes::Regex>,
}

impl Terms {
    pub(crate) fn new(text: &str) -> Result<Self> {
        let mut words = split_words(text);
        if !(1..=MOST_WORDS).contains(&words.len()) {
            return Err(Error::WordCount { words: words.len(), most: MOST_WORDS });
        }
        let too_long = |_| Error::WordsTooLong;
        let compile = |pattern: &str| RegexBuilder::new(pattern).case_insensitive(true).build().map_err(too_long);
        let phrase = compile(&words.iter().map(|word| regex::escape(word)).collect::<Vec<_>>().join("[^0-9a-z]{1,8}"))?;
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let needles = words.iter().filter_map(|word| needle(word)).map(|needle| bytes::Regex::new(&needle));
        Ok(Self {
            needles: needles.collect::<Result<_, _>>().map_err(too_long)?,
            words: words.iter().map(|word| compile(&regex::escape(word))).collect::<Result<_>>()?,
            phrase: Some(phrase),
        })
    }

    /// No words, which every text holds.
    pub(crate) fn none() -> Self {
        Self { words: Vec::new(), phrase: None, needles: Vec::new() }
    }

    /// Terms that serve only to rule out the files that have none of `names`.
    pub(crate) fn any_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let needles: Option<Vec<_>> = names.into_iter().map(needle).collect();
        let any = needles.and_then(|needles| bytes::Regex::new(&needles.join("|")).ok());
        Self { needles: Vec::from_iter(any), ..Self::none() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// False only if these files, between them, cannot hold all the words.
    pub(crate) fn may_be_in_files(&self, files: &TextFiles, buffer: &mut Vec<u8>) -> bool {
        self.needles.iter().all(|needle| files.may_match(needle, buffer))
    }

    /// False only if `text` cannot hold all the words once it is redacted.
    pub(super) fn may_be_in(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        self.needles.iter().all(|needle| needle.is_match(text.as_bytes()))
    }

    /// Every place of each word in `text`.
    pub(super) fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        self.words.iter().flat_map(|word| word.find_iter(text)).map(|found| found.range())
    }

    /// How well an excerpt holds the words.
    pub(super) fn fit(&self, excerpt: &str) -> Fit {
        if self.phrase_in(excerpt).is_some() {
            Fit::Phrase
        } else if excerpt.split(GAP).any(|part| self.standing_in(part) == self.words.len()) {
            Fit::Close
        } else {
            Fit::Loose
        }
    }

    /// How many of the words start a word in `text`.
    fn standing_in(&self, text: &str) -> usize {
        let stands = |at: Range<usize>| is_edge(text, at.start) && (at.len() > SHORT_BYTES || is_edge(text, at.end));
        self.words.iter().filter(|word| word.find_iter(text).any(|found| stands(found.range()))).count()
    }

    fn phrase_in(&self, text: &str) -> Option<Range<usize>> {
        let mut places = self.phrase.as_ref()?.find_iter(text).take(PLACES).map(|found| found.range());
        places.find(|at| is_edge(text, at.start) && is_edge(text, at.end))
    }

    /// The part of `text` where the words are thickest, with about `reach` bytes before it and twice that after, and a
    /// glimpse of each word that is elsewhere. `None` unless it has them all.
    pub(super) fn excerpt(&self, text: &str, reach: usize) -> Option<String> {
        let firsts: Vec<_> = self.words.iter().map(|word| word.find(text)).collect::<Option<_>>()?;
        let company = |part: &Range<usize>| {
            let part = &text[part.clone()];
            (self.words.iter().filter(|word| word.is_match(part)).count(), self.standing_in(part))
        };
        let places = self.words.first()?.find_iter(text).take(PLACES).map(|found| found.range());
        let window = |at| widen(text, at, reach, 2 * reach);
        let thickest = || places.map(window).min_by_key(|part| std::cmp::Reverse(company(part)));
        let mut parts = Vec::from_iter(self.phrase_in(text).map(window).or_else(thickest));
        for (word, first) in self.words.iter().zip(firsts) {
            if !parts.iter().any(|part| word.is_match(&text[part.clone()])) {
                parts.push(widen(text, first.range(), reach / 3, reach / 3));
            }
        }
        parts.sort_by_key(|part| part.start);
        parts.dedup_by(|next, part| {
            let touches = next.start <= part.end;
            part.end = if touches { part.end.max(next.end) } else { part.end };
            touches
        });
        let mark = |left_out: &str, mark| if left_out.trim().is_empty() { "" } else { mark };
        let (before, after) = (mark(&text[..parts.first()?.start], "… "), mark(&text[parts.last()?.end..], " …"));
        let parts: Vec<_> = parts.into_iter().map(|part| text[part].trim()).collect();
        Some([before, &parts.join(GAP), after].concat())
    }
}

/// The words of a query, without the quotation marks around them.
pub(super) fn split_words(text: &str) -> Vec<&str> {
    let unquoted = text.split_whitespace().map(|word| word.trim_matches(['"', '\'', '`', '“', '”']));
    unquoted.filter(|word| !word.is_empty()).collect()
}

/// Whether a word begins or ends at `at`, also within `camelCase`. Scripts without case may have no spaces to tell by.
pub(super) fn is_edge(text: &str, at: usize) -> bool {
    let in_word = |c: &char| c.is_ascii_digit() || c.is_lowercase() || c.is_uppercase();
    match (text[..at].chars().next_back().filter(in_word), text[at..].chars().next().filter(in_word)) {
        (Some(before), Some(after)) => before.is_lowercase() && after.is_uppercase(),
        _ => true,
    }
}

/// `at` with up to so many bytes and a few lines around it, cut between lines or else between words.
fn widen(text: &str, at: Range<usize>, before: usize, after: usize) -> Range<usize> {
    let (start, end) =
        (text.ceil_char_boundary(at.start.saturating_sub(before)), text.floor_char_boundary(at.end + after));
    let (head, tail) = (&text[start..at.start], &text[at.end..end]);
    let start_cut = (head.rmatch_indices('\n').nth(REACH_LINES).map(|(cut, _)| cut))
        .or_else(|| head.find('\n').or_else(|| head.find(' ')).filter(|_| start > 0));
    let end_cut = (tail.match_indices('\n').nth(2 * REACH_LINES).map(|(cut, _)| cut))
        .or_else(|| tail.rfind('\n').or_else(|| tail.rfind(' ')).filter(|_| end < text.len()));
    start_cut.map_or(start, |cut| start + cut + 1)..end_cut.map_or(end, |cut| at.end + cut)
}

/// A pattern for the longest stretch of `word` that neither redaction nor JSON's short escapes can have changed.
fn needle(word: &str) -> Option<String> {
    let stretches = word.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"_-.".contains(c));
    let stretch = stretches.map(|stretch| stretch.trim_matches('.')).max_by_key(|stretch| stretch.len())?;
    let pattern = stretch.chars().take(NEEDLE_CHARS).map(|c| {
        if c.is_ascii() {
            return regex::escape(c.to_ascii_lowercase().encode_utf8(&mut [0; 4]));
        }
        // JSON may spell it `\u00e9`, and JSON within JSON `\\u00e9`.
        let escaped = |c: char| -> String {
            c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\\\?u{unit:04x}")).collect()
        };
        let cases: Vec<_> = [c].into_iter().chain(c.to_lowercase()).chain(c.to_uppercase()).map(escaped).collect();
        format!("(?:(?i:{c})|{})", cases.join("|"))
    });
    (!stretch.is_empty()).then(|| pattern.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_shows_the_words_together_or_else_each_of_them() {
        let filler = "filler text ".repeat(30);
        let text = format!("alpha {filler}beta {filler}alpha, beta {filler}gamma {filler}");
        let excerpt = |query| Terms::new(query).unwrap().excerpt(&text, 15);
        assert_eq!(excerpt("alpha beta").unwrap(), "… filler text alpha, beta filler text filler text …");
        assert_eq!(excerpt("gamma beta").unwrap(), "… beta …\n… filler text gamma filler text filler text …");
        assert_eq!(excerpt("alpha delta"), None);
    }

    #[test]
    fn words_fit_as_a_phrase_close_together_or_loosely() {
        let (words, far) = (Terms::new("go test").unwrap(), format!("go {} test", "filler ".repeat(99)));
        for (text, fit) in [
            ("run `go test ./...`", Fit::Phrase),
            ("the tests are in Go", Fit::Close),
            ("TestParseGoFile", Fit::Close),
            ("a good test", Fit::Loose),
            ("go to the latest", Fit::Loose),
            (&far, Fit::Loose),
        ] {
            assert_eq!(words.fit(&words.excerpt(text, 60).unwrap()), fit, "{text}");
        }
    }
}
