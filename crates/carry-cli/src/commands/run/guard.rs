//! A second process that ends the client if carry is killed with no chance to do that itself.

use std::process::{Child, Command, Stdio};
use std::{env, io};

use carry_providers::end_client;

use crate::error::{CliError, Result};

/// It waits on a pipe of which carry has the other end, so it wakes when carry is gone. Dropping it calls it off.
pub(super) struct Guard(Child);

impl Guard {
    pub(super) fn post(client: u32) -> Result<Self> {
        let start = || {
            let mut command = waiting_command(&env::current_exe()?);
            command.args(["run", "--guard", &client.to_string()]);
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        };
        start().map(Self).map_err(|error| CliError::failure(format_args!("cannot watch over the client: {error}")))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A shell does the waiting, so that `killall carry` does not reach it. In its own group, no key reaches it either.
#[cfg(unix)]
fn waiting_command(carry: &std::path::Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"read -r _; exec "$PROGRAM" "$@""#, "sh"]).env("PROGRAM", carry).current_dir("/");
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

#[cfg(windows)]
fn waiting_command(carry: &std::path::Path) -> Command {
    const NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    let mut command = Command::new(carry);
    std::os::windows::process::CommandExt::creation_flags(&mut command, NEW_PROCESS_GROUP);
    command
}

/// The guard's own work.
pub(super) fn wait_and_end(client: u32) {
    _ = io::copy(&mut io::stdin(), &mut io::sink());
    end_client(client);
}
