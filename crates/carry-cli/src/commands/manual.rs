//! `carry completions` and `carry man`, both made from the help.

use std::fs;
use std::path::PathBuf;

use carry_core::Error;
use clap::ValueHint;
use clap_complete::Shell;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  carry completions bash > ~/.local/share/bash-completion/completions/carry
  carry completions fish > ~/.config/fish/completions/carry.fish")]
pub(super) struct CompletionsArgs {
    /// The shell
    shell: Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry man | man -l -\n  carry man ~/.local/share/man/man1")]
pub(super) struct ManArgs {
    /// Write carry.1, carry-handoff.1 and the rest into this folder
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: Option<PathBuf>,
}

impl CompletionsArgs {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut script = Vec::new();
        let interface = super::help::with_topics(super::offered_interface(context.registry()));
        let mut interface = with_names(interface, context);
        clap_complete::generate(self.shell, &mut interface, "carry", &mut script);
        output::bytes(&script)
    }
}

/// Offers the names of assistants and summarizers. Parsing leaves those to the commands, whose errors say more.
fn with_names(command: clap::Command, context: &Context) -> clap::Command {
    let command = command.mut_args(|arg| {
        let names: Vec<_> = match arg.get_id().as_str() {
            "assistant" | "assistants" | "source" => {
                context.registry().providers().iter().map(|provider| provider.id().to_owned()).collect()
            }
            "summarizer" => context.backends().iter().map(|backend| backend.id.clone()).collect(),
            _ => return arg,
        };
        arg.value_parser(names)
    });
    command.mut_subcommands(|command| with_names(command, context))
}

impl ManArgs {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let interface = super::offered_interface(context.registry());
        if let Some(folder) = self.folder.map(|folder| context.cwd().join(folder)) {
            let written = fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(interface, &folder));
            return Ok(written.map_err(Error::io(folder))?);
        }
        let mut page = Vec::new();
        clap_mangen::Man::new(interface).render(&mut page).map_err(CliError::failure)?;
        output::bytes(&page)
    }
}
