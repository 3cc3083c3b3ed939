//! Finds redaction settings in files that carry does not read, because their place or name is slightly off.

use std::fs;
use std::path::{Path, PathBuf};

use carry_core::Host;
use toml::de::DeTable;

use super::file::{Owner, read_text};
use super::places::{PROJECT_FILE, Place, users_file};
use super::{Fault, Settings, misspelt};

/// A larger file is something other than settings.
const LARGEST: u64 = 256 << 10;

/// The words that may follow the first in a settings file's name. A backup's or an example's are not among them.
const ENDINGS: &[&str] =
    &["toml", "tml", "tom", "txt", "config", "conf", "cfg", "settings", "local", "rc", "ini", "json", "yaml", "yml"];

impl Settings {
    /// The faults of the files that were meant to be the user's own.
    pub(super) fn misplaced_by_user(&self, host: &Host) -> Vec<Fault> {
        let (home, right) = (host.home(), users_file(host));
        let mut folders = vec![
            host.config_home().join("carry"),
            host.data_home().join("carry"),
            home.join(".carry"),
            home.join("Library").join("Application Support").join("carry"),
            home.join("AppData").join("Roaming").join("carry"),
        ];
        // `XDG_CONFIG_HOME` may be set without the user's knowing. With a file there, it is set on purpose.
        folders.extend((!right.is_file()).then(|| home.join(".config").join("carry")));
        let mut files = [files_named_for_carry(home), files_named_for_carry(&host.config_home())].concat();
        files.extend(folders.iter().flat_map(|folder| files_in_carrys_folder(folder)));
        // That one is right for a project in the home folder, so each project judges it.
        files.retain(|file| *file != home.join(PROJECT_FILE));
        self.faults_of(files, &right)
    }

    /// The fault of a `~/.carry.toml`, unless it is the file of the project at hand.
    pub(super) fn misplaced_at_home(&self, host: &Host) -> Vec<Fault> {
        self.faults_of(vec![host.home().join(PROJECT_FILE)], &users_file(host))
    }

    /// The faults of the files that were meant to be the project's.
    pub(super) fn misplaced_in_project(&self, place: &Place) -> Vec<Fault> {
        let own = place.own_folders();
        let mut files = Vec::from_iter(place.folders_below_root().flat_map(files_named_for_carry));
        // What lies in the home folder was meant to be the user's own.
        for folder in own.iter().filter(|folder| **folder != place.root || !place.is_rooted_at_home()) {
            files.extend(files_named_for_carry(folder));
            files.extend(files_named_for_carry(&folder.join(".config")));
            for carrys in [".carry", ".config/carry", ".git/carry"] {
                files.extend(files_in_carrys_folder(&folder.join(carrys)));
            }
        }
        self.faults_of(files, &own.last().unwrap_or(&place.root).join(PROJECT_FILE))
    }

    /// A fault for each of `files` that asks to hide more than these settings do. `right` is where that belongs.
    pub(super) fn faults_of(&self, mut files: Vec<PathBuf>, right: &Path) -> Vec<Fault> {
        files.sort();
        files.retain(|file| !self.files.contains(file) && self.falls_short_of(file));
        let fault = |file: &PathBuf| {
            let (file, right) = (file.display(), right.display());
            let fix = format!("move them to `extra_patterns` under `[redact]` in {right}");
            Fault::of_redaction(format!("{file}: carry does not read this file, so its patterns hide nothing; {fix}"))
        };
        files.iter().map(fault).collect()
    }

    fn falls_short_of(&self, file: &Path) -> bool {
        if !file.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST) {
            return false;
        }
        let Ok(text) = read_text(file) else { return false };
        if DeTable::parse(&text).is_err() {
            return text.split(['\n', '{']).any(misspelt::sets_patterns);
        }
        let mut wanted = Self::default();
        let faults = wanted.read(file, Owner::Project);
        let known = self.patterns();
        faults.iter().any(|fault| fault.may_weaken_redaction)
            || wanted.project_patterns.iter().any(|pattern| !known.contains(pattern))
    }
}

/// The files such as `carry.toml`, `.carryrc` and `.carry.toml.txt`.
fn files_named_for_carry(folder: &Path) -> Vec<PathBuf> {
    files_in(folder, |first, endings| match endings {
        // The first is the program, and the second is likely to be something that it printed.
        [] | ["txt"] => first == "carryrc",
        _ => first == "carryrc" || (first.starts_with('c') && strsim::damerau_levenshtein(first, "carry") <= 1),
    })
}

/// The files such as `config.toml` and `settings.yaml`, in a folder that is named for carry.
fn files_in_carrys_folder(folder: &Path) -> Vec<PathBuf> {
    files_in(folder, |first, _| {
        ["carry", "config", "settings", "redact"].iter().any(|word| strsim::damerau_levenshtein(first, word) <= 1)
    })
}

/// The files whose name is a word and some [`ENDINGS`], where `fits` accepts those.
fn files_in(folder: &Path, fits: fn(&str, &[&str]) -> bool) -> Vec<PathBuf> {
    let is_wanted = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let words = Vec::from_iter(name.split(['.', '_', '-', ' ']).filter(|word| !word.is_empty()));
        words.split_first().is_some_and(|(first, endings)| {
            endings.iter().all(|ending| ENDINGS.contains(ending)) && fits(first, endings)
        })
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter(is_wanted).map(|entry| entry.path()).collect()
}
