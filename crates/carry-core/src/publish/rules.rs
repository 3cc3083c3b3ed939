//! The repository's rules in an instruction file, for those who lack carry.

use std::path::Path;

use super::block::Markers;
use super::targets::resolve_inside;
use crate::error::Result;
use crate::project::Project;
use crate::text::{inline, key, list_item};

const MARKERS: Markers = Markers { start: "<!-- carry:rules:start -->", end: "<!-- carry:rules:end -->" };
const ADVICE: &str = "<!-- `carry rules publish` replaces this block. Write other rules outside it. -->";

/// Makes `rules`, which have been redacted, the block in the file at `path`. With none, a file that has no block is left
/// as it is. The user is told of each line that the block loses, since it may be a teammate's.
pub(crate) fn publish_rules(project: &Project, path: &Path, rules: &[String]) -> Result<()> {
    // A link that came with the repository must not lead the writing elsewhere.
    if path.starts_with(&project.root) && !path.components().any(|part| part.as_os_str() == "..") {
        resolve_inside(&project.root, path)?;
    }
    let old = MARKERS.read(path)?;
    if old.is_none() && rules.is_empty() {
        return Ok(());
    }
    let list: String = rules.iter().map(|rule| format!("- {}\n", without_imports(&inline(rule)))).collect();
    let body = if rules.is_empty() { String::new() } else { format!("\n## Rules of this repository\n\n{list}\n") };
    MARKERS.write(path, b"", &format!("{}\n{ADVICE}\n{body}{}", MARKERS.start, MARKERS.end))?;
    let gone = old.iter().flat_map(|block| block.lines()).filter_map(list_item);
    for item in gone.filter(|item| rules.iter().all(|rule| key(rule) != key(item))) {
        project.tell(format!("No longer published: {}", project.redactor.redact(&inline(item))));
    }
    Ok(())
}

/// Whether the file at `path` has a block of rules.
pub(super) fn has_published(path: &Path) -> bool {
    MARKERS.read(path).is_ok_and(|block| block.is_some())
}

/// Erases the project's secrets from the rules in the file at `path`. The user is told, since it may be committed.
pub(super) fn erase_published(project: &Project, path: &Path) -> Result<()> {
    let Some(block) = MARKERS.read(path)?.map(|block| block.replace("\r\n", "\n")) else { return Ok(()) };
    let erase = |line: &str| match line.strip_prefix("- ") {
        Some(rule) => format!("- {}", project.erasers().own.erased(rule)),
        None => line.to_owned(),
    };
    let erased = String::from_iter(block.split_inclusive('\n').map(erase));
    if erased != block {
        MARKERS.write(path, b"", &erased)?;
        let notice = format!("Masked a secret in the rules that are published in {}", path.display());
        project.tell(project.redactor.redact(&notice).into_string());
    }
    Ok(())
}

/// Some assistants read in the file that an `@path` outside code names.
fn without_imports(line: &str) -> String {
    let escape = |(at, part): (usize, &str)| if at % 2 == 0 { part.replace(" @", " \\@") } else { part.to_owned() };
    Vec::from_iter(format!(" {line}").split('`').enumerate().map(escape)).join("`").trim_start().to_owned()
}
