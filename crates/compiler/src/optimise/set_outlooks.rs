//! For a pick of a set, derives from its conditions a test of whether a set that is only begun could still pass them. The
//! search for a move then leaves out all the sets that begin so, where it would otherwise try every one.
//!
//! The finished set lies between two lists: the members so far, and those with all that could still be added. From that
//! follow bounds on each list and number in a condition, and from those whether it may yet be true.

use super::connectives::{self, both};
use crate::emit::{and, arithmetic, compare, is_empty, len, member_type, not};
use cardwright_ir::Program;
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Extreme, Op, Temp, Type};
use cardwright_ir::instr::Slot;
use cardwright_ir::program::{AT_MOST, SO_FAR, Size};

/// Stands for one member that a condition compares the others with, such as the first.
const PIVOT: Temp = AT_MOST - 1;
/// Past this many parts, a condition with its defs written out is not worth testing again at each step.
const LARGEST_CONDITION: usize = 400;

pub fn derive(program: &mut Program) {
    for action in &mut program.actions {
        for pick in action.picks.iter_mut().filter(|pick| matches!(pick.size, Size::Many { .. })) {
            let conditions = pick.conditions.iter().map(|&condition| &program.exprs[condition]);
            let set = Set { slot: pick.slot, ty: pick.ty.clone().list() };
            if let Some(outlook) = conditions.filter_map(|condition| set.outlook(condition)).reduce(and) {
                pick.outlook = Some(program.exprs.push_and_get_key(outlook));
            }
        }
    }
}

/// Which bound is wanted: the fewest members and the lowest number, or the most and the highest.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Low,
    High,
}

impl Side {
    fn opposite(self) -> Side {
        if self == Side::Low { Side::High } else { Side::Low }
    }
}

struct Set {
    slot: Slot,
    ty: Type,
}

/// The same operation on other arguments.
fn with_args<const N: usize>(expr: &Expr, args: [Expr; N]) -> Expr {
    Expr::new(expr.op, args.into(), expr.ty.clone(), expr.span)
}

fn constant(like: &Expr, value: i64, ty: Type) -> Expr {
    Expr::leaf(Op::Const(value), ty, like.span)
}

fn replace(expr: &mut Expr, old: &Expr, new: &Expr) {
    if expr == old {
        return *expr = new.clone();
    }
    let shadows = matches!(old.op, Op::Temp(temp) if expr.op.binds() == Some(temp));
    let free = expr.args.len() - usize::from(shadows);
    expr.args[..free].iter_mut().for_each(|arg| replace(arg, old, new));
}

/// If these count the members of a list that pass a test, and all its members: whether any fails the test.
fn one_fails(passing: &Expr, all: &Expr) -> Option<Expr> {
    let filtered = passing.args.first().filter(|_| passing.op == Op::Len && all.op == Op::Len)?;
    let (Op::Filter(temp), [list, test]) = (filtered.op, &filtered.args[..]) else { return None };
    (*list == all.args[0]).then(|| list.clone().then(Op::Any(temp), [not(test.clone())], Type::Bool))
}

impl Set {
    fn outlook(&self, condition: &Expr) -> Option<Expr> {
        if condition.any(&|part| part.op.binds().is_some_and(|temp| (PIVOT..=SO_FAR).contains(&temp))) {
            return None;
        }
        let mut condition = self.written_out(condition)?;
        let Some(member) = self.pivot(&condition).cloned() else { return self.may_be(&condition, true) };
        replace(&mut condition, &member, &Expr::leaf(Op::Temp(PIVOT), member.ty.clone(), member.span));
        let [so_far, mut candidates] = [Side::Low, Side::High].map(|side| self.whole(&member, side));
        // The set keeps the order of the candidates, so its first member comes no later than the first so far.
        if member.op == Op::First || member.args.get(1).and_then(Expr::constant) == Some(0) {
            let first = so_far.then(Op::First, [], member.ty.clone());
            let position = candidates.clone().then(Op::IndexOf, [first], Type::Integer);
            let count = arithmetic(Arithmetic::Add, position, constant(&member, 1, Type::Integer));
            candidates = candidates.then(Op::TakeFirst, [count], self.ty.clone());
        }
        Some(candidates.then(Op::Any(PIVOT), [self.may_be(&condition, true)?], Type::Bool))
    }

    fn is_in(&self, expr: &Expr) -> bool {
        expr.any(&|part| part.op == Op::Local(self.slot))
    }

    fn whole(&self, like: &Expr, side: Side) -> Expr {
        Expr::leaf(Op::Temp(if side == Side::Low { SO_FAR } else { AT_MOST }), self.ty.clone(), like.span)
    }

    /// With each name for something that depends on the set replaced by its value.
    fn written_out(&self, expr: &Expr) -> Option<Expr> {
        let mut args: Vec<Expr> = Vec::new();
        if let (Op::Let(temp), [value, body]) = (expr.op, &expr.args[..])
            && self.is_in(value)
        {
            let (value, mut body) = (self.written_out(value)?, body.clone());
            replace(&mut body, &Expr::leaf(Op::Temp(temp), Type::Nothing, expr.span), &value);
            return Some(body).filter(|body| body.size() <= LARGEST_CONDITION).and_then(|body| self.written_out(&body));
        }
        for arg in &expr.args {
            args.push(self.written_out(arg)?);
        }
        Some(Expr::new(expr.op, args, expr.ty.clone(), expr.span)).filter(|expr| expr.size() <= LARGEST_CONDITION)
    }

