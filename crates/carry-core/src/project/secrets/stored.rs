//! The files in which secrets are remembered: the user's key, and lists with a keyed hash on each line.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use carry_redact::{Fingerprint, Key};

use crate::error::{Error, Result};
use crate::files::{TEMPORARY, append_lines, create_private_folder};
use crate::model::Host;

/// What the files held at one moment.
#[derive(Default, PartialEq)]
pub(super) struct Stored {
    key: Option<[u8; 16]>,
    fingerprints: BTreeSet<Fingerprint>,
    digest: String,
}

impl Stored {
    /// Reads the user's list and a project's `lists`. Without the key they mean nothing, and count as empty.
    pub(super) fn read(host: &Host, lists: &[PathBuf]) -> Result<Self> {
        let Some(bytes) = read_key(host)? else { return Ok(Self::default()) };
        let mut text = String::new();
        for list in [scrubbed_list(host)].iter().chain(lists) {
            text.extend(read(list)?.into_iter().flat_map(|lines| [lines, "\n".to_owned()]));
        }
        // A writer that was killed may have left half a line.
        let fingerprints = BTreeSet::from_iter(text.split_whitespace().filter_map(|line| line.parse().ok()));
        let digest = if fingerprints.is_empty() { String::new() } else { Key::new(bytes).digest(&text) };
        Ok(Self { key: Some(bytes), fingerprints, digest })
    }

    pub(super) fn key(&self) -> Option<Key> {
        self.key.map(Key::new)
    }

    pub(super) fn fingerprints(&self) -> &BTreeSet<Fingerprint> {
        &self.fingerprints
    }

    /// It changes whenever the lists do, and is empty if they are.
    pub(super) fn digest(&self) -> &str {
        &self.digest
    }

    pub(super) fn has(&self, value: &str) -> bool {
        self.key().is_some_and(|key| key.fingerprints(value).iter().all(|it| self.fingerprints.contains(it)))
    }
}

fn folder(host: &Host) -> PathBuf {
    host.data_home().join("carry").join("secrets")
}

pub(super) fn key_file(host: &Host) -> PathBuf {
    folder(host).join("key")
}

/// The list of the values that are kept out of all of the user's projects.
pub(super) fn scrubbed_list(host: &Host) -> PathBuf {
    folder(host).join("scrubbed")
}

/// Adds values to the user's list.
pub(crate) fn note_scrubbed(host: &Host, values: &[String]) -> Result<()> {
    let key = create_key(host)?;
    let stored = Stored::read(host, &[])?;
    let fingerprints = BTreeSet::from_iter(values.iter().flat_map(|value| key.fingerprints(value)));
    append(&scrubbed_list(host), &(&fingerprints - &stored.fingerprints))
}

/// The keyed hashes of the patterns that all of the user's projects have been swept for.
fn swept_list(host: &Host) -> PathBuf {
    folder(host).join("swept")
}

/// Those of the user's `patterns` that are not on that list.
pub(crate) fn unswept_patterns(host: &Host, patterns: &[String]) -> Result<Vec<String>> {
    if patterns.is_empty() {
        return Ok(Vec::new());
    }
    let (key, swept) = (create_key(host)?, read(&swept_list(host))?.unwrap_or_default());
    Ok(patterns.iter().filter(|pattern| !swept.contains(&key.digest(pattern))).cloned().collect())
}

pub(crate) fn note_swept_patterns(host: &Host, patterns: &[String]) -> Result<()> {
    let key = create_key(host)?;
    append_lines(&swept_list(host), String::from_iter(patterns.iter().map(|it| key.digest(it) + "\n")).as_bytes())
}

pub(super) fn append(list: &Path, fingerprints: &BTreeSet<Fingerprint>) -> Result<()> {
    append_lines(list, String::from_iter(fingerprints.iter().map(|it| format!("{it}\n"))).as_bytes())
}

/// The user's key, which is made if there is none. Of several processes that make one at once, the first wins.
pub(super) fn create_key(host: &Host) -> Result<Key> {
    let path = key_file(host);
    let create = || -> io::Result<()> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        create_private_folder(&folder(host))?;
        let mut file = tempfile::Builder::new().prefix(TEMPORARY.0).suffix(TEMPORARY.1).tempfile_in(folder(host))?;
        writeln!(file, "{:032x}", u128::from_be_bytes(bytes))?;
        file.as_file().sync_data()?;
        match file.persist_noclobber(&path) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
            _ => Ok(()),
        }
    };
    if read_key(host)?.is_none() {
        create().map_err(Error::io(&path))?;
    }
    read_key(host)?.map(Key::new).ok_or_else(|| Error::io(path)(io::ErrorKind::NotFound.into()))
}

fn read_key(host: &Host) -> Result<Option<[u8; 16]>> {
    let path = key_file(host);
    let Some(text) = read(&path)? else { return Ok(None) };
    match u128::from_str_radix(text.trim(), 16) {
        Ok(number) if text.trim().len() == 32 => Ok(Some(number.to_be_bytes())),
        _ => Err(Error::invalid(
            path,
            "this key is damaged, so known secrets cannot be masked; move it away, and run `carry scrub` again for each",
        )),
    }
}

fn read(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(Error::io(path)(error)),
    }
}
