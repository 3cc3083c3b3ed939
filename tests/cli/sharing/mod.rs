//! `carry push` and `carry pull`, between clones that each have a machine of their own.

mod consent;
mod forgetting;
mod hostile;
mod machines;
mod remotes;
mod server;
mod teammates;
mod trouble;

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use crate::harness::{SessionBuilder, World, minutes_ago, uuid};

const ADA: &str = "ada@example.test";
const BOB: &str = "bob@example.test";
const GOAL: &str = "Add refunds to the cart.";
const RULE: &str = "Never touch the migrations folder.";
const OPEN: &str = "Write the refund tests next.";

/// A bare repository with the branches `main` and `refunds`.
struct Origin {
    world: World,
    path: PathBuf,
}

/// A clone of an [`Origin`], on `refunds`.
struct Machine(World);

impl Deref for Machine {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0
    }
}

impl Origin {
    fn new() -> Self {
        let world = World::with_git();
        let path = world.root.join("origin.git");
        world.git(&["branch", "refunds"]);
        world.git(&["clone", "-q", "--bare", ".", path.to_str().unwrap()]);
        Self { world, path }
    }

    fn machine(&self, author: &str) -> Machine {
        let world = World::new();
        let git = env::split_paths(&env::var_os("PATH").unwrap()).map(|it| it.join("git")).find(|it| it.is_file());
        std::os::unix::fs::symlink(git.unwrap(), world.bin.join("git")).unwrap();
        world.write("~/.gitconfig", format!("[user]\nname = Dev\nemail = {author}\n"));
        world.git_at(minutes_ago(110), &["clone", "-q", self.path.to_str().unwrap(), "."]);
        world.git_at(minutes_ago(100), &["checkout", "-q", "refunds"]);
        Machine(world)
    }

    #[track_caller]
    fn git(&self, args: &[&str]) -> String {
        self.world.git(&[&["--git-dir", self.path.to_str().unwrap()], args].concat())
    }

    fn refs(&self) -> Vec<String> {
        self.git(&["for-each-ref", "--format=%(refname)", "refs/carry"]).lines().map(str::to_owned).collect()
    }

    /// All that can be reached from any of its refs, history included.
    fn text(&self) -> String {
        self.git(&["log", "--all", "--patch", "--text"])
    }

    /// Makes the ref `name` a commit by `author` with the files of the ref `from`, after `change` has been at them.
    fn forge(&self, from: &str, name: &str, author: &str, change: impl FnOnce(&Path)) {
        let folder = tempfile::tempdir().unwrap();
        let git = |args: &[&str]| self.git(&[&["--work-tree", folder.path().to_str().unwrap()], args].concat());
        git(&["read-tree", from]);
        git(&["checkout-index", "--all"]);
        change(folder.path());
        git(&["add", "--all"]);
        let header =
            format!("tree {}author M <{author}> 1 +0000\ncommitter M <m> 1 +0000\n\nm\n", git(&["write-tree"]));
        let file = self.world.write("~/commit", header);
        let commit = git(&["hash-object", "-w", "--literally", "-t", "commit", file.to_str().unwrap()]);
        git(&["update-ref", &format!("refs/carry/{name}"), commit.trim()]);
    }
}

impl Machine {
    /// Claude Code's session `number` on `refunds`, which began so many minutes ago.
    fn session(&self, number: u32, minutes: i64) -> SessionBuilder<'_> {
        self.claude(&uuid(number)).branch("refunds").at(minutes_ago(minutes))
    }

    /// Session 1, which has a rule, an edit and a request that met a limit.
    fn begin(&self) -> SessionBuilder<'_> {
        let session = self.session(1, 90).user(&format!("{GOAL} {RULE}")).creates("src/refunds.py");
        let session = session.shell("pytest", 1, "AssertionError: rounding of 2.675").reply("Refunds are in place.");
        let session = session.user(OPEN).rate_limit();
        session.save();
        session
    }

    /// A session that is given the branch's handoff, and then `request`.
    fn take_over(&self, number: u32, minutes: i64, request: &str) -> SessionBuilder<'_> {
        let prompt = self.carry(&["prompt", "claude"]).ok();
        self.session(number, minutes).user(&prompt).reply("I have the handoff.").user(request)
    }

    /// Gives the name of its ref.
    #[track_caller]
    fn push(&self, more: &[&str]) -> String {
        let pushed = self.carry(&[&["push", "--yes", "--json"], more].concat()).json();
        pushed["ref"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn pull(&self) -> Value {
        self.carry(&["pull", "--json"]).json()
    }

    /// The handoff without its first line and what it says of this clone's files.
    #[track_caller]
    fn page(&self) -> String {
        let page = self.carry(&["show"]).ok();
        let sections = page.split_once('\n').unwrap().1.split("\n## ");
        Vec::from_iter(sections.filter(|section| !section.starts_with("Repository state"))).join("\n## ")
    }

    /// The words of the rules that are in force, or of those that are not.
    fn rules(&self, in_force: bool) -> Vec<String> {
        let rules = self.carry(&["rules", "--json"]).json();
        let rules = rules.as_array().unwrap().iter().filter(|rule| rule["inForce"] == in_force);
        rules.map(|rule| rule["text"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn id_of(&self, text: &str) -> String {
        let log = self.carry(&["decisions", "--json"]).json();
        let entry = log.as_array().unwrap().iter().find(|entry| entry["text"] == text);
        entry.unwrap_or_else(|| panic!("{text} is not in {log}"))["id"].as_str().unwrap().to_owned()
    }

    /// Deletes the lines with these `words` from the handoff's file.
    #[track_caller]
    fn drop_line(&self, words: &str) {
        let page = self.read(".carry/handoff.md");
        assert!(page.contains(words), "{page}");
        self.write(".carry/handoff.md", String::from_iter(page.split_inclusive('\n').filter(|it| !it.contains(words))));
    }

    /// Asserts that no file of carry's and no object of git's has `text`.
    #[track_caller]
    fn assert_lacks(&self, text: &str) {
        let mut files = self.files_holding(text);
        files.retain(|file| !file.starts_with(self.path("~/.claude")));
        assert_eq!(files, [] as [PathBuf; 0]);
        let objects = self.command(self.bin.join("git")).args(["cat-file", "--batch-all-objects", "--batch"]).output();
        assert!(!String::from_utf8_lossy(&objects.unwrap().stdout).contains(text));
    }
}

/// Changes each file in `folder` whose name ends so.
fn edit_files(folder: &Path, ending: &str, change: impl Fn(String) -> String) {
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if file.to_str().unwrap().ends_with(ending) {
            fs::write(&file, change(fs::read_to_string(&file).unwrap())).unwrap();
        }
    }
}
