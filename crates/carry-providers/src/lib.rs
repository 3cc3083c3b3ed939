//! Finds, reads, launches and hooks into AI coding assistants for carry.
//!
//! A [`Registry`] holds the assistants, and a [`Catalog`] finds their sessions. [`Installer`] and [`Hooks`] make
//! handoffs automatic. To add an assistant, implement [`Provider`] with the help of the [`kit`], register it, and test
//! it with [`check_provider`].
//!
//! ```
//! use carry_core::{Host, Redactor};
//! use carry_providers::{Catalog, Registry};
//!
//! // A home folder with one session of Copilot CLI in it.
//! let home = tempfile::tempdir()?;
//! let folder = home.path().join(".copilot/session-state/3f2a");
//! std::fs::create_dir_all(&folder)?;
//! std::fs::write(folder.join("events.jsonl"), r#"{"type": "user.message", "data": {"content": "Add refunds."}}"#)?;
//!
//! let host = Host::new(home.path());
//! let catalog = Catalog::new(Registry::builtin(), host.clone());
//! let newest = &catalog.sessions()[0];
//! assert_eq!((newest.provider.label(), newest.session.name()), ("Copilot CLI", Some("Add refunds.")));
//!
//! let conversation = newest.read(&host)?.redact(&Redactor::new());
//! assert!(conversation.to_markdown().contains("Add refunds."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `sqlite`, on by default, reads the stores that are SQLite databases, and Copilot CLI's todo list.

mod assistants;
mod automation;
mod catalog;
mod contract;
mod install;
pub mod kit;
mod registry;

pub use carry_core::Provider;

pub use crate::assistants::clipboard::copy_to_clipboard;
pub use crate::automation::{
    Hooks, Invocation, LaunchError, LaunchOptions, Lookout, Resumed, Rota, Stopped, WatchEvent, Watcher, WorkTreeClaim,
    check_installed, end_client, is_installed, prompt_to_paste,
};
pub use crate::catalog::{Catalog, Health, Located, LookupError, Problem, Projects};
pub use crate::contract::{ContractError, check_provider};
pub use crate::install::{FileOutcome, FileReport, InstallError, Installation, Installer, setup_for};
pub use crate::registry::Registry;
