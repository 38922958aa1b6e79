//! The rhai host. rhai cannot be suspended, so a script resumes by replay: what it reads and what its calls give back
//! go in a journal at the end of its frame. A call is played out while the script stands still. If it must wait for a
//! player, the script is stopped, and later runs again from the top, with whatever is in the journal answered from there.

mod host;
mod in_place;
mod meter;
mod printing;
mod sandbox;
mod strict;

pub use sandbox::{is_rhai_function, sandbox};
pub use strict::SWITCHED;

use crate::Span;
use crate::failure::{Failure, Fallible, failure};
use crate::instr::{EVENT, ExprId, ME, RoutineId, SELF};
use crate::ir::Type;
use crate::machine::{Machine, Pilot};
use host::{Arguments, Host, Stop};
use in_place::Loan;
use meter::MAX_LENGTH;
use rhai::{EvalAltResult, Position};
use sandbox::MAX_CALL_LEVELS;

pub struct Script {
    pub ast: rhai::AST,
    pub text: String,
    /// Each line's place in its file, and that in words, such as "scripts/a.rhai line 3".
    pub lines: Vec<(Span, String)>,
    pub reads: Vec<Read>,
    pub calls: Vec<Call>,
}

/// A name, property or function that a script may read. Its arguments are the expression's first temps.
pub struct Read {
    pub name: String,
    pub params: Vec<Type>,
    pub expr: ExprId,
}

/// An effect that a script may call. Its arguments follow the routine's fixed slots.
pub struct Call {
    pub name: String,
    pub params: Vec<Param>,
    pub routine: RoutineId,
    pub result: Type,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Param {
    Value(Type),
    /// A tracker or a zone, for which the routine was compiled.
    Literal(String),
}

impl Machine<'_> {
    #[inline(never)]
    pub fn run_script(&mut self, id: usize, pilot: Option<&mut Pilot<'_>>) -> Fallible<()> {
        if self.is_in_script {
            self.hand_back();
            return Ok(());
        }
        let script = &self.program.scripts[id];
        let slots = self.core.frames.last().map_or(0, |frame| self.program.routines[frame.routine].slots);
        // rhai's callbacks cannot borrow, so the host owns the state while the script runs.
        let (loan, decisions) = (Loan::borrow(self, pilot.as_deref()), self.core.regs.decisions);
        let host = Host::new(self.shared.clone(), std::mem::take(self.eval.core), id, self.base + slots, loan);
        let (host, result) = host.lend(|| sandbox().run_ast(&script.ast));
        let fuel = host.fuel();
        *self.eval.core = host.core;
        host.loan.give_back(self, pilot);
        self.eval.closures = self.program.closures(self.core.regs.width);
        if self.core.regs.decisions != decisions {
            self.refuel();
        }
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
                self.is_explained = outcome.is_err();
                self.base = self.core.frames.last().map_or(0, |frame| frame.base);
                outcome
            }
            (Some(Stop::Failure(failure)), _) => Err(script.error(position, &failure.message, failure.hint.as_deref())),
            (None, Err(error)) => Err(script.error(position, &explain(innermost(&error).0), None)),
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

impl Script {
    fn error(&self, position: Position, message: &str, hint: Option<&str>) -> Box<Failure> {
        let line = position.line().unwrap_or(1).clamp(1, self.lines.len());
        let (span, place) = &self.lines[line - 1];
        let hint = hint.unwrap_or("correct the script at this line");
        // rhai loses the position of a closure that is stopped.
        let after = if position.is_none() { " or later" } else { "" };
        failure("script-error", format!("the script fails at {place}{after}: {message}"), hint).at(*span)
    }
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
