//! Reads the sessions of Codex: a rollout file for each thread, under `sessions/` by date or in `archived_sessions/`.

mod calls;
mod dialogue;
mod history;
mod imports;
mod limits;
mod messages;
mod outline;
mod output;
mod reader;
mod record;
mod script;
mod store;
mod subagents;
mod tools;
mod voice;

use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, Result, Session, Source, Transcript};

use self::history::Store;
pub(super) use self::outline::is_unattended;
use self::record::Record;
use crate::kit::files::{holder_of, locate};
use crate::kit::jsonl::opens_with;

pub(super) struct Sessions;

impl Source for Sessions {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        store::FOLDERS.iter().map(|folder| super::home(host).join(folder)).collect()
    }

    fn discover(&self, host: &Host) -> Vec<Result<Locator>> {
        store::threads(&super::home(host))
    }

    fn describe(&self, host: &Host, locator: &Locator) -> Result<Option<Session>> {
        outline::describe(locator, &Store::around(&locator.path, super::home(host)))
    }

    fn read(&self, host: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        reader::read(&locator.path, Store::around(&locator.path, super::home(host)), transcript)
    }

    fn recognize(&self, host: &Host, path: &Path) -> Option<Locator> {
        let is_ours = |line: &str| {
            Record::parse(line).map(|record| match record.r#type.word() {
                "session_meta" => record.payload.id.exists(),
                "event_msg" => record.payload.r#type.exists(),
                _ => false,
            })
        };
        let mut locator = locate(path).filter(|_| opens_with(path, is_ours))?;
        locator.revision = Store::around(path, super::home(host)).revision();
        Some(locator)
    }

    fn calling_session(&self, host: &Host) -> Option<String> {
        host.var("CODEX_THREAD_ID").map(String::from)
    }

    fn process_of(&self, host: &Host, session: &Session) -> Option<u32> {
        holder_of(&super::home(host).join("thread-writer-locks").join(format!("{}.lock", session.id)))
    }

    fn text_files(&self, _: &Host, locator: &Locator) -> Vec<PathBuf> {
        Vec::from_iter(store::Name::of(&locator.path).plain.then(|| locator.path.clone()))
    }

    fn signs_of_more_files(&self) -> &'static [&'static str] {
        history::OTHER_FILES
    }
}
