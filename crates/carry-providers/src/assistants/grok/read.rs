//! Reads the sessions of Grok Build: `sessions/<project>/<id>/updates.jsonl`, beside its `summary.json`.

use std::path::Path;

use carry_core::{Actor, CallKind, ChangeKind, Host, Locator, Outcome, PromptKind, Result, Session, Timestamp};

use crate::kit::dialogue::Dialogue;
use crate::kit::files::{changing_with, find_in_each, plain_name, side_file};
use crate::kit::jsonl::{Fields, Json};
use crate::kit::store::Store;
use crate::kit::tools::{Tool, Tools, todo_list};

pub(super) const STORE: Store = Store::new(super::ID, |host| vec![super::home(host).join("sessions")], discover, read)
    .with_tools(TOOLS)
    .known_by_record(|record| record.get("params").at(&["update", "sessionUpdate"]).exists())
    .session_in("GROK_SESSION_ID")
    .process_by(process_of);

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["run_terminal_command", "run_terminal_cmd", "monitor"], &["command"]),
        Tool::new(CallKind::Read, &["read_file"], &["target_file"]),
        Tool::new(CallKind::Search, &["grep", "list_dir"], &["pattern", "target_directory"]),
        Tool::edit(ChangeKind::Modified, &["write", "search_replace"], &["file_path"]),
        Tool::patch(&["apply_patch"], &["patch", "input"]),
        Tool::new(CallKind::Web, &["web_search", "web_fetch"], &["query", "url"]),
        Tool::new(CallKind::Agent, &["spawn_subagent"], &["description"]),
        Tool::questions(&["ask_user_question"], &["questions"]),
        Tool::bookkeeping(&["todo_write", "search_tool", "scheduler_*", "enter_plan_mode", "exit_plan_mode"]),
        Tool::bookkeeping(&["get_command_or_subagent_output", "kill_command_or_subagent"]),
    ],
    &["query", "url", "prompt"],
);

/// What the kinds of updates that hold nothing for a handoff begin with.
const BOOKKEEPING: &str = "auto_compact available_commands background_tasks compaction current_mode goal hook memory \
    model retry_state session subagent task";

fn discover(root: &Path) -> Vec<Result<Locator>> {
    let found = find_in_each(root, 2, &|session| session.join("updates.jsonl"));
    changing_with(found, |updates| updates.with_file_name("summary.json"))
}

fn process_of(host: &Host, session: &Session) -> Option<u32> {
    let open = side_file(&super::home(host).join("active_sessions.json"));
    Json::of(&open).items().into_iter().find(|open| open.get("session_id").word() == session.id)?.get("pid").number()
}

/// Whether `grok -p` ran the session whose updates are in `file`.
pub(super) fn is_scripted(file: &Path) -> bool {
    Json::of(&side_file(&file.with_file_name("summary.json"))).get("session_kind").word() == "headless"
}

fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    let summary = side_file(&locator.path.with_file_name("summary.json"));
    let summary = Json::of(&summary).fields();
    let (outline, kind) = (&mut dialogue.outline, summary.get("session_kind").word());
    outline.id = summary.get("info").get("id").string();
    outline.began_in(&summary.get("info").get("cwd").text());
    outline.title = summary.first_of(&["generated_title", "session_summary"]).string();
    outline.branch = summary.get("head_branch").string();
    outline.model = summary.get("current_model_id").string();
    outline.headless = kind == "headless";
    if kind.starts_with("subagent") {
        dialogue.hide();
    }
    read_updates(&locator.path, dialogue)
}

fn read_updates(file: &Path, dialogue: &mut Dialogue) -> Result<()> {
    let mut reader = Reader::default();
    dialogue.each_line(file, |record, dialogue| {
        let params = record.get("params").fields();
        let (update, meta) = (params.get("update").fields(), params.get("_meta"));
        dialogue.outline.id = dialogue.outline.id.take().or_else(|| params.get("sessionId").string());
        reader.flush_unless_continued(&update, dialogue);
        let seconds = || record.get("timestamp").number().map(Timestamp::from_seconds);
        dialogue.at(meta.get("agentTimestampMs").time().or_else(seconds));
        dialogue.answered_by(None, meta.get("totalTokens").number());
        reader.update(file, &update, dialogue);
        reader.note_progress(&update, meta);
    })?;
    reader.flush_unless_continued(&Fields::default(), dialogue);
    reader.leave_turn(dialogue);
    Ok(())
}

#[derive(Default)]
struct Reader {
    /// The chunks of one message so far: the kind of their updates, their own metadata, and their text.
    chunks: (String, String, String),
    is_in_turn: bool,
    /// Whether the model has spoken in a turn whose end is not recorded.
    awaits_end: bool,
    /// Whether the hooks for the end of this turn have run.
    has_stopped: bool,
    /// Whether the user has just refused a call.
    has_refused: bool,
    /// The words of the last failed request, and the id of the last goal.
    error: String,
    goal: String,
}

