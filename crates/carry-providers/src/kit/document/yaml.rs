//! A YAML file, of which only the lists at the top are edited. That is done line by line, so all else stays as it is.

use std::ops::Range;

use serde_json::Value;

use super::{Document, Refusal, wrong_type};

pub(super) struct Yaml {
    lines: Vec<String>,
}

impl Yaml {
    pub(super) fn parse(text: &str) -> Result<Self, Refusal> {
        // The error's own display quotes the lines around it, which may hold a key.
        serde_saphyr::from_str::<Value>(text).map_err(|error| match error.location() {
            Some(place) => format!("line {}: this is not valid YAML", place.line()),
            None => "this is not valid YAML".to_owned(),
        })?;
        Ok(Self { lines: text.split_inclusive('\n').map(str::to_owned).collect() })
    }

    /// The line that has the key `list`, and the lines of each of its items.
    fn find(&self, list: &str) -> Option<(usize, Vec<Range<usize>>)> {
        let has_key = |line: &String| {
            line.split_once(':').is_some_and(|(key, _)| key.trim_end().trim_matches(['"', '\'']) == list)
        };
        let key = self.lines.iter().position(has_key)?;
        let mut items: Vec<Range<usize>> = Vec::new();
        for (at, line) in self.lines.iter().enumerate().skip(key + 1) {
            let depth = items.first().map(|first| indent(&self.lines[first.start]).len());
            let is_inside = depth.is_some_and(|depth| indent(line).len() > depth);
            match (line.trim().chars().next(), items.last_mut()) {
                (None | Some('#'), _) => {}
                (_, Some(item)) if is_inside => item.end = at + 1,
                (Some('-'), _) if !line.starts_with("---") => items.push(at..at + 1),
                _ => break,
            }
        }
        Some((key, items))
    }

    /// Gives the key on a line this `value`, which may be none. Its comment stays.
    fn put_value(&mut self, key: usize, value: &str) {
        let (name, rest) = self.lines[key].split_once(':').unwrap_or_default();
        let comment = rest.find(" #").map_or("", |at| rest[at..].trim_end());
        self.lines[key] = format!("{name}:{value}{comment}\n");
    }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(' ').len()]
}

impl Document for Yaml {
    fn get(&self, keys: &[String]) -> Option<Value> {
        let whole: Value = serde_saphyr::from_str(&self.text()).ok()?;
        keys.iter().try_fold(&whole, |value, key| value.get(key)).cloned()
    }

    fn set(&mut self, _: &[String], _: &Value) -> Result<(), Refusal> {
        Err("only a list can be added to in YAML".to_owned())
    }

    fn remove(&mut self, keys: &[String]) {
        if let Some((key, _)) = keys.first().and_then(|list| self.find(list)).filter(|(_, items)| items.is_empty()) {
            self.lines.remove(key);
        }
    }

    fn is_empty(&self, keys: &[String]) -> bool {
        match keys {
            [] => self.text().trim().is_empty(),
            keys => self.get(keys).is_some_and(|list| list.as_array().is_some_and(Vec::is_empty)),
        }
    }

    /// The item goes on one line, as JSON, which is YAML too.
    fn push_item(&mut self, list: &str, item: &Value) -> Result<(), Refusal> {
        let keys = [list.to_owned()];
        let mut expected = self.items(list);
        if let Some(last) = self.lines.last_mut().filter(|last| !last.ends_with('\n')) {
            last.push('\n');
        }
        match self.find(list) {
            None => {
                let end = self.lines.iter().position(|line| line.trim_end() == "...").unwrap_or(self.lines.len());
                self.lines.insert(end, format!("{list}:\n  - {item}\n"));
            }
            Some((key, items)) => match items.last() {
                Some(last) => self.lines.insert(last.end, format!("{}- {item}\n", indent(&self.lines[last.start]))),
                None if self.is_empty(&keys) || self.get(&keys) == Some(Value::Null) => {
                    self.put_value(key, "");
                    self.lines.insert(key + 1, format!("  - {item}\n"));
                }
                None => {}
            },
        }
        expected.push(item.clone());
        self.lines = self.text().split_inclusive('\n').map(str::to_owned).collect();
        if self.items(list) == expected { Ok(()) } else { Err(wrong_type(&keys, "a list with a `-` before each item")) }
    }

    fn remove_item(&mut self, list: &str, index: usize) {
        let Some((key, items)) = self.find(list).filter(|(_, items)| index < items.len()) else { return };
        self.lines.drain(items[index].clone());
        if items.len() == 1 {
            self.put_value(key, " []");
        }
    }

    fn text(&self) -> String {
        self.lines.concat()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_item_joins_a_list_in_each_of_its_usual_forms_and_leaves_it_again() {
        let item = json!({"name": "carry"});
        for (before, after) in [
            ("a: 1", "a: 1\nlist:\n  - {\"name\":\"carry\"}\n"),
            ("\"list\": [] # none\n...\n", "\"list\": # none\n  - {\"name\":\"carry\"}\n...\n"),
            ("list: []\nb: 2\n", "list:\n  - {\"name\":\"carry\"}\nb: 2\n"),
            (
                "list: # mine\n- n: x\n  l:\n  - y\n\n# b\nb: 2\n",
                "list: # mine\n- n: x\n  l:\n  - y\n- {\"name\":\"carry\"}\n\n# b\nb: 2\n",
            ),
        ] {
            let mut yaml = Yaml::parse(before).unwrap();
            let count = yaml.items("list").len();
            yaml.push_item("list", &item).unwrap();
            assert_eq!(yaml.text(), after);
            yaml.remove_item("list", count);
            assert_eq!(yaml.text(), if before.contains("list") { before } else { "a: 1\nlist: []\n" });
        }
    }

    #[test]
    fn a_new_list_goes_before_the_documents_end() {
        let mut yaml = Yaml::parse("a: 1\n...\n").unwrap();
        yaml.push_item("list", &json!(2)).unwrap();
        assert_eq!(yaml.text(), "a: 1\nlist:\n  - 2\n...\n");
    }

    #[test]
    fn a_list_on_one_line_is_refused_and_a_syntax_error_quotes_nothing() {
        assert!(Yaml::parse("list: [{n: x}]\n").unwrap().push_item("list", &json!({})).is_err());
        let refusal = Yaml::parse("key: hunter2\nlist: [\n").err().unwrap();
        assert!(refusal.contains("not valid YAML") && !refusal.contains("hunter2"), "{refusal}");
    }
}
