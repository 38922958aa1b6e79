//! Hands the parts of lists, objects and enums to serde, leaving out those that an earlier pass found faulty.

use super::decoder::Decoder;
use super::form::PEEK;
use super::{SPANNED, Stop, intended_key, lengths, messages};
use crate::node::Members;
use crate::{Name, Node, Span};
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use std::iter;

/// The cost of looking for a close key, in visits to values.
const SEARCH_COST: usize = 100;

/// A span and then its value, as `Spanned` reads them.
pub(super) struct WithSpan<D> {
    span: Option<Span>,
    value: Option<D>,
}

impl<D> WithSpan<D> {
    pub fn new(span: Span, value: D) -> Self {
        WithSpan { span: Some(span), value: Some(value) }
    }
}

impl<'de, D: Deserializer<'de, Error = Stop>> SeqAccess<'de> for WithSpan<D> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        match self.span.take() {
            Some(span) => {
                seed.deserialize(SeqDeserializer::new([span.file, span.start, span.end].into_iter())).map(Some)
            }
            None => self.value.take().map(|value| seed.deserialize(value)).transpose(),
        }
    }
}

/// The items of a list.
pub(super) struct Items<'a> {
    list: Decoder<'a>,
    items: &'a [Node],
    /// How many are decoded or passed over.
    pub done: usize,
}

impl<'a> Items<'a> {
    pub fn new(list: Decoder<'a>, items: &'a [Node], first: usize) -> Self {
        Items { list, items, done: first }
    }
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        while let Some(item) = self.items.get(self.done) {
            if !self.list.recovery.is_omitted(item) {
                let value = self.list.at(item).run(seed)?;
                self.done += 1;
                return Ok(Some(value));
            }
            self.done += 1;
        }
        Ok(None)
    }

    fn size_hint(&self) -> Option<usize> {
        // A survey stops at the next fault, so room for all the rest would be wasted.
        (!self.list.recovery.is_surveying()).then(|| self.items.len() - self.done)
    }
}

/// The members of an object whose keys are the author's own.
pub(super) struct Entries<'a> {
    /// The decoder of the last key's value.
    value: Decoder<'a>,
    members: indexmap::map::Iter<'a, Name, Node>,
}

impl<'a> Entries<'a> {
    pub fn new(object: Decoder<'a>, members: &'a Members) -> Self {
        Entries { value: object, members: members.iter() }
    }
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        let recovery = self.value.recovery;
        let Some((key, value)) = self.members.find(|(_, value)| !recovery.is_omitted(value)) else { return Ok(None) };
        self.value = self.value.at(value);
        seed.deserialize(Key(key)).map(Some).map_err(|stop| self.value.record(stop))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        self.value.run(seed)
    }
}

/// The members of an object that is a struct, and then blanks for the keys that it is known to lack.
pub(super) struct Fields<'a> {
    object: Decoder<'a>,
    members: &'a Members,
    keys: &'static [&'static str],
    unread: indexmap::map::Iter<'a, Name, Node>,
    lacking: std::slice::Iter<'a, &'static str>,
    guessed: Vec<&'static str>,
    value: Option<Decoder<'a>>,
}

impl<'a> Fields<'a> {
    pub fn new(
        object: Decoder<'a>,
        members: &'a Members,
        keys: &'static [&'static str],
        lacking: &'a [&'static str],
    ) -> Self {
        let (unread, lacking) = (members.iter(), lacking.iter());
        Fields { object, members, keys, unread, lacking, guessed: Vec::new(), value: None }
    }

    fn next_member(&mut self) -> Option<(&'a str, Decoder<'a>)> {
        for (key, value) in &mut self.unread {
            let value = self.object.at(value);
            if value.recovery.is_omitted(value.node) {
                continue;
            }
            if let Some(fault) = lengths::check(key, value.node) {
                self.object.report(fault);
                value.recovery.omit(value.node);
                continue;
            }
            if self.keys.contains(&key.as_str()) {
                return Some((key, value));
            }
            self.object.recovery.spend(SEARCH_COST);
            self.object.report(messages::unknown_key(key, self.keys));
            if let Some(meant) = intended_key(key, self.keys, self.members).filter(|key| !self.guessed.contains(key)) {
                self.guessed.push(meant);
                return Some((meant, Decoder { guessing: true, ..value }));
            }
        }
        None
    }
}

impl<'de> MapAccess<'de> for Fields<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        let (key, value) = self.next_member().unzip();
        self.value = value;
        let key = key.or_else(|| self.lacking.next().copied());
        key.map(|key| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        match self.value {
            Some(value) => value.run(seed),
            None => seed.deserialize(Blank).map_err(|_| Stop::Omit),
        }
    }
}

/// A variant of an enum.
pub(super) struct Variant<'a> {
    pub name: &'static str,
    /// `None` if it is written as a bare name.
    pub content: Option<Decoder<'a>>,
}

impl<'a> Variant<'a> {
    fn content(self) -> Result<Decoder<'a>, Stop> {
        self.content.ok_or_else(|| Stop::expected(messages::OBJECT))
    }
}

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = Stop;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Stop> {
        Ok((seed.deserialize(StrDeserializer::<Stop>::new(self.name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        if self.content.is_none() { Ok(()) } else { Err(Stop::expected(messages::NAME)) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        self.content()?.run(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Stop> {
        let content = self.content()?;
        content.deserialize_tuple(length, visitor).map_err(|stop| content.record(stop))
    }

    fn struct_variant<V: Visitor<'de>>(self, keys: &'static [&'static str], visitor: V) -> Result<V::Value, Stop> {
        let content = self.content()?;
        content.deserialize_struct("", keys, visitor).map_err(|stop| content.record(stop))
    }
}

/// The key of a map.
#[derive(Copy, Clone)]
struct Key<'a>(&'a Name);

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_str(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Stop> {
        if name == SPANNED {
            visitor.visit_seq(WithSpan::new(self.0.span, self))
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// An empty value of most types. It never reaches a result.
struct Blank;

impl<'de> Deserializer<'de> for Blank {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_i64(0)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_str("")
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(SeqDeserializer::new(iter::empty::<()>()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_map(MapDeserializer::new(iter::empty::<((), ())>()))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V>(self, name: &str, variants: &'static [&'static str], visitor: V) -> Result<V::Value, Stop>
    where
        V: Visitor<'de>,
    {
        if name == PEEK {
            let empty_list = MapDeserializer::new(iter::once(("List", Vec::<()>::new())));
            return visitor.visit_enum(MapAccessDeserializer::new(empty_list));
        }
        visitor.visit_enum(StrDeserializer::new(variants.first().ok_or(Stop::Omit)?))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf option unit unit_struct
        tuple tuple_struct struct identifier ignored_any
    }
}
