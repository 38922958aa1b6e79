//! The words for the faults that the generated code finds in a game's rules.

use crate::eval::Eval;
use crate::failure::{Failure, failure, mismatch, too_costly};
use cardwright_codegen::interface::Fault;
use cardwright_codegen::state::MAX_CANDIDATES;
use cardwright_ir::program::var;
use cardwright_ir::value::{Place, Value};

impl Eval<'_> {
    #[cold]
    pub fn describe_fault(&self, fault: Fault, [a, b]: [Value; 2]) -> Box<Failure> {
        let zone = || &self.program.zone_at(Place::whole(usize::from(a as u16))).id;
        match fault {
            Fault::Mismatch(tag) => mismatch(tag, a),
            Fault::Overflow => failure(
                "overflow",
                "this number grows past 2^53",
                "keep it smaller, for example with a tracker's `max`",
            ),
            Fault::DivisionByZero => {
                failure("division-by-zero", "this divides by zero", "test that the divisor is not 0 first")
            }
            Fault::TooCostly => too_costly(),
            Fault::NoSuchFunction => failure("cannot-run", "a part of the game has no code", "please report this"),
            Fault::MissingKey => {
                let message =
                    format!("the table `{}` has no key `{}`", self.program.tables[a as usize].name, self.plain_name(b));
                failure("missing-key", message, "add that key, or the key \"*\" for all others")
            }
            Fault::BadStep => failure("out-of-range", format!("a range has the step {a}"), "use 1 or more"),
            Fault::NoPosition => {
                let message = format!("a list of {a} has no position {b}");
                failure("out-of-range", message, "positions count from 0; test the list's `len` first")
            }
            Fault::EmptyList => failure(
                "empty-list",
                "this needs a member of a list that is empty",
                "test the list with `is_empty` first",
            ),
            Fault::UnknownCard => failure(
                "unknown-card",
                format!("`{}` is not the id of a card", self.plain_name(a)),
                "use an id from `content.cards`",
            ),
            Fault::NoPlace => {
                let message = format!("the zone `{}` has no place `{}`", zone(), self.plain_name(b));
                failure("out-of-range", message, "cells and slots count from 0")
            }
            Fault::NoCell => {
                let message = format!("a card is put in the grid `{}` but on no cell", zone());
                failure("no-cell", message, format!("say which, as in `{}.at(cell)`", zone()))
            }
            Fault::ShortDeal => {
                let hint = match self.core.regs.cards_in_game {
                    all if all < b as usize => {
                        format!("the whole game has only {all} cards: deal fewer, or create more")
                    }
                    _ => format!(
                        "cards never come back by themselves: gather them into `{}` first, with `gather`",
                        zone()
                    ),
                };
                failure("short-deal", format!("the deal needs {b} cards, but `{}` held only {}", zone(), a >> 32), hint)
            }
            Fault::TooManyCandidates => {
                too_large_a_pick(format!("this pick has more than {MAX_CANDIDATES} candidates"))
            }
            Fault::TooManyPicked => too_large_a_pick(format!("this pick can take more than {a} values")),
            Fault::Stuck => self.stuck(a as usize),
        }
    }

    #[cold]
    pub fn stuck(&self, seat: usize) -> Box<Failure> {
        let phase = self.plain_name(self.core.vars[var::PHASE]);
        failure(
            "stuck",
            format!("seat {seat} has no legal move in the phase `{phase}`"),
            "add an action that is always legal, such as `pass`, or give the phase \"skip_if_no_action\": true",
        )
        .at(self.program.menus[self.core.regs.question.menu].span)
    }
}

fn too_large_a_pick(message: String) -> Box<Failure> {
    failure("too-costly", message, "narrow it with `where`, `up_to` or `step`, or split it into several choices")
}
