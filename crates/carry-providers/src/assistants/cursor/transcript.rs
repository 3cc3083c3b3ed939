//! Cursor's transcripts: `projects/<project>/agent-transcripts/<id>/<id>.jsonl`, or without that last folder.
//!
//! They hold no results, so a call's outcome is unknown unless a notification tells of it.

use std::path::{Path, PathBuf};

use carry_core::{Locator, Result, Timestamp, Todo, TodoStatus};
use jiff::civil::DateTime;

use super::messages::{Messages, Wrapped};
use crate::kit::dialogue::Dialogue;
use crate::kit::files::{born, entries, files_in, find_files, name_of, side_file};
use crate::kit::jsonl::{self, Fields, Json, Lines, search_head};
use crate::kit::tags::{opening_tag, remove_added};

const FOLDER: &str = "agent-transcripts";

/// The elements in which the client adds its own context to a message.
const ADDED: &str = "timestamp user_info rules attached_files git_status agent_transcripts agent_skills system_reminder \
    system_notification open_and_recently_viewed_files cursor_commands image_files uploaded_documents external_links \
    manually_attached_skills code_selection terminal_selection hooks_context";

pub(super) fn is_own_record(record: &Fields) -> bool {
    record.get("role").exists() && record.get("message").get("content").exists() && !record.get("type").exists()
}

/// The transcripts of subagents are one folder further down.
pub(super) fn discover(projects: &Path) -> Vec<Result<Locator>> {
    let in_project =
        |project: &std::fs::DirEntry| find_files(&project.path().join(FOLDER), 1, &|name| name.ends_with(".jsonl"));
    entries(projects).map_or_else(|error| vec![Err(error)], |projects| projects.iter().flat_map(in_project).collect())
}

/// The transcript of the chat `id`.
#[cfg(feature = "sqlite")]
pub(super) fn find(projects: &Path, id: &str) -> Option<Locator> {
    let name = format!("{}.jsonl", crate::kit::files::plain_name(id)?);
    let folders = files_in(projects).into_iter().map(|project| project.join(FOLDER));
    let files = folders.flat_map(|folder| [folder.join(id).join(&name), folder.join(&name)]);
    files.filter_map(|file| crate::kit::files::locate(&file)).max_by_key(|file| file.modified)
}

/// Notes the folder that the session in `file` worked in.
pub(super) fn place(file: &Path, dialogue: &mut Dialogue) {
    let Some(project) = file.ancestors().take(3).find(|folder| folder.ends_with(FOLDER)).and_then(Path::parent) else {
        return;
    };
    let trusted = Json::of(&side_file(&project.join(".workspace-trusted"))).get("workspacePath").string();
    let name = name_of(project);
    let (root, rest) = match name.split_once('-').filter(|_| cfg!(windows)) {
        Some((drive, rest)) => (format!("{}:\\", drive.to_ascii_uppercase()), rest),
        None => ("/".to_owned(), name.as_str()),
    };
    let folder = trusted.map(PathBuf::from).or_else(|| folder_named(Path::new(&root), &slug(rest)));
    dialogue.outline.began_in(&folder.unwrap_or_default().to_string_lossy());
}

/// A path's runs of letters and digits, with `-` between them, as the client names a project.
fn slug(path: &str) -> String {
    Vec::from_iter(path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())).join("-")
}

/// The folder below `root` whose path from there has this slug. A `-` may stand for a separator or be part of a name.
fn folder_named(root: &Path, wanted: &str) -> Option<PathBuf> {
    let mut children = files_in(root);
    children.sort();
    children.into_iter().find_map(|child| {
        let name = Some(slug(&name_of(&child))).filter(|name| !name.is_empty())?;
        match wanted.strip_prefix(&name)? {
            "" => child.is_dir().then_some(child),
            rest => folder_named(&child, rest.strip_prefix('-')?),
        }
    })
}

pub(super) fn read(locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    place(&locator.path, dialogue);
    let own_folder = locator.path.parent().filter(|folder| folder.file_name() == locator.path.file_stem());
    let subagents = own_folder.map(|folder| find_files(&folder.join("subagents"), 0, &|name| name.ends_with(".jsonl")));
    let mut state = State { subagents: subagents.into_iter().flatten().flatten().collect(), ..State::default() };
    state.subagents.sort_by_key(|file| std::cmp::Reverse(file.modified));
    // A file that was copied or written anew is younger than its messages, and not each of them is dated.
    let born = born(locator);
    dialogue.at(Some(first_time(&locator.path, dialogue.is_outlining()).map_or(born, |first| first.min(born))));
    dialogue.each_line(&locator.path, |line, dialogue| record(line, &mut state, dialogue))?;
    dialogue.ended_at(locator.modified);
    Ok(())
}

/// The time of the first message that has one. For an outline, only the start of the file is searched.
fn first_time(file: &Path, is_outlining: bool) -> Option<Timestamp> {
    let mut first = None;
    let note = |line: &str| {
        if line.contains("<timestamp>") {
            let record: Fields = jsonl::parse(line)?;
            let text = record.get("message").get("content").content();
            first = time_of(&Wrapped::of(&text)).filter(|_| record.get("role").word() == "user");
        }
        Ok(first.is_some())
    };
    if is_outlining {
        _ = search_head(file, note);
    } else {
        _ = Lines::open(file).and_then(|lines| lines.until(note));
    }
    first
}

fn time_of(message: &Wrapped) -> Option<Timestamp> {
    message.bodies("timestamp").next().and_then(time_in_words)
}

