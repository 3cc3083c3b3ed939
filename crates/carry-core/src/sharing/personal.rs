//! Keeps the user's rules for all projects out of what is sent, also where a request or a reply has their words.

use std::ops::Range;

use crate::model::{DecisionKind, Scope};
use crate::record::{Index, Logged};

const MARK: &str = "[a personal rule]";
/// This many words of a rule give it away, also in the middle of a sentence or where a text was cut short. Fewer, as in
/// "use pnpm", are the rule only if they are a whole clause.
const TELLING_WORDS: usize = 4;

/// Whether an entry is a rule for all projects, or would give one away by having its words.
///
/// A prompt that repeats such a rule does not make it the repository's to publish. Recording or keeping it here does.
pub(super) fn is_personal(index: &Index, logged: &Logged) -> bool {
    let log = index.log();
    let mut for_all = log.twins(logged.entry).filter(|twin| twin.scope == Scope::User);
    let is_pulled = || index.record.entries.source_of(&logged.entry.id).is_some();
    match logged.scope {
        Scope::User => true,
        Scope::Repository => {
            for_all.any(|twin| log.is_standing_rule(twin)) && !logged.entry.is_by_hand() && !is_pulled()
        }
        Scope::Task => for_all.next().is_some(),
        Scope::Branch => false,
    }
}

/// The words of each rule, in lower case.
pub(super) struct PersonalRules(Vec<Vec<String>>);

impl PersonalRules {
    /// The rules for all projects, but for those that are this repository's as well.
    pub(super) fn of(index: &Index) -> Self {
        let log = index.log();
        let is_repositorys =
            |twin: &Logged| twin.scope == Scope::Repository && log.is_standing_rule(twin) && !is_personal(index, twin);
        let rules = log.entries().iter().filter(|logged| {
            logged.scope == Scope::User
                && logged.entry.kind == DecisionKind::Rule
                && !log.twins(logged.entry).any(is_repositorys)
        });
        Self::new(rules.map(|logged| logged.entry.text.as_str()))
    }

    fn new<'a>(rules: impl IntoIterator<Item = &'a str>) -> Self {
        let lower = |rule: &str| Vec::from_iter(words(rule).into_iter().map(|word| rule[word].to_lowercase()));
        Self(rules.into_iter().map(lower).filter(|words| !words.is_empty()).collect())
    }

    /// Puts a mark in the place of each rule, whatever its case, its spaces and its escapes.
    pub(super) fn hide_in(&self, text: &mut String) {
        if self.0.is_empty() {
            return;
        }
        let words = words(text);
        let is_word = |word: &Range<usize>, wanted: &str| {
            text[word.clone()].chars().flat_map(char::to_lowercase).eq(wanted.chars())
        };
        let mut found = Vec::new();
        let mut rest = &words[..];
        while let Some(first) = rest.first() {
            let length = |rule: &Vec<String>| {
                let same = rest.iter().zip(rule).take_while(|(word, wanted)| is_word(word, wanted)).count();
                let is_cut = || {
                    same >= TELLING_WORDS
                        && rest[same - 1..].iter().take(2).any(|word| text[word.end..].starts_with('…'))
                };
                let is_clause = || {
                    let goes_on = |next: Option<char>| next.is_some_and(char::is_alphanumeric);
                    !goes_on(text[..first.start].trim_end_matches(' ').chars().next_back())
                        && !goes_on(text[rest[same - 1].end..].trim_start_matches(' ').chars().next())
                };
                ((same == rule.len() && (same >= TELLING_WORDS || is_clause())) || is_cut()).then_some(same)
            };
            let length = self.0.iter().filter_map(length).max();
            found.extend(length.map(|length| first.start..rest[length - 1].end));
            rest = &rest[length.unwrap_or(1)..];
        }
        for rule in found.into_iter().rev() {
            text.replace_range(rule, MARK);
        }
    }
}

/// Where each run of letters and digits is.
fn words(text: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        match words.last_mut().filter(|word| word.end == at) {
            Some(word) => word.end += c.len_utf8(),
            None => words.push(at..at + c.len_utf8()),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_hidden_however_it_is_written_and_other_words_stay() {
        let rules = PersonalRules::new(["Never use snake_case in my commit messages.", "用中文回答", "Use pnpm."]);
        for (text, hidden) in [
            ("Add refunds. never use\n  snake\\_case in MY commit messages!", "Add refunds. [a personal rule]!"),
            ("Never use snake_case in my com…", "[a personal rule] com…"),
            ("好。用中文回答。", "好。[a personal rule]。"),
            ("Never use snake_case in my tests.", "Never use snake_case in my tests."),
            ("Never use…", "Never use…"),
            ("Set up CI, use pnpm. Do not use pnpm here.", "Set up CI, [a personal rule]. Do not use pnpm here."),
        ] {
            let mut text = text.to_owned();
            rules.hide_in(&mut text);
            assert_eq!(text, hidden);
        }
    }
}
