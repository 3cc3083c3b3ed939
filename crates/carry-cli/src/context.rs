//! What a command runs in: the host, a working folder and its project's settings. Each part is worked out on first use.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, path};

use carry_core::{Error, Host, Provider, Redactor, Session};
use carry_providers::{Catalog, Registry};

use crate::Cli;
use crate::error::{CliError, Result};
use crate::settings::{Fault, Guard, Settings};
use crate::warnings::Warnings;

/// Cheap to clone. Clones share their warnings.
#[derive(Clone)]
pub(crate) struct Context {
    cli: Cli,
    host: Host,
    cwd: PathBuf,
    /// Whether `--cwd` named the working folder, so that the user's shell may be in another.
    is_cwd_named: bool,
    dry_run: bool,
    /// Whether settings with a wrong value are passed over, unless they are about redaction.
    is_lenient: bool,
    budget: Option<usize>,
    /// Those of another project, whose session is taken into this one.
    visitors_patterns: Vec<String>,
    /// Why some of those may be missing.
    visitors_fault: Option<Fault>,
    settings: OnceLock<Settings>,
    /// The fault for which a session was first left unread. Clones share it.
    refusal: Arc<OnceLock<String>>,
    pub(crate) warnings: Arc<Mutex<Warnings>>,
}

impl Context {
    /// The context of this process, in the folder that `--cwd` names.
    pub(crate) fn of_process(cli: Cli, cwd: Option<&Path>) -> Result<Self> {
        let home = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        let host = Host::from_vars(env::vars_os())
            .ok_or_else(|| CliError::failure("the home folder is not known").hint(format_args!("set {home}")))?;
        let is_cwd_named = cwd.is_some();
        let cwd = match cwd {
            Some(folder) => resolve_folder(folder).map_err(|error| CliError::usage(format_args!("--cwd {error}")))?,
            None => env::current_dir().map_err(|error| {
                CliError::failure(format_args!("the working folder cannot be used: {error}"))
                    .hint("change to another folder, or pass --cwd")
            })?,
        };
        Ok(Self { is_cwd_named, ..Self::new(cli, host, cwd) })
    }

    pub(crate) fn new(cli: Cli, host: Host, cwd: PathBuf) -> Self {
        Self {
            cli,
            host: host.with_vars([("PWD", &cwd)]),
            cwd,
            is_cwd_named: false,
            dry_run: false,
            budget: None,
            visitors_patterns: Vec::new(),
            visitors_fault: None,
            is_lenient: false,
            settings: OnceLock::new(),
            refusal: Arc::default(),
            warnings: Arc::default(),
        }
    }

    /// The context of another folder, with that project's settings. The folder need not exist.
    pub(crate) fn at(&self, folder: &Path) -> Self {
        let host = self.host.clone().with_vars([("PWD", folder)]);
        Self { host, cwd: folder.to_owned(), settings: OnceLock::new(), ..self.clone() }
    }

    /// If `dry_run`, a context whose catalog and engines write nothing.
    pub(crate) fn dry_run_if(&self, dry_run: bool) -> Self {
        Self { dry_run: self.dry_run || dry_run, ..self.clone() }
    }

    /// A context whose engines have this budget, if one is given, whatever their projects' settings say.
    pub(crate) fn with_budget(&self, budget: Option<usize>) -> Self {
        Self { budget: budget.or(self.budget), ..self.clone() }
    }

    /// A context whose engines also mask what the projects of `session` do. If that is not known, it gives no engine.
    pub(crate) fn hosting(&self, session: &Session) -> Self {
        let (users, _) = Settings::load(&self.host, None);
        let patterns = session.folders().map(|folder| users.patterns_of_project(&self.host, Some(folder)));
        match patterns.collect::<Result<Vec<_>, _>>() {
            Ok(patterns) => Self { visitors_patterns: patterns.concat(), visitors_fault: None, ..self.clone() },
            Err(fault) => Self { visitors_fault: Some(fault), ..self.clone() },
        }
    }

    /// A context that goes on with the sound settings where others are faulty. It writes nothing, since a faulty one may
    /// have been meant to forbid that.
    pub(crate) fn lenient(&self) -> Self {
        Self { dry_run: true, is_lenient: true, settings: OnceLock::new(), ..self.clone() }
    }

