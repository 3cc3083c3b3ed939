//! Reads the sessions of pi: `sessions/<project>/<time>_<id>.jsonl`. Their entries form a tree.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use carry_core::integration::Syntax;
use carry_core::{CallKind, ChangeKind, Host, Locator, Outcome, PromptKind, Result};

use crate::kit::dialogue::Dialogue;
use crate::kit::files::{expand_home, find_files, newest_of_each};
use crate::kit::jsonl::{self, Fields, Json, Lines};
use crate::kit::setup;
use crate::kit::store::Store;
use crate::kit::tags::{leading_element, remove_added};
use crate::kit::text::{number_after, split_exit_code};
use crate::kit::tools::{Tool, Tools};
use crate::kit::typed::own_words_in;

pub(super) const STORE: Store = Store::new(super::ID, roots, discover, read)
    .with_tools(TOOLS)
    .choosing(|found| newest_of_each(found, |locator| locator.path.file_name().map(ToOwned::to_owned)))
    .known_by_record(|record| record.get("type").word() == "session" && record.get("cwd").exists())
    .session_in("PI_SESSION_ID")
    .in_one_file();

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["bash", "powershell"], &["command"]),
        Tool::new(CallKind::Read, &["read"], &["path"]),
        Tool::new(CallKind::Search, &["grep", "find", "ls"], &["pattern", "path"]),
        Tool::edit(ChangeKind::Modified, &["write", "edit"], &["path"]),
        Tool::bookkeeping(&["tool_search"]),
    ],
    &["query", "url", "path"],
);

const BOOKKEEPING: &[&str] =
    &["branch_summary", "custom_message", "label", "model_change", "thinking_level_change", "usage"];

fn roots(host: &Host) -> Vec<PathBuf> {
    chosen_folder(host).into_iter().chain([super::home(host).join("sessions")]).collect()
}

/// The folder for sessions that the user has put in place of the usual one.
pub(super) fn chosen_folder(host: &Host) -> Option<PathBuf> {
    let settings = || setup::settings(&super::home(host).join("settings.json"), Syntax::Json);
    let folder =
        host.path_var("PI_CODING_AGENT_SESSION_DIR").or_else(|| settings()["sessionDir"].as_str().map(Into::into));
    Some(host.path_var("PWD").unwrap_or_default().join(expand_home(host, folder?)))
        .filter(|folder| folder.is_absolute())
}

fn discover(root: &Path) -> Vec<Result<Locator>> {
    find_files(root, 1, &|name| name.ends_with(".jsonl"))
}

fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    let abandoned = if dialogue.is_outlining() { HashSet::new() } else { abandoned_entries(&locator.path)? };
    let mut reader = Reader::default();
    dialogue.each_line(&locator.path, |entry, dialogue| {
        if !abandoned.contains(entry.get("id").word()) || entry.get("type").word() == "session_info" {
            reader.entry(entry, dialogue);
        }
    })
}

/// The ids of the entries that do not lead to the last one. They are on branches that the user has left with `/tree`.
fn abandoned_entries(path: &Path) -> Result<HashSet<String>> {
    // Each entry's id, and the place of its parent. One whose parent is lost follows the entry before it.
    let mut entries: Vec<(String, Option<usize>)> = Vec::new();
    let mut places = HashMap::new();
    Lines::open(path)?.each(|line| {
        let entry: Fields = jsonl::parse(line)?;
        let (id, parent) = (entry.get("id").word(), entry.get("parentId"));
        if !id.is_empty() && entry.get("type").word() != "session" {
            let known = places.get(parent.word()).copied().or(entries.len().checked_sub(1));
            entries.push((id.to_owned(), known.filter(|_| parent.exists())));
            places.insert(id.to_owned(), entries.len() - 1);
        }
        Ok(())
    })?;
    for place in std::iter::successors(entries.len().checked_sub(1), |place| entries[*place].1) {
        places.remove(&entries[place].0);
    }
    Ok(places.into_keys().collect())
}

#[derive(Default)]
struct Reader {
    /// What was typed for the next message, where carry's extension has noted that it is a command.
    command: Option<String>,
    /// The messages to come that another extension has sent.
    not_typed: Vec<String>,
    /// Whether the last message was a result, after which the assistant goes on.
    is_working: bool,
}

