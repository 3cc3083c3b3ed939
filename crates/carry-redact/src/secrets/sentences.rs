//! A value that a sentence or a label calls a secret, in the words that people use in passing.

use std::ops::Range;

use super::cues::{Cue, cue};
use super::looks::{Look, is_hex, is_scrambled, look, may_be_more_than_plain};
use super::words::{Word, next_line, words_after, words_before};
use super::{spaces, value};
use crate::edit::MASK;
use crate::text::{byte, skip, skip_back, starts_word};
use crate::vocabulary::{is_common, is_joining};

/// Words that lead from a secret's name to its value.
const LINKS: &str = "is was are be its it's it’s → : - — – use try now still just actually currently literally probably \
    either or";
/// Words that lead from a value to its name.
const LINKS_BACK: &str = "is was as for <- ← - — that's thats";
/// Signs that lead to a value only just after the name, since code is full of them.
const SIGNS: &str = "= -> --> =>";
/// Words that lead to what the secret is for, as in `the password for the staging box`.
const PURPOSES: &str =
    "for of on to in at from with that which i we you they there here should will would must might has got changed";
/// Words after which comes the name of an account, a host or the like.
pub(crate) const NAMERS: &str =
    "for of on in at into as user username account host server database db named called by the a";
const WEAK_NAMES: &str = "pass creds credentials";
const SETTERS: &str = "set sets change changed reset update updated rotate rotated made make";
/// The most words that may stand between a secret's name and its value.
const REACH: usize = 14;
/// How many bytes after its name a key may start.
const NEAR: usize = 128;

pub(super) fn password(text: &str, keyword: Range<usize>, found: &mut Vec<Range<usize>>) {
    find(text, keyword, [Cue::Password, Cue::Code], found);
}

pub(super) fn secret(text: &str, keyword: Range<usize>, found: &mut Vec<Range<usize>>) {
    // `key` and `token` are everyday words in code, and seldom have anything near them that could be one.
    let near = &text.as_bytes()[keyword.start.saturating_sub(NEAR / 2)..text.len().min(keyword.end + NEAR)];
    if may_have_key(near) {
        find(text, keyword, [Cue::Credential, Cue::Doubtful], found);
    }
}

/// Whether there is a digit beside a letter, or a longer row of letters than words have.
fn may_have_key(text: &[u8]) -> bool {
    // Without an early exit these loops are vectorized.
    let is_mixed = |(one, next): (&u8, &u8)| {
        one.is_ascii_digit() & next.is_ascii_alphabetic() | one.is_ascii_alphabetic() & next.is_ascii_digit()
    };
    text.iter().zip(&text[1..]).fold(false, |found, pair| found | is_mixed(pair))
        || text
            .as_chunks::<8>()
            .0
            .array_windows()
            .any(|[one, next]| one.iter().chain(next).fold(true, |all, byte| all & byte.is_ascii_alphanumeric()))
}

fn find(text: &str, keyword: Range<usize>, wanted: [Cue; 2], found: &mut Vec<Range<usize>>) {
    let Some(name) = name_at(text, keyword) else { return };
    let Some(cue) = cue(text, &name).filter(|cue| wanted.contains(cue)) else { return };
    let Some(value) = value_after(text, &name, cue).or_else(|| value_before(text, &name, cue)) else { return };
    // `backup codes: A, B` and `the password is A or B`.
    let length = value.len();
    let others = words_after(text, skip(text, value.end, 2, |byte| b",\"'`".contains(&byte)));
    let others =
        others.filter(|word| !word.is("or and")).take_while(|word| word.text.len() == length && fits(word, cue, true));
    found.push(value);
    found.extend(others.map(|word| word.range));
}

