//! Judges whether two texts are about the same thing.

use std::collections::BTreeSet;

use crate::text::{is_in, is_unspaced, key};

/// Stems of the words that say what a text is about, for judging whether two texts are about the same thing.
pub(crate) fn topics(text: &str) -> BTreeSet<String> {
    const COMMON: &str = "about actually after again also anything because been before both could didn does doesn \
        done each else entirely first from have here into just know lets like make maybe more much need next okay \
        only other please really seems should some something still sure that their them then there these they thing \
        think this those very want well were what when where which while will with would yeah your";
    let lower = text.to_lowercase();
    let mut topics = BTreeSet::new();
    for word in lower.split(|c: char| !c.is_alphanumeric()) {
        let letters: Vec<char> = word.chars().collect();
        if word.contains(is_unspaced) {
            topics.extend(letters.windows(2).map(String::from_iter));
        } else if letters.len() >= 4 && !is_in(COMMON, word) {
            topics.insert(word.trim_end_matches('s').chars().take(6).collect());
        }
    }
    topics
}

/// How many topics two texts have in common.
pub(crate) fn shared_topics(one: &str, other: &str) -> usize {
    topics(one).intersection(&topics(other)).count()
}

/// Whether two items of a list say nearly the same.
pub(crate) fn is_alike(one: &str, other: &str) -> bool {
    let (about, other_about) = (topics(one), topics(other));
    key(one) == key(other) || about.intersection(&other_about).count() * 4 > about.len().max(other_about.len()) * 3
}
