//! Takes a sentence apart into the words that say what it is about, so that two can be compared.

use crate::text::{is_in, key};

pub(super) const NEGATIONS: &str = "never not dont stop quit avoid shouldnt mustnt cant cannot";
/// Words that say how an instruction is meant, and not what it is about.
pub(super) const FILLERS: &str = "a actually again ahead allowed alright also always an and any anymore are be can cant do \
    ever fine go have is its just lets may must need now ok okay please pls should so sure the to use using we yeah yes \
    you youre";
pub(super) const STANDING: &str = "from now on|going forward|from here on|henceforth|in future|in the future|after all";

/// The words of `text` in lower case, with a space on both sides of each.
pub(super) fn spaced(text: &str) -> String {
    let words = text.split_whitespace().map(key).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |text, word| text + &word + " ")
}

/// The clauses of a sentence, each [`spaced`].
pub(super) fn clauses(sentence: &str) -> Vec<String> {
    let joints = [", ", "; ", ": ", ". ", "! ", " - ", "—", "–", " ("];
    let text = joints.iter().fold(sentence.replace(" because ", "\nbecause "), |text, joint| text.replace(joint, "\n"));
    text.lines().map(spaced).collect()
}

/// Whether a spaced clause only gives a reason.
pub(super) fn is_reason(clause: &str) -> bool {
    clause.split_whitespace().next().is_some_and(|word| is_in("because since it its thats theyre", word))
}

/// Whether spaced text has one of `phrases`, which stand between bars.
pub(super) fn has(text: &str, phrases: &str) -> bool {
    let is_whole = |(at, found): (usize, &str)| text[..at].ends_with(' ') && text[at + found.len()..].starts_with(' ');
    phrases.split('|').any(|phrase| text.contains(phrase) && text.match_indices(phrase).any(is_whole))
}

pub(super) fn without(text: &str, phrases: &str) -> String {
    let present = phrases.split('|').filter(|phrase| text.contains(phrase));
    present.fold(text.to_owned(), |text, phrase| text.replace(&format!(" {phrase} "), " "))
}

/// The stems of the words that say what spaced text is about, in order.
pub(super) fn content(text: &str) -> Vec<String> {
    let text = with_type_names(&without(&without(text, STANDING), "feel free"));
    text.split_whitespace().filter(|word| !is_in(FILLERS, word) && !is_in(NEGATIONS, word)).map(stem).collect()
}

/// `any` is a filler, except where it is the name of a type.
pub(super) fn with_type_names(text: &str) -> String {
    text.replace(" any type", " anytype")
}

/// One form for "write", "writes" and "writing".
pub(super) fn stem(word: &str) -> String {
    let ending = ["ing", "ies", "s", "y"].iter().find_map(|end| word.strip_suffix(end).filter(|rest| rest.len() > 2));
    let mut letters: Vec<char> = ending.unwrap_or(word).trim_end_matches('e').chars().collect();
    if matches!(letters[..], [.., one, other] if one == other && one.is_alphabetic()) {
        letters.pop();
    }
    letters.into_iter().collect()
}
