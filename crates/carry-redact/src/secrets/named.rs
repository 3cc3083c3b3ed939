//! A value that its name gives away: in settings, code, options, addresses and sentences.

use std::ops::Range;

use super::looks::{Look, is_hex, look};
use super::names::{Class, Name};
use super::value::{self, Value};
use super::words::words_after;
use super::{declarations, spaces, wrapped};
use crate::edit::MASK;
use crate::text::{byte, byte_before, eat, ends_line, is_listed, skip, skip_back, skip_blanks};
use crate::vocabulary::is_common;

/// What else stands where `password` would, in other languages.
pub(super) const OTHER_WORDS: &[&str] = &[
    "contraseña",
    "senha",
    "mot de passe",
    "passwort",
    "kennwort",
    "wachtwoord",
    "hasło",
    "şifre",
    "lösenord",
    "пароль",
    "Пароль",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
];

/// A shorter word in a sentence or a call is not taken for a token or a key.
const SHORTEST_LOOSE: usize = 12;

/// What a report says of a setting in place of its value.
const STATES: &str = "missing present configured provided defined undefined changed unchanged updated encrypted hashed masked omitted \
    expired removed generated loaded stored needed enabled disabled sensitive nullable failed passed skipped";

/// How a name is tied to its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `NAME=value`, `--name value`, `<name>value<`: what follows is data.
    Tight,
    /// `name: value`: data, a type or a remark.
    Colon,
    /// `name = value`: data or an expression.
    Equals,
    /// A sentence, a table or a call, in which most values are no secrets.
    Loose,
}

pub(super) fn password(text: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    find(text, keyword, Class::Password)
}

pub(super) fn secret(text: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    if is_before_noun(text, &keyword) {
        return None;
    }
    find(text, keyword, Class::Secret)
}

pub(super) fn password_by_other_word(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let links =
        [":", "：", "=", "是", "为", "為", "は", "는", "es ", "é ", "est ", "ist ", "is ", "är ", "to ", "— ", "- "];
    let mut at = skip_blanks(text, word.end);
    for _ in 0..2 {
        at = skip_blanks(text, eat(text, at, &links).unwrap_or(at));
    }
    let value = Value::at(text, at);
    let found = &text[value.range.clone()];
    if !value::is_placeholder(found) && value::looks_like_password(found) {
        return Some(value.range);
    }
    // The words that lead to it are not known in every language.
    let near = words_after(text, word.end).take(4).take_while(|word| !word.text.starts_with(MASK));
    near.filter(|word| look(word.text) >= Look::Chosen && !is_hex(word.text)).map(|word| word.range).next()
}

/// A quick test for `token count` and the like, which is how most keywords stand.
fn is_before_noun(text: &str, keyword: &Range<usize>) -> bool {
    let is_word = byte_before(text, keyword.start) == b' ' && byte(text, keyword.end) == b' ';
    is_word && {
        let next =
            &text[keyword.end + 1..skip(text, keyword.end + 1, SHORTEST_LOOSE, |byte| byte.is_ascii_lowercase())];
        let leads_on = matches!(
            next,
            "" | "is" | "was" | "ist" | "for" | "of" | "on" | "to" | "in" | "should" | "will" | "set" | "changed"
        );
        let is_type = matches!(next, "string" | "text");
        !leads_on && !is_type && next.len() < SHORTEST_LOOSE && byte(text, keyword.end + 1 + next.len()) == b' '
    }
}

