//! Pairs tool calls with their results, and follows work that goes on in the background.
//!
//! ```
//! use carry_core::{Call, CallKind, Locator, Outcome, Session, Transcript};
//! use carry_providers::kit::calls::{Background, OpenCalls};
//!
//! let mut transcript = Transcript::new("Acme", Session::new("acme", "1", Locator::new("1.jsonl")));
//! let mut calls = OpenCalls::default();
//! let mut background = Background::default();
//! let event = calls.start("call-1", Call::new(CallKind::Shell, "run", "make test"), (), &mut transcript).event;
//!
//! // Other records may come before the result, which here says that the command goes on as task 7.
//! let call = calls.take("call-1").unwrap();
//! background.start("7", call.event, &mut transcript);
//!
//! background.end("7", Outcome::of_exit(2), "1 test failed", &mut transcript);
//! assert_eq!(transcript.call_mut(event).unwrap().outcome, Outcome::Failed(Some(2)));
//! ```

use std::collections::{HashMap, VecDeque};

use carry_core::{Call, CallKind, EventId, Outcome, Transcript};

/// No session has more calls open at once. Any that are older lost their results in a crash.
const MOST_OPEN: usize = 256;

/// A call that is in the transcript and awaits its result.
#[derive(Debug)]
#[non_exhaustive]
pub struct OpenCall<T> {
    /// The client's id for the call.
    pub id: String,
    /// Its place in the transcript.
    pub event: EventId,
    /// What the reader has to remember until the result comes.
    pub state: T,
}

impl<T> OpenCall<T> {
    /// Gives the call its result. See [`finish`].
    pub fn finish(&self, outcome: Outcome, output: &str, transcript: &mut Transcript) {
        finish(self.event, outcome, output, transcript);
    }
}

/// Gives the call at `event` its outcome and its output.
///
/// An edit, a question or a bookkeeping call that succeeds prints only the client's stock phrase, which is left out.
pub fn finish(event: EventId, outcome: Outcome, output: &str, transcript: &mut Transcript) {
    let is_stock = transcript.call_mut(event).is_some_and(|call| has_stock_output(call.kind, outcome));
    transcript.finish_call(event, outcome, if is_stock { "" } else { output.trim_end() });
}

fn has_stock_output(kind: CallKind, outcome: Outcome) -> bool {
    outcome == Outcome::Succeeded && matches!(kind, CallKind::Edit | CallKind::Question | CallKind::Bookkeeping)
}

/// The calls of one session that have not ended. `T` is what the reader remembers about each.
///
/// It holds the last 256 calls that have no result, so a damaged file cannot make it slow.
#[derive(Debug)]
pub struct OpenCalls<T = ()> {
    open: VecDeque<OpenCall<T>>,
}

impl<T> Default for OpenCalls<T> {
    fn default() -> Self {
        Self { open: VecDeque::new() }
    }
}

impl<T> OpenCalls<T> {
    /// Adds `call` to the transcript, and keeps it open under the client's `id`.
    pub fn start(&mut self, id: &str, call: Call, state: T, transcript: &mut Transcript) -> &mut OpenCall<T> {
        self.keep(OpenCall { id: id.to_owned(), event: transcript.call(call), state })
    }

    /// Keeps a call that was taken out, here or from another list, as the newest one.
    pub fn keep(&mut self, call: OpenCall<T>) -> &mut OpenCall<T> {
        if self.open.len() == MOST_OPEN {
            self.open.pop_front();
        }
        self.open.push_back_mut(call)
    }

    /// The oldest open call with this id.
    pub fn get_mut(&mut self, id: &str) -> Option<&mut OpenCall<T>> {
        self.open.iter_mut().find(|call| call.id == id)
    }

    /// Takes out the oldest open call with this id, because its result has come.
    pub fn take(&mut self, id: &str) -> Option<OpenCall<T>> {
        self.open.remove(self.open.iter().position(|call| call.id == id)?)
    }

