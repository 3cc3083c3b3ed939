//! `carry install` and `carry uninstall`

mod findings;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use carry_core::integration::{Integration, Part, Scope, Setup};
use carry_core::{Provider, Repository};
use carry_git::GitRepository;
use carry_providers::{FileOutcome, FileReport, Installer, setup_for};
use serde::Serialize;

use self::findings::Findings;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output;

const MOD: &str = "mod";

/// Make handoffs automatic: add carry's hooks, compact-all command and MCP server to assistants
#[derive(clap::Args)]
#[command(after_help = "Examples:
  carry install                  Every assistant on this machine
  carry install codex --project  Codex, in this project alone
  carry install claude --mod     Claude Code, with the mod")]
pub(super) struct Args {
    #[command(flatten)]
    choice: Choice,
    /// Also install the Claude Code mod, which offers a handoff as the context fills
    #[arg(long = "mod")]
    with_mod: bool,
}

/// Take out all that `carry install` added. Saved handoffs stay
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry uninstall\n  carry uninstall codex --project")]
pub(super) struct UninstallArgs {
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
struct Choice {
    /// Which assistants [default: all that are present]
    #[arg(value_name = "ASSISTANT")]
    assistants: Vec<String>,
    /// In this project's settings, not the user's
    #[arg(long)]
    project: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportJson<'a> {
    dry_run: bool,
    assistants: &'a [AssistantJson<'a>],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AssistantJson<'a> {
    id: &'a str,
    label: &'a str,
    files: Vec<FileJson>,
    trust_step: Option<String>,
    /// `None` in the report of an uninstallation.
    #[serde(skip)]
    delivery: Option<Delivery>,
    error: Option<String>,
}

/// How what was installed brings a new session the handoff.
#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    /// A hook gives it.
    Hook,
    /// A rules file asks the model to fetch it.
    Rules,
    /// The user has to ask for it.
    Request,
}

impl Delivery {
    fn by(parts: &[Part]) -> Self {
        if parts.contains(&Part::Hooks) {
            Self::Hook
        } else if parts.contains(&Part::Rules) {
            Self::Rules
        } else {
            Self::Request
        }
    }
}

#[derive(Serialize)]
struct FileJson {
    path: String,
    outcome: &'static str,
    parts: Vec<&'static str>,
}

type Hookable<'a> = (&'a dyn Provider, &'a dyn Integration);

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let setup = self.choice.setup(context)?;
        let assistants = self.choice.assistants(context, |integration| integration.is_present(context.host()))?;
        if assistants.is_empty() {
            return Err(CliError::failure("no assistant was found on this machine")
                .hint("carry works with an assistant such as Claude Code or Codex; `carry doctor` lists them all")
                .hint("install one and run this again, or name one to install for it anyway: `carry install claude`"));
        }
        let has_mod =
            |(_, integration): &Hookable| Installer::new(*integration, &setup).parts().contains(&Part::Extra(MOD));
        if self.with_mod && !assistants.iter().any(has_mod) {
            return Err(CliError::usage("none of these assistants has a mod").hint("`carry install claude --mod`"));
        }
        let reports = assistants.into_iter().map(|(provider, integration)| {
            let installer = Installer::new(integration, &setup).dry_run(self.choice.dry_run);
            let delivery = Some(Delivery::by(&installer.parts()));
            let outcome = if self.with_mod { installer.with_extra(MOD) } else { installer }.install();
            let trust_step = outcome.as_ref().ok().and_then(|_| integration.trust_step(&setup));
            AssistantJson { trust_step, delivery, ..AssistantJson::new(provider, outcome) }
        });
        let reports: Vec<_> = reports.collect();
        self.choice.print(&reports, "already installed")?;
        if !self.choice.json && has_any_succeeded(&reports) {
            output::text(format_args!("\n{}", self.summary(context, &reports)))?;
        }
        check(&reports)
    }

    /// What carry found, and one thing to do next. After a failure that is to mend it, which the error says.
    fn summary(&self, context: &Context, reports: &[AssistantJson]) -> String {
        let findings = Findings::gather(context, reports);
        let findings =
            findings.inspect_err(|error| context.warn(format_args!("no sessions were counted: {error}"))).ok();
        let mut parts = Vec::from_iter(findings.as_ref().map(Findings::sessions));
        parts.extend(findings.as_ref().filter(|_| !self.choice.dry_run).and_then(Findings::effect));
        parts.extend(match findings {
            _ if reports.iter().any(|report| report.error.is_some()) => None,
            _ if self.choice.dry_run => Some(findings::command(context, "make these changes", &self.without_dry_run())),
            Some(findings) => Some(findings.next_step()),
            None => Some(findings::command(context, "see what keeps carry from reading sessions", "doctor")),
        });
        parts.join("\n\n")
    }

    fn without_dry_run(&self) -> String {
        let mut words = vec!["install"];
        words.extend(self.choice.assistants.iter().map(String::as_str));
        words.extend(self.choice.project.then_some("--project"));
        words.extend(self.with_mod.then_some("--mod"));
        words.join(" ")
    }
}

