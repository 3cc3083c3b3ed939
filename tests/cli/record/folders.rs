//! Which project a session, or a part of one, belongs to.

use std::fs;

use serde_json::json;

use super::assert_says;
use crate::harness::{SessionBuilder, World, minutes_ago, uuid};

/// A session that begins in the repository `~/blog` and moves to the project.
fn moved_session(world: &World) -> SessionBuilder<'_> {
    world.write("~/blog/README.md", "");
    world.git(&["-C", "../blog", "init", "-qb", "main"]);
    let session =
        world.claude(&uuid(1)).cwd("~/blog").user("Fix the feed. Never use tabs.").creates("feed.rs").reply("Fixed.");
    session.cd(&world.project).user("Add refunds. Never use floats.").creates("cart.rs").reply("Added.")
}

#[test]
fn each_project_gets_the_turns_that_were_spent_in_it() {
    let world = World::with_git();
    moved_session(&world).save();
    let blog = world.path("~/blog");
    let shop_page = world.read(world.carry(&["handoff"]).ok().trim());
    let blog_page = world.read(world.carry(&["handoff"]).cwd(&blog).ok().trim());
    assert_says(&shop_page, &["Add refunds.", "- Never use floats.", "`./cart.rs`"], &["feed", "tabs"]);
    assert_says(&blog_page, &["Fix the feed.", "- Never use tabs.", "`./feed.rs`"], &["refunds", "floats"]);
    assert!(world.files_holding("tabs").iter().all(|file| !file.starts_with(&world.project)));

    assert_says(&world.carry(&["recall", "Never"]).ok(), &["turn 2", "floats"], &["tabs"]);
    assert_says(&world.carry(&["recall", "--all", "Never"]).ok(), &["floats", "tabs"], &[]);
    assert_says(&world.carry(&["export"]).ok(), &["floats", "tabs"], &[]);
}

#[test]
fn a_hook_saves_in_both_projects_and_forget_removes_from_both() {
    let world = World::with_git();
    let file = moved_session(&world).save();
    let payload =
        json!({"hook_event_name": "SessionEnd", "session_id": uuid(1), "cwd": world.project, "transcript_path": file});
    world.carry(&["hook", "claude"]).env("CLAUDE_PROJECT_DIR", world.path("~/blog")).stdin(payload.to_string()).ok();
    assert_says(&world.read(".carry/handoff.md"), &["floats"], &["tabs"]);
    assert_says(&world.read("~/blog/.carry/handoff.md"), &["tabs"], &["floats"]);

    world.carry(&["forget", &uuid(1)]).ok();
    assert_eq!([world.files_holding("floats"), world.files_holding("tabs")], [[file.clone()], [file]]);
}

#[test]
fn the_first_projects_patterns_hold_wherever_the_whole_session_is_shown() {
    let world = World::with_git();
    moved_session(&world).save();
    world.write("~/blog/.carry.toml", "[redact]\nextra_patterns = ['feed']\n");
    assert_says(&world.carry(&["export"]).ok(), &["floats"], &["feed"]);
}

#[test]
fn a_removed_worktrees_session_stays_once_it_has_been_listed() {
    let world = World::with_git();
    world.git(&["worktree", "add", "-q", "--detach", "../elsewhere"]);
    world.claude(&uuid(1)).cwd("~/elsewhere").branch("HEAD").user("Add gift wrap.").reply("Added.").save();
    world.carry(&["list"]).cwd(&world.home).ok();
    world.git(&["worktree", "remove", "../elsewhere"]);
    assert_says(&world.carry(&["list", "--here"]).ok(), &["gift wrap"], &[]);
}

/// Adds a worktree at `~/<folder>` to the repository at `~/<repository>`, and makes a commit in it.
fn add_worktree(world: &World, repository: &str, folder: &str, branch: &str) {
    let (repository, folder) = (format!("../{repository}"), format!("../{folder}"));
    world.git_at(minutes_ago(90), &["-C", &repository, "worktree", "add", "-qb", branch, &folder]);
    world.git_at(minutes_ago(80), &["-C", &folder, "commit", "-q", "--allow-empty", "-m", "Work"]);
}

