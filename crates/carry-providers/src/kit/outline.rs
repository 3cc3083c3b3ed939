//! Gathers what names and describes a session.
//!
//! An [`Outline`] holds the facts. For a session that is a file of JSON Lines, implement [`Format`], which says what
//! each record adds to them. An [`Outliner`] then serves both `describe`, which reads the two ends of the file, and
//! `read`, which sees every record, so that the two agree.
//!
//! ```
//! use carry_core::Timestamp;
//! use carry_providers::kit::files::locate;
//! use carry_providers::kit::jsonl::{self, Json};
//! use carry_providers::kit::outline::{Format, Outline, Outliner};
//!
//! #[derive(Default)]
//! struct Acme;
//!
//! impl Format for Acme {
//!     type Record<'a> = Json<'a>;
//!
//!     fn parse(line: &str) -> serde_json::Result<Json<'_>> {
//!         jsonl::parse(line)
//!     }
//!
//!     fn time(record: &Json) -> Option<Timestamp> {
//!         record.get("time").time()
//!     }
//!
//!     fn note(&mut self, record: &Json, outline: &mut Outline) {
//!         outline.works_in(&record.get("folder").text());
//!         outline.first_prompt = outline.first_prompt.take().or(record.get("typed").string());
//!     }
//! }
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("7.jsonl");
//! std::fs::write(&path, "{\"folder\": \"/shop\", \"typed\": \"Add refunds.\"}\n{\"folder\": \"/blog\"}\n")?;
//!
//! let session = Outliner::<Acme>::describe("acme", &locate(&path).unwrap())?.unwrap();
//! assert_eq!((&*session.id, session.name()), ("7", Some("Add refunds.")));
//! assert!(session.folders().eq(["/shop", "/blog"].map(std::path::Path::new)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::path::{Path, PathBuf};

use carry_core::internal::is_branch_name;
use carry_core::{Limit, Locator, Result, Session, Timestamp, Transcript};

use crate::kit::jsonl::{Json, Lines, search_head, search_tail};

/// What is known of a session so far.
#[derive(Debug, Default)]
pub struct Outline {
    /// The assistant's own id for the session. Without one, the name of the session's file is used.
    pub id: Option<String>,
    /// The last git branch that is recorded. `HEAD` counts as none.
    pub branch: Option<String>,
    /// The last model that answered.
    pub model: Option<String>,
    /// The session's title.
    pub title: Option<String>,
    /// The first thing that the user asked.
    pub first_prompt: Option<String>,
    /// When the session began.
    pub created: Option<Timestamp>,
    /// The time of its last message.
    pub updated: Option<Timestamp>,
    /// Whether a script ran it.
    pub headless: bool,
    /// The limit that the last request met. Clear it at each later message, since `carry run` acts on it.
    pub limit: Option<Limit>,
    /// The folder that the session began in, and then each one that it moved to.
    folders: Vec<PathBuf>,
}

impl Outline {
    /// Notes the folder that the session began in, unless that is known already. An empty name is ignored.
    pub fn began_in(&mut self, folder: &str) {
        if self.folders.is_empty() {
            self.works_in(folder);
        }
    }

    /// Notes the folder that the session works in from here on. If it worked in another before, that is a move.
    ///
    /// Do not call this for a folder that follows `cd` in a shell command. An empty name is ignored.
    pub fn works_in(&mut self, folder: &str) {
        if !folder.is_empty() && self.folder() != Some(Path::new(folder)) {
            self.folders.push(folder.into());
        }
    }

    /// The folder that the session was last known to work in.
    pub fn folder(&self) -> Option<&Path> {
        self.folders.last().map(PathBuf::as_path)
    }

    /// Whether a move has been noted.
    pub fn has_moved(&self) -> bool {
        self.folders.len() > 1
    }

    /// Writes these facts into `session`, which keeps what it has where they say nothing.
    pub fn complete(self, session: &mut Session) {
        if let Some(id) = self.id {
            session.id = id;
        } else if session.id.is_empty() {
            session.id = session.locator.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        if let Some((first, moves)) = self.folders.split_first() {
            session.cwd = Some(first.clone());
            session.moves = moves.to_vec();
        }
        session.branch = self.branch.or(session.branch.take()).filter(|branch| is_branch_name(branch));
        session.model = self.model.or(session.model.take());
        session.title = self.title.or(session.title.take());
        session.first_prompt = self.first_prompt.or(session.first_prompt.take());
        session.created = self.created.unwrap_or(session.created);
        session.updated = self.updated.unwrap_or(session.updated);
        session.headless = self.headless;
        session.limit = self.limit;
    }

    /// The session of the provider `source` that is at `locator`.
    pub fn into_session(self, source: &str, locator: &Locator) -> Session {
        let mut session = Session::new(source, "", locator.clone());
        self.complete(&mut session);
        session
    }
}

/// Replaces `known` with the string `newer`, unless that is missing or blank. A value that repeats allocates nothing.
pub fn keep_latest(known: &mut Option<String>, newer: Json) {
    if known.as_deref() != Some(newer.word())
        && let Some(newer) = newer.string()
    {
        *known = Some(newer);
    }
}

/// Which records of a file have to be read to find all of a session's moves.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum MoveSearch {
    /// None, because nothing suggests that the session has moved.
    Nothing,
    /// Those whose lines hold any of these texts. The others are not parsed.
    LinesWith(&'static [&'static str]),
    /// All of them.
    Everything,
}

