//! The assistants that ship with carry, a folder or a file each.

mod builtin;
mod claude;
pub(crate) mod clipboard;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod genai;
mod opencode;
mod qwen;

use crate::registry::Registry;

impl Registry {
    /// Every assistant that ships with carry.
    pub fn builtin() -> Self {
        Self::default()
            .with(claude::PROVIDER)
            .with(codex::PROVIDER)
            .with(gemini::PROVIDER)
            .with(copilot::PROVIDER)
            .with(opencode::PROVIDER)
            .with(qwen::PROVIDER)
            .with(cursor::Cursor)
            .with(clipboard::Clipboard)
    }
}
