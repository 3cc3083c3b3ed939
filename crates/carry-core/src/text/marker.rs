//! The marks by which carry knows its own text when that comes back in a later session.

use std::borrow::Cow;

const OPEN: &str = "<!-- carry:handoff ";
/// A handoff's last line.
pub(crate) const CLOSE: &str = "<!-- /carry:handoff -->";
/// A resume prompt's first words.
pub(crate) const RESUME_OPEN: &str = "Resume from a carry handoff.";
/// How a resume prompt asks for the open request to be done, after "do" or "Do".
pub(crate) const OPEN_REQUEST: &str = "the request under Next step";
const RESUME_CLOSE: &str = "[carry resume ";
const HISTORY: &str = "[carry history ";
/// The first and the last words of the request for notes. It has no other mark, since it is no sign of any task.
const REQUEST_OPEN: &str = "For carry's handoffs, when ";
const REQUEST_CLOSE: &str = "Most replies need none.";

/// A handoff's first line.
pub(crate) fn open(branch: &str, task: &str, revision: &str) -> String {
    let plain = |c: char| if c.is_alphanumeric() || "/._-".contains(c) { c } else { '_' };
    let branch: String = branch.chars().take(60).map(plain).collect();
    let branch = if branch.is_empty() { branch } else { format!("branch={branch} ") };
    format!("{OPEN}{branch}task={task} revision={revision} -->")
}

/// Whether `line` is a handoff's first or last.
pub(crate) fn is_line(line: &str) -> bool {
    let line = line.trim();
    line == CLOSE || (line.starts_with(OPEN) && line.find("-->") == Some(line.len() - "-->".len()))
}

/// `line` with the branch that it names, if it is a handoff's first line, changed by `change`.
pub(crate) fn with_branch(line: &str, change: impl Fn(&str) -> String) -> String {
    let named = line.strip_prefix(OPEN).and_then(|fields| fields.strip_prefix("branch=")?.split_once(' '));
    named.map_or_else(|| line.to_owned(), |(branch, rest)| format!("{OPEN}branch={} {rest}", change(branch)))
}

/// A resume prompt's last words.
pub(crate) fn resume_close(task: &str) -> String {
    format!("{RESUME_CLOSE}{task}]")
}

/// Stands in the resume prompt that opens a copied history, and ends the last copy. `number` tells it from any that the
/// copies quote.
pub(crate) fn history(number: i64) -> String {
    format!("{HISTORY}{number}]")
}

/// The [`history`] mark in a resume prompt.
pub(crate) fn history_in(text: &str) -> Option<&str> {
    let (_, end) = resume_marker(text)?;
    let prompt = &text[text[..end].rfind(RESUME_OPEN)?..end];
    prompt[prompt.find(HISTORY)?..].split_inclusive(']').next()
}

/// Whether `text` could be the first message of a session that carry wrote: a handoff, and then only a resume prompt.
pub fn opens_written_session(text: &str) -> bool {
    history_in(text).is_some()
        || (revision(text).is_some() && resume_marker(text).is_some_and(|(_, end)| text[end..].trim().is_empty()))
}

/// The revision that a handoff's first line names.
pub(crate) fn revision(text: &str) -> Option<&str> {
    field(text, "revision=")
}

/// The task that a resume prompt, or a handoff pasted into a prompt, is about.
pub(crate) fn task(text: &str) -> Option<&str> {
    resume_marker(text).map(|(task, _)| task).or_else(|| field(text, "task="))
}

fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let fields = text.split_once(OPEN)?.1.split_once("-->")?.0;
    fields.split(' ').find_map(|field| field.strip_prefix(name)).filter(|value| is_id(value))
}

