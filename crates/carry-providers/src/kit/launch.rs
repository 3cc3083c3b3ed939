//! Describes how an assistant's program is started, as a table row.
//!
//! ```
//! use carry_core::launch::Launcher;
//! use carry_providers::kit::launch::Program;
//!
//! const ACME: Program = Program::new(&["acme"])
//!     .prompt_after("--prompt")
//!     .folder_flag("--add-dir")
//!     .resume_args(&["--session", "{id}"])
//!     .installed_by("npm install -g acme");
//!
//! assert_eq!(ACME.programs(), ["acme"]);
//! ```

use std::ffi::OsString;
use std::fmt;

use carry_core::history::HistoryWriter;
use carry_core::launch::{Launch, Launcher, Request, RequestLog, Switch};
use carry_core::{Error, Result, Session};

/// Why the user's own arguments cannot be passed on. A launcher returns it inside [`Error::External`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ArgumentError {
    /// The handoff goes to something that is not a program.
    #[error("{target} is no program, and takes no arguments")]
    NoProgram {
        /// What the handoff goes to.
        target: &'static str,
    },
    /// With this option the assistant would get both an old session and a first prompt, and it then loses the session.
    #[error("leave out `{option}`: {assistant} loses a session that it reopens with a first prompt")]
    LosesSession {
        /// The assistant's name.
        assistant: &'static str,
        /// The option that the user gave.
        option: &'static str,
    },
}

impl From<ArgumentError> for Error {
    fn from(error: ArgumentError) -> Self {
        Self::external(error)
    }
}

type Words = &'static [&'static str];

/// A [`Launcher`] that is described by data. It passes the user's arguments, and then a prompt that names the handoff.
#[derive(Clone, Copy)]
#[must_use]
pub struct Program {
    names: Words,
    leading_args: Words,
    prompt_flag: Option<&'static str>,
    folder_flag: Option<&'static str>,
    escapes_mentions: bool,
    prompt: fn(&Request) -> String,
    headless_args: Words,
    start: Option<fn(&Request) -> Result<Launch>>,
    resume_args: Words,
    choose_resume_args: Option<fn(&Session) -> Option<Words>>,
    check_resume: fn(&[OsString]) -> Result<()>,
    check: fn(&str, &[OsString]) -> Result<()>,
    session_vars: Words,
    install_hint: Option<&'static str>,
    model_flag: Words,
    plan_args: Words,
    yolo_args: Words,
    foreground_args: Words,
    tells_of_limits: bool,
    request_log: Option<&'static dyn RequestLog>,
    history_writer: Option<&'static dyn HistoryWriter>,
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.names).finish()
    }
}

impl Program {
    /// A program that has one of these `names` on `PATH`, and takes its first prompt as its last argument.
    pub const fn new(names: Words) -> Self {
        Self {
            names,
            leading_args: &[],
            prompt_flag: None,
            folder_flag: None,
            escapes_mentions: false,
            prompt: |request| request.prompt(),
            headless_args: &[],
            start: None,
            resume_args: &[],
            choose_resume_args: None,
            check_resume: |_| Ok(()),
            check: |_, _| Ok(()),
            session_vars: &[],
            install_hint: None,
            model_flag: &[],
            plan_args: &[],
            yolo_args: &[],
            foreground_args: &[],
            tells_of_limits: true,
            request_log: None,
            history_writer: None,
        }
    }

    /// Sets [`Launcher::leading_args`].
    pub const fn always_with(self, args: Words) -> Self {
        Self { leading_args: args, ..self }
    }

    /// Sets the argument that comes before the prompt, such as `-i` or `--`.
    pub const fn prompt_after(self, flag: &'static str) -> Self {
        Self { prompt_flag: Some(flag), ..self }
    }

    /// Sets the option that lets the assistant read another folder. It is used when the handoff lies outside the
    /// project.
    pub const fn folder_flag(self, flag: &'static str) -> Self {
        Self { folder_flag: Some(flag), ..self }
    }

    /// Has it given [`prompt_in_reach`], for a program that has no such option.
    pub const fn reading_only_its_folder(self) -> Self {
        Self { prompt: prompt_in_reach, ..self }
    }

    /// Has the prompt passed through [`escape_mentions`].
    pub const fn escaping_mentions(self) -> Self {
        Self { escapes_mentions: true, ..self }
    }

    /// Sets the arguments of which any one makes a session [headless](Launcher::is_headless).
    pub const fn headless_with(self, args: Words) -> Self {
        Self { headless_args: args, ..self }
    }

    /// Has `start` describe a fresh session, for a program that the options above do not fit.
    pub const fn start_with(self, start: fn(&Request) -> Result<Launch>) -> Self {
        Self { start: Some(start), ..self }
    }

    /// Sets the arguments that reopen a session, in which `{id}` stands for its id. Without them it cannot be resumed.
    pub const fn resume_args(self, args: Words) -> Self {
        Self { resume_args: args, ..self }
    }

