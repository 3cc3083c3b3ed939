//! Finds secrets: one pass for the keywords of all rules, then each rule only where its keyword stands.

/// The first field of each row of a constant table, as the keywords of a rule.
macro_rules! keywords_of {
    ($table:ident) => {{
        let mut keywords = [""; $table.len()];
        let mut index = 0;
        while index < $table.len() {
            keywords[index] = $table[index].0;
            index += 1;
        }
        keywords
    }};
}

mod calls;
mod commands;
pub(crate) mod cues;
mod declarations;
pub(crate) mod files;
mod headers;
mod infixed;
mod input;
mod key_block;
mod logins;
pub(crate) mod looks;
mod named;
pub(crate) mod names;
mod pairs;
mod rules;
pub(crate) mod sentences;
mod shell;
pub(crate) mod spaces;
mod sql;
mod tables;
mod takers;
mod url;
pub(crate) mod value;
pub(crate) mod words;
mod wrapped;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::dfa::DFA;
use regex::bytes::{Regex, RegexBuilder};

pub(crate) use self::key_block::end_of_cut_key;
pub(crate) use self::rules::RULES;
use crate::edit::Edit;
use crate::text::{byte, eat, skip, starts_word};

pub(crate) struct Rule {
    /// What the mask calls it.
    pub(crate) kind: &'static str,
    /// The rule is tried where one of these stands, in any case.
    keywords: &'static [&'static str],
    finder: Finder,
    /// A text that the rule must mask. `{a9}` stands for nine random letters and digits, `{h9}` for hexadecimal digits,
    /// `{u9}` for capitals and digits and `{d9}` for digits. `«»` enclose the secret where it is not the whole text.
    /// One that ends with a line break is a file, and counts only on lines of its own.
    #[cfg_attr(not(test), expect(dead_code))]
    pub(crate) sample: &'static str,
    /// A text that must stay as it is.
    #[cfg_attr(not(test), expect(dead_code))]
    pub(crate) near_miss: &'static str,
}

enum Finder {
    /// A regular expression that matches the secret from its keyword on.
    Shape(&'static str),
    /// Looks around the keyword for the secret.
    Context(fn(&str, Range<usize>) -> Option<Range<usize>>),
    /// Looks around the keyword, and adds each secret that it finds to the list.
    Several(fn(&str, Range<usize>, &mut Vec<Range<usize>>)),
}

struct Keywords {
    automaton: DFA,
    /// Each keyword with its rule's index in [`RULES`].
    all: Vec<(usize, &'static str)>,
}

/// The automaton looks for no more than this of a keyword. That keeps it small, and so quick to build.
const KEYWORD_START: usize = 4;

static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| {
    let all = RULES.iter().enumerate().flat_map(|(index, rule)| rule.keywords.iter().map(move |word| (index, *word)));
    let all: Vec<_> = all.collect();
    let starts = all.iter().map(|(_, word)| &word.as_bytes()[..word.len().min(KEYWORD_START)]);
    let automaton = DFA::builder().ascii_case_insensitive(true).prefilter(false).build(starts);
    Keywords { automaton: automaton.expect("the keywords are few and short"), all }
});

impl Keywords {
    /// Each keyword in `text`, with its rule's index.
    ///
    /// All text passes through here. Each step of the automaton waits for the one before, so it goes through the
    /// quarters of a text side by side. The keywords therefore come in no order.
    fn find(&self, text: &str) -> Vec<(usize, Range<usize>)> {
        let mut hits = Vec::new();
        let (bytes, quarter) = (text.as_bytes(), text.len() / 4);
        let opening = self.automaton.start_state(Anchored::No).expect("the automaton is not anchored");
        let step = |state, byte: &u8| self.automaton.next_state(Anchored::No, state, *byte);
        // No state depends on more bytes than the start of a keyword has.
        let state_at = |at: usize| bytes[at.saturating_sub(KEYWORD_START)..at].iter().fold(opening, step);
        let mut advance = |state: &mut StateID, at: usize| {
            *state = step(*state, &bytes[at]);
            if self.automaton.is_match(*state) {
                self.add_hits(text, at + 1, *state, &mut hits);
            }
        };
        let mut states = [0, 1, 2, 3].map(|part| state_at(part * quarter));
        for at in 0..quarter {
            for (part, state) in states.iter_mut().enumerate() {
                advance(state, part * quarter + at);
            }
        }
        for at in 4 * quarter..text.len() {
            advance(&mut states[3], at);
        }
        hits
    }

