//! What an installation found on this machine, and the one thing to try next.

use carry_core::internal::{counted, session_of_branch};
use carry_core::{Found, Provider};
use carry_providers::is_installed;

use super::AssistantJson;
use crate::context::Context;
use crate::error::Result;
use crate::table;

const TITLE_WIDTH: usize = 50;

pub(super) struct Findings<'a> {
    /// Those that carry was installed in, and those that have sessions.
    assistants: Vec<Assistant<'a>>,
    /// The session that a handoff of this branch would be about.
    current: Option<Current>,
    /// Whether the working folder is in a repository, or has had sessions.
    is_project: bool,
}

struct Assistant<'a> {
    provider: &'a dyn Provider,
    here: usize,
    elsewhere: usize,
    /// Whether its program is on PATH.
    can_start: bool,
    /// `None` if carry was not installed in it just now.
    report: Option<&'a AssistantJson<'a>>,
}

struct Current {
    found: Found,
    /// Whether it is too old for a hook to deliver all of its handoff.
    is_stale: bool,
}

impl Assistant<'_> {
    /// Whether its new sessions get the handoff unasked, once any step that is left to the user is done.
    fn is_automatic(&self) -> bool {
        self.report.is_some_and(|report| !report.only_on_request)
    }

    fn trust_step(&self) -> Option<&str> {
        self.report?.trust_step.as_deref()
    }

    fn is_ready(&self) -> bool {
        self.is_automatic() && self.trust_step().is_none()
    }
}

