//! Reads and digests sessions, on every core and without the lock, and commits them in batches.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError};

use rayon::prelude::*;

use super::Engine;
use super::operation::CommitOptions;
use super::sessions::{is_pending, pending_sessions};
use crate::changes::{Prepared, expire_transcripts, note_refusal, prepare, take_in};
use crate::error::{Error, Result};
use crate::model::{Conversation, Session, SessionKey, Transcript};
use crate::plugin::Found;
use crate::project::{Context, Reading};
use crate::record::Lineage;
use crate::store::{Snapshot, Staging, Store, Transaction};

/// A catch-up commits this many sessions first. Each later batch is twice as large, so that the newest sessions show
/// soon and the commits together cost no more than twice the last one.
const FIRST_BATCH: usize = 32;

/// A session that an update is to take in.
pub(super) enum Input {
    Session(Box<Found>),
    Transcript(Box<Transcript>),
}

impl Input {
    pub(super) fn session(&self) -> &Session {
        match self {
            Self::Session(found) => &found.session,
            Self::Transcript(transcript) => transcript.session(),
        }
    }
}

/// Sessions that are ready to be committed.
pub(super) struct Batch {
    /// Those that were asked for, whether or not they had to be read.
    pub(super) keys: Vec<SessionKey>,
    pub(super) staging: Staging,
    prepared: Vec<Prepared>,
    /// Those whose content cannot be used.
    refused: Vec<Session>,
}

impl Batch {
    pub(super) fn new(store: &Store) -> Self {
        Self { keys: Vec::new(), staging: store.staging(), prepared: Vec::new(), refused: Vec::new() }
    }

    /// Digests sessions again that have been read already.
    pub(super) fn of(context: &Context, store: &Store, snapshot: &Snapshot, conversations: Vec<Conversation>) -> Self {
        let lineage = Lineage::new(snapshot.record());
        let mut batch = Self::new(store);
        for conversation in conversations {
            let reading = Reading { conversation, file_begins: None, from_turn: None };
            batch.prepared.push(prepare(context, snapshot, &lineage, &batch.staging, reading).0);
        }
        batch
    }

    pub(super) fn take_in(&self, context: &Context, transaction: &mut Transaction) {
        take_in(context, transaction, &self.prepared);
        for session in &self.refused {
            note_refusal(transaction, session);
        }
        expire_transcripts(context, transaction);
    }
}

impl Engine {
    /// Takes in those of `sessions` that are this project's and are new or have changed, newest first. Gives their
    /// keys.
    ///
    /// `progress` is told how many of how many have been read. The store is locked only for a few short commits, and
    /// each leaves a whole handoff. A session that cannot be read is a warning.
    pub fn catch_up(&self, sessions: &[Found], progress: impl Fn(usize, usize) + Sync) -> Result<Vec<SessionKey>> {
        let pending = Vec::from_iter(pending_sessions(self, sessions)?.into_iter().map(|pending| pending.found));
        let read = AtomicUsize::new(0);
        let mut taken = Vec::new();
        let mut rest = &pending[..];
        let mut size = FIRST_BATCH;
        while !rest.is_empty() {
            let (due, later) = rest.split_at(size.min(rest.len()));
            let context = Context::new(&self.project);
            let batch =
                self.read_pending(&context, due, || progress(read.fetch_add(1, Ordering::Relaxed) + 1, pending.len()))?;
            self.commit_batch(&context, &batch)?;
            taken.extend(batch.keys);
            rest = later;
            size *= 2;
        }
        Ok(taken)
    }

    pub(super) fn commit_batch(&self, context: &Context, batch: &Batch) -> Result<()> {
        let options = CommitOptions { staging: Some(&batch.staging), patience: None };
        let changed = self.change(context, options, |operation| {
            batch.take_in(operation.context, &mut operation.transaction);
            Ok(())
        });
        changed.map(drop)
    }

