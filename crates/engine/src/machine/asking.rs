//! Stopping to ask a player, and carrying out the answer.

use super::{HANDED_BACK, Machine, Pilot};
use crate::core::{Question, StoredCall};
use crate::failure::{Fallible, MoveError, illegal};
use crate::instr::{ActionId, FIXED_SLOTS, ME, MenuId, Operand, Slot};

use crate::picks::{Cursor, Mark, Move};
use crate::program::{Action, Evidence, Size};
use crate::value::{self, EMPTY_LIST, NONE, Tag, Value, bits, index, members};

impl<'a> Machine<'a> {
    /// Asks one seat. False, and nobody is asked, if it is out or if it has no move and may be passed over.
    #[inline]
    pub(super) fn ask(&mut self, menu: MenuId, seat: usize, context: [Value; 2], may_skip: bool) -> Fallible<bool> {
        self.core.regs.question = Question { menu, source: context[0], event: context[1], ..Question::default() };
        let is_asked = self.core.regs.out >> seat & 1 == 0 && (!may_skip || self.has_move(seat)?);
        self.core.regs.waiting = u32::from(is_asked) << seat;
        Ok(is_asked)
    }

    /// Hands the question that `me` has just been asked to another player.
    pub(super) fn delegate(&mut self, by: Operand) -> Fallible<()> {
        let (by, me) = (self.get(by)?, self.me()?);
        let decider = self.seat(by)?;
        if decider != me {
            (self.core.regs.waiting, self.core.regs.question.acts_for) = (1 << decider, Some(me as u8));
        }
        Ok(())
    }
    pub(super) fn ask_all(&mut self, menu: MenuId, players: Operand, may_skip: bool) -> Fallible<()> {
        let players = self.get(players)?;
        let mut asked = 0;
        for seat in bits(self.seats_of(players)?.into()) {
            asked |= u32::from(self.ask(menu, seat, [NONE, NONE], may_skip)?) << seat;
        }
        self.core.regs.waiting = asked;
        self.core.regs.question.sealed = true;
        Ok(())
    }

    /// The menu's last action is to pass. A player who could be holding a reaction is asked whether or not they
    /// are, or the question would give it away.
    pub(super) fn ask_reaction(&mut self, menu: MenuId, event: Slot, hidden_zones: &[usize]) -> Fallible<()> {
        let seat = self.me()?;
        if !self.ask(menu, seat, [NONE, self.local(event)], false)? {
            return Ok(());
        }
        let mut might_react = false;
        for &zone in hidden_zones {
            might_react |= self.core.count(self.program, self.zone_of(zone, self.local(ME))?) > 0;
        }
        for &action in self.offered_actions().iter().rev().skip(1) {
            might_react = might_react
                || self
                    .walk(|eval, mark| eval.open(action, seat, mark)?.map_or(Ok(false), |at| eval.can_complete(&at)))?;
        }
        self.core.regs.waiting &= if might_react { !0 } else { 0 };
        Ok(())
    }

    pub(super) fn choose(
        &mut self,
        menu: MenuId,
        by: Option<Operand>,
        look: bool,
        pretext: Option<usize>,
    ) -> Fallible<()> {
        let action = &self.program.actions[self.program.menus[menu].actions[0]];
        let pick = &action.picks[0];
        let pool = self.eval.eval(pick.candidates)?;
        let (nothing, count) = match pick.size {
            Size::One { .. } => (pick.ty.blank(), 1),
            Size::Many { most, .. } => (EMPTY_LIST, self.get(most)?),
        };
        self.store(pick.slot, nothing);
        let is_empty = self.core.members(pool).iter().all(|&candidate| candidate == NONE);
        if count <= 0 || is_empty && !pretext.map_or(Ok(false), |cards| self.holds_secret(cards))? {
            return Ok(());
        }
        let Some(by) = by else {
            let drawn = self.draw_by_chance(pool, count as usize)?;
            let chosen = if nothing == EMPTY_LIST { drawn } else { self.core.members(drawn)[0] };
            self.store(pick.slot, chosen);
            if pick.is_secret == Some(false) {
                self.log_roll(drawn, &pick.ty.clone().list());
            }
            return self.check_log_size();
        };
        let by = self.get(by)?;
        let seat = self.seat(by)?;
        if look {
            self.reveal(pool, 1 << seat, None)?;
        }
        self.core.regs.question = Question { menu, source: NONE, event: NONE, ..Question::default() };
        self.core.regs.waiting = 1 << seat;
        Ok(())
    }

