//! The commands that read and amend what is saved: `status`, `log`, `activate`, `sync`, `decide`, `import`, `forget`.

use std::fs;

use crate::harness::{World, fake_secret, minutes_ago, section, uuid};

fn world_with_handoff() -> World {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).at(minutes_ago(100));
    session.user("Add refunds to the cart. Never touch the falcon folder.").reply("Refunds work.").save();
    world.carry(&["handoff"]).ok();
    world
}

#[test]
fn the_status_line_follows_the_branch_and_says_when_it_is_stale() {
    assert_eq!(World::new().carry(&["status", "--line"]).ok(), "No handoff\n");
    assert_eq!(World::with_git().carry(&["status", "--line"]).ok(), "No handoff · main\n");
    let world = world_with_handoff();
    assert_eq!(world.carry(&["status", "--line"]).ok(), "Handoff · main · 1h ago\n");
    world.codex(&uuid(2)).at(minutes_ago(5)).user("Translate the invoices.").reply("Done.").save();
    assert_eq!(world.carry(&["status", "--line"]).ok(), "Handoff · main · 1h ago · stale\n");
    assert!(world.carry(&["activate"]).ends_with(0).stderr.contains("stale"));
}

#[test]
fn status_and_log_read_well() {
    let world = world_with_handoff();
    insta::assert_snapshot!(world.stable(&(world.carry(&["status"]).ok() + "\n" + &world.carry(&["log"]).ok())));
}

#[test]
fn reading_commands_create_no_store() {
    let world = World::with_git();
    let before = world.files();
    for (command, nothing) in [("log", "[]\n"), ("decisions", "[]\n"), ("list", "[]\n")] {
        assert_eq!(world.carry(&[command, "--json"]).ok(), nothing);
    }
    assert!(world.carry(&["status", "--json"]).json()["handoff"].is_null());
    assert!(world.files() == before);
    assert_eq!(world.carry(&["activate", "--json"]).ok(), "null\n");
}

#[test]
fn sync_copies_to_the_targets_and_names_an_unknown_one() {
    let world = world_with_handoff();
    assert!(world.carry(&["sync"]).ends_with(0).stderr.contains("No targets are set"));
    let stderr = world.carry(&["sync"]).env("CARRY_TARGETS", "claude, kodex,memory").ends_with(0).stderr;
    assert!(stderr.contains("unknown target `kodex`") && stderr.contains("codex"), "{stderr}");
    let written =
        Vec::from_iter(stderr.lines().filter_map(|line| line.strip_prefix("Wrote ")).map(|it| world.path(it)));
    assert_eq!(written, [".claude/handoff.md", "CLAUDE.md", "~/.agent/handoffs/shop.md"].map(|it| world.path(it)));
    let again = world.carry(&["sync"]).env("CARRY_TARGETS", "claude").ends_with(0).stderr;
    assert!(!again.contains("CLAUDE.md"), "{again}");
    assert!(world.read(".claude/handoff.md").contains("Refunds work."));
    assert!(world.read("~/.agent/handoffs/shop.md").starts_with("# handoff: shop"));
}

#[test]
fn a_rule_is_recorded_redacted_and_taken_back() {
    let world = world_with_handoff();
    let rule = world.carry(&["decide", "--rule", "--json", "Deploy", "only", "with", &fake_secret()]).json();
    assert!(section(&world.read(".carry/handoff.md"), "Rules").contains("Deploy only with [REDACTED"));
    assert!(world.files_holding(&fake_secret()).is_empty());
    world.carry(&["decide", "--revert", rule["id"].as_str().unwrap(), "the token is gone"]).ok();
    assert!(!section(&world.read(".carry/handoff.md"), "Rules").contains("Deploy only"));
    let log = world.carry(&["decisions"]).ok();
    assert!(log.contains("(not in force) Deploy only") && log.contains("the token is gone"), "{log}");

    assert!(world.carry(&["decide", "--revert", "zzzz"]).fails(1).contains("zzzz"));
    assert!(world.carry(&["decide", " "]).fails(2).contains("no words"));
    assert_eq!(world.carry(&["decisions"]).ok(), log);
}

#[test]
fn a_handoff_is_imported_from_a_file_stdin_or_a_branch() {
    let page = world_with_handoff().read(".carry/handoff.md");
    let world = World::with_git();
    world.write("theirs.md", format!("\u{feff}{}", page.replace('\n', "\r\n")));
    world.carry(&["import", "theirs.md"]).ok();
    assert!(section(&world.carry(&["show"]).ok(), "Rules").contains("Never touch the falcon folder"));
    world.carry(&["import", "-"]).stdin("# handoff: shop\n\n## Status\nInvoices are half done.\n").ok();
    assert!(section(&world.carry(&["show"]).ok(), "Status").contains("Invoices are half done."));

    world.git(&["switch", "-qc", "side"]);
    world.carry(&["decide", "Round half to even"]).ok();
    world.git(&["switch", "-q", "main"]);
    assert!(!world.carry(&["show"]).ok().contains("Round half to even"));
    assert!(world.carry(&["show", "--branch", "side"]).ok().contains("Round half to even"));
    world.carry(&["import", "--branch", "side"]).ok();
    assert!(world.carry(&["show"]).ok().contains("Round half to even"));

    assert!(world.carry(&["import", "--branch", "nowhere"]).fails(1).contains("nowhere"));
    assert!(world.carry(&["import", "missing.md"]).fails(1).contains("missing.md"));
    world.carry(&["import"]).fails(2);
}

#[test]
fn a_forgotten_session_is_left_only_in_its_assistants_store() {
    let world = world_with_handoff();
    world.codex(&uuid(2)).at(minutes_ago(110)).user("Translate the invoices.").reply("Done.").save();
    world.carry(&["forget", "00000001"]).ok();
    assert_eq!(world.carry(&["handoff", "--json"]).json()["session"]["source"], "codex");
    assert!(world.carry(&["handoff", "00000001"]).fails(1).contains("forgotten"));
    assert!(world.carry(&["list", "--rebuild"]).ok().contains("falcon"));
    let holders = world.files_holding("falcon");
    assert!(matches!(&holders[..], [own] if own.starts_with(world.path("~/.claude"))), "{holders:?}");
}

#[test]
fn a_session_that_its_assistant_deleted_can_still_be_forgotten() {
    let world = world_with_handoff();
    fs::remove_dir_all(world.path("~/.claude")).unwrap();
    assert_eq!(world.carry(&["forget", "0000", "--json"]).json()["id"], uuid(1));
    assert!(world.files_holding("falcon").is_empty());
}
