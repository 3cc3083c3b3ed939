//! A slip in the redaction setting lets nothing out that it was meant to hide, and is told.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::harness::{Run, World, uuid};
use crate::hook::{context, hook, start};

const USERS: &str = "~/.config/carry/config.toml";
const VARIABLE: &str = "CARRY_REDACT_EXTRA_PATTERNS";
const SOUND: &str = "[redact]\nextra_patterns = ['ACME-\\d+']\n";
const MISSPELT: &str = "[redact]\nextra-patterns = ['ACME-\\d+']\n";
const REQUEST: &str = "Call the API with ACME-12345678 and add refunds.";

/// A project with one session, and that session's file.
fn world() -> (World, PathBuf) {
    let world = World::with_git();
    let file = world.claude(&uuid(1)).user(REQUEST).reply("Added.").save();
    (world, file)
}

/// Asserts that a handoff is refused with a message that has `told` and nothing of the pattern.
#[track_caller]
fn assert_refused(run: Run, told: &str) {
    let stderr = run.fails(1);
    assert!(stderr.contains(told) && !stderr.contains("ACME"), "expected {told} in {stderr}");
}

fn handoff(world: &World) -> Run {
    world.carry(&["handoff", "--stdout"])
}

#[track_caller]
fn assert_masked(run: Run) {
    let page = run.ok();
    assert!(page.contains("with [REDACTED:custom] and add refunds") && !page.contains("ACME"), "{page}");
}

#[test]
fn a_misspelt_key_or_table_is_a_fault() {
    let (world, _) = world();
    for (settings, told) in [
        ("[redact]\nextra-patterns = LIST", "2: `redact.extra-patterns` is no setting"),
        ("[redact]\nextraPatterns = LIST", "2: `redact.extraPatterns` is no setting"),
        ("[redact]\nextra_pattern = LIST", "2: `redact.extra_pattern` is no setting"),
        ("[redact]\npatterns = LIST", "2: `redact.patterns` is no setting"),
        ("[redact]\nalso = LIST", "2: this key under `[redact]` is no setting"),
        ("[redact]\nACME-12345678 = true", "2: this key under `[redact]` is no setting"),
        ("[redact]\nbudget = 9000", "2: `budget` stands under `[redact]`; move it"),
        ("[redact]\nauto = true", "2: `auto` stands under `[redact]`; write it as `mod.auto`"),
        ("[redaction]\nextra_patterns = LIST", "2: `redaction.extra_patterns` is no setting"),
        ("[Redact]\nextra_patterns = LIST", "2: `Redact.extra_patterns` is no setting"),
        ("[redacts]\nlist = LIST", "2: this key under `[redacts]`"),
        ("[readct]\nlist = LIST", "2: this key under `[readct]`"),
        ("[secrets]\nlist = LIST", "2: this key under `[secrets]`"),
        ("[[redact]]\nextra_patterns = LIST", "2: `[[redact]]` makes a list of tables"),
        ("[[rules]]\nregex = 'ACME'", "2: `rules[].regex` is no setting"),
        ("[tool.carry.redact]\nextra_patterns = LIST", "2: `tool.carry.redact.extra_patterns` is no setting"),
        ("[mod]\nextra_patterns = LIST", "2: `mod.extra_patterns` is no setting"),
        ("[summarizer]\nredact.extra_patterns = LIST", "2: `summarizer.redact.extra_patterns` is no setting"),
        ("redact = LIST", "1: `redact` is no setting"),
        ("redact_extra_patterns = LIST", "1: `redact_extra_patterns` is no setting"),
        ("extra_patterns = LIST", "1: `extra_patterns` is no setting"),
        ("exrta_paterns = LIST", "1: `exrta_paterns` is no setting"),
        ("secret_patterns = LIST", "1: `secret_patterns` is no setting"),
        ("mask = LIST", "1: `mask` is no setting"),
        ("[redact]\nextra_patterns = 12345678", "2: `redact.extra_patterns` must be a list of patterns"),
        ("[redact]\nextra_patterns = [LIST]", "2: `redact.extra_patterns` must be a list of patterns"),
        ("[redact]\nextra_patterns = [{ regex = 'ACME' }]", "2: `redact.extra_patterns` must be a list of patterns"),
        ("[redact.extra_patterns]\nACME = 'ACME'", "1: `redact.extra_patterns` must be a list of patterns"),
        ("[redact]\nextra_patterns = [ACME-12345678]", "2: "),
        ("[redact]\nextra_patterns = ['ACME", "2: "),
        ("[redact]\nACME-12345678", "2: "),
        ("[redact]\nextra_patterns: LIST", "2: "),
        ("[redact]\nextra_patterns = LIST\nextra_patterns = []", "3: duplicate key"),
    ] {
        for file in [".carry.toml", USERS] {
            let path = world.write(file, settings.replace("LIST", "['ACME-[0-9]{8}']"));
            assert_refused(handoff(&world), &format!(".toml:{told}"));
            fs::remove_file(path).unwrap();
        }
    }
}

