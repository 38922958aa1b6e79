//! For each pick, derives from what is tested after it a test that can be made before it. A search for a move then turns
//! back at once where `leading || (kind == shape && size == table.len)` is bound to fail, whatever size is picked.

use super::add;
use super::connectives::{self, both};
use crate::emit::not;
use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::instr::Operand;
use cardwright_ir::program::{Action, Pick, Size};

/// A larger part of a test than this is not worth working out a second time.
const LARGEST_PART: usize = 30;

pub fn derive(program: &mut Program) {
    let gates: Vec<_> = program.actions.iter().map(|action| gates_of(program, action)).collect();
    let mut added = |gates: Vec<Option<Expr>>| gates.into_iter().map(|gate| Some(add(program, gate?))).collect();
    let gates = gates.into_iter().map(&mut added).collect();
    program.hints.gates = gates;
}

fn gates_of(program: &Program, action: &Action) -> Vec<Option<Expr>> {
    // A choice's pick has no slot of its own until it is made.
    let picks = if action.routine.is_some() { &action.picks[..] } else { &[] };
    let mut gates = vec![None; picks.len()];
    for (level, pick) in picks.iter().enumerate() {
        for (test, member) in tests_of(program, pick) {
            let mut last = None;
            for before in 0..=level {
                let unpicked = picks[before..].iter().map(|pick| Op::Local(pick.slot));
                let weaker = Weakening { program, unknown: unpicked.chain(member).collect() }.may_be(test, true);
                if weaker != last {
                    gates[before] = both(gates[before].take(), weaker.clone());
                }
                last = weaker;
            }
        }
    }
    gates
}

/// What must hold for a pick to be made, each with the variable that stands for the candidate if it is a filter.
fn tests_of<'p>(program: &'p Program, pick: &Pick) -> Vec<(&'p Expr, Option<Op>)> {
    let mut tests = Vec::from_iter(pick.conditions.iter().map(|&condition| (&program.exprs[condition], None)));
    let needs_one = matches!(pick.size, Size::One { optional: false } | Size::Many { least: Operand::Const(1..), .. });
    let mut candidates = &program.exprs[pick.candidates];
    while needs_one && pick.combinations.is_none() && matches!(candidates.op, Op::AnyOrder | Op::Filter(_)) {
        tests.extend(candidates.op.binds().map(|member| (&candidates.args[1], Some(Op::Temp(member)))));
        candidates = &candidates.args[0];
    }
    tests
}

struct Weakening<'p> {
    program: &'p Program,
    /// The slots and temps that have no value yet.
    unknown: Vec<Op>,
}

impl Weakening<'_> {
    fn is_known(&self, expr: &Expr) -> bool {
        let is_read = |variable: &Op| match *variable {
            Op::Temp(temp) => expr.reads_temp(temp),
            slot => expr.any(&|part| part.op == slot),
        };
        expr.size() <= LARGEST_PART && !expr.calls_rules(self.program) && !self.unknown.iter().any(is_read)
    }

    /// A test that holds if this one can still come out so. None if nothing rules that out.
    fn may_be(&self, test: &Expr, truth: bool) -> Option<Expr> {
        match (test.op, &test.args[..]) {
            _ if self.is_known(test) => Some(if truth { test.clone() } else { not(test.clone()) }),
            (Op::Let(temp), [value, body]) => {
                let (is_known, mut unknown) = (self.is_known(value), self.unknown.clone());
                unknown.retain(|&variable| variable != Op::Temp(temp));
                unknown.extend((!is_known).then_some(Op::Temp(temp)));
                let body = Weakening { unknown, ..*self }.may_be(body, truth)?;
                Some(if body.reads_temp(temp) { value.clone().then(test.op, [body], Type::Bool) } else { body })
            }
            _ => connectives::may_be(test, truth, |part, truth| self.may_be(part, truth)),
        }
    }
}
