//! Asks a type for the keys or variants that serde knows it by, so that no second list has to be kept.

use crate::fault::closest;
use crate::node::Members;
use serde::de::{self, DeserializeOwned, Deserializer, Visitor};

/// The keys of a struct or the variants of an enum, aliases included. Other types have none.
pub(crate) fn names_of<T: DeserializeOwned>() -> &'static [&'static str] {
    T::deserialize(Probe).err().map_or(&[], |found| found.0)
}

/// The known key that an unknown one was probably meant to be, unless the object has that too.
pub(crate) fn intended_key(unknown: &str, known: &[&'static str], members: &Members) -> Option<&'static str> {
    closest(unknown, known.iter().copied()).filter(|&key| !members.contains_key(key))
}

struct Probe;

#[derive(Debug, thiserror::Error)]
#[error("the type's names are {0:?}")]
struct Found(&'static [&'static str]);

impl de::Error for Found {
    fn custom<T>(_: T) -> Self {
        Found(&[])
    }
}

impl<'de> Deserializer<'de> for Probe {
    type Error = Found;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Found> {
        Err(Found(&[]))
    }

    fn deserialize_struct<V>(self, _: &str, keys: &'static [&'static str], _: V) -> Result<V::Value, Found>
    where
        V: Visitor<'de>,
    {
        Err(Found(keys))
    }

    fn deserialize_enum<V>(self, _: &str, variants: &'static [&'static str], _: V) -> Result<V::Value, Found>
    where
        V: Visitor<'de>,
    {
        Err(Found(variants))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}
