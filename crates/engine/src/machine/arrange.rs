//! Puts cards where a record says, unknown to the rules.

use super::Machine;
use crate::failure::Fallible;
use cardwright_codegen::Entry;
use cardwright_ir::instr::{ME, Manner, Placement};
use cardwright_ir::program::OWNER;
use cardwright_ir::value::{Place, Tag, Value};

impl Machine<'_> {
    pub(super) fn arrange(&mut self, placements: &[Placement], only: bool) -> Fallible<()> {
        let mut places = Vec::new();
        for placement in placements {
            let zone = self.get(placement.zone)?;
            places.push(self.place(zone)?);
        }
        let cleared: Vec<usize> = places.iter().filter(|_| only).flat_map(|&place| self.core.cards_in(place)).collect();
        for &card in &cleared {
            self.remove(card)?;
        }
        let mut placed: Vec<usize> = Vec::new();
        for (placement, &place) in placements.iter().zip(&places) {
            let first = placed.len();
            for &(kind, owner) in &placement.cards {
                let card = self.fetch(kind, place, &cleared, &placed)?;
                let spot = if self.pile_flag(Place { spot: 0, ..place }).is_some() { kind as u16 } else { place.spot };
                let to = self.admit(Entry::AdmitCard, place, [card as Value, 0])?.unwrap_or(Place { spot, ..place });
                let holder = self.program.instances[to.instance as usize].holder;
                let first_owner = if Tag::Player.is(holder) { holder } else { self.local(ME) };
                self.set_silently(OWNER, Tag::Card.of(card), first_owner)?;
                self.relocate(card, to, false, Manner::Whole, false)?;
                if let Some(seat) = owner {
                    self.set_silently(OWNER, Tag::Card.of(card), Tag::Player.of(seat))?;
                }
                placed.push(card);
            }
            for &card in placed[first..].iter().rev() {
                let place = self.core.cards[card].place;
                self.eval.core.unlink(self.eval.program, card);
                self.eval.core.link(self.eval.program, card, place, true);
            }
        }
        self.outside.movements.clear();
        self.outside.unshuffled.clear();
        Ok(())
    }

    /// A card of this kind in no zone: one that was cleared away, else one from a zone that nobody sees, else the only
    /// one in the game, else a new one. A record would not expect one of several copies to vanish from the table.
    fn fetch(&mut self, kind: usize, to: Place, cleared: &[usize], placed: &[usize]) -> Fallible<usize> {
        let cards = &self.core.cards;
        let copies: Vec<usize> = (0..cards.len())
            .filter(|card| cards[*card].kind as usize == kind && !placed.contains(card))
            .filter(|card| cleared.contains(card) || cards[*card].place != Place::NOWHERE)
            .collect();
        let is_spare = |card: &&usize| {
            let instance = cards[**card].place.instance;
            !self.core.regs.has_copies.get()
                || instance != to.instance && self.core.viewers(self.program, instance.into()) == 0
        };
        let found = copies.iter().find(|card| cleared.contains(card)).or_else(|| copies.iter().find(is_spare));
        let Some(&card) = found else { return self.create(kind, !0) };
        self.remove(card)?;
        self.core.regs.cards_in_game += 1;
        if let Some(knowledge) = &mut self.outside.knowledge {
            knowledge.card_created(card, !0);
        }
        Ok(card)
    }
}
