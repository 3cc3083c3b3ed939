//! `carry pick`, which is also what `carry` alone does.

use std::io::{self, IsTerminal};

use super::{list, resume, to};
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::picker::{self, Action, Outcome};

/// Search the sessions while looking at their handoffs, then resume one or hand it over
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry\n  carry pick -s codex")]
pub(super) struct Args {
    #[command(flatten)]
    pub(super) flags: Flags,
}

#[derive(clap::Args, Default, PartialEq)]
pub(super) struct Flags {
    /// Pick among this assistant's sessions
    #[arg(short, long, value_name = "ASSISTANT")]
    source: Option<String>,
    /// Print a plain list, as without a terminal
    #[arg(long)]
    no_tui: bool,
    /// Rebuild the index first
    #[arg(long)]
    rebuild: bool,
}

impl Flags {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let has_screen = io::stdin().is_terminal() && io::stdout().is_terminal();
        if self.no_tui || !has_screen || context.host().var("TERM") == Some("dumb") {
            return list::Args::plain(self.source, self.rebuild).run(context);
        }
        let source = self.source.as_deref().map(|id| context.source(id)).transpose()?;
        let catalog = if self.rebuild { context.catalog()?.rebuilding() } else { context.catalog()? };
        context.warn_of_problems(&catalog);
        if catalog.sessions().is_empty() {
            return Err(CliError::failure("there is no session to pick: carry found none on this machine")
                .hint("carry reads the sessions that assistants save, so work in one first")
                .hint("`carry scan` shows where carry looked, and `carry --help` what it can do"));
        }
        let (found, action) = match picker::pick(context, catalog, source.map(|source| source.id()))? {
            Outcome::Chosen(found, action) => (found, action),
            Outcome::Left => return Ok(()),
            Outcome::Interrupted => return Err(CliError::interrupted()),
        };
        // An error may advise a flag, and the picker takes none.
        let id = found.session.id.clone();
        match action {
            Action::Resume => resume::native(context, &found)
                .map_err(|error| error.hint(format_args!("this choice as a command: carry resume {id}"))),
            Action::HandOver(provider) => to::start(context, provider.as_ref(), *found)
                .map_err(|error| error.hint(format_args!("this choice as a command: carry to {} {id}", provider.id()))),
        }
    }
}
