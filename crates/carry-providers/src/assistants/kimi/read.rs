//! Reads the sessions of Kimi Code: `sessions/<project>/<id>/agents/main/wire.jsonl`, with `state.json` two folders up.
//!
//! A prompt is stored three times and a reply twice. Only the records that build the model's context are read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use carry_core::{CallKind, ChangeKind, Host, Locator, Outcome, PromptKind, Result};

use crate::kit::calls::task_outcome;
use crate::kit::dialogue::Dialogue;
use crate::kit::files::{changing_with, find_in_each, name_of, plain_name, side_file};
use crate::kit::jsonl::{Fields, Json};
use crate::kit::store::Store;
use crate::kit::tags::{element, unescape};
use crate::kit::text::split_exit_code;
use crate::kit::tools::{Tool, Tools, todo_list};
use crate::kit::typed::own_words_in;

pub(super) const STORE: Store = Store::new(super::ID, |host| vec![super::home(host).join("sessions")], discover, read)
    .with_tools(TOOLS)
    .known_by_record(|record| record.get("type").word() == "metadata" && record.get("protocol_version").exists());

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["Bash"], &["command"]),
        Tool::new(CallKind::Read, &["Read", "ReadMediaFile"], &["path"]),
        Tool::new(CallKind::Search, &["Grep", "Glob"], &["pattern"]),
        Tool::edit(ChangeKind::Modified, &["Write", "Edit"], &["path"]),
        Tool::new(CallKind::Web, &["FetchURL", "WebSearch"], &["url", "query"]),
        Tool::new(CallKind::Agent, &["Agent", "AgentSwarm"], &["description"]),
        Tool::questions(&["AskUserQuestion"], &["questions"]),
        Tool::bookkeeping(&["TodoList", "Task*", "Cron*", "WaitFor", "Skill", "EnterPlanMode", "ExitPlanMode"]),
        Tool::bookkeeping(&["CreateGoal", "GetGoal", "SetGoalBudget", "UpdateGoal"]),
    ],
    &["query", "url", "path"],
);

/// What the types of records that hold nothing for a handoff begin with, up to their first dot.
const BOOKKEEPING: &str = "agent config context cron file_history forked full_compaction goal interaction llm mcp \
    metadata permission plan plan_mode plugin profile prompt runtime subagent swarm_mode task token_counting tools \
    tower_mode turn usage";

/// The origins of what the client itself writes in the user's role.
const OWN_ORIGINS: &str = "injection hook_result system_trigger task background_task cron_job cron_missed \
    compaction_summary retry skill_activation plugin_command";

fn discover(root: &Path) -> Vec<Result<Locator>> {
    let found = find_in_each(root, 2, &|session| session.join("agents").join("main").join("wire.jsonl"));
    changing_with(found, |wire| session_folder(wire).join("state.json"))
}

fn session_folder(wire: &Path) -> PathBuf {
    wire.ancestors().nth(3).filter(|_| wire.ends_with("agents/main/wire.jsonl")).unwrap_or(wire).to_owned()
}

fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    let folder = session_folder(&locator.path);
    let state = side_file(&folder.join("state.json"));
    let state = Json::of(&state).fields();
    let outline = &mut dialogue.outline;
    outline.id = state.get("id").string().or_else(|| folder.is_dir().then(|| name_of(&folder)));
    outline.began_in(&state.first_of(&["cwd", "workDir"]).text());
    outline.title = state.get("title").string().filter(|_| state.get("titleKind").word() != "replaceable");
    // The terminal notes each prompt there, and a script does not.
    outline.headless = state.get("lastTurnReason").exists() && !state.first_of(&["lastPrompt", "title"]).exists();
    read_wire(&locator.path, dialogue)
}

fn read_wire(wire: &Path, dialogue: &mut Dialogue) -> Result<()> {
    let mut reader = Reader { wire, is_new_file: false, is_in_step: false, tasks: HashMap::new() };
    dialogue.each_line(wire, |record, dialogue| reader.record(record, dialogue))?;
    reader.leave_step(dialogue);
    Ok(())
}

