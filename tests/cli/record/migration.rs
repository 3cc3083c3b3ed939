//! Stores that earlier releases wrote. Users have such stores, so the fixtures never change.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use serde_json::Value;

use super::assert_says;
use crate::harness::{World, fixture};

fn with_store(name: &str) -> World {
    let world = World::with_git();
    world.copy_fixture(name, ".git/carry");
    world
}

/// All that the commands which only read can tell of a store.
fn readings(world: &World) -> Vec<String> {
    let commands: [&[&str]; 5] =
        [&["show"], &["show", "--branch", "fix/VAT"], &["decisions", "--json"], &["recall", "listening"], &["log"]];
    let read = |command| {
        let output = world.carry(command).ends_with(0);
        assert_eq!(output.stderr, "");
        let lines = output.stdout.lines().filter(|line| !line.contains("Last commit") && !line.contains("revision="));
        world.stable(&Vec::from_iter(lines).join("\n"))
    };
    commands.map(read).to_vec()
}

#[test]
fn a_store_of_format_1_opens_whole_and_can_be_added_to() {
    let world = with_store("store-1");
    let says = |command: &[&str], present: &[&str], absent: &[&str]| {
        let output = world.carry(command).ends_with(0);
        assert_eq!(output.stderr, "");
        assert_says(&output.stdout, present, absent);
    };
    let rules = ["Never use floats.", "Keep functions short.", "Rates come from a file"];
    let main = ["Add refunds.", "A cart that adds up.", "`./cart.py`", "`npm test`", "Round tax", "Ask sales"];
    says(&["show"], &[&rules[..], &main].concat(), &["Ship it", "Never page."]);
    says(&["show", "--branch", "fix/VAT"], &["Add tax.", "Conflicts: `./tax.py`", "Add paging"], &["Half done."]);
    says(&["log"], &["claude-add-totals--cart.md", "claude-tax--add-tax.md"], &[]);
    says(&["decisions"], &["(not in force) Use one table", "Rewound: Never page.", "Cursors, not offsets"], &[]);
    says(&["recall", "listening"], &["make dev"], &[]);

    let revision = fs::read_dir(world.path(".git/carry/revisions")).unwrap().next().unwrap().unwrap().path();
    let revision: serde_json::Value = serde_json::from_str(&world.read(revision)).unwrap();
    world.write(".carry/handoff.md", revision["markdown"].as_str().unwrap());
    world.edit("- Keep functions short.", "- Keep names plain.");
    world.work(1, 0, "main", "Fix the footer.");
    says(&["show"], &["Never use floats.", "Keep names plain."], &["functions short"]);
}

#[test]
fn every_entry_keeps_its_id_and_its_words() {
    let world = with_store("store-1");
    world.carry(&["sync"]).ok();
    assert_eq!(world.read(".git/carry/version"), "2\n");
    let log = world.carry(&["decisions", "--json"]).json();
    for line in fs::read_to_string(fixture("store-1/decisions.jsonl")).unwrap().lines() {
        let old: Value = serde_json::from_str(line).unwrap();
        let new = log.as_array().unwrap().iter().find(|entry| entry["id"] == old["id"]).expect(line);
        for field in ["kind", "text", "time", "session", "turn", "reverts"] {
            assert_eq!(new[field], old[field], "{line}");
        }
    }
    assert_says(&world.show(), &["task=10a06921"], &[]);
    world.carry(&["decide", "--revert", "43ae2fa3"]).ok();
    assert_says(crate::harness::section(&world.show(), "Rules"), &["Keep functions short."], &["floats"]);
}

#[test]
fn detected_rules_that_do_not_plainly_last_become_suggestions() {
    let world = with_store("store-1");
    world.work(1, 0, "main", "Fix the footer.");
    let listed = world.carry(&["rules"]).ok();
    let (in_force, suggested) = listed.split_once("\n\nSuggested").unwrap();
    assert_says(in_force, &["Never use floats.", "Keep functions short.", "Keep the API stable."], &["magic"]);
    assert_says(suggested, &["Avoid magic numbers.", "Don't commit yet."], &["Never page."]);
}

#[test]
fn reading_changes_nothing_and_migrating_changes_no_reading() {
    let world = with_store("store-1");
    let before = readings(&world);
    assert_eq!(world.read(".git/carry/version").trim(), "1");
    world.carry(&["sync"]).ok();
    assert_eq!(readings(&world), before);
    for old in ["ledger.json", "decisions.jsonl", "digests", "branches/main/state.json"] {
        assert!(!world.path(".git/carry").join(old).exists(), "{old}");
    }
}

#[test]
fn a_store_of_format_2_opens_whole() {
    assert_eq!(readings(&with_store("store-2")), readings(&with_store("store-1")));
}

/// A kill leaves some of the new files beside all of the old ones or, once the version has changed, the other way round.
#[test]
fn a_migration_that_stopped_after_any_file_is_finished_by_the_next_writer() {
    let done = with_store("store-1");
    let wanted = readings(&done);
    let old = store_files(&done);
    done.carry(&["sync"]).ok();
    let new = store_files(&done);
    let is_in = |files: &[(String, Vec<u8>)], name: &str| files.iter().any(|(other, _)| other == name);
    let written: Vec<_> = new.iter().filter(|(name, _)| name != "version" && !is_in(&old, name)).collect();
    let removed: Vec<_> = old.iter().filter(|(name, _)| !is_in(&new, name)).collect();
    assert!(written.len() > 5 && removed.len() > 5);

    let before_version = (1..=written.len()).step_by(2).map(|count| (&old, &written[..count]));
    let after_version = (0..removed.len()).step_by(2).map(|count| (&new, &removed[count..]));
    for (whole, beside) in before_version.chain(after_version) {
        let world = World::with_git();
        for (name, bytes) in whole.iter().chain(beside.iter().copied()) {
            world.write(Path::new(".git/carry").join(name), bytes);
        }
        assert_eq!(readings(&world), wanted);
        world.carry(&["sync"]).ok();
        assert_eq!(world.carry(&["decisions", "--json"]).ok(), done.carry(&["decisions", "--json"]).ok());
    }
}

#[test]
fn a_migration_that_is_killed_loses_nothing() {
    let done = with_store("store-1");
    let started = Instant::now();
    done.carry(&["sync"]).ok();
    let lifetime = started.elapsed();
    let wanted = readings(&done);
    for tenth in 2..10 {
        let world = with_store("store-1");
        let mut child = world.carry(&["sync"]).command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(lifetime * tenth / 10);
        child.kill().unwrap();
        child.wait().unwrap();
        world.carry(&["sync"]).ok();
        assert_eq!(readings(&world), wanted);
    }
}

/// Each file of the store, by its path there.
fn store_files(world: &World) -> Vec<(String, Vec<u8>)> {
    let store = world.path(".git/carry");
    let name = |path: &Path| Some(path.strip_prefix(&store).ok()?.to_str()?.to_owned());
    world.files().into_iter().filter_map(|(path, bytes)| Some((name(&path)?, bytes))).collect()
}
