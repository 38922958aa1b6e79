//! What a record says of the people at a table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default)]
pub struct People {
    /// One for each seat, or none.
    pub names: Vec<String>,
    pub concession: Option<Concession>,
}

/// The end of a game that its rules did not end.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Concession {
    /// Those who conceded.
    pub seats: Vec<usize>,
    /// The seats that won.
    pub winners: Vec<usize>,
}

impl Concession {
    /// In the place of the id of a win condition.
    pub const REASON: &str = "concession";

    pub fn payoffs(&self, players: usize) -> Vec<i64> {
        (0..players).map(|seat| self.winners.contains(&seat).into()).collect()
    }
}
