//! Lets play pass over the cards that hold a rule all at once, where it would otherwise look at each in turn.

use super::pools::conjuncts;
use crate::emit::{and, substitute};
use crate::shortcuts::add;
use cardwright_engine::Program;
use cardwright_engine::instr::{EVENT, ExprId, ME, SELF};
use cardwright_engine::ir::{Comparison, Expr, MAX_TEMPS, Op, Type};
use cardwright_engine::program::{Source, Watched};

pub fn speed_up(program: &mut Program) {
    // Modifiers are applied by age, so their holders need no order.
    for rule in Vec::from_iter(program.properties.iter().flat_map(|property| &property.modifiers).map(|one| one.rule)) {
        if let Source::Cards(cards) = program.rules[rule].source {
            let in_any_order = in_any_order(&program.exprs[cards]);
            program.rules[rule].source = Source::Cards(add(program, in_any_order));
        }
    }
    program.shortcuts.event_tests = (0..program.rules.len()).map(|rule| event_test(program, rule)).collect();
    program.shortcuts.alarms = (0..program.watchers.len()).map(|watcher| alarm(program, watcher)).collect();
}

fn in_any_order(cards: &Expr) -> Expr {
    if cards.op == Op::AnyOrder { cards.clone() } else { cards.clone().then(Op::AnyOrder, [], cards.ty.clone()) }
}

/// The first parts of a card's rule's condition, while they are about the event alone.
fn event_test(program: &mut Program, rule: usize) -> Option<ExprId> {
    let rule = Some(&program.rules[rule]).filter(|rule| matches!(rule.source, Source::Cards(_)))?;
    let mut parts = Vec::new();
    conjuncts(&program.exprs[rule.condition?], &mut parts);
    let is_of_event = |test: &Expr| {
        !test.any(&|part| !matches!(part.op, Op::Local(EVENT) | Op::Const(_) | Op::Index | Op::Compare(_) | Op::Not))
    };
    let test = parts.into_iter().take_while(is_of_event).reduce(and)?;
    Some(add(program, test))
}

/// Whether the condition differs, for any card that is watched, from what it was when last tested.
fn alarm(program: &mut Program, watcher: usize) -> Option<ExprId> {
    const CARD: usize = MAX_TEMPS - 1;
    let watcher = &program.watchers[watcher];
    let (Watched::Cards(cards), Some(latch)) = (watcher.subjects, watcher.latch) else { return None };
    let mut holds = program.exprs[watcher.condition].clone();
    if holds.any(&|part| matches!(part.op, Op::Local(ME | EVENT)) || part.op.binds() == Some(CARD)) {
        return None;
    }
    substitute(&mut holds, Op::Local(SELF), Op::Temp(CARD));
    let held = Expr::leaf(Op::Temp(CARD), Type::Card, holds.span).then(Op::Read(latch), [], Type::Bool);
    let differs = holds.then(Op::Compare(Comparison::Unequal), [held], Type::Bool);
    let alarm = in_any_order(&program.exprs[cards]).then(Op::Any(CARD), [differs], Type::Bool);
    Some(add(program, alarm))
}
