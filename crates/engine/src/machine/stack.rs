//! Effects that wait on the stack, and events that wait while a player puts their replacements in order.

use super::Machine;
use crate::core::{Stacked, StoredCall};
use crate::failure::Fallible;
use crate::instr::{APPLIED, EVENT, EventId, FIXED_SLOTS, Instr, PARTICULARS, Slot};
use crate::replacements::Uses;
use crate::value::{NONE, Tag, Value, members};
use smallvec::SmallVec;

impl Machine<'_> {
    pub(super) fn execute_on_stack(&mut self, instr: &Instr) -> Fallible<()> {
        match *instr {
            Instr::Push { routine, captured, card, targets, ability } => {
                let (card, own, base) = (self.get(card)?, self.get(targets)?, self.base);
                self.eval.spend(captured + self.eval.core.stack.len())?;
                let mut targets = SmallVec::new();
                self.gather_targets(own, &mut targets);
                // An ability's picks follow its routine and its fixed slots.
                for position in ability.map_or(0..0, |picks| members(self.local(picks))).skip(1 + FIXED_SLOTS) {
                    self.gather_targets(self.core.heap[position], &mut targets);
                }
                let (slots, stamp) = (self.core.capture(base..base + captured), self.core.tick());
                let targets = self.core.new_list(targets);
                self.core.stack.push(Stacked { call: StoredCall { routine, slots, stamp }, card, targets });
            }
            Instr::Resolve => {
                if let Some(top) = self.core.stack.pop() {
                    self.core.regs.resolving_since = Some(top.call.stamp);
                    self.call_stored(top.call);
                }
            }
            Instr::Resolved => self.core.regs.resolving_since = None,
            Instr::Counter(card) => {
                let card = card.map(|card| self.get(card)).transpose()?;
                let is_meant = |item: &Stacked| card.is_none_or(|card| card != NONE && card == item.card);
                if let Some(position) = self.core.stack.iter().rposition(is_meant) {
                    let countered = self.core.stack.remove(position);
                    self.log_countered(countered.card);
                }
            }
            Instr::Compete { event, chosen, rivals } => return self.compete(event, chosen, rivals),
            Instr::Conclude(_) if self.is_cancelled(self.local(EVENT)) => {}
            Instr::Conclude(Some(tracker)) => {
                self.conclude_change(tracker, self.local(EVENT), self.local(PARTICULARS))?
            }
            Instr::Conclude(None) => self.conclude_move(self.local(EVENT), self.local(PARTICULARS))?,
            _ => unreachable!("every other instruction is run by `execute`"),
        }
        self.core.regs.dirty = crate::program::dirty::ALL;
        self.wrap_up()
    }

    fn gather_targets(&self, picked: Value, targets: &mut SmallVec<[Value; 4]>) {
        if Tag::List.is(picked) {
            self.core.members(picked).iter().for_each(|&member| self.gather_targets(member, targets));
        } else if Tag::Card.is(picked) || Tag::Player.is(picked) {
            targets.push(picked);
        }
    }

    fn compete(&mut self, event: EventId, chosen: Slot, rivals: Slot) -> Fallible<()> {
        let (program, details, label) = (self.program, self.local(EVENT), self.local(chosen));
        let mut applied: Uses = self.core.members(self.local(APPLIED)).into();
        if let Some(&rule) =
            program.events[event].replacements.iter().find(|&&rule| label != NONE && program.rules[rule].label == label)
        {
            self.eval.apply_once(event, rule, details, &mut applied, &mut self.deferred)?;
        }
        let competing = self.eval.apply_until_rivals(event, details, &mut applied, &mut self.deferred)?;
        let (applied, labels) =
            (self.core.new_list(applied), self.core.new_list(competing.iter().map(|&rule| program.rules[rule].label)));
        self.store(APPLIED, applied);
        self.store(rivals, labels);
        self.wrap_up()
    }
}
