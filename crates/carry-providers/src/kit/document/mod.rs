//! A settings file that can be edited without disturbing its layout.

mod json;
mod toml;
mod yaml;

use carry_core::integration::Syntax;
use serde_json::Value;

use self::json::Json;
pub(crate) use self::json::same_call;
use self::toml::Toml;
use self::yaml::Yaml;

/// Why a file cannot be edited, in words for the user.
pub(crate) type Refusal = String;

/// `keys` lead from the top of the file to a value, and are never empty unless a method says so.
pub(crate) trait Document {
    /// The value there. With no keys, the whole file.
    fn get(&self, keys: &[String]) -> Option<Value>;

    /// Sets the value, and makes the tables above it.
    fn set(&mut self, keys: &[String], value: &Value) -> Result<(), Refusal>;

    fn remove(&mut self, keys: &[String]);

    /// Whether there is a table or list with nothing in it, not even a comment. With no keys, the whole file.
    fn is_empty(&self, keys: &[String]) -> bool;

    /// The items of a list at the top of the file.
    fn items(&self, list: &str) -> Vec<Value> {
        self.get(&[list.to_owned()]).and_then(|list| list.as_array().cloned()).unwrap_or_default()
    }

    /// Appends to a list at the top of the file, and makes that if need be.
    fn push_item(&mut self, _list: &str, _item: &Value) -> Result<(), Refusal> {
        Err("an item can only be added to TOML or YAML".to_owned())
    }

    fn remove_item(&mut self, _list: &str, _index: usize) {}

    /// The file as JSON, if that is what it is. Only those have lists of hooks.
    fn as_json(&self) -> Option<&Json> {
        None
    }

    fn text(&self) -> String;
}

const BOM: &str = "\u{feff}";

pub(crate) fn parse(syntax: Syntax, text: &str) -> Result<Box<dyn Document>, Refusal> {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    Ok(match syntax {
        Syntax::Toml => Box::new(Toml::parse(text)?),
        Syntax::Yaml => Box::new(Yaml::parse(text)?),
        syntax => Box::new(Json::parse(text, syntax == Syntax::Jsonc)?),
    })
}

/// The text of `document`, with the byte order mark and the line ends of the text that it came from.
pub(crate) fn render(document: &dyn Document, source: &str) -> String {
    let mut text = document.text();
    if source.contains('\n') && source.matches('\n').count() == source.matches("\r\n").count() {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if source.starts_with(BOM) { format!("{BOM}{text}") } else { text }
}

pub(crate) fn wrong_type(keys: &[String], expected: &str) -> Refusal {
    match keys {
        [] => format!("the file does not hold {expected}"),
        keys => format!("`{}` is not {expected}", keys.join(".")),
    }
}
