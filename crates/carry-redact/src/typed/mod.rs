//! Secrets in what the user typed, where the conversation says more than the text alone.

mod announced;
mod answers;
mod line;
mod questions;
mod strays;
mod talk;

use std::ops::Range;

use self::line::{Line, lines};
use crate::edit::Edit;
use crate::secrets::cues::Cue;
use crate::secrets::looks::{Look, look};
use crate::secrets::spaces::recovery_words;

/// Names that accounts often have.
const ACCOUNTS: &str = "admin administrator root postgres sa superuser demo guest test user ubuntu pi";

/// `after` is what was said just before `text`.
pub(crate) fn find(text: &str, after: &str, edits: &mut Vec<Edit>) {
    let lines = lines(text);
    if answers::may_be_in(&lines, after)
        && let Some(question) = questions::asked_in(after)
    {
        let kind = if matches!(question.cue, Cue::Password | Cue::Code) { "password" } else { "secret" };
        for answer in answers::find(text, &lines, question, after) {
            // It may be an everyday word of that language, so it is masked only here and does not become known.
            let is_doubtful = question.is_foreign && look(&text[answer.clone()]) == Look::Plain;
            edits.push(if is_doubtful { Edit::mask(answer, kind) } else { Edit::guessed_mask(answer, kind) });
        }
    }
    let announced = lines.array_windows().filter_map(|[previous, line]| announced::find(text, previous, line));
    let phrases = lines.iter().filter_map(|line| recovery_phrase(text, line));
    edits.extend(announced.chain(strays::find(text, &lines, after)).map(|secret| Edit::guessed_mask(secret, "secret")));
    edits.extend(talk::find(text, &lines).into_iter().map(|password| Edit::guessed_mask(password, "password")));
    edits.extend(phrases.map(|phrase| Edit::guessed_mask(phrase, "recovery-phrase")));
}

/// A line that is nothing but the words that restore a wallet. Those come in multiples of three.
fn recovery_phrase(text: &str, line: &Line) -> Option<Range<usize>> {
    recovery_words(text, line.start)
        .filter(|phrase| phrase.len() + 2 >= line.text.len() && line.words().len().is_multiple_of(3))
}
