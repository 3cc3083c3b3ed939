//! A session as one project sees it: redacted, whole, and without the turns that were spent elsewhere.

use std::path::Path;

use carry_redact::Redactor;

use super::{FolderSecrets, Project};
use crate::error::Result;
use crate::model::{Conversation, Event, EventKind, SessionKey, Timestamp, Transcript};
use crate::store::Snapshot;

/// A session that has been read and redacted.
pub(crate) struct Reading {
    pub(crate) conversation: Conversation,
    /// The time of the first record in the assistant's file, where its provider was asked.
    pub(crate) file_begins: Option<Timestamp>,
    /// The turn at which the user has just said that its task began.
    pub(crate) from_turn: Option<usize>,
}

impl Project {
    /// Ends the reading of a session. Paths in the work tree that an event happened in become `./`.
    ///
    /// The secrets that are recognised in it are masked all through the project from now on.
    pub(crate) fn redact(&self, transcript: Transcript) -> Conversation {
        let session = transcript.session().clone();
        let (conversation, secrets) = transcript.redact_by(|folder| {
            let Some(folder) = folder else { return self.redactor.clone() };
            match self.place_of(&session, folder) {
                Some(place) if place.root == self.root => self.redactor.clone(),
                Some(place) => self.rootless_redactor.clone().with_project(&place.root.to_string_lossy()),
                None => self.redactor_elsewhere(folder),
            }
        });
        self.secrets.learn(secrets);
        conversation
    }

    /// The redactor for a folder of another project. It masks what is known to be secret there too.
    fn redactor_elsewhere(&self, folder: &Path) -> Redactor {
        let redactor = self.rootless_redactor.clone().with_project(&folder.to_string_lossy());
        let with_theirs = FolderSecrets::new(&self.host, Some(folder)).added_to(redactor.clone());
        self.or_warn(with_theirs.map(Some)).unwrap_or(redactor)
    }

    /// Drops the turns that a session of this project spent in another. One that was never here is a guest that the
    /// user asked for, and stays whole.
    pub(crate) fn keep_own_turns(&self, conversation: &mut Conversation) {
        let session = conversation.session.clone();
        if !session.moves.is_empty() && self.owns(&session) {
            conversation.keep_turns_in(|folder| folder.is_none_or(|folder| self.place_of(&session, folder).is_some()));
        }
    }
}

/// A session's transcript as it was saved, redacted again so that newer patterns apply.
pub(crate) fn saved_conversation(
    project: &Project,
    snapshot: &Snapshot,
    session: &SessionKey,
) -> Result<Option<Conversation>> {
    let mut saved = snapshot.transcript(session)?;
    if let Some(conversation) = &mut saved {
        conversation.redact_again(&project.redactor);
    }
    Ok(saved)
}

/// If the assistant's file has lost turns from its beginning, puts back those that the saved transcript has, and says
/// so.
///
/// A rewind to the first turn also moves a session's beginning. It differs in that it leaves none of the known turns,
/// and the file still starts where it did.
pub(crate) fn restore_beginning(project: &Project, snapshot: &Snapshot, reading: &mut Reading) -> bool {
    let conversation = &mut reading.conversation;
    let key = conversation.session.key();
    let Some(known) = snapshot.record().sessions.get(&key) else { return false };
    let first = conversation.events.iter().find_map(|event| event.time);
    if first.is_some_and(|first| first <= known.created) {
        return restore_before_summary(project, snapshot, conversation);
    }
    let has_known_turns = first.is_some_and(|first| first <= known.updated);
    let starts_later = reading.file_begins.is_some_and(|begins| begins > known.created);
    let opens_with_summary = matches!(conversation.events.first(), Some(Event { kind: EventKind::Compaction(_), .. }));
    let is_undated = first.is_none() && !conversation.events.is_empty();
    if is_undated || !(has_known_turns || starts_later || opens_with_summary) {
        return false;
    }
    if let Some(saved) = project.or_warn(saved_conversation(project, snapshot, &key)) {
        let overlap = saved.events.iter().position(|event| event.time >= first.or(Some(Timestamp::END)));
        conversation.prepend(saved, overlap);
    }
    conversation.session.created = known.created;
    conversation.session.updated = conversation.session.updated.max(known.created);
    true
}

/// For a client that keeps no times, and whose compaction leaves nothing in the file but the summary. Only the summary's
/// text tells how much of the saved transcript came before it.
fn restore_before_summary(project: &Project, snapshot: &Snapshot, conversation: &mut Conversation) -> bool {
    let Some(Event { kind: summary @ EventKind::Compaction(_), .. }) = conversation.events.first() else {
        return false;
    };
    let Some(saved) = project.or_warn(saved_conversation(project, snapshot, &conversation.session.key())) else {
        return false;
    };
    let overlap = saved.events.iter().rposition(|event| event.kind == *summary);
    if conversation.todos.is_empty() {
        conversation.todos.clone_from(&saved.todos);
    }
    conversation.prepend(saved, overlap);
    overlap != Some(0)
}
