//! `carry why`

use std::num::NonZeroUsize;

use carry_core::{About, Commit, EarlierRequest, Edit, Reason, Timestamp, Why};
use clap::ValueHint;
use serde::Serialize;

use super::export::change_label;
use crate::context::Context;
use crate::error::Result;
use crate::output;
use crate::wire::KeyJson;

const TURNS: usize = 10;

/// Show the request, the edit and the reply behind a line, a file or a commit
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry why src/cart.py:42\n  carry why src/cart.py\n  carry why HEAD~2")]
pub(super) struct Args {
    /// A line as FILE:LINE, a file, or any git revision
    #[arg(value_name = "FILE[:LINE]|COMMIT", value_hint = ValueHint::FilePath)]
    pub(super) subject: String,
    /// At most this many turns [default: 10]
    #[arg(short = 'n', long, value_name = "N")]
    pub(super) limit: Option<NonZeroUsize>,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let why = self.answer(context)?;
        if self.json { output::json(&WhyJson::from(&why)) } else { output::text(why) }
    }

    pub(super) fn answer(&self, context: &Context) -> Result<Why> {
        let catalog = context.catalog()?;
        let why = context.engine()?.why(&self.subject, catalog.sessions(), self.limit.map_or(TURNS, usize::from))?;
        context.warn_of_problems(&catalog);
        for problem in &why.problems {
            context.warn(problem);
        }
        Ok(why)
    }
}

#[derive(Serialize)]
struct WhyJson<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    commit: Option<CommitJson<'a>>,
    turns: Vec<TurnJson<'a>>,
    more: usize,
}

#[derive(Serialize)]
struct CommitJson<'a> {
    id: &'a str,
    subject: &'a str,
    time: Timestamp,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TurnJson<'a> {
    session: KeyJson<'a>,
    turn: usize,
    time: Timestamp,
    teammate: Option<&'a str>,
    evidence: &'static str,
    requests: &'a [String],
    earlier_request: Option<RequestJson<'a>>,
    edits: Vec<EditJson<'a>>,
    more_edits: usize,
    reply: Option<&'a str>,
}

#[derive(Serialize)]
struct RequestJson<'a> {
    session: Option<KeyJson<'a>>,
    turn: Option<usize>,
    teammate: Option<&'a str>,
    text: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EditJson<'a> {
    path: &'a str,
    change: &'static str,
    moved_from: Option<&'a str>,
    tool: Option<&'a str>,
    confirmed: bool,
    diff: Option<&'a str>,
}

impl<'a> From<&'a Why> for WhyJson<'a> {
    fn from(why: &'a Why) -> Self {
        let (file, line) = match &why.about {
            About::Line(file, line) => (Some(file.as_str()), Some(*line)),
            About::File(file) => (Some(file.as_str()), None),
            _ => (None, None),
        };
        let commit =
            why.commit.as_ref().map(|Commit { id, subject, time, .. }| CommitJson { id, subject, time: *time });
        Self { file, line, commit, turns: why.reasons.iter().map(TurnJson::from).collect(), more: why.more }
    }
}

impl<'a> From<&'a Reason> for TurnJson<'a> {
    fn from(reason: &'a Reason) -> Self {
        let request = |request: &'a EarlierRequest| RequestJson {
            session: request.session.as_ref().map(KeyJson::from),
            turn: request.turn,
            teammate: request.teammate.as_deref(),
            text: &request.text,
        };
        let edit = |edit: &'a Edit| EditJson {
            path: &edit.path,
            change: change_label(edit.change),
            moved_from: edit.moved_from.as_deref(),
            tool: edit.tool.as_deref(),
            confirmed: edit.is_confirmed,
            diff: edit.diff.as_deref(),
        };
        Self {
            session: KeyJson::from(&reason.session),
            turn: reason.turn,
            time: reason.time,
            teammate: reason.teammate.as_deref(),
            evidence: reason.evidence.label(),
            requests: &reason.requests,
            earlier_request: reason.earlier_request.as_ref().map(request),
            edits: reason.edits.iter().map(edit).collect(),
            more_edits: reason.more_edits,
            reply: reason.reply.as_deref(),
        }
    }
}