    /// The open calls, oldest first. This is for a client whose results have to be matched by something else than an
    /// id.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &OpenCall<T>> {
        self.open.iter()
    }

    /// The open call that is at `event` in the transcript.
    pub fn at(&mut self, event: EventId) -> Option<&mut OpenCall<T>> {
        self.open.iter_mut().rfind(|call| call.event == event)
    }

    /// Takes out the open call that is at `event` in the transcript.
    pub fn take_at(&mut self, event: EventId) -> Option<OpenCall<T>> {
        self.open.remove(self.open.iter().rposition(|call| call.event == event)?)
    }
}

/// The calls of one session whose work went on in the background, by the client's names for their tasks.
///
/// Such a call is [`Outcome::Running`] from [`Self::start`] to [`Self::end`]. A handoff says that the session waits for
/// it, so give this every record that tells of an end.
#[derive(Debug, Default)]
pub struct Background(HashMap<String, EventId>);

impl Background {
    /// Notes that the call at `event` goes on as `task`. Call this once for each name that the task goes by.
    ///
    /// A client gives a name out again only when its task is over, so an earlier call of that name stops running.
    pub fn start(&mut self, task: &str, event: EventId, transcript: &mut Transcript) {
        self.end(task, Outcome::Unknown, "", transcript);
        transcript.finish_call(event, Outcome::Running, "");
        if !task.is_empty() {
            self.0.insert(task.to_owned(), event);
        }
    }

    /// Takes in a report on a task. An unknown task is ignored.
    ///
    /// The first report of an end decides the outcome. A client that was told to stop a command goes on to report it as
    /// failed, with the exit code of the signal.
    pub fn end(&mut self, task: &str, outcome: Outcome, output: &str, transcript: &mut Transcript) {
        let Some(&event) = self.0.get(task) else { return };
        if let Some(call) = transcript.call_mut(event).filter(|call| call.outcome == Outcome::Running) {
            call.outcome = outcome;
        }
        transcript.set_output(event, output);
    }

    /// Whether `task` is running.
    pub fn has(&self, task: &str, transcript: &mut Transcript) -> bool {
        self.0
            .get(task)
            .and_then(|event| transcript.call_mut(*event))
            .is_some_and(|call| call.outcome == Outcome::Running)
    }

    /// Whether no task has ever started.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The outcome of a background task, from the status and the exit code in the client's notice about it.
pub fn task_outcome(status: &str, code: Option<i32>) -> Outcome {
    match status {
        "completed" => code.map_or(Outcome::Succeeded, Outcome::of_exit),
        "failed" => Outcome::Failed(code),
        "killed" | "stopped" | "cancelled" => Outcome::Interrupted,
        _ => Outcome::Running,
    }
}

#[cfg(test)]
mod tests {
    use carry_core::Session;

    use super::*;

    fn command() -> Call {
        Call::new(CallKind::Shell, "sh", "make")
    }

    #[test]
    fn calls_that_never_get_a_result_do_not_pile_up() {
        let mut transcript = Transcript::new("", Session::default());
        let mut calls = OpenCalls::default();
        for number in 0..=MOST_OPEN {
            calls.start(&number.to_string(), command(), number, &mut transcript);
        }
        assert!(calls.take("0").is_none());
        assert_eq!(calls.take("1").map(|call| call.state), Some(1));
        assert!(calls.take("1").is_none());
    }

    #[test]
    fn a_task_that_was_stopped_stays_interrupted_when_its_exit_code_comes() {
        let mut transcript = Transcript::new("", Session::default());
        let mut calls = OpenCalls::default();
        let event = calls.start("a", command(), (), &mut transcript).event;
        let mut background = Background::default();
        background.start("task", event, &mut transcript);
        for status in ["running", "killed", "failed"] {
            background.end("task", task_outcome(status, Some(143)), "", &mut transcript);
        }
        assert_eq!(transcript.call_mut(event).unwrap().outcome, Outcome::Interrupted);
    }
}
