//! The store before version 1.2: `session/<project>/`, `message/<session>/` and `part/<message>/`, a file an item.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use carry_core::{Error, Locator, Result};

use super::store::{Info, Location, Order, Store, Stored, is_session};
use crate::kit::files::{entries, find_files, locate, newest_of_each, plain_name, side_file};
use crate::kit::jsonl::Json;

pub(super) struct Files<'a> {
    storage: PathBuf,
    session: Json<'a>,
}

/// The sessions whose ids are not among `moved`.
pub(super) fn discover(home: &Path, moved: &HashSet<String>) -> Vec<Result<Locator>> {
    let wanted = |name: &str| name.strip_suffix(".json").is_some_and(|id| !moved.contains(id));
    let found = find_files(&home.join("storage").join("session"), 1, &wanted);
    // A session moves to another project's folder when its directory becomes a repository.
    let found = newest_of_each(found, |locator| locator.path.file_name().map(ToOwned::to_owned));
    found.into_iter().map(|locator| locator.map(with_revision)).collect()
}

pub(super) fn recognize(locator: Locator, document: &str) -> Option<Locator> {
    is_session(Json::of(document)).then(|| with_revision(locator))
}

/// The session's own file stays as it is while a reply is written.
fn with_revision(mut locator: Locator) -> Locator {
    let storage = storage_of(&locator.path);
    let messages = items(&storage.join("message").join(stem(&locator.path))).unwrap_or_default();
    for message in messages.iter().rev().take(2) {
        let parts = items(&storage.join("part").join(stem(message))).unwrap_or_default();
        for file in parts.iter().chain([message]).filter_map(|path| locate(path)) {
            locator.revision += file.bytes;
            locator.modified = locator.modified.max(file.modified);
        }
    }
    locator
}

fn storage_of(session: &Path) -> PathBuf {
    let session = session.canonicalize().unwrap_or_else(|_| session.to_owned());
    session.ancestors().nth(3).unwrap_or(&session).to_owned()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The files in a folder. Ids count up, so that is oldest first.
fn items(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = entries(folder)?.into_iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let visible = files.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    Ok(visible.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|end| end == "json")).collect())
}

impl<'a> Files<'a> {
    /// The store in which `path`, which holds `document`, is a session's file.
    pub(super) fn around(path: &Path, document: &'a str) -> Result<Self> {
        let files = Self { storage: storage_of(path), session: Json::of(document) };
        if !is_session(files.session) {
            return Err(Error::invalid(path, "this file of an OpenCode session is damaged; restore it from a backup"));
        }
        if !files.storage.join("session").is_dir() {
            let reason = "an OpenCode session's messages are in other files of its `storage` folder; copy all of that \
                          folder, or use the output of `opencode export`";
            return Err(Error::invalid(path, reason));
        }
        Ok(files)
    }

    pub(super) fn id(&self) -> &str {
        self.session.get("id").word()
    }
}

impl Store for Files<'_> {
    fn info(&self, _: &str) -> Result<Info> {
        let mut info = Info::of(self.session);
        if info.location.directory.is_empty()
            && let Some(id) = plain_name(self.session.get("projectID").word())
        {
            let project = side_file(&self.storage.join("project").join(format!("{id}.json")));
            info.location = Location::of_worktree(&Json::of(&project).get("worktree").text());
        }
        Ok(info)
    }

    fn messages(&self, session: &str, order: Order, each: &mut dyn FnMut(&Stored) -> Result<bool>) -> Result<()> {
        // The id comes from a record, and must not lead out of the store.
        if !session.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Ok(());
        }
        // A file that cannot be read is an empty one, which the reader counts as damaged.
        let text = |path: &PathBuf| side_file(path);
        for path in order.of(items(&self.storage.join("message").join(session))?) {
            let id = stem(&path);
            let parts = items(&self.storage.join("part").join(&id))?.iter().map(text).collect();
            if each(&Stored { id, data: text(&path), parts, ..Stored::default() })? {
                break;
            }
        }
        Ok(())
    }
}
