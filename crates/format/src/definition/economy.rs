//! Trackers: everything that changes in play, apart from where the cards are.

use super::ValueType;
use crate::{Expression, Name, Spanned};
use schemars::JsonSchema;
use serde::Deserialize;

/// The numbers and marks that change during play.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Economy {
    /// Life, resources, scores, wounds, trump and the like.
    pub trackers: Vec<Tracker>,
    /// The colours of mana, and the cards that give it. Default: the game has none.
    pub mana: Option<super::Mana>,
}

/// A value that changes during play. It belongs to each player unless one of the `per_` keys says otherwise.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tracker {
    /// The tracker's id, by which expressions read it: `me.gold`, `card.wounds`, or just `gold` for `me`.
    pub id: Name,
    /// The id of a catalog's or included tracker that this one renames.
    pub replaces: Option<Name>,
    /// The name shown to players. Default: the id.
    pub name: Option<String>,
    /// What it counts.
    pub description: Option<String>,
    /// What it is for. Catalogs find a tracker by its role: `me.life` reads the first whose role is "life".
    pub role: Option<Role>,
    /// The kind of value. Default: "symbol" if there are `values` or `values_of`, "bool" if it starts at true or
    /// false, else "integer".
    #[serde(rename = "type")]
    pub value_type: Option<Spanned<ValueType>>,
    /// The values that a symbol may have, lowest first.
    pub values: Option<Vec<Name>>,
    /// A card field, such as "suit", whose values this symbol shares.
    pub values_of: Option<Name>,
    /// Each player has one. False, with no other `per_` key, means one for the game. Default: true.
    pub per_player: Option<bool>,
    /// Each team has one. Default: false.
    #[serde(default)]
    pub per_team: bool,
    /// Each card has one. Default: false.
    #[serde(default)]
    pub per_card: bool,
    /// Each cell of the grid has one. Default: false.
    #[serde(default)]
    pub per_cell: bool,
    /// There is one for the whole game. Default: false.
    #[serde(default)]
    pub per_game: bool,
    /// Its first value, which may depend on params and the number of players. Default: 0, false, none or empty.
    pub starts_at: Option<Expression>,
    /// An integer stops here on the way down. Default: no limit.
    pub min: Option<Expression>,
    /// An integer stops here on the way up. Default: no limit.
    pub max: Option<Expression>,
    /// When it goes back by itself. Default: "never".
    pub regenerates: Option<Spanned<Regeneration>>,
    /// Added at the start of each of its owner's turns (`me`). Default: nothing.
    pub gain_per_turn: Option<Expression>,
    /// True if a card keeps it on changing zone. Default: false, so it goes back to `starts_at`.
    #[serde(default)]
    pub keeps_across_zones: bool,
    /// True if a card that it names drops out of it on changing zone. Default: false.
    pub goes_stale: Option<Spanned<bool>>,
    /// Who may read it. A card's belongs to its controller. Default: "public".
    pub visibility: Option<Spanned<super::Visibility>>,
    /// False for bookkeeping that views and logs leave out. Default: true.
    pub show: Option<bool>,
    /// False to keep its changes out of the log, where an action's own words already tell them. Default: true.
    pub log: Option<bool>,
}

/// What a tracker is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Lost to damage and regained by healing.
    Life,
    /// Spent on costs.
    Resource,
    /// Points towards winning.
    Score,
    /// A bid or a bet; `place_bid` writes it.
    Commitment,
    /// Any other count or mark.
    Counter,
}

/// When a tracker goes back by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Regeneration {
    /// It keeps its value.
    Never,
    /// To 0 at the end of every turn.
    PerTurnResetToZero,
    /// To `starts_at` at the end of every turn.
    PerTurnReset,
    /// To 0 at the end of every round.
    PerRoundResetToZero,
    /// To `starts_at` at the end of every round.
    PerRoundReset,
}
