//! One project on one machine: its folders, its repository and its settings.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use carry_redact::Redactor;

use crate::store::{Ledger, Store, names};
use crate::{Conversation, Error, Head, Host, Options, Repository, Result, Session, Transcript};

pub(crate) struct Project {
    pub(crate) host: Host,
    pub(crate) options: Options,
    pub(crate) repository: Option<Box<dyn Repository>>,
    /// The work tree's root, or outside git the working folder.
    pub(crate) root: PathBuf,
    /// The working folder, from the root.
    pub(crate) folder: String,
    pub(crate) store_path: PathBuf,
    /// Knows the root.
    pub(crate) redactor: Redactor,
    /// Knows no root, for sessions of other work trees.
    rootless_redactor: Redactor,
    /// Work trees, past and present, the deepest first.
    roots: OnceLock<Vec<PathBuf>>,
    warnings: Mutex<Vec<String>>,
}

impl Project {
    pub(crate) fn new(
        host: Host,
        cwd: &Path,
        repository: Option<Box<dyn Repository>>,
        options: Options,
    ) -> Result<Self> {
        let cwd = resolved(cwd);
        let root = repository.as_ref().map_or(cwd.clone(), |repository| resolved(repository.work_tree()));
        let store_path = match &repository {
            Some(repository) => resolved(repository.common_dir()).join("carry"),
            None => folder_store(&host, &root),
        };
        let rootless_redactor =
            Redactor::new().with_patterns(&options.extra_patterns).map_err(|error| Error::Other(error.to_string()))?;
        let rootless_redactor = rootless_redactor.with_home(&host.home().to_string_lossy());
        let redactor = rootless_redactor.clone().with_project(&root.to_string_lossy());
        let folder = folder_in(&root, &cwd);
        let (roots, warnings) = Default::default();
        Ok(Self { host, options, repository, root, folder, store_path, redactor, rootless_redactor, roots, warnings })
    }

    /// The repository's name, which its linked work trees share. Else the root's last part, of any system's path.
    pub(crate) fn name(&self) -> String {
        let common = self.store_path.parent().filter(|_| self.repository.is_some()).map(Path::to_string_lossy);
        let main = common.as_ref().and_then(|common| common.strip_suffix(".git").or(common.strip_suffix(".bare")));
        let root = main.map_or(self.root.to_string_lossy(), Into::into);
        folder_name(&root).unwrap_or("project").to_owned()
    }

    /// The store from before `git init`, until the repository's own has taken it over.
    pub(crate) fn earlier_store(&self) -> Option<PathBuf> {
        let is_new = self.repository.is_some() && !Store::new(self.store_path.clone()).ledger_file().exists();
        is_new.then(|| folder_store(&self.host, &self.root)).filter(|earlier| Store::exists(earlier))
    }

    /// The name of what is checked out. Empty outside git.
    pub(crate) fn head(&self) -> Result<String> {
        self.repository.as_ref().map_or(Ok(String::new()), |repository| Ok(branch_name(&repository.head()?)))
    }

    pub(crate) fn is_tracked(&self, file: &str) -> bool {
        // A file that may have come with a clone is treated as if it had.
        self.repository.as_ref().is_some_and(|repository| repository.is_tracked(file).unwrap_or(true))
    }

    /// The work tree of this project that a session ran in, spelled as the session spells it, and its folder there.
    pub(crate) fn locate(&self, session: &Session) -> Option<(PathBuf, String)> {
        let cwd = session.cwd.as_deref()?;
        let find =
            |cwd: &Path| self.roots().iter().find(|root| cwd.starts_with(root)).map(|root| (root, cwd.to_owned()));
        let (root, real) = find(cwd).or_else(|| find(&resolved(cwd)))?;
        let within = real.strip_prefix(root).ok()?;
        // A repository inside this one is a project of its own.
        if real.ancestors().take(within.components().count()).any(is_work_tree) {
            return None;
        }
        let spelled = cwd.ancestors().nth(within.components().count()).filter(|_| cwd.ends_with(within));
        Some((spelled.unwrap_or(root).to_owned(), folder_in(root, &real)))
    }

    fn roots(&self) -> &[PathBuf] {
        self.roots.get_or_init(|| {
            let mut roots = self.work_trees();
            // A damaged ledger is reported by whatever opens the store next.
            let store = Store::new(self.store_path.clone());
            let ledger: Ledger = store.read_json(&store.ledger_file()).ok().flatten().unwrap_or_default();
            roots.extend(ledger.roots.into_iter().filter(|former| !former.exists()));
            roots.sort_by_key(|root| std::cmp::Reverse(root.components().count()));
            roots
        })
    }

    pub(crate) fn work_trees(&self) -> Vec<PathBuf> {
        let others = self.repository.iter().flat_map(|repository| repository.work_trees());
        let others = others.map(|root| resolved(&root)).filter(|root| *root != self.root);
        others.chain([self.root.clone()]).collect()
    }

    pub(crate) fn redact(&self, transcript: Transcript) -> Conversation {
        match self.locate(transcript.session()) {
            Some((root, _)) if root == self.root => transcript.redact_as_is(&self.redactor),
            Some((root, _)) => {
                transcript.redact_as_is(&self.rootless_redactor.clone().with_project(&root.to_string_lossy()))
            }
            None if transcript.session().cwd.is_none() => transcript.redact_as_is(&self.redactor),
            None => transcript.redact(&self.rootless_redactor),
        }
    }

    pub(crate) fn warn(&self, warning: impl ToString) {
        let (warning, mut warnings) =
            (warning.to_string(), self.warnings.lock().unwrap_or_else(PoisonError::into_inner));
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Goes on without the result of a step that failed, and tells the user.
    pub(crate) fn or_warn<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.warn(error);
            T::default()
        })
    }

    pub(crate) fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Whether `folder` is the root of a git work tree. Sandboxes leave an empty `.git` behind, which git passes over.
pub fn is_work_tree(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.metadata().is_ok_and(|entry| entry.is_file() || git.join("HEAD").exists())
}

/// The last part of a folder's path, whichever system spelled it.
pub fn folder_name(folder: &str) -> Option<&str> {
    folder.rsplit(['/', '\\']).find(|part| !part.is_empty())
}

pub(crate) fn branch_name(head: &Head) -> String {
    match head {
        Head::Branch(name) => name.clone(),
        Head::Detached(commit) => format!("detached-{}", &commit[..commit.floor_char_boundary(7)]),
    }
}

/// `path` without links, if it exists. Windows's `\\?\` is dropped, since no session spells a path with it.
fn resolved(path: &Path) -> PathBuf {
    let Ok(real) = path.canonicalize() else { return path.to_owned() };
    real.to_str()
        .and_then(|text| text.strip_prefix(r"\\?\"))
        .filter(|rest| !rest.starts_with("UNC"))
        .map_or(real.clone(), PathBuf::from)
}

fn folder_in(root: &Path, folder: &Path) -> String {
    folder.strip_prefix(root).map(|folder| folder.to_string_lossy().replace('\\', "/")).unwrap_or_default()
}

fn folder_store(host: &Host, root: &Path) -> PathBuf {
    let name = names::slug(&root.file_name().unwrap_or_default().to_string_lossy());
    host.data_home()
        .join("carry")
        .join("projects")
        .join(format!("{name}-{}", names::hash(&[&root.to_string_lossy()], 12)))
}
