//! `handoff` and `compact-all`: which session is meant, where the result goes, and bad input.

use std::path::PathBuf;

use serde_json::json;

use crate::harness::{SessionBuilder, World, fake_secret, minutes_ago, section, uuid};

fn goal(world: &World, args: &[&str]) -> String {
    section(&world.carry(&[&["handoff", "--stdout"], args].concat()).ok(), "Goal").trim().to_owned()
}

/// A session with two requests, so that its goal stands apart from its next step.
fn task(session: SessionBuilder<'_>, goal: &str) -> String {
    let session = session.user(goal).reply("The first part is done.").user("Now write its tests.").rate_limit();
    session.save().to_str().unwrap().to_owned()
}

#[test]
fn the_path_of_a_redacted_handoff_is_printed() {
    let world = World::with_git();
    let prompt = format!("Add refunds to the cart. The token is {}", fake_secret());
    let session = task(world.claude(&uuid(1)), &prompt);
    let path = world.carry(&["handoff"]).ok();
    assert_eq!(path.trim_end(), world.project.join(".carry").join("handoff.md").to_str().unwrap());
    assert!(section(&world.read(path.trim_end()), "Next step").contains("Now write its tests."));
    assert_eq!(world.carry(&["show"]).ok(), world.read(path.trim_end()));
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    assert_eq!(world.files_holding(&fake_secret()), [std::path::PathBuf::from(session)]);
}

#[test]
fn a_session_with_no_turns_is_said_to_have_none() {
    let world = World::with_git();
    world.write("empty.jsonl", "{\"type\":\"session_meta\",\"payload\":{\"id\":\"1\"}}\n");
    let said = world.carry(&["handoff", "empty.jsonl", "--stdout"]).fails(1);
    assert!(said.contains("the session has no turns") && !said.contains("`carry handoff`"), "{said}");
}

#[test]
fn stdout_writes_nothing_also_for_another_machines_file() {
    let world = World::with_git();
    task(world.claude(&uuid(1)), "Add refunds to the cart.");
    let foreign = task(world.codex(&uuid(2)).cwd("/home/ann/blog"), "Fix the dates in the feed.");
    std::fs::rename(foreign, world.path("copy")).unwrap();
    let before = world.files();
    assert_eq!(goal(&world, &[]), "> Add refunds to the cart.");
    assert_eq!(goal(&world, &["copy"]), "> Fix the dates in the feed.");
    assert!(!world.carry(&["handoff", "copy", "--stdout"]).ok().contains("Start the shop"));
    assert!(world.carry(&["handoff", "--stdout", "--json"]).json()["path"].is_null());
    assert!(world.files() == before);
}

#[test]
fn the_default_is_this_folders_newest_with_headless_last_or_the_caller() {
    let world = World::with_git();
    task(world.claude(&uuid(1)).headless().at(minutes_ago(5)), "Lint the files in a script.");
    task(world.claude(&uuid(2)).cwd("~/blog").at(minutes_ago(4)), "Fix the dates in the feed.");
    assert_eq!(goal(&world, &[]), "> Lint the files in a script.");
    task(world.claude(&uuid(3)).at(minutes_ago(50)), "Add discount codes to the cart.");
    task(world.codex(&uuid(4)).cwd("src").at(minutes_ago(40)), "Add refunds to the cart.");
    assert_eq!(goal(&world, &[]), "> Add discount codes to the cart.");
    task(world.codex(&uuid(5)).at(minutes_ago(30)), "Add vouchers to the cart.");
    assert_eq!(goal(&world, &[]), "> Add vouchers to the cart.");
    let called_by = |number| {
        let handoff =
            world.carry(&["handoff", "--stdout", "--json"]).env("CLAUDE_CODE_SESSION_ID", uuid(number)).json();
        handoff["session"]["id"].as_str().unwrap().to_owned()
    };
    assert_eq!([called_by(3), called_by(2)], [uuid(3), uuid(5)]);
}

#[test]
fn a_session_is_named_by_id_prefix_or_file() {
    let world = World::with_git();
    let file = task(world.claude(&uuid(11)), "Add discount codes to the cart.");
    task(world.codex(&uuid(12)), "Add refunds to the cart.");
    for name in [&uuid(11), "00000011", "claude:0", &file] {
        assert_eq!(goal(&world, &[name]), "> Add discount codes to the cart.");
    }
    let ambiguous = world.carry(&["handoff", "0000001"]).fails(1);
    assert!(
        ambiguous.contains("matches 2 sessions") && ambiguous.contains(&format!("codex:{}", uuid(12))),
        "{ambiguous}"
    );
    for unknown in ["ffff", ""] {
        assert!(world.carry(&["handoff", unknown]).fails(1).contains("no session has an id that starts with"));
    }
}

