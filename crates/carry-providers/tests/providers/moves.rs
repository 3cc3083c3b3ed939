//! Sessions that change folder: where their events are, and what a listing says.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use carry_core::{EventKind, Host};
use serde_json::{Value, json};

use crate::support::{read, sessions};

const CLAUDE: &str = ".claude/projects/-shop/1.jsonl";
const TREE: &str = "/shop/.claude/worktrees/wrap";

fn put(home: &Path, file: &str, records: &[Value]) {
    let path = home.join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, records.iter().map(|record| format!("{record}\n")).collect::<String>()).unwrap();
}

/// Checks the folders that the listing gives, and the folder of each prompt.
#[track_caller]
fn check(id: &str, file: &str, records: &[Value], folders: &[&str], prompts: &[&str]) {
    let home = tempfile::tempdir().unwrap();
    put(home.path(), file, records);
    let host = Host::new(home.path());
    let found = sessions(id, &host).remove(0);
    assert_eq!(found.session.folders().map(|folder| folder.to_str().unwrap()).collect::<Vec<_>>(), folders);

    let conversation = read(&found, &host);
    assert!(conversation.session.folders().eq(found.session.folders()));
    let asked = conversation.events.iter().filter(|event| matches!(event.kind, EventKind::Prompt(_)));
    let asked_in = asked.map(|event| event.folder.as_deref().map_or(folders[0], |folder| folder.to_str().unwrap()));
    assert_eq!(asked_in.collect::<Vec<_>>(), prompts);
}

/// More text than the end of a file that a listing reads.
fn long_text() -> String {
    "word ".repeat(60_000)
}

fn typed(cwd: &str, text: &str) -> Value {
    json!({"type": "user", "cwd": cwd, "message": {"content": text}})
}

fn reply(cwd: &str, text: &str) -> Value {
    json!({"type": "assistant", "cwd": cwd, "message": {"model": "m", "content": text}})
}

fn relocated(folder: &str) -> Value {
    json!({"type": "relocated", "relocatedCwd": folder})
}

#[test]
fn claude_moves_where_it_says_so_and_not_with_its_shell() {
    let records = [
        typed("/shop", "Look in src."),
        reply("/shop/src", "Done."),
        typed("/added", "Look there too."),
        relocated("/blog"),
        typed("/blog", "Add a feed."),
        reply("/blog/src", "Done."),
        relocated("/blog"),
        typed("/blog/src", "Go on."),
    ];
    check("claude", CLAUDE, &records[..3], &["/shop"], &["/shop", "/shop"]);
    check("claude", CLAUDE, &records, &["/shop", "/blog"], &["/shop", "/shop", "/blog", "/blog"]);
}

#[test]
fn claude_is_followed_there_and_back_in_the_middle_of_a_long_file() {
    let records = [
        typed("/shop", "One."),
        relocated("/blog"),
        typed("/blog", "Two."),
        relocated("/shop"),
        reply("/shop", &long_text()),
        relocated("/shop"),
        reply("/shop", &"word ".repeat(8_000)),
        typed("/shop", "Three."),
        reply("/shop", "Done."),
    ];
    check("claude", CLAUDE, &records, &["/shop", "/blog", "/shop"], &["/shop", "/blog", "/shop"]);
}

#[test]
fn claudes_cd_command_is_a_move_only_if_it_worked() {
    let cd = "<command-name>/cd</command-name><command-args>~/blog</command-args>";
    for command in [typed("/shop", cd), json!({"type": "system", "cwd": "/blog", "content": cd})] {
        let after = [typed("/blog", "Two."), reply("/blog", &long_text()), reply("/blog/src", "Done.")];
        let records = [&[typed("/shop", "One."), command][..], &after].concat();
        check("claude", CLAUDE, &records, &["/shop", "/blog"], &["/shop", "/blog"]);
    }
    let failed = [typed("/shop", "One."), typed("/shop", cd), reply("/shop", "Well."), typed("/shop/src", "Two.")];
    check("claude", CLAUDE, &failed, &["/shop"], &["/shop", "/shop"]);
}

