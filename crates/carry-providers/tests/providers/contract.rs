//! The contract suite over every registered provider, and on providers that break it.

use std::fs;
use std::path::{Path, PathBuf};

use carry_core::{Error, Host, Locator, PromptKind, Provider, Redactor, Result, Session, Source, Transcript};
use carry_providers::{Catalog, Registry, check_provider};
use proptest::prelude::*;

use crate::support::{fixture, sessions};

/// The folders `tests/fixtures/<id>-<version>*` and `<id>-written`.
pub(crate) fn fixtures_of(id: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(fixture("")).unwrap().map(Result::unwrap);
    let is_version = |rest: &str| rest == "written" || rest.starts_with(|c: char| c.is_ascii_digit());
    let own = entries
        .filter(|entry| entry.file_name().to_string_lossy().strip_prefix(&format!("{id}-")).is_some_and(is_version));
    own.map(|entry| entry.path()).collect()
}

#[test]
fn every_registered_provider_keeps_the_contract() {
    let (empty, mut breaches) = (tempfile::tempdir().unwrap(), Vec::new());
    for provider in Registry::builtin().providers() {
        let mut homes = fixtures_of(provider.id());
        if homes.is_empty() {
            // Here one that reads sessions fails, for want of any.
            homes.push(empty.path().to_owned());
        }
        for home in homes {
            let checked = check_provider(&**provider, &Host::new(&home));
            breaches.extend(checked.err().map(|error| format!("in {}, {error}", home.display())));
        }
    }
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}

#[test]
fn a_session_file_is_recognized_by_its_own_provider_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let catalog = Catalog::new(Registry::builtin(), Host::new(folder.path())).read_only();
    let copy = folder.path().join("attachment.txt");
    for provider in Registry::builtin().providers() {
        let found = fixtures_of(provider.id()).into_iter().flat_map(|home| sessions(provider.id(), &Host::new(home)));
        for session in found.map(|found| found.session).filter(|session| session.locator.key.is_none()) {
            if fs::copy(&session.locator.path, &copy).is_ok() {
                // One whose messages are in other files says so, and names its assistant.
                match catalog.open(&copy) {
                    Ok(found) => assert_eq!(found.session.source, provider.id(), "{session:?}"),
                    Err(error) => assert!(error.to_string().contains(provider.label()), "{error}"),
                }
            }
        }
    }
}

/// Any bytes, among the words and punctuation that the formats are made of.
fn contents() -> impl Strategy<Value = Vec<u8>> {
    let words = "type user assistant gemini message messages content parts text id sessionId payload data $set \
                 $rewindTo toolCalls functionCall tool_use session_meta response_item user.message timestamp";
    let word = prop::sample::select(Vec::from_iter(words.split(' '))).prop_map(|word| format!("\"{word}\""));
    let value = word.clone().prop_recursive(4, 32, 5, move |inner| {
        let member = (word.clone(), inner.clone()).prop_map(|(key, value)| format!("{key}:{value}"));
        prop_oneof![
            3 => prop::collection::vec(member, 0..5).prop_map(|members| format!("{{{}}}", members.join(","))),
            1 => prop::collection::vec(inner, 0..3).prop_map(|items| format!("[{}]", items.join(","))),
        ]
    });
    let piece = prop_oneof![
        4 => value.prop_map(|value| (value + "\n").into_bytes()),
        1 => prop::collection::vec(any::<u8>(), 0..40),
        1 => prop::sample::select(vec![&b"{\n"[..], b"\x28\xb5\x2f\xfd", b"SQLite format 3\0"]).prop_map(Vec::from),
    ];
    prop::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_bytes_make_a_reader_panic(content in contents()) {
        let folder = tempfile::tempdir().unwrap();
        let (host, path) = (Host::new(folder.path()), folder.path().join("session.jsonl"));
        fs::write(&path, content).unwrap();
        for source in Registry::builtin().providers().iter().filter_map(|provider| provider.source()) {
            let recognized = source.recognize(&host, &path);
            let locator = recognized.clone().unwrap_or_else(|| Locator::new(&path));
            let described = source.describe(&host, &locator);
            let mut transcript = Transcript::new("", Session::new("", "", locator.clone()));
            let read = source.read(&host, &locator, &mut transcript);
            transcript.redact(&Redactor::new());
            prop_assert!(recognized.is_none() || described.is_ok() && read.is_ok(), "{described:?} {read:?}");
        }
    }
}

