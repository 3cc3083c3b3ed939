//! `list`, `scan`, `rebuild` and the index behind them.

use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::harness::{World, fake_secret, minutes_ago, uuid};

const INDEX: &str = "~/.cache/carry/index";

/// Three sessions, of which the newest is another project's.
fn world() -> World {
    let world = World::with_git();
    world.claude(&uuid(1)).at(minutes_ago(200)).user("Add discount codes.").reply("Done.").save();
    world.codex(&uuid(2)).cwd("src").at(minutes_ago(90)).user("返金\nrefunds, \x1b[31mplease").reply("Done.").save();
    world
        .claude(&uuid(3))
        .cwd("~/blog")
        .branch("drafts")
        .at(minutes_ago(70))
        .user("Fix the feed.")
        .reply("Done.")
        .save();
    world
}

fn index(world: &World) -> Vec<u8> {
    fs::read(world.path(INDEX)).unwrap()
}

fn indexed_text(world: &World) -> String {
    String::from_utf8_lossy(&index(world)).into_owned()
}

fn summaries(world: &World, flags: &[&str]) -> Vec<String> {
    let sessions = world.carry(&[&["list", "--json"], flags].concat()).json();
    sessions.as_array().unwrap().iter().map(|session| session["summary"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn sessions_are_listed_newest_first() {
    let world = world();
    let list = world.carry(&["ls"]).ok();
    insta::assert_snapshot!(list, @r"
    ID        ASSISTANT  UPDATED  PROJECT  BRANCH  SUMMARY
    00000003  claude     1h ago   blog     drafts  Fix the feed.
    00000002  codex      1h ago   src      main    返金 refunds, please
    00000001  claude     3h ago   shop     main    Add discount codes.
    ");
    for picker_without_a_terminal in [&[][..], &["pick"], &["--no-tui", "--rebuild"]] {
        assert_eq!(world.carry(picker_without_a_terminal).ok(), list);
    }
}

#[test]
fn every_listed_id_names_one_session() {
    let world = World::new();
    let ids = ["01a2ae03-e78a-7000-8000-000000000001", "01a2ae03-e78a-7100-8000-000000000002", "ab", "abc"];
    for id in ids {
        world.codex(id).user(&format!("Add refunds for {id}.")).reply("Done.").save();
    }
    let list = world.carry(&["list"]).ok();
    let mut listed: Vec<_> = list.lines().skip(1).map(|line| line.split(' ').next().unwrap()).collect();
    listed.sort_unstable();
    assert_eq!(listed, ["01a2ae03-e78a-70", "01a2ae03-e78a-71", "ab", "abc"]);
    for (listed, id) in listed.into_iter().zip(ids) {
        assert_eq!(world.carry(&["handoff", listed, "--stdout", "--json"]).json()["session"]["id"], id);
    }
}

#[test]
fn flags_narrow_the_list() {
    let world = world();
    assert_eq!(summaries(&world, &["-s", "Claude"]), ["Fix the feed.", "Add discount codes."]);
    assert_eq!(summaries(&world, &["-n", "1"]), ["Fix the feed."]);
    assert_eq!(summaries(&world, &["--here"]), ["返金 refunds, please", "Add discount codes."]);
    let lines = world.carry(&["list", "--jsonl"]).ok();
    let parsed: Value = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    assert_eq!(parsed, world.carry(&["list", "--json", "-n", "0"]).json());
    assert!(world.carry(&["list", "-s", "clod"]).fails(2).contains("use claude, codex"));
    assert!(world.carry(&["-s", "claude", "list"]).fails(2).contains("put them after it"));
}

#[test]
fn the_index_is_never_stale() {
    let world = World::new();
    let first = world.claude(&uuid(1)).user("First.").reply("Done.");
    first.save();
    let second = world.codex(&uuid(2)).at(minutes_ago(30)).user("Second.").reply("Done.").save();
    assert_eq!(summaries(&world, &[]), ["Second.", "First."]);
    first.at(minutes_ago(5)).user("More.").reply("Done.").save();
    assert_eq!(summaries(&world, &[]), ["First.", "Second."]);
    fs::remove_file(second).unwrap();
    assert_eq!(summaries(&world, &[]), ["First."]);
    assert!(indexed_text(&world).contains("First.") && !indexed_text(&world).contains("Second."));
}

#[test]
fn the_index_is_used_until_it_is_rebuilt_and_written_only_on_change() {
    let world = world();
    world.carry(&["scan"]).ok();
    let mut marked = [&index(&world)[..], b"not an entry"].concat();
    let at = marked.windows(4).position(|word| word == b"feed").unwrap();
    marked[at..at + 4].copy_from_slice(b"mark");
    world.write(INDEX, &marked);
    assert_eq!(summaries(&world, &["-n", "1"]), ["Fix the mark."]);
    assert_eq!(index(&world), marked);
    assert_eq!(world.carry(&["rebuild", "--json"]).json()["total"], 3);
    assert_eq!(summaries(&world, &["-n", "1"]), ["Fix the feed."]);
}

#[test]
fn a_damaged_or_unwritable_index_changes_nothing() {
    let world = world();
    let expected = summaries(&world, &[]);
    let whole = index(&world);
    for damaged in [&whole[..whole.len() / 2], b"\xff\0\xff", b""] {
        world.write(INDEX, damaged);
        assert_eq!(summaries(&world, &[]), expected);
    }
    fs::remove_dir_all(world.path("~/.cache")).unwrap();
    world.write("~/.cache", "a file where the folder should be");
    assert_eq!(summaries(&world, &[]), expected);
}

#[test]
fn many_sessions_come_in_the_same_order_with_the_index_as_without() {
    let (world, time) = (World::new(), minutes_ago(60));
    for n in 0..60 {
        world.claude(&uuid(n)).at(time).user(&format!("Task {n}")).reply("Done.").save();
    }
    let expected: Vec<_> = (0..50).map(|n| format!("Task {n}")).collect();
    assert_eq!([summaries(&world, &[]), summaries(&world, &[])], [expected.clone(), expected]);
}

#[test]
fn no_secret_is_listed_or_indexed() {
    let world = World::new();
    // The token lies across the place where a long prompt is cut.
    let prompt = format!("Deploy falcon-7 {}{}", "soon ".repeat(35), fake_secret());
    world.claude(&uuid(1)).cwd("~/blog").user(&prompt).reply("Done.").save();
    let seen = || summaries(&world, &[]).concat() + &indexed_text(&world);
    assert!(!seen().contains(&fake_secret()[..8]) && seen().contains("falcon-7"));

    // The patterns are those of the session's project, wherever carry runs and whenever they were set.
    let settings = world.write("~/blog/.carry.toml", "[redact]\nextra_patterns = ['falcon-\\d']");
    assert!(!seen().contains("falcon-7"));
    fs::remove_file(settings).unwrap();
    assert!(seen().contains("falcon-7"));
}

#[test]
fn a_summarizers_session_is_not_listed() {
    let world = World::new();
    world.claude(&uuid(1)).cwd("~/tmp/carry-summarizer-x1").user("Summarize this.").reply("{}").save();
    assert_eq!(summaries(&world, &[]), [""; 0]);
}

#[test]
fn a_broken_store_hides_no_other() {
    let world = world();
    world.write("~/.local/share/opencode/opencode.db", "This is no database. ".repeat(100));
    world.write(format!("~/.claude/projects/x/{}.jsonl", uuid(9)), b"\xff\xfe\0{{{");
    let output = world.carry(&["list", "--jsonl"]).ends_with(0);
    assert_eq!(output.stdout.lines().count(), 3);
    assert!(output.stderr.contains("OpenCode") && output.stderr.contains("opencode.db"), "{}", output.stderr);
    let scan = world.carry(&["scan", "--json"]).json();
    let opencode = scan["assistants"].as_array().unwrap().iter().find(|it| it["id"] == "opencode").unwrap();
    assert_eq!((&scan["total"], opencode["problems"].as_array().unwrap().len()), (&3.into(), 1));
}

#[test]
fn a_closed_pipe_is_silent() {
    let world = world();
    for args in
        [&["list"][..], &["list", "--json"], &["handoff", "--stdout", &uuid(1)], &["completions", "zsh"], &["--help"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = world.carry(args).command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8(output.stderr).unwrap()),
            (Some(0), String::new()),
            "{args:?}"
        );
    }
}

#[test]
fn a_branch_is_masked_as_its_own_project_would_mask_it() {
    let world = World::with_git();
    let secret = ["Qv4w", "mnpq", "rstkd"].concat();
    world.write("~/api/.carry.toml", "[redact]\nextra_patterns = ['ACME-[0-9]{8}']\n");
    world.claude(&uuid(1)).cwd(world.path("~/api")).branch("fix/ACME-12345678").user("Fix it.").reply("Fixed.").save();
    world.claude(&uuid(2)).branch(&format!("try/{secret}")).user("Try it.").reply("Tried.").save();
    assert!(world.carry(&["list"]).ok().contains(&secret));
    world.carry(&["scrub"]).stdin(secret.clone()).ok();
    for args in [&["list"][..], &["list", "--json"], &["list", "--jsonl"]] {
        let text = world.carry(args).ok();
        assert!(!text.contains("12345678") && !text.contains(&secret), "{text}");
        assert!(text.contains("[REDACTED:custom]") && text.contains("[REDACTED:secret]"), "{text}");
    }
}
