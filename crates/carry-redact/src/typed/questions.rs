//! Whether the assistant has asked for a secret.

use super::strays::is_role;
use crate::secrets::cues::{self, Cue, cue};
use crate::secrets::words::{Word, words_after};
use crate::vocabulary::is_joining;

/// A request stands near the end of a reply.
const TAIL: usize = 700;
/// Verbs with which a value is asked for.
const REQUESTS: &str =
    "provide give send paste share enter type tell supply asks asking prompts prompting waiting reply drop grab hand";
/// Words that make a question one for a value.
const QUESTIONS: &str = "what what's what’s whats which have know got remember recall";
const NEEDS: &str = "need needs needed require requires required missing wants expects blocked stuck without rejected rejects refused \
    wrong incorrect invalid expired";
/// Words that may follow a secret's name when the secret itself is meant, and not a `password field` or a `token limit`.
const AFTER_NAME: &str = "is was do does did should shall would can could will you i we it here there of again value itself \
    yet ready handy used needed required next string the that this your my";

/// A secret that was spoken of.
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub(super) cue: Cue,
    pub(super) asking: Asking,
    /// Whether it is in another language than English, whose everyday words are not known.
    pub(super) is_foreign: bool,
}

/// How plainly a secret's value was asked for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    let rank = |question: &Question| {
        (question.asking, question.cue == Cue::Password, question.cue == Cue::Code, question.cue != Cue::Doubtful)
    };
    let mut best: Option<Question> = None;
    // `I need two things:`, or such a heading, asks for each item of the list below it.
    let mut of_list = Asking::Mention;
    for line in Some(tail).filter(|tail| cues::may_be_in(tail))?.lines() {
        let words: Vec<_> = words_after(line, 0).collect();
        for sentence in words.split_inclusive(Word::ends_sentence) {
            let asking = asking(sentence).max(of_list);
            let own = secrets_in(line, sentence, asking).max_by_key(rank);
            best = match own {
                Some(own) => best.into_iter().chain([own]).max_by_key(rank),
                None => best.and_then(|earlier| followed_by(earlier, sentence, asking)),
            };
            if line.starts_with('#') || sentence[sentence.len() - 1].punctuation.contains(':') {
                of_list = if line.starts_with('#') { self::asking(sentence) } else { asking };
            }
        }
    }
    best
}

/// The secrets that a sentence speaks of, by their name or by what they are for.
fn secrets_in<'a>(line: &'a str, sentence: &'a [Word], asking: Asking) -> impl Iterator<Item = Question> + 'a {
    let named = sentence.iter().enumerate().filter(|(_, word)| cues::may_be_in(word.text));
    let named = named.filter_map(move |(index, word)| {
        let cue = cue(line, word)?;
        if cues::is_foreign(word.text) {
            return Some(Question {
                cue,
                asking: if is_question(sentence) { Asking::Request } else { Asking::Need },
                is_foreign: true,
            });
        }
        let is_last_noun = sentence.get(index + 1).filter(|_| word.punctuation.is_empty()).is_none_or(|next| {
            next.is(AFTER_NAME)
                || is_joining(next.text)
                || next.is_bracketed
                || !next.text.contains(char::is_alphabetic)
        });
        // `What should I name the secret?`
        let is_meant = is_last_noun && !sentence[..index].iter().any(|word| word.is("name call rename"));
        Some(Question { cue, asking: if is_meant { asking } else { Asking::Mention }, is_foreign: false })
    });
    // `Which account should I log in as?` is as likely, so only a prompt or a lock asks for a password without naming it.
    let is_prompt = sentence.iter().any(|word| word.is("prompt prompts prompting unlocks decrypts"));
    let unnamed =
        Question { cue: Cue::Password, asking: if is_prompt { asking } else { Asking::Mention }, is_foreign: false };
    named.chain(cues::speak_of_access(sentence).then_some(unnamed))
}

/// What is left of an `earlier` question after a sentence that names no secret.
fn followed_by(earlier: Question, sentence: &[Word], asking: Asking) -> Option<Question> {
    let has = |list| sentence.iter().any(|word| word.is(list));
    if is_question(sentence) && has("type enter") && earlier.cue == Cue::Password {
        // `sudo wants something. What should I type?`
        return Some(Question { asking: Asking::Request, ..earlier });
    }
    let asks_for_other = is_question(sentence) && sentence[0].is("what what's what’s which");
    let asking = if asks_for_other {
        // `I have the token. What is the zone's id?`
        if earlier.asking < Asking::Request
            && (has("id ids host server port user username region")
                || sentence.last().is_some_and(|last| is_role(last.text)))
        {
            return None;
        }
        earlier.asking.min(Asking::Need)
    } else if has("it one")
        && (asking == Asking::Request || earlier.asking == Asking::Need && is_question(sentence) && has("you"))
    {
        // `That password was rejected. Could you check it?`
        Asking::Request
    } else {
        earlier.asking
    };
    Some(Question { asking, ..earlier })
}

fn is_question(sentence: &[Word]) -> bool {
    sentence.last().is_some_and(|last| last.text.ends_with(['?', '？']))
}

fn asking(sentence: &[Word]) -> Asking {
    let has = |list| sentence.iter().any(|word| word.is(list));
    let has_pair = |first, second| sentence.windows(2).any(|pair| pair[0].is(first) && pair[1].is(second));
    let is_own_need = has_pair("i i'll i’ll i'd still just", "need") && !has_pair("need", "to");
    if has(REQUESTS)
        || is_own_need
        || has_pair("me", "know have")
        || (is_question(sentence) && (has(QUESTIONS) || sentence.len() <= 4))
    {
        Asking::Request
    } else if has(NEEDS) {
        Asking::Need
    } else {
        Asking::Mention
    }
}
