//! Passwords on a command line, where only the program tells what a short option means.

use std::ops::Range;

use super::shell::next_argument;
use super::value::{self, Value};
use crate::text::{byte, eat, skip, skip_blanks};

pub(super) const PROGRAMS: &[&str] = &[
    "mysql",
    "mariadb",
    "mongo",
    "sshpass",
    "redis-cli",
    "sqlcmd",
    "curl",
    " login ",
    "ldap",
    "zip ",
    "7z ",
    "rar ",
    "openssl",
];
pub(super) const TOKEN_TAKERS: &[&str] = &["cargo login", "vault login", "wandb login", "operator unseal"];

/// How an option is followed by its password.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Attached,
    AttachedOrNext,
    /// `user:password`, attached or as the next word.
    AfterUser,
}

fn options_of(keyword: &str) -> (&'static [&'static str], Form) {
    match keyword {
        "mysql" | "mariadb" | "7z " | "rar " => (&["-p"], Form::Attached),
        "mongo" | "sshpass" | " login " => (&["-p"], Form::AttachedOrNext),
        "redis-cli" => (&["-a"], Form::AttachedOrNext),
        "sqlcmd" | "zip " => (&["-P"], Form::AttachedOrNext),
        "ldap" => (&["-w"], Form::AttachedOrNext),
        "openssl" => (&["pass:"], Form::Attached),
        "curl" => (&["--user", "--proxy-user", "-u", "-su", "-sSu", "-U"], Form::AfterUser),
        _ => (&[], Form::Attached),
    }
}

pub(super) fn option(text: &str, program: Range<usize>) -> Option<Range<usize>> {
    let (options, form) = options_of(&text[program.clone()]);
    let mut at = skip(text, program.end - 1, 24, |byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte));
    // What follows `sshpass` and its own option is another command.
    let words = if &text[program] == "sshpass" { 1 } else { 40 };
    for _ in 0..words {
        let word = next_argument(text, at)?;
        at = Value::at(text, word).after.max(skip(text, word, 512, |byte| byte > b' ' && byte != b'\\'));
        let Some(option) = options.iter().find(|option| text[word..].starts_with(**option)) else { continue };
        let attached = word + option.len();
        let start = match byte(text, attached) {
            b' ' if form != Form::Attached => skip_blanks(text, attached),
            b'=' => attached + 1,
            _ => attached,
        };
        let mut range = Value::at(text, start).range;
        if form == Form::AfterUser {
            range.start += text[range.clone()].find(':')? + 1;
        }
        let password = &text[range.clone()];
        let is_port_map =
            password.contains(':') && password.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte));
        return (!password.starts_with('-') && !is_port_map && !value::is_placeholder(password)).then_some(range);
    }
    None
}

/// The argument that looks random, of a command that takes a token.
pub(super) fn token(text: &str, command: Range<usize>) -> Option<Range<usize>> {
    let mut at = command.end;
    let mut arguments = std::iter::from_fn(|| {
        let value = Value::at(text, next_argument(text, at)?);
        at = value.after;
        Some(value.range)
    });
    arguments.by_ref().take(8).find(|argument| {
        let word = &text[argument.clone()];
        value::is_random(word, 20) && word.contains(char::is_lowercase) && !word.starts_with('-') && !word.contains('/')
    })
}

/// PowerShell's `ConvertTo-SecureString PASSWORD -AsPlainText`.
pub(super) fn secure_string(text: &str, command: Range<usize>) -> Option<Range<usize>> {
    let mut at = next_argument(text, command.end)?;
    for _ in 0..3 {
        at = eat(text, at, &["-String ", "-AsPlainText ", "-Force "]).unwrap_or(at);
    }
    let value = Value::at(text, at);
    let found = &text[value.range.clone()];
    let is_literal = value.quoted || eat(text, value.after, &[" -AsPlainText"]).is_some() && !found.starts_with('(');
    (is_literal && !value::is_placeholder(found)).then_some(value.range)
}
