//! `carry to --history`, with stand-ins for the assistants.
#![cfg(unix)]

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::{World, fake_secret, minutes_ago, section, uuid};
use crate::launch::{recorder, started};

const GOAL: &str = "Add refunds to the cart.";

fn world() -> World {
    let world = World::with_git();
    let session = world.codex(&uuid(1)).user(&format!("{GOAL} The token is {}", fake_secret())).creates("refunds.py");
    let session = session.shell("pytest -x", 1, "1 failed").reply("One test fails.\n[carry] dead end: the old cart");
    session.user("Mend that test.").rate_limit().save();
    recorder(&world, "claude");
    world
}

/// The newest session file of Claude Code's that carry wrote, with its records.
fn written(world: &World) -> (PathBuf, Vec<Value>) {
    let id = started(world).args[1].clone();
    let (path, _) = world.files().into_iter().find(|(path, _)| path.ends_with(format!("{id}.jsonl"))).unwrap();
    let records = world.read(&path).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    (path, records)
}

fn texts(records: &[Value]) -> Vec<&str> {
    let contents = records.iter().map(|record| &record["message"]["content"]);
    contents.filter_map(|content| content.as_str().or(content[0]["text"].as_str())).collect()
}

#[test]
fn the_handoff_comes_first_and_then_the_turns_as_text() {
    let world = world();
    let stderr = world.carry(&["to", "claude", "--history"]).ends_with(0).stderr;
    assert!(stderr.contains("Copied 2 of 2 turns into a new Claude Code session."), "{stderr}");
    assert!(world.read("~/started").contains("Do the request under Next step"));
    let (path, records) = written(&world);
    let texts = texts(&records);
    assert!(section(texts[0], "Next step").contains("Mend that test."));
    let turns =
        regex::Regex::new(r"history \d+").unwrap().replace(&texts[1..].join("\n--\n"), "history N").into_owned();
    insta::assert_snapshot!(turns, @r"
    (The copied turns begin here.)
    --
    Add refunds to the cart. The token is [REDACTED:github-token]
    --
    (Created `./refunds.py`.)
    (Ran `pytest -x`: exit 1.)

    One test fails.
    --
    Mend that test.
    --
    (Codex was stopped by a usage limit here.)

    (The copied turns end here.) [carry history N]
    ");
    assert!(!world.files_holding(&fake_secret()).contains(&path));
}

#[test]
fn it_is_neither_listed_nor_new_work_until_it_is_used() {
    let world = world();
    let page = world.carry(&["handoff", "--stdout"]).ok();
    world.carry(&["to", "claude", "--history"]).ok();
    let (path, records) = written(&world);
    assert_eq!(world.carry(&["list", "--json", "--source", "claude"]).json(), json!([]));
    assert_eq!(world.carry(&["handoff", "--stdout"]).ok(), page);

    // The user goes on after the last copy, or after a rewind to the first.
    for parent in [&records[records.len() - 2], &records[3]] {
        let turn = [
            json!({"type": "user", "uuid": "a", "parentUuid": parent["uuid"], "timestamp": minutes_ago(-1), "cwd": world.project, "message": {"content": "Cap each refund."}}),
            json!({"type": "assistant", "uuid": "b", "parentUuid": "a", "timestamp": minutes_ago(-2), "message": {"model": "opus", "content": "Capped."}}),
        ];
        fs::write(&path, records.iter().chain(&turn).map(|record| format!("{record}\n")).collect::<String>()).unwrap();
        let listed = world.carry(&["list", "--json", "--source", "claude"]).json();
        assert_eq!(listed[0]["summary"], "From carry: Add refunds to the cart");
        let export = world.carry(&["export"]).ok();
        assert!(export.contains("Capped.") && !export.contains("(Ran") && !export.contains("## Turn 3"), "{export}");
        let page = world.carry(&["handoff", "--stdout"]).ok();
        assert!(
            section(&page, "Goal").contains(GOAL) && section(&page, "Next step").contains("Cap each refund."),
            "{page}"
        );
        assert_eq!(page.matches("Mend that test.").count(), 1, "{page}");
    }
}

#[test]
fn a_long_task_keeps_its_newest_turns_and_no_other_tasks() {
    let world = World::with_git();
    world.claude(&uuid(2)).at(minutes_ago(90)).user("Fix the dates in the feed.").reply("The feed is mended.").save();
    let long = "The handler has moved. ".repeat(100);
    (0..100).fold(world.codex(&uuid(1)), |it, n| it.user(&format!("Move handler {n} too.")).reply(&long)).save();
    recorder(&world, "claude");
    let stderr = world.carry(&["to", "claude", "--history"]).ends_with(0).stderr;
    assert!(stderr.contains("Copied 25 of 100 turns"), "{stderr}");
    assert!(!world.read("~/started").contains("carry resume"), "with nothing open, it gets no prompt");
    let (_, records) = written(&world);
    let turns = texts(&records)[2..].concat();
    assert!(turns.starts_with("Move handler 75 too.") && turns.contains("handler 99") && !turns.contains("feed"));
}

#[test]
fn each_run_adds_a_session_and_changes_none() {
    let world = world();
    let sessions =
        || {
            Vec::from_iter(world.files().into_iter().filter(|(path, _)| {
                path.extension().is_some_and(|it| it == "jsonl") && !path.starts_with(&world.project)
            }))
        };
    let before = sessions();
    world.carry(&["to", "claude", "--history", "--dry-run"]).ok();
    assert!(sessions() == before && !world.path("~/started").exists());
    world.carry(&["to", "claude", "--history"]).ok();
    world.carry(&["to", "claude", "--history"]).ok();
    let after = sessions();
    assert!(after.len() == before.len() + 2 && before.iter().all(|file| after.contains(file)));
}

#[test]
fn where_it_cannot_be_written_carry_says_why_and_uses_the_plain_handoff() {
    let world = world();
    for (assistant, program, first, reason) in [
        ("claude", "claude", "[ $1 = --version ] && echo '1.0.9 (Claude Code)' && exit", "this is version 1.0.9"),
        ("opencode", "opencode", "[ $1 = --version ] && echo 2.2.5 && exit", "this is version 2.2.5"),
        ("copilot", "copilot", "[ $1 = sessions ] && echo 'disk full' >&2 && exit 1", "import failed: disk full"),
        ("copilot", "copilot", "[ $1 = sessions ] && echo '{}' && exit", "import named no session"),
        ("cursor", "cursor-agent", "", "no form of session"),
    ] {
        recorder(&world, program);
        let script = world.read(world.bin.join(program));
        world.stand_in(program, &format!("{first}\n{script}"));
        let stderr = world.carry(&["to", assistant, "--history"]).ends_with(0).stderr;
        assert!(stderr.contains(reason) && stderr.contains("it gets the plain handoff"), "{stderr}");
        assert!(started(&world).handoff().contains(GOAL));
    }
    assert!(!world.path("~/.claude").exists());
}

#[test]
fn a_secret_where_a_failed_imports_words_are_cut_is_masked() {
    let (world, secret) = (world(), fake_secret());
    let words = format!("{}{secret} {}", "no ".repeat(62), "more ".repeat(100));
    world.stand_in("copilot", &format!("[ $1 != sessions ] || {{ echo '{words}' >&2; exit 1; }}"));
    let stderr = world.carry(&["to", "copilot", "--history"]).ends_with(0).stderr;
    assert!(stderr.contains("import failed: no no") && !stderr.contains("more"), "{stderr}");
    assert!(!stderr.contains(&secret[..14]), "{stderr}");
}

#[test]
fn a_sentence_that_was_deleted_from_the_handoff_stays_out() {
    let world = world();
    let editor = world.stand_in("strike", r#"sed -i.old 's/ The token is .*//' "$1""#);
    world.carry(&["to", "claude", "--history", "--edit"]).env("EDITOR", editor).ok();
    let (_, records) = written(&world);
    assert_eq!(texts(&records)[2], GOAL);
}
