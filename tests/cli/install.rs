//! `carry install`, `uninstall` and `doctor`.

use serde_json::{Value, json};

use crate::harness::{World, fake_secret, uuid};

fn assistant(report: &Value, id: &str) -> Value {
    report["assistants"].as_array().unwrap().iter().find(|one| one["id"] == id).unwrap().clone()
}

#[test]
fn with_no_name_it_takes_those_present_and_says_what_is_left_to_do() {
    let world = World::with_git();
    assert!(world.carry(&["install"]).fails(1).contains("no assistant was found"));
    world.write("~/.claude/settings.json", "{}\n");
    world.write("~/.codex/config.toml", "");
    let before = world.files();
    assert!(world.carry(&["install", "--dry-run"]).ok().contains("nothing was changed"));
    assert_eq!(world.files(), before);

    let said =
        [&["install"][..], &["install", "claude"], &["uninstall", "codex", "--json"], &["uninstall"], &["uninstall"]];
    insta::assert_snapshot!(world.stable(&said.map(|args| world.carry(args).ok()).join("\n")));
    assert_eq!(world.files(), before);
}

#[test]
fn one_broken_file_fails_the_command_but_not_the_other_assistants() {
    let world = World::new();
    world.write("~/.claude/settings.json", "{\n  \"a\": 1,\n}");
    let output = world.carry(&["install", "claude", "qwen"]).ends_with(1);
    assert!(output.stderr.contains("settings.json: line 2"), "{}", output.stderr);
    assert!(world.path("~/.qwen/settings.json").exists() && !world.path("~/.claude.json").exists());
    assert!(output.stdout.contains("Claude Code: failed") && output.stdout.contains("sessions in Qwen Code now start"));
    assert!(!output.stdout.contains("Next"), "{}", output.stdout);

    let report = world.carry(&["install", "claude", "codex", "--json"]).ends_with(1).stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    assert!(assistant(&report, "claude")["error"].as_str().unwrap().contains("line 2"));
    assert_eq!(assistant(&report, "codex")["files"][0]["outcome"], "created");
}

#[cfg(unix)]
#[test]
fn it_says_what_it_found_and_one_thing_to_try() {
    let world = World::with_git();
    let mut said = String::new();
    let mut install = |case: &str, folder: &str, args: &[&str]| {
        let output = world.carry(&[&["install"], args].concat()).cwd(world.path(folder)).ok();
        assert_eq!(output.matches("\nNext").count(), 1, "{output}");
        said += &format!("# {case}\n{}\n", output.split_once("\n\n").unwrap().1);
    };
    world.stand_in("claude", "");
    install("a dry run", ".", &["claude", "--mod", "--dry-run"]);
    install("one assistant and no sessions", ".", &[]);
    world.stand_in("codex", "");
    install("two, outside a project", "~/", &[]);
    install("hooks that wait for trust", ".", &["codex"]);
    world.claude(&uuid(1)).cwd(world.path("~/blog")).user("Fix the feed.").reply("Fixed.").save();
    install("sessions elsewhere", ".", &["claude"]);
    install("the same, outside a project", "~/", &["claude"]);
    world.claude(&uuid(2)).at(crate::harness::minutes_ago(60 * 24 * 30)).user("Add a cart.").reply("Added.").save();
    install("a session too old for a hook to deliver", ".", &["claude"]);
    let request = format!("Add \x1b[31mrefunds with {}", fake_secret());
    world.claude(&uuid(3)).user(&request).reply("Added.").save();
    install("a session here, and one assistant", ".", &["claude"]);
    install("the same, and two", ".", &[]);
    install("an assistant that is not on PATH", ".", &["qwen"]);
    world.git(&["checkout", "-qb", "other"]);
    install("a branch with no session", ".", &["claude"]);
    insta::assert_snapshot!(said);
}

#[test]
fn faulty_settings_of_its_own_do_not_stop_it() {
    let world = World::new();
    world.write("~/.config/carry/config.toml", "budget = ");
    let output = world.carry(&["install", "claude"]).ends_with(0);
    assert!(output.stderr.contains("config.toml") && output.stdout.ends_with("  carry doctor\n"), "{}", output.stdout);
}

