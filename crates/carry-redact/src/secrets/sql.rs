//! Passwords in SQL statements.

use std::ops::Range;

use super::calls::{arguments, literal_in};
use super::looks::{Look, look};
use super::names::is_secret_column;
use super::value::{self, Value};
use crate::text::{eat, skip, skip_blanks};

pub(super) const CLAUSES: &[&str] = &["identified ", "set password", "pragma key", "pragma rekey"];

/// `IDENTIFIED WITH plugin BY 'X'`, `SET PASSWORD FOR ada = 'X'` or `PRAGMA key = 'X'`.
pub(super) fn password(text: &str, clause: Range<usize>) -> Option<Range<usize>> {
    let is_identified = text[clause.clone()].ends_with(' ');
    let mut at = skip_blanks(text, clause.end);
    if let Some(name) = eat(text, at, &["with ", "via ", "for "]) {
        at = skip_blanks(text, skip(text, name, 96, |byte| byte > b' ' && byte != b'='));
    }
    let start = skip_blanks(
        text,
        eat(text, at, if is_identified { &["by password ", "by ", "as ", "using "] } else { &["="] })?,
    );
    let value = Value::at(text, start);
    let found = value.text(text);
    // Oracle needs no quotes, but `identified by` is English too.
    let is_statement = !text[clause].contains(char::is_lowercase) || text[value.after..].starts_with(';');
    let is_bare = is_statement && look(found) >= Look::Plain && !found.eq_ignore_ascii_case("random");
    let is_literal = value.quoted && (is_statement || text[start..].starts_with('\''));
    ((is_literal || is_bare) && !value::is_placeholder(found)).then_some(value.range)
}

/// The values that `INSERT INTO users (name, password) VALUES ('ada', 'X')` gives to a column of secrets.
pub(super) fn inserted(text: &str, insert: Range<usize>, found: &mut Vec<Range<usize>>) {
    let Some(list) = eat(text, skip(text, insert.end, 96, |byte| byte != b'(' && byte != b';'), &["("]) else { return };
    let columns = arguments(text, list);
    let is_secret = |column: &Range<usize>| {
        is_secret_column(text[column.clone()].trim_matches(|sign: char| !sign.is_alphanumeric()))
    };
    let secret: Vec<usize> = (0..columns.len()).filter(|&index| is_secret(&columns[index])).collect();
    let pass_over = |at| skip(text, at, 40, |byte| byte.is_ascii_whitespace() || b"),".contains(&byte));
    let mut next = eat(text, pass_over(columns[columns.len() - 1].end), &["values"]).filter(|_| !secret.is_empty());
    while let Some(row) = next.and_then(|at| eat(text, pass_over(at), &["("])) {
        let values = arguments(text, row);
        let literals = secret.iter().filter_map(|&index| literal_in(text, values.get(index)?.clone()));
        found.extend(literals.filter(|literal| !value::is_placeholder(&text[literal.clone()])));
        next = values.last().map(|last| last.end);
    }
}
