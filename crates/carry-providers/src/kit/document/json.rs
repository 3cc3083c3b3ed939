//! Edits JSON, with or without comments.

use std::path::Path;
use std::sync::LazyLock;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode, CstStringLit};
use regex::{Captures, Regex};
use serde_json::Value;

use super::{Document, Refusal, wrong_type};

/// An escape. The group is one for half a surrogate pair, which JavaScript writes when it has cut an emoji in two.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\(ud[89a-f][0-9a-f]{2})|\\\\";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(crate) struct Json {
    root: CstRootNode,
    /// A character that the file lacks. The parser refuses half a surrogate pair, so this stands in for the backslash
    /// of each one until the text is written.
    backslash: char,
}

impl Json {
    /// Accepts no more than the clients do, so as not to build on a file that its owner cannot read.
    pub(crate) fn parse(text: &str, allow_trailing_commas: bool) -> Result<Self, Refusal> {
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let unused = ('\u{fdd0}'..='\u{fdef}').find(|character| !text.contains(*character));
        let backslash = unused.unwrap_or('\\');
        let hide = |escape: &Captures| match escape.get(1) {
            Some(half) => format!("{backslash}{}", half.as_str()),
            None => escape[0].to_owned(),
        };
        let has_surrogates = text.contains("\\ud") || text.contains("\\uD");
        let text = if has_surrogates { ESCAPE.replace_all(text, hide) } else { text.into() };
        let root = CstRootNode::parse(&text, &options);
        root.map(|root| Self { root, backslash })
            .map_err(|error| format!("line {}: {}", error.line_display(), error.kind()))
    }

    /// Appends `item` to the list, unless an item there runs `command` already, perhaps from another folder.
    ///
    /// A hook that gets a new command line also gets the `shell` that this was written for, unless it names one.
    pub(crate) fn add_hook(&self, keys: &[String], item: &Value, command: &str) -> Result<(), Refusal> {
        let (table, name) = self.table_above(keys)?;
        let list = property(&table, name).unwrap_or_else(|| table.append(name, CstInputValue::Array(Vec::new())));
        let list = list.array_value().ok_or_else(|| wrong_type(keys, "a list"))?;
        let calls = calls(&list.clone().into(), command);
        if calls.is_empty() {
            list.ensure_multiline();
            list.append(input(item));
        }
        for call in calls.into_iter().filter(|call| call.decoded_value().is_ok_and(|old| old != command)) {
            let hook = call.ancestors().find_map(|node| node.as_object());
            call.replace_with(command.into());
            let shell = item["hooks"][0].get("shell");
            if let Some((hook, shell)) = hook.filter(|hook| property(hook, "shell").is_none()).zip(shell) {
                hook.append("shell", input(shell));
            }
        }
        Ok(())
    }

    /// Removes each hook that runs `command`, and the group around it if that holds no other.
    pub(crate) fn remove_hook(&self, keys: &[String], command: &str, keep_positions: bool) {
        let Some(list) = self.node(keys).and_then(|node| node.as_array()) else { return };
        for item in list.elements().into_iter().rev() {
            for call in calls(&item, command) {
                let Some((hook, siblings)) = enclosing_item(call.into()) else { continue };
                let is_grouped = siblings.ancestors().count() > list.ancestors().count();
                let is_followed = item.element_index().is_some_and(|index| index + 1 < list.elements().len());
                if is_grouped && siblings.elements().len() == 1 && !(keep_positions && is_followed) {
                    item.clone().remove();
                } else {
                    hook.remove();
                }
            }
        }
    }

    fn node(&self, keys: &[String]) -> Option<CstNode> {
        keys.iter().try_fold(self.root.value()?, |node, key| property(&node.as_object()?, key)?.value())
    }

    /// The object that is to hold the last of `keys`, made if need be, and that key.
    fn table_above<'k>(&self, keys: &'k [String]) -> Result<(CstObject, &'k str), Refusal> {
        let (name, above) = keys.split_last().ok_or("an edit names no key")?;
        let mut table = self.root.object_value_or_create().ok_or_else(|| wrong_type(&[], "an object"))?;
        for (depth, key) in above.iter().enumerate() {
            let member = property(&table, key).unwrap_or_else(|| table.append(key, CstInputValue::Object(Vec::new())));
            table = member.object_value().ok_or_else(|| wrong_type(&keys[..=depth], "an object"))?;
        }
        Ok((table, name))
    }
}

impl Document for Json {
    fn get(&self, keys: &[String]) -> Option<Value> {
        self.node(keys)?.to_serde_value()
    }

    fn set(&mut self, keys: &[String], value: &Value) -> Result<(), Refusal> {
        let (table, name) = self.table_above(keys)?;
        match property(&table, name) {
            Some(member) => member.set_value(input(value)),
            None => drop(table.append(name, input(value))),
        }
        Ok(())
    }

    fn remove(&mut self, keys: &[String]) {
        let member = keys.split_last().and_then(|(name, above)| property(&self.node(above)?.as_object()?, name));
        if let Some(member) = member {
            member.remove();
        }
    }

    fn is_empty(&self, keys: &[String]) -> bool {
        let text = if keys.is_empty() { Some(self.text()) } else { self.node(keys).map(|node| node.to_string()) };
        text.is_some_and(|text| matches!(text.split_whitespace().collect::<String>().as_str(), "{}" | "[]"))
    }

    fn as_json(&self) -> Option<&Json> {
        Some(self)
    }

    fn text(&self) -> String {
        self.root.to_string().replace(self.backslash, "\\")
    }
}

/// Where a key is repeated, the clients go by the last.
fn property(table: &CstObject, name: &str) -> Option<CstObjectProp> {
    table.properties().into_iter().rfind(|member| member.decoded_name().is_some_and(|key| key == name))
}

/// The strings under `node` that run `command`.
fn calls(node: &CstNode, command: &str) -> Vec<CstStringLit> {
    match node.as_string_lit() {
        Some(text) => {
            text.decoded_value().is_ok_and(|line| same_call(&line, command)).then_some(text).into_iter().collect()
        }
        None => node.children().iter().flat_map(|child| calls(child, command)).collect(),
    }
}

/// Whether two command lines give the same arguments to a program of the same name. Other tools have a `hook` command
/// too.
pub(crate) fn same_call(one: &str, other: &str) -> bool {
    let words = |line: &str| {
        let call = ["& ", "powershell -NoProfile -Command "].iter().find_map(|opening| line.strip_prefix(opening));
        let mut words = shlex::split(call.unwrap_or(line))?;
        let program = words.first_mut()?;
        *program = Path::new(program).file_name()?.to_str()?.trim_end_matches(".exe").to_owned();
        Some(words)
    };
    one == other || words(one).is_some_and(|one| Some(one) == words(other))
}

/// The nearest item of a list that holds `node`, and that list.
fn enclosing_item(node: CstNode) -> Option<(CstNode, CstArray)> {
    let parent = node.parent()?;
    match parent.as_array() {
        Some(list) => Some((node, list)),
        None => enclosing_item(parent.into()),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_is_written_back_as_it_was() {
        let members = r#""cut \uD83D": ["\ude00\ud83d\ud83d\ude00", "\\ud83d ?"], "whole": "\ud83d\ude00""#;
        let members = members.replace('?', "\u{fdd0}");
        let mut document = Json::parse(&format!("{{{members}, \"n\": 1}}"), false).unwrap();
        document.set(&["n".to_owned()], &2.into()).unwrap();
        assert_eq!(document.text(), format!("{{{members}, \"n\": 2}}"));
        assert_eq!(document.get(&["whole".to_owned()]).unwrap(), "😀");
    }
}