impl UninstallArgs {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let setup = self.choice.setup(context)?;
        let reports = self.choice.assistants(context, |_| true)?.into_iter().map(|(provider, integration)| {
            AssistantJson::new(provider, Installer::new(integration, &setup).dry_run(self.choice.dry_run).uninstall())
        });
        let is_news = |report: &AssistantJson| !report.files.is_empty() || report.error.is_some();
        let reports: Vec<_> = reports.filter(|report| is_news(report) || !self.choice.assistants.is_empty()).collect();
        if reports.is_empty() && !self.choice.json {
            let other =
                if self.choice.project { "in this project" } else { "for this user (a project's takes --project)" };
            return output::text(format_args!("carry is not installed {other}."));
        }
        self.choice.print(&reports, "not installed")?;
        check(&reports)
    }
}

impl Choice {
    fn setup(&self, context: &Context) -> Result<Setup> {
        let (program, project) = program_and_project(context)?;
        Ok(setup_for(context.host(), &program, &project, if self.project { Scope::Project } else { Scope::User }))
    }

    /// Those named, or with none named those that are `wanted`.
    fn assistants<'a>(
        &self,
        context: &'a Context,
        wanted: impl Fn(&dyn Integration) -> bool,
    ) -> Result<Vec<Hookable<'a>>> {
        let hookable = |provider: &'a Arc<dyn Provider>| Some((&**provider, provider.integration()?));
        if self.assistants.is_empty() {
            let all = context.registry().providers().iter().filter_map(hookable);
            return Ok(all.filter(|(_, integration)| wanted(*integration)).collect());
        }
        let named = self.assistants.iter().map(|name| {
            let no_hooks = || CliError::usage(format_args!("`{name}` has no hooks")).hint("`carry watch` needs none");
            hookable(context.provider(name)?).ok_or_else(no_hooks)
        });
        named.collect()
    }

    fn print(&self, reports: &[AssistantJson], unchanged: &str) -> Result<()> {
        let mut lines = Vec::new();
        for report in reports {
            if report.error.is_some() {
                lines.push(format!("{}: failed, and was left as it is", report.label));
                continue;
            }
            lines.push(if report.files.is_empty() {
                format!("{}: {unchanged}", report.label)
            } else {
                report.label.into()
            });
            for files in report
                .files
                .chunk_by(|one, next| one.parts == [MOD] && next.parts == [MOD] && one.outcome == next.outcome)
            {
                let (FileJson { outcome, parts, .. }, path) = (&files[0], place(files));
                let why = if *outcome == "kept" { ": not as carry wrote it, so left alone" } else { "" };
                lines.push(format!("  {outcome:7}  {path}  ({}{why})", parts.join(", ")));
            }
            lines.extend(report.trust_step.iter().map(|step| format!("  to do    {step}")));
            if report.delivery == Some(Delivery::Request) {
                let id = report.id;
                lines.push(format!(
                    "  note     It gets the handoff only on request, or with \"{id}\" among the `targets`."
                ));
            }
        }
        if self.json {
            output::json(&ReportJson { dry_run: self.dry_run, assistants: reports })?;
        } else if has_any_succeeded(reports) {
            lines.extend(self.dry_run.then(|| "This was a dry run: nothing was changed.".to_owned()));
            output::text(lines.join("\n"))?;
        }
        Ok(())
    }
}

/// Where none has, the error says all that there is to say.
fn has_any_succeeded(reports: &[AssistantJson]) -> bool {
    reports.iter().any(|report| report.error.is_none())
}

/// Fails if any assistant did.
fn check(reports: &[AssistantJson]) -> Result<()> {
    let failures = reports.iter().filter_map(|report| Some(format!("{}: {}", report.label, report.error.as_ref()?)));
    match failures.collect::<Vec<_>>() {
        failures if failures.is_empty() => Ok(()),
        failures => Err(CliError::failure(failures.join("\nerror: "))
            .hint("none of that assistant's files was changed; put this right and run the command again")),
    }
}

impl<'a> AssistantJson<'a> {
    fn new(provider: &'a dyn Provider, outcome: carry_core::Result<Vec<FileReport>>) -> Self {
        let file = |report: &FileReport| FileJson {
            path: report.path.display().to_string(),
            outcome: match report.outcome {
                FileOutcome::Created => "created",
                FileOutcome::Removed => "removed",
                FileOutcome::Kept => "kept",
                _ => "updated",
            },
            parts: report.parts.iter().copied().map(Part::name).collect(),
        };
        let files = outcome.iter().flatten().map(file).collect();
        let error = outcome.err().map(|error| error.to_string());
        Self { id: provider.id(), label: provider.label(), files, trust_step: None, delivery: None, error }
    }
}

/// The path of one file, or the folder that holds several.
fn place(files: &[FileJson]) -> String {
    let holds_all = |folder: &&Path| files.iter().all(|file| Path::new(&file.path).starts_with(folder));
    Path::new(&files[0].path).ancestors().find(holds_all).unwrap_or(Path::new("")).display().to_string()
}

/// This program, and the root of the working folder's project. Neither depends on carry's settings, which may be faulty.
pub(super) fn program_and_project(context: &Context) -> Result<(PathBuf, PathBuf)> {
    let program =
        env::current_exe().map_err(|error| CliError::failure(format_args!("cannot find this program: {error}")))?;
    let repository = GitRepository::discover(context.cwd(), context.host()).ok().flatten();
    Ok((program, repository.as_ref().map_or(context.cwd(), Repository::work_tree).to_owned()))
}
