//! The built-in functions of lists.

use super::Origin;
use crate::context::Compiler;
use crate::emit::{equal, is_empty, len, member_type, not};
use crate::syntax::{Form, Syntax};
use cardwright_format::Name;
use cardwright_ir::expr::{Expr, Extreme, Op, Temp, Type};

pub const LIST_FUNCTIONS: [&str; 32] = [
    "len",
    "count",
    "is_empty",
    "any",
    "all",
    "contains",
    "filter",
    "map",
    "flat_map",
    "find",
    "first",
    "top",
    "last",
    "bottom",
    "index_of",
    "skip",
    "sum",
    "min",
    "max",
    "min_by",
    "max_by",
    "all_min",
    "all_max",
    "sort_by",
    "reversed",
    "distinct",
    "without",
    "subsets",
    "group_by",
    "runs",
    "best_cover",
    "all_best_covers",
];

impl Compiler<'_> {
    /// An argument that is worked out for each member, which it calls `it` unless it is a closure.
    pub(super) fn lambda(
        &mut self,
        member: Type,
        syntax: &Syntax,
        origin: Origin,
        wanted: Option<&Type>,
    ) -> Option<(Temp, Expr)> {
        let (name, body) =
            if let Form::Closure(name, body) = &syntax.form { (name.as_str(), &**body) } else { ("it", syntax) };
        self.with_temp(member, |this, member| {
            this.bind(name, Some(member));
            match wanted {
                Some(wanted) => this.check_as(body, origin, wanted),
                None => this.check(body, origin),
            }
        })
    }

    pub(super) fn list_function(&mut self, name: &Name, list: Expr, args: &[Syntax], origin: Origin) -> Option<Expr> {
        match (name.as_str(), args) {
            ("contains", [member]) => {
                let member = self.check(member, origin)?;
                return self.contains(list, member);
            }
            ("is_empty", []) if matches!(list.ty, Type::SymbolSet(_)) => return Some(equal(list, self.integer(0))),
            _ => {}
        }
        let list = self.as_list(list)?;
        let (same, member) = (list.ty.clone(), member_type(&list));
        let number = |this: &mut Self, syntax| this.check_as(syntax, origin, &Type::Integer);
        Some(match (name.as_str(), args) {
            ("len" | "count", []) => len(list),
            ("is_empty", []) => is_empty(list),
            ("first" | "top", []) => list.then(Op::First, [], member),
            ("last" | "bottom", []) => list.then(Op::Last, [], member),
            ("reversed", []) => list.then(Op::Reversed, [], same),
            ("distinct", []) => list.then(Op::Distinct, [], same),
            ("first" | "top", [count]) => list.then(Op::TakeFirst, [number(self, count)?], same),
            ("last" | "bottom", [count]) => list.then(Op::TakeLast, [number(self, count)?], same),
            ("skip", [count]) => list.then(Op::Skip, [number(self, count)?], same),
            ("subsets", [least] | [least, _]) => {
                let sizes = [number(self, least)?, number(self, args.last()?)?];
                list.then(Op::Subsets, sizes, same.list())
            }
            ("runs", [least, value]) => {
                let (least, (temp, value)) = (number(self, least), self.lambda(member, value, origin, None)?);
                list.then(Op::Runs(temp), [least?, self.ordinal(value)?], same.list())
            }
            ("index_of", [wanted]) => {
                let wanted = self.check(wanted, origin)?;
                let (list, wanted) = self.list_and_member(list, wanted)?;
                list.then(Op::IndexOf, [wanted], Type::Integer)
            }
            ("without", [others]) => list.then(Op::Without, [self.check_as(others, origin, &same)?], same),
            ("any" | "all" | "filter" | "find" | "count", [test]) => {
                let (temp, test) = self.lambda(member.clone(), test, origin, Some(&Type::Bool))?;
                match name.as_str() {
                    "any" => list.then(Op::Any(temp), [test], Type::Bool),
                    "all" => not(list.then(Op::Any(temp), [not(test)], Type::Bool)),
                    "find" => list.then(Op::Filter(temp), [test], same).then(Op::First, [], member),
                    "count" => len(list.then(Op::Filter(temp), [test], same)),
                    _ => list.then(Op::Filter(temp), [test], same),
                }
            }
            ("sum" | "min" | "max", []) => {
                let (temp, value) = self.with_temp(member, |_, member| Some(member))?;
                self.with_values(name, list, temp, value)?
            }
            (
                "map" | "flat_map" | "sum" | "min" | "max" | "min_by" | "max_by" | "all_min" | "all_max" | "sort_by"
                | "group_by" | "best_cover" | "all_best_covers",
                [value],
            ) => {
                let (temp, value) = self.lambda(member, value, origin, None)?;
                self.with_values(name, list, temp, value)?
            }
            _ => return self.wrong_arguments(name, &same, args.len()),
        })
    }

    /// A function of a list and of a value for each member.
    fn with_values(&mut self, name: &str, list: Expr, temp: Temp, value: Expr) -> Option<Expr> {
        let (same, member, ty) = (list.ty.clone(), member_type(&list), value.ty.clone());
        let extreme =
            |temp, wanted| if name.contains("min") { Op::Least(temp, wanted) } else { Op::Greatest(temp, wanted) };
        Some(match name {
            "map" => list.then(Op::Map(temp), [value], ty.list()),
            "flat_map" => {
                let lists = self.listed(value)?;
                let ty = lists.ty.clone();
                list.then(Op::FlatMap(temp), [lists], ty)
            }
            "sum" => list.then(Op::Sum(temp), [self.coerce(value, &Type::Integer)?], Type::Integer),
            "best_cover" | "all_best_covers" if !member.is_list() => return self.mismatch(&list, "a list of lists"),
            "best_cover" => list.then(Op::BestCover(temp), [self.coerce(value, &Type::Integer)?], same),
            "all_best_covers" => list.then(Op::AllBestCovers(temp), [self.coerce(value, &Type::Integer)?], same.list()),
            "group_by" if ty.is_list() => return self.mismatch(&value, "a single value"),
            "group_by" => {
                let key = if let Type::Symbol(Some(_)) = ty { self.ordinal(value)? } else { value };
                list.then(Op::GroupBy(temp), [key], same.list())
            }
            "sort_by" => list.then(Op::SortBy(temp), [self.sort_key(value)?], same),
            "min" | "max" if matches!(ty, Type::Symbol(_) | Type::List(_)) => {
                let (inner, position) = self.with_temp(ty.clone(), Self::sort_key)?;
                list.then(Op::Map(temp), [value], ty.clone().list()).then(
                    extreme(inner, Extreme::Member),
                    [position],
                    ty,
                )
            }
            "min" | "max" => list.then(extreme(temp, Extreme::Value), [self.ordinal(value)?], ty),
            "min_by" | "max_by" => list.then(extreme(temp, Extreme::Member), [self.sort_key(value)?], member),
            _ => list.then(extreme(temp, Extreme::Members), [self.sort_key(value)?], same),
        })
    }
}
