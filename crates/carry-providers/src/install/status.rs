//! Which program an installation calls, and how much of one is in place.

use std::path::Path;

use carry_core::integration::{Integration, Part, Scope, Setup};
use carry_core::{Error, Host};

use super::Installer;

/// An installation of the program at the path `program`, under the name by which assistants will best find it.
///
/// Where `PATH` leads to the program, the user's settings get that entry, since a package manager's link outlives the
/// version that it leads to. A project's files get the bare name, since they may be shared.
pub fn setup_for(host: &Host, program: &Path, project: &Path, scope: Scope) -> Setup {
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let program = match (host.find_program(&name).filter(|found| is_same(found, program)), scope) {
        (Some(_), Scope::Project) => name.into_owned(),
        (Some(link), _) => link.display().to_string(),
        (None, _) => program.display().to_string(),
    };
    Setup::new(host.clone(), program, project, scope)
}

/// The home folder is no project: its `.gemini` or `.codex` holds the user's own settings.
pub(super) fn takes_home_for_project(setup: &Setup) -> bool {
    setup.scope == Scope::Project && is_same(&setup.project, setup.host.home())
}

fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// What of carry is in place in one assistant, for the user and for a project.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Installation {
    /// The parts that are installed for the user and up to date.
    pub user: Vec<Part>,
    /// Those that are installed in the project and up to date.
    pub project: Vec<Part>,
    /// The parts that are in neither place, of those that an installation in [`Self::scope`] has. Extras are left out.
    pub missing: Vec<Part>,
    /// Whether the assistant can have hooks at all.
    pub takes_hooks: bool,
    /// Whether the client will run the hooks in this project. `None` where there are none.
    pub trusted: Option<bool>,
    /// What the user has to do before it will.
    pub trust_step: Option<String>,
    /// The settings files that could not be read.
    pub problems: Vec<Error>,
}

impl Installation {
    /// Looks at the assistant's settings, and writes nothing. `program` and `project` are as for [`setup_for`].
    pub fn of(integration: &dyn Integration, host: &Host, program: &Path, project: &Path) -> Self {
        let mut found = Self::default();
        [found.user, found.project] = [Scope::User, Scope::Project].map(|scope| {
            let setup = setup_for(host, program, project, scope);
            if takes_home_for_project(&setup) {
                return Vec::new();
            }
            let installer = Installer::new(integration, &setup);
            found.takes_hooks |= installer.parts().contains(&Part::Hooks);
            let parts = installer.installed().map_err(|error| found.problems.push(error)).unwrap_or_default();
            if parts.contains(&Part::Hooks) && found.trusted != Some(true) {
                found.trust_step = integration.trust_step(&setup);
                found.trusted = Some(found.trust_step.is_none());
            }
            parts
        });
        let setup = setup_for(host, program, project, found.scope());
        let mut missing = Installer::new(integration, &setup).parts();
        missing.retain(|part| {
            !(matches!(part, Part::Extra(_)) || found.user.contains(part) || found.project.contains(part))
        });
        Self { missing, ..found }
    }

    /// Where the user has chosen to install, to judge by what is in place.
    pub fn scope(&self) -> Scope {
        if self.user.is_empty() && !self.project.is_empty() { Scope::Project } else { Scope::User }
    }
}
