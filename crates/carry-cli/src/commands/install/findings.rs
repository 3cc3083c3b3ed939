//! What an installation found on this machine, and the one thing to try next.

use carry_core::internal::{counted, has_expired, session_of_branch, skips_next_start};
use carry_core::{Engine, Found, Handoff, Provider, Update};
use carry_providers::is_installed;

use super::{AssistantJson, Delivery};
use crate::context::Context;
use crate::error::Result;
use crate::output::joined_with_and;
use crate::table;

const TITLE_WIDTH: usize = 50;

pub(super) struct Findings<'a> {
    context: &'a Context,
    /// It writes nothing.
    engine: Engine,
    /// Those that carry was installed in, and those that have sessions.
    assistants: Vec<Assistant<'a>>,
    /// The session that a handoff of this branch would be about.
    current: Option<Found>,
    /// Whether `carry skip` keeps the handoff from the project's next session.
    is_skipped: bool,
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

impl Assistant<'_> {
    fn gets_handoff_by(&self, delivery: Delivery) -> bool {
        self.report.is_some_and(|report| report.delivery == Some(delivery))
    }

    fn trust_step(&self) -> Option<&str> {
        self.report?.trust_step.as_deref()
    }

    /// Whether its hooks run, and so give a new session the handoff.
    fn is_ready(&self) -> bool {
        self.gets_handoff_by(Delivery::Hook) && self.trust_step().is_none()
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
        let current = session_of_branch(&engine, &here)?.cloned();
        let is_project = !here.is_empty() || engine.branch()?.is_some();
        Ok(Self { context, assistants, current, is_project, is_skipped: skips_next_start(&engine)?, engine })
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

    /// In which assistants new sessions now get the handoff, and how, if in any.
    pub(super) fn effect(&self) -> Option<String> {
        let labels = |is_meant: fn(&Assistant) -> bool| {
            joined_with_and(self.assistants.iter().filter(|one| is_meant(one)).map(|one| one.provider.label()))
        };
        let (ready, effect) = (labels(|one| one.is_ready()), "start with a handoff of the project's work");
        let mut lines = Vec::from_iter(ready.iter().map(|ready| format!("New sessions in {ready} now {effect}.")));
        if let Some(waiting) = labels(|one| one.gets_handoff_by(Delivery::Hook) && !one.is_ready()) {
            lines.push(match ready {
                Some(_) => format!("Those in {waiting} will after the \"to do\" above."),
                None => format!("After the \"to do\" above, new sessions in {waiting} {effect}."),
            });
        }
        if let Some(asking) = labels(|one| one.gets_handoff_by(Delivery::Rules)) {
            lines.push(format!(
                "In {asking}, a rules file asks the model to fetch the handoff. It may not always do so."
            ));
        }
        if self.is_skipped && !lines.is_empty() {
            lines.push("This project's next session gets none, because of `carry skip`.".to_owned());
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// The one thing that best shows this user what carry does.
    pub(super) fn next_step(&self) -> String {
        let command = |aim: &str, arguments: &str| command(self.context, aim, arguments);
        let mut startable = Vec::from_iter(self.assistants.iter().filter(|one| one.can_start && one.report.is_some()));
        let waiting = startable.iter().copied().chain(&self.assistants).find_map(Assistant::trust_step);
        if let Some(step) = waiting.filter(|_| !self.assistants.iter().any(Assistant::is_ready)) {
            return format!("Next: {step}");
        }
        if let Some(step) = self.current.as_ref().and_then(|found| self.step_from(found, &startable)) {
            return step;
        }
        if self.assistants.iter().any(|one| one.here + one.elsewhere > 0) {
            return command("choose a session, see its handoff, and go on with it", "");
        }
        // Those whose hooks already run come first.
        startable.sort_by_key(|one| !one.is_ready());
        let opening = if self.is_project { "work" } else { "change to a project's folder, work" };
        let relay = startable.iter().filter(|one| one.provider.launcher().is_some_and(|it| it.tells_of_limits()));
        if let [first, second, ..] = Vec::from_iter(relay.map(|one| one.provider))[..] {
            let aim = format!("{opening} in {}, and have {} take over at a limit", first.label(), second.label());
            return command(&aim, &format!("run {} {}", first.id(), second.id()));
        }
        let assistant = startable.first().copied().or(self.assistants.iter().find(|one| one.report.is_some()));
        let label = assistant.map_or("an assistant", |one| one.provider.label());
        command(&format!("{opening} in {label} as usual, and then read the handoff"), "handoff --stdout")
    }

    /// How to go on with a session. `None` if it gives no handoff.
    fn step_from(&self, found: &Found, startable: &[&Assistant]) -> Option<String> {
        let (context, session) = (self.context, &found.session);
        let handoff = self.engine.update(Update::new().session(found.clone())).ok()?;
        // Only now that the session has been read are its secrets known.
        let title = self.engine.redactor().redact(session.name().unwrap_or(session.short_id()));
        let title = table::clip(&title, TITLE_WIDTH);
        let is_own = |one: &Assistant| one.provider.id() == session.source;
        let best = startable.iter().min_by_key(|one| (!self.takes_first_prompt(one.provider, &handoff), is_own(one)));
        let Some(to) = best else {
            return Some(command(context, &format!("read the handoff of \"{title}\""), "handoff --stdout"));
        };
        let label = to.provider.label();
        if is_own(to) && to.is_ready() && !self.is_skipped && !has_expired(&self.engine, session.updated) {
            let place = context.named_folder().map_or("here".to_owned(), |folder| format!("in {folder}"));
            return Some(format!(
                "Next: start {label} {place} and ask \"Where were we?\". It will know of \"{title}\"."
            ));
        }
        let aim = format!("go on with \"{title}\" in a fresh {label} session");
        Some(command(context, &aim, &format!("to {}", to.provider.id())))
    }

    /// Whether `carry to` would start it with nothing left for the user to paste or to type.
    fn takes_first_prompt(&self, provider: &dyn Provider, handoff: &Handoff) -> bool {
        let start = self.context.registry().start(&self.engine, handoff, provider, self.context.cwd(), &[]);
        start.is_ok_and(|start| start.launch.clipboard.is_none() && start.launch.instruction.is_none())
    }
}

/// A step whose command has a line to itself, to be copied.
pub(super) fn command(context: &Context, aim: &str, arguments: &str) -> String {
    format!("Next, {aim}:\n  {}", context.command(arguments))
}
