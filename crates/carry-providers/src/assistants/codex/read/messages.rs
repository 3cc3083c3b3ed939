//! Takes the client's wrapping off what the user and the assistant said.

use carry_core::{EventKind, Prompt, PromptKind};

use super::record::Payload;
use super::{imports, voice};
use crate::kit::jsonl::Json;
use crate::kit::tags::{Element, element, leading_element, opening_tag, remove_elements, replace_elements};
use crate::kit::text::name_images;
use crate::kit::typed::{own_answer, own_words, own_words_in};

/// Tags that the client, an editor or a wrapper app adds to a message, beyond those that [`is_added`] knows by form.
const ADDED_TAGS: &[&str] = &[
    "INSTRUCTIONS",
    "bash-input",
    "bash-stderr",
    "bash-stdout",
    "codex_delegation",
    "codex_internal_context",
    "collaboration_mode",
    "environment_context",
    "heartbeat",
    "hook_prompt",
    "recommended_plugins",
    "skill",
    "subagent_notification",
    "system-reminder",
    "system_instruction",
    "turn_aborted",
    "user_action",
    "user_instructions",
    "user_shell_command",
];

/// Openings of the untagged messages that the client writes in the user's role.
const NOTICES: &[&str] = &[
    "# AGENTS.md instructions",
    "Another language model",
    "Warning: ",
    "You were originally given instructions from a user",
];

/// The lines that open a message in which the client hands over an approved plan.
const PLAN_OPENINGS: &[&str] = &["PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below"];

/// The types of the parts of a message from the user.
const PARTS: &[&str] = &["", "image", "input_image", "input_text", "local_image", "mention", "skill", "text"];

/// The headings under which the apps list what the user attached, as lines of the form `## name: path`.
const ATTACHMENTS: &[&str] = &["Files mentioned by the user:", "Files pasted by the user:"];

fn is_added(element: &Element) -> bool {
    let tag = element.name;
    ADDED_TAGS.contains(&tag)
        || ["ide_", "local-command-", "command-"].iter().any(|start| tag.starts_with(start))
        || tag.ends_with("-context")
}

/// What an event says that the user sent.
pub(super) fn in_event(event: &Payload) -> Vec<EventKind> {
    if let Some(words) = handed_over(event) {
        return sent(&words, 0);
    }
    let images = event.images.items().len() + event.local_images.items().len();
    let parts: Vec<_> = event.content.items().into_iter().map(Json::content).collect();
    let text = if parts.len() > 1 { own_words_in(&parts).into() } else { event.message.or(event.content).content() };
    let mut events = sent(&text, images);
    if let [EventKind::Prompt(prompt)] = &mut events[..]
        && calls_skill(&prompt.text, event.content)
    {
        prompt.kind = PromptKind::Command;
    }
    events
}

/// The user's words in an event, if the voice model handed them over.
pub(super) fn handed_over(event: &Payload) -> Option<String> {
    voice::handed_over(&event.message.or(event.content).content())
}

/// The kind of a part of the user's message that is not read, in an event or in the model's copy.
pub(super) fn unknown_part<'a>(message: &Payload<'a>) -> Option<&'a str> {
    let mut types = message.content.items().into_iter().map(|part| part.get("type").word());
    let mut labels = message.labels.get("content_item_kinds").items().into_iter().map(Json::word);
    types.find(|kind| !PARTS.contains(kind)).or_else(|| {
        labels.find(|label| label.strip_prefix("user.").is_some_and(|kind| !matches!(kind, "text" | "image" | "goal")))
    })
}

/// Whether `text` opens with the `$name` of a skill among the message's `parts`. The skill's text comes separately.
fn calls_skill(text: &str, parts: Json) -> bool {
    text.split_whitespace().next().and_then(|word| word.strip_prefix('$')).is_some_and(|name| {
        parts.items().iter().any(|part| part.get("type").word() == "skill" && part.get("name").word() == name)
    })
}

/// What the user sent, according to the copy that the model got. The client also writes its own text in that role.
pub(super) fn in_copy(message: &Payload) -> Vec<EventKind> {
    let labels = message.labels.get("content_item_kinds").items();
    if !labels.is_empty() && labels.iter().all(|label| label.word() != "user.text") {
        return Vec::new();
    }
    // Instructions can be long, so they are turned away before they are decoded.
    let is_own = |part: &Json| {
        let text = part.get("text").word();
        !(text.starts_with('<') || NOTICES.iter().any(|notice| text.starts_with(notice)))
    };
    let parts: Vec<_> = message.content.items().into_iter().filter(is_own).map(Json::content).collect();
    sent(&own_words_in(&parts), 0)
}

