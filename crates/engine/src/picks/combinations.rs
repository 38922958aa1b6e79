//! A pick among lists of cards. It is a pick of a set like any other, so that a person picks the cards themselves, but only
//! the members of the lists are candidates, and each member that is picked narrows the lists.

use crate::eval::{Eval, spend};
use crate::failure::Fallible;
use cardwright_codegen::state::Position;
use cardwright_ir::value::{DONE, EMPTY_LIST, NONE, Value, members};
use smallvec::SmallVec;

impl Eval<'_> {
    /// Leaves the pick in `position`. False if no list will do.
    pub fn prepare_combinations(&mut self, lists: Value, least: usize, is_choice: bool) -> Fallible<bool> {
        let core = &mut *self.core;
        let start = core.heap.len();
        for list in members(lists) {
            spend(core, members(core.heap[list]).len() * (1 + (core.heap.len() - start) / 16))?;
            for position in members(core.heap[list]) {
                let member = core.heap[position];
                if member != NONE && !core.heap[start..].contains(&member) {
                    core.heap.push(member);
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
        // An effect does what it can.
        let least = if most == 0 && is_choice { 0 } else { least };
        let (combinations, position) = (self.core.new_list(combinations), &mut self.core.scratch.position);
        *position = Position { pool, chosen: EMPTY_LIST, combinations, least, most, ..*position };
        Ok(least <= most)
    }

    /// A list as it would be picked: of identical copies, the pool's first are always taken first.
    fn with_first_copies(&mut self, list: Value, pool: Value) -> Fallible<Value> {
        self.spend(members(list).len() * (1 + members(pool).len() / 8))?;
        if !self.core.regs.has_copies.get() {
            let core = &mut *self.core;
            let start = core.heap.len();
            for position in members(list) {
                let member = core.heap[position];
                if member != NONE && !core.heap[start..].contains(&member) {
                    core.heap.push(member);
                }
            }
            return Ok(core.list_from(start));
        }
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
    pub fn narrow_combinations(&mut self, picked: Value) -> Fallible<bool> {
        let core = &mut *self.core;
        let Position { chosen, combinations, .. } = core.scratch.position;
        let (size, start, mut most) = (members(chosen).len(), core.heap.len(), 0);
        spend(core, members(combinations).len())?;
        if picked == DONE {
            return Ok(size == 0 || core.members(combinations).iter().any(|&list| members(list).len() == size));
        }
        for position in members(combinations) {
            let list = core.heap[position];
            if core.members(list).contains(&picked) {
                most = most.max(members(list).len());
                core.heap.push(list);
            }
        }
        (core.scratch.position.combinations, core.scratch.position.most) = (core.list_from(start), most);
        Ok(most > 0)
    }

    /// In a search that takes members in the pool's order: whether each list has a member that was passed over.
    pub fn has_passed_every_combination(&self, floor: usize) -> bool {
        let (core, set) = (&*self.core, self.core.scratch.position);
        let (chosen, passed) = (core.members(set.chosen), &core.members(set.pool)[..floor]);
        let is_lost = |member: &Value| passed.contains(member) && !chosen.contains(member);
        core.members(set.combinations).iter().all(|&list| core.members(list).iter().any(is_lost))
    }
}
