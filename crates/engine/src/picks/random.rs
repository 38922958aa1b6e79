//! Picks a move uniformly over the pairs of an action and its first pick, and then over each later pick.
//!
//! It does so without listing the legal ones. Each action has a lot of tickets, at least one for each of its pairs, and
//! tickets are drawn until one leads to a legal move. Only tickets that are known to lead nowhere are ever taken out, so
//! every legal pair stays as likely as any other.

use super::copies::SingledOut;
use super::{Cursor, Mark, Move};
use crate::chance::Rng;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::instr::{ActionId, ExprId};
use crate::ir::Type;
use crate::program::{Action, Pick, Size};
use crate::shortcuts::{Rough, ZonePool, each_due};
use crate::value::{NONE, Value, members};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
struct Lot {
    action: u32,
    tickets: u32,
    /// Where on the heap the candidates for its first pick begin, once its conditions have held.
    start: u32,
}

const UNLISTED: u32 = u32::MAX;

struct Draw<'r> {
    rng: &'r mut Rng,
    singled_out: SingledOut,
    picked: &'r mut Move,
}

impl<'a> Eval<'a> {
    pub fn random_move(&mut self, seat: usize, rng: &mut Rng) -> Fallible<Move> {
        let mut picked = Move::default();
        self.walk(|eval, mark| eval.pick_at_random(seat, rng, mark, &mut picked))?;
        Ok(picked)
    }

