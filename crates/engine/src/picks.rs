//! A move is a series of small picks. The generated code walks them, and a cursor is how far it has come.

mod combinations;
mod copies;

use crate::chance::Rng;
use crate::eval::Eval;
use crate::failure::{Fallible, failure};
use crate::moves::Move;
use cardwright_codegen::state::{NextPick, Position, Values};
use cardwright_codegen::{Entry, Part};
use cardwright_ir::ids::ActionId;
use cardwright_ir::program::{Action, Pick};
use cardwright_ir::value::{EMPTY_LIST, Place, Tag, Value, index};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    /// The move's action, or once its picks are made, the ability that it uses.
    pub action: &'a Action,
    position: Position,
}

impl std::ops::Deref for Cursor<'_> {
    type Target = Position;

    fn deref(&self) -> &Position {
        &self.position
    }
}

impl Cursor<'_> {
    #[inline]
    pub fn is_complete(&self) -> bool {
        self.level == self.action.picks.len()
    }
}

/// The extent of the stack and the heap before a walk.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub locals: usize,
    pub heap: usize,
    pub base: usize,
}

impl<'a> Eval<'a> {
    #[inline]
    pub fn mark(&self) -> Mark {
        let core = &*self.core;
        Mark { locals: core.locals.len(), heap: core.heap.len(), base: self.base }
    }

    /// Runs a walk and leaves the state as it was.
    #[inline]
    pub fn walk<T>(&mut self, run: impl FnOnce(&mut Self, Mark) -> T) -> T {
        let mark = self.mark();
        let result = run(self, mark);
        self.release(mark);
        result
    }

    #[inline]
    pub fn release(&mut self, mark: Mark) {
        let core = &mut *self.core;
        core.locals.truncate(mark.locals);
        core.heap.truncate(mark.heap);
        self.base = mark.base;
    }