/// Reads `notes/*`, a prompt a line, with the fault of this name.
struct Faulty(&'static str);

impl Provider for Faulty {
    fn id(&self) -> &str {
        if self.0 == "id" { "My Notes" } else { "notes" }
    }

    fn label(&self) -> &str {
        "Notes"
    }

    fn source(&self) -> Option<&dyn Source> {
        Some(self)
    }
}

impl Source for Faulty {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        vec![host.home().join("notes")]
    }

    fn discover(&self, host: &Host) -> Vec<Result<Locator>> {
        match fs::read_dir(host.home().join("notes")) {
            Ok(entries) => entries.map(|entry| Ok(Locator::new(entry.unwrap().path()))).collect(),
            Err(error) if self.0 == "no store" => vec![Err(Error::io("notes")(error))],
            Err(_) => Vec::new(),
        }
    }

    fn describe(&self, _: &Host, locator: &Locator) -> Result<Option<Session>> {
        let name = locator.path.file_name().unwrap().to_string_lossy();
        let mut session = Session::new(self.id(), if self.0 == "twice" { "same" } else { &name }, locator.clone());
        session.title = Some("Notes".into());
        Ok(Some(session))
    }

    fn read(&self, _: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        let bytes = fs::read(&locator.path).map_err(Error::io(&locator.path))?;
        match self.0 {
            "panic" => _ = str::from_utf8(&bytes).unwrap(),
            "write" => fs::write(&locator.path, "Read.").unwrap(),
            _ => {}
        }
        let text = if self.0 == "write" { "Read.".into() } else { String::from_utf8_lossy(&bytes) };
        for line in text.lines() {
            transcript.prompt(PromptKind::Typed, line);
        }
        Ok(())
    }

    fn recognize(&self, _: &Host, path: &Path) -> Option<Locator> {
        (self.0 == "greedy" && path.exists()).then(|| Locator::new(path))
    }

    fn text_files(&self, _: &Host, locator: &Locator) -> Vec<PathBuf> {
        vec![if self.0 == "text" { locator.path.with_file_name("a") } else { locator.path.clone() }]
    }
}

#[test]
fn each_fault_is_named() {
    let home = tempfile::tempdir().unwrap();
    let host = Host::new(home.path());
    let breach = |fault| check_provider(&Faulty(fault), &host).unwrap_err().to_string();
    assert!(breach("none").contains("the fixture has no listed session"));

    fs::create_dir(home.path().join("notes")).unwrap();
    fs::write(home.path().join("notes/a"), "Add refunds\n").unwrap();
    fs::write(home.path().join("notes/b"), "Fix the cart\n").unwrap();
    check_provider(&Faulty("none"), &host).unwrap();
    for (fault, expected) in [
        ("id", "names: an id is made of"),
        ("twice", "`same` is listed twice"),
        ("no store", "where there is no store"),
        ("write", "reading changed"),
        ("greedy", "`recognize` claims empty.jsonl"),
        ("text", "`Fix` is in none of the `text_files`"),
    ] {
        assert!(breach(fault).contains(expected), "{fault}: {}", breach(fault));
    }

    let panic = breach("panic");
    let kept = panic.split_once(" changed to ").and_then(|(_, rest)| rest.split_once(", it panicked")).unwrap().0;
    assert!(fs::read_to_string(kept).is_err(), "the file that caused the panic should be kept");
    fs::remove_file(kept).unwrap();
    assert_eq!(fs::read(home.path().join("notes/a")).unwrap(), b"Add refunds\n");
}
