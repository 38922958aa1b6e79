//! Sorting, grouping, runs and subsets.

use super::Env;
use crate::generator::Generator;
use crate::interface::Query;
use crate::memory::{copy_words, each_member, heap, len_of, make_list, members_of};
use crate::wasm::{
    Field, Label, Val, Var, both, branch, choose, for_bits, for_range, leave_if, repeat, stack_words, when, while_true,
};
use cardwright_ir::expr::{Expr, Op, Temp};
use cardwright_ir::value::EMPTY_LIST;

/// A longer list than this is sorted by the engine.
const LONGEST_COUNTED: usize = 20;

/// The subsets of a list, one after another in the same room on the heap.
#[derive(Clone, Copy)]
pub struct Subsets {
    list: Val,
    least: Val,
    most: Val,
    /// The members, and after room for the most of those, their positions in the list.
    room: Val,
}

impl<'p> Generator<'p> {
    pub(super) fn sorted(&self, list: Val, temp: Temp, key: &'p Expr, env: &Env) -> Val {
        make_list(self.sort(list, self.ranks(list, temp, key, env)), len_of(list))
    }

    /// Puts on the heap a list's members in the order of their keys, and then those keys. Gives where they start.
    fn sort(&self, list: Val, keys: Val) -> Val {
        self.note_allocation();
        self.shared(("sort", []), [list, keys], |this, [list, keys]| {
            let (len, start) = (len_of(list), this.reserve(len_of(list) * 2));
            // A member's place is the number of those before it. Counting has no branch to guess.
            let by_counting = || {
                for_range(0, len, |position, _| {
                    let (key, before) = (members_of(keys).at(position).get(), Var::new(start));
                    for_range(0, len, |other, _| {
                        before.add(members_of(keys).at(other).get().lt(key + other.lt(position)))
                    });
                    heap().at(before.get()).set(members_of(list).at(position).get());
                    heap().at(before.get() + len).set(key);
                });
            };
            branch(len.gt(LONGEST_COUNTED), || _ = this.query(Query::Sort, &[list, keys, start]), by_counting);
            start
        })
    }

    /// One list for each key, lowest first.
    pub(super) fn groups(&self, list: Val, temp: Temp, key: &'p Expr, env: &Env) -> Val {
        let keys = self.keys(list, temp, key, env);
        self.shared(("groups", []), [list, keys], |this, [list, keys]| {
            // Most keys are small numbers, or -1 for none. Each of those is counted in its own word.
            let (counts, seen, all_bits) = (Field::word(stack_words(64), 0), Var::new(0), Var::new(0));
            each_member(keys, |key, _| {
                let (bit, count) = (key + 1, counts.at((key + 1) & 63));
                count.set(seen.get().bit(bit).select(count.get(), 0) + 1);
                seen.set(seen.get() | (Val::ONE << bit));
                all_bits.set(all_bits.get() | bit);
            });
            when(all_bits.get().is_below(64).is_zero(), || crate::wasm::leave(this.groups_by_sorting(list, keys)));
            let next = Var::new(this.reserve(len_of(list)));
            let groups = this.collect(seen.get().count_ones(), |add| {
                for_bits(seen.get(), |bit, _| {
                    let (start, count) = (next.get(), counts.at(bit).get());
                    add(make_list(start, count));
                    counts.at(bit).set(start);
                    next.set(start + count);
                });
            });
            for_range(0, len_of(list), |position, _| {
                let free = counts.at(members_of(keys).at(position).get() + 1);
                let place = free.get();
                heap().at(place).set(members_of(list).at(position).get());
                free.set(place + 1);
            });
            groups
        })
    }

    fn groups_by_sorting(&self, list: Val, keys: Val) -> Val {
        let (start, len) = (self.sort(list, keys), len_of(list));
        let (first, key) = (Var::new(start), |position: Val| heap().at(position + len).get());
        self.collect(len, |add| {
            for_range(start, start + len, |position, _| {
                let next = position + 1;
                when(next.eq(start + len) | key(next).ne(key(position)), || {
                    add(make_list(first.get(), next - first.get()));
                    first.set(next);
                });
            });
        })
    }

    /// The number of groups, if their keys are few enough to be bits.
    pub(super) fn count_groups(&self, list: &'p Expr, temp: Temp, key: &'p Expr, env: &Env) -> Option<Val> {
        if !matches!(key.op, Op::Position(domain) if self.program.domains[domain].values.len() < 63) {
            return None;
        }
        let seen = Var::new(0);
        self.each(self.unordered(list, env).map(temp, key, env), |key, _| seen.set(seen.get() | (Val::ONE << key)));
        Some(seen.get().count_ones())
    }

    pub(super) fn runs(&self, list: Val, least: Val, temp: Temp, key: &'p Expr, env: &Env) -> Val {
        let search = || {
            let keys = self.keys(list, temp, key, env);
            self.shared(("runs", []), [list, keys, least], |this, [list, keys, least]| {
                // Most lists hold no run, which shows in the keys' last six bits.
                let seen = Var::new(0);
                each_member(keys, |key, _| seen.set(seen.get() | (Val::ONE << key)));
                for_range(1, least.min(64), |_, _| seen.set(seen.get() & ((seen.get() << 1) | (seen.get() >> 63))));
                leave_if(seen.get().is_zero(), EMPTY_LIST);
                this.query(Query::Runs, &[list, keys, least])
            })
        };
        choose(len_of(list).lt(least.max(1)), || EMPTY_LIST.into(), search)
    }

    pub(super) fn subsets(&self, list: Val, least: Val, most: Val) -> Subsets {
        let most = most.min(len_of(list));
        Subsets { list, least: least.max(0), most, room: self.reserve(most.max(0) * 2) }
    }

    /// Smaller ones come first, each in the list's order. The body must not keep the list that it is given.
    pub(super) fn each_subset(&self, Subsets { list, least, most, room }: Subsets, body: impl FnOnce(Val, Label)) {
        let (members, positions) = (heap().at(room), heap().at(room + most));
        for_range(least, most + 1, |size, end| {
            // From this member on, they are neighbours that begin at `position`.
            let (first, position) = (Var::new(0), Var::new(0));
            repeat(|again| {
                for_range(first.get(), size, |member, _| {
                    positions.at(member).set(position.get());
                    members.at(member).set(members_of(list).at(position.get()).get());
                    position.add(1);
                });
                self.spend(size + 1);
                body(make_list(room, size), end);
                first.set(size - 1);
                let is_at_its_last = || positions.at(first.get()).get().eq(len_of(list) - size + first.get());
                while_true(|| both(first.get().ge(0), is_at_its_last), |_| first.add(-1));
                when(first.get().ge(0), || {
                    position.set(positions.at(first.get()).get() + 1);
                    again.jump();
                });
            });
        });
    }

    pub(super) fn listed_subsets(&self, list: Val, least: Val, most: Val) -> Val {
        self.note_allocation();
        self.shared(("subsets", []), [list, least, most], |this, [list, least, most]| {
            let (subsets, count) = (this.subsets(list, least, most), Var::new(0));
            // Each is copied with its size before it.
            let next = Var::new(heap().count());
            this.each_subset(subsets, |subset, _| {
                let start = this.reserve(len_of(subset) + 1);
                heap().at(start).set(len_of(subset));
                copy_words(heap().at(start + 1), members_of(subset), len_of(subset));
                count.add(1);
            });
            this.collect(count.get(), |add| {
                for_range(0, count.get(), |_, _| {
                    let size = heap().at(next.get()).get();
                    add(make_list(next.get() + 1, size));
                    next.add(size + 1);
                });
            })
        })
    }
}
