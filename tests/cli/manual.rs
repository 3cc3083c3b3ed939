//! The help, and what is made from it.

use std::path::Path;
use std::{env, fs};

use crate::harness::World;

const PREFACE: &str = "\
# Commands

`SESSION` is an id, the start of one, `ASSISTANT:ID`, or the path of a session file in any known format. Left out, it is the
session that carry was called from, or else [the one that `carry status` shows](switching.md#which-session).

Every command takes `--cwd DIR`, which acts as if carry were started there, and `--help`. Results go to stdout and the rest to
stderr. The exit code is 0, 1 for a failure, or 2 for a wrong call. See [JSON output](json.md) and [Settings](settings.md).
`carry --help` lists the main commands, and `carry help --all` prints the list below. `ASSISTANT` in that list stands for an
assistant's name used as a command, and each has the arguments and options of [`carry claude`](#carry-claude).

<!-- The rest is the program's help. After changing that, run: UPDATE_DOCS=1 cargo test --workspace --test cli manual -->
";

/// The names in the lists of commands that stand between a help's usage and its options.
fn commands(help: &str) -> Vec<&str> {
    let lists = help.split("\n\n").filter_map(|part| part.split_once(":\n  ").map(|(title, _)| (title, part)));
    let lists = lists.take_while(|(title, _)| !["Arguments", "Options"].contains(title));
    let names = lists.flat_map(|(_, list)| list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()));
    names.filter(|name| !name.is_empty()).map(|name| if name == "ASSISTANT" { "claude" } else { name }).collect()
}

#[test]
fn the_help_is_short_and_leads_to_the_rest() {
    let world = World::new();
    let short = world.carry(&["--help"]).ok();
    assert!(short.lines().all(|line| line.len() <= 80) && commands(&short).len() <= 12, "{short}");
    insta::assert_snapshot!(short);
    for same in ["-h", "help"] {
        assert_eq!(world.carry(&[same]).ok(), short);
    }
    let keep = world.carry(&["rules", "keep", "--help"]).ok();
    for same in [["help", "rules", "keep"], ["rules", "help", "keep"]] {
        assert_eq!(world.carry(&same).ok(), keep);
    }
    assert!(world.carry(&["help", "ls"]).ok().contains("Usage: carry list"));
    for mistyped in [&["scrb"][..], &["help", "scrb"]] {
        assert!(world.carry(mistyped).fails(2).contains("'scrub'"));
    }
}

#[test]
fn a_command_that_can_only_refuse_is_accepted_and_never_offered() {
    let world = World::new();
    assert!(world.carry(&["copilot-chat"]).fails(1).contains("carry to copilot-chat"));
    assert!(!world.carry(&["help", "--all"]).ok().contains("copilot-chat"));
    for args in [&["completions", "fish"][..], &["man"]] {
        let text = world.carry(args).ok();
        assert!(text.contains("Copilot CLI session") && !text.contains("Copilot Chat session"), "{args:?}");
    }
}

#[test]
fn each_command_has_an_example_and_the_docs_are_the_help() {
    let world = World::new();
    let overview = world.carry(&["help", "--all"]).ok();
    let mut page = format!("{PREFACE}\n```text\n{overview}```\n");
    let mut due = Vec::from_iter(commands(&overview).into_iter().rev().map(str::to_owned));
    while let Some(command) = due.pop() {
        let help = world.carry(&Vec::from_iter(command.split(' ').chain(["-h"]))).ok();
        due.extend(
            commands(&help)
                .into_iter()
                .rev()
                .filter(|inner| *inner != "help")
                .map(|inner| format!("{command} {inner}")),
        );
        let example = help.split_once("\nExample").is_some_and(|(_, examples)| examples.contains("carry"));
        assert!(example, "`carry {command} --help` has no example");
        let (about, usage) = help.split_once("\n\n").unwrap();
        let is_common = |line: &&str| ["--cwd ", "-h, --help"].iter().any(|flag| line.trim_start().starts_with(flag));
        let usage: String =
            usage.lines().filter(|line| !is_common(line)).flat_map(|line| [line.trim_end(), "\n"]).collect();
        page += &format!("\n## carry {command}\n\n{about}.\n\n```text\n{}```\n", usage.replace("Options:\n\n", ""));
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/commands.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page;
    assert!(is_current, "docs/commands.md is out of date: run this test with UPDATE_DOCS=1");
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let world = World::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = world.carry(&["completions", shell]).ok();
        assert!(script.contains("compact-all") && script.contains("budget"), "{shell}");
    }
    assert!(world.carry(&["completions", "bash"]).ok().contains("ollama"));
    assert!(world.carry(&["completions", "tcsh"]).fails(2).contains("bash"));
    assert!(world.carry(&["man"]).ok().contains(".TH carry 1"));
    world.carry(&["man", "man1"]).ok();
    assert!(world.read("man1/carry-handoff.1").contains("budget"));
}

#[test]
fn the_help_fits_a_narrow_terminal() {
    let help = World::new().carry(&["--help"]).env("COLUMNS", "60").ok();
    assert!(help.lines().all(|line| line.len() <= 60), "{help}");
}

#[cfg(unix)]
#[test]
fn help_completes_the_commands_of_the_one_before() {
    let world = World::new();
    let script = world.carry(&["completions", "bash"]).ok();
    let offered = |words: &str| {
        let call = format!(
            "COMP_WORDS=(carry {words} ''); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _carry carry '' x; echo \"${{COMPREPLY[@]}}\""
        );
        let text = crate::harness::Run::new(world.command("/bin/bash")).stdin(format!("{script}\n{call}\n")).ok();
        ["keep", "handoff"].map(|name| text.split_whitespace().any(|word| word == name))
    };
    assert_eq!(["help", "help rules", "rules help"].map(offered), [[false, true], [true, false], [true, false]]);
}
