//! Rules that change or cancel an event before it happens.

use super::holders::Holder;
use crate::expr::Env;
use crate::generator::Generator;
use crate::interface::{Hook, Query};
use crate::memory::{copy_words, each_member, len_of, list, make_list, member, top_slot};
use crate::wasm::{Val, Var, both, either, leave, leave_if, repeat, switch, when};
use cardwright_ir::ids::{EventId, RuleId};
use cardwright_ir::instr::{APPLIED, EVENT, EVENT_CANCELLED, ME, SELF, Slot};
use cardwright_ir::value::{EMPTY_LIST, NONE};

/// What comes of an event.
pub const HAPPENS: i64 = 0;
const CANCELLED: i64 = 1;
/// A player must first put its replacements in order, in a call that then concludes it.
pub const PUT_OFF: i64 = 2;

/// What is done with a rule: it applies for every holder, or for the first that has not had its turn, or it is only asked
/// whether there is such a one.
const FOR_ALL: i64 = 0;
const FOR_ONE: i64 = 1;
const ASK: i64 = 2;

fn is_cancelled(details: Val) -> Val {
    member(details, EVENT_CANCELLED).get().ne(0)
}

impl Generator<'_> {
    /// Lets each replacement alter an event once, until one cancels it. `particulars` is whatever else is needed to
    /// conclude the event later.
    pub fn replace(&self, id: EventId, details: Val, particulars: Val) -> Val {
        let event = &self.program.events[id];
        if event.replacements.is_empty() {
            return HAPPENS.into();
        }
        self.late(("replace", [id]), [details, particulars], move |this, [details, particulars]| {
            let event = &this.program.events[id];
            let Some(routine) = event.ordering else {
                for &rule in &event.replacements {
                    leave_if(is_cancelled(details), CANCELLED);
                    this.try_replacement(id, rule, details, FOR_ALL);
                }
                return is_cancelled(details);
            };
            list!(scratch.applied).len.set(0);
            when(len_of(this.apply_until_rivals(id, details)), || {
                let slots =
                    this.new_list(&[top_slot(ME).get(), NONE.into(), details, this.applied_so_far(), particulars]);
                this.hook(Hook::Defer, &[routine.into(), slots]);
                leave(PUT_OFF);
            });
            is_cancelled(details)
        })
    }

    fn applied_so_far(&self) -> Val {
        let applied = list!(scratch.applied);
        let start = self.reserve(applied.count());
        copy_words(crate::memory::heap().at(start), applied.first, applied.count());
        make_list(start, applied.count())
    }

    /// Applies replacements for as long as only one rule could be next. Gives the labels of those that then compete.
    fn apply_until_rivals(&self, id: EventId, details: Val) -> Val {
        let rules = &self.program.events[id].replacements;
        self.note_allocation();
        self.shared(("rivals", [id]), [details], move |this, [details]| {
            repeat(|again| {
                leave_if(is_cancelled(details), EMPTY_LIST);
                let only = Var::new(0);
                let rivals = this.collect(rules.len().into(), |add| {
                    for (position, &rule) in rules.iter().enumerate() {
                        when(this.try_replacement(id, rule, details, ASK), || {
                            only.set(position);
                            add(this.program.rules[rule].label.into());
                        });
                    }
                });
                leave_if(len_of(rivals).ne(1), rivals);
                this.spend(list!(scratch.applied).count() + 1);
                switch(only.get(), 0..rules.len(), |position| {
                    _ = this.try_replacement(id, rules[position], details, FOR_ONE)
                });
                again.jump();
            });
            Val::ZERO
        })
    }

    /// Whether any holder's turn came.
    fn try_replacement(&self, event: EventId, id: RuleId, details: Val, how: i64) -> Val {
        self.late(("replacement", [event.index(), id.index()]), [details, how.into()], move |this, [details, how]| {
            let (rule, is_ordered) = (&this.program.rules[id], this.program.events[event].ordering.is_some());
            let (how, is_found, applied) =
                (if is_ordered { how } else { FOR_ALL.into() }, Var::new(0), list!(scratch.applied));
            this.each_holder(id, details, |holder, end| {
                // Each holder's use of a rule is one number.
                let this_use = holder.stamp | (id.index() << 32);
                let was_used = both(how.ne(FOR_ALL), || {
                    this.finds(|found| applied.each(|earlier, end| found(earlier.get().eq(this_use), end)))
                });
                let is_own_doing = || match this.has_effect(id) {
                    true => this.query(Query::IsOwnEvent(event, id), &[holder.env.slot(SELF)]),
                    false => Val::ZERO,
                };
                when(either(was_used, is_own_doing).is_zero(), || {
                    is_found.set(1);
                    end.jump_if(how.eq(ASK));
                    when(how.eq(FOR_ONE), || this.push(applied).set(this_use));
                    this.apply_replacement(id, holder, details);
                    end.jump_if(how.eq(FOR_ONE) | rule.changes.is_empty());
                });
            });
            is_found.get()
        })
    }

    /// A routine that only returns has nothing to do.
    fn has_effect(&self, rule: RuleId) -> bool {
        self.program.routines[self.program.rules[rule].routine].code.len() > 1
    }

    fn apply_replacement(&self, id: RuleId, holder: &Holder, details: Val) {
        let rule = &self.program.rules[id];
        let changed = Vec::from_iter(rule.changes.iter().map(|&(_, value)| self.expression(value, &holder.env)));
        rule.changes.iter().zip(changed).for_each(|(&(position, _), value)| member(details, position).set(value));
        member(details, EVENT_CANCELLED).set(rule.changes.is_empty());
        if self.has_effect(id) {
            self.hook(Hook::Defer, &[rule.routine.into(), self.captured_slots(holder)]);
        }
        self.use_up(holder);
    }

    /// See `Instr::Compete`.
    pub fn compete(&self, event: EventId, chosen: Slot, rivals: Slot, env: &Env) {
        let (details, label, applied) = (env.slot(EVENT), env.slot(chosen), list!(scratch.applied));
        applied.len.set(0);
        each_member(env.slot(APPLIED), |earlier, _| self.push(applied).set(earlier));
        crate::wasm::block(|done| {
            done.jump_if(label.eq(NONE));
            for &rule in &self.program.events[event].replacements {
                when(label.eq(self.program.rules[rule].label), || {
                    self.try_replacement(event, rule, details, FOR_ONE);
                    done.jump();
                });
            }
        });
        env.slot_field(rivals).set(self.apply_until_rivals(event, details));
        env.slot_field(APPLIED).set(self.applied_so_far());
    }
}
