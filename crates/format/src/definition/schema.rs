//! The vocabulary of a game's cards.

use super::{Action, Effects, Rules, ValueType};
use crate::{Expression, Name, Node, Spanned};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// What expressions can read on any card, whatever its fields. The compiler gives these their meaning.
pub const CARD_FUNCTIONS: [&str; 17] = [
    "id",
    "has",
    "has_ability",
    "controller",
    "back",
    "is_flipped",
    "is_token",
    "tokens",
    "has_moved",
    "zone",
    "cell",
    "slot",
    "distance",
    "reach",
    "neighbours",
    "x",
    "y",
];

/// The vocabulary of the cards. Entries add to the mechanic's catalog, or change its entries of the same id.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Schema {
    /// Card types, with the fields that their cards have.
    pub types: Vec<CardType>,
    /// The types that cards may use. An entry may also declare or change its type, as in `types`. Default: all.
    pub types_enabled: Option<Vec<CardType>>,
    /// Presets of a type with behaviours and attributes, which save typing.
    pub subtypes: Vec<Subtype>,
    /// Keywords that a card can carry, such as Permanent.
    pub behaviours: Vec<Behaviour>,
    /// The behaviours that cards may use. Default: all.
    pub behaviours_enabled: Option<Vec<Name>>,
    /// Named effects with parameters. Each is also an event that rules can listen for, change or cancel.
    pub effects: Vec<NamedEffect>,
    /// The effects that cards may use. The game's own flow and rules are not limited. Default: all.
    pub effects_enabled: Option<Vec<Name>>,
    /// Templates for actions. A phase's action of the same id takes from its template the keys that it leaves out,
    /// unless it has its own `choose`.
    pub actions: Vec<Spanned<Action>>,
}

/// A type of card.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CardType {
    /// The type's id, which cards give as their `type`.
    pub id: Name,
    /// The id of a catalog's or included type that this one renames.
    pub replaces: Option<Name>,
    /// What cards of this type are.
    pub description: Option<String>,
    /// The fields that its cards give under `attributes`. A field with the id "cost" constrains the card's `cost`.
    #[serde(default)]
    pub fields: Vec<Field>,
    /// The behaviours that its cards may have. Default: any.
    pub allowed_behaviours: Option<Vec<Name>>,
    /// Rules that every card of this type has.
    #[serde(default)]
    pub rules: Rules,
}

/// A value printed on cards. Expressions read it as `card.id_of_the_field`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// The field's id.
    pub id: Name,
    /// The name shown to players. Default: the id.
    pub name: Option<String>,
    /// What the field means.
    pub description: Option<String>,
    /// "integer", "bool", "symbol", "symbols" or "text". Default: "symbol" if there are `values`, else "integer".
    #[serde(rename = "type")]
    pub value_type: Option<Spanned<ValueType>>,
    /// True if every card of the type must give it. Default: false.
    #[serde(default)]
    pub required: bool,
    /// Its value on cards that do not give it. Default: 0, false or none.
    pub default: Option<Node>,
    /// The least value of an integer. Default: no limit.
    pub min: Option<i64>,
    /// The greatest value of an integer. Default: no limit.
    pub max: Option<i64>,
    /// An integer must be a multiple of this. Default: 1.
    pub step: Option<Spanned<i64>>,
    /// The values that a symbol may have, lowest first. Default: those that cards use, in order of first use.
    pub values: Option<Vec<Name>>,
    /// False to leave it off the card's face in a view. Default: true.
    pub show: Option<bool>,
}

/// A preset that a card takes its type, behaviours and attributes from. Rules cannot tell it from the same written out.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Subtype {
    /// The subtype's id, which cards give as their `subtype`.
    pub id: Name,
    /// The id of a catalog's or included subtype that this one renames.
    pub replaces: Option<Name>,
    /// What cards of this subtype are like.
    pub description: Option<String>,
    /// The type of its cards.
    #[serde(rename = "type")]
    pub card_type: Name,
    /// Behaviours that its cards have, out of the type's `allowed_behaviours`.
    #[serde(default)]
    pub behaviours: Vec<Name>,
    /// Attributes that its cards have unless they give their own.
    #[serde(default)]
    pub attributes: IndexMap<Name, Node>,
}

/// A keyword on a card. Expressions test it with `card.has('Keyword')`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Behaviour {
    /// The behaviour's id.
    pub id: Name,
    /// The id of a catalog's or included behaviour that this one renames.
    pub replaces: Option<Name>,
    /// What it does, in words.
    pub description: Option<String>,
    /// Fields that a card with this behaviour must give, as paths such as "attributes.health" or "cost".
    #[serde(default)]
    pub requires_field: Vec<Name>,
    /// Fields that a card with this behaviour must not give, even where its type requires them.
    #[serde(default)]
    pub removes_field: Vec<Name>,
    /// Zones in which `move_all` leaves the card where it is.
    #[serde(default)]
    pub stays_in: Vec<Name>,
    /// Rules that every card with this behaviour has.
    #[serde(default)]
    pub rules: Rules,
}

/// An effect made of other effects, used as `{ "do": "its_id", "a_parameter": … }`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NamedEffect {
    /// The effect's id.
    pub id: Name,
    /// The id of a catalog's or included effect that this one renames.
    pub replaces: Option<Name>,
    /// What it does, in words.
    pub description: Option<String>,
    /// Its parameters by name, in the order in which a script passes them.
    #[serde(default)]
    pub params: IndexMap<Name, EffectParam>,
    /// What it does. With none, it is only an event for rules to listen for.
    #[serde(default)]
    pub effect: Effects,
    /// A value that it gives back, which the caller names with `as`.
    pub returns: Option<Expression>,
}

/// A parameter of a named effect.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EffectParam {
    /// The kind of value that it takes.
    #[serde(rename = "type")]
    pub value_type: Spanned<ValueType>,
    /// Its value when the caller gives none. Without a default, the parameter is required.
    pub default: Option<Expression>,
    /// The values that a symbol may have.
    pub values: Option<Vec<Name>>,
    /// What the parameter means.
    pub description: Option<String>,
}
