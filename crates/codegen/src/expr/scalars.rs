//! Numbers, symbols and lookup tables.

use super::Env;
use crate::generator::Generator;
use crate::interface::{ABSENT, Fault};
use crate::memory::each_member;
use crate::wasm::{Val, Var, branch, choose, leave_if, when, while_true};
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, Type};
use cardwright_ir::ids::DomainId;
use cardwright_ir::program::{Property, Storage, Table};
use cardwright_ir::value::{MAX_INTEGER, NONE, Tag, Value};

/// A table whose keys lie no further apart than this is an array.
const WIDEST_DENSE_TABLE: Value = 20_000;

pub fn compare(comparison: Comparison, a: Val, b: Val) -> Val {
    match comparison {
        Comparison::Equal => a.eq(b),
        Comparison::Unequal => a.ne(b),
        Comparison::Less => a.lt(b),
        Comparison::AtMost => a.le(b),
        Comparison::More => a.gt(b),
        Comparison::AtLeast => a.ge(b),
    }
}

impl<'p> Generator<'p> {
    pub fn arithmetic(&self, operation: Arithmetic, a: Val, b: Val) -> Val {
        let checked = |result: Val| {
            if a.is_small() && b.is_small() {
                return result;
            }
            self.fail_if((result + MAX_INTEGER).is_below(2 * MAX_INTEGER + 1).is_zero(), Fault::Overflow);
            result
        };
        match operation {
            Arithmetic::Add => checked(a + b),
            Arithmetic::Subtract => checked(a - b),
            Arithmetic::Multiply => {
                // A product of more bits than this would wrap round, and is too large in any case.
                let is_small = |factor: Val| factor.known().is_some_and(|known| known.unsigned_abs() < 1 << 9);
                if !(is_small(a) || is_small(b) || a.is_small() && b.is_small()) {
                    self.fail_if((a.abs().highest_bit() + b.abs().highest_bit()).gt(60), Fault::Overflow);
                }
                checked(a * b)
            }
            Arithmetic::Divide | Arithmetic::Remainder => {
                self.fail_if(b.is_zero(), Fault::DivisionByZero);
                if operation == Arithmetic::Divide { a / b } else { a % b }
            }
            Arithmetic::Min => a.min(b),
            Arithmetic::Max => a.max(b),
            Arithmetic::BitOr => a | b,
            Arithmetic::BitAnd => a & b,
        }
    }

    pub(super) fn look_up(&self, table: Val, key: Val, key_type: &Type) -> Val {
        let known = table.known().and_then(|id| Some((id as usize, self.program.tables.get(id as usize)?)));
        let found = match known {
            Some((id, known))
                if let entries = entries_for(known, key_type)
                    && let (Some(&(least, _)), Some(&(most, _))) = (entries.first(), entries.last())
                    && (key.known().is_some() || most - least < WIDEST_DENSE_TABLE) =>
            {
                let entry = |distance: usize| {
                    let found = entries.binary_search_by_key(&(least + distance as Value), |entry| entry.0);
                    found.map_or(known.otherwise.unwrap_or(ABSENT), |position| entries[position].1)
                };
                // The entry after the last is for all other keys.
                let (len, distance) = ((most - least) as usize + 1, key - least);
                let name = if *key_type == Type::Integer { "table of numbers" } else { "table of symbols" };
                let found = self.lookup((name, id), len + 1, distance.is_below(len).select(distance, len), entry);
                if known.otherwise.is_some() {
                    return found;
                }
                found
            }
            _ => self.shared(("search table", []), [table, key], |this, [table, key]| this.search_table(table, key)),
        };
        when(found.eq(ABSENT), || self.fail(Fault::MissingKey, [table, key]));
        found
    }

