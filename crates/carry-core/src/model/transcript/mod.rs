//! The transcript that providers stream a session into.

mod calls;
mod change;
mod conversation;
mod copied;
mod edit_texts;
mod event;
mod outputs;
mod paths;
mod prompts;
mod redact;
mod shell_changes;
mod shell_words;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use carry_redact::{Ends, Findings};

use self::edit_texts::EditTexts;
use self::outputs::Outputs;
use super::limit::Limit;
use super::session::Session;
use super::timestamp::Timestamp;
use crate::error::{Error, Result};

pub use self::change::{Change, ChangeKind, Extent, Hunk};
pub use self::conversation::{Conversation, Skipped};
pub(crate) use self::edit_texts::{EditFilter, is_file_of_secrets};
pub use self::event::*;
pub(crate) use self::outputs::OutputFilter;

/// A command is kept whole up to about this size. Longer ones are scripts and here-documents.
const SUBJECT_BYTES: usize = 1_000;
/// Reasoning is seldom shown, so only its start is kept.
const REASONING_BYTES: usize = 400;
/// More names of unknown record types than this would be noise from a file of another format.
const UNKNOWN_TYPES: usize = 16;
/// The most memory that events may take. An ordinary session's take a twentieth of its size.
const MOST_BYTES: usize = 1 << 30;

/// Names an event in its [`Transcript`]. Later events have greater ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(usize);

/// A session as it is being read. It keeps every word of the conversation and only the ends of tool output, so it
/// stays far smaller than its file. Its text comes out only through [`Self::redact`].
///
/// ```
/// use carry_core::{Call, CallKind, Locator, Outcome, PromptKind, Redactor, Session, Transcript};
///
/// let mut transcript = Transcript::new("My Assistant", Session::new("mine", "1", Locator::new("chat.log")));
/// transcript.prompt(PromptKind::Typed, "Run the tests.");
/// let call = transcript.call(Call::new(CallKind::Shell, "sh", "make test"));
/// transcript.finish_call(call, Outcome::of_exit(2), "no rule to make target 'test'");
/// assert_eq!(transcript.redact(&Redactor::new()).events.len(), 2);
/// ```
pub struct Transcript {
    conversation: Conversation,
    /// `None` is a retracted event.
    events: Vec<Option<Event>>,
    /// Overlong subjects and reasoning, which go back into their events once they are redacted.
    clipped: Vec<(EventId, Ends)>,
    outputs: Outputs,
    edit_texts: EditTexts,
    findings: Arc<Findings>,
    /// How many more bytes of events fit. `None` once one did not.
    room: Option<usize>,
    time: Option<Timestamp>,
    branch: Option<Arc<str>>,
    folder: Option<Arc<Path>>,
}

impl Transcript {
    /// An empty transcript of a session with the assistant that people call `assistant`.
    pub fn new(assistant: impl Into<String>, session: Session) -> Self {
        let conversation = Conversation { assistant: assistant.into(), session, ..Conversation::default() };
        Self {
            conversation,
            events: Vec::new(),
            clipped: Vec::new(),
            outputs: Outputs::default(),
            edit_texts: EditTexts::default(),
            findings: Arc::default(),
            room: Some(MOST_BYTES),
            time: None,
            branch: None,
            folder: None,
        }
    }

    /// Keeps what `filter` picks from each output, in place of its ends.
    pub(crate) fn filtering_output(mut self, filter: OutputFilter) -> Self {
        self.outputs = Outputs::filtered(filter);
        self
    }

    /// Keeps the text of only those edits that `filter` picks, and more of it.
    pub(crate) fn filtering_edits(mut self, filter: EditFilter) -> Self {
        self.edit_texts = EditTexts::filtered(filter);
        self
    }

    /// The session.
    pub fn session(&self) -> &Session {
        &self.conversation.session
    }

