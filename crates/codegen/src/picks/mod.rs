//! A move is a series of small picks, each bound in a frame above the call stack. One walk through them serves every
//! [`Goal`], so checking, searching, listing and random play cannot disagree.

mod abilities;
mod candidates;
mod random;
mod walk;

use crate::expr::Env;
use crate::generator::Generator;
use crate::interface::ABSENT;
use crate::memory::{field, heap, list, part, top_frame};
use crate::rules::Listed;
use crate::wasm::{Val, switch_value, when};
use cardwright_ir::ids::{ActionId, MenuId};
use cardwright_ir::instr::{EVENT, FIXED_SLOTS, ME, SELF};
use cardwright_ir::program::{Action, MAX_PLAYERS};
use cardwright_ir::value::{NONE, Tag};

/// What following a move gives if it is legal so far, and if it is whole.
pub const AT_A_PICK: i64 = 1;
pub const COMPLETE: i64 = 2;

/// What a walk is for. It gives 0 if it does not get there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// To make the picks in `picked`.
    Follow,
    /// To find any way to complete the move.
    Any,
    /// To tell the engine of every way, until it says to stop.
    All,
    /// To complete it at random, adding to `picked`.
    Random,
}

/// The extent of the locals and the heap before a walk, and the base of the frame that asks.
#[derive(Clone, Copy)]
pub struct Mark {
    pub locals: Val,
    pub heap: Val,
    pub base: Val,
}

impl Mark {
    pub fn now() -> Mark {
        Mark { locals: list!(locals).count(), heap: heap().count(), base: part!(top_frame(), Frame.base).get() }
    }

    pub fn release(self) {
        list!(locals).len.set(self.locals);
        heap().len.set(self.heap);
    }
}

impl Generator<'_> {
    /// The player who is `me` in a seat's answer.
    fn actor(&self, decider: Val) -> Val {
        let acts_for = if self.facts.delegates { field!(regs.question.acts_for).get() } else { Val::ZERO };
        acts_for.select(acts_for, (decider & (MAX_PLAYERS - 1)).tagged(Tag::Player))
    }

    /// Binds the frame of an action that is being asked for, and gives its base. A choice has no frame of its own.
    fn bind_asked(&self, action: &Action, seat: Val, mark: Mark) -> (Val, Env) {
        if action.routine.is_none() {
            return (mark.base, Env::in_frame(mark.base));
        }
        (mark.locals, self.bind(action, self.asked_slots(seat), mark.locals))
    }

    /// `me`, `self` and `event` in a seat's answer.
    fn asked_slots(&self, seat: Val) -> [Val; FIXED_SLOTS] {
        [self.actor(seat), field!(regs.question.source).get(), field!(regs.question.event).get()]
    }

    /// What it gives holds until the first pick is made.
    fn bind(&self, action: &Action, slots: [Val; FIXED_SLOTS], base: Val) -> Env {
        let (locals, frame) = (list!(locals), Env::in_frame(base));
        locals.len.set(locals.count().max(base + self.frame_size(action)));
        let is_idle = |slot: &usize| action.picks.iter().all(|pick| pick.slot != *slot);
        (FIXED_SLOTS..action.bound_slots()).filter(is_idle).for_each(|slot| frame.slot_field(slot).set(0));
        [ME, SELF, EVENT].into_iter().zip(slots).fold(frame.clone(), |env, (slot, value)| {
            frame.slot_field(slot).set(value);
            env.with_slot(slot, value)
        })
    }

    fn frame_size(&self, action: &Action) -> usize {
        action.routine.map_or(0, |routine| self.program.routines[routine].slots)
    }

    /// Walks one of the actions that are being asked for.
    pub fn open(&self, id: Val, ids: impl IntoIterator<Item = ActionId>, goal: Goal, seat: Val, mark: Mark) -> Val {
        self.late_one_of(
            ("open", [goal as usize]),
            id,
            ids,
            [seat, mark.locals, mark.base],
            move |this, id, [seat, locals, base]| {
                let (base, env) =
                    this.bind_asked(&this.program.actions[id], seat, Mark { locals, base, heap: Val::ZERO });
                this.begin(id, goal, base, &env)
            },
        )
    }

    pub fn open_in(&self, menu: MenuId, id: Val, goal: Goal, seat: Val, mark: Mark) -> Val {
        self.open(id, self.program.menus[menu].actions.iter().copied(), goal, seat, mark)
    }

    /// Makes the picks in `picked`.
    pub fn follow(&self, menu: MenuId, seat: Val, action: Val, mark: Mark) -> Val {
        field!(scratch.followed).set(0);
        self.open_in(menu, action, Goal::Follow, seat, mark)
    }

    /// Visits the offered actions, less some of those that belong to cards which are not there.
    pub fn each_likely_action(&self, menu: MenuId, body: impl FnMut(Val, crate::wasm::Label)) {
        self.each_due_of(self.due(Listed::Actions(menu), NONE.into()), &self.program.menus[menu].actions, body);
    }

    /// The menu is known, or one of `menus`. With `but_last`, its last action does not count.
    pub fn has_move(&self, menu: Val, menus: impl IntoIterator<Item = MenuId>, seat: Val, but_last: bool) -> Val {
        let known = menu.known().and_then(|menu| self.program.menus.get(MenuId::from_value(menu)));
        let mut counted = known.into_iter().flat_map(|menu| menu.actions.iter().rev().skip(but_last.into()));
        if counted.any(|&action| self.program.actions[action].is_plain()) {
            return Val::ONE;
        }
        self.late_one_of(("has move", [usize::from(but_last)]), menu, menus, [seat], move |this, menu, [seat]| {
            let (mark, left_out) = (Mark::now(), this.program.menus[menu].actions.last().filter(|_| but_last));
            let has_any = this.finds(|found| {
                this.each_likely_action(menu, |action, end| {
                    let counts = left_out.map_or(Val::ONE, |&last| action.ne(last));
                    when(counts, || found(this.open_in(menu, action, Goal::Any, seat, mark), end));
                });
            });
            mark.release();
            has_any
        })
    }

    /// Adds the ways to begin a move to `next_picks`.
    pub fn first_picks(&self, menu: MenuId, seat: Val, mark: Mark) -> Val {
        list!(scratch.picked).len.set(0);
        field!(scratch.followed).set(0);
        self.each_likely_action(menu, |action, _| {
            let found = self.open_in(menu, action, Goal::Follow, seat, mark);
            when(found.eq(COMPLETE), || self.add_next_pick(action, ABSENT.into(), true));
            when(found.eq(AT_A_PICK), || _ = self.next_picks_from_position(action));
            heap().len.set(mark.heap);
        });
        Val::ZERO
    }

    pub fn next_picks_from_position(&self, action: Val) -> Val {
        self.at_position("next picks at", action, |this, at, action| this.next_picks(at, action))
    }

    /// Emits something for the pick that `position` is at.
    pub fn at_position(&self, name: &'static str, arg: Val, emit: fn(&Generator<'_>, walk::At, Val) -> Val) -> Val {
        self.shared((name, [usize::MAX; 4]), [arg], move |this, [arg]| {
            let with_picks =
                this.facts.movable.iter().copied().filter(|&id| !this.program.actions[id].picks.is_empty());
            this.late_one_of(
                (name, []),
                field!(scratch.position.action).get(),
                with_picks,
                [arg],
                move |this, id, [arg]| {
                    let levels = 0..this.program.actions[id].picks.len();
                    switch_value(field!(scratch.position.level).get(), levels, |level| emit(this, (id, level), arg))
                },
            )
        })
    }
}
