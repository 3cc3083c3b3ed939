//! Decodes the text of a JSON string. Tool output has an escape every dozen bytes, so it is copied a window at a time.

use std::borrow::Cow;

use super::window::places_of;

const WINDOW: usize = 64;

/// What the letter after a backslash stands for, or 0 if it does not stand alone for anything.
const SHORT: [u8; 256] = {
    let mut table = [0; 256];
    let letters = br#"ntrbf"\/"#;
    let meanings = b"\n\t\r\x08\x0c\"\\/";
    let mut at = 0;
    while at < letters.len() {
        table[letters[at] as usize] = meanings[at];
        at += 1;
    }
    table
};

/// The text of what stood between a string's quotes. An escape that stands for no character becomes U+FFFD.
#[inline]
pub(crate) fn unescape(escaped: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', escaped.as_bytes()).is_some() { decode(escaped).into() } else { escaped.into() }
}

fn decode(escaped: &str) -> String {
    // Whole windows are copied, so there is room beyond the end.
    let mut text = vec![0; escaped.len() + 2 * WINDOW];
    let (mut at, mut length) = (0, 0);
    while at < escaped.len() {
        let rest = &escaped.as_bytes()[at..];
        let room = text[length..].first_chunk_mut().expect("there is room beyond the end");
        let (read, written) = match rest.first_chunk() {
            Some(source) => decode_window(source, room),
            None => {
                let mut padded = [0; 2 * WINDOW];
                padded[..rest.len()].copy_from_slice(rest);
                let (read, written) = decode_window(&padded, room);
                (read.min(rest.len()), written - read.saturating_sub(rest.len()))
            }
        };
        (at, length) = (at + read, length + written);
        while read < WINDOW && starts_long_escape(&escaped.as_bytes()[at..]) {
            let (character, read) = escape(&escaped[at..]);
            // A stray backslash is shorter than the U+FFFD that takes its place.
            text.resize(text.len() + character.len_utf8().saturating_sub(read), 0);
            (at, length) = (at + read, length + character.encode_utf8(&mut text[length..]).len());
        }
    }
    text.truncate(length);
    String::from_utf8(text).expect("only whole characters were replaced")
}

/// Decodes the first window of `source`, or up to an escape that is not a short one. Gives the bytes read and written.
#[inline(always)]
fn decode_window(source: &[u8; 2 * WINDOW], text: &mut [u8; 2 * WINDOW]) -> (usize, usize) {
    let mut backslashes = places_of::<WINDOW>(b'\\', source.first_chunk().expect("it is two windows long"));
    let mut escapes = 0;
    let mut end = WINDOW;
    text[..WINDOW].copy_from_slice(&source[..WINDOW]);
    while backslashes != 0 {
        let at = backslashes.trailing_zeros() as usize;
        let (meaning, place) = (SHORT[usize::from(source[at + 1])], (at - escapes) % WINDOW);
        if meaning == 0 {
            return (at, place);
        }
        text[place] = meaning;
        text[place + 1..][..WINDOW - 1].copy_from_slice(&source[at + 2..][..WINDOW - 1]);
        escapes += 1;
        end = end.max(at + 2);
        backslashes &= !(0b11 << at);
    }
    (end, end - escapes)
}

fn starts_long_escape(text: &[u8]) -> bool {
    text.first() == Some(&b'\\') && text.get(1).is_none_or(|letter| SHORT[usize::from(*letter)] == 0)
}

/// The character of the `\u` escape that `text` starts with, and that escape's length.
fn escape(text: &str) -> (char, usize) {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
        Some(Ok(character)) => (character, 6 * character.len_utf16()),
        Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 6),
        None => (char::REPLACEMENT_CHARACTER, 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_escape_is_decoded_at_every_place_in_a_window() {
        for escape in [r"\n", r"\t", r"\r", r"\b", r"\f", r#"\""#, r"\\", r"\/", r"\u0000", r"\u00e9", r"\ud83d\ude00"]
        {
            for (before, after) in
                (0..2 * WINDOW + 4).flat_map(|before| (0..2 * WINDOW + 4).step_by(3).map(move |after| (before, after)))
            {
                let escaped = format!("é{}{escape}{escape}{}", "n".repeat(before), "]".repeat(after));
                assert_eq!(unescape(&escaped), serde_json::from_str::<String>(&format!("\"{escaped}\"")).unwrap());
            }
        }
    }

    #[test]
    fn stray_backslashes_may_make_a_text_longer() {
        assert_eq!(unescape(&format!("{}\\", r"\q".repeat(500))), "\u{fffd}q".repeat(500) + "\u{fffd}");
    }

    #[test]
    fn only_an_escape_that_is_no_character_is_replaced() {
        let escaped = r"\ud83d\ude00 \ud83d \ude00 \\ud83d \ud83d\ud83d\ude00 \u00e9\u00e9 \é";
        assert_eq!(unescape(escaped), "😀 \u{fffd} \u{fffd} \\ud83d \u{fffd}😀 éé \u{fffd}é");
    }
}
