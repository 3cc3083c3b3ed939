//! Hooks carry into Gemini CLI.

pub(super) struct Hooks;

impl carry_core::integration::Integration for Hooks {}
