//! A project's settings.

use std::time::Duration;

use crate::model::days;
use crate::plugin::Target;

/// The smallest budget, in characters, that leaves room for more than a handoff's header.
pub const MIN_BUDGET: usize = 1_000;

/// The engine's settings. Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The most characters that a handoff may have. At least [`MIN_BUDGET`].
    pub budget: usize,
    /// Where else the checked-out branch's handoff goes.
    pub targets: Vec<Target>,
    /// Whether carry may keep files in the work tree.
    pub in_project: bool,
    /// After this many days, a starting session is given only a handoff's rules.
    pub stale_days: u32,
    /// How many days a redacted transcript is kept after it was last saved. With 0, none is.
    pub keep_days: u32,
    /// Whether assistants and summarizers are [asked for notes](crate::NOTE_REQUEST).
    pub notes: bool,
    /// The user's regular expressions for secrets that the built-in rules do not know. The next change erases what a new
    /// one matches from all that the project has kept, and from the rules for all projects.
    pub extra_patterns: Vec<String>,
    /// The same from the project's own files, which may have come with a clone. They erase in this project alone.
    pub project_patterns: Vec<String>,
    /// The patterns of another project, whose session is taken into this one. They mask, and erase nothing.
    pub visitor_patterns: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            budget: 16_000,
            targets: Vec::new(),
            in_project: true,
            stale_days: 7,
            keep_days: 90,
            notes: true,
            extra_patterns: Vec::new(),
            project_patterns: Vec::new(),
            visitor_patterns: Vec::new(),
        }
    }
}

impl Options {
    pub(crate) fn stale_after(&self) -> Duration {
        days(self.stale_days)
    }
}
