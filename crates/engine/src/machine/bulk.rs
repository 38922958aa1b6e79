//! A shortcut for moving cards between plain zones while nobody watches, as in a rollout. It must leave the state just
//! as `relocate` would, which `smoke` checks at every step by playing on a watched state and an unwatched clone.

use super::Machine;
use crate::core::{Card, Core, NO_CARD, Pile};
use crate::failure::Fallible;
use crate::instr::{End, MoveCards, Operand};
use crate::program::Program;
use crate::shortcuts::PlainZone;
use crate::value::{NONE, Place, Tag, Value, index, members};
use smallvec::SmallVec;

impl<'a> Machine<'a> {
    /// Whether no card has anything to forget but its variables when it changes zone.
    #[inline(always)]
    pub(super) fn moves_are_bare(&self) -> bool {
        !self.core.regs.has_changed_faces && self.core.attachments.iter().all(|attached| !Tag::Card.is(attached.host))
    }

    #[inline(always)]
    pub(super) fn is_unwatched(&self) -> bool {
        self.knowledge.is_none() && self.world.log.is_none()
    }

    #[inline(always)]
    pub(super) fn plain_zone(&self, instance: u16) -> Option<&'a PlainZone> {
        self.eval.program.shortcuts.plain_zones.get(usize::from(instance))?.as_ref()
    }

    /// Moves a card if the shortcut applies to it.
    #[inline(always)]
    pub(super) fn shift_card(&mut self, card: usize, to: Place, end: Option<End>) -> bool {
        let Card { kind, face, place, .. } = self.core.cards[card];
        let (Some(from), Some(to)) = (self.plain_zone(place.instance), self.plain_zone(to.instance)) else {
            return false;
        };
        let applies = from.instance != to.instance
            && kind == face
            && self.is_unwatched()
            && self.core.attachments.iter().all(|attached| attached.host != Tag::Card.of(card));
        if applies {
            self.eval.core.shift(self.eval.program, card, from, to, end);
        }
        applies
    }

    /// The two zones, if any card can go from the one to the other by the shortcut.
    #[inline(always)]
    fn open_way(&self, from: Place, to: Place) -> Option<(&'a PlainZone, &'a PlainZone)> {
        let is_open = from.instance != to.instance && self.is_unwatched() && self.moves_are_bare();
        self.plain_zone(from.instance).zip(self.plain_zone(to.instance)).filter(|_| is_open)
    }

    /// Moves all of a zone, if the shortcut applies.
    pub(super) fn shift_zone(&mut self, from: Place, to: Place) -> bool {
        let Some((from, to)) = self.open_way(from, to) else { return false };
        self.eval.core.shift_all(self.eval.program, from, to, None);
        true
    }

    /// Gives `count` cards to a zone, or to each of a list in turn, if there are enough and the shortcut applies.
    #[inline]
    pub(super) fn shift_from_top(&mut self, from: Place, to: Value, count: Value) -> bool {
        let zones = if Tag::List.is(to) { members(to) } else { 0..1 };
        let zone = |this: &Self, position| if Tag::List.is(to) { this.core.heap[position] } else { to };
        let way = |this: &Self, position| this.open_way(from, this.place(zone(this, position)).ok()?);
        let (held, count) = (self.core.piles[from.instance as usize].len, usize::try_from(count).unwrap_or(0));
        if count.saturating_mul(zones.len()) > held.into() {
            return false;
        }
        let mut ways = SmallVec::<[_; 4]>::new();
        for position in zones {
            let Some(way) = way(self, position) else { return false };
            ways.push(way);
        }
        for _ in 0..count.min(held.into()) {
            ways.iter().for_each(|(from, to)| self.eval.core.shift_top(self.eval.program, from, to, None));
        }
        true
    }

    /// Moves a card in a slot, or whole zones, by the shortcut. False if it does not apply.
    #[inline(never)]
    pub(super) fn shift_cards(&mut self, movement: &MoveCards) -> Fallible<bool> {
        let program = self.program;
        if let Operand::Local(slot) = movement.cards
            && let card = self.local(slot)
            && Tag::Card.is(card)
        {
            let to = self.get(movement.to)?;
            return Ok(self.shift_card(index(card), self.place(to)?, movement.end));
        }
        let Some((from, is_every)) = movement.whole.filter(|_| self.moves_are_bare()) else { return Ok(false) };
        let from = self.get(from)?;
        let from = self.place(from)?;
        let Some(one) = self.plain_zone(from.instance) else { return Ok(false) };
        let count = self.core.piles[one.instance].len;
        if !is_every && count > 0 {
            let to = self.get(movement.to)?;
            let to = self.plain_zone(self.place(to)?.instance).filter(|to| to.instance != one.instance);
            let Some(to) = to else { return Ok(false) };
            self.eval.core.shift_all(program, one, to, movement.end);
            return self.spend_time(count.into()).map(|()| true);
        }
        let sources = if is_every { program.zone_at(from).instances.clone() } else { 0..0 };
        // With nothing to move, the destination is never worked out.
        if self.core.piles[sources.clone()].iter().all(|pile| pile.len == 0) {
            return Ok(true);
        }
        let to = self.get(movement.to)?;
        let Some(to) = self.plain_zone(self.place(to)?.instance).filter(|to| !sources.contains(&to.instance)) else {
            return Ok(false);
        };
        for from in program.shortcuts.plain_zones[sources].iter().flatten() {
            self.eval.spend_time(self.eval.core.piles[from.instance].len.into())?;
            self.core.shift_all(program, from, to, movement.end);
        }
        Ok(true)
    }
}

