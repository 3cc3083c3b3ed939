//! Tests of the `carry` program, run as users run it, each in a world of its own.

mod harness;
mod mcp;
mod recall;
mod settings;
mod summarize;
