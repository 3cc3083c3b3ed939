//! Nested fields that are parsed in the same pass as their record, and are empty when they have another type.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Json;

/// A parsed item takes hundreds of bytes however short its text is, so a record with a longer list is not read.
const LONGEST_LIST: usize = 50_000;

/// A struct, or its default when the value is no object.
#[derive(Default)]
pub struct Object<T>(pub T);

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// An array of structs. Clients often write a plain string in its place, which is kept as `text`.
#[derive(Default)]
pub struct List<'a, T> {
    /// The items, if the value is an array.
    pub items: Vec<T>,
    /// The text, if the value is a string.
    pub text: Cow<'a, str>,
}

/// The members of an object whose keys are not known ahead, such as a tool's arguments. Any other value has none.
#[derive(Debug, Default)]
pub struct Fields<'a>(pub(super) Vec<(&'a str, Json<'a>)>);

impl<'a> Fields<'a> {
    /// The value under `key`. It reads as empty if there is none.
    pub fn get(&self, key: &str) -> Json<'a> {
        self.0.iter().find(|(name, value)| *name == key && value.exists()).map(|(_, value)| *value).unwrap_or_default()
    }

    /// The value of the first of `keys` that is there.
    pub fn first_of(&self, keys: &[&str]) -> Json<'a> {
        keys.iter().map(|key| self.get(key)).find(|value| value.exists()).unwrap_or_default()
    }
}

/// Of two members with one key, the first counts.
impl<'a> FromIterator<(&'a str, Json<'a>)> for Fields<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, Json<'a>)>>(members: I) -> Self {
        Self(members.into_iter().collect())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Fields<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Lenient(PhantomData))
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Lenient(PhantomData))
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de> + Default> Deserialize<'de> for List<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Lenient(PhantomData))
    }
}

/// What a type makes of each JSON shape. The default is to pass over it.
trait Shapes<'de>: Default {
    fn of_map<A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_map(map).map(|_| Self::default())
    }

    fn of_seq<A: SeqAccess<'de>>(seq: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(seq).map(|_| Self::default())
    }

    fn of_text(_text: Cow<'de, str>) -> Self {
        Self::default()
    }
}

impl<'de, T: Deserialize<'de> + Default> Shapes<'de> for Object<T> {
    fn of_map<A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Self)
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de> + Default> Shapes<'de> for List<'a, T> {
    fn of_seq<A: SeqAccess<'de>>(mut seq: A) -> Result<Self, A::Error> {
        let mut list = Self::default();
        while let Some(Object(item)) = seq.next_element()? {
            if list.items.len() == LONGEST_LIST {
                return Err(serde::de::Error::custom("too many items"));
            }
            // Most lists have one item, and the first growth would make room for four.
            list.items.reserve_exact(usize::from(list.items.is_empty()));
            list.items.push(item);
        }
        Ok(list)
    }

    fn of_text(text: Cow<'de, str>) -> Self {
        Self { text, items: Vec::new() }
    }
}

impl<'de: 'a, 'a> Shapes<'de> for Fields<'a> {
    fn of_map<A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = map.next_entry()? {
            if fields.len() < LONGEST_LIST {
                fields.push(field);
            }
        }
        Ok(Self(fields))
    }
}

struct Lenient<T>(PhantomData<T>);

impl<'de, T: Shapes<'de>> Visitor<'de> for Lenient<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::of_map(map)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<T, A::Error> {
        T::of_seq(seq)
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<T, E> {
        Ok(T::of_text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(T::of_text(text.to_owned().into()))
    }

    fn visit_string<E>(self, text: String) -> Result<T, E> {
        Ok(T::of_text(text.into()))
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_bool<E>(self, _: bool) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_i64<E>(self, _: i64) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_u64<E>(self, _: u64) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_f64<E>(self, _: f64) -> Result<T, E> {
        Ok(T::default())
    }
}
