//! Reads a store of format 1 as one of today. Nothing else knows that format.
//!
//! Transcripts, launch copies and the Markdown files are the same in both formats, and stay where they are.

mod convert;
mod files;

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use self::convert::Conversion;
use self::files::{BranchFile, DigestFile, Ledger, RevisionFile};
use super::journal::parse_line;
use super::layout::Layout;
use super::read_json;
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::files::{list_folder, read_if_present, remove_if_present};

const BRANCH_FILE: &str = "state.json";

/// The log and the ledger, of which nearly every change writes one.
pub(super) fn changing_files(layout: &Layout) -> [PathBuf; 2] {
    ["decisions.jsonl", "ledger.json"].map(|name| layout.folder().join(name))
}

fn digest_folder(layout: &Layout) -> PathBuf {
    layout.folder().join("digests")
}

/// Converts the store in memory. A damaged ledger is an error. Any other damaged file is named in the warnings.
pub(super) fn read(layout: &Layout) -> Result<Snapshot> {
    let [log_file, ledger_file] = changing_files(layout);
    let ledger: Ledger = read_json(&ledger_file)?.unwrap_or_default();
    let mut conversion = Conversion::new(&ledger);
    let mut warnings = Vec::new();

    for file in list_folder(&digest_folder(layout)).iter().filter(|file| is_json(file)) {
        if let Some(digests) = read_or_warn::<DigestFile>(file, &mut warnings) {
            conversion.add_digests(digests);
        }
    }
    for folder in list_folder(&layout.branches()) {
        if let Some(mut branch) = read_or_warn::<BranchFile>(&folder.join(BRANCH_FILE), &mut warnings) {
            // A rename that was cut short has moved the folder, and left the old name in its file.
            let renamed = ledger.renames.iter().rfind(|rename| layout.branch(&convert::branch(&rename.to)) == folder);
            if let Some(rename) = renamed.filter(|rename| rename.from == branch.name) {
                branch.name.clone_from(&rename.to);
            }
            conversion.add_branch(branch);
        }
    }
    for file in list_folder(&layout.revisions()).iter().filter(|file| is_json(file)) {
        // One that does not parse may have been converted by an upgrade that was killed.
        if let Ok(Some(revision)) = read_json::<RevisionFile>(file) {
            conversion.add_revision(&file.file_stem().unwrap_or_default().to_string_lossy(), revision);
        }
    }
    let mut damaged = Vec::new();
    for line in read_if_present(&log_file)?.unwrap_or_default().split(|byte| *byte == b'\n') {
        match parse_line(line) {
            Some(Ok(line)) => conversion.add_entry(line),
            Some(Err(_)) => damaged.push(line.trim_ascii_end().to_owned()),
            None => {}
        }
    }

    let mut snapshot = conversion.finish(ledger, layout);
    snapshot.record.damaged = damaged;
    snapshot.warnings.extend(snapshot.record.warning(&log_file));
    snapshot.warnings.extend(warnings);
    Ok(snapshot)
}

fn is_json(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "json")
}

fn read_or_warn<T: DeserializeOwned>(file: &Path, warnings: &mut Vec<String>) -> Option<T> {
    read_json(file).inspect_err(|error| warnings.push(error.to_string())).ok().flatten()
}

/// Removes the files of format 1 from a store that has been converted. Damaged ones were not converted, and stay.
pub(super) fn remove_files(layout: &Layout) -> Result<()> {
    // These go last, so while either is there the work is not done.
    let last = changing_files(layout);
    if !last.iter().any(|file| file.exists()) {
        return Ok(());
    }
    for file in list_folder(&digest_folder(layout)) {
        if read_json::<DigestFile>(&file).is_ok() {
            remove_if_present(&file)?;
        }
    }
    _ = fs::remove_dir(digest_folder(layout));
    for file in list_folder(&layout.branches()).iter().map(|folder| folder.join(BRANCH_FILE)) {
        if read_json::<BranchFile>(&file).is_ok() {
            remove_if_present(&file)?;
        }
    }
    for file in &last {
        remove_if_present(file)?;
    }
    Ok(())
}
