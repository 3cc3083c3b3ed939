//! Builds the summarizer that the user chose, and runs it.

use std::time::Duration;

use carry_core::{Engine, Handoff, Summarizer};
use carry_summarize::Config;
use indicatif::ProgressBar;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::{output, runtime};

/// The id that switches off a summarizer that is set elsewhere.
const NONE: &str = "none";

/// The flag that chooses a summarizer.
#[derive(clap::Args, Default)]
pub(crate) struct Choice {
    /// Have a model write the goal and status, such as claude-cli or ollama; `none` overrides your settings
    #[arg(long, value_name = "ID", value_parser = crate::commands::some_words)]
    summarizer: Option<String>,
}

impl Choice {
    /// The summarizer of the flag or else the settings. Nothing is run or sent yet.
    ///
    /// An unknown one in the settings is only a warning, so that a hook still saves its handoff.
    pub(crate) fn resolve(&self, context: &Context) -> Result<Option<Box<dyn Summarizer>>> {
        let mut settings = context.settings()?.summarizer.clone();
        if let Some(id) = &self.summarizer {
            settings.choose(id);
        }
        let Some(id) = settings.id.filter(|id| id != NONE) else { return Ok(None) };
        let mut config = Config::new(id);
        config.model = settings.model;
        config.base_url = settings.base_url;
        config.key_env = settings.key_env;
        config.key_command = settings.key_command;
        config.context_tokens = settings.context_tokens;
        config.timeout = settings.timeout_seconds.map(Duration::from_secs);
        let host = context.host().clone().without_vars(context.registry().session_vars());
        match context.backends().summarizer(&config, &host) {
            Ok(summarizer) => Ok(Some(summarizer)),
            Err(unknown) if self.summarizer.is_some() => Err(CliError::usage(unknown)),
            Err(unknown) => {
                context.warn(unknown);
                Ok(None)
            }
        }
    }
}

/// Adds the summarizer's brief to a handoff that has been saved. Its failure is a warning, and Ctrl-C ends the command.
pub(crate) fn run(
    context: &Context,
    engine: &Engine,
    summarizer: Option<&dyn Summarizer>,
    handoff: Handoff,
) -> Result<Handoff> {
    let Some(summarizer) = summarizer else { return Ok(handoff) };
    let (runtime, path) = (runtime::start()?, handoff.path.clone());
    // It draws only on a terminal.
    let spinner = ProgressBar::new_spinner().with_message(format!("Summarizing with {}", summarizer.id()));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let summarized = runtime.block_on(async {
        // Dropping the summarizer's future ends its child processes.
        tokio::select! {
            biased;
            Ok(()) = runtime::interruption() => None,
            handoff = engine.summarize(summarizer, handoff) => Some(handoff),
        }
    });
    spinner.finish_and_clear();
    // A look-up of a host's name cannot be cancelled, and must not be waited for.
    runtime.shutdown_background();
    let Some(summarized) = summarized else {
        if !context.is_dry_run() {
            output::note(format_args!("Interrupted. The handoff is saved, without a summary: {}", path.display()));
        }
        return Err(CliError::interrupted());
    };
    Ok(context.heeding(engine, summarized)?)
}

/// Prints what [`run`] would send.
pub(crate) fn show_request(engine: &Engine, summarizer: Option<&dyn Summarizer>, handoff: &Handoff) -> Result<()> {
    let summarizer = summarizer.ok_or_else(|| {
        CliError::usage("no summarizer is chosen, so nothing is ever sent").hint("choose one with `--summarizer ID`")
    })?;
    match engine.summary_request(handoff)?.map(|request| summarizer.preview(&request)) {
        Some(Some(preview)) => return output::text(preview),
        Some(None) => output::note(format_args!("The summarizer {} has no request to show.", summarizer.id())),
        None => output::note("Nothing would be sent: there has been no turn since the last summary."),
    }
    Ok(())
}
