use std::fs;

use carry_core::{Head, Repository, Timestamp};

use crate::{REFTABLE, Repo};

/// In each format, and with each name for the bare repository, `~/top` with the work trees `top/main` and `~/beside`.
fn layouts() -> impl Iterator<Item = (Repo, &'static str)> {
    let repos = [".bare", ".git"].into_iter().flat_map(|bare| Repo::each().map(move |repo| (repo, bare)));
    repos.inspect(|(repo, bare)| {
        let format = if repo.needs_git.get() { REFTABLE } else { "" };
        repo.git(&format!("clone --bare {format} . ../top/{bare}"));
        if *bare != ".git" {
            repo.write("../top/.git", &format!("gitdir: ./{bare}\n"));
        }
        repo.git("-C ../top worktree add -b side ../beside; -C ../top worktree add main main");
    })
}

#[test]
fn the_top_and_the_work_trees_know_each_other() {
    for (repo, bare) in layouts() {
        let roots = ["top", "beside", "top/main"].map(|folder| repo.home.join(folder));
        for root in &roots {
            let git = repo.open_at(root);
            assert_eq!((git.work_tree(), git.common_dir()), (&**root, &*roots[0].join(bare)));
            assert_eq!(git.work_trees(), roots);
            let heads = roots.each_ref().map(|root| git.head_of(root).unwrap().unwrap());
            assert_eq!(heads, ["main", "side", "main"].map(|name| Head::Branch(name.into())));
        }
        let top = repo.open_at(roots[0].join(bare));
        assert_eq!((top.work_tree(), top.head().unwrap()), (&*roots[0], Head::Branch("main".into())));
        assert_eq!(top.checkouts(&roots[0]).unwrap(), []);
        assert!(top.branch("side").unwrap().tip.is_some());
    }
}

#[test]
fn the_tops_state_is_that_of_the_work_tree_with_its_branch() {
    for (repo, _) in layouts() {
        for file in ["../top/notes", "../top/main/a", "../beside/other"] {
            repo.write(file, "new");
        }
        let top = repo.open_at("../top");
        let state = top.state().unwrap();
        assert_eq!(Vec::from_iter(state.uncommitted.iter().map(|change| &change.path)), ["a"]);
        assert_eq!(state, repo.open_at("../top/main").state().unwrap());

        repo.git("-C ../top/main switch -c elsewhere");
        let unchecked = top.state().unwrap();
        assert_eq!((&unchecked.uncommitted, &unchecked.last_commit), (&vec![], &state.last_commit));
        repo.git("-C ../top/main switch main");
        fs::remove_dir_all(repo.home.join("top/main")).unwrap();
        assert_eq!(top.state().unwrap(), unchecked);
    }
}

#[test]
fn the_top_has_no_files_of_its_own() {
    for (repo, _) in layouts() {
        let top = repo.open_at("../top");
        let files = ["a", "main/a"].map(String::from);
        assert_eq!(top.accounted_for(&files, Timestamp::default()).unwrap(), files);
        assert!(!top.is_tracked("a").unwrap());
        assert_eq!(["", "main", "notes"].map(|folder| top.tracks_files_in(folder).unwrap()), [true, true, false]);
    }
}

#[test]
fn a_layout_is_bare_also_when_only_the_tops_own_settings_say_so() {
    for (repo, _) in layouts() {
        // This moves `core.bare` to `config.worktree`.
        repo.git("-C ../top/main sparse-checkout set --cone src; -C ../top/main switch -c elsewhere");
        assert_eq!(repo.open_at("../top").state().unwrap().uncommitted, []);
    }
}
