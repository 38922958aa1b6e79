//! A pick among lists of cards. It is a pick of a set like any other, so that a person picks the cards themselves, but only
//! the members of the lists are candidates, and each member that is picked narrows the lists.

use super::Cursor;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::instr::ExprId;
use crate::program::Size;
use crate::value::{DONE, EMPTY_LIST, NONE, Value, members};
use smallvec::SmallVec;

impl<'a> Eval<'a> {
    pub(super) fn prepare_combinations(&mut self, cursor: Cursor<'a>, lists: ExprId) -> Fallible<Option<Cursor<'a>>> {
        let (lists, start) = (self.eval(lists)?, self.core.heap.len());
        for list in members(lists) {
            for position in members(self.core.heap[list]) {
                let member = self.core.heap[position];
                self.spend((self.core.heap.len() - start) / 16)?;
                if member != NONE && !self.core.heap[start..].contains(&member) {
                    self.core.heap.push(member);
                }
            }
        }
        let pool = self.core.list_from(start);
        self.sort_copies_together(pool);
        let mut combinations = SmallVec::<[Value; 32]>::new();
        for list in members(lists) {
            let combination = self.with_first_copies(self.core.heap[list], pool)?;
            combinations.extend((combination != EMPTY_LIST).then_some(combination));
        }
        let most = combinations.iter().map(|&list| members(list).len()).max().unwrap_or(0);
        let least = match cursor.action.picks[cursor.level].size {
            // An effect does what it can.
            _ if most == 0 && cursor.action.routine.is_none() => 0,
            Size::Many { least, .. } => self.get(least)? as usize,
            Size::One { .. } => 1,
        };
        let combinations = self.core.new_list(combinations);
        Ok((least <= most).then_some(Cursor { pool, chosen: EMPTY_LIST, combinations, least, most, ..cursor }))
    }

    /// A list as it would be picked: of identical copies, the pool's first are always taken first.
    fn with_first_copies(&mut self, list: Value, pool: Value) -> Fallible<Value> {
        self.spend(members(list).len() * (1 + members(pool).len() / 8))?;
        let start = self.core.heap.len();
        for position in members(list) {
            let (heap, member) = (&self.core.heap, self.core.heap[position]);
            let is_free_copy =
                |&other: &Value| (other == member || self.are_copies(other, member)) && !heap[start..].contains(&other);
            let is_repeat = heap[members(list).start..position].contains(&member);
            let first = heap[members(pool)].iter().copied().find(is_free_copy).filter(|_| !is_repeat);
            self.core.heap.extend(first);
        }
        Ok(self.core.list_from(start))
    }

    /// Keeps the lists that fit a set which has just been given a member, or closed. False if none does.
    pub(super) fn narrow_combinations(&mut self, set: &mut Cursor<'a>, picked: Value) -> Fallible<bool> {
        let (size, start) = (members(set.chosen).len(), self.core.heap.len());
        self.spend(members(set.combinations).len())?;
        if picked == DONE {
            return Ok(size == 0 || self.core.members(set.combinations).iter().any(|&list| members(list).len() == size));
        }
        set.most = 0;
        for position in members(set.combinations) {
            let list = self.core.heap[position];
            if self.core.members(list).contains(&picked) {
                set.most = set.most.max(members(list).len());
                self.core.heap.push(list);
            }
        }
        set.combinations = self.core.list_from(start);
        Ok(set.most > 0)
    }

    /// In a search that takes members in the pool's order: whether each list has a member that was passed over.
    pub(super) fn has_passed_every_combination(&self, set: &Cursor<'a>) -> bool {
        let (chosen, passed) = (self.core.members(set.chosen), &self.core.members(set.pool)[..set.floor]);
        let is_lost = |member: &Value| passed.contains(member) && !chosen.contains(member);
        self.core.members(set.combinations).iter().all(|&list| self.core.members(list).iter().any(is_lost))
    }
}
