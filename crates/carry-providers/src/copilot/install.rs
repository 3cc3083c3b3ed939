//! Hooks carry into Copilot CLI.

pub(super) struct Hooks;

impl carry_core::integration::Integration for Hooks {}
