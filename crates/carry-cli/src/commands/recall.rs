//! `carry recall`

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use carry_core::{Hit, Query, Recall, SessionKey, Timestamp};
use clap::ValueHint;
use serde::Serialize;

use super::compact_all::age;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;
use crate::wire::KeyJson;

/// Search this project's sessions, edits and tool output included
#[derive(clap::Args)]
#[command(after_help = "Examples:
  carry recall refund rounding
  carry recall --session 3f2a --turn 12
  carry recall --file src/cart.py --since 2w
  carry recall --all ECONNREFUSED")]
pub(super) struct Args {
    /// Words that must all be in one message, edit or output, in any case
    #[arg(required_unless_present_any = ["turn", "file", "since"])]
    pub(super) words: Vec<String>,
    /// Only this session: an id, the start of one, or a session file
    #[arg(long, value_name = "SESSION", value_hint = ValueHint::FilePath)]
    pub(super) session: Option<String>,
    /// Only this turn of the session [default session: the newest]; with no words, print all of it
    #[arg(long, value_name = "N")]
    pub(super) turn: Option<NonZeroUsize>,
    /// Only turns that read or changed this file or folder; with no words, list their requests
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub(super) file: Option<PathBuf>,
    /// Only from then on: a number and m, h, d or w, a date such as 2026-12-25, or `all`
    #[arg(long, value_name = "WHEN")]
    pub(super) since: Option<String>,
    /// Search every project
    #[arg(long, conflicts_with_all = ["session", "turn", "file"])]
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
    /// A session, its author if that is a teammate, and the turn as Markdown.
    Turn(SessionKey, Option<String>, String),
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match (self.answer(context)?, self.json) {
            (Answer::Passages(recall), true) => output::json(&RecallJson::from(&recall)),
            (Answer::Passages(recall), false) if recall.hits.is_empty() => {
                let wider = if self.all { "" } else { ", or `--all` for every project" };
                match self.is_narrowed() {
                    true => output::note("Nothing matches in the turns that `--file` or `--since` leaves."),
                    false => output::note(format_args!("Nothing matches. Try fewer or shorter words{wider}.")),
                }
                Ok(())
            }
            (Answer::Passages(recall), false) => output::text(recall),
            (Answer::Turn(session, teammate, markdown), true) => {
                output::json(&TurnJson { session: KeyJson::from(&session), teammate, turn: self.turn, markdown })
            }
            (Answer::Turn(.., markdown), false) => output::text(markdown),
        }
    }

    pub(super) fn is_narrowed(&self) -> bool {
        self.file.is_some() || self.since.is_some()
    }

    pub(super) fn answer(&self, context: &Context) -> Result<Answer> {
        let (words, turn) = (self.words.join(" "), self.turn.map(usize::from));
        let catalog = context.catalog()?;
        if let Some(turn) = turn.filter(|_| words.trim().is_empty() && !self.is_narrowed()) {
            return context.with_past_session(&catalog, self.session.as_deref(), |past| {
                Ok(Answer::Turn(past.session().key(), past.teammate(), past.turn(turn)?))
            });
        }
        let lists_turns = words.trim().is_empty() && self.is_narrowed();
        let mut query = if lists_turns { Query::turns() } else { Query::new(&words).map_err(CliError::usage)? };
        if let Some(file) = &self.file {
            query.file = Some(context.engine()?.path_from_root(file)?);
        }
        if let Some(since) = &self.since {
            query.since = Some(moment(since, context.host().now()).ok_or_else(|| CliError::usage(WRONG_MOMENT))?);
        }
        query.turn = turn;
        query.limit = self.limit.map_or(query.limit, usize::from);
        let recall = if self.session.is_some() || turn.is_some() {
            context.with_past_session(&catalog, self.session.as_deref(), |past| Ok(query.run(&[past])))?
        } else {
            context.warn_of_problems(&catalog);
            context.with_past_sessions(&catalog, self.all, |sessions| query.run(&sessions))?
        };
        for problem in &recall.problems {
            context.warn(problem);
        }
        Ok(Answer::Passages(recall))
    }
}

const WRONG_MOMENT: &str =
    "`since` takes a number and a unit, such as 90m, 12h, 7d or 2w, a date such as 2026-12-25, or `all`";

/// The time that an age, a date or a full time stands for. A date begins in UTC, as those that are printed do.
fn moment(text: &str, now: Timestamp) -> Option<Timestamp> {
    let text = text.trim();
    let ago = |age: Duration| Timestamp::from_millis(now.millis() - i64::try_from(age.as_millis()).unwrap_or(i64::MAX));
    Timestamp::parse(text)
        .or_else(|| Timestamp::parse(&format!("{text}T00:00:00Z")))
        .or_else(|| age(text).ok().map(ago))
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
    teammate: Option<&'a str>,
    call: Option<&'a str>,
    excerpt: &'a str,
}

#[derive(Serialize)]
struct TurnJson<'a> {
    session: KeyJson<'a>,
    teammate: Option<String>,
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
            teammate: hit.teammate.as_deref(),
            call: hit.call.as_deref(),
            excerpt: &hit.excerpt,
        };
        Self { hits: recall.hits.iter().map(hit).collect(), more: recall.more, unsearched: recall.unsearched }
    }
}
