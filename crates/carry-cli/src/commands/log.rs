//! `carry log`

use std::borrow::Cow;

use carry_core::{SavedHandoff, Timestamp};
use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::output;

/// List the saved handoffs by branch, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carry log")]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct SavedJson<'a> {
    branch: Option<&'a str>,
    path: Cow<'a, str>,
    name: &'a str,
    updated: Timestamp,
    current: bool,
}

impl<'a> From<&'a SavedHandoff> for SavedJson<'a> {
    fn from(saved: &'a SavedHandoff) -> Self {
        let SavedHandoff { branch, path, name, updated, current, .. } = saved;
        Self { branch: branch.as_deref(), path: path.to_string_lossy(), name, updated: *updated, current: *current }
    }
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let engine = context.engine()?;
        let log = context.heeding(&engine, engine.log())?;
        if self.json {
            return output::json(&log.iter().map(SavedJson::from).collect::<Vec<_>>());
        } else if log.is_empty() {
            output::note("No handoff has been saved in this project. `carry handoff` makes one.");
            return Ok(());
        }
        let mut text = String::new();
        for branch in log.chunk_by(|a, b| a.branch == b.branch) {
            text += &format!("\n{}\n", branch[0].branch.as_deref().unwrap_or("(no branch)"));
            for saved in branch {
                let path = saved.path.strip_prefix(context.cwd()).unwrap_or(&saved.path).display();
                let (mark, age) = (if saved.current { '*' } else { ' ' }, saved.updated.ago(context.host().now()));
                text += &format!("{mark} {age:<9} {}\n  {:<9} {path}\n", saved.name, "");
            }
        }
        output::text(text.trim_start())
    }
}
