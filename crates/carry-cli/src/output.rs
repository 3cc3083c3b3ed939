//! All printing. Results go to stdout and the rest to stderr, and no text can act on the terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use carry_core::{Redactor, printable};
use serde::Serialize;

use crate::error::{CliError, Result};

/// Prints a result, ending it with one line feed. Session text must have been redacted; paths stay real.
pub(crate) fn text(text: impl Display) -> Result<()> {
    let text = text.to_string();
    let text = printable(&text);
    bytes(format!("{}\n", text.strip_suffix('\n').unwrap_or(&text)).as_bytes())
}

/// Prints a wire type as one indented JSON document.
pub(crate) fn json(value: &impl Serialize) -> Result<()> {
    json_text(serde_json::to_string_pretty(value))
}

/// Prints a wire type as one line of JSON.
pub(crate) fn json_line(value: &impl Serialize) -> Result<()> {
    json_text(serde_json::to_string(value))
}

/// JSON escapes only the first 32 control characters. The others that a terminal obeys are escaped here.
fn json_text(json: serde_json::Result<String>) -> Result<()> {
    let json = json.map_err(CliError::failure)?;
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c <= '~' || printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            safe.push(c);
        } else {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)));
        }
    }
    safe.push('\n');
    bytes(safe.as_bytes())
}

/// Prints carry's own bytes as they are. A closed pipe ends the command silently, with exit 0.
pub(crate) fn bytes(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => CliError::exit(0),
        _ => CliError::failure(format_args!("cannot write to stdout: {error}")),
    })
}

/// Tells the user something on stderr. Secrets are masked, since a message may quote what was read.
pub(crate) fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", Redactor::new().redact(&printable(&text.to_string())));
}

/// The columns of the terminal that stdout is, if it is one.
pub(crate) fn terminal_width() -> Option<usize> {
    let (columns, _) = io::stdout().is_terminal().then(crossterm::terminal::size)?.ok()?;
    (columns > 0).then_some(columns.into())
}

/// `A`, `A and B`, or `A, B and C`. `None` if there are no items.
pub(crate) fn joined_with_and(items: impl IntoIterator<Item = impl Into<String>>) -> Option<String> {
    let mut items = Vec::from_iter(items.into_iter().map(Into::into));
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) })
}
