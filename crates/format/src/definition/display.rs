//! How a game looks at the table.

use crate::Name;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Hints for drawing the game at the browser table. Rules never read them, and a game needs none.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Display {
    /// The table's colour and background image, and the game's icon in the lobby.
    pub table: Look,
    /// The back of every card.
    pub card_back: Look,
    /// The field whose value gives a card its colour and icon. Default: the card's first field that holds a symbol.
    pub colour_by: Option<Name>,
    /// How the cards of each type look, by type id.
    pub types: IndexMap<Name, CardLook>,
    /// How each card looks, by card id. This wins over its type's look.
    pub cards: IndexMap<Name, CardLook>,
    /// How each field is shown, by field id.
    pub fields: IndexMap<Name, FieldLook>,
    /// How each tracker is shown, by tracker id.
    pub trackers: IndexMap<Name, TrackerLook>,
    /// How each zone is laid out, by zone id.
    pub zones: IndexMap<Name, ZoneLook>,
    /// How each action is offered, by action id.
    pub actions: IndexMap<Name, ActionLook>,
}

/// A colour, an icon and an image.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Look {
    /// A colour, as "#rrggbb" or "#rgb".
    pub colour: Option<Name>,
    /// An emoji, or a few letters.
    pub icon: Option<Name>,
    /// The path of a PNG, JPEG, GIF, WebP, AVIF or SVG file, from the main file's folder and inside it.
    pub image: Option<Name>,
}

/// How a card looks.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CardLook {
    /// Its colour, as "#rrggbb" or "#rgb". Default: that of its value of `colour_by`, else one for its type.
    pub colour: Option<Name>,
    /// An emoji, or a few letters, to stand as its picture. Default: a pattern made from its id.
    pub icon: Option<Name>,
    /// Its picture: the path of a PNG, JPEG, GIF, WebP, AVIF or SVG file, from the main file's folder and inside it.
    pub image: Option<Name>,
    /// True if the card is wider than it is tall. Default: its field `is_horizontal`, else false.
    pub horizontal: Option<bool>,
    /// The fields on its face, in order. The others show when it is inspected. Default: all that it shows.
    pub face: Option<Vec<Name>>,
}

/// How a field is shown.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FieldLook {
    /// An emoji, or a few letters, to stand for its name on a card.
    pub icon: Option<Name>,
    /// How each of its symbols is shown.
    pub values: IndexMap<Name, SymbolLook>,
}

/// How a symbol, such as a suit or a faction, is shown.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SymbolLook {
    /// Its name for players. Default: the symbol.
    pub name: Option<String>,
    /// Its colour, as "#rrggbb" or "#rgb".
    pub colour: Option<Name>,
    /// An emoji, or a few letters.
    pub icon: Option<Name>,
}

/// How a tracker is shown.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrackerLook {
    /// Default: "bar" for the role "life", "turned" for a card's `tapped`, `exhausted`, `rested` or `dull`, else
    /// "label".
    pub style: Option<TrackerStyle>,
    /// An emoji, or a few letters, shown before its name.
    pub icon: Option<Name>,
    /// For a card's tracker: the field that it is taken from, so that the card shows what is left. Default: `health`
    /// for `wounds`.
    pub reduces: Option<Name>,
    /// The types of card that show it even at its starting value. Default: none.
    pub always_on: Vec<Name>,
    /// Draws arrows from the cards that it holds or is true of: to "opponent", or to the cards of another tracker.
    /// Default: a card's tracker that holds a card or a player points at that.
    pub points_at: Option<Name>,
    /// How each of its symbols is shown, such as the ways to vote. Default: as the field of its `values_of` shows it.
    pub values: IndexMap<Name, SymbolLook>,
}

/// The way in which a tracker is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TrackerStyle {
    /// Its name and value.
    Label,
    /// A player's number, as a bar that is full at its `max`, or else at its first value.
    Bar,
    /// A card lies sideways while this is true.
    Turned,
    /// A cell that holds a player is their base, and the cells nearest to it take their colour.
    Base,
    /// It is not drawn. This keeps no secret.
    Hidden,
}

/// How a zone is laid out.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ZoneLook {
    /// Default: one that suits the zone's `type` and `visibility`. A grid is always drawn as a board.
    pub layout: Option<Layout>,
    /// In a row or a hand, keeps together the cards that share a value of this field, or with "type" a type.
    pub group_by: Option<Name>,
    /// A number field whose sum over the zone, or over each of its slots, is shown.
    pub total: Option<Name>,
    /// Another zone with as many slots. Each slot of this one is drawn under that one's, as in a column of patience.
    pub under: Option<Name>,
    /// What its slots are called, from slot 0 on. Default: their numbers.
    pub slot_names: Vec<String>,
    /// True if its top card lends the table its colour, as weather might. Default: false.
    pub tints_table: bool,
}

/// The way in which a zone's cards are arranged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Held, and overlapping when there are many.
    Hand,
    /// Side by side.
    Row,
    /// The top card and a count. A click lists the rest.
    Pile,
    /// Each card lies in front of its owner.
    Trick,
    /// It is not drawn, unless one of its cards can be picked. This keeps no secret.
    Hidden,
}

/// How an action is offered.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ActionLook {
    /// The words on its button. Default: its id.
    pub name: Option<String>,
    /// An emoji, or a few letters, for its button and its targets.
    pub icon: Option<Name>,
    /// True if a click on a card or on its button must be confirmed. Default: only if it takes the player's own card out of play.
    pub confirm: Option<bool>,
    /// A zone that can be clicked in place of its buttons: a pile if it picks nothing, or the slot whose number or name it picks.
    pub at: Option<Name>,
}

/// The media type of an image that a game may name, by its path's ending.
pub fn image_type(path: &str) -> Option<&'static str> {
    match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "png" => Some("image/png"),
        "jpg" | "jpeg" => Some("image/jpeg"),
        "gif" => Some("image/gif"),
        "webp" => Some("image/webp"),
        "avif" => Some("image/avif"),
        "svg" => Some("image/svg+xml"),
        _ => None,
    }
}

impl Display {
    /// Each mention of a zone.
    pub fn zone_names(&self) -> impl Iterator<Item = &Name> {
        let others = self.zones.values().map(|look| &look.under).chain(self.actions.values().map(|look| &look.at));
        self.zones.keys().chain(others.flatten())
    }

    /// The images that the hints name, whose paths are from the main file's folder.
    pub fn images(&self) -> impl Iterator<Item = &Name> {
        let of_looks = self.types.values().chain(self.cards.values()).map(|look| &look.image);
        [&self.table.image, &self.card_back.image].into_iter().chain(of_looks).flatten()
    }
}
