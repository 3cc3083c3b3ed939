//! The commands: one file each, with its arguments, its help and its work.

mod activate;
pub(crate) mod compact_all;
mod decide;
mod doctor;
mod export;
mod forget;
mod handoff;
mod help;
pub(crate) mod hook;
mod import;
mod install;
mod list;
mod log;
mod manual;
mod mcp;
mod pick;
mod prompt;
mod pull;
mod push;
mod recall;
pub(crate) mod resume;
pub(crate) mod rules;
mod run;
mod scan;
mod scrub;
mod show;
mod status;
mod subject;
pub(crate) mod to;
mod watch;
mod why;

use std::path::PathBuf;

use carry_providers::Registry;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};

use crate::Cli;
use crate::context::Context;
use crate::error::{CliError, Result};

/// Hand an AI coding session over to a fresh one, in the same assistant or another
#[derive(Parser)]
#[command(name = "carry", bin_name = "carry", version, max_term_width = MAX_WIDTH, after_help = EXAMPLES)]
struct Arguments {
    /// Run as if started in this folder
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath, display_order = 100)]
    cwd: Option<PathBuf>,
    #[command(flatten)]
    pick: pick::Flags,
    #[command(subcommand)]
    command: Option<Command>,
}

/// The most columns that a line of the help takes.
const MAX_WIDTH: usize = 100;

const EXAMPLES: &str = "Examples:
  carry run claude codex   Work in Claude Code, and go on in Codex at a usage limit
  carry handoff            Write a handoff of this branch's newest session
  carry to codex           Go on with it in Codex
  carry                    Pick a session";

/// Each command's words are on its `Args`, and [`help`] has its group.
#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Handoff(handoff::Args),
    To(to::Args),
    Pick(pick::Args),
    CompactAll(compact_all::Args),
    #[command(visible_alias = "r")]
    Resume(resume::Args),
    Prompt(prompt::Args),
    #[command(visible_alias = "ls")]
    List(list::Args),
    Recall(recall::Args),
    Why(why::Args),
    Export(export::Args),
    Show(show::Args),
    Status(status::Args),
    Log(log::Args),
    Activate(activate::Args),
    Sync(activate::SyncArgs),
    Rules(rules::Args),
    Decide(decide::Args),
    Decisions(decide::ListArgs),
    Push(push::Args),
    Pull(pull::Args),
    Import(import::Args),
    Forget(forget::Args),
    Scrub(scrub::Args),
    Install(install::Args),
    Uninstall(install::UninstallArgs),
    Skip(hook::SkipArgs),
    Watch(watch::Args),
    Doctor(doctor::Args),
    Hook(hook::Args),
    Mcp(mcp::Args),
    Scan(scan::Args),
    Rebuild(scan::RebuildArgs),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

/// Every command and flag that is accepted.
pub(crate) fn interface(registry: &Registry) -> clap::Command {
    help::shorten(help::add_command(resume::add_shortcuts(Arguments::command(), registry, true)))
}

/// [`interface`] without its hidden commands, which completion scripts would offer all the same.
fn offered_interface(registry: &Registry) -> clap::Command {
    help::add_command(resume::add_shortcuts(Arguments::command(), registry, false))
}

/// The assistants whose names `interface` offers as commands.
fn shortcuts(interface: &clap::Command) -> impl Iterator<Item = &str> {
    let offered = interface.get_subcommands().filter(|command| !command.is_hide_set()).map(clap::Command::get_name);
    offered.filter(|name| *name != help::NAME && !Command::has_subcommand(name))
}

pub(crate) fn run(cli: Cli, matches: &ArgMatches) -> Result<()> {
    if let Some(result) = help::run_if_asked(|| interface(&cli.registry), matches) {
        return result;
    }
    if let Some(name) = matches.subcommand_name()
        && pick::Flags::from_arg_matches(matches)? != pick::Flags::default()
    {
        return Err(CliError::usage(format_args!("the options before `{name}` are the picker's"))
            .hint(format_args!("put them after it; `carry {name} --help` shows which it takes")));
    }
    if let Some((assistant, matches)) = matches.subcommand().filter(|(name, _)| !Command::has_subcommand(name)) {
        let context = Context::of_process(cli, matches.get_one("cwd").map(PathBuf::as_path))?;
        return resume::run_shortcut(&context, assistant, matches);
    }
    let arguments = Arguments::from_arg_matches(matches)?;
    let context = &Context::of_process(cli, arguments.cwd.as_deref())?;
    let Some(command) = arguments.command else { return arguments.pick.run(context) };
    match command {
        Command::Run(args) => args.run(context),
        Command::Handoff(args) => args.run(context),
        Command::CompactAll(args) => args.run(context),
        Command::To(args) => args.run(context),
        Command::Pick(args) => args.flags.run(context),
        Command::Resume(args) => args.run(context),
        Command::Prompt(args) => args.run(context),
        Command::List(args) => args.run(context),
        Command::Recall(args) => args.run(context),
        Command::Why(args) => args.run(context),
        Command::Export(args) => args.run(context),
        Command::Install(args) => args.run(context),
        Command::Uninstall(args) => args.run(context),
        Command::Skip(args) => args.run(context),
        Command::Watch(args) => args.run(context),
        Command::Doctor(args) => args.run(context),
        Command::Hook(args) => args.run(context),
        Command::Mcp(args) => args.run(context),
        Command::Show(args) => args.run(context),
        Command::Status(args) => args.run(context),
        Command::Log(args) => args.run(context),
        Command::Activate(args) => args.run(context),
        Command::Sync(args) => args.run(context),
        Command::Rules(args) => args.run(context),
        Command::Decide(args) => args.run(context),
        Command::Decisions(args) => args.run(context),
        Command::Push(args) => args.run(context),
        Command::Pull(args) => args.run(context),
        Command::Import(args) => args.run(context),
        Command::Forget(args) => args.run(context),
        Command::Scrub(args) => args.run(context),
        Command::Completions(args) => args.run(context),
        Command::Man(args) => args.run(context),
        Command::Scan(args) => args.run(context),
        Command::Rebuild(args) => args.run(context),
    }
}

/// For an argument that is no use when blank, as when a shell variable was not set.
pub(crate) fn some_words(text: &str) -> Result<String, &'static str> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned).ok_or("it is blank")
}
