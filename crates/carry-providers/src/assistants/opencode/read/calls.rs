//! Reads a tool part: what the call was for, how it ended, and the user's words in its result.

use std::borrow::Cow;
use std::path::Path;

use carry_core::{Call, CallKind, ChangeKind, Outcome, Prompt, PromptKind, Todo};

use super::message::{Part, State};
use crate::kit::files::saved_output;
use crate::kit::jsonl::Json;
use crate::kit::tags::{element, leading_element};
use crate::kit::tools::{Tool, Tools, question_list, todo_list};
use crate::kit::typed::own_answer;

const FILE: &[&str] = &["filePath", "path", "file_path", "relative_path"];
const FILE_EDITS: &[&str] = &["edit", "multiedit", "write"];

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["bash", "shell"], &["command"]),
        Tool::edit(ChangeKind::Modified, FILE_EDITS, FILE),
        Tool::patch(&["apply_patch", "patch"], &["patchText"]),
        Tool::new(CallKind::Read, &["read"], FILE),
        Tool::new(CallKind::Search, &["glob", "grep", "list", "lsp"], &["pattern", "filePath", "path"]),
        Tool::new(CallKind::Web, &["codesearch", "webfetch", "websearch"], &["url", "query"]),
        Tool::new(CallKind::Agent, &["subagent", "task"], &["description"]),
        Tool::questions(&["question"], &["questions"]),
        Tool::bookkeeping(&["batch", "plan_enter", "plan_exit", "todoread", "todowrite"]),
    ],
    &["filePath", "path", "file_path", "relative_path", "url", "query", "command", "name", "description"],
);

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
    // The client answers a call that it cannot parse, or of a tool that it lacks, with a tool that always completes.
    if part.tool() == "invalid" {
        let mut call = Call::new(CallKind::Other, part.tool(), state.input.get("tool").text());
        call.outcome = Outcome::Failed(None);
        return (call, state.input.get("error").or(state.output).or(state.content).content());
    }
    let mut call = request(part.tool(), state.input);
    let (outcome, output) = result(call.kind, state);
    call.outcome = outcome;
    if state.metadata.get("exists").raw() == "false" || output.starts_with("Created file") {
        for change in &mut call.changes {
            change.kind = ChangeKind::Created;
        }
    }
    (call, output)
}

fn request(tool: &str, input: Json) -> Call {
    let call = TOOLS.call(tool, &input.fields());
    if FILE_EDITS.contains(&tool) && is_plan(&call.subject) {
        return Call::new(CallKind::Bookkeeping, tool, call.subject);
    }
    call
}

/// Whether the plan agent keeps its plan at `path`.
fn is_plan(path: &str) -> bool {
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
    let message = error(state);
    let kind = state.error.get("type").word();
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

/// Whether a call asks for its subagent to work in the background. A plugin's tool then returns as if it had ended.
pub(super) fn is_detached(part: &Part) -> bool {
    part.state.input.first_of(&["background", "run_in_background"]).is_true()
}

/// Reads `<task id="…" state="…">`, which wraps a subagent's result and the notice that one has ended.
pub(super) fn ended_agent(text: &str) -> (Outcome, &str) {
    let says = |state| text.lines().next().is_some_and(|tag| tag.starts_with('<') && tag.contains(state));
    let body = ["task_result", "task_error"].iter().find_map(|name| element(text, name));
    let body = body.or(leading_element(text).map(|wrapper| wrapper.body)).unwrap_or(text).trim();
    match (says("state=\"running\""), says("state=\"error\"")) {
        (true, _) => (Outcome::Running, ""),
        (_, true) => (Outcome::Failed(None), body),
        _ if says("state=\"cancelled\"") => (Outcome::Interrupted, body),
        _ => (Outcome::Succeeded, body),
    }
}

/// What the user said in refusing a call or in answering its questions.
pub(super) fn prompts(part: &Part) -> Vec<Prompt> {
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
    answers.map(|(question, chosen)| Prompt::new(PromptKind::Answer(question), own_answer(&chosen.content()))).collect()
}

/// The list that a `todowrite` call sets.
pub(super) fn todos(input: Json) -> Vec<Todo> {
    todo_list(input.get("todos"), &["content"])
}
