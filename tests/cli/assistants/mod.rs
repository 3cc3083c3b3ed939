//! What is particular to the assistants that are built on the kit's `Store`, the editors among them.

mod hooks;
#[cfg(unix)]
mod launches;
mod stores;
