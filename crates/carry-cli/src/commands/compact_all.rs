//! `carry compact-all`

use std::time::Duration;

use carry_core::Update;
use carry_core::internal::counted;
use carry_providers::LookupError;

use super::handoff::{Shared, has_task};
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::{output, progress};

/// Write one handoff over this project's recent tasks, from every assistant
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry compact-all\n  carry compact-all --since 12h --stdout")]
pub(super) struct Args {
    /// How far back to look: a number and m, h, d or w, or `all`
    #[arg(long, value_name = "AGE", default_value = "7d", value_parser = age)]
    since: Duration,
    #[command(flatten)]
    shared: Shared,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let context = &self.shared.apply_to(context);
        let update = self.shared.update(context)?;
        let (catalog, engine) = (context.catalog()?, context.engine()?);
        context.warn_of_problems(&catalog);
        let sessions = catalog.recent(&engine, self.since);
        if sessions.is_empty() && !self.shared.has_words() {
            let newest = match context.session(&catalog, &engine, None) {
                Err(LookupError::NoSessions { .. }) if has_task(&engine) => {
                    return self.shared.finish(context, &engine, update);
                }
                found => found?.session.updated.ago(context.host().now()),
            };
            return Err(CliError::failure(format_args!(
                "this project has no session that recent; its last was {newest}"
            ))
            .hint("look further back, as with `--since 30d` or `--since all`"));
        }
        output::note(format_args!("Compacting {}.", counted(sessions.len(), "session")));
        let update = update.overview().earlier(catalog.sessions(), progress::of_earlier_sessions());
        self.shared.finish(context, &engine, sessions.into_iter().fold(update, Update::session))
    }
}

pub(super) fn age(text: &str) -> Result<Duration, &'static str> {
    const WRONG: &str = "give a number and a unit, such as 90m, 12h, 7d or 2w, or `all`";
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).ok_or(WRONG)?);
    let minutes: u64 = match unit.trim_start() {
        "all" if number.is_empty() => return Ok(Duration::MAX),
        "m" | "min" | "minute" | "minutes" => 1,
        "h" | "hour" | "hours" => 60,
        "d" | "day" | "days" => 24 * 60,
        "w" | "week" | "weeks" => 7 * 24 * 60,
        _ => return Err(WRONG),
    };
    Ok(Duration::from_secs(number.parse::<u64>().map_err(|_| WRONG)?.saturating_mul(minutes * 60)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_needs_a_whole_number_and_a_unit() {
        let hours = |text| age(text).ok().map(|age| age.as_secs() / 3600);
        assert_eq!(["120m", "12H", "2 days", "1w"].map(hours), [2, 12, 48, 168].map(Some));
        assert_eq!(["7", "d", "", "1.5d", "-1d", "3 months", "2all"].map(hours), [None; 7]);
        assert_eq!(age("all"), Ok(Duration::MAX));
    }
}