struct Reader<'p> {
    wire: &'p Path,
    /// Whether the file that the next call changes does not exist yet.
    is_new_file: bool,
    /// Whether the model has spoken in a step that has not ended. A step ends before the hooks for its turn's end run.
    is_in_step: bool,
    /// The task that each call has started in the background.
    tasks: HashMap<String, String>,
}

impl Reader<'_> {
    fn leave_step(&mut self, dialogue: &mut Dialogue) {
        if std::mem::take(&mut self.is_in_step) {
            dialogue.left_unfinished();
        }
    }

    fn record(&mut self, record: &Fields, dialogue: &mut Dialogue) {
        dialogue.at(record.get("time").time());
        let task = record.get("info");
        let kind = record.get("type").word();
        self.is_in_step &= kind != "turn.ended";
        match kind {
            "turn.prompt" => self.leave_step(dialogue),
            "context.clear" => dialogue.clear(),
            "context.append_message" => self.message(&record.get("message").fields(), dialogue),
            "context.append_loop_event" => self.event(&record.get("event").fields(), dialogue),
            "context.apply_compaction" => dialogue.compaction(&record.get("summary").content()),
            "context.undo" => dialogue.undo(record.get("count").number().unwrap_or(1)),
            "usage.record" => dialogue.answered_by(record.get("model").string(), None),
            "token_counting.measured" => dialogue.answered_by(None, record.get("tokens").number()),
            "file_history.tracked" => self.is_new_file = !record.get("entry").get("key").exists(),
            "tools.update_store" if record.get("key").word() == "todo" => {
                dialogue.todos(todo_list(record.get("value"), &["title"]));
            }
            "subagent.spawned" => {
                let agents = self.wire.ancestors().nth(2).filter(|folder| folder.ends_with("agents"));
                if let Some((agents, name)) = agents.zip(plain_name(record.get("subagentId").word())) {
                    dialogue.subagent(name, |dialogue| _ = read_wire(&agents.join(name).join("wire.jsonl"), dialogue));
                }
            }
            "task.started" if task.get("detached").is_true() => {
                self.tasks.insert(task.get("parentToolCallId").word().into(), task.get("taskId").word().into());
            }
            "task.terminated" => {
                let outcome = match task_outcome(task.get("status").word(), task.get("exitCode").number()) {
                    Outcome::Running => Outcome::Failed(None),
                    outcome => outcome,
                };
                dialogue.task_ended(task.get("taskId").word(), outcome, "");
                self.tasks.remove(task.get("parentToolCallId").word());
            }
            "turn.step.retrying" => {
                dialogue.fail(&record.get("errorMessage").text(), record.get("statusCode").number());
                dialogue.retries(record.get("delayMs").number().unwrap_or(0));
            }
            "turn.ended" => match (record.get("reason").word(), record.get("error")) {
                ("failed", error) => {
                    let status = (error.get("code").word() == "provider.rate_limit").then_some(429);
                    dialogue.fail(&error.get("message").text(), status);
                }
                ("cancelled", _) => dialogue.interrupt(),
                _ => {}
            },
            other if BOOKKEEPING.split(' ').any(|known| other.split('.').next() == Some(known)) => {}
            other => dialogue.transcript.skip_unknown(other),
        }
    }

    /// The assistant's messages are here only in a session that was imported or written by carry.
    fn message(&mut self, message: &Fields, dialogue: &mut Dialogue) {
        let content = message.get("content");
        match message.get("role").word() {
            "user" => user(content, &message.get("origin").fields(), dialogue),
            "assistant" => {
                dialogue.assistant_blocks(content);
                for call in message.get("toolCalls").items() {
                    let function = call.get("function").or(call);
                    dialogue.call(call.get("id").word(), function.get("name").word(), function.get("arguments"));
                }
            }
            "tool" => {
                self.result(message.get("toolCallId").word(), &content.content(), message.get("isError"), dialogue)
            }
            _ => {}
        }
    }

    fn event(&mut self, event: &Fields, dialogue: &mut Dialogue) {
        let (id, result) = (event.get("toolCallId").word(), event.get("result"));
        match event.get("type").word() {
            "content.part" => {
                self.is_in_step = true;
                dialogue.assistant_block(&event.get("part").fields());
            }
            "step.end" => {
                self.is_in_step = false;
                if event.get("finishReason").word() == "max_tokens" {
                    dialogue.ran_out_of_tokens();
                }
            }
            "tool.call" => {
                dialogue.call(id, event.get("name").word(), event.get("args"));
                if std::mem::take(&mut self.is_new_file) {
                    dialogue.changes_as(id, ChangeKind::Created);
                }
            }
            "tool.result" => self.result(id, &result.get("output").content(), result.get("isError"), dialogue),
            _ => {}
        }
    }

    fn result(&mut self, id: &str, text: &str, is_error: Json, dialogue: &mut Dialogue) {
        let kind = dialogue.kind_of(id);
        if let Some(task) = self.tasks.remove(id) {
            dialogue.backgrounded(id, &task);
        } else if !is_error.is_true() {
            dialogue.result(id, Outcome::Succeeded, text);
            if kind == Some(CallKind::Question) {
                for (question, answer) in Json::of(text).get("answers").members() {
                    dialogue.answer(&question.text(), &answer.content());
                }
            } else if let Some((_, plan)) =
                text.split_once("## Approved Plan:\n").filter(|_| kind == Some(CallKind::Bookkeeping))
            {
                dialogue.plan(plan);
            }
        } else if text.starts_with("Tool \"") && text.lines().take(1).any(|line| line.contains("\" was not run")) {
            dialogue.result(id, Outcome::Rejected, "");
            let reason = text.split_once(" Reason: ").filter(|(why, _)| why.contains("the user rejected"));
            dialogue.prompt(PromptKind::Rejection, reason.map_or("", |(_, reason)| reason));
        } else if text.trim_end().ends_with("Interrupted by user") {
            dialogue.result(id, Outcome::Interrupted, "");
        } else {
            let (output, code) = split_exit_code(text, "Command failed with exit code:");
            dialogue.result(id, Outcome::Failed(code), output);
        }
    }
}