#[cfg(unix)]
#[test]
fn a_new_user_is_told_what_to_do() {
    let world = World::with_git();
    let to_do = || world.carry(&["doctor"]).ok().rsplit("\n\n").next().unwrap().to_owned();
    assert!(to_do().contains("No assistant was found"));
    assert!(world.carry(&["run"]).fails(2).contains("none is on PATH"));
    assert_eq!(world.carry(&["handoff"]).fails(1).lines().count(), 3);

    world.stand_in("qwen", "");
    assert_eq!(to_do(), "To do\n  Qwen Code: run `carry install qwen`\n");
    assert!(world.carry(&["run"]).fails(2).contains("`carry run qwen`"));
    world.carry(&["install"]).ok();
    assert_eq!(to_do(), "Nothing is left to set up.\n");

    world.stand_in("codex", "");
    world.carry(&["install"]).ok();
    assert!(to_do().starts_with("To do\n  Codex: Start `codex` and trust"));
    assert!(world.carry(&["run"]).fails(2).contains("`carry run codex qwen`"));
    world.claude(&uuid(1)).cwd(world.path("~/blog")).user("Fix the feed.").reply("Fixed.").save();
    let said = world.carry(&["handoff"]).fails(1);
    assert!(said.contains(".claude/projects") && !said.contains(".gemini"), "{said}");
}

#[test]
fn wrong_names_change_nothing() {
    let world = World::new();
    for args in [&["install", "claude", "nobody"][..], &["install", "clipboard"], &["install", "codex", "--mod"]] {
        world.carry(args).fails(2);
    }
    assert_eq!(world.files(), []);
}

#[test]
fn a_projects_settings_are_at_its_root() {
    let world = World::with_git();
    world.write("src/cart.py", "");
    world.carry(&["install", "claude", "--project"]).cwd(world.path("src")).ok();
    assert!(world.read(".claude/settings.local.json").contains("hook claude") && !world.path("~/.claude").exists());
}

#[test]
fn the_home_folder_is_no_project() {
    let world = World::new();
    world.carry(&["install", "gemini"]).ok();
    let before = world.files();
    for command in ["install", "uninstall"] {
        let said = world.carry(&[command, "gemini", "--project"]).cwd(&world.home).fails(1);
        assert!(said.contains("the home folder is no project"), "{said}");
    }
    assert_eq!(world.files(), before);
    let report = assistant(&world.carry(&["doctor", "--json"]).cwd(&world.home).json(), "gemini");
    assert_eq!(report["hooks"]["project"], json!([]));
    assert!(report["store"]["roots"][0].as_str().unwrap().starts_with('~'));
}

#[test]
fn the_mod_is_one_line_of_the_report() {
    let world = World::new();
    let said = world.carry(&["install", "claude", "--mod"]).ok();
    assert_eq!(said.lines().filter(|line| line.ends_with("(mod)")).count(), 1, "{said}");
    assert!(world.path("~/.claude/skills/carry/hooks/hooks.json").exists());
    world.carry(&["uninstall"]).ok();
    assert_eq!(world.files(), []);
}

#[cfg(unix)]
#[test]
fn the_hook_runs_from_a_path_with_spaces_and_quotes() {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Add refunds to the cart.").reply("Added.").save();
    let folder = world.write("~/Pat's $tools/keep", "").with_file_name("");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_carry"), folder.join("carry")).unwrap();
    world.carry(&["install", "claude"]).env("PATH", &folder).ok();

    let settings: Value = serde_json::from_str(&world.read("~/.claude/settings.json")).unwrap();
    let command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(command.contains("$tools"), "{command}");
    let mut shell = world.command("/bin/sh");
    shell.args(["-c", command]);
    let payload = json!({"hook_event_name": "SessionStart", "session_id": "new", "cwd": world.project});
    assert!(crate::harness::Run::new(shell).stdin(payload.to_string()).ok().contains("Add refunds"));
}

#[test]
fn doctor_tells_installed_trusted_and_last_run_apart() {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Add refunds.").record(json!({"type": "brand-new"})).reply("Added.").save();
    world.carry(&["install", "claude", "codex"]).ok();
    let payload = json!({"hook_event_name": "Stop", "session_id": "a", "cwd": world.project});
    world.carry(&["hook", "claude"]).stdin(payload.to_string()).ok();
    let before = world.files();

    let report = world.carry(&["doctor", "--json"]).json();
    assert_eq!(assistant(&report, "codex")["hooks"]["trusted"], false);
    assert_eq!(assistant(&report, "gemini")["hooks"]["trusted"], Value::Null);
    insta::assert_snapshot!(world.stable(&format!("{:#}", assistant(&report, "claude"))));
    let text = world.carry(&["doctor"]).ok();
    assert!(
        text.contains("1 unknown `brand-new`") && text.contains("last ran   never") && text.contains("stale_days = 7")
    );
    assert_eq!(world.files(), before);
}

