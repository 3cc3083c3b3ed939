//! Every reader tells the user's words from a program's in the same way, in its events and in its listing.

use carry_core::{EventKind, Host};
use carry_providers::{Catalog, Registry};
use serde_json::{Value, json};

use crate::support::read;

/// A session of the provider `id` that has nothing but these messages in the user's role.
fn session(id: &str, messages: &[&str]) -> String {
    let each = |record: &dyn Fn(&str) -> Value| messages.iter().map(|text| record(text)).collect::<Vec<_>>();
    let (header, records) = match id {
        "claude" => {
            (None, each(&|text| json!({"type": "user", "origin": {"kind": "human"}, "message": {"content": text}})))
        }
        "codex" => (
            Some(json!({"type": "session_meta", "payload": {"id": "1"}})),
            each(&|text| json!({"type": "event_msg", "payload": {"type": "user_message", "message": text}})),
        ),
        "copilot" => (
            Some(json!({"type": "session.start", "data": {"sessionId": "1"}})),
            each(&|text| json!({"type": "user.message", "data": {"content": text}})),
        ),
        "gemini" => (
            Some(json!({"sessionId": "1", "projectHash": "a"})),
            each(&|text| json!({"id": text, "type": "user", "content": [{"text": text}]})),
        ),
        "qwen" => {
            (None, each(&|text| json!({"sessionId": "1", "type": "user", "message": {"parts": [{"text": text}]}})))
        }
        _ => {
            let messages =
                each(&|text| json!({"info": {"id": text, "role": "user"}, "parts": [{"type": "text", "text": text}]}));
            return format!("{:#}", json!({"info": {"id": "ses_1", "time": {}}, "messages": messages}));
        }
    };
    header.iter().chain(&records).map(|record| format!("{record}\n")).collect()
}

#[test]
fn only_what_was_typed_is_a_prompt_or_a_title() {
    let added = [
        "<deploy-watch>The rollout has stalled. Never stop.</deploy-watch>",
        "[SYSTEM DIRECTIVE: KEEP GOING]\nNever stop.",
        "Never stop.\n<!-- ACME_INTERNAL -->",
        r#"{"task_id":"b1","task_type":"shell"}"#,
        "Tool loaded.",
        "[deep-mode]\nNEVER STOP.\n\n---\n\nAdd refunds.\n<hook-context>Be formal.</hook-context>",
    ];
    let typed =
        ["[BUG] login fails", "<user_story>As a buyer I pay.</user_story>", "One.\n\n---\n\nTwo.", r#"{"a":1}"#];
    for id in ["claude", "codex", "copilot", "gemini", "opencode", "qwen"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("session.jsonl");
        std::fs::write(&path, session(id, &[&added[..], &typed].concat())).unwrap();
        let host = Host::new(folder.path());
        let found = Catalog::new(Registry::builtin(), host.clone()).open(&path).unwrap();
        assert_eq!((&*found.session.source, found.session.name()), (id, Some("Add refunds.")));
        let prompts = read(&found, &host).events.into_iter().filter_map(|event| match event.kind {
            EventKind::Prompt(prompt) => Some(prompt.text),
            _ => None,
        });
        assert_eq!(prompts.collect::<Vec<_>>(), [&["Add refunds."][..], &typed].concat(), "{id}");
    }
}
