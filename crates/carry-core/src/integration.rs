//! Hooking carry into an assistant.

/// Hooks carry into an assistant.
pub trait Integration: Send + Sync {}