    /// All the tables lie end to end.
    fn search_table(&self, table: Val, key: Val) -> Val {
        let tables = &self.program.tables;
        let entries = || tables.iter().flat_map(|table| &table.entries);
        let start = |table: Val| {
            self.lookup_in(("table starts", 0), table, || starts(tables.iter().map(|it| it.entries.len())))
        };
        let (low, high) = (Var::new(start(table)), Var::new(start(table + 1)));
        while_true(
            || low.get().lt(high.get()),
            |_| {
                let middle = (low.get() + high.get()) >> 1;
                let known = self.lookup_in(("table keys", 0), middle, || entries().map(|entry| entry.0).collect());
                leave_if(
                    known.eq(key),
                    self.lookup_in(("table values", 0), middle, || entries().map(|it| it.1).collect()),
                );
                branch(known.lt(key), || low.set(middle + 1), || high.set(middle));
            },
        );
        self.lookup(("table defaults", 0), tables.len(), table, |id| tables[id].otherwise.unwrap_or(ABSENT))
    }

    /// As `position`. That of a printed field is one table.
    pub(super) fn position_of(&self, domain: DomainId, symbol: &'p Expr, env: &Env) -> Val {
        self.numbered_symbol(domain, symbol, -1, env)
    }

    /// The position of a symbol in a domain, with this number for none.
    pub(super) fn numbered_symbol(&self, domain: DomainId, symbol: &'p Expr, of_none: Value, env: &Env) -> Val {
        let (program, declared) = (self.program, &self.program.domains[domain]);
        if let Op::Read(field) = symbol.op
            && let Property { storage: Storage::Field(column), modifiers, .. } = &program.properties[field]
            && modifiers.is_empty()
            && env.cache_of(symbol).is_none()
        {
            let (values, card) = (&program.fields[*column], self.value(&symbol.args[0], env));
            let face = self.face_of(self.at(symbol.span, || self.expect(Tag::Card, card)));
            let number = |kind: usize| {
                if values[kind] == NONE {
                    of_none
                } else {
                    declared.position(values[kind]).map_or(-1, |it| it as Value)
                }
            };
            let name = if of_none < 0 { "printed positions" } else { "printed masks" };
            return self.lookup((name, column * program.domains.len() + domain.index()), values.len(), face, number);
        }
        let symbol = self.value(symbol, env);
        (symbol.eq(NONE) & (of_none >= 0)).select(of_none, self.position(domain, symbol))
    }

    /// -1 for a value that is not in the domain.
    pub fn position(&self, domain: DomainId, symbol: Val) -> Val {
        let declared = &self.program.domains[domain];
        let (Some(&least), Some(&most)) = (declared.values.iter().min(), declared.values.iter().max()) else {
            return Val::from(-1);
        };
        let (len, distance) = (most - least + 1, symbol - Tag::Symbol.of(least));
        let entry = |distance: usize| declared.position(Tag::Symbol.of(least + distance)).map_or(-1, |it| it as Value);
        self.lookup(("positions", domain), len + 1, distance.is_below(len).select(distance, len), entry)
    }

    /// The set of a symbol, or of a list of them.
    pub(super) fn symbol_bits(&self, domain: DomainId, symbols: &'p Expr, env: &Env) -> Val {
        let bit = |symbol: Val| {
            let position = self.position(domain, symbol);
            position.lt(0).select(0, Val::ONE << position.min(52))
        };
        if symbols.op == Op::ListOf {
            return symbols.args.iter().fold(Val::ZERO, |set, symbol| set | bit(self.value(symbol, env)));
        }
        let value = self.value(symbols, env);
        let of_all = || {
            let set = Var::new(0);
            each_member(value, |symbol, _| set.set(set.get() | bit(symbol)));
            set.get()
        };
        if matches!(symbols.ty, Type::Symbol(_)) {
            bit(value)
        } else {
            choose(value.is(Tag::List), of_all, || bit(value))
        }
    }
}

/// A key such as "10" is in a table both as a number and as a symbol, and the numbers come first.
fn entries_for<'t>(table: &'t Table, key_type: &Type) -> &'t [(Value, Value)] {
    let (numbers, symbols) = table.entries.split_at(table.entries.partition_point(|entry| entry.0 <= MAX_INTEGER));
    match key_type {
        Type::Integer => numbers,
        Type::Symbol(_) => symbols,
        _ => &[],
    }
}

/// Where each of some rows starts when they lie end to end, and where the last one ends.
pub fn starts(lens: impl Iterator<Item = usize>) -> Vec<Value> {
    let ends = lens.scan(0, |end, len| {
        *end += len as Value;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}
