//! Carrying out an answer.

use super::instructions::argument;
use super::renew_budgets;
use crate::expr::Env;
use crate::generator::Generator;
use crate::interface::{Fault, Hook, exit};
use crate::memory::{
    copy_words, field, heap, len_of, list, make_list, members_of, part, slots_at, top_frame, word_after,
};
use crate::picks::{COMPLETE, Mark};
use crate::state::Sealed;
use crate::wasm::{Field, Val, Var, both, leave, leave_if, when, while_true};
use cardwright_ir::ids::{ActionId, MenuId, RoutineId};
use cardwright_ir::program::{AbilityLink, Action};
use cardwright_ir::value::{EMPTY_LIST, Tag, Value};

impl Generator<'_> {
    /// Gives one of `exit`.
    pub(super) fn answer_at_random(&self, menu: Val, seat: Val) -> Val {
        self.late_one_of(
            ("answer at random", []),
            menu,
            self.facts.asked.iter().copied(),
            [seat],
            |this, menu, [seat]| {
                renew_budgets();
                field!(scratch.is_answering).set(1);
                let mark = Mark::now();
                this.accept(menu, seat, this.draw_move(menu, seat, mark), mark)
            },
        )
    }

    /// Makes the move in `picked` if it is legal, and plays on. Gives one of `exit`.
    pub fn answer(&self, seat: Val, action: Val) -> Val {
        field!(scratch.is_answering).set(1);
        let outcome = self.for_the_question("answer", [seat, action], |this, menu, [seat, action]| {
            let mark = Mark::now();
            when(this.follow(menu, seat, action, mark).ne(COMPLETE), || {
                mark.release();
                leave(exit::ILLEGAL);
            });
            this.accept(menu, seat, action, mark)
        });
        leave_if(outcome.gt(exit::STOPPED), outcome);
        self.run()
    }

    /// Calls a function of the menu that is being asked for.
    pub fn for_the_question<const N: usize>(
        &self,
        name: &'static str,
        args: [Val; N],
        body: fn(&Generator<'_>, MenuId, [Val; N]) -> Val,
    ) -> Val {
        self.late_one_of((name, []), field!(regs.question.menu).get(), self.facts.asked.iter().copied(), args, body)
    }

    /// Takes a legal answer, whose frame is bound, and runs its routine as far as that can go by itself.
    fn accept(&self, menu: MenuId, seat: Val, action: Val, mark: Mark) -> Val {
        let waiting = field!(regs.waiting).get() & !(Val::ONE << seat);
        field!(regs.decisions).add(1);
        field!(regs.waiting).set(waiting);
        self.watch(Hook::Accepted, &[seat, action]);
        when(list!(moment.thwarted).count().ne(0) & self.facts.has_state_rules, || {
            _ = self.hook(Hook::RetryThwarted, &[])
        });
        when(field!(scratch.is_planning).get() & self.facts.plans, || {
            [seat, action, mark.locals, mark.heap]
                .into_iter()
                .enumerate()
                .for_each(|(at, value)| argument(at).set(value));
            leave(exit::PLAN);
        });
        when(field!(regs.question.sealed).get() & self.facts.sealed.contains(&menu), || {
            mark.release();
            self.shared(("seal", []), [seat, action], Generator::seal);
            when(waiting.is_zero(), || _ = self.shared(("unseal", [menu]), [], move |this, []| this.unseal(menu)));
            field!(scratch.is_answering).set(0);
            leave(exit::STOPPED);
        });
        let carry_out = |this: &Generator<'_>, id: ActionId, seat: Val, mark: Mark| {
            this.commit(id, seat, mark, Val::ONE);
            field!(scratch.is_answering).set(0);
            this.program.actions[id].routine.map_or(exit::STOPPED.into(), |routine| this.run_own_routine(routine))
        };
        match self.program.menus[menu].actions[..] {
            [only] => carry_out(self, only, seat, mark),
            ref actions => {
                let args = [seat, mark.locals, mark.heap, mark.base];
                self.late_one_of(
                    ("carry out move", []),
                    action,
                    actions.iter().copied(),
                    args,
                    move |this, id, [seat, locals, heap, base]| carry_out(this, id, seat, Mark { locals, heap, base }),
                )
            }
        }
    }

    /// Keeps the move in `picked` among the secret answers, which are in the order of their seats.
    fn seal(&self, [seat, action]: [Val; 2]) -> Val {
        let (sealed, picked) = (list!(sealed), list!(scratch.picked));
        let (start, position) = (self.reserve(picked.count()), Var::new(sealed.count()));
        copy_words(heap().at(start), picked.first, picked.count());
        sealed.len.add(1);
        let words = |position: Val| Field { size: 8, ..sealed.at(position) };
        let follows_later =
            || both(position.get().ne(0), || part!(sealed.at(position.get() - 1), Sealed.seat).get().gt(seat));
        while_true(follows_later, |_| {
            copy_words(words(position.get()), words(position.get() - 1), (size_of::<Sealed>() / 8).into());
            position.add(-1);
        });
        let answer = sealed.at(position.get());
        part!(answer, Sealed.seat).set(seat);
        part!(answer, Sealed.action).set(action);
        part!(answer, Sealed.picks).set(make_list(start, picked.count()));
        Val::ZERO
    }

    /// All are bound against the unchanged state, last first, so that the lowest seat's runs first.
    fn unseal(&self, menu: MenuId) -> Val {
        let (sealed, picked) = (list!(sealed), list!(scratch.picked));
        let (lines, base) = (self.watch(Hook::ReverseLog, &[u32::MAX.into()]), part!(top_frame(), Frame.base).get());
        while_true(
            || sealed.count(),
            |_| {
                sealed.len.add(-1);
                let answer = sealed.at(sealed.count());
                let [seat, action, picks] =
                    [part!(answer, Sealed.seat), part!(answer, Sealed.action), part!(answer, Sealed.picks)]
                        .map(Field::get);
                picked.len.set(len_of(picks));
                copy_words(picked.first, members_of(picks), len_of(picks));
                let mark = Mark { base, ..Mark::now() };
                when(self.follow(menu, seat, action, mark).is_zero(), || self.fail(Fault::Stuck, [seat, Val::ZERO]));
                self.commit_one_of(&self.program.menus[menu].actions, action, seat, mark);
            },
        );
        self.watch(Hook::ReverseLog, &[lines])
    }

    /// For a move that is one of several.
    pub fn commit_one_of(&self, actions: &[ActionId], action: Val, seat: Val, mark: Mark) {
        if let &[only] = actions {
            return self.commit(only, seat, mark, Val::ZERO);
        }
        let args = [seat, mark.locals, mark.heap, mark.base];
        self.late_one_of(
            ("commit", []),
            action,
            actions.iter().copied(),
            args,
            |this, id, [seat, locals, heap, base]| {
                this.commit(id, seat, Mark { locals, heap, base }, Val::ZERO);
                Val::ZERO
            },
        );
    }

    /// Turns the bound picks into a call, or for a choice into a value in the frame that asked.
    fn commit(&self, id: ActionId, seat: Val, mark: Mark, is_alone: Val) {
        let action = &self.program.actions[id];
        let by_ability = action.ability.is_some() && self.facts.has_ability_texts_that_may_fail;
        let is_told = self.needs_text(by_ability || action.log_may_fail(self.program));
        let Some(routine) = action.routine else {
            let (chosen, env) = (field!(scratch.position.chosen).get(), Env::in_frame(mark.base));
            when(chosen.is(Tag::List).is_zero(), || mark.release());
            action.picks.iter().for_each(|pick| env.slot_field(pick.slot).set(chosen));
            action.answer.into_iter().for_each(|(slot, answer)| env.slot_field(slot).set(answer));
            return when(is_told | self.is_watched, || _ = self.hook(Hook::ChoiceMade(id), &[seat]));
        };
        let weighs = self.is_watched && action.picks.first().is_some_and(|pick| pick.evidence.is_some());
        when(is_told | weighs, || _ = self.hook(Hook::MoveBegins(id), &[seat, mark.locals, is_alone]));
        if self.facts.delegates {
            field!(regs.question.acts_for).set(0);
        }
        let ability = action.ability.map(|link| (link.picks, self.keep_ability(action, link, mark)));
        if ability.is_none() && !action.picks_sets() {
            heap().len.set(mark.heap);
        }
        // What other actions left in the frame may name lists that are gone.
        self.enter(routine.into(), mark.locals, action.bound_slots().into());
        ability.into_iter().for_each(|(slot, picks)| Env::in_frame(mark.locals).slot_field(slot).set(picks));
        if self.program.doubts.secret_picks.iter().any(|picks| !picks.is_empty()) {
            self.watch(Hook::MoveBound(id), &[seat]);
        }
    }

    /// A list of the routine and the first slots of the ability that a move uses, or an empty one.
    fn keep_ability(&self, action: &Action, link: AbilityLink, mark: Mark) -> Val {
        let (actions, last) = (&self.program.actions, field!(scratch.position.action).get());
        let fact = |name, of: fn(&Action) -> Value| self.lookup_by_id((name, 0), actions, last, |id| of(&actions[id]));
        when(fact("picks sets", |it| it.picks_sets().into()).is_zero() & !action.picks_sets(), || {
            heap().len.set(mark.heap)
        });
        let (base, kept) = (field!(scratch.position.base).get(), Var::new(EMPTY_LIST));
        when(base.ne(mark.locals), || {
            fn number(routine: Option<RoutineId>) -> Value {
                routine.unwrap_or_default().value()
            }
            let routine = match link.waits {
                true => fact("rechecked routines", |it| number(it.rechecked.or(it.routine))),
                false => fact("routines", |it| number(it.routine)),
            };
            let count = fact("bound slots", |it| it.bound_slots() as Value);
            let start = self.reserve(count + 1);
            heap().at(start).set(routine);
            copy_words(word_after(heap().at(start), 1), slots_at(base), count);
            kept.set(make_list(start, count + 1));
        });
        kept.get()
    }
}
