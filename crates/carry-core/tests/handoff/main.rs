//! What a handoff says of a transcript, through the public API and with no client, git or disk.

mod goal;
mod learned;
mod pressure;
mod properties;
mod sections;
mod state;
mod superseded;

use carry_core::{
    Call, CallKind, Change, ChangeKind, Engine, EventKind, Host, Locator, Options, Outcome, PromptKind, Session,
    Timestamp, Todo, TodoStatus, Transcript, Update,
};

/// A session in the making, with its events a minute apart.
struct Chat {
    transcript: Transcript,
    minutes: i64,
}

impl Chat {
    fn new() -> Self {
        let mut session = Session::new("test", "session-1", Locator::new("session-1"));
        session.cwd = Some("/home/dev/shop".into());
        Self { transcript: Transcript::new("Assistant", session), minutes: 0 }
    }

    fn time(&self) -> Timestamp {
        Timestamp::from_millis(1_800_000_000_000 + self.minutes * 60_000)
    }

    fn tick(&mut self) -> &mut Transcript {
        self.minutes += 1;
        self.transcript.set_time(Some(self.time()));
        &mut self.transcript
    }

    fn event(mut self, kind: EventKind) -> Self {
        self.tick().push(kind);
        self
    }

    fn says(mut self, kind: PromptKind, text: &str) -> Self {
        self.tick().prompt(kind, text);
        self
    }

    fn user(self, text: &str) -> Self {
        self.says(PromptKind::Typed, text)
    }

    fn reply(self, text: &str) -> Self {
        self.event(EventKind::Reply(text.to_owned()))
    }

    fn call(mut self, call: Call, outcome: Outcome, output: &str) -> Self {
        let id = self.tick().call(call);
        self.transcript.finish_call(id, outcome, output);
        self
    }

    fn shell(self, command: &str, exit: i32, output: &str) -> Self {
        self.call(Call::new(CallKind::Shell, "sh", command), Outcome::of_exit(exit), output)
    }

    fn edit(self, path: &str, outcome: Outcome) -> Self {
        self.call(edit_of(path), outcome, "")
    }

    fn replace(self, path: &str, old: &str, new: &str) -> Self {
        let mut call = edit_of(path);
        call.set_replacement(old, new);
        self.call(call, Outcome::Succeeded, "")
    }

    fn todos(mut self, items: &[(TodoStatus, &str)]) -> Self {
        self.transcript.set_todos(items.iter().map(|(status, text)| Todo::new(*status, *text)).collect());
        self.call(Call::new(CallKind::Bookkeeping, "write_todos", ""), Outcome::Succeeded, "")
    }

    fn handoff(self) -> String {
        self.within(Options::default().budget)
    }

    fn within(self, budget: usize) -> String {
        let data = tempfile::tempdir().unwrap();
        let host = Host::new("/home/dev").with_vars([("XDG_DATA_HOME", data.path())]).with_time(self.time());
        let mut options = Options::default();
        options.budget = budget;
        let engine = Engine::new(host, "/home/dev/shop".as_ref(), None, options).unwrap().dry_run();
        engine.update(Update::new().transcript(self.transcript)).unwrap().markdown.into_string()
    }
}

fn edit_of(path: &str) -> Call {
    let mut call = Call::new(CallKind::Edit, "edit", path);
    call.changes.push(Change::new(ChangeKind::Modified, path));
    call
}

/// What stands under a heading. Empty if the handoff has no such section.
fn section<'a>(handoff: &'a str, title: &str) -> &'a str {
    let rest = handoff.split_once(&format!("\n## {title}\n")).map_or("", |(_, rest)| rest);
    rest.split("\n## ").next().unwrap().split("\n<!--").next().unwrap().trim()
}
