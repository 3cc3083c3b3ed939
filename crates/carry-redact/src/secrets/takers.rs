//! Commands that store a secret or set a password, and take it as an argument.

use std::ops::Range;

use super::looks::{Look, look};
use super::shell::arguments;
use super::value::{self, Value};
use crate::text::{byte, eat, is_listed, skip, starts_word};

/// Where among its arguments a command takes the secret.
#[derive(Clone, Copy)]
enum Place {
    /// After one of these options.
    Option(&'static [&'static str]),
    /// In the argument with this index, options aside.
    Argument(usize),
    /// In the last argument, if there are at least so many.
    Last(usize),
    /// After the sign in each `name=value`.
    Pairs,
    /// In the first argument that has this sign, after it: `ada%X`.
    AfterUser(char),
}

use Place::{AfterUser, Argument, Last, Option as After, Pairs};

/// The command's keyword, what its line must also have, and the place.
const TAKERS: &[(&str, &str, Place)] = &[
    ("secret set", "", After(&["--body", "-b", "--value"])),
    ("secrets set", "", Pairs),
    ("secrets set", "", Argument(1)),
    ("secrets:set", "", Pairs),
    ("create secret", "", After(&["--from-literal"])),
    ("secretsmanager", "", After(&["--secret-string"])),
    ("put-parameter", "SecureString", After(&["--value"])),
    ("kv put", "", Pairs),
    ("kv patch", "", Pairs),
    ("pulumi config set", "--secret", Last(2)),
    ("encrypt_string", "", Argument(0)),
    ("htpasswd", "", Last(2)),
    ("-password ", "security add-", After(&["-w"])),
    ("unlock-keychain", "", After(&["-p"])),
    ("rabbitmqctl add_user", "", Argument(1)),
    ("rabbitmqctl change_password", "", Argument(1)),
    ("wpa_passphrase", "", Argument(1)),
    ("wifi connect", "", After(&["password"])),
    ("mysqladmin", "", After(&["password"])),
    ("net user", "/add", Argument(1)),
    ("mc alias set", "", Argument(3)),
    ("ssh-keygen", "", After(&["-N", "-P"])),
    ("openssl enc", "", After(&["-k", "-K"])),
    ("openssl dgst", "", After(&["-hmac"])),
    ("openssl sha", "", After(&["-hmac"])),
    ("openssl passwd", "", Last(1)),
    ("mosquitto_", "", After(&["-P"])),
    ("ipmitool", "", After(&["-P"])),
    ("cypher-shell", "", After(&["-p"])),
    ("twine upload", "", After(&["-p"])),
    ("redis-cli", "", After(&["AUTH", "auth"])),
    ("smbclient", "", AfterUser('%')),
    ("sqlplus", "", AfterUser('/')),
    ("lftp", "", AfterUser(',')),
];

pub(super) const COMMANDS: &[&str] = &keywords_of!(TAKERS);

/// Options of these commands that are followed by a value of their own.
const WITH_VALUE: &str = "-a --app --project --config --project-ref --id --stack --name --vault-id -mount -salt -C";
/// Settings that are kept beside secrets and are none.
const HARMLESS_NAMES: &str = "user username host port name env url region mode level email database db";

pub(super) fn secrets(text: &str, command: Range<usize>, found: &mut Vec<Range<usize>>) {
    let keyword = &text[command.clone()];
    if !starts_word(text, command.start) && !keyword.starts_with('-') {
        return;
    }
    let end = skip(text, command.end - 1, 8, |byte| byte > b' ');
    let starts: Vec<usize> = arguments(text, end).take_while(|&start| !text[start..].starts_with(keyword)).collect();
    let line = &text[text.floor_char_boundary(command.start.saturating_sub(24))
        ..starts.last().map_or(end, |&last| skip(text, last, 16, |byte| byte > b' '))];
    for (_, _, place) in TAKERS.iter().filter(|(name, needed, _)| *name == keyword && line.contains(needed)) {
        // Without `-b`, htpasswd asks for the password.
        let has_batch_option =
            || starts.iter().any(|&start| byte(text, start) == b'-' && Value::at(text, start).text(text).contains('b'));
        if keyword != "htpasswd" || has_batch_option() {
            let values = values_at(text, &starts, *place).into_iter();
            found.extend(values.filter(|range| is_literal(&text[range.clone()])));
        }
    }
}

