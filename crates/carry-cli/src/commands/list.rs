//! `carry list`

use std::borrow::Cow;

use carry_core::Session;

use crate::context::Context;
use crate::error::Result;
use crate::wire::SessionJson;
use crate::{output, table};

const LIMIT: usize = 50;

/// List the sessions of every assistant and project, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry list --here\n  carry ls -s codex -n 5 --json")]
pub(super) struct Args {
    /// Only this assistant's
    #[arg(short, long, value_name = "ASSISTANT")]
    source: Option<String>,
    /// Only this project's, subfolders and worktrees included
    #[arg(long)]
    here: bool,
    /// At most this many; 0 is all
    #[arg(short = 'n', long, value_name = "N", default_value_t = LIMIT)]
    limit: usize,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// Print a JSON object a line
    #[arg(long, conflicts_with = "json")]
    jsonl: bool,
    /// Rebuild the index first
    #[arg(long)]
    rebuild: bool,
}

impl Default for Args {
    fn default() -> Self {
        Self { source: None, here: false, limit: LIMIT, json: false, jsonl: false, rebuild: false }
    }
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let source = self.source.as_deref().map(|id| context.provider(id)).transpose()?;
        let catalog = if self.rebuild { context.catalog()?.rebuilding() } else { context.catalog()? };
        let project = self.here.then(|| context.engine()).transpose()?;
        context.warn_of_problems(&catalog);
        let mut sessions: Vec<_> = (catalog.sessions().iter().map(|found| &found.session))
            .filter(|session| source.is_none_or(|source| session.source == source.id()))
            .filter(|session| project.as_ref().is_none_or(|project| project.owns(session)))
            .collect();
        let total = sessions.len();
        if self.limit > 0 {
            sessions.truncate(self.limit);
        }
        let wire = sessions.iter().map(|session| SessionJson::from(*session));
        if self.json {
            return output::json(&wire.collect::<Vec<_>>());
        } else if self.jsonl {
            return wire.into_iter().try_for_each(|session| output::json_line(&session));
        } else if sessions.is_empty() {
            output::note("No sessions found. `carry scan` shows where carry looked.");
            return Ok(());
        }
        let header = ["ID", "ASSISTANT", "UPDATED", "PROJECT", "BRANCH", "SUMMARY"].map(Cow::from);
        let rows: Vec<_> = [header].into_iter().chain(sessions.iter().map(|session| row(context, session))).collect();
        output::text(table::render(&rows, output::terminal_width()))?;
        if total > sessions.len() {
            output::note(format_args!("{} more; `-n 0` shows all", total - sessions.len()));
        }
        Ok(())
    }
}

pub(super) fn row<'a>(context: &Context, session: &'a Session) -> [Cow<'a, str>; 6] {
    [
        session.short_id().into(),
        session.source.as_str().into(),
        session.updated.ago(context.host().now()).into(),
        table::clip(&project_name(session), 20).into(),
        table::clip(session.branch.as_deref().unwrap_or_default(), 20).into(),
        session.name().unwrap_or_default().into(),
    ]
}

/// The last part of the session's folder, whichever system spelled it.
pub(crate) fn project_name(session: &Session) -> String {
    let folder = session.cwd.as_deref().map(|cwd| cwd.to_string_lossy()).unwrap_or_default();
    folder.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(&folder).to_owned()
}
