//! Takes any text for a handoff that is imported, given as a brief, or typed into one of carry's own.
#![no_main]

use std::sync::LazyLock;

use carry_core::{Engine, Host, Locator, Options, PromptKind, Session, Transcript, Update};
use tempfile::TempDir;

const BUDGET: usize = 2_000;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let mut options = Options::default();
    options.budget = BUDGET;
    let engine = Engine::new(Host::new(FOLDER.path()), FOLDER.path(), None, options).unwrap().dry_run();

    let mut transcript = Transcript::new("Fuzzer", Session::new("fuzzer", "1", Locator::new("session")));
    transcript.prompt(PromptKind::Typed, "Add refunds. Never use floats.");
    transcript.reply("I added them. Should they cover shipping?");
    let own = engine.update(Update::new().transcript(transcript)).unwrap();
    let (before, after) = own.markdown.split_at(own.markdown.floor_char_boundary(bytes.len() % own.markdown.len()));

    let handoff = match bytes.len() % 4 {
        0 => engine.import(&text),
        1 => engine.update(Update::new().brief(&text)),
        2 => engine.edit(&own, &text),
        _ => engine.edit(&own, &format!("{before}{text}{after}")),
    };
    if let Ok(handoff) = handoff {
        assert!(handoff.markdown.chars().count() <= BUDGET, "{}", handoff.markdown);
        assert!(!handoff.markdown.contains('\x1b'), "{:?}", handoff.markdown);
    }
});
