//! Finding the cards near a cell by looking at the cells around it. On a crowded board an aura then costs as much as its
//! area, and not as much as all the units.

use super::{Env, Set, Spot};
use crate::generator::Generator;
use crate::wasm::{Val, choose, for_range, when};
use cardwright_ir::expr::{Comparison, Expr, Op, Type};
use cardwright_ir::ids::ZoneId;
use cardwright_ir::program::{Spots, Storage};
use cardwright_ir::value::{Tag, Value};

/// A grid is searched by cells only if it has this many times as many as are looked at.
const FEWEST_AREAS: usize = 4;

impl<'p> Generator<'p> {
    /// Leaves out cards that are too far away to pass a test of the variable `card`. The others must still be tested.
    pub fn near_enough(&self, cards: Set, card: Op, test: &'p Expr, env: &Env) -> Set {
        let Some((centre, radius)) = self.distance_limit(test, card) else { return cards };
        let area = (2 * radius * (radius + 1) + 1) as usize;
        let grids = self.program.zones.iter_enumerated().filter_map(|(id, zone)| match zone.spots {
            Spots::Grid(width, height) if width * height >= FEWEST_AREAS * area => Some((id, width, height)),
            _ => None,
        });
        let grids = Vec::from_iter(grids);
        if grids.is_empty() {
            return cards;
        }
        self.set_if(self.set_len(&cards).gt(area), || self.within(&cards, env.get(centre), radius, &grids), &cards)
    }

    fn within(&self, cards: &Set, centre: Val, radius: Value, grids: &[(ZoneId, usize, usize)]) -> Set {
        let (cell, kept) =
            (choose(centre.is(Tag::Card), || self.cell_of(centre.index()), || centre), self.set_variable(cards));
        when(cell.is(Tag::Cell), || {
            let (x, y) = self.coordinates(cell);
            for &(zone, width, height) in grids {
                let instances = &self.program.zones[zone].instances;
                for_range(instances.start, instances.end, |instance, _| {
                    let on_grid = self.combined(cards, &self.stored_set(instance), |a, b| a & b);
                    when(self.set_has_any(&on_grid), || {
                        let far = self.set_variable(&on_grid);
                        for_range((y - radius).max(0), (y + radius + 1).min(height), |row, _| {
                            let reach = Val::from(radius) - (row - y).abs();
                            for_range((x - reach).max(0), (x + reach + 1).min(width), |column, _| {
                                let spot = Spot { instance, spot: column | (row << 8), zone: Some(zone) };
                                self.take_out(&far, &self.stored_set(self.set_of(spot)));
                            });
                        });
                        self.take_out(&kept, &far.get());
                    });
                });
            }
        });
        kept.get()
    }

    /// If a test needs the card to be within some distance of another variable: that variable, and the distance.
    fn distance_limit(&self, test: &Expr, card: Op) -> Option<(Op, Value)> {
        use Comparison::*;
        let (distance, limit) = match (test.op, &test.args[..]) {
            (Op::And, parts) => return parts.iter().find_map(|part| self.distance_limit(part, card)),
            (Op::Compare(Less | AtMost | Equal), [distance, limit]) if distance.op == Op::Distance => (distance, limit),
            (Op::Compare(More | AtLeast | Equal), [limit, distance]) if distance.op == Op::Distance => {
                (distance, limit)
            }
            _ => return None,
        };
        let own = distance.args.iter().position(|end| end.op == card)?;
        let centre = distance.args[1 - own].op;
        if centre == card || !matches!(centre, Op::Local(_) | Op::Temp(_)) {
            return None;
        }
        let (width, height) = self.program.grid;
        Some((centre, self.greatest(limit)?.clamp(0, (width + height) as Value)))
    }

    /// The most that a number can be, if that shows in the cards as they are printed.
    fn greatest(&self, number: &Expr) -> Option<Value> {
        match number.op {
            Op::Read(field) if self.is_printed(number) && number.ty == Type::Integer => {
                let Storage::Field(column) = self.program.properties[field].storage else { return None };
                self.program.fields[column].iter().copied().max()
            }
            _ => number.constant(),
        }
    }
}