/// The word that `keyword` is part of, if it stands as a word of prose does.
fn name_at(text: &str, keyword: Range<usize>) -> Option<Word<'_>> {
    let is_in_name = |byte: u8| byte.is_ascii_alphabetic() || b"_-".contains(&byte);
    let start = skip_back(text, keyword.start + usize::from(byte(text, keyword.start) == b' '), 24, is_in_name);
    let start = crate::text::after_escape(text, start).min(keyword.end);
    let end = skip(text, keyword.end, 12, is_in_name);
    let after = skip(text, end, 4, |byte| b"*`:,)".contains(&byte));
    let after = if text[after..].starts_with("'s ") { after + 2 } else { after };
    let is_prose =
        !byte(text, after).is_ascii_graphic() || matches!(byte(text, after), b'\\' | b'.' | b'?' | b'"' | b'\'');
    let is_field =
        text[..start].ends_with(['.', '$']) || text[start..].starts_with('-') || text[..start].ends_with(MASK);
    (is_prose && !is_field && starts_word(text, start)).then(|| Word {
        text: &text[start..end],
        range: start..end,
        quoted: false,
        is_bracketed: text[..start].ends_with(" ("),
        punctuation: &text[end..after],
        is_last: false,
    })
}

/// Whether `word` can be what `cue` speaks of. `is_linked` says that the sentence puts it just where the value belongs.
fn fits(word: &Word, cue: Cue, is_linked: bool) -> bool {
    let text = word.text;
    if !may_be_more_than_plain(text) {
        return false;
    }
    match (cue, look(text)) {
        (_, Look::Harmless) => false,
        (Cue::Password | Cue::Code, Look::Odd) => {
            is_linked
                || !is_hex(text)
                || (word.is_last && text.len() >= 16 && !value::is_hash(text) && !value::is_uuid(text))
        }
        (Cue::Password, Look::Chosen | Look::Mixed) => is_linked,
        // `the pin is GPIO17`.
        (Cue::Code, Look::Chosen | Look::Mixed) => {
            is_linked && !value::is_words(text.trim_end_matches(|last: char| last.is_ascii_digit()))
        }
        (Cue::Password, Look::Number) => is_linked && text.len() >= 6,
        (Cue::Code, Look::Number) => is_linked,
        (Cue::Credential, _) if is_hex(text) => is_linked && text.len() >= 16,
        (Cue::Credential, Look::Odd) => text.len() >= if is_linked { 8 } else { 16 },
        (Cue::Doubtful, Look::Odd) => is_linked && text.len() >= 16 && !is_hex(text) && is_scrambled(text),
        _ => false,
    }
}

/// `pw is X`, `my pass X`, `the key for the staging box should be X`, or a label with `X` on the next line.
fn value_after(text: &str, name: &Word, cue: Cue) -> Option<Range<usize>> {
    let start = name.range.end + name.punctuation.len();
    let is_set = || words_before(text, name.range.start).take(5).any(|word| word.is(SETTERS));
    let mut is_linked = !name.punctuation.contains([',', ')']);
    let mut is_in_clause = !name.punctuation.contains(')');
    let mut is_aside = false;
    let mut last = name.clone();
    for (count, word) in words_after(text, start).take(REACH).enumerate() {
        // Where the name comes again, the search goes on from there.
        if word.text.starts_with(MASK) || word.range.start == start || word.text == name.text {
            return None;
        }
        let password = (is_linked && cue == Cue::Password).then(|| after_user(text, &word)).flatten();
        if password.is_some() {
            return password;
        }
        let is_chosen = || {
            cue == Cue::Password
                && may_be_more_than_plain(word.text)
                && look(word.text) == Look::Chosen
                && !last.is(NAMERS)
        };
        if (fits(&word, cue, is_linked) || is_chosen()) && !(count == 0 && is_verb(text, name, &word)) {
            return Some(spaces::with_groups(text, word.range));
        }
        // `pass` is mostly a verb or a round, so a plain word counts only close to it.
        if is_linked
            && cue == Cue::Password
            && (count <= 1 || !name.is(WEAK_NAMES))
            && let Some(value) = in_plain_words(text, name, &last, &word)
        {
            return Some(value);
        }
        let is_link = word.is(LINKS) || ((count == 0 || is_in_clause && last.punctuation == ")") && word.is(SIGNS));
        // In `password reset` and `token count`, the secret is only the topic.
        let is_topic = count == 0
            && name.punctuation.is_empty()
            && !is_link
            && !word.is_bracketed
            && !word.is(PURPOSES)
            && !word.is("as value phrase");
        if is_topic || (word.ends_sentence() && !word.is_last) {
            return None;
        }
        // `the password for prod, the one in Frankfurt, is X`.
        is_in_clause |= !last.punctuation.is_empty() && word.is("is was");
        is_aside |= word.is_bracketed;
        is_in_clause &= is_aside || !word.punctuation.contains([',', ')']);
        is_aside &= !word.punctuation.contains(')');
        is_linked = is_in_clause
            && (is_link || word.punctuation.contains(':') || (word.is("to as") && (last.is(SETTERS) || is_set())));
        last = word;
    }
    let is_announced = is_in_clause && (last.punctuation.contains(':') || last.is("is below"));
    let line = next_line(text, last.range.end + last.punctuation.len())
        .filter(|_| is_announced || last.range == name.range)?;
    let word =
        words_after(text, line).next().filter(|word| word.is_last && !word.punctuation.contains([':', ',', ';']))?;
    (fits(&word, cue, is_announced) && !word.text.contains(',')).then(|| spaces::with_groups(text, word.range))
}

