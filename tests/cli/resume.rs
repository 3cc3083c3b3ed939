//! `carry resume` and `carry <assistant> [N]`, with stand-ins for the assistants.
#![cfg(unix)]

use std::fs;

use crate::harness::{World, minutes_ago, uuid};
use crate::launch::{ASSISTANTS, FIXTURES, recorder, started};

/// Claude Code sessions 1 to 3, of which 3 is the newest and in another project, and a newer one of Codex.
fn world() -> World {
    let world = World::with_git();
    world.write("~/blog/post.md", "");
    world.claude(&uuid(1)).at(minutes_ago(50)).user("Never use floats.").save();
    world.claude(&uuid(2)).at(minutes_ago(40)).user("Add coupons.").save();
    world.claude(&uuid(3)).cwd("~/blog").at(minutes_ago(30)).user("Write a post.").save();
    world.codex(&uuid(4)).at(minutes_ago(20)).user("Add taxes.").save();
    for name in ["claude", "codex"] {
        recorder(&world, name);
    }
    world
}

#[test]
fn each_assistant_reopens_its_own_session() {
    let forms = ["--resume ID", "resume ID", "--resume ID", "--resume=ID", "--session ID", "--resume ID"];
    for ((assistant, fixture), form) in ASSISTANTS.into_iter().zip(FIXTURES).zip(forms) {
        let world = World::new();
        world.copy_fixture(fixture, "~");
        recorder(&world, assistant);
        let sessions = world.carry(&["list", "--json"]).json();
        let id = sessions[0]["id"].as_str().unwrap();
        world.carry(&["resume", id, "--here", "--no-tui", "--", "--model", "big"]).ok();
        assert_eq!(started(&world).args.join(" "), form.replace("ID", id) + " --model big");
        if assistant == "gemini" {
            assert!(world.carry(&["gemini", "--here", "--", "-i", "Go on."]).fails(1).contains("loses a session"));
        }
    }
}

#[test]
fn an_assistants_name_resumes_its_nth_newest_session_where_that_began() {
    let world = world();
    for (args, id, cwd) in [
        (&["claude"][..], 2, "~/shop"),
        (&["claude", "1"], 3, "~/blog"),
        (&["claude", "3"], 1, "~/shop"),
        (&["codex"], 4, "~/shop"),
    ] {
        world.carry(args).ok();
        let started = started(&world);
        assert_eq!((started.program.as_str(), &started.args[1], started.cwd), (args[0], &uuid(id), world.path(cwd)));
    }
    assert!(!world.path(".carry").exists(), "a native resume makes no handoff");
    world.stand_in("codex", "exit 9");
    world.carry(&["r", "00000004"]).ends_with(9);
}

#[test]
fn in_another_assistant_is_a_handoff() {
    let world = world();
    world.carry(&["resume", "00000001", "--in", "codex"]).ok();
    let started = started(&world);
    assert!(started.program == "codex" && started.handoff().contains("Never use floats."));
}

#[test]
fn bad_input_gets_the_cause_and_the_way_out() {
    let world = world();
    fs::remove_dir_all(world.path("~/blog")).unwrap();
    fs::remove_file(world.bin.join("codex")).unwrap();
    let calls = [&["claude", "4"][..], &["qwen"], &["claude", "1"], &["codex"], &["resume", "0000000"]];
    let messages = calls.map(|args| format!("$ carry {}\n{}", args.join(" "), world.carry(args).fails(1)));
    insta::assert_snapshot!("bad_input", world.stable(&messages.concat()));
    assert!(world.carry(&["claude", "0"]).fails(2).contains("from 1 up"));
    for args in [&["clipboard"][..], &["list", "--source", "clipboard"]] {
        assert!(world.carry(args).fails(2).contains("`carry to clipboard`"));
    }
    assert!(!world.path("~/started").exists());
}
