//! Reads the steps of a conversation. A result names no call, so it goes to the oldest open one of its sort.

use carry_core::{CallKind, ChangeKind, Outcome, PromptKind};

use super::artifacts::{Artifacts, REVIEW};
use super::tasks::{Tasks, exit_code, is_label};
use crate::kit::dialogue::Dialogue;
use crate::kit::jsonl::{Fields, Json};
use crate::kit::tools::{Tool, Tools};

/// How a message from carry's own hook begins.
pub(super) const FROM_HOOK: &str = "<hook_context source=\"carry\">";

pub(super) const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["run_command"], &["CommandLine"]),
        Tool::new(CallKind::Read, &["view_file*", "view_code_item"], &["AbsolutePath", "File"]),
        Tool::new(CallKind::Search, &["grep_search", "find_by_name", "list_dir", "codebase_search"], SEARCHED),
        Tool::edit(
            ChangeKind::Modified,
            &["write_to_file", "replace_file_content", "multi_replace_file_content"],
            &["TargetFile"],
        ),
        Tool::new(CallKind::Web, &["search_web", "read_url_content"], &["query", "Url"]),
        Tool::new(CallKind::Agent, &["invoke_subagent", "browser_subagent"], &["toolSummary", "Task"]),
        Tool::new(CallKind::Question, &["ask_question"], &["toolSummary"]),
        Tool::bookkeeping(&[
            "manage_*",
            "command_status",
            "task_boundary",
            "schedule",
            "send_message",
            "define_subagent",
        ]),
        Tool::bookkeeping(&["list_permissions", "ask_permission", "artifact"]),
    ],
    &["ToolName", "toolSummary"],
);
const SEARCHED: &[&str] = &["Query", "Pattern", "DirectoryPath"];

#[derive(Default)]
pub(super) struct Steps {
    /// The calls of the last response that await their results, by their tools' names.
    open: Vec<String>,
    tasks: Tasks,
    artifacts: Artifacts,
}

impl Steps {
    /// Where no index has the conversation's folder, that of its first command or listing stands in.
    pub(super) fn note_folder(step: &Fields, dialogue: &mut Dialogue) {
        for call in step.get("tool_calls").items() {
            let folder = argument(call.get("args").first_of(&["Cwd", "DirectoryPath"]));
            dialogue.outline.began_in(
                &folder.filter(|folder| folder.contains(['/', '\\']) && !folder.starts_with('.')).unwrap_or_default(),
            );
        }
    }

    pub(super) fn step(&mut self, step: &Fields, dialogue: &mut Dialogue) {
        dialogue.at(step.get("created_at").time());
        let (kind, content) = (step.get("type").word(), step.get("content").text());
        match (step.get("source").word(), kind) {
            ("USER_EXPLICIT", "USER_INPUT") => {
                dialogue.begin_turn(step.get("step_index").raw());
                self.user(&content, dialogue);
            }
            (_, "PLANNER_RESPONSE") => self.response(step, dialogue),
            // While a call is open an error is that call's, but for a limit, which only the model's service sets.
            (_, "ERROR_MESSAGE") if self.open.is_empty() || step.get("error_code").number() == Some(429) => {
                dialogue.fail(
                    step.get("error").string().as_deref().unwrap_or(without_times(&content)),
                    step.get("error_code").number(),
                );
            }
            (_, "SYSTEM_MESSAGE") => self.tasks.report(&content, dialogue),
            // A checkpoint is written even in a session of one turn, so it is no sign of a compaction.
            (
                _,
                "CHECKPOINT" | "CONVERSATION_HISTORY" | "EPHEMERAL_MESSAGE" | "KNOWLEDGE_ARTIFACTS" | "DIRECTORY_RULES",
            ) => {}
            ("MODEL", _) | (_, "ERROR_MESSAGE") => {
                self.result(kind, step.get("status").word(), without_times(&content), dialogue)
            }
            // The user may also open a file, or run a command of their own.
            ("USER_EXPLICIT", "VIEW_FILE" | "RUN_COMMAND" | "CODE_ACTION") | ("USER_IMPLICIT" | "SYSTEM_SDK", _) => {}
            (source, _) if source.starts_with("USER") => dialogue.set_aside(kind),
            _ => dialogue.transcript.skip_unknown(kind),
        }
    }

