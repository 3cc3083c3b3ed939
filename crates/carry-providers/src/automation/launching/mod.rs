//! Turns a launcher's description into a process.

mod history;
mod options;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use carry_core::internal::write_atomically;
use carry_core::launch::{Launch, Launcher, Request, Switch};
use carry_core::{Engine, Error, Found, Handoff, Host, Provider};

pub use self::history::Resumed;
pub use self::options::LaunchOptions;
use crate::Registry;
use crate::kit::copies;

/// Why an assistant cannot be started.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LaunchError {
    /// Its provider has no launcher.
    #[error("carry cannot start {label}")]
    #[non_exhaustive]
    CannotStart {
        /// The assistant's name.
        label: String,
    },
    /// It has no way to reopen this session.
    #[error("{label} cannot reopen this session")]
    #[non_exhaustive]
    CannotResume {
        /// The assistant's name.
        label: String,
    },
    /// It has nothing that does what a switch asks.
    #[error("{label} has no flag for `{switch}`")]
    #[non_exhaustive]
    NoFlag {
        /// The assistant's name.
        label: String,
        /// The switch.
        switch: Switch,
    },
    /// It would go on after an assistant that starts in plan mode, and nothing says how much it may do.
    #[error("{first} starts in plan mode by your settings, and {label} has no such mode")]
    #[non_exhaustive]
    WiderThanFirst {
        /// The name of the assistant that starts.
        first: String,
        /// The later one's name.
        label: String,
        /// The later one's id.
        id: String,
    },
    /// A history cannot be made a session of its own.
    #[error("carry cannot write a history for {label}: {reason}")]
    #[non_exhaustive]
    NoHistory {
        /// The assistant's name.
        label: String,
        /// Why not.
        reason: String,
    },
    /// Its program is not on PATH.
    #[error("{label} is not installed: there is no `{}` on PATH", programs.join("` or `"))]
    #[non_exhaustive]
    NotInstalled {
        /// The assistant's name.
        label: String,
        /// The names that were looked for.
        programs: Vec<String>,
        /// A command or an address from which to get it.
        install_hint: Option<String>,
    },
    /// The folder that it should start in is not there.
    #[error("the project folder {} is gone", folder.display())]
    #[non_exhaustive]
    FolderGone {
        /// The folder.
        folder: PathBuf,
    },
    /// The launcher or the engine failed.
    #[error(transparent)]
    Failed(#[from] Error),
}

/// A start that has been worked out and not yet made.
#[derive(Debug)]
#[non_exhaustive]
pub struct Invocation {
    /// The program's full path. `None` for a target that is no program, such as the clipboard.
    pub program: Option<PathBuf>,
    /// The folder that it starts in.
    pub cwd: PathBuf,
    /// Its arguments, and what must be in place first. The clipboard is left to the caller, who has the terminal: see
    /// [`copy_to_clipboard`](crate::copy_to_clipboard).
    pub launch: Launch,
    host: Host,
    unset: Vec<String>,
}

impl Invocation {
    /// Writes the files that the assistant needs, and gives the command that starts it, if there is one.
    ///
    /// The command has the host's environment, less what marks a calling session, and this process's terminal.
    pub fn prepare(&self) -> Result<Option<Command>, Error> {
        for (path, text) in &self.launch.files {
            copies::remove_old_beside(path, self.host.now());
            write_atomically(path, text.as_bytes())?;
        }
        Ok(self.program.as_ref().map(|program| {
            let mut command = Command::new(program);
            command.args(&self.launch.args).current_dir(&self.cwd);
            command.env_clear().envs(self.host.vars()).env("PWD", &self.cwd);
            for name in &self.unset {
                command.env_remove(name);
            }
            command
        }))
    }
}

impl Registry {
    /// Hands `handoff` over to a fresh session of `provider`, to be started in `cwd` with the user's `args`.
    ///
    /// The engine expects that session only once its program and folder have been found, and only while this process
    /// runs. So wait for the client, or have it take this process's place.
    pub fn start(
        &self,
        engine: &Engine,
        handoff: &Handoff,
        provider: &dyn Provider,
        cwd: &Path,
        args: &[OsString],
    ) -> Result<Invocation, LaunchError> {
        let (host, launcher) = (engine.host(), launcher_of(provider)?);
        let (name, program) = locate(host, provider, cwd, args)?.unzip();
        let describe = |engine: &Engine| {
            let handover = match launcher.is_headless(args) {
                true => engine.hand_over_to_script(handoff)?,
                false => engine.hand_over_by(handoff, provider.id(), Some(process::id()))?,
            };
            let mut request = Request::new(host, &handover, cwd);
            (request.args, request.program) = (args, name);
            launcher.start(&request)
        };
        // A launcher may refuse the arguments, and then no later session must be taken for this one.
        describe(&engine.dry_run())?;
        Ok(self.invocation(host, program, cwd, describe(engine)?))
    }

