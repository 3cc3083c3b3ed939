//! The JSON that scripts and frontends rely on. A field may be added to these snapshots, and none changed or removed.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value;

use crate::harness::{World, minutes_ago, uuid};

fn world() -> World {
    let world = World::with_git();
    let session =
        world.codex(&uuid(1)).at(minutes_ago(90)).user("Add refunds to the cart. Always use Decimal for money.");
    let usage = serde_json::json!({"last_token_usage": {"total_tokens": 50_000}, "model_context_window": 200_000});
    let usage = serde_json::json!({"type": "event_msg", "payload": {"type": "token_count", "info": usage}});
    session.creates("refund.py").record(usage).reply("Refunds work.").user("Now write the tests.").rate_limit().save();
    world
}

/// Each field as `path: type`, having checked that the docs name it.
pub(crate) fn shape(path: &str, value: &Value) -> BTreeSet<String> {
    let kind = match value {
        // Their keys are those of docs/settings.md.
        Value::Object(_) if path.ends_with(".settings") => "object",
        Value::Object(fields) if !fields.is_empty() => {
            let is_documented = |name| include_str!("../../docs/json.md").contains(&format!("`{name}`"));
            for name in fields.keys() {
                assert!(is_documented(name), "docs/json.md lacks {path}.{name}");
            }
            return fields.iter().flat_map(|(name, value)| shape(&format!("{path}.{name}"), value)).collect();
        }
        Value::Array(items) if !items.is_empty() => {
            return items.iter().flat_map(|item| shape(&format!("{path}[]"), item)).collect();
        }
        Value::Object(_) => "object",
        Value::Array(_) => "array",
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    [format!("{path}: {kind}\n")].into()
}

#[test]
fn values_are_kept() {
    let world = world();
    let varying = Regex::new(r##""(markdown|bytes)": .*[^,\n]|"(id)": "[0-9a-f]{4,16}""##).unwrap();
    for command in ["handoff", "show", "status", "log", "list", "decisions"] {
        let json = world.stable(&world.carry(&[command, "--json"]).ok());
        insta::assert_snapshot!(command, varying.replace_all(&json, r#""$1$2": …"#));
    }
}

#[test]
fn every_report_keeps_its_fields_and_the_docs_name_them() {
    let world = world();
    let commands = "handoff, compact-all, show, activate, sync, status, log, list, scan, rebuild, decide SQLite, decisions, rules, \
        to clipboard --dry-run, prompt codex, recall refunds, recall --turn 1, why HEAD, export, install codex --dry-run, \
        watch --exit-with-stdin, doctor, import .carry/handoff.md, scrub, forget 00000001";
    let mut shapes = String::new();
    for command in commands.split(", ") {
        let args: Vec<_> = command.split(' ').chain(["--json"]).collect();
        let stdout = world.carry(&args).stdin(if command == "scrub" { "Decimal" } else { "" }).ok();
        let first = serde_json::Deserializer::from_str(&stdout).into_iter().next().unwrap().unwrap();
        shapes += &format!("$ carry {command}\n{}\n", String::from_iter(shape("", &first)));
    }
    insta::assert_snapshot!("shapes", shapes);
}

#[test]
fn the_answer_of_why_keeps_its_fields() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).user("Add a fee.").reply("Two euros?").user("yes");
    session.shell("echo 'FEE = 2' > fee.py", 0, "").reply("Added.").save();
    world.write("fee.py", "FEE = 2\n");
    insta::assert_snapshot!(
        "why_shape",
        String::from_iter(shape("", &world.carry(&["why", "fee.py:1", "--json"]).json()))
    );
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
