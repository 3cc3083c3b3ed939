//! `carry run`, with stand-ins for the assistants. `carry-providers` tests what counts as a limit.
#![cfg(unix)]

use std::fs::{self, File};
use std::process::{Child, Command};

use crate::harness::{SessionBuilder, World, minutes_ago, section, uuid, wait_until};
use crate::launch::{recorder, started};

const REQUEST: &str = "Write the refund tests next.";
/// Stays until it is ended, in a process of its own as a launcher's client does.
const STAY: &str = r#"sh -c 'echo $$ >"$HOME/pid"; exec sleep 600'; echo "$?" >"$HOME/outlived""#;

/// A shell command that puts `session` into its client's store, as the client would while it runs.
fn writes(world: &World, session: &SessionBuilder) -> String {
    let file = session.save();
    let aside = world.root.join(file.file_name().unwrap());
    fs::rename(&file, &aside).unwrap();
    format!("mv '{}' '{}'", aside.display(), file.display())
}

fn spawn(world: &World, args: &[&str]) -> Child {
    world.carry(args).command.stderr(File::create(world.path("~/stderr")).unwrap()).spawn().unwrap()
}

fn wait_for_words(world: &World, words: &str) {
    wait_until(words, || world.read("~/stderr").contains(words));
}

fn client_pid(world: &World) -> String {
    wait_until("the client runs", || fs::read_to_string(world.path("~/pid")).is_ok_and(|pid| pid.ends_with('\n')));
    world.read("~/pid").trim().to_owned()
}

fn kill(signal: &str, process: impl ToString) -> bool {
    Command::new("/bin/sh")
        .args(["-c", &format!("kill -{signal} {} 2>&-", process.to_string())])
        .status()
        .unwrap()
        .success()
}

/// Nothing reaps an orphan in some containers.
fn is_gone(process: &str) -> bool {
    !kill("0", process) || fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| stat.contains(") Z "))
}

#[test]
fn at_a_limit_the_first_is_ended_and_the_next_gets_the_request_and_none_of_its_arguments() {
    let world = World::with_git();
    let session =
        world.claude(&uuid(1)).user("Add refunds.").reply("Added.").user(REQUEST).limited_until(minutes_ago(-90));
    world.stand_in("claude", &format!("echo \"$@\" >\"$HOME/first\"; {}; {STAY}", writes(&world, &session)));
    recorder(&world, "gemini");
    let script = world.read(world.bin.join("gemini"));
    world.stand_in("gemini", &format!("{script}\nexit 7"));
    let mut carry =
        spawn(&world, &["run", "claude", "gemini", "--model", "big", "--", "--dangerously-skip-permissions"]);
    wait_for_words(&world, "Going on in Gemini CLI in 5s. Ctrl-C stops.");
    assert!(is_gone(&client_pid(&world)) && !world.path("~/started").exists());
    assert_eq!(carry.wait().unwrap().code(), Some(7));

    assert_eq!(world.read("~/first"), "--model big --dangerously-skip-permissions\n", "there was no handoff yet");
    assert!(world.read("~/stderr").contains("Claude Code was stopped by a usage limit. It resets at "));
    let second = started(&world);
    assert!(second.args.len() == 2 && second.args[1].contains("Then do the request under Next step."));
    assert!(section(&second.handoff(), "Next step").contains(REQUEST));
}

#[test]
fn when_all_are_limited_it_waits_for_the_earliest_reset_until_it_is_interrupted() {
    let world = World::with_git();
    let first = world.claude(&uuid(1)).user(REQUEST).limited_until(minutes_ago(-300));
    let second = world.codex(&uuid(2)).at(minutes_ago(1)).user(REQUEST).limited_until(minutes_ago(-61));
    world.stand_in("claude", &format!("{}; exit 1", writes(&world, &first)));
    world.stand_in("codex", &format!("{}; exit 1", writes(&world, &second)));
    let mut carry = spawn(&world, &["run", "claude", "codex"]);
    wait_for_words(&world, "Every assistant is limited. Codex is tried first, at ");
    wait_for_words(&world, "Going on in Codex in 1h 00m.");
    kill("INT", carry.id());
    assert_eq!(carry.wait().unwrap().code(), Some(130));
    assert!(world.read("~/stderr").contains("`carry to codex` goes on with it"));
}

