//! Applies and undoes the edits that an assistant's [`Integration`] describes.

mod receipts;
mod settings;
mod status;
mod transaction;

use std::fs;
use std::path::{Path, PathBuf};

use carry_core::integration::{Action, Edit, Integration, Part, Setup};
use carry_core::{Error, Result};

use self::receipts::{Receipt, Receipts};
use self::settings::Settings;
pub use self::status::{Installation, setup_for};
use self::transaction::{Step, read};

/// Installs carry in one assistant, or takes it out again.
///
/// Either happens whole or not at all, and doing it twice changes nothing.
///
/// ```
/// use carry_core::Host;
/// use carry_core::integration::{Scope, Setup};
/// use carry_providers::{Installer, Registry};
///
/// let home = tempfile::tempdir()?;
/// let setup = Setup::new(Host::new(home.path()), "carry", home.path(), Scope::User);
/// let registry = Registry::builtin();
/// let installer = Installer::new(registry.get("codex").unwrap().integration().unwrap(), &setup);
/// assert!(!installer.install()?.is_empty());
/// assert!(installer.install()?.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Installer {
    edits: Vec<Edit>,
    receipts: PathBuf,
    extras: Vec<String>,
    /// Why nothing may be installed or uninstalled here, if so.
    refusal: Option<InstallError>,
    dry_run: bool,
}

/// Why an [`Installer`] refuses to run. It comes inside [`Error::External`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// An installation for a project was asked for in the home folder.
    #[error("the home folder is no project: its settings are the user's own")]
    HomeIsNoProject {
        /// The home folder.
        home: PathBuf,
    },
}

/// A file that an [`Installer`] changed, or had to leave as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileReport {
    /// The file.
    pub path: PathBuf,
    /// What became of it.
    pub outcome: FileOutcome,
    /// What carry keeps in it.
    pub parts: Vec<Part>,
}

/// What became of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileOutcome {
    /// It is new.
    Created,
    /// It was changed.
    Updated,
    /// It is gone.
    Removed,
    /// Somebody else's file or entry is where carry's would be, and stays.
    Kept,
}

/// What is to become of one file.
struct FilePlan {
    content: Option<String>,
    /// What uninstalling is to put back.
    original: Option<String>,
    /// The parts that somebody else's content stands in the way of.
    kept: Vec<Part>,
}

impl Installer {
    /// An installer for `integration`. Nothing is read or written yet.
    pub fn new(integration: &dyn Integration, setup: &Setup) -> Self {
        Self {
            edits: integration.edits(setup),
            receipts: Receipts::path(&setup.host),
            extras: Vec::new(),
            refusal: status::takes_home_for_project(setup)
                .then(|| InstallError::HomeIsNoProject { home: setup.project.clone() }),
            dry_run: false,
        }
    }

    /// Also installs the extra of this name, if there is one. An extra that is already there is always kept up to date.
    #[must_use]
    pub fn with_extra(mut self, name: &str) -> Self {
        self.extras.push(name.to_owned());
        self
    }

    /// With `true`, reports what would happen and writes nothing.
    #[must_use]
    pub fn dry_run(mut self, dry_run: bool) -> Self {
        self.dry_run = dry_run;
        self
    }

    /// The parts that this assistant can have.
    pub fn parts(&self) -> Vec<Part> {
        parts(&self.edits)
    }

    /// The parts that are in place and up to date.
    pub fn installed(&self) -> Result<Vec<Part>> {
        let receipts = Receipts::read(&self.receipts)?;
        let mut installed = self.parts();
        for edit in &self.edits {
            let current = read(&edit.path, &edit.action)?;
            let plan = plan_file(&[edit], current.as_deref(), receipts.receipt(&edit.path), true)?;
            if plan.content != current {
                installed.retain(|&part| part != edit.part);
            }
        }
        Ok(installed)
    }

    /// Puts carry in. A file that cannot be parsed or written is an error, and then no file is changed.
    pub fn install(&self) -> Result<Vec<FileReport>> {
        self.run(true)
    }

    /// Takes carry out, extras included. A file that nobody else has changed since gets its old bytes back.
    pub fn uninstall(&self) -> Result<Vec<FileReport>> {
        self.run(false)
    }

