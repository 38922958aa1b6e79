//! What `!`, `&&`, `||` and `if` may yet come to, given that for their parts. None stands for a test that rules nothing out.

use crate::emit::{and, or};
use cardwright_ir::expr::{Expr, Op};

pub fn both(a: Option<Expr>, b: Option<Expr>) -> Option<Expr> {
    a.into_iter().chain(b).reduce(and)
}

/// A test that holds if a connective can still come out so. It is None for any other test.
pub fn may_be(test: &Expr, truth: bool, part: impl Fn(&Expr, bool) -> Option<Expr>) -> Option<Expr> {
    match (test.op, &test.args[..]) {
        (Op::Not, [inner]) => part(inner, !truth),
        (Op::And | Op::Or, [a, b]) if (test.op == Op::And) == truth => both(part(a, truth), part(b, truth)),
        (Op::And | Op::Or, [a, b]) => Some(or(part(a, truth)?, part(b, truth)?)),
        (Op::If, [condition, then, otherwise]) => Some(or(
            both(part(condition, true), part(then, truth))?,
            both(part(condition, false), part(otherwise, truth))?,
        )),
        _ => None,
    }
}
