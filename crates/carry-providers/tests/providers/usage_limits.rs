//! The limit that a session's description has, which must agree with a reading of the whole.

use carry_core::{EventKind, Host, Stop};

use crate::support::{fixture, read, sessions};

#[test]
fn each_recorded_scenario_ends_at_a_limit_and_codex_says_when_that_resets() {
    for (id, name, is_final, wait) in [
        ("claude", "claude-2.1.358", true, None),
        ("codex", "codex-0.177.3", true, Some(60)),
        ("codex", "codex-0.100.0", true, Some(60)),
        ("gemini", "gemini-0.72.0", true, None),
        ("copilot", "copilot-1.0.102", true, None),
        ("opencode", "opencode-1.19.5", true, None),
        ("qwen", "qwen-0.24.4", true, None),
    ] {
        let host = Host::new(fixture(name));
        let found = sessions(id, &host).into_iter().find(|found| found.session.limit.is_some()).expect(name);
        let limit = found.session.limit.unwrap();
        let minutes = limit.resets.map(|resets| (resets.since(limit.met).as_secs() + 30) / 60);
        assert_eq!((limit.is_final(limit.met), minutes), (is_final, wait), "{name}");
        assert_eq!(read(&found, &host).session.limit, Some(limit), "{name}");
    }
}

#[test]
fn no_session_has_a_limit_unless_its_last_turn_was_stopped_by_one() {
    for home in std::fs::read_dir(fixture("")).unwrap().map(|entry| entry.unwrap().path()) {
        let host = Host::new(&home);
        let all = ["claude", "codex", "gemini", "copilot", "opencode", "qwen"].map(|id| sessions(id, &host));
        for found in all.iter().flatten().filter(|found| found.session.limit.is_some()) {
            let last = read(found, &host).events.pop().map(|event| event.kind);
            assert_eq!(last, Some(EventKind::Stop(Stop::RateLimit)), "{}", found.session.locator.path.display());
        }
    }
}
