//! Where the cards are and what the trackers hold, read alike from a running game and from an image.

use super::{Card, NO_CARD, Pile, Registers, StateData};
use cardwright_ir::Program;
use cardwright_ir::value::{Place, Value};

#[derive(Clone, Copy)]
pub struct Board<'s> {
    pub regs: &'s Registers,
    pub cards: &'s [Card],
    pub piles: &'s [Pile],
    pub sets: &'s [u64],
    pub vars: &'s [Value],
    pub card_vars: &'s [Value],
}

impl StateData {
    #[inline(always)]
    pub fn board(&self) -> Board<'_> {
        let StateData { regs, cards, piles, sets, vars, card_vars, .. } = self;
        Board { regs, cards, piles, sets, vars, card_vars }
    }

    #[inline]
    pub fn cards_in(&self, place: Place) -> impl Iterator<Item = usize> {
        self.board().cards_in(place)
    }

    #[inline]
    pub fn vars_of(&self, program: &Program, card: usize) -> &[Value] {
        self.board().vars_of(program, card)
    }

    #[inline]
    pub fn viewers(&self, program: &Program, instance: usize) -> u32 {
        self.board().viewers(program, instance)
    }

    #[inline]
    pub fn sees(&self, program: &Program, seat: usize, instance: usize) -> bool {
        self.board().sees(program, seat, instance)
    }
}

impl<'s> Board<'s> {
    /// The cards in a place, top first.
    #[inline]
    pub fn cards_in(self, place: Place) -> impl Iterator<Item = usize> + use<'s> {
        let mut next = self.piles[place.instance as usize].top;
        std::iter::from_fn(move || {
            while next != NO_CARD {
                let card = next as usize;
                next = self.cards[card].below;
                if place.spot == Place::WHOLE || self.cards[card].place == place {
                    return Some(card);
                }
            }
            None
        })
    }

    #[inline]
    pub fn vars_of(&self, program: &Program, card: usize) -> &'s [Value] {
        let count = program.initial_card_vars.len();
        &self.card_vars[card * count..][..count]
    }

    /// A bit for each seat that sees a zone now, and one more for spectators. Nobody sees a card that has left the game.
    #[inline]
    pub fn viewers(&self, program: &Program, instance: usize) -> u32 {
        program
            .instances
            .get(instance)
            .map_or(0, |it| it.sight.map_or(it.viewers, |variable| self.vars[variable] as u32))
    }

    #[inline]
    pub fn sees(&self, program: &Program, seat: usize, instance: usize) -> bool {
        self.viewers(program, instance) >> seat & 1 != 0
    }
}
