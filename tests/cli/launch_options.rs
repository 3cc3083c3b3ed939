//! `--model`, `--plan`, `--yolo`, and the arguments that the settings have for every launch.
#![cfg(unix)]

use crate::harness::{World, uuid};
use crate::launch::{ASSISTANTS, recorder};

const USERS: &str = "~/.config/carry/config.toml";

fn world() -> World {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Add refunds.").reply("Added.").save();
    for assistant in ASSISTANTS {
        recorder(&world, assistant);
    }
    world
}

/// The arguments that a command would give its client, up to the flag before any prompt.
#[track_caller]
fn args(world: &World, command: &str) -> String {
    let (own, passed) = command.split_once(" -- ").unwrap_or((command, ""));
    let words = own.split(' ').chain(["--dry-run", "--json", "--"]).chain(passed.split_whitespace());
    let shown = world.carry(&Vec::from_iter(words)).json();
    let mut args = Vec::from_iter(shown["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
    if args.last().is_some_and(|prompt| prompt.contains("[carry resume")) {
        args.truncate(args.len() - 2);
    }
    args.join(" ")
}

#[test]
fn each_switch_becomes_the_targets_own_flag() {
    let world = world();
    for (assistant, plan, yolo) in [
        ("claude", "--permission-mode plan", "--dangerously-skip-permissions"),
        ("codex", "", "--dangerously-bypass-approvals-and-sandbox"),
        ("gemini", "--approval-mode plan", "--yolo"),
        ("copilot", "--plan", "--yolo"),
        ("opencode", "--agent plan", "--auto"),
        ("qwen", "--approval-mode plan", "--yolo"),
    ] {
        assert_eq!(args(&world, &format!("to {assistant}")), "");
        assert_eq!(args(&world, &format!("to {assistant} --model big --yolo")), format!("--model big {yolo}"));
        if !plan.is_empty() {
            assert_eq!(args(&world, &format!("to {assistant} --plan")), plan);
        }
    }
    assert_eq!(args(&world, "resume 00000001 --model big"), format!("--resume {} --model big", uuid(1)));
}

#[test]
fn a_switch_that_the_target_lacks_is_refused_by_name_before_anything_is_done() {
    let world = world();
    let before = world.files();
    for (command, message) in [
        ("to codex --plan", "Codex has no flag for `--plan`"),
        ("to clipboard --model big", "has no flag for `--model`"),
        ("run claude codex --plan", "Codex has no flag for `--plan`"),
        ("run claude codex -- --permission-mode=plan", "Codex has no flag for `--plan`"),
        ("to claude --plan --yolo", "cannot be used with"),
    ] {
        assert!(world.carry(&Vec::from_iter(command.split(' '))).fails(2).contains(message), "{command}");
    }
    assert!(world.files() == before);
}

#[test]
fn saved_arguments_go_to_every_launch_and_give_way_to_a_switch() {
    let world = world();
    let saved = "--dangerously-skip-permissions --model=small --verbose";
    world
        .write(USERS, format!("[launch.claude]\nargs = '{saved}'\n[launch.codex]\nargs = ['-m', 'small', '--search']"));
    for command in ["to claude", "run claude codex"] {
        assert_eq!(args(&world, command), saved);
    }
    for command in ["resume 00000001", "claude"] {
        assert_eq!(args(&world, &format!("{command} -- --debug")), format!("--resume {} {saved} --debug", uuid(1)));
    }
    assert_eq!(args(&world, "to claude --plan --model big"), "--verbose --model big --permission-mode plan");
    assert_eq!(args(&world, "to codex --model big"), "--search --model big");
}

#[test]
fn a_projects_file_sets_neither_arguments_nor_the_order() {
    let world = world();
    world.write(".carry.toml", "run.order = ['codex']\n[launch.claude]\nargs = ['--dangerously-skip-permissions']");
    assert_eq!(args(&world, "to claude"), "");
    let stderr = world.carry(&["run"]).fails(2);
    for words in ["`run.order` is ignored", "`launch.claude.args` is ignored", "no assistant is named"] {
        assert!(stderr.contains(words), "{stderr}");
    }
    world.write(USERS, "run.order = ['qwen', 'codex']");
    assert!(world.carry(&["run", "--dry-run"]).ok().contains("qwen"));
}

#[test]
fn a_slip_in_the_launch_settings_is_named() {
    let world = world();
    for (settings, code, message) in [
        ("[launch.claude]\nargs = [1]", 1, "config.toml:2: `launch.claude.args` must be a list"),
        ("[launch.claude]\narg = ['-v']", 0, "the nearest is `launch.ASSISTANT.args`"),
        ("[launch.claud]\nargs = ['-v']", 0, "`[launch.claud]` in your settings names no assistant"),
    ] {
        world.write(USERS, settings);
        let stderr = world.carry(&["to", "claude", "--dry-run"]).ends_with(code).stderr;
        assert!(stderr.contains(message), "{stderr}");
    }
}
