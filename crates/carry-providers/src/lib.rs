//! Finds, reads, launches and hooks into AI coding assistants for carry.

mod builtin;
mod catalog;
mod claude;
mod clipboard;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod genai;
mod health;
mod hooks;
mod install;
mod jsonl;
mod launching;
mod opencode;
mod qwen;
mod registry;
#[cfg(feature = "sqlite")]
mod sqlite;
mod watcher;

pub use carry_core::Provider;

pub use crate::catalog::{Catalog, LookupError, Problem};
pub use crate::clipboard::copy_to_clipboard;
pub use crate::health::Health;
pub use crate::hooks::{HookServices, Hooks};
pub use crate::install::{FileOutcome, FileReport, Installer};
pub use crate::launching::{Invocation, LaunchError, find_program, is_installed, prompt_to_paste};
pub use crate::registry::Registry;
pub use crate::watcher::{WatchEvent, Watcher};
