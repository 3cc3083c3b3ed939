//! Runs the example in a scratch home, whose project is a repository with the sample session.

use std::fs;
use std::process::Command;

#[test]
fn it_saves_the_handoff_of_the_projects_session() {
    let home = tempfile::tempdir().unwrap();
    let (project, store) = (home.path().join("bookings"), home.path().join(".claude/projects/bookings"));
    for folder in [&store, &project.join(".git/objects"), &project.join(".git/refs")] {
        fs::create_dir_all(folder).unwrap();
    }
    fs::write(project.join(".git/HEAD"), "ref: refs/heads/feature/reminders\n").unwrap();
    let sample = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../sample-session.jsonl")).unwrap();
    let sample = sample.replace("/home/dev/bookings", &project.to_str().unwrap().replace('\\', r"\\"));
    fs::write(store.join("sample.jsonl"), sample).unwrap();

    let mut command = Command::new(env!("CARGO_BIN_EXE_example-whole-engine"));
    command.env_clear().envs([("HOME", home.path()), ("USERPROFILE", home.path())]).current_dir(&project);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let handoff = fs::read_to_string(String::from_utf8(output.stdout).unwrap().trim_end()).unwrap();
    assert!(handoff.contains("## Rules\n- Use pnpm instead of npm."), "{handoff}");
    assert!(handoff.contains("## Repository state") && project.join(".git/carry").is_dir(), "{handoff}");
}
