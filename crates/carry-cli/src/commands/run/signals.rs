//! The signals that ask carry to end while it runs a client or counts down.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, TERM_SIGNALS};

use crate::error::{CliError, Result};

/// How long [`Signals::wait`] takes.
const TICK: Duration = Duration::from_millis(100);

/// They are caught and not ignored, so a client still gets them as usual.
pub(super) struct Signals(Arc<AtomicUsize>);

#[derive(Clone, Copy)]
pub(super) struct Signal(i32);

impl Signals {
    pub(super) fn listen() -> Result<Self> {
        let last = Arc::new(AtomicUsize::new(0));
        #[cfg(unix)]
        let hang_up = [signal_hook::consts::SIGHUP];
        #[cfg(not(unix))]
        let hang_up = [];
        for &signal in TERM_SIGNALS.iter().chain(&hang_up) {
            signal_hook::flag::register_usize(signal, Arc::clone(&last), signal as usize).map_err(CliError::failure)?;
        }
        Ok(Self(last))
    }

    /// Waits for a moment, and gives the signal that has come since the last call.
    pub(super) fn wait(&self) -> Option<Signal> {
        thread::sleep(TICK);
        Some(Signal(self.0.swap(0, Ordering::SeqCst) as i32)).filter(|signal| signal.0 != 0)
    }
}

impl Signal {
    /// Whether a key can send it. The terminal then sends it to the client too.
    pub(super) fn has_key(self) -> bool {
        #[cfg(unix)]
        return matches!(self.0, SIGINT | signal_hook::consts::SIGQUIT);
        #[cfg(not(unix))]
        return self.0 == SIGINT;
    }

    /// What a shell reports for a command that it ended.
    pub(super) fn exit_code(self) -> u8 {
        128 + self.0 as u8
    }
}