impl<'a> Findings<'a> {
    /// Lists the sessions, and writes nothing.
    pub(super) fn gather(context: &'a Context, reports: &'a [AssistantJson<'a>]) -> Result<Self> {
        let reading = context.dry_run_if(true);
        let (catalog, engine) = (reading.catalog()?, reading.engine()?);
        reading.warn_of_problems(&catalog);
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            catalog.sessions().iter().partition(|found| engine.owns(&found.session));
        let mut assistants = Vec::new();
        for provider in context.registry().providers().iter().map(|provider| &**provider) {
            let count = |sessions: &[&Found]| sessions.iter().filter(|it| it.session.source == provider.id()).count();
            let (here, elsewhere) = (count(&here), count(&elsewhere));
            let report = reports.iter().find(|report| report.id == provider.id());
            if report.is_some() || here + elsewhere > 0 {
                let (report, can_start) =
                    (report.filter(|it| it.error.is_none()), is_installed(context.host(), provider));
                assistants.push(Assistant { provider, here, elsewhere, can_start, report });
            }
        }
        let stale_seconds = u64::from(reading.settings()?.stale_days) * 24 * 60 * 60;
        let current = session_of_branch(&engine, &here)?.map(|found| Current {
            is_stale: context.host().now().since(found.session.updated).as_secs() > stale_seconds,
            found: found.clone(),
        });
        Ok(Self { assistants, current, is_project: !here.is_empty() || engine.branch()?.is_some() })
    }

    /// How many sessions there are, in all and of each assistant.
    pub(super) fn sessions(&self) -> String {
        let total = |count: fn(&Assistant) -> usize| self.assistants.iter().map(count).sum::<usize>();
        let (here, elsewhere) = (total(|one| one.here), total(|one| one.elsewhere));
        let sessions = counted(here + elsewhere, "session");
        let heading = match (here, elsewhere) {
            (0, 0) => "carry found no sessions yet.".to_owned(),
            (0, _) if !self.is_project => format!("carry found {sessions}. This folder is not a project."),
            (0, _) => format!("carry found {sessions}, and none in this project."),
            (_, 0) => format!("carry found {sessions} in this project, and none elsewhere."),
            _ => format!("carry found {sessions}: {here} in this project and {elsewhere} elsewhere."),
        };
        let rows = self.assistants.iter().map(|one| {
            let counts = match (one.here, one.elsewhere) {
                (0, 0) => "no sessions".to_owned(),
                (0, elsewhere) => format!("{elsewhere} elsewhere"),
                (here, 0) => format!("{here} here"),
                (here, elsewhere) => format!("{here} here, {elsewhere} elsewhere"),
            };
            let note = if one.can_start { "" } else { " (not on PATH)" };
            [format!("  {}", one.provider.label()).into(), format!("{counts}{note}").into()]
        });
        format!("{heading}\n{}", table::render(&Vec::from_iter(rows), None))
    }

    /// In which assistants new sessions now start with the handoff, if in any.
    pub(super) fn effect(&self) -> Option<String> {
        let labels = |is_ready: bool| {
            let automatic = self.assistants.iter().filter(|one| one.is_automatic() && one.is_ready() == is_ready);
            listed(&Vec::from_iter(automatic.map(|one| one.provider.label())))
        };
        let effect = "start with a handoff of the project's work";
        match (labels(true), labels(false)) {
            (None, None) => None,
            (Some(ready), None) => Some(format!("New sessions in {ready} now {effect}.")),
            (None, Some(waiting)) => Some(format!("After the \"to do\" above, new sessions in {waiting} {effect}.")),
            (Some(ready), Some(waiting)) => Some(format!(
                "New sessions in {ready} now {effect}.\nThose in {waiting} will after the \"to do\" above."
            )),
        }
    }

    /// The one thing that best shows this user what carry does.
    pub(super) fn next_step(&self) -> String {
        // Those whose hooks already run come first.
        let mut startable = Vec::from_iter(self.assistants.iter().filter(|one| one.can_start && one.report.is_some()));
        startable.sort_by_key(|one| !one.is_ready());
        let waiting = startable.iter().copied().chain(&self.assistants).find_map(Assistant::trust_step);
        if let Some(step) = waiting.filter(|_| !self.assistants.iter().any(Assistant::is_ready)) {
            return format!("Next: {step}");
        }
        if let Some(current) = &self.current {
            return current.next_step(&startable);
        }
        if self.assistants.iter().any(|one| one.here + one.elsewhere > 0) {
            return command("choose a session, see its handoff, and go on with it", "carry");
        }
        let opening = if self.is_project { "work" } else { "change to a project's folder, work" };
        let relay = startable.iter().filter(|one| one.provider.launcher().is_some_and(|it| it.tells_of_limits()));
        if let [first, second, ..] = Vec::from_iter(relay.map(|one| one.provider))[..] {
            let aim = format!("{opening} in {}, and have {} take over at a limit", first.label(), second.label());
            return command(&aim, &format!("carry run {} {}", first.id(), second.id()));
        }
        let assistant = startable.first().copied().or(self.assistants.iter().find(|one| one.report.is_some()));
        let label = assistant.map_or("an assistant", |one| one.provider.label());
        command(&format!("{opening} in {label} as usual, and then read the handoff"), "carry handoff --stdout")
    }
}

impl Current {
    fn next_step(&self, startable: &[&Assistant]) -> String {
        let session = &self.found.session;
        let title = table::clip(session.name().unwrap_or(session.short_id()), TITLE_WIDTH);
        let other = startable.iter().find(|one| one.provider.id() != session.source);
        match (other, startable.first()) {
            (None, Some(own)) if own.is_ready() && !self.is_stale => format!(
                "Next: start {} here and ask \"Where were we?\". It will know of \"{title}\".",
                own.provider.label()
            ),
            (Some(to), _) | (None, Some(to)) => command(
                &format!("go on with \"{title}\" in a fresh {} session", to.provider.label()),
                &format!("carry to {}", to.provider.id()),
            ),
            (None, None) => command(&format!("read the handoff of \"{title}\""), "carry handoff --stdout"),
        }
    }
}

/// A step whose command has a line to itself, to be copied.
pub(super) fn command(aim: &str, command: &str) -> String {
    format!("Next, {aim}:\n  {command}")
}

/// `A`, `A and B`, or `A, B and C`.
fn listed(names: &[&str]) -> Option<String> {
    Some(match names.split_last()? {
        (last, []) => (*last).to_owned(),
        (last, others) => format!("{} and {last}", others.join(", ")),
    })
}
