//! The block in an instruction file that points to the copies.

use std::collections::BTreeSet;
use std::path::Path;

use crate::error::Result;
use crate::language::NOTE_REQUEST;
use crate::plugin::TargetFiles;
use crate::publish::block::Markers;
use crate::text::code;

const START: &str = "<!-- carry:start -->";
const END: &str = "<!-- carry:end -->";

pub(super) fn write(path: &Path, readers: &[&TargetFiles], asks_for_notes: bool) -> Result<()> {
    let front_matter = readers.iter().map(|files| files.front_matter.as_bytes()).max().unwrap_or_default();
    Markers { start: START, end: END }.write(path, front_matter, &block(readers, asks_for_notes))
}

/// It holds nothing of any handoff, so it can be committed and does not change.
fn block(readers: &[&TargetFiles], asks_for_notes: bool) -> String {
    let copies: BTreeSet<_> = readers.iter().map(|files| code(&files.copy)).collect();
    let imports: BTreeSet<_> =
        readers.iter().filter(|files| files.imported).map(|files| format!("\n@{}\n", files.copy)).collect();
    let copies = Vec::from_iter(copies).join(" or ");
    let advice = if readers.iter().all(|files| files.imported) {
        "The handoff from the last session on this branch follows, if there is one.".to_owned()
    } else {
        format!("Before you start, read {copies} if it exists: it is the handoff from the last session on this branch.")
    };
    let request = if asks_for_notes { format!("{NOTE_REQUEST}\n") } else { String::new() };
    format!(
        "{START}\n{advice}\nKeep to its rules, and take up its next step only when asked to go on.\n{request}{}{END}",
        String::from_iter(imports)
    )
}
