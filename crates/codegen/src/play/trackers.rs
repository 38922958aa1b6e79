//! The one path by which trackers change.

use crate::generator::Generator;
use crate::interface::Hook;
use crate::memory::{field, list, member, top_slot, variable};
use crate::rules::HAPPENS;
use crate::wasm::{Val, choose, for_range, leave_if, when};
use cardwright_ir::expr::{Arithmetic, Type};
use cardwright_ir::ids::{EventId, PropertyId};
use cardwright_ir::instr::{EVENT_PLAYER, ME};
use cardwright_ir::program::{Storage, dirty};
use cardwright_ir::value::{NONE, Tag, Value};

/// The place of `amount` in a "tracker_change", which goes on: who, amount, old.
const AMOUNT: usize = EVENT_PLAYER + 2;

/// A tracker's old and new values. `reason` is that of an addition, which may be none, or 0 for a value that is set.
#[derive(Clone, Copy)]
struct Change {
    subject: Val,
    old: Val,
    new: Val,
    reason: Val,
}

impl Generator<'_> {
    /// A silent change is bookkeeping: no rule or log hears of it.
    pub(super) fn set_tracker(&self, id: PropertyId, subject: Val, new: Val, silent: bool) {
        if silent {
            return self.store_tracker(id, subject, new);
        }
        self.change_tracker(id, Change { subject, old: self.stored(id, subject), new, reason: Val::ZERO });
    }

    pub(super) fn add_to_tracker(&self, id: PropertyId, subject: Val, amount: Val, reason: Value) {
        let old = self.stored(id, subject);
        let new = self.arithmetic(Arithmetic::Add, old, amount);
        self.change_tracker(id, Change { subject, old, new, reason: reason.into() });
    }

    fn store_tracker(&self, id: PropertyId, subject: Val, value: Val) {
        let storage = self.program.properties[id].storage;
        self.store(storage, subject, value);
        if matches!(storage, Storage::Card(offset @ 1..) if !self.program.fleeting_card_vars.contains(&offset)) {
            self.watch(Hook::NoteMark(id), &[subject]);
        }
        self.touch(dirty::property(id));
    }

    fn change_tracker(&self, id: PropertyId, change: Change) {
        let Some(event) = self.program.properties[id].event else { return self.write_tracker(id, change, NONE.into()) };
        let args = [change.subject, change.old, change.new, change.reason];
        self.late(("change", [id]), args, move |this, [subject, old, new, reason]| {
            this.change_with_event(id, event, Change { subject, old, new, reason })
        });
        self.wrap_up();
    }

    fn change_with_event(&self, id: PropertyId, event: EventId, mut change: Change) -> Val {
        let (property, Change { subject, old, new, reason }) = (&self.program.properties[id], change);
        let is_number = property.ty == Type::Integer;
        leave_if(new.eq(old), 0);
        let of_card = choose(subject.is(Tag::Card), || self.controller(subject.index()), || NONE.into());
        let player = subject.is(Tag::Player).select(subject, of_card);
        let player = player.eq(NONE).select(top_slot(ME).get(), player);
        let who = if let Storage::Team(_) = property.storage { self.team(subject).tagged(Tag::Team) } else { subject };
        let details = self.new_list(&[Val::ZERO, player, who, if is_number { new - old } else { Val::ZERO }, old]);
        leave_if(self.replace(event, details, if is_number { reason } else { new }).ne(HAPPENS), 0);
        if is_number {
            change.new = self.arithmetic(Arithmetic::Add, old, member(details, AMOUNT).get());
        }
        self.write_tracker(id, change, details);
        Val::ZERO
    }

    /// Carries out a change that was put off. `particulars` is the new value, or for a number its reason.
    pub(super) fn conclude_change(&self, id: PropertyId, details: Val, particulars: Val) {
        let subject = member(details, AMOUNT - 1).get();
        let old = self.stored(id, subject);
        let (new, reason) = match self.program.properties[id].ty {
            Type::Integer => (self.arithmetic(Arithmetic::Add, old, member(details, AMOUNT).get()), particulars),
            _ => (particulars, Val::ZERO),
        };
        self.write_tracker(id, Change { subject, old, new, reason }, details);
    }

    fn write_tracker(&self, id: PropertyId, Change { subject, old, new, reason }: Change, details: Val) {
        let property = &self.program.properties[id];
        let is_number = property.ty == Type::Integer;
        let new = if is_number { new.max(property.min).min(property.max) } else { new };
        // Where nobody could tell, writing the same value again costs less than a branch.
        let is_heeded = self.is_watched
            || property.event.is_some()
            || self.program.watched & dirty::property(id) != 0
            || matches!(property.storage, Storage::Card(_));
        when(if is_heeded { new.ne(old) } else { Val::ONE }, || {
            self.store_tracker(id, subject, new);
            when(self.keeps_log() & property.logged, || {
                _ = self.hook(Hook::LogTracker(id), &[subject, old, new, reason])
            });
            if let Some(event) = property.event {
                member(details, AMOUNT).set(if is_number { new - old } else { Val::ZERO });
                self.queue_triggers(event, details);
            }
        });
    }

    pub(super) fn reset_tracker(&self, id: PropertyId, value: Value) {
        match self.program.properties[id].storage {
            Storage::Card(offset) => {
                let (written, first_values) = (field!(regs.written_card_vars), &self.program.initial_card_vars);
                let (is_first, bit) = (value == first_values[offset], 1u64 << (offset % 64));
                // Most turns use no card's limit, and a game has many cards.
                when((written.get() & bit) | !is_first, || {
                    for_range(0, list!(cards).count(), |card, _| self.card_variable(card, offset).set(value));
                });
                let is_clean = is_first && first_values.len() <= 64 && offset > 0;
                written.set(if is_clean { written.get() & !bit } else { written.get() | bit });
            }
            storage @ (Storage::Game(offset)
            | Storage::Player(offset)
            | Storage::Team(offset)
            | Storage::Cell(offset)) => match self.program.holders(storage).count() {
                few @ ..=8 => (0..few).for_each(|holder| variable(offset + holder).set(value)),
                many => for_range(0, many, |holder, _| variable(offset).at(holder).set(value)),
            },
            Storage::Field(_) => {}
        }
        self.touch(dirty::property(id));
    }
}
