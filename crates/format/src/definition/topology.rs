//! Zones: the places where cards can be.

use super::Rules;
use crate::{Expression, Name, OneOrMany, Spanned};
use schemars::JsonSchema;
use serde::Deserialize;

/// The places where cards can be.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Topology {
    /// The zones. A game with no `topology` gets its mechanic's default zones.
    pub zones: Vec<Zone>,
}

/// A place for cards. Every card is in exactly one.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    /// The zone's id. In an expression `hand` is the acting player's, and `p.hand` is player p's.
    pub id: Name,
    /// The id of a default or included zone that this one renames.
    pub replaces: Option<Name>,
    /// The name shown to players. Default: the id.
    pub name: Option<String>,
    /// What the zone is for.
    pub description: Option<String>,
    /// How to draw it. Rules ignore this.
    #[serde(rename = "type")]
    pub display: Option<ZoneDisplay>,
    /// Who has one. Default: "shared".
    pub owner: Option<Spanned<ZoneOwner>>,
    /// Who sees its cards. Everyone sees how many there are. Default: "hidden".
    pub visibility: Option<Spanned<Visibility>>,
    /// Who may pick its cards in an action or a choice. Other effects are not limited. Default: "all".
    pub access: Option<Spanned<Access>>,
    /// How its cards are kept. Default: "stack".
    pub ordering: Option<Spanned<Ordering>>,
    /// The fields that a "sorted" zone sorts by, lowest on top. Default: the order of `content.cards`.
    pub sort_by: Option<OneOrMany<Name>>,
    /// The card types that may enter. Others stay where they are. Default: all.
    pub accepts: Option<Vec<Name>>,
    /// The most cards that it holds; in a grid, slots or piles, that each holds. A full zone refuses more, unless
    /// there is `discard_down_to`. Default: no limit, or 1 for a slot.
    pub max_cards: Option<Expression>,
    /// A zone to which the owner discards down to `max_cards` at the end of their turn.
    pub discard_down_to: Option<Name>,
    /// The zone whose top cards keep this one filled.
    pub auto_refill_from: Option<Name>,
    /// The number of cards to keep it filled to. Default: `max_cards`.
    pub auto_refill_to: Option<Expression>,
    /// A zone that is shuffled into this one when a card must be drawn and this one is empty.
    pub reshuffle_from: Option<Name>,
    /// Tracker changes made when a card enters.
    pub auto_tracker_effect: Option<OneOrMany<AutoTrackerEffect>>,
    /// The phases in which cards may enter it or be picked from it. Setup is not limited. Default: all.
    pub phase_scope: Option<OneOrMany<Name>>,
    /// Makes the zone a grid. `zone.at(cell)` is one cell of it.
    pub grid: Option<Spanned<Grid>>,
    /// Makes the zone this many numbered slots, from 0. `zone.at(2)` is one of them.
    pub slots: Option<Expression>,
    /// True to keep one pile for each card id, as in a supply. `zone.at('silver')` is one pile. Default: false.
    #[serde(default)]
    pub piles_by_card: bool,
    /// True if a card that enters keeps its `owner`. Default: false, so a player's zone makes them the owner.
    #[serde(default)]
    pub keeps_owner: bool,
    /// True if a flipped card that enters stays flipped. Default: false, so it turns face up.
    #[serde(default)]
    pub keeps_face: bool,
    /// Rules that every card in this zone has.
    #[serde(default)]
    pub rules: Rules,
}

/// The size of a grid. Cells count from 0,0 at the top left.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grid {
    /// The number of columns.
    pub width: Expression,
    /// The number of rows.
    pub height: Expression,
}

/// A tracker change made when a card enters a zone.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AutoTrackerEffect {
    /// The tracker to add to: that of the zone's owner, or in a shared zone that of the card's owner.
    pub tracker: Name,
    /// How much to add. The card is `self`. Default: 1.
    pub amount: Option<Expression>,
}

/// Who has a zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ZoneOwner {
    /// There is one for everybody.
    Shared,
    /// Each player has one.
    PerPlayer,
    /// Each team has one.
    PerTeam,
}

/// Who sees a zone's cards, or a tracker's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    /// Everybody.
    Public,
    /// The player or team that has it.
    Owner,
    /// Everybody but the player or team that has it.
    Others,
    /// Nobody.
    Hidden,
}

/// Who may pick cards from a zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Any player.
    All,
    /// The player or team that has the zone.
    Owner,
    /// Nobody.
    None,
}

/// How a zone keeps its cards. Cards are always drawn from the top.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ordering {
    /// Cards enter on top: last in, first out.
    Stack,
    /// Cards enter at the bottom: first in, first out.
    Queue,
    /// Cards are kept in the order of `sort_by`.
    Sorted,
    /// The zone is shuffled whenever cards enter, like a bag.
    Random,
    /// Order means nothing. Cards are listed in the order of `content.cards`.
    None,
}

/// How to draw a zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ZoneDisplay {
    /// A face-down stack to draw from.
    Deck,
    /// Cards held by a player.
    Hand,
    /// Cards laid out side by side.
    Area,
    /// A heap of cards.
    Pile,
    /// Cards in play.
    Battlefield,
    /// Cards on offer.
    Market,
    /// Used cards.
    Discard,
    /// Anything else.
    Custom,
}
