//! Changing a game's cards from outside its rules, for an experiment. No rule hears of it.

use crate::failure::Failure;
use crate::picks::Move;
use crate::program::{Order, Spots};
use crate::value::Place;
use crate::{Chance, State, World};

impl State {
    /// Makes a card one of another kind, where it lies.
    pub fn exchange(&mut self, card: usize, kind: usize) -> Result<(), Failure> {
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
        if self.core.cards[card].place != Place::NOWHERE {
            self.core.unlink(&self.program, card);
            self.core.regs.cards_in_game -= 1;
        }
    }

    /// Whether a move is legal and complete. The state is borrowed mutably only as scratch space.
    pub fn allows(&mut self, seat: usize, chosen: &Move) -> bool {
        let mut eval = crate::eval::Eval::new(&self.program, &mut self.core);
        matches!(eval.walk(|eval, mark| eval.follow(seat, chosen, mark)), Ok(Some(cursor)) if cursor.is_complete())
    }
}
