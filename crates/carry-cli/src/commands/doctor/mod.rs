//! `carry doctor`

mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use carry_core::integration::{Part, Scope};
use carry_core::{Host, Provider, Redactor, Timestamp};
use carry_providers::{Catalog, Health, Hooks, Installation, is_installed};
use serde::Serialize;
use serde_json::Value;

use super::install::program_and_project;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;
use crate::settings::Settings;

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
    set_aside_records: BTreeMap<String, u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HooksJson {
    user: Vec<&'static str>,
    project: Vec<&'static str>,
    #[serde(skip)]
    takes_hooks: bool,
    /// Whether `carry install` takes the assistant to be on this machine.
    #[serde(skip)]
    is_present: bool,
    #[serde(skip)]
    missing: Vec<&'static str>,
    #[serde(skip)]
    is_for_project: bool,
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
    program: PathBuf,
    project: PathBuf,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        context.hold_warnings();
        let exam = Examination::new(&context.dry_run_if(true))?;
        let settings = context.settings();
        let mut problems = context.release_warnings();
        problems.extend(settings.as_ref().err().map(CliError::to_string));
        let settings = settings.ok();
        let files = match settings {
            Some(settings) => settings.files.clone(),
            None => Settings::load(context.host(), Some(context.cwd())).0.files,
        };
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
            settings_files: files.iter().map(|file| exam.path(file)).collect(),
            settings_problems: problems.iter().map(|problem| exam.mask(problem)).collect(),
        };
        if self.json { output::json(&report) } else { output::text(report.lines(context.host().now()).join("\n")) }
    }
}

impl Examination {
    /// Faulty settings are something to report, so they stop nothing.
    fn new(context: &Context) -> Result<Self> {
        let host = context.host();
        let (program, project) = program_and_project(context)?;
        let redactor = context.redactor();
        Ok(Self {
            redactor: if project == host.home() { redactor } else { redactor.with_project(&project.to_string_lossy()) },
            // Another project's fault would name that project.
            catalog: context
                .unheard()
                .catalog()
                .unwrap_or_else(|_| Catalog::new(context.registry().clone(), host.clone()).read_only()),
            hooks: Hooks::new(host.clone()),
            program,
            project,
        })
    }

    fn assistant<'a>(&self, provider: &'a dyn Provider, host: &Host) -> AssistantJson<'a> {
        let store = provider.source().map(|source| {
            let health = Health::of(&self.catalog, provider.id(), host);
            let masked =
                |counts: &BTreeMap<String, u64>| counts.iter().map(|(kind, count)| (self.mask(kind), *count)).collect();
            StoreJson {
                roots: source.roots(host).iter().map(|root| self.path(root)).collect(),
                sessions: health.sessions,
                sampled: health.sampled,
                unreadable: health.unreadable,
                damaged_records: health.skipped.damaged,
                oversized_records: health.skipped.oversized,
                unknown_records: masked(&health.skipped.unknown),
                set_aside_records: masked(&health.skipped.set_aside),
            }
        });
        AssistantJson {
            id: provider.id(),
            label: provider.label(),
            installed: is_installed(host, provider),
            launchable: provider.launcher().is_some(),
            hookable: provider.integration().is_some(),
            store,
            hooks: self.hooks(provider, host),
        }
    }

    fn hooks(&self, provider: &dyn Provider, host: &Host) -> Option<HooksJson> {
        let (integration, id) = (provider.integration()?, provider.id());
        let found = Installation::of(integration, host, &self.program, &self.project);
        Some(HooksJson {
            is_present: integration.is_present(host),
            is_for_project: found.scope() == Scope::Project,
            missing: found.missing.into_iter().map(Part::name).collect(),
            user: found.user.into_iter().map(Part::name).collect(),
            project: found.project.into_iter().map(Part::name).collect(),
            takes_hooks: found.takes_hooks,
            trusted: found.trusted,
            trust_step: found.trust_step,
            last_run: self.hooks.last_run(id),
            last_failure: self.hooks.last_failure(id),
            problems: found.problems.iter().map(|problem| self.mask(&problem.to_string())).collect(),
        })
    }

    /// An address may name a private host. It, and a name typed for a variable, may hold a key that no rule knows.
    fn setting(&self, key: &str, value: Value) -> Value {
        match value {
            Value::String(_) if matches!(key, "baseUrl" | "keyEnv") => "(set)".into(),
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
