//! Tests of the `carry` program, run as users run it, each in a world of its own.

mod handoff;
mod harness;
mod hook;
mod install;
mod json;
mod launch;
mod list;
mod manual;
mod mcp;
mod memory;
mod patterns;
mod processes;
mod readme;
mod recall;
mod records;
mod resume;
mod settings;
mod summarize;
mod watch;
