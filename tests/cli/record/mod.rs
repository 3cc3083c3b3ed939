//! The record that a project keeps over sessions, branches and assistants.

mod backlog;
mod branches;
mod deletions;
mod edits;
mod folders;
mod goals;
mod log;
mod losses;
mod merges;
mod migration;
mod notes;
mod rules;
mod staleness;
mod store;
mod targets;
mod tasks;

use serde_json::json;

use crate::harness::{SessionBuilder, World, minutes_ago, section, uuid};

const FACTS: &str = ".git/carry/record/facts.jsonl";

impl World {
    /// Saves a Claude Code session of one answered request, and takes it in.
    fn work(&self, number: u32, minutes: i64, branch: &str, request: &str) -> SessionBuilder<'_> {
        let session = self.claude(&uuid(number)).at(minutes_ago(minutes)).branch(branch).user(request).reply("Done.");
        self.take_in(&session);
        session
    }

    /// Saves a session, runs `carry handoff` on it, and gives that handoff.
    #[track_caller]
    fn take_in(&self, session: &SessionBuilder) -> String {
        self.read(self.carry(&["handoff", session.save().to_str().unwrap()]).ok().trim())
    }

    #[track_caller]
    fn show(&self) -> String {
        self.carry(&["show"]).ok()
    }

    /// The `Rules` of an unrelated task that comes after all others.
    fn rules_of_next_task(&self) -> String {
        let next = self.claude(&uuid(999)).at(minutes_ago(0)).user("Build a newsletter form.").reply("Done.");
        section(&self.take_in(&next), "Rules").to_owned()
    }

    /// The page that a Claude Code session is given when it starts for this reason.
    fn start(&self, number: u32, reason: &str) -> String {
        let (id, cwd) = (uuid(number), &self.project);
        let payload = json!({"hook_event_name": "SessionStart", "source": reason, "session_id": id, "cwd": cwd});
        let given = crate::hook::context(self.carry(&["hook", "claude"]).stdin(payload.to_string()));
        given.replace(carry_core::NOTE_REQUEST, "")
    }

    /// The lines of the record's file that are entries of the log.
    fn entry_lines(&self) -> Vec<String> {
        self.read(FACTS).lines().filter(|line| line.starts_with(r#"{"entry""#)).map(str::to_owned).collect()
    }

    fn commit(&self, minutes: i64, file: &str) {
        self.write(file, file);
        self.git(&["add", file]);
        self.git_at(minutes_ago(minutes), &["commit", "-qm", &format!("Add {file}")]);
    }

    fn edit(&self, from: &str, to: &str) {
        let text = self.read(".carry/handoff.md");
        assert!(text.contains(from), "{text}");
        self.write(".carry/handoff.md", text.replace(from, to));
    }
}

/// Asserts that `text` has each of `present` and none of `absent`.
#[track_caller]
fn assert_says(text: &str, present: &[&str], absent: &[&str]) {
    let missing: Vec<_> = present.iter().filter(|part| !text.contains(**part)).collect();
    let unwanted: Vec<_> = absent.iter().filter(|part| text.contains(**part)).collect();
    assert!(missing.is_empty() && unwanted.is_empty(), "missing {missing:?}, unwanted {unwanted:?} in:\n{text}");
}

/// `main` with a session, and `side` checked out with a session and a commit.
fn with_side_branch() -> World {
    let world = World::with_git();
    world.work(1, 100, "main", "Build the cart page. Always write tests.");
    world.git_at(minutes_ago(90), &["checkout", "-qb", "side"]);
    let session = world.claude(&uuid(2)).at(minutes_ago(80)).branch("side").user("Add coupons now.");
    world.take_in(
        &session.creates("coupon.rs").reply("I chose a table because it is small. Should expired ones be hidden?"),
    );
    world.commit(70, "coupon.rs");
    world
}
