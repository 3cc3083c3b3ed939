//! Reads recorded and made-up sessions through the public API, a module for each assistant.

mod claude;
mod codex;
mod contract;
mod copilot;
mod damage;
mod edit_texts;
mod gemini;
mod hooks;
mod install;
mod limits;
mod lookout;
mod moves;
mod opencode;
mod qwen;
mod readers;
mod recordings;
mod support;
mod typed;
mod usage_limits;
