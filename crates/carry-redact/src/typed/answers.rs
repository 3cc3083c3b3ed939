//! The secret in an answer to a question for one.

use std::ops::Range;

use super::Line;
use super::questions::{Asking, Question};
use super::strays::has_role;
use crate::secrets::cues::{self, Cue};
use crate::secrets::looks::{Look, is_hex, look};
use crate::secrets::sentences::{after_user, fits};
use crate::secrets::words::Word;
use crate::secrets::{spaces, value};
use crate::vocabulary::is_common;

/// Words that may come before the value without changing what is meant.
const OPENINGS: &str = "it it's it’s its is that that's thats would should be use try sure ok okay yes yeah oh sorry ah here here's heres \
    you go just i think the my one now still actually maybe probably : - — es ist c'est é";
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
        for (index, word) in line.words().iter().enumerate() {
            let is_alone = index == opening && word.is_last && lines.len() == 1;
            let is_first = index == opening && (!line.is_pasted || lines.len() == 1);
            let is_pair =
                line.words().len() - opening == 2 && index > opening && !is_common(line.words()[opening].text)
                    || index > 0 && line.words()[index - 1].is(super::ACCOUNTS);
            let is_placed = is_first || is_pair || (index > 0 && line.words()[index - 1].is("is it's its use try /"));
            if has_role(line.words(), index) || (!is_request && !is_alone) || is_choice(word) {
                continue;
            }
            let password = after_user(text, word).filter(|_| cue == Cue::Password && is_first);
            if let Some(password) = password {
                found.push(password);
            } else if is_answer(word, question, is_placed) && (!line.is_pasted || word.is_last && index == 0) {
                found.push(spaces::with_groups(text, word.range.clone()));
            } else if asking == Asking::Request && is_first && number == 0 && cue == Cue::Password {
                found.extend(words_as_password(text, word, line.words().get(index + 1)));
            }
        }
    }
    found
}

fn is_answer(word: &Word, question: Question, is_placed: bool) -> bool {
    let is_commit = is_hex(word.text) && (word.text.len() < 16 || value::is_hash(word.text));
    match (question.cue, question.asking > Asking::Mention) {
        (Cue::Password | Cue::Code, true) => {
            fits(word, question.cue, is_placed) || (is_placed && word.is_last && look(word.text) == Look::Number)
        }
        // Whatever is typed where a key was asked for is the key, even if someone chose it.
        (_, true) => {
            fits(word, Cue::Credential, is_placed)
                || (is_placed && word.is_last && look(word.text) >= Look::Mixed && !is_commit)
        }
        (Cue::Password, false) => look(word.text) == Look::Odd && !is_commit,
        (_, false) => fits(word, Cue::Credential, true) && !is_commit,
    }
}

/// `swordfish` or `correct horse battery staple`, where `skip` and `ask the team` are replies.
fn words_as_password(text: &str, first: &Word, next: Option<&Word>) -> Option<Range<usize>> {
    let is_alone = first.ends_clause() || next.is_some_and(|next| next.is("but and btw for i thanks please if"));
    let is_word = look(first.text) == Look::Plain
        && first.text.is_ascii()
        && !is_common(first.text.trim_end_matches(['!', '?']))
        && !first.text.ends_with('?');
    let is_account = next.is_some_and(|next| next.is_last && look(next.text) >= Look::Mixed);
    spaces::phrase(text, first, false).filter(|_| !is_account).or((is_alone && is_word).then(|| first.range.clone()))
}
