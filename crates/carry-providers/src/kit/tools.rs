//! Says what each of a client's tools is for, as a table.
//!
//! ```
//! use carry_core::{CallKind, ChangeKind};
//! use carry_providers::kit::jsonl::Json;
//! use carry_providers::kit::tools::{Tool, Tools};
//!
//! const TOOLS: Tools = Tools::new(
//!     &[
//!         Tool::new(CallKind::Shell, &["run"], &["command"]),
//!         Tool::edit(ChangeKind::Modified, &["write", "replace"], &["path", "file"]),
//!         Tool::bookkeeping(&["todo_*"]),
//!     ],
//!     &["url", "query"],
//! );
//!
//! let call = TOOLS.call("write", &Json::of(r#"{"file": "cart.py", "text": "…"}"#).fields());
//! assert_eq!((call.kind, &*call.changes[0].path), (CallKind::Edit, "cart.py"));
//! ```

use carry_core::{Call, CallKind, Change, ChangeKind, Todo, TodoStatus};

use crate::kit::edits::{MCP_PATHS, REPLACED_BYTES, edit_call, mcp_changes, patch_call};
use crate::kit::hunks::{REPLACEMENTS, argument_hunks};
use crate::kit::jsonl::{Fields, Json};

/// The arguments of a call, by name.
pub trait Arguments {
    /// The text of an argument, or `None` if it was not given. A flag that is set reads as `true`.
    fn text(&self, name: &str) -> Option<String>;

    /// An argument as JSON, where the client records it in that form.
    fn json(&self, _name: &str) -> Json<'_> {
        Json::default()
    }

    /// The text of the first of `names` that has any, or else the empty string.
    fn first_text(&self, names: &[&str]) -> String {
        names.iter().find_map(|name| self.text(name).filter(|text| !text.is_empty())).unwrap_or_default()
    }
}

impl Arguments for Fields<'_> {
    fn text(&self, name: &str) -> Option<String> {
        let value = self.get(name);
        value.exists().then(|| if value.is_true() { value.raw().to_owned() } else { value.text().into_owned() })
    }

    fn json(&self, name: &str) -> Json<'_> {
        self.get(name)
    }
}

/// For arguments that are not JSON: a function from an argument's name to its text.
impl<F: Fn(&str) -> Option<String>> Arguments for F {
    fn text(&self, name: &str) -> Option<String> {
        self(name)
    }
}

/// What shell tools call the folder that a command runs in.
const FOLDERS: Names = &["workdir", "cwd", "Cwd", "dir_path", "directory", "working_dir", "working_directory"];

type Names = &'static [&'static str];

/// One row of the table: tools that do the same thing, and the arguments that say what a call is about.
///
/// A name that ends in `*` stands for all that start so. Of several arguments, the first that was given counts.
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    names: Names,
    arguments: Names,
    purpose: Purpose,
}

#[derive(Clone, Copy, Debug)]
enum Purpose {
    Plain(CallKind),
    List(CallKind),
    Edit(ChangeKind),
    Patch,
    Questions,
}

impl Tool {
    /// Tools of this `kind`, whose subject is the text of one of `arguments`.
    pub const fn new(kind: CallKind, names: Names, arguments: Names) -> Self {
        Self { names, arguments, purpose: Purpose::Plain(kind) }
    }

    /// Like [`Self::new`], for an argument that may be a list of texts.
    pub const fn list(kind: CallKind, names: Names, arguments: Names) -> Self {
        Self { names, arguments, purpose: Purpose::List(kind) }
    }

    /// Tools that make a `change` to the file that one of `arguments` names. Its text is found by
    /// [`argument_hunks`].
    pub const fn edit(change: ChangeKind, names: Names, arguments: Names) -> Self {
        Self { names, arguments, purpose: Purpose::Edit(change) }
    }

    /// Tools that apply the patch in one of `arguments`. See [`patch_changes`](crate::kit::edits::patch_changes) for
    /// its form.
    pub const fn patch(names: Names, arguments: Names) -> Self {
        Self { names, arguments, purpose: Purpose::Patch }
    }

    /// Tools that ask the user the questions in one of `arguments`. See [`question_list`] for their form.
    pub const fn questions(names: Names, arguments: Names) -> Self {
        Self { names, arguments, purpose: Purpose::Questions }
    }

    /// Tools by which the client manages its own state, such as todo lists and plan mode.
    pub const fn bookkeeping(names: Names) -> Self {
        Self::new(CallKind::Bookkeeping, names, &[])
    }

    fn has_name(&self, tool: &str) -> bool {
        self.names.iter().any(|name| name.strip_suffix('*').map_or(tool == *name, |start| tool.starts_with(start)))
    }

