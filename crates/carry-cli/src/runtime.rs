//! Asynchronous I/O, for the few commands that need it.

use tokio::runtime::{self, Runtime};

use crate::error::{CliError, Result};

/// A runtime on this thread.
pub(crate) fn start() -> Result<Runtime> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| CliError::failure(format_args!("cannot start the runtime for I/O: {error}")))
}

/// Waits until the process is asked to end.
#[cfg(unix)]
pub(crate) async fn interruption() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
pub(crate) async fn interruption() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