#[test]
fn other_unknown_keys_stay_warnings() {
    let (world, _) = world();
    for settings in [
        "ignore_patterns = ['*.log']",
        "redirect = true",
        "reduce = true",
        "extras = 1",
        "[summarizer]\nsecret_key = 'x'",
        "[editor.keys]\nhide_help = true",
        "[[plugins]]\nname = 'x'",
    ] {
        world.write(USERS, settings);
        let stderr = handoff(&world).ends_with(0).stderr;
        assert!(stderr.starts_with("warning: ") && stderr.contains("unknown key"), "{settings}: {stderr}");
    }
}

#[test]
fn every_way_to_write_the_setting_works() {
    let (world, _) = world();
    for settings in [
        SOUND,
        r"redact.extra_patterns = ['\bACME-\d+\b']",
        r#"redact.extra_patterns = ["\\bACME-\\d+\\b"]"#,
        r#""redact.extra_patterns" = ['ACME-\d+']"#,
        r"redact = { extra_patterns = ['ACME-\d+'] }",
        r"redact.extra_patterns = 'ACME-\d+'",
        "redact.extra_patterns = '''\nfalcon\nACME-\\d+\n'''",
    ] {
        world.write(".carry.toml", settings);
        assert_masked(handoff(&world));
    }
    world.write(".carry.toml", "[redact]\n");
    assert_masked(handoff(&world).env(VARIABLE, "falcon\n\\bACME-\\d+"));
}

