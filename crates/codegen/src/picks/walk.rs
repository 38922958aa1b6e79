//! The steps of a walk: beginning an action, arriving at a pick, and making it.

use super::{AT_A_PICK, COMPLETE, Goal};
use crate::expr::Env;
use crate::generator::Generator;
use crate::interface::{Fault, Query};
use crate::memory::{field, heap, len_of, list, members_of, part};
use crate::state::MAX_CANDIDATES;
use crate::wasm::{Val, Var, both, choose, either, for_range, leave, leave_if, when};
use cardwright_ir::expr::Type;
use cardwright_ir::ids::ActionId;
use cardwright_ir::program::{Pick, Size};
use cardwright_ir::value::{DONE, EMPTY_LIST, NONE, Tag, Value};

/// The most values in all the sets that an action picks. The search for a move takes a level of the stack for each.
const MAX_PICKED: usize = 256;

/// An action, and the position of one of its picks.
pub type At = (ActionId, usize);

/// As a `Position`, in the function's own values.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub base: Val,
    pub pool: Val,
    pub chosen: Val,
    pub combinations: Val,
    pub least: Val,
    pub most: Val,
    /// In a search, a set's members are taken in the pool's order, from here on.
    pub floor: Val,
}

impl Cursor {
    pub fn for_one(base: Val, pool: Val) -> Cursor {
        let (empty, one) = (EMPTY_LIST.into(), Val::ONE);
        Cursor { base, pool, chosen: empty, combinations: empty, least: one, most: one, floor: Val::ZERO }
    }

    fn values(self) -> [Val; 7] {
        [self.base, self.pool, self.chosen, self.combinations, self.least, self.most, self.floor]
    }

    fn of([base, pool, chosen, combinations, least, most, floor]: [Val; 7]) -> Cursor {
        Cursor { base, pool, chosen, combinations, least, most, floor }
    }

    fn fields() -> [crate::wasm::Field; 6] {
        let position = field!(scratch.position);
        [
            part!(position, Position.base),
            part!(position, Position.pool),
            part!(position, Position.chosen),
            part!(position, Position.combinations),
            part!(position, Position.least),
            part!(position, Position.most),
        ]
    }

    pub fn save(self) {
        Cursor::fields().into_iter().zip(self.values()).for_each(|(field, value)| field.set(value));
    }

    pub fn load() -> Cursor {
        let [base, pool, chosen, combinations, least, most] = Cursor::fields().map(crate::wasm::Field::get);
        Cursor { base, pool, chosen, combinations, least, most, floor: Val::ZERO }
    }
}

fn save_place(action: Val, level: usize) {
    field!(scratch.position.action).set(action);
    field!(scratch.position.level).set(level);
}

pub fn picks_cards(pick: &Pick) -> bool {
    matches!(pick.ty, Type::Card | Type::Target)
}

