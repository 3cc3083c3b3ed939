//! `carry scan` and `carry rebuild`

use std::borrow::Cow;

use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::{output, table};

/// Count each assistant's sessions, and show where they were looked for
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carry scan")]
pub(super) struct Args {
    /// Rebuild the index first
    #[arg(long)]
    rebuild: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Rebuild the index of sessions, which is only a cache
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carry rebuild")]
pub(super) struct RebuildArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ScanJson<'a> {
    total: usize,
    assistants: Vec<AssistantJson<'a>>,
}

#[derive(Serialize)]
struct AssistantJson<'a> {
    id: &'a str,
    label: &'a str,
    sessions: usize,
    roots: Vec<String>,
    problems: Vec<String>,
}

impl RebuildArgs {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        Args { rebuild: true, json: self.json }.run(context)
    }
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let catalog = if self.rebuild { context.catalog()?.rebuilding() } else { context.catalog()? };
        let secrets = carry_core::Redactor::new();
        let assistants = context.registry().providers().iter().filter_map(|provider| {
            let problems = catalog.problems().iter().filter(|problem| problem.source == provider.id());
            Some(AssistantJson {
                id: provider.id(),
                label: provider.label(),
                sessions: catalog.sessions().iter().filter(|found| found.session.source == provider.id()).count(),
                roots: provider.source()?.roots(context.host()).iter().map(|root| root.display().to_string()).collect(),
                problems: problems.map(|problem| secrets.redact(&problem.error.to_string()).into_string()).collect(),
            })
        });
        let scan = ScanJson { total: catalog.sessions().len(), assistants: assistants.collect() };
        if self.json {
            return output::json(&scan);
        }
        context.warn_of_problems(&catalog);
        let mut rows = vec![["ASSISTANT", "SESSIONS", "LOOKED IN"].map(Cow::from)];
        for AssistantJson { id, sessions, roots, .. } in &scan.assistants {
            rows.push([(*id).into(), sessions.to_string().into(), roots.join(", ").into()]);
        }
        rows.push(["total".into(), scan.total.to_string().into(), "".into()]);
        output::text(table::render(&rows, None))
    }
}
