//! The commands: one file each, with its arguments, its help and its work.

mod list;
mod scan;

use std::path::PathBuf;

use carry_providers::Registry;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};

use crate::Cli;
use crate::context::Context;
use crate::error::Result;

/// Hand an AI coding session over to a fresh one, in the same assistant or another
#[derive(Parser)]
#[command(name = "carry", bin_name = "carry", version, max_term_width = 100, after_help = EXAMPLES)]
struct Arguments {
    /// Run as if started in this folder
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath, display_order = 100)]
    cwd: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

const EXAMPLES: &str = "Examples:
  carry handoff    Write a handoff of this project's newest session
  carry to codex   Go on with it in Codex
  carry            Pick a session";

/// In the order of the help. Each command's words are on its `Args`.
#[derive(Subcommand)]
enum Command {
    #[command(visible_alias = "ls")]
    List(list::Args),
    Scan(scan::Args),
    Rebuild(scan::RebuildArgs),
}

/// Every command and flag, for parsing, completions and the manual.
pub(crate) fn interface(_registry: &Registry) -> clap::Command {
    Arguments::command()
}

pub(crate) fn run(cli: Cli, matches: &ArgMatches) -> Result<()> {
    let arguments = Arguments::from_arg_matches(matches)?;
    let context = &Context::of_process(cli, arguments.cwd.as_deref())?;
    let Some(command) = arguments.command else { return list::Args::default().run(context) };
    match command {
        Command::List(args) => args.run(context),
        Command::Scan(args) => args.run(context),
        Command::Rebuild(args) => args.run(context),
    }
}