impl<'p> Generator<'p> {
    pub(super) fn pick(&self, (action, level): At) -> &'p Pick {
        &self.program.actions[action].picks[level]
    }

    /// The rest of the function, once the action's frame is bound.
    pub(super) fn begin(&self, id: ActionId, goal: Goal, base: Val, env: &Env) -> Val {
        if goal == Goal::Follow {
            field!(scratch.bound).set(base);
        }
        leave_if(self.all_hold(&self.program.actions[id].conditions, env).is_zero(), 0);
        self.arrive((id, 0), goal, base, NONE.into(), env)
    }

    /// The rest of the function, from a pick or from past the last. `last` is the value of the one before.
    fn arrive(&self, at @ (id, level): At, goal: Goal, base: Val, last: Val, env: &Env) -> Val {
        let action = &self.program.actions[id];
        let Some(pick) = action.picks.get(level) else {
            action.ability.into_iter().for_each(|link| self.go_on_to_ability(action, link, goal, base));
            return self.complete(id.into(), level, goal, base, last);
        };
        if goal != Goal::Follow {
            leave_if(self.passes_gate(at, env).is_zero(), 0);
        }
        let candidates = &self.program.exprs[pick.candidates];
        let is_never_none = pick.ty == Type::Integer || self.never_holds_none(candidates);
        if let (Goal::Any, Size::One { optional }, true) = (goal, pick.size, is_never_none && self.nothing_can_fail(at))
        {
            return if optional {
                Val::ONE
            } else {
                self.at(pick.span, || self.scratch(|| self.has_any(candidates, env)))
            };
        }
        // To follow a pick of one card, only that card need be tested.
        if let (Goal::Follow, Size::One { optional }, true) = (goal, pick.size, crate::expr::is_set(candidates)) {
            let (picked, followed) = (list!(scratch.picked), field!(scratch.followed));
            when(followed.get().lt(picked.count()), || {
                let value = picked.at(followed.get()).get();
                followed.add(1);
                let is_offered =
                    || both(self.is_a_card(value), || self.scratch(|| self.has_member(candidates, value, env)));
                let is_candidate = self.at(pick.span, || either(value.eq(NONE) & optional, is_offered));
                leave(both(is_candidate, || self.bind_pick(at, goal, base, value)));
            });
        }
        let cursor = self.prepare(at, goal, base, env);
        match pick.size {
            Size::One { .. } => self.go_on(at, goal, cursor),
            Size::Many { .. } => self.resume(at, goal, cursor),
        }
    }

    /// A move of another game may name a card that this one lacks.
    fn is_a_card(&self, value: Val) -> Val {
        (value - Tag::Card.of(0)).is_below(list!(cards).count())
    }

    pub(super) fn complete(&self, action: Val, level: usize, goal: Goal, base: Val, last: Val) -> Val {
        match goal {
            Goal::Any => return Val::ONE,
            Goal::All => return self.query(Query::Listed, &[]),
            Goal::Follow => {
                field!(scratch.bound).set(base);
                leave_if(field!(scratch.followed).get().lt(list!(scratch.picked).count()), 0);
            }
            Goal::Random => {}
        }
        save_place(action, level);
        field!(scratch.position.base).set(base);
        field!(scratch.position.chosen).set(last);
        COMPLETE.into()
    }

    /// Whether every candidate of a pick leads to a legal move.
    pub(super) fn nothing_can_fail(&self, at: At) -> bool {
        self.ends_the_move(at) && self.pick(at).combinations.is_none()
    }

    /// Whether a move is legal as soon as this pick is whole.
    fn ends_the_move(&self, (id, level): At) -> bool {
        let action = &self.program.actions[id];
        level + 1 == action.picks.len()
            && action.ability.is_none_or(|link| !link.may_refuse)
            && action.picks[level].conditions.is_empty()
    }

    /// Works out a pick's candidates. Returns 0 if there are too few.
    pub(super) fn prepare(&self, at: At, goal: Goal, base: Val, env: &Env) -> Cursor {
        let (pick, is_choice) = (self.pick(at), self.program.actions[at.0].routine.is_none());
        self.at(pick.span, || {
            if let Some(lists) = pick.combinations {
                let lists = self.expression(lists, env);
                let least = if let Size::Many { least, .. } = pick.size { self.operand(least, env) } else { Val::ONE };
                leave_if(self.query(Query::PrepareCombinations, &[lists, least, is_choice.into()]).is_zero(), 0);
                return Cursor { base, ..Cursor::load() };
            }
            let is_one = matches!(pick.size, Size::One { .. });
            let deferred = self.deferred_filter(pick).filter(|_| goal == Goal::Random && is_one);
            let pool = self.expression(deferred.map_or(pick.candidates, |filter| filter.pool), env);
            let available = len_of(pool);
            self.fail_if(available.gt(MAX_CANDIDATES), Fault::TooManyCandidates);
            let needs_order = match goal {
                _ if !is_one => Val::ONE,
                Goal::Follow => field!(scratch.followed).get().eq(list!(scratch.picked).count()),
                Goal::Any | Goal::All => Val::ONE,
                Goal::Random => Val::ZERO,
            };
            let is_sorted = field!(regs.has_copies).get() & available.gt(1) & needs_order & picks_cards(pick);
            when(is_sorted, || _ = self.query(Query::SortCopies, &[pool]));
            let Size::Many { least, most } = pick.size else { return Cursor::for_one(base, pool) };
            let (least, most) = (self.operand(least, env).max(0), self.operand(most, env).max(0).min(available));
            // Parameters gate, but effects do what they can.
            let least = if is_choice { least.min(most) } else { least };
            leave_if(least.gt(most), 0);
            Cursor { least, most, ..Cursor::for_one(base, pool) }
        })
    }

    /// As `go_on`, in a function of its own.
    pub fn resume(&self, at: At, goal: Goal, cursor: Cursor) -> Val {
        self.note_allocation();
        self.shared(("resume", [at.0.index(), at.1, goal as usize]), cursor.values(), move |this, values| {
            this.go_on(at, goal, this.settled(at, Cursor::of(values)))
        })
    }

    /// With what is the same in every cursor of its pick known again.
    pub(super) fn settled(&self, at: At, cursor: Cursor) -> Cursor {
        match self.pick(at) {
            Pick { combinations: Some(_), .. } => cursor,
            Pick { size: Size::One { .. }, .. } => Cursor::for_one(cursor.base, cursor.pool),
            _ => Cursor { combinations: EMPTY_LIST.into(), ..cursor },
        }
    }

    pub fn resume_from_position(&self, at: At, goal: Goal) -> Val {
        self.resume(at, goal, Cursor::load())
    }

    /// The rest of the function, from a pick whose candidates are known.
    fn go_on(&self, at: At, goal: Goal, cursor: Cursor) -> Val {
        let (picked, followed) = (list!(scratch.picked), field!(scratch.followed));
        match goal {
            Goal::Follow => {
                when(followed.get().eq(picked.count()), || {
                    save_place(at.0.into(), at.1);
                    cursor.save();
                    leave(AT_A_PICK);
                });
                let value = picked.at(followed.get()).get();
                followed.add(1);
                field!(scratch.bound).set(cursor.base);
                both(self.is_candidate(at, cursor, value), || self.take(at, goal, cursor, value, Val::ZERO))
            }
            Goal::Any | Goal::All => {
                self.at(self.pick(at).span, || self.spend(1));
                if goal == Goal::All && picks_cards(self.pick(at)) {
                    self.query(Query::CheckPool(at.0, at.1), &[cursor.pool]);
                }
                leave_if(self.is_hopeless(at, cursor), 0);
                // A set that will do as it is ends the search for any, so that is tried before adding to it.
                let mut open = cursor;
                if let (Goal::Any, Size::Many { .. }) = (goal, self.pick(at).size) {
                    let ((done, may_close), mark) = (self.closing_pick(at, cursor), heap().count());
                    let is_done = both(may_close, || self.take(at, goal, cursor, done, Val::ZERO));
                    heap().len.set(mark);
                    leave_if(is_done, is_done);
                    open.least = Value::MAX.into();
                }
                self.each_candidate(at, open, |value, position| {
                    let mark = heap().count();
                    when((goal == Goal::All).into(), || picked.grow().set(value));
                    let is_done = self.take(at, goal, cursor, value, position + 1);
                    when((goal == Goal::All).into(), || picked.len.add(-1));
                    heap().len.set(mark);
                    is_done
                })
            }
            Goal::Random => self.draw_pick(at, cursor),
        }
    }

    /// Makes a pick, and walks on. If a set goes on, its search does so from `floor`.
    pub(super) fn take(&self, at: At, goal: Goal, cursor: Cursor, value: Val, floor: Val) -> Val {
        if let Size::One { .. } = self.pick(at).size {
            return self.bind_pick(at, goal, cursor.base, value);
        }
        let mut args = [value; 8];
        args[..7].copy_from_slice(&Cursor { floor, ..cursor }.values());
        self.note_allocation();
        self.shared(("take", [at.0.index(), at.1, goal as usize]), args, move |this, [values @ .., value]| {
            this.at(this.pick(at).span, || this.add_to_set(at, goal, this.settled(at, Cursor::of(values)), value))
        })
    }

    fn add_to_set(&self, at: At, goal: Goal, cursor: Cursor, value: Val) -> Val {
        let (picks, size) = (&self.program.actions[at.0].picks, len_of(cursor.chosen));
        self.spend((len_of(cursor.pool) >> 2) + 1);
        // Only a set of unusual size pays for the looks at its members, and counts the action's other sets.
        when(size.ge(8), || {
            let most = MAX_PICKED / picks.iter().filter(|pick| matches!(pick.size, Size::Many { .. })).count();
            when(size.ge(most), || self.fail(Fault::TooManyPicked, [most.into(), Val::ZERO]));
            self.spend((len_of(cursor.pool) * size) >> 6);
        });
        let with_it = || choose(size, || self.chosen_with(cursor, value, u32::MAX.into()), || self.new_list(&[value]));
        let mut next = Cursor { chosen: choose(value.eq(DONE), || cursor.chosen, with_it), ..cursor };
        if picks[at.1].combinations.is_some() {
            next.save();
            leave_if(self.query(Query::NarrowCombinations, &[value]).is_zero(), 0);
            // Some list holds all that is chosen, and the rest of that can be added.
            leave_if(cursor.least.le(1) & (goal == Goal::Any && self.ends_the_move(at)), 1);
            next = Cursor { floor: next.floor, ..Cursor::load() };
        }
        let goes_on = value.ne(DONE) & len_of(next.chosen).lt(next.most);
        choose(goes_on, || self.resume(at, goal, next), || self.bind_pick(at, goal, cursor.base, next.chosen))
    }

    /// The chosen members, with one more and all of the pool from a position on. A set is kept in the pool's order, so that
    /// the order of picking makes no difference.
    pub(super) fn chosen_with(&self, cursor: Cursor, added: Val, from: Val) -> Val {
        self.note_allocation();
        self.shared(
            ("chosen with", []),
            [cursor.pool, cursor.chosen, added, from],
            |this, [pool, chosen, added, from]| {
                let (next, end) = (Var::new(chosen.index()), chosen.index() + len_of(chosen));
                this.collect_marked(len_of(pool), |add| {
                    for_range(0, len_of(pool), |position, _| {
                        let member = members_of(pool).at(position).get();
                        let is_chosen = next.get().lt(end) & heap().at(next.get()).get().eq(member);
                        next.add(is_chosen);
                        add(member, is_chosen | member.eq(added) | position.ge(from));
                    });
                })
            },
        )
    }

    /// A hand has so many sets that their tests take only a sixteenth of their work from the budget.
    pub(super) fn at_a_discount(&self, test: impl FnOnce() -> Val) -> Val {
        let fuel = field!(scratch.fuel);
        let (before, holds) = (fuel.get(), test());
        let spent = before - fuel.get();
        let refund = spent - (spent >> 4);
        fuel.add(refund);
        field!(scratch.work).add(refund);
        holds
    }

    /// Gives a pick its whole value, tests its conditions, and walks on.
    fn bind_pick(&self, at @ (id, level): At, goal: Goal, base: Val, value: Val) -> Val {
        let (action, pick, mut env) = (&self.program.actions[id], self.pick(at), Env::in_frame(base));
        if action.routine.is_some() {
            env.slot_field(pick.slot).set(value);
            env = env.with_slot(pick.slot, value);
        }
        let holds = || self.all_hold(&pick.conditions, &env);
        let is_searched = matches!((goal, pick.size), (Goal::Any | Goal::All, Size::Many { .. }));
        both(if is_searched && !pick.conditions.is_empty() { self.at_a_discount(holds) } else { holds() }, || {
            if level + 1 == action.picks.len() && action.ability.is_none() {
                return self.complete(id.into(), level + 1, goal, base, value);
            }
            self.note_allocation();
            self.shared(("arrive", [id.index(), level + 1, goal as usize]), [base, value], move |this, [base, last]| {
                this.arrive((id, level + 1), goal, base, last, &Env::in_frame(base))
            })
        })
    }
}
