//! Reads the sessions of Factory Droid: `sessions/<project>/<id>.jsonl`, each beside its `<id>.settings.json`.
//!
//! A compaction may begin a new session, which names the old one as its `parent`. The two are read as one.

use std::path::{Path, PathBuf};

use carry_core::{CallKind, ChangeKind, Host, Locator, Outcome, PromptKind, Result, Session, Timestamp};

use super::background;
use crate::kit::dialogue::Dialogue;
use crate::kit::files::{find_files, newest_of_each, plain_name, side_file};
use crate::kit::jsonl::{self, Fields, Json, search_head};
use crate::kit::store::Store;
use crate::kit::tags::remove_added;
use crate::kit::text::{number_after, split_exit_code};
use crate::kit::tools::{Tool, Tools, todo_list};
use crate::kit::typed::own_words_in;

pub(super) const STORE: Store = Store::new(super::ID, |host| vec![super::home(host).join("sessions")], discover, read)
    .with_tools(TOOLS)
    .known_by_record(|record| record.get("type").word() == "session_start" && record.get("id").exists())
    .going_on_by(goes_on_as);

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["Execute"], &["command"]),
        Tool::new(CallKind::Read, &["Read"], &["file_path"]),
        Tool::list(CallKind::Search, &["Grep", "Glob", "LS"], &["pattern", "patterns", "directory_path"]),
        Tool::edit(ChangeKind::Created, &["Create"], &["file_path"]),
        Tool::edit(ChangeKind::Modified, &["Edit", "MultiEdit"], &["file_path"]),
        Tool::patch(&["ApplyPatch"], &["input", "patch"]),
        Tool::new(CallKind::Web, &["WebSearch", "FetchUrl"], &["query", "url"]),
        Tool::new(CallKind::Agent, &["Task"], &["description"]),
        Tool::new(CallKind::Question, &["AskUser"], &["questionnaire"]),
        Tool::bookkeeping(&["TodoWrite", "ToolSearch", "Skill", "ExitSpecMode", "TaskOutput", "TaskStop"]),
    ],
    &["query", "url", "file_path"],
);

/// So many compactions are followed back.
const MOST_PARENTS: usize = 64;

fn discover(root: &Path) -> Vec<Result<Locator>> {
    let found = find_files(root, 1, &|name| name.ends_with(".jsonl"));
    newest_of_each(found, |locator| locator.path.file_name().map(ToOwned::to_owned))
}

/// Whether `droid exec` ran the session in `file`.
pub(super) fn is_scripted(file: &Path) -> bool {
    let settings = side_file(&file.with_extension("settings.json"));
    Json::of(&settings).get("tags").items().iter().any(|tag| tag.get("name").word() == "exec")
}

/// The file of the session that the one in `file` was compacted from, and when that was.
fn parent_of(file: &Path) -> Option<(PathBuf, Timestamp)> {
    let (mut parent, mut time) = (None, None);
    let search = search_head(file, |line| {
        let record: Fields = jsonl::parse(line)?;
        let is_header = record.get("type").word() == "session_start";
        if is_header {
            parent = plain_name(record.get("parent").word()).map(|id| file.with_file_name(format!("{id}.jsonl")));
        } else if record.get("type").word() == "compaction_state" {
            time = record.get("timestamp").time();
        }
        Ok(!is_header || parent.is_none())
    });
    search.ok().and(parent.filter(|parent| parent.is_file()).zip(time))
}

fn goes_on_as(older: &Session, newer: &Session) -> bool {
    parent_of(&newer.locator.path).is_some_and(|(file, time)| file == older.locator.path && older.updated <= time)
}

fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    let mut files = vec![(locator.path.clone(), None)];
    while let Some((parent, compacted)) = parent_of(&files[files.len() - 1].0)
        && files.len() < MOST_PARENTS
        && files.iter().all(|(known, _)| *known != parent)
    {
        files.push((parent, Some(compacted)));
    }
    let mut reader = Reader::default();
    for (file, compacted) in files.iter().rev() {
        // The old session can be resumed, and what is said there then is no part of the new one.
        let mut is_past = false;
        dialogue.each_line(file, |record, dialogue| {
            is_past |= compacted.is_some_and(|compacted| record.get("timestamp").time() > Some(compacted));
            if !is_past {
                reader.record(record, dialogue);
            }
        })?;
    }
    let settings = side_file(&locator.path.with_extension("settings.json"));
    dialogue.answered_by(None, Json::of(&settings).at(&["lastCallTokenUsage", "inputTokens"]).number());
    dialogue.outline.headless = files.iter().any(|(file, _)| is_scripted(file));
    Ok(())
}

#[derive(Default)]
struct Reader {
    /// What the client last showed the user in this turn. That is where the words of an error are.
    notice: String,
    /// The plan that awaits the user's approval, with the id of its call.
    plan: Option<(String, String)>,
}

