//! The files that are changed by tools that several clients share: `apply_patch`, and those of MCP servers.

use carry_core::{Call, CallKind, Change, ChangeKind, Extent};

use crate::kit::hunks::marked_hunks;

/// A longer text is not compared with later edits. Models seldom put one back to the letter.
pub(super) const REPLACED_BYTES: usize = 8_000;

/// A call of `tool` that makes `changes`. Its subject lists their files.
pub fn edit_call(tool: &str, changes: Vec<Change>) -> Call {
    let paths: Vec<_> = changes.iter().map(|change| change.path.as_str()).collect();
    let mut call = Call::new(CallKind::Edit, tool, paths.join(", "));
    call.changes = changes;
    call
}

/// A call of `tool` that applies a patch. See [`patch_changes`] for its form.
pub fn patch_call(tool: &str, patch: &str) -> Call {
    let mut call = edit_call(tool, patch_changes(patch));
    let lines = |mark: char| Vec::from_iter(patch.lines().filter_map(|line| line.strip_prefix(mark))).join("\n");
    if patch.len() <= REPLACED_BYTES {
        call.set_replacement(&lines('-'), &lines('+'));
    }
    call
}

/// The changes in a patch in the form of `apply_patch`, where a line such as `*** Update File: cart.py` comes before
/// each file's hunks.
pub fn patch_changes(patch: &str) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        match line.strip_prefix("*** ").and_then(|header| header.split_once(": ")) {
            Some(("Add File", path)) => changes.push(Change::new(ChangeKind::Created, path.trim())),
            Some(("Update File", path)) => changes.push(Change::new(ChangeKind::Modified, path.trim())),
            Some(("Delete File", path)) => changes.push(Change::new(ChangeKind::Deleted, path.trim())),
            Some(("Move to", path)) => {
                let Some(source) = changes.pop() else { continue };
                changes.extend(Change::moved(source.path, path.trim()));
            }
            _ => continue,
        }
        let is_text = |line: &&str| !line.starts_with("*** ") || line.starts_with("*** End of File");
        let mut hunks = marked_hunks(std::iter::from_fn(|| lines.next_if(is_text)));
        for hunk in hunks.iter_mut().filter(|_| line.starts_with("*** Add File")) {
            hunk.extent = Extent::File;
        }
        if let Some(change) = changes.last_mut() {
            change.hunks = hunks;
        }
    }
    changes
}

/// The ends of the names that file-system and editor servers give their tools.
const MCP_EDITS: &[(ChangeKind, &[&str])] = &[
    (ChangeKind::Created, &["create_file", "create_new_file", "create_text_file"]),
    (ChangeKind::Deleted, &["delete_file", "move_file", "remove_file"]),
    (ChangeKind::Modified, &["__edit", "__write", "edit_block", "edit_file", "write_file", "replace_text_in_file"]),
    (ChangeKind::Modified, &["_after_symbol", "_before_symbol", "_symbol_body", "replace_content", "replace_regex"]),
];

/// What file-system and editor servers call the argument that names the file.
pub const MCP_PATHS: &[&str] =
    &["file_path", "path", "relative_path", "filePath", "pathInProject", "absolute_path", "notebook_path", "source"];

/// What an MCP tool does to the file at `path`, as far as its name tells. Only a move has a `destination`.
pub fn mcp_changes(tool: &str, path: &str, destination: &str) -> Vec<Change> {
    let tool = tool.to_ascii_lowercase();
    // A code host's tools have the same names, but change its copy of the repository.
    let is_local = !path.is_empty() && !tool.contains("github") && !tool.contains("gitlab");
    let edit = MCP_EDITS.iter().find(|(_, names)| is_local && names.iter().any(|name| tool.ends_with(name)));
    match edit {
        Some(_) if !destination.is_empty() => Change::moved(path, destination).into(),
        _ => Vec::from_iter(edit.map(|(kind, _)| Change::new(*kind, path))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_a_deletion_and_a_creation_and_patched_text_is_no_header() {
        let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n+*** Add File: no\n*** Update File: c d\r\n";
        let [from, to] = Change::moved("a", "b");
        let to = to.with_hunks([carry_core::Hunk::new(Extent::Lines, "", "*** Add File: no\n")]);
        assert_eq!(patch_changes(patch), [from, to, Change::new(ChangeKind::Modified, "c d")]);
    }
}