    /// Adds the keywords whose start, which ends at `end`, has brought the automaton to `state`.
    #[cold]
    fn add_hits(&self, text: &str, end: usize, state: StateID, hits: &mut Vec<(usize, Range<usize>)>) {
        for index in 0..self.automaton.match_len(state) {
            let (rule, keyword) = self.all[self.automaton.match_pattern(state, index)];
            let start = end - keyword.len().min(KEYWORD_START);
            hits.extend(eat(text, start, &[keyword]).map(|end| (rule, start..end)));
        }
    }
}

static SHAPES: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

/// A prefix shorter than this also ends ordinary words, as `sk-` does `task-`.
const DISTINCT_PREFIX: usize = 4;

/// A rule sees the text up to so many of its own keywords ahead, and at least so many bytes. That keeps the search
/// linear in a text that repeats a keyword.
const KEYWORDS_IN_SIGHT: usize = 6;
const LEAST_SIGHT: usize = 96;
/// A secret that ends so near the edge of what a rule saw may go on beyond it.
const EDGE: usize = 16;

pub(crate) fn find(text: &str, edits: &mut Vec<Edit>) {
    // Building the automaton takes a millisecond, and many commands redact no more than a short notice.
    if text.len() < 64 && LazyLock::get(&KEYWORDS).is_none() && !has_keyword(text) {
        return;
    }
    let mut hits = KEYWORDS.find(text);
    hits.sort_by_key(|(rule, keyword)| (*rule, keyword.start, keyword.len().min(KEYWORD_START)));
    for hits in hits.chunk_by(|one, next| one.0 == next.0) {
        apply_rule(text, hits, edits);
    }
}

/// Tries one rule at each of its keywords.
fn apply_rule(text: &str, hits: &[(usize, Range<usize>)], edits: &mut Vec<Edit>) {
    let mut found = Vec::new();
    // Keywords within a secret need no look of their own.
    let mut covered = 0..0;
    // Up to here, a look at the whole text has been spent in vain.
    let mut spent = 0;
    // Up to here, the lines have been taken for the rest of a wrapped key. A key among them need not follow them again.
    let mut wrapped = 0;
    // Where the items start of the lists that have been followed to their end, such as the cells of a column.
    let mut followed = BTreeSet::new();
    for (number, (index, keyword)) in hits.iter().enumerate() {
        if covered.contains(&keyword.start) {
            continue;
        }
        let far_keyword = hits.get(number + KEYWORDS_IN_SIGHT).map_or(text.len(), |(_, far)| far.start);
        let sight = text.floor_char_boundary(far_keyword.max(keyword.end + LEAST_SIGHT));
        look_around(&text[..sight], *index, keyword, &mut found);
        let reaches_edge = |secret: &Range<usize>| secret.end + EDGE > sight;
        let is_new = |secret: &&Range<usize>| !followed.contains(&secret.start);
        let is_cut = keyword.start >= spent && found.iter().filter(is_new).any(reaches_edge);
        // A list with an item in the last whole line in sight may have more in the lines below.
        let has_more_rows = matches!(RULES[*index].finder, Finder::Several(_))
            && found.last().filter(is_new).is_some_and(|last| text[last.end..sight].matches('\n').count() == 1);
        if sight < text.len() && (is_cut || has_more_rows) {
            look_around(text, *index, keyword, &mut found);
            if is_cut && !found.iter().any(reaches_edge) {
                spent = keyword.end + value::LONGEST;
            }
            if found.len() > 1 {
                followed.extend(found.iter().map(|secret| secret.start));
            }
        }
        let rule = &RULES[*index];
        for secret in found.drain(..).filter(|secret| !secret.is_empty()) {
            covered = secret.clone();
            edits.push(match rule.finder {
                Finder::Shape(_) if secret.end < wrapped => Edit::mask(secret, rule.kind),
                Finder::Shape(_) => {
                    let key = with_wrapped_rest(text, secret);
                    wrapped = key.end;
                    Edit::mask(key, rule.kind)
                }
                _ => Edit::guessed_mask(secret, rule.kind),
            });
        }
    }
}

/// Makes `found` the secrets that the rule with this index finds at `keyword`.
fn look_around(text: &str, index: usize, keyword: &Range<usize>, found: &mut Vec<Range<usize>>) {
    let rule = &RULES[index];
    found.clear();
    match rule.finder {
        Finder::Context(find) => found.extend(find(text, keyword.clone())),
        Finder::Several(find) => find(text, keyword.clone(), found),
        Finder::Shape(shape) => {
            let is_prefix = rule.keywords.contains(&&text[keyword.clone()])
                && (keyword.len() >= DISTINCT_PREFIX || starts_word(text, keyword.start));
            if is_prefix
                && let Some(shaped) =
                    SHAPES[index].get_or_init(|| compile(shape)).find(&text.as_bytes()[keyword.start..])
                && !value::is_phrase(&text[keyword.end..keyword.start + shaped.end()])
            {
                found.push(keyword.start..keyword.start + shaped.end());
            }
        }
    }
}

/// A key with the part of it that a terminal has wrapped onto the next lines.
fn with_wrapped_rest(text: &str, mut key: Range<usize>) -> Range<usize> {
    while let Some(line) = eat(text, key.end, &["\n", "\r\n"]) {
        let start = skip(text, line, 8, |byte| byte == b' ');
        let end = skip(text, start, 256, |byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let rest = &text[start..end];
        if !looks::is_scrambled(rest) || looks::is_hex(rest) || b"=:".contains(&byte(text, end)) {
            break;
        }
        key.end = end;
    }
    key
}

fn has_keyword(text: &str) -> bool {
    let mut keywords = RULES.iter().flat_map(|rule| rule.keywords);
    keywords.any(|word| text.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes())))
}

fn compile(shape: &str) -> Regex {
    RegexBuilder::new(&format!("^(?:{shape})")).unicode(false).build().expect("the contract suite compiles every rule")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keyword_is_found_once_wherever_the_quarters_of_a_text_meet() {
        let found = |text: &str| {
            let mut found = Vec::from_iter(KEYWORDS.find(text).into_iter().map(|(rule, at)| (rule, at.len())));
            found.sort_unstable();
            found
        };
        let alone = found("Password");
        assert!(!alone.is_empty());
        for (before, after) in (0..40).flat_map(|before| (0..40).map(move |after| (before, after))) {
            assert_eq!(found(&format!("{}Password{}", "~".repeat(before), "~".repeat(after))), alone);
        }
    }
}
