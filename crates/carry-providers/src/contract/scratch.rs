//! A temporary copy of a fixture, which a check may damage.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use carry_core::Host;
use tempfile::TempDir;

use super::{Checked, breach};

pub(super) struct Scratch {
    /// Holds the home folder, with room beside it.
    pub(super) folder: TempDir,
    pub(super) host: Host,
}

impl Scratch {
    pub(super) fn copy(fixture: &Host) -> Checked<Self> {
        let folder = tempfile::tempdir().map_err(breach)?;
        let home = folder.path().join("home");
        let moved = |path: &Path| path.strip_prefix(fixture.home()).map_or(path.to_owned(), |rest| home.join(rest));
        fs::create_dir(&home).map_err(breach)?;
        for (path, content) in files_in(fixture.home())? {
            let copy = moved(&path);
            copy.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(copy, content)).map_err(breach)?;
        }
        let vars = fixture.vars().map(|(name, value)| (name, moved(Path::new(value))));
        let host = Host::new(&home).with_vars(vars);
        Ok(Self { folder, host })
    }

    /// Every file in the home folder, with its content.
    pub(super) fn files(&self) -> Checked<BTreeMap<PathBuf, Vec<u8>>> {
        files_in(self.host.home())
    }
}

fn files_in(folder: &Path) -> Checked<BTreeMap<PathBuf, Vec<u8>>> {
    let unreadable = |path: &Path, error: io::Error| format!("cannot read {}: {error}", path.display());
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).map_err(|error| unreadable(folder, error))? {
        let path = entry.map_err(|error| unreadable(folder, error))?.path();
        if path.is_dir() {
            files.append(&mut files_in(&path)?);
        } else {
            let content = fs::read(&path).map_err(|error| unreadable(&path, error))?;
            files.insert(path, content);
        }
    }
    Ok(files)
}
