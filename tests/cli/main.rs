//! Tests of the `carry` program, run as users run it, each in a world of its own.

mod assistants;
mod choosing;
mod delivery;
mod failing_closed;
mod handoff;
mod harness;
mod history;
mod hook;
mod import;
mod install;
mod json;
mod launch;
mod launch_options;
mod limits;
mod list;
mod manual;
#[cfg(unix)]
mod masks;
mod mcp;
mod patterns;
mod processes;
mod pull_request;
mod readers;
mod readme;
mod recall;
mod record;
mod resume;
mod returning;
mod run;
mod saved;
mod settings;
#[cfg(unix)]
mod sharing;
mod summarize;
mod watch;
mod why;
