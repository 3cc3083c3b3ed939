//! Starting an assistant.
//!
//! A [`Launcher`] only describes a start, as data. `carry-providers` finds the program and runs it, never through a
//! shell. This is a whole provider for an assistant that takes its first prompt as an argument:
//!
//! ```
//! use carry_core::launch::{Launch, Launcher, Request};
//! use carry_core::{Provider, Result};
//!
//! struct Pilot;
//!
//! impl Provider for Pilot {
//!     fn id(&self) -> &str { "pilot" }
//!     fn label(&self) -> &str { "Pilot" }
//!     fn launcher(&self) -> Option<&dyn Launcher> { Some(self) }
//! }
//!
//! impl Launcher for Pilot {
//!     fn programs(&self) -> &[&str] { &["pilot"] }
//!     fn start(&self, request: &Request) -> Result<Launch> {
//!         Ok(Launch::new().args(request.args).arg("--prompt").arg(request.prompt()))
//!     }
//! }
//! # assert_eq!(Pilot.launcher().unwrap().programs(), ["pilot"]);
//! ```

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use super::handover::Handover;
use super::history::HistoryWriter;
use crate::error::Result;
use crate::model::{Host, Limit, Session};

/// Starts an assistant.
pub trait Launcher: Send + Sync {
    /// The names that its program may have on PATH, the preferred one first. None where there is nothing to run, as
    /// for the clipboard.
    fn programs(&self) -> &[&str];

    /// How to start a fresh, interactive session that gets the handoff without asking the user's leave.
    ///
    /// It must write nothing, since a dry run calls it too: [`Launch::file`] is for that.
    fn start(&self, request: &Request) -> Result<Launch>;

    /// Whether the user's `args` make the session a script's, which answers once and ends. It is not asked for notes.
    fn is_headless(&self, _args: &[OsString]) -> bool {
        false
    }

    /// How to reopen one of its own sessions, with the user's `args`. `None` if it cannot.
    fn resume(&self, _session: &Session, _args: &[OsString]) -> Result<Option<Launch>> {
        Ok(None)
    }

    /// False if it is known that [`Self::resume`] reopens no session at all. The help then does not offer that.
    fn may_resume(&self) -> bool {
        true
    }

    /// Refuses `args` that `program`, one of [`Self::programs`], would not obey. Every launch is checked.
    fn check(&self, _program: &str, _args: &[OsString]) -> Result<()> {
        Ok(())
    }

    /// The variables by which a program knows that one of this assistant's sessions started it.
    ///
    /// They are taken out of the environment of every assistant that carry starts, which would otherwise pass for a
    /// part of that session.
    fn session_vars(&self) -> &[&str] {
        &[]
    }

    /// A command or an address from which to get the program.
    fn install_hint(&self) -> Option<&str> {
        None
    }

    /// Its own arguments for a switch, which are empty if it has none. The model's name follows those for the model.
    fn flags(&self, _switch: Switch) -> &[&str] {
        &[]
    }

    /// The arguments that keep a session within the process that is started, so that it ends with that. `carry run`
    /// adds them.
    fn foreground_args(&self) -> &[&str] {
        &[]
    }

    /// The arguments that come first at every start, such as those that turn off an approval of all tools. [`Self::start`]
    /// and [`Self::resume`] add them themselves.
    fn leading_args(&self) -> &[&str] {
        &[]
    }

    /// Whether its sessions or its [`Self::request_log`] tell of a limit, so that `carry run` can go on from it.
    fn tells_of_limits(&self) -> bool {
        true
    }

    /// How `carry run` learns of a limit that the client leaves out of the session while it waits.
    fn request_log(&self) -> Option<&dyn RequestLog> {
        None
    }

    /// Writes another assistant's conversation as one of its own.
    fn history_writer(&self) -> Option<&dyn HistoryWriter> {
        None
    }
}

/// A choice at launch that most assistants have a flag for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Switch {
    /// Which model answers.
    Model,
    /// It plans, and changes nothing.
    Plan,
    /// It asks before nothing.
    Yolo,
}

/// carry's own flag for it.
impl fmt::Display for Switch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Model => "--model",
            Self::Plan => "--plan",
            Self::Yolo => "--yolo",
        })
    }
}

/// A file in which one run of a client logs its requests to the model, as a series of JSON values.
pub trait RequestLog: Send + Sync {
    /// The variables that have a client in `cwd` append to `file`. None, if that would undo a setting of the user's.
    fn variables(&self, host: &Host, cwd: &Path, file: &Path) -> Vec<(&'static str, OsString)>;

    /// Keeps `last` at what the entries up to this one say.
    fn follow(&self, entry: &str, last: &mut LastRequest);
}

/// What a [`RequestLog`] says of a client's last request.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LastRequest {
    /// The id of the session that made it.
    pub session: Option<String>,
    /// The limit that it met.
    pub limit: Option<Limit>,
}

/// What a fresh session is to be started with.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The machine.
    pub host: &'a Host,
    /// The handoff, and the prompts that present it.
    pub handover: &'a Handover,
    /// The folder that the assistant will start in.
    pub cwd: &'a Path,
    /// The user's own arguments for the assistant, all of which are to be passed on.
    pub args: &'a [OsString],
    /// The one of [`Launcher::programs`] that was found.
    pub program: Option<&'a str>,
}

impl<'a> Request<'a> {
    /// A request with no arguments from the user.
    pub fn new(host: &'a Host, handover: &'a Handover, cwd: &'a Path) -> Self {
        Self { host, handover, cwd, args: &[], program: None }
    }

    /// The one-line prompt that names the handoff's file.
    pub fn prompt(&self) -> String {
        self.handover.prompt_for(&self.handover.path)
    }

    /// The folder of the handoff's file, if that lies outside [`Self::cwd`], where most assistants ask before they read.
    pub fn outside_folder(&self) -> Option<&'a Path> {
        self.handover.path.parent().filter(|folder| !folder.starts_with(self.cwd))
    }
}

/// A start of an assistant's program, and what must be in place before it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// The program's arguments. On Windows, a program that npm installed cannot be given a line break.
    pub args: Vec<OsString>,
    /// Files to write first, with their text.
    pub files: Vec<(PathBuf, String)>,
    /// Text to put on the clipboard first, for the user to paste.
    pub clipboard: Option<String>,
    /// What the user has to do in a client that takes no first prompt, as a sentence. It is shown before the start.
    pub instruction: Option<String>,
}

impl Launch {
    /// A start with no arguments.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an argument.
    #[must_use]
    pub fn arg(self, arg: impl Into<OsString>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    #[must_use]
    pub fn args<T: Into<OsString>>(mut self, args: impl IntoIterator<Item = T>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Has a file written first, private to the user.
    #[must_use]
    pub fn file(mut self, path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        self.files.push((path.into(), text.into()));
        self
    }

    /// Has `text` put on the clipboard first.
    #[must_use]
    pub fn clipboard(mut self, text: impl Into<String>) -> Self {
        self.clipboard = Some(text.into());
        self
    }

    /// Has the user told first what to do once the client is open.
    #[must_use]
    pub fn instruction(mut self, sentence: impl Into<String>) -> Self {
        self.instruction = Some(sentence.into());
        self
    }
}