    /// A start of `provider` in `cwd` with nothing but the user's `args`.
    pub fn start_empty(
        &self,
        host: &Host,
        provider: &dyn Provider,
        cwd: &Path,
        args: &[OsString],
    ) -> Result<Invocation, LaunchError> {
        let program = locate(host, provider, cwd, args)?.map(|(_, program)| program);
        let launch = Launch::new().args(launcher_of(provider)?.leading_args()).args(args);
        Ok(self.invocation(host, program, cwd, launch))
    }

    /// Reopens a session in its own assistant, to be started in `cwd` with the user's `args`.
    pub fn resume(&self, host: &Host, found: &Found, cwd: &Path, args: &[OsString]) -> Result<Invocation, LaunchError> {
        let provider = found.provider.as_ref();
        // The id comes from a file, and must not be able to pass for an option.
        let launcher = provider.launcher().filter(|_| !found.session.id.starts_with('-'));
        let launch = launcher.map(|launcher| launcher.resume(&found.session, args)).transpose()?.flatten();
        let launch = launch.ok_or_else(|| LaunchError::CannotResume { label: provider.label().to_owned() })?;
        let program = locate(host, provider, cwd, &launch.args)?.map(|(_, program)| program);
        Ok(self.invocation(host, program, cwd, launch))
    }

    /// The variables by which a process would pass for a part of the session that started it.
    pub fn session_vars(&self) -> impl Iterator<Item = &str> {
        self.providers().iter().filter_map(|provider| provider.launcher()).flat_map(Launcher::session_vars).copied()
    }

    fn invocation(&self, host: &Host, program: Option<PathBuf>, cwd: &Path, launch: Launch) -> Invocation {
        let unset = self.session_vars().map(str::to_owned).collect();
        Invocation { program, cwd: cwd.to_owned(), launch, host: host.clone(), unset }
    }
}

/// Whether `provider` can be started on this host.
pub fn is_installed(host: &Host, provider: &dyn Provider) -> bool {
    check_installed(host, provider).is_ok()
}

/// [`is_installed`], with the reason if it cannot.
pub fn check_installed(host: &Host, provider: &dyn Provider) -> Result<(), LaunchError> {
    program_of(host, provider).map(drop)
}

/// The prompt for a session of `provider` that the user starts: one line that names the handoff's file where the
/// assistant can read that unasked, and otherwise the handoff itself.
pub fn prompt_to_paste(provider: &dyn Provider, request: &Request) -> Result<String, Error> {
    let (line, launch) = (request.prompt(), provider.launcher().map(|launcher| launcher.start(request)).transpose()?);
    let can_read =
        request.outside_folder().is_none() && launch.is_some_and(|it| it.args.iter().any(|arg| *arg == *line));
    Ok(if can_read { line } else { request.handover.prompt_inline() })
}

fn launcher_of(provider: &dyn Provider) -> Result<&dyn Launcher, LaunchError> {
    provider.launcher().ok_or_else(|| LaunchError::CannotStart { label: provider.label().to_owned() })
}

/// The name and path of the provider's program, or `None` if it needs none.
fn program_of<'a>(host: &Host, provider: &'a dyn Provider) -> Result<Option<(&'a str, PathBuf)>, LaunchError> {
    let launcher = launcher_of(provider)?;
    let names = launcher.programs();
    let found = names.iter().find_map(|&name| Some((name, host.find_program(name)?)));
    if found.is_some() || names.is_empty() {
        return Ok(found);
    }
    Err(LaunchError::NotInstalled {
        label: provider.label().to_owned(),
        programs: names.iter().map(|&name| name.to_owned()).collect(),
        install_hint: launcher.install_hint().map(str::to_owned),
    })
}

/// [`program_of`], for a start in `cwd` with `args`.
fn locate<'a>(
    host: &Host,
    provider: &'a dyn Provider,
    cwd: &Path,
    args: &[OsString],
) -> Result<Option<(&'a str, PathBuf)>, LaunchError> {
    match program_of(host, provider)? {
        Some(_) if !cwd.is_dir() => Err(LaunchError::FolderGone { folder: cwd.to_owned() }),
        Some((name, path)) => Ok(launcher_of(provider)?.check(name, args).map(|()| Some((name, path)))?),
        None => Ok(None),
    }
}
