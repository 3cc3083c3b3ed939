//! Hooks carry into OpenCode.

pub(super) struct Hooks;

impl carry_core::integration::Integration for Hooks {}
