//! Runs a client on the user's terminal until it exits, a limit stops it, or carry is told to end.

use std::process::{Child, Command, ExitStatus};
use std::time::Instant;

use carry_core::Engine;
use carry_providers::{Lookout, Stopped, end_client};

use super::guard::Guard;
use super::signals::Signals;
use super::terminal::{self, Modes};
use crate::error::{CliError, Result};
use crate::launch::cannot_run;

/// How a client's run ended. None of its processes is left.
pub(super) enum Ending {
    /// carry is to exit with this code.
    Exited(u8),
    Limited(Box<Stopped>),
}

pub(super) fn supervise(
    mut command: Command,
    mut lookout: Lookout,
    engine: &Engine,
    signals: &Signals,
) -> Result<Ending> {
    let modes = Modes::save();
    let mut child = command.spawn().map_err(|error| cannot_run(&command, error))?;
    let ending =
        Guard::post(child.id()).and_then(|guard| Ok((watch(&mut child, &mut lookout, engine, signals)?, guard)));
    let is_running = child.try_wait().is_ok_and(|status| status.is_none());
    if is_running {
        end_client(child.id());
        _ = child.kill();
    }
    // A client that exits by itself has put the terminal back, unless a signal killed it.
    if is_running | child.wait().is_ok_and(|status| status.code().is_none()) {
        modes.restore();
    }
    ending.map(|(ending, _)| ending)
}

fn watch(child: &mut Child, lookout: &mut Lookout, engine: &Engine, signals: &Signals) -> Result<Ending> {
    let mut polled = Instant::now();
    loop {
        let signal = signals.wait().filter(|signal| !(signal.has_key() && terminal::keys_send_signals()));
        if let Some(signal) = signal {
            return Ok(Ending::Exited(signal.exit_code()));
        }
        let now = engine.host().now();
        if let Some(status) = child.try_wait().map_err(CliError::failure)? {
            let stopped = status.code().and_then(|code| lookout.after_exit(engine, child.id(), code, now));
            return Ok(stopped.map_or(Ending::Exited(exit_code(status)), |stopped| Ending::Limited(Box::new(stopped))));
        }
        #[cfg(unix)]
        follow_into_the_background(child);
        if polled.elapsed() >= Lookout::INTERVAL {
            polled = Instant::now();
            if let Some(stopped) = lookout.poll(engine, child.id(), now) {
                return Ok(Ending::Limited(Box::new(stopped)));
            }
        }
    }
}

/// At Ctrl-Z some clients stop only themselves, and the shell takes the terminal back only once carry has stopped too.
#[cfg(unix)]
fn follow_into_the_background(child: &Child) {
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_current_process_group, waitid};

    let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG;
    if waitid(WaitId::Pid(Pid::from_child(child)), options).is_ok_and(|stop| stop.is_some()) {
        _ = kill_current_process_group(Signal::TSTP);
    }
}

/// As a shell reports it. A code on Windows may be wider than one that carry can exit with.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(1)
}
