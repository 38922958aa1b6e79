//! How a game ended.

use serde::Serialize;

/// How a game ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ending {
    /// The seats that won.
    pub winners: Vec<usize>,
    /// Each seat's result, higher being better.
    pub payoffs: Vec<i64>,
    /// Whether it was stopped by its `game_length_cap`.
    pub capped: bool,
    /// The id of the condition that ended it.
    pub reason: String,
    /// The sides at the end, if they form in play. Otherwise it is empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sides: Vec<Side>,
}

/// Players who win or lose together.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// What its players have in common: their team, or their value of `flow.side`. None for a player who is alone.
    pub name: Option<String>,
    /// Its seats.
    pub seats: Vec<usize>,
}
