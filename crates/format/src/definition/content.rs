//! Cards and decks.

use super::{Ability, Rules};
use crate::{Expression, Name, Node, Spanned};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// The cards and decks.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Content {
    /// Every card that the game knows. None is in play until `create` puts it in a zone.
    pub cards: Vec<Card>,
    /// Lists of cards, read as `decks.its_id`. A seat's `chosen_deck` is the one given with `--deck`, else the first.
    pub decks: Vec<Deck>,
}

/// A card, or with `for_each` a family of cards.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Card {
    /// The card's id, by which moves and records name it.
    pub id: Name,
    /// The name shown to players. Default: the id.
    pub name: Option<String>,
    /// The name in other languages, by language code.
    #[serde(default)]
    pub name_localised: IndexMap<String, String>,
    /// The card's type. Default: that of its subtype, or the game's only type.
    #[serde(rename = "type")]
    pub card_type: Option<Name>,
    /// A preset to take the type, behaviours and attributes from.
    pub subtype: Option<Name>,
    /// The card's keywords, besides those of its subtype.
    #[serde(default)]
    pub behaviours: Vec<Name>,
    /// What an action with `cost_in` charges for it. Default: 0.
    pub cost: Option<Spanned<i64>>,
    /// How many copies of it `all_cards` holds. Default: 1, or 0 for a token.
    pub count: Option<Spanned<u16>>,
    /// True if the card may be created and removed after setup. Default: false.
    #[serde(default)]
    pub token: bool,
    /// The values of its type's fields.
    #[serde(default)]
    pub attributes: IndexMap<Name, Node>,
    /// Fields worked out from the card's other fields, which the expression reads by name.
    #[serde(default)]
    pub computed_attributes: IndexMap<Name, Expression>,
    /// Makes one card for each combination of these values. `{key}` in the id, name and text becomes the value, and
    /// a key that is a field of the type also sets that attribute.
    #[serde(default)]
    pub for_each: IndexMap<Name, Vec<Node>>,
    /// What the card does, by slot. An action's `ability` or the effect `run_ability` says when a slot is used.
    #[serde(default)]
    pub abilities: IndexMap<Name, Ability>,
    /// The card's own actions, triggers, replacements and modifiers.
    #[serde(default)]
    pub rules: Rules,
    /// The card's rules in English words, shown to players.
    pub rules_text: Option<String>,
    /// The card's rules in words, by language code. A missing language falls back to "en", then to `rules_text`.
    #[serde(default)]
    pub rules_text_localised: IndexMap<String, String>,
}

/// A list of cards.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deck {
    /// The deck's id.
    pub id: Name,
    /// What the deck is like.
    pub description: Option<String>,
    /// The number of copies of each card, by card id.
    pub cards: IndexMap<Name, u16>,
    /// False if a seat cannot choose it with `--deck`, such as a market's deck. Default: true.
    pub selectable: Option<bool>,
}
