//! Hooks carry into Claude Code.

pub(super) struct Hooks;

impl carry_core::integration::Integration for Hooks {}
