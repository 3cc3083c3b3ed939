//! A secret that one session or a `.env` file gives away is masked in all of the project's sessions.

use std::fs;

use super::{FACTS, PASSWORD_END, assert_says, password};
use crate::harness::{SessionBuilder, World, minutes_ago, uuid};

const KEY: &str = "~/.local/share/carry/secrets/key";
const MASKED: &str = "Try [REDACTED:secret] on staging";

/// A session in which nothing says that the password is one.
fn bare(world: &World, number: u32, minutes: i64) -> SessionBuilder<'_> {
    bare_in(world, ".", number, minutes)
}

fn bare_in<'a>(world: &'a World, folder: &str, number: u32, minutes: i64) -> SessionBuilder<'a> {
    let session = world.claude(&uuid(number)).at(minutes_ago(minutes));
    let session = if folder == "." { session } else { session.cwd(folder) };
    session.user(&format!("Try {} on staging.", password())).reply("Tried.")
}

fn telling(world: &World, number: u32, minutes: i64) -> SessionBuilder<'_> {
    let session = world.claude(&uuid(number)).at(minutes_ago(minutes)).user("Look at the settings.");
    session.shell("env", 0, &setting()).reply("Seen.")
}

fn setting() -> String {
    format!("DB_PASSWORD='{}'\n", password())
}

#[test]
fn a_value_that_one_session_gives_away_is_masked_in_earlier_and_later_ones() {
    let world = World::with_git();
    assert!(world.take_in(&bare(&world, 1, 90)).contains(&password()), "the value is known by its form");
    world.take_in(&telling(&world, 2, 80));
    world.assert_erased(PASSWORD_END);
    assert_says(&world.take_in(&bare(&world, 3, 70)), &[MASKED], &[]);
    for args in [&["export", &uuid(1)][..], &["list", "--json"], &["recall", "staging"], &["log"]] {
        assert_says(&world.carry(args).ok(), &[MASKED], &[PASSWORD_END]);
    }
    world.assert_erased(PASSWORD_END);

    let hashes = world.read(".git/carry/local/secrets");
    assert!(hashes.lines().count() > 0 && hashes.lines().all(|hash| !world.read(FACTS).contains(hash)));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&world.path(KEY).metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn sessions_that_are_taken_in_together_may_come_in_any_order() {
    for (bare_at, telling_at) in [(90, 80), (80, 90)] {
        for command in [&["compact-all"][..], &["handoff"], &["handoff", &uuid(1), &uuid(2)]] {
            let world = World::with_git();
            bare(&world, 1, bare_at).save();
            telling(&world, 2, telling_at).save();
            assert_says(&world.carry(&[command, &["--json"]].concat()).ok(), &[], &[PASSWORD_END]);
            world.assert_erased(PASSWORD_END);
        }
    }
}

#[test]
fn a_summarizer_is_not_sent_what_a_later_session_gave_away() {
    let world = World::with_git();
    bare(&world, 1, 90).save();
    telling(&world, 2, 80).save();
    let args = ["handoff", &uuid(1), &uuid(2), "--summarizer", "anthropic", "--show-request"];
    assert_says(&world.carry(&args).ok(), &[MASKED], &[PASSWORD_END]);
}

#[test]
fn another_project_does_not_learn_the_value() {
    let world = World::with_git();
    world.take_in(&telling(&world, 1, 90));
    world.write("~/blog/post.md", "");
    assert!(world.take_in(&bare_in(&world, "~/blog", 2, 80)).contains(&password()));
}

#[test]
fn commands_that_only_read_mask_the_values_of_env_files_and_save_no_hash() {
    let utf16 = format!("\u{feff}{}", setting().replace('\n', "\r\n"));
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, content) in [(".env", setting().into_bytes()), ("apps/api/.env.local", utf16)] {
        let world = World::with_git();
        world.write(file, content);
        bare(&world, 1, 90).save();
        for args in [&["export"][..], &["handoff", "--stdout"], &["recall", "staging"], &["list", "--json"]] {
            assert_says(&world.carry(args).ok(), &[MASKED], &[PASSWORD_END]);
        }
        assert!(!world.path(KEY).exists() && !world.path(".git/carry").exists());
        world.assert_erased(PASSWORD_END);
    }
}

