use carry_core::{Head, Repository};

use crate::Repo;

fn switches(repo: &Repo) -> String {
    let name = |head: &Head| if let Head::Branch(name) = head { name.clone() } else { "-".to_owned() };
    let checkouts = repo.open().checkouts(&repo.root).unwrap();
    Vec::from_iter(checkouts.iter().map(|switch| format!("{}>{}", name(&switch.from), name(&switch.to)))).join(" ")
}

#[test]
fn switches_tell_branches_from_tags_and_leave_out_a_rebases_detours() {
    for repo in Repo::each() {
        repo.git("tag v1; switch -c side");
        let switched = repo.time();
        repo.commit("b");
        repo.git("checkout v1; checkout main");
        repo.commit("c");
        repo.git("rebase main side; switch main; switch side; rebase --force-rebase main; branch -m topic");
        assert_eq!(switches(&repo), "main>topic topic>- ->main main>topic topic>main main>topic");
        assert_eq!(repo.open().checkouts(&repo.root).unwrap()[0].time, switched);
    }
}

#[test]
fn a_detached_head_keeps_its_name_through_commits() {
    for repo in Repo::each() {
        let start = Head::Detached(repo.git("switch --detach; rev-parse HEAD"));
        repo.commit("b");
        assert_eq!(repo.open().head().unwrap(), start);
        repo.git("switch -c kept");
        let checkouts = repo.open().checkouts(&repo.root).unwrap();
        assert_eq!((&checkouts[0].to, &checkouts[1].from), (&start, &start));
    }
}

#[test]
fn a_branch_knows_its_parent_however_it_was_made() {
    for repo in Repo::each() {
        repo.git("switch -c base");
        let (created, start) = (repo.time(), repo.git("rev-parse HEAD"));
        repo.git("update-ref refs/remotes/origin/main main; tag v1");
        repo.git("branch plain; branch remote origin/main; branch tagged v1; worktree add -b linked ../linked");
        let git = repo.open();
        let parents =
            ["main", "base", "plain", "remote", "tagged", "linked"].map(|name| git.branch(name).unwrap().parent);
        assert_eq!(parents.map(Option::unwrap_or_default), ["", "main", "base", "main", "", "base"]);
        let base = git.branch("base").unwrap();
        assert_eq!((base.created, base.start, base.own_commits), (Some(created), Some(start), vec![]));
    }
}

#[test]
fn only_what_was_made_on_a_branch_is_its_own_commit() {
    for repo in Repo::each() {
        let own = |name: &str| repo.open().branch(name).unwrap().own_commits.first().cloned();
        repo.git("branch idle; branch follower; switch -c side");
        let first = repo.commit("b");
        repo.git("switch main");
        let later = repo.commit("c");
        repo.git("rebase main idle; switch follower; merge main");
        assert_eq!([own("idle"), own("follower"), own("side")], [None, None, Some(first.clone())]);

        let rebased = repo.git("rebase main side; rev-parse HEAD");
        assert_eq!(own("side"), Some(rebased.clone()));
        repo.git("switch main; branch -D side");
        assert_eq!(own("side"), Some(rebased.clone()));

        let asked = [first, later.clone(), "1".repeat(40), "what".to_owned(), rebased.clone()];
        assert_eq!(repo.open().reached(&rebased, &asked).unwrap(), [later, rebased]);
    }
}

#[test]
fn a_rename_is_followed_to_todays_name() {
    for repo in Repo::each() {
        repo.git("branch one; branch -m one two; branch -m two feature/three");
        let renamed = |name: &str| repo.open().branch(name).unwrap().renamed_to;
        assert_eq!(renamed("one").as_deref(), Some("feature/three"));
        repo.git("branch one");
        assert_eq!([renamed("one"), renamed("feature"), renamed("../odd name")], [None, None, None]);
    }
}

#[test]
fn work_trees_share_a_folder_and_have_their_own_heads() {
    for repo in Repo::each() {
        repo.git("worktree add -b side ../side; -C ../side switch -c other");
        let (main, linked, root) = (repo.open(), repo.open_at("../side"), repo.home.join("side"));
        assert_eq!((linked.work_tree(), linked.common_dir()), (&*root, main.common_dir()));
        assert_eq!(linked.work_trees(), [repo.root.clone(), root.clone()]);
        assert_eq!(main.head_of(&root).unwrap(), Some(Head::Branch("other".into())));
        assert_eq!(main.head_of(&repo.home).unwrap(), None);
        assert_eq!((main.checkouts(&root).unwrap().len(), linked.checkouts(&repo.root).unwrap().len()), (1, 0));
        assert_eq!(linked.branch("other").unwrap().parent.as_deref(), Some("side"));
        assert_eq!(linked.state().unwrap().uncommitted, []);
    }
}

#[test]
fn a_merge_is_dated_by_the_log_of_the_branch_that_got_it() {
    for repo in Repo::each() {
        repo.git("switch -c side");
        let commit = repo.commit("b");
        assert_eq!(repo.open().arrival("main", &commit).unwrap(), None);
        repo.git("switch main; merge side");
        let merged = repo.time();
        repo.commit("c");
        assert_eq!(repo.open().arrival("main", &commit).unwrap(), Some(merged));
    }
}

#[test]
fn the_first_branch_is_known_by_the_name_that_git_init_gave_it() {
    let repo = Repo::unborn("").unwrap();
    let renamed = || repo.open().branch("master").unwrap().renamed_to;
    assert_eq!(renamed().as_deref(), Some("main"));
    repo.commit("a");
    repo.git("switch -c side");
    assert_eq!(renamed().as_deref(), Some("main"));
    repo.git("switch -c master; switch side; branch -d master");
    assert_eq!(renamed(), None);
}

#[test]
fn many_branches_have_the_histories_that_each_has_alone() {
    for repo in Repo::each() {
        repo.git("switch -c merged");
        let merged = repo.commit("b");
        repo.git("switch -c old");
        let renamed = repo.commit("c");
        repo.git("branch -m new; switch main; merge merged; branch -d merged; worktree add -b gone ../linked");
        let gone = repo.git("-C ../linked commit --allow-empty -m Gone; rev-parse gone");
        repo.git("-C ../linked switch -c last; branch -D gone");

        let git = repo.open();
        let names = ["new", "merged", "never", "old", "main", "gone", "last", "new", "../odd name"];
        let all = git.branches(&names).unwrap();
        assert_eq!(all, names.map(|name| git.branch(name).unwrap()));
        assert_eq!((all[0].parent.as_deref(), &all[0].own_commits), (Some("merged"), &vec![renamed]));
        assert_eq!((&all[1].own_commits[0], &all[5].own_commits), (&merged, &vec![gone]));
        assert_eq!((all[3].renamed_to.as_deref(), all[6].parent.as_deref()), (Some("new"), Some("gone")));
        assert_eq!(git.branches(&["last", "new"]).unwrap(), all[6..8]);
        assert_eq!(git.branches(&[]).unwrap(), []);

        repo.git("branch never");
        assert!(git.branches(&names).unwrap()[2].tip.is_some());
    }
}

#[test]
fn earlier_switches_follow_a_chain_of_renames_and_spare_a_name_that_is_used_again() {
    for repo in Repo::each() {
        repo.git("switch -c one; branch -m two; switch main; switch -c one; switch two; branch -m three");
        assert_eq!(switches(&repo), "main>three three>main main>one one>three");
    }
}
