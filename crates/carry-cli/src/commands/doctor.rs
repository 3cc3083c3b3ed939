//! `carry doctor`

use std::collections::BTreeMap;
use std::path::Path;

use carry_core::integration::{Part, Scope, Setup};
use carry_core::{Host, Provider, Redactor, Timestamp};
use carry_providers::{Catalog, Health, Hooks, Installer, is_installed};
use serde::Serialize;
use serde_json::Value;

use super::install::{part_name, setup};
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;

/// Show what carry finds, what it passes over and what is installed
///
/// The report holds no session text, no key and no home folder, so it is safe to paste into a bug report.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carry doctor")]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DoctorJson<'a> {
    version: &'static str,
    system: String,
    assistants: Vec<AssistantJson<'a>>,
    summarizers: Vec<SummarizerJson>,
    hook_log: String,
    settings: Option<Value>,
    settings_files: Vec<String>,
    settings_problems: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AssistantJson<'a> {
    id: &'a str,
    label: &'a str,
    installed: bool,
    launchable: bool,
    hookable: bool,
    store: Option<StoreJson>,
    hooks: Option<HooksJson>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StoreJson {
    roots: Vec<String>,
    sessions: usize,
    sampled: usize,
    unreadable: usize,
    damaged_records: u64,
    oversized_records: u64,
    unknown_records: BTreeMap<String, u64>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct HooksJson {
    user: Vec<&'static str>,
    project: Vec<&'static str>,
    trusted: Option<bool>,
    trust_step: Option<String>,
    last_run: Option<Timestamp>,
    last_failure: Option<Timestamp>,
    problems: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SummarizerJson {
    id: String,
    key_env: Option<String>,
}

/// Gathers the report, with every text masked on its way in.
struct Examination {
    redactor: Redactor,
    catalog: Catalog,
    hooks: Hooks,
    setups: [Setup; 2],
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        context.hold_warnings();
        let exam = Examination::new(&context.dry_run_if(true))?;
        let settings = context.settings();
        let mut problems = context.release_warnings();
        problems.extend(settings.as_ref().err().map(CliError::to_string));
        let settings = settings.ok();
        let summarizer = |backend: &carry_summarize::Backend| SummarizerJson {
            id: backend.id.clone(),
            key_env: backend.key_variable.clone(),
        };
        let report = DoctorJson {
            version: env!("CARGO_PKG_VERSION"),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            assistants: context
                .registry()
                .providers()
                .iter()
                .map(|one| exam.assistant(&**one, context.host()))
                .collect(),
            summarizers: context.backends().iter().map(summarizer).collect(),
            hook_log: exam.path(&exam.hooks.log_path()),
            settings: settings
                .and_then(|settings| serde_json::to_value(settings).ok())
                .map(|value| exam.setting("", value)),
            settings_files: settings.iter().flat_map(|settings| &settings.files).map(|file| exam.path(file)).collect(),
            settings_problems: problems.iter().map(|problem| exam.mask(problem)).collect(),
        };
        if self.json { output::json(&report) } else { output::text(report.lines(context.host().now()).join("\n")) }
    }
}

impl Examination {
    /// Faulty settings are something to report, so they stop nothing.
    fn new(context: &Context) -> Result<Self> {
        let host = context.host();
        let setups = [setup(context, Scope::User)?, setup(context, Scope::Project)?];
        let redactor = context.redactor().unwrap_or_else(|_| Redactor::new().with_home(&host.home().to_string_lossy()));
        Ok(Self {
            redactor: redactor.with_project(&setups[1].project.to_string_lossy()),
            catalog: context
                .catalog()
                .unwrap_or_else(|_| Catalog::new(context.registry().clone(), host.clone()).read_only()),
            hooks: Hooks::new(host.clone()),
            setups,
        })
    }

    fn assistant<'a>(&self, provider: &'a dyn Provider, host: &Host) -> AssistantJson<'a> {
        let store = provider.source().map(|source| {
            let health = Health::of(&self.catalog, provider.id(), host);
            StoreJson {
                roots: source.roots(host).iter().map(|root| self.path(root)).collect(),
                sessions: health.sessions,
                sampled: health.sampled,
                unreadable: health.unreadable,
                damaged_records: health.skipped.damaged,
                oversized_records: health.skipped.oversized,
                unknown_records: health.skipped.unknown.iter().map(|(kind, count)| (self.mask(kind), *count)).collect(),
            }
        });
        AssistantJson {
            id: provider.id(),
            label: provider.label(),
            installed: is_installed(host, provider),
            launchable: provider.launcher().is_some(),
            hookable: provider.integration().is_some(),
            store,
            hooks: self.hooks(provider),
        }
    }

    fn hooks(&self, provider: &dyn Provider) -> Option<HooksJson> {
        let (integration, id) = (provider.integration()?, provider.id());
        let mut report = HooksJson {
            last_run: self.hooks.last_run(id),
            last_failure: self.hooks.last_failure(id),
            ..HooksJson::default()
        };
        [report.user, report.project] = self.setups.each_ref().map(|setup| {
            let parts = Installer::new(integration, setup).installed();
            let parts =
                parts.inspect_err(|error| report.problems.push(self.mask(&error.to_string()))).unwrap_or_default();
            if parts.contains(&Part::Hooks) && report.trusted != Some(true) {
                report.trust_step = integration.trust_step(setup);
                report.trusted = Some(report.trust_step.is_none());
            }
            parts.into_iter().map(part_name).collect()
        });
        Some(report)
    }

    /// An address may name a private host, or hold a key in a form that no rule knows.
    fn setting(&self, key: &str, value: Value) -> Value {
        match value {
            Value::String(_) if key == "baseUrl" => "(set)".into(),
            Value::String(text) => self.mask(&text).into(),
            Value::Object(table) => {
                table.into_iter().map(|(key, value)| (key.clone(), self.setting(&key, value))).collect()
            }
            value => value,
        }
    }

    fn path(&self, path: &Path) -> String {
        self.mask(&path.to_string_lossy())
    }

    fn mask(&self, text: &str) -> String {
        self.redactor.redact(text).into_string()
    }
}

