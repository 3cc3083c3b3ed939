//! What carry does without being asked each time: hooks and their worker, the watcher, starting an assistant, and going
//! on in another at a limit.

mod hooks;
mod launching;
mod processes;
mod relay;
mod watcher;

pub use self::hooks::Hooks;
pub use self::launching::{
    Invocation, LaunchError, LaunchOptions, Resumed, check_installed, is_installed, prompt_to_paste,
};
pub use self::processes::end_client;
pub use self::relay::{Lookout, Rota, Stopped, WorkTreeClaim};
pub use self::watcher::{WatchEvent, Watcher};
