//! Secrets in what the user typed, where the conversation says more than the text alone.

mod answers;
mod questions;
mod strays;

use std::cell::OnceCell;
use std::ops::Range;

use crate::edit::{Edit, MASK};
use crate::outputs;
use crate::secrets::cues::{self, Cue, cue};
use crate::secrets::looks::{Look, is_address, is_hex, look, may_be_more_than_plain};
use crate::secrets::sentences::after_user;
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
        self.text.split_ascii_whitespace().any(may_be_more_than_plain)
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
        if !line.is_pasted {
            for password in passwords_in_talk(text, line) {
                mask(password, "password");
            }
        }
        let phrase = spaces::recovery_words(text, line.start);
        if let Some(phrase) = phrase.filter(|phrase| phrase.len() + 2 >= line.text.len() && line.words().len() % 3 == 0)
        {
            mask(phrase, "recovery-phrase");
        }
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
    let is_printed = look(word.text) >= Look::Mixed && outputs::prints_secret(command);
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
                    (Some(Cue::Password | Cue::Code), Look::Odd) => !is_hex(word.text),
                    (Some(Cue::Credential), Look::Odd) => word.text.len() >= 16 && !previous.is_pasted,
                    _ => false,
                }
            });
    is_secret.then(|| word.range.clone())
}

/// Passwords that no grammar ties to their name: `wrong pw, try X`, or `ada@shop.test / X` with no name at all.
fn passwords_in_talk(text: &str, line: &Line) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let may_speak_of_password = cues::may_be_password_in(line.text);
    if !(may_speak_of_password || line.text.contains(['/', ':', '@'])) || !line.has_more_than_plain_word() {
        return found;
    }
    let speaks_of_password = may_speak_of_password
        && line.words().iter().any(|word| cues::may_be_in(word.text) && cue(text, word) == Some(Cue::Password));
    for (index, word) in line.words().iter().enumerate() {
        let before = index.checked_sub(1).map(|index| &line.words()[index]);
        let account = word.text.split(['/', ':']).next().unwrap_or_default();
        if crate::text::is_listed(account, ACCOUNTS) || (account.contains('@') && is_address(account)) {
            let is_path = |password: &Range<usize>| {
                text[..password.start].ends_with(['/', ':']) && look(&text[password.clone()]) < Look::Odd
            };
            found.extend(after_user(text, word).filter(|password| !is_path(password)));
        }
        if !may_be_more_than_plain(word.text) {
            continue;
        }
        // `u: ada p: X`.
        if before.is_some_and(|before| before.is("p") && before.punctuation == ":")
            && look(word.text) >= Look::Mixed
            && text[text.floor_char_boundary(word.range.start.saturating_sub(80))..word.range.start].contains("u: ")
        {
            found.push(word.range.clone());
        }
        let is_offered = before.is_some_and(|before| before.is("try it's its it’s"));
        let follows_email = before.is_some_and(|before| before.text.contains('@') && is_address(before.text));
        let is_password = (speaks_of_password || follows_email)
            && match look(word.text) {
                Look::Odd => !is_hex(word.text) && !strays::has_role(line.words(), index),
                Look::Mixed => speaks_of_password && is_offered,
                _ => false,
            };
        if is_password {
            found.push(word.range.clone());
        }
    }
    found
}
