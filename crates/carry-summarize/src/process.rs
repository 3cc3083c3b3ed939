//! Runs a child process that cannot outlive the wait for it.

use std::process::{Output, Stdio};
use std::time::Duration;

use carry_core::SummaryError;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use crate::text::seconds;

/// Feeds `input` to a command and collects its output. A timeout, or dropping the future, kills the process.
///
/// The process shares the terminal's process group, so it can ask for a password there.
pub(crate) async fn run(command: Command, name: &str, input: &str, limit: Duration) -> Result<Output, SummaryError> {
    finish(spawn(command, name)?, name, input, limit).await
}

/// Like [`run`], but kills whatever the process has started too. Clients from npm are wrappers around a second process.
pub(crate) async fn run_tree(
    #[cfg_attr(not(unix), expect(unused_mut))] mut command: Command,
    name: &str,
    input: &str,
    limit: Duration,
) -> Result<Output, SummaryError> {
    #[cfg(unix)]
    command.process_group(0);
    let child = spawn(command, name)?;
    let root = child.id();
    let mut waiting = std::pin::pin!(finish(child, name, input, limit));
    // Declared last, so it is dropped while the root still lives: Windows finds a tree only from its root.
    let mut tree = Tree { root };
    let output = waiting.as_mut().await?;
    tree.root = None;
    Ok(output)
}

fn spawn(mut command: Command, name: &str) -> Result<Child, SummaryError> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command.spawn().map_err(|error| SummaryError::new(format!("could not start {name}: {error}")))
}

async fn finish(mut child: Child, name: &str, input: &str, limit: Duration) -> Result<Output, SummaryError> {
    let stdin = child.stdin.take();
    let feed = async move {
        if let Some(mut stdin) = stdin {
            // A process that stops reading says why in its output and its status.
            let _ = stdin.write_all(input.as_bytes()).await;
        }
    };
    let both = async { tokio::join!(feed, child.wait_with_output()).1 };
    match tokio::time::timeout(limit, both).await {
        Ok(output) => output.map_err(|error| SummaryError::new(format!("could not read from {name}: {error}"))),
        Err(_) => Err(SummaryError::new(format!("{name} timed out after {}", seconds(limit)))),
    }
}

/// Kills a process and its descendants when dropped.
struct Tree {
    root: Option<u32>,
}

impl Drop for Tree {
    fn drop(&mut self) {
        let Some(root) = self.root else { return };
        let (program, arguments) = match cfg!(windows) {
            true => ("taskkill", vec!["/T".to_owned(), "/F".to_owned(), "/PID".to_owned(), root.to_string()]),
            false => ("/bin/sh", vec!["-c".to_owned(), format!("kill -s KILL -- -{root}")]),
        };
        // It fails only when they have all ended already.
        let _ = std::process::Command::new(program).args(arguments).stdin(Stdio::null()).output();
    }
}
