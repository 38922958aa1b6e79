//! What is stored for each holder of a tracker or a field, and who may read it. None of this runs a rule.

use crate::failure::{Fallible, mismatch};
use cardwright_codegen::state::Board;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::Sight;
use cardwright_ir::program::{Program, Spots, Storage};
use cardwright_ir::value::{self, NONE, Place, Tag, Value, index};

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub program: &'a Program,
    pub board: Board<'a>,
}

#[inline(always)]
pub(crate) fn expect(tag: Tag, value: Value) -> Fallible<usize> {
    if tag.is(value) { Ok(index(value)) } else { Err(mismatch(tag, value)) }
}

impl Reader<'_> {
    /// A team, or a player's team.
    #[inline]
    pub fn team(&self, value: Value) -> Fallible<usize> {
        if Tag::Team.is(value) { Ok(index(value)) } else { Ok(expect(Tag::Player, value)? % self.program.sides) }
    }

    /// A cell, or the cell that a card is on.
    #[inline]
    pub fn cell(&self, value: Value) -> Fallible<(usize, usize)> {
        let cell = if Tag::Card.is(value) { self.cell_of(index(value)) } else { value };
        expect(Tag::Cell, cell).map(|_| value::coordinates(cell))
    }

    #[inline]
    pub fn cell_of(&self, card: usize) -> Value {
        let place = self.board.cards[card].place;
        let on_grid = place.spot != Place::WHOLE && matches!(self.program.zone_at(place).spots, Spots::Grid(..));
        if on_grid { Tag::Cell.of(place.spot as usize) } else { NONE }
    }

    /// A tracker's variable, or a field, before modifiers.
    #[inline(always)]
    pub fn stored(&self, storage: Storage, subject: Value) -> Fallible<Value> {
        Ok(match storage {
            Storage::Field(column) => {
                self.program.fields[column][self.board.cards[expect(Tag::Card, subject)?].face as usize]
            }
            Storage::Card(_) => self.board.card_vars[self.address(storage, subject)?],
            _ => self.board.vars[self.address(storage, subject)?],
        })
    }

    #[inline(always)]
    pub fn address(&self, storage: Storage, subject: Value) -> Fallible<usize> {
        Ok(match storage {
            Storage::Game(offset) | Storage::Field(offset) => offset,
            Storage::Player(offset) => offset + expect(Tag::Player, subject)?,
            Storage::Team(offset) => offset + self.team(subject)?,
            Storage::Cell(offset) => {
                let (x, y) = self.cell(subject)?;
                offset + y * self.program.grid.0 + x
            }
            Storage::Card(offset) => offset + expect(Tag::Card, subject)? * self.program.initial_card_vars.len(),
        })
    }

    /// The viewers whom a tracker's `visibility` lets read it. A card's belongs to its controller, before modifiers.
    #[inline]
    pub fn readers(&self, tracker: PropertyId, subject: Value) -> u32 {
        let declared = &self.program.properties[tracker];
        let holder = match declared.storage {
            _ if declared.visibility == Sight::Public => return !0,
            Storage::Player(_) => subject,
            Storage::Team(_) => self.team(subject).map_or(NONE, |team| Tag::Team.of(team)),
            Storage::Card(_) => {
                match self.program.instances.get(usize::from(self.board.cards[index(subject)].place.instance)) {
                    Some(instance) if Tag::Player.is(instance.holder) => instance.holder,
                    _ => self.board.vars_of(self.program, index(subject))[0],
                }
            }
            _ => NONE,
        };
        self.program.audience(declared.visibility, holder)
    }

    /// Whether a seat sees a tracker now or, if no view shows it, can always work it out.
    #[inline]
    pub fn may_read(&self, seat: usize, tracker: PropertyId, subject: Value) -> bool {
        let declared = &self.program.properties[tracker];
        let is_in_sight = !matches!(declared.storage, Storage::Card(_) | Storage::Field(_))
            || self.board.sees(self.program, seat, self.board.cards[index(subject)].place.instance.into());
        is_in_sight && (declared.shown || !declared.is_secret) && self.readers(tracker, subject) >> seat & 1 != 0
    }
}
