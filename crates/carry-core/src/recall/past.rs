//! Reads a session again, from its client's store or else from the transcript that carry saved.

use std::fmt;
use std::sync::Arc;

use carry_redact::Ends;

use super::export::write_turn;
use super::text_files::TextFiles;
use crate::error::{Error, Result};
use crate::model::{Conversation, EditFilter, OutputFilter, Session, SessionKey, Transcript};
use crate::plugin::{Found, Source};
use crate::project::{Project, Reading, restore_beginning, saved_conversation};
use crate::store::Snapshot;
use crate::text::{clip, safe_line};

/// Bytes kept from the start and the end of each output, where one turn is asked for.
const TURN_OUTPUT: (usize, usize) = (3_000, 3_000);
/// About what a client lets a tool print.
const TURN_CHARS: usize = 24_000;

/// What a reading of the client's file keeps, where that is not what a saved transcript has.
pub(crate) struct Keep {
    pub(crate) outputs: Option<OutputFilter>,
    pub(crate) edits: Option<EditFilter>,
}

/// The author of a session that was pulled from someone other than the user, as one redacted line.
pub(crate) fn teammate_of(project: &Project, snapshot: &Snapshot, session: &SessionKey) -> Option<String> {
    let author = snapshot.record().sessions.get(session)?.teammate.as_ref()?;
    Some(clip(&safe_line(&project.redactor, author), 100).into_owned())
}

/// A session that can be read again, under the redaction of its own project.
#[derive(Clone)]
pub struct PastSession<'a> {
    pub(crate) project: &'a Project,
    pub(crate) snapshot: Arc<Snapshot>,
    session: Session,
    /// `None` once the client has deleted it.
    pub(super) found: Option<Found>,
}

impl<'a> PastSession<'a> {
    pub(crate) fn new(project: &'a Project, snapshot: &Arc<Snapshot>, session: Session, found: Option<Found>) -> Self {
        Self { project, snapshot: Arc::clone(snapshot), session, found }
    }

    /// Which session it is.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The redacted conversation, with the ends of each tool's output. It is for reading, so the session's branch is
    /// redacted too.
    pub fn conversation(&self) -> Result<Conversation> {
        let mut conversation = self.read(None)?;
        if let Some(name) = &mut conversation.session.branch {
            self.project.redactor.redact_in_place(name);
        }
        Ok(conversation)
    }

    /// One turn as Markdown, with more of its tools' output than [`Self::conversation`] keeps. Turns count from 1.
    pub fn turn(&self, number: usize) -> Result<String> {
        let conversation = self.read(Some(Arc::new(|output| Some(Ends::of(output, TURN_OUTPUT.0, TURN_OUTPUT.1)))))?;
        let turn = conversation.numbered_turns().find(|(own, _)| *own == number);
        let (_, events) = turn.ok_or_else(|| Error::NoSuchTurn {
            session: self.session.short_id().to_owned(),
            turn: number,
            turns: conversation.turns().count(),
        })?;
        Ok(write_turn(number, events, conversation.teammate.as_deref(), TURN_CHARS))
    }

    pub(crate) fn is_forgotten(&self) -> bool {
        self.project.is_forgotten(&self.snapshot, &self.session.key())
    }

    /// Whether its client or the store still has its words.
    pub(crate) fn has_text(&self) -> bool {
        self.found.is_some() || self.snapshot.transcript_file(&self.session.key()).exists()
    }

    pub(crate) fn text_files(&self) -> TextFiles {
        let key = self.session.key();
        let saved = self.snapshot.transcript_file(&key);
        let Some(found) = &self.found else { return TextFiles { paths: vec![saved], signs_of_more: &[] } };
        let source = found.provider.source();
        let mut files =
            source.map(|source| source.text_files(&self.project.host, &self.session.locator)).unwrap_or_default();
        let local = self.snapshot.local_sessions().get(&key).filter(|local| local.saved.is_some());
        // A file that has changed since it was taken in may have lost its beginning meanwhile.
        if !files.is_empty() && local.is_some_and(|local| local.lost_beginning || local.locator != self.session.locator)
        {
            files.push(saved);
        }
        TextFiles { paths: files, signs_of_more: source.map(Source::signs_of_more_files).unwrap_or_default() }
    }

    /// Whose prompts it has, if it was pulled from someone other than the user.
    pub fn teammate(&self) -> Option<String> {
        teammate_of(self.project, &self.snapshot, &self.session.key())
    }

    /// A line for the user on why it could not be read.
    pub(crate) fn problem(&self, error: &Error) -> String {
        format!("session {} was not searched: {error}", self.session.short_id())
    }

    pub(super) fn read(&self, outputs: Option<OutputFilter>) -> Result<Conversation> {
        self.read_keeping(Keep { outputs, edits: None })
    }

    /// The turns that were spent in its project.
    pub(crate) fn read_own(&self, keep: Keep) -> Result<Conversation> {
        let mut conversation = self.read_keeping(keep)?;
        self.project.keep_own_turns(&mut conversation);
        Ok(conversation)
    }

    fn read_keeping(&self, keep: Keep) -> Result<Conversation> {
        Ok(Conversation { teammate: self.teammate(), ..self.read_either(keep)? })
    }

    fn read_either(&self, keep: Keep) -> Result<Conversation> {
        let session = self.session.short_id().to_owned();
        if self.is_forgotten() {
            return Err(Error::Forgotten { session });
        }
        let read = self.found.as_ref().map(|found| {
            let mut transcript = Transcript::new(found.provider.label(), found.session.clone());
            if let Some(filter) = keep.outputs {
                transcript = transcript.filtering_output(filter);
            }
            if let Some(filter) = keep.edits {
                transcript = transcript.filtering_edits(filter);
            }
            found.read_into(&self.project.host, transcript)
        });
        let problem = match read {
            Some(Ok(transcript)) => {
                let mut reading = Reading {
                    conversation: self.project.redact(transcript),
                    file_begins: Some(self.session.created),
                    from_turn: None,
                };
                restore_beginning(self.project, &self.snapshot, &mut reading);
                return Ok(reading.conversation);
            }
            Some(Err(error)) => error,
            None => Error::TranscriptGone { session },
        };
        saved_conversation(self.project, &self.snapshot, &self.session.key())?.ok_or(problem)
    }
}

impl fmt::Debug for PastSession<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PastSession").field(&self.session.key()).finish()
    }
}
