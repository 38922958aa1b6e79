//! Effects as they are written, before it is known whether their verbs are built in.

use super::{AbilityRule, Verb};
use crate::decode::{ByForm, EFFECT, Form, names_of, peek};
use crate::fault::closest;
use crate::{Expression, Fault, Name, Node, OneOrMany, Span, Spanned, decode};
use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, VariantAccess, Visitor};
use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

/// One effect, or a list of effects that happen in order.
#[derive(Debug, Clone, Default)]
pub struct Effects(pub Vec<Effect>);

/// A use of a built-in verb or of a named effect.
#[derive(Debug, Clone)]
pub struct Effect {
    /// The value of `do`, or else of `id`.
    pub verb: Name,
    /// The effect is skipped unless this holds.
    pub when: Option<Expression>,
    /// The key `for`: the effect runs once for each of these players, each as `me`.
    pub for_players: Option<Expression>,
    /// All other keys. They are not decoded, because the verb may be one of the game's named effects.
    pub args: IndexMap<Name, Node>,
    pub span: Span,
}

/// What an action does.
#[derive(Debug, Clone)]
pub enum ActionEffect {
    /// The name of an effect to apply to the opponent's tracker.
    Named(Name),
    Effects(Effects),
}

/// What a card does in one slot. Bare effects are read as a rule with no condition and no targets.
#[derive(Debug, Clone)]
pub struct Ability(pub AbilityRule);

impl Effect {
    /// Decodes the arguments as those of the built-in verb. Call it only for a verb in [`Verb::names`].
    pub fn builtin(&self, faults: &mut Vec<Fault>) -> Option<Verb> {
        let args = Node::object(self.args.clone(), self.span);
        let first_new = faults.len();
        let verb = decode(&Node::object(IndexMap::from([(self.verb.clone(), args)]), self.span), faults);
        // The verb's own type does not know the keys that all effects share.
        let mut keys: Option<IndexMap<Span, &Name>> = None;
        for fault in faults[first_new..].iter_mut().filter(|fault| fault.code == "unknown-key") {
            let keys = keys.get_or_insert_with(|| self.args.keys().map(|key| (key.span, key)).collect());
            let Some(key) = keys.get(&fault.span) else { continue };
            let has_guess = fault.hint.as_ref().is_some_and(|hint| hint.starts_with("did you mean"));
            if let Some(shared) = closest(key, ["when", "for"]).filter(|_| !has_guess) {
                *fault = fault.clone().suggest(key, [shared]);
            }
        }
        verb
    }
}

impl Verb {
    /// The names of the built-in verbs.
    pub fn names() -> &'static [&'static str] {
        names_of::<Verb>()
    }
}

impl Deref for Effects {
    type Target = [Effect];

    fn deref(&self) -> &[Effect] {
        &self.0
    }
}

impl Deref for Ability {
    type Target = AbilityRule;

    fn deref(&self) -> &AbilityRule {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Effect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Spanned::<Unplaced>::deserialize(deserializer).map(|effect| Effect { span: effect.span, ..effect.value.0 })
    }
}

/// An effect that does not know its span yet.
struct Unplaced(Effect);

impl<'de> Deserialize<'de> for Unplaced {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EffectVisitor).map(Unplaced)
    }
}

struct EffectVisitor;

impl<'de> Visitor<'de> for EffectVisitor {
    type Value = Effect;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EFFECT)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Effect, A::Error> {
        let (mut verb, mut when, mut for_players, mut args) = (None, None, None, IndexMap::new());
        while let Some(key) = object.next_key::<Name>()? {
            match key.as_str() {
                "do" | "id" if verb.is_some() => return Err(Error::duplicate_field("do")),
                "do" | "id" => verb = Some(object.next_value()?),
                "when" => when = object.next_value()?,
                "for" => for_players = object.next_value()?,
                _ => drop(args.insert(key, object.next_value()?)),
            }
        }
        let verb = verb.ok_or_else(|| Error::missing_field("do"))?;
        Ok(Effect { verb, when, for_players, args, span: Span::default() })
    }
}

impl<'de> Deserialize<'de> for Effects {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        OneOrMany::deserialize(deserializer).map(|effects| Effects(effects.0))
    }
}

impl<'de> Deserialize<'de> for ActionEffect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        peek(deserializer)
    }
}

impl<'de> ByForm<'de> for ActionEffect {
    fn by_form<A: VariantAccess<'de>>(form: Form, value: A) -> Result<Self, A::Error> {
        match form {
            Form::Text => value.newtype_variant().map(ActionEffect::Named),
            _ => value.newtype_variant().map(ActionEffect::Effects),
        }
    }
}

impl<'de> Deserialize<'de> for Ability {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        peek(deserializer)
    }
}

impl<'de> ByForm<'de> for Ability {
    fn by_form<A: VariantAccess<'de>>(form: Form, value: A) -> Result<Self, A::Error> {
        match form {
            Form::Other => value.newtype_variant().map(Ability),
            _ => value.newtype_variant().map(|effect| Ability(AbilityRule { effect, ..AbilityRule::default() })),
        }
    }
}

impl JsonSchema for Effect {
    fn schema_name() -> Cow<'static, str> {
        "Effect".into()
    }

    /// The keys that all effects share. `json_schema` adds those of each verb, from the schema of [`Verb`].
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (verb, expression) = (generator.subschema_for::<Verb>(), generator.subschema_for::<Expression>());
        let described = |schema: &Schema, description: &str| {
            let mut schema = schema.clone();
            schema.insert("description".into(), description.into());
            schema
        };
        json_schema!({
            "description": "Something that happens: a built-in verb or a named effect, with its parameters.",
            "type": "object",
            "properties": {
                "do": described(&verb, "The built-in verb or named effect."),
                "id": described(&verb, "Another spelling of `do`."),
                "when": described(&expression, "The effect is skipped unless this holds. Default: always."),
                "for": described(&expression, "Players to run the effect for, once each, each as `me`."),
            },
            "oneOf": [{ "required": ["do"] }, { "required": ["id"] }],
        })
    }
}

impl JsonSchema for Effects {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Effects".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        OneOrMany::<Effect>::json_schema(generator)
    }
}

impl JsonSchema for ActionEffect {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "ActionEffect".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Verb>(), generator.subschema_for::<Effects>()] })
    }
}

impl JsonSchema for Ability {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Ability".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Effects>(), generator.subschema_for::<AbilityRule>()] })
    }
}
