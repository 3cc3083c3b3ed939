//! The known secrets of a folder's project, for callers that have not opened that project.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use carry_redact::Redactor;

use super::Secrets;
use super::env_files::{depth_in, env_files, secrets_in};
use super::stored::{key_file, scrubbed_list};
use crate::error::Result;
use crate::model::Host;
use crate::project::folders::{is_work_tree, resolved};
use crate::project::{folder_store, worktrees};
use crate::store::{Layout, file_state};

/// Where the known secrets are of the project that a folder lies in. It is worked out from files alone, without git.
#[derive(Clone, Debug)]
pub struct FolderSecrets {
    host: Host,
    folder: Option<PathBuf>,
    /// The root of the work tree that the folder lies in.
    root: Option<PathBuf>,
}

impl FolderSecrets {
    /// With no folder, the only secrets are those that the user has had scrubbed.
    pub fn new(host: &Host, folder: Option<&Path>) -> Self {
        let folder = folder.filter(|folder| folder.is_absolute());
        let root = folder.and_then(|folder| folder.ancestors().find(|above| is_work_tree(above)));
        Self { host: host.clone(), folder: folder.map(Path::to_owned), root: root.map(Path::to_owned) }
    }

    /// Something that changes when the lists of hashes do, or the `.env` files nearest to the folder.
    pub fn stamp(&self) -> impl Hash + use<> {
        let mut files = self.lists();
        files.extend([key_file(&self.host), scrubbed_list(&self.host)]);
        files.extend(self.folders().flat_map(|folder| env_files(folder, 0)));
        Vec::from_iter(files.iter().filter_map(|file| file_state(file)))
    }

    /// Has `redactor` mask them too. That includes the values of `.env` files that git tracks.
    pub fn added_to(&self, redactor: Redactor) -> Result<Redactor> {
        // The sessions of a work tree that has been removed stay with its repository.
        let gone = self.folder.as_deref().filter(|folder| !folder.exists());
        let other = gone.and_then(|folder| worktrees::sibling_of(&self.host, folder));
        // A linked work tree seldom has the ignored files of the main one.
        let other = other.or_else(|| worktrees::main_of(self.root.as_deref()?));
        let other = Self::new(&self.host, other.as_deref());
        let secrets = Secrets::load(&self.host, [self.lists(), other.lists()].concat())?;
        for place in [self, &other] {
            for folder in place.folders() {
                let depth = if place.root.as_deref() == Some(folder) { depth_in(&self.host, folder) } else { 0 };
                secrets.learn(env_files(folder, depth).iter().flat_map(|file| secrets_in(file, folder)));
            }
        }
        Ok(redactor.with_known(secrets.known()))
    }

    fn folders(&self) -> impl Iterator<Item = &Path> {
        let folder = self.folder.as_deref().filter(|_| self.folder != self.root);
        self.root.as_deref().into_iter().chain(folder)
    }

    /// The repository's list, and those that the folders have if they are projects outside git.
    fn lists(&self) -> Vec<PathBuf> {
        let in_git = self.root.as_deref().map(|root| worktrees::git_folder_of(root).join("carry"));
        let outside_git = self.folders().map(|folder| folder_store(&self.host, &resolved(folder)));
        in_git.into_iter().chain(outside_git).map(|store| Layout::new(store).secrets()).collect()
    }
}
