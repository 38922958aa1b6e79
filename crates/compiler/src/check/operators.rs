//! Operators and indexing.

use super::Origin;
use crate::context::Compiler;
use crate::emit::{and, arithmetic, compare, concat, member_type, not, or};
use crate::syntax::Syntax;
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, Type};

impl Compiler<'_> {
    pub(super) fn binary(&mut self, operator: &str, operands: &[Syntax; 2], origin: Origin) -> Option<Expr> {
        let both_as = |this: &mut Self, ty: Type| {
            let (a, b) = (this.check_as(&operands[0], origin, &ty), this.check_as(&operands[1], origin, &ty));
            a.zip(b)
        };
        let both = |this: &mut Self| <[Expr; 2]>::try_from(this.check_all(operands, origin)?).ok();
        let numeric =
            |this: &mut Self, operation| both_as(this, Type::Integer).map(|(a, b)| arithmetic(operation, a, b));
        match operator {
            "&&" => both_as(self, Type::Bool).map(|(a, b)| and(a, b)),
            "||" => both_as(self, Type::Bool).map(|(a, b)| or(a, b)),
            "-" => numeric(self, Arithmetic::Subtract),
            "*" => numeric(self, Arithmetic::Multiply),
            "/" => numeric(self, Arithmetic::Divide),
            "%" => numeric(self, Arithmetic::Remainder),
            "+" => both(self).and_then(|[a, b]| self.plus(a, b)),
            ".." | "..=" => {
                let (from, to) = both_as(self, Type::Integer)?;
                let below = if operator == ".." { to } else { arithmetic(Arithmetic::Add, to, self.integer(1)) };
                Some(from.then(Op::Range, [below, self.integer(1)], Type::Integer.list()))
            }
            "in" | "!in" => {
                let [member, list] = both(self)?;
                self.contains(list, member).map(|test| if operator == "in" { test } else { not(test) })
            }
            _ => {
                let comparison = match operator {
                    "==" => Comparison::Equal,
                    "!=" => Comparison::Unequal,
                    "<" => Comparison::Less,
                    "<=" => Comparison::AtMost,
                    ">" => Comparison::More,
                    _ => Comparison::AtLeast,
                };
                both(self).and_then(|[a, b]| self.comparison(comparison, a, b))
            }
        }
    }

    fn plus(&mut self, a: Expr, b: Expr) -> Option<Expr> {
        let is_several = |expr: &Expr| matches!(expr.ty, Type::List(_) | Type::Zone(_));
        if let Type::SymbolSet(_) = a.ty {
            let b = self.coerce(b, &a.ty)?;
            return Some(arithmetic(Arithmetic::BitOr, a, b));
        }
        if is_several(&a) && b.ty != Type::Integer || is_several(&b) && a.ty != Type::Integer {
            let lists = vec![self.listed(a)?, self.listed(b)?];
            let [a, b] = self.unify(lists)?.0.try_into().ok()?;
            return Some(concat(a, b));
        }
        let (a, b) = (self.coerce(a, &Type::Integer), self.coerce(b, &Type::Integer));
        Some(arithmetic(Arithmetic::Add, a?, b?))
    }

    fn comparison(&mut self, comparison: Comparison, a: Expr, b: Expr) -> Option<Expr> {
        if let (Type::SymbolSet(_), Type::Symbol(_)) | (Type::Symbol(_), Type::SymbolSet(_)) = (&a.ty, &b.ty) {
            let hint = "test it with `in`, as in `'red' in it.colours`";
            return self.error("wrong-type", self.scope.site, "a set of symbols is compared with one symbol", hint);
        }
        // With a number on the right, it is more likely the left that lacks something.
        if b.ty == Type::Integer && !matches!(a.ty, Type::Integer | Type::Symbol(_)) {
            return self.mismatch(&a, "a number");
        }
        if let Type::Symbol(Some(domain)) = a.ty {
            self.check_overlap(&b, domain)?;
        }
        let (values, ty) = self.unify(vec![a, b])?;
        let [a, b] = values.try_into().ok()?;
        match comparison {
            _ if matches!(ty, Type::Table(_)) => self.error(
                "wrong-type",
                self.scope.site,
                "tables cannot be compared",
                "look a value up, as in `table[key]`",
            ),
            _ if ty.is_list() => {
                let is_ordered = !matches!(comparison, Comparison::Equal | Comparison::Unequal);
                let (a, b) = if is_ordered { (self.sort_key(a)?, self.sort_key(b)?) } else { (a, b) };
                Some(compare(comparison, a.then(Op::CompareLists, [b], Type::Integer), self.integer(0)))
            }
            Comparison::Equal | Comparison::Unequal => Some(compare(comparison, a, b)),
            _ => Some(compare(comparison, self.ordinal(a)?, self.ordinal(b)?)),
        }
    }

    pub fn contains(&mut self, list: Expr, member: Expr) -> Option<Expr> {
        if let Type::SymbolSet(domain) = list.ty {
            let member = self.coerce(member, &Type::Symbol(Some(domain)))?;
            return self.shares(list, member);
        }
        let (list, member) = self.list_and_member(list, member)?;
        Some(list.then(Op::Contains, [member], Type::Bool))
    }

    pub(super) fn list_and_member(&mut self, list: Expr, member: Expr) -> Option<(Expr, Expr)> {
        let list = self.as_list(list)?;
        if member.ty.is_list() {
            return self.mismatch(&member, "one member of the list");
        }
        match (member_type(&list), &member.ty) {
            (Type::Nothing, _) => Some((list, member)),
            (Type::Symbol(None), Type::Symbol(Some(_))) => {
                Some((self.coerce(list, &member.ty.clone().list())?, member))
            }
            (wanted, _) => Some((list, self.coerce(member, &wanted)?)),
        }
    }

    /// Whether a symbol set has any of these symbols.
    pub fn shares(&mut self, set: Expr, symbols: Expr) -> Option<Expr> {
        let symbols = self.coerce(symbols, &set.ty)?;
        Some(compare(Comparison::Unequal, arithmetic(Arithmetic::BitAnd, set, symbols), self.integer(0)))
    }

    pub(super) fn index(&mut self, indexed: Expr, key: Expr) -> Option<Expr> {
        if let Type::Table(gives) = indexed.ty.clone() {
            if !matches!(key.ty, Type::Symbol(_) | Type::Integer) {
                return self.mismatch(&key, "a symbol or a number");
            }
            if let Type::Symbol(Some(domain)) = key.ty {
                self.check_table_keys(&indexed, domain);
            }
            if gives.is_list() {
                return Some(indexed.then(Op::Lookup, [key], Type::Integer).then(Op::NumberedList, [], *gives));
            }
            return Some(indexed.then(Op::Lookup, [key], *gives));
        }
        let (list, position) = (self.as_list(indexed)?, self.coerce(key, &Type::Integer)?);
        let ty = member_type(&list);
        Some(list.then(Op::Index, [position], ty))
    }
}
