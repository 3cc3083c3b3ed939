use std::fs;

use carry_core::{Head, Repository};
use carry_git::GitRepository;

use crate::{REFTABLE, Repo};

fn uncommitted(repo: &Repo) -> Vec<String> {
    let changes = repo.open().state().unwrap().uncommitted;
    changes.iter().map(|change| format!("{:?} {}", change.kind, change.path)).collect()
}

#[test]
fn every_kind_of_change_is_listed_file_by_file() {
    for repo in Repo::each() {
        for file in ["gone", "old", "staged", "uncached", "dir/same"] {
            repo.commit(file);
        }
        assert_eq!(uncommitted(&repo), [""; 0]);
        for file in ["a", "staged", "added", "intended", "new/deep/é x", "out.log"] {
            repo.write(file, "new");
        }
        repo.write(".git/info/exclude", "*.log\n");
        fs::remove_file(repo.root.join("gone")).unwrap();
        repo.git("add staged added; add -N intended; mv old renamed; rm --cached uncached; init nested");
        repo.git("config status.showUntrackedFiles no");
        repo.write("added", "newer");
        let wanted = "Modified a, Created added, Deleted gone, Created intended, Created nested, Created new/deep/é x, \
                      Deleted old, Created renamed, Modified staged, Modified uncached";
        assert_eq!(uncommitted(&repo).join(", "), wanted);
        assert_eq!(repo.open_at("dir").state().unwrap(), repo.open().state().unwrap());
    }
}

#[test]
fn commits_are_counted_from_the_default_branch() {
    for repo in Repo::each() {
        let state = repo.open().state().unwrap();
        assert_eq!((state.base, state.ahead, state.commits.len()), (None, 0, 1));
        repo.git("switch -c side");
        let first = repo.commit("b");
        repo.git("switch main");
        repo.commit("c");
        repo.git("switch side; merge --no-edit main");
        let state = repo.open().state().unwrap();
        assert_eq!((state.base.as_deref(), state.ahead), (Some("main"), 2));
        assert_eq!((&state.commits[1].id, state.commits[1].subject.as_str()), (&first, "Add-b"));
        assert_eq!(state.last_commit.as_ref(), state.commits.first());

        repo.git(&format!("update-ref refs/remotes/origin/develop {first}"));
        repo.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/develop");
        assert_eq!(repo.open().state().unwrap().base.as_deref(), Some("develop"));
    }
}

#[test]
fn a_shallow_clone_is_read_as_far_as_it_goes() {
    let repo = Repo::plain();
    let since = repo.time();
    repo.commit("b");
    repo.git("clone --depth=1 --no-local . ../shallow; -C ../shallow switch -c side");
    let shallow = repo.open_at("../shallow");
    assert_eq!(shallow.state().unwrap().base.as_deref(), Some("main"));
    assert_eq!(shallow.accounted_for(&["b".into(), "lost".into()], since).unwrap(), ["b"]);
}

#[test]
fn an_unborn_head_has_a_branch_and_no_commit() {
    for repo in ["", REFTABLE].into_iter().filter_map(Repo::unborn) {
        repo.write("a", "");
        let git = repo.open();
        assert_eq!((git.head().unwrap(), git.last_commit().unwrap()), (Head::Branch("main".into()), None));
        assert_eq!(uncommitted(&repo), ["Created a"]);
        assert_eq!(git.branch("main").unwrap(), Default::default());
        assert_eq!(git.checkouts(&repo.root).unwrap(), []);
    }
}

#[test]
fn what_is_in_progress_is_named_and_is_still_on_its_branch() {
    for repo in Repo::each() {
        repo.git("switch -c side");
        repo.commit("a");
        repo.git("switch main");
        repo.commit("a");
        repo.git("switch side");
        for operation in ["rebase", "merge", "cherry-pick", "revert"] {
            assert!(!repo.try_git(&format!("{operation} main")).status.success());
            let (head, state) = (repo.open().head().unwrap(), repo.open().state().unwrap());
            assert_eq!((head, state.operation.as_deref()), (Head::Branch("side".into()), Some(operation)));
            assert_eq!((state.conflicted, state.uncommitted), (vec!["a".to_owned()], vec![]));
            repo.git(&format!("{operation} --abort"));
        }
        repo.commit("b");
        repo.git("bisect start HEAD HEAD~2");
        assert_eq!(repo.open().head().unwrap(), Head::Branch("side".into()));
        assert_eq!(repo.open().state().unwrap().operation.as_deref(), Some("bisect"));
    }
}

#[test]
fn a_sparse_index_is_read_through_git_and_is_an_error_without_it() {
    let repo = Repo::plain();
    repo.commit("in/b");
    repo.commit("out/c");
    repo.git("sparse-checkout set --cone in");
    repo.write("in/b", "new");
    assert_eq!(uncommitted(&repo), ["Modified in/b"]);

    repo.git("sparse-checkout set --cone --sparse-index in");
    assert!(repo.open().state().unwrap_err().to_string().contains("not on PATH"));
    repo.needs_git.set(true);
    assert_eq!(uncommitted(&repo), ["Modified in/b"]);
    assert!(repo.open().is_tracked("out/c").unwrap());
}

#[test]
fn the_users_settings_come_from_the_host() {
    for repo in Repo::each() {
        repo.write("text", "one\n");
        repo.git("add text; commit -m Text");
        repo.write("../.config/git/ignore", "*.swp\n");
        repo.write("a.swp", "");
        repo.write("a.bak", "");
        assert_eq!(uncommitted(&repo), ["Created a.bak"]);

        repo.write("../.gitconfig", "[include]\npath = ~/more\n");
        repo.write("../more", "[core]\nexcludesFile = ~/ignored\nautocrlf = true\n");
        repo.write("../ignored", "*.bak\n");
        fs::remove_file(repo.root.join("text")).unwrap();
        repo.git("checkout text");
        assert_eq!(fs::read(repo.root.join("text")).unwrap(), b"one\r\n");
        repo.write("text", "one\r\n");
        assert_eq!(uncommitted(&repo), ["Created a.swp"]);
    }
}

