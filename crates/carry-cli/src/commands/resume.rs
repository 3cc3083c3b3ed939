//! `carry resume` and `carry <assistant> [N]`

use std::num::NonZeroUsize;

use carry_core::internal::counted;
use carry_core::{Found, Session};
use carry_providers::{LaunchError, Registry};
use clap::{ArgMatches, FromArgMatches};

use super::{help, to};
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::launch::LaunchArgs;

/// Reopen a session in its own assistant, with all its history
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry resume 3f2a9c\n  carry resume 3f2a9c --in codex")]
pub(super) struct Args {
    /// An id, or the start of one
    session: String,
    /// Start a fresh session in this assistant instead, as `carry to` does
    #[arg(short = 'i', long = "in", value_name = "ASSISTANT")]
    assistant: Option<String>,
    /// Ask nothing. This command never does; the flag is for scripts that pass it
    #[arg(long)]
    no_tui: bool,
    #[command(flatten)]
    launch: LaunchArgs,
}

/// The arguments after an assistant's name.
#[derive(clap::Args)]
struct NthArgs {
    /// Which session, counting from the newest in any project [default: this branch's, else the newest]
    #[arg(value_name = "N", value_parser = position)]
    number: Option<NonZeroUsize>,
    #[command(flatten)]
    launch: LaunchArgs,
}

fn position(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "give a number from 1 up; `carry resume ID` takes an id, and a prompt goes after `--`")
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        if let Some(assistant) = self.assistant {
            return to::Args::new(assistant, self.session, self.launch).run(context);
        }
        let catalog = context.dry_run_if(self.launch.dry_run).catalog()?;
        let found = catalog.find(&self.session, context.cwd()).inspect_err(|_| context.warn_of_problems(&catalog))?;
        reopen(context, &found, &self.launch)
    }
}

/// Reopens a session where it began.
pub(crate) fn native(context: &Context, found: &Found) -> Result<()> {
    reopen(context, found, &LaunchArgs::default())
}

fn reopen(context: &Context, found: &Found, launch: &LaunchArgs) -> Result<()> {
    let (session, cwd) = (&found.session, launch.folder(context, &found.session));
    let args = launch.arguments(context, &*found.provider)?;
    let invocation = context.registry().resume(context.host(), found, &cwd, &args).map_err(|error| {
        let here = if matches!(error, LaunchError::FolderGone { .. }) { " --here" } else { "" };
        let other_way = format!("`carry to ASSISTANT {}{here}` goes on from a handoff instead", session.short_id());
        CliError::from(error).hint(other_way)
    })?;
    launch.run(context, &invocation)
}

/// Adds a command for each assistant, unless its name is a command's. One that could only refuse is hidden, or
/// left out unless `with_hidden`.
pub(super) fn add_shortcuts(interface: clap::Command, registry: &Registry, with_hidden: bool) -> clap::Command {
    let providers = registry.providers().iter().filter(|provider| provider.launcher().is_some());
    providers.fold(interface, |interface, provider| {
        let (id, label) = (provider.id(), provider.label());
        let reopens = provider.source().is_some() && provider.launcher().is_some_and(|it| it.may_resume());
        if id == help::NAME || interface.find_subcommand(id).is_some() || !(reopens || with_hidden) {
            return interface;
        }
        let shortcut = <NthArgs as clap::Args>::augment_args(clap::Command::new(id.to_owned()).hide(!reopens));
        let example = format!("Examples:\n  carry {id}\n  carry {id} 3");
        interface.subcommand(
            shortcut.about(format!("Reopen this branch's {label} session, or the Nth newest")).after_help(example),
        )
    })
}

/// Runs the command that [`add_shortcuts`] added for `assistant`.
pub(super) fn run_shortcut(context: &Context, assistant: &str, matches: &ArgMatches) -> Result<()> {
    let NthArgs { number, launch } = NthArgs::from_arg_matches(matches)?;
    let label = context.source(assistant)?.label();
    let catalog = context.dry_run_if(launch.dry_run).catalog()?;
    context.warn_of_problems(&catalog);
    let is_its = |session: &Session| session.source == assistant;
    if number.is_none()
        && let Ok(found) = catalog.current_among(&context.engine()?, is_its)
        && is_its(&found.session)
    {
        return reopen(context, &found, &launch);
    }
    let number = number.unwrap_or(NonZeroUsize::MIN);
    let sessions: Vec<_> = catalog.sessions().iter().filter(|found| is_its(&found.session)).collect();
    match (sessions.get(number.get() - 1), sessions.len()) {
        (Some(found), _) => reopen(context, found, &launch),
        (None, 0) => Err(CliError::failure(format_args!("{label} has no session to reopen")).hint(format_args!(
            "`carry to {assistant}` starts one from a handoff; `carry scan` shows where carry looked"
        ))),
        (None, count) => {
            let count = counted(count, "session");
            Err(CliError::failure(format_args!("there is no session {number}: {label} has {count}"))
                .hint(format_args!("`carry list --source {assistant}` shows them, newest first")))
        }
    }
}
