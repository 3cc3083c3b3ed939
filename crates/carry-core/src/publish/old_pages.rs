//! Tells what can be told of edits in a page that was stored without a revision.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::handoff::Heading;
use crate::record::Record;
use crate::text::key;

/// A program that copies a store fills each file within this time of making it.
const COPYING: Duration = Duration::from_secs(2);

/// The keys of all that the log has, in force or not.
pub(super) fn logged_keys(record: &Record) -> HashSet<String> {
    record.entries.iter().flat_map(|entry| [key(&entry.text), key(&entry.line())]).collect()
}

/// The page without the rules and decisions that carry cannot have written: those that were never `logged`, and have
/// neither a tag nor a sign of having been shortened or struck out.
pub(super) fn without_typed_entries(page: &str, logged: &HashSet<String>) -> String {
    let is_typed = |item: &str| {
        !["_(", "…", "~~", "`carry ", "[REDACTED"].iter().any(|own| item.contains(own)) && !logged.contains(&key(item))
    };
    let mut is_log = false;
    let kept = page.split_inclusive('\n').filter(|line| {
        if let Some(title) = line.strip_prefix("## ") {
            is_log = [Heading::Rules, Heading::Decisions].iter().any(|heading| heading.title() == title.trim_end());
        }
        !(is_log && line.strip_prefix("- ").or(line.strip_prefix("* ")).is_some_and(|item| is_typed(item.trim_end())))
    });
    kept.collect()
}

/// Whether a file is newer than its folder. carry moves each file into place, so it leaves none that is.
pub(super) fn was_changed_in_place(file: &Path) -> bool {
    let modified = |path: &Path| fs::metadata(path).ok()?.modified().ok();
    modified(file).zip(file.parent().and_then(modified)).is_some_and(|(file, folder)| file > folder + COPYING)
}
