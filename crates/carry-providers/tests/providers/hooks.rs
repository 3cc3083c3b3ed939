//! What the built-in integrations make of a hook's payload, and what they answer.

use std::path::Path;

use carry_core::integration::{HookEvent, HookKind};
use carry_core::{Host, Redactor};
use carry_providers::Registry;
use serde_json::{Value, json};

/// The folder of a hook of a Claude Code that was started in `/w/shop`, and whose session is in `file`.
fn claudes_folder(cwd: &str, file: &Path) -> String {
    let host = Host::new("/w").with_vars([("CLAUDE_PROJECT_DIR", "/w/shop")]);
    let payload = json!({"hook_event_name": "Stop", "session_id": "1", "cwd": cwd, "transcript_path": file});
    let event = Registry::builtin().get("claude").unwrap().integration().unwrap().event(&host, &payload.to_string());
    event.unwrap().cwd.display().to_string()
}

#[test]
fn claudes_hook_follows_the_session_and_not_the_shell() {
    let long = format!("/w/{}", "a".repeat(250));
    for (cwd, stored_under, expected) in [
        ("/w/shop/vendor/nested", "-w-shop", "/w/shop"),
        ("/w/shop/vendor/nested/src", "-w-shop-vendor-nested", "/w/shop/vendor/nested"),
        ("/w/blog/src", "-w-blog", "/w/blog"),
        ("/w/blog 😀/src", "-w-blog---", "/w/blog 😀"),
        (&format!("{long}/src"), &format!("-w-{}-1x2y", "a".repeat(197)), &long),
        ("/w/shop/.claude/worktrees/wrap/src", "-w-shop--claude-worktrees-wrap", "/w/shop/.claude/worktrees/wrap"),
        ("/w/shop/.claude/worktrees/wrap", "-w-shop", "/w/shop/.claude/worktrees/wrap"),
        ("/w/shop/src", "renamed", "/w/shop"),
        ("/w/blog", "renamed", "/w/blog"),
    ] {
        assert_eq!(claudes_folder(cwd, &Path::new("/none").join(stored_under).join("1.jsonl")), expected, "{cwd}");
    }
}

#[test]
fn a_shell_outside_the_project_is_a_move_only_if_the_session_records_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (record, expected) in [
        (json!({"type": "user", "cwd": "/w/blog"}), "/w/shop"),
        (json!({"type": "relocated", "relocatedCwd": "/w/blog"}), "/w/blog"),
        (json!({"type": "user", "message": {"content": "<command-name>/cd</command-name>"}}), "/w/blog"),
    ] {
        std::fs::write(&file, record.to_string()).unwrap();
        assert_eq!(claudes_folder("/w/blog", file.path()), expected);
    }
}

fn reply(id: &str, kind: HookKind, context: Option<&str>) -> Option<String> {
    let redactor = Redactor::new();
    let context = context.map(|context| redactor.redact(context));
    let registry = Registry::builtin();
    let integration = registry.get(id).unwrap().integration().unwrap();
    integration.reply_with_notice(&HookEvent::new(kind, "1", "/w"), context.as_ref(), &redactor.redact("It is locked."))
}

fn json_reply(id: &str, kind: HookKind, context: Option<&str>) -> Option<Value> {
    reply(id, kind, context).map(|reply| serde_json::from_str(&reply).unwrap())
}

#[test]
fn a_notice_is_shown_with_or_without_a_handoff() {
    for (id, kind, name) in [
        ("claude", HookKind::Started, "SessionStart"),
        ("claude", HookKind::Compacted, "SessionStart"),
        ("codex", HookKind::Cleared, "SessionStart"),
        ("gemini", HookKind::Prompt, "BeforeAgent"),
    ] {
        let mut expected = json!({"systemMessage": "It is locked."});
        assert_eq!(json_reply(id, kind, None).as_ref(), Some(&expected), "{id}");
        expected["hookSpecificOutput"] = json!({"hookEventName": name, "additionalContext": "Page"});
        assert_eq!(json_reply(id, kind, Some("Page")), Some(expected), "{id}");
    }
    assert_eq!(reply("opencode", HookKind::Started, Some("Page")).unwrap(), "[carry notice] It is locked.\nPage");
}

#[test]
fn a_client_that_shows_no_notice_at_a_start_gets_the_handoff_alone() {
    for id in ["copilot", "qwen"] {
        assert_eq!(reply(id, HookKind::Started, None), None);
        let reply = reply(id, HookKind::Started, Some("Page")).unwrap();
        assert!(reply.contains("Page") && !reply.contains("locked"), "{reply}");
    }
}
