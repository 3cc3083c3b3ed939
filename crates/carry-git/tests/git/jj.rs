//! Colocated jj repositories. The helper `Jj` leaves the references and files that jj would leave.

use std::collections::BTreeMap;
use std::fs;

use carry_core::{Head, Repository};
use gix::ObjectId;

use crate::Repo;

/// A repository in which the working copy began as a new commit on `main`.
struct Jj {
    repo: Repo,
    working_copy: String,
    bookmarks: BTreeMap<String, String>,
    operations: u16,
}

impl Jj {
    fn each() -> impl Iterator<Item = Self> {
        Repo::each().map(|repo| {
            let main = repo.git("rev-parse main");
            let bookmarks = BTreeMap::from([("main".to_owned(), main)]);
            let mut jj = Self { repo, working_copy: String::new(), bookmarks, operations: 0 };
            jj.repo.write(".jj/.gitignore", "/*\n");
            jj.repo.write(".jj/working_copy/checkout", "\x1a\x07default");
            jj.new_on("main");
            jj
        })
    }

    /// Makes a commit with no changes on `parent`, or a root commit if that is empty.
    fn commit_on(&self, parent: &str) -> String {
        let parent = if parent.is_empty() { String::new() } else { format!("-p {parent}") };
        self.repo.git(&format!("commit-tree -m Work {parent} main^{{tree}}"))
    }

    fn new_on(&mut self, parent: &str) -> String {
        self.working_copy = self.commit_on(parent);
        self.record(&format!("jj new {parent}"), false);
        self.working_copy.clone()
    }

    fn edit(&mut self, commit: &str) {
        commit.clone_into(&mut self.working_copy);
        self.record("jj edit x", false);
    }

    fn set(&mut self, bookmark: &str, revision: &str) {
        self.bookmarks.insert(bookmark.to_owned(), self.repo.git(&format!("rev-parse {revision}")));
        self.record("jj bookmark set", false);
    }

    fn set_here(&mut self, bookmark: &str) {
        self.set(bookmark, &self.working_copy.clone());
    }

    /// Deletes a bookmark, or gives it another name.
    fn remove(&mut self, bookmark: &str, new_name: Option<&str>) {
        let commit = self.bookmarks.remove(bookmark).unwrap();
        self.bookmarks.extend(new_name.map(|name| (name.to_owned(), commit)));
        self.repo.git(&format!("update-ref -d refs/heads/{bookmark}"));
        self.record("jj bookmark", false);
    }

    /// Rewrites the working-copy commit, which takes its bookmarks along.
    fn snapshot(&mut self) {
        let rewritten = self.commit_on(&format!("{}^", self.working_copy));
        for commit in self.bookmarks.values_mut().filter(|commit| **commit == self.working_copy) {
            commit.clone_from(&rewritten);
        }
        self.working_copy = rewritten;
        self.record("jj status", true);
    }

    /// Exports the state to git, and writes an operation that is dated at the last git command.
    fn record(&mut self, command: &str, is_snapshot: bool) {
        let parent = self.repo.git(&format!("log -1 --format=%P {}", self.working_copy));
        if parent.is_empty() {
            self.repo.git("symbolic-ref HEAD refs/jj/root");
        } else {
            self.repo.git(&format!("update-ref --no-deref HEAD {parent}"));
        }
        let raw = |id: &str| ObjectId::from_hex(id.as_bytes()).unwrap().as_bytes().to_vec();
        let mut view = field(8, [field(1, "default"), field(2, raw(&self.working_copy))].concat());
        for (name, commit) in &self.bookmarks {
            self.repo.git(&format!("update-ref refs/heads/{name} {commit}"));
            view.extend(field(5, [field(1, name), field(2, field(3, field(2, field(1, raw(commit)))))].concat()));
        }

        let (previous, id) = (self.operations, self.operations + 1);
        self.operations = id;
        let time = field(2, number(1, self.repo.time().millis().try_into().unwrap()));
        let metadata = [time, field(6, [field(1, "args"), field(2, command)].concat()), number(7, is_snapshot.into())];
        let operation = [field(1, id.to_be_bytes()), field(2, previous.to_be_bytes()), field(3, metadata.concat())];
        self.store(&format!("op_store/views/{id:04x}"), &view);
        self.store(&format!("op_store/operations/{id:04x}"), &operation.concat());
        _ = fs::remove_dir_all(self.repo.root.join(".jj/repo/op_heads"));
        self.store(&format!("op_heads/heads/{id:04x}"), b"");
    }

