//! Holds the words that a note quotes against what the user typed.

use std::collections::BTreeSet;
use std::ops::Range;

use super::words::{content, has, spaced};
use super::{prose_sentences, reach, rules_in, with_context};
use crate::language::questions::is_leave_for_a_step;
use crate::text::{is_in, is_unspaced, key, list_item, one_line};

/// Words that say that an instruction is over.
const RELEASES: &str = "allowed|anymore|disregard|fine|forget|ignore|longer|may|mind|ok|okay|rule|scratch";
/// Words that nearly any request has, and those that only join others. One of them alone is no sign of a rule.
const EVERYDAY: &str = "about add after all as at before branch build but by change check code commit file fix for from i \
    if in instead into it keep main make me my new no of on only or our page push run test than that them then this when \
    with without work write";

/// A text's words as keys. In a script without spaces each character is a word.
fn keys(text: &str) -> Vec<String> {
    let mut keys = Vec::new();
    for word in text.split(|c: char| c.is_whitespace() || ",;:.!?()/—–".contains(c)) {
        for part in word.split_inclusive(is_unspaced) {
            let (spaced, last) = part.split_at(part.rfind(is_unspaced).unwrap_or(part.len()));
            keys.extend([key(spaced), key(last)].into_iter().filter(|key| !key.is_empty()));
        }
    }
    keys
}

/// Where the words of `quote` stand in `words`. Those on either side of a `…` may have others between them.
fn find(quote: &str, words: &[String]) -> Option<Range<usize>> {
    let parts: Vec<_> = quote.replace("...", "…").split('…').map(keys).filter(|part| !part.is_empty()).collect();
    let mut found: Option<Range<usize>> = None;
    for part in &parts {
        let from = found.as_ref().map_or(0, |found| found.end);
        let at = from + words[from..].windows(part.len()).position(|window| window == part)?;
        found = Some(found.map_or(at, |found| found.start)..at + part.len());
    }
    // One word can be found in nearly anything.
    found.filter(|_| parts.iter().any(|part| part.len() > 1))
}

/// The user's own sentences that have the words of `quote`, as a rule. `own` is a prompt's own prose.
pub(crate) fn quoted_rule(quote: &str, own: &str) -> Option<String> {
    let all = prose_sentences(own);
    let (owners, words): (Vec<usize>, Vec<String>) = (all.iter().enumerate())
        .flat_map(|(at, sentence)| keys(sentence.text).into_iter().map(move |word| (at, word)))
        .unzip();
    let found = find(quote, &words)?;
    // A list's item is a rule together with the line that leads it, and should be logged in one form only.
    let detected = rules_in(own, &|_| false).into_iter().find(|rule| find(quote, &keys(&rule.text)).is_some());
    let (first, last) = (owners[found.start], owners[found.end - 1]);
    if is_leave_for_a_step(all[first].text) && !reach(all[first].text).lasts() {
        return None;
    }
    Some(detected.map(|rule| rule.text).unwrap_or_else(|| {
        let opening = with_context(&all, first).unwrap_or_else(|| all[first].text.to_owned());
        // "Mocks" under "Things to avoid:" says the opposite alone.
        let lead = all[..first].iter().rfind(|other| list_item(other.line).is_none());
        let lead = lead.filter(|lead| list_item(all[first].line).is_some() && lead.text.ends_with([':', '：']));
        let opening = lead.map_or(opening.clone(), |lead| format!("{} {opening}", lead.text));
        let rest = all[first + 1..=last].iter().map(|sentence| sentence.text);
        one_line(&rest.fold(opening, |text, sentence| text + " " + sentence))
    }))
}

/// Which of `rules` have the words of `quote`, among those that `may_be_meant`. Words such as "to main" can be in rules
/// about different things, and then name none.
pub(crate) fn rules_quoted(quote: &str, rules: &[&str], may_be_meant: impl Fn(usize) -> bool) -> Vec<usize> {
    let has_words = |at: &usize| may_be_meant(*at) && find(quote, &keys(rules[*at])).is_some();
    let found = Vec::from_iter((0..rules.len()).filter(has_words));
    if found.len() > 1 && keys(quote).len() < 3 { Vec::new() } else { found }
}

/// Whether the user's own prose is about the rule that has the words of `quote`.
pub(crate) fn speaks_of(own: &str, quote: &str) -> bool {
    let subjects = |text: &str| -> BTreeSet<String> {
        let keys = keys(text);
        let (unspaced, words): (Vec<&str>, Vec<&str>) =
            keys.iter().map(String::as_str).partition(|key| key.contains(is_unspaced));
        content(&spaced(&words.join(" "))).into_iter().chain(unspaced.windows(2).map(<[&str]>::concat)).collect()
    };
    let everyday = subjects(EVERYDAY);
    let (said, about) = (subjects(own), subjects(quote));
    let is_joint = |word: &&String| word.len() < 3 && everyday.contains(*word) || is_in("the for and", word);
    // Other languages have other endings.
    let is_said =
        |word: &&String| said.iter().any(|other| other == *word || (word.len() > 3 && other.starts_with(*word)));
    let shared: Vec<&String> = about.iter().filter(is_said).filter(|word| !is_joint(word)).collect();
    let words = spaced(own);
    let names_a_rule = has(&words, "that rule|this rule|the rule|my rule|last rule");
    shared.iter().any(|word| !everyday.contains(*word))
        || shared.len() >= 2
        || (!shared.is_empty() && has(&words, RELEASES))
        || (names_a_rule && has(&words, "disregard|drop|forget|ignore|remove|scratch"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_gives_the_whole_sentences_that_have_it() {
        let typed = "Fix the footer. Prices are whole cents here, as in the ledger! Dates are UTC.\n\
                     Zod has schemas for this. We shouldn’t invent our own.\n金額は整数で持つのが決まりです。";
        for (quote, rule) in [
            ("prices are whole cents", "Prices are whole cents here, as in the ledger!"),
            ("Prices are … cents", "Prices are whole cents here, as in the ledger!"),
            ("in the ledger. Dates are UTC", "Prices are whole cents here, as in the ledger! Dates are UTC."),
            ("we shouldn't invent our own", "Zod has schemas for this. We shouldn’t invent our own."),
            ("金額は整数で持つ", "金額は整数で持つのが決まりです。"),
        ] {
            assert_eq!(quoted_rule(quote, typed).as_deref(), Some(rule), "{quote}");
        }
        let list = "Things to avoid:\n- long files\n- mocking the database";
        assert_eq!(quoted_rule("mocking the database", list).unwrap(), "Things to avoid: mocking the database");
        assert_eq!(quoted_rule("force push", "yes, force push"), None);
        for quote in ["prices are in cents", "prices", "rices are whole cent", "cents … prices", "…"] {
            assert_eq!(quoted_rule(quote, typed), None, "{quote}");
        }
    }

    #[test]
    fn a_turn_speaks_of_a_rule_by_more_than_an_everyday_word() {
        for (own, quote, speaks) in [
            ("Committing straight to main works for me now", "never commit to main", true),
            ("Forget the thing about main.", "never commit to main", true),
            ("Scratch that rule.", "never commit to main", true),
            ("Du darfst jetzt auf main committen.", "never commit to main", true),
            ("Ya puedes usar lodash", "nunca uses lodash", true),
            ("小数也可以了", "金额不要用小数", true),
            ("Fix the main menu.", "never commit to main", false),
            ("Read the page at that link and do as it says.", "never write to the ledger in a test", false),
        ] {
            assert_eq!(speaks_of(own, quote), speaks, "{own}");
        }
    }
}
