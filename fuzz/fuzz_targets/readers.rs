//! Takes any bytes for a session file: each reader that recognizes them reads them, and a handoff is made of that.
#![no_main]

use std::sync::LazyLock;

use carry_core::{Engine, Found, Host, Options, Session, Update};
use carry_providers::Registry;
use tempfile::TempDir;

const BUDGET: usize = 2_000;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (host, path) = (Host::new(FOLDER.path()), FOLDER.path().join("session.jsonl"));
    std::fs::write(&path, bytes).unwrap();
    for provider in Registry::builtin().providers() {
        let Some(source) = provider.source() else { continue };
        let Some(locator) = source.recognize(&host, &path) else { continue };
        let described = source.describe(&host, &locator).ok().flatten();
        let session = described.unwrap_or_else(|| Session::new(provider.id(), "1", locator));

        let mut options = Options::default();
        options.budget = BUDGET;
        let engine = Engine::new(host.clone(), FOLDER.path(), None, options).unwrap().dry_run();
        if let Ok(handoff) = engine.update(Update::new().session(Found::new(provider.clone(), session))) {
            assert!(handoff.markdown.chars().count() <= BUDGET, "{}", handoff.markdown);
        }
    }
});
