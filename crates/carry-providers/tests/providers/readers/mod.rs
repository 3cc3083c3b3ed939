//! Made-up sessions for the readers that are built on the kit's `Dialogue`, a module for each assistant.

mod antigravity;
mod cline;
mod continue_dev;
mod copilot_chat;
#[cfg(feature = "sqlite")]
mod crush;
mod cursor;
#[cfg(feature = "sqlite")]
mod cursor_database;
mod droid;
mod grok;
mod kimi;
mod kiro;
mod pi;

use serde_json::Value;

use crate::support::{print_events, read_bytes};

/// What follows a reply that is not its turn's answer.
const UNFINISHED: &str = "Stop(Unfinished)";
const OUT_OF_TOKENS: &str = r#"Stop(Error("The reply was cut off at the model's limit of output tokens."))"#;
const OUT_OF_STEPS: &str = r#"Stop(Error("The turn reached the client's limit of steps before the work was done."))"#;

/// What the provider `id` reads from a file of these records, a line for each event.
fn events(id: &str, records: impl IntoIterator<Item = Value>) -> Vec<String> {
    let file = String::from_iter(records.into_iter().map(|record| format!("{record}\n")));
    lines(&read_bytes(id, file))
}

fn lines(conversation: &carry_core::Conversation) -> Vec<String> {
    print_events(conversation).lines().map(|line| line.trim().to_owned()).collect()
}
