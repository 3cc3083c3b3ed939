//! Tells the user's words from all else that the client writes in the user's role.

use std::borrow::Cow;

use carry_core::{Prompt, PromptKind, is_resume_prompt};

use super::channels;
use super::record::Record;
use crate::kit::jsonl::Json;
use crate::kit::tags::{element, opening_tag, remove_elements, replace_elements};
use crate::kit::text::name_images;
use crate::kit::typed::own_words;

/// Tags that the client, an editor or a wrapper app adds to a message, beyond those that [`is_added`] knows by form.
const ADDED_TAGS: &[&str] = &[
    "background-task-output",
    "browser_instruction",
    "cross-session-message",
    "fork-boilerplate",
    "github-webhook-activity",
    "session-start-hook",
    "system-instruction",
    "system-reminder",
    "system_instruction",
    "task-notification",
    "teammate-message",
    "tick",
    "user-prompt-submit-hook",
];

/// Openings of the client's own messages, which some versions do not mark as such.
const NOTICES: &[&str] = &[
    "A session-scoped Stop hook is now active",
    "Another Claude session sent a message",
    "Base directory for this skill:",
    "Caveat: The messages below were generated",
    "Continue from where you left off.",
    "Note: The user's next message may contain",
    "Stop hook feedback:",
    "Unknown skill:",
    "Unknown slash command:",
    "[Image: original ",
    "[Image: source:",
];

/// Built-in commands whose argument is a request.
const REQUEST_COMMANDS: &[&str] = &["/goal", "/loop", "/plan"];

/// The origins of what the client, a plugin or another agent writes in the user's role.
const OTHER_ORIGINS: &[&str] = &[
    "auto-continuation",
    "coordinator",
    "observer",
    "observer-activity",
    "peer",
    "peer-send-message",
    "plugin",
    "scheduled-trigger",
    "task-notification",
];

const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";
const PLAN_OPENING: &str = "Implement the following plan:";

/// What a message in the user's role really is.
pub(super) enum UserMessage {
    Prompt(PromptKind, String),
    /// The opening that the client writes when a plan is approved with a fresh context.
    Plan {
        plan: String,
        feedback: String,
    },
    /// `!command`.
    Shell(String),
    ShellOutput(String),
    /// Says how background work stands.
    Notification(String),
    Summary(String),
    Interrupt,
    /// It is of this kind, of which the reader cannot tell who writes it.
    Unknown(String),
    Nothing,
}

impl UserMessage {
    /// Reads a `user` record, apart from its tool results.
    pub(super) fn in_record(record: &Record) -> Self {
        let mut parts: Vec<_> = record.texts().collect();
        if parts.len() > 1 || record.origin.get("kind").word() != "human" {
            parts.retain(|text| !is_notice(text.trim_start()));
        }
        if parts.len() > 1 {
            let is_added = |text: &str| !opening_tag(text).is_some_and(is_unwrapped) && own_words(text).is_empty();
            parts.retain(|text| !is_interrupt(text) && !is_added(text.trim()));
        }
        if !parts.iter().any(|text| text.contains("[Image #")) {
            parts.extend(record.blocks("image").map(|_| "[image]".into()));
        }
        let text = parts.join("\n");
        if record.is_compact_summary.is_true() {
            return Self::Summary(summary(&text));
        }
        Self::in_text(&text, record.origin, record.is_clients())
    }

    pub(super) fn in_text(text: &str, origin: Json, is_meta: bool) -> Self {
        let text = text.trim();
        if text.is_empty() {
            return Self::Nothing;
        }
        // carry's mod holds a message back while it clears the session, and then sends it for the user.
        let is_relayed = origin.get("name").word() == "carry" && origin.get("asUser").is_true();
        let origin = if is_relayed { "human" } else { origin.get("kind").word() };
        if origin == "channel" || origin.is_empty() && channels::is_wrapped(text) {
            return match channels::words_in(text) {
                (words, true) if words.is_empty() => Self::Unknown("channel".to_owned()),
                (words, _) => prompt(PromptKind::Typed, &words),
            };
        }
        let reports = |tag: &str| origin != "human" && tag.ends_with("-notification") && text.contains("<status>");
        if opening_tag(text).is_some_and(|tag| tag == "task-notification" || reports(tag)) {
            return Self::Notification(text.to_owned());
        }
        let message = match Self::unwrap(remove_elements(text, is_added).trim(), origin == "human") {
            Self::Prompt(kind, text) if matches!(origin, "" | "plugin") && is_resume_prompt(&text) => {
                Self::Prompt(kind, text)
            }
            Self::Prompt(..) if !matches!(origin, "" | "human") && !OTHER_ORIGINS.contains(&origin) => {
                Self::Unknown(origin.to_owned())
            }
            Self::Prompt(..) if is_meta || !matches!(origin, "" | "human") => Self::Nothing,
            message => message,
        };
        // Some versions put a warning or a wrapper around a notice.
        let has_notice = || ["<task-notification>", "<teammate-message "].iter().any(|tag| text.contains(tag));
        if matches!(message, Self::Nothing) && has_notice() { Self::Notification(text.to_owned()) } else { message }
    }