impl Core {
    /// Moves a card that shows its own face to another zone.
    #[inline(always)]
    pub(super) fn shift(&mut self, program: &Program, card: usize, from: &PlainZone, to: &PlainZone, end: Option<End>) {
        let (cards, piles, sets) = (&mut self.cards[..], &mut self.piles[..], &mut self.sets[..]);
        let width = self.regs.width;
        let Card { kind, above, below, .. } = cards[card];
        let Pile { top, bottom, len } = &mut piles[from.instance];
        *len -= 1;
        *cards.get_mut(above as usize).map_or(top, |above| &mut above.below) = below;
        *cards.get_mut(below as usize).map_or(bottom, |below| &mut below.above) = above;

        let pile = &mut piles[to.instance];
        let (mut above, mut below) = (pile.bottom, NO_CARD);
        match &to.ranks {
            None if to.takes_on_top(end) => (above, below) = (NO_CARD, pile.top),
            None => {}
            // A card's neighbours can then be read off the zone's set.
            Some(_) if to.in_kind_order && width == 1 && !self.regs.is_jumbled => {
                let earlier = (1 << (card % 64)) - 1;
                let (before, after) = (sets[to.instance] & earlier, sets[to.instance] & !earlier);
                above = before.checked_ilog2().map_or(NO_CARD, |card| card as u16);
                below = if after == 0 { NO_CARD } else { after.trailing_zeros() as u16 };
            }
            Some(ranks) => {
                let rank = ranks[kind as usize];
                while let Some(higher) = cards.get(above as usize).filter(|other| ranks[other.kind as usize] > rank) {
                    (above, below) = (higher.above, above);
                }
            }
        }
        pile.len += 1;
        *cards.get_mut(above as usize).map_or(&mut pile.top, |above| &mut above.below) = card as u16;
        *cards.get_mut(below as usize).map_or(&mut pile.bottom, |below| &mut below.above) = card as u16;
        self.regs.clock = self.regs.clock.wrapping_add(1);
        let moved = &mut cards[card];
        (moved.place.instance, moved.above, moved.below) = (to.instance as u16, above, below);
        moved.stamp = self.regs.clock;
        sets[from.instance * width + card / 64] ^= 1 << (card % 64);
        sets[to.instance * width + card / 64] ^= 1 << (card % 64);
        self.regs.dirty |= from.dirty | to.dirty;
        to.renew(program, &mut self.card_vars, card, self.regs.written_card_vars);
    }

    /// Moves every card of a zone, top first.
    #[inline(always)]
    fn shift_all(&mut self, program: &Program, from: &PlainZone, to: &PlainZone, end: Option<End>) {
        let moved = self.piles[from.instance];
        if to.ranks.is_some() || moved.len == 0 {
            return (0..moved.len).for_each(|_| self.shift_top(program, from, to, end));
        }
        let (cards, on_top) = (&mut self.cards[..], to.takes_on_top(end));
        self.piles[from.instance] = Pile::EMPTY;
        let pile = &mut self.piles[to.instance];
        pile.len += moved.len;
        let mut previous = if on_top { pile.top } else { pile.bottom };
        if on_top {
            *cards.get_mut(previous as usize).map_or(&mut pile.bottom, |below| &mut below.above) = moved.top;
            pile.top = moved.bottom;
        } else {
            *cards.get_mut(previous as usize).map_or(&mut pile.top, |above| &mut above.below) = moved.top;
            pile.bottom = moved.bottom;
        }
        let (mut next, mut clock) = (moved.top, self.regs.clock);
        while let Some(card) = cards.get_mut(next as usize) {
            let number = std::mem::replace(&mut next, card.below);
            (card.above, card.below) = if on_top { (next, previous) } else { (previous, next) };
            (previous, clock) = (number, clock.wrapping_add(1));
            (card.place.instance, card.stamp) = (to.instance as u16, clock);
            to.renew(program, &mut self.card_vars, number.into(), self.regs.written_card_vars);
        }
        let width = self.regs.width;
        for word in 0..width {
            self.sets[to.instance * width + word] |= std::mem::take(&mut self.sets[from.instance * width + word]);
        }
        self.regs.clock = clock;
        self.regs.dirty |= from.dirty | to.dirty;
    }

    #[inline(never)]
    fn shift_top(&mut self, program: &Program, from: &PlainZone, to: &PlainZone, end: Option<End>) {
        self.shift(program, self.piles[from.instance].top.into(), from, to, end);
    }
}

impl PlainZone {
    #[inline(always)]
    fn takes_on_top(&self, end: Option<End>) -> bool {
        end.map_or(self.fills_from_top, |end| end == End::Top)
    }

    /// Gives a card that has just come its new owner, and the first values of the variables that it does not keep.
    #[inline(always)]
    fn renew(&self, program: &Program, vars: &mut [Value], card: usize, written: u64) {
        let first = card * program.initial_card_vars.len();
        if self.owner != NONE {
            vars[first] = self.owner;
        }
        if written & self.fleeting != 0 {
            for &offset in &program.fleeting_card_vars {
                vars[first + offset] = program.initial_card_vars[offset];
            }
        }
    }
}
