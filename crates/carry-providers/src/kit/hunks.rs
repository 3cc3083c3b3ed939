//! The text of an edit, from a tool's arguments or from a diff.
//!
//! ```
//! use carry_providers::kit::hunks::diff_hunks;
//!
//! let hunks = diff_hunks("--- a/fee.py\n+++ b/fee.py\n@@ -1,2 +1,2 @@\n # In cents.\n-FEE = 1\n+FEE = 2\n");
//! assert_eq!((&*hunks[0].old, &*hunks[0].new), ("# In cents.\nFEE = 1\n", "# In cents.\nFEE = 2\n"));
//! ```

use carry_core::{Extent, Hunk};

use crate::kit::jsonl::Json;
use crate::kit::tools::Arguments;

/// What edit tools call the text that they replace, and the text that they put in its place.
pub(super) const REPLACEMENTS: [[&str; 2]; 8] = [
    ["old_string", "new_string"],
    ["oldString", "newString"],
    ["old_str", "new_str"],
    ["oldStr", "newStr"],
    ["old_text", "new_text"],
    ["oldText", "newText"],
    ["TargetContent", "ReplacementContent"],
    ["needle", "repl"],
];

/// What they call the text that they put in a file, and how much of the file that is.
const WRITTEN: [(Extent, &[&str]); 3] = [
    (Extent::File, &["content", "contents", "file_text", "fileText", "text", "CodeContent"]),
    (Extent::Lines, &["insert_text"]),
    (Extent::Sketch, &["code_edit", "code", "changes", "streamingContent", "new_source", "newCode", "body"]),
];

/// What they call a list of several edits to one file.
const LISTS: [&str; 2] = ["edits", "ReplacementChunks"];

/// The text that a call of the edit tool `tool` takes out of its file and puts in, by the usual names of arguments.
pub fn argument_hunks(tool: &str, arguments: &impl Arguments) -> Vec<Hunk> {
    for name in LISTS {
        // Some clients store the list as JSON within a string.
        let text = arguments.text(name).unwrap_or_default();
        let list = if text.is_empty() { arguments.json(name) } else { Json::of(&text) };
        let hunks = Vec::from_iter(list.items().into_iter().filter_map(|edit| hunk(tool, &edit.fields())));
        if !hunks.is_empty() {
            return hunks;
        }
    }
    Vec::from_iter(hunk(tool, arguments))
}

fn hunk(tool: &str, arguments: &impl Arguments) -> Option<Hunk> {
    for names in REPLACEMENTS {
        match names.map(|name| arguments.text(name).unwrap_or_default()) {
            [old, new] if !old.is_empty() => return Some(Hunk::new(Extent::Part, old, new)),
            [_, new] if !new.is_empty() => return Some(Hunk::new(Extent::Lines, "", new)),
            _ => {}
        }
    }
    let mut texts = WRITTEN.iter().map(|(extent, names)| (*extent, arguments.first_text(names)));
    let is_emptied = || WRITTEN[0].1.iter().any(|name| arguments.json(name).raw() == r#""""#);
    let empty = || is_emptied().then(|| (Extent::File, String::new()));
    let (extent, text) = texts.find(|(_, text)| !text.is_empty()).or_else(empty)?;
    let action = format!("{tool} {}", arguments.first_text(&["command", "mode"]));
    let only_adds = extent == Extent::File && (action.contains("append") || action.contains("insert"));
    Some(Hunk::new(if only_adds { Extent::Lines } else { extent }, "", text))
}

/// The hunks of one file's unified diff. Whatever comes before the first `@@` is passed over.
pub fn diff_hunks(diff: &str) -> Vec<Hunk> {
    marked_hunks(diff.lines().skip_while(|line| !line.starts_with("@@")))
}

/// The hunks in lines that start with a space, `-` or `+`. A line that starts with `@@` begins the next.
pub fn marked_hunks(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Hunk> {
    let mut hunks = vec![Hunk::default()];
    for line in lines {
        let (line, last) = (line.as_ref(), hunks.len() - 1);
        let Hunk { old, new, .. } = &mut hunks[last];
        let text = line.get(1..).unwrap_or_default();
        match line.bytes().next() {
            Some(b'@') => hunks.push(Hunk::default()),
            Some(b'-') => old.extend([text, "\n"]),
            Some(b'+') => new.extend([text, "\n"]),
            Some(b' ') | None => {
                old.extend([text, "\n"]);
                new.extend([text, "\n"]);
            }
            _ => {}
        }
    }
    hunks.retain(|hunk| hunk.old != hunk.new);
    hunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_arguments_gives_its_text() {
        let part = |old, new| Hunk::new(Extent::Part, old, new);
        let added = |extent| vec![Hunk::new(extent, "", "b")];
        for (arguments, expected) in [
            (r#"{"old_string": "a\n", "new_string": ""}"#, vec![part("a\n", "")]),
            (r#"{"edits": [{"oldText": "a", "newText": "b"}, {"oldText": "c"}]}"#, vec![part("a", "b"), part("c", "")]),
            (r#"{"edits": "[{\"old_str\": \"a\", \"new_str\": \"b\"}]"}"#, vec![part("a", "b")]),
            (r#"{"content": "b"}"#, added(Extent::File)),
            (r#"{"command": "append", "content": "b"}"#, added(Extent::Lines)),
            (r#"{"insert_line": 3, "new_str": "b"}"#, added(Extent::Lines)),
            (r#"{"code_edit": "b"}"#, added(Extent::Sketch)),
            (r#"{"url": "b", "edits": 3}"#, vec![]),
        ] {
            assert_eq!(argument_hunks("edit", &Json::of(arguments).fields()), expected, "{arguments}");
        }
    }

    #[test]
    fn a_line_that_looks_like_a_header_is_text_within_a_hunk() {
        let hunks = diff_hunks("--- a\n+++ b\n@@ -1 +1 @@\n--- x\n+++ y\n\\ No newline at end of file\n@@\n+é");
        assert_eq!(hunks, [Hunk::new(Extent::Lines, "-- x\n", "++ y\n"), Hunk::new(Extent::Lines, "", "é\n")]);
    }
}
