//! Tells the user's words from what the client makes of them.

use carry_core::{Prompt, PromptKind};

use super::message::Message;
use super::templates::Templates;
use crate::kit::tags::remove_elements;
use crate::kit::typed::own_words_in;

/// What the user typed in a message, if anything.
pub(super) fn prompt(message: &Message, headless: bool, templates: &Templates) -> Option<Prompt> {
    if message.kind != "user" {
        return None;
    }
    if let Some(subtask) = message.parts.iter().find(|part| part.r#type.word() == "subtask") {
        return command(subtask.command.word(), review_subject(&subtask.prompt.text()));
    }
    // carry's plugin notes the call beside the text that a command stands for.
    if let Some(call) = message.parts.iter().map(|part| part.metadata.get("carry")).find(|call| call.exists()) {
        return command(&call.get("command").text(), &call.get("arguments").text());
    }
    let texts = message.parts.iter().filter(|part| part.is_own_text()).map(|part| part.text).chain([message.data.text]);
    // Plugins that do not mark their text as synthetic often put it in this tag.
    let texts = texts.map(|text| remove_elements(&text.text(), |tag| tag == "system-reminder").trim().to_owned());
    let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
    let own = own_words_in(&texts);
    // A template may itself have the shape of a plugin's text, or a plugin may have put its text before one.
    let call_in = |text: &str| {
        expanded_command(text).or_else(|| templates.call_in(text).and_then(|(name, words)| command(name, &words)))
    };
    let whole = texts.join("\n");
    if let Some(command) = (own != whole).then(|| call_in(&own)).flatten().or_else(|| call_in(&whole)) {
        return Some(command);
    }
    // Version 2 does not mark `opencode run`, but only its prompts come with `files` and without `agents`.
    let is_argument = headless || message.data.files.exists() && !message.data.agents.exists();
    let mut text = if is_argument { unquote(&own) } else { own };
    let attached = message.data.files.items().into_iter().map(|file| file.get("mime"));
    let has_image = attached.chain(message.parts.iter().map(|part| part.mime)).any(|m| m.word().starts_with("image"));
    if has_image && !text.contains("[Image ") {
        text = format!("{text} [image]").trim_start().to_owned();
    }
    (!text.is_empty()).then(|| Prompt::new(PromptKind::Typed, text))
}

/// The client stores a command as the text that it stands for. This gives back the call of a skill, a built-in
/// command or carry's own.
fn expanded_command(text: &str) -> Option<Prompt> {
    if text.starts_with("[carry compact-all]") {
        return command("compact-all", "");
    }
    if text
        .starts_with("You are a code reviewer. Your job is to review code changes and provide actionable feedback.\n")
    {
        return command("review", review_subject(text));
    }
    if text.starts_with("Create or update `AGENTS.md` for this repository.\n") {
        let (focus, _) = text.split_once("(honor these):")?.1.split_once("\n\n## How to investigate")?;
        return command("init", focus);
    }
    let (folder, rest) = text.rsplit_once("\n\nBase directory for this skill: ")?.1.split_once('\n')?;
    let (_, arguments) = rest.split_once("are relative to this base directory.")?;
    command(folder.rsplit(['/', '\\']).next()?, arguments)
}

/// The arguments within the text of `/review`.
fn review_subject(text: &str) -> &str {
    text.lines().find_map(|line| line.strip_prefix("Input: ")).unwrap_or_default()
}

fn command(name: &str, arguments: &str) -> Option<Prompt> {
    (!name.is_empty()).then(|| Prompt::new(PromptKind::Command, format!("/{name} {}", arguments.trim()).trim_end()))
}

/// `opencode run` puts quotes around an argument that has a space in it.
fn unquote(text: &str) -> String {
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let is_one = |inner: &&str| inner.matches('"').count() == inner.matches("\\\"").count();
    inner.filter(is_one).map_or_else(|| text.to_owned(), |inner| inner.replace("\\\"", "\""))
}
