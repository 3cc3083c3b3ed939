//! Reads a session again, from its client's store or else from the transcript that carry saved.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use carry_redact::Ends;

use crate::export::write_turn;
use crate::text::counted;
use crate::transcript::OutputFilter;
use crate::{Conversation, Engine, Error, Found, Result, Session, Transcript};

/// Bytes kept from the start and the end of each output, where one turn is asked for.
const TURN_OUTPUT: (usize, usize) = (3_000, 3_000);
/// About what a client lets a tool print.
const TURN_CHARS: usize = 24_000;

/// A session that can be read again, under the redaction of its own project.
#[derive(Clone)]
pub struct PastSession<'a> {
    pub(super) engine: &'a Engine,
    session: Session,
    /// `None` once the client has deleted it.
    pub(super) found: Option<Found>,
}

impl Engine {
    /// `sessions`, followed by the others that this project has a transcript of. A forgotten one cannot be read, and a
    /// search passes over it.
    pub fn past_sessions(&self, sessions: impl IntoIterator<Item = Found>) -> Result<Vec<PastSession<'_>>> {
        let mut seen = HashSet::new();
        let live = sessions.into_iter().map(|found| (found.session.clone(), Some(found)));
        let all = live.chain(self.saved_sessions()?.into_iter().map(|session| (session, None)));
        let wanted = all.filter(|(session, _)| seen.insert(session.key()));
        Ok(wanted.map(|(session, found)| PastSession { engine: self, session, found }).collect())
    }
}

impl PastSession<'_> {
    /// Which session it is.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The redacted conversation, with the ends of each tool's output. It is for reading, so the session's branch is
    /// redacted too.
    pub fn conversation(&self) -> Result<Conversation> {
        let mut conversation = self.read(None)?;
        conversation.session.branch.iter_mut().for_each(|name| self.engine.redactor().redact_in_place(name));
        Ok(conversation)
    }

    /// One turn as Markdown, with more of its tools' output than [`Self::conversation`] keeps. Turns count from 1.
    pub fn turn(&self, number: usize) -> Result<String> {
        let conversation = self.read(Some(Arc::new(|output| Some(Ends::of(output, TURN_OUTPUT.0, TURN_OUTPUT.1)))))?;
        let events = number.checked_sub(1).and_then(|index| conversation.turns().nth(index)).ok_or_else(|| {
            let (name, turns) = (self.session.short_id(), counted(conversation.turns().count(), "turn"));
            Error::Other(format!("there is no turn {number}: session {name} has {turns}"))
        })?;
        Ok(write_turn(number, events, TURN_CHARS))
    }

    pub(super) fn read(&self, filter: Option<OutputFilter>) -> Result<Conversation> {
        if self.engine.is_forgotten(&self.session.key())? {
            return Err(Error::Other(format!("session {} was forgotten", self.session.short_id())));
        }
        let read = self.found.as_ref().map(|found| {
            let mut transcript = Transcript::new(found.provider.label(), found.session.clone());
            if let Some(filter) = filter {
                transcript = transcript.filtering_output(filter);
            }
            found.read_into(self.engine.host(), transcript)
        });
        let problem = match read {
            Some(Ok(transcript)) => return Ok(self.engine.redact(transcript)),
            Some(Err(error)) => error,
            None => Error::Other(format!("the saved transcript of session {} is gone", self.session.short_id())),
        };
        self.engine.saved_conversation(&self.session.key())?.ok_or(problem)
    }
}

impl fmt::Debug for PastSession<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PastSession").field(&self.session.key()).finish()
    }
}
