//! What comes with a handoff on each route: the request for notes, and the line for the user.

use carry_core::NOTE_REQUEST;
use serde_json::{Value, json};

use crate::harness::{Run, World, fake_secret, minutes_ago, section, uuid};
use crate::hook::{context, hook, start};

const LINE: &str = "carry delivered \"Add refunds to the cart\": 1 rule in force, 0 suggested.";

/// A project with one task and one rule.
fn world() -> World {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Add refunds to the cart.").reply("Added.").save();
    world.carry(&["decide", "--rule", "Keep prices in cents."]).ok();
    world
}

fn requests(text: &str) -> usize {
    text.matches(NOTE_REQUEST).count()
}

fn mcp_instructions(server: Run) -> String {
    let about = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about});
    let initialize = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    server.stdin(format!("{initialize}\n")).json()["result"]["instructions"].as_str().unwrap().to_owned()
}

#[test]
fn a_hook_asks_after_the_page_and_tells_the_user() {
    let world = world();
    for (session, source) in [(2, "startup"), (3, "clear"), (1, "compact")] {
        let reply = hook(&world, "claude", session, start(source)).json();
        let given = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        let (page, rest) = given.split_once("<!-- /carry:handoff -->").unwrap();
        assert_eq!((requests(page), rest.trim()), (0, NOTE_REQUEST), "{source}");
        assert_eq!(reply["systemMessage"], LINE, "{source}");
    }
    assert!(hook(&world, "opencode", 4, start("startup")).ok().starts_with(&format!("[carry notice] {LINE}\n")));
    for page in
        [world.read(".carry/handoff.md"), world.carry(&["show"]).ok(), world.carry(&["handoff", "--stdout"]).ok()]
    {
        assert!(page.contains("Add refunds") && requests(&page) == 0, "{page}");
    }
}

#[test]
fn an_expired_handoff_asks_too_and_the_line_says_what_is_left_of_it() {
    let world = World::with_git();
    let request = "Add refunds to the cart. Don't touch the tests. From now on never use floats.";
    world.claude(&uuid(1)).at(minutes_ago(8 * 24 * 60)).user(request).reply("Added.").save();
    let reply = hook(&world, "claude", 2, start("startup")).json();
    assert_eq!(requests(reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap()), 1);
    let line = "carry delivered only the lasting rules, since \"Add refunds to the cart\" is old: 1 rule in force, 1 suggested (see `carry rules`).";
    assert_eq!(reply["systemMessage"], line);
}

#[test]
fn the_line_holds_no_secret_and_nothing_that_a_terminal_obeys() {
    let world = World::with_git();
    world.claude(&uuid(1)).user(&format!("Rotate \x1b[2J{} in the cart.", fake_secret())).reply("Done.").save();
    let reply = hook(&world, "claude", 2, start("startup")).json();
    for line in [reply["systemMessage"].as_str().unwrap(), &world.carry(&["prompt", "codex"]).ends_with(0).stderr] {
        assert!(line.contains("Rotate") && !line.contains(&fake_secret()) && !line.contains('\x1b'), "{line}");
    }
}

