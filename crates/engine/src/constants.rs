//! Working out an expression while its game is still being compiled.

use crate::eval::Eval;
use crate::failure::Failure;
use cardwright_ir::Program;
use cardwright_ir::expr::Expr;
use cardwright_ir::value::Value;
use std::sync::Arc;

/// The value of an expression that reads nothing of a state.
pub fn evaluate_constant(program: &Program, expr: &Expr) -> Result<Value, Failure> {
    evaluate_with_cost(program, expr).0
}

/// As `evaluate_constant`, with the work that it took. Only one with a loop, or one that fails, has to be run.
pub fn evaluate_with_cost(program: &Program, expr: &Expr) -> (Result<Value, Failure>, usize) {
    if let Some(value) = cardwright_codegen::fold(program, expr) {
        return (Ok(value), 0);
    }
    // The program may yet change, so the code and the tables are kept with another.
    let keeper = Arc::default();
    match Eval::without_a_game(program, &keeper) {
        Ok(mut eval) => (eval.eval_part(expr).map_err(|failure| *failure.at(expr.span)), eval.fuel_spent()),
        Err(failure) => (Err(*failure), 0),
    }
}
