//! The general searches that expressions cannot spell out: orders, runs, and the best disjoint cover.

use crate::eval::{Eval, spend};
use crate::failure::Fallible;
use cardwright_codegen::state::StateData;
use cardwright_ir::value::{self, Value};
use smallvec::SmallVec;

impl Eval<'_> {
    /// Runs a search on each member of a list with its key.
    pub fn with_keys(
        &mut self,
        list: Value,
        keys: Value,
        search: impl FnOnce(&mut StateData, &mut [(Value, Value)]) -> Fallible<Value>,
    ) -> Fallible<Value> {
        let (state, host) = self.core.parts();
        let keyed = &mut host.memos.pairs;
        keyed.clear();
        keyed.extend(state.members(list).iter().copied().zip(state.members(keys).iter().copied()));
        search(state, keyed)
    }

    /// For each of some lists, its place among them in the order of a dictionary.
    pub fn rank_keys(&mut self, keys: Value) -> Fallible<Value> {
        self.spend_time(8 * self.core.members(keys).iter().map(|&key| value::members(key).len()).sum::<usize>())?;
        let (state, host) = self.core.parts();
        let (sorted, start) = (&mut host.memos.values, state.heap.len());
        sorted.clear();
        sorted.extend_from_slice(state.members(keys));
        sorted.sort_unstable_by(|&a, &b| state.compare(a, b));
        for position in value::members(keys) {
            let rank = sorted.partition_point(|&other| state.compare(other, state.heap[position]).is_lt());
            state.heap.push(rank as Value);
        }
        Ok(state.list_from(start))
    }
}

/// Writes members in the order of their keys, and then the keys, in room that is kept for them.
pub(crate) fn sort(state: &mut StateData, keyed: &mut [(Value, Value)], start: usize) -> Value {
    keyed.sort_by_key(|&(_, key)| key);
    let sorted = keyed.iter().map(|pair| pair.0).chain(keyed.iter().map(|pair| pair.1));
    state.heap[start..].iter_mut().zip(sorted).for_each(|(room, value)| *room = value);
    0
}

/// Every way to take at least `least` members whose keys go up one at a time.
pub(crate) fn runs(state: &mut StateData, keyed: &mut [(Value, Value)], least: Value) -> Fallible<Value> {
    keyed.sort_by_key(|&(_, key)| key);
    let mut runs: SmallVec<[Value; 64]> = SmallVec::new();
    // The positions of the run so far. Each step tries to extend it with the member at `next`.
    let (mut run, mut next) = (SmallVec::<[usize; 16]>::new(), 0);
    loop {
        spend(state, run.len())?;
        let rise = keyed.get(next).map(|&(_, key)| run.last().map_or(1, |&last| key - keyed[last].1));
        match rise {
            Some(0) => {}
            Some(1) => {
                run.push(next);
                if run.len() as Value >= least {
                    runs.push(state.new_list(run.iter().map(|&position| keyed[position].0)));
                }
            }
            _ => match run.pop() {
                Some(last) => next = last,
                None => return Ok(state.new_list(runs)),
            },
        }
        next += 1;
    }
}

/// Of these groups with their weights, those that share no member and weigh most together. With `all`, a list of
/// every such choice.
pub(crate) fn best_covers(state: &mut StateData, weighted: &[(Value, Value)], all: bool) -> Fallible<Value> {
    let mut universe: SmallVec<[Value; 32]> = SmallVec::new();
    let mut groups: SmallVec<[Group; 32]> = SmallVec::new();
    for &(list, weight) in weighted.iter().filter(|(_, weight)| *weight > 0) {
        let mut members = 0;
        for &member in state.members(list) {
            let bit = universe.iter().position(|&known| known == member).unwrap_or_else(|| {
                universe.push(member);
                universe.len() - 1
            });
            members |= 1u128.checked_shl(bit as u32).ok_or_else(|| {
                let message = "`best_cover` is given more than 128 different members";
                crate::failure::failure("too-costly", message, "give it groups out of fewer cards")
            })?;
        }
        // An empty group covers nothing, and would let the search go deeper than there are members.
        if members != 0 {
            groups.push(Group { list, members, weight });
        }
    }
    let mut best = Best { weight: -1, covers: SmallVec::new(), keeps_ties: all };
    extend_cover(state, &groups, 0, &mut (0, SmallVec::new()), &mut best)?;
    Ok(if all { state.new_list(best.covers) } else { best.covers[0] })
}

fn extend_cover(
    state: &mut StateData,
    groups: &[Group],
    used: u128,
    cover: &mut Cover,
    best: &mut Best,
) -> Fallible<()> {
    spend(state, groups.len())?;
    if cover.0 > best.weight {
        best.covers.clear();
        best.weight = cover.0;
    }
    if cover.0 == best.weight && (best.keeps_ties || best.covers.is_empty()) {
        best.covers.push(state.new_list(cover.1.iter().copied()));
    }
    for (position, group) in groups.iter().enumerate().filter(|(_, group)| group.members & used == 0) {
        cover.0 += group.weight;
        cover.1.push(group.list);
        extend_cover(state, &groups[position + 1..], used | group.members, cover, best)?;
        cover.1.pop();
        cover.0 -= group.weight;
    }
    Ok(())
}

/// The heaviest covers so far.
struct Best {
    weight: Value,
    covers: SmallVec<[Value; 4]>,
    keeps_ties: bool,
}

struct Group {
    list: Value,
    members: u128,
    weight: Value,
}

/// A total weight, and the groups that make it.
type Cover = (Value, SmallVec<[Value; 8]>);
