//! What is kept while several things happen together. They are carried out one after another, so each must be shown the
//! game as it stood before the first, or the outcome would depend on the order of cards and seats.

use crate::instr::RuleId;
use crate::ir::PropertyId;
use crate::value::Value;

/// A state rule whose condition has become true for one card or player, or for the game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Firing {
    pub watcher: usize,
    pub subject: Value,
    pub me: Value,
    /// The zone in which a card was judged.
    pub instance: u16,
}

/// One who had a trigger or a replacement just before, and so still hears of what happens together with its leaving.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Witness {
    pub rule: RuleId,
    pub stamp: u32,
    /// The card that had the rule or, if that was attached, the list of its slots.
    pub holder: Value,
    pub controller: Value,
    pub instance: u16,
    pub once: bool,
}

/// What modifiers made of a card's property.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reading {
    pub card: Value,
    pub instance: u16,
    pub property: PropertyId,
    pub stored: Value,
    pub modified: Value,
}

/// The state rule that is being carried out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Acting {
    pub firing: Firing,
    /// The position of its frame.
    pub depth: usize,
    /// Whether an earlier rule has already taken its card away, which can leave only once.
    pub is_late: bool,
}

/// What several state rules that are due together have put off until the last has acted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Batch {
    /// The clock as they were judged.
    pub since: u32,
    /// The winners so far, and the reason.
    pub ending: Option<(u32, Value)>,
    /// Why a player was put out.
    pub elimination: Option<Value>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Moment {
    pub acting: Option<Acting>,
    pub batch: Option<Batch>,
    /// The next to act is last.
    pub due: Vec<Firing>,
    pub witnesses: Vec<Witness>,
    pub readings: Vec<Reading>,
    /// The batch's "move" events, which triggers hear once all its cards have moved.
    pub untold: Vec<Value>,
    /// The events by which the acting rule has tried to take away a card that it is about.
    pub removals: Vec<Value>,
    /// Rules whose removal was cancelled. They are judged afresh when the protection may have ended.
    pub thwarted: Vec<Firing>,
}

impl Moment {
    /// Reuses the buffers.
    #[inline]
    pub fn copy_from(&mut self, source: &Moment) {
        let Moment { acting, batch, due, witnesses, readings, untold, removals, thwarted } = source;
        (self.acting, self.batch) = (*acting, *batch);
        self.due.clone_from(due);
        self.witnesses.clone_from(witnesses);
        self.readings.clone_from(readings);
        self.untold.clone_from(untold);
        self.removals.clone_from(removals);
        self.thwarted.clone_from(thwarted);
    }

    pub fn clear(&mut self) {
        self.copy_from(&Moment::default());
    }

    /// Every card and list that it refers to.
    pub fn roots(&mut self) -> impl Iterator<Item = &mut Value> {
        let firings = self.acting.iter_mut().map(|acting| &mut acting.firing);
        (firings.chain(&mut self.due).chain(&mut self.thwarted).map(|firing| &mut firing.subject))
            .chain(self.witnesses.iter_mut().map(|witness| &mut witness.holder))
            .chain(self.readings.iter_mut().map(|reading| &mut reading.card))
            .chain(&mut self.untold)
            .chain(&mut self.removals)
    }
}
