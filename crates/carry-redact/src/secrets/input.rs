//! A secret that a command reads from its input, or that is written to a file which is named for one.

use std::ops::Range;

use super::looks::{Look, look};
use super::names::names_secret;
use super::shell::{arguments, next_argument};
use super::value::{self, Value};
use super::words::next_line;
use crate::text::{byte, eat, skip, skip_back, skip_blanks, starts_word};

pub(super) const WRITERS: &[&str] = &["echo ", "printf ", "<<"];
/// What the command line of a program that reads a secret has in it.
const READERS: &[&str] = &[
    "sudo -S",
    "password-stdin",
    "passwd --stdin",
    "chpasswd",
    "--with-token",
    "--passphrase-fd",
    "secret set",
    "secret put",
    "secret create",
    "secrets create",
    "secrets set",
    "secrets versions add",
    "vercel env add",
    "pass insert",
    "secret-tool store",
    "kinit",
    "cryptsetup",
    "smbpasswd",
    "htpasswd -i",
    "encrypt_string",
    "kubeseal",
    "vault login",
    "cargo login",
    "--token-stdin",
    "--stdin-token",
    "--with-api-key",
];

/// `echo X | gh secret set NAME`, `sudo -S true <<< X`, or `echo X > db_password.txt`.
pub(super) fn secret(text: &str, writer: Range<usize>) -> Option<Range<usize>> {
    let value = if &text[writer.clone()] == "<<" { here_text(text, writer)? } else { printed(text, writer)? };
    let found = value.text(text).trim_end_matches("\\n");
    (!value::is_placeholder(found)).then_some(value.range.start..value.range.start + found.len())
}

fn printed(text: &str, printer: Range<usize>) -> Option<Value> {
    let is_text = |&start: &usize| {
        eat(text, start, &["-n ", "-e ", "-ne ", "-en "]).is_none()
            && !Value::at(text, start).text(text).starts_with("%s")
    };
    let start = arguments(text, printer.end - 1).find(is_text).filter(|_| starts_word(text, printer.start))?;
    let value = Value::at(text, start);
    let sign = skip_blanks(text, value.after);
    let sign = eat(text, sign, &["\\\n", "\\\r\n"]).map_or(sign, |line| skip_blanks(text, line));
    let rest = skip_blanks(text, skip(text, sign, 2, |byte| byte == b'|' || byte == b'>'));
    let command = &text[rest..skip(text, rest, 160, |byte| !b"\n;&|".contains(&byte))];
    let found = value.text(text);
    let is_secret = match byte(text, sign) {
        // What is encoded by hand is mostly a password, for a manifest or a header.
        b'|' if command.starts_with("base64") => {
            !command.contains(" -d") && !command.contains("--d") && look(found) >= Look::Mixed
        }
        b'|' => byte(text, sign + 1) != b'|' && reads_secret(command),
        b'>' => look(found) >= Look::Plain && names_secret(Value::at(text, rest).text(text)),
        _ => false,
    };
    is_secret.then_some(value)
}

/// The word after `<<<`, or the one line of a here-document.
fn here_text(text: &str, sign: Range<usize>) -> Option<Value> {
    let line = skip_back(text, sign.start, 160, |byte| !b"\n;&|<".contains(&byte));
    if !reads_secret(&text[line..sign.start]) {
        return None;
    }
    if byte(text, sign.end) == b'<' {
        return Some(Value::at(text, next_argument(text, sign.end + 1).unwrap_or(sign.end + 1)));
    }
    let body = next_line(text, skip(text, sign.end, 40, |byte| byte >= b' '))?;
    Some(Value::at(text, body))
}

fn reads_secret(command: &str) -> bool {
    READERS.iter().any(|reader| command.contains(reader))
}
