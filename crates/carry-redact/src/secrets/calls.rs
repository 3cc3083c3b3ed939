//! A literal that a call signs with, hashes as a password or logs in with.

use std::ops::Range;

use super::value::{self, Value};
use crate::text::{byte, ends_with_any, skip_blanks};

/// Each call with the index of the argument that is the secret.
const CALLS: &[(&str, usize)] = &[
    ("jwt.sign(", 1),
    ("jwt.verify(", 1),
    ("jwt.encode(", 1),
    ("jwt.decode(", 1),
    ("jwt::encode(", 1),
    ("jwt::decode(", 1),
    ("jsonwebtoken.sign(", 1),
    ("jwtverify(", 1),
    (").sign(", 0),
    ("signedstring(", 0),
    ("signwith(", 1),
    ("setsigningkey(", 0),
    ("hmac256(", 0),
    ("hmac512(", 0),
    ("hmacshakeyfor(", 0),
    ("from_secret(", 0),
    ("symmetricsecuritykey(", 0),
    ("createhmac(", 1),
    ("hmac.new(", 0),
    ("hmac.new(", 1),
    ("hash_hmac(", 2),
    ("hmac.hexdigest(", 1),
    ("hmacsha256(", 1),
    ("new_from_slice(", 0),
    ("secretkeyspec(", 0),
    ("constructevent(", 2),
    ("cookieparser(", 0),
    ("timedserializer(", 0),
    ("fernet(", 0),
    ("createcipheriv(", 1),
    ("createdecipheriv(", 1),
    ("aes.encrypt(", 1),
    ("aes.decrypt(", 1),
    ("bcrypt.hash(", 0),
    ("bcrypt.compare(", 0),
    ("argon2.hash(", 0),
    ("hashsync(", 0),
    ("hashpw(", 0),
    ("checkpw(", 0),
    ("password_hash(", 0),
    ("make_password(", 0),
    ("set_password(", 0),
    ("hashpassword(", 0),
    ("hash::make(", 0),
    ("generatefrompassword(", 0),
    ("emailandpassword(", 2),
    ("networkcredential(", 1),
    ("getconnection(", 2),
    ("mysqli_connect(", 2),
    ("new mysqli(", 2),
    ("new pdo(", 2),
    ("new sequelize(", 2),
    ("auth.basic(", 1),
    (" crypt(", 0),
    ("aes_encrypt(", 1),
    ("aes_decrypt(", 1),
    ("pgp_sym_encrypt(", 1),
    ("pgp_sym_decrypt(", 1),
    (" password(", 0),
];

pub(super) const NAMES: &[&str] = &keywords_of!(CALLS);

/// What may stand before the literal in its argument. After anything else it is a name, as in `getenv("KEY")`.
const WRAPPERS: &[&str] = &[
    "[]byte(",
    "buffer.from(",
    "utf8.getbytes(",
    "ascii.getbytes(",
    "encoder().encode(",
    "||",
    "??",
    " or",
    "=",
    "key:",
];
/// The most bytes that the arguments before the secret may take.
const REACH: usize = 400;

pub(super) fn secret(text: &str, call: Range<usize>) -> Option<Range<usize>> {
    let name = &text[call.clone()];
    let arguments = arguments(text, call.end);
    let mut indexes = CALLS.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, index)| index);
    // Python's `hmac.new` takes the key first, and Go's `hmac.New` takes it second.
    let index = if name.contains("New") { indexes.next_back() } else { indexes.next() }?;
    let literal = literal_in(text, arguments.get(index)?.clone())?;
    let found = &text[literal.clone()];
    let is_algorithm = matches!(found.get(..2), Some("HS" | "RS" | "ES")) && found.len() == 5;
    (!is_algorithm && !value::is_placeholder(found) && !value::is_location(found)).then_some(literal)
}

/// The arguments of the call or the items of the list whose bracket ends at `start`, as far as they are near.
pub(super) fn arguments(text: &str, start: usize) -> Vec<Range<usize>> {
    let mut arguments = Vec::new();
    let (mut from, mut at, mut depth) = (start, start, 0);
    while at < text.len().min(start + REACH) {
        match byte(text, at) {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 => break,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 0 => {
                arguments.push(from..at);
                from = at + 1;
            }
            b'"' | b'\'' | b'`' | b'\\' => {
                at = Some(Value::at(text, at)).filter(|value| value.quoted).map_or(at, |value| value.after - 1)
            }
            _ => {}
        }
        at += 1;
    }
    arguments.push(from..text.floor_char_boundary(at));
    arguments
}

/// The text in quotes that is the value of `argument`.
pub(super) fn literal_in(text: &str, argument: Range<usize>) -> Option<Range<usize>> {
    let quote = argument.start + text[argument.clone()].find(['"', '\'', '`'])?;
    let quote = argument.start + text[argument.start..quote].trim_end_matches('\\').len();
    let before = text[skip_blanks(text, argument.start).min(quote)..quote].trim();
    let before =
        before.strip_suffix(['b', 'N']).filter(|rest| !rest.ends_with(char::is_alphanumeric)).unwrap_or(before).trim();
    let value = Value::at(text, quote);
    (value.quoted && (before.is_empty() || ends_with_any(before, WRAPPERS))).then_some(value.range)
}
