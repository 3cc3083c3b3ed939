//! The difference between two trees, and whether a third tree has it too.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::diff::blob::{Algorithm, Diff, InternedInput};
use gix::diff::tree::recorder::Change;
use gix::diff::tree::{Recorder, State};
use gix::object::tree::EntryMode;
use gix::objs::TreeRefIter;

/// The size in bytes above which a file is compared only as a whole.
const LARGEST_TEXT: u64 = 1 << 20;

/// How many pairs of files one [`Matcher`] compares line by line.
const LINE_DIFFS: usize = 2000;

/// What a tree has at a path.
#[derive(Clone, Copy, PartialEq)]
struct File {
    mode: EntryMode,
    id: ObjectId,
}

/// A file before and after a change. It is `None` where it does not exist.
#[derive(Default)]
struct FileChange {
    before: Option<File>,
    after: Option<File>,
}

/// The files that differ between two trees. A rename is a deletion and an addition.
pub(crate) struct Patch(BTreeMap<BString, FileChange>);

impl Patch {
    /// `None` if the trees are the same, or an object is missing.
    pub(crate) fn between(repository: &gix::Repository, before: ObjectId, after: ObjectId) -> Option<Self> {
        let (before, after) = (repository.find_tree(before).ok()?, repository.find_tree(after).ok()?);
        let [before, after] = [&before, &after].map(|tree| TreeRefIter::from_bytes(&tree.data, tree.id.kind()));
        let mut recorder = Recorder::default();
        gix::diff::tree(before, after, State::default(), &repository.objects, &mut recorder).ok()?;

        let mut files: BTreeMap<BString, FileChange> = BTreeMap::new();
        for change in recorder.records {
            let (path, before, after) = match change {
                Change::Addition { path, entry_mode, oid, .. } => (path, None, file(entry_mode, oid)),
                Change::Deletion { path, entry_mode, oid, .. } => (path, file(entry_mode, oid), None),
                Change::Modification { path, previous_entry_mode, previous_oid, entry_mode, oid } => {
                    (path, file(previous_entry_mode, previous_oid), file(entry_mode, oid))
                }
            };
            if before != after {
                let known = files.entry(path).or_default();
                known.before = known.before.or(before);
                known.after = known.after.or(after);
            }
        }
        (!files.is_empty()).then_some(Self(files))
    }

    /// Each file's path, with its content before and after.
    pub(crate) fn blobs(&self) -> impl Iterator<Item = (String, Option<ObjectId>, Option<ObjectId>)> {
        let id = |file: Option<File>| file.map(|file| file.id);
        self.0.iter().map(move |(path, change)| (path.to_string(), id(change.before), id(change.after)))
    }

    /// Whether `other` changes every file that this changes.
    pub(crate) fn stays_within(&self, other: &Self) -> bool {
        self.0.keys().all(|path| other.0.contains_key(path))
    }
}

/// `None` for a folder.
fn file(mode: EntryMode, id: ObjectId) -> Option<File> {
    (!mode.is_tree()).then_some(File { mode, id })
}

/// Some lines of a file, and the text that took their place.
#[derive(PartialEq)]
struct Hunk {
    lines: Range<u32>,
    text: Vec<u8>,
}

/// Tells whether trees have a patch's changes. It compares no pair of files twice.
pub(crate) struct Matcher<'a> {
    repository: &'a gix::Repository,
    hunks: HashMap<(ObjectId, ObjectId), Option<Rc<[Hunk]>>>,
}

impl<'a> Matcher<'a> {
    pub(crate) fn new(repository: &'a gix::Repository) -> Self {
        Self { repository, hunks: HashMap::new() }
    }

    /// Whether `tree` has every change of `patch`, whatever else has changed in it. `None` if that cannot be told.
    pub(crate) fn has(&mut self, tree: ObjectId, patch: &Patch) -> Option<bool> {
        let tree = self.repository.find_tree(tree).ok()?;
        // Most trees are ruled out by the ids of their files, so no file is read until all of the ids have been seen.
        let mut undecided = Vec::new();
        for (path, change) in &patch.0 {
            let entry = tree.lookup_entry(path.split_str("/")).ok()?;
            let found = entry.and_then(|entry| file(entry.mode(), entry.object_id()));
            if found == change.after {
                continue;
            }
            let (Some(before), Some(after), Some(found)) = (change.before, change.after, found) else {
                return Some(false);
            };
            let lacks_mode = before.mode != after.mode && found.mode != after.mode;
            let lacks_content = before.id != after.id && found.id == before.id;
            if lacks_mode || lacks_content {
                return Some(false);
            }
            if before.id != after.id && found.id != after.id {
                undecided.push((before.id, after.id, found.id));
            }
        }
        for (before, after, found) in undecided {
            // Both diffs start from the same file, so the same change has the same line numbers in both.
            let (wanted, made) = (self.hunks(before, after)?, self.hunks(before, found)?);
            let mut made = made.iter();
            if !wanted.iter().all(|hunk| made.any(|other| other == hunk)) {
                return Some(false);
            }
        }
        Some(true)
    }

    fn hunks(&mut self, before: ObjectId, after: ObjectId) -> Option<Rc<[Hunk]>> {
        if self.hunks.len() >= LINE_DIFFS {
            return self.hunks.get(&(before, after))?.clone();
        }
        self.hunks.entry((before, after)).or_insert_with(|| line_diff(self.repository, before, after)).clone()
    }
}

/// The hunks from one file to another, in order. `None` if either is missing, large or binary.
fn line_diff(repository: &gix::Repository, before: ObjectId, after: ObjectId) -> Option<Rc<[Hunk]>> {
    let text = |id: ObjectId| {
        repository.find_header(id).ok().filter(|header| header.size() <= LARGEST_TEXT)?;
        repository.find_blob(id).ok().filter(|blob| !blob.data.contains(&0))
    };
    let (before, after) = (text(before)?, text(after)?);
    let input = InternedInput::new(before.data.as_slice(), after.data.as_slice());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let hunks = diff.hunks().map(|hunk| {
        let added = &input.after[hunk.after.start as usize..hunk.after.end as usize];
        Hunk { lines: hunk.before, text: added.iter().flat_map(|line| input.interner[*line]).copied().collect() }
    });
    Some(hunks.collect())
}
