use carry_core::{BranchWork, Repository, RewrittenMerge};

use crate::Repo;

const SQUASH: &str = "switch main; merge --squash side; commit -m Squash; rev-parse HEAD";

fn work(repo: &Repo, name: &str) -> BranchWork {
    let history = repo.open().branch(name).unwrap();
    let mut work = BranchWork::default();
    (work.tips, work.own_commits) = (history.tips, history.own_commits);
    work
}

fn search(repo: &Repo, branches: &[BranchWork]) -> Vec<Option<RewrittenMerge>> {
    repo.open().rewritten_merges(&repo.git("rev-parse main"), branches).unwrap()
}

/// The commit on `main` that completes the merge of a branch.
fn merge_of(repo: &Repo, name: &str) -> Option<String> {
    search(repo, &[work(repo, name)]).remove(0).map(|merge| merge.commit)
}

/// A repository on `side`, which was made from a `main` whose `src/list` has the lines 1 to 30.
fn with_list() -> Repo {
    let repo = Repo::plain();
    repo.write("src/list", &String::from_iter((1..=30).map(|number| format!("{number}\n"))));
    repo.git("add .; commit -m List; switch -c side");
    repo
}

/// Commits `text` in place of a line of `src/list`.
fn replace(repo: &Repo, line: &str, text: &str) -> String {
    let list = std::fs::read_to_string(repo.root.join("src/list")).unwrap();
    repo.write("src/list", &list.replace(&format!("\n{line}\n"), &format!("\n{text}\n")));
    repo.git("commit -am Replace; rev-parse HEAD")
}

fn remove_object(repo: &Repo, name: &str) {
    let id = repo.git(&format!("rev-parse {name}"));
    std::fs::remove_file(repo.root.join(".git/objects").join(&id[..2]).join(&id[2..])).unwrap();
}

#[test]
fn a_squash_is_found_behind_later_commits_and_after_the_branch_is_deleted() {
    for repo in Repo::each() {
        repo.git("switch -c side; mv a moved");
        repo.commit("src/b");
        let tip = repo.commit("src/c");
        repo.git("switch main");
        repo.commit("d");
        assert_eq!(merge_of(&repo, "side"), None);

        repo.git("merge --squash side; commit -m Squash");
        let time = repo.time();
        let merge = [Some(RewrittenMerge::new(tip, repo.git("rev-parse HEAD"), time))];
        repo.commit("src/b");
        assert_eq!(search(&repo, &[work(&repo, "side")]), merge);
        repo.git("branch -D side");
        assert_eq!(search(&repo, &[work(&repo, "side")]), merge);
    }
}

#[test]
fn a_merge_is_found_when_main_has_changed_the_same_file() {
    for merge in [SQUASH, "cherry-pick main..side; rev-parse HEAD"] {
        let repo = with_list();
        replace(&repo, "10", "ten");
        replace(&repo, "20", "twenty");
        repo.git("switch main");
        replace(&repo, "8", "eight\nand a half");
        let merged = repo.git(merge);
        replace(&repo, "ten", "TEN");
        assert_eq!(merge_of(&repo, "side"), Some(merged), "{merge}");
    }
}

#[test]
fn a_rebase_merge_may_end_with_a_commit_that_only_undoes() {
    let repo = with_list();
    repo.write("debug", "on");
    repo.git("add debug");
    repo.commit("b");
    repo.git("rm debug; commit -m Tidy; switch main");
    let rebased = repo.git("cherry-pick main..side; rev-parse HEAD");
    assert_eq!(merge_of(&repo, "side"), Some(rebased));
}

#[test]
fn a_branch_may_have_caught_up_with_main_before_its_squash_or_after_it() {
    for catch_up in ["merge --no-edit main", "rebase main"] {
        let repo = with_list();
        replace(&repo, "10", "ten");
        repo.git("switch main");
        replace(&repo, "20", "twenty");
        repo.git(&format!("switch side; {catch_up}"));
        replace(&repo, "twenty", "TWENTY");
        let squash = repo.git(SQUASH);
        assert_eq!(merge_of(&repo, "side").as_ref(), Some(&squash), "{catch_up}");
        repo.git("switch side; merge --no-edit main; reset --hard main; switch main; branch -D side");
        assert_eq!(merge_of(&repo, "side"), Some(squash), "{catch_up}");
    }
}

#[test]
fn a_squash_may_have_commits_that_the_branch_was_fast_forwarded_to() {
    let repo = with_list();
    repo.commit("b");
    repo.git("switch -c review");
    repo.commit("c");
    repo.git("switch side; merge review");
    let squash = repo.git(SQUASH);
    repo.git("branch -D side");
    assert_eq!(merge_of(&repo, "side"), Some(squash));
}

