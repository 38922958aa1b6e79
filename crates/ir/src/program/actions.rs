//! What a player can be asked for, and its picks.

use super::Program;
use crate::Span;
use crate::expr::{MAX_TEMPS, Temp, Type};
use crate::ids::{ActionId, ExprId, RoutineId};
use crate::instr::{Operand, Slot, Template};
use crate::value::Value;

#[derive(Debug, Clone, Copy)]
pub enum Size {
    One { optional: bool },
    Many { least: Operand, most: Operand },
}

/// In a pick's outlook: the members of the set so far, and those with all that could still be added, in the candidates' order.
pub const SO_FAR: Temp = MAX_TEMPS - 2;
pub const AT_MOST: Temp = MAX_TEMPS - 3;

#[derive(Debug, Clone)]
pub struct Pick {
    pub name: String,
    pub slot: Slot,
    pub ty: Type,
    pub span: Span,
    pub candidates: ExprId,
    pub size: Size,
    /// The action's conditions that can first be tested once this is picked.
    pub conditions: Vec<ExprId>,
    /// For a set that is begun, a test that fails only if no way to finish it passes those conditions.
    pub outlook: Option<ExprId>,
    /// What onlookers can infer from the pick: see `Knowledge::learn_voids`.
    pub evidence: Option<Evidence>,
    /// The lists that a set must be one of. Its candidates are then their members.
    pub combinations: Option<ExprId>,
    pub prompt: Option<Template>,
    /// Whether only its picker is told of it. None until the compiler has worked it out.
    pub is_secret: Option<bool>,
}

/// The filters of a pick from one zone, as tests of temp 0.
#[derive(Debug, Clone)]
pub struct Evidence {
    pub destination: ExprId,
    pub filter: Option<ExprId>,
    pub preferences: Vec<ExprId>,
}

/// The ability whose picks follow an action's own.
#[derive(Debug, Clone, Copy)]
pub struct AbilityLink {
    pub ability: usize,
    pub card: Slot,
    pub picks: Slot,
    /// Whether any card's ability in that slot has a pick or a condition.
    pub may_refuse: bool,
    pub of_back: bool,
    /// Whether it waits on the stack, so that its targets are checked again.
    pub waits: bool,
}

/// Anything that a player can be asked for: an action, an ability's targets, or a choice in an effect.
#[derive(Debug, Clone, Default)]
pub struct Action {
    pub name: String,
    pub description: Option<String>,
    pub log: Option<Template>,
    /// Whether it answers a question in the middle of an effect.
    pub is_choice: bool,
    /// None for a choice, whose pick goes into the frame that asks.
    pub routine: Option<RoutineId>,
    pub conditions: Vec<ExprId>,
    pub picks: Vec<Pick>,
    pub ability: Option<AbilityLink>,
    /// For an ability with targets: drops those that are gone, and then calls `routine` if any is left.
    pub rechecked: Option<RoutineId>,
    /// For an answer to a poll: the slot that takes this value, in the frame that asks.
    pub answer: Option<(Slot, Value)>,
}

impl Action {
    /// Whether it is always legal, and is whole as soon as it is named.
    pub fn is_plain(&self) -> bool {
        self.picks.is_empty() && self.conditions.is_empty() && self.ability.is_none()
    }

    pub fn log_may_fail(&self, program: &Program) -> bool {
        self.log.as_ref().is_some_and(|text| text.may_fail(program))
    }

    pub fn picks_sets(&self) -> bool {
        self.picks.iter().any(|pick| matches!(pick.size, Size::Many { .. }))
    }

    /// How many of its frame's slots a move fills.
    pub fn bound_slots(&self) -> usize {
        self.picks.iter().map(|pick| pick.slot + 1).fold(crate::instr::FIXED_SLOTS, usize::max)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Menu {
    pub actions: Vec<ActionId>,
    pub prompt: Option<Template>,
    pub span: Span,
}
