//! A JSON value that is decoded only when, and as whatever, it is wanted.

use std::borrow::Cow;
use std::fmt;

use carry_core::Timestamp;
use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::Fields;
use super::escapes::unescape;
use super::scanner::{SOURCE, Scanner};

/// Any JSON value, still in its source text. A missing value, or one of another type, reads as empty.
///
/// As a field of a `#[serde(default)]` struct it can never make its record fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Json<'a>(&'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(SOURCE, SourceText)
    }
}

struct SourceText;

impl<'de> Visitor<'de> for SourceText {
    type Value = Json<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, source: &'de str) -> Result<Json<'de>, E> {
        Ok(Json(source))
    }

    /// serde_json calls this, since it does not know the scanner's name for source text.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json<'de>, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Json(raw.get()))
    }
}

impl<'a> Json<'a> {
    /// The value in a whole document, such as a file or a string that holds JSON. Missing if that is not JSON.
    pub fn of(document: &'a str) -> Self {
        let mut scanner = Scanner::new(document.trim_start_matches('\u{feff}'));
        Self(scanner.value().filter(|_| scanner.end().is_ok()).unwrap_or_default())
    }

    /// The source text.
    pub fn raw(self) -> &'a str {
        self.0
    }

    /// Whether it is there and not `null`.
    pub fn exists(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    /// This value if it exists, else `other`.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// Whether it is `true`.
    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    /// Whether it is a string.
    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// A string with its escapes left in. This costs nothing, and suits ids and names that are only compared.
    pub fn word(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    /// A string's text. Half a surrogate pair becomes U+FFFD.
    pub fn text(self) -> Cow<'a, str> {
        unescape(self.word())
    }

    /// A string's text, unless it is blank.
    pub fn string(self) -> Option<String> {
        Some(self.text()).filter(|text| !text.trim().is_empty()).map(Cow::into_owned)
    }

    /// The source of a value that a client may have stored as JSON within a string. Give it to [`Self::of`].
    pub fn embedded(self) -> Cow<'a, str> {
        if self.is_string() { self.text() } else { self.0.into() }
    }

    /// The value at the end of a way through nested objects.
    pub fn at(self, keys: &[&str]) -> Self {
        keys.iter().fold(self, |value, key| value.get(key))
    }

    /// A number that fits `T`, also as `1.0` or `"1"`.
    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        let digits = self.0.trim_matches('"');
        digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
    }

    /// An RFC 3339 string, or a number of milliseconds since 1970.
    pub fn time(self) -> Option<Timestamp> {
        Timestamp::parse(self.word()).or_else(|| self.number().map(Timestamp::from_millis))
    }

    /// An object, as a struct.
    pub fn parse<T: Deserialize<'a> + Default>(self) -> T {
        if self.0.starts_with('{') { super::parse(self.0).unwrap_or_default() } else { T::default() }
    }

    /// An array's items.
    pub fn items(self) -> Vec<Self> {
        if self.0.starts_with('[') { Scanner::parts(self.0).map(Self).collect() } else { Vec::new() }
    }

    /// An object's keys and values, in order.
    pub fn members(self) -> Vec<(Self, Self)> {
        self.each_member().collect()
    }

    /// An object's members, for looking up several of them after one scan.
    pub fn fields(self) -> Fields<'a> {
        Fields(self.each_member().map(|(key, value)| (key.word(), value)).collect())
    }

    fn each_member(self) -> impl Iterator<Item = (Self, Self)> {
        let mut parts = Scanner::parts(if self.0.starts_with('{') { self.0 } else { "" }).map(Self);
        std::iter::from_fn(move || parts.next().zip(parts.next()))
    }

    /// One value of an object. Each call scans the object, so on a hot path use [`Self::parse`].
    pub fn get(self, key: &str) -> Self {
        self.each_member().find(|(name, value)| name.word() == key && value.exists()).unwrap_or_default().1
    }

    /// The value of the first of `keys` that an object has.
    pub fn first_of(self, keys: &[&str]) -> Self {
        keys.iter().map(|key| self.get(key)).find(|value| value.exists()).unwrap_or_default()
    }

    /// The text of a message's content: a string, a block with `text`, or a list of those, a line each.
    ///
    /// An image block is `[image]`.
    pub fn content(self) -> Cow<'a, str> {
        if !self.0.starts_with('[') {
            return self.block_text();
        }
        let texts = Scanner::parts(self.0).map(|block| Self(block).block_text()).filter(|text| !text.is_empty());
        texts.reduce(|all, text| all + "\n" + text).unwrap_or_default()
    }

    fn block_text(self) -> Cow<'a, str> {
        #[derive(Default, Deserialize)]
        #[serde(default, bound(deserialize = "'de: 'a"))]
        struct Block<'a> {
            r#type: Json<'a>,
            text: Json<'a>,
        }
        let block: Block = self.parse();
        if block.r#type.word().contains("image") { "[image]".into() } else { block.text.or(self).text() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_another_type_reads_as_empty() {
        let json = Json::of(r#"{"n": 3, "s": "a\nb", "none": null}"#);
        assert_eq!((json.get("n").number(), json.get("n").text()), (Some(3), "".into()));
        assert_eq!((json.get("s").number::<u8>(), json.get("s").text()), (None, "a\nb".into()));
        assert!(json.get("s").items().is_empty() && !json.get("s").get("deeper").exists());
        assert_eq!(json.first_of(&["none", "absent", "n"]).raw(), "3");
    }

    #[test]
    fn a_whole_number_is_read_however_it_is_written() {
        let numbers = Json::of(r#"[1, 1.0, "1", 1.5]"#).items().into_iter().map(Json::number::<i32>);
        assert!(numbers.eq([Some(1), Some(1), Some(1), None]));
    }

    #[test]
    fn half_an_emoji_loses_only_itself() {
        assert_eq!(Json::of(r#"{"a": "cut \ud83d"}"#).get("a").text(), "cut \u{fffd}");
    }

    #[test]
    fn content_is_a_string_or_blocks() {
        assert_eq!(Json::of(r#""plain""#).content(), "plain");
        let blocks = r#"["a", {"type": "text", "text": "b"}, {"type": "input_image"}, {"other": 1}, 7]"#;
        assert_eq!(Json::of(blocks).content(), "a\nb\n[image]");
    }
}