    fn unwrap(text: &str, surely_typed: bool) -> Self {
        let body = |name| element(text, name).unwrap_or_default().trim();
        match opening_tag(text) {
            Some(first @ ("command-message" | "command-name")) => {
                let name = body("command-name").trim_start_matches('/');
                let arguments = body("command-args");
                let name = format!("/{name}");
                // The client puts the name first only for the commands that it runs itself.
                let asks = first == "command-message" || REQUEST_COMMANDS.contains(&&*name) && !arguments.is_empty();
                if asks { prompt(PromptKind::Command, &format!("{name} {arguments}")) } else { Self::Nothing }
            }
            Some("bash-input") => Self::Shell(body("bash-input").to_owned()),
            Some("bash-stdout" | "bash-stderr") => {
                Self::ShellOutput(format!("{}\n{}", body("bash-stdout"), body("bash-stderr")))
            }
            Some(tag @ "user-memory-input") => prompt(PromptKind::MidTurn, body(tag)),
            Some(tag @ "background-task-input") => prompt(PromptKind::Typed, body(tag)),
            Some(tag) if is_added(tag) => Self::Nothing,
            _ if is_interrupt(text) => Self::Interrupt,
            _ if text.starts_with(SUMMARY_OPENING) && !surely_typed => Self::Summary(summary(text)),
            _ if is_notice(text) && !surely_typed => Self::Nothing,
            _ => plan(text).unwrap_or_else(|| prompt(PromptKind::Typed, own_words(&fence_pastes(text)))),
        }
    }
}

/// The first of the types of a message's blocks that is not read.
pub(super) fn unknown_block<'a>(mut types: impl Iterator<Item = Json<'a>>) -> Option<&'a str> {
    types.find(|kind| kind.exists() && !matches!(kind.word(), "text" | "image" | "tool_result")).map(Json::word)
}

fn prompt(kind: PromptKind, text: &str) -> UserMessage {
    let text = name_images(&fence_pastes(text));
    if text.trim().is_empty() { UserMessage::Nothing } else { UserMessage::Prompt(kind, text.trim().to_owned()) }
}

/// Puts what the client marks as pasted in fenced blocks.
pub(super) fn fence_pastes(text: &str) -> Cow<'_, str> {
    replace_elements(text, |tag| tag == "pasted_content", |pasted| Prompt::fence(pasted.body))
}

fn is_added(tag: &str) -> bool {
    ADDED_TAGS.contains(&tag) || ["ide_", "local-command-"].iter().any(|start| tag.starts_with(start))
}

/// Whether an element of this name holds something that the user did, or news of background work.
fn is_unwrapped(tag: &str) -> bool {
    matches!(tag, "task-notification" | "teammate-message")
        || tag.starts_with("bash-")
        || tag.starts_with("command-")
        || tag.ends_with("-input")
}

fn is_notice(text: &str) -> bool {
    // A notice that is a whole sentence may also be how someone starts a request of their own.
    NOTICES.iter().any(|notice| if notice.ends_with('.') { text == *notice } else { text.starts_with(notice) })
}

pub(super) fn is_interrupt(text: &str) -> bool {
    text.starts_with("[Request interrupted by user") && text.trim_end().ends_with(']')
}

/// Cuts `text` off before the client's closing `remarks`, if it has any.
pub(super) fn before<'a>(text: &'a str, remarks: &[&str]) -> &'a str {
    text[..remarks.iter().filter_map(|remark| text.rfind(remark)).min().unwrap_or(text.len())].trim()
}

fn plan(text: &str) -> Option<UserMessage> {
    let text = text.strip_prefix(PLAN_OPENING).filter(|rest| rest.starts_with("\n\n"))?;
    let (text, feedback) = text.rsplit_once("\nUser feedback on this plan:").unwrap_or((text, ""));
    let remarks =
        ["If you need specific details from before exiting plan mode", "If this plan can be broken down into"];
    Some(UserMessage::Plan { plan: before(text, &remarks).to_owned(), feedback: feedback.trim().to_owned() })
}

/// A compaction's summary, without the client's framing or the model's preliminary analysis.
fn summary(text: &str) -> String {
    let text = remove_elements(text, |tag| is_added(tag) || tag == "analysis");
    let after_opening = text.strip_prefix(SUMMARY_OPENING).and_then(|rest| rest.split_once('\n'));
    let text = text.split_once("\nSummary:\n").or(after_opening).map_or(&*text, |(_, summary)| summary);
    let remarks = [
        "If you need specific details from before compaction",
        "Please continue the conversation from where",
        "Continue the conversation from where it left off",
        "Recent messages are preserved verbatim",
        "The messages after this summary are",
    ];
    before(element(text, "summary").unwrap_or(text), &remarks).to_owned()
}