fn user(content: Json, origin: &Fields, dialogue: &mut Dialogue) {
    let is_in_turn = origin.get("inTurn").is_true();
    let is_typed_command = origin.get("trigger").word() == "user-slash";
    let kind = origin.get("kind").word();
    if (matches!(kind, "" | "user") || is_typed_command) && !is_in_turn {
        dialogue.begin_turn("");
    }
    match kind {
        "" | "user" => {
            // The text of each skill that the prompt names comes before it.
            let (texts, skills) = (dialogue.user_texts(content), origin.get("skillActivations").items().len());
            let words = own_words_in(texts.get(skills..).unwrap_or_default());
            dialogue.prompt(if is_in_turn { PromptKind::MidTurn } else { PromptKind::Typed }, &words);
        }
        "shell_command" => {
            let text = content.content();
            let part = |name| unescape(element(&text, name).unwrap_or_default());
            let outcome = if origin.get("isError").is_true() { Outcome::Failed(None) } else { Outcome::Succeeded };
            match origin.get("phase").word() {
                "input" => dialogue.user_command("", &part("bash-input")),
                _ => dialogue.result("", outcome, &(part("bash-stdout") + &part("bash-stderr"))),
            }
        }
        _ if is_typed_command => {
            let name = origin.first_of(&["skillName", "commandName"]).text();
            dialogue.command(&name, &origin.first_of(&["skillArgs", "commandArgs"]).text());
        }
        other if OWN_ORIGINS.split(' ').any(|known| known == other) => {}
        other => dialogue.set_aside(other),
    }
}
