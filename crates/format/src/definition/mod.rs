//! The types that a game file loads into. Their doc comments are the JSON Schema's descriptions, so they speak to
//! designers.

mod bots;
mod briefing;
mod content;
mod cost;
mod display;
mod economy;
mod effect;
mod flow;
mod logic;
mod measures;
mod rule;
mod schema;
mod topology;
mod verbs;

pub use bots::*;
pub use briefing::*;
pub use content::*;
pub use cost::*;
pub use display::*;
pub use economy::*;
pub use effect::*;
pub use flow::*;
pub use logic::*;
pub use measures::*;
pub use rule::*;
pub use schema::*;
pub use topology::*;
pub use verbs::*;

use crate::{Expression, Name, Node};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// A card game: its pieces, its flow and its cards.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    /// The version of the format that this file is written in. Default: "0.1".
    pub schema_version: Option<Name>,
    /// Other files to build on, relative to this one, or built-in parts such as "std:deck52". This file wins where
    /// they declare the same id.
    pub include: Vec<Name>,
    /// True if the file already holds everything, so that no built-in catalog is added. Records carry their game
    /// this way. Default: false.
    pub standalone: bool,
    /// What the game is, and for how many players.
    pub briefing: Briefing,
    /// Settings that can be changed for one game with `--param NAME=VALUE`, by name. Expressions read them by name.
    pub params: IndexMap<Name, Param>,
    /// Named expressions, such as `"taken(p)": "p.won_tricks.sum(it.point_value)"`.
    pub defs: IndexMap<Name, Expression>,
    /// Lookup tables by name, read as `pips[it.rank]`. A table maps symbols or numbers to numbers, true or false,
    /// symbols or further tables. The key "*" gives the value for any other key.
    pub tables: IndexMap<Name, Node>,
    /// The vocabulary of the cards: types, subtypes, behaviours and effects.
    pub schema: Schema,
    /// The numbers and marks that change during play.
    pub economy: Economy,
    /// The places where cards can be.
    pub topology: Topology,
    /// Actions, triggers, replacements and modifiers that belong to the whole game.
    pub rules: Rules,
    /// How the game is set up, played and won.
    pub flow: Flow,
    /// The cards and decks.
    pub content: Content,
    /// How cards get their abilities and rules from their text.
    pub card_logic: CardLogic,
    /// Advice for the computer players.
    pub bots: Bots,
    /// Figures for the balance report, by id, such as the win rate by location.
    pub measures: IndexMap<Name, Measure>,
    /// Hints for drawing the game at the table.
    pub display: Display,
}

/// A setting that is fixed for the length of one game.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Param {
    /// "integer", "bool" or "symbol". Default: the type of `default`.
    #[serde(rename = "type")]
    pub value_type: Option<crate::Spanned<ValueType>>,
    /// The value when none is given.
    pub default: Node,
    /// The least value of an integer. Default: no limit.
    pub min: Option<i64>,
    /// The greatest value of an integer. Default: no limit.
    pub max: Option<i64>,
    /// The values that a symbol may have.
    pub values: Option<Vec<Name>>,
    /// What the setting does.
    pub description: Option<String>,
}

/// The kind of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ValueType {
    /// A whole number.
    Integer,
    /// A list of whole numbers.
    Integers,
    /// True or false.
    Bool,
    /// One name out of an ordered list, such as a suit.
    Symbol,
    /// Any number of names out of a list, such as a card's factions.
    Symbols,
    /// Free text on a card, which rules do not read.
    Text,
    /// A card's cost in mana, such as "{2}{W}", or a plain number. Only for a field.
    ManaCost,
    /// The ways in which a card makes mana, such as [":{W}", "{1}:{U}{U}"]. Only for a field.
    ManaAbilities,
    /// One card, or none.
    Card,
    /// A list of cards.
    Cards,
    /// One player, or none.
    Player,
    /// A list of players.
    Players,
    /// One team, or none.
    Team,
    /// One cell of a grid, or none.
    Cell,
    /// A card or a player, or none.
    Target,
    /// A zone.
    Zone,
    /// The name of a tracker. Only for an effect's parameter.
    Tracker,
}