    /// The session, to complete. Its times and first prompt are taken from the events.
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.conversation.session
    }

    /// Dates the events that follow. `None` keeps the last time.
    pub fn set_time(&mut self, time: Option<Timestamp>) {
        self.time = time.or(self.time);
    }

    /// Dates the last event, where a store has no time for it and only the file tells when it was written.
    pub fn date_last(&mut self, time: Timestamp) {
        if let Some(event) = self.events.iter_mut().flatten().next_back() {
            event.time = event.time.max(Some(time));
        }
    }

    /// Says which branch the events that follow happened on. Only for clients that record a switch reliably; a branch
    /// that is recorded once, or late, belongs in [`Session::branch`]. `HEAD` and the empty name mean none.
    pub fn set_branch(&mut self, branch: &str) {
        if self.branch.as_deref() != Some(branch) {
            self.branch = crate::model::is_branch_name(branch).then(|| branch.into());
        }
    }

    /// Says that the session has moved, as with `/cd`, so that the events that follow are in `folder`. Each turn goes
    /// to the project that it ended in. A `cd` in a shell command is no move. [`Session::moves`] is taken from the
    /// events.
    pub fn move_to(&mut self, folder: impl AsRef<Path>) {
        self.folder = Some(folder.as_ref().into());
    }

    /// Adds an event. One with nothing to say, such as a blank reply, is left out of the conversation.
    ///
    /// Once the events take 1 GiB, later ones are only counted as oversized, and [`crate::Found::read`] fails.
    pub fn push(&mut self, mut kind: EventKind) -> EventId {
        let id = self.next_id();
        if let EventKind::Call(call) = &mut kind {
            self.take_edit_texts(call);
        }
        self.room = self.room.and_then(|room| room.checked_sub(weight(&kind)));
        if self.room.is_none() {
            self.skip_oversized(1);
            return id;
        }
        let limited = match &mut kind {
            EventKind::Call(call) => Some((&mut call.subject, SUBJECT_BYTES, SUBJECT_BYTES / 4)),
            EventKind::Reasoning(text) => Some((text, REASONING_BYTES, 0)),
            _ => None,
        };
        if let Some((text, head, tail)) = limited.filter(|(text, head, _)| text.len() > 2 * head) {
            let picked = self.outputs.pick(text);
            self.clipped.push((id, picked.unwrap_or_else(|| Ends::of(text, head, tail))));
            *text = String::new();
        }
        self.events.push(Some(Event {
            time: self.time,
            branch: self.branch.clone(),
            folder: self.folder.clone(),
            kind,
        }));
        id
    }

    /// Adds the user's words.
    pub fn prompt(&mut self, kind: PromptKind, text: impl Into<String>) -> EventId {
        self.push(EventKind::Prompt(Prompt::new(kind, text)))
    }

    /// Adds what the assistant said.
    pub fn reply(&mut self, text: impl Into<String>) -> EventId {
        self.push(EventKind::Reply(text.into()))
    }

    /// Fails if events were left out for want of room.
    pub(crate) fn check_room(&self) -> Result<()> {
        let reason = "its messages and commands alone are over 1 GiB, which is more than carry keeps in memory";
        self.room.map(drop).ok_or_else(|| Error::invalid(&self.session().locator.path, reason))
    }

    /// The id that the next event will get.
    pub fn next_id(&self) -> EventId {
        EventId(self.events.len())
    }

    /// Takes back the events from `range.start` up to `range.end`, as after a rewind. Other ids stay valid.
    pub fn retract(&mut self, range: std::ops::Range<EventId>) {
        for event in self.events.iter_mut().take(range.end.0).skip(range.start.0) {
            *event = None;
        }
    }

    /// Takes back one event, as when a later record repeats it.
    pub fn retract_one(&mut self, id: EventId) {
        self.retract(id..EventId(id.0 + 1));
    }

    /// Says that `limit` stopped the last turn, where that is known from outside the session's own record.
    ///
    /// A client that is ended while it waits may record an interruption. That was not the user's, and is taken back.
    pub fn stop_at(&mut self, limit: Limit) {
        let closing = self.events.iter_mut().rev().filter(|event| event.is_some());
        for stop in closing.take_while(|event| matches!(event, Some(Event { kind: EventKind::Stop(_), .. }))) {
            *stop = None;
        }
        self.time = self.time.max(Some(limit.met));
        self.push(EventKind::Stop(Stop::RateLimit));
        self.session_mut().limit = Some(limit);
    }

    /// Replaces the todo list.
    pub fn set_todos(&mut self, todos: Vec<Todo>) {
        self.conversation.todos = todos;
    }

    /// Says how full the context is.
    pub fn set_usage(&mut self, usage: Usage) {
        // Clients record 0 for a request that failed.
        if usage.tokens > 0 {
            self.conversation.usage = Some(usage);
        }
    }

    /// Counts records that could not be parsed.
    pub fn skip_damaged(&mut self, count: u64) {
        self.conversation.skipped.damaged += count;
    }

    /// Counts records over the reader's size limit.
    pub fn skip_oversized(&mut self, count: u64) {
        self.conversation.skipped.oversized += count;
    }

    /// Counts a record of a type that the reader does not know. Known bookkeeping is not counted.
    pub fn skip_unknown(&mut self, record_type: &str) {
        count(&mut self.conversation.skipped.unknown, record_type);
    }

    /// Counts a record in the user's role that is left out because the reader does not know its `kind`, and so cannot
    /// tell whether the user wrote it. What the client is known to write there itself is not counted.
    pub fn set_aside(&mut self, kind: &str) {
        count(&mut self.conversation.skipped.set_aside, kind);
    }
}

