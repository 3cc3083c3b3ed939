//! Finds the files of each session.
//!
//! One file can be on disk three times: in the project's old folder, in its new one, and as JSON Lines. And one session
//! can have several files, since some versions begin another at each compression. A locator's path is then the first
//! file, and its key names the others.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, Result};

use super::{document, folder};
use crate::kit::files::{entries, find_files, is_jsonl, locate};

/// The client's folder for the project whose session is in `file`. `None` for a file that lies elsewhere.
pub(super) fn project_of(file: &Path) -> Option<&Path> {
    file.parent().filter(|chats| chats.ends_with("chats"))?.parent()
}

/// A session's files, oldest first.
pub(super) fn files(locator: &Locator) -> impl Iterator<Item = PathBuf> {
    let later = locator.key.iter().flat_map(|names| names.split('/')).map(|name| locator.path.with_file_name(name));
    std::iter::once(locator.path.clone()).chain(later)
}

/// The files of the subagents of the session `id`, which is in `file`.
pub(super) fn subagent_files(file: &Path, id: &str) -> Vec<Locator> {
    let found = is_name(id).then(|| find_files(&file.with_file_name(id), 1, &|name| name.ends_with(".jsonl")));
    found.into_iter().flatten().flatten().collect()
}

/// The folder with the overlong outputs of the session `id`, which is in `file`.
pub(super) fn saved_outputs(file: &Path, id: &str) -> Option<PathBuf> {
    Some(project_of(file).filter(|_| is_name(id))?.join("tool-outputs").join(format!("session-{id}")))
}

/// Whether an id that a file gives is safe in a path.
fn is_name(id: &str) -> bool {
    !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// The sessions in these folders of the client's.
pub(super) fn sessions_in(host: &Host, projects: &[PathBuf]) -> Vec<Result<Locator>> {
    let known = folder::Known::new(host);
    let mut copies = BTreeMap::new();
    let mut subagent_bytes = HashMap::new();
    let mut problems = Vec::new();
    for project in projects {
        let listed = entries(&project.join("chats")).map_err(|error| problems.push(Err(error))).unwrap_or_default();
        // This goes into the revision, so that a session is described again once its folder becomes known.
        let is_placed = !listed.is_empty() && known.of_project(project).is_some();
        for entry in listed {
            let path = entry.path();
            let name = entry.file_name().to_string_lossy().into_owned();
            let stem = name.strip_suffix(".jsonl").or_else(|| name.strip_suffix(".json"));
            match stem.filter(|stem| stem.starts_with("session-")).zip(locate(&path)) {
                Some((stem, mut locator)) => {
                    locator.revision = u64::from(is_placed);
                    copies.entry(stem.to_owned()).or_insert_with(Vec::new).push(locator);
                }
                None => {
                    let bytes: u64 = subagent_files(&path, &name).iter().map(|file| file.bytes).sum();
                    *subagent_bytes.entry((project.as_path(), name.chars().take(8).collect())).or_insert(0) += bytes;
                }
            }
        }
    }
    let mut alike: BTreeMap<(PathBuf, String), Vec<Locator>> = BTreeMap::new();
    for (stem, copies) in copies {
        let start_of_id = &stem[stem.floor_char_boundary(stem.len().saturating_sub(8))..];
        for copy in best_copies(copies) {
            let project = project_of(&copy.path).unwrap_or(&copy.path).to_owned();
            alike.entry((project, start_of_id.to_owned())).or_default().push(copy);
        }
    }
    let sessions = alike.into_iter().flat_map(|((project, start_of_id), files)| {
        // A subagent can work while the session's own file stays as it is.
        let bytes = subagent_bytes.get(&(&*project, start_of_id) as &(&Path, String)).copied().unwrap_or(0);
        by_session(files).into_iter().map(join).map(move |mut locator| {
            locator.revision += 2 * bytes;
            Ok(locator)
        })
    });
    sessions.chain(problems).collect()
}

/// Of the files that share a name, the one for each session that has the most in it.
fn best_copies(copies: Vec<Locator>) -> impl Iterator<Item = Locator> {
    let rank =
        |copy: &Locator| (is_jsonl(&copy.path), copy.bytes, project_of(&copy.path).is_some_and(folder::is_labelled));
    by_session(copies).into_iter().filter_map(move |copies| copies.into_iter().max_by_key(rank))
}

/// Groups files by the id in their headers, which are read only where there are several. One with no header goes with
/// the first.
fn by_session(files: Vec<Locator>) -> Vec<Vec<Locator>> {
    if files.len() == 1 {
        return vec![files];
    }
    let mut groups: Vec<(Option<String>, Vec<Locator>)> = Vec::new();
    for file in files {
        let id = document::session_id(&file.path);
        match groups.iter_mut().find(|(known, _)| id.is_none() || *known == id) {
            Some((_, group)) => group.push(file),
            None => groups.push((id, vec![file])),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

fn join(mut files: Vec<Locator>) -> Locator {
    let mut whole = files.remove(0);
    let names: Vec<_> = files.iter().filter_map(|file| file.path.file_name()?.to_str()).collect();
    whole.key = (!names.is_empty()).then(|| names.join("/"));
    for file in &files {
        whole.bytes += file.bytes;
        whole.modified = whole.modified.max(file.modified);
    }
    whole
}
