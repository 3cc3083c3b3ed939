//! `carry status`

use std::borrow::Cow;

use carry_core::{Error, Handoff, Timestamp, Usage};
use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::settings::ModSettings;
use crate::wire::HandoffJson;
use crate::{limits, output, table};

/// Show how old this branch's handoff is, and how full its session's context was
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry status\n  carry status --line")]
pub(super) struct Args {
    /// Print one line, for a prompt or a status bar
    #[arg(long, conflicts_with = "json")]
    line: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct StatusJson<'a> {
    root: Cow<'a, str>,
    branch: Option<&'a str>,
    line: &'a str,
    handoff: Option<HandoffJson<'a>>,
    context: Option<FillJson>,
    r#mod: &'a ModSettings,
}

#[derive(Clone, Copy, Serialize)]
struct FillJson {
    tokens: u64,
    window: Option<u64>,
    percent: Option<u64>,
}

impl From<Usage> for FillJson {
    fn from(Usage { tokens, window, .. }: Usage) -> Self {
        Self { tokens, window, percent: window.and_then(|window| tokens.saturating_mul(100).checked_div(window)) }
    }
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (catalog, engine) = (context.catalog()?, context.engine()?);
        let handoff = match context.heeding(&engine, engine.handoff(None, catalog.sessions())) {
            Err(Error::NoHandoff { .. }) => None,
            handoff => Some(handoff?),
        };
        let (branch, now) = (engine.branch()?, context.host().now());
        let line = line(branch.as_deref(), handoff.as_ref(), now);
        let fill = handoff.as_ref().and_then(|handoff| handoff.usage).map(FillJson::from);
        if self.line {
            return output::text(line);
        } else if self.json {
            return output::json(&StatusJson {
                root: engine.root().to_string_lossy(),
                branch: branch.as_deref(),
                line: &line,
                handoff: handoff.as_ref().map(|handoff| HandoffJson::from(handoff).without_markdown()),
                context: fill,
                r#mod: &context.settings()?.r#mod,
            });
        }
        let mut rows = vec![("Project", Some(engine.root().display().to_string())), ("Branch", branch)];
        match handoff {
            None => rows.push(("Handoff", Some("none yet; `carry handoff` makes one".to_owned()))),
            Some(handoff) => rows.extend([
                ("Handoff", Some(handoff.path.display().to_string())),
                ("Task", Some(handoff.description)),
                ("Teammates", Some(handoff.teammates.join(", ")).filter(|names| !names.is_empty())),
                ("Updated", Some(format!("{} ({})", handoff.updated.ago(now), handoff.updated.minute()))),
                ("Session", handoff.session.map(|session| format!("{}:{}", session.source, session.id))),
                ("Stopped", handoff.rate_limited.then(|| "by a rate limit".to_owned())),
                ("Limit", handoff.limit_resets.map(|resets| limits::reset(resets, now))),
                ("Context", fill.map(describe_fill)),
                ("Stale", Some(handoff.stale.unwrap_or_else(|| "no".to_owned()))),
            ]),
        }
        let rows: Vec<_> = rows.into_iter().filter_map(|(name, value)| Some([name.into(), value?.into()])).collect();
        output::text(table::render(&rows, None))
    }
}

fn line(branch: Option<&str>, handoff: Option<&Handoff>, now: Timestamp) -> String {
    let age = handoff.map(|handoff| handoff.updated.ago(now));
    let stale = handoff.and_then(|handoff| handoff.stale.as_ref()).map(|_| "stale");
    let limit = limits::holding(handoff.and_then(|handoff| handoff.limit_resets), now);
    let title = if handoff.is_some() { "Handoff" } else { "No handoff" };
    [Some(title), branch, age.as_deref(), stale, limit.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn describe_fill(fill: FillJson) -> String {
    match fill.window.zip(fill.percent) {
        Some((window, percent)) => format!("{percent}% full ({} of {window} tokens)", fill.tokens),
        None => format!("{} tokens", fill.tokens),
    }
}
