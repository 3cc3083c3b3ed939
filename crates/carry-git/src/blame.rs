//! Follows a line or a file back through history, across renames. Files are read as git stores them, with no filter.

mod trees;

use std::collections::{BinaryHeap, HashSet};

use carry_core::{ChangeKind, Commit, FileDiff, FileVersion, LineOrigin, Timestamp};
use gix::ObjectId;
use gix::diff::blob::{Algorithm, Diff, InternedInput};

use self::trees::{Entry, entry_in, most_alike, text_of};
pub(crate) use self::trees::{commit_diff, file_at};
use crate::refs::Refs;
use crate::status::Status;
use crate::{Result, commits};

/// How many commits one walk looks at.
const MOST_COMMITS: usize = 50_000;

/// The commit that a revision such as `HEAD~2`, a tag or the start of an id names.
pub(crate) fn commit_named(refs: &Refs, revision: &str) -> Result<Option<Commit>> {
    let repository = refs.repository;
    let parse = |text: &str| {
        let object = repository.rev_parse_single(text).ok()?.object().ok()?;
        Some(object.peel_to_commit().ok()?.id)
    };
    let id = if refs.has_reftables() {
        let arguments = ["rev-parse", "--quiet", "--verify", "--end-of-options", revision];
        refs.program(repository.git_dir()).ask(&arguments)?.and_then(|id| parse(id.trim()))
    } else {
        parse(revision)
    };
    id.map(|id| commits::describe(repository, id)).transpose()
}

/// The change that brought in `line` of `text`, which is what the work tree has in `file`.
pub(crate) fn line_origin(refs: &Refs, file: &str, text: &str, line: usize) -> Result<LineOrigin> {
    let repository = refs.repository;
    let mut origin = LineOrigin::new(None, FileDiff::new(ChangeKind::Created, file), line);
    text.clone_into(&mut origin.file.after);
    let (mut earlier, mut at) = (Vec::from_iter(committed(refs, file, text)?), None::<Entry>);
    for _ in 0..MOST_COMMITS {
        let unchanged = earlier.iter().find(|entry| at.as_ref().is_some_and(|at| at.blob == entry.blob));
        let mut source = unchanged.cloned();
        for entry in earlier.iter().filter(|_| unchanged.is_none()) {
            let before = text_of(repository, entry.blob);
            if let Some(line) = line_before(&before, &origin.file.after, origin.line) {
                (source, origin.line, origin.file.after) = (Some(entry.clone()), line, before);
                break;
            }
        }
        let Some(source) = source else { break };
        earlier = source.in_parents(repository)?;
        at = Some(source);
    }
    if let Some(at) = at {
        (origin.commit, origin.file.path) = (Some(commits::describe(repository, at.commit)?), at.path);
    }
    if let Some(before) = earlier.into_iter().next() {
        (origin.file.kind, origin.file.before) = (ChangeKind::Modified, text_of(repository, before.blob));
        origin.file.renamed_from = Some(before.path).filter(|path| *path != origin.file.path);
    }
    Ok(origin)
}

/// The commits since `since` that changed `file`, newest first. They are those behind `commit`, or behind the work tree.
pub(crate) fn file_history(
    refs: &Refs,
    commit: Option<&str>,
    file: &str,
    since: Timestamp,
) -> Result<Vec<FileVersion>> {
    let repository = refs.repository;
    let start = match commit.map(|commit| commits::existing(repository, commit)) {
        Some(Some(commit)) => entry_in(repository, commit, file)?,
        Some(None) => None,
        None => {
            let path = repository.workdir().map(|root| root.join(file));
            let is_small =
                |path: &_| std::fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() <= trees::LARGEST);
            let text = path.filter(is_small).and_then(|path| std::fs::read_to_string(path).ok());
            match committed(refs, file, &text.unwrap_or_default())? {
                Some(entry) => Some(entry),
                None => return Ok(Vec::new()),
            }
        }
    };
    let dated = |entry: Entry| -> Result<_> { Ok((repository.find_commit(entry.commit)?.time()?.seconds, entry)) };
    let mut due = BinaryHeap::from_iter(start.map(dated).transpose()?);
    let (mut seen, mut versions) = (HashSet::<ObjectId>::new(), Vec::new());
    while let Some((seconds, entry)) = due.pop().filter(|_| seen.len() < MOST_COMMITS) {
        if !seen.insert(entry.commit) {
            continue;
        }
        let mut earlier = entry.in_parents(repository)?;
        let is_old = Timestamp::from_seconds(seconds + 1) < since;
        let same = earlier.iter().position(|before| before.blob == entry.blob && before.path == entry.path);
        match same {
            Some(same) if !is_old => earlier = vec![earlier.swap_remove(same)],
            _ => {
                let renamed_from = earlier.first().map(|before| before.path.clone()).filter(|path| *path != entry.path);
                versions.push(FileVersion::new(commits::describe(repository, entry.commit)?, entry.path, renamed_from));
            }
        }
        for before in earlier.into_iter().filter(|_| !is_old) {
            due.push(dated(before)?);
        }
    }
    Ok(versions)
}

/// What the checked-out commit has of a file that holds `text`, also if it has been renamed since.
fn committed(refs: &Refs, file: &str, text: &str) -> Result<Option<Entry>> {
    let Some(head) = refs.resolve("HEAD")? else { return Ok(None) };
    let entry = entry_in(refs.repository, head, file)?;
    if entry.is_some() || text.is_empty() || refs.repository.workdir().is_none() {
        return Ok(entry);
    }
    let mut gone = Vec::new();
    for change in Status::read(refs)?.changes().iter().filter(|change| change.kind == ChangeKind::Deleted) {
        gone.extend(entry_in(refs.repository, head, &change.path)?);
    }
    Ok(most_alike(refs.repository, &gone, file, text).map(|at| gone.swap_remove(at)))
}

/// Where `line` of `after` stands in `before`, unless it is new. Line ends do not count, since git may convert them.
fn line_before(before: &str, after: &str, line: usize) -> Option<usize> {
    let mut input = InternedInput::default();
    input.update_before(before.lines());
    input.update_after(after.lines());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let last = diff.hunks().take_while(|hunk| hunk.after.start as usize <= line).last();
    let Some(hunk) = last else { return Some(line) };
    line.checked_sub(hunk.after.end as usize).map(|past| hunk.before.end as usize + past)
}
