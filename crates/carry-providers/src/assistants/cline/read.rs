//! Reads the sessions of Cline: `sessions/<id>/<id>.messages.json`, beside `<id>.json` and its subagents' messages.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use carry_core::{CallKind, ChangeKind, Host, Locator, Outcome, PromptKind, Result, Timestamp};

use super::LABEL;
use crate::kit::dialogue::Dialogue;
use crate::kit::files::{changing_with, files_in, find_in_each, name_of, side_file, starts_with_all};
use crate::kit::jsonl::{Fields, Json};
use crate::kit::store::Store;
use crate::kit::tags::{leading_element, remove_added};
use crate::kit::text::number_after;
use crate::kit::tools::{Tool, Tools};

const MESSAGES: &str = ".messages.json";

pub(super) const STORE: Store =
    Store::new(super::ID, |host| vec![super::sessions_folder(host)], discover, read).with_tools(TOOLS).known_by_file(
        |file| starts_with_all(&file.path, &["\"updated_at\"", "\"agent\"", "\"messages\""]).then_some(file),
    );

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["run_commands"], &["command"]),
        Tool::new(CallKind::Read, &["read_files"], &["path"]),
        Tool::new(CallKind::Search, &["search_codebase"], &["query"]),
        Tool::new(CallKind::Web, &["fetch_web_content"], &["url"]),
        Tool::edit(ChangeKind::Modified, &["editor"], &["path"]),
        Tool::patch(&["apply_patch"], &["input"]),
        Tool::new(CallKind::Agent, &["spawn_agent", "team_run_task"], &["task"]),
        Tool::new(CallKind::Question, &["ask_question", "ask_followup_question"], &["question"]),
        Tool::bookkeeping(&["team_*", "skills", "submit_and_exit", "switch_to_act_mode"]),
    ],
    &["query", "url", "task"],
);

/// The tools that take a list and answer with one, and their list's name. Each item counts as a call.
const BATCHES: [(&str, &str); 4] = [
    ("run_commands", "commands"),
    ("read_files", "files"),
    ("search_codebase", "queries"),
    ("fetch_web_content", "requests"),
];

fn discover(root: &Path) -> Vec<Result<Locator>> {
    let found = find_in_each(root, 1, &|session| session.join(name_of(session) + MESSAGES));
    changing_with(changing_with(found, |file| beside(file, ".json")), |file| beside(file, ".compaction.json"))
}

/// The session's other file with this `ending`.
fn beside(messages: &Path, ending: &str) -> PathBuf {
    messages.with_file_name(name_of(messages).trim_end_matches(MESSAGES).to_owned() + ending)
}

fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    let manifest = side_file(&beside(&locator.path, ".json"));
    let (manifest, outline) = (Json::of(&manifest).fields(), &mut dialogue.outline);
    outline.began_in(&manifest.get("cwd").text());
    outline.title = manifest.get("metadata").get("title").string();
    outline.branch = manifest.get("metadata").at(&["git", "branch"]).string();
    outline.headless = manifest.get("interactive").raw() == "false";
    // A compaction leaves the messages as they are, and is stored apart.
    let compaction = side_file(&beside(&locator.path, ".compaction.json"));
    let compaction = Json::of(&compaction);
    let compacted_after = compaction.get("source_message_count").number::<usize>();
    let mut subagents = if dialogue.is_outlining() { Vec::new() } else { subagents(&locator.path) };

    dialogue.document(&locator.path, LABEL, |document, dialogue| {
        dialogue.outline.id = document.get("sessionId").string();
        let mut reader = Reader::default();
        for (at, message) in document.get("messages").items().into_iter().map(Json::fields).enumerate() {
            let time = message.get("ts").time();
            while let Some((_, file)) = subagents.pop_if(|(began, _)| Some(*began) <= time) {
                read_subagent(&file, dialogue);
            }
            dialogue.at(time);
            reader.message(&message, dialogue);
            if compacted_after == Some(at + 1) {
                let first = compaction.get("messages").items().into_iter().next().unwrap_or_default();
                dialogue.compaction(&first.at(&["metadata", "summary"]).text());
            }
        }
        for (_, file) in subagents.iter().rev() {
            read_subagent(file, dialogue);
        }
    })
}

/// The files of a session's subagents and teammates, each with the time of its last message, newest first.
fn subagents(messages: &Path) -> Vec<(Timestamp, PathBuf)> {
    let own = messages.parent().filter(|folder| name_of(folder) + MESSAGES == name_of(messages));
    let others =
        own.into_iter().flat_map(files_in).filter(|file| file != messages && name_of(file).ends_with(MESSAGES));
    let last = |file: &Path| Json::of(&side_file(file)).get("messages").items().last()?.get("ts").time();
    let mut files = Vec::from_iter(others.filter_map(|file| Some((last(&file)?, file))));
    files.sort_by(|a, b| b.cmp(a));
    files
}

fn read_subagent(file: &Path, dialogue: &mut Dialogue) {
    dialogue.subagent(&name_of(file), |dialogue| {
        let mut reader = Reader::default();
        for message in Json::of(&side_file(file)).get("messages").items() {
            reader.message(&message.fields(), dialogue);
        }
    });
}