fn find(text: &str, keyword: Range<usize>, class: Class) -> Option<Range<usize>> {
    let name = Name::around(text, keyword)?;
    if !b" \t\"'`\\[]*:=>(\r\n\xef".contains(&byte(text, name.range.end)) {
        return None;
    }
    let in_query = matches!(byte_before(text, name.range.start), b'?' | b'&') && byte(text, name.range.end) == b'=';
    let (link, at) = link(text, &name)?;
    let wrapped = if link == Link::Loose { None } else { wrapped::after_sign(text, name.range.start, at) };
    let wrapped_end = wrapped.as_ref().map(|wrapped| wrapped.end);
    let mut value = wrapped.map_or_else(|| Value::at(text, at), |wrapped| wrapped.first);
    // Most keywords stand in prose, before an ordinary word.
    if class == Class::Secret && link == Link::Loose && value.range.len() < SHORTEST_LOOSE && !value.quoted {
        return None;
    }
    let (_, certain) = name
        .meaning()
        .or((in_query && name.text == "key" || name.is_offered_key()).then_some((Class::Secret, false)))
        .filter(|meaning| meaning.0 == class)?;
    if in_query && let Some(end) = text[value.range.clone()].find('&') {
        value.range.end = value.range.start + end;
    }
    let found = &text[value.range.clone()];
    let is_variable = name.is_upper_case() || name.is_option() || in_query;
    let is_data = value.quoted || (link == Link::Tight && is_variable);
    // With the words that follow it, even a short word can be the start of a secret.
    if link == Link::Tight
        && is_variable
        && certain
        && !value.quoted
        && !in_query
        && found.bytes().all(|byte| byte.is_ascii_alphanumeric())
    {
        let whole = spaces::of_setting(text, name.range.start, value.range.clone());
        if whole != value.range {
            return (!value::is_placeholder(&text[whole.clone()])).then_some(whole);
        }
    }
    if value::is_placeholder(found)
        || value::is_location(found)
        || (!is_data && (value::is_expression(found) || is_argument(text, &value)))
    {
        return None;
    }
    let is_secret = match (class, certain, link) {
        _ if value::is_version_or_time(found) || name.is_spelled_by(found) => false,
        _ if name.is_offered_key() => value::is_random(found, 24) && !value::is_hash(found) && !value::is_uuid(found),
        _ if name.is_pat() => {
            value::is_random(found, 16)
                && found.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        }
        // After the commands `passwd` and `htpasswd` comes an account.
        (Class::Password, true, Link::Loose) if name.text.ends_with("passwd") && at == name.range.end + 1 => {
            look(found) >= Look::Chosen
        }
        (Class::Password, true, Link::Loose) => {
            // `grep password src/auth2` and `rename password to passwordHash2`.
            let is_name = !value.quoted
                && (found.contains('/') && look(found) == Look::Harmless
                    || found.starts_with(name.text) && found.contains(char::is_uppercase));
            value::looks_like_password(found) && !is_name || is_quoted_word(text, &name, &value)
        }
        (Class::Password, false, Link::Loose) => name.text.len() > "pass".len() && value::is_random(found, 8),
        (Class::Password, false, _) => {
            value::looks_like_password(found)
                || (follows_user(text, &name) && is_plain_setting(text, &name, link, &value) && !is_common(found))
        }
        (Class::Secret, _, Link::Loose) => {
            let is_stated = text[..value.range.start].ends_with("token is ");
            value::is_random(found, if certain { SHORTEST_LOOSE } else { 20 })
                && (certain || is_stated || !value::is_hash(found))
        }
        (Class::Secret, _, _) if value.quoted && name.is_secret() && is_chosen(found) => true,
        (Class::Secret, false, _) => value::is_random(found, 8),
        (Class::Secret, true, _) if found.len() < 6 || found.contains(' ') => false,
        (Class::Secret, true, _) if !is_data && !is_variable => value::is_random(found, 8),
        (_, true, _) if value.quoted => !value::is_label(found),
        (_, true, _) if is_data => !value::is_call(found) && !value::is_label(found),
        (_, true, _) => value::looks_like_password(found) || is_plain_setting(text, &name, link, &value),
    };
    if let Some(end) = wrapped_end {
        return is_secret.then_some(value.range.start..end);
    }
    let may_go_on = !value.quoted && link != Link::Loose && !in_query && certain;
    is_secret.then(|| if may_go_on { spaces::of_setting(text, name.range.start, value.range) } else { value.range })
}

