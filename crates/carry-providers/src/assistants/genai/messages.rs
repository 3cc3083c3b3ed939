//! Tells the user's words from all else that the clients write in the user's role.

use std::borrow::Cow;

use carry_core::PromptKind;

use super::Parts;
use crate::kit::tags::{element, remove_elements};
use crate::kit::typed::own_words_in;

const ADDED_TAGS: &[&str] = &["hook_context", "session_context", "system-reminder", "task-notification"];

/// Openings of the parts that the clients write.
const NOTICES: &[&str] = &[
    "<qwen:",
    "Background execution update:\n",
    "Here is a summary of changes in the user's editor context",
    "Here is the user's editor context",
    "System: Please continue.",
    "System: Potential loop detected",
    "This is the Gemini CLI. We are setting up the context",
    "This is the Qwen Code. We are setting up the context",
    "[System: You ",
];

/// What follows one of these is the content of what the user named with `@`.
const ATTACHMENTS: &[&str] =
    &["--- Content from referenced files ---", "--- Content from referenced MCP resources ---"];

const SHELL_OPENING: &str = "I ran the following shell command:\n```sh\n";
const SHELL_RESULT: &str = "\n```\n\nThis produced the following result:\n```\n";

/// What a message in the user's role really is, apart from its tool results.
#[derive(PartialEq)]
pub(crate) enum UserMessage {
    Prompt(PromptKind, String),
    /// `!command`.
    Shell {
        command: String,
        output: String,
    },
    Nothing,
}

impl UserMessage {
    /// What the user typed in a message.
    pub(crate) fn in_parts(parts: &Parts) -> Self {
        Self::in_first_parts(parts, parts.items.len())
    }

    /// What the user typed in the first `count` parts of a message.
    pub(crate) fn in_first_parts(parts: &Parts, count: usize) -> Self {
        // Gemini CLI writes a compression's summary as a prompt, which its reader knows by the reply that follows.
        let is_summary = |piece: &String| piece.contains("<state_snapshot>");
        Self::read(
            parts,
            count,
            |pieces| if pieces.iter().any(is_summary) { pieces.join("\n") } else { own_words_in(pieces) },
        )
    }

    /// What the model was asked in a message, whoever worded it. A command's expansion is read in this way.
    pub(crate) fn as_sent(parts: &Parts) -> Self {
        Self::read(parts, parts.items.len(), |pieces| pieces.join("\n"))
    }

    fn read(parts: &Parts, count: usize, join: impl Fn(&[String]) -> String) -> Self {
        let has_results = parts.results().next().is_some();
        let pieces = parts.items.iter().take(count).map(|part| match part.inline_data.mime_type.word() {
            kind if kind.starts_with("image/") && !has_results => "[image]".into(),
            _ => part.text.text(),
        });
        let mut typed = Vec::new();
        let mut steering = Vec::new();
        for piece in std::iter::once(Cow::Borrowed(&*parts.text)).chain(pieces) {
            if let Some(shell) = Self::shell(&piece) {
                return shell;
            }
            let attachment = ATTACHMENTS.iter().filter_map(|opening| start_of_line(&piece, opening)).min();
            let text = remove_elements(&piece[..attachment.unwrap_or(piece.len())], |tag| ADDED_TAGS.contains(&tag));
            let text = text.trim();
            match mid_turn(text) {
                Some(words) => steering.push(words.trim().to_owned()),
                // Text beside a result is the tool's own.
                None if has_results || text.is_empty() || NOTICES.iter().any(|notice| text.starts_with(notice)) => {}
                None => typed.push(text.to_owned()),
            }
            if attachment.is_some() {
                break;
            }
        }
        let kind = if typed.is_empty() { PromptKind::MidTurn } else { PromptKind::Typed };
        typed.extend(steering);
        let text = join(&typed);
        if text.is_empty() { Self::Nothing } else { Self::Prompt(kind, text) }
    }

    fn shell(text: &str) -> Option<Self> {
        let (command, output) = text.strip_prefix(SHELL_OPENING)?.split_once(SHELL_RESULT)?;
        let unescape = |text: &str| text.replace(r"\`", "`").replace(r"\\", r"\");
        Some(Self::Shell { command: unescape(command), output: unescape(output.trim_end_matches("\n```")) })
    }

    pub(crate) fn into_text(self) -> Option<String> {
        match self {
            Self::Prompt(_, text) => Some(text),
            _ => None,
        }
    }
}

fn start_of_line(text: &str, opening: &str) -> Option<usize> {
    text.find(opening).filter(|at| *at == 0 || text[..*at].ends_with('\n'))
}

/// The words in the wrapping that the clients put around what is typed while the assistant works.
fn mid_turn(text: &str) -> Option<&str> {
    let is_hint = text.starts_with("User steering update:\n") || text.starts_with("User hints:\n");
    let hint = is_hint.then(|| element(text, "user_input")).flatten();
    hint.or_else(|| text.strip_prefix("[User message received during tool execution]:"))
}

/// A compression's summary, without the model's preliminary notes or the client's instructions.
pub(crate) fn summary(text: &str) -> String {
    let text = remove_elements(text, |tag| matches!(tag, "scratchpad" | "analysis"));
    element(&text, "state_snapshot").unwrap_or(&text).trim().to_owned()
}
