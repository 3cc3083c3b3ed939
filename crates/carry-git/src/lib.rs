//! Git facts for carry's handoffs: [`GitRepository`] is the engine's [`Repository`](carry_core::Repository).
//!
//! ```
//! use carry_core::{Engine, Host, Options, Repository};
//! use carry_git::GitRepository;
//!
//! # let folder = tempfile::tempdir()?;
//! # gix::init(folder.path())?;
//! # let (home, cwd) = (folder.path(), folder.path());
//! let host = Host::new(home);
//! let repository = GitRepository::discover(cwd, &host)?.expect("the folder is in a work tree");
//! assert!(repository.state()?.uncommitted.is_empty());
//!
//! let engine = Engine::new(host, cwd, Some(Box::new(repository)), Options::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An ordinary repository is read without the git program. One with reftables or a sparse index needs `git` on the
//! host's `PATH`. Either way nothing is written, and no hook, filter or file system monitor is run.
//!
//! [`GitRemote`] is its [`Remote`](carry_core::Remote), for pushing and pulling. That one always runs `git`.
//!
//! In a colocated jj repository, the bookmark that the working copy belongs to counts as the checked-out branch.

mod blame;
mod commits;
mod config;
mod history;
mod jj;
mod open;
mod patch;
mod program;
mod reflog;
mod refs;
mod remote;
mod repository;
mod rewrites;
mod status;
mod tracking;
mod work_trees;

pub use crate::remote::GitRemote;
pub use crate::repository::GitRepository;

/// An error inside this crate. [`GitRepository`] adds the repository's path before it returns one.
type Failure = Box<dyn std::error::Error + Send + Sync>;

type Result<T, E = Failure> = std::result::Result<T, E>;
