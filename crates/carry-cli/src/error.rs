//! The one error of the command line: a cause, what to try, and an exit code.

use std::fmt;
use std::process::ExitCode;

use carry_core::Error;
use carry_core::internal::counted;
use carry_providers::LookupError;

use crate::output;

/// The most candidates that are shown for an ambiguous id.
const CANDIDATES: usize = 10;

pub(crate) type Result<T, E = CliError> = std::result::Result<T, E>;

/// Why a command ended early.
#[derive(Debug)]
pub(crate) struct CliError {
    code: u8,
    /// Empty where there is nothing to say.
    message: String,
    hints: Vec<String>,
}

impl CliError {
    /// The work could not be done: exit 1.
    pub(crate) fn failure(message: impl fmt::Display) -> Self {
        Self { code: 1, message: message.to_string(), hints: Vec::new() }
    }

    /// The call was wrong: exit 2.
    pub(crate) fn usage(message: impl fmt::Display) -> Self {
        Self { code: 2, ..Self::failure(message) }
    }

    /// Ends with this code and no words, as after a closed pipe or a child that has spoken for itself.
    pub(crate) fn exit(code: u8) -> Self {
        Self { code, ..Self::failure("") }
    }

    /// Ends as shells report a command that Ctrl-C ended.
    pub(crate) fn interrupted() -> Self {
        Self::exit(130)
    }

    /// Why sessions that were just read gave no handoff. The usual advice, to make one, would lead back here.
    pub(crate) fn of_update(error: Error) -> Self {
        match error {
            Error::NoHandoff { branch, .. } => {
                Self::failure(format_args!("there is nothing to hand off for {branch}: the session has no turns"))
                    .hint("`carry list` shows the sessions that have some")
            }
            error => error.into(),
        }
    }

    /// Adds something to try. No full stop follows an id, a path or a command, so that it can be copied.
    #[must_use]
    pub(crate) fn hint(mut self, hint: impl fmt::Display) -> Self {
        self.hints.push(hint.to_string());
        self
    }

    /// Tells the user, and gives the process's exit code.
    pub(crate) fn report(&self) -> ExitCode {
        if !self.message.is_empty() {
            output::note(format_args!("error: {}", self.message));
        }
        for hint in &self.hints {
            output::note(format_args!("hint: {hint}"));
        }
        ExitCode::from(self.code)
    }
}

impl fmt::Display for CliError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Clap words and colours its own messages, of which help and the version are two.
impl From<clap::Error> for CliError {
    fn from(error: clap::Error) -> Self {
        let _ = error.print();
        Self::exit(if error.use_stderr() { 2 } else { 0 })
    }
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failure = Self::failure(&error);
        match error {
            Error::NoHandoff { .. } => failure
                .hint("`carry handoff` makes one from this branch's newest session; `carry log` lists the saved ones"),
            Error::UnknownEntry { .. } | Error::AmbiguousEntry { .. } | Error::NotInForce { .. } => {
                failure.hint("`carry decisions` shows the ids")
            }
            Error::NewerStore { .. } => failure.hint("upgrade carry; the store was left as it is"),
            _ => failure,
        }
    }
}

/// For embedders, who give their own advice.
impl From<CliError> for Error {
    fn from(error: CliError) -> Self {
        Self::external(error.message)
    }
}

impl From<LookupError> for CliError {
    fn from(error: LookupError) -> Self {
        let mut failure = Self::failure(&error);
        match error {
            LookupError::Ambiguous { matches, .. } => {
                for session in matches.iter().take(CANDIDATES).map(|found| &found.session) {
                    let name = crate::table::clip(session.name().unwrap_or_default(), 50);
                    failure.message += &format!("\n  {}:{}  {name}", session.source, session.id);
                }
                if matches.len() > CANDIDATES {
                    failure.message += &format!("\n  and {} more", matches.len() - CANDIDATES);
                }
                failure.hint("give more of the id, or one of these names")
            }
            LookupError::NoSessions { searched, elsewhere, .. } => {
                for (position, root) in searched.iter().enumerate() {
                    let opening = if position == 0 { ". carry looked in:" } else { "" };
                    failure.message += &format!("{opening}\n  {}", root.display());
                }
                let failure = failure.hint("carry reads the sessions that assistants save, so work here in one first");
                match elsewhere {
                    0 => failure
                        .hint("`carry scan` shows every place searched; `carry handoff FILE` takes a session file"),
                    _ => failure.hint(format_args!(
                        "`carry list` shows the {} of other projects",
                        counted(elsewhere, "session")
                    )),
                }
            }
            LookupError::Unknown { .. } => failure.hint("`carry list` shows the sessions and their ids"),
            LookupError::UnknownFormat { .. } => failure
                .hint("a session file is read as its assistant wrote it: in UTF-8, and not reformatted or wrapped")
                .hint("`carry list --json` gives each session's file; for a handoff in Markdown, use `carry import`"),
            _ => failure,
        }
    }
}
