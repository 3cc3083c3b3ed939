//! Matches the paths that a user gives with those that sessions record.

use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};
use crate::model::{CallKind, Event, EventKind};
use crate::project::Project;

/// `path` as it is meant in the working folder.
pub(crate) fn working_path(project: &Project, path: &Path) -> PathBuf {
    project.root.join(&project.folder).join(path)
}

/// A path that is absolute or relative to the working folder, from the project's root. It need not exist.
pub(crate) fn path_from_root(project: &Project, path: &Path) -> Result<String> {
    let mut plain = PathBuf::new();
    for part in working_path(project, path).components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    let root = project.root.canonicalize().unwrap_or_else(|_| project.root.clone());
    // The file's own name is kept if it is a link that leads out of the project.
    let inside = plain.ancestors().find_map(|known| {
        let real = known.canonicalize().ok()?.join(plain.strip_prefix(known).ok()?);
        Some(real.strip_prefix(&root).ok()?.to_owned())
    });
    let inside = inside.or_else(|| Some(plain.strip_prefix(&project.root).ok()?.to_owned()));
    let inside = inside.ok_or_else(|| Error::invalid(path, "it is outside this project"))?;
    Ok(Vec::from_iter(inside.iter().map(|part| part.to_string_lossy())).join("/"))
}

/// A path from the project's root as sessions record it, which is redacted.
pub(crate) fn recorded_path(project: &Project, path: &str) -> String {
    let redacted = project.redactor.redact(&format!("./{path}"));
    in_project(redacted.as_str()).unwrap_or(path).to_owned()
}

/// A recorded path from the project's root, unless it leads elsewhere. That of a session with no folder is relative.
pub(crate) fn in_project(path: &str) -> Option<&str> {
    let is_elsewhere = path.starts_with(['/', '~', '\\']) || path.get(1..3) == Some(":/") || path.starts_with("../");
    (!is_elsewhere).then(|| path.trim_start_matches("./"))
}

/// Whether a turn read or changed the file or folder at `path`, which is recorded and from the project's root.
pub(super) fn touches(turn: &[Event], path: &str) -> bool {
    let is_within = |recorded: &str| {
        let rest = in_project(recorded).and_then(|recorded| recorded.strip_prefix(path));
        rest.is_some_and(|rest| path.is_empty() || rest.is_empty() || rest.starts_with('/'))
    };
    turn.iter().any(|event| match &event.kind {
        EventKind::Call(call) if call.kind == CallKind::Read => is_within(&call.subject.replace('\\', "/")),
        EventKind::Call(call) => {
            call.possible_changes().iter().chain(call.possible_spelled_out()).any(|change| is_within(&change.path))
        }
        _ => false,
    })
}