/// A name comes from a file, so only a short and plain one is kept.
fn count(counts: &mut BTreeMap<String, u64>, name: &str) {
    let plain = (1..=40).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./$".contains(&byte));
    let named = plain && (counts.len() < UNKNOWN_TYPES || counts.contains_key(name));
    *counts.entry(if named { name } else { "other" }.to_owned()).or_default() += 1;
}

/// About how much memory an event takes once it has been clipped.
fn weight(kind: &EventKind) -> usize {
    let text = match kind {
        EventKind::Call(call) => {
            let changes = call.changes.iter().chain(&call.spelled_out);
            let changes: usize = changes.map(|change| size_of::<Change>() + change.path.len()).sum();
            size_of::<Call>() + call.tool.len() + call.subject.len().min(2 * SUBJECT_BYTES) + changes
        }
        EventKind::Reasoning(text) => text.len().min(2 * REASONING_BYTES),
        EventKind::Prompt(Prompt { text, kind: PromptKind::Answer(question), .. }) => text.len() + question.len(),
        EventKind::Prompt(Prompt { text, .. })
        | EventKind::Reply(text)
        | EventKind::Plan(text)
        | EventKind::Compaction(text)
        | EventKind::Recap(text)
        | EventKind::Stop(Stop::Error(text)) => text.len(),
        EventKind::Stop(Stop::RateLimit | Stop::Interrupt | Stop::Compaction | Stop::Unfinished) => 0,
    };
    size_of::<Event>() + text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Redactor;

    #[test]
    fn events_past_the_room_are_counted_and_fail_the_reading() {
        let mut transcript = Transcript { room: Some(1_000), ..Transcript::new("", Session::default()) };
        transcript.reply("fits");
        assert!(transcript.check_room().is_ok());
        transcript.reply("x".repeat(1_000));
        let call = transcript.call(Call::new(CallKind::Shell, "sh", "ls"));
        transcript.finish_call(call, Outcome::Succeeded, "output");
        assert!(transcript.check_room().unwrap_err().to_string().contains("over 1 GiB"));
        let conversation = transcript.redact(&Redactor::new());
        assert_eq!((conversation.events.len(), conversation.skipped.oversized), (1, 2));
    }

    #[test]
    fn every_event_of_a_long_transcript_is_redacted() {
        let mut transcript = Transcript::new("", Session::default());
        for number in 0..1_000 {
            let call = transcript.call(Call::new(CallKind::Shell, "sh", "login password=hunter2"));
            transcript.finish_call(call, Outcome::Succeeded, &format!("{number} password=hunter2"));
        }
        for (number, event) in transcript.redact(&Redactor::new()).events.iter().enumerate() {
            let EventKind::Call(call) = &event.kind else { panic!("not a call") };
            assert_eq!(call.subject, "login password=[REDACTED:password]");
            assert_eq!(call.output(), format!("{number} password=[REDACTED:password]"));
        }
    }
}
