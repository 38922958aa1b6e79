//! A shortcut for moving cards between plain zones while nobody watches, as in a rollout. It must leave the state just
//! as `relocate` would, which `smoke` checks at every step by playing on a watched state and an unwatched clone.

use super::Machine;
use crate::core::{Card, Core, NO_CARD, Pile};
use crate::failure::Fallible;
use crate::instr::{End, MoveCards, Operand};
use crate::program::{Order, Program, dirty};
use crate::value::{NONE, Place, Tag, Value, index};

/// All that a move needs to know of where it goes, looked up once for many cards.
#[derive(Clone, Copy)]
pub(super) struct Destination<'a> {
    instance: usize,
    ranks: Option<&'a [u16]>,
    /// Whether a card's neighbours can be read off the zone's set, which is one word.
    by_number: bool,
    on_top: bool,
    /// The player who comes to own the cards, or none.
    owner: Value,
    dirty: u64,
}

impl<'a> Machine<'a> {
    /// Whether a move between plain zones would do nothing but move the card.
    #[inline(always)]
    pub(super) fn moves_are_bare(&self) -> bool {
        self.core.attachments.is_empty() && !self.core.regs.has_changed_faces
    }

    #[inline(always)]
    pub(super) fn is_unwatched(&self) -> bool {
        self.knowledge.is_none() && self.world.log.is_none()
    }

    #[inline(always)]
    pub(super) fn plain_destination(&self, to: Place, end: Option<End>) -> Option<Destination<'a>> {
        let instance = self.eval.program.instances.get(to.instance as usize).filter(|instance| instance.is_plain)?;
        let zone = &self.eval.program.zones[instance.zone];
        Some(Destination {
            instance: to.instance as usize,
            ranks: if let Order::Sorted(ranks) = &zone.order { Some(ranks) } else { None },
            by_number: zone.in_kind_order && self.core.regs.width == 1 && !self.core.regs.is_jumbled,
            on_top: end.map_or(!matches!(zone.order, Order::Queue), |end| end == End::Top),
            owner: if Tag::Player.is(instance.holder) { instance.holder } else { NONE },
            dirty: dirty::zone(instance.zone),
        })
    }

    #[inline(always)]
    pub(super) fn may_shift(&self, movement: &MoveCards) -> bool {
        !movement.to_each && movement.moved.is_none() && self.is_unwatched() && self.moves_are_bare()
    }

    /// Moves a card in a slot, or whole zones, by the shortcut. False if it does not apply.
    #[inline(always)]
    pub(super) fn shift_cards(&mut self, movement: &MoveCards) -> Fallible<bool> {
        let program = self.program;
        if let Operand::Local(slot) = movement.cards
            && let card = self.local(slot)
            && Tag::Card.is(card)
        {
            let to = self.get(movement.to)?;
            let Some(to) = self.plain_destination(self.place(to)?, movement.end) else { return Ok(false) };
            let is_plain = self.is_plain_source(self.core.cards[index(card)].place, &[to]);
            if is_plain {
                self.core.shift(program, index(card) as u16, 1, &[to]);
            }
            return Ok(is_plain);
        }
        let Some((from, is_every)) = movement.whole else { return Ok(false) };
        let from = self.get(from)?;
        let from = self.place(from)?;
        let sources = if is_every {
            program.zone_at(from).instances.clone()
        } else {
            from.instance as usize..from.instance as usize + 1
        };
        // With nothing to move, the destination is never worked out.
        if sources.clone().all(|source| self.core.piles[source].len == 0) {
            return Ok(true);
        }
        let to = self.get(movement.to)?;
        let to = self.plain_destination(self.place(to)?, movement.end);
        let Some(to) = to.filter(|&to| sources.clone().all(|source| self.is_plain_source(Place::whole(source), &[to])))
        else {
            return Ok(false);
        };
        for source in sources {
            let pile = self.core.piles[source];
            self.core.shift(program, pile.top, pile.len.into(), &[to]);
        }
        Ok(true)
    }

    /// Whether cards can leave this place for these by the shortcut.
    #[inline(always)]
    pub(super) fn is_plain_source(&self, from: Place, to: &[Destination<'_>]) -> bool {
        self.program.instances.get(from.instance as usize).is_some_and(|instance| instance.is_plain)
            && to.iter().all(|to| to.instance != from.instance as usize)
    }
}

impl Core {
    /// Gives out `count` cards, beginning with `first` and going down its zone, to each destination in turn.
    #[inline(always)]
    pub(super) fn shift(&mut self, program: &Program, first: u16, count: usize, to: &[Destination<'_>]) {
        let (cards, piles, sets, vars) =
            (&mut self.cards[..], &mut self.piles[..], &mut self.sets[..], &mut self.card_vars[..]);
        let Some(&Card { place, above: left_above, .. }) = cards.get(first as usize).filter(|_| count > 0) else {
            return;
        };
        let (from, width, stride) = (place.instance as usize, self.regs.width, program.initial_card_vars.len());
        let (mut next, mut clock, mut changed, mut turn) =
            (first, self.regs.clock, dirty::zone(program.instances[from].zone), 0);
        for _ in 0..count {
            let (card, turns, to) = (next as usize, to.len(), &to[turn]);
            turn = if turn + 1 == turns { 0 } else { turn + 1 };
            let (kind, pile) = (cards[card].kind, &mut piles[to.instance]);
            next = cards[card].below;
            let (mut above, mut below) =
                if to.on_top && to.ranks.is_none() { (NO_CARD, pile.top) } else { (pile.bottom, NO_CARD) };
            if to.by_number {
                let earlier = (1 << (card % 64)) - 1;
                let (before, after) = (sets[to.instance] & earlier, sets[to.instance] & !earlier);
                above = before.checked_ilog2().map_or(NO_CARD, |card| card as u16);
                below = if after == 0 { NO_CARD } else { after.trailing_zeros() as u16 };
            } else if let Some(ranks) = to.ranks {
                let rank = ranks[kind as usize];
                while let Some(higher) = cards.get(above as usize).filter(|other| ranks[other.kind as usize] > rank) {
                    (above, below) = (higher.above, above);
                }
            }
            pile.len += 1;
            *cards.get_mut(above as usize).map_or(&mut pile.top, |above| &mut above.below) = card as u16;
            *cards.get_mut(below as usize).map_or(&mut pile.bottom, |below| &mut below.above) = card as u16;
            clock = clock.wrapping_add(1);
            cards[card] = Card { kind, face: kind, place: Place::whole(to.instance), above, below, stamp: clock };
            sets[from * width + card / 64] ^= 1 << (card % 64);
            sets[to.instance * width + card / 64] ^= 1 << (card % 64);
            if to.owner != NONE {
                vars[card * stride] = to.owner;
            }
            program
                .fleeting_card_vars
                .iter()
                .for_each(|&offset| vars[card * stride + offset] = program.initial_card_vars[offset]);
            changed |= to.dirty;
        }
        let Pile { top, bottom, len } = &mut piles[from];
        *len -= count as u16;
        *cards.get_mut(left_above as usize).map_or(top, |above| &mut above.below) = next;
        *cards.get_mut(next as usize).map_or(bottom, |below| &mut below.above) = left_above;
        self.regs.clock = clock;
        self.regs.dirty |= changed;
    }
}
