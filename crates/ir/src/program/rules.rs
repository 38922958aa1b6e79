//! Triggers, replacements and watchers, and who has them.

use crate::ids::{ExprId, PropertyId, RoutineId, RuleId, ZoneId};
use crate::value::Value;

/// Who has a rule.
#[derive(Debug, Clone, Copy)]
pub enum Source {
    Game,
    Cards(ExprId),
    Attached,
}

/// A rule about its own card's coming or going.
#[derive(Debug, Clone, Copy)]
pub enum Crossing {
    Enters,
    /// With the cards that have it while they are still there.
    Leaves(ExprId),
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub source: Source,
    pub crossing: Option<Crossing>,
    /// Those in which a card has it.
    pub zones: Vec<ZoneId>,
    pub condition: Option<ExprId>,
    pub routine: RoutineId,
    pub goal: Option<usize>,
    /// The symbol by which a player chooses among replacements.
    pub label: Value,
    /// A replacement's new values, by position in the event. With none, it cancels the event.
    pub changes: Vec<(usize, ExprId)>,
}

#[derive(Debug, Clone, Default)]
pub struct Event {
    /// In rising order.
    pub triggers: Vec<RuleId>,
    pub replacements: Vec<RuleId>,
    /// Asks the affected player which replacement comes next. With none, they apply as declared.
    pub ordering: Option<RoutineId>,
    /// The tracker that lists its occurrences in this turn.
    pub history: Option<PropertyId>,
    /// Whether it is a named effect that moves or removes cards.
    pub moves_cards: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Watched {
    Game,
    Players,
    Cards(ExprId),
}

/// Something tested at settle points: a refill, a state trigger, a loss or a win.
#[derive(Debug, Clone)]
pub struct Watcher {
    pub subjects: Watched,
    pub condition: ExprId,
    pub reads: u64,
    /// Remembers that the condition held, so that it fires only on becoming true.
    pub latch: Option<PropertyId>,
    pub routine: RoutineId,
}
