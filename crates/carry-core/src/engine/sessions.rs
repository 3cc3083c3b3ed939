//! Which sessions are a project's, and which of those the store lacks.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use super::Engine;
use crate::changes::user_rules_from;
use crate::digest::{BackgroundWork, Digest, Stretch, Turn};
use crate::error::Result;
use crate::language;
use crate::model::{Conversation, EventKind, Session, SessionKey, Stop, Transcript};
use crate::plugin::Found;
use crate::project::Project;
use crate::recall::PastSession;
use crate::store::Snapshot;

/// A larger session has more in it than a greeting, whatever the client wrote around that.
const SMALL_TALK_BYTES: u64 = 512 * 1024;

/// A session of a project that is new to its store, or has changed since it was taken in.
#[derive(Clone, Debug)]
pub struct Pending {
    /// The session.
    pub found: Found,
    /// Whether a handoff would be wrong without it: it is the project's newest, it is recent, or it has gone on.
    pub is_urgent: bool,
}

/// Those of `sessions` that the engine's project has yet to take in, newest first.
pub fn pending_sessions(engine: &Engine, sessions: &[Found]) -> Result<Vec<Pending>> {
    Ok(engine.pending(&*engine.store.snapshot()?, sessions))
}

/// Whether the engine's store has anything of a session, or may have pages with a rule for all projects from it.
pub fn holds(engine: &Engine, session: &SessionKey) -> Result<bool> {
    let snapshot = engine.store.snapshot()?;
    let record = snapshot.record();
    Ok(record.sessions.get(session).is_some() || !(snapshot.is_empty() || user_rules_from(record, session).is_empty()))
}

/// Whether nothing was asked or done in a session, as when "hi" was sent to see if a limit had lifted.
///
/// The session is read only if it is small and opens so.
pub fn is_small_talk(engine: &Engine, found: &Found) -> bool {
    let Session { locator, first_prompt, .. } = &found.session;
    let may_be = locator.bytes <= SMALL_TALK_BYTES && first_prompt.as_deref().is_some_and(language::is_small_talk);
    may_be
        && found.read(engine.host()).is_ok_and(|transcript| {
            let conversation = engine.redact(transcript);
            let turns = Turn::all(&conversation);
            Digest::new(&conversation, &Stretch::whole(&turns), &turns).is_small_talk()
        })
}

/// Whether a session's last turn has no reply or stop at its end, as while the model is at work.
pub fn is_in_a_turn(engine: &Engine, found: &Found) -> bool {
    found.read(engine.host()).is_ok_and(|transcript| {
        let last = engine.redact(transcript).events.pop().map(|event| event.kind);
        last == Some(EventKind::Stop(Stop::Unfinished))
            || !matches!(last, Some(EventKind::Reply(_) | EventKind::Recap(_) | EventKind::Stop(_)))
    })
}

/// Reads a session, and gives what it has at work in the background.
pub fn background_work(engine: &Engine, found: &Found) -> Result<BackgroundWork> {
    Ok(BackgroundWork::of(&Turn::all(&engine.redact(found.read(engine.host())?))))
}

/// Whether a session is to be read unasked.
pub(super) fn is_pending(project: &Project, snapshot: &Snapshot, session: &Session) -> bool {
    !snapshot.has_read(session) && !project.is_forgotten(snapshot, &session.key())
}

impl Engine {
    /// Whether a session has worked in this project: in any of its work trees, past or present, or in a folder of one.
    pub fn owns(&self, session: &Session) -> bool {
        self.project.owns(session)
    }

    /// Whether `folder`, which is one of the session's [folders](Session::folders), is a part of this project.
    pub fn has_folder(&self, session: &Session, folder: &Path) -> bool {
        self.project.place_of(session, folder).is_some()
    }

    /// Ends the reading of a session. Paths in its work tree become `./`.
    pub fn redact(&self, transcript: Transcript) -> Conversation {
        self.project.redact(transcript)
    }

    /// Whether the user has had this session forgotten.
    pub fn is_forgotten(&self, session: &SessionKey) -> Result<bool> {
        Ok(self.project.is_forgotten(&*self.store.snapshot()?, session))
    }

    /// The sessions whose redacted transcript is in the store, newest first. Their clients may have deleted them.
    pub fn saved_sessions(&self) -> Result<Vec<Session>> {
        Ok(self.saved_in(&*self.store.snapshot()?, |_| true))
    }

    /// `sessions`, followed by the others that this project has a transcript of. A forgotten one cannot be read, and a
    /// search passes over it.
    pub fn past_sessions(&self, sessions: impl IntoIterator<Item = Found>) -> Result<Vec<PastSession<'_>>> {
        self.project.secrets.reload()?;
        let snapshot = self.store.snapshot()?;
        let mut seen = HashSet::new();
        let live = sessions.into_iter().filter(|found| seen.insert(found.session.key()));
        let mut all: Vec<_> = live.map(|found| (found.session.clone(), Some(found))).collect();
        all.extend(self.saved_in(&snapshot, |key| !seen.contains(key)).into_iter().map(|session| (session, None)));
        Ok(all.into_iter().map(|(session, found)| PastSession::new(&self.project, &snapshot, session, found)).collect())
    }

    fn saved_in(&self, snapshot: &Snapshot, is_wanted: impl Fn(&SessionKey) -> bool) -> Vec<Session> {
        // A session that was pulled may have a transcript, and nothing else that is this machine's.
        let is_saved = |key: &&SessionKey| match snapshot.local_sessions().get(key) {
            Some(local) => local.saved.is_some(),
            None => snapshot.transcript_file(key).exists(),
        };
        let known = snapshot.record().sessions.iter().map(|known| &known.key).filter(|key| is_wanted(key));
        let mut sessions: Vec<Session> = known.filter(is_saved).filter_map(|key| snapshot.session(key)).collect();
        for text in sessions.iter_mut().flat_map(|session| [&mut session.title, &mut session.first_prompt]).flatten() {
            self.redactor().redact_in_place(text);
        }
        sessions.sort_by_key(|session| Reverse(session.updated));
        sessions
    }

    pub(super) fn pending(&self, snapshot: &Snapshot, sessions: &[Found]) -> Vec<Pending> {
        let mut own: Vec<&Found> = sessions.iter().filter(|found| self.owns(&found.session)).collect();
        own.sort_by_key(|found| Reverse(found.session.updated));
        // Where a session lies in several files, taking in each in turn would never end.
        let mut seen = HashSet::with_capacity(own.len());
        own.retain(|&found| seen.insert((&found.session.source, &found.session.id)));
        let now = self.host().now();
        let pending =
            own.into_iter().enumerate().filter(|(_, found)| is_pending(&self.project, snapshot, &found.session));
        let with_urgency = pending.map(|(place, found)| {
            let session = &found.session;
            let has_gone_on =
                snapshot.record().sessions.get(&session.key()).is_some_and(|known| known.updated < session.updated);
            let is_urgent =
                place == 0 || has_gone_on || now.since(session.updated) <= self.project.options.stale_after();
            Pending { found: found.clone(), is_urgent }
        });
        with_urgency.collect()
    }

    /// The pending sessions that could make a handoff stale, newest first.
    pub(super) fn newest_pending(&self, snapshot: &Snapshot, sessions: &[Found]) -> Vec<Found> {
        let urgent = self.pending(snapshot, sessions).into_iter().filter(|pending| pending.is_urgent);
        urgent.map(|pending| pending.found).collect()
    }
}
