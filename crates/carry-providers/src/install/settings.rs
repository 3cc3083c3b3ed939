//! Puts carry's entries into a file that others own too, and takes them out.

use carry_core::integration::{Action, Edit, Syntax};
use serde_json::Value;

use super::FilePlan;
use super::receipts::Receipt;
use crate::kit::document::{self, Document, Refusal};

/// The edits of one settings file.
pub(super) struct Settings<'a> {
    pub(super) edits: &'a [&'a Edit],
    pub(super) receipt: Option<&'a Receipt>,
}

impl Settings<'_> {
    pub(super) fn install(&self, current: Option<&str>) -> Result<FilePlan, Refusal> {
        let source = current.unwrap_or_default();
        let mut document = self.parse(source)?;
        let original = self.original()?;
        let untouched = document.text();
        let mut kept = Vec::new();
        for edit in self.edits {
            match &edit.action {
                Action::Hook { keys, value, command, .. } => {
                    document.as_json().ok_or("hooks can only be added to JSON")?.add_hook(
                        keys,
                        &described(value)?,
                        command,
                    )?;
                }
                Action::Entry { keys, value, .. }
                    if is_theirs(&*document, original.as_deref(), keys, &described(value)?) =>
                {
                    kept.push(edit.part);
                }
                Action::Entry { keys, value, .. } => merge(&mut *document, keys, &described(value)?)?,
                Action::Item { list, value, .. } => {
                    let ours = described(value)?;
                    match find_item(&*document, original.as_deref(), list, &ours) {
                        Item::Theirs => kept.push(edit.part),
                        Item::Ours(index) if document.items(list)[index]["command"] == ours["command"] => {}
                        Item::Ours(index) => {
                            document.remove_item(list, index);
                            document.push_item(list, &ours)?;
                        }
                        Item::Missing => document.push_item(list, &ours)?,
                    }
                }
                _ => return Err("the file is described both as a whole and in part".into()),
            }
        }
        let content = self.finish(&*document, &untouched, current)?;
        Ok(FilePlan { content, original: self.uninstall(current)?.content, kept })
    }

    pub(super) fn uninstall(&self, current: Option<&str>) -> Result<FilePlan, Refusal> {
        let plan = |content, kept| Ok(FilePlan { content, original: None, kept });
        let Some(source) = current else { return plan(None, Vec::new()) };
        if let Some(receipt) = self.receipt.filter(|receipt| receipt.wrote(source)) {
            return plan(receipt.original.clone(), Vec::new());
        }
        let mut document = self.parse(source)?;
        let original = self.original()?;
        let untouched = document.text();
        let mut kept = Vec::new();
        for edit in self.edits {
            let before = document.text();
            let keys = match (&edit.action, document.as_json()) {
                (Action::Hook { keys, command, keep_positions, .. }, Some(json)) => {
                    json.remove_hook(keys, command, *keep_positions);
                    &keys[..]
                }
                (Action::Entry { keys, value, .. }, _)
                    if is_theirs(&*document, original.as_deref(), keys, &described(value)?) =>
                {
                    kept.push(edit.part);
                    continue;
                }
                (Action::Entry { keys, .. }, _) if original.as_ref().is_some_and(|file| file.get(keys).is_some()) => {
                    continue;
                }
                (Action::Entry { keys, .. }, _) => {
                    document.remove(keys);
                    &keys[..]
                }
                (Action::Item { list, value, .. }, _) => {
                    match find_item(&*document, original.as_deref(), list, &described(value)?) {
                        Item::Theirs => kept.push(edit.part),
                        Item::Ours(index) => document.remove_item(list, index),
                        Item::Missing => {}
                    }
                    std::slice::from_ref(list)
                }
                _ => continue,
            };
            if document.text() != before {
                prune(&mut *document, original.as_deref(), keys);
            }
        }
        if self.receipt.is_some_and(|receipt| receipt.original.is_none()) && document.is_empty(&[]) {
            return plan(None, kept);
        }
        plan(self.finish(&*document, &untouched, current)?, kept)
    }

    /// The new text, once it is known to parse. A file in which nothing changed keeps its very bytes.
    fn finish(
        &self,
        document: &dyn Document,
        untouched: &str,
        current: Option<&str>,
    ) -> Result<Option<String>, Refusal> {
        if document.text() == untouched {
            return Ok(current.map(str::to_owned));
        }
        let text = document::render(document, current.unwrap_or_default());
        self.parse(&text).map_err(|reason| format!("the file would not parse after the change ({reason})"))?;
        Ok(Some(text))
    }

    fn parse(&self, text: &str) -> Result<Box<dyn Document>, Refusal> {
        let syntax = self.edits.iter().find_map(|edit| match edit.action {
            Action::Entry { syntax, .. } | Action::Item { syntax, .. } => Some(syntax),
            _ => None,
        });
        document::parse(syntax.unwrap_or(Syntax::Json), text)
    }

    /// The file as installing found it, if that is on record.
    fn original(&self) -> Result<Option<Box<dyn Document>>, Refusal> {
        self.receipt.map(|receipt| self.parse(receipt.original.as_deref().unwrap_or_default())).transpose()
    }
}

fn described(json: &str) -> Result<Value, Refusal> {
    serde_json::from_str(json).map_err(|error| format!("what carry is to add is not described in JSON ({error})"))
}

/// Whether there is an entry that is neither the one that carry would write nor one that it wrote earlier.
fn is_theirs(document: &dyn Document, original: Option<&dyn Document>, keys: &[String], ours: &Value) -> bool {
    document.get(keys).is_some_and(|entry| entry != *ours) && original.is_none_or(|file| file.get(keys).is_some())
}

/// What a list has in the place of one of carry's items.
enum Item {
    Missing,
    Ours(usize),
    /// One that the user made under the same name.
    Theirs,
}

fn find_item(document: &dyn Document, original: Option<&dyn Document>, list: &str, ours: &Value) -> Item {
    let command = |item: &Value| item["command"].as_str().unwrap_or_default().to_owned();
    let is_same_call = |item: &Value| document::same_call(&command(item), &command(ours));
    let stands_for_it = |item: &Value| match ours.get("name") {
        Some(name) => item["name"] == *name,
        None => item["event"] == ours["event"] && is_same_call(item),
    };
    let items = document.items(list);
    let was_there = || original.is_none_or(|file| file.items(list).iter().any(stands_for_it));
    match items.iter().position(stands_for_it) {
        None => Item::Missing,
        Some(index) if ours.get("name").is_some() && items[index] != *ours && was_there() => Item::Theirs,
        Some(index) => Item::Ours(index),
    }
}

/// Sets what differs, and so keeps what the user has added to carry's entry.
fn merge(document: &mut dyn Document, keys: &[String], value: &Value) -> Result<(), Refusal> {
    match (document.get(keys), value) {
        (Some(Value::Object(_)), Value::Object(members)) => {
            for (key, value) in members {
                merge(document, &[keys, std::slice::from_ref(key)].concat(), value)?;
            }
            Ok(())
        }
        (Some(old), new) if old == *new => Ok(()),
        _ => document.set(keys, value),
    }
}

/// Removes the tables and lists along `keys` that are empty now and were not there before.
fn prune(document: &mut dyn Document, original: Option<&dyn Document>, keys: &[String]) {
    for keys in (1..=keys.len()).rev().map(|depth| &keys[..depth]) {
        if document.is_empty(keys) && original.is_none_or(|file| file.get(keys).is_none()) {
            document.remove(keys);
        }
    }
}
