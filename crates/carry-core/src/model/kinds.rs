//! What an entry of the log is, where it came from and how far it binds.

use serde::{Deserialize, Serialize};

/// The kinds of entry in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DecisionKind {
    /// A standing instruction or correction.
    Rule,
    /// A choice that was made.
    Decision,
    /// Takes an earlier entry out of force.
    Reversal,
}

/// Where a rule, a decision or a brief came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Origin {
    /// The user typed it in a session.
    User,
    /// The user chose it when the assistant asked.
    Answer,
    /// The assistant said it in a session.
    Assistant,
    /// It was given to carry directly.
    Recorded,
    /// Someone edited the handoff file.
    Edited,
    /// A brief that was handed to carry.
    Brief,
    /// A summarizer.
    Summarizer,
    /// A handoff from elsewhere.
    Imported,
    /// Another agent wrote it in the shared memory file.
    Memory,
    /// The turn that an entry came from was rewound, or its session went back on the decision.
    Rewound,
}

impl Origin {
    /// The words that a handoff tags it with.
    pub fn label(self) -> &'static str {
        match self {
            Self::User => "user request",
            Self::Answer => "user's answer",
            Self::Assistant => "assistant",
            Self::Recorded => "recorded",
            Self::Edited => "edited",
            Self::Brief => "brief",
            Self::Summarizer => "summarizer",
            Self::Imported => "imported",
            Self::Memory => "memory file",
            Self::Rewound => "rewound",
        }
    }
}

/// What a rule or a decision binds, narrowest first. A reversal's scope says how far it takes a rule back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Scope {
    /// The task that it was stated in, and no other.
    Task,
    /// Every task on its branch, on the branches made from that one, and on those that it is merged into. Decisions do.
    Branch,
    /// Every branch and work tree at once.
    Repository,
    /// Every project of this user.
    User,
}

impl Scope {
    /// Whether it holds on every branch.
    pub(crate) fn lasts(self) -> bool {
        self >= Self::Repository
    }
}
