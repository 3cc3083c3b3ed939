//! Reads a tool part: what the call was for, how it ended, and the user's words in its result.

use std::borrow::Cow;
use std::path::Path;

use carry_core::{Call, CallKind, Change, ChangeKind, Outcome, Prompt, PromptKind, Todo};

use super::message::{Part, State};
use crate::kit::jsonl::Json;
use crate::kit::reading::{
    edit_call, element, has_stock_output, leading_element, mcp_call_changes, patch_changes, question_list,
    saved_output, todo_list,
};

/// How the client tells the model that a call was not allowed.
const REFUSALS: &[&str] = &[
    "The user rejected permission",
    "The user has specified a rule",
    "The user dismissed this question",
    "The user declined",
];

/// The call with its outcome, and its output without the client's wrapping.
pub(super) fn call<'a>(part: &Part<'a>) -> (Call, Cow<'a, str>) {
    let state = &*part.state;
    let mut call = request(part.tool(), state.input);
    let (outcome, mut output) = result(call.kind, state);
    call.outcome = outcome;
    if state.metadata.get("exists").raw() == "false" || output.starts_with("Created file") {
        call.changes.iter_mut().for_each(|change| change.kind = ChangeKind::Created);
    }
    if has_stock_output(call.kind) && outcome == Outcome::Succeeded {
        output = "".into();
    }
    (call, output)
}

fn request(tool: &str, input: Json) -> Call {
    let file = input.first_of(&["filePath", "path", "file_path", "relative_path"]);
    let (kind, subject) = match tool {
        "bash" | "shell" => (CallKind::Shell, input.get("command")),
        "edit" | "multiedit" | "write" if is_plan(&file.text()) => (CallKind::Bookkeeping, file),
        "edit" | "multiedit" | "write" => {
            return edit_call(tool, Vec::from_iter(file.string().map(|path| Change::new(ChangeKind::Modified, path))));
        }
        "apply_patch" | "patch" => return edit_call(tool, patch_changes(&input.get("patchText").text())),
        "read" => (CallKind::Read, file),
        "glob" | "grep" | "list" | "lsp" => (CallKind::Search, input.get("pattern").or(file)),
        "codesearch" | "webfetch" | "websearch" => (CallKind::Web, input.first_of(&["url", "query"])),
        "subagent" | "task" => (CallKind::Agent, input.get("description")),
        "question" => return Call::new(CallKind::Question, tool, questions(input).join("\n")),
        "batch" | "plan_enter" | "plan_exit" | "todoread" | "todowrite" => (CallKind::Bookkeeping, Json::default()),
        _ => {
            let changes = mcp_call_changes(tool, input);
            if !changes.is_empty() {
                return edit_call(tool, changes);
            }
            (CallKind::Other, file.or(input.first_of(&["url", "query", "command", "name", "description"])))
        }
    };
    Call::new(kind, tool, subject.text())
}

/// Whether the plan agent keeps its plan at `path`.
pub(super) fn is_plan(path: &str) -> bool {
    path.replace('\\', "/").contains("opencode/plans/")
}

fn questions(input: Json) -> Vec<String> {
    question_list(input.get("questions"))
}

fn error<'a>(state: &State<'a>) -> Cow<'a, str> {
    state.error.get("message").or(state.error).text()
}

fn result<'a>(kind: CallKind, state: &State<'a>) -> (Outcome, Cow<'a, str>) {
    match state.status.word() {
        "completed" => {}
        "error" => return failure(state),
        _ => return (Outcome::Unknown, state.metadata.get("output").text()),
    }
    let output = state.output.or(state.content).content();
    let (outcome, inner) = match kind {
        CallKind::Shell => return ended_command(&output, state.metadata),
        CallKind::Agent => ended_agent(&output),
        _ => return (Outcome::Succeeded, output),
    };
    (outcome, inner.to_owned().into())
}

fn failure<'a>(state: &State<'a>) -> (Outcome, Cow<'a, str>) {
    let (message, kind) = (error(state), state.error.get("type").word());
    let text = message.trim_start_matches("Error: ");
    if kind.starts_with("permission") || REFUSALS.iter().any(|refusal| text.starts_with(refusal)) {
        return (Outcome::Rejected, "".into());
    }
    if kind == "aborted" || text.starts_with("Tool execution aborted") || text == "Cancelled" {
        return (Outcome::Interrupted, state.metadata.get("output").text());
    }
    (Outcome::Failed(None), message)
}

fn ended_command(output: &str, metadata: Json) -> (Outcome, Cow<'static, str>) {
    let notes = ["\n\n<shell_metadata>", "\n\n<bash_metadata>", "\nExited with code "];
    let (printed, note) = notes.iter().find_map(|note| output.rsplit_once(note)).unwrap_or((output, ""));
    let mut printed = if printed == "(no output)" { String::new() } else { printed.to_owned() };
    let outcome = match metadata.get("exit").number() {
        _ if note.contains("User aborted") => Outcome::Interrupted,
        Some(code) => Outcome::of_exit(code),
        // The note's first sentence says why, as after a timeout.
        None if !note.is_empty() => {
            printed.extend(["\n", note.trim().split(['.', '\n']).next().unwrap_or_default()]);
            Outcome::Failed(None)
        }
        None if metadata.get("timeout").is_true() => Outcome::Failed(None),
        None if metadata.get("status").word() == "running" => Outcome::Running,
        None => Outcome::Unknown,
    };
    (outcome, printed.into())
}

/// The whole of an output that the client cut, if it is still in one of the client's folders for those.
pub(super) fn whole_output(part: &Part, output: &str, saved_outputs: &Path) -> Option<String> {
    if let Some(path) = part.state.metadata.get("outputPath").string() {
        return saved_output(saved_outputs, &path);
    }
    let path = output.trim_end().strip_suffix(".out]")?.rsplit_once("; full output saved to ")?.1;
    let project = path.rsplit(['/', '\\']).nth(1).filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric()))?;
    saved_output(&saved_outputs.with_file_name("shell").join(project), &format!("{path}.out"))
}

/// Reads `<task id="…" state="…">`, which wraps a subagent's result and the notice that one has ended.
pub(super) fn ended_agent(text: &str) -> (Outcome, &str) {
    let says = |state| text.lines().next().is_some_and(|tag| tag.starts_with('<') && tag.contains(state));
    let body = ["task_result", "task_error"].iter().find_map(|name| element(text, name));
    let body = body.or(leading_element(text).map(|wrapper| wrapper.body)).unwrap_or(text).trim();
    match (says("state=\"running\""), says("state=\"error\"")) {
        (true, _) => (Outcome::Running, ""),
        (_, true) => (Outcome::Failed(None), body),
        _ => (Outcome::Succeeded, body),
    }
}

/// What the user said in refusing a call or in answering its questions.
pub(super) fn words(part: &Part) -> Vec<Prompt> {
    let state = &*part.state;
    if let Some((refusal, feedback)) = error(state).split_once(" with the following feedback: ")
        && refusal.trim_start_matches("Error: ").starts_with(REFUSALS[0])
    {
        return vec![Prompt::new(PromptKind::Rejection, feedback)];
    }
    if part.tool() != "question" {
        return Vec::new();
    }
    let answers = questions(state.input).into_iter().zip(state.metadata.get("answers").items());
    answers.map(|(question, chosen)| Prompt::new(PromptKind::Answer(question), chosen.content())).collect()
}

/// The list that a `todowrite` call sets.
pub(super) fn todos(input: Json) -> Vec<Todo> {
    todo_list(input.get("todos"), &["content"])
}