impl Reader {
    fn note_progress(&mut self, update: &Fields, meta: Json) {
        match update.get("sessionUpdate").word() {
            "user_message_chunk" | "tool_call" => self.has_stopped = false,
            // The hooks for the end of a turn may be recorded before its last words are.
            "hook_execution" if update.get("event_name").word() == "stop" => {
                (self.has_stopped, self.awaits_end) = (true, false);
            }
            "agent_message_chunk" => {
                // The replies that carry writes have nothing here but their time, and no record of an end follows them.
                let is_carrys = matches!(&*meta.members(), [(only, _)] if only.word() == "agentTimestampMs");
                self.awaits_end = !self.has_stopped && !is_carrys;
            }
            "turn_completed" | "rewind_marker" => self.awaits_end = false,
            _ => {}
        }
    }

    fn leave_turn(&mut self, dialogue: &mut Dialogue) {
        if std::mem::take(&mut self.awaits_end) {
            dialogue.left_unfinished();
        }
    }

    fn flush_unless_continued(&mut self, next: &Fields, dialogue: &mut Dialogue) {
        if (&*self.chunks.0, &*self.chunks.1) == (next.get("sessionUpdate").word(), next.get("_meta").raw()) {
            return;
        }
        let (kind, meta, text) = std::mem::take(&mut self.chunks);
        match kind.as_str() {
            "user_message_chunk" => self.user(&text, Json::of(&meta), dialogue),
            "agent_message_chunk" => dialogue.reply(&text),
            "agent_thought_chunk" => dialogue.reasoning(&text),
            _ => {}
        }
    }

    fn user(&mut self, text: &str, meta: Json, dialogue: &mut Dialogue) {
        let (index, is_refusal) = (meta.get("promptIndex"), std::mem::take(&mut self.has_refused));
        let kind = match self.is_in_turn && !index.exists() {
            true if is_refusal => PromptKind::Rejection,
            true => PromptKind::MidTurn,
            false if text.starts_with('/') && !text.split_whitespace().take(1).any(|name| name[1..].contains('/')) => {
                PromptKind::Command
            }
            false => PromptKind::Typed,
        };
        if index.exists() {
            dialogue.begin_turn(index.raw());
        }
        self.is_in_turn = true;
        // A host turn is one of the client's own commands. Of those only `/goal` asks for work, and it has its own update.
        if !meta.get("hideFromScrollback").is_true() && !meta.get("hostTurn").is_true() && !text.starts_with("/goal ") {
            dialogue.prompt(kind, text);
        }
    }

    fn update(&mut self, file: &Path, update: &Fields, dialogue: &mut Dialogue) {
        let kind = update.get("sessionUpdate").word();
        if kind == "user_message_chunk" && update.get("_meta").get("promptIndex").exists() {
            self.leave_turn(dialogue);
        }
        match kind {
            "user_message_chunk" | "agent_message_chunk" | "agent_thought_chunk" => {
                let (content, so_far) = (update.get("content"), std::mem::take(&mut self.chunks.2));
                let text = content.at(&["_meta", "displayText"]).or(content).content();
                // A `!` command is also a call, and the reason for a refusal is stored twice.
                let is_repeat = content.at(&["_meta", "bash_command"]).exists() || (self.has_refused && so_far == text);
                self.chunks =
                    (kind.into(), update.get("_meta").raw().into(), if is_repeat { so_far } else { so_far + &text });
            }
            "tool_call" => call(update, dialogue),
            "tool_call_update" => self.has_refused |= result(update, dialogue) == Some(Outcome::Rejected),
            "plan" => dialogue.todos(todo_list(update.get("entries"), &["content"])),
            "rewind_marker" => dialogue.rewind_to(update.get("target_prompt_index").raw()),
            "compaction_checkpoint" => dialogue.compaction(&summary(file, update.get("checkpoint_id").word())),
            "goal_updated" if update.get("last_event").word() == "goal_created" => {
                if std::mem::replace(&mut self.goal, update.get("goal_id").word().into()) != self.goal {
                    dialogue.command("goal", &update.get("objective").text());
                }
            }
            "retry_state" => {
                self.error = update.first_of(&["reason", "message"]).text().into();
                dialogue.fail(&self.error, None);
                dialogue.retries(0);
            }
            "turn_completed" => {
                let error = std::mem::take(&mut self.error);
                match update.get("stop_reason").word() {
                    "rate_limit" => dialogue.fail(&error, Some(429)),
                    "error" => dialogue.fail(&update.get("agent_result").string().unwrap_or(error), None),
                    "cancelled" => dialogue.interrupt(),
                    "max_tokens" => dialogue.ran_out_of_tokens(),
                    "max_turn_requests" => dialogue.ran_out_of_steps(),
                    _ => {}
                }
                (self.is_in_turn, self.has_refused) = (false, false);
            }
            "subagent_spawned" => {
                // A fork's file starts with none of its parent's updates.
                let own = file.ancestors().nth(2).filter(|_| file.ends_with("updates.jsonl"));
                if let Some((project, id)) = own.zip(plain_name(update.get("child_session_id").word())) {
                    dialogue
                        .subagent(id, |dialogue| _ = read_updates(&project.join(id).join("updates.jsonl"), dialogue));
                }
            }
            "subagent_finished" => {
                let outcome = crate::kit::calls::task_outcome(update.get("status").word(), None);
                dialogue.task_ended(update.get("subagent_id").word(), outcome, &update.get("output").text());
            }
            "task_completed" => {
                let task = update.get("task_snapshot").fields();
                let outcome = task.get("exit_code").number().map_or(Outcome::Interrupted, Outcome::of_exit);
                dialogue.task_ended(task.get("task_id").word(), outcome, &task.get("output").text());
            }
            other if BOOKKEEPING.split(' ').any(|start| other.starts_with(start)) => {}
            other if other.starts_with("user") => dialogue.set_aside(other),
            other => dialogue.transcript.skip_unknown(other),
        }
    }
}

