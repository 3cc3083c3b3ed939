//! Finds again what a handoff left out: searches past sessions, tool output included.

mod choosing;
mod export;
mod files;
mod history;
mod matching;
mod passages;
mod past;
mod retelling;
mod search;
mod terms;
mod text_files;

use std::fmt;
use std::path::PathBuf;

use carry_redact::printable;

use crate::error::Result;
use crate::model::{SessionKey, Timestamp, short_id};
use crate::project::folder_name;
use crate::text::{counted, one_line};

pub use self::choosing::{SessionSearch, Verdict};
pub(crate) use self::files::{in_project, path_from_root, recorded_path, working_path};
pub(crate) use self::history::history;
pub use self::matching::{Listed, Rank, Said, SessionMatch, SessionQuery};
pub use self::past::PastSession;
pub(crate) use self::past::{Keep, teammate_of};
pub(crate) use self::terms::Terms;

/// A search for passages that hold every one of some words, in any case and also as parts of longer words.
///
/// Only redacted text is matched, so a search for a secret finds nothing.
#[derive(Clone)]
#[non_exhaustive]
pub struct Query {
    /// The most passages to give. 8 by default.
    pub limit: usize,
    /// The only turn to look in, counted as [`crate::Conversation::numbered_turns`] does.
    pub turn: Option<usize>,
    /// Only turns that read or changed this file or folder. It is a path from the project's root, as
    /// [`Engine::path_from_root`](crate::Engine::path_from_root) gives.
    pub file: Option<String>,
    /// Only what was said at this time or later.
    pub since: Option<Timestamp>,
    words: Terms,
}

impl Query {
    /// A search for the words in `text`. It fails if there are none, or too many.
    pub fn new(text: &str) -> Result<Self> {
        Ok(Self { words: Terms::new(text)?, ..Self::turns() })
    }

    /// A search with no words. It gives the request of each turn that its other fields leave, newest first.
    pub fn turns() -> Self {
        Self { limit: 8, turn: None, file: None, since: None, words: Terms::none() }
    }

    /// Searches `sessions`, which may be those of several engines.
    pub fn run(&self, sessions: &[PastSession]) -> Recall {
        search::run(self, sessions)
    }
}

/// Leaves the words out, since they have not been redacted.
impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("limit", &self.limit).field("turn", &self.turn).finish_non_exhaustive()
    }
}

/// What a search found. It displays as short plain text, for a person or a model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recall {
    /// The best passages: those that have the words close together come first, and among them the user's.
    pub hits: Vec<Hit>,
    /// How many more passages matched.
    pub more: usize,
    /// How many older sessions were not searched, because the newer ones had enough.
    pub unsearched: usize,
    /// A line on each session that could not be read. The user should be told.
    pub problems: Vec<String>,
}

/// A passage that matched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// Its session.
    pub session: SessionKey,
    /// The folder that the session ran in. Not redacted.
    pub cwd: Option<PathBuf>,
    /// Its turn, counted from 1.
    pub turn: usize,
    /// When it was said, or else when its session ended.
    pub time: Timestamp,
    /// Whose it is.
    pub voice: Voice,
    /// Its session's author, if that is not the user.
    pub teammate: Option<String>,
    /// For a tool, a line on the call and how it ended.
    pub call: Option<String>,
    /// The redacted text around the words.
    pub excerpt: String,
}

/// Whose words a passage is, in the order of their rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Voice {
    /// The user's.
    User,
    /// The prompt of a session that was pulled from another author.
    Teammate,
    /// A reply or a plan.
    Assistant,
    /// A tool's command, edit or output, or an error of the model's service.
    Tool,
    /// The assistant's reasoning, or its summary at a compaction.
    Notes,
}

impl Voice {
    /// `user`, `teammate`, `assistant`, `tool` or `notes`.
    pub fn label(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Teammate => "teammate",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::Notes => "notes",
        }
    }
}

/// Who typed a prompt. An author's name is only what they claim, so it never stands alone.
pub(crate) fn speaker(teammate: Option<&str>) -> String {
    teammate.map_or_else(|| "user".to_owned(), |author| format!("teammate {author}"))
}

impl fmt::Display for Recall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_several_folders = self.hits.iter().any(|hit| hit.cwd != self.hits[0].cwd);
        let mut blocks: Vec<_> = self.hits.iter().map(|hit| hit.write(has_several_folders)).collect();
        let mut rest = Vec::new();
        if self.more > 0 {
            rest.push(format!("{} more matched.", self.more));
        }
        if self.unsearched > 0 {
            rest.push(format!("The search stopped before {}.", counted(self.unsearched, "older session")));
        }
        if !rest.is_empty() {
            blocks.push(rest.join(" ") + " Add a word to narrow it.");
        }
        f.write_str(&blocks.join("\n\n"))
    }
}

impl Hit {
    /// Only this line's own facts start at the margin, so an excerpt cannot pose as another hit.
    fn write(&self, with_folder: bool) -> String {
        let mut facts = vec![format!("{} {}", self.session.source, short_id(&self.session.id))];
        let folder = self.cwd.as_deref().filter(|_| with_folder).map(|cwd| cwd.to_string_lossy());
        facts.extend(folder.and_then(|cwd| folder_name(&cwd).map(str::to_owned)));
        facts.extend([format!("turn {}", self.turn), self.time.date()]);
        facts.push(match (&self.call, self.voice) {
            (Some(call), _) => call.clone(),
            (None, Voice::Teammate) => speaker(self.teammate.as_deref()),
            (None, voice) => voice.label().to_owned(),
        });
        let excerpt = printable(&self.excerpt);
        let lines = excerpt.lines().map(str::trim_end).filter(|line| !line.is_empty());
        lines.fold(one_line(&printable(&facts.join(" · "))), |text, line| text + "\n  > " + line)
    }
}
