//! Settings, in layers: the defaults, the user's file, the project's file, then `CARRY_*` variables.

mod file;
mod guard;
mod keys;
mod misplaced;
mod misspelt;
mod patterns;
mod places;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use carry_core::{Host, Options};
use serde::Serialize;

use self::file::Owner;
pub(crate) use self::guard::Guard;
use self::keys::{KEYS, Value};
use self::places::{PROJECT_FILE, Place};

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
    /// The patterns of the user's own file. They may spell out a secret, so they are never shown.
    #[serde(skip)]
    pub(crate) extra_patterns: Vec<String>,
    /// Those that the other layers add, so none can weaken redaction. They erase in this project alone, since a
    /// project's file may have come with a clone.
    #[serde(skip)]
    pub(crate) project_patterns: Vec<String>,
    pub(crate) r#mod: ModSettings,
    pub(crate) run: RunSettings,
    /// The arguments for every launch, by assistant. They may spell out a key, so they are never shown.
    #[serde(skip)]
    pub(crate) launch_args: BTreeMap<String, Vec<String>>,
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

/// The `[run]` table.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct RunSettings {
    /// The assistants of `carry run`.
    pub(crate) order: Vec<String>,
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
            run: RunSettings::default(),
            launch_args: BTreeMap::new(),
            files: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// Something that is wrong with the settings.
#[derive(Clone)]
pub(crate) struct Fault {
    pub(crate) message: String,
    /// Whether a pattern for secrets may have been lost through it.
    pub(crate) may_weaken_redaction: bool,
}

impl Fault {
    fn of_redaction(message: String) -> Self {
        Self { message, may_weaken_redaction: true }
    }
}

/// The first fault that may weaken redaction, or else the first.
fn worst(faults: Vec<Fault>) -> Option<Fault> {
    faults.into_iter().min_by_key(|fault| !fault.may_weaken_redaction)
}

impl Settings {
    /// The sound settings for the project that `folder` lies in, or with no folder the user's own, and the worst fault
    /// among the others.
    pub(crate) fn load(host: &Host, folder: Option<&Path>) -> (Self, Option<Fault>) {
        let mut settings = Self::default();
        let mut faults = settings.read(&places::users_file(host), Owner::User);
        let place = folder.and_then(|folder| Place::of(host, folder));
        if let Some(place) = &place {
            faults.extend(settings.read_project(place));
        }
        faults.extend(settings.read_variables(host));
        if let Some(place) = &place {
            faults.extend(settings.read_relatives(place, &place.other_work_trees()));
        }
        if folder.is_some() {
            faults.extend(settings.misplaced_at_home(host));
        }
        faults.extend(settings.misplaced_by_user(host));
        (settings, worst(faults))
    }

    /// The patterns of all layers.
    pub(crate) fn patterns(&self) -> Vec<String> {
        [&self.extra_patterns[..], &self.project_patterns].concat()
    }

    /// The patterns that the project of `folder` adds to these, which are the user's, unless some may have been lost.
    ///
    /// This is asked for each folder of each session, so it leaves out [`Self::read_relatives`].
    pub(crate) fn patterns_of_project(&self, host: &Host, folder: Option<&Path>) -> Result<Vec<String>, Fault> {
        let mut settings = self.clone();
        let mut faults = Vec::new();
        if let Some(place) = folder.and_then(|folder| Place::of(host, folder)) {
            faults.extend(settings.read_project(&place));
            faults.extend(settings.misplaced_in_project(&place));
        }
        faults.extend(settings.misplaced_at_home(host));
        worst(faults).filter(|fault| fault.may_weaken_redaction).map_or(Ok(settings.project_patterns), Err)
    }

    /// Takes in the project's own file, and the patterns of the projects that it lies in.
    fn read_project(&mut self, place: &Place) -> Vec<Fault> {
        let mut faults = Vec::new();
        for folder in place.own_folders() {
            faults.extend(self.read(&folder.join(PROJECT_FILE), Owner::Project));
        }
        for folder in place.enclosing_folders() {
            faults.extend(self.read_patterns(&folder.join(PROJECT_FILE)));
        }
        faults
    }

    /// Takes in the patterns of the other folders whose sessions the project has, and then looks for misplaced ones.
    fn read_relatives(&mut self, place: &Place, other_work_trees: &[PathBuf]) -> Vec<Fault> {
        let mut faults = Vec::new();
        for root in other_work_trees {
            faults.extend(self.read_patterns(&root.join(PROJECT_FILE)));
        }
        let below = Vec::from_iter(place.subfolders_with_file().iter().map(|folder| folder.join(PROJECT_FILE)));
        if place.is_in_git {
            faults.extend(self.faults_of(below, &place.root.join(PROJECT_FILE)));
        } else {
            // Outside git, such a file is right for the sessions of its own folder.
            faults.extend(below.iter().flat_map(|file| self.read_patterns(file)));
        }
        faults.extend(self.misplaced_in_project(place));
        faults
    }

    fn read_variables(&mut self, host: &Host) -> Vec<Fault> {
        let mut faults = misspelt::variable_faults(host);
        let from_files = self.extra_patterns.len();
        for key in KEYS {
            let variable = key.variable();
            if let Some(Err(reason)) = host.var(&variable).map(|text| (key.set)(self, Value::Variable(text))) {
                faults.push(Fault {
                    message: format!("{variable} {reason}"),
                    may_weaken_redaction: key.is_about_redaction(),
                });
            }
        }
        // A variable may be set for one project or one command, so it must not erase in the others.
        self.project_patterns.extend(self.extra_patterns.drain(from_files..));
        faults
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
