//! Sweeps the files that all of a user's projects share, apart from their rules.

use std::fs;
use std::path::Path;

use super::{replace, sweep_page};
use crate::error::{Error, Result};
use crate::files::{list_folder, remove_if_present};
use crate::model::Host;
use crate::project::{Eraser, hooks_log, session_index};

/// Sweeps the index of sessions, the hooks' log, and the drafts that an editor has left beside the index.
pub(crate) fn sweep_user_files(host: &Host, eraser: &Eraser) -> Vec<Error> {
    let index = session_index(host);
    let mut results = vec![sweep_index(eraser, &index), sweep_log(eraser, &hooks_log(host))];
    let beside = index.parent().map(list_folder).unwrap_or_default();
    let drafts = beside.iter().filter(|file| file.extension().is_some_and(|end| end == "md"));
    results.extend(drafts.map(|draft| sweep_page(eraser, draft, || true)));
    results.into_iter().filter_map(Result::err).collect()
}

/// The index is only a cache, and the next listing makes it anew.
fn sweep_index(eraser: &Eraser, index: &Path) -> Result<()> {
    let bytes = fs::read(index).unwrap_or_default();
    // Each text has its length before it, and bytes that are no text after it.
    let text = String::from_utf8_lossy(&bytes).replace(|c: char| c.is_control() || c == '\u{fffd}', "\n");
    if eraser.finds_in(&text) { remove_if_present(index) } else { Ok(()) }
}

fn sweep_log(eraser: &Eraser, log: &Path) -> Result<()> {
    let text = fs::read_to_string(log).unwrap_or_default();
    let erase = |line: &str| {
        let message = line.splitn(3, ' ').last().unwrap_or_default();
        format!("{}{}", &line[..line.len() - message.len()], eraser.erased(message))
    };
    let erased = String::from_iter(text.split_inclusive('\n').map(erase));
    if erased == text { Ok(()) } else { replace(log, erased.as_bytes()) }
}
