//! Starting them, with stand-ins for their programs.

use crate::harness::{World, uuid};
use crate::launch::{recorder, started};

const RULE: &str = "Never touch the migrations folder.";

fn world_with(program: &str) -> World {
    let world = World::with_git();
    world.claude(&uuid(1)).user(&format!("Add refunds to the cart. {RULE}")).reply("Added.").save();
    recorder(&world, program);
    world
}

#[test]
fn no_launch_of_cline_approves_tools_unless_the_user_asks() {
    let world = world_with("cline");
    let session = serde_json::json!({"session_id": "l1", "cwd": world.project, "prompt": "Add taxes."});
    let messages = serde_json::json!({"messages": [{"role": "user", "content": "Add taxes."}]});
    world.write("~/.cline/data/sessions/l1/l1.json", session.to_string());
    world.write("~/.cline/data/sessions/l1/l1.messages.json", messages.to_string());
    for args in [&["to", "cline"][..], &["to", "cline", "--plan"], &["resume", "l1"], &["cline"], &["run", "cline"]] {
        world.carry(args).ok();
        let args = started(&world).args;
        assert_eq!(args[..3], ["--tui", "--auto-approve", "false"]);
        assert!(!args.contains(&"true".to_owned()), "{args:?}");
    }
    world.carry(&["to", "cline", "--yolo"]).ok();
    assert_eq!(started(&world).args[3..5], ["--auto-approve", "true"]);
}

#[test]
fn each_gets_the_handoff_after_its_own_leading_arguments() {
    for (assistant, program, leading) in [
        ("antigravity", "agy", &["-i"][..]),
        ("copilot-chat", "code", &["chat"]),
        ("cursor", "cursor-agent", &[]),
        ("droid", "droid", &[]),
        ("kiro", "kiro-cli", &["chat"]),
    ] {
        let world = world_with(program);
        world.carry(&["to", assistant]).ok();
        let start = started(&world);
        assert_eq!(start.args[..start.args.len() - 1], *leading);
        assert!(start.handoff().contains(RULE), "{assistant}");

        // A copy outside its working folder is either made readable, or replaced by the handoff itself.
        world.write("src/cart.py", "");
        world.carry(&["to", assistant, "--here"]).cwd(world.path("src")).ok();
        let args = started(&world).args;
        assert!(args.last().unwrap().contains(RULE) || args[0] == "--add-dir", "{args:?}");
    }
}

#[test]
fn a_launch_of_kimi_that_is_left_at_once_is_no_session() {
    let world = world_with("kimi");
    world.carry(&["to", "kimi", "--dry-run"]).ok();
    assert!(!world.path("~/.kimi-code").exists());

    assert!(world.carry(&["to", "kimi"]).ends_with(0).stderr.contains("go on"));
    assert_eq!(started(&world).args[0], "--session");
    assert!(world.files_holding(RULE).iter().any(|file| file.ends_with("wire.jsonl")));
    assert_eq!(world.carry(&["list", "--json", "--source", "kimi"]).json(), serde_json::json!([]));
    assert!(world.carry(&["handoff", "--stdout"]).ok().contains("From Claude Code"));
}

#[test]
fn a_run_says_where_it_cannot_see_a_limit() {
    let world = world_with("cn");
    let said = world.carry(&["run", "continue"]).ends_with(0).stderr;
    assert!(said.contains("carry cannot tell when Continue meets a limit"), "{said}");
}

#[test]
fn plan_mode_takes_the_place_of_a_saved_flag_that_approves_tools() {
    let world = world_with("kimi");
    world.write("~/.config/carry/config.toml", "[launch.kimi]\nargs = ['--yolo', '--auto', '--verbose']\n");
    world.carry(&["to", "kimi", "--plan"]).ok();
    assert_eq!(started(&world).args[2..], ["--verbose", "--plan"]);
}

#[test]
fn cursors_editor_is_given_no_flag_of_the_terminal_agents() {
    let world = world_with("cursor");
    recorder(&world, "claude");
    world.copy_fixture("cursor-written", "~/");
    for args in [&["to", "cursor", "--plan"][..], &["resume", "t1", "--here"], &["run", "claude", "cursor", "--plan"]] {
        assert!(world.carry(args).fails(1).contains("no `cursor-agent` on PATH"), "{args:?}");
    }
    assert!(!world.path("~/started").exists());
}
