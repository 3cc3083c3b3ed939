//! Replays the log of edits in which VS Code stores a chat.
//!
//! Each line has a `kind`. With 0, `v` is the whole state. 1 sets the value at the path `k`, and 3 deletes it. 2 appends
//! to the list there, after cutting that to the length `i`.

use std::path::Path;

use carry_core::Result;

use crate::kit::jsonl::{self, Fields, Json, Lines, Lost};

/// No path in a chat is nearly this long.
const DEEPEST: usize = 32;

/// A JSON value that is taken apart only as far as an edit reaches into it.
enum Node {
    Source(String),
    /// Each member's key is in its source form.
    Object(Vec<(String, Node)>),
    List(Vec<Node>),
}

/// The state after the last edit, as JSON, and what could not be read.
pub(super) fn replay(path: &Path) -> Result<(String, Lost)> {
    let mut state = Node::Source("{}".to_owned());
    let lost = Lines::open(path)?.each(|line| jsonl::parse(line).map(|edit| _ = apply(&mut state, &edit)))?;
    let mut text = String::new();
    state.write(&mut text);
    Ok((text, lost))
}

/// `None` if the edit does not fit the state, as after a line was lost.
fn apply(state: &mut Node, edit: &Fields) -> Option<()> {
    let (keys, value) = (edit.get("k").items(), edit.get("v"));
    let node = keys.iter().filter(|_| keys.len() <= DEEPEST).try_fold(state, |node, key| node.child(*key))?;
    match edit.get("kind").raw() {
        "0" => *node = Node::of(value),
        "1" | "3" if (1..=DEEPEST).contains(&keys.len()) => *node = Node::of(value),
        "2" => {
            let Node::List(items) = node.opened(true) else { return None };
            items.truncate(edit.get("i").number().unwrap_or(usize::MAX));
            items.extend(value.items().into_iter().map(Node::of));
        }
        _ => {}
    }
    Some(())
}

impl Node {
    fn of(value: Json) -> Self {
        Self::Source(if value.exists() { value.raw() } else { "null" }.to_owned())
    }

    /// Takes it apart by one level. `null` becomes an empty list or object.
    fn opened(&mut self, as_list: bool) -> &mut Self {
        if let Self::Source(source) = self {
            let value = Json::of(source);
            *self = match source.chars().next() {
                Some('[') => Self::List(value.items().into_iter().map(Self::of).collect()),
                Some('n') if as_list => Self::List(Vec::new()),
                _ => Self::Object(
                    value.members().into_iter().map(|(key, it)| (key.raw().into(), Self::of(it))).collect(),
                ),
            };
        }
        self
    }

    fn child(&mut self, key: Json) -> Option<&mut Self> {
        match self.opened(!key.is_string()) {
            Self::Object(members) if key.is_string() => {
                let at = members.iter().position(|(known, _)| known == key.raw()).unwrap_or(members.len());
                if at == members.len() {
                    members.push((key.raw().to_owned(), Self::of(Json::default())));
                }
                Some(&mut members[at].1)
            }
            Self::List(items) => {
                let at: usize = key.number()?;
                if at == items.len() {
                    items.push(Self::of(Json::default()));
                }
                items.get_mut(at)
            }
            _ => None,
        }
    }

    fn write(&self, text: &mut String) {
        let (brackets, parts) = match self {
            Self::Source(source) => return text.push_str(source),
            Self::Object(members) => (['{', '}'], Vec::from_iter(members.iter().map(|(key, it)| (Some(key), it)))),
            Self::List(items) => (['[', ']'], Vec::from_iter(items.iter().map(|item| (None, item)))),
        };
        text.push(brackets[0]);
        for (at, (key, value)) in parts.into_iter().enumerate() {
            text.push_str(if at > 0 { "," } else { "" });
            text.extend(key.into_iter().flat_map(|key| [key.as_str(), ":"]));
            value.write(text);
        }
        text.push(brackets[1]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_edit_is_applied_and_one_that_does_not_fit_is_passed_over() {
        let lines = [
            r#"{"kind":0,"v":{"a":[{"b":["x","y"]}],"c":1}}"#,
            r#"{"kind":2,"k":["a",0,"b"],"v":["z"],"i":1}"#,
            r#"{"kind":2,"k":["d"],"v":[2]}"#,
            r#"{"kind":1,"k":["a",0,"e"],"v":"cut \ud83d"}"#,
            r#"{"kind":1,"k":["a",7,"e"],"v":1}"#,
            r#"{"kind":3,"k":["c"]}"#,
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, lines.join("\n")).unwrap();
        assert_eq!(replay(file.path()).unwrap().0, r#"{"a":[{"b":["x","z"],"e":"cut \ud83d"}],"c":null,"d":[2]}"#);
    }
}
