//! The secrets in a file of environment variables.

use super::{Findings, Source};
use crate::secrets::looks::{Look, look};
use crate::secrets::names::{Class, Name};
use crate::secrets::{self, value};
use crate::text::words_backwards;

/// The values of a `.env` file that are secrets by their name, and the passwords in its addresses.
///
/// Short and common values are left out, and so is one that another setting has too, such as a password that is the
/// database's name.
pub fn secrets_in_settings(text: &str) -> Vec<String> {
    let findings = Findings::default();
    let mut others = Vec::new();
    for (name, value) in text.lines().filter_map(setting) {
        if is_secret(name, value) {
            findings.add(value, Source::User);
        } else {
            let mut edits = Vec::new();
            secrets::find(value, &mut edits);
            findings.note(value, &edits, Source::User);
            others.push(value);
        }
    }
    let is_shared = |secret: &String| look(secret) < Look::Odd && others.contains(&secret.as_str());
    findings.take().into_iter().filter(|secret| !is_shared(secret)).collect()
}

/// The name and the value on a line. One that is commented out still holds its secret.
fn setting(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches(['#', ' ', '\t']);
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once(['=', ':'])?;
    let value = value.trim();
    let value = match value.chars().next()? {
        quote @ ('"' | '\'' | '`') => {
            let whole = value
                .split(" #")
                .next()
                .filter(|part| part.len() > 1 && part.trim_end().ends_with(quote))
                .unwrap_or(value);
            whole[1..].rsplit_once(quote).map_or(&value[1..], |(inside, _)| inside)
        }
        _ => value.split(" #").next()?.trim_end(),
    };
    Some((name.trim(), value))
}

fn is_secret(name: &str, value: &str) -> bool {
    // Such variables are sent to every browser.
    let is_public = words_backwards(name).any(|word| word.eq_ignore_ascii_case("public"));
    let is_given = !is_public && !value::is_placeholder(value) && !value::is_location(value);
    match Name::whole(name).and_then(|name| name.meaning()).filter(|_| is_given) {
        Some((Class::Password, _) | (Class::Secret, true)) => true,
        Some((Class::Secret, false)) => look(value) == Look::Odd,
        None => false,
    }
}
