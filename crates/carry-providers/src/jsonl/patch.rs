//! The `apply_patch` format, which several clients share.

use carry_core::{Change, ChangeKind};

/// The files that a patch names.
pub(crate) fn patch_changes(patch: &str) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for (verb, path) in patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": ")) {
        let kind = match (verb, changes.last_mut()) {
            ("Add File", _) => ChangeKind::Created,
            ("Update File", _) => ChangeKind::Modified,
            ("Delete File", _) => ChangeKind::Deleted,
            ("Move to", Some(source)) => {
                source.kind = ChangeKind::Deleted;
                ChangeKind::Created
            }
            _ => continue,
        };
        changes.push(Change::new(kind, path.trim()));
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_a_deletion_and_a_creation_and_patched_text_is_no_header() {
        let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n+*** Add File: no\n*** Update File: c d\r\n";
        let expected = [(ChangeKind::Deleted, "a"), (ChangeKind::Created, "b"), (ChangeKind::Modified, "c d")];
        assert_eq!(patch_changes(patch), expected.map(|(kind, path)| Change::new(kind, path)));
    }
}
