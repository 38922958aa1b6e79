//! What a game tells the bots.

use crate::Expression;
use schemars::JsonSchema;
use serde::Deserialize;

/// Advice for the computer players.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bots {
    /// How well `me` stands, as a number: higher is better. The bot `greedy` tries to raise its side's above the
    /// other sides'. Default: it goes by what has been learned of the game.
    pub evaluation: Option<Expression>,
}
