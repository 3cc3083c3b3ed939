//! A secret that the line before it announces, with a label, a command or a file's name.

use std::ops::Range;

use super::Line;
use crate::edit::MASK;
use crate::outputs;
use crate::secrets::cues::{self, Cue, cue};
use crate::secrets::looks::{Look, is_hex, look};
use crate::secrets::names::names_secret;
use crate::secrets::value;
use crate::secrets::words::Word;
use crate::vocabulary::is_common;

/// How many words at the end of a line may still be its label.
const LABEL_WORDS: usize = 8;

pub(super) fn find(text: &str, previous: &Line, line: &Line) -> Option<Range<usize>> {
    if previous.text.contains(['.', '/']) && outputs::lists_accounts(previous.text) {
        return outputs::last_field(line.text).map(|field| line.start + field.start..line.start + field.end);
    }
    let word = Some(line).filter(|line| line.text.len() >= 4 && !line.text.contains(' '))?.only_word()?;
    let is_bare = word.punctuation.trim_matches('.').is_empty() && !previous.text.contains(MASK);
    let is_secret =
        is_bare && (is_labelled(text, previous, word) || (look(word.text) >= Look::Mixed && shows_secret(previous)));
    is_secret.then(|| word.range.clone())
}

/// Whether `line` is a command that prints a secret, or names a file that holds one.
fn shows_secret(line: &Line) -> bool {
    let after_prompt = line.text.rsplit_once(['$', '%', '❯', '>']).filter(|(_, command)| command.starts_with(' '));
    outputs::prints_secret(after_prompt.map_or(line.text, |(_, command)| command))
        || line.words().iter().any(|word| word.text.contains('/') && names_secret(word.text))
}

fn is_labelled(text: &str, label: &Line, word: &Word) -> bool {
    let (is_typed, has_colon) = (!label.is_pasted, label.text.ends_with(':'));
    let names = |name: &Word| match (cue(text, name), look(word.text)) {
        (Some(Cue::Password), Look::Plain) => {
            is_typed && has_colon && name.is_last && !is_common(word.text) && !value::is_ordinary_word(word.text)
        }
        (Some(Cue::Password | Cue::Code), Look::Mixed | Look::Number) => is_typed && (has_colon || name.is_last),
        (Some(Cue::Password | Cue::Code), Look::Odd | Look::Chosen) => !is_hex(word.text),
        (Some(Cue::Credential), Look::Odd) => is_typed && word.text.len() >= 12,
        _ => false,
    };
    cues::may_be_in(label.text) && label.words().iter().rev().take(LABEL_WORDS).any(names)
}
