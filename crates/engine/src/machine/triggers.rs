//! Running the triggers that are queued, and the coming and going of attached rules.

use super::Machine;
use crate::failure::Fallible;
use crate::failure::too_costly;
use cardwright_codegen::state::{Attachment, Attachments, StoredCall};
use cardwright_ir::ids::RuleId;
use cardwright_ir::instr::{DUE, Duration, ME, Slot, TURN_SCOPE};
use cardwright_ir::program::{dirty, var};
use cardwright_ir::value::{NONE, Tag, Value, index};

impl Machine<'_> {
    /// Starts the trigger that is next, or ends the turn of a player who is out.
    pub(super) fn drain(&mut self) -> Fallible<()> {
        if self.core.heap.len() > self.core.regs.collect_at {
            self.collect_garbage()?;
        }
        let active = index(self.active());
        if !self.core.queue.is_empty() {
            self.order_queue()?;
            self.repeat_step();
            if !self.ask_for_trigger_order()? {
                self.eval.spend_time(self.eval.core.queue.len() / 64)?;
                let call = self.core.queue.remove(0);
                self.call_stored(call);
            }
        } else if self.core.regs.out >> active & 1 != 0 {
            self.end_scope(TURN_SCOPE);
        }
        Ok(())
    }

    /// The active player's triggers come first, and then those of each next seat. One player's stay as they were queued.
    fn order_queue(&mut self) -> Fallible<()> {
        let (players, core) = (self.program.players, &mut *self.eval.core);
        let active = core.vars[var::ACTIVE];
        if std::mem::replace(&mut core.regs.queue_ordered_for, active) == active {
            return Ok(());
        }
        let heap = &core.heap;
        let seats_on = |call: &StoredCall| (index(heap[index(call.slots) + ME]) + players - index(active)) % players;
        if !core.queue.is_sorted_by_key(seats_on) {
            core.queue.sort_by_key(seats_on);
        }
        let work = core.queue.len();
        self.eval.spend_time(work)
    }

    /// The player whose trigger this is, and the name by which they know it.
    fn owner_and_name(&self, call: &StoredCall) -> (Value, Value) {
        let rule = self.program.rules.iter().find(|rule| rule.routine == call.routine);
        (self.core.members(call.slots)[ME], rule.map_or(NONE, |rule| rule.label))
    }

    /// True if the owner of the trigger that is due has others to choose among, and is to be asked.
    fn ask_for_trigger_order(&mut self) -> Fallible<bool> {
        let Some(ordering) = self.program.trigger_ordering else { return Ok(false) };
        self.eval.spend_time(self.eval.core.queue.len() * self.eval.program.rules.len() / 16)?;
        let (player, _) = self.owner_and_name(&self.core.queue[0]);
        let queued = self.core.queue.iter().map(|call| self.owner_and_name(call));
        let mut names: Vec<Value> = queued.filter(|&(owner, _)| owner == player).map(|(_, name)| name).collect();
        names.sort_unstable();
        names.dedup();
        let is_asked = names.len() > 1 && self.core.regs.out >> index(player) & 1 == 0;
        if is_asked {
            let names = self.core.new_list(names);
            self.call_routine(ordering, [player, NONE, NONE]);
            self.store(DUE, names);
        }
        Ok(is_asked)
    }

    pub(super) fn run_trigger(&mut self, name: Slot) {
        let wanted = (self.local(ME), self.local(name));
        if let Some(position) = self.core.queue.iter().position(|call| self.owner_and_name(call) == wanted) {
            let call = self.core.queue.remove(position);
            self.call_stored(call);
        }
    }

    pub(super) fn attach(
        &mut self,
        rule: RuleId,
        captured: usize,
        host: Value,
        until: Duration,
        once: bool,
    ) -> Fallible<()> {
        self.eval.spend(captured + self.eval.core.attachments.len())?;
        let (phase, last_turn, base) = (self.core.vars[var::PHASE], usize::from(index(self.active()) as u8), self.base);
        let core = &mut *self.core;
        if core.attachments.len() == Attachments::CAPACITY {
            return Err(too_costly());
        }
        let (slots, stamp) = (core.capture(base..base + captured), core.tick().into());
        core.attachments.push(Attachment {
            rule,
            slots,
            host,
            until: until as usize,
            phase,
            last_turn,
            once: once.into(),
            stamp,
        });
        // What a rule itself changes, it must then read as changed.
        core.moment.readings.retain(|reading| Tag::Card.is(host) && reading.card != host);
        core.regs.dirty = dirty::ALL;
        Ok(())
    }

    pub(super) fn expire(&mut self, ended: Duration) -> Fallible<()> {
        let (me, phase, program) = (index(self.local(ME)), self.core.vars[var::PHASE], self.program);
        let core = &mut *self.eval.core;
        let before = core.attachments.len();
        core.attachments.retain(|attached| match (Duration::ALL[attached.until], ended) {
            (Duration::OwnNextTurn, Duration::OwnNextTurn) => {
                let (owner, last) = (index(core.heap[index(attached.slots) + ME]), attached.last_turn);
                attached.last_turn = usize::from(me as u8);
                let seats_on =
                    |seat: usize| ((seat as i64 - last as i64) * program.direction).rem_euclid(program.players as i64);
                // The turn of a player who is out would have begun when play passes their seat.
                let is_passed = core.regs.out >> owner & 1 != 0 && (1..seats_on(me)).contains(&seats_on(owner));
                owner != me && !is_passed
            }
            (Duration::Phase, Duration::Phase) => attached.phase != phase,
            (until, Duration::Turn | Duration::Round) => {
                until > ended || until == Duration::Phase && attached.phase == phase && phase != NONE
            }
            _ => true,
        });
        if core.attachments.len() == before {
            return Ok(());
        }
        core.regs.dirty = dirty::ALL;
        self.retry_thwarted()
    }
}
