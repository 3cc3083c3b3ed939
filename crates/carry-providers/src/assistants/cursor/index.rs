//! What Cursor keeps about a chat outside the chat itself: its header, and which workspace it is of.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use carry_core::Locator;

use super::LABEL;
use super::database::value;
use crate::kit::editors::{path_of, workspace_folder};
use crate::kit::files::{files_in, locate, plain_name};
use crate::kit::jsonl::Json;
use crate::kit::sqlite::Database;

/// Older versions keep lists that have to be read whole. A listing asks for each chat, so the last index is kept.
static LAST: Mutex<Option<Arc<Index>>> = Mutex::new(None);

/// The index of one database, as that stood at one time.
pub(super) struct Index {
    /// The database's file and its write-ahead log.
    stamp: [Option<Locator>; 2],
    workspaces: PathBuf,
    headers: OnceLock<HashMap<String, String>>,
    /// The folder under `workspaceStorage` whose own database lists each chat.
    storages: OnceLock<HashMap<String, PathBuf>>,
}

impl Index {
    pub(super) fn of(path: &Path) -> Arc<Self> {
        let stamp = [locate(path), locate(&path.with_extension("vscdb-wal"))];
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|index| index.stamp != stamp);
        let workspaces = path.parent().unwrap_or(path).with_file_name("workspaceStorage");
        let new = || Arc::new(Self { stamp, workspaces, headers: OnceLock::new(), storages: OnceLock::new() });
        Arc::clone(last.get_or_insert_with(new))
    }

    /// The chat's header, as JSON. The newest versions have a table of them, and those before one list.
    pub(super) fn header(&self, database: &Database, id: &str) -> String {
        let in_list = || {
            let read = || chats_in(database, "composer.composerHeaders").collect();
            self.headers.get_or_init(read).get(id).cloned()
        };
        in_table(database, "value", id).or_else(in_list).unwrap_or_default()
    }

    /// The folder of the chat, given what it says of its `workspace`.
    pub(super) fn folder(&self, database: &Database, id: &str, workspace: Json) -> Option<String> {
        let by_name = || {
            let name = workspace.get("id").string().or_else(|| in_table(database, "workspaceId", id))?;
            workspace_folder(&self.workspaces.join(plain_name(&name)?))
        };
        let by_search = || workspace_folder(self.storages.get_or_init(|| self.search()).get(id)?);
        Some(path_of(workspace.get("uri"))).filter(|folder| !folder.is_empty()).or_else(by_name).or_else(by_search)
    }

    fn search(&self) -> HashMap<String, PathBuf> {
        let mut storages = HashMap::new();
        for storage in files_in(&self.workspaces) {
            if let Ok(database) = Database::open(&storage.join("state.vscdb"), LABEL) {
                storages.extend(chats_in(&database, "composer.composerData").map(|(id, _)| (id, storage.clone())));
            }
        }
        storages
    }
}

fn in_table(database: &Database, column: &str, id: &str) -> Option<String> {
    let query = format!("SELECT {column} FROM composerHeaders WHERE composerId = ?1");
    database.all(&query, &[id], |row| row.text(0)).ok()?.pop()
}

/// The id and the header of each chat in the list under `key`.
fn chats_in(database: &Database, key: &str) -> impl Iterator<Item = (String, String)> + use<> {
    let list = value(database, "ItemTable", key).unwrap_or_default();
    let chats = Json::of(&list).get("allComposers").items();
    Vec::from_iter(chats.iter().map(|chat| (chat.get("composerId").word().into(), chat.raw().into()))).into_iter()
}
