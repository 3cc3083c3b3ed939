//! The names of branches, tasks, spans, log entries and authors.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::text::{clip, names, one_line};

/// A branch, by name. A folder outside git has one branch, which has no name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct BranchId(Option<Box<str>>);

impl BranchId {
    pub(crate) const OUTSIDE_GIT: Self = Self(None);

    pub(crate) fn named(name: &str) -> Self {
        Self(Some(name.into()))
    }

    /// Stands for the checked-out branch while git cannot say what that is. Git allows no space in a real name.
    pub(crate) fn unknown() -> Self {
        Self::named("unknown branch")
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.0.as_deref()
    }

    /// The name as the public API gives it.
    pub(crate) fn to_name(&self) -> Option<String> {
        self.name().map(str::to_owned)
    }
}

/// The name, or nothing outside git.
impl fmt::Display for BranchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name().unwrap_or_default())
    }
}

/// Declares an id that is a string.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub(crate) struct $name(String);

        impl $name {
            pub(crate) fn new(id: impl Into<String>) -> Self {
                Self(id.into())
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }
    };
}

id! {
    /// Names a task. Handoffs and resume prompts carry it, which is how a later session is linked to the task.
    TaskId
}
id! {
    /// Names a span, and its digest.
    SpanId
}
id! {
    /// Names an entry of the log. Users see it, and type it to revert the entry.
    EntryId
}
id! {
    /// Whose carry recorded a fact: the e-mail address that their commits have or, failing that, their name.
    Author
}

impl Author {
    /// What stands before a teammate's name on a page.
    pub(crate) const CREDIT: &str = "from teammate ";

    /// A name as it may stand in a tag: short, and with nothing that could end the tag or pose as other words.
    pub(crate) fn plain(claimed: &str) -> Self {
        let is_plain = |c: char| c.is_alphanumeric() || "@.+-_ …".contains(c);
        let name = one_line(&claimed.replace(|c| !is_plain(c), " "));
        Self::new(if name.is_empty() { "with no name".into() } else { clip(&name, 60) })
    }

    /// The words that mark something as a teammate's. Their name is what they claim, so it never stands alone.
    pub(crate) fn credit(&self) -> String {
        format!("{}{}", Self::CREDIT, self.0)
    }

    /// A quotation without the credit that a page has put before it.
    pub(crate) fn without_credit(text: &str) -> &str {
        let credited =
            text.strip_prefix('(').filter(|rest| rest.starts_with(Self::CREDIT)).and_then(|rest| rest.split_once(')'));
        credited.map_or(text, |(_, words)| words.trim_start())
    }
}

impl TaskId {
    /// The id of the task that `parts` identify, such as the session that began it.
    pub(crate) fn of(parts: &[&str]) -> Self {
        Self(names::hash(parts, 8))
    }
}

/// What a handoff is about: a task on a branch, or a branch that has no task yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TaskRef {
    pub(crate) branch: BranchId,
    pub(crate) task: Option<TaskId>,
}
