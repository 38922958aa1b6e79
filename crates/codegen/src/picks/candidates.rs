//! What may be picked next.

use super::Goal;
use super::walk::{At, Cursor, picks_cards};
use crate::expr::Env;
use crate::generator::Generator;
use crate::interface::{ABSENT, Query};
use crate::memory::{card_at, each_member, field, heap, len_of, list, members_of, part};
use crate::wasm::{Field, Val, Var, block, both, either, for_range, leave_if, when};
use cardwright_ir::expr::Expr;
use cardwright_ir::program::{AT_MOST, SO_FAR, Size};
use cardwright_ir::value::{DONE, NONE, Tag};

/// With no more candidates than this left for a set, trying them costs less than asking whether that is of use.
const FEW_LEFT: usize = 3;

impl<'p> Generator<'p> {
    /// The pick that picks nothing more, and whether that is allowed here.
    pub(super) fn closing_pick(&self, at: At, cursor: Cursor) -> (Val, Val) {
        match self.pick(at).size {
            Size::One { optional } => (NONE.into(), optional.into()),
            Size::Many { .. } => (DONE.into(), len_of(cursor.chosen).ge(cursor.least)),
        }
    }

    fn is_chosen(&self, cursor: Cursor, value: Val) -> Val {
        both(len_of(cursor.chosen).ne(0), || self.list_contains(cursor.chosen, value))
    }

    pub(super) fn is_candidate(&self, at: At, cursor: Cursor, value: Val) -> Val {
        let (closing, may_close) = self.closing_pick(at, cursor);
        let is_in_pool = || both(self.list_contains(cursor.pool, value), || self.is_chosen(cursor, value).is_zero());
        either(may_close & value.eq(closing), || both(cursor.most.gt(0) & value.ne(NONE), is_in_pool))
    }

    /// Visits what may be picked next with its position in the pool, whether or not the move can then be completed, until
    /// `visit` gives something other than 0. That is then the result.
    pub(super) fn each_candidate(&self, at: At, cursor: Cursor, visit: impl FnOnce(Val, Val) -> Val) -> Val {
        let ((closing, may_close), count) = (self.closing_pick(at, cursor), len_of(cursor.pool));
        let (previous, result) = (Var::new(NONE), Var::new(0));
        for_range(cursor.most.gt(0).select(cursor.floor, count), count + may_close, |position, end| {
            let is_closing = may_close & position.eq(count);
            let value = is_closing.select(closing, members_of(cursor.pool).at(position).get());
            block(|skip| {
                when(is_closing.is_zero(), || {
                    skip.jump_if(either(value.eq(NONE), || self.is_chosen(cursor, value)));
                    if picks_cards(self.pick(at)) {
                        let before = previous.get();
                        previous.set(value);
                        skip.jump_if(both(field!(regs.has_copies).get(), || self.are_copies(before, value)));
                    }
                });
                result.set(visit(value, position));
                end.jump_if(result.get());
            });
        });
        result.get()
    }

    /// Whether no rule can tell two cards apart.
    fn are_copies(&self, a: Val, b: Val) -> Val {
        self.shared(("are copies", []), [a, b], |this, [a, b]| {
            // A card's kind, face and place are its first word.
            let looks = |card: Val| Field { size: 8, ..card_at(card.index()) }.get();
            leave_if(both(a.is(Tag::Card) & b.is(Tag::Card), || looks(a).eq(looks(b))).is_zero(), 0);
            for_range(0, this.program.initial_card_vars.len(), |offset, _| {
                let [own, other] = [a, b].map(|card| this.card_variable(card.index(), 0).at(offset).get());
                leave_if(own.ne(other), 0);
            });
            let may_be_named =
                list!(attachments).count() | list!(stack).count() | !this.program.card_trackers.is_empty();
            either(may_be_named.is_zero(), || this.query(Query::AreCopies, &[a, b]))
        })
    }

    fn may_hold(&self, test: &'p Expr, env: &Env) -> Val {
        self.holds_or_faults(|| self.whole_value(test, env))
    }

    /// False if no move can be completed from a pick, whatever is picked.
    pub(super) fn passes_gate(&self, (action, level): At, env: &Env) -> Val {
        let gate = self.program.hints.gates.get(action).and_then(|gates| *gates.get(level)?);
        gate.map_or(Val::ONE, |gate| self.may_hold(&self.program.exprs[gate], env))
    }