#[test]
fn a_branch_that_goes_on_is_merged_up_to_its_latest_squash() {
    let repo = with_list();
    let first = repo.commit("b");
    let squash = repo.git(SQUASH);
    repo.git("switch side");
    let second = repo.commit("c");
    let original = |work: BranchWork| search(&repo, &[work]).remove(0).map(|merge| merge.original);
    assert_eq!(original(work(&repo, "side")), Some(first));

    let searched = || {
        let mut work = work(&repo, "side");
        work.searched = Some(squash.clone());
        work
    };
    assert_eq!(original(searched()), None);
    repo.git(SQUASH);
    assert_eq!(original(searched()), Some(second));
}

#[test]
fn a_branch_on_top_of_a_squashed_one_needs_a_change_and_a_squash_of_its_own() {
    let repo = with_list();
    repo.commit("b");
    repo.git("branch idle; switch -c empty; commit --allow-empty -m Nothing; switch -c upper side");
    repo.commit("c");
    let squash = repo.git(SQUASH);
    let merges = ["side", "idle", "empty", "upper"].map(|name| merge_of(&repo, name));
    assert_eq!(merges, [Some(squash), None, None, None]);
    let squash = repo.git("merge --squash upper; commit -m Upper; rev-parse HEAD");
    assert_eq!(merge_of(&repo, "upper"), Some(squash));
}

#[test]
fn a_part_of_a_branch_is_no_merge() {
    for part in ["side~2", "side~1", "side", "side~2 side~1"] {
        let repo = with_list();
        for line in ["5", "15", "25"] {
            replace(&repo, line, &format!("line {line}"));
        }
        repo.git(&format!("switch main; cherry-pick {part}"));
        assert_eq!(merge_of(&repo, "side"), None, "{part}");
    }
}

#[test]
fn a_branch_that_undid_its_work_is_not_merged() {
    let repo = with_list();
    repo.commit("b");
    repo.git("revert --no-edit HEAD; switch main; commit --allow-empty -m Nothing; cherry-pick side~1");
    assert_eq!(merge_of(&repo, "side"), None);
}

#[test]
fn a_change_that_main_had_first_is_no_merge() {
    let repo = with_list();
    repo.git("switch main");
    let change = replace(&repo, "10", "ten");
    repo.git(&format!("switch side; cherry-pick {change}; switch main"));
    repo.git(&format!("revert --no-edit HEAD; switch -c again; cherry-pick {change}"));
    assert_eq!([merge_of(&repo, "side"), merge_of(&repo, "again")], [None, None]);
}

#[test]
fn a_change_that_is_only_similar_is_no_merge() {
    for (line, text) in [("10", "10\nother"), ("20", "20\nnew"), ("10\n11\n12\n13", "10\nnew\n11\n12\nmore")] {
        let repo = with_list();
        replace(&repo, "10", "10\nnew");
        repo.git("switch main");
        replace(&repo, line, text);
        assert_eq!(merge_of(&repo, "side"), None, "{text}");
    }
}

#[test]
fn binary_files_and_modes_are_compared() {
    let repo = with_list();
    repo.write("image", "\0one");
    repo.git("config core.fileMode false; add image; update-index --chmod=+x a; commit -m Image");
    repo.git("switch main; checkout side -- image; commit -m Without-the-mode");
    assert_eq!(merge_of(&repo, "side"), None);
    let squash = repo.git("reset --hard HEAD~; merge --squash side; commit -m Squash; rev-parse HEAD");
    assert_eq!(merge_of(&repo, "side"), Some(squash));
}

#[test]
fn a_missing_object_hides_only_its_own_branch() {
    for missing in ["broken", "broken~1", "broken~2", "broken^{tree}"] {
        let repo = with_list();
        let merged = repo.commit("b");
        repo.git("switch -c broken main");
        let broken = ["c", "d", "e"].map(|file| repo.commit(file));
        let squash = repo.git(SQUASH);
        repo.git("cherry-pick broken");
        let branches = [work(&repo, "broken"), work(&repo, "side")];
        remove_object(&repo, missing);

        let merges = Vec::from_iter(search(&repo, &branches).into_iter().map(|merge| Some(merge?.commit)));
        assert_eq!(merges, [None, Some(squash)], "{missing}");
        let asked = [&broken[..], std::slice::from_ref(&merged)].concat();
        assert_eq!(repo.open().reached(&merged, &asked).unwrap(), [merged], "{missing}");
    }
}
