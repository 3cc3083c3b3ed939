//! Settings, in layers: the defaults, the user's file, the project's file, then `CARRY_*` variables.

mod file;
mod keys;

use std::path::{Path, PathBuf};

use carry_core::internal::is_work_tree;
use carry_core::{Host, Options};
use serde::Serialize;

use self::keys::{KEYS, Value};

/// The settings in force. Flags are applied by the commands that have them.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Settings {
    pub(crate) budget: usize,
    pub(crate) targets: Vec<String>,
    pub(crate) in_project: bool,
    pub(crate) stale_days: u32,
    pub(crate) keep_days: u32,
    pub(crate) idle_seconds: u32,
    pub(crate) notes: bool,
    pub(crate) summarizer: SummarizerSettings,
    /// Every layer adds to these, so none can weaken redaction. They may spell out a secret, so they are never shown.
    #[serde(skip)]
    pub(crate) extra_patterns: Vec<String>,
    /// Those of `extra_patterns` that came from a project's file, and so perhaps with a clone.
    #[serde(skip)]
    pub(crate) project_patterns: Vec<String>,
    pub(crate) r#mod: ModSettings,
    /// The files that were read.
    #[serde(skip)]
    pub(crate) files: Vec<PathBuf>,
    /// What was passed over, in words for the user.
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
}

/// The `[summarizer]` table, which only the user's own file and variables can set.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SummarizerSettings {
    pub(crate) id: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) base_url: Option<String>,
    pub(crate) key_env: Option<String>,
    /// A line for the shell. It may spell out a key, so it is never shown.
    #[serde(skip)]
    pub(crate) key_command: Option<String>,
    pub(crate) context_tokens: Option<usize>,
    pub(crate) timeout_seconds: Option<u64>,
}

/// The `[mod]` table, which the Claude Code mod reads from `carry status --json`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ModSettings {
    pub(crate) offer_percent: u32,
    pub(crate) auto: bool,
    pub(crate) auto_tokens: u32,
    pub(crate) away: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let engine = Options::default();
        Self {
            budget: engine.budget,
            targets: Vec::new(),
            in_project: engine.in_project,
            stale_days: engine.stale_days,
            keep_days: engine.keep_days,
            idle_seconds: 120,
            notes: engine.notes,
            summarizer: SummarizerSettings::default(),
            extra_patterns: Vec::new(),
            project_patterns: Vec::new(),
            r#mod: ModSettings { offer_percent: 70, auto: false, auto_tokens: 600_000, away: false },
            files: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// Something that is wrong with the settings.
pub(crate) struct Fault {
    pub(crate) message: String,
    /// Whether a pattern for secrets may have been lost through it.
    pub(crate) may_weaken_redaction: bool,
}

impl Settings {
    /// The sound settings for the project that `folder` lies in, or with no folder the user's own, and the worst fault
    /// among the others.
    pub(crate) fn load(host: &Host, folder: Option<&Path>) -> (Self, Option<Fault>) {
        let mut settings = Self::default();
        let mut faults = settings.read(&host.config_home().join("carry").join("config.toml"), file::Owner::User);
        for path in folder.into_iter().flat_map(|folder| project_files(host, folder)) {
            faults.extend(settings.read(&path, file::Owner::Project));
        }
        for key in KEYS {
            let variable = key.variable();
            if let Some(Err(reason)) = host.var(&variable).map(|text| (key.set)(&mut settings, Value::Variable(text))) {
                faults.push(Fault {
                    message: format!("{variable} {reason}"),
                    may_weaken_redaction: key.is_about_redaction(),
                });
            }
        }
        (settings, faults.into_iter().min_by_key(|fault| !fault.may_weaken_redaction))
    }

    /// The patterns that the project of `folder` adds to the user's, even if its file is faulty elsewhere.
    pub(crate) fn patterns_of_project(host: &Host, folder: &Path) -> Vec<String> {
        let mut settings = Self::default();
        for path in project_files(host, folder) {
            settings.read(&path, file::Owner::Project);
        }
        settings.project_patterns
    }
}

impl SummarizerSettings {
    /// Chooses a summarizer over the one that is set. That one's model, address and key do not pass to another.
    pub(crate) fn choose(&mut self, id: &str) {
        let id = id.to_lowercase();
        if self.id.as_ref().is_some_and(|chosen| *chosen != id) {
            *self = Self::default();
        }
        self.id = Some(id);
    }
}

/// `.carry.toml` at the root of the work tree, or outside git in the folder itself. Another system's folder has none.
///
/// A folder under a repository of dotfiles in the home folder may be a project of its own, so its file is read as well.
fn project_files(host: &Host, folder: &Path) -> Vec<PathBuf> {
    if !folder.is_absolute() {
        return Vec::new();
    }
    let root = folder.ancestors().find(|folder| is_work_tree(folder)).unwrap_or(folder);
    let own = (root != folder && host.home().starts_with(root)).then_some(folder);
    [root].into_iter().chain(own).map(|folder| folder.join(".carry.toml")).collect()
}
