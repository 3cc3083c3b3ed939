//! Finds Cursor's sessions in its two stores. A chat of the editor's is in both, and the database tells more.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use carry_core::{CallKind, ChangeKind, Host, Locator, Result};

use super::transcript;
use crate::kit::dialogue::Dialogue;
use crate::kit::editors::user_folders;
use crate::kit::hash::fingerprint;
use crate::kit::store::Store;
use crate::kit::tools::{Tool, Tools};

const FILES: Store = Store::new(super::ID, roots, discover, read)
    .with_tools(TOOLS)
    .choosing(one_of_each)
    .known_by_record(transcript::is_own_record);

#[cfg(feature = "sqlite")]
pub(super) const STORE: Store = FILES.known_by_file(super::database::recognize);
#[cfg(not(feature = "sqlite"))]
pub(super) const STORE: Store = FILES;

const PATH: &[&str] = &["path", "file_path", "target_file", "targetFile", "relativeWorkspacePath", "target_notebook"];
const SEARCHED: &[&str] =
    &["pattern", "query", "glob_pattern", "globPattern", "target_directory", "targetDirectory", "path"];

/// The transcripts have the names that the model uses, and the database has the editor's own.
const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["Shell", "run_terminal_*"], &["command"]),
        Tool::bookkeeping(&[
            "TodoWrite",
            "todo_*",
            "ReadLints",
            "read_lints",
            "SwitchMode",
            "Await*",
            "CreatePlan",
            "create_plan",
        ]),
        Tool::new(CallKind::Read, &["Read", "ReadFile", "read_file*"], PATH),
        Tool::new(CallKind::Search, &["Grep", "Glob", "LS", "SemanticSearch", "rg", "grep*", "ripgrep*"], SEARCHED),
        Tool::new(CallKind::Search, &["glob_file_search", "file_search", "codebase_search", "list_dir*"], SEARCHED),
        Tool::edit(ChangeKind::Modified, &["Write", "StrReplace", "Edit", "MultiEdit", "EditNotebook"], PATH),
        Tool::edit(ChangeKind::Modified, &["write", "search_replace", "edit_file*", "edit_notebook"], PATH),
        Tool::edit(ChangeKind::Deleted, &["Delete", "delete_file"], PATH),
        Tool::patch(&["ApplyPatch", "apply_patch"], &["patch", "input"]),
        Tool::new(CallKind::Web, &["WebSearch", "WebFetch", "web_*"], &["search_term", "searchTerm", "url"]),
        Tool::new(CallKind::Agent, &["Task", "task*"], &["description"]),
        Tool::new(CallKind::Question, &["AskQuestion", "ask_question"], &["title"]),
    ],
    &["query", "url", "toolName"],
);

fn roots(host: &Host) -> Vec<PathBuf> {
    let databases = user_folders(host, "Cursor").into_iter().map(|user| user.join("globalStorage").join("state.vscdb"));
    [super::home(host).join("projects")].into_iter().chain(databases).collect()
}

fn discover(root: &Path) -> Vec<Result<Locator>> {
    #[cfg(feature = "sqlite")]
    if root.is_file() {
        return super::database::discover(root);
    }
    transcript::discover(root)
}

/// Keeps the database's locator of a chat that is in both stores, and has it change with the transcript too.
fn one_of_each(found: Vec<Result<Locator>>) -> Vec<Result<Locator>> {
    let mut kept = crate::kit::files::newest_of_each(found, |locator| (locator.key.is_some(), id_of(locator)));
    let files = kept.iter().flatten().filter(|locator| locator.key.is_none());
    let mut files = HashMap::<_, _>::from_iter(files.map(|file| (id_of(file), (file.bytes, file.modified))));
    for chat in kept.iter_mut().flatten().filter(|locator| locator.key.is_some()) {
        if let Some((bytes, modified)) = files.remove(&id_of(chat)) {
            (chat.revision, chat.modified) = (fingerprint((chat.revision, bytes)), chat.modified.max(modified));
        }
    }
    kept.retain(|locator| locator.iter().all(|locator| locator.key.is_some() || files.contains_key(&id_of(locator))));
    kept
}

fn id_of(locator: &Locator) -> String {
    locator.key.clone().unwrap_or_else(|| locator.path.file_stem().unwrap_or_default().to_string_lossy().into_owned())
}

#[cfg_attr(not(feature = "sqlite"), expect(unused_variables))]
fn read(host: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    #[cfg(feature = "sqlite")]
    if let Some(id) = &locator.key {
        let has_messages = super::database::read(&locator.path, id, dialogue)?;
        // The database may have nothing of a chat but its name, and may not say which project it is of.
        if !has_messages || dialogue.outline.folder().is_none() {
            match transcript::find(&super::home(host).join("projects"), id) {
                Some(file) if has_messages => transcript::place(&file.path, dialogue),
                Some(file) => transcript::read(&file, dialogue)?,
                None => {}
            }
        }
        return Ok(());
    }
    transcript::read(locator, dialogue)
}
