//! The rules of a strategy file, compiled.

use crate::eval::Eval;
use crate::failure::{Failure, Fallible};
use crate::moves::Move;
use crate::state::State;
use cardwright_ir::expr::Temp;
use cardwright_ir::ids::{ActionId, ExprId};
use cardwright_ir::program::{Program, Size};
use cardwright_ir::value::{NONE, Tag, Value};

/// Holds the first card or player that the move's ability picks. The action's own picks are in the temps after it.
pub const TARGET: Temp = 1;

/// "When this, prefer that." Its expressions are in a copy of the game's program that has them at the end.
#[derive(Debug, Clone)]
pub struct Preference {
    pub when: Option<ExprId>,
    /// One for each action of the name that it prefers, since their picks may differ.
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone)]
pub struct Case {
    pub action: ActionId,
    pub filter: Option<ExprId>,
    pub rank: Option<ExprId>,
}

impl State {
    /// Adds to `best` the positions of those moves that a rule allows and ranks highest.
    pub fn preferred(
        &mut self,
        program: &std::sync::Arc<Program>,
        rule: &Preference,
        seat: usize,
        moves: &[Move],
        best: &mut Vec<usize>,
    ) -> Result<(), Failure> {
        let case_of = |chosen: &Move| rule.cases.iter().find(|case| Some(case.action) == chosen.action);
        if !moves.iter().any(|chosen| case_of(chosen).is_some()) {
            return Ok(());
        }
        let mut eval = Eval::look(program, &self.core).map_err(|failure| *failure)?;
        if eval.walk(|eval, _| value_for(eval, seat, rule.when, 1)).map_err(|failure| *failure)? == 0 {
            return Ok(());
        }
        let mut highest = Value::MIN;
        for (position, chosen) in moves.iter().enumerate() {
            let Some(case) = case_of(chosen) else { continue };
            let Some(rank) = rank(&mut eval, case, seat, chosen).map_err(|failure| *failure)? else { continue };
            if rank > highest {
                best.clear();
                highest = rank;
            }
            best.extend((rank == highest).then_some(position));
        }
        Ok(())
    }
}

fn value_for(eval: &mut Eval<'_>, seat: usize, expr: Option<ExprId>, default: Value) -> Fallible<Value> {
    let Some(expr) = expr else { return Ok(default) };
    let value = eval.in_frame([Tag::Player.of(seat), NONE, NONE], |eval| eval.eval(expr));
    // A def that fails has its place in the game's files, but the fault is the rule's that used it so.
    value.map_err(|failure| Box::new(Failure { span: Some(eval.program.exprs[expr].span), ..*failure }))
}

fn rank(eval: &mut Eval<'_>, case: &Case, seat: usize, chosen: &Move) -> Fallible<Option<Value>> {
    eval.walk(|eval, mark| {
        let Ok(Some(cursor)) = eval.follow(seat, chosen, mark) else { return Ok(None) };
        let action = &eval.program.actions[case.action];
        for (position, pick) in action.picks.iter().enumerate() {
            eval.core.scratch.temps[TARGET + 1 + position] =
                if action.routine.is_some() { eval.core.locals[mark.locals + pick.slot] } else { cursor.chosen };
        }
        let targets = cursor
            .action
            .picks
            .iter()
            .filter(|pick| !std::ptr::eq(cursor.action, action) && matches!(pick.size, Size::One { .. }));
        let mut targets = targets.map(|pick| eval.core.locals[cursor.base + pick.slot]);
        let target = targets.find(|&value| Tag::Card.is(value) || Tag::Player.is(value));
        eval.core.scratch.temps[TARGET] = target.unwrap_or(NONE);
        if value_for(eval, seat, case.filter, 1)? == 0 {
            Ok(None)
        } else {
            value_for(eval, seat, case.rank, 0).map(Some)
        }
    })
}
