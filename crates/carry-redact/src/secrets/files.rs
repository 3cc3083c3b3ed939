//! Secrets that only their place in a well-known file gives away.

use std::ops::Range;

use super::looks::is_scrambled;
use super::value::{self, Value};
use crate::text::{after_escape, byte, eat, skip, skip_back, skip_blanks};

/// How the ports of PostgreSQL and its poolers begin, a wildcard, and the file's name for any other port.
pub(super) const PGPASS_SIGNS: &[&str] = &[":543", ":643", ":654", ":1543", ":2506", ":*:", "pgpass"];
/// How far from the name `.pgpass` a line of that file is looked for.
const REACH: usize = 240;

/// The last field of `host:port:database:user:password`.
pub(super) fn pgpass(text: &str, sign: Range<usize>, found: &mut Vec<Range<usize>>) {
    if byte(text, sign.start) == b':' {
        found.extend(pgpass_password(text, sign.start));
    } else {
        // What lies beyond the next mention of the file is looked at from there.
        let before = &text[text.floor_char_boundary(sign.start.saturating_sub(REACH))..sign.start];
        let after = &text[sign.end..text.floor_char_boundary(sign.end + REACH)];
        let start = sign.start - before.rsplit("pgpass").next().map_or(0, str::len);
        pgpass_passwords(text, start..sign.end + after.find("pgpass").unwrap_or(after.len()), found);
    }
}

/// The passwords of all the lines in `part` that could be a `.pgpass` file's.
pub(crate) fn pgpass_passwords(text: &str, part: Range<usize>, found: &mut Vec<Range<usize>>) {
    found.extend(
        text[part.clone()].match_indices(':').filter_map(|(colon, _)| pgpass_password(text, part.start + colon)),
    );
}

/// `colon` is the one before the port.
fn pgpass_password(text: &str, colon: usize) -> Option<Range<usize>> {
    let is_in_field = |byte: u8| byte.is_ascii_alphanumeric() || b"*._-@".contains(&byte);
    let field = |start: usize| {
        Some(start..skip(text, start, 64, is_in_field))
            .filter(|field| !field.is_empty() && byte(text, field.end) == b':')
    };
    let port = field(colon + 1)?;
    let database = field(port.end + 1)?;
    let user = field(database.end + 1)?;
    let host = after_escape(text, skip_back(text, colon, 128, is_in_field)).min(colon)..colon;
    let is_port = &text[port.clone()] == "*" || (port.len() >= 4 && text[port].parse::<u16>().is_ok());
    // A search prints a line's number before it. Any other colon there makes it an ARN or an IPv6 address.
    let is_first = text[..host.start]
        .strip_suffix(':')
        .is_none_or(|before| before.ends_with(|last: char| last.is_ascii_digit()) || before.ends_with("pass"));
    let are_names = !byte(text, database.start).is_ascii_digit()
        && !text[host.start..user.end].bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b':');
    let password = Value::at(text, user.end + 1).range;
    (is_port && is_first && are_names && !host.is_empty() && !value::is_placeholder(&text[password.clone()]))
        .then_some(password)
}

/// The password in `machine HOST login USER password X`, which may stand on several lines.
pub(super) fn netrc(text: &str, machine: Range<usize>) -> Option<Range<usize>> {
    let after_value = |at| skip(text, skip(text, at, 128, |byte| byte > b' '), 40, |byte| byte.is_ascii_whitespace());
    let user = eat(text, after_value(machine.end), &["login "])?;
    let password = Value::at(text, eat(text, after_value(user), &["password "])?);
    (!value::is_placeholder(password.text(text))).then_some(password.range)
}

/// The hash after an account's name in `/etc/shadow` or an `htpasswd` file, from which the password can be guessed.
pub(super) fn password_hash(text: &str, scheme: Range<usize>) -> Option<Range<usize>> {
    let end = skip(text, scheme.end, 160, |byte| byte.is_ascii_alphanumeric() || b"$./=".contains(&byte));
    let end = scheme.end + text[scheme.end..end].trim_end_matches('.').len();
    (end - scheme.end >= 24).then_some(scheme.start + 1..end)
}

/// An AWS key with its secret half, which follows its id in the file that the console gives out and in `.passwd-s3fs`.
pub(super) fn after_aws_id(text: &str, prefix: Range<usize>) -> Option<Range<usize>> {
    let id = skip(text, prefix.end, 17, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let start = skip(text, id, 6, |byte| b",:/ \t\r\n\"'".contains(&byte));
    let end = skip(text, start, 41, |byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte));
    (id - prefix.end == 16
        && end - start == 40
        && is_scrambled(&text[start..end])
        && !value::is_hash(&text[start..end]))
    .then_some(prefix.start..end)
}

/// The values under `data` and `stringData` of a Kubernetes secret. `data` may come before `kind`.
pub(super) fn manifest(text: &str, kind: Range<usize>, found: &mut Vec<Range<usize>>) {
    if byte(text, kind.end).is_ascii_alphanumeric() {
        return;
    }
    let before = &text[text.floor_char_boundary(kind.start.saturating_sub(2_000))..kind.start];
    let start = kind.start - before.len()
        + ["apiVersion:", "kind:"].iter().filter_map(|mark| before.rfind(mark)).max().unwrap_or(0);
    let mut at = start;
    // How far `data:` is indented, while its entries are being read.
    let mut data = None;
    for line in text[start..].split_inclusive('\n').take(200) {
        let name = skip(text, at, 80, |byte| b" \t+".contains(&byte) || byte.is_ascii_digit() || !byte.is_ascii());
        let indent = name - at;
        if at > kind.end && eat(text, name, &["---", "apiVersion:", "kind:", "```"]).is_some() {
            break;
        }
        data = data.filter(|&data| indent > data);
        let colon = skip(text, name, 80, |byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        if let Some(after) = eat(text, colon, &[": "]).filter(|_| data.is_some()) {
            found.extend(
                Some(Value::at(text, skip_blanks(text, after)))
                    .filter(|value| !value::is_placeholder(value.text(text)))
                    .map(|value| value.range),
            );
        } else if matches!(text[name..colon].trim_end(), "data" | "stringData") {
            data = Some(indent);
        }
        at += line.len();
    }
}
