//! Reads fixtures and prints what was read.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use carry_core::{Actor, Conversation, EventKind, Found, Host, Redactor, Session};
use carry_providers::Registry;

/// A folder under the repository's `tests/fixtures`, laid out as a home folder.
pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(name)
}

/// Every session that the provider `id` lists on `host`, by id.
pub(crate) fn sessions(id: &str, host: &Host) -> Vec<Found> {
    let provider = Registry::builtin().get(id).unwrap().clone();
    let source = provider.source().unwrap();
    let described =
        source.discover(host).into_iter().filter_map(|locator| source.describe(host, &locator.unwrap()).unwrap());
    let mut found: Vec<_> = described.map(|session| Found::new(provider.clone(), session)).collect();
    found.sort_by(|a, b| a.session.id.cmp(&b.session.id));
    found
}

/// Reads a session and redacts it with the built-in rules.
pub(crate) fn read(found: &Found, host: &Host) -> Conversation {
    found.read(host).unwrap().redact(&Redactor::new())
}

/// Reads a file as the provider `id` does when the user names it.
pub(crate) fn read_file(id: &str, path: &Path) -> Conversation {
    let host = Host::new(path.parent().unwrap());
    let provider = Registry::builtin().get(id).unwrap().clone();
    let locator = provider.source().unwrap().recognize(&host, path).expect("the file should be recognized");
    read(&Found::new(provider, Session::new(id, "", locator)), &host)
}

/// Reads a file with this content.
pub(crate) fn read_bytes(id: &str, content: impl AsRef<[u8]>) -> Conversation {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("session.jsonl");
    std::fs::write(&path, content).unwrap();
    read_file(id, &path)
}

/// Every session of the provider `id` in a fixture, for a snapshot.
pub(crate) fn print_home(id: &str, name: &str) -> String {
    let host = Host::new(fixture(name));
    sessions(id, &host).iter().map(|found| print(&read(found, &host))).collect::<Vec<_>>().join("\n")
}

/// A line about the session, then [`print_events`].
pub(crate) fn print(conversation: &Conversation) -> String {
    let Session { id, cwd, branch, title, model, headless, .. } = &conversation.session;
    let mut text = format!("# {id}");
    let cwd = cwd.as_ref().map(|cwd| cwd.display().to_string());
    let usage = conversation.usage.map(|usage| format!("{}/{}", usage.tokens, usage.window.unwrap_or(0)));
    for (name, value) in [("cwd", &cwd), ("branch", branch), ("title", title), ("model", model), ("tokens", &usage)] {
        if let Some(value) = value {
            write!(text, " {name}={}", brief(value)).unwrap();
        }
    }
    format!("{text}{}\n{}", if *headless { " headless" } else { "" }, print_events(conversation))
}

/// The events, the todos and what was skipped, a line each.
pub(crate) fn print_events(conversation: &Conversation) -> String {
    let mut lines = Vec::new();
    let mut branch = None;
    for event in &conversation.events {
        if event.branch != branch {
            branch = event.branch.clone();
            lines.push(format!("on {}", branch.as_deref().unwrap_or("no branch")));
        }
        lines.push(match &event.kind {
            EventKind::Prompt(prompt) => format!("{:?}: {}", prompt.kind, brief(&prompt.text)),
            EventKind::Reply(text) => format!("  Reply: {}", brief(text)),
            EventKind::Reasoning(text) => format!("  Reasoning: {}", brief(text)),
            EventKind::Plan(text) => format!("  Plan: {}", brief(text)),
            EventKind::Compaction(text) => format!("  Compaction: {}", brief(text)),
            EventKind::Recap(text) => format!("  Recap: {}", brief(text)),
            EventKind::Call(call) => {
                let actor = if call.actor == Actor::Assistant { String::new() } else { format!("{:?} ", call.actor) };
                let mut line =
                    format!("  {actor}{:?} {} `{}` {:?}", call.kind, call.tool, brief(&call.subject), call.outcome);
                for change in &call.changes {
                    write!(line, " [{:?} {}]", change.kind, change.path).unwrap();
                }
                if call.output().is_empty() { line } else { format!("{line} > {}", brief(call.output())) }
            }
            other => format!("  {other:?}"),
        });
    }
    lines.extend(conversation.todos.iter().map(|todo| format!("Todo {:?}: {}", todo.status, todo.text)));
    if conversation.skipped != Default::default() {
        lines.push(format!("{:?}", conversation.skipped));
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// One line, without its middle if it is long.
fn brief(text: &str) -> String {
    let text = text.trim().replace('\n', "⏎");
    if text.len() <= 160 {
        return text;
    }
    format!("{}…{}", &text[..text.floor_char_boundary(90)], &text[text.ceil_char_boundary(text.len() - 50)..])
}
