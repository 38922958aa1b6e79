//! A move, or the beginning of one.

use cardwright_ir::ids::ActionId;
use cardwright_ir::value::Value;
use smallvec::SmallVec;

/// An action and its picks so far. It means something only at the decision that it came from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Move {
    pub(crate) action: Option<ActionId>,
    pub(crate) picks: SmallVec<[Value; 8]>,
}

impl Move {
    pub(crate) fn of(action: ActionId) -> Move {
        Move { action: Some(action), picks: SmallVec::new() }
    }

    pub fn begins_with(&self, start: &Move) -> bool {
        self.action == start.action && self.picks.starts_with(&start.picks)
    }

    pub(crate) fn with(&self, pick: Value) -> Move {
        let mut longer = self.clone();
        longer.picks.push(pick);
        longer
    }
}