    fn store(&self, file: &str, bytes: &[u8]) {
        let path = self.repo.root.join(".jj/repo").join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn head(&self) -> String {
        name(&self.repo.open().head().unwrap())
    }

    fn switches(&self) -> String {
        let checkouts = self.repo.open().checkouts(&self.repo.root).unwrap();
        Vec::from_iter(checkouts.iter().map(|switch| format!("{}>{}", name(&switch.from), name(&switch.to)))).join(" ")
    }
}

fn name(head: &Head) -> String {
    if let Head::Branch(name) = head { name.clone() } else { "detached".to_owned() }
}

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value.to_le_bytes()[0] | 0x80);
        value >>= 7;
    }
    bytes.push(value.to_le_bytes()[0]);
    bytes
}

fn number(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn field(field: u64, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(bytes.as_ref().len() as u64), bytes.as_ref()].concat()
}

#[test]
fn the_head_is_the_bookmark_on_the_working_copy_or_the_nearest_below() {
    for mut jj in Jj::each() {
        assert_eq!(jj.head(), "main");
        jj.set_here("wrap");
        assert_eq!(jj.head(), "wrap");
        let above = jj.new_on("wrap");
        jj.new_on(&above);
        assert_eq!(jj.head(), "wrap");

        // Git's HEAD is at `main` for both of these.
        jj.new_on("main");
        assert_eq!(jj.head(), "main");
        jj.edit(&jj.bookmarks["wrap"].clone());
        assert_eq!(jj.repo.open().head_of(&jj.repo.root).unwrap(), Some(Head::Branch("wrap".into())));
        assert_eq!(jj.switches(), "main>wrap wrap>main main>wrap");
        assert_eq!(jj.repo.open().checkouts(&jj.repo.root).unwrap()[2].time, jj.repo.time());
    }
}

#[test]
fn a_commit_inside_a_stack_belongs_to_the_next_bookmark_above() {
    for mut jj in Jj::each() {
        let bottom = jj.working_copy.clone();
        jj.new_on(&bottom);
        jj.set_here("lower");
        jj.new_on("lower");
        jj.set_here("higher");
        jj.edit(&bottom);
        assert_eq!(jj.head(), "lower");
        jj.new_on(&bottom);
        assert_eq!(jj.head(), "lower");
    }
}

#[test]
fn work_stays_with_the_trunk_when_that_moves_on() {
    for mut jj in Jj::each() {
        jj.set("stale", "main");
        jj.set("main", &jj.commit_on("main"));
        jj.new_on("main");
        jj.set("main", &jj.commit_on("main"));
        assert_eq!(jj.head(), "main");
    }
}

#[test]
fn of_bookmarks_on_one_commit_the_one_last_dealt_with_is_the_head() {
    for mut jj in Jj::each() {
        jj.set("fresh", "main");
        assert_eq!(jj.head(), "fresh");
        jj.new_on("main");
        assert_eq!(jj.head(), "main");
        for bookmark in ["m", "a", "z"] {
            jj.set_here(bookmark);
            jj.snapshot();
            assert_eq!(jj.head(), bookmark);
        }
        jj.set_here("main");
        assert_eq!(jj.switches(), "main>fresh fresh>main main>m m>a a>z z>main");
    }
}