impl DoctorJson<'_> {
    fn lines(&self, now: Timestamp) -> Vec<String> {
        let mut lines = vec![format!("carry {} on {}", self.version, self.system)];
        let row = |(name, text): (&str, String)| format!("  {name:10} {text}");
        for assistant in self.assistants.iter().filter(|one| one.store.is_some() || one.hookable) {
            lines.push(format!("\n{}{}", assistant.label, if assistant.installed { "" } else { " (not on PATH)" }));
            lines.extend(assistant.store.iter().flat_map(StoreJson::rows).map(row));
            lines.extend(
                assistant.hooks.iter().flat_map(|hooks| hooks.rows(assistant.id, &self.hook_log, now)).map(row),
            );
        }
        let files = if self.settings_files.is_empty() { "no file".to_owned() } else { self.settings_files.join(", ") };
        lines.push(format!("\nSettings ({files})"));
        lines.extend(self.settings.iter().flat_map(|settings| setting_lines("", settings)));
        lines.extend(self.settings_problems.iter().map(|problem| row(("problem", problem.clone()))));
        lines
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
        let skipped: Vec<_> = unknown
            .chain(faults)
            .filter(|(_, count)| *count > 0)
            .map(|(what, count)| format!("{count} {what}"))
            .collect();
        if self.sampled > 0 {
            let skipped = if skipped.is_empty() { "all understood".to_owned() } else { skipped.join(", ") };
            rows.push(("records", format!("{skipped}, in a sample of {}", output::count(self.sampled, "session"))));
        }
        rows
    }
}

impl HooksJson {
    fn rows(&self, id: &str, log: &str, now: Timestamp) -> Vec<(&str, String)> {
        let scopes =
            [("user", &self.user), ("project", &self.project)].into_iter().filter(|(_, parts)| !parts.is_empty());
        let mut rows: Vec<_> =
            scopes.map(|(scope, parts)| ("installed", format!("{} ({scope})", parts.join(", ")))).collect();
        rows.push(match (self.trusted, &self.trust_step) {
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
