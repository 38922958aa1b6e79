//! Changing a game's cards from outside its rules, for an experiment. No rule hears of it.

use crate::failure::Failure;
use crate::picks::Move;
use crate::program::{Order, Spots};
use crate::value::Place;
use crate::{Chance, State, World};
use std::sync::Arc;

impl State {
    /// Changes a card. While players plan, the state is only a trial, so it is also changed in the one that they will go back to.
    fn change_card<T>(&mut self, card: usize, change: impl Fn(&mut State) -> T) -> T {
        if let Some(mut base) = self.core.plans.base.take() {
            if card < base.cards.len() {
                std::mem::swap(&mut self.core, Arc::make_mut(&mut base));
                change(self);
                std::mem::swap(&mut self.core, Arc::make_mut(&mut base));
            }
            self.core.plans.base = Some(base);
        }
        change(self)
    }

    /// Makes a card one of another kind, where it lies.
    pub fn exchange(&mut self, card: usize, kind: usize) -> Result<(), Failure> {
        self.change_card(card, |state| state.set_kind(card, kind))
    }

    fn set_kind(&mut self, card: usize, kind: usize) -> Result<(), Failure> {
        let (program, core, kind) = (&*self.program, &mut self.core, kind as u16);
        let place = core.cards[card].place;
        if core.cards[card].kind == kind || place == Place::NOWHERE {
            return Ok(());
        }
        (core.regs.has_copies, core.regs.is_jumbled, core.regs.has_uneven_piles) = (true, true, true);
        core.cards[card].kind = kind;
        let zone = program.zone_at(place);
        let is_piled = matches!(zone.spots, Spots::Piles(_));
        if is_piled || matches!(zone.order, Order::Sorted(_)) {
            core.unlink(program, card);
            core.link(program, card, if is_piled { Place { spot: kind, ..place } } else { place }, true);
        }
        self.drive(&mut World::new(Chance::seeded(0)), |machine| machine.show_face(card, kind))
    }

    /// Takes a card out of the game.
    pub fn take_away(&mut self, card: usize) {
        self.change_card(card, |state| {
            if state.core.cards[card].place != Place::NOWHERE {
                state.core.unlink(&state.program, card);
                state.core.regs.cards_in_game -= 1;
            }
        });
    }

    /// Whether a move is legal and complete. The state is borrowed mutably only as scratch space.
    pub fn allows(&mut self, seat: usize, chosen: &Move) -> bool {
        let mut eval = crate::eval::Eval::new(&self.program, &mut self.core);
        matches!(eval.walk(|eval, mark| eval.follow(seat, chosen, mark)), Ok(Some(cursor)) if cursor.is_complete())
    }
}