#[test]
fn a_value_that_comes_into_an_env_file_is_erased_and_stays_known_after_it_has_left() {
    let world = World::with_git();
    world.take_in(&bare(&world, 1, 90));
    assert!(!world.path(KEY).exists());
    world.write(".env", setting() + "PORT=543210\nPOSTGRES_PASSWORD=postgres\n");
    assert_says(&world.carry(&["list", "--json"]).ok(), &[MASKED], &[]);
    assert_says(&world.start(7, "startup"), &[MASKED], &[PASSWORD_END]);
    world.assert_erased(PASSWORD_END);

    fs::remove_file(world.path(".env")).unwrap();
    let later = bare(&world, 2, 30).user("Is postgres on 543210?");
    assert_says(&world.take_in(&later), &[MASKED, "Is postgres on 543210?"], &[]);
    world.assert_erased(PASSWORD_END);
}

#[test]
fn tracked_files_and_examples_hold_no_secrets() {
    let world = World::with_git();
    world.write(".env.example", setting());
    world.write(".env.test", setting());
    world.git(&["add", ".env.test"]);
    assert!(world.take_in(&bare(&world, 1, 90)).contains(&password()));
}

#[cfg(unix)]
#[test]
fn an_env_file_that_cannot_be_read_holds_up_no_start() {
    let world = World::with_git();
    bare(&world, 1, 90).save();
    assert!(world.command("/usr/bin/mkfifo").arg(".env").status().unwrap().success());
    std::os::unix::fs::symlink("missing", world.path(".env.local")).unwrap();
    world.write(".env.old", [b"NAME=caf\xe9\n", setting().as_bytes()].concat());
    assert_says(&world.start(7, "startup"), &[MASKED], &[]);
}

#[test]
fn a_work_tree_shares_the_values_even_after_it_is_removed() {
    let world = World::with_git();
    world.write(".env", setting());
    world.git_at(minutes_ago(100), &["worktree", "add", "-qb", "side", "../side"]);
    bare_in(&world, "~/side", 1, 90).save();
    assert_says(&world.carry(&["list", "--json"]).ok(), &[MASKED], &[]);
    assert_says(&world.carry(&["handoff", "--json"]).cwd(world.path("~/side")).ok(), &[MASKED], &[]);
    fs::remove_file(world.path(".env")).unwrap();
    world.git(&["worktree", "remove", "--force", "../side"]);
    assert_says(&world.carry(&["list", "--json"]).ok(), &[MASKED], &[]);
    world.assert_erased(PASSWORD_END);
}

#[cfg(unix)]
#[test]
fn a_session_that_visits_another_project_brings_its_own_projects_values() {
    let world = World::with_git();
    world.take_in(&telling(&world, 1, 90));
    bare(&world, 2, 80).save();
    world.write("~/blog/post.md", "");
    world.stand_in("codex", "");
    world.carry(&["to", "codex", &uuid(2), "--here"]).cwd(world.path("~/blog")).ok();
    assert_says(&world.read("~/blog/.carry/handoff.md"), &[MASKED], &[]);
    world.assert_erased(PASSWORD_END);
}

#[test]
fn the_values_follow_a_folder_into_git() {
    let world = World::new();
    world.take_in(&telling(&world, 1, 90));
    world.git(&["init", "-qb", "main"]);
    for number in [2, 3] {
        assert_says(&world.take_in(&bare(&world, number, 60)), &[MASKED], &[]);
    }
    world.assert_erased(PASSWORD_END);
}

#[test]
fn with_a_damaged_key_nothing_is_shown() {
    let world = World::with_git();
    world.take_in(&telling(&world, 1, 90));
    bare(&world, 2, 80).save();
    world.write(KEY, "oops");
    assert_says(&world.carry(&["export"]).fails(1), &["this key is damaged"], &[]);
    assert_says(&world.carry(&["list", "--json"]).output().stdout, &[], &[PASSWORD_END]);
}

#[test]
fn a_rule_that_an_earlier_release_logged_with_its_secret_loses_it() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).user(&format!("Always connect with {}=1234.", "PGPASSWORD")).reply("Yes.");
    world.take_in(&session);
    let masked = world.in_force();
    let mask = &masked[0][masked[0].find("[REDACTED").unwrap()..=masked[0].find(']').unwrap()];
    // No rule knows this for a secret in the log, as one that only its turn gives away is not known there.
    world.write(FACTS, world.read(FACTS).replace(&format!("={mask}"), "=$PIN"));
    world.take_in(&session.user("Go on.").reply("Done."));
    assert_eq!(world.in_force(), masked);
    assert!(world.entry_lines().iter().all(|line| !line.contains("$PIN")));
}