#[test]
fn a_pattern_that_escapes_have_spoiled_is_a_fault() {
    let (world, _) = world();
    let doubled = "has a doubled backslash";
    for (pattern, told) in [
        (r#""\bACME-[0-9]{8}""#, "holds a backspace where `\\b` was written; put it in single quotes"),
        (r#""ACME\finance""#, "holds a form feed"),
        (r#""ACME\erin""#, "holds an escape character"),
        (r#""ACME\robert""#, "holds a carriage return"),
        (r#""C:\temp.ACME""#, "holds a tab"),
        (r#""C:\new.ACME""#, "holds a line feed"),
        (r"'ACME-\\d{8}'", doubled),
        (r"'ACME-\\d\\d'", doubled),
        (r"'ACME-[\\w-]+'", doubled),
        (r"'ACME\\s*1'", doubled),
        (r"'ACME\\-1'", doubled),
        (r"'ACME-\\p{Nd}+'", doubled),
        (r"'\\bACME'", doubled),
        (r"'\\bacme-1'", doubled),
        (r"'(?i)\\bacme|\\bfalcon'", doubled),
        (r"'ACME\\b'", doubled),
        (r"'\bACME-\\d+'", doubled),
        (r"'ACME\\.example\\.test'", doubled),
        (r"'https:\\/\\/ACME'", doubled),
        (r"'C:\\ACME\\w+'", doubled),
        (r#""ACME-\\\\d+""#, doubled),
        (r#""['ACME-1']""#, "is a whole list in brackets"),
        ("'/ACME-[0-9]{8}/'", "stands between slashes"),
        ("'/acme/gi'", "stands between slashes"),
        ("'ACME-('", "is not valid: unclosed group"),
        ("'(?<=x)ACME'", "is not valid: look-around"),
    ] {
        world.write(".carry.toml", format!("[redact]\nextra_patterns = ['falcon', {pattern}]"));
        let key = ".carry.toml:2: `redact.extra_patterns` must hold regular expressions";
        assert_refused(handoff(&world), &format!("{key}, but pattern 2 {told}"));
    }
    world.write(".carry.toml", "[redact]\nextra_patterns = [\"ACME-\\d+\"]");
    assert_refused(handoff(&world), ".carry.toml:2: a backslash between double quotes");
}

#[test]
fn a_pattern_that_means_its_backslashes_is_valid() {
    let world = World::new();
    for (pattern, text) in [
        (r"'C:\\Users\\dev\\docs'", r"C:\Users\dev\docs"),
        (r"'D:\\build\\d'", r"D:\build\d"),
        (r#""D:\\\\data\\\\b""#, r"D:\data\b"),
        (r"'[A-Z]:\\work\\s'", r"E:\work\s"),
        (r"'\\\\server\\d\\share'", r"\\server\d\share"),
        (r"'\\build\\secrets'", r"\build\secrets"),
        (r"'CORP\\bob'", r"CORP\bob"),
        (r"'CORP\\sam'", r"CORP\sam"),
        (r"'CORP\\\w+'", r"CORP\erin"),
        (r"'CORP\\(ann|bob)'", r"CORP\ann"),
        (r"'CORP\\[a-z]+'", r"CORP\ann"),
        (r"'CORP\\.{3}'", r"CORP\ann"),
        (r"'vault[\\/]d'", r"vault\d"),
        (r"'vault\\d\.txt'", r"vault\d.txt"),
        (r"'me\\.ssh\\id_vault'", r"me\.ssh\id_vault"),
        (r"'vault\x5cd'", r"vault\d"),
        (r#"'''["']vault['"]'''"#, "'vault'"),
        (r#""vault:\t?[0-9]+""#, "vault:17"),
        (r#""vault(\r\n)?17""#, "vault17"),
    ] {
        world.claude(&uuid(1)).user(&format!("Look at {text} today.")).save();
        world.write(".carry.toml", format!("[redact]\nextra_patterns = [{pattern}]"));
        let exported = world.carry(&["export"]).ok();
        assert!(exported.contains("Look at [REDACTED:custom] today."), "{pattern}: {exported}");
    }
}

#[test]
fn a_misspelt_or_spoiled_variable_is_a_fault() {
    let (world, _) = world();
    for name in [
        "CARRY_EXTRA_PATTERNS",
        "CARRY_PATTERNS",
        "CARRY_REDACT",
        "CARRY_REDACT_PATTERNS",
        "CARRY_REDACT_EXTRA_PATTERN",
        "CARRY_REDACT__EXTRA_PATTERNS",
        "CARRY_REDACTION_EXTRA_PATTERNS",
        "CARY_REDACT_EXTRA_PATTERNS",
        "REDACT_EXTRA_PATTERNS",
    ] {
        let told = format!("{name} is no setting, so it hides nothing; rename it to {VARIABLE}");
        assert_refused(handoff(&world).env(name, "ACME-[0-9]+"), &told);
    }
    for (value, told) in [
        ("\u{8}ACME-[0-9]+", "pattern 1 holds a backspace"),
        ("falcon\nACME-\\\\d+", "pattern 2 has a doubled backslash"),
        ("ACME-d{8}", "pattern 1 seems to have lost a backslash"),
        (r#"["ACME-\d+"]"#, "pattern 1 is a whole list"),
        ("ACME-(", "pattern 1 is not valid"),
    ] {
        assert_refused(handoff(&world).env(VARIABLE, value), told);
    }
    #[cfg(unix)]
    assert_refused(
        handoff(&world).env(VARIABLE, <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"ACME\xe9")),
        "is not UTF-8",
    );
    for (name, value) in [("CARRY_EXTRA_PATTERNS", ""), ("CARRY_BIN", "carry"), ("LOGGER_REDACT_PATTERNS", "x")] {
        assert_eq!(handoff(&world).env(name, value).ends_with(0).stderr, "");
    }
}

#[test]
fn patterns_in_a_file_that_is_not_read_are_a_fault() {
    let (world, _) = world();
    let (yaml, json) = ("redact:\n  extra_patterns: [ACME]", r#"{"redact": {"extraPatterns": ["ACME"]}}"#);
    let projects = [
        ("carry.toml", SOUND),
        ("carry.toml", MISSPELT),
        ("carry.toml", "[redact]\nextra_patterns = [ACME]"),
        (".carry.toml.txt", SOUND),
        (".carry.tml", SOUND),
        (".cary.toml", SOUND),
        (".carry.local.toml", SOUND),
        (".carryrc", SOUND),
        (".carry.yaml", yaml),
        ("carry.config.json", json),
        (".carry/config.toml", SOUND),
        (".carry/.carry.toml", SOUND),
        (".config/carry.toml", SOUND),
        (".config/carry/config.toml", SOUND),
        ("packages/api/.carry.toml", SOUND),
    ];
    let users = [
        "~/.carry.toml",
        "~/carry.toml",
        "~/.carry/config.toml",
        "~/.config/carry.toml",
        "~/.config/carry/settings.toml",
        "~/.config/carry/.carry.toml",
        "~/.config/carry/config.toml.txt",
        "~/Library/Application Support/carry/config.toml",
        "~/AppData/Roaming/carry/config.toml",
    ];
    let projects = projects.map(|(file, settings)| (file, settings, "shop/.carry.toml"));
    let users = users.map(|file| (file, SOUND, ".config/carry/config.toml"));
    for (file, settings, right) in projects.into_iter().chain(users) {
        let path = world.write(file, settings);
        let stderr = world.stable(&handoff(&world).fails(1));
        let name = file.trim_start_matches("~/");
        assert!(stderr.contains(&format!("{name}: carry does not read this file")), "{stderr}");
        assert!(stderr.ends_with(&format!(" in /home/dev/{right}\n")) && !stderr.contains("ACME"), "{stderr}");
        let listed = world.carry(&["list"]).output();
        assert!(!listed.stdout.contains("ACME") && listed.stderr.contains("does not read"), "{file}");
        fs::remove_file(path).unwrap();
    }
    world.write(USERS, SOUND);
    assert_refused(handoff(&world).env("XDG_CONFIG_HOME", world.path("~/settings")), "does not read this file");
}

#[test]
fn a_file_that_is_not_read_is_harmless_unless_it_would_hide_more() {
    let (world, _) = world();
    let other = "[redact]\nextra_patterns = ['falcon']\n";
    world.write(".carry.toml", SOUND);
    world.write("library/.git/HEAD", "ref: refs/heads/main\n");
    for (file, content) in [
        ("carry.toml", SOUND),
        ("api/.carry.toml", "budget = 9000"),
        ("~/.carry.toml", "# extra_patterns = ['falcon']"),
        (".carry.toml.bak", other),
        (".carry.toml.example", other),
        ("Cargo.toml", other),
        ("carry.txt", other),
        ("carry.json", r#"{"text": "Set extra_patterns = ['falcon']"}"#),
        ("node_modules/x/.carry.toml", other),
        ("library/.carry.toml", other),
        ("~/blog/.carry.toml", other),
    ] {
        world.write(file, content);
        assert_masked(handoff(&world));
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_a_fault() {
    let (world, _) = world();
    std::os::unix::fs::symlink("../dotfiles/shop.toml", world.path(".carry.toml")).unwrap();
    assert_refused(handoff(&world), ".carry.toml: this link leads nowhere");
    world.write("~/dotfiles/shop.toml", SOUND);
    assert_masked(handoff(&world));
}

#[test]
fn the_home_folders_file_is_valid_for_a_project_there() {
    let world = World::new();
    world.claude(&uuid(1)).cwd("~").user(REQUEST).save();
    world.write("~/.carry.toml", SOUND);
    assert_masked(handoff(&world).cwd(&world.home));
}

#[test]
fn outside_git_the_patterns_of_the_folders_above_and_below_apply() {
    for (file, folder) in [(".carry.toml", "api"), ("api/.carry.toml", ".")] {
        let world = World::new();
        world.write("api/main.py", "");
        world.claude(&uuid(1)).cwd("api").user(REQUEST).save();
        world.write(file, SOUND);
        assert_masked(handoff(&world).cwd(world.path(folder)));
        world.write(file, MISSPELT);
        assert_refused(handoff(&world).cwd(world.path(folder)), "`redact.extra-patterns`");
    }
}

#[test]
fn the_patterns_of_one_work_tree_apply_in_the_others() {
    let world = World::with_git();
    world.git(&["worktree", "add", "-qb", "next", "../shop-next"]);
    world.claude(&uuid(1)).cwd("~/shop-next").branch("next").user(REQUEST).save();
    world.write(".carry.toml", SOUND);
    assert_masked(handoff(&world).cwd(world.path("~/shop-next")));
    assert_masked(world.carry(&["list"]));
    world.write(".carry.toml", MISSPELT);
    assert_refused(handoff(&world).cwd(world.path("~/shop-next")), "`redact.extra-patterns`");
}

#[test]
fn no_command_prints_or_stores_what_was_meant_to_be_hidden() {
    for file in [".carry.toml", USERS, "carry.toml", "~/.carry.toml", "api/.carry.toml"] {
        let (world, own) = world();
        let path = world.write(file, MISSPELT);
        let name = path.file_name().unwrap().to_str().unwrap();
        for args in [
            &["handoff"][..],
            &["compact-all"],
            &["to", "codex", "--dry-run"],
            &["prompt", "codex"],
            &["show"],
            &["status"],
            &["list"],
            &["list", "--json"],
            &["pick"],
            &["recall", "refunds"],
            &["recall", "--all", "refunds"],
            &["export"],
            &["watch", "--idle", "0", "--exit-with-stdin"],
            &["doctor"],
        ] {
            let output = world.carry(args).output();
            let said = output.stdout + &output.stderr;
            assert!(said.contains(name) && !said.contains("ACME"), "{file}, {args:?}: {said}");
        }
        for event in ["PreCompact", "SessionEnd"] {
            assert_eq!(hook(&world, "claude", 1, json!({"hook_event_name": event, "transcript_path": own})).ok(), "");
        }
        world.carry(&["hook", "--worker"]).ok();
        for (assistant, session) in [("claude", 2), ("codex", 3)] {
            let reply = hook(&world, assistant, session, start("startup")).json();
            let notice = reply["systemMessage"].as_str().unwrap();
            assert!(notice.contains("no handoff") && notice.contains(name), "{notice}");
            assert!(notice.contains("`extra_patterns") && !reply.to_string().contains("ACME"), "{reply}");
        }
        assert_eq!(world.files_holding("ACME-12345678"), [own]);

        fs::remove_file(path).unwrap();
        world.write(".carry.toml", SOUND);
        assert!(context(hook(&world, "claude", 4, start("startup"))).contains("[REDACTED:custom] and add refunds"));
        assert!(world.carry(&["list"]).ok().contains("[REDACTED:custom] and add refunds"));
    }
}

#[test]
fn the_mcp_tools_give_the_fault_in_place_of_a_session() {
    let (world, _) = world();
    let mut client = crate::mcp::Client::start(&world).initialize();
    world.write(".carry.toml", MISSPELT);
    for (tool, arguments) in [
        ("get_handoff", json!({})),
        ("list_sessions", json!({"all": true})),
        ("recall", json!({"query": "refunds"})),
        ("save_brief", json!({"brief": "Added refunds."})),
    ] {
        let message = client.call(tool, arguments).unwrap_err();
        assert!(message.contains("`redact.extra-patterns`") && !message.contains("ACME"), "{tool}: {message}");
    }
    client.finish();
}

#[test]
fn another_projects_fault_hides_only_its_sessions() {
    let (world, own) = world();
    world.write(".carry.toml", MISSPELT);
    world.write("~/blog/post.md", "");
    world.claude(&uuid(2)).cwd("~/blog").user("Write about refunds.").save();
    let (id, from_blog) = (uuid(1), |args: &[&str]| world.carry(args).cwd(world.path("~/blog")));
    for args in [&["list"][..], &["recall", "--all", "refunds"], &["handoff", "--stdout"]] {
        let output = from_blog(args).ends_with(0);
        assert!(output.stdout.contains("Write about") && !output.stdout.contains("API"), "{}", output.stdout);
        assert!(output.stderr.contains(".carry.toml:2: `redact.extra-patterns`"), "{}", output.stderr);
    }
    for args in [&["export", &id][..], &["handoff", &id], &["to", "codex", &id, "--here"]] {
        assert_refused(from_blog(args), "`redact.extra-patterns`");
    }
    assert!(!from_blog(&["doctor"]).ends_with(0).stderr.contains("shop"));
    assert_eq!(world.files_holding("ACME-12345678"), [own]);
}

#[test]
fn a_session_that_has_been_in_a_faulty_folder_waits_and_then_arrives_whole() {
    // The search of subfolders passes over `vendor`, so only the session leads there.
    for (folder, file) in [("~/blog", "~/blog/.carry.toml"), ("vendor/api", "vendor/api/.carry.toml")] {
        let world = World::with_git();
        let path = world.write(file, MISSPELT);
        let own = world.claude(&uuid(1)).user(REQUEST).reply("Added.").cd(folder).user("Now the docs.").save();
        let reply = hook(&world, "claude", 2, start("startup")).json();
        let is_told = reply["systemMessage"].as_str().unwrap().contains(file.trim_start_matches("~/"));
        assert!(is_told && !reply.to_string().contains("ACME"), "{reply}");
        for args in [&["show"][..], &["recall", "refunds"], &["compact-all"], &["rules"]] {
            let output = world.carry(args).output();
            assert!(!output.stdout.contains("ACME"), "{args:?}: {}", output.stdout);
        }
        assert_eq!(world.files_holding("ACME-12345678"), [own]);

        fs::remove_file(path).unwrap();
        assert!(context(hook(&world, "claude", 3, start("startup"))).contains(REQUEST));
        assert!(world.carry(&["list"]).ok().contains(REQUEST));
        assert_eq!(world.files_holding("[REDACTED"), [] as [PathBuf; 0]);
    }
}
