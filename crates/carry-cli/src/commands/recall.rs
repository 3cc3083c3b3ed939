//! `carry recall`

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use carry_core::{Found, Hit, Query, Recall, SessionKey, Timestamp};
use carry_providers::Catalog;
use clap::ValueHint;
use serde::Serialize;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;
use crate::wire::KeyJson;

/// Search this project's sessions, tool output included
#[derive(clap::Args)]
#[command(after_help = "Examples:
  carry recall refund rounding
  carry recall --session 3f2a --turn 12
  carry recall --all ECONNREFUSED")]
pub(super) struct Args {
    /// Words that must all be in one message or output, in any case
    #[arg(required_unless_present = "turn")]
    pub(super) words: Vec<String>,
    /// Only this session: an id, the start of one, or a session file
    #[arg(long, value_name = "SESSION", value_hint = ValueHint::FilePath)]
    pub(super) session: Option<String>,
    /// Only this turn of the session [default session: the newest]; with no words, print all of it
    #[arg(long, value_name = "N")]
    pub(super) turn: Option<NonZeroUsize>,
    /// Search every project
    #[arg(long, conflicts_with_all = ["session", "turn"])]
    pub(super) all: bool,
    /// At most this many excerpts [default: 8]
    #[arg(short = 'n', long, value_name = "N")]
    pub(super) limit: Option<NonZeroUsize>,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

pub(super) enum Answer {
    Passages(Recall),
    Turn(SessionKey, String),
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match (self.answer(context)?, self.json) {
            (Answer::Passages(recall), true) => output::json(&RecallJson::from(&recall)),
            (Answer::Passages(recall), false) if recall.hits.is_empty() => {
                let wider = if self.all { "" } else { ", or `--all` for every project" };
                output::note(format_args!("Nothing matches. Try fewer or shorter words{wider}."));
                Ok(())
            }
            (Answer::Passages(recall), false) => output::text(recall),
            (Answer::Turn(session, markdown), true) => {
                output::json(&TurnJson { session: KeyJson::from(&session), turn: self.turn, markdown })
            }
            (Answer::Turn(_, markdown), false) => output::text(markdown),
        }
    }

    pub(super) fn answer(&self, context: &Context) -> Result<Answer> {
        let (words, turn) = (self.words.join(" "), self.turn.map(usize::from));
        let catalog = context.catalog()?;
        if let Some(turn) = turn.filter(|_| words.trim().is_empty()) {
            return context.with_past_session(&catalog, self.session.as_deref(), |past| {
                Ok(Answer::Turn(past.session().key(), past.turn(turn)?))
            });
        }
        let mut query = Query::new(&words).map_err(CliError::usage)?;
        query.turn = turn;
        query.limit = self.limit.map_or(query.limit, usize::from);
        let recall = if self.session.is_some() || turn.is_some() {
            context.with_past_session(&catalog, self.session.as_deref(), |past| Ok(query.run(&[past])))?
        } else {
            context.warn_of_problems(&catalog);
            search_projects(context, &catalog, &query, self.all)?
        };
        for problem in &recall.problems {
            context.warn(problem);
        }
        Ok(Answer::Passages(recall))
    }
}

/// Each session is searched through its own project's engine, which knows what to mask there and what was forgotten.
fn search_projects(context: &Context, catalog: &Catalog, query: &Query, all: bool) -> Result<Recall> {
    let engine = context.engine()?;
    let mut others = Vec::new();
    let elsewhere = if all { catalog.elsewhere(&engine) } else { BTreeMap::new() };
    for (folder, sessions) in elsewhere {
        match context.at(folder).engine() {
            Ok(engine) => others.push((engine, sessions)),
            Err(error) => context.warn(format_args!("a project was not searched: {error}")),
        }
    }
    let is_own = |found: &&Found| engine.owns(&found.session) || (all && found.session.folders().next().is_none());
    let mut sessions = engine.past_sessions(catalog.sessions().iter().filter(is_own).cloned())?;
    for (engine, found) in &mut others {
        match engine.past_sessions(std::mem::take(found)) {
            Ok(past) => sessions.extend(past),
            Err(error) => context.warn(format_args!("a project was not searched: {error}")),
        }
    }
    Ok(query.run(&sessions))
}

#[derive(Serialize)]
struct RecallJson<'a> {
    hits: Vec<HitJson<'a>>,
    more: usize,
    unsearched: usize,
}

#[derive(Serialize)]
struct HitJson<'a> {
    session: KeyJson<'a>,
    cwd: Option<Cow<'a, str>>,
    turn: usize,
    time: Timestamp,
    voice: &'static str,
    call: Option<&'a str>,
    excerpt: &'a str,
}

#[derive(Serialize)]
struct TurnJson<'a> {
    session: KeyJson<'a>,
    turn: Option<NonZeroUsize>,
    markdown: String,
}

impl<'a> From<&'a Recall> for RecallJson<'a> {
    fn from(recall: &'a Recall) -> Self {
        let hit = |hit: &'a Hit| HitJson {
            session: KeyJson::from(&hit.session),
            cwd: hit.cwd.as_deref().map(|cwd| cwd.to_string_lossy()),
            turn: hit.turn,
            time: hit.time,
            voice: hit.voice.label(),
            call: hit.call.as_deref(),
            excerpt: &hit.excerpt,
        };
        Self { hits: recall.hits.iter().map(hit).collect(), more: recall.more, unsearched: recall.unsearched }
    }
}