#[derive(Default)]
struct Reader {
    /// How many calls each batch that awaits its result has become.
    batches: HashMap<String, usize>,
}

impl Reader {
    fn message(&mut self, message: &Fields, dialogue: &mut Dialogue) {
        let (content, metadata) = (message.get("content"), message.get("metadata"));
        match (message.get("role").word(), metadata.get("displayRole").word()) {
            (_, "error") => dialogue.fail(&content.content(), None),
            (_, "system" | "status") if metadata.get("kind").word() != "compaction" => {
                if let Some(summary) = metadata.get("summary").string() {
                    dialogue.compaction(&summary);
                }
            }
            ("assistant", _) => {
                for block in content.items().into_iter().map(Json::fields) {
                    self.assistant_block(&block, dialogue);
                }
                let tokens = message.get("metrics").get("inputTokens").number();
                dialogue.answered_by(message.get("modelInfo").get("id").string(), tokens);
            }
            ("user", _) => {
                for block in content.items().into_iter().filter(|block| block.get("type").word() == "tool_result") {
                    self.result(&block.fields(), dialogue);
                }
                let texts = dialogue.user_texts(content);
                user(&texts.join("\n"), dialogue);
            }
            (other, _) => dialogue.transcript.skip_unknown(other),
        }
    }

    fn assistant_block(&mut self, block: &Fields, dialogue: &mut Dialogue) {
        let (id, tool, input) = (block.get("id").word(), block.get("name").word(), block.get("input"));
        if let Some((_, list)) = BATCHES.iter().find(|(name, _)| *name == tool) {
            // The client also takes the list alone, or one item in its place.
            let list = input.get(list).or(input).embedded();
            let items = Some(Json::of(&list).items()).filter(|items| !items.is_empty());
            let items = items.unwrap_or_else(|| vec![input.first_of(&BATCHES.map(|(_, list)| list)).or(input)]);
            for item in &items {
                let arguments = Vec::from_iter(item.get("args").items().into_iter().map(Json::text)).join(" ");
                let subject =
                    |name: &str| Some(format!("{} {arguments}", item.get(name).or(*item).text()).trim().to_owned());
                dialogue.call_with(id, tool, &subject);
            }
            self.batches.insert(id.to_owned(), items.len());
        } else if tool == "apply_patch" && input.is_string() {
            dialogue.call_with(id, tool, &|_: &str| input.string());
        } else if tool == "submit_and_exit" {
            dialogue.reply(&input.get("summary").text());
        } else {
            dialogue.assistant_block(block);
        }
    }

    fn result(&mut self, block: &Fields, dialogue: &mut Dialogue) {
        let (id, content) = (block.get("tool_use_id").word(), block.get("content"));
        let is_error = block.get("is_error").is_true();
        if dialogue.kind_of(id) == Some(CallKind::Question) && !is_error {
            return dialogue.answered(id, &content.content());
        }
        let source = content.embedded();
        let (whole, items) = (Json::of(&source), Json::of(&source).items());
        for at in 0..self.batches.remove(id).unwrap_or(1) {
            let item = items.get(at).copied().unwrap_or(whole).fields();
            let (error, output) = (item.get("error").text(), item.get("result").content());
            let outcome = match item.get("success").raw() {
                _ if error.contains("rejected by the user") => Outcome::Rejected,
                _ if error.ends_with("was aborted") => Outcome::Interrupted,
                success if success == "false" || is_error || (success.is_empty() && !error.is_empty()) => {
                    Outcome::Failed(number_after(&error, "exited with code"))
                }
                _ => Outcome::Succeeded,
            };
            if output.starts_with("File created") {
                dialogue.changes_as(id, ChangeKind::Created);
            }
            let output = output.strip_prefix(&format!("[{error}]")).unwrap_or(&output).replacen("[stderr]\n", "", 1);
            let texts = [output.trim(), &error, &content.content()];
            let text =
                texts.into_iter().take(if item.get("success").exists() { 2 } else { 3 }).find(|text| !text.is_empty());
            dialogue.result(id, outcome, text.filter(|_| outcome != Outcome::Rejected).unwrap_or_default());
            if outcome == Outcome::Interrupted {
                return dialogue.interrupt();
            }
        }
    }
}

/// What the user types is wrapped. The client's own nudges are not, and nor is what other programs send.
fn user(text: &str, dialogue: &mut Dialogue) {
    let own = |text: &str| remove_added(text, |tag| matches!(tag, "mode_notice" | "file_content"));
    let text = own(text);
    let text = text.trim();
    // The user's own text may hold the closing tag.
    let wrapped =
        text.strip_prefix("<user_input").and_then(|rest| rest.split_once('>')?.1.rsplit_once("</user_input>"));
    let words = wrapped.map_or(text.to_owned(), |(words, rest)| own(words) + &own(rest));
    match leading_element(words.trim()).filter(|element| element.name == "user_command") {
        Some(command) => dialogue.command(words.split('"').nth(1).unwrap_or_default(), command.rest),
        None if wrapped.is_none() && text.starts_with("[SYSTEM") => {}
        None => dialogue.prompt(PromptKind::Typed, &words),
    }
}
