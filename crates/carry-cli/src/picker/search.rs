//! Searches what was said in the sessions, off the thread that draws. Nothing is written.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;

use carry_core::PastSession;
use carry_core::internal::{Listed, SessionQuery, SessionSearch, Verdict};
use carry_providers::Catalog;

use super::state::Picker;
use crate::context::Context;

/// A search's number, and a row with what was made of it. `None` ends the search.
type Answer = (usize, Option<(usize, Verdict)>);

pub(super) struct Searcher {
    requests: Sender<(usize, SessionQuery)>,
    answers: Receiver<Answer>,
    /// The number of the search that is wanted. Any other stops before its next session.
    wanted: Arc<AtomicUsize>,
}

impl Searcher {
    pub(super) fn start(context: &Context, catalog: Catalog, picker: &Picker) -> Self {
        let context = context.dry_run_if(true).unheard();
        let listed: Vec<Listed> = picker.rows.iter().map(|row| row.listed.clone()).collect();
        let ((requests, inbox), (outbox, answers)) = (mpsc::channel::<(usize, SessionQuery)>(), mpsc::channel());
        let searcher = Self { requests, answers, wanted: Arc::default() };
        let wanted = Arc::clone(&searcher.wanted);
        thread::spawn(move || {
            // No project is opened until something is typed.
            let Ok(first) = inbox.recv() else { return };
            let serve = |past: Vec<PastSession>| {
                let mut search = SessionSearch::new(listed.clone(), past);
                for (number, query) in [first.clone()].into_iter().chain(&inbox) {
                    let report = |row, verdict| drop(outbox.send((number, Some((row, verdict)))));
                    search.run(&query, || wanted.load(Ordering::Relaxed) == number, report);
                    let _ = outbox.send((number, None));
                }
            };
            if context.with_past_sessions(&catalog, true, serve).is_err() {
                serve(Vec::new());
            }
        });
        searcher
    }

    /// Starts the picker's search if that is a new one, and hands it what has been found since the last call.
    pub(super) fn serve(&self, picker: &mut Picker) {
        let number = picker.search_number;
        if self.wanted.swap(number, Ordering::Relaxed) != number && picker.is_searching {
            let _ = picker.words.clone().map(|words| self.requests.send((number, words)));
        }
        let mut verdicts = Vec::new();
        let has_ended = loop {
            match self.answers.try_recv() {
                Ok((_, Some(masks @ (_, Verdict::Masks(_))))) => verdicts.push(masks),
                Ok((of, _)) if of != number => {}
                Ok((_, Some(verdict))) => verdicts.push(verdict),
                Ok((_, None)) | Err(TryRecvError::Disconnected) => break true,
                Err(TryRecvError::Empty) => break false,
            }
        };
        picker.take_in(verdicts);
        if has_ended {
            picker.end_search();
        }
    }
}

/// The assistant that is started next should not share the processor with a search.
impl Drop for Searcher {
    fn drop(&mut self) {
        self.wanted.store(usize::MAX, Ordering::Relaxed);
    }
}