    /// A context whose warnings go nowhere, for work that the user did not ask for.
    pub(crate) fn unheard(&self) -> Self {
        let context = Self { warnings: Arc::default(), ..self.clone() };
        context.hold_warnings();
        context
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    pub(crate) fn budget(&self) -> Option<usize> {
        self.budget
    }

    pub(crate) fn visitors_patterns(&self) -> &[String] {
        &self.visitors_patterns
    }

    /// The fault in some folder's redaction settings for which a session was left unread, if one was.
    pub(crate) fn refusal(&self) -> Option<&str> {
        self.refusal.get().map(String::as_str)
    }

    /// The host, whose `PWD` is the working folder.
    pub(crate) fn host(&self) -> &Host {
        &self.host
    }

    /// The working folder. Paths in arguments are taken from it.
    pub(crate) fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The working folder as a word for the shell, if `--cwd` named it.
    pub(crate) fn named_folder(&self) -> Option<String> {
        let folder = self.is_cwd_named.then(|| self.cwd.to_string_lossy())?;
        Some(shlex::try_quote(&folder).ok()?.into_owned())
    }

    /// A command to suggest, which acts on the same folder as this one.
    pub(crate) fn command(&self, arguments: &str) -> String {
        let folder = self.named_folder().map(|folder| format!("--cwd {folder} ")).unwrap_or_default();
        format!("carry {folder}{arguments}").trim_end().to_owned()
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.cli.registry
    }

    pub(crate) fn backends(&self) -> &carry_summarize::Backends {
        &self.cli.backends
    }

    /// The assistant that the user named.
    pub(crate) fn provider(&self, id: &str) -> Result<&Arc<dyn Provider>> {
        self.provider_among(id, |_| true)
    }

    /// The same, where a wrong name is answered with those that `fits`.
    fn provider_among(&self, id: &str, fits: fn(&dyn Provider) -> bool) -> Result<&Arc<dyn Provider>> {
        self.registry().get(&id.to_lowercase()).ok_or_else(|| {
            let fitting = self.registry().providers().iter().filter(|provider| fits(provider.as_ref()));
            let known: Vec<_> = fitting.map(|provider| provider.id()).collect();
            CliError::usage(format_args!("unknown assistant `{id}`")).hint(format_args!("use {}", known.join(", ")))
        })
    }

    /// [`Self::provider`], where the user wants its sessions.
    pub(crate) fn source(&self, id: &str) -> Result<&Arc<dyn Provider>> {
        let provider = self.provider_among(id, |provider| provider.source().is_some())?;
        provider.source().map(|_| provider).ok_or_else(|| {
            CliError::usage(format_args!("{} has no sessions that carry can read", provider.label()))
                .hint(format_args!("`carry to {}` hands a session over to it", provider.id()))
        })
    }

    pub(crate) fn settings(&self) -> Result<&Settings> {
        if let Some(fault) = &self.visitors_fault {
            return Err(CliError::failure(&fault.message));
        }
        if let Some(settings) = self.settings.get() {
            return Ok(settings);
        }
        let settings = self.load_settings(Some(&self.cwd))?;
        Ok(self.settings.get_or_init(|| settings))
    }

    /// The arguments that the user's settings have for every launch of `provider`.
    pub(crate) fn launch_args(&self, provider: &dyn Provider) -> Result<Vec<OsString>> {
        let saved = self.load_settings(None)?.launch_args;
        for name in saved.keys().filter(|name| self.registry().get(name).is_none()) {
            self.warn(format_args!("`[launch.{name}]` in your settings names no assistant"));
        }
        Ok(saved.get(provider.id()).into_iter().flatten().map(OsString::from).collect())
    }

    fn load_settings(&self, folder: Option<&Path>) -> Result<Settings> {
        let settings = match Settings::load(&self.host, folder) {
            (settings, None) => settings,
            (settings, Some(fault)) if self.is_lenient && !fault.may_weaken_redaction => settings,
            (_, Some(fault)) => return Err(CliError::failure(fault.message)),
        };
        for warning in &settings.warnings {
            self.warn(warning);
        }
        Ok(settings)
    }

    /// Masks secrets, the user's patterns and the home folder, for commands that have no engine.
    ///
    /// Faulty settings give no patterns, since the fault itself has to be told.
    pub(crate) fn redactor(&self) -> Redactor {
        let own = self.settings().ok().and_then(|settings| Redactor::new().with_patterns(&settings.patterns()).ok());
        own.unwrap_or_default().with_home(&self.host.home().to_string_lossy())
    }

    /// A new catalog, which searches the stores once, when it is first asked. Each session is redacted with the
    /// patterns of its own project, and is held back while those are faulty.
    pub(crate) fn catalog(&self) -> Result<Catalog> {
        let guard = Guard::new(&self.host, self.load_settings(None)?, &self.cwd, Arc::clone(&self.refusal));
        let context = self.clone();
        let catalog = guard.catalog(self.registry(), move |fault| {
            context.warn(format_args!("some sessions are hidden until this is mended: {fault}"));
        });
        Ok(if self.dry_run { catalog.read_only() } else { catalog })
    }
}

/// The folder as a process started in it would see it. On Windows, resolving links would give a `\\?\` path.
fn resolve_folder(folder: &Path) -> Result<PathBuf, Error> {
    folder.read_dir().map_err(Error::io(folder))?;
    if cfg!(windows) { path::absolute(folder) } else { folder.canonicalize() }.map_err(Error::io(folder))
}
