//! Secrets that are part of an address.

use std::ops::Range;

use super::looks::is_scrambled;
use super::value;
use crate::text::{after_escape, byte, byte_before, skip, skip_back};

/// `user:password` or a lone token, between `://` and the host. People paste passwords unescaped, so one may hold `@`,
/// `/`, `#` or `?`.
pub(super) fn credentials(text: &str, scheme_end: Range<usize>) -> Option<Range<usize>> {
    let start = scheme_end.end;
    let user_end = skip(text, start, 256, |byte| is_in_url(byte) && !b":/?#[\\,'|(".contains(&byte));
    let user = &text[start..user_end];
    if byte(text, user_end) == b':'
        && let Some(end) = password_end(text, user_end + 1)
        && !(user.contains('@') && text[user_end..end].contains('/'))
    {
        return (!value::is_placeholder(&text[user_end + 1..end])).then_some(start..end);
    }
    let (token, _) = user.split_once('@')?;
    value::is_random(token, 16).then_some(start..start + token.len())
}

fn password_end(text: &str, start: usize) -> Option<usize> {
    let digits = skip(text, start, 5, |byte| byte.is_ascii_digit());
    if digits > start
        && !matches!(
            byte(text, digits),
            b'@' | b'!' | b'$' | b'%' | b'*' | b'-' | b'_' | b'.' | b'+' | b'^' | b'&' | b'='
        )
        && !byte(text, digits).is_ascii_alphanumeric()
    {
        return None; // A port.
    }
    let rest = &text[start..skip(text, start, value::LONGEST, is_in_url)];
    let rest = rest.split("://").next()?.split("\\n").next()?;
    let mut signs = rest.match_indices('@').map(|(at, _)| at).filter(|&at| at > 0 && byte_before(rest, at) != b'/');
    let mut end = signs.next()?;
    for next in signs {
        let between = &rest[end + 1..next];
        let is_host_and_more = between
            .split_once(['/', '?', ',', '\''])
            .is_some_and(|(host, more)| host.contains(['.', ':']) || more.contains('='));
        if is_host_and_more {
            break;
        }
        end = next;
    }
    (end > 0 && !rest[end..].starts_with("@sha256:")).then_some(start + end)
}

fn is_in_url(byte: u8) -> bool {
    byte > b' ' && !matches!(byte, b'"' | b'`')
}

/// `user:password` before `@tcp(host)`, as Go's MySQL driver has it.
pub(super) fn dsn_credentials(text: &str, host: Range<usize>) -> Option<Range<usize>> {
    let word = skip_back(text, host.start, 256, is_in_url);
    let word = text[word..host.start].rfind("://").map_or(word, |scheme| word + scheme + 3);
    let colon = word + text[word..host.start].find(':')?;
    let start = skip_back(text, colon, colon - word, |byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    let start = after_escape(text, start);
    (!text[start..].starts_with("REDACTED") && !value::is_placeholder(&text[colon + 1..host.start]))
        .then_some(start..host.start)
}

/// The signature that makes a shared link work.
pub(super) fn signature(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let start = skip_back(text, name.start, 16, |byte| byte.is_ascii_alphabetic() || byte == b'-');
    let end = skip(text, name.end, value::LONGEST, |byte| byte.is_ascii_alphanumeric() || b"%+/=_-~".contains(&byte));
    (b"?&;".contains(&byte_before(text, start)) && end - name.end >= 20).then_some(name.end..end)
}

/// The code that an OAuth server sends back, which buys a token.
pub(super) fn grant(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let end = skip(text, name.end, value::LONGEST, |byte| byte.is_ascii_alphanumeric() || b"%/._-~".contains(&byte));
    let code = text[name.end..end].trim_end_matches('.');
    (code.len() >= 16 && is_scrambled(code)).then_some(name.end..name.end + code.len())
}