#[test]
fn an_edit_is_accounted_for_by_a_later_commit_an_ignore_rule_or_another_repository() {
    for repo in Repo::each() {
        repo.commit("forced.log");
        repo.write(".gitignore", "*.log\nbuild/\n");
        repo.git("init nested");
        let since = repo.time();
        repo.commit("dir/b");
        let files = ["a", "dir/b", "lost", "x.log", "forced.log", "build/deep/x", "nested/x"].map(String::from);
        assert_eq!(repo.open().accounted_for(&files, since).unwrap(), ["dir/b", "x.log", "build/deep/x", "nested/x"]);
    }
}

#[test]
fn a_file_is_tracked_under_any_case() {
    let repo = Repo::plain();
    repo.commit("Dir/File");
    let tracked = ["dir/file", "dir/other", "a/behind-a-link", "ab"].map(|file| repo.open().is_tracked(file).unwrap());
    assert_eq!(tracked, [true, false, true, false]);
}

#[test]
fn a_folder_has_tracked_files_if_they_are_committed_or_staged() {
    for repo in Repo::each() {
        repo.commit("src/deep/b");
        repo.write("staged/deep/c", "");
        repo.write("loose/d", "");
        repo.git("add staged");
        let git = repo.open();
        for folder in ["", ".", "src", "src/", "src/deep", "staged", "staged/deep"] {
            assert!(git.tracks_files_in(folder).unwrap(), "{folder}");
        }
        for folder in ["loose", "a", "sr", "stage", "deep", "src/other", "staged/deep/c", ".."] {
            assert!(!git.tracks_files_in(folder).unwrap(), "{folder}");
        }
        repo.git("add loose");
        assert!(git.tracks_files_in("loose").unwrap());
        for ignores_case in [true, false] {
            repo.git(&format!("config core.ignoreCase {ignores_case}"));
            assert_eq!(repo.open().tracks_files_in("SRC").unwrap(), ignores_case);
        }
    }
    let repo = Repo::unborn("").unwrap();
    assert!(!repo.open().tracks_files_in("").unwrap());
    repo.git("commit --allow-empty -m Empty");
    assert!(!repo.open().tracks_files_in("").unwrap());
}

#[test]
fn a_sparse_index_tracks_only_the_folders_that_its_trees_have() {
    let repo = Repo::plain();
    repo.commit("in/b");
    repo.commit("out/old/c");
    repo.commit("out/staged/d");
    repo.git("sparse-checkout set --cone --sparse-index in; reset --soft HEAD~");
    assert!(repo.git("ls-files --sparse").ends_with("out/"));
    let folders = ["in", "out", "out/old", "out/staged", "out/other", "out/staged/d"];
    let tracked = folders.map(|folder| repo.open().tracks_files_in(folder).unwrap());
    assert_eq!(tracked, [true, true, true, true, false, false]);
}

#[test]
fn discovery_goes_up_to_the_ceiling_and_past_an_empty_git_folder() {
    let repo = Repo::plain();
    fs::create_dir_all(repo.root.join("sub/.git")).unwrap();
    assert_eq!(repo.open_at("sub").work_tree(), repo.root);
    let host = repo.host().with_vars([("GIT_CEILING_DIRECTORIES", &repo.root)]);
    assert!(GitRepository::discover(&repo.root.join("sub"), &host).unwrap().is_none());
    assert!(GitRepository::discover(&repo.root, &host).unwrap().is_some());
}

#[test]
fn a_submodule_is_a_repository_of_its_own() {
    let repo = Repo::plain();
    repo.git("clone . ../library; -c protocol.file.allow=always submodule add ../library lib; commit -m Lib");
    assert_eq!(uncommitted(&repo), [""; 0]);
    repo.write("lib/a", "new");
    assert_eq!(uncommitted(&repo), ["Modified lib"]);
    assert!(repo.open().tracks_files_in("lib").unwrap());
    let inner = repo.open_at("lib");
    assert_eq!(inner.work_trees(), [repo.root.join("lib")]);
    assert_eq!(inner.state().unwrap().uncommitted[0].path, "a");
}

#[test]
fn damage_is_an_error_that_names_the_repository() {
    for (file, content) in [("index", "DIRC"), ("index", &"x".repeat(99)), ("HEAD", "what"), ("config", "[core")] {
        let repo = Repo::plain();
        repo.write(&format!(".git/{file}"), content);
        let state = GitRepository::discover(&repo.root, &repo.host()).and_then(|git| git.unwrap().state());
        assert!(state.unwrap_err().to_string().contains("shop: the git repository cannot be read"), "{file}");
    }
}

#[cfg(unix)]
#[test]
fn a_filtered_file_is_changed_only_if_it_was_touched() {
    for repo in Repo::each() {
        repo.write(".gitattributes", "big filter=large\n");
        repo.write("../.gitconfig", "[filter \"large\"]\nclean = cksum\n");
        repo.write("big", "one");
        // Git does not trust the time of a file that is no older than the index.
        let soon = std::time::SystemTime::now() + std::time::Duration::from_secs(600);
        fs::File::options().append(true).open(repo.root.join("big")).unwrap().set_modified(soon).unwrap();
        repo.git("add .; commit -m Big");
        assert_eq!(uncommitted(&repo), [""; 0]);
        repo.write("big", "two");
        assert_eq!(uncommitted(&repo), ["Modified big"]);
    }
}
