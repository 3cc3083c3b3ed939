//! Brings a store to this format, and takes over the one that the project had before it was a repository.
//!
//! Everything new is written before anything old is removed, and every step can be done twice. So a kill at any point
//! leaves a store that opens whole, and the next writer finishes the work.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::layout::{Format, Layout};
use super::lock::Lock;
use super::snapshot::Snapshot;
use super::transaction::move_files;
use super::{format1, to_json};
use crate::error::{Error, Result};
use crate::files::{append_lines, files_under, read_if_present, remove_if_present, write_if_changed};

/// Says whether there was anything to do.
pub(super) fn upgrade(layout: &Layout, earlier: Option<&Layout>, _lock: &Lock) -> Result<bool> {
    let is_format_1 = layout.format()? == Format::One;
    let earlier = earlier.filter(|earlier| earlier.version().exists());
    if is_format_1 {
        // An upgrade that was killed has left these, and an earlier release may have changed the store since.
        for folder in [layout.shareable(), layout.local()].iter().filter(|folder| folder.exists()) {
            fs::remove_dir_all(folder).map_err(Error::io(folder))?;
        }
    }
    if is_format_1 || earlier.is_some() {
        write_whole(Snapshot::read(layout, earlier)?)?;
    }
    format1::remove_files(layout)?;
    if let Some(earlier) = earlier {
        take_files(earlier, layout)?;
    }
    Ok(is_format_1 || earlier.is_some())
}

fn write_whole(mut snapshot: Snapshot) -> Result<()> {
    fn write(path: &Path, value: &impl Serialize) -> Result<()> {
        write_if_changed(path, &to_json(path, value)?)
    }
    let layout = &snapshot.layout.clone();
    let wanted = snapshot.unsaved.digests.par_iter().filter(|(session, _)| !snapshot.record().is_forgotten(session));
    wanted.try_for_each(|(session, digests)| write(&layout.digests(session), digests))?;
    for (id, revision) in &snapshot.unsaved.revisions {
        write(&layout.revision(id), revision)?;
    }
    for (branch, saved) in &snapshot.unsaved.repositories {
        write(&layout.saved_repository(branch), saved)?;
    }
    snapshot.record.rewrite(&layout.record(), |_| true)?;
    snapshot.change_local(|local| local.rewrite(&layout.local_tables(), |_| true))?;
    write(&layout.local_state(), &snapshot.state)?;
    layout.declare_current_format()
}

/// Moves over the files that a snapshot does not hold, and removes the earlier store.
fn take_files(earlier: &Layout, layout: &Layout) -> Result<()> {
    // The file that declares its format goes last, since the work is taken up again for as long as that is there.
    format1::remove_files(earlier)?;
    append_lines(&layout.secrets(), &read_if_present(&earlier.secrets())?.unwrap_or_default())?;
    for folder in [Layout::transcripts, Layout::branches, Layout::launches, Layout::revisions] {
        move_files(&folder(earlier), &folder(layout))?;
    }
    for file in files_under(earlier.folder()).into_iter().filter(|file| *file != earlier.version()) {
        remove_if_present(&file)?;
    }
    fs::remove_dir_all(earlier.folder()).map_err(Error::io(earlier.folder()))
}
