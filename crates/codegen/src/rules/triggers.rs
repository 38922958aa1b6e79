//! Rules that respond to an event once it has happened.

use super::Listed;
use crate::generator::Generator;
use crate::memory::{copy_words, field, heap, len_of, list, make_list, member, members_of, part, tick};
use crate::wasm::{Val, when};
use cardwright_ir::ids::{EventId, PropertyId, RuleId};
use cardwright_ir::instr::{ME, MOVED_CARD, SELF};
use cardwright_ir::program::{Source, dirty};
use cardwright_ir::value::{NONE, Tag, Value};

impl Generator<'_> {
    pub fn queue_triggers(&self, id: EventId, details: Val) {
        let event = &self.program.events[id];
        if event.history.is_none() && event.triggers.is_empty() {
            return;
        }
        self.late(("triggers", [id]), [details], move |this, [details]| {
            let event = &this.program.events[id];
            event.history.into_iter().for_each(|history| this.add_to_history(history, details));
            let moving =
                if this.program.move_event == Some(id) { member(details, MOVED_CARD).get() } else { NONE.into() };
            let (due, rules) = (this.due(Listed::Triggers(id), moving), this.program.rules.len());
            if due.is_indexed() {
                list!(moment.witnesses).each(|witness, _| {
                    let rule = part!(witness, Witness.rule).get();
                    let place = |rule| {
                        event.triggers.binary_search(&RuleId::new(rule)).map_or(-1, |position| position as Value)
                    };
                    let position = this.lookup(
                        ("trigger positions", id),
                        rules + 1,
                        rule.is_below(rules).select(rule, rules),
                        place,
                    );
                    when(position.ge(0), || due.add(position));
                });
            }
            field!(scratch.trigger_stamp).set(0);
            this.each_due_of(due, &event.triggers, |rule, _| {
                let rules = event.triggers.iter().copied();
                this.late_one_of(("trigger", []), rule, rules, [details], |this, rule, [details]| {
                    this.queue_trigger(rule, details)
                });
            });
            Val::ZERO
        });
    }

    fn add_to_history(&self, history: PropertyId, details: Val) {
        let variable = self.address(self.program.properties[history].storage, NONE.into());
        let (earlier, len) = (variable.get(), len_of(variable.get()));
        self.spend(len + 1);
        let start = self.reserve(len + 1);
        copy_words(heap().at(start), members_of(earlier), len);
        heap().at(start + len).set(details);
        variable.set(make_list(start, len + 1));
        self.touch(dirty::property(history));
    }

    fn queue_trigger(&self, id: RuleId, details: Val) -> Val {
        let rule = &self.program.rules[id];
        self.each_holder(id, details, |holder, _| {
            when((holder.env.slot(SELF).is(Tag::Card) & self.is_silenced(holder.env.slot(ME))).is_zero(), || {
                self.use_up(holder);
                let now = field!(scratch.trigger_stamp);
                let stamp = match rule.source {
                    Source::Attached => holder.stamp,
                    _ => {
                        when(now.get().is_zero(), || now.set(tick()));
                        now.get()
                    }
                };
                let slots = self.captured_slots(holder);
                field!(regs.queue_ordered_for).set(0);
                let call = self.push(list!(queue));
                part!(call, StoredCall.routine).set(rule.routine);
                part!(call, StoredCall.slots).set(slots);
                part!(call, StoredCall.stamp).set(stamp);
            });
        });
        Val::ZERO
    }
}
