//! Reads one settings file over the layers below it.

use std::fs;
use std::path::Path;

use carry_core::Error;
use carry_core::internal::decode_text;
use toml::de::{DeTable, DeValue};

use super::keys::{KEYS, Key, Value, is_users_alone, launched_by};
use super::{Fault, Settings, misspelt};

/// Whose word a file is. A project's may have come with a clone.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    User,
    Project,
}

impl Settings {
    /// Takes in every sound key of the file, if there is one, and gives the faults.
    pub(super) fn read(&mut self, path: &Path, owner: Owner) -> Vec<Fault> {
        if path.is_symlink() && !path.exists() {
            let message = format!("{}: this link leads nowhere; restore its target, or remove it", path.display());
            return vec![Fault::of_redaction(message)];
        }
        if !path.is_file() {
            return Vec::new();
        }
        // Where the file cannot be read to its end, there is no telling which keys are lost.
        let text = match read_text(path) {
            Ok(text) => text,
            Err(error) => return vec![Fault::of_redaction(error.to_string())],
        };
        let place = |offset: usize| {
            let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
            format!("{}:{line}", path.display())
        };
        let (table, errors) = DeTable::parse_recoverable(&text);
        let syntax_fault = errors.first().map(|fault| {
            let offset = fault.span().map_or(0, |span| span.start);
            format!("{}: {}", place(offset), look_alike(&text, offset).unwrap_or(fault.message().trim_end()))
        });
        let mut faults = Vec::from_iter(syntax_fault.map(Fault::of_redaction));
        let mut entries = Vec::new();
        flatten("", table.get_ref(), &mut entries);
        entries.sort_by_key(|(_, offset, _)| *offset);
        let earlier_patterns = self.extra_patterns.len();
        for (name, offset, value) in entries {
            let place = place(offset);
            let key = KEYS.iter().find(|key| key.name == name);
            let outcome = match (key, launched_by(&name)) {
                (None, None) => {
                    match misspelt::key_flaw(&name) {
                        Some(flaw) => faults.push(Fault::of_redaction(format!("{place}: {flaw}"))),
                        None => self
                            .warnings
                            .push(format!("{place}: unknown key `{name}`; the nearest is `{}`", nearest(&name))),
                    }
                    continue;
                }
                _ if owner == Owner::Project && is_users_alone(&name) => {
                    self.warnings
                        .push(format!("{place}: `{name}` is ignored, since only your own settings may set it"));
                    continue;
                }
                (Some(key), _) => (key.set)(self, Value::File(value)),
                (None, Some(assistant)) => Value::File(value)
                    .arguments()
                    .map(|args| _ = self.launch_args.insert(assistant.to_lowercase(), args)),
            };
            if let Err(reason) = outcome {
                let may_weaken_redaction = key.is_some_and(Key::is_about_redaction);
                faults.push(Fault { message: format!("{place}: `{name}` {reason}"), may_weaken_redaction });
            }
        }
        if owner == Owner::Project {
            self.project_patterns.extend(self.extra_patterns.drain(earlier_patterns..));
        }
        self.files.push(path.to_owned());
        faults
    }

    /// Takes in only the patterns of another project's file, and gives the faults that may have cost some.
    pub(super) fn read_patterns(&mut self, path: &Path) -> Vec<Fault> {
        let mut other = Self::default();
        let mut faults = other.read(path, Owner::Project);
        faults.retain(|fault| fault.may_weaken_redaction);
        let known = self.patterns();
        other.project_patterns.retain(|pattern| !known.contains(pattern));
        if !other.project_patterns.is_empty() || !faults.is_empty() {
            self.files.push(path.to_owned());
        }
        self.project_patterns.extend(other.project_patterns);
        faults
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, Error> {
    decode_text(path, &fs::read(path).map_err(Error::io(path))?)
}

/// What looks like TOML and is not, in the line at `offset`. A web page or a word processor may have put it there.
fn look_alike(text: &str, offset: usize) -> Option<&'static str> {
    let before = text.get(..offset)?;
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    if before.ends_with('\\') && before[start..].contains('"') {
        return Some("a backslash between double quotes begins an escape; single quotes keep it as it is");
    }
    text[start..].lines().next()?.chars().find_map(|c| match c {
        '\u{a0}' => Some("this line has a no-break space; type a plain one"),
        '“' | '”' | '‘' | '’' => Some("this line has curly quotes; type straight ones"),
        _ => None,
    })
}

/// Each value with its dotted name and where its key stands. What a known key holds is its value, even a table.
fn flatten<'a>(prefix: &str, table: &'a DeTable<'a>, entries: &mut Vec<(String, usize, &'a DeValue<'a>)>) {
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        let is_known = KEYS.iter().any(|key| key.name == name);
        match value.get_ref() {
            DeValue::Table(table) if !is_known || prefix.is_empty() => flatten(&format!("{name}."), table, entries),
            value => {
                // The keys in a list of tables are never settings, so their names are marked.
                let items = value.as_array().filter(|_| !is_known).into_iter().flatten();
                let tables = Vec::from_iter(items.filter_map(|item| item.get_ref().as_table()));
                for table in &tables {
                    flatten(&format!("{name}[]."), table, entries);
                }
                if tables.is_empty() {
                    entries.push((name, key.span().start, value));
                }
            }
        }
    }
}

/// The key most like `name`. A key in the wrong table, as when it was added at the file's end, is the likeliest slip.
fn nearest(name: &str) -> &'static str {
    if name.starts_with("launch.") || name.ends_with("args") {
        return "launch.ASSISTANT.args";
    }
    let leaf = |name: &str| name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let likeness = |key: &str| match leaf(key) == leaf(name) {
        true => 2.0,
        false => strsim::jaro_winkler(key, name).max(strsim::jaro_winkler(&leaf(key), &leaf(name))),
    };
    let names = KEYS.iter().rev().map(|key| key.name);
    names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
