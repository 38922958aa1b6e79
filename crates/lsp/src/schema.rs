//! What the JSON Schemas say of a place in a file.

use crate::file::Role;
use crate::tree::{Level, verb_of};
use cardwright_format::Node;
use indexmap::IndexMap;
use serde_json::Value;
use std::sync::LazyLock;

fn parsed(schema: &str) -> Value {
    serde_json::from_str(schema).expect("the schemas are JSON")
}

static GAME: LazyLock<Value> = LazyLock::new(|| parsed(&cardwright_format::json_schema()));
static RECORD: LazyLock<Value> = LazyLock::new(|| parsed(&cardwright_playtest::record_schema()));
static STRATEGY: LazyLock<Value> = LazyLock::new(|| parsed(&cardwright_playtest::strategy_schema()));

pub fn is_key_of_a_game(key: &str) -> bool {
    GAME["properties"].get(key).is_some()
}

/// Words, each with what it means.
pub type Described = IndexMap<&'static str, Option<&'static str>>;

/// All the parts of a schema that may apply to one value.
#[derive(Default)]
pub struct Shape {
    root: Option<&'static Value>,
    parts: Vec<&'static Value>,
}

impl Shape {
    /// That of the value at the end of a path from `root`.
    pub fn at(role: Role, root: &Node, path: &[Level<'_>]) -> Self {
        let schema: &'static Value = match role {
            Role::Definition => &GAME,
            Role::Record => &RECORD,
            Role::Strategy => &STRATEGY,
            Role::Data => return Self::default(),
        };
        let mut shape = Self { root: Some(schema), parts: Vec::new() };
        shape.add(schema, Some(root));
        path.iter().fold(shape, |shape, level| shape.inner(level.key_text(), Some(level.value)))
    }

    /// That of a key's value, or with no key of a list's item.
    pub fn inner(&self, key: Option<&str>, value: Option<&Node>) -> Self {
        let mut inner = Self { root: self.root, parts: Vec::new() };
        for part in &self.parts {
            let schema = match key {
                Some(key) => part["properties"].get(key).or(part.get("additionalProperties")),
                None => part.get("items"),
            };
            schema.into_iter().for_each(|schema| inner.add(schema, value));
        }
        inner
    }

    fn add(&mut self, schema: &'static Value, value: Option<&Node>) {
        let verb = value.and_then(verb_of);
        // Of an ability's two forms, only the effect has a `do`.
        let is_closed = schema["additionalProperties"] == false;
        let is_other_form =
            is_closed && value.is_some_and(|it| it.get("do").is_some()) && schema["properties"].get("do").is_none();
        if !schema.is_object() || is_other_form || self.parts.iter().any(|known| std::ptr::eq(*known, schema)) {
            return;
        }
        self.parts.push(schema);
        let target = schema["$ref"].as_str().and_then(|to| self.root?.pointer(to.strip_prefix('#')?));
        let forms = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
        let wanted_verb = schema.pointer("/if/anyOf/0/properties/do/const").and_then(Value::as_str);
        let keys_of_verb = schema.get("then").filter(|_| verb.is_some() && verb == wanted_verb);
        target.into_iter().chain(forms).chain(keys_of_verb).for_each(|part| self.add(part, value));
    }

    pub fn description(&self) -> Option<&'static str> {
        self.parts.iter().find_map(|part| part["description"].as_str())
    }

    pub fn keys(&self) -> Described {
        let keys = self.parts.iter().filter_map(|part| part["properties"].as_object()).flatten();
        first_of_each(keys.map(|(key, schema)| (key.as_str(), schema["description"].as_str())))
    }

    /// The words that it may be.
    pub fn values(&self) -> Described {
        let described =
            self.parts.iter().filter_map(|part| Some((part["const"].as_str()?, part["description"].as_str())));
        let listed = self.parts.iter().filter_map(|part| part["enum"].as_array()).flatten().filter_map(Value::as_str);
        first_of_each(described.chain(listed.map(|word| (word, None))))
    }

    pub fn required_keys(&self) -> impl Iterator<Item = &'static str> {
        let objects = self.parts.iter().filter(|part| part.get("properties").is_some());
        objects.filter_map(|part| part["required"].as_array()).flatten().filter_map(Value::as_str)
    }

    pub fn allows(&self, ty: &str) -> bool {
        let is_among = |types: &Value| types.as_array().is_some_and(|types| types.iter().any(|one| one == ty));
        self.parts.iter().any(|part| part["type"] == ty || is_among(&part["type"]))
    }
}

fn first_of_each(words: impl Iterator<Item = (&'static str, Option<&'static str>)>) -> Described {
    let mut all = Described::new();
    for (word, description) in words {
        all.entry(word).or_insert(description);
    }
    all
}

/// What a built-in effect does.
pub fn describe_verb(verb: &str) -> Option<&'static str> {
    GAME["$defs"]["Verb"]["anyOf"].as_array()?.iter().find(|one| one["const"] == verb)?["description"].as_str()
}
