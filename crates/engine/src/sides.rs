//! Who is on whose side, whether that is fixed or forms in play.

use crate::ending::Side;
use crate::eval::Eval;
use crate::failure::Fallible;
use cardwright_ir::expr::Type;
use cardwright_ir::program::MAX_PLAYERS;
use cardwright_ir::value::{NONE, Tag, Value, bits, index};
use smallvec::SmallVec;

impl Eval<'_> {
    /// Each side's value and its seats as bits, in the order of their first seats.
    pub fn sides(&mut self) -> Fallible<SmallVec<[(Value, u32); MAX_PLAYERS]>> {
        let (program, mut sides) = (self.program, SmallVec::<[(Value, u32); MAX_PLAYERS]>::new());
        let Some(side_of) = program.side_of else {
            let name = |side| if program.has_teams { Tag::Team.of(side) } else { NONE };
            return Ok((0..program.sides).map(|side| (name(side), program.side(side))).collect());
        };
        for seat in 0..program.players {
            let value = self.in_frame([Tag::Player.of(seat), NONE, NONE], |eval| eval.eval(side_of))?;
            match sides.iter_mut().find(|(known, _)| value != NONE && *known == value) {
                Some((_, seats)) => *seats |= 1 << seat,
                None => sides.push((value, 1 << seat)),
            }
        }
        Ok(sides)
    }

    /// Reuses the buffers of an earlier game's sides.
    pub fn name_sides(&mut self, named: &mut Vec<Side>) -> Fallible<()> {
        let is_truth = self.program.side_of.is_some_and(|side| self.program.exprs[side].ty == Type::Bool);
        let sides = self.sides()?;
        named.resize_with(sides.len(), || Side { name: None, seats: Vec::with_capacity(MAX_PLAYERS) });
        for (side, (value, seats)) in named.iter_mut().zip(sides) {
            match value {
                NONE => side.name = None,
                _ if Tag::Symbol.is(value) => {
                    side.name.get_or_insert_default().clone_from(&self.program.symbols[index(value)])
                }
                _ => side.name = Some(if is_truth { (value != 0).to_string() } else { self.plain_name(value) }),
            }
            side.seats.clear();
            side.seats.extend(bits(seats.into()));
        }
        Ok(())
    }
}
