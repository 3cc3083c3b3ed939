//! Edits TOML.

use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike};

use super::{Document, Refusal, wrong_type};

pub(super) struct Toml(DocumentMut);

impl Toml {
    pub(super) fn parse(text: &str) -> Result<Self, Refusal> {
        text.parse().map(Self).map_err(|error: toml_edit::TomlError| {
            // The error's own display quotes the line, which may hold a key.
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or(text);
            format!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })
    }

    fn item(&self, keys: &[String]) -> Option<&Item> {
        keys.iter().try_fold(self.0.as_item(), |item, key| item.get(key))
    }

    fn table(&mut self, keys: &[String]) -> Result<&mut dyn TableLike, Refusal> {
        let mut table: &mut dyn TableLike = self.0.as_table_mut();
        for (depth, key) in keys.iter().enumerate() {
            if !table.contains_key(key) {
                let mut inner = Table::new();
                inner.set_implicit(true);
                table.insert(key, Item::Table(inner));
            }
            let inner = table.get_mut(key).and_then(Item::as_table_like_mut);
            table = inner.ok_or_else(|| wrong_type(&keys[..=depth], "a table"))?;
        }
        Ok(table)
    }

    /// A table to go below the comments that end the file, which belong to the table before. It takes a copy of them.
    fn last_table(&self, members: InlineTable) -> Table {
        let gap = if self.text().trim().is_empty() { "" } else { "\n" };
        let trailing = self.trailing();
        let end = if trailing.is_empty() || trailing.ends_with('\n') { "" } else { "\n" };
        let mut table = members.into_table();
        table.set_position(Some(isize::MAX));
        table.decor_mut().set_prefix(format!("{trailing}{end}{gap}"));
        table
    }

    /// Moves the comments above a table that was removed to the end of the file.
    fn keep_comments(&mut self, removed: Option<&Table>) {
        let comments = removed.and_then(|table| table.decor().prefix()?.as_str());
        if let Some(comments) = comments.filter(|comments| comments.contains('#')) {
            self.0.set_trailing(format!("{}\n{}", comments.trim_end(), self.trailing()));
        }
    }

    fn trailing(&self) -> String {
        self.0.trailing().as_str().unwrap_or_default().to_owned()
    }
}

impl Document for Toml {
    fn get(&self, keys: &[String]) -> Option<Value> {
        self.item(keys).map(|item| item.clone().into_value().map_or(Value::Null, |value| to_json(&value)))
    }

    fn set(&mut self, keys: &[String], value: &Value) -> Result<(), Refusal> {
        let (name, above) = keys.split_last().ok_or("an edit names no key")?;
        let item = match from_json(value).ok_or("TOML has no null")? {
            toml_edit::Value::InlineTable(members) => Item::Table(self.last_table(members)),
            value => Item::Value(value),
        };
        self.table(above)?.insert(name, item);
        if self.item(keys).is_some_and(Item::is_table) {
            self.0.set_trailing("");
        }
        Ok(())
    }

    fn remove(&mut self, keys: &[String]) {
        let Some((name, above)) = keys.split_last().filter(|_| self.item(keys).is_some()) else { return };
        let removed = self.table(above).ok().and_then(|table| table.remove(name));
        self.keep_comments(removed.as_ref().and_then(Item::as_table));
    }

    fn push_item(&mut self, list: &str, item: &Value) -> Result<(), Refusal> {
        let Some(toml_edit::Value::InlineTable(members)) = from_json(item) else {
            return Err("an item is not described as a table".to_owned());
        };
        let table = self.last_table(members.clone());
        match self.0.entry(list).or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
            Item::ArrayOfTables(tables) => tables.push(table),
            Item::Value(toml_edit::Value::Array(items)) => {
                items.push(members);
                return Ok(());
            }
            _ => return Err(wrong_type(&[list.to_owned()], "a list")),
        }
        self.0.set_trailing("");
        Ok(())
    }

    fn remove_item(&mut self, list: &str, index: usize) {
        match self.0.get_mut(list) {
            Some(Item::ArrayOfTables(tables)) if index < tables.len() => {
                let removed = tables.get(index).cloned();
                tables.remove(index);
                self.keep_comments(removed.as_ref());
            }
            Some(Item::Value(toml_edit::Value::Array(items))) if index < items.len() => _ = items.remove(index),
            _ => {}
        }
    }

    fn is_empty(&self, keys: &[String]) -> bool {
        match keys {
            [] => self.text().trim().is_empty(),
            keys => self.item(keys).and_then(Item::as_table_like).is_some_and(TableLike::is_empty),
        }
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

fn from_json(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => number.as_i64().map(Into::into).or(number.as_f64().map(Into::into))?,
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().filter_map(from_json).collect(),
        Value::Object(members) => members.iter().filter_map(|(key, value)| Some((key, from_json(value)?))).collect(),
    })
}

fn to_json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::Boolean(value) => (*value.value()).into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::String(text) => text.value().as_str().into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(members) => members.iter().map(|(key, value)| (key, to_json(value))).collect(),
    }
}