    /// Reads those of `sessions` that no other process has taken in meanwhile. `on_read` is called after each.
    pub(super) fn read_pending(
        &self,
        context: &Context,
        sessions: &[Found],
        on_read: impl Fn() + Sync,
    ) -> Result<Batch> {
        let snapshot = self.store.snapshot()?;
        let lineage = Lineage::new(snapshot.record());
        let mut batch = Batch::new(&self.store);
        let read = |found: &Found| {
            let reading = is_pending(&self.project, &snapshot, &found.session).then(|| self.read_session(found));
            let prepared = reading.map(|reading| Ok(prepare(context, &snapshot, &lineage, &batch.staging, reading?).0));
            on_read();
            prepared
        };
        // Threads are not worth starting for one session, which is what a hook usually has.
        let results: Vec<_> = match sessions {
            [] | [_] => sessions.iter().map(read).collect(),
            _ => sessions.par_iter().map(read).collect(),
        };
        for (found, result) in sessions.iter().zip(results) {
            match result {
                Some(Ok(prepared)) => batch.prepared.push(prepared),
                Some(Err(error)) => {
                    batch.refused.extend(matches!(error, Error::Invalid { .. }).then(|| found.session.clone()));
                    self.project.warn(error);
                }
                None => {}
            }
        }
        batch.keys = batch.prepared.iter().map(|prepared| prepared.key().clone()).collect();
        Ok(batch)
    }

    /// Reads the sessions that a caller has named, unless the store has them as they are. The last one's
    /// task is to begin at `from_turn`, if that is given.
    pub(super) fn read_named(&self, context: &Context, inputs: Vec<Input>, from_turn: Option<usize>) -> Result<Batch> {
        let snapshot = self.store.snapshot()?;
        let lineage = Lineage::new(snapshot.record());
        let mut batch = Batch::new(&self.store);
        let mut conversations = HashMap::new();
        let count = inputs.len();
        for (at, input) in inputs.into_iter().enumerate() {
            let from_turn = from_turn.filter(|_| at + 1 == count);
            let is_alone = count == 1 || from_turn.is_some();
            let key = input.session().key();
            if self.project.is_forgotten(&snapshot, &key) {
                if is_alone {
                    return Err(Error::Forgotten { session: input.session().short_id().to_owned() });
                }
                continue;
            }
            let reading = match input {
                Input::Session(found) if from_turn.is_none() && is_whole(&snapshot, &found.session) => None,
                Input::Session(found) if is_alone => Some(self.read_session(&found)?),
                Input::Session(found) => self.project.or_warn(self.read_session(&found).map(Some)),
                Input::Transcript(transcript) => {
                    Some(Reading { conversation: self.redact(*transcript), file_begins: None, from_turn: None })
                }
            };
            let Some(reading) = reading else {
                batch.keys.push(key);
                continue;
            };
            let reading = Reading { from_turn, ..reading };
            let (prepared, conversation) = prepare(context, &snapshot, &lineage, &batch.staging, reading);
            if let Some(turn) =
                from_turn.filter(|turn| conversation.numbered_turns().all(|(number, _)| number != *turn))
            {
                let turns = conversation.numbered_turns().last().map_or(0, |(number, _)| number);
                return Err(Error::NoSuchTurn { session: conversation.session.short_id().to_owned(), turn, turns });
            }
            if conversations.insert(prepared.key().clone(), Arc::new(conversation)).is_some() {
                // Of two files with one session in them, the one that was named last is the one that was staged.
                batch.prepared.retain(|earlier| earlier.key() != prepared.key());
            }
            batch.keys.push(prepared.key().clone());
            batch.prepared.push(prepared);
        }
        *self.recent.lock().unwrap_or_else(PoisonError::into_inner) = conversations;
        Ok(batch)
    }

    fn read_session(&self, found: &Found) -> Result<Reading> {
        let mut conversation = self.redact(found.read(self.host())?);
        // What is marked as read is the file as it was found, even if it grew while it was read.
        conversation.session.locator = found.session.locator.clone();
        if conversation.events.is_empty() {
            let why = "it has content but no turns; either nothing was said, or its format is newer than this carry";
            self.project.warn(Error::invalid(&found.session.locator.path, why));
        }
        Ok(Reading { conversation, file_begins: Some(found.session.created), from_turn: None })
    }
}

/// Whether the store has a session as it is, and no file that holds a part of it has been moved away since.
fn is_whole(snapshot: &Snapshot, session: &Session) -> bool {
    let key = session.key();
    let was_read = snapshot.local_sessions().get(&key).is_some_and(|local| !local.refused);
    was_read && snapshot.has_read(session) && snapshot.has_digests(&key)
}