#[derive(Default)]
struct State {
    messages: Messages,
    /// The items that the last plan puts on the todo list once it is approved.
    planned: Vec<(String, Todo)>,
    /// The items of the todo list, with their ids.
    todos: Vec<(String, Todo)>,
    /// The transcripts of the subagents that are yet to be read, newest first. No call names its own.
    subagents: Vec<Locator>,
}

fn record(record: &Fields, state: &mut State, dialogue: &mut Dialogue) {
    let content = record.get("message").get("content");
    match record.first_of(&["role", "type"]).word() {
        "user" => {
            let text = dialogue.user_texts(content).join("\n");
            user(&text, state, dialogue);
        }
        "assistant" => {
            for block in content.items().into_iter().map(Json::fields) {
                let input = block.get("input");
                let name = block.first_of(&["name", "type"]).word();
                state.messages.note_call(name, &input.fields(), dialogue);
                match name {
                    // This stands for reasoning that is not stored.
                    "text" => dialogue.reply(block.get("text").text().trim_end().trim_end_matches("[REDACTED]")),
                    "TodoWrite" => dialogue.todos(merge_todos(&mut state.todos, input)),
                    "CreatePlan" => {
                        merge_todos(&mut state.planned, input);
                        dialogue.assistant_block(&block);
                    }
                    "Task" => {
                        dialogue.assistant_block(&block);
                        let Some(file) = state.subagents.pop() else { continue };
                        dialogue.subagent(&name_of(&file.path), |dialogue| {
                            let read = |line: &Fields, it: &mut Dialogue| self::record(line, &mut State::default(), it);
                            _ = dialogue.each_line(&file.path, read);
                        });
                    }
                    "ApplyPatch" if input.is_string() => {
                        dialogue.call_with("", "ApplyPatch", &|_: &str| input.string())
                    }
                    _ => dialogue.assistant_block(&block),
                }
            }
            dialogue.forget_calls();
        }
        "turn_ended" => match (record.get("status").word(), record.get("error").text()) {
            ("success", _) => {}
            (status, error) if status == "aborted" || error.contains("aborted") => dialogue.interrupt(),
            (_, error) => dialogue.fail(&error, None),
        },
        other => dialogue.transcript.skip_unknown(other),
    }
}

fn user(text: &str, state: &mut State, dialogue: &mut Dialogue) {
    let message = Wrapped::of(text);
    dialogue.at(time_of(&message));
    state.messages.notifications(&message, dialogue);
    let is_added = |tag: &str| ADDED.split_whitespace().any(|added| added == tag);
    let query = message.query.map_or_else(|| remove_added(text, is_added), str::to_owned);
    if let Some(tag) = opening_tag(query.trim_start()).filter(|_| message.query.is_none()) {
        dialogue.set_aside(tag);
    } else if state.messages.query(&query, dialogue) && !state.planned.is_empty() {
        state.todos = std::mem::take(&mut state.planned);
        dialogue.todos(state.todos.iter().map(|(_, todo)| todo.clone()).collect());
    }
}

/// Reads a time such as `Monday, Aug 24, 2026, 3:01 PM (UTC-5)`.
fn time_in_words(text: &str) -> Option<Timestamp> {
    let (local, offset) = text.split_once(", ")?.1.trim().strip_suffix(')')?.split_once("(UTC")?;
    let local = DateTime::strptime("%b %d, %Y, %I:%M %p", local.trim().replace('\u{202f}', " ")).ok()?;
    let (hours, minutes) = offset.trim_start_matches(['+', '-']).split_once(':').unwrap_or((offset, "0"));
    let ahead = i64::from(hours.parse::<i8>().unwrap_or(0)).abs() * 3_600 + i64::from(minutes.parse::<u8>().ok()?) * 60;
    let seconds = jiff::tz::Offset::UTC.to_timestamp(local).ok()?.as_second();
    Some(Timestamp::from_seconds(if offset.starts_with('-') { seconds + ahead } else { seconds - ahead }))
}

/// A call may replace the list, or change some of its items by their ids.
fn merge_todos(todos: &mut Vec<(String, Todo)>, input: Json) -> Vec<Todo> {
    if !input.get("merge").is_true() {
        todos.clear();
    }
    for item in Json::of(&input.get("todos").embedded()).items() {
        let (id, status) = (item.get("id").word(), TodoStatus::from_word(item.get("status").word()));
        match (todos.iter_mut().find(|(known, _)| !id.is_empty() && known == id), item.get("content").string()) {
            (Some((_, todo)), text) => *todo = Todo::new(status, text.unwrap_or_else(|| todo.text.clone())),
            (None, Some(text)) => todos.push((id.to_owned(), Todo::new(status, text))),
            (None, None) => {}
        }
    }
    todos.iter().map(|(_, todo)| todo.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_in_words_is_read_in_its_zone() {
        for (words, time) in [
            ("Monday, Aug 24, 2026, 3:01 PM (UTC-5)", "2026-08-24 20:01 UTC"),
            ("Friday, Jan 1, 2027, 12:10 AM (UTC+5:30)", "2026-12-31 18:40 UTC"),
            ("Friday, Jan 1, 2027, 9:00 AM (UTC)", "2027-01-01 09:00 UTC"),
        ] {
            assert_eq!(time_in_words(words).unwrap().minute(), time);
        }
    }

    #[test]
    fn a_dash_may_be_a_separator_or_part_of_a_name() {
        let root = tempfile::tempdir().unwrap();
        let project = root.path().join("my-work").join(".hidden").join("shop v2");
        for folder in [&project, &root.path().join("my").join("work")] {
            std::fs::create_dir_all(folder).unwrap();
        }
        assert_eq!(folder_named(root.path(), "my-work-hidden-shop-v2"), Some(project));
        assert_eq!(folder_named(root.path(), "my-work-gone"), None);
    }
}
