//! Tells the unknown names that were meant for the redaction setting from those that are harmless.

use carry_core::Host;
use strsim::damerau_levenshtein as distance;

use super::Fault;
use super::keys::KEYS;

const FIX: &str = "write the patterns as `extra_patterns = ['…']` under `[redact]`";
const VARIABLE: &str = "CARRY_REDACT_EXTRA_PATTERNS";

/// Words for hiding, which make a name on their own.
const HIDING: &[&str] = &["mask", "masks", "masking", "hide", "scrub", "censor", "secrets", "sensitive"];
/// Words for what is hidden.
const LISTS: &[&str] = &["patterns", "pattern", "regexes", "regexps", "regexp", "regex", "words"];
/// Further words that may stand before one of [`LISTS`]. Others, as in `ignore_patterns`, are about something else.
const QUALIFIERS: &[&str] = &["", "extra", "custom", "additional", "more", "user", "secret", "hidden", "private"];

/// What is wrong with an unknown key, given by its dotted name, if it was meant to hide something.
pub(super) fn key_flaw(name: &str) -> Option<String> {
    let (tables, leaf) = name.rsplit_once('.').unwrap_or(("", name));
    if tables == "redact[]" {
        return Some(format!("`[[redact]]` makes a list of tables, which hides nothing; {FIX}"));
    }
    if is_about_redaction(leaf) {
        return Some(format!("`{name}` is no setting, so it hides nothing; {FIX}"));
    }
    let table = tables.split('.').find(|table| is_about_redaction(table))?;
    Some(match KEYS.iter().find(|key| key.name.rsplit('.').next() == Some(leaf)) {
        Some(key) if key.name == leaf => format!("`{leaf}` stands under `[{table}]`; move it above the first table"),
        Some(key) => format!("`{leaf}` stands under `[{table}]`; write it as `{}` above the first table", key.name),
        // The key is not quoted, since it may be the very word that was to be hidden.
        None => format!("this key under `[{table}]` is no setting, so it hides nothing; remove it, or {FIX}"),
    })
}

/// Whether a line of a file in any format sets the patterns.
pub(super) fn sets_patterns(line: &str) -> bool {
    let key = line.split_once(['=', ':']).map(|(key, _)| key.trim()).unwrap_or_default();
    let is_key = !key.starts_with('#') && !key.contains(' ');
    is_key && letters(key).ends_with("extrapatterns")
}

/// The variables that were meant to hide something, and are not read.
pub(super) fn variable_faults(host: &Host) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (name, value) in host.vars().filter(|(_, value)| !value.is_empty()) {
        let name = name.to_string_lossy();
        if name == VARIABLE {
            if value.to_str().is_none() {
                faults.push(Fault::of_redaction(format!("{VARIABLE} is not UTF-8 text; set it again in UTF-8")));
            }
        } else if is_variable_about_redaction(&name) {
            let message = format!("{name} is no setting, so it hides nothing; rename it to {VARIABLE}, or unset it");
            faults.push(Fault::of_redaction(message));
        }
    }
    faults
}

fn is_variable_about_redaction(name: &str) -> bool {
    match name.split_once('_') {
        Some((program, key)) if program.eq_ignore_ascii_case("carry") => {
            is_about_redaction(key) || letters(key).ends_with("extrapatterns")
        }
        _ => name.len() <= VARIABLE.len() + 2 && letters(name).ends_with("redactextrapatterns"),
    }
}

/// Whether a key's or a table's own name looks like `redact` or `extra_patterns`.
fn is_about_redaction(name: &str) -> bool {
    let first_word = letters(name.split(['_', '-']).next().unwrap_or_default());
    let name = letters(name);
    let qualifier = LISTS.iter().find_map(|list| name.strip_suffix(list));
    name.contains("redact")
        || ["redact", "redaction"].iter().any(|word| distance(&first_word, word) <= 1)
        || distance(&name, "extrapatterns") <= 3
        || distance(&name, "patterns") <= 1
        || HIDING.contains(&name.as_str())
        || qualifier.is_some_and(|word| QUALIFIERS.contains(&word) || HIDING.contains(&word))
}

/// A name in lower case, without what stands between its words.
fn letters(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