/// What the records of one assistant say about their session. The value holds any state that this takes.
pub trait Format: Default {
    /// One line of the file.
    type Record<'a>;

    /// Parses a line.
    fn parse(line: &str) -> serde_json::Result<Self::Record<'_>>;

    /// The time of a record that counts as activity. The client's housekeeping should not make a session look recent.
    fn time(record: &Self::Record<'_>) -> Option<Timestamp>;

    /// Adds what a record says to the outline. In a short file, `describe` notes the same record twice.
    fn note(&mut self, record: &Self::Record<'_>, outline: &mut Outline);

    /// Follows [`Self::note`] for the first records of the file, until it returns true. Only `describe` calls it.
    fn note_opening(&mut self, _record: &Self::Record<'_>, outline: &mut Outline) -> bool {
        outline.first_prompt.is_some()
    }

    /// Whether the session is to be listed, once its first records have been noted.
    fn is_listed(&self, outline: &Outline) -> bool {
        outline.first_prompt.is_some() || outline.model.is_some()
    }

    /// Whether an end of the file that holds this record is long enough. Longer ends are read until one is.
    fn completes_tail(record: &Self::Record<'_>) -> bool {
        Self::time(record).is_some()
    }

    /// Says where to look for moves, once both ends of the file have been noted.
    fn move_search(&self, outline: &Outline, _locator: &Locator) -> Result<MoveSearch> {
        Ok(if outline.has_moved() { MoveSearch::Everything } else { MoveSearch::Nothing })
    }

    /// Adds what is known only after the last record, or from other files.
    fn finish(self, _outline: &mut Outline, _locator: &Locator) {}
}

/// Builds the [`Outline`] of a session from records in the format `F`.
#[derive(Debug, Default)]
pub struct Outliner<F> {
    /// The facts so far.
    pub outline: Outline,
    /// The format's own state.
    pub format: F,
}

impl<F: Format> Outliner<F> {
    /// Describes a session of the provider `source` from the two ends of its file. `None` if it is not to be listed.
    pub fn describe(source: &str, locator: &Locator) -> Result<Option<Session>> {
        let mut outliner = Self::default();
        outliner.read_head(&locator.path)?;
        if !outliner.format.is_listed(&outliner.outline) {
            return Ok(None);
        }
        outliner.read_tail(locator)?;
        Ok(Some(outliner.finish(locator).into_session(source, locator)))
    }

    /// Notes the first records of the file.
    pub fn read_head(&mut self, path: &Path) -> Result<()> {
        search_head(path, |line| {
            let record = F::parse(line)?;
            self.format.note(&record, &mut self.outline);
            let is_enough = self.format.note_opening(&record, &mut self.outline);
            self.outline.created = self.outline.created.or_else(|| F::time(&record));
            Ok(is_enough)
        })
    }

    /// Notes the last records of the file, and then looks for the moves between its two ends.
    pub fn read_tail(&mut self, locator: &Locator) -> Result<()> {
        search_tail(&locator.path, locator.bytes, |line| {
            let record = F::parse(line)?;
            self.format.note(&record, &mut self.outline);
            self.outline.updated = self.outline.updated.max(F::time(&record));
            Ok(F::completes_tail(&record))
        })?;
        self.find_moves(locator)
    }

    /// The two ends may overlap or leave a gap, so the moves are gathered again in one pass from the start.
    fn find_moves(&mut self, locator: &Locator) -> Result<()> {
        let search = self.format.move_search(&self.outline, locator)?;
        self.outline.folders.truncate(1);
        let mut again = Self::default();
        again.outline.folders.clone_from(&self.outline.folders);
        let note = |line: &str| F::parse(line).map(|record| again.format.note(&record, &mut again.outline));
        match search {
            MoveSearch::Nothing => return Ok(()),
            MoveSearch::LinesWith(markers) => Lines::open(&locator.path)?.each_with(markers, note)?,
            MoveSearch::Everything => Lines::open(&locator.path)?.each(note)?,
        };
        self.outline.folders = again.outline.folders;
        Ok(())
    }

    /// Notes a record while the whole session is read, before its events are added. A move is passed to `transcript`.
    pub fn note(&mut self, record: &F::Record<'_>, transcript: &mut Transcript) {
        let known = self.outline.folders.len().max(1);
        self.format.note(record, &mut self.outline);
        if let Some(folder) = self.outline.folders.iter().skip(known).next_back() {
            transcript.move_to(folder);
        }
    }

    /// The finished outline of the session at `locator`.
    pub fn finish(mut self, locator: &Locator) -> Outline {
        self.format.finish(&mut self.outline, locator);
        self.outline
    }

    /// Completes the session of a transcript that has been read to its end.
    pub fn complete(self, transcript: &mut Transcript) {
        self.finish(&transcript.session().locator).complete(transcript.session_mut());
    }
}
