//! A store as it stood at one moment.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::journal::Journal;
use super::layout::{Format, Layout};
use super::local::{LocalSession, LocalState, LocalTables, NamedCopy, Revision, SavedRepository};
use super::merge_searches::{MergeSearch, MergeSearches};
use super::read_marks::{LazyTables, ReadMarks};
use super::{format1, parse_json, read_json, user_rules};
use crate::digest::{Digest, SessionFacts};
use crate::error::Result;
use crate::files::read_if_present;
use crate::model::{BranchId, Conversation, Locator, Session, SessionKey, SpanId, Timestamp};
use crate::record::{Record, Span, Table, Tables};

/// The digests of one session's spans. They are kept in a file of their own, since only a few are ever needed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Digests {
    pub(crate) facts: SessionFacts,
    pub(crate) spans: BTreeMap<SpanId, Digest>,
}

impl Digests {
    /// A span's digest. A reader may meet digests that are newer than its record, in which a renamed branch has given
    /// the span another id.
    pub(crate) fn of(&self, span: &Span) -> Option<&Digest> {
        self.spans.get(&span.id).or_else(|| self.spans.values().find(|digest| digest.began == span.began))
    }
}

/// The size and time of a file, or `None` if it is missing.
pub(crate) type FileState = Option<(u64, Option<SystemTime>)>;

/// The record and the local facts, read without the lock. Digests, transcripts and revisions are read when they are
/// asked for. A clone is cheap.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) layout: Layout,
    pub(super) record: Journal<Record>,
    pub(super) local: Arc<LazyTables>,
    pub(super) state: LocalState,
    pub(super) merge_searches: MergeSearches,
    /// What is not in its file yet: all that was converted from an older store, and a transaction's new digests.
    pub(super) unsaved: Arc<Unsaved>,
    /// The store from before the project was a repository, until its files have been moved into this one.
    pub(super) earlier: Option<Layout>,
    /// Whether it holds a dry run's changes, and so is kept whatever becomes of the files.
    pub(super) is_imagined: bool,
    /// The files that it was read from, as they stood.
    pub(super) watched: Vec<(PathBuf, FileState)>,
    /// The bytes that `state` was read from.
    pub(super) state_bytes: Option<Vec<u8>>,
    /// What could not be read, in words for the user.
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Default)]
pub(super) struct Unsaved {
    pub(super) digests: HashMap<SessionKey, Arc<Digests>>,
    pub(super) revisions: HashMap<String, Revision>,
    pub(super) repositories: HashMap<BranchId, SavedRepository>,
}

impl Snapshot {
    pub(super) fn empty(layout: &Layout) -> Self {
        Self {
            layout: layout.clone(),
            record: Journal::default(),
            local: Arc::default(),
            state: LocalState::default(),
            merge_searches: MergeSearches::default(),
            unsaved: Arc::default(),
            earlier: None,
            is_imagined: false,
            watched: Vec::new(),
            state_bytes: None,
            warnings: Vec::new(),
        }
    }

    /// Reads the store at `layout`, with all that an `earlier` one holds.
    pub(super) fn read(layout: &Layout, earlier: Option<&Layout>) -> Result<Self> {
        let watched = earlier.map(|earlier| watch(earlier.version()));
        // The earlier store is read first, since an upgrade removes it only once this one has all of it.
        let adopted = earlier.filter(|earlier| earlier.version().exists()).map(Self::read_one).transpose()?;
        let mut snapshot = Self::read_one(layout)?;
        snapshot.watched.extend(watched);
        if let Some(adopted) = adopted {
            snapshot.absorb(adopted);
        }
        Ok(snapshot)
    }

