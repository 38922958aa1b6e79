//! Cards and decks.

use super::{Ability, Rules};
use crate::decode::{ByForm, Form, peek};
use crate::{Expression, Name, Node, Spanned};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{Deserializer, VariantAccess};

/// The cards and decks.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Content {
    /// Every card that the game knows. None is in play until `create` puts it in a zone.
    pub cards: Vec<Card>,
    /// Lists of cards, read as `decks.its_id`. A seat's `chosen_deck` is the one given with `--deck`, else the first.
    pub decks: Vec<Deck>,
    /// Spreadsheets and JSON card files to take cards from, relative to this file. An entry of `cards` with the same id
    /// adds to the file's card.
    pub card_files: Vec<CardFileEntry>,
    /// Deck lists to take decks from, relative to this file.
    pub deck_files: Vec<Name>,
    /// What a seat's deck must be like. Default: anything.
    pub deck_rules: Option<DeckRules>,
    /// True if every player knows the list of each seat's `chosen_deck`. Default: false, so each knows only their own.
    pub open_deck_lists: bool,
}

/// A card file, with or without settings.
#[derive(Debug, Clone, JsonSchema)]
#[serde(untagged)]
pub enum CardFileEntry {
    /// The file's path.
    Path(Name),
    /// The file, and how to read it.
    Settings(Box<CardFile>),
}

impl<'de> Deserialize<'de> for CardFileEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        peek(deserializer)
    }
}

impl<'de> ByForm<'de> for CardFileEntry {
    fn by_form<A: VariantAccess<'de>>(form: Form, value: A) -> Result<Self, A::Error> {
        match form {
            Form::Text => value.newtype_variant().map(Self::Path),
            _ => value.newtype_variant().map(Self::Settings),
        }
    }
}

/// A card file, and how to read it.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CardFile {
    /// The file's path.
    pub file: Name,
    /// The column, or the path in a JSON card, that each field comes from: `{ "name": "Title", "power": "stats.atk" }`.
    /// Default: the column of the same name.
    #[serde(default)]
    pub columns: IndexMap<Name, Name>,
    /// Columns that are not to be read at all.
    #[serde(default)]
    pub ignore: Vec<Name>,
    /// For each field, what to read in place of values in the file: `{ "type": { "Creature": "unit" } }`.
    #[serde(default)]
    pub values: IndexMap<Name, IndexMap<Name, Node>>,
    /// The sheets of a workbook, or the keys of a JSON file's lists, to read. Default: all that hold cards.
    #[serde(default)]
    pub sheets: Vec<Name>,
    /// True if the file only adds fields to the cards of the files before it, by id. Default: false.
    #[serde(default)]
    pub extends: bool,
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
    /// The path or address of its picture, or one for each language code. Nothing is ever downloaded.
    pub image: Option<Node>,
    /// The id of the card that is this one's other face.
    pub back: Option<Name>,
    /// The ids of the cards that it can create.
    #[serde(default)]
    pub tokens: Vec<Name>,
    /// For each format's code: true if it is legal, false if not, or the most copies that a deck may hold.
    #[serde(default)]
    pub legality: IndexMap<Name, Node>,
    /// Its other fields, as a card file has them. Each plain value among them is also an attribute.
    #[serde(default)]
    pub data: IndexMap<Name, Node>,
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
    /// Cards that are kept apart from those, by the part's name: `{ "extra": { "ogre": 2 } }`. A seat's are
    /// `me.chosen_deck('extra')`.
    #[serde(default)]
    pub parts: IndexMap<Name, IndexMap<Name, u16>>,
    /// False if a seat cannot choose it with `--deck`, such as a market's deck. Default: true.
    pub selectable: Option<bool>,
}

/// What a seat's deck must be like.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DeckRules {
    /// The fewest cards, not counting the sideboard. Default: 0.
    pub min_cards: Option<u32>,
    /// The most cards, not counting the sideboard. Default: no limit.
    pub max_cards: Option<u32>,
    /// The most copies of one card, counting the sideboard. Default: no limit.
    pub max_copies: Option<u32>,
    /// The field by which two cards are copies, such as "name". Default: "id".
    pub copies_by: Option<Name>,
    /// A format's code. A card is allowed only if its `legality` has this code. Default: every card is allowed.
    pub legality: Option<Name>,
    /// True if `legality` marks the cards that are banned, and all others are allowed. Default: false.
    pub ban_list: bool,
    /// Limits for parts of the deck.
    pub parts: Vec<DeckPart>,
}

/// Limits for the cards of one type, or under one heading of a deck list.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeckPart {
    /// A card type, or a heading such as "Sideboard".
    pub of: Name,
    /// The fewest such cards. Default: 0.
    pub min_cards: Option<u32>,
    /// The most such cards. Default: no limit.
    pub max_cards: Option<u32>,
    /// The most copies of one such card. Default: the deck's `max_copies`.
    pub max_copies: Option<u32>,
    /// True if they do not count towards the deck's `min_cards` and `max_cards`. Default: false.
    #[serde(default)]
    pub extra: bool,
}
