//! Secrets in what the user typed, where the conversation says more than the text alone.

mod answers;
mod questions;
mod strays;
mod talk;

use std::cell::OnceCell;
use std::ops::Range;

use crate::edit::{Edit, MASK};
use crate::outputs;
use crate::secrets::cues::{self, Cue, cue};
use crate::secrets::looks::{Look, is_hex, look, may_be_more_than_plain};
use crate::secrets::names::names_secret;
use crate::secrets::words::{Word, words_after};
use crate::secrets::{spaces, value};
use crate::vocabulary::is_common;

const ACCOUNTS: &str = "admin administrator root postgres sa superuser demo guest test user ubuntu pi";

/// A line of a message.
struct Line<'a> {
    message: &'a str,
    start: usize,
    /// Without the space around it.
    text: &'a str,
    /// Whether it is in a code block, as pasted text is.
    is_pasted: bool,
    words: OnceCell<Vec<Word<'a>>>,
}

impl<'a> Line<'a> {
    /// Most lines are passed over before they are split.
    fn words(&self) -> &[Word<'a>] {
        self.words.get_or_init(|| words_after(self.message, self.start).collect())
    }

    fn has_more_than_plain_word(&self) -> bool {
        self.text
            .split_ascii_whitespace()
            .any(|word| word.len() >= 6 && may_be_more_than_plain(word) && word.contains(char::is_alphabetic))
    }

    /// Its word, if it has only one.
    fn only_word(&self) -> Option<&Word<'a>> {
        self.words().first().filter(|_| self.words().len() == 1)
    }
}

/// `after` is what was said just before `text`.
pub(crate) fn find(text: &str, after: &str, edits: &mut Vec<Edit>) {
    let lines = lines(text);
    let mut mask = |range: Range<usize>, kind| edits.push(Edit::guessed_mask(range, kind));
    if answers::may_be_in(&lines, after)
        && let Some(question) = questions::asked_in(after)
    {
        let kind = if matches!(question.cue, Cue::Password | Cue::Code) { "password" } else { "secret" };
        for answer in answers::find(text, &lines, question, after) {
            mask(answer, kind);
        }
    }
    for (number, line) in lines.iter().enumerate() {
        let previous = number.checked_sub(1).map(|number| &lines[number]);
        if let Some(value) = previous.and_then(|previous| announced(text, previous, line)) {
            mask(value, "secret");
        }
        // What is pasted below the name of a file of accounts.
        if previous.is_some_and(|previous| previous.text.contains(['.', '/']) && outputs::lists_accounts(previous.text))
            && let Some(field) = outputs::last_field(line.text)
        {
            mask(line.start + field.start..line.start + field.end, "password");
        }
        let phrase = spaces::recovery_words(text, line.start);
        if let Some(phrase) = phrase.filter(|phrase| phrase.len() + 2 >= line.text.len() && line.words().len() % 3 == 0)
        {
            mask(phrase, "recovery-phrase");
        }
    }
    for password in talk::find(text, &lines) {
        mask(password, "password");
    }
    for stray in strays::find(text, &lines, after) {
        mask(stray, "secret");
    }
}

/// The lines that have words, without those that open and close a code block.
fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let (mut at, mut is_pasted) = (0, false);
    for whole in text.split_inclusive('\n') {
        let line = whole.trim();
        if line.starts_with("```") && !line.trim_start_matches('`').contains('`') {
            is_pasted = !is_pasted;
        } else if !line.is_empty() {
            let start = at + whole.len() - whole.trim_start().len();
            lines.push(Line { message: text, start, text: line, is_pasted, words: OnceCell::new() });
        }
        at += whole.len();
    }
    lines
}

/// A word alone on its line, after a line that speaks of a secret or is a command that prints one.
fn announced(text: &str, previous: &Line, line: &Line) -> Option<Range<usize>> {
    let word = Some(line).filter(|line| line.text.len() >= 4 && !line.text.contains(' '))?.only_word()?;
    if !word.punctuation.trim_matches('.').is_empty() || previous.text.contains(MASK) {
        return None;
    }
    let command = previous
        .text
        .rsplit_once(['$', '%', '❯', '>'])
        .filter(|(_, command)| command.starts_with(' '))
        .map_or(previous.text, |(_, command)| command);
    let is_printed = look(word.text) >= Look::Mixed
        && (outputs::prints_secret(command)
            || previous.words().iter().any(|word| word.text.contains('/') && names_secret(word.text)));
    let is_secret = is_printed
        || cues::may_be_in(previous.text)
            && previous.words().iter().rev().take(8).any(|name| {
                let is_label = previous.text.ends_with(':') && !previous.is_pasted && name.is_last;
                match (cue(text, name), look(word.text)) {
                    (Some(Cue::Password), Look::Plain) => {
                        is_label && !is_common(word.text) && !value::is_ordinary_word(word.text)
                    }
                    (Some(Cue::Password | Cue::Code), Look::Mixed | Look::Number) => {
                        !previous.is_pasted && (name.is_last || previous.text.ends_with(':'))
                    }
                    (Some(Cue::Password | Cue::Code), Look::Odd | Look::Chosen) => !is_hex(word.text),
                    (Some(Cue::Credential), Look::Odd) => word.text.len() >= 12 && !previous.is_pasted,
                    _ => false,
                }
            });
    is_secret.then(|| word.range.clone())
}
