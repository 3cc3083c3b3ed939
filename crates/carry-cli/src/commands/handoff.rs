//! `carry handoff`

use std::path::PathBuf;

use carry_core::internal::counted;
use carry_core::{Engine, Error, Found, Handoff, MIN_BUDGET, Update};
use carry_providers::LookupError;
use clap::ValueHint;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::project::Located;
use crate::wire::HandoffJson;
use crate::{input, output, progress, summarize};

/// Write a handoff of a session, and print its path
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  carry handoff
  carry handoff 3f2a --next "Write the refund tests"
  carry handoff --from-turn 12 --goal "Export invoices as CSV"
  carry handoff session.jsonl --stdout --budget 9500
  carry handoff --for pr | gh pr create --title "Add refunds" --body-file -"#)]
pub(super) struct Args {
    /// An id, the start of one, or a session file; several become one task [default: the one that `carry status` shows]
    #[arg(value_name = "SESSION", value_hint = ValueHint::FilePath)]
    sessions: Vec<String>,
    /// Say what the task is
    #[arg(long, value_name = "TEXT", value_parser = super::some_words)]
    goal: Option<String>,
    /// Say at which turn the session's present task began; `carry export` shows the numbers
    #[arg(long, value_name = "N", value_parser = turn)]
    from_turn: Option<usize>,
    /// Print a page about the whole branch for another reader, and write nothing
    #[arg(long = "for", value_name = "READER", conflicts_with_all = ["from_turn", "summarizer", "show_request", "json"])]
    reader: Option<Reader>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Reader {
    /// The reviewer of a pull request
    Pr,
}

/// What `handoff` and `compact-all` both take.
#[derive(clap::Args)]
pub(super) struct Shared {
    /// Print the handoff and write nothing
    #[arg(long)]
    stdout: bool,
    /// The most characters that the handoff may have
    #[arg(long, value_name = "N", value_parser = budget)]
    budget: Option<usize>,
    /// Set what the next session is to do
    #[arg(long, value_name = "TEXT", value_parser = super::some_words)]
    next: Option<String>,
    /// Add Markdown under the handoff's own headings; `-` is stdin
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    brief: Option<PathBuf>,
    #[command(flatten)]
    summarizer: summarize::Choice,
    /// Print exactly what the summarizer would be sent; send and write nothing
    #[arg(long, conflicts_with = "json")]
    show_request: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn budget(text: &str) -> Result<usize, String> {
    let budget = text.parse().ok().filter(|budget| *budget >= MIN_BUDGET);
    budget.ok_or_else(|| format!("give a whole number from {MIN_BUDGET} up"))
}

fn turn(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|turn| *turn > 0).ok_or("give a turn's number; the first is 1")
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        if let Some(Reader::Pr) = self.reader {
            return self.print_review(&context.dry_run_if(true));
        }
        let context = &self.shared.apply_to(context);
        let update = self.from_turn.into_iter().fold(self.shared.update(context)?, Update::from_turn);
        let update = self.goal.iter().fold(update, |update, goal| update.goal(goal));
        let (catalog, engine) = (context.catalog()?, context.engine()?);
        let (last, others) = self.sessions.split_last().unzip();
        let last = match context.session(&catalog, &engine, last.map(String::as_str)) {
            Err(LookupError::NoSessions { .. })
                if self.from_turn.is_none()
                    && (self.shared.has_words() || self.goal.is_some() || has_task(&engine)) =>
            {
                return self.shared.finish(context, &engine, update);
            }
            found => found?,
        };
        let others = others.unwrap_or_default().iter().map(|name| context.session(&catalog, &engine, Some(name)));
        let others = others.collect::<Result<Vec<_>, _>>()?;

