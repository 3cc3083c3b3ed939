//! jj's operation log, which is the only record of where the working copy is. Git's HEAD shows just its parent.
//!
//! The files are private to jj, so whatever cannot be read counts as missing and is never an error.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use carry_core::Timestamp;
use gix::ObjectId;

use super::protobuf::Message;
use crate::refs::REMOTES;

/// The operation log, as one workspace sees it.
pub(super) struct OperationLog {
    repo: PathBuf,
    workspace: String,
}

/// One change to the repository, mostly one command.
pub(super) struct Operation {
    pub(super) id: String,
    pub(super) time: Timestamp,
    /// Whether it only recorded edits to the files of the working copy.
    pub(super) is_snapshot: bool,
    /// The command line that caused it.
    pub(super) command: String,
    parent: String,
    view: String,
}

/// Each local bookmark's commit. A conflicted bookmark has several.
pub(super) type Bookmarks = BTreeMap<String, Vec<ObjectId>>;

/// How the repository stood after an operation.
#[derive(Default)]
pub(super) struct View {
    pub(super) working_copy: Option<ObjectId>,
    pub(super) bookmarks: Bookmarks,
    /// The default branch's commits, here and on `origin`.
    pub(super) trunk: Vec<ObjectId>,
}

impl OperationLog {
    pub(super) fn open(work_tree: &Path) -> Option<Self> {
        let folder = work_tree.join(".jj");
        let checkout = read(&folder.join("working_copy/checkout"))?;
        let workspace = Some(Message(&checkout).text(3)).filter(|name| !name.is_empty()).unwrap_or("default");
        // In any workspace but the first, `repo` is a file that holds the path of the folder.
        let repo = match read(&folder.join("repo")) {
            Some(path) => folder.join(String::from_utf8(path).ok()?),
            None => folder.join("repo"),
        };
        Some(Self { repo, workspace: workspace.to_owned() })
    }

    /// The newest operation. Commands that ran at the same time leave several heads, until jj merges them.
    pub(super) fn latest(&self) -> Option<Operation> {
        let heads = fs::read_dir(self.repo.join("op_heads/heads")).ok()?.flatten();
        heads.filter_map(|head| self.operation(head.file_name().to_str()?)).max_by_key(|operation| operation.time)
    }

    pub(super) fn parent(&self, operation: &Operation) -> Option<Operation> {
        self.operation(&operation.parent)
    }

    /// `trunk` is the name of the default branch.
    pub(super) fn view(&self, operation: &Operation, trunk: Option<&str>) -> Option<View> {
        let bytes = read(&self.repo.join("op_store/views").join(&operation.view))?;
        Some(View::decode(Message(&bytes), &self.workspace, trunk))
    }

    fn operation(&self, id: &str) -> Option<Operation> {
        Operation::decode(id, Message(&read(&self.repo.join("op_store/operations").join(id))?))
    }
}

impl Operation {
    /// Whether it is one of the steps in which jj makes or clones a repository.
    pub(super) fn is_setup(&self) -> bool {
        let words: Vec<_> = self.command.split(' ').collect();
        words.windows(2).any(|pair| matches!(pair, ["git", "init" | "clone"]))
    }

    fn decode(id: &str, message: Message) -> Option<Self> {
        const VIEW: u64 = 1;
        const PARENTS: u64 = 2;
        const METADATA: u64 = 3;
        const END_TIME: u64 = 2;
        const TAGS: u64 = 6;
        const IS_SNAPSHOT: u64 = 7;

        let metadata = message.all(METADATA).next()?;
        Some(Self {
            id: id.to_owned(),
            time: Timestamp::from_millis(metadata.get(END_TIME).number(1).try_into().ok()?),
            is_snapshot: metadata.number(IS_SNAPSHOT) != 0,
            command: entry(metadata, TAGS, "args").text(2).to_owned(),
            parent: hex(message.get(PARENTS).0),
            view: hex(message.get(VIEW).0),
        })
    }
}

impl View {
    fn decode(message: Message, workspace: &str, trunk: Option<&str>) -> Self {
        const GIT_REFS: u64 = 3;
        const BOOKMARKS: u64 = 5;
        const WORKING_COPIES: u64 = 8;

        let mut view = Self { working_copy: id(entry(message, WORKING_COPIES, workspace).get(2)), ..Self::default() };
        for bookmark in message.all(BOOKMARKS) {
            // A bookmark that exists only on a remote is listed too, with no local target.
            let commits = targets(bookmark.get(2));
            if !commits.is_empty() {
                view.bookmarks.insert(bookmark.text(1).to_owned(), commits);
            }
        }
        if let Some(name) = trunk {
            view.trunk = targets(entry(message, GIT_REFS, &format!("{REMOTES}origin/{name}")).get(3));
            view.trunk.extend(view.bookmarks.get(name).into_iter().flatten());
        }
        view
    }
}

/// The value of a repeated field whose own first field is `key`.
fn entry<'a>(message: Message<'a>, field: u64, key: &str) -> Message<'a> {
    message.all(field).find(|entry| entry.text(1) == key).unwrap_or_default()
}

/// jj stores every target in the form of a conflict, which has just one added side when it is resolved.
fn targets(target: Message) -> Vec<ObjectId> {
    const CONFLICT: u64 = 3;
    const ADDED: u64 = 2;
    target.get(CONFLICT).all(ADDED).filter_map(|side| id(side.get(1))).collect()
}

/// `None` also for jj's root commit, whose id is all zeros and which git does not have.
fn id(bytes: Message) -> Option<ObjectId> {
    ObjectId::try_from(bytes.0).ok().filter(|id| !id.is_null())
}

fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// Reads only a regular file, because a pipe or a device in its place might never end.
fn read(path: &Path) -> Option<Vec<u8>> {
    if path.is_file() { fs::read(path).ok() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_that_jj_wrote_is_read() {
        let bytes = include_bytes!("../../tests/fixtures/jj-0.40/operation");
        let operation = Operation::decode("id", Message(bytes)).unwrap();
        assert_eq!((operation.command.as_str(), operation.is_snapshot), ("jj status", true));
        assert_eq!(operation.time, Timestamp::from_millis(1_767_225_600_000));
        assert_eq!((operation.parent.len(), operation.view.len()), (128, 128));
        assert_ne!(operation.parent, operation.view);
    }

    /// In this view, `wrap` is on the working copy, `main` is behind `origin`'s, and `other` is only on `origin`.
    #[test]
    fn a_view_that_jj_wrote_is_read() {
        let message = Message(include_bytes!("../../tests/fixtures/jj-0.40/view"));
        let view = View::decode(message, "default", Some("main"));
        assert_eq!(Vec::from_iter(view.bookmarks.keys()), ["main", "wrap"]);
        assert_eq!(view.bookmarks["wrap"], [view.working_copy.unwrap()]);
        assert_eq!(view.trunk[1..], view.bookmarks["main"]);
        assert_ne!(view.trunk[0], view.trunk[1]);
        assert_eq!(View::decode(message, "second", None).working_copy, None);
    }
}
