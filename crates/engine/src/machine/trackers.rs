//! The one path by which trackers change.

use super::Machine;
use crate::eval::arithmetic;
use crate::failure::Fallible;
use crate::instr::{EVENT_PLAYER, ME};
use crate::ir::{Arithmetic, PropertyId, Type};
use crate::program::{Storage, dirty};
use crate::replacements::Fate;
use crate::value::{NONE, Tag, Value, index};

/// The place of `amount` in a "tracker_change", which goes on: who, amount, old.
const AMOUNT: usize = EVENT_PLAYER + 2;

impl Machine<'_> {
    /// A silent change is bookkeeping: no rule or log hears of it.
    #[inline(always)]
    pub(super) fn set_tracker(&mut self, id: PropertyId, subject: Value, value: Value, silent: bool) -> Fallible<()> {
        let property = &self.program.properties[id];
        let variable = self.variable(property.storage, subject)?;
        if silent {
            *variable = value;
            self.note_mark(id, subject);
            self.core.regs.dirty |= dirty::property(id);
            return Ok(());
        }
        let old = *variable;
        self.change_tracker(id, subject, old, value, None)
    }

    #[inline]
    pub(super) fn add_to_tracker(
        &mut self,
        id: PropertyId,
        subject: Value,
        amount: Value,
        reason: Value,
    ) -> Fallible<()> {
        let property = &self.program.properties[id];
        if let (Storage::Player(offset), None, None) = (property.storage, property.event, &self.world.log) {
            let address = offset + self.seat(subject)?;
            let old = self.core.vars[address];
            let new = arithmetic(Arithmetic::Add, old, amount)?.max(property.min).min(property.max);
            self.core.vars[address] = new;
            self.core.regs.dirty |= if new == old { 0 } else { dirty::property(id) };
            return Ok(());
        }
        let old = self.stored(property.storage, subject)?;
        self.change_tracker(id, subject, old, arithmetic(Arithmetic::Add, old, amount)?, Some(reason))
    }

    /// `added_for` is the reason of an addition, which may be none. A value that is set has no reason.
    fn change_tracker(
        &mut self,
        id: PropertyId,
        subject: Value,
        old: Value,
        mut new: Value,
        added_for: Option<Value>,
    ) -> Fallible<()> {
        let property = &self.program.properties[id];
        let is_number = property.ty == Type::Integer;
        let mut details = NONE;
        if let Some(event) = property.event.filter(|_| new != old) {
            let player = match subject {
                _ if Tag::Player.is(subject) => subject,
                _ if Tag::Card.is(subject) => self.controller(index(subject))?,
                _ => NONE,
            };
            let player = if player == NONE { self.local(ME) } else { player };
            let who = if let Storage::Team(_) = property.storage { Tag::Team.of(self.team(subject)?) } else { subject };
            details = self.core.new_list([0, player, who, if is_number { new - old } else { 0 }, old]);
            let particulars = if is_number { added_for.unwrap_or(0) } else { new };
            if self.eval.replace(event, details, particulars, &mut self.deferred)? != Fate::Happens {
                return self.wrap_up();
            }
            if is_number {
                new = arithmetic(Arithmetic::Add, old, self.core.members(details)[AMOUNT])?;
            }
        }
        self.write_tracker(id, subject, [old, new], added_for, details)
    }

    /// Carries out a change that was put off. `particulars` is the new value, or for a number its reason, 0 being none at all.
    pub(super) fn conclude_change(&mut self, id: PropertyId, details: Value, particulars: Value) -> Fallible<()> {
        let (property, parts) = (&self.program.properties[id], self.core.members(details));
        let (subject, amount) = (parts[AMOUNT - 1], parts[AMOUNT]);
        let old = self.stored(property.storage, subject)?;
        if property.ty != Type::Integer {
            return self.write_tracker(id, subject, [old, particulars], None, details);
        }
        let new = arithmetic(Arithmetic::Add, old, amount)?;
        self.write_tracker(id, subject, [old, new], (particulars != 0).then_some(particulars), details)
    }

    #[inline]
    fn write_tracker(
        &mut self,
        id: PropertyId,
        subject: Value,
        [old, mut new]: [Value; 2],
        added_for: Option<Value>,
        details: Value,
    ) -> Fallible<()> {
        let property = &self.program.properties[id];
        let is_number = property.ty == Type::Integer;
        if is_number {
            new = new.clamp(property.min, property.max);
        }
        if new != old {
            *self.variable(property.storage, subject)? = new;
            self.note_mark(id, subject);
            self.core.regs.dirty |= dirty::property(id);
            if property.logged && self.world.log.is_some() {
                self.log_tracker(
                    self.readers(id, subject),
                    property,
                    subject,
                    added_for.map(|reason| (new - old, reason)),
                    new,
                )?;
            }
            if let Some(event) = property.event {
                self.core.heap[index(details) + AMOUNT] = if is_number { new - old } else { 0 };
                self.queue_triggers(event, details)?;
            }
        }
        if details == NONE { Ok(()) } else { self.wrap_up() }
    }

    /// Those who do not know a card as its tracker changes cannot tell which card has the new value.
    #[inline(always)]
    fn note_mark(&mut self, id: PropertyId, subject: Value) {
        if let Some(knowledge) = &mut self.knowledge
            && let Storage::Card(offset @ 1..) = self.eval.program.properties[id].storage
            && !self.eval.program.fleeting_card_vars.contains(&offset)
        {
            knowledge.guesses.cards[index(subject)].marked_unseen_by |= !knowledge.known[index(subject)];
        }
    }
    /// Takes a card that has changed zone out of the trackers that go stale.
    pub(super) fn forget_references(&mut self, card: Value) -> Fallible<()> {
        for &id in &self.program.stale_trackers {
            let storage = self.program.properties[id].storage;
            let mut cards = smallvec::SmallVec::<[Value; 16]>::new();
            if let Storage::Card(offset) = storage {
                cards.extend(self.core.referring(self.program, offset).map(|card| Tag::Card.of(card)));
            }
            for holder in self.program.holders(storage).chain(cards) {
                let held = self.stored(storage, holder)?;
                let rest = match held {
                    _ if held == card => NONE,
                    _ if Tag::List.is(held) && self.core.members(held).contains(&card) => {
                        let others: smallvec::SmallVec<[Value; 8]> =
                            self.core.members(held).iter().copied().filter(|&other| other != card).collect();
                        self.core.new_list(others)
                    }
                    _ => continue,
                };
                self.set_tracker(id, holder, rest, true)?;
            }
        }
        Ok(())
    }

    pub(super) fn reset_tracker(&mut self, id: PropertyId, value: Value) -> Fallible<()> {
        let storage = self.program.properties[id].storage;
        if let Storage::Card(offset) = storage {
            let (stride, vars) = (self.program.initial_card_vars.len(), &mut self.eval.core.card_vars[..]);
            // Most turns use no card's limit, and a game has many cards.
            if self.eval.core.regs.written_card_vars >> (offset % 64) & 1 != 0
                || value != self.eval.program.initial_card_vars[offset]
            {
                vars.chunks_exact_mut(stride).for_each(|vars| vars[offset] = value);
            }
            let is_initial = value == self.eval.program.initial_card_vars[offset] && stride <= 64 && offset > 0;
            let written = &mut self.eval.core.regs.written_card_vars;
            *written = *written & !(1 << (offset % 64)) | u64::from(!is_initial) << (offset % 64);
        }
        for holder in self.program.holders(storage) {
            *self.variable(storage, holder)? = value;
        }
        self.core.regs.dirty |= dirty::property(id);
        Ok(())
    }
}
