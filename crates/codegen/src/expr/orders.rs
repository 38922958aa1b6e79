//! Sorting, grouping and subsets.

use super::Env;
use crate::generator::Generator;
use crate::interface::Query;
use crate::memory::{heap, len_of, make_list, members_of};
use crate::wasm::{Val, Var, branch, choose, for_range, when};
use cardwright_ir::expr::{Expr, Op, Temp};
use cardwright_ir::value::EMPTY_LIST;

/// A longer list than this is sorted by the engine.
const LONGEST_COUNTED: usize = 20;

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
        let start = self.sort(list, self.keys(list, temp, key, env));
        self.shared(("groups", []), [start, len_of(list)], |this, [start, len]| {
            let (first, key) = (Var::new(start), |position: Val| heap().at(position + len).get());
            this.collect(len, |add| {
                for_range(start, start + len, |position, _| {
                    let next = position + 1;
                    when(next.eq(start + len) | key(next).ne(key(position)), || {
                        add(make_list(first.get(), next - first.get()));
                        first.set(next);
                    });
                });
            })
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

    pub(super) fn subsets(&self, list: Val, least: Val, most: Val) -> Val {
        choose(len_of(list).lt(least), || EMPTY_LIST.into(), || self.query(Query::Subsets, &[list, least, most]))
    }
}