    fn read_one(layout: &Layout) -> Result<Self> {
        if layout.format()? == Format::One {
            let watched = format1::changing_files(layout).into_iter().chain([layout.version()]).map(watch).collect();
            let converted = format1::read(layout);
            // Another process may have upgraded the store, and removed those files while they were read.
            if layout.format()? == Format::One {
                return Ok(Self { watched, ..converted? });
            }
        }
        let mut snapshot = Self::empty(layout);
        snapshot.watch_own_files();
        // A commit writes the record first, so with this order no session is marked as read that the record lacks.
        snapshot.state_bytes = read_if_present(&layout.local_state())?;
        let local_file = file_state(&layout.local_tables());
        let local = read_if_present(&layout.local_tables())?.unwrap_or_default();
        snapshot.record = Journal::read(&layout.record())?;
        let marks = read_json::<ReadMarks>(&layout.read_marks()).ok().flatten();
        snapshot.local =
            Arc::new(LazyTables::new(local, marks.filter(|marks| marks.are_of(local_file, snapshot.record()))));
        if let Some(bytes) = &snapshot.state_bytes {
            snapshot.state = parse_json(&layout.local_state(), bytes)?;
        }
        snapshot.merge_searches = read_json(&layout.merge_searches()).ok().flatten().unwrap_or_default();
        snapshot.warnings.extend(snapshot.record.warning(&layout.record()));
        // No marks are kept of a file that has damaged lines.
        if snapshot.local.marks().is_none() {
            snapshot.warnings.extend(snapshot.local.journal().warning(&layout.local_tables()));
        }
        Ok(snapshot)
    }

    /// Has it count as outdated once this file changes.
    pub(super) fn watch(&mut self, path: PathBuf) {
        self.watched.push(watch(path));
    }

    pub(super) fn watch_own_files(&mut self) {
        let layout = &self.layout;
        let own = [layout.version(), layout.record(), layout.local_tables(), layout.local_state()];
        self.watched.retain(|(path, _)| !own.contains(path));
        self.watched.extend(own.map(watch));
    }

    fn absorb(&mut self, earlier: Self) {
        let unsaved = Arc::make_mut(&mut self.unsaved);
        for session in earlier.record().sessions.iter() {
            let held = self.record.tables.sessions.get(&session.key);
            if held.is_none_or(|held| held.updated < session.updated) {
                let digests = earlier.digests(&session.key).inspect_err(|error| self.warnings.push(error.to_string()));
                unsaved.digests.extend(digests.ok().flatten().map(|digests| (session.key.clone(), digests)));
            }
        }
        for place in &earlier.state.revisions {
            unsaved
                .revisions
                .extend(earlier.revision(&place.id).ok().flatten().map(|revision| (place.id.clone(), revision)));
        }
        Arc::make_mut(&mut self.record.tables).merge(earlier.record());
        self.change_local(|local| {
            for row in earlier.local.journal().tables.rows() {
                Arc::make_mut(&mut local.tables).insert(row);
            }
        });
        self.record.damaged.extend(earlier.record.damaged);
        self.state.absorb(earlier.state);
        self.warnings.extend(earlier.warnings);
        self.watched.extend(earlier.watched);
        self.earlier = Some(earlier.layout);
    }

    /// Whether the files that it was read from have the size and time that they had.
    pub(super) fn seems_current(&self) -> bool {
        self.watched.iter().all(|(path, state)| file_state(path) == *state)
    }

    /// The same, for certain. The local state can be replaced by one of equal size within one tick of the clock.
    pub(super) fn is_current(&self) -> bool {
        self.seems_current() && read_if_present(&self.layout.local_state()).is_ok_and(|bytes| bytes == self.state_bytes)
    }

    /// Whether nothing has ever been saved of this project.
    pub(crate) fn is_empty(&self) -> bool {
        !user_rules::has_own_facts(self.record()) && self.state == LocalState::default()
    }

    pub(crate) fn record(&self) -> &Record {
        &self.record.tables
    }

    pub(crate) fn state(&self) -> &LocalState {
        &self.state
    }

    pub(crate) fn local_sessions(&self) -> &Table<LocalSession> {
        &self.local.journal().tables.sessions
    }

