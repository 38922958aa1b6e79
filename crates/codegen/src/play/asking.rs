//! Stopping to ask a player.

use super::routines::Step;
use crate::expr::Env;
use crate::generator::Generator;
use crate::interface::{Hook, Query, exit};
use crate::memory::{copy_words, each_member, field, heap, len_of, list, make_list, member, slots_at};
use crate::wasm::{Val, Var, both, either, for_bits, leave, leave_if, when};
use cardwright_ir::ids::{ExprId, MenuId, RoutineId, ZoneId};
use cardwright_ir::instr::{EVENT, ME, Operand, Slot};
use cardwright_ir::program::Size;
use cardwright_ir::value::{EMPTY_LIST, NONE, Tag, Value};

fn pose(menu: Val, [source, event]: [Val; 2]) {
    field!(regs.question.menu).set(menu);
    field!(regs.question.source).set(source);
    field!(regs.question.event).set(event);
    field!(regs.question.sealed).set(0);
    field!(regs.question.acts_for).set(0);
}

impl Generator<'_> {
    /// Asks one seat. False, and nobody is asked, if it is out or if it has no move and may be passed over.
    pub(super) fn ask(&self, menu: MenuId, seat: Val, context: [Val; 2], may_skip: bool) -> Val {
        pose(menu.into(), context);
        let is_asked = both(self.out().bit(seat).is_zero(), || {
            if may_skip { self.has_move(menu.into(), [menu], seat, false) } else { Val::ONE }
        });
        field!(regs.waiting).set(is_asked << seat);
        is_asked
    }

    /// Hands the question that `me` has just been asked to another player.
    pub(super) fn delegate(&self, me: Val, by: Val) {
        let decider = self.expect(Tag::Player, by);
        when(decider.ne(me), || {
            field!(regs.waiting).set(Val::ONE << decider);
            field!(regs.question.acts_for).set(me.tagged(Tag::Player));
        });
    }

    pub(super) fn ask_all(&self, menu: MenuId, players: Operand, may_skip: bool, env: &Env) {
        let (seats, asked) = (self.scratch(|| self.seats_of(self.operand(players, env))), Var::new(0));
        for_bits(seats, |seat, _| asked.set(asked.get() | (self.ask(menu, seat, [NONE.into(); 2], may_skip) << seat)));
        field!(regs.waiting).set(asked.get());
        field!(regs.question.sealed).set(1);
        leave(exit::STOPPED);
    }

    /// The menu's last action is to pass. A player who could be holding a reaction is asked whether or not they
    /// are, or the question would give it away.
    pub(super) fn ask_reaction(&self, menu: MenuId, event: Slot, hidden_zones: &[ZoneId], env: &Env) {
        let me = env.slot(ME);
        let seat = self.expect(Tag::Player, me);
        when(self.ask(menu, seat, [NONE.into(), env.slot(event)], false), || {
            let held = hidden_zones.iter().fold(Val::ZERO, |held, &zone| held | self.count_in(self.zone_of(zone, me)));
            leave_if(either(held.ne(0), || self.has_move(menu.into(), [menu], seat, true)), exit::STOPPED);
            field!(regs.waiting).set(0);
        });
    }

    pub(super) fn choose(
        &self,
        menu: MenuId,
        by: Option<Operand>,
        look: bool,
        ask_if_hidden: Option<ExprId>,
        step: &Step<'_>,
    ) {
        let (pick, env) = (&self.program.actions[self.program.menus[menu].actions[0]].picks[0], step.env);
        let mark = heap().count();
        let pool = self.expression(pick.candidates, env);
        let (nothing, count) = match pick.size {
            Size::One { .. } => (pick.ty.blank(), Val::ONE),
            Size::Many { most, .. } => (EMPTY_LIST, self.operand(most, env)),
        };
        env.slot_field(pick.slot).set(nothing);
        let has_any = self.finds(|found| each_member(pool, |candidate, end| found(candidate.ne(NONE), end)));
        let holds_secret =
            || ask_if_hidden.map_or(Val::ZERO, |cards| self.query(Query::HoldsSecret, &[self.expression(cards, env)]));
        when(both(count.gt(0), || either(has_any, holds_secret)), || {
            let Some(by) = by else {
                self.hook(Hook::Execute(step.routine, step.position), &[pool, count]);
                return;
            };
            let seat = self.expect(Tag::Player, self.operand(by, env));
            if look {
                self.watch(Hook::Look, &[pool, seat]);
            }
            heap().len.set(mark);
            pose(menu.into(), [NONE.into(); 2]);
            field!(regs.waiting).set(Val::ONE << seat);
            leave(exit::STOPPED);
        });
    }

    /// Calls the ability whose routine and picks an action has kept as a list.
    pub(super) fn run_picked_ability(&self, picks: Val) {
        when(len_of(picks), || {
            self.shared(("picked ability", []), [picks], |this, [picks]| {
                let (routine, base, count) = (member(picks, 0).get(), list!(locals).count(), len_of(picks) - 1);
                copy_words(slots_at(base), member(picks, 1), count);
                this.enter(routine, base, count);
                this.note_ability(routine, make_list(picks.index() + 1, count));
                Val::ZERO
            });
            leave(exit::STOPPED);
        });
    }

    pub(super) fn note_ability(&self, routine: Val, slots: Val) {
        if !self.program.doubts.stretches.is_empty() {
            self.watch(Hook::AbilityBegins, &[routine, slots]);
        }
    }

    /// Runs a card's ability, or asks for its picks.
    pub(super) fn run_ability(&self, card: Val, slot: usize, env: &Env) {
        let args = [card, env.slot(ME), env.slot(EVENT)];
        let has_begun = self.late(("ability", [slot]), args, move |this, [card, me, event]| {
            let (program, ability) = (this.program, this.ability_of(card, slot, false));
            leave_if(ability.lt(0), 0);
            let (seat, menus) = (this.expect(Tag::Player, me), &program.abilities[slot]);
            let action = |menu: MenuId| &program.actions[program.menus[menu].actions[0]];
            let by_face = |name, fact: &dyn Fn(MenuId) -> Value| {
                this.lookup((name, slot), menus.len(), this.face_of(card.index()), |face| menus[face].map_or(-1, fact))
            };
            // An ability with no picks is not asked for. Most have no condition either, and need no code of their own.
            let routine = by_face("routines without picks", &|menu| {
                action(menu).routine.filter(|_| action(menu).picks.is_empty()).map_or(-1, RoutineId::value)
            });
            let menu = by_face("ability menus", &MenuId::value);
            pose(menu, [card, event]);
            leave_if(this.out().bit(seat), 0);
            let particular = menus.iter().flatten().copied().filter(|&menu| !action(menu).is_plain());
            when(this.is_plain(ability).is_zero(), || {
                leave_if(this.has_move(menu, particular, seat, false).is_zero(), 0);
            });
            let ask = || field!(regs.waiting).set(Val::ONE << seat);
            crate::wasm::branch(routine.lt(0), ask, || this.call(routine, &[me, card, event]));
            Val::ONE
        });
        leave_if(has_begun, exit::STOPPED);
    }
}
