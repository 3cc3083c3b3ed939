use std::fs;

use super::assert_says;
use crate::harness::{World, minutes_ago, uuid};

fn copies(world: &World) -> Vec<String> {
    let files = fs::read_dir(world.path(".git/carry/branches/main/handoffs")).unwrap();
    let mut names: Vec<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_copy_is_replaced_until_its_description_changes() {
    let world = World::with_git();
    let session = world.work(1, 50, "main", "Build the cart page.");
    world.take_in(&session.user("Make it blue.").reply("Blue."));
    assert_eq!(copies(&world), ["claude-build-the-cart-page--build-the-cart-page.md"]);
    world.carry(&["handoff", "--brief", "-"]).stdin("# One two three four five six seven eight nine\nFine.").ok();
    assert_eq!(copies(&world)[1], "claude-build-the-cart-page--one-two-three-four-five-six-seven-eight.md");
}

#[test]
fn odd_titles_neither_collide_nor_escape() {
    let world = World::with_git();
    let long = "long ".repeat(200);
    let titles = ["../../up/../x", "a/b", "A/B", "a.b", "返金", "…", &long, &format!("x {long}")];
    for (number, title) in (1..).zip(titles) {
        let session = world
            .claude(&uuid(number))
            .at(minutes_ago(60 - i64::from(number)))
            .user("Build the cart page.")
            .reply("Built.");
        world.take_in(&session.record(serde_json::json!({"type": "custom-title", "customTitle": title})));
    }
    assert_eq!(copies(&world).len(), titles.len());
}

#[test]
fn a_damaged_state_and_a_newer_store_are_reported_and_left_as_they_are() {
    for (file, content, cause) in [
        ("branches/main/state.json", "{\"tasks\": [", "damaged"),
        ("ledger.json", "", "damaged"),
        ("version", "2\n", "newer"),
    ] {
        let world = World::with_git();
        world.work(1, 50, "main", "Build the cart page.");
        world.write(format!(".git/carry/{file}"), content);
        let in_project =
            || Vec::from_iter(world.files().into_iter().filter(|(path, _)| path.starts_with(&world.project)));
        let before = in_project();
        for command in [&["handoff"][..], &["show"], &["decide", "Use tabs"]] {
            assert_says(&world.carry(command).fails(1), &[cause], &[]);
        }
        assert!(in_project() == before);
    }
}

#[test]
fn a_torn_log_loses_only_its_torn_line() {
    let world = World::with_git();
    world.carry(&["decide", "Keep the first"]).ok();
    world.write(".git/carry/decisions.jsonl", world.read(".git/carry/decisions.jsonl") + "{\"id\":\"to");
    world.carry(&["decide", "Keep the second"]).ok();
    let output = world.carry(&["decisions"]).ends_with(0);
    assert_says(&(output.stdout + &output.stderr), &["Keep the first", "Keep the second", "1 damaged line"], &[]);
}

#[test]
fn a_transcript_goes_after_keep_days() {
    let world = World::with_git();
    world.work(1, 50, "main", "Build the cart page.");
    let ledger = world.read(".git/carry/ledger.json");
    let saved = regex::Regex::new(r#""saved":"\d{4}"#).unwrap();
    world.write(".git/carry/ledger.json", saved.replace(&ledger, r#""saved":"2001"#).as_bytes());
    world.work(2, 40, "main", "Fix the footer.");
    let kept: Vec<_> =
        fs::read_dir(world.path(".git/carry/transcripts")).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(kept, [format!("claude__{}.json", uuid(2)).as_str()]);
}

#[cfg(unix)]
#[test]
fn the_store_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::with_git();
    world.work(1, 50, "main", "Build the cart page. Always write tests.");
    let own: Vec<_> = world.files().into_iter().filter(|(path, _)| path.to_str().unwrap().contains("carry/")).collect();
    assert!(own.len() > 8);
    for (path, _) in own {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}