/// A password of one or several plain words that starts with `word`, to which `link` leads.
fn in_plain_words(text: &str, name: &Word, link: &Word, word: &Word) -> Option<Range<usize>> {
    if is_common(word.text) && !word.is("my open") {
        return None;
    }
    let is_stated = link.is("is was be its it's : =") || link.punctuation.contains([':', '\'']);
    let phrase =
        (!name.is(WEAK_NAMES)).then(|| spaces::phrase(text, word, is_stated && name.is("passphrase"))).flatten();
    // `password: unsigned char` is a field and its type, and `password complexity rules` a topic.
    let least_words = match (is_stated, link.punctuation.is_empty() || word.quoted) {
        (true, true) => 2,
        (true, false) => 3,
        (false, _) => 4,
    };
    let phrase = phrase.filter(|phrase| text[phrase.clone()].split(' ').count() >= least_words);
    phrase.or_else(|| spaces::four_groups(text, word)).or_else(|| one_plain_word(text, name, link, word))
}

/// `and pass user2 to it`, or the command `passwd user2`.
fn is_verb(text: &str, name: &Word, next: &Word) -> bool {
    let mut before = words_before(text, name.range.start);
    let may_be_verb = name.is("passwd") || (name.is("pass") && before.next().is_some_and(|word| word.is("and the")));
    may_be_verb && name.punctuation.is_empty() && look(next.text) == Look::Mixed && !has_user(text, name.range.start)
}

/// Whether an account is named just before `at`: `as admin with`, `user ada,`, `login ada`.
pub(super) fn has_user(text: &str, at: usize) -> bool {
    let before: Vec<_> = words_before(text, at).take(5).filter(|word| !word.is("and with the using / - is")).collect();
    let is_named = before.get(1).is_some_and(|label| label.is("as user username login"));
    before.first().is_some_and(|user| {
        user.text.contains('@') || is_named && (!is_common(user.text) || user.is("admin root postgres test guest dev"))
    })
}