#[test]
fn a_first_session_gets_the_request_alone_and_once_and_leaves_no_store() {
    for settings in ["", "targets = ['codex', 'memory']"] {
        let world = World::with_git();
        world.write("~/.config/carry/config.toml", settings);
        for (session, source) in [(1, "startup"), (2, "clear"), (3, "compact")] {
            let reply = hook(&world, "claude", session, start(source)).json();
            assert_eq!(reply["hookSpecificOutput"]["additionalContext"], NOTE_REQUEST);
            assert_eq!(reply["systemMessage"], Value::Null);
            assert_eq!(hook(&world, "claude", session, start(source)).ok(), "", "hooks may be installed twice");
        }
        assert_eq!(hook(&world, "claude", 4, start("resume")).ok(), "");
        assert_eq!(hook(&world, "claude", 5, start("startup")).env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").ok(), "");
        assert!(!world.path(".carry").exists() && !world.path(".git/carry").exists(), "{settings}");
    }
}

#[test]
fn a_first_session_gets_the_rules_for_all_projects_and_still_leaves_no_store() {
    let world = World::with_git();
    world.write("~/blog/post.md", "");
    world.carry(&["rules", "add", "--global", "Answer in French."]).cwd(world.path("~/blog")).ok();
    let reply = hook(&world, "claude", 1, start("startup")).json();
    let given = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert!(section(given, "Rules").contains("Answer in French.") && requests(given) == 1, "{given}");
    assert_eq!(reply["systemMessage"], "carry delivered your rules for all projects: 1 rule in force, 0 suggested.");
    assert!(!world.path(".carry").exists() && !world.path(".git/carry").exists());

    world.carry(&["skip"]).ok();
    assert_eq!(context(hook(&world, "claude", 2, start("startup"))), NOTE_REQUEST);
    assert_eq!(context(hook(&world, "claude", 3, start("startup"))), given);
}

#[test]
fn the_line_counts_the_instructions_of_other_tasks_as_suggested() {
    let world = world();
    let other = world.claude(&uuid(2)).at(minutes_ago(100));
    other.user("Build a newsletter signup form. Don't touch the mailer.").reply("Built.").save();
    let line = "carry delivered \"Add refunds to the cart\": 1 rule in force, 1 suggested (see `carry rules`).";
    assert_eq!(hook(&world, "claude", 3, start("startup")).json()["systemMessage"], line);
    assert_eq!(world.carry(&["prompt", "codex", "--json"]).json()["notice"], line);
}

#[test]
fn a_session_with_no_page_in_a_project_with_a_past_gets_the_request_alone() {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Add refunds to the cart.").reply("Added.").save();
    assert_eq!(context(hook(&world, "claude", 2, start("compact"))), NOTE_REQUEST);
    world.git(&["checkout", "-q", "--orphan", "site"]);
    assert_eq!(context(hook(&world, "claude", 3, start("startup"))), NOTE_REQUEST);
}

#[test]
fn every_form_of_the_prompt_asks_and_the_hook_does_not_ask_again() {
    let world = world();
    let json = world.carry(&["prompt", "claude", "--json"]).json();
    let asked = ["prompt", "inline", "delivered", "markdown"].map(|form| requests(json[form].as_str().unwrap()));
    assert_eq!((asked, json["notice"].as_str()), ([1, 1, 1, 0], Some(LINE)));
    assert_eq!(hook(&world, "claude", 2, start("startup")).ok(), "");

    let printed = world.carry(&["prompt", "clipboard"]).ends_with(0);
    assert_eq!((requests(&printed.stdout), printed.stderr.trim_end()), (1, LINE));
}

/// `cmd.exe` reads the arguments of a client that npm installed, and chats take `@` and `#` for references.
#[test]
fn the_request_has_no_character_that_a_launch_would_change() {
    assert!(
        NOTE_REQUEST.is_ascii() && !NOTE_REQUEST.contains(['\n', '%', '!', '^', '&', '|', '<', '>', '\\', '@', '#'])
    );
}

#[cfg(unix)]
#[test]
fn a_launch_asks_and_tells_the_user_and_a_scripts_launch_does_not_ask() {
    use crate::launch::{ASSISTANTS, recorder, started};

    let world = world();
    for (assistant, program, argument) in
        [("claude", "claude", "-p"), ("codex", "codex", "exec"), ("cursor", "cursor-agent", "--print")]
    {
        recorder(&world, program);
        world.carry(&["to", assistant, "--", argument]).ok();
        assert_eq!(requests(&started(&world).args.concat()), 0, "{assistant}");
    }
    assert!(context(hook(&world, "claude", 2, start("startup"))).contains("Add refunds"), "it was not that launch");

    for (assistant, program) in ASSISTANTS.map(|id| (id, id)).into_iter().chain([("cursor", "cursor-agent")]) {
        recorder(&world, program);
        assert_eq!(world.carry(&["to", assistant]).ends_with(0).stderr.lines().next(), Some(LINE));
        assert_eq!(requests(&started(&world).args.concat()), 1, "{assistant}");
    }
    assert_eq!(world.carry(&["to", "codex", "--dry-run"]).ends_with(0).stderr, "");
}

#[test]
fn the_mcp_server_asks_unless_it_can_tell_that_a_script_runs_it() {
    let world = World::new();
    assert_eq!(requests(&mcp_instructions(world.carry(&["mcp"]))), 1);
    for (name, value) in [("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"), ("CARRY_NO_HOOKS", "1")] {
        assert_eq!(requests(&mcp_instructions(world.carry(&["mcp"]).env(name, value))), 0, "{name}");
    }
}

#[test]
fn one_setting_turns_the_request_off_on_every_route() {
    let world = world();
    world.write("~/.config/carry/config.toml", "targets = ['codex']");
    let mut session = 1;
    let mut asked = |variable: &str| {
        session += 1;
        let carry = |args: &[&str]| world.carry(args).env("CARRY_NOTES", variable);
        let given = context(hook(&world, "claude", session, start("startup")).env("CARRY_NOTES", variable));
        assert!(given.contains("Add refunds"), "{given}");
        [given, world.read("AGENTS.md"), carry(&["prompt", "codex"]).ok(), mcp_instructions(carry(&["mcp"]))]
            .map(|text| requests(&text))
    };
    assert_eq!((asked(""), asked("off")), ([1; 4], [0; 4]));
    world.write(".carry.toml", "notes = false");
    assert_eq!(asked(""), [0; 4]);
    assert_eq!(hook(&World::with_git(), "claude", 1, start("startup")).env("CARRY_NOTES", "off").ok(), "");
}

#[test]
fn a_request_in_the_users_role_is_neither_quoted_nor_a_sign_of_the_same_task() {
    let world = world();
    let typed = "Build a newsletter signup form.";
    let session = world.codex(&uuid(2)).at(minutes_ago(20)).user(NOTE_REQUEST).reply("Understood.");
    session.user(&format!("{NOTE_REQUEST}\n{typed}")).reply("Built.").save();
    let page = world.carry(&["handoff", "--stdout"]).ok();
    assert!(section(&page, "Goal").contains(typed) && !section(&page, "Goal").contains("refunds"), "{page}");
    assert!(!page.contains("rare things") && !page.contains("[carry]"), "{page}");
}

#[test]
fn what_an_edit_changed_is_told_with_the_line_by_the_first_start_that_can_show_it() {
    let world = world();
    world.carry(&["handoff"]).ok();
    let edited = world.read(".carry/handoff.md").replace("## Rules\n", "## Rules\n- Answer in French.\n");
    world.write(".carry/handoff.md", edited);
    assert!(context(hook(&world, "qwen", 3, start("startup"))).contains("Answer in French"));
    assert_eq!(hook(&world, "claude", 4, start("startup")).env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").ok(), "");
    let reply = hook(&world, "claude", 2, start("startup")).json();
    let line = reply["systemMessage"].as_str().unwrap();
    assert!(line.contains("Answer in French") && line.contains("2 rules in force") && !line.contains('\n'), "{line}");
    assert!(!hook(&world, "claude", 5, start("startup")).json()["systemMessage"].to_string().contains("French"));
}
