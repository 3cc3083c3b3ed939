//! Decodes the text of a JSON string. Tool output has an escape every dozen bytes, so it is copied a window at a time.

use std::borrow::Cow;

const WINDOW: usize = 16;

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

/// The place of the first `byte` in `word`, or 8 if there is none.
#[inline(always)]
pub(super) fn first_in(word: [u8; 8], byte: u8) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let zero_at_byte = u64::from_le_bytes(word) ^ (ONES * u64::from(byte));
    (zero_at_byte.wrapping_sub(ONES) & !zero_at_byte & (ONES << 7)).trailing_zeros() as usize / 8
}

/// The text of what stood between a string's quotes. An escape that stands for no character becomes U+FFFD.
#[inline]
pub(super) fn unescape(escaped: &str) -> Cow<'_, str> {
    if escaped.contains('\\') { decode(escaped).into() } else { escaped.into() }
}

fn decode(escaped: &str) -> String {
    let bytes = escaped.as_bytes();
    let mut text = Vec::with_capacity(escaped.len() + WINDOW);
    let mut at = 0;
    while at < bytes.len() {
        if let Some(window) = bytes[at..].first_chunk::<{ WINDOW + 2 }>() {
            // No branch here depends on where the escapes are, since that cannot be predicted.
            let words = window.as_chunks().0;
            let first = first_in(words[0], b'\\');
            let second = first_in(words[1], b'\\');
            let plain = (first + (first / 8) * second).min(WINDOW);
            let is_escape = usize::from(plain < WINDOW);
            let meaning = SHORT[usize::from(window[plain + 1])];
            let start = text.len();
            text.extend_from_slice(window);
            text[start + plain] = meaning;
            if usize::from(meaning) >= is_escape {
                text.truncate(start + plain + is_escape);
                at += plain + 2 * is_escape;
                continue;
            }
            text.truncate(start + plain);
            at += plain;
        }
        if bytes[at] == b'\\' {
            let (character, length) = escape(&escaped[at..]);
            text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            at += length;
        } else {
            text.push(bytes[at]);
            at += 1;
        }
    }
    String::from_utf8(text).expect("only whole characters were replaced")
}

/// The character of the escape that `text` starts with, and that escape's length.
fn escape(text: &str) -> (char, usize) {
    if let Some(meaning @ 1..) = text.as_bytes().get(1).map(|letter| SHORT[usize::from(*letter)]) {
        return (meaning.into(), 2);
    }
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
            for (before, after) in (0..3 * WINDOW).flat_map(|before| (0..2 * WINDOW).map(move |after| (before, after)))
            {
                let escaped = format!("é{}{escape}{escape}{}", "n".repeat(before), "]".repeat(after));
                assert_eq!(unescape(&escaped), serde_json::from_str::<String>(&format!("\"{escaped}\"")).unwrap());
            }
        }
    }

    #[test]
    fn only_an_escape_that_is_no_character_is_replaced() {
        let escaped = r"\ud83d\ude00 \ud83d \ude00 \\ud83d \ud83d\ud83d\ude00 \u00e9\u00e9 \é";
        assert_eq!(unescape(escaped), "😀 \u{fffd} \u{fffd} \\ud83d \u{fffd}😀 éé \u{fffd}é");
    }
}
