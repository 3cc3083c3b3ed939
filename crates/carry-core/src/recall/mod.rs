//! Finds again what a handoff left out: searches past sessions, tool output included.

mod export;
mod history;
mod past;
mod retelling;
mod search;
mod terms;

use std::fmt;
use std::path::PathBuf;

use carry_redact::printable;

use self::terms::Terms;
use crate::error::Result;
use crate::model::{SessionKey, Timestamp, short_id};
use crate::project::folder_name;
use crate::text::{counted, one_line};

pub(crate) use self::history::history;
pub use self::past::PastSession;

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
    words: Terms,
}

impl Query {
    /// A search for the words in `text`. It fails if there are none, or too many.
    pub fn new(text: &str) -> Result<Self> {
        Ok(Self { limit: 8, turn: None, words: Terms::new(text)? })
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
    /// A reply or a plan.
    Assistant,
    /// A tool's command or output, or an error of the model's service.
    Tool,
    /// The assistant's reasoning, or its summary at a compaction.
    Notes,
}

impl Voice {
    /// `user`, `assistant`, `tool` or `notes`.
    pub fn label(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::Notes => "notes",
        }
    }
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
        facts.push(self.call.clone().unwrap_or_else(|| self.voice.label().to_owned()));
        let excerpt = printable(&self.excerpt);
        let lines = excerpt.lines().map(str::trim_end).filter(|line| !line.is_empty());
        lines.fold(one_line(&printable(&facts.join(" · "))), |text, line| text + "\n  > " + line)
    }
}
