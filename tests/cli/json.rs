//! The JSON that scripts and frontends rely on. A field may be added to these snapshots, and none changed or removed.

use regex::Regex;

use crate::harness::{World, minutes_ago, uuid};

#[test]
fn shapes_are_kept_and_documented() {
    let world = World::with_git();
    let session =
        world.codex(&uuid(1)).at(minutes_ago(90)).user("Add refunds to the cart. Always use Decimal for money.");
    let usage = serde_json::json!({"last_token_usage": {"total_tokens": 50_000}, "model_context_window": 200_000});
    let usage = serde_json::json!({"type": "event_msg", "payload": {"type": "token_count", "info": usage}});
    session.record(usage).reply("Refunds work.").user("Now write the tests.").rate_limit().save();

    let varying = Regex::new(r##""(markdown|bytes)": .*[^,\n]|"(id)": "[0-9a-f]{4,16}""##).unwrap();
    let docs = include_str!("../../docs/json.md");
    for command in ["handoff", "show", "status", "log", "list", "decisions", "scan"] {
        let json = world.stable(&world.carry(&[command, "--json"]).ok());
        let json = varying.replace_all(&json, r#""$1$2": …"#);
        for field in Regex::new(r#"(?m)^ *"(\w+)":"#).unwrap().captures_iter(&json) {
            assert!(docs.contains(&format!("`{}`", &field[1])), "docs/json.md lacks `{}` of {command}", &field[1]);
        }
        // Where assistants keep their files differs from system to system.
        if command != "scan" {
            insta::assert_snapshot!(command, json);
        }
    }
}

#[test]
fn text_that_a_terminal_would_obey_is_escaped_and_survives() {
    let world = World::new();
    let branch = "a\u{9b}31m\u{202e}b";
    world.claude(&uuid(1)).branch(branch).user("Add refunds.").reply("Done.").save();
    assert!(world.carry(&["list", "--json"]).ok().contains(r"a\u009b31m\u202eb"));
    assert_eq!(world.carry(&["list", "--json"]).json()[0]["branch"], branch);
    assert!(world.carry(&["list"]).ok().contains("a31mb"));
}
