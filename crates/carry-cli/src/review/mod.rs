//! The checklist of `carry rules review`.

mod state;
#[cfg(test)]
mod tests;
mod view;

use std::io::{self, IsTerminal};

use carry_core::Engine;
use crossterm::event::{self, Event};

use self::state::{Checklist, Ending, Verdict};
use crate::commands::rules::rows;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;
use crate::screen::Screen;

/// Lets the user go through the rules. Nothing changes until they save.
pub(crate) fn run(context: &Context, engine: &Engine) -> Result<()> {
    let unusable =
        |error: CliError| error.hint("`carry rules` lists the rules; `carry rules keep` and `drop` change them");
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(unusable(CliError::usage("a review needs a terminal")));
    }
    let rules = context.heeding(engine, engine.rules())?;
    if rules.is_empty() {
        return output::text("There are no rules to review.");
    }
    let mut list = Checklist::new(rules);
    let ending = ask(context, engine, &mut list)
        .map_err(|error| unusable(CliError::failure(format_args!("the terminal cannot be used: {error}"))))?;
    if ending == Ending::Quit || !list.has_changes() {
        return output::text("Nothing was changed.");
    }
    for (verdict, done) in
        [(Verdict::Drop, "Dropped"), (Verdict::Keep, "Kept"), (Verdict::KeepEverywhere, "Kept for all projects")]
    {
        // Keeping a rule replaces those that it contradicts, which may have been marked too.
        let left = engine.rules()?;
        let mut ids = list.changed_to(verdict);
        ids.retain(|id| left.iter().any(|rule| rule.id == *id));
        let changed = match verdict {
            _ if ids.is_empty() => continue,
            Verdict::Drop => engine.drop_rules(&ids),
            _ => engine.keep_rules(&ids, verdict == Verdict::KeepEverywhere),
        };
        output::text(format_args!("{done}:\n{}", rows(&context.heeding(engine, changed)?, context.host().now())))?;
    }
    Ok(())
}

fn ask(context: &Context, engine: &Engine, list: &mut Checklist) -> io::Result<Ending> {
    let mut screen = Screen::open()?;
    loop {
        // A turn that cannot be read is shown like one that is gone.
        let source = engine.rule_source(list.selected()).ok().flatten();
        screen.draw(|frame| view::draw(frame, list, source.as_ref(), context.host().now()))?;
        if let Event::Key(key) = event::read()?
            && !key.is_release()
            && let Some(ending) = list.press(key)
        {
            return Ok(ending);
        }
    }
}
