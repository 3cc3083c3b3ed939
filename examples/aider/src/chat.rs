//! Reads one chat. The user's lines start with `#### `, aider's own with `> `, and the rest is the model's.

use carry_core::{
    Actor, Call, CallKind, Change, ChangeKind, EventId, EventKind, Outcome, PromptKind, Stop, Transcript,
};
use carry_providers::kit::edits::edit_call;

#[derive(Clone, Copy, PartialEq)]
enum Voice {
    User,
    Aider,
    Model,
}

fn voice<'l>(line: &'l str, ending: &str) -> (Voice, &'l str) {
    match line.strip_suffix(ending).map(|line| line.split_once(' ').unwrap_or((line, ""))) {
        Some(("####", text)) => (Voice::User, text),
        Some((">", text)) => (Voice::Aider, text),
        _ => (Voice::Model, line),
    }
}

/// The stretches of a chat that are in one voice.
fn passages(chat: &str) -> Vec<(Voice, String)> {
    // aider ends its lines and the user's with two spaces. Unless an editor has trimmed them, that tells those lines
    // from the model's headings and quotes.
    let ending = if chat.contains("  \n") { "  " } else { "" };
    let lines: Vec<_> = chat.lines().map(|line| voice(line, ending)).collect();
    let passages = lines.chunk_by(|a, b| a.0 == b.0).map(|lines| {
        let texts: Vec<_> = lines.iter().map(|(_, text)| *text).collect();
        (lines[0].0, texts.join("\n").trim().to_owned())
    });
    passages.filter(|(_, text)| !text.is_empty()).collect()
}

/// The request in what was typed. aider carries out other commands itself, such as `/add`.
fn request(typed: &str) -> Option<&str> {
    let in_mode = ["/architect ", "/ask ", "/code "].iter().find_map(|command| typed.strip_prefix(command));
    in_mode.or((!typed.starts_with(['/', '!']) && typed != "<blank>").then_some(typed))
}

pub(crate) fn first_request(chat: &str) -> Option<String> {
    passages(chat)
        .iter()
        .filter(|(voice, _)| *voice == Voice::User)
        .find_map(|(_, text)| request(text))
        .map(String::from)
}

pub(crate) fn model(chat: &str) -> Option<String> {
    let named =
        chat.lines().rev().find_map(|line| line.strip_prefix("> Main model: ").or(line.strip_prefix("> Model: ")));
    named?.split(' ').next().map(String::from)
}

pub(crate) fn read(chat: &str, transcript: &mut Transcript) {
    let passages = passages(chat);
    let last_request = passages.iter().rposition(|(voice, text)| *voice == Voice::User && request(text).is_some());
    let began = transcript.session().created;
    let ended = transcript.session().updated;
    let mut reader = Reader { transcript, unanswered: None, edits: Vec::new(), commits: Vec::new() };
    for (at, (voice, text)) in passages.iter().enumerate() {
        // Only the two ends of a chat have a time.
        reader.transcript.set_time(Some(if Some(at) > last_request { ended } else { began }));
        match voice {
            Voice::User => reader.typed(text),
            Voice::Aider => {
                for line in text.lines() {
                    reader.notice(line);
                }
            }
            Voice::Model => {
                reader.unanswered = None;
                reader.transcript.reply(prose(text));
            }
        }
    }
}

struct Reader<'r> {
    transcript: &'r mut Transcript,
    unanswered: Option<&'r str>,
    /// The edits since the last commit.
    edits: Vec<EventId>,
    /// The edits of each commit, which `/undo` takes back.
    commits: Vec<Vec<EventId>>,
}

impl<'r> Reader<'r> {
    fn typed(&mut self, text: &'r str) {
        if let Some(command) = ["!", "/run ", "/test "].iter().find_map(|start| text.strip_prefix(start)) {
            self.command(command, Actor::User);
        }
        // `/ask` and its like write their request a second time.
        if let Some(request) = request(text).filter(|request| self.unanswered.replace(request) != Some(request)) {
            self.transcript.prompt(PromptKind::Typed, request);
        }
    }

    fn notice(&mut self, line: &str) {
        if let Some(path) = line.strip_prefix("Applied edit to ") {
            let mut call = edit_call("edit", vec![Change::new(ChangeKind::Modified, path)]);
            call.outcome = Outcome::Succeeded;
            self.edits.push(self.transcript.call(call));
        } else if let Some(command) = line.strip_prefix("Running ") {
            self.command(command, Actor::Assistant);
        } else if line.starts_with("Commit ") {
            self.commits.push(std::mem::take(&mut self.edits));
        } else if line.starts_with("Removed: ") {
            for edit in self.commits.pop().unwrap_or_default() {
                self.transcript.retract_one(edit);
            }
        } else if line.contains("RateLimitError") {
            self.transcript.push(EventKind::Stop(Stop::RateLimit));
        } else if line.starts_with("^C") && self.unanswered.is_some() {
            self.transcript.push(EventKind::Stop(Stop::Interrupt));
        }
    }

    /// The history has neither a command's output nor its exit code.
    fn command(&mut self, command: &str, actor: Actor) {
        let mut call = Call::new(CallKind::Shell, "shell", command);
        call.actor = actor;
        self.transcript.call(call);
    }
}

/// A reply without its edits. Each is a fenced block of search and replace, after a line with the file's name.
fn prose(reply: &str) -> String {
    let mut kept = Vec::new();
    let mut lines = reply.lines();
    while let Some(line) = lines.next() {
        if line.starts_with("<<<<<<< SEARCH") {
            kept.truncate(kept.len().saturating_sub(2));
            lines.find(|line| line.starts_with(">>>>>>> REPLACE"));
            lines.next();
        } else {
            kept.push(line);
        }
    }
    kept.join("\n")
}
