//! The files that were changed.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Turn, commands, discards};
use crate::model::{CallKind, ChangeKind, EventKind, Outcome, Timestamp};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ChangedFile {
    pub(crate) path: String,
    /// What all of its edits come to.
    pub(crate) kind: ChangeKind,
    pub(crate) edits: usize,
    /// When it was first edited.
    pub(crate) since: Timestamp,
    /// When it was last edited. `None` in a digest of format 1.
    #[serde(default)]
    pub(crate) until: Option<Timestamp>,
    /// Whether no record says that any of its edits took place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unconfirmed: bool,
}

/// Changed files, the last edited last.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Files(pub(crate) Vec<ChangedFile>);

impl Files {
    pub(super) fn of(turns: &[Turn]) -> Self {
        let (mut edits, mut edited) = (Vec::new(), HashSet::new());
        // Where the edits since the last commit start.
        let mut uncommitted = 0;
        for (turn, event) in turns.iter().flat_map(|turn| turn.events.iter().map(move |event| (turn, event))) {
            let EventKind::Call(call) = &event.kind else { continue };
            let edit = |path: &str, kind| ChangedFile {
                path: path.to_owned(),
                kind,
                edits: 1,
                since: event.time.unwrap_or(turn.began),
                until: event.time,
                unconfirmed: call.kind == CallKind::Edit && call.outcome == Outcome::Unknown,
            };
            if call.kind == CallKind::Shell && call.subject.contains("git ") {
                let discarded = discards::discarded(call);
                if !discarded.is_empty() {
                    // Git keeps the files that it does not know yet.
                    let is_lost = |file: &ChangedFile| {
                        file.kind != ChangeKind::Created && discards::is_among(&file.path, &discarded)
                    };
                    let recent = edits.split_off(uncommitted);
                    edits.extend(recent.into_iter().filter(|file| !is_lost(file)));
                }
                if call.subject.contains(" commit") {
                    uncommitted = edits.len();
                } else if !discarded.is_empty() {
                    continue;
                }
            }
            for change in call.possible_changes() {
                edited.insert(change.path.as_str());
                edits.push(edit(&change.path, change.kind));
            }
            // Few clients record what a command removed, and a scratch file would stay listed as new.
            let may_remove = call.kind == CallKind::Shell && call.changes.is_empty() && call.subject.contains("rm ");
            if may_remove && call.outcome == Outcome::Succeeded {
                for name in commands::removed(&call.subject) {
                    let path = edited.take(name.as_str()).or_else(|| edited.take(format!("./{name}").as_str()));
                    edits.extend(path.map(|path| edit(path, ChangeKind::Deleted)));
                }
            }
        }
        Self::fold(edits)
    }

    /// What these edits, oldest first, come to for each file.
    pub(crate) fn fold(edits: impl IntoIterator<Item = ChangedFile>) -> Self {
        let mut files: HashMap<String, (usize, ChangedFile)> = HashMap::new();
        for (order, mut edit) in edits.into_iter().enumerate() {
            if edit.path.starts_with("./.carry/") {
                continue;
            }
            if let Some((_, earlier)) = files.remove(&edit.path) {
                edit.kind = match (earlier.kind, edit.kind) {
                    (ChangeKind::Created, ChangeKind::Deleted) => continue,
                    (ChangeKind::Created, _) => ChangeKind::Created,
                    (_, ChangeKind::Deleted) => ChangeKind::Deleted,
                    _ => ChangeKind::Modified,
                };
                (edit.edits, edit.since) = (edit.edits + earlier.edits, earlier.since);
                edit.unconfirmed &= earlier.unconfirmed;
            }
            files.insert(edit.path.clone(), (order, edit));
        }
        let mut files: Vec<_> = files.into_values().collect();
        files.sort_by_key(|(order, _)| *order);
        Self(files.into_iter().map(|(_, file)| file).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_come_to_one_change_a_file() {
        use ChangeKind::{Created, Deleted, Modified};
        let edits = [("a", Created), ("b", Created), ("c", Deleted), ("c", Created), ("b", Deleted), ("a", Modified)];
        let edits = edits.map(|(path, kind)| ChangedFile {
            path: path.into(),
            kind,
            edits: 1,
            since: Timestamp::default(),
            until: None,
            unconfirmed: false,
        });
        let files: Vec<_> = Files::fold(edits).0.into_iter().map(|file| (file.path, file.kind, file.edits)).collect();
        assert_eq!(files, [("c".into(), Modified, 2), ("a".into(), Created, 2)]);
    }
}
