#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use carry_core::{Repository, Timestamp};

use crate::Repo;

fn files(folder: &Path) -> Vec<(PathBuf, SystemTime)> {
    let mut found = vec![(folder.to_owned(), folder.metadata().unwrap().modified().unwrap())];
    found.extend(fs::read_dir(folder).into_iter().flatten().flat_map(|entry| files(&entry.unwrap().path())));
    found.sort();
    found
}

#[test]
fn nothing_is_written_and_no_program_of_the_repositorys_is_run() {
    for repo in Repo::each() {
        repo.write(".gitattributes", "* filter=odd=name diff=odd\n");
        repo.git("add .; commit -m Attributes; clone . ../library");
        repo.git("-c protocol.file.allow=always submodule add ../library lib; commit -m Lib");
        let (program, trace) = (repo.home.join("post-index-change"), repo.home.join("trace"));
        fs::write(&program, format!("#!/bin/sh\n: > '{}'\n", trace.display())).unwrap();
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
        for folder in [".", "lib"] {
            for key in ["core.fsmonitor", "filter.odd=name.clean", "diff.odd.textconv", "core.pager"] {
                repo.git(&format!("-C {folder} config {key} {}", program.display()));
            }
            repo.git(&format!("-C {folder} config core.hooksPath {}", repo.home.display()));
            repo.git(&format!("-C {folder} config filter.odd=name.required true"));
            // The new content has the same size, so that it has to be compared.
            repo.write(&format!("{folder}/a"), "0123456789");
        }

        let (before, git) = (files(&repo.home), repo.open());
        assert_eq!(git.state().unwrap().uncommitted[0].path, "a");
        git.branch("gone").unwrap();
        git.accounted_for(&["a".to_owned()], Timestamp::default()).unwrap();
        assert_eq!(files(&repo.home), before);

        repo.try_git("status");
        assert!(trace.exists(), "git itself runs them");
    }
}

#[test]
fn neither_the_config_nor_a_variable_moves_the_work_tree() {
    for repo in Repo::each() {
        repo.git(&format!("config core.worktree {}", repo.home.display()));
        let host = repo.host().with_vars([("GIT_INDEX_FILE", "missing"), ("GIT_DIR", "missing")]);
        let git = carry_git::GitRepository::discover(&repo.root, &host).unwrap().unwrap();
        assert_eq!((git.work_tree(), git.state().unwrap().uncommitted), (&*repo.root, vec![]));
    }
}