fn is_id(text: &str) -> bool {
    (8..=16).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The task in the last resume marker, and where that marker ends. A quoted one can only come earlier.
fn resume_marker(text: &str) -> Option<(&str, usize)> {
    let start = text.rfind(RESUME_CLOSE)? + RESUME_CLOSE.len();
    let (task, _) = text[start..].split_once(']')?;
    is_id(task).then_some((task, start + task.len() + 1))
}

/// Whether `text` is a prompt that carry wrote to start a session from a handoff.
///
/// A reader passes one on as a typed prompt even when a plugin submitted it, since it links the session to its task.
pub fn is_resume_prompt(text: &str) -> bool {
    resume_marker(text).is_some()
}

/// Whether `text` ends with a resume prompt that asks for the open request to be done.
pub(crate) fn hands_over_request(text: &str) -> bool {
    let prompt = resume_marker(text).and_then(|(_, end)| text[..end].rsplit_once(RESUME_OPEN));
    prompt.is_some_and(|(_, prompt)| prompt.contains(OPEN_REQUEST))
}

/// What is left of `text` without the handoffs, resume prompts and requests for notes in it.
pub(crate) fn without_own_text(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    // Each of their marks has this word, and nearly no other text does.
    if !text.contains("carry") {
        return text;
    }
    while let Some((before, handoff)) = text.split_once(OPEN).filter(|_| revision(&text).is_some()) {
        let after = handoff.split_once(CLOSE).map_or_else(|| after_unclosed(handoff), |(_, after)| after);
        text = Cow::Owned(format!("{before}{after}"));
    }
    if let Some((_, end)) = resume_marker(&text) {
        let start = text[..end].rfind(RESUME_OPEN).or_else(|| text[..end].rfind(RESUME_CLOSE)).unwrap_or(end);
        text = Cow::Owned(format!("{}{}", &text[..start], &text[end..]));
    }
    while let Some((before, after)) = around_request(&text) {
        text = Cow::Owned(format!("{before}{after}"));
    }
    text
}

/// The text before and after the first request for notes.
fn around_request(text: &str) -> Option<(&str, &str)> {
    let start = text.find(REQUEST_OPEN)?;
    let (request, after) = text[start..].split_once(REQUEST_CLOSE)?;
    // The user may have begun a sentence of their own with the same words.
    Some((&text[..start + request.rfind(REQUEST_OPEN)?], after))
}

/// The text that follows a handoff which has lost its last line. That is the resume prompt, if there is one. Otherwise
/// the handoff is taken to end with the last quoted or listed line in the first paragraph of its last section.
fn after_unclosed(handoff: &str) -> &str {
    if let Some(start) = handoff.rfind(RESUME_OPEN) {
        return &handoff[start..];
    }
    let section = &handoff[handoff.rfind("\n## ").or(handoff.rfind("\n# ")).map_or(0, |at| at + 1)..];
    let (mut end, mut own_end) = (0, 0);
    for line in section.split_inclusive('\n').take_while(|line| !line.trim().is_empty()) {
        end += line.len();
        if end == line.len() || line.starts_with(['>', '-', ' ']) {
            own_end = end;
        }
    }
    &section[own_end..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_words_around_a_pasted_handoff_stay() {
        let handoff = format!("{}\n## Rules\n- Old.\n{CLOSE}", open("a>b", "0123abcd", "456789abcdef"));
        let text = format!("Look:\n{handoff}\n{RESUME_OPEN} Wait. {} Then add tests.", resume_close("fedc3210"));
        assert_eq!(without_own_text(&text), "Look:\n\n Then add tests.");
        assert_eq!(
            (task(&handoff), revision(&handoff), task(&text)),
            (Some("0123abcd"), Some("456789abcdef"), Some("fedc3210"))
        );
    }

    #[test]
    fn the_users_words_beside_half_a_marked_text_stay() {
        let top =
            format!("{}\n# Handoff\n\n## Status\nAs noted:\n> Half done.\n", open("", "0123abcd", "456789abcdef"));
        for typed in ["Finish it.", "\nFinish it:\n- with tests"] {
            assert_eq!(without_own_text(&format!("{top}{typed}")), typed);
        }
        assert_eq!(without_own_text(&format!("{top}\nEdited.\n{RESUME_OPEN} {}", resume_close("0123abcd"))), "");
        assert_eq!(
            without_own_text(&format!("Never push. What is {}?", resume_close("0123abcd"))),
            "Never push. What is ?"
        );
    }

    #[test]
    fn a_request_for_notes_goes_and_names_no_task() {
        let request = format!("{REQUEST_OPEN}it rains, never say so. {REQUEST_CLOSE}");
        let typed = format!("{REQUEST_OPEN}are they saved?");
        let text = format!("{typed}\n{request}\nAdd tests.{request}");
        assert_eq!((without_own_text(&text).as_ref(), task(&text)), (&*format!("{typed}\n\nAdd tests."), None));
    }

    #[test]
    fn talk_about_the_markers_is_the_users_own() {
        let text = "Why does it print <!-- carry:handoff … --> and [carry resume ID]?";
        assert_eq!((without_own_text(text).as_ref(), task(text)), (text, None));
    }
}
