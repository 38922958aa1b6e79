//! How well each side stands, by the game's own evaluation or by its aims.

use crate::eval::Eval;
use crate::failure::{Failure, Fallible};
use crate::state::State;
use cardwright_ir::ids::ExprId;
use cardwright_ir::program::MAX_PLAYERS;
use cardwright_ir::value::{NONE, Tag, Value, bits};

/// A number for each side, or for each seat's side.
pub type BySide = [f64; MAX_PLAYERS];

impl State {
    /// How near each side is to winning, by the game's aims.
    pub fn standings(&mut self) -> BySide {
        self.look(|eval| Ok(eval.standings())).unwrap_or_default()
    }

    /// For each seat, how much better its side stands than the others, by the game's own evaluation.
    pub fn advantages(&mut self) -> Result<BySide, Failure> {
        let program = &*self.program;
        let (mut eval, mut seats) =
            (Eval::look(&self.program, &self.core).map_err(|failure| *failure)?, [0.0; MAX_PLAYERS]);
        let Some(evaluation) = program.advice.evaluation else { return Ok(seats) };
        for (seat, own) in seats.iter_mut().enumerate().take(program.players) {
            *own = about(&mut eval, seat, evaluation).map_err(|f| *f.at(program.exprs[evaluation].span))? as f64;
        }
        against_the_rest(&mut eval, &seats).map_err(|failure| *failure)
    }

    /// As `advantages`, by the payoffs of a game that is over.
    pub fn payoff_advantages(&mut self) -> Option<BySide> {
        let mut seats = [0.0; MAX_PLAYERS];
        seats.iter_mut().zip(&self.ending()?.payoffs).for_each(|(own, &payoff)| *own = payoff as f64);
        self.look(|eval| against_the_rest(eval, &seats)).ok()
    }

    /// Whether the seat has less of some resource than it had.
    pub fn has_spent_since(&self, earlier: &State, seat: usize) -> bool {
        let amount = |state: &State, resource| state.glance().tracker(resource, seat);
        self.program.advice.resources.iter().any(|&resource| amount(self, resource) < amount(earlier, resource))
    }
}

impl Eval<'_> {
    pub(super) fn standings(&mut self) -> BySide {
        let program = self.program;
        let mut sides = [0.0; MAX_PLAYERS];
        for aim in &program.advice.aims {
            for seat in 0..program.players {
                // An aim may be part of a payoff, which need mean nothing before the end.
                let value = about(self, seat, aim.measure).unwrap_or(0) as f64;
                let side = seat % program.sides;
                sides[side] += aim.weight * value / f64::from(program.side(side).count_ones());
            }
        }
        sides
    }
}

fn about(eval: &mut Eval<'_>, seat: usize, expr: ExprId) -> Fallible<Value> {
    eval.scratch(|eval| eval.in_frame([Tag::Player.of(seat), NONE, NONE], |eval| eval.eval(expr)))
}

/// For each seat, the mean of its side's numbers, less the mean of the other sides' means.
fn against_the_rest(eval: &mut Eval<'_>, by_seat: &BySide) -> Fallible<BySide> {
    let sides = eval.scratch(Eval::sides)?;
    let mean = |seats: u32| bits(seats.into()).map(|seat| by_seat[seat]).sum::<f64>() / f64::from(seats.count_ones());
    let (total, others) = (sides.iter().map(|side| mean(side.1)).sum::<f64>(), (sides.len() - 1).max(1) as f64);
    let mut advantages = [0.0; MAX_PLAYERS];
    for &(_, seats) in &sides {
        bits(seats.into()).for_each(|seat| advantages[seat] = mean(seats) - (total - mean(seats)) / others);
    }
    Ok(advantages)
}