impl Reader {
    fn record(&mut self, record: &Fields, dialogue: &mut Dialogue) {
        dialogue.at(record.get("timestamp").time());
        match record.get("type").word() {
            "session_start" => {
                let title = record.first_of(&["sessionTitle", "title"]).string().filter(|title| title != "New Session");
                dialogue.outline.title = title.or(dialogue.outline.title.take());
                dialogue.outline.id = record.get("id").string();
                dialogue.outline.began_in(&record.get("cwd").text());
                if record.get("callingSessionId").exists() {
                    dialogue.hide();
                }
            }
            "message" => self.message(record.get("id").word(), &record.get("message").fields(), dialogue),
            "todo_state" => dialogue.todos(todo_list(record.get("todos").get("todos"), &["content"])),
            "compaction_state" => dialogue.compaction(&record.get("summaryText").text()),
            "agent_turn_outcome" => match (record.get("reason").word(), std::mem::take(&mut self.notice)) {
                ("completed" | "spec_handoff", _) => {}
                ("cancelled" | "permission_rejected" | "process_exit", _) => dialogue.interrupt(),
                ("model_rate_limited" | "model_usage_exhausted", notice) => dialogue.fail(&notice, Some(429)),
                (reason, notice) => dialogue.fail(if notice.is_empty() { reason } else { &notice }, None),
            },
            "session_end" => {}
            other => dialogue.transcript.skip_unknown(other),
        }
    }

    fn message(&mut self, id: &str, message: &Fields, dialogue: &mut Dialogue) {
        let content = message.get("content");
        match (message.get("role").word(), message.get("visibility").word()) {
            (_, "user_only") => self.notice.extend(content.content().lines().take(1)),
            ("assistant", _) => {
                dialogue.assistant_blocks(content);
                dialogue.answered_by(message.get("modelId").string(), None);
                let call = content.items().into_iter().find(|block| block.get("name").word() == "ExitSpecMode");
                self.plan = call.map(|call| (call.get("id").word().into(), call.at(&["input", "plan"]).text().into()));
            }
            ("user", _) if background::ended(id, content, dialogue) => {}
            ("user", "" | "both" | "llm_only") => {
                for block in content.items().into_iter().filter(|block| block.get("type").word() == "tool_result") {
                    self.result(&block.fields(), dialogue);
                }
                if message.get("visibility").word() != "llm_only" && !id.starts_with("context-") {
                    user(content, dialogue);
                }
            }
            ("user", other) => dialogue.set_aside(other),
            (other, _) => dialogue.transcript.skip_unknown(other),
        }
    }

    fn result(&mut self, block: &Fields, dialogue: &mut Dialogue) {
        let (id, text) = (block.get("tool_use_id").word(), block.get("content").content());
        let (output, code) = split_exit_code(&text, "[Process exited with code ");
        let is_error = block.get("is_error").is_true() || text.starts_with("{\"success\":false");
        if let Some(task) = dialogue.kind_of(id).and_then(|kind| background::started(id, kind, &text))
            && !is_error
            && code.is_none()
        {
            return dialogue.backgrounded(id, task);
        }
        let opening = text.lines().next().unwrap_or_default().to_lowercase();
        let outcome = match dialogue.kind_of(id) {
            Some(CallKind::Shell) if code.is_some() => code.map_or(Outcome::Unknown, Outcome::of_exit),
            Some(CallKind::Question) if !is_error => return answers(id, &text, dialogue),
            _ if !is_error => Outcome::Succeeded,
            _ if opening.contains("cancelled by user") || opening.contains("interrupted") => Outcome::Interrupted,
            _ if opening.contains("rejected") || opening.contains("insufficient permission") => Outcome::Rejected,
            _ => Outcome::Failed(number_after(&opening, "(exit code:")),
        };
        let after_notice = output.strip_prefix("Error: Command failed").and_then(|rest| rest.split_once('\n'));
        dialogue.result(id, outcome, after_notice.map_or(output, |(_, output)| output));
        if let Some((_, plan)) = self.plan.take_if(|(call, _)| call == id && !is_error) {
            dialogue.plan(&plan);
        }
    }
}

fn user(content: Json, dialogue: &mut Dialogue) {
    let texts = dialogue.user_texts(content);
    let is_added = |tag: &str| matches!(tag, "system-reminder" | "system-notification");
    let texts = Vec::from_iter(texts.iter().map(|text| remove_added(text, is_added)));
    match own_words_in(&texts).as_str() {
        "Request cancelled by user" | "Request interrupted by user" => dialogue.interrupt(),
        words => dialogue.prompt(PromptKind::Typed, words),
    }
}

/// The result of `AskUser` has each question after `[question]`, and then its answer after `[answer]`.
fn answers(id: &str, text: &str, dialogue: &mut Dialogue) {
    if !text.contains("[answer]") {
        return dialogue.answered(id, text);
    }
    dialogue.result(id, Outcome::Succeeded, "");
    for (question, answer) in text.split("[question]").filter_map(|pair| pair.split_once("[answer]")) {
        // The number of the next question ends it.
        let is_number = |line: &str| line.trim().trim_end_matches('.').parse::<u8>().is_ok();
        let own = answer.rsplit_once('\n').filter(|(_, last)| is_number(last)).map_or(answer, |(own, _)| own);
        dialogue.answer(question.trim(), own);
    }
}
