//! Where a state's cards are.

use super::{Card, NO_CARD, StateData, WIDTHS};
use cardwright_ir::program::{Order, Program, dirty};
use cardwright_ir::value::{self, Place, Value};

impl StateData {
    /// Makes the card sets wide enough for this many cards, or as wide as there is room for.
    pub fn widen(&mut self, program: &Program, cards: usize) {
        let (narrow, count) = (self.regs.width, program.zone_sets + program.masks.len());
        let mut widths = WIDTHS.into_iter().filter(|&width| width > narrow && StateData::has_room_for(program, width));
        let wide = widths.clone().find(|width| width * 64 >= cards).or(widths.next_back());
        let Some(wide) = wide.filter(|_| narrow * 64 < cards) else { return };
        self.sets.resize(count * wide, 0);
        for set in (0..count).rev() {
            self.sets.copy_within(set * narrow..(set + 1) * narrow, set * wide);
            self.sets[set * wide + narrow..(set + 1) * wide].fill(0);
        }
        self.regs.width = wide;
    }

    #[inline]
    pub fn set(&self, set: usize) -> &[u64] {
        &self.sets[set * self.regs.width..][..self.regs.width]
    }

    #[inline]
    pub fn in_set(&self, set: usize, card: usize) -> bool {
        self.sets[set * self.regs.width + card / 64] >> (card % 64) & 1 != 0
    }

    #[inline]
    pub fn count(&self, program: &Program, place: Place) -> usize {
        if place.spot == Place::WHOLE {
            return self.piles[place.instance as usize].len as usize;
        }
        self.set(program.set_of(place)).iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn unlink(&mut self, program: &Program, card: usize) {
        let cards = &mut self.cards[..];
        let Card { place, above, below, .. } = cards[card];
        let Some(pile) = self.piles.get_mut(place.instance as usize) else { return };
        pile.len -= 1;
        *cards.get_mut(above as usize).map_or(&mut pile.top, |above| &mut above.below) = below;
        *cards.get_mut(below as usize).map_or(&mut pile.bottom, |below| &mut below.above) = above;
        cards[card].place = Place::NOWHERE;
        self.toggle(program, card, place);
    }

    /// Puts an unlinked card in a place: on top, at the bottom, or where a sorted zone keeps it. This is for changes from
    /// outside the rules, such as a sample's. Play moves cards in `play/moves.rs`.
    #[inline(always)]
    pub fn link(&mut self, program: &Program, card: usize, place: Place, on_top: bool) {
        let (cards, pile) = (&mut self.cards[..], &mut self.piles[place.instance as usize]);
        let (mut above, mut below) = (pile.bottom, NO_CARD);
        if let Order::Sorted(ranks) = &program.zone_at(place).order {
            let rank = ranks[cards[card].kind as usize];
            while let Some(higher) = cards.get(above as usize).filter(|other| ranks[other.kind as usize] > rank) {
                (above, below) = (higher.above, above);
            }
        } else if on_top {
            (above, below) = (NO_CARD, pile.top);
        }
        pile.len += 1;
        *cards.get_mut(above as usize).map_or(&mut pile.top, |above| &mut above.below) = card as u16;
        *cards.get_mut(below as usize).map_or(&mut pile.bottom, |below| &mut below.above) = card as u16;
        let linked = &mut cards[card];
        (linked.place, linked.above, linked.below) = (place, above, below);
        self.toggle(program, card, place);
    }

    /// Adds a card to a place's sets, or takes it out of them.
    #[inline(always)]
    fn toggle(&mut self, program: &Program, card: usize, place: Place) {
        let (width, word, bit) = (self.regs.width, card / 64, 1 << (card % 64));
        self.regs.dirty |= dirty::zone(program.instances[place.instance as usize].zone);
        self.sets[place.instance as usize * width + word] ^= bit;
        if place.spot != Place::WHOLE {
            self.sets[program.set_of(place) * width + word] ^= bit;
        }
    }

    /// Puts the cards of a whole zone in a new order.
    pub fn reorder(&mut self, instance: u16, order: &[u16]) {
        for (position, &card) in order.iter().enumerate() {
            // Age must not give away the old order.
            let stamp = self.tick();
            let card = &mut self.cards[card as usize];
            card.above = position.checked_sub(1).map_or(NO_CARD, |above| order[above]);
            (card.below, card.stamp) = (order.get(position + 1).copied().unwrap_or(NO_CARD), stamp);
        }
        let pile = &mut self.piles[instance as usize];
        (pile.top, pile.bottom) = (order.first().copied().unwrap_or(NO_CARD), order.last().copied().unwrap_or(NO_CARD));
    }

    /// Whether two cards are the same in all that is kept for each.
    #[inline]
    pub fn look_alike(&self, program: &Program, a: usize, b: usize) -> bool {
        // For so few words, a loop is quicker than the call that `==` makes.
        self.cards[a].looks() == self.cards[b].looks()
            && self.vars_of(program, a).iter().zip(self.vars_of(program, b)).all(|(one, other)| one == other)
    }

    /// The first card from this one on whose variable at an offset is neither none nor an empty list.
    #[inline]
    pub fn next_referring(&self, program: &Program, offset: usize, mut card: usize) -> Option<usize> {
        let is_blank = |held: Value| held == value::NONE || held == value::EMPTY_LIST;
        if self.regs.written_card_vars >> (offset % 64) & 1 == 0 && is_blank(program.initial_card_vars[offset]) {
            return None;
        }
        while is_blank(*self.card_vars.get(card * program.initial_card_vars.len() + offset)?) {
            card += 1;
        }
        Some(card)
    }

    pub fn referring(&self, program: &Program, offset: usize) -> impl Iterator<Item = usize> {
        let first = self.next_referring(program, offset, 0);
        std::iter::successors(first, move |card| self.next_referring(program, offset, card + 1))
    }
}
