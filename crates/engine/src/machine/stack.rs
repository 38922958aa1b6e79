//! Effects that wait on the stack.

use super::Machine;
use crate::failure::Fallible;
use cardwright_codegen::state::{Stacked, StoredCall};
use cardwright_ir::instr::{FIXED_SLOTS, Instr};
use cardwright_ir::value::{NONE, Tag, Value, members};
use smallvec::SmallVec;

impl Machine<'_> {
    pub(super) fn execute_on_stack(&mut self, instr: &Instr, [card, own, ..]: [Value; 4]) -> Fallible<()> {
        match *instr {
            Instr::Push { routine, captured, ability, .. } => {
                let base = self.base;
                self.eval.spend(captured + self.eval.core.stack.len())?;
                if self.core.stack.len() == cardwright_codegen::state::Stack::CAPACITY {
                    return Err(crate::failure::too_costly());
                }
                let mut targets = SmallVec::new();
                self.gather_targets(own, &mut targets);
                // An ability's picks follow its routine and its fixed slots.
                for position in ability.map_or(0..0, |picks| members(self.local(picks))).skip(1 + FIXED_SLOTS) {
                    self.gather_targets(self.core.heap[position], &mut targets);
                }
                let (slots, stamp) = (self.core.capture(base..base + captured), self.core.tick().into());
                let targets = self.core.new_list(targets);
                self.core.stack.push(Stacked { call: StoredCall { routine, slots, stamp }, card, targets });
            }
            Instr::Resolve => {
                if let Some(top) = self.core.stack.pop() {
                    self.core.regs.resolving_since = top.call.stamp;
                    self.call_stored(top.call);
                }
            }
            Instr::Resolved => self.core.regs.resolving_since = u32::MAX.into(),
            Instr::Counter(named) => {
                let card = named.map(|_| card);
                let is_meant = |item: &Stacked| card.is_none_or(|card| card != NONE && card == item.card);
                if let Some(position) = self.core.stack.iter().rposition(is_meant) {
                    let countered = self.core.stack.remove(position);
                    self.log_countered(countered.card);
                }
            }
            _ => unreachable!("every other instruction is run by `execute`"),
        }
        self.core.regs.dirty = crate::program::dirty::ALL;
        Ok(())
    }

    fn gather_targets(&self, picked: Value, targets: &mut SmallVec<[Value; 4]>) {
        if Tag::List.is(picked) {
            self.core.members(picked).iter().for_each(|&member| self.gather_targets(member, targets));
        } else if Tag::Card.is(picked) || Tag::Player.is(picked) {
            targets.push(picked);
        }
    }
}