    /// Puts the move in `picked`, and leaves its frame bound.
    #[inline]
    pub fn pick_at_random(
        &mut self,
        seat: usize,
        rng: &mut Rng,
        mark: Mark,
        picked: &mut Move,
    ) -> Fallible<Cursor<'a>> {
        picked.picks.clear();
        let seat = self.actor(seat);
        if let [action] = *self.offered_actions()
            && !self.core.regs.has_copies
            && let declared = &self.program.actions[action]
            && let [Pick { ty: Type::Card, size: Size::One { optional: false }, conditions, .. }] = &declared.picks[..]
            && conditions.is_empty()
            && declared.ability.is_none()
        {
            // Every candidate is a move, as in `Direct`, which must draw the same one.
            let cursor = self.open(action, seat, mark)?.ok_or_else(|| self.stuck(seat))?;
            let pool = self.core.members(cursor.pool);
            let card = *pool.get(rng.below(pool.len())).ok_or_else(|| self.stuck(seat))?;
            picked.action = Some(action);
            picked.picks.push(card);
            return self.take(&cursor, card)?.ok_or_else(|| self.stuck(seat));
        }
        self.is_rough = true;
        let found = self.draw_move(seat, mark, &mut Draw { rng, singled_out: None, picked });
        self.is_rough = false;
        found?.ok_or_else(|| self.stuck(seat))
    }

    #[inline]
    pub(super) fn rough(&self, pick: &Pick) -> Option<&'a Rough> {
        self.program.shortcuts.rough_pools.get(pick.candidates)?.as_ref()
    }

    #[inline]
    fn zone_pool(&self, action: ActionId) -> Option<&'a ZonePool> {
        self.program.shortcuts.zone_pools.get(action)?.as_ref()
    }

    fn draw_move(&mut self, seat: usize, mark: Mark, draw: &mut Draw<'_>) -> Fallible<Option<Cursor<'a>>> {
        let (mut lots, mut total) = (SmallVec::<[Lot; 32]>::new(), 0);
        let roster = self.program.shortcuts.action_rosters.get(self.core.regs.question.menu);
        each_due(self, self.offered_actions(), roster, NONE, |eval, &action| {
            let mut lot = Lot { action: action as u32, tickets: 1, start: UNLISTED };
            if let Some(pool) = eval.zone_pool(action) {
                lot.tickets = eval.most_candidates(pool, seat) as u32;
            } else if !eval.program.actions[action].picks.is_empty() {
                eval.list_lot(&mut lot, seat, mark, draw)?;
            }
            if lot.tickets > 0 {
                total += lot.tickets as usize;
                lots.push(lot);
            }
            Ok(())
        })?;
        let lots = &mut lots[..];
        while total > 0 {
            let (mut ticket, mut position) = (draw.rng.below(total), 0);
            while ticket >= lots[position].tickets as usize {
                ticket -= lots[position].tickets as usize;
                position += 1;
            }
            let lot = &mut lots[position];
            total -= lot.tickets as usize;
            if let Some(found) = self.try_ticket(lot, ticket, seat, mark, draw)? {
                return Ok(Some(found));
            }
            total += lot.tickets as usize;
        }
        Ok(None)
    }

    /// Leaves a lot with one ticket for each candidate, or with none if the action's conditions fail.
    #[inline(never)]
    fn list_lot(&mut self, lot: &mut Lot, seat: usize, mark: Mark, draw: &mut Draw<'_>) -> Fallible<()> {
        let (id, mut listed) = (lot.action as ActionId, 0..0);
        if let Some(pool) = self.zone_pool(id) {
            let action = &self.program.actions[id];
            self.bind_asked(action, seat, mark);
            if self.conditions_hold(action)? {
                listed = self.list_zone_pool(pool, seat, &mut draw.singled_out)?;
            }
        } else if let Some(cursor) = self.open(id, seat, mark)? {
            listed = self.list_candidates(&cursor, draw)?;
        }
        (lot.start, lot.tickets) = (listed.start as u32, listed.len() as u32);
        Ok(())
    }

    /// Completes the move that a ticket stands for, or else takes the ticket out.
    #[inline]
    fn try_ticket(
        &mut self,
        lot: &mut Lot,
        ticket: usize,
        seat: usize,
        mark: Mark,
        draw: &mut Draw<'_>,
    ) -> Fallible<Option<Cursor<'a>>> {
        let id = lot.action as ActionId;
        let action: &'a Action = &self.program.actions[id];
        draw.picked.action = Some(id);
        let Some(pick) = action.picks.first() else {
            lot.tickets = 0;
            return self.open(id, seat, mark);
        };
        if lot.start == UNLISTED {
            self.list_lot(lot, seat, mark, draw)?;
            if ticket >= lot.tickets as usize {
                return Ok(None);
            }
        } else {
            // The actions share one frame, in which another may have bound `self`.
            self.bind_asked(action, seat, mark);
        }
        lot.tickets -= 1;
        let value = self.take_out(lot.start as usize + ticket, (lot.start + lot.tickets) as usize);
        if let Some(pool) = self.zone_pool(id) {
            if !self.passes(pool.test, pick, value)? {
                return Ok(None);
            }
            let card = if pool.is_piled { self.oldest_in_pile(value, &mut draw.singled_out) } else { value };
            return self.go_on(&Cursor::with_no_pool(action, 0, self.base, NONE), card, draw);
        }
        let cursor = match pick.size {
            Size::One { .. } => Some(Cursor::with_no_pool(action, 0, self.base, NONE)),
            Size::Many { .. } => self.arrive(action, 0, NONE)?,
        };
        cursor.map_or(Ok(None), |cursor| self.try_pick(&cursor, value, draw))
    }

    /// Gives a member of a list, whose place the list's last takes.
    #[inline]
    fn take_out(&mut self, position: usize, last: usize) -> Value {
        let last = self.core.heap[last];
        std::mem::replace(&mut self.core.heap[position], last)
    }

    /// Copies to the heap what may be picked next, in an order that does not depend on which copy is which.
    fn list_candidates(&mut self, cursor: &Cursor<'a>, draw: &mut Draw<'_>) -> Fallible<std::ops::Range<usize>> {
        let (pick, start) = (&cursor.action.picks[cursor.level], self.core.heap.len());
        if let Size::Many { .. } = pick.size {
            self.each_candidate(cursor, |eval, value, _| {
                eval.core.heap.push(value);
                Ok(false)
            })?;
            return Ok(start..self.core.heap.len());
        }
        self.core.heap.extend_from_within(members(cursor.pool));
        while let Some(none) = self.core.heap[start..].iter().position(|&value| value == NONE) {
            self.core.heap.swap_remove(start + none);
        }
        if matches!(pick.ty, Type::Card | Type::Target) {
            self.merge_copies(start, &mut draw.singled_out)?;
        }
        if let Some(closing) = self.closing_pick(cursor) {
            self.core.heap.push(closing);
        }
        Ok(start..self.core.heap.len())
    }

    /// The test that a rough pool has put off.
    #[inline(always)]
    fn passes(&mut self, test: Option<ExprId>, pick: &Pick, value: Value) -> Fallible<bool> {
        let Some(test) = test else { return Ok(true) };
        self.scratch(|eval| eval.with_temp(0, value, |eval| eval.test(test))).map_err(|failure| failure.at(pick.span))
    }

    /// Makes a pick and completes the move, if the pick is legal and that can be done.
    #[inline(always)]
    fn try_pick(&mut self, cursor: &Cursor<'a>, value: Value, draw: &mut Draw<'_>) -> Fallible<Option<Cursor<'a>>> {
        let pick = &cursor.action.picks[cursor.level];
        self.base = cursor.base;
        let test = self.rough(pick).and_then(|rough| rough.test).filter(|_| value != NONE);
        if self.passes(test, pick, value)? { self.go_on(cursor, value, draw) } else { Ok(None) }
    }

    #[inline(always)]
    fn go_on(&mut self, cursor: &Cursor<'a>, value: Value, draw: &mut Draw<'_>) -> Fallible<Option<Cursor<'a>>> {
        let mark = self.core.heap.len();
        self.spend(0)?;
        draw.picked.picks.push(value);
        let found = match self.take(cursor, value)? {
            Some(next) if !next.is_complete() => self.draw_pick(&next, draw)?,
            next => next,
        };
        if found.is_none() {
            draw.picked.picks.pop();
            self.core.heap.truncate(mark);
        }
        Ok(found)
    }

    #[inline(never)]
    fn draw_pick(&mut self, cursor: &Cursor<'a>, draw: &mut Draw<'_>) -> Fallible<Option<Cursor<'a>>> {
        let mut left = self.list_candidates(cursor, draw)?;
        let is_set = matches!(cursor.action.picks[cursor.level].size, Size::Many { .. });
        while !left.is_empty() {
            let value = self.take_out(left.start + draw.rng.below(left.len()), left.end - 1);
            left.end -= 1;
            // Going back on a set's members one by one would try them in every order.
            if is_set && !cursor.nothing_can_fail() {
                self.is_rough = false;
                let leads_on =
                    self.scratch(|eval| eval.take(cursor, value)?.map_or(Ok(false), |next| eval.can_complete(&next)));
                self.is_rough = true;
                if !leads_on? {
                    continue;
                }
            }
            if let Some(found) = self.try_pick(cursor, value, draw)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
