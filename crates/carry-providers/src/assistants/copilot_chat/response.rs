//! Reads the response to a request, which is stored as the parts that the editor shows.

use std::collections::HashMap;

use carry_core::{Call, CallKind, Change, ChangeKind, Extent, Hunk, Outcome};

use super::commands::Commands;
use crate::kit::dialogue::Dialogue;
use crate::kit::editors::{path_in, path_of};
use crate::kit::edits::edit_call;
use crate::kit::jsonl::{Fields, Json};
use crate::kit::text::file_name;
use crate::kit::tools::todo_list;

/// The kinds of parts that only decorate the others.
const DECORATION: &str = "clearToPreviousToolInvocation codeblockUri command confirmation disabledClaudeHooks elicitation \
    elicitationSerialized extensions hook mcpServersStarting multiDiffData prepareToolInvocation progressMessage \
    progressTask progressTaskSerialized pullRequest treeData undoStop warning";

/// `metadata` is what the extension keeps of the same turn for its model.
pub(super) fn read(response: Json, metadata: Json, dialogue: &mut Dialogue) {
    let parts = Vec::from_iter(response.items().into_iter().map(Json::fields));
    let commands = Commands::of(if dialogue.is_outlining() { Json::default() } else { metadata });
    let mut reader = Reader { text: String::new(), commands, edits: Edits::among(&parts), creates: false };
    for (at, part) in parts.iter().enumerate() {
        let id = part.get("toolCallId");
        match part.get("kind").word() {
            "" | "markdownContent" | "markdownVuln" => {
                let text = part.get("value").or(part.get("content").get("value")).text();
                // An edit is shown between two bare fences.
                let is_fence =
                    text.starts_with('\n') && text.trim().len() >= 3 && text.trim().chars().all(|c| c == '`');
                let is_edit =
                    |near: &Fields| matches!(near.get("kind").word(), "undoStop" | "codeblockUri" | "textEditGroup");
                if !(is_fence && parts[at.saturating_sub(1)..].iter().take(3).any(is_edit)) {
                    reader.text += &text;
                }
            }
            "inlineReference" => {
                let target = part.get("inlineReference");
                let path = path_of(target.get("uri").or(target));
                let name = part.get("name").or(target.get("name")).string();
                reader.text += &format!("`{}`", name.as_deref().unwrap_or(file_name(&path)));
            }
            // A call may be stored again as it goes on.
            _ if id.exists() && parts[at + 1..].iter().take(64).any(|later| later.get("toolCallId") == id) => {}
            other if DECORATION.split_whitespace().any(|known| known == other) => {}
            kind => reader.part(at, kind, part, dialogue),
        }
    }
    dialogue.reply(&reader.text);
    // The turn waits for the user to press one of its buttons.
    if parts.last().is_some_and(|last| last.get("kind").word() == "confirmation" && !last.get("isUsed").is_true()) {
        dialogue.left_unfinished();
    }
}

/// The edits that took place, each of which has a part of its own: the place of the last such part for each file.
struct Edits(HashMap<String, usize>);

impl Edits {
    fn among(parts: &[Fields]) -> Self {
        let mut places = HashMap::new();
        for (at, part) in parts.iter().enumerate() {
            let files = match part.get("kind").word() {
                "textEditGroup" | "notebookEditGroup" => vec![part.get("uri")],
                "workspaceEdit" => {
                    let edits = part.get("edits").items().into_iter();
                    edits.flat_map(|edit| [edit.get("oldResource"), edit.get("newResource")]).collect()
                }
                _ => continue,
            };
            // The empty path stands for any file. The case of a drive's letter varies.
            places.extend(files.into_iter().map(|file| (path_of(file).to_lowercase(), at)));
            places.insert(String::new(), at);
        }
        Self(places)
    }

    /// Whether one of them may be the work of the call at `at`. A call does not always name its file.
    fn account_for(&self, at: usize, path: Option<&str>) -> bool {
        match path {
            Some(path) => self.0.contains_key(&path.to_lowercase()),
            None => self.0.get("").is_some_and(|last| *last > at),
        }
    }
}

/// The text that groups of edits put in a file. The editor stores only the range that each replaced, and may send a whole
/// file line by line.
fn new_text(groups: Json) -> Option<Hunk> {
    let mut text = String::new();
    for edit in groups.items().into_iter().flat_map(Json::items) {
        let piece = edit.get("textEdit").or(edit).get("text").text();
        if !text.is_empty() && !text.ends_with('\n') && !piece.starts_with(['\r', '\n']) {
            text.push('\n');
        }
        text += &piece;
    }
    (!text.trim().is_empty()).then(|| Hunk::new(Extent::Sketch, "", text))
}

struct Reader<'a> {
    /// The reply so far, which comes in pieces.
    text: String,
    commands: Commands<'a>,
    edits: Edits,
    /// Whether the last call was one that creates a file.
    creates: bool,
}