    /// The user's comments on documents come before the request, and the client's metadata after it.
    fn user(&self, content: &str, dialogue: &mut Dialogue) {
        const OPENING: &str = "<USER_REQUEST>";
        // A comment or a request may quote the tags.
        let mut starts = content.match_indices(OPENING).map(|(at, _)| at);
        let start = starts.find(|at| *at == 0 || content[..*at].ends_with('\n')).or_else(|| content.find(OPENING));
        let (reviews, request) = match start {
            Some(at) => (&content[..at], &content[at + OPENING.len()..]),
            None if content.starts_with(REVIEW) => (content, ""),
            None => ("", content),
        };
        let (words, metadata) = start.and(request.rsplit_once("</USER_REQUEST>")).unwrap_or((request, ""));
        if !words.trim_start().starts_with(FROM_HOOK) {
            dialogue.prompt(PromptKind::Typed, words);
        }
        self.artifacts.reviews(reviews, dialogue);
        let model = metadata
            .split_once("`Model Selection` from ")
            .and_then(|(_, change)| change.split_once(" to ")?.1.split_once(". "));
        dialogue.answered_by(model.map(|(name, _)| name.to_owned()), None);
    }

    fn response(&mut self, step: &Fields, dialogue: &mut Dialogue) {
        dialogue.goes_on();
        dialogue.forget_calls();
        dialogue.reasoning(&step.get("thinking").text());
        dialogue.reply(&step.get("content").text());
        self.open.clear();
        for call in step.get("tool_calls").items() {
            let (name, arguments) = (call.get("name").word(), call.get("args").fields());
            // The client's plans and notes are files too, in a folder of its own.
            let is_artifact = argument(arguments.get("IsArtifact")).as_deref() == Some("true")
                || arguments.get("ArtifactMetadata").exists();
            dialogue.call_with(name, if is_artifact { "artifact" } else { name }, &|name: &str| {
                argument(arguments.get(name))
            });
            self.open.push(name.to_owned());
            self.artifacts.note(&arguments, is_artifact);
        }
        if !matches!(step.get("status").word(), "DONE" | "") {
            dialogue.left_unfinished();
        }
    }

    fn result(&mut self, kind: &str, status: &str, text: &str, dialogue: &mut Dialogue) {
        let fits = |tool: &String| match kind {
            "RUN_COMMAND" => tool == "run_command",
            "CODE_ACTION" => tool == "write_to_file" || tool.ends_with("replace_file_content"),
            "GENERIC" | "ERROR_MESSAGE" => true,
            _ => !matches!(tool.as_str(), "run_command" | "write_to_file") && !tool.ends_with("replace_file_content"),
        };
        let Some(tool) = self.open.iter().position(fits).map(|at| self.open.remove(at)) else { return };
        let opening = text.lines().next().unwrap_or_default().to_lowercase();
        if self.tasks.start(&tool, text, dialogue) {
            return;
        }
        let is_error = kind == "ERROR_MESSAGE" || status == "ERROR" || opening.starts_with("encountered error");
        let outcome = match status {
            _ if is_error && (opening.contains("denied") || opening.contains("rejected")) => Outcome::Rejected,
            _ if is_error => Outcome::Failed(None),
            "CANCELED" | "CANCELLED" => Outcome::Interrupted,
            "RUNNING" => Outcome::Running,
            // A command is `DONE` whatever its exit code.
            "DONE" if tool == "run_command" => exit_code(&opening).map_or(Outcome::Unknown, Outcome::of_exit),
            "DONE" if tool == "ask_question" => return dialogue.answered(&tool, text),
            "DONE" => Outcome::Succeeded,
            _ => Outcome::Unknown,
        };
        if opening.starts_with("created file") {
            dialogue.changes_as(&tool, ChangeKind::Created);
        }
        let lines = text.lines().skip(usize::from(tool == "run_command" && exit_code(&opening).is_some()));
        let lines = lines.filter(|line| tool != "run_command" || !is_label(line));
        dialogue.result(
            &tool,
            outcome,
            Vec::from_iter(lines.map(|line| line.trim_start_matches('\t'))).join("\n").trim(),
        );
    }
}

/// The text of an argument. The shortened transcript has each as JSON within a string.
pub(super) fn argument(value: Json) -> Option<String> {
    let text = value.exists().then(|| value.embedded())?;
    Some(if Json::of(&text).is_string() { Json::of(&text).text().into() } else { text.into() })
}

fn without_times(mut content: &str) -> &str {
    while content.starts_with("Created At:") || content.starts_with("Completed At:") {
        content = content.split_once('\n').map_or("", |(_, rest)| rest);
    }
    content.trim_start()
}
