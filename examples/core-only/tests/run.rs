//! Runs the example in a scratch home.

use std::fs;
use std::process::Command;

#[test]
fn it_prints_a_redacted_handoff_and_writes_nothing() {
    let home = tempfile::tempdir().unwrap();
    let secret = format!("user: Use postgres://shop:{}@db.example.test/shop\n", "tr0ub4dor");
    fs::write(home.path().join("chat.log"), format!("{}{secret}", include_str!("../chat.log"))).unwrap();

    let mut command = Command::new(env!("CARGO_BIN_EXE_example-core-only"));
    command.env_clear().envs([("HOME", home.path()), ("USERPROFILE", home.path())]).current_dir(&home);
    let handoff = String::from_utf8(command.arg("chat.log").output().unwrap().stdout).unwrap();

    assert!(handoff.contains("## Rules\n- Never round money with floats."), "{handoff}");
    assert!(handoff.contains("## Files changed\n- `./src/refund.py`"), "{handoff}");
    assert!(handoff.contains("db.example.test") && !handoff.contains("tr0ub4dor"), "{handoff}");
    assert_eq!(fs::read_dir(&home).unwrap().count(), 1);
}
