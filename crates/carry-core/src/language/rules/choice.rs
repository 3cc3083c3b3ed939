//! Reads what a sentence chooses and what it turns down: "use A instead of B".

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::plain;
use super::words::{NEGATIONS, STANDING, clauses, content, has, is_reason, spaced, stem, without};
use crate::text::is_in;

/// Words that only say that something is chosen.
const CHOOSING: &str = "back|i|id|no|nope|only|prefer|run|stick|switch|uses|with|would|remember|hey|btw";
/// Words that name the whole project, and so narrow nothing.
const THE_PROJECT: &str = "in this repo|in this repository|in this project|in this codebase|for this repo|\
    for this project|this repo|this project|this codebase|in all my repos|in all my projects|for everything|everywhere";
/// Each starts the words that say where a choice holds.
const NARROWING: &str = "during for here if in inside on there under when within";

/// Things of which a project has only one, so that choosing one turns the others down.
const RIVALS: [&str; 7] = [
    "bun npm pnpm yarn",
    "conda pdm pip pipenv poetry uv",
    "jest mocha vitest",
    "pytest unittest",
    "spaces tabs",
    "american british",
    "chinese dutch english french german italian japanese korean polish portuguese russian spanish",
];

type Stems = BTreeSet<String>;

/// What a sentence is for and against. One that only asks for something, or only forbids something, has one side.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Choice {
    pub(super) chosen: Stems,
    pub(super) rejected: Stems,
    /// Where it holds: "for scripts".
    pub(super) setting: Stems,
    /// The rejected words in their order and whole.
    pub(super) rejected_words: Vec<String>,
}

impl Choice {
    pub(super) fn of(sentence: &str) -> Self {
        let mut choice = Self::default();
        for clause in clauses(&plain(sentence)) {
            let clause = [STANDING, THE_PROJECT].iter().fold(clause, |clause, phrases| without(&clause, phrases));
            if is_reason(&clause) && !(choice.chosen.is_empty() && choice.rejected.is_empty()) {
                break;
            }
            let (chosen, rejected) = sides(&clause);
            let chosen = choice.without_setting(chosen);
            let rejected = choice.without_setting(rejected);
            choice.chosen.extend(content(&chosen));
            choice.rejected.extend(content(&rejected));
            let named = rejected.split_whitespace().filter(|word| !content(word).is_empty());
            choice.rejected_words.extend(named.map(str::to_owned));
        }
        choice
    }

    /// Takes the words that say where it holds out of one side. They run to the verb, or to the side's end.
    fn without_setting(&mut self, side: &str) -> String {
        let mut rest = Vec::new();
        let mut is_setting = false;
        for word in side.split_whitespace() {
            is_setting = is_in(NARROWING, word) || (is_setting && !is_in("use prefer we always", word));
            match is_setting {
                true if is_in(NARROWING, word) && !is_in("here there", word) => {}
                true => self.setting.extend(content(word)),
                false => rest.push(word),
            }
        }
        without(&spaced(&rest.join(" ")), CHOOSING)
    }

    pub(super) fn has_both_sides(&self) -> bool {
        !self.chosen.is_subset(&self.rejected) && !self.rejected.is_subset(&self.chosen)
    }

    /// Whether it is for a word, wherever that stands: "answer in German" is for German.
    fn wants(&self, stem: &str) -> bool {
        self.chosen.contains(stem) || self.setting.contains(stem)
    }

    /// What it turns down without naming it, as "use pnpm" does npm. Each comes with its stem.
    pub(super) fn rivals(&self) -> Vec<&'static (&'static str, String)> {
        /// Each name with its stem.
        static FAMILIES: LazyLock<[Vec<(&str, String)>; RIVALS.len()]> =
            LazyLock::new(|| RIVALS.map(|family| family.split(' ').map(|name| (name, stem(name))).collect()));
        let families = FAMILIES.iter().filter(|family| family.iter().any(|(_, stem)| self.wants(stem)));
        families.flatten().filter(|(_, stem)| !self.wants(stem)).collect()
    }

    /// Whether it is for what an `earlier` choice was against, and the other way round.
    pub(super) fn reverses(&self, earlier: &Self) -> bool {
        !earlier.rejected.is_empty() && earlier.rejected.is_subset(&self.chosen) && self.turns_down(earlier)
    }

    fn turns_down(&self, earlier: &Self) -> bool {
        self.has_both_sides() && self.rejected.difference(&self.chosen).all(|word| earlier.chosen.contains(word))
    }

    /// Whether it says what an `earlier` choice said, with a rival in the place of one word.
    fn is_rival_of(&self, earlier: &Self) -> bool {
        self.chosen.union(&self.setting).filter(|word| !earlier.wants(word)).count() == 1
            && earlier.chosen.iter().filter(|word| !self.wants(word)).count() <= 1
            && self.rivals().iter().any(|(_, stem)| earlier.wants(stem))
    }

    /// Whether it holds throughout the project. In a correction, that is what "here" means.
    pub(super) fn is_general(&self) -> bool {
        self.setting.is_subset(&content("here").into_iter().collect())
    }

    /// Whether this choice leaves no room for an `earlier` one. `lasts` says whether it is a standing rule.
    pub(super) fn replaces(&self, earlier: &Self, lasts: bool) -> bool {
        if lasts && self.is_rival_of(earlier) {
            return true;
        }
        if !self.has_both_sides() || !(self.setting.is_subset(&earlier.setting) || (lasts && self.is_general())) {
            return false;
        }
        // "Always run yarn lint" mentions yarn, and is about something else.
        let was_only_that =
            earlier.chosen.iter().all(|word| self.rejected.contains(word) || self.chosen.contains(word));
        let is_other_answer = self.rejected == earlier.rejected
            && self.setting == earlier.setting
            && !earlier.chosen.is_empty()
            && self.chosen.is_disjoint(&earlier.chosen);
        let lifts_ban = earlier.chosen.is_empty() && self.chosen == earlier.rejected;
        self.reverses(earlier)
            || (self.turns_down(earlier) && was_only_that)
            || (lasts && (is_other_answer || lifts_ban))
    }
}

/// The words of a spaced clause that are for something, and those that are against.
fn sides(clause: &str) -> (&str, &str) {
    let split = |joint: &str| clause.split_once(&format!(" {joint} "));
    if let Some((before, after)) = split("from").filter(|(before, _)| has(&format!("{before} "), "switch")) {
        return after.split_once(" to ").map_or((before, after), |(old, new)| (new, old));
    }
    let over = has(clause, "prefer").then_some("over");
    let joints = ["instead of", "rather than"].into_iter().chain(over).chain(NEGATIONS.split(' '));
    joints.filter_map(split).min_by_key(|(before, _)| before.len()).unwrap_or((clause, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_choosing_has_the_same_sides() {
        for sentence in [
            "Use bun instead of yarn.",
            "From now on use `bun`, not yarn, because it is quicker.",
            "no, bun not yarn",
            "This repo uses bun rather than yarn.",
            "I'd prefer bun over yarn",
            "Don't use yarn; use bun.",
            "Switch from yarn to bun.",
        ] {
            assert_eq!(Choice::of(sentence), Choice::of("bun, not yarn"), "{sentence}");
        }
        assert_eq!(Choice::of("bun, not yarn").rejected_words, ["yarn"]);
    }

    #[test]
    fn a_setting_narrows_a_choice() {
        for sentence in ["In the docs use bun instead of yarn.", "Use bun instead of yarn for the docs."] {
            assert!(!Choice::of(sentence).is_general(), "{sentence}");
        }
        assert!(Choice::of("we use bun here, not yarn").is_general());
    }
}
