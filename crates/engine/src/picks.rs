//! A move is a series of small picks. A cursor walks them, binding each in a frame above the call stack, and a pick is
//! offered only if the move can still be completed.

mod combinations;
mod copies;
mod random;

use crate::eval::Eval;
use crate::failure::{Failure, Fallible, failure};
use crate::instr::{ActionId, EVENT, FIXED_SLOTS, ME};
use crate::ir::Type;
use crate::program::{AT_MOST, Action, PHASE, SO_FAR, Size};
use crate::value::{DONE, EMPTY_LIST, NONE, Tag, Value, index, members};
use smallvec::SmallVec;

/// The most candidates of one pick.
const MAX_CANDIDATES: usize = 100_000;
/// The most values in all the sets that an action picks. The search for a move takes a level of the stack for each.
const MAX_PICKED: usize = 256;

/// With no more candidates than this left for a set, trying them costs less than asking whether that is of use.
const FEW_LEFT: usize = 3;

/// An action and its picks so far. It means something only at the decision that it came from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Move {
    pub(crate) action: Option<ActionId>,
    pub(crate) picks: SmallVec<[Value; 8]>,
}

impl Move {
    pub(crate) fn of(action: ActionId) -> Move {
        Move { action: Some(action), picks: SmallVec::new() }
    }

    pub fn begins_with(&self, start: &Move) -> bool {
        self.action == start.action && self.picks.starts_with(&start.picks)
    }

    pub(crate) fn with(&self, pick: Value) -> Move {
        let mut longer = self.clone();
        longer.picks.push(pick);
        longer
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    /// The move's action, or once its picks are made, the ability that it uses.
    pub action: &'a Action,
    pub level: usize,
    pub base: usize,
    /// The candidates of this pick, identical copies being neighbours.
    pub pool: Value,
    /// The members of a set so far; once complete, the last pick's value.
    pub chosen: Value,
    /// For a pick among lists: those that hold all of `chosen`.
    combinations: Value,
    least: usize,
    most: usize,
    /// In a search, a set's members are taken in the pool's order, from here on.
    floor: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn with_no_pool(action: &'a Action, level: usize, base: usize, chosen: Value) -> Self {
        Cursor { action, level, base, pool: EMPTY_LIST, chosen, combinations: EMPTY_LIST, least: 1, most: 1, floor: 0 }
    }

    #[inline]
    pub fn is_complete(&self) -> bool {
        self.level == self.action.picks.len()
    }

    /// Whether every candidate of this pick leads to a legal move.
    #[inline]
    fn nothing_can_fail(&self) -> bool {
        self.level + 1 == self.action.picks.len()
            && self.action.ability.is_none_or(|link| !link.may_refuse)
            && self.action.picks[self.level].conditions.is_empty()
            && self.action.picks[self.level].combinations.is_none()
    }
}

/// The extent of the stack and the heap before a walk.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub locals: usize,
    pub heap: usize,
    pub base: usize,
}

