//! Finds the card set of a place without first making the place a value.

use super::sets::Set;
use super::{Arg, Closure, Lowering, located};
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::ir::{Expr, MAX_TEMPS, Op, Temp};
use crate::program::{Ownership, Spots};
use crate::value::{Place, Tag, Value, coordinates, index};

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

/// A test of whether a place holds any card, or any of a mask's.
struct Occupancy {
    place: PlaceArg,
    mask: Option<usize>,
    expected: bool,
}

impl Occupancy {
    fn new(lowering: Lowering<'_>, test: &Expr, expected: bool) -> Option<Occupancy> {
        let (mask, expected) = match (test.op, &test.args[..]) {
            (Op::Not, [test]) => return Occupancy::new(lowering, test, !expected),
            (Op::IsEmpty, _) => (None, !expected),
            (Op::Any(card), [_, Expr { op: Op::InMask(mask), args, .. }]) if args[0].op == Op::Temp(card) => {
                (Some(lowering.program.zone_sets + mask), expected)
            }
            _ => return None,
        };
        let zone = &Some(&test.args[0]).filter(|cards| cards.op == Op::Cards)?.args[0];
        // Only a place made of leaves is lowered, since the result may go unused.
        let place = zone.args.iter().all(|arg| arg.args.is_empty()).then(|| lowering.place(zone))?;
        Some(Occupancy { place, mask, expected })
    }

    #[inline(always)]
    fn holds<const W: usize>(&self, eval: &mut Eval<'_>) -> Fallible<bool> {
        let set = self.place.set(eval)?;
        let cards = Set::<W>::load(eval, set);
        let cards = self.mask.map_or(cards, |mask| cards.intersection(Set::load(eval, mask)));
        Ok(cards.is_empty() != self.expected)
    }
}

/// One closure for a test such as "no unit and no wall is on this cell".
pub(super) fn occupancy<const W: usize>(lowering: Lowering<'_>, test: &Expr) -> Option<Closure> {
    if test.op == Op::And {
        let [a, b] = [0, 1].map(|part| Occupancy::new(lowering, &test.args[part], true));
        let (a, b) = a.zip(b)?;
        return Some(located(test, move |eval| Ok((a.holds::<W>(eval)? && b.holds::<W>(eval)?).into())));
    }
    let only = Occupancy::new(lowering, test, true).filter(|only| only.mask.is_some())?;
    Some(located(test, move |eval| only.holds::<W>(eval).map(Value::from)))
}
