//! The full-screen choice of a session, and of what to do with it.

mod preview;
mod state;
#[cfg(test)]
mod tests;
mod view;

use std::io;
use std::time::Duration;

use carry_core::Found;
use carry_providers::is_installed;
use crossterm::event::{self, Event};

use self::preview::Previews;
pub(crate) use self::state::{Action, Outcome};
use self::state::{Picker, Row};
use self::view::Look;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::screen::Screen;

/// How often to look for a preview that is being made.
const TICK: Duration = Duration::from_millis(30);

/// Lets the user choose among `sessions`, which are newest first. The terminal is as it was when this returns.
pub(crate) fn pick(context: &Context, sessions: &[Found], source: Option<&str>) -> Result<Outcome> {
    let engine = context.engine()?;
    let rows = sessions.iter().map(|found| Row::new(found.clone(), engine.owns(&found.session))).collect();
    let can_start = context.registry().providers().iter().filter(|one| is_installed(context.host(), one.as_ref()));
    let mut picker = Picker::new(rows, can_start.cloned().collect(), source);
    let look = Look { now: context.host().now(), color: context.host().var("NO_COLOR").is_none() };
    run(&mut picker, &mut Previews::start(context), look).map_err(|error| {
        CliError::failure(format_args!("the terminal cannot be used: {error}")).hint("`carry list` prints the sessions")
    })
}

fn run(picker: &mut Picker, previews: &mut Previews, look: Look) -> io::Result<Outcome> {
    let mut screen = Screen::open()?;
    loop {
        let preview = picker.selected().map(|row| previews.get(&row.found));
        screen.draw(|frame| view::draw(frame, picker, preview.flatten(), look))?;
        if matches!(preview, Some(None)) && !event::poll(TICK)? {
            continue;
        }
        if let Event::Key(key) = event::read()?
            && !key.is_release()
            && let Some(outcome) = picker.press(key)
        {
            return Ok(outcome);
        }
    }
}
