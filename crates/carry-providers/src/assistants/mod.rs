//! The assistants that ship with carry, a folder or a file each.

mod antigravity;
mod builtin;
mod callers;
mod claude;
mod cline;
pub(crate) mod clipboard;
mod codex;
mod continue_dev;
mod copilot;
mod copilot_chat;
mod crush;
mod cursor;
mod droid;
mod gemini;
mod genai;
mod grok;
mod kilo;
mod kimi;
mod kiro;
mod opencode;
mod pi;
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
            .with(cursor::PROVIDER)
            .with(copilot_chat::PROVIDER)
            .with(antigravity::PROVIDER)
            .with(cline::PROVIDER)
            .with(continue_dev::PROVIDER)
            .with(crush::PROVIDER)
            .with(droid::PROVIDER)
            .with(grok::PROVIDER)
            .with(kilo::PROVIDER)
            .with(kimi::PROVIDER)
            .with(kiro::PROVIDER)
            .with(pi::PROVIDER)
            .with(clipboard::Clipboard)
    }
}
