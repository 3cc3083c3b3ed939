//! Runs the example in a scratch home.

use std::fs;
use std::process::Command;

#[test]
fn the_status_gains_a_line_with_each_turn() {
    let home = tempfile::tempdir().unwrap();
    let mut events = String::new();
    let mut handoff_after = |minute: u8, request: &str, reply: &str| {
        for (role, text) in [("user", request), ("assistant", reply)] {
            let time = format!("2026-11-12T14:{minute}:00Z");
            events +=
                &format!(r#"{{"type": "{role}.message", "timestamp": "{time}", "data": {{"content": "{text}"}}}}"#);
            events += "\n";
        }
        fs::write(home.path().join("session.jsonl"), &events).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_example-summarizer"));
        command.env_clear().envs([("HOME", home.path()), ("USERPROFILE", home.path())]).current_dir(&home);
        let output = command.args(["handoff", "session.jsonl", "--summarizer", "milestones"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        fs::read_to_string(String::from_utf8(output.stdout).unwrap().trim_end()).unwrap()
    };

    handoff_after(10, "Add refunds.", "Refunds work. They are in src/refund.py.");
    let handoff = handoff_after(20, "Test them.", "The tests pass. There are three.");
    let milestones: Vec<_> = handoff.lines().filter_map(|line| Some(line.split_once("✓ ")?.1)).collect();
    assert_eq!(milestones, ["Refunds work.", "The tests pass."], "{handoff}");
}
