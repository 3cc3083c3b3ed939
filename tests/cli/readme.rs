//! The README's first command gives what the README shows.

use std::path::Path;

use crate::harness::World;

#[test]
fn the_sample_session_gives_the_lines_that_are_shown() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let readme = std::fs::read_to_string(root.join("README.md")).unwrap();
    let sample = root.join("examples/sample-session.jsonl");
    let handoff = World::with_git().carry(&["handoff", sample.to_str().unwrap(), "--stdout"]).ok();
    let shown = readme.split("```markdown").nth(1).unwrap().split("```").next().unwrap();
    let missing: Vec<_> = shown.lines().filter(|line| !handoff.contains(line)).collect();
    assert!(missing.is_empty(), "{missing:#?} in\n{handoff}");
}
