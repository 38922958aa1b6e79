//! Following a game decision by decision while it stays in memory, which saves copying it in and out for each question.

use super::{BySide, Glance, Step};
use crate::chance::Rng;
use crate::eval::Eval;
use crate::failure::{Failure, Fallible, MoveError, failure};
use crate::moves::Move;
use crate::state::State;
use crate::world::World;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::program::Storage;
use cardwright_ir::value::{NONE, Tag, Value};

/// A game at a decision.
pub struct Running<'r, 'a>(&'r mut Eval<'a>);

impl State {
    pub fn running<T>(&self, ask: impl FnOnce(&mut Running<'_, '_>) -> Result<T, Failure>) -> Result<T, Failure> {
        self.look(|eval| ask(&mut Running(eval)).map_err(Box::new))
    }

    /// As `play_out`. `see` is given each seat and its move before that is made, and says whether to go on.
    pub fn play_out_watched(
        &mut self,
        rng: &mut Rng,
        world: &mut World,
        max_decisions: u64,
        mut see: impl FnMut(&mut Running<'_, '_>, usize, &Move) -> Result<bool, Failure>,
    ) -> Result<(), Failure> {
        self.drive(world, |machine| {
            machine.lend_rng(rng);
            let mut decide = || -> Fallible<bool> {
                let core = &mut *machine.eval.core;
                if core.regs.waiting == 0 || core.regs.decisions >= max_decisions {
                    return Ok(false);
                }
                let seat = core.regs.waiting.trailing_zeros() as usize;
                machine.refuel();
                let chosen = machine.draw_move(seat)?;
                if !see(&mut Running(&mut machine.eval), seat, &chosen)? {
                    return Ok(false);
                }
                machine.answer(seat, &chosen).map(|()| true).map_err(|error| match error {
                    MoveError::Failed(failure) => Box::new(failure),
                    MoveError::Illegal { reason } => failure("move-refused", reason, "please report this"),
                })
            };
            let outcome = std::iter::repeat_with(&mut decide).find(|outcome| !matches!(outcome, Ok(true)));
            machine.take_back_rng(rng);
            outcome.transpose().map(drop)
        })
    }
}

impl Running<'_, '_> {
    #[inline]
    pub fn glance(&self) -> Glance<'_> {
        Glance { program: self.0.program, board: self.0.core.board() }
    }

    /// The ways in which a seat that must decide can begin a move.
    pub fn first_steps(&mut self, seat: usize, steps: &mut Vec<Step>) -> Result<(), Failure> {
        self.0.refuel();
        self.0.list_steps(seat, &Move::default(), steps).map(drop).map_err(|failure| *failure)
    }

    /// As `State::standings`.
    pub fn standings(&mut self) -> BySide {
        self.0.refuel();
        self.0.standings()
    }

    /// As `Glance::tracker`, after modifiers. One that fails leaves the tracker as it is stored.
    pub fn reading(&mut self, property: PropertyId, seat: usize) -> Value {
        let stored = self.glance().tracker(property, seat);
        if self.0.program.properties[property].modifiers.is_empty() {
            return stored;
        }
        let subject = if let Storage::Game(_) = self.0.program.properties[property].storage {
            NONE
        } else {
            Tag::Player.of(seat)
        };
        self.0.refuel();
        self.0.scratch(|eval| eval.read(property, subject)).unwrap_or(stored)
    }
}