fn is_literal(value: &str) -> bool {
    !value::is_placeholder(value) && !value::is_location(value) && !value.starts_with(['-', '@', '<'])
}

fn values_at(text: &str, starts: &[usize], place: Place) -> Vec<Range<usize>> {
    let word = |start: usize| Value::at(text, start).text(text);
    let is_plain = |index: &usize| {
        !b"-/<".contains(&byte(text, starts[*index]))
            && (*index == 0 || !is_listed(word(starts[index - 1]), WITH_VALUE))
            || word(starts[*index]).len() > 8 && byte(text, starts[*index]) == b'/'
    };
    let plain: Vec<Value> = (0..starts.len()).filter(is_plain).map(|index| Value::at(text, starts[index])).collect();
    // A sentence that speaks of the command has more words, and they are plain.
    let is_given =
        |value: &&Value, count: usize| value.quoted || plain.len() == count || look(value.text(text)) >= Look::Mixed;
    let is_value = |value: &&Value| {
        !value.text(text).contains('=') && (value.quoted || !crate::vocabulary::is_common(value.text(text)))
    };
    match place {
        After(options) => {
            let values = starts.iter().enumerate().filter_map(|(index, &start)| {
                let option = options.iter().find(|option| text[start..].starts_with(**option))?;
                let end = start + option.len();
                let value = eat(text, end, &["="])
                    .or(b"\"'".contains(&byte(text, end)).then_some(end))
                    .or(starts.get(index + 1).copied().filter(|_| byte(text, end) == b' '))?;
                if *option == "--from-literal" {
                    value_of_pair(text, value)
                } else {
                    Some(Value::at(text, value))
                        .filter(|value| value.quoted || !crate::vocabulary::is_common(value.text(text)))
                        .map(|value| value.range)
                }
            });
            values.collect()
        }
        Argument(index) => plain
            .get(index)
            .filter(|value| is_given(value, index + 1))
            .filter(is_value)
            .map(|value| value.range.clone())
            .into_iter()
            .collect(),
        Last(least) => {
            let given = plain
                .iter()
                .skip(least - 1)
                .take(2)
                .rfind(|value| is_value(value) && (is_given(value, least) || is_given(value, least + 1)));
            given.map(|value| value.range.clone()).into_iter().collect()
        }
        Pairs => starts.iter().filter_map(|&start| value_of_pair(text, start)).collect(),
        AfterUser(sign) => {
            let login = starts.iter().map(|&start| Value::at(text, start)).find_map(|value| {
                let (user, rest) = value.text(text).split_once(sign).filter(|(user, _)| !user.is_empty())?;
                let start = value.range.start + user.len() + 1;
                let password =
                    if sign == '/' { rest.rsplit_once('@').map_or(rest, |(password, _)| password) } else { rest };
                Some(start..start + password.len())
            });
            login.into_iter().collect()
        }
    }
}

/// The value in `name=value`, `"name=value"` or `name="value"`.
fn value_of_pair(text: &str, start: usize) -> Option<Range<usize>> {
    let whole = Value::at(text, start);
    let name = whole.range.start..skip(text, whole.range.start, 64, |byte| {
        byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
    });
    let after_sign = eat(text, name.end, &["="]).filter(|_| byte(text, name.start) != b'-')?;
    let value = if whole.quoted { after_sign..whole.range.end } else { Value::at(text, after_sign).range };
    let is_harmless =
        crate::text::words_backwards(&text[name]).next().is_none_or(|last| is_listed(last, HARMLESS_NAMES));
    (!is_harmless && !crate::vocabulary::is_common(&text[value.clone()]) && value.len() >= 5).then_some(value)
}