/// Whether the setting just before `name` is an account's, as `user: ada` is before `pass: X`.
fn follows_user(text: &str, name: &Name) -> bool {
    let before =
        text[text.floor_char_boundary(name.range.start.saturating_sub(64))..name.range.start].to_ascii_lowercase();
    ["user:", "username:", "login:", "email:"].iter().any(|label| before.contains(label))
}

/// Whether `value` is a variable that a call is given, as in `User(password=hashed_pw2)`.
fn is_argument(text: &str, value: &Value) -> bool {
    let name = value.text(text).trim_end_matches(|last: char| last.is_ascii_digit());
    b",)".contains(&byte(text, value.after)) && name.contains('_') && value::is_reference(name)
}

/// Words that someone has picked for a secret, and no message or name: `keyboard cat`.
fn is_chosen(value: &str) -> bool {
    value.len() >= 6
        && !value::is_label(value)
        && !value.contains(['-', '_', '/', '.'])
        && !value.split(' ').all(is_common)
}

fn link(text: &str, name: &Name) -> Option<(Link, usize)> {
    let end = name.range.end;
    let closed = skip(text, end, 5, |byte| b"\"'`]*".contains(&byte) || (byte == b'\\' && !ends_line(text, end)));
    let sign = skip_blanks(text, closed);
    if let Some(at) = value_on_next_line(text, name, sign) {
        return Some((Link::Tight, at));
    }
    if closed == end
        && let Some(at) = declarations::literal(text, end)
    {
        return Some((Link::Equals, at));
    }
    if (byte(text, sign) == b'(' || byte(text, sign) == b',' && closed > end)
        && let Some(at) = wrapped::last_argument(text, sign + 1)
    {
        return Some((Link::Loose, at));
    }
    let after = |length| skip_blanks(text, eat(text, sign + length, &["** "]).unwrap_or(sign + length));
    match text.as_bytes()[sign..] {
        // psql's `:'variable'`.
        [b':', b'\'', ..] if sign > closed => None,
        [b':', b':' | b'/', ..] | [b'=', b'=' | b'~', ..] => None,
        // `${NAME:-default}`.
        [b':', b'-', ..] => Some((Link::Equals, sign + 2)),
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] => Some((Link::Equals, after(2))),
        [b'=', ..] if sign == end => Some((Link::Tight, sign + 1)),
        [b'=', ..] => Some((Link::Equals, after(1))),
        // A file's name before a line number, or a branch of `a ? "password" : "text"`.
        [b':', ..]
            if byte_before(text, name.range.start) == b'/'
                || text[..name.range.start].trim_end_matches(['"', '\'']).ends_with("? ") =>
        {
            None
        }
        [b':', ..] => Some(after_type(text, after(1)).map_or((Link::Colon, after(1)), |at| (Link::Equals, at))),
        [0xef, 0xbc, 0x9a, ..] => Some((Link::Colon, after('：'.len_utf8()))),
        [b'>', ..] if byte_before(text, name.range.start) == b'<' => {
            text[Value::at(text, sign + 1).after..].starts_with("</").then_some((Link::Tight, sign + 1))
        }
        // `process.env.NAME || "default"`.
        [b'|', b'|', ..] | [b'?', b'?', ..] if name.is_upper_case() => Some((Link::Equals, after(2))),
        [b'(', b'"' | b'\'' | b'\\', ..] | [b'|', ..] => Some((Link::Loose, after(1))),
        [b',', ..] if closed > end && b"\"'\\".contains(&byte(text, after(1))) => Some((Link::Loose, after(1))),
        _ if sign == closed => None,
        _ if (name.text.starts_with("--") || name.is_option() && name.text.len() > "-pass".len())
            && closed == end
            && !is_remark(text, sign) =>
        {
            Some((Link::Tight, sign))
        }
        _ => Some((Link::Loose, after_verb(text, sign).unwrap_or(sign))),
    }
}

