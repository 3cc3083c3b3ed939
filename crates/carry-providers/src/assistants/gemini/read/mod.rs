//! Reads the sessions of Gemini CLI: `tmp/<project>/chats/session-<minute>-<start of id>.jsonl`, or `.json` in older
//! versions.

mod document;
mod folder;
mod outline;
mod reader;
mod record;
mod store;

use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, Result, Session, Source, Transcript};

use crate::kit::files::{entries, find_files, locate};

pub(super) struct Sessions;

impl Source for Sessions {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        // Under macOS's Seatbelt the client keeps its files in the cache folder.
        let sandboxed = host.home().join(".cache").join(".gemini").join("tmp");
        std::iter::once(super::home(host).join("tmp")).chain(Some(sandboxed).filter(|tmp| tmp.is_dir())).collect()
    }

    fn discover(&self, host: &Host) -> Vec<Result<Locator>> {
        let mut projects = Vec::new();
        let mut problems = Vec::new();
        for root in self.roots(host) {
            match entries(&root) {
                Ok(entries) => projects.extend(entries.iter().map(|entry| entry.path())),
                Err(error) => problems.push(Err(error)),
            }
        }
        store::sessions_in(host, &projects).into_iter().chain(problems).collect()
    }

    fn describe(&self, host: &Host, locator: &Locator) -> Result<Option<Session>> {
        outline::describe(host, locator)
    }

    fn read(&self, host: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        reader::read(host, locator, transcript)
    }

    fn recognize(&self, host: &Host, path: &Path) -> Option<Locator> {
        let alone = locate(path).filter(|_| document::is_ours(path))?;
        let projects = Vec::from_iter(store::project_of(path).map(Path::to_owned));
        let mut stored = store::sessions_in(host, &projects).into_iter().flatten();
        Some(stored.find(|locator| store::files(locator).any(|file| file == path)).unwrap_or(alone))
    }

    fn calling_session(&self, host: &Host) -> Option<String> {
        host.var("GEMINI_SESSION_ID").map(String::from)
    }

    fn text_files(&self, _: &Host, locator: &Locator) -> Vec<PathBuf> {
        if store::project_of(&locator.path).is_none() {
            return Vec::new();
        }
        let id = document::session_id(&locator.path).unwrap_or_default();
        let outputs = store::saved_outputs(&locator.path, &id).map(|folder| find_files(&folder, 0, &|_| true));
        let beside =
            store::subagent_files(&locator.path, &id).into_iter().chain(outputs.into_iter().flatten().flatten());
        store::files(locator).chain(beside.map(|file| file.path)).collect()
    }
}
