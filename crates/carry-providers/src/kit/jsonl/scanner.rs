//! A serde deserializer for text that is nearly all passed over.
//!
//! Most of a session is strings that no reader wants, full of escaped line ends. serde_json stops at each escape to
//! check it. This looks only for the closing quote, which is several times faster, and so also accepts half a surrogate
//! pair. It checks structure well enough to refuse a torn record.

use std::borrow::Cow;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::{Error, Result};

use super::escapes::unescape;
use super::window::places_of;

/// A newtype of this name is given the source text of its value.
pub(super) const SOURCE: &str = "carry::source";
/// Types that contain themselves are followed this deep.
const DEPTH: u8 = 32;

pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: u8,
}

#[cold]
fn malformed() -> Error {
    Error::custom("malformed JSON")
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    /// Fails unless all of the text has been read.
    pub(super) fn end(&mut self) -> Result<()> {
        self.peek().map_or(Ok(()), |_| Err(malformed()))
    }

    /// The next byte that is not white space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Passes over the string that begins here, and gives what is between its quotes.
    #[inline(always)]
    fn string(&mut self) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        let start = self.at + 1;
        // Most strings are keys and ids, which end at the first quote.
        let first = bytes.get(start..)?.first_chunk::<32>().map_or(0, |window| places_of(b'"', window));
        let near = start + first.trailing_zeros() as usize;
        let end = if first != 0 && bytes[near - 1] != b'\\' { near } else { closing_quote(bytes, start)? };
        self.at = end + 1;
        self.text.get(start..end)
    }

    /// Passes over the next value, and gives its source text.
    #[inline]
    pub(super) fn value(&mut self) -> Option<&'a str> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => _ = self.string()?,
            b'{' | b'[' => self.container()?,
            _ => self.scalar()?,
        }
        self.text.get(start..self.at)
    }

    fn scalar(&mut self) -> Option<()> {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += match rest.first()? {
            b'-' | b'0'..=b'9' => {
                rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')).count()
            }
            _ if rest.starts_with(b"null") || rest.starts_with(b"true") => 4,
            _ if rest.starts_with(b"false") => 5,
            _ => return None,
        };
        Some(())
    }

    fn container(&mut self) -> Option<()> {
        let mut depth = 0_usize;
        loop {
            match self.peek()? {
                b'{' | b'[' => {
                    self.at += 1;
                    depth += 1;
                    continue;
                }
                b'}' | b']' => {
                    self.at += 1;
                    depth -= 1;
                }
                b'"' => _ = self.string()?,
                _ => self.scalar()?,
            }
            if depth == 0 {
                return Some(());
            }
            match self.peek()? {
                b',' | b':' => self.at += 1,
                b'}' | b']' => {}
                _ => return None,
            }
        }
    }
}

