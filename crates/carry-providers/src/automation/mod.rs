//! What carry does without being asked each time: hooks and their worker, the watcher, and starting an assistant.

mod hooks;
mod launching;
mod watcher;

pub use self::hooks::Hooks;
pub use self::launching::{Invocation, LaunchError, is_installed, prompt_to_paste};
pub use self::watcher::{WatchEvent, Watcher};
