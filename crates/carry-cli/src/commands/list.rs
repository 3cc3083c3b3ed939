//! `carry list`

use std::borrow::Cow;
use std::collections::BTreeSet;

use carry_core::Session;

use crate::context::Context;
use crate::error::Result;
use crate::wire::SessionJson;
use crate::{limits, output, table};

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

impl Args {
    /// The list that stands in for the picker.
    pub(super) fn plain(source: Option<String>, rebuild: bool) -> Self {
        Self { source, here: false, limit: LIMIT, json: false, jsonl: false, rebuild }
    }

    pub(super) fn run(self, context: &Context) -> Result<()> {
        let source = self.source.as_deref().map(|id| context.source(id)).transpose()?;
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
        let wire = sessions.iter().map(|session| SessionJson::new(session, catalog.shown_branch(session)));
        if self.json {
            return output::json(&wire.collect::<Vec<_>>());
        } else if self.jsonl {
            for session in wire {
                output::json_line(&session)?;
            }
            return Ok(());
        } else if sessions.is_empty() {
            output::note("No sessions found. `carry scan` shows where carry looked.");
            return Ok(());
        }
        let header = ["ID", "ASSISTANT", "UPDATED", "PROJECT", "BRANCH", "SUMMARY"].map(Cow::from);
        let ids: BTreeSet<_> = catalog.sessions().iter().map(|found| found.session.id.as_str()).collect();
        let mut rows = vec![header];
        for &session in &sessions {
            let mut row = row(context, session, catalog.shown_branch(session).unwrap_or_default());
            row[0] = distinct_id(session, &ids).into();
            rows.push(row);
        }
        output::text(table::render(&rows, output::terminal_width()))?;
        if total > sessions.len() {
            output::note(format_args!("{} more; `-n 0` shows all", total - sessions.len()));
        }
        Ok(())
    }
}

/// The session's short id, lengthened until none of the other `ids` starts with it.
fn distinct_id<'a>(session: &'a Session, ids: &BTreeSet<&str>) -> &'a str {
    let id = session.id.as_str();
    let is_distinct =
        |start: &&str| ids.range(*start..).take_while(|other| other.starts_with(start)).all(|other| *other == id);
    (session.short_id().len()..id.len()).filter_map(|length| id.get(..length)).find(is_distinct).unwrap_or(id)
}

/// `branch` is the session's, redacted.
pub(super) fn row<'a>(context: &Context, session: &'a Session, branch: &str) -> [Cow<'a, str>; 6] {
    [
        session.short_id().into(),
        session.source.as_str().into(),
        session.updated.ago(context.host().now()).into(),
        table::clip(&table::project_name(session), 20).into(),
        table::clip_start(branch, 20).into(),
        limits::marked(session, session.name().unwrap_or_default(), context.host().now()).into(),
    ]
}
