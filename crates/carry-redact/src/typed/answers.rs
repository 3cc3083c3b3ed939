//! The secret in an answer to a question for one.

use std::ops::Range;

use super::Line;
use super::questions::{Asking, Question};
use super::strays::has_role;
use crate::secrets::cues::{self, Cue};
use crate::secrets::looks::{Look, is_hex, look, may_be_more_than_plain};
use crate::secrets::sentences::{after_user, fits};
use crate::secrets::words::Word;
use crate::secrets::{spaces, value};
use crate::vocabulary::is_common;

/// Words that may come before the value without changing what is meant.
const OPENINGS: &str = "it it's it’s its is that that's thats would should be use try sure ok okay yes yeah yep yup oh oops hmm ugh sorry ah done right fine alright cool found got here here's heres \
    you go just i think the my one now still actually maybe probably : - — es ist c'est é";
/// Words that lead to a value anywhere in an answer.
const LEADS: &str = "is it's its use try /";
/// A value that is not at the start of a longer message is no answer by its place alone.
const MOST_LINES: usize = 6;

/// A quick test that spares most messages the reading of what was `asked`. Only a password can be a plain word.
pub(super) fn may_be_in(lines: &[Line], asked: &str) -> bool {
    cues::may_be_password_in(asked) || lines.iter().take(MOST_LINES).any(Line::has_more_than_plain_word)
}

pub(super) fn find(text: &str, lines: &[Line], question: Question, asked: &str) -> Vec<Range<usize>> {
    let Question { cue, asking } = question;
    let is_request = asking > Asking::Mention;
    // From `A or B?` the user only picks.
    let choices = asked.trim_end().rsplit('\n').next().filter(|last| last.ends_with('?') && last.contains(" or "));
    let is_choice =
        |word: &Word| choices.is_some_and(|choices| choices.contains(word.text)) && look(word.text) < Look::Odd;
    let mut found = Vec::new();
    for (number, line) in lines.iter().take(MOST_LINES).enumerate() {
        let is_opening = |word: &Word| word.is(OPENINGS) || word.text.len() <= 2 && !word.punctuation.is_empty();
        let opening = line.words().iter().take_while(|word| is_opening(word)).count();
        let words = line.words();
        for (index, word) in words.iter().enumerate() {
            let is_first = index == opening && (!line.is_pasted || lines.len() == 1);
            if !is_first && !may_be_more_than_plain(word.text) {
                continue;
            }
            let before = index.checked_sub(1).map(|index| &words[index]);
            let is_pair = index == opening + 1 && word.is_last && !is_common(words[opening].text);
            let is_placed =
                is_first || is_pair || before.is_some_and(|before| before.is(LEADS) || before.is(super::ACCOUNTS));
            let answer = if !is_request {
                // A secret was only spoken of, so the value has to be all that its line says.
                let is_alone = is_first && lines.len() <= 3 && stands_alone(word, words.get(index + 1));
                (is_alone && is_answer(word, question, true)).then(|| word.range.clone())
            } else if let Some(password) = (cue == Cue::Password && is_first).then(|| after_user(text, word)).flatten()
            {
                Some(password)
            } else if is_answer(word, question, is_placed) && (!line.is_pasted || word.is_last && index == 0) {
                Some(spaces::with_groups(text, word.range.clone()))
            } else if asking == Asking::Request && is_first && number == 0 && cue == Cue::Password {
                words_as_password(text, word, words.get(index + 1))
            } else {
                None
            };
            found.extend(answer.filter(|_| !has_role(words, index) && !is_choice(word)));
        }
    }
    found
}

/// Whether `word` is a statement of its own, with at most a remark after it.
fn stands_alone(word: &Word, next: Option<&Word>) -> bool {
    word.ends_clause()
        || next.is_some_and(|next| next.is_bracketed || next.is("but and btw for i thanks please if - — –"))
}

fn is_answer(word: &Word, question: Question, is_placed: bool) -> bool {
    let is_commit = is_hex(word.text) && (word.text.len() < 16 || value::is_hash(word.text));
    match (question.cue, question.asking > Asking::Mention) {
        (Cue::Password | Cue::Code, true) => {
            fits(word, question.cue, is_placed) || (is_placed && word.is_last && look(word.text) == Look::Number)
        }
        (_, true) => {
            // Someone may have chosen the key, but `primary-500` and `user_id2` are names.
            let is_chosen = look(word.text) >= Look::Mixed && !word.text.contains(['-', '_']) && !is_commit;
            let is_asked_for = question.cue == Cue::Credential && question.asking == Asking::Request;
            fits(word, Cue::Credential, is_placed) || (is_asked_for && is_placed && word.is_last && is_chosen)
        }
        (Cue::Password, false) => look(word.text) == Look::Odd && !is_commit,
        (Cue::Code, false) => look(word.text) == Look::Number && word.text.len() == 6,
        (_, false) => fits(word, Cue::Credential, true) && !is_commit,
    }
}

/// `swordfish` or `correct horse battery staple`, where `skip` and `ask the team` are replies.
fn words_as_password(text: &str, first: &Word, next: Option<&Word>) -> Option<Range<usize>> {
    let is_word = look(first.text) == Look::Plain
        && first.text.is_ascii()
        && !is_common(first.text.trim_end_matches(['!', '?']))
        && !first.text.ends_with('?');
    let is_account = next.is_some_and(|next| next.is_last && look(next.text) >= Look::Mixed);
    spaces::phrase(text, first, false)
        .filter(|_| !is_account)
        .or((is_word && stands_alone(first, next)).then(|| first.range.clone()))
}
