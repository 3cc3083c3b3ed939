//! Wires a folder's repository and settings into an engine.

use std::path::Path;

use carry_core::{Engine, Host, Options, Repository, Target};
use carry_git::GitRepository;

use crate::context::Context;
use crate::error::Result;

/// The target that is no assistant.
const MEMORY: &str = "memory";

impl Context {
    /// A new engine for the working folder's project.
    pub(crate) fn engine(&self) -> Result<Engine> {
        let settings = self.settings()?;
        let mut options = Options::default();
        options.budget = self.budget().unwrap_or(settings.budget);
        options.targets = settings.targets.iter().filter_map(|name| self.target(name)).collect();
        options.in_project = settings.in_project;
        options.stale_days = settings.stale_days;
        options.keep_days = settings.keep_days;
        options.notes = settings.notes;
        options.extra_patterns.clone_from(&settings.extra_patterns);
        options.project_patterns.clone_from(&settings.project_patterns);
        options.visitor_patterns = self.visitors_patterns().to_vec();

        // A session's folder may be gone while its repository is not.
        let nearest = self.cwd().ancestors().find(|folder| folder.is_absolute() && folder.is_dir());
        let repository = nearest.map(|folder| repository_of(folder, self.host())).transpose()?.flatten();
        let engine = Engine::new(self.host().clone(), self.cwd(), repository, options)?;
        Ok(if self.is_dry_run() { engine.dry_run() } else { engine.erasing_in_all_projects(repository_of) })
    }

    /// A project's settings may name a target that only a colleague's build of carry has, so that is no error.
    fn target(&self, name: &str) -> Option<Target> {
        let name = name.to_lowercase();
        if name == MEMORY {
            return Some(Target::memory());
        }
        let target = self.registry().get(&name).and_then(|provider| provider.target());
        if target.is_none() {
            let targets = self.registry().providers().iter().filter(|provider| provider.target().is_some());
            let known: Vec<_> = targets.map(|provider| provider.id()).chain([MEMORY]).collect();
            self.warn(format_args!("unknown target `{name}` in `targets`; the known ones are {}", known.join(", ")));
        }
        target
    }
}

/// The repository that an existing folder lies in.
pub(crate) fn repository_of(folder: &Path, host: &Host) -> carry_core::Result<Option<Box<dyn Repository>>> {
    Ok(GitRepository::discover(folder, host)?.map(|repository| Box::new(repository) as _))
}
