//! Where a value ends that has spaces in it and no quotes around it.

use std::ops::Range;

use super::looks::{Look, is_scrambled, look};
use super::value;
use super::words::{Word, words_after};
use crate::text::{byte, ends_line, skip, skip_back};
use crate::vocabulary::{is_common, is_joining, is_program};

/// No passphrase has more words.
const MOST_WORDS: usize = 24;
pub(super) const RECOVERY_NAMES: &[&str] = &["mnemonic", "seed", "recovery", "phrase"];

/// `first` with the groups of the same length that follow it, as in an app password or a recovery code.
pub(crate) fn with_groups(text: &str, first: Range<usize>) -> Range<usize> {
    let is_group = |group: &str| group.len() == first.len() && group.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if !(3..=8).contains(&first.len()) || byte(text, first.end) != b' ' || !is_group(&text[first.clone()]) {
        return first;
    }
    let mut groups = Vec::new();
    for word in words_after(text, first.end).take(MOST_WORDS).take_while(|word| is_group(word.text)) {
        let is_last = word.ends_clause();
        groups.push(word);
        if is_last {
            break;
        }
    }
    // The sentence may go on with words of that length.
    while groups.pop_if(|word| is_common(word.text)).is_some() {}
    let uncommon = groups.iter().filter(|word| !is_common(word.text)).count();
    let end = groups.last().filter(|_| uncommon >= 2).map_or(first.end, |word| word.range.end);
    first.start..end
}

/// Four or more groups that start with `first`. So many words of one length need no other sign.
pub(crate) fn four_groups(text: &str, first: &Word) -> Option<Range<usize>> {
    let groups = with_groups(text, first.range.clone());
    (groups.len() > 3 * first.text.len() + 2 && !is_common(first.text)).then_some(groups)
}

/// The whole of the unquoted value of a setting, whose first word is `first`.
pub(super) fn of_setting(text: &str, name: usize, first: Range<usize>) -> Range<usize> {
    if first.is_empty() || byte(text, first.end) != b' ' {
        return first;
    }
    let Some(word) = words_after(text, first.start).next().filter(|word| word.range == first) else { return first };
    let run = run_of_words(text, &word, true);
    let grouped = with_groups(text, first.clone());
    if grouped != first {
        return grouped.start..end_of_uncommon(&run).max(grouped.end);
    }
    let rest = run.get(1..).unwrap_or_default();
    if rest.first().is_none_or(|next| is_program(next.text)) {
        return first;
    }
    // On a line of a settings file, all that is left is the value.
    let indent = skip_back(text, name, 16, |byte| b" \t-".contains(&byte));
    let indent = if text[..indent].ends_with("export") { indent - "export".len() } else { indent };
    let starts_line = indent == 0 || text[..indent].ends_with(['\n', '→']) || text[..indent].ends_with("\\n");
    let line = run_of_words(text, &word, false);
    let is_variable = !text[name..first.start].contains(char::is_lowercase);
    let is_whole_line = line.last().is_some_and(|last| last.punctuation.is_empty() && ends_value(text, last.range.end));
    let is_plain = look(word.text) < Look::Mixed;
    let end = if starts_line && is_variable && is_whole_line && is_plain {
        line.last()
    } else if rest.iter().all(|word| is_scrambled(word.text)) || (is_plain && is_made_up(&run)) {
        run.last()
    } else {
        None
    };
    first.start..end.map_or(first.end, |word| word.range.end)
}

fn ends_value(text: &str, at: usize) -> bool {
    let next = skip(text, at, 80, |byte| byte == b' ');
    ends_line(text, next) || byte(text, next) == b'#'
}

/// A password of several words that starts with `first`. Most words that follow `the password is` only describe it.
pub(crate) fn phrase(text: &str, first: &Word, is_expected: bool) -> Option<Range<usize>> {
    if first.quoted {
        // A longer text in quotes is a message.
        let is_words = (1..8).contains(&first.text.matches(' ').count())
            && !value::is_label(first.text)
            && !value::is_placeholder(first.text);
        return (is_words && first.text.split(' ').any(is_uncommon)).then(|| first.range.clone());
    }
    let grouped = with_groups(text, first.range.clone());
    let run = run_of_words(text, first, true);
    if grouped != first.range && !is_common(first.text) {
        return Some(grouped.start..end_of_uncommon(&run).max(grouped.end));
    }
    let describes =
        is_common(first.text) && !first.is("my open") || (value::is_ordinary_word(first.text) && !first.is("correct"));
    let is_phrase =
        is_made_up(&run) || (is_expected && run.len() >= 2 && run.iter().any(|word| is_uncommon(word.text)));
    (is_phrase && !describes).then(|| first.range.start..run[run.len() - 1].range.end)
}

/// The plain words from `first` to the end of their clause or, if `stops_at_joint`, to a word such as `and`.
fn run_of_words<'a>(text: &'a str, first: &Word<'a>, stops_at_joint: bool) -> Vec<Word<'a>> {
    let mut run = Vec::new();
    for word in words_after(text, first.range.start).take(MOST_WORDS) {
        let is_word = word.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'!')
            || look(word.text) >= Look::Mixed;
        if word.quoted || !is_word || (stops_at_joint && is_joining(word.text)) {
            break;
        }
        let is_last = word.ends_clause() || word.punctuation.contains(':');
        run.push(word);
        if is_last {
            break;
        }
    }
    run
}

/// Whether so few of the words are everyday ones that they can be no sentence.
fn is_made_up(words: &[Word]) -> bool {
    let uncommon = words.iter().filter(|word| is_uncommon(word.text)).count();
    uncommon >= 2 && uncommon * 4 >= words.len() * 3
}

/// Whether it is three or more rare words with dashes between them, as password managers make them.
pub(crate) fn is_dashed_phrase(word: &str) -> bool {
    value::is_words(word) && word.split('-').filter(|part| is_uncommon(part)).count() >= 3
}

/// Where the words stop being uncommon ones.
fn end_of_uncommon(words: &[Word]) -> usize {
    words.iter().take_while(|word| is_uncommon(word.text)).last().map_or(0, |word| word.range.end)
}

fn is_uncommon(word: &str) -> bool {
    word.len() >= 3 && !is_common(word) && !value::is_ordinary_word(word)
}

/// The words that restore a wallet, after a name for them.
pub(super) fn recovery_phrase(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let end = skip(text, name.end, 40, |byte| byte.is_ascii_alphabetic() || b" _".contains(&byte));
    let after_sign = skip(text, end, 12, |byte| b":=\"'`\\ \r\n".contains(&byte));
    let after_verb = text[name.end..end]
        .find(" is ")
        .or(text[name.end..end].find(" are "))
        .map(|verb| skip(text, name.end + verb + 1, 3, |byte| byte != b' ') + 1);
    after_verb.into_iter().chain((after_sign > end).then_some(after_sign)).find_map(|start| recovery_words(text, start))
}

/// Twelve or more short words in lower case, with none of those that no sentence of that length does without.
pub(crate) fn recovery_words(text: &str, start: usize) -> Option<Range<usize>> {
    let run = &text[start..skip(text, start, MOST_WORDS * 9, |byte| byte.is_ascii_lowercase() || byte == b' ')];
    let words: Vec<_> = run
        .split(' ')
        .take_while(|word| (3..=8).contains(&word.len()) && !["the", "and", "for", "with", "are"].contains(word))
        .collect();
    let uncommon = words.iter().filter(|word| !is_common(word)).count();
    let length = words.iter().map(|word| word.len() + 1).sum::<usize>();
    (words.len() >= 12 && uncommon * 2 >= words.len()).then(|| start..start + length - 1)
}
