//! The engine's dealings with sessions: which are this project's, which have changed, and reading them.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use super::Engine;
use super::types::Input;
use crate::digest::{Digest, Turn, is_small_talk};
use crate::memory::{RELEASE, days};
use crate::store::{Branch, Ledger, SessionRecord};
use crate::{Conversation, Error, Found, Result, Session, SessionKey, Timestamp, Transcript};

/// A start catches up on no more sessions than this, so that the first one in an old project is not held up.
const CATCH_UP: usize = 20;
/// A larger session has more in it than a greeting, whatever the client wrote around that.
const SMALL_TALK_BYTES: u64 = 512 * 1024;

impl Engine {
    /// Whether a session ran in this project: in any of its work trees, past or present, or in a folder of one.
    pub fn owns(&self, session: &Session) -> bool {
        self.project.locate(session).is_some()
    }

    /// Ends the reading of a session. Paths in its work tree become `./`.
    pub fn redact(&self, transcript: Transcript) -> Conversation {
        self.project.redact(transcript)
    }

    /// Those of `sessions` that belong to this project and have changed since they were digested, oldest first.
    ///
    /// Of those never digested, only the project's newest and the ones younger than `stale_days` count.
    pub fn changed(&self, sessions: &[Found]) -> Result<Vec<Found>> {
        let ledger = self.ledger()?;
        let (now, patience) = (self.host().now(), days(self.project.options.stale_days));
        let mut own = self.own(sessions.iter());
        own.sort_by_key(|found| std::cmp::Reverse(found.session.updated));
        let changed = own.into_iter().enumerate().filter(|(place, Found { session, .. })| {
            let key = session.key();
            match ledger.session(&key) {
                Some(record) => record.session.locator != session.locator,
                None => !ledger.forgotten.contains(&key) && (*place == 0 || now.since(session.updated) <= patience),
            }
        });
        let mut changed: Vec<Found> = changed.take(CATCH_UP).map(|(_, found)| found.clone()).collect();
        changed.reverse();
        Ok(changed)
    }

    /// Those of `sessions` that belong to this project, were active within `age` and have never been taken in.
    ///
    /// Headless runs, forgotten sessions and [small talk](Self::is_small_talk) do not count.
    pub fn unread(&self, sessions: &[Found], age: Duration) -> Result<Vec<Found>> {
        let (ledger, now) = (self.ledger()?, self.host().now());
        let recent = sessions.iter().filter(|found| !found.session.headless && now.since(found.session.updated) <= age);
        let is_known = |key: SessionKey| ledger.session(&key).is_some() || ledger.forgotten.contains(&key);
        let unread = self.own(recent).into_iter().filter(|found| !is_known(found.session.key()));
        Ok(unread.filter(|found| !self.is_small_talk(found)).cloned().collect())
    }

    /// Whether nothing was asked or done in a session, as when "hi" was sent to see if a limit had lifted.
    ///
    /// The session is read only if it is small and opens so.
    pub fn is_small_talk(&self, found: &Found) -> bool {
        let Session { locator, first_prompt, .. } = &found.session;
        let may_be = locator.bytes <= SMALL_TALK_BYTES && first_prompt.as_deref().is_some_and(is_small_talk);
        may_be
            && found.read(self.host()).is_ok_and(|transcript| {
                let conversation = self.redact(transcript);
                let turns = Turn::all(&conversation);
                Digest::new(&conversation, &turns, &turns).is_small_talk()
            })
    }

