//! `carry scrub`

use std::fs;

use super::{PASSWORD_END, assert_says, password, with_word_everywhere};
use crate::harness::{World, minutes_ago, uuid};

#[test]
fn a_secret_leaves_every_project_and_stays_out() {
    let world = with_word_everywhere(&password());
    let in_force = world.in_force();
    for folder in ["~/blog", "~/gone"] {
        world.write(format!("{folder}/post.md"), "");
        world.carry(&["decide", &format!("Publish with {}.", password())]).cwd(world.path(folder)).ok();
    }
    fs::remove_dir_all(world.path("~/gone")).unwrap();
    world.write("~/blog/.carry.toml", "budget = ");

    let output = world.carry(&["scrub"]).cwd(&world.bin).stdin(password()).ends_with(0);
    let said = output.stdout.to_lowercase();
    assert_says(
        &said,
        &["erased the secret from", "own session files", "replace the secret"],
        &["still hold it", "tr0ut"],
    );
    assert_says(&output.stderr, &[], &["warning", PASSWORD_END]);
    world.assert_erased(PASSWORD_END);
    assert_eq!(fs::read_dir(&world.bin).unwrap().count(), 0);

    let masked = Vec::from_iter(in_force.iter().map(|text| text.replace(&password(), "[REDACTED:secret]")));
    world.claude(&uuid(3)).at(minutes_ago(1)).user(&format!("Retry {} now.", password().to_uppercase())).save();
    for folder in ["~/shop", "~/side"] {
        for command in ["handoff", "export", "list", "log"] {
            let output = world.carry(&[command]).cwd(world.path(folder)).ends_with(0);
            assert_says(&output.stdout.to_lowercase(), &[], &["tr0ut"]);
            assert_says(&output.stderr, &[], &["warning", "An edit"]);
        }
    }
    assert_eq!(world.in_force(), masked);
    world.assert_erased(PASSWORD_END);
}

#[test]
fn it_names_what_it_changed_and_what_it_could_not() {
    let world = World::with_git();
    world.git_at(minutes_ago(100), &["checkout", "-qb", "try-swordfish"]);
    world.work(1, 90, "try-swordfish", "Deploy the swordfish build.");
    let said = world.carry(&["scrub"]).stdin("swordfish\n").ok();
    let names = regex::Regex::new(r"[0-9a-f]{12}\.json").unwrap();
    insta::assert_snapshot!("scrub", names.replace_all(&world.stable(&said), "ID.json"));

    let again = world.carry(&["scrub", "--json"]).stdin("swordfish\n").json();
    assert_eq!(again["changed"], serde_json::json!([]));
    assert_says(&again["remaining"].to_string(), &["facts.jsonl"], &["swordfish"]);
}

#[test]
fn each_line_is_a_secret_however_it_was_saved_or_copied() {
    let lines = format!("\u{feff}  swordfish \r\n\r\n\"blue marlin\"\r\nDB_PASSWORD={}\r\n", password());
    for input in [lines.encode_utf16().flat_map(u16::to_le_bytes).collect(), lines.into_bytes()] {
        let world = World::new();
        world.carry(&["decide", &format!("Sell swordfish, blue marlin and {} today.", password())]).ok();
        assert_says(&world.carry(&["scrub"]).stdin(input).ok(), &["Erased the 3 secrets from"], &[]);
        assert_eq!(world.in_force(), ["Sell [REDACTED:secret], [REDACTED:secret] and [REDACTED:secret] today."]);
    }
}

#[test]
fn the_rules_for_all_projects_are_swept_where_there_is_no_project() {
    let world = World::with_git();
    world.carry(&["rules", "add", "--global", "Never say swordfish aloud."]).ok();
    fs::remove_dir_all(&world.project).unwrap();
    world.carry(&["scrub"]).cwd(&world.home).stdin("swordfish").ok();
    world.assert_erased("swordfish");
    assert_says(&world.carry(&["rules"]).cwd(&world.home).ok(), &["Never say [REDACTED:secret] aloud."], &[]);
}

#[test]
fn a_project_that_cannot_be_swept_is_a_failure_that_stops_no_other() {
    let world = World::with_git();
    world.write("~/blog/post.md", "");
    for folder in ["~/shop", "~/blog"] {
        world.carry(&["decide", "Sell swordfish."]).cwd(world.path(folder)).ok();
    }
    world.write(".git/carry/version", "99\n");
    let output = world.carry(&["scrub"]).stdin("swordfish").ends_with(1);
    assert_says(&output.stderr, &["shop was not swept", "newer than this carry"], &[]);
    assert!(world.kept_with("swordfish").iter().all(|file| file.starts_with(&world.project)));

    world.write(".git/carry/version", "2\n");
    world.carry(&["activate"]).ok();
    world.assert_erased("swordfish");
}

#[test]
fn arguments_and_short_secrets_are_refused_unsaid_and_write_nothing() {
    let world = World::new();
    for args in [&["swordfish"][..], &["--secret=swordfish"], &["--json", "-hswordfish"], &["blue", "swordfish"]] {
        let said = world.carry(&[&["scrub"], args].concat()).fails(2);
        assert_says(&said, &["takes no secret as an argument", "carry scrub <"], &["swordfish"]);
    }
    for input in ["", " \n"] {
        assert_says(&world.carry(&["scrub"]).stdin(input).fails(2), &["no secret was given", "carry scrub <"], &[]);
    }
    for input in ["carp5", "swordfish\ncarp5\n"] {
        let said = world.carry(&["scrub"]).stdin(input).fails(2);
        assert_says(&said, &["nothing was erased", "6 characters", "redact.extra_patterns"], &["carp5", "swordfish"]);
    }
    assert_eq!(world.files(), []);
}
