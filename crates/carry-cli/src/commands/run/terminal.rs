//! Puts the terminal back after a client that had no chance to.

use std::io::{self, IsTerminal, Write};

/// Turns off what clients turn on. Each sequence does nothing where its mode is off, or is unknown to the terminal.
const PLAIN_MODES: &str = concat!(
    // Synchronized output, the reporting of the mouse, the focus and the theme, and bracketed paste.
    "\x1b[?2026l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2031l\x1b[?2004l",
    // Extended keys, which each of the two screens has of its own. Leaving the alternate screen moves the cursor to
    // where it was last saved, so it is saved first in case that screen is not in use.
    "\x1b[<u\x1b7\x1b[?1049l\x1b[<u\x1b[>4;0m",
    // The scrolling region, colours, wrapping, the cursor's shape and visibility, and whatever stands below it.
    "\x1b7\x1b[r\x1b8\x1b[0m\x1b[?7h\x1b[0 q\x1b[?25h\r\n\x1b[J",
);

/// How the terminal treated input before a client started.
pub(super) struct Modes {
    #[cfg(unix)]
    saved: Option<rustix::termios::Termios>,
}

impl Modes {
    pub(super) fn save() -> Self {
        Self {
            #[cfg(unix)]
            saved: rustix::termios::tcgetattr(io::stdin()).ok(),
        }
    }

    /// Input that the client has not read is dropped, since it was not meant for the next.
    pub(super) fn restore(&self) {
        if io::stdout().is_terminal() {
            _ = io::stdout().write_all(PLAIN_MODES.as_bytes()).and_then(|()| io::stdout().flush());
        }
        #[cfg(unix)]
        if let Some(saved) = &self.saved {
            _ = rustix::termios::tcsetattr(io::stdin(), rustix::termios::OptionalActions::Flush, saved);
        }
        #[cfg(windows)]
        let _ = crossterm::terminal::disable_raw_mode();
    }
}

/// Whether Ctrl-C would send a signal now. If not, one that comes was sent to carry on purpose.
pub(super) fn keys_send_signals() -> bool {
    #[cfg(unix)]
    return rustix::termios::tcgetattr(io::stdin())
        .is_ok_and(|now| now.local_modes.contains(rustix::termios::LocalModes::ISIG));
    #[cfg(not(unix))]
    return true;
}

/// Puts carry's own `text` in place of the line that the cursor is on.
pub(super) fn rewrite_line(text: &str) {
    _ = write!(io::stderr(), "\r{text}\x1b[K");
}
