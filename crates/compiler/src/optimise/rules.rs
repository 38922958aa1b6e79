//! Lets play pass over the cards that hold a rule all at once, where it would otherwise look at each in turn.

use super::add;
use super::pools::conjuncts;
use crate::emit::and;
use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op};
use cardwright_ir::ids::{ExprId, RuleId};
use cardwright_ir::instr::EVENT;
use cardwright_ir::program::Source;

pub fn speed_up(program: &mut Program) {
    // Modifiers are applied by age, so their holders need no order.
    for rule in Vec::from_iter(program.properties.iter().flat_map(|property| &property.modifiers).map(|one| one.rule)) {
        if let Source::Cards(cards) = program.rules[rule].source {
            let in_any_order = in_any_order(&program.exprs[cards]);
            program.rules[rule].source = Source::Cards(add(program, in_any_order));
        }
    }
    program.hints.event_tests = program.rules.keys().map(|rule| event_test(program, rule)).collect();
}

fn in_any_order(cards: &Expr) -> Expr {
    if cards.op == Op::AnyOrder { cards.clone() } else { cards.clone().then(Op::AnyOrder, [], cards.ty.clone()) }
}

/// The first parts of a card's rule's condition, while they are about the event alone.
fn event_test(program: &mut Program, rule: RuleId) -> Option<ExprId> {
    let rule = Some(&program.rules[rule]).filter(|rule| matches!(rule.source, Source::Cards(_)))?;
    let mut parts = Vec::new();
    conjuncts(&program.exprs[rule.condition?], &mut parts);
    let is_of_event = |test: &Expr| {
        !test.any(&|part| !matches!(part.op, Op::Local(EVENT) | Op::Const(_) | Op::Index | Op::Compare(_) | Op::Not))
    };
    let test = parts.into_iter().take_while(is_of_event).reduce(and)?;
    Some(add(program, test))
}