/// A password of letters alone. It is told from the next word of the sentence by ending its clause.
fn one_plain_word(text: &str, name: &Word, link: &Word, word: &Word) -> Option<Range<usize>> {
    if look(word.text) != Look::Plain
        || word.text.len() < 5
        || word.text.ends_with('?')
        || is_common(word.text)
        || value::is_ordinary_word(word.text)
    {
        return None;
    }
    let next = words_after(text, word.range.end + word.punctuation.len()).next();
    let is_end = word.quoted
        || word.ends_clause()
        || next.is_some_and(|next| next.is("and but btw for on if then user username please so"));
    let follows_name = link.range == name.range;
    let is_label = word.is_last && (link.is("to") || link.punctuation == ":");
    let is_stated = spaces::is_dashed_phrase(word.text)
        || if follows_name {
            has_user(text, name.range.start)
        } else {
            (link.is("is") || is_label) && !name.is(WEAK_NAMES)
        };
    let is_owned = link.is("is") && words_before(text, name.range.start).next().is_some_and(|owner| !owner.is("the"));
    (is_end && (is_stated || is_owned) && word.text.is_ascii()).then(|| word.range.clone())
}

/// The password in `ada / X`, `ada/X` or `ada:X`, where `user` is the first word of that.
pub(crate) fn after_user(text: &str, user: &Word) -> Option<Range<usize>> {
    let name = skip(text, user.range.start, 64, |byte| byte.is_ascii_alphanumeric() || b"@._-+".contains(&byte));
    let start = crate::text::eat(text, name, &[" / ", "/", ":", "` / "]).filter(|_| name > user.range.start)?;
    let password = words_after(text, start).next().filter(|word| word.range.start <= start + 1)?;
    let is_word = text[name..start] == *" / " && password.ends_clause() && is_rare_word(password.text);
    let is_password =
        (is_word || look(password.text) >= Look::Mixed) && !is_hex(password.text) && !password.text.contains('/');
    (is_password && !is_scrambled(&text[user.range.start..name])).then_some(password.range)
}

/// A long word in lower case that no sentence is likely to need.
fn is_rare_word(word: &str) -> bool {
    word.len() >= 8
        && word.bytes().all(|byte| byte.is_ascii_lowercase())
        && !is_common(word)
        && !value::is_ordinary_word(word)
}

/// `X is the password`, `use X as my vpn pass`, `X (password)`.
fn value_before(text: &str, name: &Word, cue: Cue) -> Option<Range<usize>> {
    let is_bracketed = name.is_bracketed && name.punctuation.starts_with(')');
    if !is_bracketed
        && !words_before(text, name.range.start)
            .take(4)
            .take_while(|word| word.text != name.text)
            .any(|word| word.is(LINKS_BACK))
    {
        return None;
    }
    let before: Vec<_> = words_before(text, name.range.start - usize::from(is_bracketed)).take(7).collect();
    let link = before.iter().position(|word| word.is(LINKS_BACK));
    let value = before.get(if is_bracketed { 0 } else { link? + 1 })?;
    let is_offered = before
        .get(link.unwrap_or(0) + 2)
        .is_some_and(|verb| verb.is("use using used try tried enter entered type typed"));
    let is_linked = is_bracketed || is_offered || before[link?].is("is was <- ← that's thats");
    // `3f2a9c1 is the fix for the token` speaks of a commit.
    let is_phrase =
        is_bracketed || !before[..link?].iter().any(|word| word.is(PURPOSES) || word.is("with without a an"));
    let is_word = cue == Cue::Password
        && is_rare_word(value.text)
        && (before[link.unwrap_or(0)].is("as") || value.quoted && value.text.len() >= 10);
    let is_secret =
        is_phrase && (is_word || fits(value, cue, is_linked)) && (!is_hex(value.text) || cue == Cue::Credential);
    (is_secret && !is_topic(text, name, value)).then(|| value.range.clone())
}

/// Whether another noun follows `name` and says what `value` is, as in `X is the password table` or `X is the key id`.
fn is_topic(text: &str, name: &Word, value: &Word) -> bool {
    let Some(next) = words_after(text, name.range.end).next().filter(|_| name.punctuation.is_empty()) else {
        return false;
    };
    let is_noun = next.text.len() > 1 && value::is_words(next.text) && !next.is(PURPOSES) && !is_joining(next.text);
    is_noun && (look(value.text) < Look::Odd || next.is("id name prefix fingerprint"))
}
