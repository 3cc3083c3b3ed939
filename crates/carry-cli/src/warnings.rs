//! Tells the user of what does not stop a command.

use std::fmt::Display;
use std::sync::{MutexGuard, PoisonError};

use carry_core::Engine;
use carry_providers::Catalog;

use crate::context::Context;
use crate::output;

#[derive(Default)]
pub(crate) struct Warnings {
    /// Each warning and notice is given once a run.
    given: Vec<String>,
    /// Those kept from stderr, once [`Context::hold_warnings`] has been called.
    held: Option<Vec<String>>,
    /// Whether stderr goes to a log, and not to the user.
    is_unwatched: bool,
}

impl Context {
    /// Passes on what the engine has to tell the user.
    pub(crate) fn warn_of(&self, engine: &Engine) {
        for warning in engine.take_warnings() {
            self.warn(warning);
        }
        let mut warnings = self.warnings();
        // Notices that are not taken wait in the store for a command that can show them.
        if warnings.held.is_some() || warnings.is_unwatched {
            return;
        }
        for notice in engine.take_notices() {
            if !warnings.given.contains(&notice) {
                output::note(&notice);
                warnings.given.push(notice);
            }
        }
    }

    /// Leaves the engine's notices to a later command, as a server must whose stderr nobody reads.
    pub(crate) fn leave_notices(&self) {
        self.warnings().is_unwatched = true;
    }

    /// The result of a call to the engine, once its warnings have been passed on. They matter after a failure too.
    pub(crate) fn heeding<T>(&self, engine: &Engine, result: T) -> T {
        self.warn_of(engine);
        result
    }

    /// Warns of the parts of stores that could not be read: the first of each assistant, and how many more.
    pub(crate) fn warn_of_problems(&self, catalog: &Catalog) {
        for provider in self.registry().providers() {
            let mut problems = catalog.problems().iter().filter(|problem| problem.source == provider.id());
            let Some(first) = problems.next() else { continue };
            let more = match problems.count() {
                0 => String::new(),
                more => format!(" (and {more} more; `carry scan --json` lists them)"),
            };
            self.warn(format_args!("some {} sessions were not read: {}{more}", provider.label(), first.error));
        }
    }

    /// Tells the user of something that does not stop the command.
    pub(crate) fn warn(&self, warning: impl Display) {
        let (warning, mut warnings) = (warning.to_string(), self.warnings());
        if !warnings.given.contains(&warning) {
            match &mut warnings.held {
                Some(held) => held.push(warning.clone()),
                None => output::note(format_args!("warning: {warning}")),
            }
            warnings.given.push(warning);
        }
    }

    /// Keeps warnings off stderr until [`Self::release_warnings`], as a hook or a full screen must.
    pub(crate) fn hold_warnings(&self) {
        self.warnings().held.get_or_insert_default();
    }

    /// The warnings that were held. Later ones go to stderr again.
    pub(crate) fn release_warnings(&self) -> Vec<String> {
        self.warnings().held.take().unwrap_or_default()
    }

    fn warnings(&self) -> MutexGuard<'_, Warnings> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