    fn call(&self, tool: &str, arguments: &impl Arguments) -> Call {
        let text = || arguments.first_text(self.arguments);
        let json = || self.arguments.iter().map(|name| arguments.json(name)).fold(Json::default(), Json::or);
        match self.purpose {
            Purpose::Plain(CallKind::Shell) => {
                let mut call = Call::new(CallKind::Shell, tool, text());
                call.set_folder(&arguments.first_text(FOLDERS));
                call
            }
            Purpose::Plain(kind) => Call::new(kind, tool, text()),
            Purpose::List(kind) => Call::new(kind, tool, json().content()),
            Purpose::Questions => Call::new(CallKind::Question, tool, question_list(json()).join("\n")),
            Purpose::Patch => patch_call(tool, &text()),
            Purpose::Edit(change) => {
                let path = Some(text()).filter(|path| !path.trim().is_empty());
                let change = path.map(|path| Change::new(change, path).with_hunks(argument_hunks(tool, arguments)));
                let mut call = edit_call(tool, Vec::from_iter(change));
                // The texts are compared as JSON has them, which spares decoding them.
                let mut texts = REPLACEMENTS.iter().map(|names| names.map(|name| arguments.json(name).raw()));
                if let Some([old, new]) = texts.find(|[old, _]| (1..=REPLACED_BYTES).contains(&old.len())) {
                    call.set_replacement(old, new);
                }
                call
            }
        }
    }
}

/// A client's tools.
///
/// A tool that is in no row is taken for one of an MCP server. It is an edit if its name and arguments are those of a
/// known file server, and else of the kind [`CallKind::Other`].
#[derive(Clone, Copy, Debug)]
pub struct Tools {
    rows: &'static [Tool],
    other_subjects: Names,
}

impl Tools {
    /// The table of these `rows`. The subject of any other tool is the first of `other_subjects` among its arguments.
    pub const fn new(rows: &'static [Tool], other_subjects: Names) -> Self {
        Self { rows, other_subjects }
    }

    /// The call that `tool` makes with these arguments. It has no result yet.
    pub fn call(&self, tool: &str, arguments: &impl Arguments) -> Call {
        self.call_as(tool, tool, arguments)
    }

    /// Like [`Self::call`], for a tool that is in the table under another name, `row`.
    pub fn call_as(&self, row: &str, tool: &str, arguments: &impl Arguments) -> Call {
        if let Some(known) = self.rows.iter().find(|known| known.has_name(row)) {
            return known.call(tool, arguments);
        }
        let mut call = Call::new(CallKind::Other, tool, arguments.first_text(self.other_subjects));
        if arguments.first_text(&["dryRun"]) != "true" {
            call.changes = mcp_changes(tool, &arguments.first_text(MCP_PATHS), &arguments.first_text(&["destination"]));
        }
        if let Some(change) = call.changes.first_mut() {
            change.hunks = argument_hunks(tool, arguments);
            call.kind = CallKind::Edit;
            call.subject.clone_from(&change.path);
        }
        call
    }
}

/// Reads a todo list: objects that have a `status`, and their text under one of `keys`.
pub fn todo_list(list: Json, keys: &[&str]) -> Vec<Todo> {
    let todo =
        |item: Json| Some(Todo::new(TodoStatus::from_word(item.get("status").word()), item.first_of(keys).string()?));
    list.items().into_iter().filter_map(todo).collect()
}

/// Reads a list of questions: objects that have their text under `question`.
pub fn question_list(list: Json) -> Vec<String> {
    list.items().into_iter().map(|item| item.get("question").text().into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOOLS: Tools = Tools::new(&[Tool::bookkeeping(&["task_*"])], &["query"]);

    fn call(tool: &str, arguments: &str) -> Call {
        TOOLS.call(tool, &Json::of(arguments).fields())
    }

    #[test]
    fn an_editors_server_names_its_file_in_its_own_way() {
        for arguments in [
            r#"{"pathInProject": "a"}"#,
            r#"{"pathInProject": "a", "filePath": "a"}"#,
            r#"{"pathInProject": "a", "filePath": ""}"#,
        ] {
            let call = call("ide_create_new_file", arguments);
            assert_eq!((call.kind, &*call.subject), (CallKind::Edit, "a"));
            assert_eq!(call.changes, [Change::new(ChangeKind::Created, "a")]);
        }
        assert_eq!(call("ide_create_new_file", r#"{"path": "a", "dryRun": true}"#).changes, []);
    }

    #[test]
    fn a_star_stands_for_the_rest_of_a_name() {
        assert_eq!(call("task_list", "{}").kind, CallKind::Bookkeeping);
        let other = call("my_task_list", r#"{"query": "open"}"#);
        assert_eq!((other.kind, &*other.subject), (CallKind::Other, "open"));
    }
}