    fn run(&self, installing: bool) -> Result<Vec<FileReport>> {
        if let Some(refusal) = &self.refusal {
            return Err(Error::external(refusal.clone()));
        }
        let mut receipts = Receipts::read(&self.receipts)?;
        let wanted: Vec<&Edit> =
            self.edits.iter().filter(|edit| !installing || self.is_wanted(edit.part, &receipts)).collect();
        let mut steps = Vec::new();
        let mut reports = Vec::new();
        for edits in by_file(&wanted) {
            let path = &edits[0].path;
            let before = read(path, &edits[0].action)?;
            let plan = plan_file(&edits, before.as_deref(), receipts.receipt(path), installing)?;
            if !installing {
                receipts.forget(path);
            }
            if plan.content != before {
                if let (true, Some(content)) = (installing, &plan.content) {
                    receipts.record(path, Receipt::new(plan.original, content));
                }
                let outcome = match (&before, &plan.content) {
                    (None, _) => FileOutcome::Created,
                    (_, None) => FileOutcome::Removed,
                    _ => FileOutcome::Updated,
                };
                let mut parts = parts(edits.iter().copied());
                parts.retain(|part| !plan.kept.contains(part));
                reports.push(FileReport { path: path.clone(), outcome, parts });
                steps.push(Step::new(path, before, plan.content)?);
            }
            if !plan.kept.is_empty() {
                reports.push(FileReport { path: path.clone(), outcome: FileOutcome::Kept, parts: plan.kept });
            }
        }
        if !self.dry_run {
            let (saving, unused_folders) = receipts.close()?;
            // The receipts are saved before an install and after an uninstall, so that an interruption loses none.
            let at = if installing { 0 } else { steps.len() };
            steps.splice(at..at, saving);
            transaction::commit(&steps)?;
            self.tidy(&reports, &unused_folders);
        }
        Ok(reports)
    }

    fn is_wanted(&self, part: Part, receipts: &Receipts) -> bool {
        let Part::Extra(name) = part else { return true };
        let is_there = |edit: &Edit| edit.part == part && receipts.receipt(&edit.path).is_some() && edit.path.exists();
        self.extras.iter().any(|extra| extra == name) || self.edits.iter().any(is_there)
    }

    /// Removes what the client generated beside files that are gone, then folders that are left empty. Neither does
    /// harm by staying, so a failure is ignored.
    fn tidy(&self, reports: &[FileReport], folders: &[PathBuf]) {
        let removed =
            |part| reports.iter().any(|report| report.outcome == FileOutcome::Removed && report.parts.contains(&part));
        for edit in self.edits.iter().filter(|edit| matches!(edit.action, Action::Generated) && removed(edit.part)) {
            let _ = if edit.path.is_dir() { fs::remove_dir_all(&edit.path) } else { fs::remove_file(&edit.path) };
        }
        for folder in folders {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// `edits` are all of one file.
fn plan_file(edits: &[&Edit], current: Option<&str>, receipt: Option<&Receipt>, installing: bool) -> Result<FilePlan> {
    let unchanged = |kept| FilePlan { content: current.map(str::to_owned), original: None, kept };
    let edit = edits[0];
    match (&edit.action, current) {
        (Action::Generated, _) => Ok(unchanged(Vec::new())),
        (Action::File(content), Some(current)) if installing && current.lines().eq(content.lines()) => {
            Ok(unchanged(Vec::new()))
        }
        (Action::File(content), Some(current))
            if !current.lines().eq(content.lines()) && !receipt.is_some_and(|receipt| receipt.wrote(current)) =>
        {
            Ok(unchanged(vec![edit.part]))
        }
        (Action::File(content), _) => {
            Ok(FilePlan { content: installing.then(|| content.clone()), original: None, kept: Vec::new() })
        }
        _ => {
            let settings = Settings { edits, receipt };
            let plan = if installing { settings.install(current) } else { settings.uninstall(current) };
            plan.map_err(|reason| Error::invalid(&edit.path, reason))
        }
    }
}

fn by_file<'a>(edits: &[&'a Edit]) -> Vec<Vec<&'a Edit>> {
    let paths = distinct(edits.iter().map(|edit| edit.path.as_path()));
    let edits_of = |path: &Path| edits.iter().copied().filter(|edit| edit.path == path).collect();
    paths.into_iter().map(edits_of).collect()
}

fn parts<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Vec<Part> {
    distinct(edits.into_iter().map(|edit| edit.part))
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
