//! Makes handoffs to look at, off the thread that draws. Nothing is written.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use carry_core::internal::Verdict;
use carry_core::{Found, Locator, Redactor, Update, printable};

use super::state::Picker;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::project::Located;

/// A larger session would hold up the previews of those after it.
const LARGEST: u64 = 256 << 20;

pub(super) struct Previews {
    requests: Sender<Found>,
    /// Each preview, with a redactor that knows the secrets of its session, if that was read.
    answers: Receiver<(Locator, String, Option<Redactor>)>,
    made: HashMap<Locator, String>,
    asked: Option<Locator>,
}

impl Previews {
    pub(super) fn start(context: &Context) -> Self {
        let context = context.dry_run_if(true).unheard();
        let ((requests, inbox), (outbox, answers)) = (mpsc::channel::<Found>(), mpsc::channel());
        thread::spawn(move || {
            while let Ok(first) = inbox.recv() {
                // The user has already moved past all but the last.
                let found = inbox.try_iter().last().unwrap_or(first);
                let locator = found.session.locator.clone();
                let (text, redactor) = match make(&context, found) {
                    Ok((text, redactor)) => (text, Some(redactor)),
                    Err(error) => (Redactor::new().redact(&format!("No preview: {error}")).into_string(), None),
                };
                let _ = outbox.send((locator, printable(&text).replace('\t', "    "), redactor));
            }
        });
        Self { requests, answers, made: HashMap::new(), asked: None }
    }

    /// Takes in the previews that have been made, and has their rows mask what they do.
    pub(super) fn serve(&mut self, picker: &mut Picker) {
        for (locator, text, redactor) in self.answers.try_iter() {
            let row = picker.rows.iter().position(|row| row.found.session.locator == locator);
            picker.take_in(Vec::from_iter(row.zip(redactor.map(Verdict::Masks))));
            self.made.insert(locator, text);
        }
    }

    /// Whether a preview is being made.
    pub(super) fn is_busy(&self) -> bool {
        self.asked.as_ref().is_some_and(|locator| !self.made.contains_key(locator))
    }

    /// The session's preview, or `None` while it is being made.
    pub(super) fn get(&mut self, found: &Found) -> Option<&str> {
        let locator = &found.session.locator;
        if !self.made.contains_key(locator) && self.asked.as_ref() != Some(locator) {
            self.asked = Some(locator.clone());
            let _ = self.requests.send(found.clone());
        }
        self.made.get(locator).map(String::as_str)
    }
}

fn make(context: &Context, found: Found) -> Result<(String, Redactor)> {
    if found.session.locator.bytes > LARGEST {
        let size = found.session.locator.bytes >> 20;
        return Err(CliError::failure(format_args!("the session has {size} MiB. It can still be handed over.")));
    }
    let Located { engine, found, .. } = context.locate(context.engine()?, found)?;
    let handoff = engine.update(Update::new().session(found))?;
    Ok((handoff.markdown.into_string(), engine.redactor().clone()))
}
