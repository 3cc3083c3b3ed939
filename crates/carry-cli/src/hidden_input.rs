//! Reads a secret from the terminal without showing it.

use std::io::{self, Write};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::terminal;

use crate::error::{CliError, Result};

/// The lines of a paste follow one another within this time. They must not be left for the shell to run.
const PASTE_GAP: Duration = Duration::from_millis(100);

/// What is typed or pasted after `prompt`, up to the Enter key.
pub(crate) fn read(prompt: &str) -> Result<String> {
    let failure = |error| CliError::failure(format_args!("cannot read from the terminal: {error}"));
    terminal::enable_raw_mode().map_err(failure)?;
    let text = write!(io::stderr(), "{prompt}").and_then(|()| read_keys(event::read, || event::poll(PASTE_GAP)));
    _ = terminal::disable_raw_mode();
    _ = writeln!(io::stderr());
    text.map_err(failure)?.ok_or_else(CliError::interrupted)
}

/// The text of the events that `next` gives, or `None` if the user gives up. `has_more` says whether one is waiting.
fn read_keys(
    next: impl Fn() -> io::Result<Event>,
    has_more: impl Fn() -> io::Result<bool>,
) -> io::Result<Option<String>> {
    let mut text = String::new();
    // Enter ends the text only if no key follows at once.
    let mut has_ended = false;
    while !has_ended || has_more()? {
        let Event::Key(KeyEvent { code, modifiers, kind: KeyEventKind::Press, .. }) = next()? else { continue };
        // Windows reports a sign that is typed with AltGr as one with both Ctrl and Alt.
        let is_control = modifiers.contains(KeyModifiers::CONTROL) && !modifiers.contains(KeyModifiers::ALT);
        has_ended = matches!((code, is_control), (KeyCode::Char('j'), true) | (KeyCode::Enter, _));
        match (code, is_control) {
            _ if has_ended => text.push('\n'),
            (KeyCode::Char('c'), true) | (KeyCode::Esc, _) => return Ok(None),
            (KeyCode::Char('d'), true) => return Ok(Some(text)),
            (KeyCode::Char('u'), true) => text.clear(),
            (KeyCode::Char('h'), true) | (KeyCode::Backspace, _) => _ = text.pop(),
            (KeyCode::Char(letter), false) => text.push(letter),
            (KeyCode::Tab, _) => text.push('\t'),
            _ => {}
        }
    }
    Ok(Some(text))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::VecDeque;

    use super::*;

    /// What is read from keys that all wait at once. `^` holds Ctrl down for the next.
    fn read_typed(keys: &str) -> Option<String> {
        let (mut events, mut modifiers) = (VecDeque::new(), KeyModifiers::NONE);
        for key in keys.chars() {
            let code = if key == '\r' { KeyCode::Enter } else { KeyCode::Char(key) };
            events.extend((key != '^').then_some(Event::Key(KeyEvent::new(code, modifiers))));
            modifiers = if key == '^' { KeyModifiers::CONTROL } else { KeyModifiers::NONE };
        }
        let events = RefCell::new(events);
        read_keys(|| Ok(events.borrow_mut().pop_front().unwrap()), || Ok(!events.borrow().is_empty())).unwrap()
    }

    #[test]
    fn a_line_can_be_corrected_and_a_paste_is_read_to_its_end() {
        assert_eq!(read_typed("oops^ucarq^hp\r").as_deref(), Some("carp\n"));
        assert_eq!(read_typed("carp\rpike^j").as_deref(), Some("carp\npike\n"));
        assert_eq!(read_typed("carp^c"), None);
    }
}
