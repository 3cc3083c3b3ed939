//! Settings files and variables.

use crate::harness::{World, fake_secret, uuid};

const USERS: &str = "~/.config/carry/config.toml";

#[test]
fn variables_beat_the_project_which_beats_the_user() {
    let world = World::with_git();
    world.write(USERS, "[mod]\noffer_percent = 10\nauto_tokens = 10\nauto = true");
    world.write(".carry.toml", "\u{feff}# Saved on Windows\r\nmod.offer_percent = 20\r\nmod.auto_tokens = 20_000\r\n");
    world.write("src/a.rs", "");
    let status = world.carry(&["status", "--json"]).cwd(world.path("src"));
    let status =
        status.env("CARRY_MOD_OFFER_PERCENT", "30").env("CARRY_MOD_AUTO", "").env("CARRY_MOD_AWAY", "On").json();
    assert_eq!(
        status["mod"],
        serde_json::json!({"offerPercent": 30, "autoTokens": 20_000, "auto": true, "away": true})
    );
}

#[test]
fn a_flag_beats_a_variable() {
    let world = World::new();
    let request = |n| format!("Request number {n} is to move one more of the old handlers into its own module.");
    (0..60).fold(world.claude(&uuid(1)), |session, n| session.user(&request(n)).reply("Moved.")).save();
    let length = |flags: &[&str]| {
        world.carry(&[&["handoff", "--stdout"], flags].concat()).env("CARRY_BUDGET", "1500").ok().chars().count()
    };
    assert!(length(&[]) <= 1500 && (1501..=3000).contains(&length(&["--budget", "3000"])));
    assert!(world.carry(&["handoff", "--budget", "10"]).fails(2).contains("from 1000 up"));
}

#[test]
fn a_project_chooses_no_summarizer_and_only_adds_patterns() {
    let world = World::new();
    world.claude(&uuid(1)).user("Move falcon and heron to the new cluster.").reply("Moved.").save();
    world.write(USERS, "redact.extra_patterns = ['falcon']");
    world
        .write(".carry.toml", "redact.extra_patterns = ['heron']\n[summarizer]\nid = 'nonesuch'\nkey_command = 'true'");
    let output = world.carry(&["export"]).ends_with(0);
    assert!(output.stdout.contains("cluster") && !output.stdout.contains("falcon") && !output.stdout.contains("heron"));
    insta::assert_snapshot!(world.stable(&output.stderr), @r"
    warning: /home/dev/shop/.carry.toml:3: `summarizer.id` is ignored, since only your own settings may set it
    warning: /home/dev/shop/.carry.toml:4: `summarizer.key_command` is ignored, since only your own settings may set it
    ");
}

#[test]
fn an_unknown_key_is_warned_of_once_with_the_nearest() {
    let world = World::new();
    world.write(USERS, "budgte = 9000\nstaleDays = 3\n[summariser]\nmodel = 'x'\n[mod]\nkeep_days = 3");
    for command in ["status", "list"] {
        let stderr = world.stable(&world.carry(&[command, "--json"]).ends_with(0).stderr);
        assert_eq!(
            stderr.replace("warning: /home/dev/.config/carry/config.toml:", ""),
            "1: unknown key `budgte`; the nearest is `budget`\n\
             2: unknown key `staleDays`; the nearest is `stale_days`\n\
             4: unknown key `summariser.model`; the nearest is `summarizer.model`\n\
             6: unknown key `mod.keep_days`; the nearest is `keep_days`\n"
        );
    }
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    let world = World::new();
    for (second_line, cause) in [
        ("keep_days = \"30\"", "`keep_days` must be a whole number from 0 up, without quotes"),
        ("stale_days = -1", "`stale_days` must be a whole number from 0 up"),
        ("mod.offer_percent = 101", "`mod.offer_percent` must be a whole number from 1 to 100"),
        ("in_project = 0", "`in_project` must be true or false"),
        ("targets = [1]", "`targets` must be a list"),
        ("redact.extra_patterns = ['(']", "`redact.extra_patterns` must hold regular expressions"),
        ("keep_days =\u{a0}30", "this line has a no-break space"),
        ("targets = [“claude”]", "this line has curly quotes"),
        ("budget = 9001", "duplicate key"),
        (&format!("summarizer.key_command = echo {}", fake_secret()), ""),
    ] {
        world.write(USERS, format!("\u{feff}budget = 9000\r\n{second_line}\r\n"));
        let stderr = world.carry(&["status"]).fails(1);
        assert!(stderr.contains(&format!("config.toml:2: {cause}")) && !stderr.contains(&fake_secret()), "{stderr}");
    }
    assert!(world.carry(&["--version"]).ok().starts_with("carry "));
    let utf_16 = "\u{feff}budget = 9000\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    world.write(USERS, Vec::from_iter(utf_16));
    assert_eq!(world.carry(&["doctor", "--json"]).json()["settings"]["budget"], 9000);
    world.write(USERS, b"# caf\xe9\n");
    assert!(world.carry(&["status"]).fails(1).contains("UTF-8"));
    world.write(USERS, "");
    assert!(
        world.carry(&["status"]).env("CARRY_BUDGET", "lots").fails(1).contains("CARRY_BUDGET must be a whole number")
    );
}

#[test]
fn an_embedder_can_work_under_the_same_settings() {
    let world = World::with_git();
    world.write(USERS, "in_project = false");
    world.write(".carry.toml", "redact.extra_patterns = ['falcon']");
    world.claude(&uuid(1)).user("Deploy falcon today.").save();
    let (cli, host) = (carry_cli::Cli::new(carry_providers::Registry::builtin()), carry_core::Host::new(&world.home));
    let (engine, catalog) = (cli.engine(host.clone(), &world.project).unwrap(), cli.catalog(host.clone()).unwrap());
    let found = catalog.sessions()[0].clone();
    assert!(!found.session.name().unwrap().contains("falcon"));
    let handoff = engine.update(carry_core::Update::new().session(found)).unwrap();
    assert!(handoff.markdown.contains("Deploy") && !handoff.markdown.contains("falcon"));
    assert!(handoff.branch.as_deref() == Some("main") && !world.path(".carry").exists());

    world.write(USERS, "keep_days = true");
    assert!(cli.engine(host, &world.project).err().unwrap().to_string().contains("config.toml:1"));
}

#[test]
fn the_settings_that_doctor_shows_can_be_saved_as_they_are() {
    let world = World::with_git();
    world.write(USERS, "run.order = ['codex']\nsummarizer.id = 'ollama'");
    let shown = || {
        let report = world.carry(&["doctor"]).ok();
        let settings = report.lines().skip_while(|line| !line.starts_with("Settings")).skip(1);
        Vec::from_iter(settings.take_while(|line| line.starts_with("  "))).join("\n")
    };
    let before = shown();
    assert!(before.contains(r#"run.order = ["codex"]"#), "{before}");
    world.write(USERS, &before);
    assert_eq!(shown(), before);
}
