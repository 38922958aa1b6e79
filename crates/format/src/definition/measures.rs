//! What a game wants its balance reports to show.

use crate::Expression;
use schemars::JsonSchema;
use serde::Deserialize;

/// A figure for the balance report, which is worked out for each player, as `me`, when a game has ended.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Measure {
    /// Its title in the report. Default: its id.
    pub name: Option<String>,
    /// A number, whose mean is shown, or a condition, whose rate is. Default: whether the player won.
    pub value: Option<Expression>,
    /// What the figure is shown by: a number, a symbol or a card, or a list of them, of which each counts. Default:
    /// one figure for all.
    pub by: Option<Expression>,
    /// Only the players for whom this holds count. Default: all.
    pub when: Option<Expression>,
    /// True to count only the players who won, or false for those who did not. Default: both.
    pub won: Option<bool>,
}