    fn own<'a>(&self, sessions: impl Iterator<Item = &'a Found>) -> Vec<&'a Found> {
        // Telling whose a folder is means resolving its links, so each is asked about once.
        let mut folders = HashMap::new();
        sessions
            .filter(|&found| *folders.entry(&found.session.cwd).or_insert_with(|| self.owns(&found.session)))
            .collect()
    }

    /// The sessions whose redacted transcript is in the store, newest first. Their clients may have deleted them.
    pub fn saved_sessions(&self) -> Result<Vec<Session>> {
        let saved = self.ledger()?.sessions.into_iter().filter(|record| record.saved.is_some());
        let mut sessions: Vec<Session> = saved.map(|record| record.session).collect();
        let texts = sessions.iter_mut().flat_map(|session| [&mut session.title, &mut session.first_prompt]).flatten();
        texts.for_each(|text| self.redactor().redact_in_place(text));
        sessions.sort_by_key(|session| std::cmp::Reverse(session.updated));
        Ok(sessions)
    }

    /// A session's redacted transcript, as it was last saved.
    pub(crate) fn saved_conversation(&self, session: &SessionKey) -> Result<Option<Conversation>> {
        let store = self.dry_run().store;
        store.check_format()?;
        let mut saved: Option<Conversation> = store.read_json(&store.transcript_file(session))?;
        saved.iter_mut().for_each(|conversation| conversation.redact_again(self.redactor()));
        Ok(saved)
    }

    /// Whether the user has had this session forgotten.
    pub fn is_forgotten(&self, session: &SessionKey) -> Result<bool> {
        Ok(self.ledger()?.forgotten.contains(session))
    }

    fn ledger(&self) -> Result<Ledger> {
        let store = self.dry_run().store;
        store.check_format()?;
        Ok(store.read_json(&store.ledger_file())?.unwrap_or_default())
    }

    /// Gives the key of each input, and the conversations of those that need digesting. No lock is held meanwhile.
    pub(super) fn read(&self, inputs: Vec<Input>) -> Result<(Vec<SessionKey>, Vec<Conversation>)> {
        let (ledger, is_alone) = (self.ledger()?, inputs.len() == 1);
        let (mut keys, mut conversations) = (Vec::new(), Vec::new());
        for input in inputs {
            let session = match &input {
                Input::Session(found) => &found.session,
                Input::Transcript(transcript) => transcript.session(),
            };
            let (key, name) = (session.key(), session.short_id().to_owned());
            let is_digested = ledger
                .session(&key)
                .is_some_and(|record| record.session.locator == session.locator && self.is_whole(&ledger, record));
            let read = match input {
                _ if ledger.forgotten.contains(&key) && is_alone => {
                    Err(Error::Other(format!("the session {name} was forgotten, so carry keeps it out")))
                }
                _ if ledger.forgotten.contains(&key) => continue,
                Input::Session(_) if is_digested => Ok(None),
                Input::Session(found) => self.read_one(&found).map(Some),
                Input::Transcript(transcript) => Ok(Some(self.redact(*transcript))),
            };
            let conversation = if is_alone { read? } else { self.project.or_warn(read) };
            keys.push(conversation.as_ref().map_or(key, |conversation| conversation.session.key()));
            conversations.extend(conversation);
        }
        // A session can only go on with a task that is already there.
        conversations.sort_by_key(|conversation| conversation.session.created);
        Ok((keys, conversations))
    }

    /// Whether this release digested a session, and no file that holds the result has been moved away since.
    fn is_whole(&self, ledger: &Ledger, record: &SessionRecord) -> bool {
        let key = record.session.key();
        let holds_part = |(time, name): &(Timestamp, String)| {
            let state = self.store.read_json::<Branch>(&self.store.state_file(ledger.branch_now(name, *time)));
            let tasks = state.ok().flatten().unwrap_or_default().tasks;
            tasks.iter().flat_map(|task| &task.parts).any(|part| part.session == key)
        };
        record.release == RELEASE
            && self.store.digest_file(&key).exists()
            && record.branches.last().is_some_and(holds_part)
    }

    /// Reads those that can be read, and warns of the others.
    pub(super) fn read_each(&self, sessions: Vec<Found>) -> Vec<Conversation> {
        sessions.iter().filter_map(|found| self.project.or_warn(self.read_one(found).map(Some))).collect()
    }

    fn read_one(&self, found: &Found) -> Result<Conversation> {
        let mut conversation = self.redact(found.read(self.host())?);
        // What is marked as digested is the file as it was found, even if it grew while it was read.
        conversation.session.locator = found.session.locator.clone();
        if conversation.events.is_empty() {
            let why = "it has content but no turns; either nothing was said, or its format is newer than this carry";
            self.project.warn(Error::invalid(&found.session.locator.path, why));
        }
        Ok(conversation)
    }

    pub(super) fn remember(&self, conversations: Vec<Conversation>) {
        let keyed = conversations.into_iter().map(|conversation| (conversation.session.key(), Arc::new(conversation)));
        *self.recent.lock().unwrap_or_else(PoisonError::into_inner) = keyed.collect();
    }

    /// A session as the last update read it, or else as it was saved.
    pub(super) fn conversation(&self, session: &SessionKey) -> Result<Option<Arc<Conversation>>> {
        let recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner).get(session).cloned();
        recent.map_or_else(|| Ok(self.saved_conversation(session)?.map(Arc::new)), |recent| Ok(Some(recent)))
    }
}