#[test]
fn a_worktree_that_was_never_seen_is_known_by_its_name_and_its_branch_together() {
    let world = World::with_git();
    add_worktree(&world, "shop", "shop-wrap", "wrap");
    world.git(&["worktree", "remove", "../shop-wrap"]);
    world.git_at(minutes_ago(90), &["checkout", "-qb", "staging"]);
    world.commit(80, "deploy.sh");
    for (number, folder, branch, request) in [
        (1, "~/shop-wrap", "wrap", "Add gift wrap."),
        (2, "~/shop-old", "main", "Port the old shop."),
        (3, "~/workshop", "wrap", "Sweep the floor."),
        (4, "~/shop-admin", "staging", "Deploy the admin pages."),
    ] {
        world.claude(&uuid(number)).cwd(folder).branch(branch).user(request).reply("Done.").save();
    }
    assert_says(&world.carry(&["list", "--here"]).ok(), &["gift wrap"], &["old shop", "floor", "admin"]);
}

#[test]
fn two_repositories_that_used_one_path_keep_their_own_sessions() {
    let world = World::with_git();
    world.git(&["clone", "-q", ".", "../client"]);
    for (number, repository, request) in [(1, "shop", "Add gift wrap."), (2, "client", "Send the invoice.")] {
        let branch = format!("fix-{number}");
        add_worktree(&world, repository, "fix", &branch);
        let file = world.claude(&uuid(number)).cwd("~/fix").branch(&branch).user(request).reply("Done.").save();
        world.carry(&["list"]).cwd(world.path("~/fix")).ok();
        if number == 1 {
            world.carry(&["handoff", file.to_str().unwrap()]).ok();
        }
        world.git(&["-C", &format!("../{repository}"), "worktree", "remove", "--force", "../fix"]);
    }
    assert_says(&world.carry(&["list", "--here"]).ok(), &["gift wrap"], &["invoice"]);
}

#[test]
fn forget_reaches_a_project_that_the_session_no_longer_leads_to() {
    let world = World::with_git();
    add_worktree(&world, "shop", "elsewhere", "wrap");
    let file = world.claude(&uuid(1)).cwd("~/elsewhere").branch("wrap").user("Add gift wrap.").reply("Added.").save();
    world.carry(&["handoff"]).ok();
    world.git(&["worktree", "remove", "--force", "../elsewhere"]);
    world.carry(&["forget", &uuid(1)]).cwd(&world.home).ok();
    assert_eq!(world.start(2, "startup"), "");
    assert_eq!(world.files_holding("gift wrap"), [file]);
}

#[test]
fn a_session_that_was_forgotten_in_one_project_is_not_taken_into_the_next() {
    let world = World::with_git();
    world.write("~/blog/README.md", "");
    let session = world.claude(&uuid(1)).cwd("~/blog").user("Fix the feed.").reply("Fixed.");
    let file = session.save();
    world.carry(&["forget", &uuid(1)]).ok();
    fs::remove_file(file).unwrap();
    session.cd(&world.project).user("Add refunds.").reply("Added.").save();
    assert_eq!(world.start(2, "startup"), "");
}

#[test]
fn a_repository_of_dotfiles_has_only_the_folders_that_it_tracks() {
    let world = World::new();
    world.write("~/.config/editor/init.lua", "");
    for args in [&["init", "-qb", "main"][..], &["add", ".config"], &["commit", "-qm", "Add the editor"]] {
        world.git_at(minutes_ago(120), &[&["-C", ".."], args].concat());
    }
    fs::create_dir(world.path("~/letters")).unwrap();
    world.claude(&uuid(1)).cwd("~/letters").user("Draft the letters. Never sign them.").reply("Drafted.").save();
    world.claude(&uuid(2)).cwd("~/.config/editor").user("Map the keys.").reply("Mapped.").save();
    let handoff = |folder: &str| world.carry(&["handoff", "--stdout"]).cwd(world.path(folder));
    assert_says(&handoff("~/letters").ok(), &["# Handoff: letters", "Never sign"], &["keys"]);
    assert_says(&handoff("~/").ok(), &["Map the keys."], &["sign"]);
    assert_says(&handoff("~/shop").fails(1), &["no session"], &[]);
}
