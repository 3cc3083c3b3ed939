//! Reads one settings file over the layers below it.

use std::fs;
use std::path::Path;

use carry_core::Error;
use carry_core::internal::decode_text;
use toml::de::{DeTable, DeValue};

use super::keys::{KEYS, Value};
use super::{Fault, Settings};

/// Whose word a file is. A project's may have come with a clone.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    User,
    Project,
}

impl Settings {
    /// Takes in every sound key of the file, if there is one, and gives the faults.
    pub(super) fn read(&mut self, path: &Path, owner: Owner) -> Vec<Fault> {
        if !path.is_file() {
            return Vec::new();
        }
        // Where the file cannot be read to its end, there is no telling which keys are lost.
        let unreadable = |message: String| Fault { message, may_weaken_redaction: true };
        let text = match fs::read(path).map_err(Error::io(path)).and_then(|bytes| decode_text(path, &bytes)) {
            Ok(text) => text,
            Err(error) => return vec![unreadable(error.to_string())],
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
        let mut faults = Vec::from_iter(syntax_fault.map(unreadable));
        let mut entries = Vec::new();
        flatten("", table.get_ref(), &mut entries);
        entries.sort_by_key(|(_, offset, _)| *offset);
        let earlier_patterns = self.extra_patterns.len();
        for (name, offset, value) in entries {
            let place = place(offset);
            match KEYS.iter().find(|key| key.name == name) {
                Some(key) if owner == Owner::Project && key.is_users_alone() => {
                    self.warnings
                        .push(format!("{place}: `{name}` is ignored, since only your own settings may set it"));
                }
                Some(key) => {
                    if let Err(reason) = (key.set)(self, Value::File(value)) {
                        faults.push(Fault {
                            message: format!("{place}: `{name}` {reason}"),
                            may_weaken_redaction: key.is_about_redaction(),
                        });
                    }
                }
                None => {
                    self.warnings.push(format!("{place}: unknown key `{name}`; the nearest is `{}`", nearest(&name)))
                }
            }
        }
        if owner == Owner::Project {
            self.project_patterns.extend_from_slice(&self.extra_patterns[earlier_patterns..]);
        }
        self.files.push(path.to_owned());
        faults
    }
}

/// What a web page or a word processor has put into the line at `offset`, where it looks like TOML and is not.
fn look_alike(text: &str, offset: usize) -> Option<&'static str> {
    let start = text.get(..offset)?.rfind('\n').map_or(0, |end| end + 1);
    text[start..].lines().next()?.chars().find_map(|c| match c {
        '\u{a0}' => Some("this line has a no-break space; type a plain one"),
        '“' | '”' | '‘' | '’' => Some("this line has curly quotes; type straight ones"),
        _ => None,
    })
}

/// Each value with its dotted name and where its key stands.
fn flatten<'a>(prefix: &str, table: &'a DeTable<'a>, entries: &mut Vec<(String, usize, &'a DeValue<'a>)>) {
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        match value.get_ref() {
            DeValue::Table(table) if prefix.is_empty() => flatten(&format!("{name}."), table, entries),
            value => entries.push((name, key.span().start, value)),
        }
    }
}

/// The key most like `name`. A key in the wrong table, as when it was added at the file's end, is the likeliest slip.
fn nearest(name: &str) -> &'static str {
    let leaf = |name: &str| name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let likeness = |key: &str| match leaf(key) == leaf(name) {
        true => 2.0,
        false => strsim::jaro_winkler(key, name).max(strsim::jaro_winkler(&leaf(key), &leaf(name))),
    };
    let names = KEYS.iter().rev().map(|key| key.name);
    names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
