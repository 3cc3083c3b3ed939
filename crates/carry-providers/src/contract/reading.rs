//! Checks a [`Source`] on sessions that are whole.

use std::collections::HashSet;
use std::fs;

use carry_core::{Conversation, EventKind, Host, Locator, PromptKind, Provider, Redactor, Session, Source, Transcript};

use super::{Checked, Scratch, breach, ensure};

/// Every session that is listed. Any error is a breach.
pub(super) fn listed(source: &dyn Source, host: &Host) -> Checked<Vec<Session>> {
    let mut sessions = Vec::new();
    for locator in source.discover(host) {
        let locator = locator.map_err(|error| format!("`discover` failed: {error}"))?;
        let session = source.describe(host, &locator).map_err(|error| format!("`describe` failed: {error}"))?;
        ensure(session.iter().all(|session| is_at(session, &locator)), "`describe` changed a locator")?;
        sessions.extend(session);
    }
    Ok(sessions)
}

/// Whether `session` is the description of `locator`. `describe` may fill in a size that `discover` left at 0.
pub(super) fn is_at(session: &Session, locator: &Locator) -> bool {
    let mut described = session.locator.clone();
    if locator.bytes == 0 {
        described.bytes = 0;
    }
    described == *locator
}

pub(super) fn read(source: &dyn Source, host: &Host, session: &Session) -> Checked<Conversation> {
    let mut transcript = Transcript::new("", session.clone());
    source.read(host, &session.locator, &mut transcript).map_err(|error| format!("`read` failed: {error}"))?;
    Ok(transcript.redact(&Redactor::new()))
}

pub(super) fn sessions(provider: &dyn Provider, scratch: &Scratch) -> Checked {
    let Some(source) = provider.source() else { return Ok(()) };
    let host = &scratch.host;
    let before = scratch.files()?;
    let sessions = listed(source, host)?;
    ensure(sessions == listed(source, host)?, "two listings of the same store differ")?;
    let mut ids = HashSet::new();
    let mut has_words = false;
    for session in &sessions {
        ensure(ids.insert(&session.id), format!("`{}` is listed twice", session.id))?;
        let checked = one_session(provider.id(), source, host, session);
        has_words |= checked.map_err(|breach| format!("in {}, {breach}", session.locator.path.display()))?;
    }
    ensure(has_words, "the fixture has no listed session in which the user said something")?;

    // SQLite keeps its locks in files beside a database, even for those who only read.
    let is_lock = |name: &str| name.ends_with("-shm") || name.ends_with("-wal");
    let mut after = scratch.files()?;
    after.retain(|path, content| before.get(path) != Some(content) && !is_lock(&path.to_string_lossy()));
    let changed = after.keys().chain(before.keys().filter(|path| !path.exists())).next();
    changed.map_or(Ok(()), |path| Err(format!("reading changed {}", path.display())))
}

/// True if the user said something in it.
fn one_session(provider: &str, source: &dyn Source, host: &Host, session: &Session) -> Checked<bool> {
    ensure(session.source == provider, format!("the source is `{}`, not the provider's id", session.source))?;
    ensure(!session.id.trim().is_empty(), "the id is blank")?;
    let is_rooted = source.roots(host).iter().any(|root| session.locator.path.starts_with(root));
    ensure(is_rooted, "the session lies outside `roots`")?;

    let conversation = read(source, host, session)?;
    ensure(conversation == read(source, host, session)?, "two readings differ")?;
    let whole = &conversation.session;
    ensure(
        whole.key() == session.key(),
        format!("`describe` gives the id `{}` and `read` `{}`", session.id, whole.id),
    )?;
    ensure(
        whole.cwd == session.cwd,
        format!("`describe` gives the folder {:?} and `read` {:?}", session.cwd, whole.cwd),
    )?;
    if let Some(folder) = whole.folders().find(|folder| !session.folders().any(|known| known == *folder)) {
        return Err(format!("`read` moves to {}, which `describe` leaves out of `moves`", folder.display()));
    }
    ensure(whole.headless == session.headless, "`describe` and `read` differ on `headless`")?;

    let typed = conversation.events.iter().filter_map(|event| match &event.kind {
        EventKind::Prompt(prompt) if prompt.kind == PromptKind::Typed => Some(prompt.text.as_str()),
        _ => None,
    });
    let typed: Vec<_> = typed.collect();
    ensure(typed.is_empty() || session.name().is_some(), "`describe` gives neither a title nor the first prompt")?;

    let files = source.text_files(host, &session.locator);
    let text: Vec<u8> = files.iter().flat_map(|file| fs::read(file).unwrap_or_default()).collect();
    let text = String::from_utf8_lossy(&text);
    let mut plain_words = typed.iter().flat_map(|prompt| prompt.split(' '));
    let missed = plain_words.find(|word| word.chars().all(|c| c.is_ascii_alphabetic()) && !text.contains(word));
    let is_always_read = files.is_empty() || source.signs_of_more_files().iter().any(|sign| text.contains(sign));
    if let Some(word) = missed.filter(|_| !is_always_read) {
        return Err(format!("the user's word `{word}` is in none of the `text_files`, so a search would miss it"));
    }

    // A file that holds several sessions cannot name one.
    let named = source.recognize(host, &session.locator.path).filter(|named| named.key == session.locator.key);
    if let Some(locator) = named {
        let mut named = session.clone();
        named.locator = locator;
        ensure(read(source, host, &named)?.events == conversation.events, "it reads otherwise through `recognize`")?;
    }
    Ok(!typed.is_empty())
}

pub(super) fn missing_store(provider: &dyn Provider, scratch: &Scratch) -> Checked {
    let Some(source) = provider.source() else { return Ok(()) };
    let host = &scratch.host;
    let sessions = listed(source, &scratch.host)?;
    fs::remove_dir_all(host.home()).map_err(breach)?;
    ensure(source.discover(host).is_empty(), "`discover` gives sessions or errors where there is no store")?;
    ensure(sessions.iter().all(|gone| read(source, host, gone).is_err()), "`read` succeeds on a session that is gone")?;
    ensure(!host.home().exists(), "looking for the store created it")
}

pub(super) fn foreign_files(provider: &dyn Provider, scratch: &Scratch) -> Checked {
    let Some(source) = provider.source() else { return Ok(()) };
    let foreign: [(&str, &[u8]); 6] = [
        ("empty.jsonl", b""),
        ("notes.md", b"# Notes\n\nBuy milk.\n"),
        ("package.json", b"{\n  \"name\": \"shop\",\n  \"type\": \"module\"\n}\n"),
        ("log.jsonl", b"{\"id\":1,\"type\":\"info\",\"message\":\"started\"}\n{}\n"),
        ("list.json", b"[1, 2]"),
        ("image.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
    ];
    let is_claimed = |name| source.recognize(&scratch.host, &scratch.folder.path().join(name)).is_some();
    for (name, content) in foreign {
        ensure(!is_claimed(name), "`recognize` claims a file that does not exist")?;
        fs::write(scratch.folder.path().join(name), content).map_err(breach)?;
        ensure(!is_claimed(name), format!("`recognize` claims {name}, which holds `{}`", content.escape_ascii()))?;
    }
    Ok(())
}