    fn holds_secret(&mut self, cards: usize) -> Fallible<bool> {
        let cards = self.eval.eval(cards)?;
        let is_secret = |card: Value| {
            let instance = self.core.cards[index(card)].place.instance.into();
            instance < self.program.instances.len() && !self.core.sees(self.program, self.program.players, instance)
        };
        Ok(self.core.cards_of(&cards).any(is_secret))
    }

    /// The ability whose routine and picks an action keeps as a list in this slot.
    pub(super) fn picked_ability(&self, picks: Slot) -> Option<StoredCall> {
        let stored = members(self.local(picks));
        let routine = self.core.heap[stored.clone().next()?] as usize;
        Some(StoredCall { routine, slots: value::list(stored.start + 1, stored.len() - 1), stamp: 0 })
    }

    pub(super) fn run_ability(&mut self, card: Operand, slot: usize, picks: Option<Slot>) -> Fallible<()> {
        if let Some(picks) = picks {
            let Some(call) = self.picked_ability(picks) else { return Ok(()) };
            self.call_stored(call);
            return self.guess_picks_of_ability(call.routine);
        }
        let card = self.get(card)?;
        let Some(menu) = self.ability_of(card, slot, false) else { return Ok(()) };
        if !self.has_abilities(card)? {
            return Ok(());
        }
        let ability = &self.program.actions[self.program.menus[menu].actions[0]];
        let (seat, event) = (self.me()?, self.context()[1]);
        if self.ask(menu, seat, [card, event], true)?
            && ability.picks.is_empty()
            && let Some(routine) = ability.routine
        {
            self.core.regs.waiting = 0;
            self.call(routine, [Tag::Player.of(seat), card, event]);
        }
        Ok(())
    }

    pub fn answer(&mut self, seat: usize, answer: &Move) -> Result<(), MoveError> {
        let mark = self.mark();
        let followed = self.follow(seat, answer, mark);
        match followed {
            Ok(Some(cursor)) if cursor.is_complete() => {
                self.accept(seat, answer, cursor, mark)?;
                Ok(self.run()?)
            }
            _ => {
                self.release(mark);
                followed?;
                Err(illegal("that move is not legal now"))
            }
        }
    }

    /// Makes random moves, lowest deciding seat first, until the end or the pilot's limit.
    pub fn play_out(&mut self, pilot: &mut Pilot<'_>) -> Fallible<()> {
        let mut answer = Move::default();
        while self.core.regs.waiting & !HANDED_BACK != 0 && self.core.regs.decisions < pilot.most_decisions {
            let (seat, mark) = (self.core.regs.waiting.trailing_zeros() as usize, self.mark());
            self.refuel();
            let cursor = self.pick_at_random(seat, pilot.rng, mark, &mut answer)?;
            self.accept(seat, &answer, cursor, mark)?;
            self.run_with(Some(pilot))?;
        }
        Ok(())
    }

    /// Whether the question comes from an effect, and not from a phase.
    #[inline]
    pub(super) fn is_mid_effect(&self) -> bool {
        self.core.frames.last().is_some_and(|frame| !self.program.routines[frame.routine].is_flow)
    }

    /// Takes a legal answer, whose frame is bound.
    #[inline]
    fn accept(&mut self, seat: usize, answer: &Move, cursor: Cursor<'a>, mark: Mark) -> Fallible<()> {
        self.core.regs.decisions += 1;
        self.core.regs.waiting &= !(1 << seat);
        self.move_lines = 0..0;
        let is_mid_effect = self.is_mid_effect();
        if let Some(knowledge) = &mut self.knowledge {
            let mut cards = answer.picks.iter().filter(|&&pick| Tag::Card.is(pick)).map(|&card| index(card)).peekable();
            if !is_mid_effect || cards.peek().is_some() {
                knowledge.chosen_afresh(cards, 1 << seat);
            }
            let question = self.eval.core.regs.question;
            if let Some(action) = answer.action.filter(|_| !question.sealed && !self.eval.core.plans.is_open()) {
                knowledge.open_move(self.eval.program, question.menu, seat, action);
            }
        }
        if !is_mid_effect && !self.core.moment.thwarted.is_empty() {
            self.retry_thwarted()?;
        }
        if self.core.plans.is_open() {
            return self.plan(seat, answer, cursor, mark);
        }
        if !self.core.regs.question.sealed {
            return self.commit(seat, answer.action.unwrap_or_default(), cursor, mark, true);
        }
        self.release(mark);
        let position = self.core.sealed.partition_point(|(earlier, _)| *earlier < seat);
        self.core.sealed.insert(position, (seat, answer.clone()));
        if self.core.regs.waiting == 0 {
            // All are bound against the unchanged state, last first, so that the lowest seat's runs first.
            let first_line = self.world.log.as_ref().map_or(0, Vec::len);
            while let Some((seat, answer)) = self.core.sealed.pop() {
                let mark = self.mark();
                let cursor = self.follow(seat, &answer, mark)?.ok_or_else(|| self.stuck(seat))?;
                self.commit(seat, answer.action.unwrap_or_default(), cursor, mark, false)?;
            }
            self.world.log.iter_mut().for_each(|log| log[first_line..].reverse());
        }
        Ok(())
    }

