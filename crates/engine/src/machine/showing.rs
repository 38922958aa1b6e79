//! Showing cards, or telling something of them, where they lie.

use super::Machine;
use crate::failure::Fallible;
use crate::knowledge::Clue;
use cardwright_ir::expr::{Expr, Op};
use cardwright_ir::ids::{ExprId, PropertyId};
use cardwright_ir::instr::{Operand, Secrecy, Sight};
use cardwright_ir::value::{Place, Tag, Value, index, members};

impl Machine<'_> {
    /// Spectators are shown what all the seats are.
    fn with_spectators(&self, seats: u32) -> u32 {
        seats | u32::from(seats == self.program.everyone()) << self.program.players
    }

    /// The viewers who see all that has decided what the current instruction does.
    pub(super) fn who_can_tell(&self, secrecy: &Secrecy) -> u32 {
        if secrecy.is_secret || self.is_unwatched() {
            return 0;
        }
        let cards = secrecy.sources.iter().flat_map(|&slot| self.core.cards_of(&self.core.locals[self.base + slot]));
        let deck_owner = secrecy.deck_owner.map_or(!0, |slot| self.program.seats_of_holder(self.local(slot)));
        cards.fold(deck_owner, |viewers, card| viewers & self.viewers_of(None, index(card)))
    }

    /// With `onlookers`, who can tell that it happens, it is logged.
    pub(super) fn reveal(&mut self, cards: Value, seats: u32, onlookers: Option<u32>) -> Fallible<()> {
        let seats = self.with_spectators(seats);
        if let Some(knowledge) = &mut self.outside.knowledge {
            let shown = self.eval.core.members(cards).iter().filter(|&&card| Tag::Card.is(card));
            knowledge.reveal(
                self.eval.program,
                &self.eval.core,
                &shown.map(|&card| index(card)).collect::<Vec<_>>(),
                seats,
            );
        }
        if let Some(onlookers) = onlookers.filter(|_| self.outside.world.log.is_some()) {
            self.log_reveal(cards, seats, onlookers);
        }
        self.spend_time(members(cards).len())?;
        self.check_log_size()
    }

    pub(super) fn set_visibility(&mut self, zone: Operand, to: Sight) -> Fallible<()> {
        let zone = self.get(zone)?;
        let place = Place::whole(self.place(zone)?.instance.into());
        let instance = &self.program.instances[usize::from(place.instance)];
        let viewers = match to {
            Sight::Players(players) => {
                self.get(players).and_then(|them| self.seats_of(them)).map(|it| self.with_spectators(it))?
            }
            _ => self.program.audience(to, instance.holder),
        };
        let Some(variable) = instance.sight.filter(|&variable| self.core.vars[variable] != viewers.into()) else {
            return Ok(());
        };
        if let Some(knowledge) = &mut self.outside.knowledge {
            knowledge.reveal(
                self.eval.program,
                &self.eval.core,
                &Vec::from_iter(self.eval.core.cards_in(place)),
                viewers,
            );
        }
        self.core.vars[variable] = viewers.into();
        self.log_visibility(place, viewers);
        self.check_log_size()
    }

    pub(super) fn reveal_tracker(&mut self, tracker: PropertyId, subject: Operand, to: Operand) -> Fallible<()> {
        let (subject, to) = (self.get(subject)?, self.get(to)?);
        let (viewers, value) = (self.with_spectators(self.seats_of(to)?), self.read(tracker, subject)?);
        self.stop_guessing(tracker, subject, viewers);
        if self.outside.world.log.is_none() {
            return Ok(());
        }
        self.log_tracker(viewers, &self.program.properties[tracker], subject, None, value)
    }

    /// Tells some seats whether each card passes a test, or with `of_any` whether one of a zone's does.
    pub(super) fn give_clues(&mut self, cards: Value, seats: u32, test: ExprId, of_any: bool) -> Fallible<()> {
        if self.outside.knowledge.is_none() && self.outside.world.log.is_none() && !self.outside.world.checks_texts {
            return Ok(());
        }
        let (program, seats) = (self.program, self.with_spectators(seats));
        self.eval.spend(self.eval.core.cards.len() + members(cards).len() * program.kinds.len())?;
        // The kinds that fail and those that pass. Copies may be in both, if a modifier tells them apart.
        let mut by_result = [(); 2].map(|()| vec![false; program.kinds.len()]);
        let results = self.scratch(|eval| {
            let flags = eval.flag_for_each_card();
            eval.test_cards(test, flags)?;
            Fallible::Ok(Vec::from_iter(eval.core.members(flags).iter().map(|&passes| passes as usize)))
        })?;
        self.core
            .cards
            .iter()
            .zip(&results)
            .for_each(|(card, &result)| by_result[result][usize::from(card.kind)] = true);
        let mut fields = Vec::new();
        add_fields(&program.exprs[test], &mut fields);
        let passing = self.eval.core.cards_of(&cards).find(|&card| results[index(card)] == 1);
        if of_any && self.outside.world.log.is_some() {
            self.log_holding(cards, seats, passing.is_some(), &by_result, &fields);
            self.check_log_size()?;
        }
        let Some(knowledge) = &mut self.outside.knowledge else { return Ok(()) };
        if of_any && let Some(card) = passing {
            let clue = Clue { could_be: by_result[1].clone(), fields };
            knowledge.learn_holding(self.eval.core.cards[index(card)].place.instance, seats, &clue);
            return Ok(());
        }
        for &card in self.eval.core.members(cards).iter().filter(|&&card| Tag::Card.is(card)) {
            let clue = Clue { could_be: by_result[results[index(card)]].clone(), fields: fields.clone() };
            knowledge.learn_clue(index(card), seats, &clue);
        }
        Ok(())
    }
}

/// The fields of temp 0 that a test reads, none standing for its id.
fn add_fields(test: &Expr, fields: &mut Vec<Option<PropertyId>>) {
    match (test.op, &test.args[..]) {
        (Op::Read(field), [Expr { op: Op::Temp(0), .. }]) => fields.push(Some(field)),
        (_, [Expr { op: Op::Temp(0), .. }]) => fields.push(None),
        (_, args) => args.iter().for_each(|arg| add_fields(arg, fields)),
    }
}
