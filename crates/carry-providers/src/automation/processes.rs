//! Finds and ends the processes that make up a client.

use std::thread;
use std::time::{Duration, Instant};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};

/// How long a client has to save its session and run its hooks, and then how long it may take to die.
const GRACE: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(5)];
const GLANCE: Duration = Duration::from_millis(50);

/// `None` on a system that does not list its processes.
fn look_at(processes: ProcessesToUpdate) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(processes, true, ProcessRefreshKind::nothing().without_tasks());
    Some(system)
}

fn is_alive(process: &&Process) -> bool {
    !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)
}

/// Whether there is a process with this id.
pub(crate) fn is_running(id: u32) -> bool {
    let pid = Pid::from_u32(id);
    look_at(ProcessesToUpdate::Some(&[pid])).is_some_and(|system| system.process(pid).filter(is_alive).is_some())
}

/// The process `client` and those below it that share its place at the terminal. Several clients are a chain of
/// launchers. What a client has detached, such as a server or carry's own worker, is not among them.
pub(crate) fn family(client: u32) -> Vec<u32> {
    let system = look_at(ProcessesToUpdate::All);
    system.iter().flat_map(|system| members(system, client)).map(|process| process.pid().as_u32()).collect()
}

fn members(system: &System, client: u32) -> impl Iterator<Item = &Process> {
    let parent = |pid: &Pid| system.process(*pid)?.parent();
    // A list of processes is not taken in one moment, so its parents can form a circle.
    let line =
        move |process: &Process| std::iter::successors(Some(process.pid()), parent).take(system.processes().len());
    let is_below = move |process: &&Process| line(process).any(|pid| pid.as_u32() == client);
    let below = system.processes().values().filter(is_alive).filter(is_below);
    below.filter(move |process| group_of(process.pid().as_u32()) == group_of(client))
}

#[cfg(unix)]
fn group_of(id: u32) -> Option<rustix::process::Pid> {
    rustix::process::getpgid(Some(rustix::process::Pid::from_raw(id.try_into().ok()?)?)).ok()
}

#[cfg(not(unix))]
fn group_of(_: u32) -> Option<u32> {
    None
}

/// Asks the client with this process id to end, kills what is left of it after ten seconds, and returns once it is gone.
pub fn end_client(client: u32) {
    let Some(system) = look_at(ProcessesToUpdate::All) else { return };
    let mut left = Vec::from_iter(members(&system, client));
    for (signal, grace) in [Signal::Term, Signal::Kill].into_iter().zip(GRACE) {
        // Windows has no way to ask.
        if left.iter().any(|process| process.kill_with(signal).is_none()) {
            continue;
        }
        let began = Instant::now();
        while !left.is_empty() && began.elapsed() < grace {
            thread::sleep(GLANCE);
            left.retain(|process| is_running(process.pid().as_u32()));
        }
    }
}
