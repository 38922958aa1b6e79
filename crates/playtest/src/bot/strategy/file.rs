//! A strategy file, as it is written.

use cardwright_compiler::StrategyRule;
use cardwright_compiler::recorder::{Index, Part, index};
use cardwright_format::{Expression, Loaded, Name, Node, Sources, decode, schema_of};
use schemars::JsonSchema;
use serde::Deserialize;

/// A bot's way to play. At each decision, the first rule that allows some legal move decides.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct StrategyKeys {
    /// A note.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// The rules, in order.
    rules: Vec<RuleKeys>,
    /// What to do when no rule applies. Default: "pass".
    #[serde(default)]
    pub otherwise: Otherwise,
}

/// When this, prefer that.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Preference")]
struct RuleKeys {
    /// A note.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// A condition about `me`. Default: always.
    when: Option<Expression>,
    /// An action's id, then perhaps its first picks.
    prefer: Name,
    /// A condition on the move. It reads the picks by their names, the first also as `it`, and what the card's ability
    /// picks as `target`.
    #[serde(rename = "where")]
    filter: Option<Expression>,
    /// A number about the move. The move with the highest is taken. Default: one at random.
    highest: Option<Expression>,
}

/// What to do when no rule applies.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Otherwise {
    /// Pass, or where that is not allowed, play as `greedy`.
    #[default]
    Pass,
    /// Play as the bot `greedy`.
    Greedy,
    /// Make any legal move.
    Random,
}

impl StrategyKeys {
    pub fn rules(&self) -> Vec<StrategyRule<'_>> {
        let rules = self.rules.iter();
        rules
            .map(|it| StrategyRule { when: &it.when, prefer: &it.prefer, filter: &it.filter, highest: &it.highest })
            .collect()
    }
}

/// The JSON Schema of a strategy file.
pub fn strategy_schema() -> String {
    schema_of::<StrategyKeys>("Cardwright strategy")
}

/// The names in a strategy, and its faults.
pub fn index_strategy(game: &Loaded, file: &Node, sources: &Sources) -> Index {
    let mut faults = Vec::new();
    let keys = decode::<StrategyKeys>(file, &mut faults);
    let mut found = index(game, &Part::Strategy(&keys.as_ref().map(StrategyKeys::rules).unwrap_or_default(), sources));
    found.faults.append(&mut faults);
    found
}