#[test]
fn an_ordinary_exit_ends_it_with_the_clients_code() {
    let world = World::with_git();
    world.claude(&uuid(1)).user(REQUEST).rate_limit().save();
    recorder(&world, "codex");
    for (script, code) in [("exit 0", 0), ("exit 42", 42), ("kill -TERM $$", 143)] {
        world.stand_in("claude", &format!("echo \"$@\"; {script}"));
        let output = world.carry(&["run", "claude", "codex"]).ends_with(code);
        assert!(output.stdout.contains("Then do the request under Next step."), "it starts with the handoff");
    }
    assert!(!world.path("~/started").exists(), "the limit was an earlier run's");
}

#[test]
fn killing_carry_leaves_no_client_behind() {
    for signal in ["TERM", "HUP", "INT", "KILL"] {
        let world = World::with_git();
        world.stand_in("claude", STAY);
        let mut carry = spawn(&world, &["run", "claude"]);
        let client = client_pid(&world);
        kill(signal, carry.id());
        assert!(!carry.wait().unwrap().success());
        assert!(signal == "KILL" || is_gone(&client), "{signal}");
        wait_until("the client is gone", || is_gone(&client));
    }
}

#[test]
fn a_second_run_in_the_same_work_tree_is_refused() {
    let world = World::with_git();
    world.stand_in("claude", STAY);
    recorder(&world, "codex");
    let mut first = spawn(&world, &["run", "claude"]);
    client_pid(&world);
    assert!(world.carry(&["run", "codex"]).fails(1).contains("at work in this folder already"));
    world.git(&["worktree", "add", "-qb", "side", "../side"]);
    world.carry(&["run", "codex"]).cwd(world.path("~/side")).ok();
    kill("TERM", first.id());
    first.wait().unwrap();
    world.carry(&["run", "codex"]).ok();
}

#[test]
fn a_wrong_list_is_refused_before_the_first_starts() {
    let world = World::with_git();
    recorder(&world, "claude");
    for (names, code, message) in [
        (["claude", "codex"], 1, "Codex is not installed"),
        (["claude", "codx"], 2, "unknown assistant `codx`"),
        (["claude", "clipboard"], 2, "no sessions that carry can read"),
        (["claude", "Claude"], 2, "named twice"),
    ] {
        assert!(world.carry(&[&["run"], &names[..]].concat()).fails(code).contains(message), "{message}");
    }
    assert!(!world.path("~/started").exists());
}

#[test]
fn the_request_of_an_old_handoff_is_not_done_unasked() {
    let world = World::with_git();
    world.claude(&uuid(1)).at(minutes_ago(60 * 24 * 60)).user(REQUEST).rate_limit().save();
    world.stand_in("claude", "echo \"$@\"");
    assert!(world.carry(&["run", "claude"]).ok().contains("Then wait for my next request, and change nothing."));
}

#[test]
fn after_skip_one_run_starts_with_no_handoff() {
    let world = World::with_git();
    world.claude(&uuid(1)).user(REQUEST).rate_limit().save();
    world.stand_in("claude", "echo \"$@\"");
    world.carry(&["skip"]).ok();
    assert!(!world.carry(&["run", "claude", "--dry-run"]).ok().contains("carry resume"));
    assert_eq!(world.carry(&["run", "claude"]).ok(), "\n");
    assert!(world.carry(&["run", "claude"]).ok().contains("carry resume"));
}

#[test]
fn a_saved_plan_mode_passes_on_or_the_run_is_refused() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).user(REQUEST).limited_until(minutes_ago(-90));
    world.stand_in("claude", &format!("{}; exit 1", writes(&world, &session)));
    for assistant in ["gemini", "codex"] {
        recorder(&world, assistant);
    }
    let settings = "launch.claude.args = '--permission-mode plan'\nlaunch.gemini.args = '-y'\n";
    for args in ["[]", "'--dangerously-bypass-approvals-and-sandbox'", "'--yolo'"] {
        world.write("~/.config/carry/config.toml", format!("{settings}launch.codex.args = {args}"));
        let refusal = world.carry(&["run", "claude", "codex"]).fails(2);
        assert!(refusal.contains("starts in plan mode") && refusal.contains("`[launch.codex]`"), "{refusal}");
    }

    world.write("~/.config/carry/config.toml", format!("{settings}launch.codex.args = '--sandbox read-only'"));
    world.carry(&["run", "claude", "gemini", "codex"]).ok();
    assert_eq!(started(&world).args[..2], ["--approval-mode", "plan"]);
}