#[test]
fn another_projects_session_is_saved_there_under_its_settings() {
    let world = World::with_git();
    world.write("~/blog/.carry.toml", "redact.extra_patterns = ['falcon']");
    task(world.claude(&uuid(1)).cwd("~/blog"), "Fix the dates in the falcon feed.");
    task(world.claude(&uuid(2)).cwd("~/gone"), "Upgrade the parser to version two.");
    world.carry(&["handoff", "00000001"]).ok();
    assert!(section(&world.read("~/blog/.carry/handoff.md"), "Goal").contains("Fix the dates in the [REDACTED"));
    let path = world.carry(&["handoff", "00000002"]).ok();
    assert!(world.read(path.trim_end()).contains("Upgrade the parser"));
    assert!(!world.path("~/gone").exists() && !world.path(".carry").exists());
    assert!(world.carry(&["handoff", "00000001", "00000002"]).fails(2).contains("different projects"));
    assert!(world.carry(&["show", "--cwd", "../blog"]).ok().contains("Fix the dates"));
    assert!(world.carry(&["--cwd", "../gone", "show"]).fails(2).contains("--cwd ../gone"));
}

#[test]
fn a_file_that_is_no_session_gets_its_cause() {
    let world = World::new();
    world.write("empty.jsonl", "");
    world.write("notes.jsonl", "{\"hello\": 1}\n");
    world.write("picture", b"\x89PNG\r\n\x1a\n\0\0");
    for (file, cause) in [
        ("empty.jsonl", "empty.jsonl is empty"),
        ("notes.jsonl", "notes.jsonl is not a session in any format"),
        ("picture", "picture is not a session in any format"),
        ("missing.jsonl", "(os error 2)"),
    ] {
        let stderr = world.carry(&["handoff", file]).fails(1);
        assert!(stderr.contains(cause) && stderr.contains(file), "{stderr}");
    }
}

#[test]
fn damage_is_counted_and_a_file_without_turns_is_warned_of() {
    let world = World::new();
    let text = world.read(task(world.claude(&uuid(1)), "Add refunds to the cart."));
    world.write(
        "saved.jsonl",
        format!("\u{feff}{}", text.replacen('\n', "\n{\"type\":\"us\n", 1).replace('\n', "\r\n")),
    );
    assert_eq!(goal(&world, &["saved.jsonl"]), "> Add refunds to the cart.");
    assert!(section(&world.carry(&["handoff", "--stdout", "saved.jsonl"]).ok(), "Session notes").contains("1 damaged"));

    let future = world.codex(&uuid(2)).record(serde_json::json!({"type": "utterance", "payload": {}})).save();
    let stderr = world.carry(&["handoff", "--stdout", future.to_str().unwrap()]).output().stderr;
    assert!(stderr.contains("no turns") && stderr.contains("format"), "{stderr}");
}

#[test]
fn with_no_session_carry_says_where_it_looked() {
    let world = World::new();
    world.write("~/.claude/projects/.keep", "");
    for command in ["handoff", "compact-all"] {
        let stderr = world.stable(&world.carry(&[command]).env("CODEX_HOME", world.path("~/elsewhere")).fails(1));
        assert!(stderr.contains("/home/dev/.claude") && stderr.contains("/home/dev/elsewhere"), "{stderr}");
        assert!(!stderr.contains(".gemini"), "{stderr}");
    }
    task(world.claude(&uuid(1)).cwd("~/blog"), "Fix the dates in the feed.");
    assert!(world.carry(&["handoff"]).fails(1).contains("the 1 session of other projects"));
    assert!(world.carry(&["show"]).fails(1).contains("`carry handoff` makes one"));
}

#[test]
fn a_brief_and_a_next_step_need_no_session() {
    let world = World::with_git();
    let brief = "\u{feff}## Status\r\nRefunds work.\r\n\r\n## Pending\r\n- [ ] Round to cents\r\n";
    world.carry(&["handoff", "--brief", "-", "--next", "Ship the refunds"]).stdin(brief).ok();
    let handoff = world.read(".carry/handoff.md");
    for (heading, text) in
        [("Status", "Refunds work."), ("Pending", "Round to cents"), ("Next step", "Ship the refunds")]
    {
        assert!(section(&handoff, heading).contains(text), "{handoff}");
    }
    assert!(world.carry(&["handoff", "--brief", "-"]).stdin(" \n").fails(1).contains("stdin: it is empty"));
    assert!(world.carry(&["handoff", "--brief", "-"]).stdin(*b"caf\xe9").fails(1).contains("UTF-8"));
    assert!(world.carry(&["handoff", "--next", " "]).fails(2).contains("blank"));
    assert_eq!(world.read(".carry/handoff.md"), handoff);
}