    /// Has `choose` give the arguments that reopen a session. Where it gives none, [`Self::resume_args`] count.
    pub const fn resume_by(self, choose: fn(&Session) -> Option<Words>) -> Self {
        Self { choose_resume_args: Some(choose), ..self }
    }

    /// Has `check` look at the user's arguments before a session is reopened.
    pub const fn checking_resume(self, check: fn(&[OsString]) -> Result<()>) -> Self {
        Self { check_resume: check, ..self }
    }

    /// Sets [`Launcher::check`].
    pub const fn checking(self, check: fn(&str, &[OsString]) -> Result<()>) -> Self {
        Self { check, ..self }
    }

    /// Sets [`Launcher::session_vars`].
    pub const fn marked_by(self, variables: Words) -> Self {
        Self { session_vars: variables, ..self }
    }

    /// Sets [`Launcher::install_hint`].
    pub const fn installed_by(self, hint: &'static str) -> Self {
        Self { install_hint: Some(hint), ..self }
    }

    /// Sets its own [arguments for a switch](Launcher::flags).
    pub const fn flags_for(self, switch: Switch, args: Words) -> Self {
        match switch {
            Switch::Model => Self { model_flag: args, ..self },
            Switch::Plan => Self { plan_args: args, ..self },
            Switch::Yolo => Self { yolo_args: args, ..self },
            _ => self,
        }
    }

    /// Sets [`Launcher::foreground_args`].
    pub const fn foreground_with(self, args: Words) -> Self {
        Self { foreground_args: args, ..self }
    }

    /// Says that nothing [tells of its limits](Launcher::tells_of_limits).
    pub const fn silent_on_limits(self) -> Self {
        Self { tells_of_limits: false, ..self }
    }

    /// Sets [`Launcher::request_log`].
    pub const fn logging_requests(self, log: &'static dyn RequestLog) -> Self {
        Self { request_log: Some(log), ..self }
    }

    /// Sets [`Launcher::history_writer`].
    pub const fn history_by(self, writer: &'static dyn HistoryWriter) -> Self {
        Self { history_writer: Some(writer), ..self }
    }
}

impl Launcher for Program {
    fn programs(&self) -> &[&str] {
        self.names
    }

    fn start(&self, request: &Request) -> Result<Launch> {
        if let Some(start) = self.start {
            return start(request);
        }
        let mut launch = Launch::new().args(self.leading_args).args(request.args);
        if let (Some(flag), Some(folder)) = (self.folder_flag, request.outside_folder()) {
            launch = launch.arg(flag).arg(folder);
        }
        let prompt = (self.prompt)(request);
        Ok(launch.args(self.prompt_flag).arg(if self.escapes_mentions { escape_mentions(&prompt) } else { prompt }))
    }

    fn is_headless(&self, args: &[OsString]) -> bool {
        args.iter().any(|arg| self.headless_args.iter().any(|headless| arg == headless))
    }

    fn resume(&self, session: &Session, args: &[OsString]) -> Result<Option<Launch>> {
        let own = self.choose_resume_args.and_then(|choose| choose(session)).unwrap_or(self.resume_args);
        if own.is_empty() {
            return Ok(None);
        }
        (self.check_resume)(args)?;
        let own = own.iter().map(|arg| arg.replace("{id}", &session.id));
        Ok(Some(Launch::new().args(self.leading_args).args(own).args(args)))
    }

    fn may_resume(&self) -> bool {
        !self.resume_args.is_empty() || self.choose_resume_args.is_some()
    }

    fn check(&self, program: &str, args: &[OsString]) -> Result<()> {
        (self.check)(program, args)
    }

    fn session_vars(&self) -> &[&str] {
        self.session_vars
    }

    fn install_hint(&self) -> Option<&str> {
        self.install_hint
    }

    fn flags(&self, switch: Switch) -> &[&str] {
        match switch {
            Switch::Model => self.model_flag,
            Switch::Plan => self.plan_args,
            Switch::Yolo => self.yolo_args,
            _ => &[],
        }
    }

    fn foreground_args(&self) -> &[&str] {
        self.foreground_args
    }

    fn leading_args(&self) -> &[&str] {
        self.leading_args
    }

    fn tells_of_limits(&self) -> bool {
        self.tells_of_limits
    }

    fn request_log(&self) -> Option<&dyn RequestLog> {
        self.request_log
    }

    fn history_writer(&self) -> Option<&dyn HistoryWriter> {
        self.history_writer
    }
}

/// The prompt that names the handoff's file, or else the one that holds the handoff, for a client that asks before it
/// reads outside its folder and has no option against that.
pub fn prompt_in_reach(request: &Request) -> String {
    if request.outside_folder().is_some() { request.handover.prompt_inline() } else { request.prompt() }
}

/// Keeps Gemini CLI and its forks from taking `@name` in a prompt for a file to attach.
pub fn escape_mentions(prompt: &str) -> String {
    prompt.replace('@', r"\@")
}
