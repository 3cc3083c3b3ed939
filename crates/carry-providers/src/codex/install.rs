//! Hooks carry into Codex.

pub(super) struct Hooks;

impl carry_core::integration::Integration for Hooks {}
