//! Where a secret can reach a value. The engine plays that code again in each seat's stories.

use crate::ids::{ActionId, RoutineId, TiVec};
use crate::instr::Slot;

/// Where the compiler has found that a secret can reach a value. It is empty for most games.
#[derive(Debug, Default)]
pub struct Doubts {
    /// By the position at which one begins.
    pub stretches: TiVec<RoutineId, Vec<Option<Stretch>>>,
    /// The positions of the picks that others are not told of.
    pub secret_picks: TiVec<ActionId, Vec<usize>>,
    /// The triggers that run or not by a secret. In a story they run as soon as they are queued.
    pub secret_triggers: Vec<RoutineId>,
    /// The scripts that draw by chance or read a secret tracker.
    pub secret_scripts: Vec<usize>,
}

/// Instructions that are played in each story.
#[derive(Debug, Clone, Default)]
pub struct Stretch {
    pub end: usize,
    /// The slots that it writes and that matter afterwards.
    pub results: Vec<Slot>,
    /// The slots that it reads.
    pub sources: Vec<Slot>,
    /// Whether chance or a hidden zone has a part in it, whatever is in those slots.
    pub is_blind: bool,
    /// For the whole of an action: those that the log tells in the same words, itself among them.
    pub look_alikes: Vec<ActionId>,
}
