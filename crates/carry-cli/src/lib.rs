//! The `carry` command line, as a library: a program with a provider of its own gets every command by passing its
//! registry in.
//!
//! ```
//! use carry_providers::Registry;
//!
//! let cli = carry_cli::Cli::new(Registry::builtin());
//! // A program's `main` is `cli.run()`.
//! assert_eq!(cli.run_with(["carry", "--version"]), std::process::ExitCode::SUCCESS);
//! ```

mod commands;
mod context;
mod editor;
mod engine;
mod error;
mod hidden_input;
mod input;
mod launch;
mod limits;
mod output;
mod picker;
mod progress;
mod project;
mod review;
mod runtime;
mod screen;
mod settings;
mod sharing;
mod summarize;
mod table;
mod warnings;
mod wire;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use carry_core::{Engine, Host};
use carry_providers::{Catalog, Registry};
use carry_summarize::Backends;

use crate::context::Context;

/// The command line, with the assistants that it knows.
#[derive(Clone)]
pub struct Cli {
    registry: Registry,
    backends: Backends,
}

impl Cli {
    /// The command line for these assistants.
    pub fn new(registry: Registry) -> Self {
        Self { registry, backends: Backends::builtin() }
    }

    /// Offers these summarizers in place of the built-in ones.
    #[must_use]
    pub fn with_summarizers(self, backends: Backends) -> Self {
        Self { backends, ..self }
    }

    /// The engine that the commands use in `folder`: with its repository, and under the user's and the project's
    /// settings. Warnings about those are left for [`Self::run`] to give.
    pub fn engine(&self, host: Host, folder: &Path) -> carry_core::Result<Engine> {
        Ok(Context::new(self.clone(), host, folder.to_owned()).unheard().engine()?)
    }

    /// The catalog that the commands use, which redacts each session with the patterns set for its project.
    pub fn catalog(&self, host: Host) -> carry_core::Result<Catalog> {
        let home = host.home().to_owned();
        Ok(Context::new(self.clone(), host, home).unheard().catalog()?)
    }

    /// Runs the command that this process's arguments name, in its environment and working folder.
    pub fn run(self) -> ExitCode {
        self.run_with(std::env::args_os())
    }

    /// [`Self::run`] with other arguments, of which the first is the program's name.
    pub fn run_with<T: Into<OsString> + Clone>(self, args: impl IntoIterator<Item = T>) -> ExitCode {
        let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
        let matches = commands::interface(&self.registry).try_get_matches_from(&args);
        match matches.map_err(error::CliError::from).and_then(|matches| commands::run(self, &matches)) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => Some(error.report()).filter(|_| !commands::hook::is_called(&args)).unwrap_or_default(),
        }
    }
}
