//! Known secrets between engines that run side by side, on stores in a scratch folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::engine::intake::Input;
use crate::files::files_under;
use crate::model::{DecisionKind, Host, Locator, PromptKind, Session, SessionKey, Timestamp, Transcript};
use crate::project::Context;
use crate::record::{GivenNote, Merge, OpenItems};
use crate::{Engine, Options, Update, scrub};

fn open(home: &Path) -> Engine {
    fs::create_dir_all(home.join("shop")).unwrap();
    Engine::new(Host::new(home), &home.join("shop"), None, Options::default()).unwrap()
}

fn session(engine: &Engine, id: &str, request: &str) -> Transcript {
    let mut session = Session::new("test", id, Locator::new(id));
    session.cwd = Some(engine.root().to_owned());
    let mut transcript = Transcript::new("Test", session);
    transcript.prompt(PromptKind::Typed, request);
    transcript
}

fn scrub_swordfish(engine: &Engine) {
    let scrubbed = scrub(engine.host(), engine.root(), &["swordfish"], |_| Ok(None)).unwrap();
    assert_eq!((scrubbed.remaining, scrubbed.problems), (Vec::new(), Vec::new()));
}

#[track_caller]
fn assert_erased(home: &Path) {
    let holds = |file: &PathBuf| {
        format!("{}{}", file.display(), String::from_utf8_lossy(&fs::read(file).unwrap())).contains("swordfish")
    };
    assert_eq!(Vec::from_iter(files_under(home).into_iter().filter(holds)), Vec::<PathBuf>::new());
}

#[test]
fn a_session_that_was_read_before_a_scrub_and_is_committed_after_it_brings_nothing_back() {
    let home = tempfile::tempdir().unwrap();
    let engine = open(home.path());
    engine.decide(DecisionKind::Decision, "Keep prices in cents.").unwrap();
    let context = Context::new(&engine.project);
    let input = Input::Transcript(Box::new(session(&engine, "1", "Deploy the swordfish build. Always tag swordfish.")));
    let batch = engine.read_named(&context, vec![input], None).unwrap();
    scrub(engine.host(), engine.root(), &["swordfish"], |_| Ok(None)).unwrap();
    engine.commit_batch(&context, &batch).unwrap();
    assert_erased(home.path());
    assert!(engine.handoff(None, &[]).unwrap().markdown.contains("Deploy the [REDACTED:secret] build."));
}

#[test]
fn a_handoff_from_before_a_scrub_is_handed_over_masked() {
    let home = tempfile::tempdir().unwrap();
    let engine = open(home.path());
    let handoff = engine.update(Update::new().next("Deploy the swordfish build.").keep_copy()).unwrap();
    scrub_swordfish(&engine);
    engine.hand_over(&handoff, "test").unwrap();
    assert_erased(home.path());
    assert_eq!(files_under(&engine.root().join(".carry/launches")).len(), 1);
}

#[test]
fn a_dry_run_masks_what_it_learns_and_writes_nothing() {
    let home = tempfile::tempdir().unwrap();
    let engine = open(home.path()).dry_run();
    let value = ["Tr0ut", "Kettle77"].join("-");
    engine.update(Update::new().transcript(session(&engine, "1", &format!("Set DB_PASSWORD={value} there.")))).unwrap();
    let handoff = engine.update(Update::new().transcript(session(&engine, "2", &format!("Try {value} now.")))).unwrap();
    assert!(handoff.markdown.contains("Try [REDACTED:secret] now."), "{}", handoff.markdown);
    assert_eq!(files_under(home.path()), Vec::<PathBuf>::new());
}

#[test]
fn notes_merges_and_damaged_files_lose_the_word_too() {
    let home = tempfile::tempdir().unwrap();
    let engine = open(home.path());
    let time = Timestamp::from_millis(1_000);
    let changed = engine.change_now(|operation| {
        let line = "[carry] dead end: swordfish was refused".to_owned();
        operation.transaction.put(GivenNote { session: SessionKey::new("test", "1"), turn: 1, began: time, line });
        let open = Some(OpenItems { pending: vec!["Announce swordfish".to_owned()], ..OpenItems::default() });
        let (into, from) = (operation.context.git.head.clone(), crate::model::BranchId::named("side"));
        operation.transaction.put(Merge { into, from, time, commit: None, until: time, open });
        operation.transaction.state_mut().untold.warnings.push("swordfish was left out".to_owned());
        Ok(())
    });
    changed.unwrap();
    let facts = engine.store_path().join("record/facts.jsonl");
    fs::write(&facts, fs::read_to_string(&facts).unwrap() + "{\"entry\": swordfish}\n").unwrap();
    fs::write(engine.store_path().join("revisions/cut.json"), "{\"markdown\": \"swordfish").unwrap();

    let scrubbed = scrub(engine.host(), engine.root(), &["swordfish"], |_| Ok(None)).unwrap();
    assert_eq!(scrubbed.remaining, Vec::<PathBuf>::new());
    assert_erased(home.path());
    let facts = fs::read_to_string(facts).unwrap();
    for kept in ["[carry] dead end: [REDACTED:secret] was", "Announce [REDACTED:secret]", "\": [REDACTED:secret]}"] {
        assert!(facts.contains(kept), "{facts}");
    }
}
