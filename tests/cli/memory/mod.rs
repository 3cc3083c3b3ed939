//! The memory that a project keeps over sessions, branches and assistants.

mod branches;
mod edits;
mod log;
mod store;
mod tasks;

use crate::harness::{SessionBuilder, World, minutes_ago, uuid};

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
