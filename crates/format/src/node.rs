//! JSON values with spans, and the loosely shaped values that a definition holds.

use crate::decode::{Form, peek};
use crate::{Name, Span, Spanned};
use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Unexpected, VariantAccess, Visitor};
use serde_json::Value;
use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

/// The members of an object, in the order in which they were written.
pub type Members = IndexMap<Name, Node>;

/// Any JSON value, and where it was written.
#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

/// What a [`Node`] holds.
#[derive(Clone, Debug)]
pub enum NodeKind {
    Null,
    Bool(bool),
    Integer(i64),
    /// A number with a point or an exponent, or a whole number too large for `Integer`.
    Float(f64),
    String(String),
    Array(Vec<Node>),
    Object(IndexMap<Name, Node>),
}

impl Node {
    /// The value without its spans.
    pub fn to_json(&self) -> Value {
        match &self.kind {
            NodeKind::Null => Value::Null,
            NodeKind::Bool(value) => Value::from(*value),
            NodeKind::Integer(value) => Value::from(*value),
            NodeKind::Float(value) => Value::from(*value),
            NodeKind::String(text) => Value::from(text.as_str()),
            NodeKind::Array(items) => items.iter().map(Node::to_json).collect(),
            NodeKind::Object(members) => members.iter().map(|(key, value)| (key.as_str(), value.to_json())).collect(),
        }
    }

    /// How many values it holds, itself included.
    pub fn count_values(&self) -> usize {
        let inside = self.items().into_iter().flatten().chain(self.members().into_iter().flat_map(Members::values));
        1 + inside.map(Node::count_values).sum::<usize>()
    }

    /// The kind of value, in words that follow "found" in a message.
    pub fn describe(&self) -> &'static str {
        match self.kind {
            NodeKind::Null => "null",
            NodeKind::Bool(true) => "true",
            NodeKind::Bool(false) => "false",
            NodeKind::Integer(_) => "a number",
            NodeKind::Float(value) if value.abs() >= i64::MAX as f64 => "a number that is too large",
            NodeKind::Float(_) => "a fraction",
            NodeKind::String(_) => "text",
            NodeKind::Array(_) => "a list",
            NodeKind::Object(_) => "an object",
        }
    }

    /// The value of `key`, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.members()?.get(key)
    }

    /// A list of a game that has not been decoded, in which anything may be missing or of the wrong kind.
    pub fn entries(&self, section: &str, key: &str) -> &[Node] {
        self.get(section).and_then(|section| section.get(key)?.items()).unwrap_or_default()
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            NodeKind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn text(text: impl Into<String>, span: Span) -> Self {
        Node { kind: NodeKind::String(text.into()), span }
    }

    pub fn array(items: Vec<Node>, span: Span) -> Self {
        Node { kind: NodeKind::Array(items), span }
    }

    pub fn object(members: Members, span: Span) -> Self {
        Node { kind: NodeKind::Object(members), span }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, NodeKind::Null)
    }

    pub fn to_name(&self) -> Option<Name> {
        self.as_str().map(|text| Name::new(text.to_owned(), self.span))
    }

    pub fn members(&self) -> Option<&Members> {
        match &self.kind {
            NodeKind::Object(members) => Some(members),
            _ => None,
        }
    }

    pub fn members_mut(&mut self) -> Option<&mut Members> {
        match &mut self.kind {
            NodeKind::Object(members) => Some(members),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<&[Node]> {
        match &self.kind {
            NodeKind::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn items_mut(&mut self) -> Option<&mut Vec<Node>> {
        match &mut self.kind {
            NodeKind::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.members_mut()?.get_mut(key)
    }

    pub fn take(&mut self, key: &str) -> Option<Node> {
        self.members_mut()?.shift_remove(key)
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Kind::<false>::node(deserializer)
    }
}

impl JsonSchema for Node {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({})
    }
}

/// A string to be parsed as an expression, or a whole number, a bool, null or an array of these.
#[derive(Clone, Debug)]
pub struct Expression(pub Node);

impl Expression {
    pub fn span(&self) -> Span {
        self.0.span
    }
}

impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Kind::<true>::node(deserializer).map(Expression)
    }
}

impl JsonSchema for Expression {
    fn schema_name() -> Cow<'static, str> {
        "Expression".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "An expression in quotes, such as \"me.gold + 1\", or a plain value, or a list of these.",
            "type": ["string", "integer", "boolean", "null", "array", "object"],
            "items": generator.subschema_for::<Expression>(),
            "properties": {
                "lines": { "description": "A long expression, in several strings.", "type": "array", "items": { "type": "string" } },
            },
            "required": ["lines"],
            "additionalProperties": false,
        })
    }
}

/// Decodes any value, or with `EXPRESSION` only those that an expression may be.
struct Kind<const EXPRESSION: bool>(NodeKind);

impl<const EXPRESSION: bool> Kind<EXPRESSION> {
    fn node<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Node, D::Error> {
        Spanned::<Self>::deserialize(deserializer).map(Self::into_node)
    }

    fn into_node(kind: Spanned<Self>) -> Node {
        Node { kind: kind.value.0, span: kind.span }
    }
}

impl<'de, const EXPRESSION: bool> Deserialize<'de> for Kind<EXPRESSION> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(KindVisitor::<EXPRESSION>).map(Kind)
    }
}

struct KindVisitor<const EXPRESSION: bool>;

impl<'de, const EXPRESSION: bool> Visitor<'de> for KindVisitor<EXPRESSION> {
    type Value = NodeKind;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if EXPRESSION { "a whole number or an expression" } else { "a value" })
    }

    fn visit_unit<E: Error>(self) -> Result<NodeKind, E> {
        Ok(NodeKind::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<NodeKind, E> {
        Ok(NodeKind::Bool(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<NodeKind, E> {
        Ok(NodeKind::Integer(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<NodeKind, E> {
        i64::try_from(value).map(NodeKind::Integer).or_else(|_| self.visit_f64(value as f64))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<NodeKind, E> {
        if EXPRESSION { Err(E::invalid_type(Unexpected::Float(value), &self)) } else { Ok(NodeKind::Float(value)) }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<NodeKind, E> {
        Ok(NodeKind::String(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<NodeKind, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(Kind::<EXPRESSION>::into_node(item));
        }
        Ok(NodeKind::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<NodeKind, A::Error> {
        let mut members = Members::new();
        while let Some((key, value)) = object.next_entry()? {
            members.insert(key, value);
        }
        let is_lines = |(key, value): (&Name, &Node)| **key == "lines" && matches!(value.kind, NodeKind::Array(_));
        if EXPRESSION && !(members.len() == 1 && members.iter().all(is_lines)) {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        }
        Ok(NodeKind::Object(members))
    }
}

/// A list that may be written as its only item: `x` or `[x, y]`.
#[derive(Clone, Debug)]
pub struct OneOrMany<T>(pub Vec<T>);

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        OneOrMany(Vec::new())
    }
}

impl<T> Deref for OneOrMany<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        peek(deserializer)
    }
}

impl<'de, T: Deserialize<'de>> crate::decode::ByForm<'de> for OneOrMany<T> {
    fn by_form<A: VariantAccess<'de>>(form: Form, value: A) -> Result<Self, A::Error> {
        match form {
            Form::List => value.newtype_variant().map(OneOrMany),
            _ => value.newtype_variant().map(|one| OneOrMany(vec![one])),
        }
    }
}

impl<T: JsonSchema> JsonSchema for OneOrMany<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("OneOrMany{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()] })
    }
}
