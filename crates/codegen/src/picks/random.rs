//! Picks a move uniformly over the pairs of an action and its first pick, and then over each later pick.
//!
//! It does so without listing the legal ones. Each action has a lot of tickets, at least one for each of its pairs, and
//! tickets are drawn until one leads to a legal move. Only tickets that are known to lead nowhere are ever taken out, so
//! every legal pair stays as likely as any other.

use super::walk::{At, Cursor, picks_cards};
use super::{Goal, Mark};
use crate::expr::{Env, Spot, is_set};
use crate::generator::Generator;
use crate::interface::{Fault, Query};
use crate::memory::{card_at, each_member, field, heap, len_of, list, make_list, members_of, part, zero_words};
use crate::state::RANDOM_WORDS;
use crate::wasm::{
    Field, Val, Var, block, both, branch, choose, either, for_bits, for_range, leave_if, repeat, stack_words, when,
    while_true,
};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::hints::{DeferredFilter, ZonePool};
use cardwright_ir::ids::{ActionId, ExprId, MenuId};
use cardwright_ir::instr::{EVENT, FIXED_SLOTS, ME, SELF};
use cardwright_ir::program::{Action, Pick, Size, Spots};
use cardwright_ir::value::{EMPTY_LIST, NONE, Tag};

/// One action's tickets, on the stack.
#[derive(Clone, Copy)]
struct Lot {
    action: Field,
    tickets: Field,
    /// Where on the heap the candidates for its first pick begin, once its conditions have held. If that is of a set,
    /// its cursor lies just before them.
    start: Field,
}

const UNLISTED: i64 = -1;
const QUICK_CONDITION: usize = 16;

impl Lot {
    const WORDS: usize = 3;
    const BYTES: usize = 8 * Lot::WORDS;

    fn at(address: Val) -> Lot {
        let [action, tickets, start] = [0, 1, 2].map(|word| Field::word(address, word));
        Lot { action, tickets, start }
    }
}

/// Gives a member of a list on the heap, whose place the list's last takes.
fn take_out(position: Val, last: Val) -> Val {
    let taken = heap().at(position).get();
    heap().at(position).set(heap().at(last).get());
    taken
}

/// The lot that holds a ticket, and its number there. Every lot is looked at, since no processor could guess where to stop.
fn find_ticket(lots: Val, end: Val, ticket: Val) -> (Val, Val) {
    let (next, rest, found, number) = (Var::new(lots), Var::new(ticket), Var::new(lots), Var::new(ticket));
    while_true(
        || next.get().lt(end),
        |_| {
            let is_no_earlier = rest.get().ge(0);
            found.set(is_no_earlier.select(next.get(), found.get()));
            number.set(is_no_earlier.select(rest.get(), number.get()));
            rest.set(rest.get() - Lot::at(next.get()).tickets.get());
            next.add(Lot::BYTES);
        },
    );
    (found.get(), number.get())
}

impl<'p> Generator<'p> {
    /// A uniform number below a bound. It must draw as the engine's `Rng::below` does, which seeded games depend on.
    fn random_below(&self, bound: Val) -> Val {
        let (used, drawn) = (field!(scratch.random_words_used), Var::new(0));
        repeat(|again| {
            when(used.get().ge(RANDOM_WORDS), || _ = self.query(Query::RefillRandomWords, &[]));
            let position = used.get();
            let product = Field { size: 4, ..field!(scratch.random_words) }.at(position).get() * bound;
            // With nothing to choose from, the word is left for the next draw.
            used.set(position + bound.gt(1));
            drawn.set(product >> 32);
            let low = product & u32::MAX;
            when(low.lt(bound), || again.jump_if(low.lt((Val::from(1i64 << 32) - bound) % bound)));
        });
        drawn.get()
    }

