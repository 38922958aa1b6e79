//! What the compiler has worked out so that the generated code does less. A program with none of it plays just the same.

use crate::ids::{ActionId, DomainId, EventId, ExprId, MenuId, PropertyId, RuleId, TiVec};
use crate::instr::Slot;
use crate::value::Value;
use smallvec::SmallVec;

/// Each list is by the id of what it is about, and may be empty.
#[derive(Debug, Default)]
pub struct Hints {
    /// By the expression of a pick's candidates.
    pub deferred_filters: TiVec<ExprId, Option<DeferredFilter>>,
    /// For an action's first pick.
    pub zone_pools: TiVec<ActionId, Option<ZonePool>>,
    /// By pick: a test without which no move can be completed from there. It may fail to be worked out.
    pub gates: TiVec<ActionId, Vec<Option<ExprId>>>,
    pub tabled_fields: TiVec<PropertyId, Option<Tabled>>,
    /// A test of the event alone, without which it applies to no holder.
    pub event_tests: TiVec<RuleId, Option<ExprId>>,
    pub action_indexes: TiVec<MenuId, Option<RuleIndex>>,
    pub trigger_indexes: TiVec<EventId, Option<RuleIndex>>,
    pub modifier_indexes: TiVec<PropertyId, Option<RuleIndex>>,
}

/// A pick's candidates as a list that is cheap to make, and the test (of temp 0) that a random player can put off until
/// it has drawn one.
#[derive(Debug)]
pub struct DeferredFilter {
    pub pool: ExprId,
    pub test: Option<ExprId>,
}

/// Such a list that is the cards of one zone which are in some masks, so that they can be counted before they are listed.
#[derive(Debug)]
pub struct ZonePool {
    /// The zone, and those of its cards. They read no slot but `me`.
    pub zone: ExprId,
    pub cards: ExprId,
    /// False if each of its cards has a cell or slot to itself.
    pub may_hold_copies: bool,
    pub is_piled: bool,
    /// The parts of the test that cannot fail and are made as the cards are listed, and the rest of it.
    pub check: Option<ExprId>,
    pub test: Option<ExprId>,
}

/// A field whose modifiers depend only on what is printed and on one symbol that the game tracks, such as trump.
#[derive(Debug)]
pub struct Tabled {
    pub variable: usize,
    pub domain: DomainId,
    /// By the symbol's position, with none last, and then by kind.
    pub values: Vec<Vec<Value>>,
    /// The first mask, and the field's own domain. Each row has a run of masks, as `Op::InMaskOf` reads them.
    pub masks: Option<(usize, DomainId)>,
}

/// Finds which of a list of rules or actions are worth trying, when most belong to one kind of card each. So a game
/// pays for the cards in play, and not for those in its pool.
#[derive(Debug, Default)]
pub struct RuleIndex {
    /// Positions in the list.
    pub always: Vec<u32>,
    /// The zones to look in, and the set of the cards that are worth looking at there.
    pub instances: Vec<u16>,
    pub holders: usize,
    /// By kind: the positions to try if such a card is in one of those zones.
    pub held: Vec<SmallVec<[u32; 2]>>,
    /// By kind: the positions to try if such a card is the subject, which moves or whose property is read.
    pub own: Vec<SmallVec<[u32; 2]>>,
    /// The position to try while a rule is attached, and the slot of its only subject if it has one.
    pub attached: TiVec<RuleId, Option<(u32, Option<Slot>)>>,
}