impl Reader {
    fn entry(&mut self, entry: &Fields, dialogue: &mut Dialogue) {
        dialogue.at(entry.get("timestamp").time());
        match entry.get("type").word() {
            "session" => {
                dialogue.outline.id = entry.get("id").string();
                dialogue.outline.began_in(&entry.get("cwd").text());
            }
            "message" => self.message(&entry.get("message").fields(), dialogue),
            "compaction" => dialogue.compaction(&entry.get("summary").text()),
            "session_info" => dialogue.outline.title = entry.get("name").string(),
            // The client takes a failed answer out of the context before it tries again.
            "context_edit" => dialogue.retries(0),
            "custom" => match (entry.get("customType").word(), entry.get("data").get("text").string()) {
                ("carry-command", text) => self.command = text,
                ("carry-not-typed", text) => self.not_typed.extend(text),
                _ => {}
            },
            other if BOOKKEEPING.contains(&other) => {}
            other => dialogue.transcript.skip_unknown(other),
        }
    }

    fn message(&mut self, message: &Fields, dialogue: &mut Dialogue) {
        let (role, content) = (message.get("role").word(), message.get("content"));
        match role {
            "user" => self.user(content, dialogue),
            "assistant" => assistant(message, dialogue),
            "toolResult" => result(message, dialogue),
            "bashExecution" => {
                let exit = message.get("exitCode").number().map_or(Outcome::Interrupted, Outcome::of_exit);
                dialogue.user_command("", &message.get("command").text());
                dialogue.result("", exit, &message.get("output").text());
            }
            "system" | "custom" | "hookMessage" => return,
            other => dialogue.set_aside(other),
        }
        self.is_working = role == "toolResult";
    }

    fn user(&mut self, content: Json, dialogue: &mut Dialogue) {
        let texts = dialogue.user_texts(content);
        let first = texts.first().map_or("", String::as_str);
        if let Some(at) = self.not_typed.iter().position(|text| text == first) {
            self.not_typed.drain(..=at);
        } else if let Some(typed) = self.command.take() {
            dialogue.prompt(PromptKind::Command, &typed);
        } else if let Some(skill) = leading_element(first).filter(|_| first.starts_with("<skill name=\"")) {
            dialogue.command(&format!("skill:{}", first.split('"').nth(1).unwrap_or_default()), skill.rest);
        } else {
            // A file that is named with `@` on the command line is put before the words.
            let is_attached = first.starts_with("<file name=\"");
            let texts = Vec::from_iter(texts.iter().map(|text| remove_added(text, |tag| is_attached && tag == "file")));
            dialogue
                .prompt(if self.is_working { PromptKind::MidTurn } else { PromptKind::Typed }, &own_words_in(&texts));
        }
    }
}

fn assistant(message: &Fields, dialogue: &mut Dialogue) {
    dialogue.assistant_blocks(message.get("content"));
    let error = message.get("errorMessage").text();
    match message.get("stopReason").word() {
        "error" => dialogue.fail(&error, number_after(&error, "").and_then(|status| status.try_into().ok())),
        "aborted" => dialogue.interrupt(),
        _ => dialogue.answered_by(message.get("model").string(), message.get("usage").get("totalTokens").number()),
    }
    if message.get("stopReason").word() == "length" {
        dialogue.ran_out_of_tokens();
    }
}

fn result(message: &Fields, dialogue: &mut Dialogue) {
    // A script of the tool `codemode` calls other tools, and only their arguments and statuses are kept.
    for call in message.get("nestedCalls").get("calls").items() {
        dialogue.call("", call.get("name").word(), call.get("arguments"));
        let outcome = match call.get("status").word() {
            "ok" => Outcome::Succeeded,
            "error" => Outcome::Failed(None),
            _ => Outcome::Unknown,
        };
        dialogue.result("", outcome, &call.get("error").text());
    }
    let text = message.get("content").content();
    let (outcome, output) = match split_exit_code(&text, "Command exited with code ") {
        _ if !message.get("isError").is_true() => (Outcome::Succeeded, &*text),
        _ if text.ends_with("Command aborted") || text.ends_with("Operation aborted") => (Outcome::Interrupted, &*text),
        (output, code) => (Outcome::Failed(code), output),
    };
    dialogue.result(message.get("toolCallId").word(), outcome, output);
}
