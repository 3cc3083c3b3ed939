//! Reads the sessions of Qwen Code: `projects/<folder>/chats/<id>.jsonl`, with their subagents in
//! `projects/<folder>/subagents/<id>`.

mod outline;
mod reader;
mod record;

use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, Result, Session, Source, Transcript};

use self::outline::Qwen;
use self::record::Record;
use crate::kit::files::{entries, find_files, is_jsonl, locate, newest_of_each};
use crate::kit::jsonl::{Json, opens_with};
use crate::kit::outline::Outliner;

pub(super) struct Sessions;

impl Source for Sessions {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        super::runtime::all_projects(host)
    }

    fn discover(&self, host: &Host) -> Vec<Result<Locator>> {
        let (mut projects, mut problems) = (Vec::new(), Vec::new());
        for root in self.roots(host) {
            match entries(&root) {
                Ok(entries) => projects.extend(entries),
                Err(error) => problems.push(Err(error)),
            }
        }
        // Archived sessions are one folder down. Other files beside a session have a second extension.
        let is_session = |name: &str| name.strip_suffix(".jsonl").is_some_and(|id| !id.contains('.'));
        let found = projects.iter().flat_map(|project| find_files(&project.path().join("chats"), 1, &is_session));
        let found = found.map(|locator| locator.map(with_revision)).chain(problems).collect();
        newest_of_each(found, |locator| locator.path.file_name().map(ToOwned::to_owned))
    }

    fn describe(&self, _: &Host, locator: &Locator) -> Result<Option<Session>> {
        Outliner::<Qwen>::describe(super::ID, locator)
    }

    fn read(&self, _: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        reader::read(&locator.path, transcript)
    }

    fn recognize(&self, _: &Host, path: &Path) -> Option<Locator> {
        locate(path)
            .filter(|_| opens_with(path, |line| Record::parse(line).map(|record| record.is_ours())))
            .map(with_revision)
    }

    fn calling_session(&self, host: &Host) -> Option<String> {
        host.var("QWEN_CODE_SESSION_ID").map(String::from)
    }

    fn process_of(&self, _: &Host, session: &Session) -> Option<u32> {
        Json::of(&std::fs::read_to_string(session.locator.path.with_extension("runtime.json")).ok()?)
            .get("pid")
            .number()
    }

    fn text_files(&self, _: &Host, locator: &Locator) -> Vec<PathBuf> {
        if !is_jsonl(&locator.path) {
            return Vec::new();
        }
        subagent_files(&locator.path).into_iter().map(|file| file.path).chain([locator.path.clone()]).collect()
    }
}

/// The files of the subagents of the session in `file`.
fn subagent_files(file: &Path) -> Vec<Locator> {
    let chats = file.ancestors().skip(1).take(2).find(|folder| folder.ends_with("chats"));
    let Some((chats, id)) = chats.zip(file.file_stem()) else { return Vec::new() };
    let folder = chats.with_file_name("subagents").join(id);
    find_files(&folder, 0, &|name| name.ends_with(".jsonl")).into_iter().flatten().collect()
}

/// Makes the locator change with the subagents' files, since a subagent can work while the session's file stays the
/// same.
fn with_revision(mut locator: Locator) -> Locator {
    locator.revision = subagent_files(&locator.path).iter().map(|file| file.bytes).sum();
    locator
}