/// The summary in a compaction's checkpoint, which is a file beside the updates.
fn summary(updates: &Path, checkpoint: &str) -> String {
    let file =
        plain_name(checkpoint).map(|id| updates.with_file_name("compaction_checkpoints").join(format!("{id}.json")));
    let checkpoint = file.map(|file| side_file(&file)).unwrap_or_default();
    let mut texts =
        Json::of(&checkpoint).get("compacted_history").items().into_iter().map(|it| it.get("content").content());
    let wrapped = texts.rfind(|text| text.starts_with("This session is being continued")).unwrap_or_default();
    let summary = wrapped.split_once("\n\n").map_or("", |(_, summary)| summary).trim_start_matches("Summary:");
    summary.split("\n\nFull verbatim rollouts").next().unwrap_or_default().to_owned()
}

fn call(update: &Fields, dialogue: &mut Dialogue) {
    let (id, input, meta) = (update.get("toolCallId").word(), update.get("rawInput"), update.get("_meta"));
    match meta.at(&["x.ai/tool", "name"]).or(update.get("title")).word() {
        _ if meta.get("bash_mode").is_true() => dialogue.user_command(id, &input.get("command").text()),
        "use_tool" => dialogue.call(id, input.get("tool_name").word(), input.get("tool_input")),
        tool => dialogue.call(id, tool, input),
    }
}

/// Ends a call, if this is its last update. A command that failed is `completed` too.
fn result(update: &Fields, dialogue: &mut Dialogue) -> Option<Outcome> {
    let (id, raw) = (update.get("toolCallId").word(), update.get("rawOutput").fields());
    let status = Some(update.get("status").word()).filter(|status| matches!(*status, "completed" | "failed"))?;
    let blocks = update.get("content").items();
    let text = Vec::from_iter(blocks.iter().filter_map(|block| block.get("content").get("text").string())).join("\n");
    let call = dialogue.open_call(id)?;
    let (kind, is_users) = (call.kind, call.actor == Actor::User);
    if kind == CallKind::Question && status == "completed" {
        let questions = call.subject.clone();
        dialogue.result(id, Outcome::Succeeded, "");
        answers(&questions, &text, dialogue);
        return None;
    }
    if raw.get("type").word() == "BackgroundTaskStarted" {
        dialogue.backgrounded(id, raw.get("task_id").word());
        return None;
    }
    if kind == CallKind::Edit && raw.get("EditsApplied").get("old_string").raw() == "\"\"" {
        dialogue.changes_as(id, ChangeKind::Created);
    }
    let outcome = match raw.get("exit_code").number() {
        Some(code) if kind == CallKind::Shell => Outcome::of_exit(code),
        _ if status == "completed" => Outcome::Succeeded,
        _ if !update.get("rawOutput").exists() && says_refused(&text) => Outcome::Rejected,
        _ => Outcome::Failed(None),
    };
    let output = if is_users { raw.get("output_for_prompt").text().into() } else { text };
    dialogue.result(id, outcome, if outcome == Outcome::Rejected { "" } else { &output });
    Some(outcome)
}

fn says_refused(text: &str) -> bool {
    ["was not executed", "User rejected", "User cancelled"].iter().any(|sign| text.contains(sign))
}

/// The result has `"question"="choice"` for each question, and what was typed after `user notes:`.
fn answers(questions: &str, text: &str, dialogue: &mut Dialogue) {
    let mut rest = text.rsplit_once(". You can now continue").map_or(text, |(answers, _)| answers);
    let mut found = Vec::new();
    for question in questions.lines().rev() {
        if let Some((earlier, answer)) = rest.rsplit_once(&format!("\"{question}\"=")) {
            let (choice, notes) = answer.split_once(" user notes: ").unwrap_or((answer, ""));
            let choice = Some(choice.trim_matches('"')).filter(|choice| *choice != "Other" || notes.is_empty());
            found.push((question, Vec::from_iter(choice.into_iter().chain([notes])).join("\n")));
            rest = earlier.trim_end_matches([',', ' ']);
        }
    }
    for (question, answer) in found.iter().rev() {
        dialogue.answer(question, answer);
    }
}
