//! The full-screen choice of a session, and of what to do with it.

mod preview;
mod rows;
mod search;
mod state;
#[cfg(test)]
mod tests;
mod view;

use std::io;
use std::time::Duration;

use carry_core::{Engine, Found};
use carry_providers::{Catalog, is_installed};
use crossterm::event::{self, Event};

use self::preview::Previews;
use self::search::Searcher;
pub(crate) use self::state::{Action, Outcome};
use self::state::{Picker, Row};
use self::view::Look;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::screen::Screen;

/// How often to look for a preview that is being made, and for what a search has found.
const TICK: Duration = Duration::from_millis(30);

/// Lets the user choose among the catalog's sessions. The terminal is as it was when this returns.
pub(crate) fn pick(context: &Context, catalog: Catalog, source: Option<&str>) -> Result<Outcome> {
    let rows = rows_of(&catalog, &context.engine()?);
    let can_start = context.registry().providers().iter().filter(|one| is_installed(context.host(), one.as_ref()));
    let mut picker = Picker::new(rows, can_start.cloned().collect(), source);
    let look = Look { now: context.host().now(), color: context.host().var("NO_COLOR").is_none() };
    let searcher = Searcher::start(context, catalog, &picker);
    run(&mut picker, &mut Previews::start(context), &searcher, look).map_err(|error| {
        CliError::failure(format_args!("the terminal cannot be used: {error}")).hint("`carry list` prints the sessions")
    })
}

/// `engine` is the working folder's.
fn rows_of(catalog: &Catalog, engine: &Engine) -> Vec<Row> {
    let row = |found: &Found| {
        let branch = catalog.shown_branch(&found.session).unwrap_or_default();
        Row::new(found.clone(), engine.owns(&found.session), branch)
    };
    catalog.sessions().iter().map(row).collect()
}

fn run(picker: &mut Picker, previews: &mut Previews, searcher: &Searcher, look: Look) -> io::Result<Outcome> {
    let mut screen = Screen::open()?;
    loop {
        searcher.serve(picker);
        previews.serve(picker);
        let preview = picker.selected().and_then(|row| previews.get(&row.found));
        screen.draw(|frame| view::draw(frame, picker, preview, look))?;
        if (picker.is_searching || previews.is_busy()) && !event::poll(TICK)? {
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
