//! Starting an assistant.

/// Starts an assistant.
pub trait Launcher: Send + Sync {}
