//! The names that a program does not need in order to run.

use crate::ids::{EventId, PropertyId, RoutineId, TiVec};
use crate::instr::Slot;
use std::ops::Range;

#[derive(Debug, Clone, Default)]
pub struct Outline {
    pub routines: TiVec<RoutineId, Notes>,
    /// An event's name, and those of its own parameters.
    pub events: TiVec<EventId, (String, Vec<String>)>,
    /// By ability slot: its name, and the field that says whether a card has it.
    pub ability_flags: Vec<(String, PropertyId)>,
    /// For each declared rule: who has it, their id, and the routines that it was compiled to.
    pub rules: Vec<(Holder, String, Range<RoutineId>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// Its id is the rule's own.
    Game,
    Zone,
    Type,
    Behaviour,
    Card,
}

#[derive(Debug, Clone, Default)]
pub struct Notes {
    /// In order of their starts.
    pub variables: Vec<Variable>,
    /// Inner sections come before those around them.
    pub sections: Vec<Section>,
}

/// One use of a slot, which lasts until the next.
#[derive(Debug, Clone)]
pub struct Variable {
    pub slot: Slot,
    pub start: usize,
    pub name: Option<String>,
}

/// The instructions of a phase or of a named effect.
#[derive(Debug, Clone)]
pub struct Section {
    pub topic: Topic,
    pub id: String,
    pub code: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Phase,
    Effect,
}
