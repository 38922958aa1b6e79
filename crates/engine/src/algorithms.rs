//! The general searches that expressions cannot spell out: subsets, groups, runs, the best disjoint cover, and reach on a grid.

use crate::eval::Eval;
use crate::failure::Fallible;
use crate::value::{self, Value};
use smallvec::SmallVec;

impl Eval<'_> {
    /// Every subset of `least` to `most` members, smaller ones first, each in the list's order.
    pub fn subsets(&mut self, list: Value, least: Value, most: Value) -> Fallible<Value> {
        let source = value::members(list);
        let (first, sizes) = (self.core.heap.len(), least.max(0)..=most.min(source.len() as i64));
        let mut counts = SmallVec::<[usize; 16]>::new();
        for size in sizes.clone() {
            let (size, mut count) = (size as usize, 0);
            let mut chosen: SmallVec<[usize; 16]> = (0..size).collect();
            loop {
                self.spend(size + 1)?;
                for &position in &chosen {
                    self.core.heap.push(self.core.heap[source.start + position]);
                }
                count += 1;
                let Some(last) = (0..size).rfind(|&n| chosen[n] < source.len() - size + n) else { break };
                let next = chosen[last] + 1;
                chosen[last..].iter_mut().zip(next..).for_each(|(position, value)| *position = value);
            }
            counts.push(count);
        }
        // The subsets lie end to end, so their places follow from their sizes.
        let lengths = sizes.zip(counts).flat_map(|(size, count)| std::iter::repeat_n(size as usize, count));
        let subsets =
            lengths.scan(first, |start, length| Some(value::list(std::mem::replace(start, *start + length), length)));
        Ok(self.core.new_list(subsets))
    }

    /// Members with their keys, as one list for each key, lowest first.
    pub fn groups(&mut self, keyed: &mut [(Value, Value)]) -> Value {
        keyed.sort_by_key(|&(_, key)| key);
        let groups = keyed.chunk_by(|a, b| a.1 == b.1).map(|group| self.core.new_list(group.iter().map(|pair| pair.0)));
        let groups: SmallVec<[Value; 16]> = groups.collect();
        self.core.new_list(groups)
    }

    /// Every way to take at least `least` members whose keys go up one at a time.
    pub fn runs(&mut self, keyed: &mut [(Value, Value)], least: Value) -> Fallible<Value> {
        keyed.sort_by_key(|&(_, key)| key);
        let mut runs: SmallVec<[Value; 64]> = SmallVec::new();
        // The positions of the run so far. Each step tries to extend it with the member at `next`.
        let (mut run, mut next) = (SmallVec::<[usize; 16]>::new(), 0);
        loop {
            self.spend(run.len())?;
            let rise = keyed.get(next).map(|&(_, key)| run.last().map_or(1, |&last| key - keyed[last].1));
            match rise {
                Some(0) => {}
                Some(1) => {
                    run.push(next);
                    if run.len() as Value >= least {
                        runs.push(self.core.new_list(run.iter().map(|&position| keyed[position].0)));
                    }
                }
                _ => match run.pop() {
                    Some(last) => next = last,
                    None => return Ok(self.core.new_list(runs)),
                },
            }
            next += 1;
        }
    }

    /// Of these groups with their weights, those that share no member and weigh most together. With `all`, a list of
    /// every such choice.
    pub fn best_covers(&mut self, weighted: &[(Value, Value)], all: bool) -> Fallible<Value> {
        let mut universe: SmallVec<[Value; 32]> = SmallVec::new();
        let mut groups: SmallVec<[Group; 32]> = SmallVec::new();
        for &(list, weight) in weighted.iter().filter(|(_, weight)| *weight > 0) {
            let mut members = 0;
            for &member in self.core.members(list) {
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
        self.extend_cover(&groups, 0, &mut (0, SmallVec::new()), &mut best)?;
        Ok(if all { self.core.new_list(best.covers) } else { best.covers[0] })
    }

    fn extend_cover(&mut self, groups: &[Group], used: u128, cover: &mut Cover, best: &mut Best) -> Fallible<()> {
        self.spend(groups.len())?;
        if cover.0 > best.weight {
            best.covers.clear();
            best.weight = cover.0;
        }
        if cover.0 == best.weight && (best.keeps_ties || best.covers.is_empty()) {
            best.covers.push(self.core.new_list(cover.1.iter().copied()));
        }
        for (position, group) in groups.iter().enumerate().filter(|(_, group)| group.members & used == 0) {
            cover.0 += group.weight;
            cover.1.push(group.list);
            self.extend_cover(&groups[position + 1..], used | group.members, cover, best)?;
            cover.1.pop();
            cover.0 -= group.weight;
        }
        Ok(())
    }

    /// The other cells within `steps`, row by row, going only through cells that are passable.
    pub fn reach(
        &mut self,
        from: (usize, usize),
        steps: Value,
        mut passable: impl FnMut(&mut Self, Value) -> Fallible<bool>,
    ) -> Fallible<Value> {
        let (width, height) = self.program.grid;
        let neighbours = |(x, y): (usize, usize)| {
            let around = [(x, y.wrapping_sub(1)), (x.wrapping_sub(1), y), (x + 1, y), (x, y + 1)];
            around.into_iter().filter(move |&(x, y)| x < width && y < height)
        };
        self.spend(width * height)?;
        // One step meets no cell twice, and meets them in order.
        if steps == 1 {
            let (mut found, mut count) = ([0; 4], 0);
            for (x, y) in neighbours(from) {
                found[count % 4] = value::cell(x, y);
                count += usize::from(passable(self, value::cell(x, y))?);
            }
            return Ok(self.core.new_list(found[..count].iter().copied()));
        }
        let mut tested: SmallVec<[u64; 16]> = SmallVec::from_elem(0, height);
        tested[from.1] |= 1 << from.0;
        let mut found: SmallVec<[(Value, Value); 24]> = SmallVec::new();
        found.push((value::cell(from.0, from.1), 0));
        let mut next = 0;
        while let Some(&(cell, distance)) = found.get(next).filter(|(_, distance)| *distance < steps) {
            next += 1;
            for (x, y) in neighbours(value::coordinates(cell)) {
                if tested[y] >> x & 1 == 0 {
                    tested[y] |= 1 << x;
                    if passable(self, value::cell(x, y))? {
                        found.push((value::cell(x, y), distance + 1));
                    }
                }
            }
        }
        found[1..].sort_unstable();
        Ok(self.core.new_list(found[1..].iter().map(|&(cell, _)| cell)))
    }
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