    /// Changes the local tables, after which their marks no longer answer for them.
    pub(super) fn change_local<T>(&mut self, change: impl FnOnce(&mut Journal<LocalTables>) -> T) -> T {
        let own = Arc::try_unwrap(std::mem::take(&mut self.local));
        let mut journal = own.map_or_else(|shared| shared.journal().clone(), LazyTables::into_journal);
        let result = change(&mut journal);
        self.local = Arc::new(LazyTables::of(journal));
        result
    }

    /// Whether a session has been taken in, or refused, as it is now.
    pub(crate) fn has_read(&self, session: &Session) -> bool {
        let is_in_tables = || {
            let known = self.local_sessions().get(&session.key());
            known.is_some_and(|known| known.locator == session.locator && known.is_settled(self.record()))
        };
        self.local.marks().is_some_and(|marks| marks.include(session)) || is_in_tables()
    }

    /// When the oldest transcript that is still kept was saved.
    pub(crate) fn oldest_transcript(&self) -> Option<Timestamp> {
        self.local
            .marks()
            .map_or_else(|| self.local.journal().tables.oldest_transcript(), |marks| marks.oldest_transcript)
    }

    pub(crate) fn named_copies(&self) -> &Table<NamedCopy> {
        &self.local.journal().tables.copies
    }

    /// The last search for merges into `branch`, if the cache has it.
    pub(crate) fn merge_search(&self, branch: &BranchId) -> Option<&MergeSearch> {
        self.merge_searches.get(branch)
    }

    pub(crate) fn digests(&self, session: &SessionKey) -> Result<Option<Arc<Digests>>> {
        match self.unsaved.digests.get(session) {
            Some(digests) => Ok(Some(Arc::clone(digests))),
            None => read_json(&self.layout.digests(session)),
        }
    }

    pub(crate) fn has_digests(&self, session: &SessionKey) -> bool {
        self.unsaved.digests.contains_key(session) || self.layout.digests(session).exists()
    }

    /// The file of a session's saved transcript, which need not exist.
    pub(crate) fn transcript_file(&self, session: &SessionKey) -> PathBuf {
        let earlier = self.earlier.as_ref().map(|earlier| earlier.transcript(session));
        earlier.filter(|file| file.exists()).unwrap_or_else(|| self.layout.transcript(session))
    }

    /// A session's transcript, as it was redacted when it was saved.
    pub(crate) fn transcript(&self, session: &SessionKey) -> Result<Option<Conversation>> {
        read_json(&self.transcript_file(session))
    }

    pub(crate) fn revision(&self, id: &str) -> Result<Option<Revision>> {
        match self.unsaved.revisions.get(id) {
            Some(revision) => Ok(Some(revision.clone())),
            None => read_json(&self.layout.revision(id)),
        }
    }

    pub(crate) fn saved_repository(&self, branch: &BranchId) -> Result<Option<SavedRepository>> {
        match self.unsaved.repositories.get(branch) {
            Some(saved) => Ok(Some(saved.clone())),
            None => read_json(&self.layout.saved_repository(branch)),
        }
    }

    /// A session that has been taken in, as its provider described it then.
    pub(crate) fn session(&self, key: &SessionKey) -> Option<Session> {
        let summary = self.record().sessions.get(key)?;
        let mut session = Session {
            title: summary.title.clone(),
            first_prompt: summary.first_prompt.clone(),
            model: summary.model.clone(),
            branch: summary.branch.clone(),
            created: summary.created,
            updated: summary.updated,
            headless: summary.headless,
            ..Session::new(&key.source, &key.id, Locator::default())
        };
        if let Some(local) = self.local_sessions().get(key) {
            session.locator = local.locator.clone();
            session.cwd.clone_from(&local.cwd);
            session.moves.clone_from(&local.moves);
        }
        Some(session)
    }
}

fn watch(path: PathBuf) -> (PathBuf, FileState) {
    let state = file_state(&path);
    (path, state)
}

pub(crate) fn file_state(path: &Path) -> FileState {
    fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}
