//! Starts OpenCode.

pub(super) struct Launch;

impl carry_core::launch::Launcher for Launch {}