    fn pivot<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let is_member = matches!(expr.op, Op::First | Op::Last | Op::Index)
            && expr.args[0].op == Op::Local(self.slot)
            && expr.args[1..].iter().all(|position| position.constant().is_some());
        if is_member { Some(expr) } else { expr.args.iter().find_map(|arg| self.pivot(arg)) }
    }

    /// A test that holds if the condition can still come out so. None if nothing rules that out.
    fn may_be(&self, test: &Expr, truth: bool) -> Option<Expr> {
        let as_wanted = |test: Expr| if truth { test } else { not(test) };
        // The side on which a list makes `any` and `contains` come out so, if any does.
        let side = if truth { Side::High } else { Side::Low };
        match (test.op, &test.args[..]) {
            _ if !self.is_in(test) => Some(as_wanted(test.clone())),
            (Op::Let(_), [value, body]) => Some(with_args(test, [value.clone(), self.may_be(body, truth)?])),
            (Op::IsEmpty, [list]) => Some(as_wanted(is_empty(self.list(list, side.opposite())?))),
            (Op::Any(_), [list, passes]) => {
                Some(as_wanted(with_args(test, [self.list(list, side)?, self.filter(passes, side)])))
            }
            (Op::Contains, [list, member]) if !self.is_in(member) => {
                Some(as_wanted(with_args(test, [self.list(list, side)?, member.clone()])))
            }
            (Op::Compare(Comparison::Equal), [a, b])
                if truth && let Some(one_fails) = one_fails(a, b).or_else(|| one_fails(b, a)) =>
            {
                self.may_be(&one_fails, false)
            }
            (Op::Compare(comparison), [a, b]) => {
                let holds = |comparison, side: Side| {
                    Some(compare(comparison, self.number(a, side)?, self.number(b, side.opposite())?))
                };
                match if truth { comparison } else { comparison.negated() } {
                    below @ (Comparison::Less | Comparison::AtMost) => holds(below, Side::Low),
                    above @ (Comparison::More | Comparison::AtLeast) => holds(above, Side::High),
                    Comparison::Equal => {
                        both(holds(Comparison::AtMost, Side::Low), holds(Comparison::AtLeast, Side::High))
                    }
                    Comparison::Unequal => None,
                }
            }
            _ => connectives::may_be(test, truth, |part, truth| self.may_be(part, truth)),
        }
    }

    /// A test of the members that are sure to pass, or of those that may.
    fn filter(&self, test: &Expr, side: Side) -> Expr {
        let known = if side == Side::Low { self.may_be(test, false).map(not) } else { self.may_be(test, true) };
        known.unwrap_or_else(|| constant(test, (side == Side::High).into(), Type::Bool))
    }

    /// Members that a list is sure to have, or all that it may have.
    fn list(&self, list: &Expr, side: Side) -> Option<Expr> {
        match (list.op, &list.args[..]) {
            _ if !self.is_in(list) => Some(list.clone()),
            (Op::Local(_), _) => Some(self.whole(list, side)),
            (Op::Filter(_), [all, test]) => Some(with_args(list, [self.list(all, side)?, self.filter(test, side)])),
            (Op::Map(_) | Op::FlatMap(_) | Op::SortBy(_), [all, value]) if !self.is_in(value) => {
                Some(with_args(list, [self.list(all, side)?, value.clone()]))
            }
            (Op::Distinct | Op::Reversed, [all]) => Some(with_args(list, [self.list(all, side)?])),
            (Op::Concat, [a, b]) => Some(with_args(list, [self.list(a, side)?, self.list(b, side)?])),
            (Op::Without, [a, b]) => Some(with_args(list, [self.list(a, side)?, self.list(b, side.opposite())?])),
            _ => None,
        }
    }

    fn number(&self, number: &Expr, side: Side) -> Option<Expr> {
        let over = |list: &Expr, value: &Expr, side| Some(with_args(number, [self.list(list, side)?, value.clone()]));
        match (number.op, &number.args[..]) {
            _ if !self.is_in(number) => Some(number.clone()).filter(|number| number.ty == Type::Integer),
            (Op::Len, [groups])
                if let (Op::GroupBy(_), [list, key]) = (groups.op, &groups.args[..])
                    && !self.is_in(key) =>
            {
                Some(len(with_args(groups, [self.list(list, side)?, key.clone()])))
            }
            (Op::Len, [list]) => Some(len(self.list(list, side)?)),
            (Op::Sum(_), [list, value]) if !self.is_in(value) => {
                let part = |bound| arithmetic(bound, value.clone(), constant(value, 0, Type::Integer));
                let (gains, losses) =
                    (over(list, &part(Arithmetic::Max), side)?, over(list, &part(Arithmetic::Min), side.opposite())?);
                Some(arithmetic(Arithmetic::Add, gains, losses))
            }
            (Op::Greatest(_, Extreme::Value), [list, value]) if self.is_plain(list, value) => over(list, value, side),
            (Op::Least(_, Extreme::Value), [list, value]) if self.is_plain(list, value) => {
                over(list, value, side.opposite())
            }
            (Op::Arithmetic(operation), [a, b]) => {
                let is_factor = |factor: &Expr| factor.constant().is_some_and(|factor| factor > 0);
                let other = match operation {
                    Arithmetic::Add | Arithmetic::Min | Arithmetic::Max => side,
                    Arithmetic::Subtract => side.opposite(),
                    Arithmetic::Multiply if is_factor(a) || is_factor(b) => side,
                    Arithmetic::Divide if is_factor(b) => side,
                    _ => return None,
                };
                Some(with_args(number, [self.number(a, side)?, self.number(b, other)?]))
            }
            _ => None,
        }
    }

    /// Whether the least and greatest of these values are numbers that only the list's members decide.
    fn is_plain(&self, list: &Expr, value: &Expr) -> bool {
        !self.is_in(value) && value.ty == Type::Integer && !member_type(list).is_list()
    }
}
