//! Reads a tool's result: how the call ended, its output without the client's wrapping, and the user's words in it.

use std::borrow::Cow;
use std::path::Path;

use carry_core::{Outcome, Prompt, PromptKind};

use super::messages::{before, fence_pastes, is_interrupt};
use super::record::{Block, Details, Record};
use crate::kit::files::saved_output;
use crate::kit::tags::{element, leading_element, remove_elements};
use crate::kit::typed::own_answer;

/// How the client tells the model that a call was not allowed.
const REFUSALS: &[&str] = &[
    "The user doesn't want to proceed with this tool use",
    "The user doesn't want to take this action",
    "The agent proposed a plan that was rejected",
    "Claude requested permissions to",
    "Permission for this ",
    "Permission to use ",
    "PreToolUse:",
    "Tool permission request failed",
    "User rejected tool use",
];

/// Openings of what the client records as the choice when the user made none.
const NOTHING_CHOSEN: &[&str] =
    &["(notes only)", "[No preference]", "[User did not answer this question", "[User dismissed"];

/// The ways in which a question can go unanswered. Its choice is then the client's text.
const UNANSWERED: &[&str] = &["dismissed", "replied_in_chat", "skipped"];

/// The outcome and the output of a result whose text is `text`.
pub(super) fn outcome<'t>(text: &'t str, block: &Block, record: &Record) -> (Outcome, &'t str) {
    if !block.is_error.is_true() {
        let stopped = record.tool_use_result.interrupted.is_true();
        let output = if text.starts_with('(') && text.ends_with(" completed with no output)") { "" } else { text };
        return (if stopped { Outcome::Interrupted } else { Outcome::Succeeded }, output);
    }
    let text = element(text, "tool_use_error").unwrap_or(text).trim();
    let stopped = text.rfind("[Request interrupted by user").filter(|at| is_interrupt(&text[*at..]));
    let cancelled = text.starts_with("Sibling tool call errored") || text.starts_with("Cancelled: ");
    if stopped.is_some() || cancelled || record.tool_call_ended.word() == "stopped_during_run" {
        return (Outcome::Interrupted, &text[..stopped.unwrap_or(0)]);
    }
    if record.tool_denial_kind.exists() || is_refusal(text) {
        let is_stock = text.starts_with("The user ") || text.contains("the user said:");
        return (Outcome::Rejected, if is_stock { "" } else { text });
    }
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    match first.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok()) {
        Some(code) => (Outcome::Failed(Some(code)), rest),
        None => (Outcome::Failed(None), text),
    }
}

fn is_refusal(text: &str) -> bool {
    REFUSALS.iter().any(|refusal| text.starts_with(refusal))
}

/// A result's text without the reminders that the client appends to it.
pub(super) fn without_reminders(text: &str) -> Cow<'_, str> {
    remove_elements(text, |tag| tag == "system-reminder")
}

/// The whole of an output that was too large for the session file, if it is in `folder`, else its preview.
pub(super) fn whole_output<'t>(text: &'t str, folder: &Path) -> Cow<'t, str> {
    if !text.starts_with("<persisted-output>") {
        return text.into();
    }
    let body = leading_element(text).map_or(text, |wrapper| wrapper.body);
    let (heading, preview) = body.split_once("\nPreview (").unwrap_or((body, ""));
    let preview = || preview.split_once('\n').map_or("", |(_, preview)| preview).into();
    saved_output(&folder.join("tool-results"), heading).map_or_else(preview, Cow::Owned)
}

/// What the user said in refusing a call.
pub(super) fn rejection(text: &str, record: &Record) -> Vec<Prompt> {
    let leads = ["the user said:\n", "The user provided the following reason for the rejection:"];
    let quoted = leads.iter().find_map(|lead| text.split_once(lead)).filter(|_| is_refusal(text));
    let words = record.user_feedback.string().or(quoted.map(|(_, words)| words.to_owned())).unwrap_or_default();
    let words = before(&words, &["\nNote: The user's next message"]);
    // To talk a question over, the client writes a stock reason that lists the answers given so far.
    if let Some((_, asked)) = words.split_once("Questions asked").filter(|_| words.starts_with("The user ")) {
        let answered = asked.split("\n- \"").filter_map(|item| item.split_once("\"\n  Answer: "));
        return answered
            .filter(|(_, words)| is_choice(words))
            .map(|(question, words)| answer(question, words))
            .collect();
    }
    vec![Prompt::new(PromptKind::Rejection, fence_pastes(words).trim())]
}

/// The user's answers to the question tool, each with any note that they added, and then what they typed in place of a
/// choice. `asked` has the call's questions, a line each.
pub(super) fn answers(details: &Details, asked: Option<&str>) -> Vec<Prompt> {
    let notes = details.annotations.members();
    let choices = if details.afk_timeout_ms.exists() { Vec::new() } else { details.answers.members() };
    let mut answers = Vec::new();
    for (question, chosen) in choices {
        let annotation = notes.iter().find(|(about, _)| *about == question).map(|(_, note)| *note).unwrap_or_default();
        let is_unanswered = UNANSWERED.contains(&annotation.get("unanswered").word());
        let chosen = Some(chosen.content().into_owned()).filter(|chosen| !is_unanswered && is_choice(chosen));
        let note = annotation.get("notes").string().filter(|note| Some(note) != chosen.as_ref());
        let words = Vec::from_iter(chosen.into_iter().chain(note)).join("\n");
        answers.extend((!words.is_empty()).then(|| answer(&question.text(), &words)));
    }
    // The results of other tools have a `response` too.
    if let Some(typed) = details.response.string().filter(|_| asked.is_some() || details.answers.exists()) {
        let is_open = |question: &&str| {
            !answers.iter().any(|answer| matches!(&answer.kind, PromptKind::Answer(known) if known == question))
        };
        let open = Vec::from_iter(asked.unwrap_or_default().lines().filter(is_open));
        // Words that no one question can be told for are a message of their own.
        answers.push(match open[..] {
            [question] => answer(question, &typed),
            _ => Prompt::new(PromptKind::MidTurn, own_answer(fence_pastes(&typed).trim())),
        });
    }
    answers
}

fn is_choice(text: &str) -> bool {
    !text.trim().is_empty() && !NOTHING_CHOSEN.iter().any(|stock| text.starts_with(stock))
}

fn answer(question: &str, words: &str) -> Prompt {
    Prompt::new(PromptKind::Answer(question.to_owned()), own_answer(fence_pastes(words).trim()))
}
