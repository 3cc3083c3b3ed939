//! Finds, reads, launches and hooks into AI coding assistants for carry.

mod builtin;
mod catalog;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod install;
mod jsonl;
mod opencode;
mod qwen;
mod registry;

pub use carry_core::Provider;

pub use crate::catalog::{Catalog, LookupError, Problem};
pub use crate::install::{FileOutcome, FileReport, Installer};
pub use crate::registry::Registry;
