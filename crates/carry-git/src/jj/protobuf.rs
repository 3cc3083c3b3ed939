//! Just enough of the protocol buffer wire format to pick fields out of a message by their numbers.

/// An encoded message. Reading stops at the first field that is malformed.
#[derive(Clone, Copy, Default)]
pub(super) struct Message<'a>(pub(super) &'a [u8]);

enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

impl<'a> Message<'a> {
    /// Every value of a field that holds bytes, text or another message.
    pub(super) fn all(mut self, field: u64) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || self.take_field()).filter_map(move |(number, value)| match value {
            Value::Bytes(bytes) if number == field => Some(Self(bytes)),
            _ => None,
        })
    }

    /// The value of a field that holds bytes, text or another message. A missing field is empty.
    pub(super) fn get(self, field: u64) -> Self {
        self.all(field).next().unwrap_or_default()
    }

    pub(super) fn text(self, field: u64) -> &'a str {
        str::from_utf8(self.get(field).0).unwrap_or_default()
    }

    /// The value of an integer or boolean field. A missing field is zero.
    pub(super) fn number(mut self, field: u64) -> u64 {
        while let Some((number, value)) = self.take_field() {
            if let Value::Number(value) = value
                && number == field
            {
                return value;
            }
        }
        0
    }

    fn take_field(&mut self) -> Option<(u64, Value<'a>)> {
        let tag = self.take_varint()?;
        let length = match tag & 7 {
            0 => return Some((tag >> 3, Value::Number(self.take_varint()?))),
            1 => 8,
            2 => usize::try_from(self.take_varint()?).ok()?,
            5 => 4,
            _ => return None,
        };
        let (bytes, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some((tag >> 3, Value::Bytes(bytes)))
    }

    fn take_varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for (at, byte) in self.0.iter().take(10).enumerate() {
            value |= u64::from(byte & 0x7f) << (7 * at);
            if byte & 0x80 == 0 {
                self.0 = &self.0[at + 1..];
                return Some(value);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::Message;

    /// The number 300, the text "ab", a fixed 32-bit number, and the text "c" in the same field as "ab".
    const SAMPLE: &[u8] = b"\x08\xac\x02\x12\x02ab\x1d\x01\x02\x03\x04\x12\x01c";

    fn texts(bytes: &[u8]) -> Vec<&[u8]> {
        Message(bytes).all(2).map(|text| text.0).collect()
    }

    #[test]
    fn fields_are_found_among_others() {
        assert_eq!(Message(SAMPLE).number(1), 300);
        assert_eq!(texts(SAMPLE), [&b"ab"[..], b"c"]);
        assert_eq!((Message(SAMPLE).number(9), Message(SAMPLE).text(9)), (0, ""));
    }

    #[test]
    fn a_damaged_message_gives_only_the_whole_fields_before_the_damage() {
        for end in 0..SAMPLE.len() {
            assert_eq!(texts(&SAMPLE[..end]).len(), usize::from(end >= 7));
        }
        assert!(texts(b"\x12\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01").is_empty());
        assert!(texts(&[0xff; 32]).is_empty());
    }
}
