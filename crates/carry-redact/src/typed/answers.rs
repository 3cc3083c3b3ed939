//! The secret in an answer to a question for one.

use std::ops::Range;

use super::questions::{Asking, Question};
use super::strays::has_role;
use super::{ACCOUNTS, Line};
use crate::secrets::cues::{self, Cue};
use crate::secrets::looks::{Look, is_hex, look, may_be_more_than_plain};
use crate::secrets::sentences::{NAMERS, after_user};
use crate::secrets::words::Word;
use crate::secrets::{spaces, value};
use crate::vocabulary::is_common;

/// Words that lead to the value, where `in` or `ask` would lead to a place or a person.
const LEADS: &str = "it it's it’s its is was that's thats be use try enter type sure ok okay yes yeah yep yup oh oops sorry here here's heres go just \
    think one now still actually maybe probably : - — / es ist c'est é";
/// A value that is not at the start of a longer message is no answer by its place alone.
const MOST_LINES: usize = 6;

/// A quick test that spares most messages the reading of what was `asked`. Only a password can be a plain word.
pub(super) fn may_be_in(lines: &[Line], asked: &str) -> bool {
    cues::may_be_password_in(asked) || lines.iter().take(MOST_LINES).any(Line::has_more_than_plain_word)
}

pub(super) fn find(text: &str, lines: &[Line], question: Question, asked: &str) -> Vec<Range<usize>> {
    // From `A or B?` the user only picks.
    let choices = asked.trim_end().rsplit('\n').next().filter(|last| last.ends_with('?') && last.contains(" or "));
    let is_choice =
        |word: &Word| choices.is_some_and(|choices| choices.contains(word.text)) && look(word.text) < Look::Odd;
    let mut found = Vec::new();
    for (number, line) in lines.iter().take(MOST_LINES).enumerate() {
        let words = line.words();
        for (index, word) in words.iter().enumerate().filter(|_| !line.is_pasted || words.len() == 1) {
            let place = Place::of(words, index);
            let wants_words = question.cue == Cue::Password && question.asking == Asking::Request && number == 0;
            let answer = (question.cue == Cue::Password && question.asking > Asking::Mention && place.is_led)
                .then(|| after_user(text, word))
                .flatten()
                .or_else(|| is_answer(word, question, place).then(|| spaces::with_groups(text, word.range.clone())))
                .or_else(|| wants_words.then(|| spaces::four_groups(text, word))?)
                .or_else(|| (wants_words && place.is_led).then(|| in_words(text, words, index, question))?);
            found.extend(answer.filter(|_| !has_role(words, index) && !is_choice(word)));
        }
    }
    // Beside a value that is plainly the secret, `eu-west-1` and `ada` answer other questions.
    let is_plain_secret = |answer: &Range<usize>| look(&text[answer.clone()]) >= Look::Chosen;
    if found.iter().any(is_plain_secret) {
        found.retain(is_plain_secret);
    }
    found
}

/// Where a word stands in its line.
#[derive(Clone, Copy)]
struct Place {
    /// It starts a clause, or follows `it's`, `try` or an account's name.
    is_led: bool,
    /// At most a remark follows it.
    is_closing: bool,
    /// It follows `for`, `as` or the like, and so is something's name.
    is_name: bool,
}

impl Place {
    fn of(words: &[Word], index: usize) -> Self {
        let (word, before) = (&words[index], index.checked_sub(1).map(|index| &words[index]));
        let follows_account =
            index == 1 && word.is_last && !is_common(words[0].text) && may_be_more_than_plain(word.text);
        let is_lead = |before: &Word| before.is(LEADS) || before.is(ACCOUNTS) || !before.punctuation.is_empty();
        let is_remark = |next: &Word| next.is_bracketed || next.is("but and btw for i thanks thx pls please if - — –");
        Self {
            is_led: follows_account || before.is_none_or(is_lead),
            is_closing: word.ends_clause() || words.get(index + 1).is_some_and(is_remark),
            is_name: before.is_some_and(|before| before.is(NAMERS) && before.punctuation.is_empty()),
        }
    }
}

fn is_answer(word: &Word, Question { cue, asking, .. }: Question, place: Place) -> bool {
    if !may_be_more_than_plain(word.text) {
        return false;
    }
    let (text, is_asked) = (word.text, asking > Asking::Mention);
    let is_alone = place.is_led && place.is_closing;
    if is_hex(text) && look(text) != Look::Number {
        // The shape of a commit's or a row's id counts only just where the secret was asked for.
        let is_id = text.len() < 16 || value::is_hash(text) || value::is_uuid(text);
        return match cue {
            Cue::Password | Cue::Code => is_asked && is_alone,
            _ if is_id => is_asked && place.is_led && text.len() >= 16,
            _ => !place.is_name && (is_asked || place.is_closing),
        };
    }
    match (cue, look(text)) {
        (Cue::Password | Cue::Code, Look::Odd | Look::Chosen) => is_alone || (is_asked && !place.is_name),
        (Cue::Password | Cue::Code, Look::Mixed) => is_asked && place.is_led,
        (Cue::Password, Look::Number) => is_asked && (is_alone || place.is_led && text.len() == 6),
        (Cue::Code, Look::Number) => is_alone && (is_asked || text.len() == 6),
        (_, Look::Odd) => (is_alone && text.len() >= 8) || (is_asked && !place.is_name && text.len() >= 12),
        // Someone may have chosen the key, but `primary-500` and `user_id2` are names.
        (Cue::Credential, Look::Chosen | Look::Mixed) => {
            asking == Asking::Request && is_alone && !text.contains(['-', '_'])
        }
        _ => false,
    }
}

/// `swordfish` or `correct horse battery staple`, where `skip` and `ask the team` are replies.
fn in_words(text: &str, words: &[Word], index: usize, question: Question) -> Option<Range<usize>> {
    let first = &words[index];
    let is_word = look(first.text) == Look::Plain
        && first.text.is_ascii()
        && !is_common(first.text.trim_end_matches('!'))
        && !first.text.ends_with('?');
    // Within a sentence, a short word or one with a common ending is more likely a part of that.
    let is_long = first.text.len() >= 8 && !value::is_ordinary_word(first.text);
    let is_alone = Place::of(words, index).is_closing && (is_long || words.len() == 1 || index == 1 && first.is_last);
    let phrase = spaces::phrase(text, first, false).filter(|_| !question.is_foreign);
    phrase.or((is_word && is_alone).then(|| first.range.clone()))
}
