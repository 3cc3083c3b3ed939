//! Whether the assistant has asked for a secret.

use crate::secrets::cues::{self, Cue, cue};
use crate::secrets::words::{Word, words_after};
use crate::vocabulary::is_joining;

/// A request stands near the end of a reply.
const TAIL: usize = 700;
/// Verbs with which a value is asked for.
const REQUESTS: &str =
    "provide give send paste share enter type tell supply asks asking prompts prompting waiting reply drop grab hand";
/// Words that make a question one for a value.
const QUESTIONS: &str = "what what's what’s whats which have know got qual wie wat cual";
const NEEDS: &str = "need needs needed require requires required missing wants expects blocked stuck without rejected refused wrong incorrect invalid expired";
/// Words that may follow a secret's name when the secret itself is meant, and not a `password field` or a `token limit`.
const AFTER_NAME: &str = "is was do does did should shall would can could will you i we it here there of again value itself \
    yet ready handy used needed required next string";

/// A secret that was spoken of.
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub(super) cue: Cue,
    pub(super) asking: Asking,
}

/// How plainly a secret's value was asked for.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Asking {
    /// `I fixed the password reset.`
    Mention,
    /// `The script needs a password.`
    Need,
    /// `What is the password?`
    Request,
}

/// The secret that the end of `said` asks for or, failing that, speaks of.
pub(super) fn asked_in(said: &str) -> Option<Question> {
    let tail = &said[said.ceil_char_boundary(said.len().saturating_sub(TAIL))..];
    let mut best: Option<Question> = None;
    // `I need two things:` asks for each item of the list below it.
    let mut of_list = Asking::Mention;
    let first = tail.lines().position(cues::may_be_in)?;
    let list = tail.lines().take(first).enumerate().filter(|(_, line)| line.trim_end().ends_with(':')).last();
    for line in tail.lines().skip(list.map_or(first, |(number, _)| number)) {
        let words: Vec<_> = words_after(line, 0).collect();
        for sentence in words.split_inclusive(Word::ends_sentence) {
            let is_foreign = sentence.iter().any(|word| {
                word.text.chars().any(|letter| letter.is_alphabetic() && !letter.is_ascii())
                    || word.is("passe qual wie wat")
            });
            let own = asking(sentence, is_foreign);
            let asking = if own > of_list { own } else { of_list };
            let last = &sentence[sentence.len() - 1];
            // After a later question about something else, a plain word is as likely the answer to that.
            if let Some(best) = best.as_mut().filter(|best| {
                best.asking == Asking::Request && last.text.ends_with('?') && sentence[0].is("what which")
            }) {
                best.asking = Asking::Need;
            }
            // `That password was rejected. Do you know it?`
            let points_back = last.text.ends_with('?')
                && sentence.iter().any(|word| word.is("you"))
                && sentence.iter().any(|word| word.is("it one"));
            if let Some(best) =
                best.as_mut().filter(|best| points_back && (best.asking == Asking::Need || own == Asking::Request))
            {
                best.asking = Asking::Request;
            }
            for (index, word) in sentence.iter().enumerate().filter(|(_, word)| cues::may_be_in(word.text)) {
                let Some(cue) = cue(line, word) else { continue };
                let next = sentence.get(index + 1).filter(|_| word.punctuation.is_empty() && !is_foreign);
                let is_meant = next.is_none_or(|next| {
                    next.is(AFTER_NAME)
                        || is_joining(next.text)
                        || next.is_bracketed
                        || !next.text.contains(char::is_alphabetic)
                });
                // `What should I name the secret?`
                let is_meant = is_meant && !sentence[..index].iter().any(|word| word.is("name call rename"));
                let question = Question { cue, asking: if is_meant { asking } else { Asking::Mention } };
                let rank = |question: Question| {
                    (question.asking, question.cue == Cue::Password, question.cue != Cue::Doubtful)
                };
                if best.is_none_or(|best| rank(question) > rank(best)) {
                    best = Some(question);
                }
            }
            if last.punctuation.contains(':') {
                of_list = asking;
            }
        }
    }
    best
}

fn asking(sentence: &[Word], is_foreign: bool) -> Asking {
    let has = |list| sentence.iter().any(|word| word.is(list));
    let is_question = sentence.last().is_some_and(|last| last.text.ends_with(['?', '？']));
    let is_own_need = sentence.windows(2).any(|pair| pair[0].is("i i'll i’ll i'd still just") && pair[1].is("need"))
        && !sentence.windows(2).any(|pair| pair[0].is("need") && pair[1].is("to"));
    if has(REQUESTS) || is_own_need || (is_question && (has(QUESTIONS) || sentence.len() <= 4 || is_foreign)) {
        Asking::Request
    } else if has(NEEDS) {
        Asking::Need
    } else {
        Asking::Mention
    }
}