    /// Turns the bound picks into a call, or for a choice into a value in the frame that asked.
    #[inline]
    pub(super) fn commit(
        &mut self,
        seat: usize,
        action: ActionId,
        cursor: Cursor<'a>,
        mark: Mark,
        alone: bool,
    ) -> Fallible<()> {
        let (id, action) = (action, &self.program.actions[action]);
        let Some(routine) = action.routine else {
            if !Tag::List.is(cursor.chosen) {
                self.release(mark);
            }
            action.picks.iter().for_each(|pick| self.store(pick.slot, cursor.chosen));
            action.answer.into_iter().for_each(|(slot, answer)| self.store(slot, answer));
            self.guess_picks(seat, id);
            return self.log_move(seat, action, &cursor);
        };
        let base = mark.locals;
        self.base = base;
        if self.world.log.is_some() || self.world.checks_texts {
            self.log_move(seat, action, &cursor)?;
        }
        self.core.regs.question.acts_for = None;
        if alone
            && self.knowledge.is_some()
            && let Some(pick) = action.picks.first()
            && let Some(evidence) = &pick.evidence
        {
            self.weigh(evidence, self.local(pick.slot));
        }
        let picks_sets = |action: &Action| action.picks.iter().any(|pick| matches!(pick.size, Size::Many { .. }));
        if !picks_sets(action) && !picks_sets(cursor.action) {
            self.core.heap.truncate(mark.heap);
        }
        let bound_slots = |action: &Action| action.picks.iter().map(|pick| pick.slot + 1).fold(FIXED_SLOTS, usize::max);
        let mut ability = EMPTY_LIST;
        if let Some(ability_routine) = cursor.action.routine.filter(|_| cursor.base != base) {
            let start = self.core.heap.len();
            let rechecked = cursor.action.rechecked.filter(|_| action.ability.is_some_and(|link| link.waits));
            self.core.heap.push(rechecked.unwrap_or(ability_routine) as Value);
            self.core.capture(cursor.base..cursor.base + bound_slots(cursor.action));
            ability = self.core.list_from(start);
        }
        // What other actions left in the frame may name lists that are gone.
        self.core.locals.truncate(base + bound_slots(action));
        self.enter(routine, base);
        if let Some(link) = action.ability {
            self.store(link.picks, ability);
            self.guess_waiting_picks(seat, link.picks);
        }
        self.guess_picks(seat, id);
        Ok(())
    }

    /// A card played openly that fails a `prefer` filter shows that its zone held none that passes.
    fn weigh(&mut self, evidence: &Evidence, card: Value) {
        let passes = |eval: &mut crate::eval::Eval<'_>, test: usize, card: Value| {
            eval.scratch(|eval| eval.with_temp(0, card, |eval| eval.test(test))).unwrap_or(false)
        };
        let Ok(to) = self.eval.eval(evidence.destination).and_then(|to| self.place(to)) else { return };
        if !Tag::Card.is(card) || !self.core.sees(self.program, self.program.players, to.instance.into()) {
            return;
        }
        let mut applied: Vec<usize> = Vec::new();
        let mut absent = Vec::new();
        for &preference in &evidence.preferences {
            if passes(self, preference, card) {
                applied.push(preference);
                continue;
            }
            for other in 0..self.core.cards.len() {
                let mut tests = [preference].into_iter().chain(evidence.filter).chain(applied.iter().copied());
                if tests.all(|test| passes(self, test, Tag::Card.of(other))) {
                    absent.push(self.core.cards[other].kind);
                }
            }
        }
        if let Some(knowledge) = &mut self.knowledge {
            knowledge.learn_voids(self.eval.core.cards[index(card)].place.instance, &absent);
        }
    }
}
