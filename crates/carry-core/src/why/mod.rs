//! Finds the request, the edit and the reply behind a line, a file or a commit.
//!
//! Git says which change brought a line in. The sessions' edits are then played in order, and matched with that change
//! by their content. No commit id or line number links the two, so a squash or a rebase loses nothing. Branches only
//! choose among edits that fit, and rule out a match that may be chance.

mod branches;
mod claims;
mod credit;
mod diff;
mod placing;
mod reasons;
mod replay;
mod subject;
mod target;
mod text;
mod touches;
mod trace;
mod turns;

use crate::model::{ChangeKind, SessionKey, Timestamp};
use crate::plugin::Commit;

pub(crate) use self::trace::why;

/// What the record says of a line, a file or a commit. It is redacted, and displays as short plain text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Why {
    /// What was asked about.
    pub about: About,
    /// The commit that was asked about, or that brought the line in.
    pub commit: Option<Commit>,
    /// The turns behind it, newest first. There are none if nothing on record is evidence.
    pub reasons: Vec<Reason>,
    /// How many more turns there are.
    pub more: usize,
    /// A line on each session that could not be read. The user should be told.
    pub problems: Vec<String>,
}

/// What a [`Why`] is about. Paths are from the project's root.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum About {
    /// A line of a file, counted from 1.
    Line(String, usize),
    /// A file.
    File(String),
    /// [`Why::commit`].
    Commit,
}

/// A turn that made a change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reason {
    /// Its session.
    pub session: SessionKey,
    /// Its number, counted from 1.
    pub turn: usize,
    /// When it began.
    pub time: Timestamp,
    /// Whose requests these are, if they are not the user's.
    pub teammate: Option<String>,
    /// How much the record shows.
    pub evidence: Evidence,
    /// The words that began the turn, and any that followed before the edit. A resume prompt is left out.
    pub requests: Vec<String>,
    /// What the turn went on with, if it began with a resume prompt or a bare go-ahead.
    pub earlier_request: Option<EarlierRequest>,
    /// The first few of its edits that bear on the question.
    pub edits: Vec<Edit>,
    /// How many more there are.
    pub more_edits: usize,
    /// The assistant's last words in the turn.
    pub reply: Option<String>,
}

/// How much the record shows of a change, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Evidence {
    /// The edit itself. For a line or a commit, its text is what stands there.
    Edit,
    /// A call that changed the file, without its text.
    Call,
    /// A digest, which says only that the turn changed the file.
    Digest,
}

impl Evidence {
    /// `edit`, `call` or `digest`.
    pub fn label(self) -> &'static str {
        match self {
            Self::Edit => "edit",
            Self::Call => "call",
            Self::Digest => "digest",
        }
    }
}

/// A request that a later turn went on with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EarlierRequest {
    /// Its session. `None` if it was given to carry, as with `--next`.
    pub session: Option<SessionKey>,
    /// Its turn in that session.
    pub turn: Option<usize>,
    /// Whose it is, if it is not the user's.
    pub teammate: Option<String>,
    /// Its words.
    pub text: String,
}

/// One change to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The file's path at the time, from the project's root.
    pub path: String,
    /// What became of it.
    pub change: ChangeKind,
    /// Its path before, if this was a move.
    pub moved_from: Option<String>,
    /// The client's name for the tool. A digest has none.
    pub tool: Option<String>,
    /// Whether the session records that it took place. Some clients keep no results.
    pub is_confirmed: bool,
    /// A few of its lines, each after a space, a `-` or a `+`. A line that starts with `…` counts those left out.
    pub diff: Option<String>,
}
