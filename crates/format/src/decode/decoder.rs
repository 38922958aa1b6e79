//! The serde `Deserializer` of one node.

use super::access::{Entries, Fields, Items, Variant, WithSpan};
use super::form::{Form, PEEK};
use super::messages::{self, BOOL, LIST, NAME, OBJECT, TEXT, WHOLE_NUMBER};
use super::recovery::Recovery;
use super::{SPANNED, Stop, intended_key};
use crate::fault::closest;
use crate::node::Members;
use crate::{Fault, Name, Node, NodeKind, Span};
use serde::de::{DeserializeSeed, Deserializer, Visitor};

#[derive(Copy, Clone)]
pub(super) struct Decoder<'a> {
    pub node: &'a Node,
    pub recovery: &'a Recovery,
    /// True inside a value whose meaning is only a guess. Its faults may be the guess's, so they are not reported.
    pub guessing: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(node: &'a Node, recovery: &'a Recovery) -> Self {
        Decoder { node, recovery, guessing: false }
    }

    pub fn at(self, node: &'a Node) -> Self {
        Decoder { node, ..self }
    }

    pub fn report(self, fault: Fault) {
        if !self.guessing {
            self.recovery.report(fault);
        }
    }

    /// Decodes the node. A fault that nothing inside it has recorded is the node's own.
    pub fn run<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self).map_err(|stop| self.record(stop))
    }

    /// Reports why the node cannot be decoded, and has the next pass omit it.
    pub fn record(self, stop: Stop) -> Stop {
        let span = self.node.span;
        match &stop {
            Stop::Recorded => return stop,
            Stop::Omit => {}
            Stop::Expected(expected) => self.report(messages::wrong_type(self.node, expected)),
            Stop::Missing(key) => {
                let mut values = self.node.members().into_iter().flat_map(Members::values);
                if !values.any(|value| self.recovery.is_omitted(value)) {
                    self.report(messages::missing_key(self.node, key));
                }
            }
            Stop::Twice(key) => self.report(messages::two_spellings(span, key)),
            Stop::Other(message) => self.report(Fault::error("bad-value", span, message).hint("change this value")),
        }
        self.recovery.omit(self.node);
        Stop::Recorded
    }

    /// Reports the wrong kind of value, and goes on with what it surely `meant`, if anything.
    fn slip<T>(self, expected: &str, meant: Option<T>) -> Result<T, Stop> {
        self.report(messages::wrong_type(self.node, expected));
        meant.ok_or(Stop::Omit)
    }

    fn integer<T: TryFrom<i64>>(self, least: i128, most: i128) -> Result<T, Stop> {
        let value = match &self.node.kind {
            NodeKind::Integer(value) => *value,
            NodeKind::String(text) => {
                return self.slip(WHOLE_NUMBER, text.trim().parse().ok().and_then(|value| T::try_from(value).ok()));
            }
            _ => return Err(Stop::expected(WHOLE_NUMBER)),
        };
        T::try_from(value).map_err(|_| {
            self.report(messages::out_of_range(self.node.span, value, least, most));
            Stop::Omit
        })
    }

    fn members(self) -> Result<&'a Members, Stop> {
        self.node.members().ok_or_else(|| Stop::expected(OBJECT))
    }

    /// Reports that a struct lacks `key`, unless that follows from a fault that is reported already.
    fn report_missing(self, members: &Members, keys: &[&'static str], key: &'static str, missing_before: usize) {
        let was_faulty =
            |(name, value): (&Name, &Node)| self.recovery.is_omitted(value) && closest(name, [key]).is_some();
        if self.guessing || members.iter().any(was_faulty) {
            return;
        }
        // An unknown key beside a missing one is most likely a single mistake.
        let is_stray = |name: &str| !keys.contains(&name) && intended_key(name, keys, members).is_none();
        match members.keys().filter(|name| is_stray(name)).nth(missing_before) {
            Some(stray) => self
                .recovery
                .revise(messages::unknown_key(stray, keys).hint(format!("did you mean `{key}`? It is missing here"))),
            None => self.report(messages::missing_key(self.node, key)),
        }
    }

    fn variant(self, written: &str, span: Span, variants: &[&'static str]) -> Result<&'static str, Stop> {
        if let Some(variant) = variants.iter().find(|&&variant| variant == written) {
            return Ok(variant);
        }
        self.report(messages::unknown_value(span, written, variants));
        closest(written, variants.iter().copied()).ok_or(Stop::Omit)
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            visitor.$visit(self.integer(<$type>::MIN.into(), <$type>::MAX.into())?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Decoder<'_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match &self.node.kind {
            NodeKind::Null => visitor.visit_unit(),
            NodeKind::Bool(value) => visitor.visit_bool(*value),
            NodeKind::Integer(value) => visitor.visit_i64(*value),
            NodeKind::Float(value) => visitor.visit_f64(*value),
            NodeKind::String(_) => self.deserialize_str(visitor),
            NodeKind::Array(items) => visitor.visit_seq(&mut Items::new(self, items, 0)),
            NodeKind::Object(members) => visitor.visit_map(Entries::new(self, members)),
        }
    }

    integers! {
        deserialize_i8 visit_i8 i8,
        deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64,
        deserialize_u8 visit_u8 u8,
        deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64,
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match self.node.kind {
            NodeKind::Integer(_) | NodeKind::Float(_) => self.deserialize_any(visitor),
            _ => Err(Stop::expected("a number")),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_bool(match self.node.kind {
            NodeKind::Bool(value) => value,
            _ => self.slip(BOOL, self.node.as_str().and_then(|text| text.to_lowercase().parse().ok()))?,
        })
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match &self.node.kind {
            NodeKind::String(text) => {
                self.recovery.spend(text.len() / 256);
                visitor.visit_str(text)
            }
            NodeKind::Integer(value) => visitor.visit_string(self.slip(TEXT, Some(value.to_string()))?),
            _ => Err(Stop::expected(TEXT)),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Stop> {
        if name == SPANNED {
            visitor.visit_seq(WithSpan::new(self.node.span, self))
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        let Some(items) = self.node.items() else {
            let is_lone_item = self.node.as_str().is_some() || self.node.get("id").is_some();
            let lone = self.slip(LIST, is_lone_item.then(|| std::slice::from_ref(self.node)))?;
            return visitor.visit_seq(&mut Items::new(Decoder { guessing: true, ..self }, lone, 0));
        };
        let mut access = Items::new(self, items, self.recovery.first_item(self.node));
        let result = visitor.visit_seq(&mut access);
        if result.is_err() || self.recovery.is_surveying() {
            self.recovery.note_checked(self.node, access.done);
        }
        result
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Stop> {
        match self.node.items() {
            Some(items) if items.iter().any(|item| self.recovery.is_omitted(item)) => Err(Stop::Omit),
            Some(items) if items.len() == length => visitor.visit_seq(&mut Items::new(self, items, 0)),
            _ => Err(Stop::Expected(format!("a list of exactly {length}"))),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, length: usize, visitor: V) -> Result<V::Value, Stop> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_map(Entries::new(self, self.members()?))
    }

    fn deserialize_struct<V>(self, _: &str, keys: &'static [&'static str], visitor: V) -> Result<V::Value, Stop>
    where
        V: Visitor<'de>,
    {
        let members = self.members()?;
        // Serde names only the first missing key. To hear of the next, the known ones are given blank values.
        let lacking = self.recovery.lacking(self.node);
        match visitor.visit_map(Fields::new(self, members, keys, &lacking)) {
            Ok(_) if !lacking.is_empty() => Err(Stop::Omit),
            Err(Stop::Missing(key)) if !lacking.contains(&key) => {
                self.report_missing(members, keys, key, lacking.len());
                self.recovery.note_lacking(self.node, key);
                Err(Stop::Recorded)
            }
            result => result,
        }
    }

    fn deserialize_enum<V>(self, name: &str, variants: &'static [&'static str], visitor: V) -> Result<V::Value, Stop>
    where
        V: Visitor<'de>,
    {
        if name == PEEK {
            return visitor.visit_enum(Variant { name: Form::of(self.node), content: Some(self) });
        }
        if let Some(written) = self.node.as_str() {
            return visitor
                .visit_enum(Variant { name: self.variant(written, self.node.span, variants)?, content: None });
        }
        match self.node.members().filter(|members| members.len() == 1).and_then(Members::first) {
            Some((_, content)) if self.recovery.is_omitted(content) => Err(Stop::Omit),
            Some((key, content)) => {
                let name = self.variant(key, key.span, variants)?;
                visitor.visit_enum(Variant { name, content: Some(self.at(content)) })
            }
            None => {
                self.report(messages::wrong_type(self.node, NAME).suggest("", variants));
                Err(Stop::Omit)
            }
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! { char bytes byte_buf unit unit_struct identifier }
}
