//! Takes out the announcements that no rule would hear, and the expiries of durations that nothing has.

use super::pools::conjuncts;
use cardwright_ir::Program;
use cardwright_ir::expr::{Comparison, Expr, Op};
use cardwright_ir::ids::RuleId;
use cardwright_ir::instr::{Duration, EVENT, Instr, Operand};
use std::collections::BTreeSet;

pub fn drop_instructions(program: &mut Program) {
    let instrs = program.routines.iter().flat_map(|routine| &routine.code);
    let durations: BTreeSet<Duration> =
        instrs.filter_map(|instr| if let Instr::Attach { until, .. } = *instr { Some(until) } else { None }).collect();
    for routine in program.routines.keys() {
        let is_needed = |instr: &Instr| match *instr {
            Instr::Expire(ended @ (Duration::Phase | Duration::OwnNextTurn)) => durations.contains(&ended),
            Instr::Expire(ended) => durations.iter().any(|&until| until <= ended),
            Instr::Emit { event, details: Operand::Expr(details) } => {
                let (event, details) = (&program.events[event], &program.exprs[details]);
                event.history.is_some() || !event.triggers.iter().all(|&rule| is_deaf_to(program, rule, details))
            }
            _ => true,
        };
        let needed: Vec<bool> = program.routines[routine].code.iter().map(is_needed).collect();
        crate::peephole::retain(&mut program.routines[routine], &needed);
    }
}

/// Whether a rule begins by asking for another value than the event is known to have, such as another phase.
fn is_deaf_to(program: &Program, rule: RuleId, details: &Expr) -> bool {
    let mut parts = Vec::new();
    program.rules[rule].condition.into_iter().for_each(|test| conjuncts(&program.exprs[test], &mut parts));
    let differs = || {
        let first = parts.first()?;
        let (Op::Compare(Comparison::Equal), [part, wanted]) = (first.op, &first.args[..]) else { return None };
        let (Op::Index, [event, position]) = (part.op, &part.args[..]) else { return None };
        let found = details.args.get(usize::try_from(position.constant()?).ok()?)?;
        Some((event.op, details.op) == (Op::Local(EVENT), Op::ListOf) && found.constant()? != wanted.constant()?)
    };
    differs().unwrap_or(false)
}
