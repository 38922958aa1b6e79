//! Finds the card set of a place without first making the place a value.

use super::{Arg, Lowering};
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::ir::{Expr, MAX_TEMPS, Op, Temp};
use crate::program::{Ownership, Spots};
use crate::value::{Place, Tag, coordinates, index};

pub(super) struct PlaceArg {
    shape: Shape,
    /// For any other shape, and for the failure if the temp holds something else.
    general: Arg,
}

enum Shape {
    /// The zone of the player in a temp.
    OfPlayer {
        first: usize,
        player: Temp,
    },
    /// The cell in a temp, of a fixed grid.
    OfCell {
        first: usize,
        width: usize,
        height: usize,
        cell: Temp,
    },
    Other,
}

impl Lowering<'_> {
    pub(super) fn place(self, zone: &Expr) -> PlaceArg {
        let program = self.program;
        let shape = match (zone.op, &zone.args[..]) {
            (Op::ZoneOf(zone), &[Expr { op: Op::Temp(player), .. }])
                if program.zones[zone].ownership == Ownership::Player =>
            {
                Shape::OfPlayer { first: program.zones[zone].instances.start, player }
            }
            (Op::At, &[Expr { op: Op::Const(grid), .. }, Expr { op: Op::Temp(cell), .. }])
                if Tag::Zone.is(grid)
                    && let grid = Place::from_value(grid)
                    && let Spots::Grid(width, height) = program.zone_at(grid).spots =>
            {
                Shape::OfCell { first: program.instances[grid.instance as usize].first_spot_set, width, height, cell }
            }
            _ => Shape::Other,
        };
        PlaceArg { shape, general: self.arg(zone) }
    }
}

impl PlaceArg {
    #[inline(always)]
    pub fn set(&self, eval: &mut Eval<'_>) -> Fallible<usize> {
        match self.shape {
            Shape::OfPlayer { first, player }
                if let player = eval.temps[player % MAX_TEMPS]
                    && Tag::Player.is(player) =>
            {
                Ok(first + index(player))
            }
            Shape::OfCell { first, width, height, cell }
                if let cell = eval.temps[cell % MAX_TEMPS]
                    && let (x, y) = coordinates(cell)
                    && Tag::Cell.is(cell)
                    && x < width
                    && y < height =>
            {
                Ok(first + y * width + x)
            }
            _ => self.general_set(eval),
        }
    }

    #[inline(never)]
    fn general_set(&self, eval: &mut Eval<'_>) -> Fallible<usize> {
        let zone = self.general.get(eval)?;
        Ok(eval.program.set_of(eval.place(zone)?))
    }
}
