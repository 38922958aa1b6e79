//! What statistics need to know of the cards in a game, at little cost for each decision.

use super::Step;
use crate::moves::Move;
use crate::state::State;
use cardwright_ir::expr::ZoneId;
use cardwright_ir::program::{OWNER, Storage};
use cardwright_ir::value::{NONE, Tag, bits, index};

/// A card, as it is now.
#[derive(Debug, Clone, Copy)]
pub struct CardFacts {
    /// Names it to `State::card_facts`.
    pub number: usize,
    pub kind: usize,
    /// None once it has left the game.
    pub zone: Option<ZoneId>,
    /// The seats whose zone it is in, or if the zone is shared, its owner, as bits.
    pub holders: u32,
}

/// Remembers which cards have been in some zones.
#[derive(Debug, Clone)]
pub struct Lookout {
    /// The numbers of the zones' instances.
    instances: Vec<usize>,
    noticed: Vec<u64>,
    cards_in_game: usize,
}

impl Lookout {
    pub fn new(instances: Vec<usize>) -> Lookout {
        Lookout { instances, noticed: Vec::new(), cards_in_game: 0 }
    }

    pub fn forget(&mut self) {
        self.noticed.clear();
    }

    /// Gives the number and the kind of each card that is now in the zones. It skips most of those that it has given before.
    #[inline]
    pub fn notice(&mut self, state: &State, mut found: impl FnMut(usize, usize)) {
        let core = &state.core.image;
        // A new card may have the number of one that was removed.
        if std::mem::replace(&mut self.cards_in_game, core.regs.cards_in_game) != core.regs.cards_in_game {
            self.noticed.clear();
        }
        self.noticed.resize(core.regs.width, 0);
        for (word, noticed) in self.noticed.iter_mut().enumerate() {
            let present = self.instances.iter().fold(0, |present, &instance| present | core.set(instance)[word]);
            bits(present & !*noticed)
                .map(|bit| word * 64 + bit)
                .for_each(|card| found(card, core.cards()[card].kind.into()));
            *noticed |= present;
        }
    }
}

impl Step {
    pub fn action_id(&self) -> usize {
        self.action
    }
}

impl State {
    pub fn card_facts(&self, number: usize) -> CardFacts {
        let (program, card) = (&*self.program, self.core.image.cards()[number]);
        let instance = program.instances.get(card.place.instance as usize);
        let holder = match (instance.map_or(NONE, |instance| instance.holder), program.properties[OWNER].storage) {
            (NONE, Storage::Card(offset)) => {
                self.core.image.card_vars()[number * program.initial_card_vars.len() + offset]
            }
            (holder, _) => holder,
        };
        let zone = instance.map(|instance| instance.zone);
        CardFacts { number, kind: card.kind.into(), zone, holders: program.seats_of_holder(holder) }
    }

    /// The kind of the card that a step picks, and the instance that it is in.
    #[inline]
    pub fn picked_kind(&self, step: &Step) -> Option<(usize, usize)> {
        let card = &self.core.image.cards()[index(step.pick.filter(|&pick| Tag::Card.is(pick))?)];
        Some((card.kind.into(), card.place.instance.into()))
    }

    /// Every card that a move picks, in order.
    pub fn picked_cards<'a>(&'a self, chosen: &'a Move) -> impl Iterator<Item = CardFacts> + 'a {
        chosen.picks.iter().filter(|&&pick| Tag::Card.is(pick)).map(|&card| self.card_facts(index(card)))
    }
}