#[test]
fn claude_enters_and_leaves_a_worktree() {
    let state = json!({"worktreePath": TREE, "originalCwd": "/shop/src", "preEnterOriginalCwd": "/shop"});
    let records = [
        typed("/shop", "One."),
        relocated(TREE),
        json!({"type": "worktree-state", "worktreeSession": state}),
        typed(TREE, "Two."),
        relocated("/shop"),
        json!({"type": "worktree-state", "worktreeSession": null}),
        typed("/shop/src", "Three."),
    ];
    let older: Vec<_> = records.iter().filter(|record| record["type"] != "relocated").cloned().collect();
    for records in [&records[..], &older] {
        check("claude", CLAUDE, records, &["/shop", TREE, "/shop"], &["/shop", TREE, "/shop"]);
    }
    check("claude", CLAUDE, &records[1..4], &[TREE], &[TREE]);
}

#[test]
fn a_newer_stub_does_not_hide_claudes_session_but_a_newer_copy_does() {
    let home = tempfile::tempdir().unwrap();
    put(home.path(), ".claude/projects/-blog/1.jsonl", &[typed("/blog", "The real one.")]);
    let stub = [json!({"type": "custom-title", "customTitle": "wrap"}), json!({"type": "mode", "mode": "normal"})];
    for (newer, expected) in [(&stub[..], "The real one."), (&[typed("/shop", "A copy.")], "A copy.")] {
        put(home.path(), CLAUDE, newer);
        let file = File::options().write(true).open(home.path().join(CLAUDE)).unwrap();
        file.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
        let listed = sessions("claude", &Host::new(home.path()));
        assert_eq!(listed.iter().map(|found| found.session.name()).collect::<Vec<_>>(), [Some(expected)]);
    }
}

#[test]
fn copilot_moves_with_its_context_and_not_with_its_branch() {
    let event = |kind: &str, data: Value| json!({"type": kind, "data": data});
    let typed = |text: &str| event("user.message", json!({"content": text}));
    let records = [
        event("session.start", json!({"sessionId": "1", "context": {"cwd": "/shop"}})),
        typed("One."),
        event("session.context_changed", json!({"cwd": "/shop", "branch": "wrap"})),
        event("session.context_changed", json!({"cwd": "/blog"})),
        typed("Two."),
        event("session.resume", json!({"context": {"cwd": "/notes"}})),
        typed(&long_text()),
        typed("Four."),
    ];
    let file = ".copilot/session-state/1/events.jsonl";
    check("copilot", file, &records, &["/shop", "/blog", "/notes"], &["/shop", "/blog", "/notes", "/notes"]);
}

#[test]
fn codex_moves_with_the_folder_of_its_turn() {
    let record =
        |kind: &str, payload: Value| json!({"type": kind, "timestamp": "2026-01-01T00:00:00Z", "payload": payload});
    let said = |kind: &str, text: &str| record("event_msg", json!({"type": kind, "message": text}));
    let records = [
        record("session_meta", json!({"id": "1", "cwd": "/shop"})),
        record("turn_context", json!({"cwd": "/shop/"})),
        said("user_message", "One."),
        record("turn_context", json!({"cwd": "/blog"})),
        said("user_message", "Two."),
        said("agent_message", &long_text()),
        said("agent_message", "Done."),
    ];
    check("codex", ".codex/sessions/rollout-1.jsonl", &records, &["/shop", "/blog"], &["/shop", "/blog"]);
}

#[test]
fn qwen_moves_with_the_folder_of_its_records() {
    let typed = |cwd| json!({"type": "user", "sessionId": "1", "cwd": cwd, "message": {"parts": [{"text": "Go."}]}});
    let folders = ["/shop", "/blog", "/shop"];
    check("qwen", ".qwen/projects/-shop/chats/1.jsonl", &folders.map(typed), &folders, &folders);
}
