//! Tests the provider on a history that aider 0.86.2 wrote against a scripted model.

use std::fs;
use std::path::Path;
use std::process::Command;

use carry_core::Host;
use tempfile::TempDir;

const FILE: &str = ".aider.chat.history.md";
const HISTORY: &str = include_str!("home/shop/.aider.chat.history.md");

/// A scratch home that is also the project.
fn project(history: &str) -> TempDir {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join(FILE), history).unwrap();
    home
}

fn carry(home: &TempDir, args: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_example-aider"));
    command.env_clear().envs(["HOME", "USERPROFILE", "PATH"].map(|name| (name, home.path()))).current_dir(home);
    let output = command.args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn section(history: &str, heading: &str) -> String {
    let handoff = carry(&project(history), &["handoff", "--stdout"]);
    let found = handoff.split("\n## ").find_map(|section| section.strip_prefix(heading));
    found.unwrap_or_default().trim().to_owned()
}

#[test]
fn it_keeps_the_provider_contract() {
    let home = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/home");
    let host = Host::new(&home).with_vars([("PWD", home.join("shop"))]);
    carry_providers::check_provider(&example_aider::Aider, &host).unwrap();
}

#[test]
fn only_the_chat_with_a_request_is_listed() {
    let listed = carry(&project(HISTORY), &["list", "--jsonl"]);
    assert_eq!(listed.lines().count(), 1, "{listed}");
    assert!(listed.contains(r#""id":"20261226-090201","source":"aider""#), "{listed}");
}

#[test]
fn the_handoff_has_the_rules_the_files_and_the_unanswered_request() {
    assert!(section(HISTORY, "Rules").contains("Use Decimal instead of float for money"));
    assert_eq!(section(HISTORY, "Files changed"), "- `./src/coupon.py`\n- `./src/discount.py`");
    assert!(section(HISTORY, "Next step").contains("Write the refund tests next."));
    assert!(carry(&project(HISTORY), &["handoff", FILE, "--stdout"]).contains("rate limit"));
}

#[test]
fn commands_and_the_models_headings_and_edits_are_no_ones_words() {
    let export = carry(&project(HISTORY), &["export"]);
    assert_eq!(export.matches("Where is total defined?").count(), 1, "{export}");
    assert!(!export.contains("/add") && !export.contains("PERCENT"), "{export}");
    assert!(section(HISTORY, "Session notes").contains("4 turns"));
}

#[test]
fn an_undone_commits_edits_are_left_out() {
    let undone = HISTORY.replace("> The file src/coupon.py was not", "> Removed: 2d90dd8");
    assert_eq!(section(&undone, "Files changed"), "- `./src/discount.py`");
}

#[test]
fn a_history_that_an_editor_saved_keeps_its_rules() {
    let trimmed: String = HISTORY.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    for saved in [format!("\u{feff}{}", HISTORY.trim_start().replace('\n', "\r\n")), trimmed] {
        assert_eq!(section(&saved, "Rules"), section(HISTORY, "Rules"));
    }
}

#[test]
#[cfg(unix)]
fn aider_is_started_with_the_handoff_a_first_prompt_and_the_users_arguments() {
    let home = project(HISTORY);
    std::os::unix::fs::symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stand-in"), home.path().join("aider"))
        .unwrap();
    let given = carry(&home, &["to", "aider", "--", "--no-git"]);
    assert!(given.contains("## Rules\n- Use Decimal instead of float"), "{given}");
    assert!(given.contains("\n/code Resume from a carry handoff.") && given.ends_with("\n--no-git\n"), "{given}");
}