#[test]
fn with_no_bookmark_in_reach_the_head_is_detached_under_one_name() {
    // Git shows no log of a HEAD that has no commit if that log is in a reftable.
    for mut jj in Jj::each().filter(|jj| !jj.repo.needs_git.get()) {
        let root = jj.new_on("");
        let first = jj.repo.open().head().unwrap();
        assert_eq!(name(&first), "detached");
        assert!(jj.repo.open().state().unwrap().last_commit.is_none());
        let second = jj.new_on(&root);
        jj.new_on(&second);
        assert_eq!(jj.repo.open().head().unwrap(), first);
        assert_eq!(jj.repo.open().checkouts(&jj.repo.root).unwrap().last().unwrap().to, first);
    }
}

#[test]
fn a_bookmarks_history_comes_from_the_operations() {
    for mut jj in Jj::each() {
        jj.set_here("old");
        let (created, start) = (jj.repo.time(), jj.working_copy.clone());
        jj.snapshot();
        let tip = jj.working_copy.clone();
        let git = jj.repo.open();
        assert_eq!(git.branch("old").unwrap().renamed_to, None);
        jj.remove("old", Some("wrap"));

        let all = git.branches(&["wrap", "old"]).unwrap();
        assert_eq!((all[0].created, all[0].start.as_ref()), (Some(created), Some(&start)));
        assert_eq!((all[0].parent.as_deref(), all[1].renamed_to.as_deref()), (Some("main"), Some("wrap")));
        assert_eq!(jj.switches(), "main>wrap");

        jj.remove("wrap", None);
        jj.set_here("wrap");
        assert_eq!(git.branch("wrap").unwrap().created, Some(created));

        jj.set("main", "wrap");
        jj.remove("wrap", None);
        jj.set("late", "main~");
        let all = git.branches(&["wrap", "main", "late"]).unwrap();
        assert_eq!(all[0].own_commits, [tip.clone(), start]);
        assert!(!all[1].own_commits.contains(&tip));
        assert_eq!(all[2].own_commits, [""; 0]);
    }
}

#[test]
fn a_switch_by_git_counts_before_jj_has_seen_it() {
    for mut jj in Jj::each() {
        jj.set_here("wrap");
        jj.new_on("wrap");
        jj.repo.git("switch -c by-git");
        assert_eq!(jj.head(), "by-git");
        jj.repo.git("switch main");
        assert_eq!(jj.switches(), "main>wrap wrap>by-git by-git>main");
    }
}

#[test]
fn a_bookmark_on_the_working_copy_goes_before_the_branch_that_head_is_still_on() {
    for mut jj in Jj::each() {
        jj.set_here("wrap");
        jj.repo.git("symbolic-ref HEAD refs/heads/main");
        assert_eq!(jj.head(), "wrap");
    }
}

#[test]
fn without_readable_operations_the_head_is_the_nearest_branch_below_gits() {
    for mut jj in Jj::each() {
        jj.set_here("wrap");
        let above = jj.new_on("wrap");
        jj.new_on(&above);
        jj.store(&format!("op_store/views/{:04x}", jj.operations), b"\xff not a view");
        assert_eq!(jj.head(), "wrap");
        fs::remove_dir_all(jj.repo.root.join(".jj/repo")).unwrap();
        assert_eq!(jj.head(), "wrap");
        fs::remove_dir_all(jj.repo.root.join(".jj")).unwrap();
        assert_eq!(jj.head(), "detached");
    }
}

#[test]
fn the_branch_that_git_checked_out_goes_before_others_on_its_commit() {
    for mut jj in Jj::each() {
        jj.set("wrap", "main");
        jj.repo.git("switch main");
        jj.record("jj status", false);
        assert_eq!((&*jj.head(), &*jj.switches()), ("main", "main>wrap wrap>main"));
    }
}

#[test]
fn the_steps_of_a_clone_are_no_switches() {
    for mut jj in Jj::each() {
        jj.bookmarks.clear();
        jj.record("jj git clone origin", false);
        jj.bookmarks.insert("main".to_owned(), jj.repo.git("rev-parse main"));
        jj.record("jj git clone origin", false);
        jj.set_here("wrap");
        assert_eq!(jj.switches(), "main>wrap");
    }
}
