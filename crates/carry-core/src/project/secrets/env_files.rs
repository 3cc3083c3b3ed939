//! Finds a project's files of environment variables, and the secrets in them.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use carry_redact::secrets_in_settings;

use crate::files::decode_text;
use crate::model::Host;
use crate::project::Project;
use crate::project::folders::{folder_in, is_work_tree, resolved};

/// The search runs at every command, so it is bounded in each direction.
const DEPTH: usize = 3;
const FOLDERS: usize = 400;
const ENTRIES_IN_A_FOLDER: usize = 2_000;
const FILE_BYTES: u64 = 256 * 1024;
/// Folders that hold other people's code, or what a build has made.
const SKIPPED: [&str; 5] = ["node_modules", "target", "vendor", "venv", "__pycache__"];
/// A file with one of these in its name shows the form of the settings, with made-up values.
const EXAMPLES: [&str; 4] = ["example", "sample", "template", "dist"];

/// Has a project know the secrets in those of its `.env` files that git does not track.
pub(crate) fn learn_from_env_files(project: &Project) {
    let own = &project.root;
    let depth = if project.repository.is_some() { depth_in(&project.host, own) } else { 0 };
    for root in project.work_trees() {
        let mut files = env_files(root, if root == own { depth } else { 0 });
        if root == own && !project.folder.is_empty() {
            files.extend(env_files(&root.join(&project.folder), 0));
        }
        for file in files {
            let mut values = secrets_in(&file, root);
            values.retain(|value| !project.secrets.knows(value));
            // Asking means reading git's index, so this work tree answers for the others.
            let is_tracked = || {
                project.repository.as_ref().is_some_and(|it| it.is_tracked(&folder_in(root, &file)).unwrap_or(false))
            };
            if !values.is_empty() && !is_tracked() {
                project.secrets.learn(values);
            }
        }
    }
}

/// How far down a work tree is searched. A repository of dotfiles has the user's other work below it.
pub(super) fn depth_in(host: &Host, root: &Path) -> usize {
    if resolved(host.home()).starts_with(root) { 0 } else { DEPTH }
}

/// The files in `root` and down to `depth` folders below it, the nearest first.
pub(super) fn env_files(root: &Path, depth: usize) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut waiting = VecDeque::from([(root.to_owned(), 0)]);
    for _ in 0..FOLDERS {
        let Some((folder, level)) = waiting.pop_front() else { break };
        let (mut found, mut below, mut has_git) = (Vec::new(), Vec::new(), false);
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten().take(ENTRIES_IN_A_FOLDER) {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            has_git |= name == ".git";
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(is_env_file(&name).then(|| entry.path()));
            } else if level < depth && !name.starts_with('.') && !SKIPPED.contains(&&*name) {
                below.push((entry.path(), level + 1));
            }
        }
        // A repository inside this one is a project of its own.
        if level == 0 || !(has_git && is_work_tree(&folder)) {
            found.sort();
            below.sort();
            files.extend(found);
            waiting.extend(below);
        }
    }
    files
}

fn is_env_file(name: &str) -> bool {
    let is_named_so = name.starts_with(".env") || name.ends_with(".env") || name.starts_with(".dev.vars");
    is_named_so && !name.split(['.', '-', '_']).any(|part| EXAMPLES.iter().any(|word| part.eq_ignore_ascii_case(word)))
}

/// The secrets in a file of the work tree at `root`. One that cannot be read has none.
pub(super) fn secrets_in(file: &Path, root: &Path) -> Vec<String> {
    // Password managers serve such a file through a pipe, and reading that would wait for the user.
    let is_readable = fs::metadata(file).is_ok_and(|metadata| metadata.is_file() && metadata.len() <= FILE_BYTES);
    let Some(bytes) = is_readable.then(|| fs::read(file).ok()).flatten() else { return Vec::new() };
    let text = decode_text(file, &bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
    let mut values = secrets_in_settings(&text.replace("\r\n", "\n"));
    // A password that is only the project's name would mask that name everywhere.
    let path = root.to_string_lossy().to_lowercase();
    values.retain(|value| !path.contains(&value.to_lowercase()));
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_keeps_to_the_projects_own_settings() {
        let root = tempfile::tempdir().unwrap();
        let wanted = [".dev.vars", ".env", ".env.local", ".envrc", "prod.env", "apps/.env", "apps/web/api/.env.test"];
        let others = [
            ".env.example",
            ".env.local.sample",
            "example.env",
            "environment.md",
            ".venv/.env",
            "node_modules/left-pad/.env",
            "apps/web/api/deep/.env",
            "nested/.git/HEAD",
            "nested/.env",
            "nested/api/.env",
        ];
        for file in wanted.iter().chain(&others).map(|file| root.path().join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        assert_eq!(env_files(root.path(), DEPTH), wanted.map(|file| root.path().join(file)));
        assert_eq!(env_files(root.path(), 0).len(), 5);
    }
}
