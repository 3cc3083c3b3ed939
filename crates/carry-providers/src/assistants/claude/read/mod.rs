//! Reads the sessions of Claude Code: `projects/<folder>/<id>.jsonl`, each with an optional folder `<id>` beside it.

mod background;
mod calls;
mod channels;
mod copies;
mod errors;
mod folders;
mod messages;
mod outline;
mod queue;
mod reader;
mod record;
mod results;
mod todos;
mod tools;
mod turns;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, Result, Session, Source, Transcript};

pub(super) use self::folders::records_a_move;
use self::outline::Claude;
use self::record::Record;
use crate::kit::files::{best_of_each, entries, files_in, find_files, is_jsonl, locate, locate_entry, modified};
use crate::kit::jsonl::{Json, opens_with};
use crate::kit::outline::{Format, Outliner};

pub(super) struct Sessions;

impl Source for Sessions {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        vec![projects(host)]
    }

    fn discover(&self, host: &Host) -> Vec<Result<Locator>> {
        let found = match entries(&projects(host)) {
            Ok(projects) => projects.iter().flat_map(|project| sessions_in(&project.path())).collect(),
            Err(error) => vec![Err(error)],
        };
        // A session that moved, or whose project was copied, can be in two folders. After `/cd` the client may go on
        // writing titles and modes to the old place, which makes a newer file that holds no conversation.
        let is_stub_of = |newer: &Locator, older: &Locator| !has_conversation(newer) && has_conversation(older);
        best_of_each(found, |locator| locator.path.file_name().map(ToOwned::to_owned), is_stub_of)
    }

    fn describe(&self, _: &Host, locator: &Locator) -> Result<Option<Session>> {
        Outliner::<Claude>::describe(super::ID, locator)
    }

    fn read(&self, _: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        reader::read(&locator.path, transcript)
    }

    fn recognize(&self, _: &Host, path: &Path) -> Option<Locator> {
        locate(path)
            .filter(|_| opens_with(path, |line| Record::parse(line).map(|record| is_ours(&record))))
            .map(with_revision)
    }

    fn calling_session(&self, host: &Host) -> Option<String> {
        host.var("CLAUDE_CODE_SESSION_ID").map(String::from)
    }

    /// Each running client has a file in `sessions/`.
    fn process_of(&self, host: &Host, session: &Session) -> Option<u32> {
        let mut files = files_in(&super::home(host).join("sessions"));
        // A client that was killed has left its file behind.
        files.sort_by_cached_key(|file| modified(file));
        files.iter().rev().find_map(|file| {
            let text = std::fs::read_to_string(file).ok()?;
            (Json::of(&text).get("sessionId").word() == session.id).then(|| Json::of(&text).get("pid").number())?
        })
    }

    fn goes_on_as(&self, older: &Session, newer: &Session) -> bool {
        copies::holds_all(&newer.locator, &older.locator).unwrap_or(false)
    }

    fn text_files(&self, _: &Host, locator: &Locator) -> Vec<PathBuf> {
        if !is_jsonl(&locator.path) {
            return Vec::new();
        }
        let folder = folder_of(&locator.path);
        let saved_outputs = find_files(&folder.join("tool-results"), 0, &|_| true).into_iter().flatten();
        let beside = subagent_files(&folder).into_iter().chain(saved_outputs);
        std::iter::once(locator.path.clone()).chain(beside.map(|file| file.path)).collect()
    }
}

fn projects(host: &Host) -> PathBuf {
    super::home(host).join("projects")
}

/// The folder that holds a session's subagents and large outputs.
fn folder_of(session: &Path) -> PathBuf {
    session.with_extension("")
}

/// The files of the subagents of the session that has this folder. Workflows keep theirs two levels down.
fn subagent_files(folder: &Path) -> Vec<Locator> {
    let is_agent = |name: &str| name.starts_with("agent-") && name.ends_with(".jsonl");
    find_files(&folder.join("subagents"), 2, &is_agent).into_iter().flatten().collect()
}

fn sessions_in(project: &Path) -> Vec<Result<Locator>> {
    let entries = match entries(project) {
        Ok(entries) => entries,
        Err(error) => return vec![Err(error)],
    };
    let names: Vec<_> = entries.iter().map(|entry| entry.file_name().into_string().unwrap_or_default()).collect();
    let present: HashSet<&str> = names.iter().map(String::as_str).collect();
    let sessions = names.iter().zip(&entries).filter(|(name, _)| !name.starts_with("agent-"));
    let sessions = sessions.filter_map(|(name, entry)| {
        let has_folder = present.contains(name.strip_suffix(".jsonl")?);
        let locator = locate_entry(entry)?;
        Some(Ok(if has_folder { with_revision(locator) } else { locator }))
    });
    sessions.collect()
}

fn has_conversation(locator: &Locator) -> bool {
    let mut outliner = Outliner::<Claude>::default();
    outliner.read_head(&locator.path).is_ok() && outliner.format.is_listed(&outliner.outline)
}

/// Makes the locator change with the subagents' files, since a subagent can work while the session's file stays the
/// same.
fn with_revision(mut locator: Locator) -> Locator {
    locator.revision = subagent_files(&folder_of(&locator.path)).iter().map(|file| file.bytes).sum();
    locator
}

/// Whether Claude Code wrote this record. Other clients use the same types and parent links, so a message counts only
/// if it has `content`.
fn is_ours(record: &Record) -> bool {
    let content = &record.message.content;
    match record.r#type.word() {
        "user" | "assistant" => !(content.text.is_empty() && content.items.is_empty()),
        "file-history-snapshot" | "queue-operation" | "permission-mode" | "api-request-route" => true,
        "summary" => record.leaf_uuid.exists(),
        _ => false,
    }
}
