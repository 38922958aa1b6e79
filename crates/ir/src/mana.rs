//! What a game's costs and sources of mana mean.

use crate::ids::{DomainId, ExprId};
use cardwright_mana::{Ability, Price};

/// A game's mana. Costs and abilities are symbols of two domains, and what they mean is here by their position.
#[derive(Debug, Clone, Default)]
pub struct Mana {
    pub cost_domain: DomainId,
    pub charges: Vec<Charge>,
    pub ability_domain: DomainId,
    pub abilities: Vec<Vec<Ability>>,
    pub sources: Vec<Sources>,
}

#[derive(Debug, Clone)]
pub enum Charge {
    /// A number of sources, whatever they give.
    Plain(u32),
    Symbols(Price),
}

/// `gives` and `count` are about temp 0.
#[derive(Debug, Clone)]
pub struct Sources {
    pub cards: ExprId,
    pub gives: ExprId,
    pub count: ExprId,
}
