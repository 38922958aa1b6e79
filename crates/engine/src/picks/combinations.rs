//! A pick among lists of cards. It is a pick of a set like any other, so that a person picks the cards themselves, but only
//! the members of the lists are candidates, and each member that is picked narrows the lists.

use crate::eval::{Eval, spend};
use crate::failure::Fallible;
use cardwright_codegen::state::Position;
use cardwright_ir::value::{self, DONE, EMPTY_LIST, NONE, Value, members};
use smallvec::SmallVec;

/// A member of the pool: the position of its first copy, and the last lists to have named it and to have taken it.
struct Candidate {
    first_copy: usize,
    named_by: Option<usize>,
    taken_by: Option<usize>,
}

/// By the low byte of a value: where in the pool it was last found. The lists name the same few members many times over.
struct Finder([u16; 256]);

impl Finder {
    #[inline]
    fn position(&mut self, pool: &[Value], member: Value) -> Option<usize> {
        let last = &mut self.0[usize::from(member as u8)];
        if pool.get(usize::from(*last)) == Some(&member) {
            return Some(usize::from(*last));
        }
        pool.iter().position(|&known| known == member).inspect(|&found| *last = found as u16)
    }
}

impl Eval<'_> {
    /// Leaves the pick in `position`. False if no list will do.
    pub fn prepare_combinations(&mut self, lists: Value, least: usize, is_choice: bool) -> Fallible<bool> {
        let core = &mut *self.core;
        let (start, mut finder) = (core.heap.len(), Finder([0; _]));
        for list in members(lists) {
            spend(core, members(core.heap[list]).len() * (1 + (core.heap.len() - start) / 16))?;
            for position in members(core.heap[list]) {
                let member = core.heap[position];
                if member != NONE && finder.position(&core.heap[start..], member).is_none() {
                    core.heap.push(member);
                }
            }
        }
        let pool = self.core.list_from(start);
        self.sort_copies_together(pool);
        let combinations = self.with_first_copies(lists, pool, &mut finder)?;
        let most = self.core.members(combinations).iter().map(|&list| members(list).len()).max().unwrap_or(0);
        // An effect does what it can.
        let least = if most == 0 && is_choice { 0 } else { least };
        let position = &mut self.core.scratch.position;
        *position = Position { pool, chosen: EMPTY_LIST, combinations, least, most, ..*position };
        Ok(least <= most)
    }

    /// The lists as they would be picked, less the empty ones: of identical copies, the pool's first are always taken first.
    fn with_first_copies(&mut self, lists: Value, pool: Value, finder: &mut Finder) -> Fallible<Value> {
        let pool: SmallVec<[Value; 32]> = self.core.members(pool).into();
        let first_copy = |position: usize| {
            let alike = (0..position).rev().take_while(|&earlier| self.look_alike(pool[earlier], pool[position]));
            alike.filter(|&earlier| self.are_copies(pool[earlier], pool[position])).last().unwrap_or(position)
        };
        let new = |position| Candidate { first_copy: first_copy(position), named_by: None, taken_by: None };
        let mut candidates: SmallVec<[Candidate; 32]> = (0..pool.len()).map(new).collect();
        let (core, candidates) = (&mut *self.core, &mut candidates[..]);
        spend(core, members(lists).len())?;
        let (start, mut count) = (core.heap.len(), 0);
        core.heap.resize(start + members(lists).len(), EMPTY_LIST);
        for number in members(lists) {
            let (list, first) = (core.heap[number], core.heap.len());
            spend(core, members(list).len() * (1 + pool.len() / 8))?;
            for member in members(list) {
                let Some(named) = finder.position(&pool, core.heap[member]) else { continue };
                if candidates[named].named_by.replace(number) == Some(number) {
                    continue;
                }
                let first_copy = candidates[named].first_copy;
                let is_free = |it: &Candidate| it.first_copy == first_copy && it.taken_by != Some(number);
                let taken = candidates[first_copy..].iter().position(is_free).map_or(named, |free| first_copy + free);
                candidates[taken].taken_by = Some(number);
                core.heap.push(pool[taken]);
            }
            core.heap[start + count] = core.list_from(first);
            count += usize::from(core.heap.len() > first);
        }
        Ok(value::list(start, count))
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
