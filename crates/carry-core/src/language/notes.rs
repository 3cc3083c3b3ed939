//! The notes with which an assistant points out what no pattern can judge.

use std::borrow::Cow;

use crate::text::{Fence, key, list_item, one_line};

/// Asks an assistant for notes. It is one line, so that a reply which repeats it has no note.
pub const NOTE_REQUEST: &str = "For carry's handoffs, when one of these rare things happens, end that reply with its \
    note on a line of its own. The user turns to unrelated work: `[carry] new task: TITLE`. The user states a rule or \
    preference meant for future tasks too, not just this one: `[carry] rule: \"THEIR EXACT WORDS\"`. They take one back: \
    `[carry] drop: \"THE RULE\"`. An approach failed and should not be retried: `[carry] dead end: WHAT AND WHY`. Most \
    replies need none.";

const MARK: &str = "[carry]";
/// What stands for a note's text in [`NOTE_REQUEST`].
const PLACEHOLDERS: [&str; 4] = ["TITLE", "THEIR EXACT WORDS", "THE RULE", "WHAT AND WHY"];

/// What a model has pointed out. Nothing in it has been checked.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Note {
    /// The turn starts a task with this title.
    NewTask(String),
    /// These words of the user's should last.
    Rule(String),
    /// The user took back the rule that has these words.
    Drop(String),
    /// This was tried in vain.
    DeadEnd(String),
}

impl Note {
    /// Reads one line. Models also set a note in bold, as code or as a list item.
    pub(crate) fn parse(line: &str) -> Option<Self> {
        let (name, text) = after_mark(line)?.split_once([':', '：'])?;
        let text = one_line(text.trim_start_matches(['*', ' ']));
        let note = match key(name).as_str() {
            "newtask" => Self::NewTask(unquoted(&text).to_owned()),
            "rule" => Self::Rule(quotation(&text).to_owned()),
            "drop" => Self::Drop(quotation(&text).to_owned()),
            "deadend" => Self::DeadEnd(text),
            _ => return None,
        };
        let (Self::NewTask(text) | Self::Rule(text) | Self::Drop(text) | Self::DeadEnd(text)) = &note;
        let says_nothing = !text.contains(char::is_alphanumeric) || PLACEHOLDERS.contains(&text.as_str());
        (!says_nothing).then_some(note)
    }
}

/// What follows the mark on a line that starts with it.
fn after_mark(line: &str) -> Option<&str> {
    let line = list_item(line).unwrap_or(line).trim();
    let text = line.trim_start_matches(['*', '_', '`']);
    let (mark, rest) = text.split_at_checked(MARK.len())?;
    if !mark.eq_ignore_ascii_case(MARK) {
        return None;
    }
    let wrapping = &line[..line.len() - text.len()];
    match rest.trim_end_matches('.').strip_suffix(&wrapping.chars().rev().collect::<String>()) {
        Some(inner) if !wrapping.is_empty() => Some(inner),
        // A code span that ends sooner is a part of a sentence about notes.
        None if wrapping.contains('`') => None,
        _ => Some(rest),
    }
}

const QUOTATION_MARKS: [char; 9] = ['"', '“', '”', '„', '«', '»', '「', '」', '`'];

/// What stands between the outermost quotation marks, if `text` opens with one.
fn quotation(text: &str) -> &str {
    let inner = text.strip_prefix(QUOTATION_MARKS).and_then(|rest| rest.rsplit_once(QUOTATION_MARKS));
    inner.map_or(text, |(inner, _)| inner)
}

fn unquoted(text: &str) -> &str {
    if text.ends_with(QUOTATION_MARKS) { quotation(text) } else { text }
}

/// How the blocks start and end that HTML has for code, quotations and hidden text.
const HTML_BLOCKS: [(&str, &str); 3] = [("<!--", "-->"), ("<pre", "</pre>"), ("<blockquote", "</blockquote>")];