    pub(super) fn deferred_filter(&self, pick: &Pick) -> Option<&'p DeferredFilter> {
        self.program.hints.deferred_filters.get(pick.candidates)?.as_ref()
    }

    fn zone_pool(&self, action: ActionId) -> Option<&'p ZonePool> {
        self.program.hints.zone_pools.get(action)?.as_ref()
    }

    /// Gives the action, with its picks in `picked` and its frame bound.
    pub fn draw_move(&self, menu: MenuId, seat: Val, mark: Mark) -> Val {
        let declared = &self.program.menus[menu];
        let stuck = || self.at(declared.span, || self.fail(Fault::Stuck, [self.actor(seat).index(), Val::ZERO]));
        list!(scratch.picked).len.set(0);
        let by_lots = || {
            let args = [seat, mark.locals, mark.base];
            let action = self.shared(("draw lots", [menu]), args, move |this, [seat, locals, base]| {
                this.draw_lots(menu, seat, Mark { locals, base, heap: Val::ZERO })
            });
            when(action.lt(0), stuck);
            action
        };
        match declared.actions[..] {
            [only] if self.every_card_is_a_move(only) => {
                branch(field!(regs.has_copies).get(), || _ = by_lots(), || self.draw_card(only, seat, mark, &stuck));
                only.into()
            }
            _ => by_lots(),
        }
    }

    fn every_card_is_a_move(&self, action: ActionId) -> bool {
        let Action { picks, ability: None, .. } = &self.program.actions[action] else { return false };
        matches!(&picks[..], [Pick { ty: Type::Card, size: Size::One { optional: false }, .. }])
            && self.nothing_can_fail((action, 0))
    }

    /// With one action and no copies, the tickets are just the candidates.
    fn draw_card(&self, id: ActionId, seat: Val, mark: Mark, stuck: &dyn Fn()) {
        let (action, pick) = (&self.program.actions[id], self.pick((id, 0)));
        let ((base, env), candidates) = (self.bind_asked(action, seat, mark), &self.program.exprs[pick.candidates]);
        when(self.all_hold(&action.conditions, &env).is_zero(), stuck);
        let card = self.at(pick.span, || {
            if candidates.op == Op::AnyOrder && is_set(candidates) {
                let cards = self.set(candidates, &env);
                when(self.set_has_any(&cards).is_zero(), stuck);
                return self.nth_in_set(&cards, self.random_below(self.set_len(&cards))).tagged(Tag::Card);
            }
            let pool = self.expression(pick.candidates, &env);
            when(len_of(pool).is_zero(), stuck);
            members_of(pool).at(self.random_below(len_of(pool))).get()
        });
        list!(scratch.picked).len.set(1);
        list!(scratch.picked).first.set(card);
        self.take((id, 0), Goal::Random, Cursor::for_one(base, EMPTY_LIST.into()), card, Val::ZERO);
    }

    /// Gives -1 if there is no move.
    fn draw_lots(&self, menu: MenuId, seat: Val, mark: Mark) -> Val {
        let actions = &self.program.menus[menu].actions;
        let lots = stack_words(actions.len() * Lot::WORDS);
        let (end, total) = (Var::new(lots), Var::new(0));
        field!(scratch.knows_singled_out).set(0);
        self.each_likely_action(menu, |id, _| {
            let lot = Lot::at(end.get());
            lot.action.set(id);
            lot.start.set(UNLISTED);
            let tickets = match id.known() {
                Some(id) => self.count_tickets(ActionId::from_value(id), end.get(), seat, mark),
                None => {
                    let args = [end.get(), seat, mark.locals, mark.base];
                    self.late_one_of(
                        ("count tickets", []),
                        id,
                        actions.iter().copied(),
                        args,
                        |this, id, [lot, seat, locals, base]| {
                            this.count_tickets(id, lot, seat, Mark { locals, base, heap: Val::ZERO })
                        },
                    )
                }
            };
            lot.tickets.set(tickets);
            total.add(tickets);
            // Where the actions are known, so are the places of their lots.
            end.add((tickets.ne(0) | id.known().is_some()) * Lot::BYTES);
        });
        while_true(
            || total.get(),
            |_| {
                let (address, ticket) = find_ticket(lots, end.get(), self.random_below(total.get()));
                let (lot, tickets) = (Lot::at(address), Lot::at(address).tickets.get());
                let (ids, args) = (actions.iter().copied(), [address, ticket, seat, mark.locals, mark.base]);
                let found = self.late_one_of(
                    ("try ticket", []),
                    lot.action.get(),
                    ids,
                    args,
                    |this, id, [lot, ticket, seat, locals, base]| {
                        this.try_ticket(id, lot, ticket, seat, Mark { locals, base, heap: Val::ZERO })
                    },
                );
                leave_if(found, lot.action.get());
                total.add(lot.tickets.get() - tickets);
            },
        );
        Val::from(-1)
    }

    fn count_tickets(&self, id: ActionId, lot: Val, seat: Val, mark: Mark) -> Val {
        match self.zone_pool(id) {
            Some(pool) => self.count(&self.program.exprs[pool.cards], &Env::about(self.actor(seat))),
            None if self.has_quick_conditions(id) => {
                let action = &self.program.actions[id];
                self.all_hold(
                    &action.conditions,
                    &Env::of([ME, SELF, EVENT].map(Op::Local).into_iter().zip(self.asked_slots(seat))),
                )
            }
            None if self.program.actions[id].picks.is_empty() => Val::ONE,
            None => self.list_lot(id, lot, seat, mark),
        }
    }

    /// Whether an action has no picks, and conditions that cost less to test than a ticket does to draw.
    fn has_quick_conditions(&self, id: ActionId) -> bool {
        let (program, action) = (self.program, &self.program.actions[id]);
        let is_quick = |&condition: &ExprId| {
            let test = &program.exprs[condition];
            let is_slow = |part: &Expr| part.op.binds().is_some() || matches!(part.op, Op::Local(FIXED_SLOTS..));
            test.size() <= QUICK_CONDITION && !test.calls_rules(program) && !test.any(&is_slow)
        };
        action.picks.is_empty() && action.routine.is_some() && action.conditions.iter().all(is_quick)
    }

    /// Lists a lot's candidates, and gives their number, which is 0 if the action's conditions fail.
    fn list_lot(&self, id: ActionId, lot: Val, seat: Val, mark: Mark) -> Val {
        self.shared(("list lot", [id]), [lot, seat, mark.locals, mark.base], move |this, [lot, seat, locals, base]| {
            let action = &this.program.actions[id];
            let (base, env) = this.bind_asked(action, seat, Mark { locals, base, heap: Val::ZERO });
            leave_if(both(this.all_hold(&action.conditions, &env), || this.passes_gate((id, 0), &env)).is_zero(), 0);
            let listed = match this.zone_pool(id) {
                Some(pool) => this.list_zone_pool(pool, this.actor(seat).index(), &env),
                None => {
                    let cursor = this.prepare((id, 0), Goal::Random, base, &env);
                    if let Size::Many { .. } = action.picks[0].size {
                        this.new_list(&[cursor.pool, cursor.combinations, cursor.least, cursor.most]);
                    }
                    this.list_candidates((id, 0), cursor)
                }
            };
            Lot::at(lot).start.set(listed.index());
            len_of(listed)
        })
    }

    /// Completes the move that a ticket stands for, or else takes the ticket out.
    fn try_ticket(&self, id: ActionId, address: Val, ticket: Val, seat: Val, mark: Mark) -> Val {
        let (action, lot, at) = (&self.program.actions[id], Lot::at(address), (id, 0));
        let Some(pick) = action.picks.first() else {
            lot.tickets.set(0);
            let (base, env) = self.bind_asked(action, seat, mark);
            return self.begin(id, Goal::Random, base, &env);
        };
        when(lot.start.get().eq(UNLISTED) & self.zone_pool(id).is_some(), || {
            lot.tickets.set(self.list_lot(id, address, seat, mark));
            leave_if(ticket.ge(lot.tickets.get()), 0);
        });
        // The actions share one frame, in which another may have bound `self`.
        let (base, env) = self.bind_asked(action, seat, mark);
        lot.tickets.add(-1);
        let value = take_out(lot.start.get() + ticket, lot.start.get() + lot.tickets.get());
        let cursor = match pick.size {
            Size::One { .. } => Cursor::for_one(base, EMPTY_LIST.into()),
            Size::Many { .. } => {
                let [pool, combinations, least, most] =
                    [4, 3, 2, 1].map(|back| heap().at(lot.start.get() - back).get());
                self.settled(at, Cursor { combinations, least, most, ..Cursor::for_one(base, pool) })
            }
        };
        let Some(pool) = self.zone_pool(id) else { return self.try_pick(at, cursor, value) };
        leave_if(self.passes(pool.test, pick, value, &env).is_zero(), 0);
        self.walk_on(at, cursor, if pool.is_piled { self.query(Query::OldestInPile, &[value]) } else { value })
    }

    /// Makes a list, last on the heap, of what may be picked next. Its order does not depend on which copy is which.
    fn list_candidates(&self, at: At, cursor: Cursor) -> Val {
        let (pick, count) = (self.pick(at), len_of(cursor.pool));
        let Size::One { optional } = pick.size else {
            return self.collect(count + 1, |add| {
                self.each_candidate(at, cursor, |value, _| {
                    add(value);
                    Val::ZERO
                });
            });
        };
        let start = heap().count();
        self.collect_marked(count, |add| each_member(cursor.pool, |value, _| add(value, value.ne(NONE))));
        let has_copies = field!(regs.has_copies).get() & heap().count().gt(start + 1) & picks_cards(pick);
        when(has_copies, || _ = self.query(Query::MergeCopies, &[start]));
        when(optional.into(), || heap().grow().set(NONE));
        make_list(start, heap().count() - start)
    }

    /// As `list_candidates`.
    fn list_zone_pool(&self, pool: &ZonePool, seat: Val, env: &Env) -> Val {
        let place = self.place(&self.program.exprs[pool.zone], env);
        let all = self.set(&self.program.exprs[pool.cards], env);
        let one_by_one = || {
            let cards = pool.check.map_or(all.clone(), |check| self.sift(&all, 0, &self.program.exprs[check], env));
            let is_seen = self.about_instance(place, "first viewers", |instance| instance.viewers.into()).bit(seat);
            let in_zone_order = || {
                let (start, count) = (heap().count(), self.set_len(&cards));
                self.listed(self.stream_of_some(place, cards.clone()));
                when(field!(regs.has_copies).get() & count.gt(1), || {
                    let drop_copies =
                        || when(pool.may_hold_copies.into(), || _ = self.query(Query::DropCopies, &[start]));
                    branch(is_seen, drop_copies, || _ = self.query(Query::MergeCopies, &[start]));
                });
                make_list(start, heap().count() - start)
            };
            choose(
                is_seen & (!pool.may_hold_copies && !pool.is_piled),
                || self.list_by_spot(place, &cards),
                in_zone_order,
            )
        };
        let by_piles = both(pool.is_piled.into(), || self.query(Query::PilesAreEven, &[]));
        choose(by_piles, || self.list_piles(pool, place, &all, env), one_by_one)
    }

    /// Any one card of each pile will do until it is picked.
    fn list_piles(&self, pool: &ZonePool, place: Spot, cards: &crate::expr::Set, env: &Env) -> Val {
        let all = self.query(Query::ListPiles, &[place.instance]);
        self.collect(len_of(all), |add| {
            each_member(all, |card, _| {
                let passes = || pool.check.map_or(Val::ONE, |check| self.expression(check, &env.with_temp(0, card)));
                when(both(self.set_contains(cards, card.index()), passes), || add(card));
            });
        })
    }

    /// Lists cards that each have a cell or slot to themselves, in the order of those.
    fn list_by_spot(&self, place: Spot, cards: &crate::expr::Set) -> Val {
        let number = |card: Val| self.set_of(Spot { spot: part!(card_at(card), Card.place.spot).get(), ..place });
        let first = self.about_instance(place, "first spot sets", |instance| instance.first_spot_set as i64);
        let spots = match place.zone.map(|zone| self.program.zones[zone].spots) {
            Some(Spots::Grid(width, height)) => width * height,
            Some(Spots::Slots(slots)) => slots,
            _ => unreachable!("a pool is of one zone, and this one has spots"),
        };
        // The card on each spot, and a bit for each spot that has one.
        let (on_spot, taken) = (Field::word(stack_words(spots), 0), Field::word(stack_words(spots.div_ceil(64)), 0));
        let word_of = |spot: Val| if spots <= 64 { taken } else { taken.at(spot >> 6) };
        zero_words(taken, spots.div_ceil(64).into());
        self.each_in_set(cards, |card, _| {
            let spot = number(card) - first;
            on_spot.at(spot).set(card.tagged(Tag::Card));
            word_of(spot).set_bits(Val::ONE << spot);
        });
        self.collect(self.set_len(cards), |add| {
            for_range(0, spots.div_ceil(64), |word, _| {
                for_bits(taken.at(word).get(), |bit, _| add(on_spot.at(word * 64 + bit).get()))
            });
        })
    }

    /// The test that a pool has put off.
    fn passes(&self, test: Option<ExprId>, pick: &Pick, value: Val, env: &Env) -> Val {
        test.map_or(Val::ONE, |test| {
            self.at(pick.span, || self.scratch(|| self.expression(test, &env.with_temp(0, value))))
        })
    }

    /// Makes a pick and completes the move, if the pick is legal and that can be done.
    fn try_pick(&self, at: At, cursor: Cursor, value: Val) -> Val {
        let (pick, env) = (self.pick(at), Env::in_frame(cursor.base));
        let test = self.deferred_filter(pick).and_then(|filter| filter.test);
        both(either(value.eq(NONE), || self.passes(test, pick, value, &env)), || self.walk_on(at, cursor, value))
    }

    fn walk_on(&self, at: At, cursor: Cursor, value: Val) -> Val {
        let (mark, picked) = (heap().count(), list!(scratch.picked));
        self.spend(1);
        picked.grow().set(value);
        let found = self.take(at, Goal::Random, cursor, value, Val::ZERO);
        when(found.is_zero(), || {
            picked.len.add(-1);
            heap().len.set(mark);
        });
        found
    }

    /// The rest of the function, from a pick that is not the first of a move.
    pub(super) fn draw_pick(&self, at: At, cursor: Cursor) -> Val {
        let listed = self.list_candidates(at, cursor);
        let (start, left, pool) = (listed.index(), Var::new(len_of(listed)), Var::new(cursor.pool));
        while_true(
            || left.get(),
            |_| {
                let value = take_out(start + self.random_below(left.get()), start + left.get() - 1);
                left.add(-1);
                block(|skip| {
                    // Going back on a set's members one by one would try them in every order.
                    let is_set = matches!(self.pick(at).size, Size::Many { .. });
                    skip.jump_if(choose(
                        is_set.into(),
                        || self.leads_on(at, cursor, pool, value).is_zero(),
                        || Val::ZERO,
                    ));
                    let found = self.try_pick(at, Cursor { pool: pool.get(), ..cursor }, value);
                    leave_if(found, found);
                });
            },
        );
        Val::ZERO
    }
}
