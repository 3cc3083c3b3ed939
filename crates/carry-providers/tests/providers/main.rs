//! Reads recorded and made-up sessions through the public API, a module for each assistant.

mod claude;
mod codex;
mod damage;
mod install;
mod support;
