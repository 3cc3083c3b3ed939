//! Reaches the user's other projects, for what has to be erased from all of them.

use std::collections::BTreeSet;
use std::path::Path;

use super::Engine;
use crate::error::{Error, Result};
use crate::model::Host;
use crate::plugin::Repository;
use crate::project::{Options, known_roots, note_swept_patterns, unswept_patterns};

/// Opens the repository that an existing folder lies in.
pub type RepositoryOpener = fn(&Path, &Host) -> Result<Option<Box<dyn Repository>>>;

impl Engine {
    /// Has it erase what a new one of [`Options::extra_patterns`] matches from the user's other projects too, at its next
    /// change. Otherwise each of those keeps the words until it is changed itself.
    #[must_use]
    pub fn erasing_in_all_projects(self, repository_of: RepositoryOpener) -> Self {
        Self { repository_of: Some(repository_of), ..self }
    }

    /// Sweeps the other projects, once for each pattern. One that fails is swept at its own next change.
    pub(super) fn sweep_other_projects(&self) -> Result<()> {
        let (host, project) = (self.host(), &self.project);
        let Some(repository_of) = self.repository_of else { return Ok(()) };
        let extra_patterns = unswept_patterns(host, &project.options.extra_patterns)?;
        if extra_patterns.is_empty() {
            return Ok(());
        }
        let options = Options { extra_patterns, ..Options::default() };
        let mut problems = Vec::new();
        let engines = open_projects(host, self.root(), &options, |root| repository_of(root, host), &mut problems);
        for engine in engines.iter().filter(|engine| engine.store_path() != self.store_path()) {
            problems.extend(engine.sweep().err().map(|error| not_swept(engine.root(), &error)));
            problems.extend(engine.take_warnings());
        }
        for problem in problems {
            project.warn(project.redactor.redact(&problem));
        }
        note_swept_patterns(host, &options.extra_patterns)
    }
}

pub(super) fn not_swept(root: &Path, error: &Error) -> String {
    format!("{} was not swept: {error}", root.display())
}

/// An engine for each project that carry knows.
pub(super) fn open_projects(
    host: &Host,
    cwd: &Path,
    options: &Options,
    repository_of: impl Fn(&Path) -> Result<Option<Box<dyn Repository>>>,
    problems: &mut Vec<String>,
) -> Vec<Engine> {
    let mut engines: Vec<Engine> = Vec::new();
    let mut stores = BTreeSet::new();
    for root in [cwd.to_owned()].into_iter().chain(BTreeSet::from_iter(known_roots(host))) {
        let open = |repository| Engine::new(host.clone(), &root, repository, options.clone());
        let own = root.is_dir().then(|| open(repository_of(&root)?));
        // A folder that was a project outside git still has that store if a repository has been made above it since.
        let outside_git = Some(open(None)).filter(|opened| opened.as_ref().is_ok_and(|it| it.store_path().exists()));
        for opened in own.into_iter().chain(outside_git) {
            match opened {
                Ok(engine) if stores.insert(engine.store_path().to_owned()) => engines.push(engine),
                Ok(_) => {}
                Err(error) => problems.push(not_swept(&root, &error)),
            }
        }
    }
    engines
}