/// The first quote from `start` on that is not escaped.
#[inline(never)]
fn closing_quote(bytes: &[u8], mut start: usize) -> Option<usize> {
    let closes = |at: &usize| bytes[..*at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0;
    while let Some(window) = bytes[start..].first_chunk::<64>() {
        let backslashes = places_of(b'\\', window);
        // What stands before the window is not known here.
        let follows_one_backslash = backslashes << 1 & !(backslashes << 2) & !0b11;
        let mut quotes = places_of(b'"', window) & !follows_one_backslash;
        while quotes != 0 {
            let at = start + quotes.trailing_zeros() as usize;
            if closes(&at) {
                return Some(at);
            }
            quotes &= quotes - 1;
        }
        start += window.len();
    }
    (start..bytes.len()).filter(|at| bytes[*at] == b'"').find(closes)
}

impl<'de> Deserializer<'de> for &mut Scanner<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.peek() {
            Some(open @ (b'{' | b'[')) if self.depth < DEPTH => {
                self.at += 1;
                self.depth += 1;
                let members = Members { close: if open == b'{' { b'}' } else { b']' }, first: true, scanner: self };
                let value = if open == b'{' { visitor.visit_map(members) } else { visitor.visit_seq(members) };
                self.depth -= 1;
                value
            }
            Some(b'"') => match unescape(self.string().ok_or_else(malformed)?) {
                Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
                Cow::Owned(text) => visitor.visit_string(text),
            },
            _ => serde_json::Deserializer::from_str(self.value().ok_or_else(malformed)?).deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.peek() == Some(b'n') { self.deserialize_any(visitor) } else { visitor.visit_some(self) }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name == SOURCE {
            visitor.visit_borrowed_str(self.value().ok_or_else(malformed)?)
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.value().ok_or_else(malformed)?;
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct
        map struct enum identifier
    }
}

/// The members of an object or the items of an array.
struct Members<'s, 'de> {
    scanner: &'s mut Scanner<'de>,
    close: u8,
    first: bool,
}

impl Members<'_, '_> {
    #[inline]
    fn has_more(&mut self) -> Result<bool> {
        if self.scanner.eat(self.close) {
            return Ok(false);
        }
        if std::mem::take(&mut self.first) || self.scanner.eat(b',') { Ok(true) } else { Err(malformed()) }
    }
}

impl<'de> MapAccess<'de> for Members<'_, 'de> {
    type Error = Error;

    /// A key's escapes are left in, since no field's name has any.
    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if !self.has_more()? {
            return Ok(None);
        }
        let key = if self.scanner.peek() == Some(b'"') { self.scanner.string() } else { None };
        let key = key.filter(|_| self.scanner.eat(b':')).ok_or_else(malformed)?;
        seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(&mut *self.scanner)
    }
}

impl<'de> SeqAccess<'de> for Members<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.has_more()?.then(|| seed.deserialize(&mut *self.scanner)).transpose()
    }
}

impl<'a> Scanner<'a> {
    /// The source texts of an object's keys and values in turn, or of an array's items.
    pub(super) fn parts(text: &'a str) -> impl Iterator<Item = &'a str> {
        let mut scanner = Self::new(text);
        std::iter::from_fn(move || {
            matches!(scanner.peek()?, b'{' | b'[' | b',' | b':').then(|| scanner.at += 1)?;
            scanner.value()
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde::Deserialize;
    use serde_json::Value;

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        let texts = r#"[a"\\{}:,\n\u{1}é😀]{0,60}"#.prop_map(Value::from);
        let leaf = prop_oneof![texts, any::<i64>().prop_map(Value::from), any::<Option<bool>>().prop_map(Value::from)];
        leaf.prop_recursive(4, 24, 4, |inner| {
            let members = prop::collection::vec(("[a-c]{0,3}", inner.clone()), 0..4);
            prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::from), members.prop_map(Value::from_iter)]
        })
    }

    #[test]
    fn a_quote_is_escaped_by_an_odd_number_of_backslashes_at_every_place_in_a_window() {
        for (before, backslashes) in (0..140).flat_map(|before| (0..5).map(move |backslashes| (before, backslashes))) {
            let string = format!("\"{}{}\"", "a".repeat(before), "\\".repeat(backslashes));
            for rest in ["b\"".to_owned(), format!("{}\"{}", "b".repeat(70), " ".repeat(70))] {
                let text = format!("{string}{rest}");
                let expected = if backslashes % 2 == 0 { &string } else { text.trim_end() };
                assert_eq!(Scanner::new(&text).value(), Some(expected));
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_agrees_with_serde_json_and_refuses_every_torn_record(value in values()) {
            let record = serde_json::json!({"value": value});
            for text in [format!("{record}"), format!("{record:#}")] {
                prop_assert_eq!(&Value::deserialize(&mut Scanner::new(&text)).unwrap(), &record);
                prop_assert_eq!(Scanner::new(&text).value(), Some(&*text));
                for (cut, _) in text.char_indices().skip(1) {
                    let glued = format!(r#"{}{{"next":1}}"#, &text[..cut]);
                    prop_assert_ne!(Scanner::new(&glued).value(), Some(&*glued));
                }
            }
        }
    }
}