/// Is given each candidate with its position in the pool, and says whether to stop.
type Candidates<'v, 'a> = dyn FnMut(&mut Eval<'a>, Value, usize) -> Fallible<bool> + 'v;

impl<'a> Eval<'a> {
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { locals: self.core.locals.len(), heap: self.core.heap.len(), base: self.base }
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
        self.core.locals.truncate(mark.locals);
        self.core.heap.truncate(mark.heap);
        self.base = mark.base;
    }

    #[inline]
    pub fn offered_actions(&self) -> &'a [ActionId] {
        &self.program.menus[self.core.regs.question.menu].actions
    }

    /// The offered actions, less some of those that belong to cards which are not there.
    #[inline]
    pub fn likely_actions(&self) -> impl Iterator<Item = ActionId> + use<'a> {
        let roster = self.program.shortcuts.action_rosters.get(self.core.regs.question.menu);
        let (offered, due) =
            (self.offered_actions(), roster.and_then(Option::as_ref).map(|roster| roster.due(self.core, NONE)));
        let count = due.as_ref().map_or(offered.len(), |due| due.len());
        (0..count).map(move |number| offered[due.as_ref().map_or(number, |due| due[number] as usize)])
    }

    /// Begins one of the actions that are being asked for. None if a condition fails.
    #[inline]
    pub fn open(&mut self, action: ActionId, seat: usize, mark: Mark) -> Fallible<Option<Cursor<'a>>> {
        let action = &self.program.actions[action];
        self.bind_asked(action, seat, mark);
        self.begin(action)
    }

    #[inline]
    fn frame_size(&self, action: &Action) -> usize {
        action.routine.map_or(0, |routine| self.program.routines[routine].slots)
    }

    /// The seat that is `me` in a seat's answer.
    #[inline(always)]
    pub fn actor(&self, decider: usize) -> usize {
        self.core.regs.question.acts_for.map_or(decider, usize::from)
    }
    /// A choice has no frame of its own.
    #[inline(always)]
    fn bind_asked(&mut self, action: &Action, seat: usize, mark: Mark) {
        let question = &self.core.regs.question;
        match action.routine {
            Some(_) => {
                self.bind(action, [Tag::Player.of(self.actor(seat)), question.source, question.event], mark.locals)
            }
            None => self.base = mark.base,
        }
    }

    #[inline(always)]
    fn bind(&mut self, action: &Action, slots: [Value; FIXED_SLOTS], base: usize) {
        let end = base + self.frame_size(action);
        if self.core.locals.len() < end {
            self.core.locals.resize(end, 0);
        }
        self.core.locals[base..base + FIXED_SLOTS].copy_from_slice(&slots);
        self.base = base;
    }

    #[inline(always)]
    fn conditions_hold(&mut self, action: &Action) -> Fallible<bool> {
        for &condition in &action.conditions {
            if !self.test(condition)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn begin(&mut self, action: &'a Action) -> Fallible<Option<Cursor<'a>>> {
        if self.conditions_hold(action)? { self.arrive(action, 0, NONE) } else { Ok(None) }
    }

    /// Moves on to a pick, or past the last.
    #[inline(always)]
    fn arrive(&mut self, action: &'a Action, level: usize, last: Value) -> Fallible<Option<Cursor<'a>>> {
        if level == action.picks.len() && action.ability.is_none() {
            return Ok(Some(Cursor::with_no_pool(action, level, self.base, last)));
        }
        self.prepare_pick(action, level, last)
    }

    fn prepare_pick(&mut self, action: &'a Action, level: usize, last: Value) -> Fallible<Option<Cursor<'a>>> {
        let base = self.base;
        let mut cursor = Cursor::with_no_pool(action, level, base, last);
        let Some(pick) = action.picks.get(level) else {
            if let Some(link) = action.ability
                && let card = self.local(link.card)
                && let Some(ability) = self.ability_of(card, link.ability, link.of_back)
                && self.has_abilities(card)?
            {
                let slots = [self.local(ME), card, self.local(EVENT)];
                let ability = &self.program.actions[self.program.menus[ability].actions[0]];
                self.bind(ability, slots, base + self.frame_size(action));
                return self.begin(ability);
            }
            return Ok(Some(cursor));
        };
        if let Some(lists) = pick.combinations {
            return self.prepare_combinations(cursor, lists).map_err(|failure| failure.at(pick.span));
        }
        let is_rough = self.is_rough && matches!(pick.size, Size::One { .. });
        let candidates = self.rough(pick).filter(|_| is_rough).map_or(pick.candidates, |rough| rough.pool);
        cursor.pool = self.eval(candidates).map_err(|failure| failure.at(pick.span))?;
        cursor.chosen = EMPTY_LIST;
        let available = members(cursor.pool).len();
        if available > MAX_CANDIDATES {
            return Err(too_large_a_pick(format!("this pick has more than {MAX_CANDIDATES} candidates")).at(pick.span));
        }
        if !is_rough && self.core.regs.has_copies && available > 1 && matches!(pick.ty, Type::Card | Type::Target) {
            self.sort_copies_together(cursor.pool);
        }
        if let Size::Many { least, most } = pick.size {
            let (least, most) = (self.get(least)?.max(0) as usize, self.get(most)?.max(0) as usize);
            cursor.most = most.min(available);
            // Parameters gate, but effects do what they can.
            cursor.least = if action.routine.is_none() { least.min(cursor.most) } else { least };
            if cursor.least > cursor.most {
                return Ok(None);
            }
        }
        Ok(Some(cursor))
    }

    #[inline]
    pub fn has_abilities(&mut self, card: Value) -> Fallible<bool> {
        self.program.has_abilities.map_or(Ok(true), |tracker| Ok(self.read(tracker, card)? != 0))
    }
    #[inline]
    pub fn ability_of(&self, card: Value, slot: usize, of_back: bool) -> Option<usize> {
        let card = Tag::Card.is(card).then(|| self.core.cards[index(card)])?;
        let face = if of_back { self.program.kinds[card.kind as usize].back? } else { card.face };
        self.program.abilities[slot][face as usize]
    }

    /// The pick that picks nothing more, if that is allowed here.
    #[inline]
    fn closing_pick(&self, cursor: &Cursor<'a>) -> Option<Value> {
        match cursor.action.picks[cursor.level].size {
            Size::One { optional } => optional.then_some(NONE),
            Size::Many { .. } => (members(cursor.chosen).len() >= cursor.least).then_some(DONE),
        }
    }

    /// Visits what may be picked next, whether or not the move can then be completed. True if `visit` stopped.
    #[inline]
    pub fn each_candidate(
        &mut self,
        cursor: &Cursor<'a>,
        mut visit: impl FnMut(&mut Eval<'a>, Value, usize) -> Fallible<bool>,
    ) -> Fallible<bool> {
        let pool = members(cursor.pool);
        let mut previous = NONE;
        if cursor.most > 0 {
            for position in cursor.floor..pool.len() {
                let candidate = self.core.heap[pool.start + position];
                if candidate == NONE
                    || cursor.chosen != EMPTY_LIST && self.core.members(cursor.chosen).contains(&candidate)
                {
                    continue;
                }
                if !self.are_copies(std::mem::replace(&mut previous, candidate), candidate)
                    && visit(self, candidate, position)?
                {
                    return Ok(true);
                }
            }
        }
        self.closing_pick(cursor).map_or(Ok(false), |closing| visit(self, closing, pool.len()))
    }

    pub fn is_candidate(&self, cursor: &Cursor<'a>, pick: Value) -> bool {
        let in_pool =
            || self.core.members(cursor.pool).contains(&pick) && !self.core.members(cursor.chosen).contains(&pick);
        !cursor.is_complete()
            && (self.closing_pick(cursor) == Some(pick) || cursor.most > 0 && pick != NONE && in_pool())
    }

    /// Makes a pick. None if a condition then fails.
    #[inline]
    pub fn take(&mut self, cursor: &Cursor<'a>, mut value: Value) -> Fallible<Option<Cursor<'a>>> {
        let pick = &cursor.action.picks[cursor.level];
        self.base = cursor.base;
        if let Size::Many { .. } = pick.size {
            // The set is kept in the pool's order, so that the order of picking makes no difference.
            self.spend(members(cursor.pool).len())
                .and_then(|()| self.check_set_size(cursor))
                .map_err(|failure| failure.at(pick.span))?;
            let chosen = self.chosen_with(cursor, |_, member| member == value);
            let mut next = Cursor { chosen, floor: 0, ..*cursor };
            if pick.combinations.is_some() && !self.narrow_combinations(&mut next, value)? {
                return Ok(None);
            }
            if value != DONE && members(chosen).len() < next.most {
                return Ok(Some(next));
            }
            value = chosen;
        }
        if cursor.action.routine.is_some() {
            self.store(pick.slot, value);
        }
        for &condition in &pick.conditions {
            if !self.test(condition)? {
                return Ok(None);
            }
        }
        self.arrive(cursor.action, cursor.level + 1, value)
    }

    /// The chosen members and some more of the pool, in its order. `is_added` is given a position and its member.
    #[inline]
    fn chosen_with(&mut self, cursor: &Cursor<'a>, is_added: impl Fn(usize, Value) -> bool) -> Value {
        let (heap, mut chosen) = (&mut self.core.heap, members(cursor.chosen));
        let start = heap.len();
        for (position, at) in members(cursor.pool).enumerate() {
            let member = heap[at];
            let is_chosen = !chosen.is_empty() && heap[chosen.start] == member;
            chosen.start += usize::from(is_chosen);
            if is_chosen || is_added(position, member) {
                heap.push(member);
            }
        }
        self.core.list_from(start)
    }

    /// Only a set of unusual size pays for the looks at its members, and counts the action's other sets.
    #[inline]
    fn check_set_size(&mut self, cursor: &Cursor<'a>) -> Fallible<()> {
        let (picks, size) = (&cursor.action.picks, members(cursor.chosen).len());
        if size < 8 {
            return Ok(());
        }
        let most = MAX_PICKED / picks.iter().filter(|pick| matches!(pick.size, Size::Many { .. })).count();
        if size >= most {
            return Err(too_large_a_pick(format!("this pick can take more than {most} values")));
        }
        self.spend_time(members(cursor.pool).len() * size / 16)
    }

    /// As `take`, in a search that visits each set once.
    fn take_in_order(&mut self, cursor: &Cursor<'a>, value: Value, position: usize) -> Fallible<Option<Cursor<'a>>> {
        let same_set = |next: &Cursor<'a>| std::ptr::eq(next.action, cursor.action) && next.level == cursor.level;
        let next = self.take(cursor, value)?;
        Ok(next.map(|next| if same_set(&next) { Cursor { floor: position + 1, ..next } } else { next }))
    }

    /// Whether a set that is begun is known to lead to no move.
    #[inline]
    fn is_hopeless(&mut self, cursor: &Cursor<'a>) -> bool {
        let (pool, chosen) = (members(cursor.pool), members(cursor.chosen).len());
        if cursor.combinations != EMPTY_LIST {
            return cursor.floor > 0 && self.has_passed_every_combination(cursor);
        }
        let Some(outlook) = cursor.action.picks[cursor.level].outlook else { return false };
        if chosen == 0 || pool.len() - cursor.floor <= FEW_LEFT || chosen + 1 >= cursor.most {
            return false;
        }
        self.base = cursor.base;
        self.scratch(|eval| {
            let at_most = eval.chosen_with(cursor, |position, _| position >= cursor.floor);
            // It may read what the conditions themselves guard against, so a failure decides nothing.
            let holds = |eval: &mut Self| !matches!(eval.test(outlook), Ok(false));
            members(at_most).len() < cursor.least
                || !eval.with_temp(SO_FAR, cursor.chosen, |eval| eval.with_temp(AT_MOST, at_most, holds))
        })
    }

    pub fn can_complete(&mut self, cursor: &Cursor<'a>) -> Fallible<bool> {
        if cursor.is_complete() {
            return Ok(true);
        }
        self.spend(0).map_err(|failure| failure.at(cursor.action.picks[cursor.level].span))?;
        if self.is_hopeless(cursor) {
            return Ok(false);
        }
        let search: &mut Candidates<'_, 'a> = &mut |eval, value, position| {
            eval.scratch(|eval| {
                eval.take_in_order(cursor, value, position)?.map_or(Ok(false), |next| eval.can_complete(&next))
            })
        };
        self.each_candidate(cursor, search)
    }

    /// Visits the picks after which the move can be completed.
    #[inline]
    pub fn each_option(&mut self, cursor: &Cursor<'a>, mut visit: impl FnMut(Value)) -> Fallible<()> {
        let nothing_can_fail = cursor.nothing_can_fail();
        self.each_candidate(cursor, |eval, value, _| {
            if nothing_can_fail
                || eval.scratch(|eval| eval.take(cursor, value)?.map_or(Ok(false), |next| eval.can_complete(&next)))?
            {
                visit(value);
            }
            Ok(false)
        })
        .map(drop)
    }

    pub fn has_move(&mut self, seat: usize) -> Fallible<bool> {
        self.walk(|eval, mark| {
            for action in eval.likely_actions() {
                if let Some(cursor) = eval.open(action, seat, mark)?
                    && eval.can_complete(&cursor)?
                {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// Makes a move's picks. None if it is not legal as far as it goes.
    pub fn follow(&mut self, seat: usize, so_far: &Move, mark: Mark) -> Fallible<Option<Cursor<'a>>> {
        let Some(action) = so_far.action.filter(|action| self.offered_actions().contains(action)) else {
            return Ok(None);
        };
        let mut cursor = self.open(action, seat, mark)?;
        for &pick in &so_far.picks {
            let Some(here) = cursor.filter(|cursor| self.is_candidate(cursor, pick)) else { return Ok(None) };
            cursor = self.take(&here, pick)?;
        }
        Ok(cursor)
    }

    /// Adds a seat's complete moves to `moves`, and `pools` sees each pick's candidates. False if there are over `limit`.
    pub fn list_moves(
        &mut self,
        seat: usize,
        moves: &mut Vec<Move>,
        limit: usize,
        pools: &impl Fn(&Eval<'a>, &Cursor<'a>) -> Fallible<()>,
    ) -> Fallible<bool> {
        self.walk(|eval, mark| {
            for action in eval.likely_actions() {
                if let Some(cursor) = eval.open(action, seat, mark)?
                    && eval.list_from_cursor(&cursor, &mut Move::of(action), moves, limit, pools)?
                {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    fn list_from_cursor(
        &mut self,
        cursor: &Cursor<'a>,
        so_far: &mut Move,
        moves: &mut Vec<Move>,
        limit: usize,
        pools: &impl Fn(&Eval<'a>, &Cursor<'a>) -> Fallible<()>,
    ) -> Fallible<bool> {
        if cursor.is_complete() {
            moves.push(so_far.clone());
            return Ok(moves.len() > limit);
        }
        self.spend(0).map_err(|failure| failure.at(cursor.action.picks[cursor.level].span))?;
        pools(self, cursor)?;
        if self.is_hopeless(cursor) {
            return Ok(false);
        }
        let search: &mut Candidates<'_, 'a> = &mut |eval, value, position| {
            so_far.picks.push(value);
            let overflowed = eval.scratch(|eval| match eval.take_in_order(cursor, value, position)? {
                Some(next) => eval.list_from_cursor(&next, so_far, moves, limit, pools),
                None => Ok(false),
            });
            so_far.picks.pop();
            overflowed
        };
        self.each_candidate(cursor, search)
    }

    #[cold]
    pub fn stuck(&self, seat: usize) -> Box<Failure> {
        let phase = self.plain_name(self.core.vars[PHASE]);
        failure(
            "stuck",
            format!("seat {seat} has no legal move in the phase `{phase}`"),
            "add an action that is always legal, such as `pass`, or give the phase \"skip_if_no_action\": true",
        )
        .at(self.program.menus[self.core.regs.question.menu].span)
    }
}

#[cold]
fn too_large_a_pick(message: String) -> Box<Failure> {
    failure("too-costly", message, "narrow it with `where`, `up_to` or `step`, or split it into several choices")
}