#[test]
fn doctor_is_safe_to_paste_and_survives_broken_settings() {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Project Nightjar is private.").reply("Yes.").save();
    world.write("~/.gemini/settings.json", "{ broken");
    let settings = format!(
        "[summarizer]\nid = 'openai'\nbase_url = 'https://inner.example.test/k'\nkey_env = 'Nightjar'\nmodel = '{}'\n",
        fake_secret()
    );
    for (settings, shown) in [(settings.as_str(), "(set)"), ("budget = ", "config.toml")] {
        world.write("~/.config/carry/config.toml", settings);
        for args in [&["doctor"][..], &["doctor", "--json"]] {
            let text = world.carry(args).ok();
            assert!(!text.contains("(no file)") && !text.contains(r#""settingsFiles": []"#), "{text}");
            assert!(text.contains(shown) && text.contains("settings.json: line 1"), "{text}");
            for private in [fake_secret().as_str(), "Nightjar", "inner.example", world.home.to_str().unwrap(), "shop"] {
                assert!(!text.contains(private), "{private} in {text}");
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn the_next_step_needs_no_paste_and_names_no_secret() {
    let world = World::with_git();
    let secret = ["Qv4w", "mnpq", "rstkd"].concat();
    let session = world.claude(&uuid(1)).user(&format!("Deploy with {secret} to staging"));
    session.shell("cat .env", 0, &format!("DB_PASSWORD={secret}")).reply("Deployed.").save();
    for program in ["claude", "cursor", "crush"] {
        world.stand_in(program, "");
    }
    let said = world.carry(&["install"]).ok();
    assert!(said.ends_with("It will know of \"Deploy with [REDACTED:secret] to staging\".\n"), "{said}");
    world.stand_in("codex", "");
    let said = world.carry(&["install"]).ok();
    assert!(said.ends_with("  carry to codex\n") && !said.contains(&secret), "{said}");
    assert!(!world.path(".carry").exists() && !world.path(".git/carry").exists());
}

#[cfg(unix)]
#[test]
fn it_promises_a_handoff_only_where_one_will_come() {
    let world = World::with_git();
    world.stand_in("claude", "");
    world.claude(&uuid(1)).user("Add refunds.").reply("Added.").save();
    let said = world.carry(&["install", "claude", "continue", "kiro"]).ok();
    assert!(said.contains("New sessions in Claude Code now start") && said.contains(", a rules file asks"), "{said}");
    world.carry(&["skip"]).ok();
    let said = world.carry(&["install", "claude"]).ok();
    assert!(said.contains("gets none, because of `carry skip`") && said.ends_with("  carry to claude\n"), "{said}");
}

#[cfg(unix)]
#[test]
fn a_suggested_command_acts_on_the_same_folder() {
    let world = World::with_git();
    let folder = world.write("~/my blog/post.md", "").parent().unwrap().to_str().unwrap().to_owned();
    let install = |args: &[&str]| world.carry(&[&["--cwd", &folder, "install", "claude"], args].concat()).ok();
    assert!(
        install(&["--project", "--dry-run"]).ends_with(&format!("carry --cwd '{folder}' install claude --project\n"))
    );
    assert!(install(&[]).ends_with(&format!("carry --cwd '{folder}' handoff --stdout\n")));
}

#[cfg(unix)]
#[test]
fn doctor_lists_a_failed_hook_and_a_missing_part_and_no_absent_assistant() {
    let world = World::with_git();
    let to_do = || world.carry(&["doctor"]).ok().rsplit("\n\n").next().unwrap().to_owned();
    world.stand_in("code", "");
    world.claude(&uuid(1)).user("Add refunds.").reply("Added.").save();
    world.carry(&["install"]).ok();
    world.carry(&["handoff"]).ok();
    assert_eq!(to_do(), "Nothing is left to set up.\n");

    let start = |id: &str| {
        let payload = json!({"hook_event_name": "SessionStart", "session_id": id, "cwd": world.project});
        world.carry(&["hook", "claude"]).stdin(payload.to_string()).ok();
    };
    let version = world.read(".git/carry/version");
    world.write(".git/carry/version", "99\n");
    start("a");
    assert!(to_do().starts_with("To do\n  Claude Code: its last hook failed"), "{}", to_do());
    world.write(".git/carry/version", version);
    start("b");
    assert_eq!(to_do(), "Nothing is left to set up.\n");

    world.write("~/.claude.json", "{}");
    std::fs::remove_file(world.path("~/.claude/commands/compact-all.md")).unwrap();
    assert_eq!(
        to_do(),
        "To do\n  Claude Code: run `carry install claude` (missing or out of date: compact-all, mcp)\n"
    );
    world.carry(&["uninstall"]).ok();
    world.carry(&["install", "--project"]).ok();
    assert_eq!(to_do(), "Nothing is left to set up.\n");
    std::fs::remove_file(world.path(".claude/commands/compact-all.md")).unwrap();
    assert!(to_do().contains("`carry install claude --project` in this project"), "{}", to_do());
}
