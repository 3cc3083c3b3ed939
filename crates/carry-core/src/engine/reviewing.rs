//! Describes a branch's work for a human reviewer.

use super::{Engine, Update};
use crate::error::Result;
use crate::handoff::Sources;
use crate::plugin::Found;
use crate::project::Context;
use crate::review::{Review, review};

impl Engine {
    /// The body of a pull request, about all tasks of one branch. Nothing is written.
    ///
    /// It sees the project as if `sessions` and then `update` had been taken in, and is about the branch whose handoff
    /// that update gives. It has at most `budget` characters, which are 16,000 by default and never more than 60,000.
    /// If nothing was changed, decided or left open on the branch, the error is [`NoHandoff`](crate::Error::NoHandoff).
    pub fn review(&self, sessions: &[Found], update: Update, budget: Option<usize>) -> Result<Review> {
        let engine = self.dry_run();
        engine.catch_up(sessions, |_, _| ())?;
        let branch = engine.update(update)?.place.branch;
        let context = Context::new(&self.project);
        let (draft, _) = engine.read(&context)?;
        review(&Sources::new(&context, &draft), &branch, budget)?.ok_or_else(|| self.project.no_handoff(&branch))
    }
}