    #[inline]
    pub fn offered_actions(&self) -> &'a [ActionId] {
        &self.program.menus[self.core.regs.question.menu].actions
    }

    /// A failure with no place of its own, as when work runs out in a helper, is shown at the question.
    #[inline(always)]
    fn call_walk(&mut self, part: Part, entry: Entry, args: [Value; 4]) -> Fallible<Value> {
        self.call(part, entry, args)
            .map_err(|failure| failure.at(self.program.menus[self.core.regs.question.menu].span))
    }

    /// The offered actions, less some of those that belong to cards which are not there.
    pub fn likely_actions(&mut self) -> Fallible<Vec<ActionId>> {
        self.scratch(|eval| {
            let actions = eval.call_walk(Part::Following, Entry::LikelyActions, [0; 4])?;
            Ok(eval.core.members(actions).iter().map(|&action| ActionId::from_value(action)).collect())
        })
    }

    /// The seat that is `me` in a seat's answer.
    pub fn actor(&self, decider: usize) -> usize {
        let acts_for = self.core.regs.question.acts_for;
        if acts_for == 0 { decider } else { index(acts_for) }
    }

    /// Where the generated code has left its last walk.
    pub fn cursor(&self) -> Cursor<'a> {
        let mut position = self.core.scratch.position;
        let action = &self.program.actions[position.action];
        if position.level == action.picks.len() {
            position.pool = EMPTY_LIST;
        }
        Cursor { action, position }
    }

    /// Gives a move's picks to the generated code. None if its action is not offered.
    #[inline]
    pub fn offer(&mut self, so_far: &Move) -> Option<ActionId> {
        let core = &mut *self.core;
        core.scratch.picked.assign(&so_far.picks);
        let offered = &self.program.menus[core.regs.question.menu].actions;
        so_far.action.filter(|action| offered.contains(action) && so_far.picks.len() <= Values::CAPACITY)
    }

    /// Begins one of the actions that are being asked for. None if a condition fails.
    pub fn open(&mut self, action: ActionId, seat: usize, mark: Mark) -> Fallible<Option<Cursor<'a>>> {
        self.follow(seat, &Move::of(action), mark)
    }

    /// Makes a move's picks. None if it is not legal as far as it goes.
    pub fn follow(&mut self, seat: usize, so_far: &Move, mark: Mark) -> Fallible<Option<Cursor<'a>>> {
        let Some(action) = self.offer(so_far) else { return Ok(None) };
        self.walk_on(Entry::Follow, [seat, action.index(), mark.locals, mark.base].map(|number| number as Value))
    }

    /// Makes a pick. None if it is no candidate, or if a condition then fails.
    pub fn take(&mut self, cursor: &Cursor<'a>, value: Value) -> Fallible<Option<Cursor<'a>>> {
        let scratch = &mut self.core.scratch;
        scratch.position = cursor.position;
        scratch.picked.assign(&[value]);
        self.walk_on(Entry::Resume, [0; 4])
    }

    /// Leaves the current frame at the action or the ability that it came to.
    fn walk_on(&mut self, entry: Entry, args: [Value; 4]) -> Fallible<Option<Cursor<'a>>> {
        let is_legal = self.call_walk(Part::Following, entry, args)? != 0;
        self.base = self.core.scratch.bound;
        Ok(is_legal.then(|| self.cursor()))
    }

    pub fn can_complete(&mut self, cursor: &Cursor<'a>) -> Fallible<bool> {
        self.core.scratch.position = cursor.position;
        Ok(cursor.is_complete() || self.call_walk(Part::Following, Entry::CanComplete, [0; 4])? != 0)
    }

    /// The picks after which a move that begins with this action can be completed.
    pub fn next_picks(&mut self, action: ActionId, cursor: &Cursor<'a>) -> Fallible<&[NextPick]> {
        let scratch = &mut self.core.scratch;
        scratch.position = cursor.position;
        scratch.next_picks.clear();
        self.call_walk(Part::Following, Entry::NextPicks, [action.value(), 0, 0, 0])?;
        Ok(&self.core.scratch.next_picks)
    }

    /// The pairs of an action and its first pick with which a move can begin.
    pub fn first_picks(&mut self, seat: usize, mark: Mark) -> Fallible<&[NextPick]> {
        self.core.scratch.next_picks.clear();
        self.call_walk(
            Part::Following,
            Entry::FirstPicks,
            [seat, mark.locals, mark.base, 0].map(|number| number as Value),
        )?;
        Ok(&self.core.scratch.next_picks)
    }

    pub fn options(&mut self, cursor: &Cursor<'a>) -> Fallible<Vec<Value>> {
        Ok(self.next_picks(ActionId::default(), cursor)?.iter().map(|next| next.pick).collect())
    }

    /// Adds a seat's complete moves to `moves`. False if there are over `limit`. With who knows each card, a pick must
    /// offer none that the seat does not.
    pub fn list_moves(
        &mut self,
        seat: usize,
        moves: &mut Vec<Move>,
        limit: usize,
        known: Option<&[u32]>,
    ) -> Fallible<bool> {
        let memos = &mut self.core.host_mut().memos;
        (memos.most_moves, memos.must_see) = (limit, known.map(|_| seat));
        known.unwrap_or_default().clone_into(&mut memos.known);
        std::mem::swap(&mut memos.moves, moves);
        let stopped = self.walk(|eval, mark| {
            eval.call_walk(
                Part::Listing,
                Entry::ListMoves,
                [seat, mark.locals, mark.base, 0].map(|number| number as Value),
            )
        });
        std::mem::swap(&mut self.core.host_mut().memos.moves, moves);
        Ok(stopped? == 0)
    }

    /// Fails if a pick offers a seat a card that it does not know.
    pub fn must_see(&self, known: &[u32], seat: usize, pick: &Pick, pool: Value) -> Fallible<()> {
        let is_hidden =
            |&&card: &&Value| Tag::Card.is(card) && known.get(index(card)).is_some_and(|known| known >> seat & 1 == 0);
        let Some(&card) = self.core.members(pool).iter().find(is_hidden) else { return Ok(()) };
        let zone = self.plain_name(Place { spot: Place::WHOLE, ..self.core.cards[index(card)].place }.value());
        Err(failure(
            "hidden-card-shown",
            format!("the pick `{}` offers seat {seat} a card in `{zone}` that they cannot see", pick.name),
            "make the zone visible to them, `reveal` the cards, or choose with \"look\": true or \"by\": \"chance\"",
        )
        .at(pick.span))
    }

    pub fn random_move(&mut self, seat: usize, rng: &mut Rng) -> Fallible<Move> {
        self.lend_rng(rng);
        let drawn = self.draw_move(seat);
        self.take_back_rng(rng);
        drawn
    }

    /// As `random_move`, with the generator that has been lent.
    #[inline]
    pub fn draw_move(&mut self, seat: usize) -> Fallible<Move> {
        let action = self.walk(|eval, mark| {
            let args = [seat, mark.locals, mark.base, 0].map(|number| number as Value);
            eval.call_walk(Part::Drawing, Entry::DrawMove, args)
        })?;
        Ok(Move { action: Some(ActionId::from_value(action)), picks: SmallVec::from_slice(&self.core.scratch.picked) })
    }

    #[inline]
    pub fn lend_rng(&mut self, rng: &Rng) {
        let (state, host) = self.core.parts();
        rng.lend(&mut state.scratch, &mut host.memos.rng);
    }

    #[inline]
    pub fn take_back_rng(&mut self, rng: &mut Rng) {
        let (state, host) = self.core.parts();
        rng.take_back(&state.scratch, &mut host.memos.rng);
    }
}
