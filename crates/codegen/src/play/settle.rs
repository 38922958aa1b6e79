//! The settle point, at which watchers are tested and queued triggers run.

use super::routines::Step;
use crate::expr::Env;
use crate::generator::Generator;
use crate::interface::{Hook, exit};
use crate::memory::{field, heap, instance_of, list, part, top_frame, variable};
use crate::wasm::{Val, branch, for_bits, for_range, leave, leave_if, scope, when};
use cardwright_ir::ids::ExprId;
use cardwright_ir::instr::SELF;
use cardwright_ir::program::{Storage, Watched, Watcher, var};
use cardwright_ir::value::{NONE, Tag};

/// With more watchers than this, each has a function of its own.
const MOST_INLINED: usize = 8;

impl<'p> Generator<'p> {
    /// Starts the next thing that is due, to come back here afterwards, until nothing is.
    pub(super) fn settle(&self) {
        let is_due = (field!(regs.dirty).get() & self.program.watched).ne(0) | self.must_drain();
        when(is_due, || leave_if(self.late(("settle", []), [], |this, []| this.test_watchers()), exit::STOPPED));
    }

    /// Whether a trigger is queued, garbage has piled up, or the active player is out.
    fn must_drain(&self) -> Val {
        let has_triggers = list!(queue).count().ne(0) & self.facts.has_triggers;
        has_triggers | heap().count().gt(field!(regs.collect_at).get()) | self.out().bit(variable(var::ACTIVE).get())
    }

    /// True if the stack has changed.
    fn test_watchers(&self) -> Val {
        let (watchers, has_state_rules) = (&self.program.watchers, self.facts.has_state_rules);
        when(field!(regs.acting.depth).get().ne(0) & has_state_rules, || {
            leave_if(self.hook(Hook::NextStateRule, &[]), 1)
        });
        let changed = field!(regs.dirty).get();
        for (number, watcher) in watchers.iter().enumerate() {
            scope(|| {
                when(changed & watcher.reads, || match watchers.len() {
                    ..=MOST_INLINED => self.test_watcher(number),
                    _ => {
                        let test = move |this: &Self, []: [Val; 0]| {
                            this.test_watcher(number);
                            Val::ZERO
                        };
                        leave_if(self.shared(("watcher", [number]), [], test), 1);
                    }
                });
            });
        }
        when(self.any_state_rule_is_due(), || {
            self.hook(Hook::BeginStateRules, &[]);
            leave(1);
        });
        field!(regs.dirty).set(0);
        crate::wasm::both(self.must_drain(), || self.hook(Hook::Drain, &[]))
    }

    fn any_state_rule_is_due(&self) -> Val {
        list!(moment.due).count().ne(0) & self.facts.has_state_rules
    }

    /// Returns 1 if it has started the watcher's routine. All state rules are judged before any acts.
    fn test_watcher(&self, number: usize) {
        let watcher = &self.program.watchers[number];
        if self.program.state_rules.contains(&number) {
            return match watcher.subjects {
                Watched::Cards(cards) => self.judge_cards(number, cards),
                _ => self.each_to_fire(watcher, |subject, me| self.add_firing(number, [subject, me, Val::ZERO])),
            };
        }
        let fire = |_: Val, me: Val| {
            Step::repeat(top_frame());
            self.call(watcher.routine.into(), &[me, NONE.into(), NONE.into()]);
            leave(1);
        };
        branch(self.any_state_rule_is_due(), || self.notice_lapse(watcher), || self.each_to_fire(watcher, fire));
    }

    fn holds_for(&self, watcher: &Watcher, env: &Env) -> Val {
        self.expression(watcher.condition, env)
    }

    /// For a watcher of the game or of the players, visits each subject and `me` for which it fires.
    fn each_to_fire(&self, watcher: &Watcher, fire: impl FnOnce(Val, Val)) {
        let active = variable(var::ACTIVE).get();
        let test = |subject: Val, me: Val| {
            self.if_it_becomes_true(watcher, subject, self.holds_for(watcher, &Env::about(me)), || fire(subject, me));
        };
        let Watched::Players = watcher.subjects else { return test(NONE.into(), active) };
        for_bits(self.seen_from(active.index(), self.still_in()), |offset, _| {
            let player = self.wrapped(active.index() + offset).tagged(Tag::Player);
            test(player, player);
        });
    }

    fn if_it_becomes_true(&self, watcher: &Watcher, subject: Val, holds: Val, fire: impl FnOnce()) {
        let Some(latch) = watcher.latch else { return when(holds, fire) };
        when(self.stored(latch, subject).ne(holds), || {
            self.store(self.program.properties[latch].storage, subject, holds);
            when(holds, fire);
        });
    }

    /// A phase that must wait for state rules still notices that its trigger has become false, since they may make it true.
    fn notice_lapse(&self, watcher: &Watcher) {
        let Some(latch) = watcher.latch else { return };
        let storage = self.program.properties[latch].storage;
        for_range(0, self.program.holders(storage).count(), |number, _| {
            let me =
                if let Storage::Player(_) = storage { number.tagged(Tag::Player) } else { variable(var::ACTIVE).get() };
            when(self.stored(latch, me), || self.store(storage, me, self.holds_for(watcher, &Env::about(me))));
        });
    }

    fn judge_cards(&self, number: usize, cards: ExprId) {
        let (watcher, active) = (&self.program.watchers[number], variable(var::ACTIVE).get());
        self.scratch(|| {
            self.each(self.stream(&self.program.exprs[cards], &Env::about(active)), |card, _| {
                let owner = self.controller(card.index());
                let me = owner.eq(NONE).select(active, owner);
                let holds = self.holds_for(watcher, &Env::about(me).with_slot(SELF, card));
                self.if_it_becomes_true(watcher, card, holds, || {
                    when(self.is_silenced(owner).is_zero(), || {
                        self.add_firing(number, [card, me, instance_of(card.index())])
                    });
                });
            });
        });
    }

    fn add_firing(&self, watcher: usize, [subject, me, instance]: [Val; 3]) {
        let firing = self.push(list!(moment.due));
        part!(firing, Firing.watcher).set(watcher);
        part!(firing, Firing.subject).set(subject);
        part!(firing, Firing.me).set(me);
        part!(firing, Firing.instance).set(instance);
    }
}
