//! What statistics need to know of the cards in a game, at little cost for each decision.

use super::Step;
use crate::moves::Move;
use crate::state::State;
use cardwright_codegen::state::Board;
use cardwright_ir::ids::{ActionId, PropertyId, ZoneId};
use cardwright_ir::program::{OWNER, Program, Storage, var};
use cardwright_ir::value::{NONE, Tag, Value, bits, index};

/// A card, as it is now.
#[derive(Debug, Clone, Copy)]
pub struct CardFacts {
    /// Names it to `Glance::card_facts`.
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
    pub fn notice(&mut self, glance: &Glance<'_>, mut found: impl FnMut(usize, usize)) {
        let board = glance.board;
        // A new card may have the number of one that was removed.
        if std::mem::replace(&mut self.cards_in_game, board.regs.cards_in_game) != board.regs.cards_in_game {
            self.noticed.clear();
        }
        self.noticed.resize(board.regs.width, 0);
        for (word, noticed) in self.noticed.iter_mut().enumerate() {
            let present = self
                .instances
                .iter()
                .fold(0, |present, &instance| present | board.sets[instance * board.regs.width + word]);
            bits(present & !*noticed)
                .map(|bit| word * 64 + bit)
                .for_each(|card| found(card, board.cards[card].kind.into()));
            *noticed |= present;
        }
    }
}

impl Step {
    pub fn action_id(&self) -> ActionId {
        self.action
    }
}

/// A look at a game that runs none of its rules, and hides nothing.
#[derive(Clone, Copy)]
pub struct Glance<'a> {
    pub(super) program: &'a Program,
    pub(super) board: Board<'a>,
}

impl State {
    #[inline]
    pub fn glance(&self) -> Glance<'_> {
        Glance { program: &self.program, board: self.core.image.board() }
    }
}

impl Glance<'_> {
    pub fn round(&self) -> u64 {
        self.board.vars[var::ROUND] as u64
    }

    pub fn turn(&self) -> u64 {
        self.board.vars[var::TURN] as u64
    }

    pub fn decisions(&self) -> u64 {
        self.board.regs.decisions
    }

    /// How many seats must decide.
    pub fn deciders(&self) -> usize {
        self.board.regs.waiting.count_ones() as usize
    }

    /// Whether the deciders answer in secret, against the same position.
    pub fn is_simultaneous(&self) -> bool {
        self.board.regs.question.sealed.get()
    }

    /// Whether play has paused inside a move or an effect, for a choice or a reaction.
    pub fn is_mid_effect(&self) -> bool {
        let menu = &self.program.menus[self.board.regs.question.menu];
        let is_choice = |&action: &ActionId| self.program.actions[action].is_choice;
        self.board.regs.waiting != 0 && (menu.prompt.is_some() || menu.actions.first().is_some_and(is_choice))
    }

    /// A tracker of the game, or of a seat or its team, before modifiers. Any other property is 0.
    #[inline]
    pub fn tracker(&self, property: PropertyId, seat: usize) -> Value {
        match self.program.properties[property].storage {
            Storage::Game(offset) => self.board.vars[offset],
            Storage::Player(offset) => self.board.vars[offset + seat],
            Storage::Team(offset) => self.board.vars[offset + seat % self.program.sides],
            Storage::Field(_) | Storage::Cell(_) | Storage::Card(_) => 0,
        }
    }

    #[inline]
    pub fn card_facts(&self, number: usize) -> CardFacts {
        let (program, card) = (self.program, self.board.cards[number]);
        let instance = program.instances.get(card.place.instance as usize);
        let holder = match (instance.map_or(NONE, |instance| instance.holder), program.properties[OWNER].storage) {
            (NONE, Storage::Card(offset)) => self.board.card_vars[number * program.initial_card_vars.len() + offset],
            (holder, _) => holder,
        };
        let zone = instance.map(|instance| instance.zone);
        CardFacts { number, kind: card.kind.into(), zone, holders: program.seats_of_holder(holder) }
    }

    /// The kind of the card that a step picks, and the instance that it is in.
    #[inline]
    pub fn picked_kind(&self, step: &Step) -> Option<(usize, usize)> {
        let card = &self.board.cards[index(step.pick.filter(|&pick| Tag::Card.is(pick))?)];
        Some((card.kind.into(), card.place.instance.into()))
    }

    /// Every card that a move picks, in order.
    pub fn picked_cards<'a>(&'a self, chosen: &'a Move) -> impl Iterator<Item = CardFacts> + 'a {
        chosen.picks.iter().filter(|&&pick| Tag::Card.is(pick)).map(|&card| self.card_facts(index(card)))
    }
}
