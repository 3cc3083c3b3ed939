//! The report as a person reads it.

use carry_core::Timestamp;
use carry_core::internal::counted;
use serde_json::Value;

use super::{AssistantJson, DoctorJson, HooksJson, StoreJson};

impl DoctorJson<'_> {
    pub(super) fn lines(&self, now: Timestamp) -> Vec<String> {
        let mut lines = vec![format!("carry {} on {}", self.version, self.system)];
        let row = |(name, text): (&str, String)| format!("  {name:10} {text}");
        let (found, absent): (Vec<_>, Vec<_>) =
            self.assistants.iter().filter(|one| one.store.is_some() || one.hookable).partition(|one| one.is_found());
        for assistant in found {
            lines.push(format!("\n{}{}", assistant.label, if assistant.installed { "" } else { " (not on PATH)" }));
            lines.extend(assistant.store.iter().flat_map(StoreJson::rows).map(row));
            lines.extend(
                assistant.hooks.iter().flat_map(|hooks| hooks.rows(assistant.id, &self.hook_log, now)).map(row),
            );
        }
        if !absent.is_empty() {
            lines.push("\nNot found (no sign of the assistant, and no sessions in these places)".to_owned());
            let roots = |assistant: &AssistantJson| assistant.store.as_ref().map(|store| store.roots.join(", "));
            lines.extend(absent.iter().map(|one| format!("  {:14} {}", one.label, roots(one).unwrap_or_default())));
        }
        lines.push(match self.settings_files.as_slice() {
            // A file that cannot be opened is named by its problem.
            [] if self.settings.is_none() => "\nSettings".to_owned(),
            [] => "\nSettings (no file)".to_owned(),
            files => format!("\nSettings ({})", files.join(", ")),
        });
        lines.extend(self.settings.iter().flat_map(|settings| setting_lines("", settings)));
        lines.extend(self.settings_problems.iter().map(|problem| row(("problem", problem.clone()))));
        lines.push(format!("\n{}", self.verdict()));
        lines
    }

    /// What needs doing. It comes last, since the assistants that were found have scrolled out of sight by then.
    fn verdict(&self) -> String {
        let found = Vec::from_iter(self.assistants.iter().filter(|one| one.store.is_some() && one.is_found()));
        let mut steps = Vec::new();
        if !self.settings_problems.is_empty() {
            steps.push("Settings: mend the problem above.".to_owned());
        }
        if found.is_empty() {
            steps.push("No assistant was found. Install one of those above, and then run `carry install`.".to_owned());
        }
        for one in found {
            let own = one.hooks.iter().flat_map(|hooks| hooks.steps(one.id, &self.hook_log));
            steps.extend(own.map(|step| format!("{}: {step}", one.label)));
        }
        if steps.is_empty() {
            "Nothing is left to set up.".to_owned()
        } else {
            format!("To do\n  {}", steps.join("\n  "))
        }
    }
}

impl AssistantJson<'_> {
    /// Whether this machine has any sign of it. An assistant with no store has none to go by.
    fn is_found(&self) -> bool {
        let is_set_up = |hooks: &HooksJson| {
            let has_run = hooks.last_run.or(hooks.last_failure).is_some();
            has_run || !(hooks.user.is_empty() && hooks.project.is_empty() && hooks.problems.is_empty())
        };
        // A program on PATH may be another of the same name, or an editor without the assistant.
        (self.installed && self.hooks.as_ref().is_none_or(|hooks| hooks.is_present))
            || self.store.as_ref().is_none_or(|store| store.sessions + store.unreadable > 0)
            || self.hooks.as_ref().is_some_and(is_set_up)
    }
}

impl StoreJson {
    fn rows(&self) -> Vec<(&str, String)> {
        let mut rows = vec![("looked in", self.roots.join(", ")), ("sessions", self.sessions.to_string())];
        if self.unreadable > 0 {
            rows.push(("unreadable", format!("{} (`carry scan` says why)", self.unreadable)));
        }
        let faults = [("damaged".to_owned(), self.damaged_records), ("too large".to_owned(), self.oversized_records)];
        let unknown = self.unknown_records.iter().map(|(kind, count)| (format!("unknown `{kind}`"), *count));
        let set_aside = self.set_aside_records.iter();
        let skipped: Vec<_> = set_aside
            .map(|(kind, count)| (format!("in the user's role as unknown `{kind}`"), *count))
            .chain(unknown)
            .chain(faults)
            .filter(|(_, count)| *count > 0)
            .map(|(what, count)| format!("{count} {what}"))
            .collect();
        if self.sampled > 0 {
            let skipped = if skipped.is_empty() { "all understood".to_owned() } else { skipped.join(", ") };
            rows.push(("records", format!("{skipped}, in a sample of {}", counted(self.sampled, "session"))));
        }
        rows
    }
}

impl HooksJson {
    /// All that keeps the assistant's sessions from being saved, from getting the handoff or from calling carry.
    fn steps(&self, id: &str, log: &str) -> Vec<String> {
        let mut steps = Vec::new();
        let is_absent = self.user.is_empty() && self.project.is_empty();
        if let Some(problem) = self.problems.first() {
            steps.push(format!("mend {problem}"));
        } else if !self.missing.is_empty() && !is_absent {
            let ending = if self.is_for_project { " --project` in this project" } else { "`" };
            steps
                .push(format!("run `carry install {id}{ending} (missing or out of date: {})", self.missing.join(", ")));
        } else if is_absent || (self.takes_hooks && self.trusted.is_none()) {
            steps.push(format!("run `carry install {id}`"));
        }
        steps.extend(self.trust_step.clone());
        if self.last_failure.is_some() && self.last_failure >= self.last_run {
            steps.push(format!("its last hook failed. Mend what {log} says, and start a session"));
        }
        steps
    }

    fn rows(&self, id: &str, log: &str, now: Timestamp) -> Vec<(&str, String)> {
        let scopes =
            [("user", &self.user), ("project", &self.project)].into_iter().filter(|(_, parts)| !parts.is_empty());
        let mut rows: Vec<_> =
            scopes.map(|(scope, parts)| ("installed", format!("{} ({scope})", parts.join(", ")))).collect();
        rows.push(match (self.trusted, &self.trust_step) {
            (None, _) if !self.takes_hooks && rows.is_empty() => ("installed", format!("no: `carry install {id}`")),
            (None, _) if !self.takes_hooks => ("hooks", "the client has none for carry".to_owned()),
            (None, _) => ("hooks", format!("not installed, or out of date: `carry install {id}`")),
            (_, Some(step)) => ("trusted", format!("no. {step}")),
            (_, None) => ("trusted", "yes".to_owned()),
        });
        if self.trusted.is_some() || self.last_run.is_some() {
            rows.push(("last ran", self.last_run.map_or("never".to_owned(), |time| time.ago(now))));
        }
        rows.extend(self.last_failure.map(|time| ("failed", format!("{}; see {log}", time.ago(now)))));
        rows.extend(self.problems.iter().map(|problem| ("problem", problem.clone())));
        rows
    }
}

/// The settings that have a value, spelled as in a settings file.
fn setting_lines(key: &str, value: &Value) -> Vec<String> {
    let snake = |c: char| if c.is_ascii_uppercase() { format!("_{}", c.to_ascii_lowercase()) } else { c.into() };
    match value {
        Value::Null => Vec::new(),
        Value::Object(table) => {
            table.iter().flat_map(|(name, value)| setting_lines(&format!("{key}.{name}"), value)).collect()
        }
        value => vec![format!("  {} = {value}", key.trim_start_matches('.').chars().map(snake).collect::<String>())],
    }
}