/// Each line of a reply with its line break, and its note if it is one. Code and quotations hold none.
fn lines_with_notes(reply: &str) -> impl Iterator<Item = (&str, Option<Note>)> {
    let (mut fence, mut html_end, mut is_quoting) = (None, None, false);
    reply.split_inclusive('\n').map(move |line| {
        // A block can open on a list item's first line.
        let text = line.trim();
        let text = list_item(text).filter(|_| fence.is_none()).unwrap_or(text);
        let is_code = Fence::step(&mut fence, text) || line.starts_with("    ") || line.starts_with('\t');
        // A quotation goes on to the next blank line, with or without its mark.
        is_quoting = !is_code && (text.starts_with('>') || (is_quoting && !text.is_empty()));
        let opened = HTML_BLOCKS.iter().find(|(start, _)| !is_code && text.starts_with(start));
        html_end = html_end.or(opened.map(|(_, end)| *end));
        let is_html = html_end.is_some();
        html_end.take_if(|end| text.contains(*end));
        (line, if is_code || is_quoting || is_html { None } else { Note::parse(line) })
    })
}

/// Rules out nearly every reply with one search.
fn may_have_notes(reply: &str) -> bool {
    reply.contains("arry]") || reply.contains("ARRY]")
}

pub(crate) fn notes_in(reply: &str) -> Vec<Note> {
    if may_have_notes(reply) { lines_with_notes(reply).filter_map(|(_, note)| note).collect() } else { Vec::new() }
}

/// A reply as it is quoted.
pub(crate) fn without_notes(reply: &str) -> Cow<'_, str> {
    if !may_have_notes(reply) {
        return Cow::Borrowed(reply);
    }
    let others: String = lines_with_notes(reply).filter(|(_, note)| note.is_none()).map(|(line, _)| line).collect();
    Cow::Owned(others.trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_request_is_short_and_repeating_it_notes_nothing() {
        assert!(NOTE_REQUEST.chars().count() <= 500);
        let forms: Vec<&str> = NOTE_REQUEST.split('`').filter(|part| part.starts_with(MARK)).collect();
        assert_eq!(forms.len(), 4);
        assert_eq!(notes_in(&format!("{NOTE_REQUEST}\n{}", forms.join("\n"))), []);
    }

    #[test]
    fn each_note_is_read_and_left_out_of_its_reply() {
        let reply = "Done.\r\n\r\n[carry] new task: CSV export\r\n[carry] rule: \"say \"hi\" first\"\r\n\
                     [carry] drop: never deploy\r\n[carry] dead end: the `tree` needs a provider: none here";
        let notes = [
            Note::NewTask("CSV export".into()),
            Note::Rule("say \"hi\" first".into()),
            Note::Drop("never deploy".into()),
            Note::DeadEnd("the `tree` needs a provider: none here".into()),
        ];
        assert_eq!((notes_in(reply), without_notes(reply).as_ref()), (notes.to_vec(), "Done."));
    }

    #[test]
    fn a_note_may_be_styled() {
        for line in [
            "`[carry] rule: \"use tabs\"`",
            "**[carry] rule:** “use tabs”",
            "*[Carry] Rule: \"use tabs\"*",
            "- [carry] rule: \"use tabs\" (for all files)",
            "[carry] rule：「use tabs」",
        ] {
            assert_eq!(notes_in(line), [Note::Rule("use tabs".into())], "{line}");
        }
    }

    #[test]
    fn code_quotations_and_talk_about_notes_hold_none() {
        for reply in [
            "The page says:\n> [carry] rule: \"use tabs\"",
            "```\n[carry] rule: \"use tabs\"\n```",
            "1. ~~~\n   [carry] new task: Tabs\n   ~~~",
            "> It says:\n[carry] rule: \"use tabs\"",
            "<!--\n[carry] new task: Tabs\n-->",
            "It prints:\n\n    [carry] dead end: tabs",
            "I could write [carry] rule: \"use tabs\" here.",
            "`[carry] new task: Tabs` would start a task.",
            "[carry] saved: the handoff",
        ] {
            assert_eq!((notes_in(reply), without_notes(reply).as_ref()), (Vec::new(), reply));
        }
    }
}
