//! Finds, reads, launches and hooks into AI coding assistants for carry.

mod builtin;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod jsonl;
mod opencode;
mod qwen;
mod registry;

pub use carry_core::Provider;

pub use crate::registry::Registry;
