use std::fs;

use super::{FACTS, assert_says};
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
    for (file, content, cause) in [("local/state.json", "{\"roots\": [", "damaged"), ("version", "3\n", "newer")] {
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
fn a_line_that_a_kill_tore_is_dropped_and_a_damaged_one_is_kept_and_counted() {
    let world = World::with_git();
    world.carry(&["decide", "Keep the first"]).ok();
    world.write(FACTS, world.read(FACTS) + "<<<<<<< ours\n{\"entry\":{\"writ");
    world.carry(&["decide", "Keep the second"]).ok();
    let output = world.carry(&["decisions"]).ends_with(0);
    assert_says(&(output.stdout + &output.stderr), &["Keep the first", "Keep the second", "1 damaged line"], &[]);
    assert_says(&world.read(FACTS), &["<<<<<<< ours\n"], &["writ\n", "writ{"]);
}

#[test]
fn what_could_be_shared_names_no_path_and_has_its_author() {
    let world = World::with_git();
    world.git(&["config", "user.email", "dev@example.test"]);
    let session = world.claude(&uuid(1)).cwd("src").user("Build the cart. Always write tests.").creates("cart.rs");
    world.take_in(&session.reply("Built."));
    let root = world.root.file_name().unwrap().to_str().unwrap();
    let with_paths = world.files_holding(root);
    assert!(with_paths.contains(&world.path(".git/carry/local/files.jsonl")));
    assert!(with_paths.iter().all(|file| !file.starts_with(world.path(".git/carry/record"))), "{with_paths:?}");
    assert_eq!(world.carry(&["decisions", "--json"]).json()[0]["author"], "dev@example.test");
}

#[test]
fn the_same_session_gives_the_same_ids_in_any_store() {
    let world = World::with_git();
    let ids = || {
        let log = world.carry(&["decisions", "--json"]).json();
        let rules = log.as_array().unwrap().iter().filter(|entry| entry["kind"] == "rule");
        Vec::from_iter(rules.map(|entry| entry["id"].clone()))
    };
    let session = world.work(1, 50, "main", "Build the cart page. Always write tests.");
    let first = ids();
    fs::remove_dir_all(world.path(".git/carry")).unwrap();
    world.carry(&["decide", "Something else comes first"]).ok();
    world.take_in(&session);
    assert_eq!((first.len(), ids()), (1, first));
}

#[test]
fn a_transcript_goes_after_keep_days() {
    let world = World::with_git();
    world.work(1, 50, "main", "Build the cart page.");
    let local = world.read(".git/carry/local/files.jsonl");
    let saved = regex::Regex::new(r#""saved":"\d{4}"#).unwrap();
    world.write(".git/carry/local/files.jsonl", saved.replace(&local, r#""saved":"2001"#).as_bytes());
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

#[test]
fn odd_branch_names_neither_collide_nor_escape() {
    let world = World::with_git();
    let long = vec!["x".repeat(50); 3].join("/");
    let names = ["a/b", "a__b", "A.b", "a-b", "返金", "a--\"b\"", "state.json", &long, &format!("{long}y")];
    // Windows has no file with a quote in its name, and so no such branch.
    let names = Vec::from_iter(names.into_iter().filter(|name| cfg!(unix) || !name.contains('"')));
    for (number, name) in names.iter().enumerate() {
        world.git(&["-c", "core.longpaths=true", "checkout", "-qb", name, "main"]);
        world.carry(&["decide", &format!("Shard {number} stays")]).ok();
    }
    for (number, name) in names.iter().enumerate() {
        let handoff = world.carry(&["show", "--branch", name]).ok();
        assert!(
            handoff.contains(&format!("Shard {number} stays")) && handoff.matches("Shard").count() == 1,
            "{handoff}"
        );
    }
    assert_says(&world.carry(&["show", "--branch", "../../x"]).fails(1), &["no handoff"], &[]);
}

#[test]
fn a_file_that_is_moved_away_is_made_again_from_the_session() {
    for file in ["record/facts.jsonl", "local/files.jsonl", &format!("record/digests/claude__{}.json", uuid(1))] {
        let world = World::with_git();
        let session = world.work(1, 50, "main", "Build the cart page. Always write tests.");
        fs::remove_file(world.path(".git/carry").join(file)).unwrap();
        world.carry(&["sync"]).ok();
        let handoff = world.take_in(&session);
        assert_says(&handoff, &["Build the cart page.", "> Done.", "- Always write tests."], &["Another task"]);
        assert_eq!(world.entry_lines().len(), 1);
    }
}

#[test]
fn a_cache_that_is_outdated_or_damaged_changes_nothing() {
    const MARKS: &str = ".git/carry/cache/read-marks.json";
    let world = World::with_git();
    let session = world.work(1, 50, "main", "Build the cart page. Always write tests.");
    assert!(world.path(MARKS).exists());
    fs::remove_file(world.path(FACTS)).unwrap();
    assert_says(&world.start(2, "startup"), &["- Always write tests."], &[]);

    session.user("Make it blue.").reply("Blue.").save();
    world.write(MARKS, "{");
    assert_says(&world.start(3, "startup"), &["Make it blue."], &[]);
}

#[test]
fn with_keep_days_at_zero_no_transcript_is_kept() {
    let world = World::with_git();
    world.work(1, 50, "main", "Build the cart page.");
    world.write("~/.config/carry/config.toml", "keep_days = 0\n");
    world.work(2, 40, "main", "Fix the footer.");
    assert_eq!(fs::read_dir(world.path(".git/carry/transcripts")).unwrap().count(), 0);
}

/// A limit on the size of files makes writes fail partway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_handoff_and_the_log_whole() {
    let world = World::with_git();
    let session = world.work(1, 50, "main", "Build the cart page. Always write tests.");
    session.user("Now do the header.").reply("The header is in.").save();
    let own = || Vec::from_iter(world.files().into_iter().filter(|(path, _)| path.starts_with(&world.project)));
    let before = own();
    for command in ["handoff".to_owned(), format!("decide {}", "Keep it simple. ".repeat(22))] {
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {command}");
        let output = world.command("/bin/sh").args(["-c", &script, env!("CARGO_BIN_EXE_carry")]).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_says(&String::from_utf8_lossy(&output.stderr), &[".git/carry/", "too large"], &[]);
        assert_eq!(world.carry(&["decisions"]).ends_with(0).stderr, "");
        let handoffs = |files: Vec<(std::path::PathBuf, _)>| {
            Vec::from_iter(
                files.into_iter().filter(|(path, _)| path.extension().is_some_and(|end| end == "md" || end == "tmp")),
            )
        };
        assert!(handoffs(own()) == handoffs(before.clone()));
    }
    assert_says(&world.read(world.carry(&["handoff"]).ok().trim()), &["The header is in."], &[]);
}