    /// Whether a set that is begun is known to lead to no move.
    pub(super) fn is_hopeless(&self, at: At, cursor: Cursor) -> Val {
        let (pick, chosen) = (self.pick(at), len_of(cursor.chosen));
        if pick.combinations.is_some() {
            return both(cursor.floor.gt(0), || {
                cursor.save();
                self.query(Query::HasPassedEveryCombination, &[cursor.floor])
            });
        }
        let Some(outlook) = pick.outlook else { return Val::ZERO };
        let is_worth_asking =
            chosen.ne(0) & (len_of(cursor.pool) - cursor.floor).gt(FEW_LEFT) & (chosen + 1).lt(cursor.most);
        both(is_worth_asking, || {
            self.scratch(|| {
                let at_most = self.chosen_with(cursor, ABSENT.into(), cursor.floor);
                let (test, env) = (&self.program.exprs[outlook], Env::in_frame(cursor.base));
                // It may read what the conditions themselves guard against, so a fault in it is ignored.
                let may_hold = || match test.calls_rules(self.program) {
                    true => self.query(Query::TryOutlook(outlook), &[cursor.base, cursor.chosen, at_most]),
                    false => self.may_hold(test, &env.with_temp(SO_FAR, cursor.chosen).with_temp(AT_MOST, at_most)),
                };
                both(len_of(at_most).ge(cursor.least), || self.at_a_discount(may_hold)).is_zero()
            })
        })
    }

    /// Whether a move can be completed after a pick. `pool` stands for the cursor's. A member with which no set will do is
    /// taken out of it, so that the searches for all the candidates together try each set once.
    pub(super) fn leads_on(&self, at: At, cursor: Cursor, pool: Var, value: Val) -> Val {
        if self.nothing_can_fail(at) {
            return Val::ONE;
        }
        let (pick, cursor, mark) = (self.pick(at), Cursor { pool: pool.get(), ..cursor }, heap().count());
        let leads_on = self.take(at, Goal::Any, cursor, value, Val::ZERO);
        heap().len.set(mark);
        if matches!(pick.size, Size::Many { .. }) && pick.combinations.is_none() {
            when(leads_on.is_zero(), || pool.set(self.pool_without(cursor, value)));
        }
        leads_on
    }

    /// Leaves out a candidate, and those of its copies that are not chosen.
    fn pool_without(&self, cursor: Cursor, value: Val) -> Val {
        self.note_allocation();
        self.shared(("pool without", []), [cursor.pool, cursor.chosen, value], |this, [pool, chosen, value]| {
            this.spend(len_of(pool));
            this.collect_marked(len_of(pool), |add| {
                each_member(pool, |member, _| {
                    let is_copy = || both(field!(regs.has_copies).get(), || this.are_copies(member, value));
                    let is_like_it = either(member.eq(value), is_copy);
                    add(member, either(is_like_it.is_zero(), || this.list_contains(chosen, member)));
                });
            })
        })
    }

    /// Adds to `next_picks` those from `position` after which the move can be completed.
    pub(super) fn next_picks(&self, at @ (id, level): At, first_action: Val) -> Val {
        self.shared(("next picks", [id.index(), level]), [first_action], move |this, [first_action]| {
            let (action, cursor) = (&this.program.actions[id], this.settled(at, Cursor::load()));
            let is_last = level + 1 == action.picks.len()
                && action.ability.is_none_or(|link| !link.may_refuse)
                && matches!(action.picks[level].size, Size::One { .. });
            let pool = Var::new(cursor.pool);
            this.each_candidate(at, cursor, |value, _| {
                when(this.leads_on(at, cursor, pool, value), || this.add_next_pick(first_action, value, is_last));
                Val::ZERO
            })
        })
    }

    pub(super) fn add_next_pick(&self, action: Val, pick: Val, is_last: bool) {
        let next = self.push(list!(scratch.next_picks));
        part!(next, NextPick.action).set(action);
        part!(next, NextPick.pick).set(pick);
        part!(next, NextPick.is_last).set(is_last);
    }
}
