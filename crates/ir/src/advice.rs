//! What the compiler tells bots and reports.

use crate::ids::{ActionId, ExprId, PropertyId, TiVec};
/// What the compiler tells bots and reports about a game.
#[derive(Debug, Clone, Default)]
pub struct Advice {
    /// The game's own `bots.evaluation`.
    pub evaluation: Option<ExprId>,
    pub aims: Vec<Aim>,
    pub measures: Vec<Measure>,
    /// The trackers that pay for things.
    pub resources: Vec<PropertyId>,
    /// Whether an action only lets play go on, as `pass` and `end_turn` do.
    pub passes: TiVec<ActionId, bool>,
}

/// A number about `me` that brings a win nearer, or with a negative weight a loss.
#[derive(Debug, Clone, Copy)]
pub struct Aim {
    pub measure: ExprId,
    pub weight: f64,
}

#[derive(Debug, Clone)]
pub struct Measure {
    pub id: String,
    pub name: String,
    /// None for whether the seat won.
    pub value: Option<ExprId>,
    pub is_rate: bool,
    pub by: Option<ExprId>,
    pub when: Option<ExprId>,
    pub won: Option<bool>,
}

impl Advice {
    pub fn is_pass(&self, action: ActionId) -> bool {
        self.passes.get(action) == Some(&true)
    }
}
