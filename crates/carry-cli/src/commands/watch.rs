//! `carry watch`

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{io, thread};

use carry_core::{Redactor, Timestamp};
use carry_providers::{WatchEvent, Watcher};
use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::output;
use crate::wire::KeyJson;

/// Keep the handoff current without hooks: save idle sessions and follow checkouts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carry watch --idle 30")]
pub(super) struct Args {
    /// Save a session once it has been idle this long [default: the idle_seconds setting]
    #[arg(long, value_name = "SECONDS")]
    idle: Option<u32>,
    /// Print each event as a line of JSON
    #[arg(long)]
    json: bool,
    /// End when stdin does, for a program that runs the watcher
    #[arg(long)]
    exit_with_stdin: bool,
}

#[derive(Serialize)]
struct EventJson<'a> {
    event: &'static str,
    time: Timestamp,
    branch: Option<&'a str>,
    path: Option<String>,
    sessions: Vec<KeyJson<'a>>,
    message: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let idle = self.idle.unwrap_or(context.settings()?.idle_seconds);
        let mut watcher = Watcher::new(context.cwd(), Duration::from_secs(idle.into()), context)?;
        let (stop, stopped) = mpsc::channel();
        if self.exit_with_stdin {
            signal_after(&stop, || io::copy(&mut io::stdin(), &mut io::sink()).is_ok());
        }
        #[cfg(unix)]
        signal_after(&stop, || crate::runtime::start().is_ok_and(|runtime| runtime.block_on(reader_leaves()).is_ok()));
        if !self.json {
            output::note(format_args!("Saving sessions once they are idle for {idle} s. Ctrl-C stops."));
        }
        loop {
            let now = context.host().now();
            for event in watcher.poll(now, context) {
                self.print(&EventJson::new(&event, &watcher, now))?;
            }
            if stopped.recv_timeout(Watcher::INTERVAL) != Err(RecvTimeoutError::Timeout) {
                return Ok(());
            }
        }
    }

    fn print(&self, event: &EventJson) -> Result<()> {
        if self.json {
            return output::json_line(event);
        }
        if let Some(message) = &event.message {
            output::note(format_args!("warning: {message}"));
            return Ok(());
        }
        let (branch, path) = (event.branch.unwrap_or("no branch"), event.path.as_deref().unwrap_or("no handoff yet"));
        output::text(format_args!("{}  {:9}  {branch}  {path}", event.time.minute(), event.event))
    }
}

impl<'a> EventJson<'a> {
    fn new(event: &'a WatchEvent, watcher: &'a Watcher, time: Timestamp) -> Self {
        let path = watcher.path().map(|path| path.display().to_string());
        let plain = |event| Self { event, time, branch: watcher.branch(), path, sessions: Vec::new(), message: None };
        match event {
            WatchEvent::Ready { .. } => plain("ready"),
            WatchEvent::Checkout { .. } => plain("checkout"),
            WatchEvent::Refreshed { sessions, .. } => {
                let sessions = sessions.iter().map(KeyJson::from).collect();
                Self { sessions, ..plain("refreshed") }
            }
            WatchEvent::Warning { message, .. } => {
                Self { message: Some(Redactor::new().redact(message).into_string()), ..plain("warning") }
            }
            _ => plain("other"),
        }
    }
}

/// Signals `stop` if `wait`, which blocks, comes back true.
fn signal_after(stop: &Sender<()>, wait: fn() -> bool) {
    let stop = stop.clone();
    thread::spawn(move || wait() && stop.send(()).is_ok());
}

/// A quiet watcher never writes, so it would not learn of a closed pipe from that. Fails where stdout is a file.
#[cfg(unix)]
async fn reader_leaves() -> io::Result<()> {
    use std::os::fd::AsFd;

    use tokio::io::Interest;
    use tokio::net::unix::pipe;

    // Unchecked, so that stdout stays blocking and may be a socket, as Node gives its children.
    let stdout = pipe::Sender::from_owned_fd_unchecked(io::stdout().as_fd().try_clone_to_owned()?)?;
    while !stdout.ready(Interest::WRITABLE).await?.is_write_closed() {
        // This forgets that it is writable, so the next wait lasts until something changes.
        let _ = stdout.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
    }
    Ok(())
}
