//! The rhai host. rhai cannot be suspended, so a script resumes by replay: what it reads and what its calls give back
//! go in a journal at the end of its frame. A call is played out while the script stands still. If it must wait for a
//! player, the script is stopped, and later runs again from the top, with whatever is in the journal answered from there.

mod host;
mod in_place;
mod meter;
mod printing;
mod sandbox;
mod strict;

pub use cardwright_ir::script::{Call, Param, Read, Script};
pub use sandbox::{is_rhai_function, sandbox};
pub use strict::SWITCHED;

use crate::failure::{Failure, Fallible, failure};
use crate::machine::Machine;
use cardwright_ir::ids::RoutineId;
use cardwright_ir::instr::{EVENT, ME, SELF};
use host::{Arguments, Host, Stop};
use in_place::Loan;
use meter::MAX_LENGTH;
use rhai::{EvalAltResult, Position};
use sandbox::MAX_CALL_LEVELS;

impl Machine<'_> {
    #[inline(never)]
    pub fn run_script(&mut self, id: usize) -> Fallible<()> {
        if self.outside.is_in_script {
            self.hand_back();
            return Ok(());
        }
        let script = &self.program.scripts[id];
        let slots = self.core.frames.last().map_or(0, |frame| self.program.routines[frame.routine].slots);
        // rhai's callbacks cannot borrow, so the host owns the state while the script runs.
        let (decisions, budgets) = (self.core.regs.decisions, (self.core.scratch.fuel, self.core.scratch.steps));
        let host = Host::new(self.shared.clone(), id, self.base + slots, Loan::borrow(self));
        let (host, result) = host.lend(|| sandbox().run_ast(&script.ast));
        let fuel = host.fuel();
        host.loan.give_back(self);
        let budgets =
            if self.core.regs.decisions == decisions { budgets } else { (cardwright_codegen::state::FUEL, 0) };
        (self.core.scratch.fuel, self.core.scratch.steps) = budgets;
        // The script's own failure says more than that the fuel has run out.
        if !matches!(host.stop, Some(Stop::Failure(_) | Stop::Left(Err(_)))) {
            self.spend(0).and_then(|()| self.spend_time(fuel))?;
        }
        host.printed.into_iter().for_each(|line| self.log_printed(line));
        self.check_log_size()?;
        let position = result.as_ref().err().map_or(Position::NONE, |error| innermost(error).1);
        match (host.stop, result) {
            (Some(Stop::Call(routine, args)), _) => {
                self.call_from_script(routine, args);
                Ok(())
            }
            (Some(Stop::Left(outcome)), _) => {
                self.outside.is_explained = outcome.is_err();
                self.base = self.core.frames.last().map_or(0, |frame| frame.base);
                outcome
            }
            (Some(Stop::Failure(failure)), _) => {
                Err(error_in(script, position, &failure.message, failure.hint.as_deref()))
            }
            (None, Err(error)) => Err(error_in(script, position, &explain(innermost(&error).0), None)),
            (None, Ok(())) => Ok(()),
        }
    }

    /// The script's frame must be on top. It runs again when the call returns.
    fn call_from_script(&mut self, routine: RoutineId, args: Arguments) {
        let fixed = [ME, SELF, EVENT].map(|slot| self.local(slot));
        let base = self.core.locals.len();
        self.repeat_step();
        self.core.locals.extend(fixed.into_iter().chain(args));
        self.enter(routine, base);
    }
}

fn error_in(script: &Script, position: Position, message: &str, hint: Option<&str>) -> Box<Failure> {
    let line = position.line().unwrap_or(1).clamp(1, script.lines.len());
    let (span, place) = &script.lines[line - 1];
    let hint = hint.unwrap_or("correct the script at this line");
    // rhai loses the position of a closure that is stopped.
    let after = if position.is_none() { " or later" } else { "" };
    failure("script-error", format!("the script fails at {place}{after}: {message}"), hint).at(*span)
}

/// The first cause of an error, and the most exact position known for it.
fn innermost(error: &EvalAltResult) -> (&EvalAltResult, Position) {
    let EvalAltResult::ErrorInFunctionCall(_, _, inner, outer) = error else { return (error, error.position()) };
    let (cause, position) = innermost(inner);
    (cause, position.or_else(*outer))
}

fn explain(error: &EvalAltResult) -> String {
    match error {
        EvalAltResult::ErrorStackOverflow(_) => format!("its calls are nested more than {MAX_CALL_LEVELS} deep"),
        EvalAltResult::ErrorDataTooLarge(what, _) if what.contains("string") => {
            format!("it makes a string of more than {MAX_LENGTH} bytes")
        }
        EvalAltResult::ErrorDataTooLarge(..) => format!("it makes an array or a map of more than {MAX_LENGTH} members"),
        EvalAltResult::ErrorFunctionNotFound(call, _) => format!("there is no function `{call}` for these values"),
        EvalAltResult::ErrorDotExpr(..) | EvalAltResult::ErrorIndexingType(..) if error.to_string().contains("()") => {
            "it reads a property of `()`, which is no card or player".into()
        }
        _ => {
            let text = error.to_string();
            let message = text.rsplit_once(" (line ").map_or(text.as_str(), |(message, _)| message);
            let (first, rest) = message.split_at(message.ceil_char_boundary(1));
            first.to_lowercase() + rest
        }
    }
}
