//! Reads the sessions of Copilot CLI: `session-state/<id>/events.jsonl`, or `session-state/<id>.jsonl` before that.

mod calls;
mod goals;
mod outline;
mod reader;
mod record;
mod todos;
mod tools;

use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, Result, Session, Source, Transcript};

use self::outline::Copilot;
use self::record::Record;
use crate::assistants::copilot_chat;
use crate::kit::files::{entries, files_in, is_jsonl, locate, modified, newest_of_each};
use crate::kit::jsonl::{self, opens_with};
use crate::kit::outline::Outliner;

const EVENTS: &str = "events.jsonl";
const WORKSPACE: &str = "workspace.yaml";

pub(super) struct Sessions;

impl Source for Sessions {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        vec![sessions(host)]
    }

    fn discover(&self, host: &Host) -> Vec<Result<Locator>> {
        let entries = match entries(&sessions(host)) {
            Ok(entries) => entries,
            Err(error) => return vec![Err(error)],
        };
        let visible = entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let files =
            visible.map(|entry| entry.path()).map(|path| if is_jsonl(&path) { path } else { path.join(EVENTS) });
        // The move to a folder for each session may leave the old file behind.
        newest_of_each(files.filter_map(|path| session_at(&path)).map(Ok).collect(), |locator| name_of(&locator.path))
    }

    fn describe(&self, _: &Host, locator: &Locator) -> Result<Option<Session>> {
        Outliner::<Copilot>::describe(super::ID, locator)
    }

    fn read(&self, _: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        reader::read(&locator.path, transcript)
    }

    fn recognize(&self, _: &Host, path: &Path) -> Option<Locator> {
        let path = if path.is_dir() { path.join(EVENTS) } else { path.to_owned() };
        // Copilot Chat writes a transcript with the same events.
        if opens_with(&path, |line| jsonl::parse(line).map(|record| copilot_chat::opens_transcript(&record))) {
            return None;
        }
        let is_ours = |line: &str| {
            Record::parse(line).map(|record| match record.r#type.word() {
                "session.start" => record.data.session_id.exists(),
                "user.message" | "assistant.message" => record.data.content.is_string(),
                _ => false,
            })
        };
        session_at(&path).filter(|_| opens_with(&path, is_ours))
    }

    fn calling_session(&self, host: &Host) -> Option<String> {
        host.var("COPILOT_AGENT_SESSION_ID").map(String::from)
    }

    fn process_of(&self, _: &Host, session: &Session) -> Option<u32> {
        let process =
            |file: &Path| file.file_name()?.to_str()?.strip_prefix("inuse.")?.strip_suffix(".lock")?.parse().ok();
        let locks = files_in(session.locator.path.parent()?).into_iter().filter(|file| process(file).is_some());
        process(&locks.max_by_key(|file| modified(file))?)
    }

    fn text_files(&self, _: &Host, locator: &Locator) -> Vec<PathBuf> {
        Vec::from_iter(is_jsonl(&locator.path).then(|| locator.path.clone()))
    }
}

fn sessions(host: &Host) -> PathBuf {
    super::home(host).join("session-state")
}

/// Renaming a session changes only its workspace file, so that file's size and time go into the revision.
fn session_at(path: &Path) -> Option<Locator> {
    let mut locator = locate(path)?;
    locator.revision = beside(path, WORKSPACE).map_or(0, |file| file.modified.millis().unsigned_abs() + file.bytes);
    Some(locator)
}

/// Another file of the session whose events are at `path`, if that has a folder of its own.
fn beside(path: &Path, name: &str) -> Option<Locator> {
    path.ends_with(EVENTS).then(|| locate(&path.with_file_name(name)))?
}

/// What the client would call the session whose events are at `path`.
fn name_of(path: &Path) -> String {
    let name = if path.ends_with(EVENTS) { path.parent().and_then(Path::file_name) } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}
