//! Passwords on a command line, where only the program tells what a short option means.

use std::ops::Range;

use super::value::{self, Value};
use crate::text::{byte, eat, ends_line, skip, skip_back, skip_blanks, starts_word};

pub(super) const PROGRAMS: &[&str] =
    &["mysql", "mariadb", "mongo", "sshpass", "redis-cli", "sqlcmd", "curl", " login ", "ldap", "zip ", "openssl"];
pub(super) const STDIN_READERS: &[&str] = &["sudo -S", "--password-stdin", "chpasswd"];
pub(super) const TOKEN_TAKERS: &[&str] = &["cargo login", "vault login", "gh secret set"];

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
        "mysql" | "mariadb" => (&["-p"], Form::Attached),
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
        let word = next_word(text, at)?;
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
        let value = Value::at(text, next_word(text, at)?);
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
    let mut at = next_word(text, command.end)?;
    for _ in 0..3 {
        at = eat(text, at, &["-String ", "-AsPlainText ", "-Force "]).unwrap_or(at);
    }
    let value = Value::at(text, at);
    let found = &text[value.range.clone()];
    let is_literal = value.quoted || eat(text, value.after, &[" -AsPlainText"]).is_some() && !found.starts_with('(');
    (is_literal && !value::is_placeholder(found)).then_some(value.range)
}

/// The start of the next argument of the same command.
fn next_word(text: &str, at: usize) -> Option<usize> {
    let mut word = skip_blanks(text, at);
    if let Some(continued) = eat(text, word, &["\\\n", "\\\r\n", "\\\\\\n"]) {
        word = skip_blanks(text, continued);
    }
    let is_over =
        word == at || ends_line(text, word) || b"|&;`".contains(&byte(text, word)) || text[..at].ends_with([';', '`']);
    (!is_over).then_some(word)
}

/// `echo PASSWORD | sudo -S`.
pub(super) fn piped(text: &str, reader: Range<usize>) -> Option<Range<usize>> {
    let line = skip_back(text, reader.start, 400, |byte| byte != b'\n');
    let pipe = line + text[line..reader.start].rfind('|')?;
    let echo = line + text[line..pipe].rfind("echo ")?;
    let start = skip_blanks(text, echo + "echo ".len());
    let value = Value::at(&text[..pipe], eat(text, start, &["-n "]).unwrap_or(start));
    let is_whole_input = text[value.after..pipe].trim().is_empty();
    let is_secret = STDIN_READERS.contains(&&text[reader]) && starts_word(text, echo) && is_whole_input;
    (is_secret && !value::is_placeholder(&text[value.range.clone()])).then_some(value.range)
}