        let is_implied = self.sessions.is_empty() && self.from_turn.is_none() && !catalog.is_calling(&last);
        let (Located { context, engine, found }, update) = match is_implied {
            true => (context.host_here(engine, last)?, update.of_branch(None)),
            false => (context.locate(engine, last)?, update),
        };
        let is_stranger = |other: &&Found| other.session.cwd.is_some() && !engine.owns(&other.session);
        if let Some(stranger) = others.iter().find(is_stranger) {
            let (one, other) = (stranger.session.short_id(), found.session.short_id());
            return Err(CliError::usage(format_args!("the sessions {one} and {other} are of different projects"))
                .hint("a handoff is about one project, so run carry once for each"));
        }
        let update = update.earlier(catalog.sessions(), progress::of_earlier_sessions());
        let update = if others.is_empty() { update } else { update.join() };
        let done =
            self.shared.finish(&context, &engine, others.into_iter().fold(update, Update::session).session(found));
        // Freeing a long session piece by piece takes time that the user need not wait for.
        drop(std::thread::Builder::new().spawn(move || drop(engine)));
        done
    }

    fn print_review(&self, context: &Context) -> Result<()> {
        let update = self.goal.iter().fold(self.shared.update(context)?, |update, goal| update.goal(goal));
        let (catalog, engine) = (context.catalog()?, context.engine()?);
        let (context, engine, update) = match &self.sessions[..] {
            [] => {
                context.warn_of_problems(&catalog);
                (context.clone(), engine, update)
            }
            [name] => {
                let found = context.session(&catalog, &engine, Some(name))?;
                let Located { context, engine, found } = context.locate(engine, found)?;
                (context, engine, update.session(found))
            }
            _ => {
                return Err(CliError::usage("`--for pr` takes one SESSION at most")
                    .hint("it covers all sessions of that one's branch"));
            }
        };
        let review = match context.heeding(&engine, engine.review(catalog.sessions(), update, self.shared.budget)) {
            Err(Error::NoHandoff { branch, .. }) => {
                return Err(CliError::failure(format_args!("no work on {branch} is recorded for a pull request"))
                    .hint(
                        "`carry list` shows this project's sessions, and `carry pull` fetches those of other clones",
                    ));
            }
            review => review?,
        };
        if review.masks > 0 {
            output::note(format_args!("Masked {} in the page.", counted(review.masks, "secret")));
        }
        output::text(&review.markdown)
    }
}

impl Shared {
    /// The context under these flags.
    pub(super) fn apply_to(&self, context: &Context) -> Context {
        context.dry_run_if(self.stdout || self.show_request).with_budget(self.budget)
    }

    /// Whether there is something to save even without a session.
    pub(super) fn has_words(&self) -> bool {
        self.next.is_some() || self.brief.is_some()
    }

    /// The update that the flags ask for, still without sessions.
    pub(super) fn update(&self, context: &Context) -> Result<Update> {
        let mut update = Update::new().keep_copy();
        if let Some(file) = &self.brief {
            update = update.brief(&input::read(context, file)?);
        }
        Ok(self.next.iter().fold(update, |update, next| update.next(next)))
    }

    /// Makes the handoff and prints it, or its path.
    pub(super) fn finish(&self, context: &Context, engine: &Engine, update: Update) -> Result<()> {
        let summarizer = self.summarizer.resolve(context)?;
        let handoff = context.heeding(engine, engine.update(update)).map_err(CliError::of_update)?;
        if self.show_request {
            return summarize::show_request(engine, summarizer.as_deref(), &handoff);
        }
        let handoff = summarize::run(context, engine, summarizer.as_deref(), handoff)?;
        tell_of_masks(&handoff);
        match (self.json, self.stdout) {
            (true, true) => output::json(&HandoffJson::from(&handoff).unsaved()),
            (true, false) => output::json(&HandoffJson::from(&handoff)),
            (false, true) => output::text(&handoff.markdown),
            (false, false) => output::text(handoff.path.display()),
        }
    }
}

/// Whether the checked-out branch has a task. One that was pulled or imported has no session here.
pub(super) fn has_task(engine: &Engine) -> bool {
    engine.handoff(None, &[]).is_ok_and(|handoff| !handoff.description.is_empty())
}

/// Says on stderr how many secrets are masked in the handoff, if any are.
pub(super) fn tell_of_masks(handoff: &Handoff) {
    if let masks @ 1.. = handoff.markdown.masks() {
        output::note(format_args!("Masked {} in the handoff.", counted(masks, "secret")));
    }
}