/// `- name: DB_PASSWORD` with `value: …` below it, or `key="password" value="…"`.
fn value_on_next_line(text: &str, name: &Name, at: usize) -> Option<usize> {
    let next = skip_blanks(text, eat(text, at, &["\r\n", "\n", "\\n", ",\n", ",\r\n", ","]).unwrap_or(at));
    let value = eat(text, next, &["value:", "value=", "\"value\":", "\\\"value\\\":"])?;
    let label = skip_back(text, name.range.start, 6, |byte| b"\"'\\:= ".contains(&byte));
    (text[..label].ends_with("name") || text[..label].ends_with("key")).then(|| skip_blanks(text, value))
}

/// The value in `name: Type = value`.
fn after_type(text: &str, at: usize) -> Option<usize> {
    let at = eat(text, at, &["&'static "]).unwrap_or(at);
    let end = skip(text, at, 32, |byte| byte.is_ascii_alphabetic() || b"&<>[]?".contains(&byte));
    eat(text, end, &[" = "])
}

/// The value in `is X`, `for the admin is X` or `to X`.
fn after_verb(text: &str, mut at: usize) -> Option<usize> {
    let has_owner = eat(text, at, &["for ", "of ", "on ", "to ", "in "]).is_some();
    let first = at;
    for _ in 0..if has_owner { 6 } else { 1 } {
        let end = skip(text, at, 48, |byte| byte > b' ');
        let word = &text[at..end];
        at = skip_blanks(text, end);
        if is_listed(word.trim_end_matches(':'), "is was ist = -> →") || (has_owner && word.ends_with(':')) {
            return Some(eat(text, at, &["now ", "still ", "just ", "set to "]).unwrap_or(at));
        }
    }
    eat(text, first, &["to ", "should be ", "will be ", "set to ", "changed to ", "- "])
}

/// Whether what follows an option is more likely prose, help text or the next option than its value.
fn is_remark(text: &str, at: usize) -> bool {
    let word = &text[Value::at(text, at).range];
    word.starts_with('-') || value::is_ordinary_word(word) || word.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// `the password is "swordfish"`, `PASSWORD 'swordfish'`, or a sentence that ends in `password is swordfish`.
fn is_quoted_word(text: &str, name: &Name, value: &Value) -> bool {
    let word = &text[value.range.clone()];
    let between = text[name.range.end..value.range.start].trim_matches([' ', '"', '\'', '`', '\\', ':']);
    let is_stated = between == "is" || between.ends_with(" is");
    if value.quoted {
        let is_sql = name.text.eq_ignore_ascii_case("password") && text[name.range.end..].starts_with(" '");
        let is_defined = between == "," && name.is_upper_case();
        return (is_stated || is_sql || is_defined || between == "to")
            && !value::is_label(word)
            && !value::is_expression(word)
            && !value::is_ordinary_word(word);
    }
    let ends_sentence = ends_line(text, value.after) || b".,".contains(&byte(text, value.after));
    is_stated
        && ends_sentence
        && word.len() >= 5
        && word.is_ascii()
        && !value::is_ordinary_word(word)
        && !value::is_reference(word)
}

/// A password of letters alone is told from a variable or a remark by being all that is left of its line.
fn is_plain_setting(text: &str, name: &Name, link: Link, value: &Value) -> bool {
    let word = &text[value.range.clone()];
    let next = skip_blanks(text, value.after);
    let is_last = ends_line(text, next) || b"#\"'`\\".contains(&byte(text, next));
    let is_in_list = link == Link::Tight && !b",)".contains(&byte(text, value.after));
    let is_variable = word.eq_ignore_ascii_case(name.text)
        || value::is_reference(word)
        || (link == Link::Equals && word.contains('_'));
    // After a name such as `db_password`, even a word like `testing` is the value.
    let is_setting = link == Link::Colon && is_last && name.text.contains('_') && !is_listed(word, STATES);
    let is_remark = if is_setting { value::is_listed_as_ordinary(word) } else { value::is_ordinary_word(word) };
    (is_last || is_in_list) && word.len() >= 4 && !is_variable && !is_remark
}
