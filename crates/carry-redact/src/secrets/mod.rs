//! Finds secrets: one pass for the keywords of all rules, then each rule only where its keyword stands.

mod commands;
mod headers;
mod infixed;
mod key_block;
mod named;
pub(crate) mod names;
mod pairs;
mod rules;
mod url;
pub(crate) mod value;

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

pub(crate) use self::key_block::end_of_cut_key;
pub(crate) use self::rules::RULES;
use crate::edit::Edit;
use crate::text::starts_word;

pub(crate) struct Rule {
    /// What the mask calls it.
    pub(crate) kind: &'static str,
    /// The rule is tried where one of these stands, in any case.
    keywords: &'static [&'static str],
    finder: Finder,
    /// A text that the rule must mask. `{a9}` stands for nine random letters and digits, `{h9}` for hexadecimal digits,
    /// `{u9}` for capitals and digits and `{d9}` for digits. `«»` enclose the secret where it is not the whole text.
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
}

struct Keywords {
    automaton: AhoCorasick,
    /// The index in [`RULES`] for each keyword.
    rules: Vec<usize>,
}

static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| {
    let all = RULES.iter().enumerate().flat_map(|(index, rule)| rule.keywords.iter().map(move |word| (index, *word)));
    let (rules, words): (Vec<_>, Vec<_>) = all.unzip();
    let automaton = AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(words);
    Keywords { automaton: automaton.expect("the keywords are few and short"), rules }
});

static SHAPES: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

/// A prefix shorter than this also ends ordinary words, as `sk-` does `task-`.
const DISTINCT_PREFIX: usize = 4;

pub(crate) fn find(text: &str, edits: &mut Vec<Edit>) {
    // Building the automaton takes a millisecond, and many commands redact no more than a short notice.
    if text.len() < 64 && LazyLock::get(&KEYWORDS).is_none() && !has_keyword(text) {
        return;
    }
    let keywords = &*KEYWORDS;
    // The last rule that matched and how far: its keywords within that match need no second look.
    let mut covered = (usize::MAX, 0);
    for hit in keywords.automaton.find_overlapping_iter(text) {
        let index = keywords.rules[hit.pattern()];
        let rule = &RULES[index];
        if covered.0 == index && hit.end() <= covered.1 {
            continue;
        }
        match rule.finder {
            Finder::Context(find) => {
                edits.extend(
                    find(text, hit.range())
                        .filter(|found| !found.is_empty())
                        .map(|found| Edit::guessed_mask(found, rule.kind)),
                );
            }
            Finder::Shape(shape) => {
                let is_prefix = rule.keywords.contains(&&text[hit.range()])
                    && (hit.len() >= DISTINCT_PREFIX || starts_word(text, hit.start()));
                if is_prefix
                    && let Some(found) =
                        SHAPES[index].get_or_init(|| compile(shape)).find(&text.as_bytes()[hit.start()..])
                {
                    let end = hit.start() + found.end();
                    covered = (index, end);
                    if !value::is_phrase(&text[hit.end()..end]) {
                        edits.push(Edit::mask(hit.start()..end, rule.kind));
                    }
                }
            }
        }
    }
}

fn has_keyword(text: &str) -> bool {
    let mut keywords = RULES.iter().flat_map(|rule| rule.keywords);
    keywords.any(|word| text.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes())))
}

fn compile(shape: &str) -> Regex {
    RegexBuilder::new(&format!("^(?:{shape})")).unicode(false).build().expect("the contract suite compiles every rule")
}
