//! What a game is, and for whom.

use crate::{Name, Spanned};
use schemars::JsonSchema;
use serde::Deserialize;

/// What the game is, and for how many players.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Briefing {
    /// The game's name. Default: "Untitled game".
    pub game_name: Option<Name>,
    /// The genre, which selects a built-in catalog of types, behaviours, effects and default zones. Default: "custom".
    pub mechanic: Option<Spanned<Mechanic>>,
    /// A finer genre, for readers only.
    pub subgenre: Option<String>,
    /// Who plays against whom. Default: "competitive", or "team" if `is_team_game` is true.
    pub player_mode: Option<Spanned<PlayerMode>>,
    /// True if players win or lose in teams. Default: whether `player_mode` is "team".
    pub is_team_game: Option<Spanned<bool>>,
    /// How many teams there are in a team game. Seats join them in turn, so with two teams seats 0 and 2 are
    /// partners. Default: 2.
    pub team_count: Option<Spanned<u8>>,
    /// The fewest players. Default: 2, or 1 in a solo game.
    pub player_count_min: Option<Spanned<u8>>,
    /// The most players, 16 at most. Default: `player_count_min`.
    pub player_count_max: Option<Spanned<u8>>,
    /// Each number of players that can play, such as [2, 4], in place of all from the fewest to the most.
    pub player_counts: Option<Spanned<Vec<Spanned<u8>>>>,
    /// The number of players when none is asked for. Default: the fewest.
    pub player_count_default: Option<Spanned<u8>>,
    /// The ages that the game suits, such as "12+", for readers only.
    pub age_rating: Option<String>,
    /// How long a game takes, such as "30_60", for readers only.
    pub play_time: Option<String>,
    /// How hard the game is to learn, such as 3 out of 5, for readers only.
    pub complexity: Option<u8>,
    /// The aim of the game in one sentence, shown to players.
    pub game_goal: Option<String>,
}

/// A genre of card game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mechanic {
    /// Deck-building: units, structures, events and resource cards, a market and a discard pile.
    Deckbuild,
    /// Trick-taking: ranked cards, following suit and trumps.
    Tricktake,
    /// Tactics: characters, supports, terrain and weather on a grid.
    Tactics,
    /// Trading card games: creatures, spells and relics, paid for from a player's own deck.
    Tcg,
    /// Shedding: being rid of a hand by matching or beating what is on the pile.
    Shedding,
    /// No catalog: the game declares all its own vocabulary.
    Custom,
}

/// Who plays against whom.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlayerMode {
    /// Each player for themselves.
    Competitive,
    /// Teams against each other.
    Team,
    /// All players win or lose together.
    Cooperative,
    /// One player against the game.
    Solo,
}
