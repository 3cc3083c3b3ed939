//! Which session the commands take when none is named.
#![cfg(unix)]

use crate::harness::{World, minutes_ago, section, uuid};
use crate::hook::{context, hook, start};
use crate::launch::{recorder, started};

const EXPORT: &str = "Build the CSV export.";
const THEME: &str = "Add a dark theme.";

/// Session 1 worked on `main`. Then `dark` was checked out, by `git` with these arguments, and session 2 worked there.
fn two_branches(git: &[&str], folder: &str) -> World {
    let world = World::with_git();
    world.claude(&uuid(1)).user(EXPORT).reply("Built.").save();
    world.git_at(minutes_ago(50), git);
    world.codex(&uuid(2)).cwd(folder).branch("dark").at(minutes_ago(40)).user(THEME).reply("Added.").save();
    recorder(&world, "claude");
    world
}

fn two_work_trees() -> World {
    two_branches(&["worktree", "add", "-qb", "dark", "../web"], "~/web")
}

/// Checks that each command is about the session with this number and request, before and after a handoff is saved.
#[track_caller]
fn assert_all_take(world: &World, folder: &str, session: u32, request: &str) {
    let carry = |args: &[&str]| world.carry(args).cwd(world.path(folder));
    for _ in 0..2 {
        assert!(carry(&["export"]).ok().contains(request));
        assert!(section(&carry(&["handoff", "--stdout"]).ok(), "Goal").contains(request));
        assert!(section(&carry(&["prompt", "clipboard"]).ok(), "Goal").contains(request));
        carry(&["to", "claude"]).ok();
        let started = started(world);
        assert!(started.cwd == world.path(folder) && section(&started.handoff(), "Goal").contains(request));
        assert_eq!(carry(&["status", "--json"]).json()["handoff"]["session"]["id"], uuid(session));
    }
}

#[test]
fn each_work_tree_has_its_own() {
    let world = two_work_trees();
    assert_all_take(&world, "~/shop", 1, EXPORT);
    assert_all_take(&world, "~/web", 2, THEME);
}

#[test]
fn after_a_checkout_it_is_the_checked_out_branchs() {
    let world = two_branches(&["checkout", "-qb", "dark"], "~/shop");
    world.git_at(minutes_ago(30), &["checkout", "-q", "main"]);
    assert_all_take(&world, "~/shop", 1, EXPORT);
    world.git_at(minutes_ago(20), &["checkout", "-q", "dark"]);
    assert_all_take(&world, "~/shop", 2, THEME);
}

#[test]
fn a_session_that_left_the_branch_still_gives_its_work_there() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).user(EXPORT).reply("Built.");
    world.git_at(minutes_ago(50), &["checkout", "-qb", "dark"]);
    session.at(minutes_ago(40)).branch("dark").user(THEME).reply("Added.").save();
    world.git_at(minutes_ago(30), &["checkout", "-q", "main"]);
    let page = world.carry(&["prompt", "clipboard"]).ok();
    assert!(page.contains("shop · main") && !section(&page, "Next step").contains(THEME), "{page}");
}

#[test]
fn a_branch_is_handed_over_where_it_is_checked_out() {
    let world = two_work_trees();
    world.carry(&["to", "claude", "--branch", "dark"]).ok();
    let started = started(&world);
    assert!(started.cwd == world.path("~/web") && started.handoff().contains(THEME));

    let output = world.carry(&["to", "claude", "--branch", "dark", "--here"]).ends_with(0);
    assert!(output.stderr.contains("this is the handoff of dark, and main is checked out"), "{}", output.stderr);
    assert!(world.carry(&["prompt", "claude", "--branch", "drak"]).fails(1).contains("drak"));
    assert!(world.carry(&["to", "claude", &uuid(1), "--branch", "dark"]).fails(2).contains("cannot be used with"));
}

#[test]
fn a_branch_with_no_work_is_not_given_anothers() {
    let world = World::with_git();
    world.git_at(minutes_ago(90), &["checkout", "-qb", "dark"]);
    world.claude(&uuid(1)).branch("dark").user(THEME).reply("Added.").save();
    world.git_at(minutes_ago(30), &["checkout", "-q", "main"]);
    recorder(&world, "claude");
    assert!(world.carry(&["to", "claude"]).fails(1).contains("with --branch"));
    let saved = world.carry(&["handoff", "--stdout"]).ends_with(0);
    assert!(saved.stdout.contains(THEME) && saved.stderr.contains("was on dark, and main is checked out"));
}

#[test]
fn an_assistants_name_reopens_its_session_here_before_a_newer_one_elsewhere() {
    let world = two_work_trees();
    world
        .claude(&uuid(3))
        .cwd("~/web")
        .branch("dark")
        .at(minutes_ago(20))
        .user("Darken the logo.")
        .reply("Done.")
        .save();
    world.write("~/blog/index.html", "");
    world.claude(&uuid(4)).cwd("~/blog").at(minutes_ago(10)).user("Fix the feed.").reply("Fixed.").save();
    for (folder, session) in [("~/shop", 1), ("~/web", 3), ("~/blog", 4), ("~/", 4)] {
        world.carry(&["claude"]).cwd(world.path(folder)).ok();
        assert_eq!(started(&world).args, ["--resume", &uuid(session)], "{folder}");
    }
}

#[test]
fn a_launch_counts_only_while_its_client_runs() {
    let world = two_work_trees();
    for (ending, session) in ["exit 1", "exit 0", "kill -9 $$"].into_iter().zip(10..) {
        world.stand_in("claude", ending);
        world.carry(&["to", "claude"]).output();
        assert!(context(hook(&world, "claude", session, start("startup"))).contains(EXPORT), "{ending}");
    }
    let payload = serde_json::json!({"hook_event_name": "SessionStart", "session_id": uuid(9), "cwd": world.project});
    world.stand_in("claude", &format!("echo '{payload}' | '{}' hook claude", env!("CARGO_BIN_EXE_carry")));
    assert_eq!(world.carry(&["to", "claude"]).ok(), "", "its own start has the handoff in its prompt");
}