impl Reader<'_> {
    fn part(&mut self, at: usize, kind: &str, part: &Fields, dialogue: &mut Dialogue) {
        dialogue.reply(&std::mem::take(&mut self.text));
        let mut edit = |changes| {
            dialogue.add_call("", edit_call("edit", changes));
            let is_cut_short = part.get("done").raw() == "false";
            dialogue.result("", if is_cut_short { Outcome::Unknown } else { Outcome::Succeeded }, "");
        };
        match kind {
            "textEditGroup" | "notebookEditGroup" => {
                let kind = if std::mem::take(&mut self.creates) { ChangeKind::Created } else { ChangeKind::Modified };
                edit(vec![Change::new(kind, path_of(part.get("uri"))).with_hunks(new_text(part.get("edits")))]);
            }
            "workspaceEdit" => {
                let ends = [("oldResource", ChangeKind::Deleted), ("newResource", ChangeKind::Created)];
                let files =
                    part.get("edits").items().into_iter().flat_map(|it| ends.map(|(end, kind)| (it.get(end), kind)));
                edit(
                    files
                        .filter(|(file, _)| file.exists())
                        .map(|(file, kind)| Change::new(kind, path_of(file)))
                        .collect(),
                );
            }
            "thinking" => dialogue.reasoning(&part.get("value").content()),
            "toolInvocationSerialized" => self.call(at, part, dialogue),
            "questionCarousel" => {
                for question in part.get("questions").items() {
                    let answer = part.get("data").get(question.get("id").word());
                    let given =
                        ["selectedValue", "selectedValues", "freeformValue"].map(|key| answer.get(key).content());
                    let asked = question.first_of(&["message", "title"]);
                    dialogue.answer(&asked.get("value").or(asked).text(), &(answer.text() + given.join("\n").trim()));
                }
            }
            other => dialogue.transcript.skip_unknown(other),
        }
    }

    /// A call's arguments are not stored here, only the words that were shown for it.
    fn call(&mut self, at: usize, part: &Fields, dialogue: &mut Dialogue) {
        let (tool, data, details) =
            (part.get("toolId").word(), part.get("toolSpecificData"), part.get("resultDetails"));
        let shown = part.get("invocationMessage").get("value").or(part.get("invocationMessage")).text();
        let address = shown.split_once("](").and_then(|(_, rest)| rest.split([')', '#']).next());
        let path = address.map(path_in);
        let subject = path.clone().or_else(|| shown.split('`').nth(1).map(Into::into)).unwrap_or(shown.to_string());
        let name = tool.trim_start_matches("copilot_").trim_start_matches("vscode_");
        let kind = match name {
            _ if data.get("kind").word() == "terminal" => CallKind::Shell,
            "readFile" => CallKind::Read,
            "findTextInFiles" | "findFiles" | "listDirectory" | "searchCodebase" | "listCodeUsages" => CallKind::Search,
            "fetchWebPage" | "fetchWebPage_internal" => CallKind::Web,
            "runSubagent" => CallKind::Agent,
            "createFile" | "replaceString" | "multiReplaceString" | "insertEdit" | "applyPatch"
            | "editFile_internal" => CallKind::Edit,
            "manage_todo_list" | "askQuestions" | "get_terminal_output" | "getErrors" => CallKind::Bookkeeping,
            _ => CallKind::Other,
        };
        // `isConfirmed` was once a flag. Its types 0 and 5 are "denied" and "skipped".
        let confirmed = part.get("isConfirmed");
        let is_refused = confirmed.raw() == "false" || matches!(confirmed.get("type").raw(), "0" | "5");
        let (subject, outcome, output) = match kind {
            CallKind::Shell => self.commands.read(data),
            _ if details.get("isError").is_true() || part.get("resultError").exists() => {
                let output = details.get("output").items().into_iter().next().unwrap_or_default().get("value");
                (subject, Outcome::Failed(None), part.get("resultError").or(output).text().into())
            }
            _ => (subject, Outcome::Succeeded, String::new()),
        };
        if data.get("kind").word() == "todoList" {
            dialogue.todos(todo_list(data.get("todoList"), &["title"]));
        }
        if kind != CallKind::Edit || is_refused || outcome != Outcome::Succeeded {
            dialogue.add_call("", Call::new(kind, name, subject));
            dialogue.result("", if is_refused { Outcome::Rejected } else { outcome }, &output);
        } else if self.edits.account_for(at, path.as_deref()) {
            self.creates |= name == "createFile";
        } else {
            let change = if name == "createFile" { ChangeKind::Created } else { ChangeKind::Modified };
            let call = path.map(|path| edit_call(name, vec![Change::new(change, path)]));
            dialogue.add_call("", call.unwrap_or_else(|| Call::new(kind, name, subject)));
            dialogue.result("", Outcome::Unknown, "");
        }
    }
}
