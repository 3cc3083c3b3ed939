//! Remembers what installing found, so that uninstalling can put it back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use carry_core::{Error, Host, Result};
use serde::{Deserialize, Serialize};

use super::transaction::{Step, missing_folders, read_text};
use crate::kit::hash::sha256;

/// What was done to one file.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Receipt {
    /// The file without carry in it, or `None` if there was no such file.
    pub(super) original: Option<String>,
    /// The hash of what was written.
    written: String,
}

impl Receipt {
    pub(super) fn new(original: Option<String>, written: &str) -> Self {
        Self { original, written: sha256(written) }
    }

    /// Whether the file still is as carry wrote it.
    pub(super) fn wrote(&self, content: &str) -> bool {
        self.written == sha256(content)
    }
}

/// The receipts of all files that carry has installed into, as kept in `installed.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Receipts {
    files: BTreeMap<PathBuf, Receipt>,
    /// The folders that installing created.
    folders: BTreeSet<PathBuf>,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    text: Option<String>,
}

impl Receipts {
    pub(super) fn path(host: &Host) -> PathBuf {
        host.data_home().join("carry").join("installed.json")
    }

    /// A damaged file counts as empty: without a receipt, carry's entries are still known by what they say.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let receipts = text.as_deref().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        Ok(Self { path: path.to_owned(), text, ..receipts })
    }

    pub(super) fn receipt(&self, file: &Path) -> Option<&Receipt> {
        self.files.get(file)
    }

    /// To be called before `file` is written.
    pub(super) fn record(&mut self, file: &Path, receipt: Receipt) {
        self.folders.extend(missing_folders(file).chain(missing_folders(&self.path)).map(Path::to_owned));
        self.files.insert(file.to_owned(), receipt);
    }

    pub(super) fn forget(&mut self, file: &Path) {
        self.files.remove(file);
    }

    /// The step that saves the changes, if there are any, and the folders that no installed file needs, deepest first.
    pub(super) fn close(mut self) -> Result<(Option<Step>, Vec<PathBuf>)> {
        let is_needed = !self.files.is_empty();
        let is_used =
            |folder: &PathBuf| is_needed && self.files.keys().chain([&self.path]).any(|file| file.starts_with(folder));
        let (used, unused): (BTreeSet<_>, BTreeSet<_>) = self.folders.iter().cloned().partition(is_used);
        self.folders = used;
        let text = is_needed.then(|| serde_json::to_string_pretty(&self)).transpose();
        let text = text.map_err(|error| Error::invalid(&self.path, error))?;
        let step = (text != self.text).then(|| Step::new(&self.path, self.text, text)).transpose()?;
        Ok((step, unused.into_iter().rev().collect()))
    }
}