#[test]
fn compact_all_covers_the_recent_sessions_of_every_assistant() {
    let world = World::with_git();
    task(world.claude(&uuid(1)).at(minutes_ago(20 * 24 * 60 - 60)), "Upgrade the parser to version two.");
    assert!(world.carry(&["compact-all"]).fails(1).contains("its last was 19d ago"));
    task(world.claude(&uuid(2)).at(minutes_ago(50)), "Add discount codes to the cart.");
    task(world.codex(&uuid(3)).at(minutes_ago(40)), "Translate the invoices into French.");
    task(world.codex(&uuid(4)).cwd("~/blog"), "Fix the dates in the feed.");
    let mentions = |args: &[&str]| {
        let handoff = world.carry(&[args, &["--stdout"]].concat()).ok();
        ["parser", "discount", "invoices", "feed"].map(|word| handoff.contains(word))
    };
    assert_eq!(mentions(&["compact-all"]), [false, true, true, false]);
    assert_eq!(mentions(&["compact-all", "--since", "3w"]), [true, true, true, false]);
    let joined = world.carry(&["handoff", "00000001", "00000003", "--stdout"]).ok();
    let (own, others) = joined.split_once("## Other tasks").unwrap();
    assert!(own.contains("parser") && own.contains("invoices") && !own.contains("discount"), "{joined}");
    assert!(others.contains("discount"), "{joined}");
    assert!(world.carry(&["compact-all", "--since", "7"]).fails(2).contains("such as 90m"));
}

#[test]
fn a_turn_that_the_client_compacted_by_itself_is_unfinished() {
    let world = World::with_git();
    let next_step = |file: PathBuf| {
        let page = world.carry(&["handoff", file.to_str().unwrap(), "--stdout"]).ok();
        section(&page, "Next step").split(' ').next().unwrap().to_owned()
    };
    for (trigger, expected) in [("auto", "Unfinished"), ("manual", "Done:")] {
        let boundary =
            json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"trigger": trigger}});
        let session = world.claude(&uuid(1)).user("Move the tables.").reply("Two are moved.");
        assert_eq!(next_step(session.record(boundary).save()), expected, "{trigger}");
    }
    let started = json!({"type": "event_msg", "payload": {"type": "task_started"}});
    let codex = world.codex(&uuid(2)).record(started).user("Move the tables.");
    let said = json!({"type": "event_msg", "payload": {"type": "agent_message", "message": "Two are moved."}});
    let compacted = json!({"type": "compacted", "payload": {"message": ""}});
    assert_eq!(next_step(codex.record(said).record(compacted).save()), "Unfinished");
}

#[test]
fn an_edit_that_was_put_back_is_a_dead_end_in_either_form() {
    let world = World::with_git();
    let edit = |session, id: &str, old: &str, new: &str| {
        let input = json!({"file_path": "db.py", "old_string": old, "new_string": new});
        let call = json!([{"type": "tool_use", "id": id, "name": "Edit", "input": input}]);
        let result = json!([{"type": "tool_result", "tool_use_id": id, "content": "ok"}]);
        let session = SessionBuilder::record(session, json!({"type": "assistant", "message": {"content": call}}));
        session.record(json!({"type": "user", "message": {"content": result}}))
    };
    let patch = |session, id: &str, old: &str, new: &str| {
        let input = format!("*** Begin Patch\n*** Update File: db.py\n@@\n-{old}\n+{new}\n*** End Patch");
        let call = json!({"type": "custom_tool_call", "name": "apply_patch", "input": input, "call_id": id});
        let output = json!({"output": "Success.", "metadata": {"exit_code": 0}}).to_string();
        let result = json!({"type": "custom_tool_call_output", "call_id": id, "output": output});
        let session = SessionBuilder::record(session, json!({"type": "response_item", "payload": call}));
        session.record(json!({"type": "response_item", "payload": result}))
    };
    let claude = edit(edit(world.claude(&uuid(1)).user("Tune the pool."), "a", "5", "50"), "b", "50", "5");
    let codex = patch(patch(world.codex(&uuid(2)).user("Tune the pool."), "a", "5", "50"), "b", "50", "5");
    for file in [claude.save(), codex.save()] {
        let page = world.carry(&["handoff", file.to_str().unwrap(), "--stdout"]).ok();
        assert!(section(&page, "Gotchas").starts_with("- Undone in `./db.py`."), "{page}");
    }
}
