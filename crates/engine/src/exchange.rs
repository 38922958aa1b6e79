//! Changing a game's cards from outside its rules, for an experiment. No rule hears of it.

use crate::State;
use crate::eval::Eval;
use crate::failure::{Failure, Fallible};
use crate::moves::Move;
use cardwright_codegen::state::Flag;
use cardwright_ir::program::{Order, Spots, dirty};
use cardwright_ir::value::Place;
use std::sync::Arc;

impl State {
    /// Changes a card. While players plan, the state is only a trial, so it is also changed in the one that they will go back to.
    fn change_card(&mut self, card: usize, change: impl Fn(&mut Eval<'_>) -> Fallible<()>) -> Result<(), Failure> {
        let apply = |snapshot: &mut crate::snapshot::Snapshot| {
            let mut eval = Eval::new(&self.program, snapshot)?;
            if eval.core.cards.get(card).is_some_and(|card| card.place != Place::NOWHERE) {
                change(&mut eval)?;
            }
            eval.save(snapshot);
            Fallible::Ok(())
        };
        self.core.version = 0;
        let base = self.core.rest.plans.base.iter_mut().try_for_each(|base| apply(Arc::make_mut(base)));
        base.and_then(|()| apply(&mut self.core)).map_err(|failure| *failure)
    }

    /// Makes a card one of another kind, where it lies.
    pub fn exchange(&mut self, card: usize, kind: usize) -> Result<(), Failure> {
        self.change_card(card, |eval| {
            let (program, core, kind) = (eval.program, &mut *eval.core, kind as u16);
            if std::mem::replace(&mut core.cards[card].kind, kind) == kind {
                return Ok(());
            }
            let (place, regs) = (core.cards[card].place, &mut core.regs);
            [regs.has_copies, regs.ids_out_of_kind_order, regs.has_uneven_piles] = [Flag::YES; 3];
            regs.dirty = dirty::ALL;
            let zone = program.zone_at(place);
            let is_piled = matches!(zone.spots, Spots::Piles(_));
            if is_piled || matches!(zone.order, Order::Sorted(_)) {
                core.unlink(program, card);
                core.link(program, card, if is_piled { Place { spot: kind, ..place } } else { place }, true);
            }
            eval.show_face(card, kind)
        })
    }

    /// Takes a card out of the game.
    pub fn take_away(&mut self, card: usize) -> Result<(), Failure> {
        self.change_card(card, |eval| {
            eval.core.unlink(eval.program, card);
            eval.core.regs.cards_in_game -= 1;
            Ok(())
        })
    }

    /// Whether a move is legal and complete.
    pub fn allows(&self, seat: usize, chosen: &Move) -> bool {
        let is_whole =
            |eval: &mut Eval<'_>| Ok(eval.follow(seat, chosen, eval.mark())?.is_some_and(|it| it.is_complete()));
        matches!(self.look(is_whole), Ok(true))
    }
}