fn sent(text: &str, images: usize) -> Vec<EventKind> {
    let mut text = text.trim();
    if let Some(replies) = element(text, "send_user_message_question_reply") {
        let replies = Json::of(replies).items().into_iter();
        return replies.map(|reply| answer(&reply.get("question").text(), &reply.get("answer").content())).collect();
    }
    if text.starts_with(NOTICES[0]) {
        text = text.find("<INSTRUCTIONS>").map_or("", |start| &text[start..]);
    }
    // The client adds its elements only at the start. The same tag further on is something that the user quotes.
    while let Some(added) = leading_element(text).filter(is_added) {
        text = added.rest.trim_start();
    }
    if let Some((header, body)) = text.split_once("\n\n").filter(|_| text.starts_with("Automation: ")) {
        text = if header.contains("\nAutomation ID: ") { body } else { text };
    }
    let text = request(own_words(text));
    if PLAN_OPENINGS.iter().any(|opening| text.starts_with(opening)) {
        return vec![EventKind::Plan(text.split_once('\n').map_or("", |(_, plan)| plan).trim().to_owned())];
    }
    let mut text = name_images(&text);
    if images > 0 && !text.contains("[image]") {
        text = format!("{}{text}", "[image] ".repeat(images));
    }
    Vec::from_iter((!text.is_empty()).then(|| EventKind::Prompt(Prompt::new(PromptKind::Typed, text.trim_end()))))
}

pub(super) fn answer(question: &str, words: &str) -> EventKind {
    EventKind::Prompt(Prompt::new(PromptKind::Answer(question.to_owned()), own_answer(words)))
}

/// The request, with its files and any comments on a diff or a page, out of the sections of context that editors put
/// before it.
fn request(text: &str) -> String {
    let headings = ["## My request for Codex:", "## My request:"];
    let split = headings.iter().find_map(|heading| text.rsplit_once(heading)).filter(|_| text.starts_with('#'));
    let Some((context, request)) = split else { return text.to_owned() };
    let comments = context.split("\nComment:").skip(1).map(|comment| comment.split("\n#").next().unwrap_or_default());
    let mut parts: Vec<_> = comments.chain([request]).map(str::trim).filter(|part| !part.is_empty()).collect();
    if parts.is_empty() {
        // Nothing but an attachment or a selection was sent.
        return Prompt::fence(context);
    }
    parts.dedup();
    let files = attached_files(context).into_iter().map(|path| format!("\n[attached: {path}]"));
    parts.join("\n\n") + &files.collect::<String>()
}

/// A long paste is saved as a file too, so a request may make no sense without these.
fn attached_files(context: &str) -> Vec<&str> {
    let (mut files, mut is_listing) = (Vec::new(), false);
    for line in context.lines().map(str::trim_end) {
        if let Some(heading) = line.strip_prefix("# ") {
            is_listing = ATTACHMENTS.contains(&heading);
        } else if is_listing && line.starts_with("## ") {
            files.extend(line.rsplit_once(": ").map(|(_, path)| path));
        }
    }
    files
}

/// A reply as the user saw it.
pub(super) fn reply(text: &str) -> String {
    if matches!(text.trim(), "Compact task completed" | imports::END) {
        return String::new();
    }
    // A scheduled check ends with a status for the app, whose message is all that the user sees of it.
    let in_attribute = || text.split_once(" message=\"")?.1.split('"').next();
    let is_status = opening_tag(text.trim_start()) == Some("heartbeat");
    let text = if is_status { element(text, "message").or_else(in_attribute).unwrap_or_default() } else { text };
    let text = remove_elements(text, |tag| matches!(tag, "oai-mem-citation" | "heartbeat"));
    let text = replace_elements(&text, |tag| tag == "proposed_plan", |plan| plan.body.to_owned());
    let text = without_spans(&text, "\u{e200}", "\u{e201}");
    let text = without_spans(&text, "[external_agent_tool_call", "[/external_agent_tool_call]");
    let text = without_spans(&text, "[external_agent_tool_result", "[/external_agent_tool_result]");
    text.lines().filter_map(without_directives).collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn without_spans(text: &str, start: &str, end: &str) -> String {
    let mut pieces = text.split(start);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |kept, piece| kept + piece.split_once(end).map_or(piece, |(_, rest)| rest))
}

/// A line such as `::git-commit{cwd="…"}` draws a button in the app. Only a review comment's has text to keep.
fn without_directives(line: &str) -> Option<&str> {
    let is_directive = |at: &usize| {
        let name = line[at + 2..].split_once('{').map(|(name, _)| name).unwrap_or_default();
        let starts_word = *at == 0 || line[..*at].ends_with(' ') && name.contains('-');
        starts_word && !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
    };
    let candidates = line.trim_end().ends_with('}').then(|| line.match_indices("::").map(|(at, _)| at).take(16));
    match candidates.into_iter().flatten().find(is_directive) {
        None => Some(line),
        Some(0) => line.split_once(" body=\"").and_then(|(_, rest)| rest.split("\" file=").next()),
        Some(at) => Some(line[..at].trim_end()),
    }
}

/// A compaction's summary, without the line that introduces it.
pub(super) fn summary(message: &str) -> &str {
    let introduced = message.split_once('\n').filter(|(first, _)| first.starts_with(NOTICES[1]));
    introduced.map_or(message, |(_, summary)| summary).trim()
}

/// The request that `/goal` made.
pub(super) fn goal(event: &Payload) -> Option<EventKind> {
    Some(EventKind::Prompt(Prompt::new(PromptKind::Typed, event.goal.get("objective").string()?)))
}

/// The request that `/review` made.
pub(super) fn review(event: &Payload) -> EventKind {
    EventKind::Prompt(Prompt::new(PromptKind::Command, format!("/review {}", event.user_facing_hint.text()).trim_end()))
}
