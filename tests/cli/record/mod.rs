//! The record that a project keeps over sessions, branches and assistants.

mod backlog;
mod branches;
mod deletions;
mod edits;
mod folders;
mod goals;
mod known_values;
mod log;
mod losses;
mod merges;
mod migration;
mod notes;
mod rules;
mod scrub;
mod staleness;
mod store;
mod stored_edits;
mod sweep;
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

    /// The files that have `word` in their path or their bytes, in any case of letters, apart from the user's and git's.
    fn kept_with(&self, word: &str) -> Vec<std::path::PathBuf> {
        let has_it = |text: &str| text.to_lowercase().contains(&word.to_lowercase());
        let others = [".claude/projects/", ".toml", ".env", ".git/logs/", "COMMIT_EDITMSG"];
        let is_users = |path: &str| others.iter().any(|part| path.contains(part));
        let holds = |(path, bytes): &(std::path::PathBuf, Vec<u8>)| {
            let path = path.strip_prefix(&self.root).unwrap().to_string_lossy().replace('\\', "/");
            !is_users(&path) && (has_it(&path) || has_it(&String::from_utf8_lossy(bytes)))
        };
        self.files().into_iter().filter(holds).map(|(path, _)| path).collect()
    }

    #[track_caller]
    fn assert_erased(&self, word: &str) {
        assert_eq!(self.kept_with(word), [] as [std::path::PathBuf; 0]);
    }

    /// The texts of the rules and decisions in force.
    fn in_force(&self) -> Vec<String> {
        let log = self.carry(&["decisions", "--json"]).json();
        let holding = log.as_array().unwrap().iter().filter(|entry| entry["inForce"] == true);
        holding.map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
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

/// A made-up password that no rule knows by its form. It has a sign in it, which keys and file names leave out.
fn password() -> String {
    ["Tr0ut", "&", PASSWORD_END].concat()
}

const PASSWORD_END: &str = "Kettle77";

/// A project that has `word` in every sort of file that carry keeps, on two branches and in two work trees.
fn with_word_everywhere(word: &str) -> World {
    let world = World::with_git();
    world.write("~/.config/carry/config.toml", TARGETS);
    world.write("AGENTS.md", "# Agents\n");
    world.git_at(minutes_ago(110), &["commit", "--allow-empty", "-qm", &format!("Try {word} on staging")]);
    let request = format!("Deploy the {word} build. Always tag {word} releases.");
    let session = world.claude(&uuid(1)).at(minutes_ago(100)).user(&request);
    let session = session.shell(&format!("./deploy {word}"), 1, &format!("error: {word} was refused"));
    world.take_in(&session.reply(&format!("I chose the {word} host because it is free. Should {word} be retried?")));
    let brief = format!("# Ship {word}\n## Status\nHalf of {word} is out.\n## Pending\n- Announce {word}\n");
    world.carry(&["handoff", "--brief", "-", "--next", &format!("Check {word} again.")]).stdin(brief).ok();
    world.carry(&["rules", "add", "--global", &format!("Never say {word} aloud.")]).ok();
    world.carry(&["decide", &format!("Keep {word} for now.")]).ok();
    world.carry(&["rules", "publish"]).ok();
    world.carry(&["rules", "publish", "docs/rules.txt"]).ok();
    world.carry(&["prompt", "codex"]).ok();
    world.git_at(minutes_ago(50), &["worktree", "add", "-qb", "side", "../side"]);
    let side = world.claude(&uuid(2)).cwd("~/side").branch("side").at(minutes_ago(40));
    side.user(&format!("Port {word} to the side.")).reply(&format!("Ported. Is {word} needed twice?")).save();
    world.carry(&["handoff"]).cwd(world.path("~/side")).ok();
    world.carry(&["prompt", "codex"]).cwd(world.path("~/side")).ok();
    world.write("~/.local/share/carry/hooks/failures.log", format!("2026-01-01T00:00:00.000Z claude no {word} here\n"));

    let kept = format!("{:?}", world.kept_with(word)).replace("\\\\", "/");
    let sorts = "record/facts record/digests local/files transcripts/ revisions/ main/handoffs/ side/handoff.md \
        repository.json shop/.carry/launches side/.carry/handoff.md side/.carry/launches carry/rules/ carry/index \
        handoffs/shop.md handoffs/side.md shop/.codex side/.codex AGENTS.md rules.txt failures.log";
    assert_says(&kept, &Vec::from_iter(sorts.split_whitespace()), &[]);
    world
}

const TARGETS: &str = "targets = ['codex', 'memory']\n";
