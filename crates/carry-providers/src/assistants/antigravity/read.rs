//! Finds the conversations of Antigravity: `brain/<id>/.system_generated/logs/transcript_full.jsonl`.
//!
//! A transcript has no folder and no title. Two indexes beside `brain` have them for some conversations.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, Result};

use super::steps::{Steps, TOOLS};
use crate::kit::dialogue::{Dialogue, SideIndex};
use crate::kit::editors::path_in;
use crate::kit::files::{find_in_each, name_of, newest_of_each};
use crate::kit::hash::fingerprint;
use crate::kit::jsonl::{self, Fields, Json, Lines};
use crate::kit::store::Store;

pub(super) const STORE: Store = Store::new(super::ID, roots, discover, read)
    .with_tools(TOOLS)
    .choosing(|found| newest_of_each(found, |locator| conversation_folder(&locator.path).map(name_of)))
    .known_by_record(|record| record.get("step_index").exists() && record.get("source").exists());

/// A step may be written after as many as this of those that follow it.
const MOST_LATE: usize = 16;

static FOLDERS: SideIndex<String> = SideIndex::new(folders_in_history);

fn roots(host: &Host) -> Vec<PathBuf> {
    super::homes(host).map(|home| home.join("brain")).into()
}

/// The other file is shortened.
fn discover(root: &Path) -> Vec<Result<Locator>> {
    find_in_each(root, 1, &|conversation| {
        let whole = conversation.join(".system_generated").join("logs").join("transcript_full.jsonl");
        if whole.exists() { whole } else { whole.with_file_name("transcript.jsonl") }
    })
}

fn conversation_folder(transcript: &Path) -> Option<&Path> {
    transcript
        .ancestors()
        .nth(3)
        .filter(|_| transcript.parent().is_some_and(|logs| logs.ends_with(".system_generated/logs")))
}

fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    let folder = conversation_folder(&locator.path);
    if let Some((id, home)) = folder.and_then(|folder| Some((name_of(folder), folder.parent()?.parent()?))) {
        #[cfg(feature = "sqlite")]
        read_summary(home, &id, dialogue);
        dialogue.outline.began_in(&FOLDERS.get(&home.join("history.jsonl"), &id).unwrap_or_default());
        dialogue.outline.id = Some(id);
    }
    let mut steps = Steps::default();
    if dialogue.is_outlining() {
        // The folder may show only in the first call, which is past the first prompt.
        jsonl::search_head(&locator.path, |line| {
            Steps::note_folder(&jsonl::parse(line)?, dialogue);
            Ok(dialogue.outline.folder().is_some())
        })?;
        return dialogue.each_line(&locator.path, |step, dialogue| steps.step(step, dialogue));
    }
    // A step that is written again, as when its command ends, takes the place of its earlier form.
    let mut waiting = BTreeMap::new();
    let mut take_first = |waiting: &mut BTreeMap<(u64, String), String>, keep: usize| {
        while waiting.len() > keep
            && let Some((_, line)) = waiting.pop_first()
        {
            let step = Json::of(&line).fields();
            Steps::note_folder(&step, dialogue);
            steps.step(&step, dialogue);
        }
    };
    let mut prompts = BTreeMap::new();
    let lost = Lines::open(&locator.path)?.each(|line| {
        let step: Fields = jsonl::parse(line)?;
        let (index, kind) = (step.get("step_index").number(), step.get("type").word());
        if let Some(index) = index.filter(|_| kind == "USER_INPUT") {
            let prompt = fingerprint((step.get("created_at").raw(), step.get("content").raw()));
            match prompts.insert(index, prompt) {
                Some(earlier) if earlier == prompt => return Ok(()),
                // The user has rewound. The steps that are given up must not be sorted among those that replace them.
                Some(_) => {
                    take_first(&mut waiting, 0);
                    while prompts.last_key_value().is_some_and(|(last, _)| *last > index) {
                        prompts.pop_last();
                    }
                }
                None => {}
            }
        }
        waiting.insert((index.unwrap_or(0), kind.to_owned()), line.to_owned());
        take_first(&mut waiting, MOST_LATE);
        Ok(())
    })?;
    take_first(&mut waiting, 0);
    lost.report(dialogue.transcript);
    Ok(())
}

/// The terminal client notes each prompt that is typed there, with its folder.
fn folders_in_history(history: &Path) -> HashMap<String, String> {
    let mut folders = HashMap::new();
    let note = |line: &str| {
        let entry: Fields = jsonl::parse(line)?;
        if let Some(folder) = entry.get("workspace").string() {
            folders.entry(entry.get("conversationId").word().to_owned()).or_insert_with(|| path_in(&folder));
        }
        Ok(())
    };
    _ = Lines::open(history).and_then(|lines| lines.each(note));
    folders
}

/// Older versions have no such index, so one that cannot be read is passed over.
#[cfg(feature = "sqlite")]
fn read_summary(home: &Path, id: &str, dialogue: &mut Dialogue) {
    let database = crate::kit::sqlite::Database::open(&home.join("conversation_summaries.db"), "Antigravity");
    let query = "SELECT * FROM conversation_summaries WHERE conversation_id = ?1";
    _ = database.and_then(|database| {
        database.until(query, &[id], |row| {
            let [title, folders, parent] =
                ["title", "workspace_uris", "parent_conversation_id"].map(|name| row.text(row.column(name)));
            let first = Json::of(&folders).items().first().map_or(folders.clone(), |folder| folder.text().into());
            dialogue.outline.began_in(&if first.contains("://") { path_in(&first) } else { String::new() });
            dialogue.outline.title = Some(title).filter(|title| !title.is_empty());
            if !parent.is_empty() {
                dialogue.hide();
            }
            Ok(true)
        })
    });
}
