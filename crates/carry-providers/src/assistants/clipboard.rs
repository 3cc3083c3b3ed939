//! The clipboard, as a target: for a chat in a browser or an editor.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use carry_core::launch::{Launch, Launcher, Request};
use carry_core::{Error, Host, Provider, Result};

use crate::kit::launch::ArgumentError;

pub(crate) struct Clipboard;

impl Provider for Clipboard {
    fn id(&self) -> &str {
        "clipboard"
    }

    fn label(&self) -> &str {
        "Clipboard"
    }

    fn launcher(&self) -> Option<&dyn Launcher> {
        Some(self)
    }
}

impl Launcher for Clipboard {
    fn programs(&self) -> &[&str] {
        &[]
    }

    fn start(&self, request: &Request) -> Result<Launch> {
        if !request.args.is_empty() {
            return Err(ArgumentError::NoProgram { target: "the clipboard" }.into());
        }
        Ok(Launch::new().clipboard(request.handover.prompt_inline()))
    }
}

/// A program that copies its input. On X11 and Wayland it stays behind to serve the text, which carry itself could not.
struct Tool {
    name: &'static str,
    args: &'static [&'static str],
    /// The variable that names the display that it copies to. With none, that is this machine's own.
    display: Option<&'static str>,
    utf16: bool,
}

const TOOLS: [Tool; 5] = [
    Tool { name: "pbcopy", args: &[], display: None, utf16: false },
    // Windows, and WSL. It reads any other encoding as the console's code page.
    Tool { name: "clip.exe", args: &[], display: None, utf16: true },
    Tool { name: "wl-copy", args: &["--type", "text/plain"], display: Some("WAYLAND_DISPLAY"), utf16: false },
    Tool { name: "xclip", args: &["-selection", "clipboard"], display: Some("DISPLAY"), utf16: false },
    Tool { name: "xsel", args: &["--clipboard", "--input"], display: Some("DISPLAY"), utf16: false },
];

/// Puts `text` on the user's clipboard through the system's own program for that.
///
/// `false` where no program reaches the user's clipboard, as over SSH. A caller that has a terminal can then ask that
/// to copy, with OSC 52.
pub fn copy_to_clipboard(host: &Host, text: &str) -> Result<bool> {
    let is_remote = host.var("SSH_CONNECTION").or(host.var("SSH_TTY")).is_some();
    let mut outcome = Ok(false);
    for tool in TOOLS.iter().filter(|tool| tool.display.map_or(!is_remote, |display| host.var(display).is_some())) {
        let Some(program) = host.find_program(tool.name) else { continue };
        match tool.copy(&program, host, text) {
            Ok(()) => return Ok(true),
            Err(error) => outcome = Err(Error::io(program)(error)),
        }
    }
    outcome
}

impl Tool {
    fn copy(&self, program: &Path, host: &Host, text: &str) -> io::Result<()> {
        let bytes = if self.utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { Vec::from(text) };
        let mut command = Command::new(program);
        // pbcopy decodes by the locale.
        command.args(self.args).env_clear().envs(host.vars()).env("LC_ALL", "en_US.UTF-8");
        // The part that stays behind must not hold carry's output open.
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let written = child.stdin.take().map_or(Ok(()), |mut input| input.write_all(&bytes));
        match child.wait()? {
            status if status.success() => written,
            status => Err(io::Error::other(format!("failed with {status}"))),
        }
    }
}
