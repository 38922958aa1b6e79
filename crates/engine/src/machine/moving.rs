//! The one path by which cards move. The cards of one move go together: replacements and last values are worked out for all
//! before any moves, and triggers hear of them when all have.

use super::Machine;
use crate::failure::Fallible;
use crate::instr::{EVENT_PLAYER, End, ME, MOVED_CARD, MOVED_FROM, MOVED_TO, Manner};
use crate::program::{Order, TYPE, dirty};
use crate::replacements::Fate;
use crate::value::{NONE, Place, Tag, Value, index};
use smallvec::{SmallVec, smallvec};

/// One card's part in a move.
#[derive(Clone, Copy)]
pub(super) struct Trip {
    pub card: usize,
    from: Place,
    /// Nowhere once it is known not to go.
    to: Place,
    /// Its "move" event, if a trigger may care.
    details: Value,
}

pub(super) type Trips = SmallVec<[Trip; 64]>;

impl Trip {
    pub fn arrives(&self) -> bool {
        self.to != Place::NOWHERE
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn trip(&self, card: usize, to: Place) -> Trip {
        let from = self.core.cards[card].place;
        Trip { card, from, to: if from == Place::NOWHERE { from } else { to }, details: NONE }
    }

    /// Moves a card if the rules and the zone let it. True if it moved.
    pub(super) fn move_card(&mut self, card: usize, to: Place, manner: Manner, logged: bool) -> Fallible<bool> {
        if self.shift_card(card, to, None) {
            return Ok(true);
        }
        let mut trips = [self.trip(card, to)];
        self.move_together(&mut trips, None, manner, logged).map(|()| trips[0].arrives())
    }

    pub(super) fn move_together(
        &mut self,
        trips: &mut [Trip],
        end: Option<End>,
        manner: Manner,
        logged: bool,
    ) -> Fallible<()> {
        let replaced = self.program.move_event.filter(|&event| !self.program.events[event].replacements.is_empty());
        if let Some(event) = replaced {
            for trip in trips.iter_mut().filter(|trip| trip.arrives()) {
                let details = self.move_details(trip.card, trip.from, trip.to)?;
                self.note_removal(details);
                let particulars = end.map_or(NONE, |end| (end == End::Top).into());
                trip.to = match self.eval.replace(event, details, particulars, &mut self.deferred)? {
                    Fate::Happens => self.place(self.core.members(details)[MOVED_TO])?,
                    Fate::Cancelled => Place::NOWHERE,
                    Fate::PutOff => {
                        self.put_off.push(trip.card);
                        Place::NOWHERE
                    }
                };
            }
        }
        self.carry_out(trips, end, manner, logged)
    }

    /// Carries out a move that was put off, unless the card has gone elsewhere since.
    pub(super) fn conclude_move(&mut self, details: Value, on_top: Value) -> Fallible<()> {
        let [card, from, to] = [MOVED_CARD, MOVED_FROM, MOVED_TO].map(|part| self.core.members(details)[part]);
        let end = (on_top != NONE).then_some(if on_top == 0 { End::Bottom } else { End::Top });
        if self.core.cards[index(card)].place.instance == self.place(from)?.instance {
            self.carry_out(&mut [self.trip(index(card), self.place(to)?)], end, Manner::Selected, true)?;
        }
        Ok(())
    }

    fn carry_out(&mut self, trips: &mut [Trip], end: Option<End>, manner: Manner, logged: bool) -> Fallible<()> {
        self.announcing(trips, |this, trips| {
            for trip in trips.iter_mut().filter(|trip| trip.arrives()) {
                // A card that is listed twice goes once.
                if this.core.cards[trip.card].place != trip.from {
                    trip.to = Place::NOWHERE;
                } else if !this.shift_card(trip.card, trip.to, end) {
                    trip.to = this.admit_card(trip.to, trip.card, 0)?.unwrap_or(Place::NOWHERE);
                    if trip.arrives() {
                        let on_top = end.map_or(this.fills_from_top(trip.to), |end| end == End::Top);
                        this.relocate(trip.card, trip.to, on_top, manner, logged)?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Has triggers hear of the trips that `travel` makes, also those whose own cards are among them.
    #[inline]
    fn announcing(
        &mut self,
        trips: &mut [Trip],
        travel: impl FnOnce(&mut Self, &mut [Trip]) -> Fallible<()>,
    ) -> Fallible<()> {
        let Some(event) = self.program.move_event else { return travel(self, trips) };
        let mut heard: SmallVec<[Value; 8]> = smallvec![];
        for trip in trips.iter_mut().filter(|trip| trip.arrives()) {
            if self.is_announced(trip.from, trip.to) {
                trip.details = self.move_details(trip.card, trip.from, Place::whole(trip.to.instance.into()))?;
                heard.push(Tag::Card.of(trip.card));
            }
        }
        // A batch has its witnesses already, but for cards that have arrived in its course.
        let batch = self.core.moment.batch;
        heard.retain(|card| batch.is_none_or(|batch| self.core.cards[index(*card)].stamp > batch.since));
        if !heard.is_empty() {
            self.likely_triggers(event, heard).into_iter().try_for_each(|rule| self.add_witnesses(rule))?;
        }
        travel(self, trips)?;
        for trip in trips.iter().filter(|trip| trip.arrives() && trip.details != NONE) {
            // A borrowed card that goes home was its borrower's as it left.
            if !self.program.zone_at(trip.from).keeps_owner || self.program.zone_at(trip.to).keeps_owner {
                self.core.heap[index(trip.details) + EVENT_PLAYER] = self.mover(trip.card)?;
            }
            self.tell_of_move(trip.details)?;
        }
        if batch.is_none() {
            self.core.moment.witnesses.clear();
        }
        Ok(())
    }

    /// Has triggers hear of cards that have just been created.
    pub(super) fn announce_created(&mut self, cards: &[Value]) -> Fallible<()> {
        for card in cards.iter().map(|&card| index(card)) {
            let to = Place::whole(self.core.cards[card].place.instance.into());
            if self.is_announced(Place::NOWHERE, to) {
                let details = self.move_details(card, Place::NOWHERE, to)?;
                self.tell_of_move(details)?;
            }
        }
        Ok(())
    }

    pub(super) fn tell_of_move(&mut self, details: Value) -> Fallible<()> {
        match self.program.move_event {
            Some(event) if self.core.moment.batch.is_none() => return self.queue_triggers(event, details),
            _ => self.core.moment.untold.push(details),
        }
        Ok(())
    }

    #[inline]
    fn is_announced(&self, from: Place, to: Place) -> bool {
        let announces = |place: Place| place != Place::NOWHERE && self.program.zone_at(place).announces;
        self.program.move_event.is_some() && (announces(from) || announces(to))
    }

    fn mover(&mut self, card: usize) -> Fallible<Value> {
        self.controller(card).map(|controller| if controller == NONE { self.local(ME) } else { controller })
    }

    /// A "move" event, with what rules ask of the card as it is now.
    fn move_details(&mut self, card: usize, from: Place, to: Place) -> Fallible<Value> {
        // A zone with cells compares equal to itself in a rule, wherever in it the card was.
        let from = if from == Place::NOWHERE { NONE } else { Place::whole(from.instance.into()).value() };
        let mut parts: SmallVec<[Value; 16]> = smallvec![0, self.mover(card)?, Tag::Card.of(card), from, to.value()];
        for &property in &self.program.last_known {
            parts.push(self.read(property, Tag::Card.of(card))?);
        }
        self.spend(parts.len())?;
        Ok(self.core.new_list(parts))
    }

    pub(super) fn swap(&mut self, a: usize, b: usize) -> Fallible<()> {
        let (first, second) = (self.core.cards[a].place, self.core.cards[b].place);
        if first == second || first == Place::NOWHERE || second == Place::NOWHERE {
            return Ok(());
        }
        // Each leaves as the other arrives, so the limits are tested with both lifted.
        let [type_a, type_b] = [self.read(TYPE, Tag::Card.of(a))?, self.read(TYPE, Tag::Card.of(b))?];
        let kind = |this: &Self, card: usize| this.core.cards[card].kind;
        [a, b].into_iter().for_each(|card| self.eval.core.toggle_counted(self.eval.program, card));
        let admitted = (self.admit(second, kind(self, a), type_a, 0), self.admit(first, kind(self, b), type_b, 0));
        [a, b].into_iter().for_each(|card| self.eval.core.toggle_counted(self.eval.program, card));
        let (Some(for_a), Some(for_b)) = (admitted.0?, admitted.1?) else { return Ok(()) };
        let manner = self.manner_of_selecting(b);
        self.announcing(&mut [self.trip(a, for_a), self.trip(b, for_b)], |this, _| {
            this.relocate(a, for_a, this.fills_from_top(for_a), Manner::Selected, true)?;
            this.relocate(b, for_b, this.fills_from_top(for_b), manner, true)
        })
    }

    /// Moves a card with no questions asked.
    pub(super) fn relocate(
        &mut self,
        card: usize,
        to: Place,
        on_top: bool,
        manner: Manner,
        logged: bool,
    ) -> Fallible<()> {
        let (program, from) = (self.program, self.core.cards[card].place);
        let is_observed = self.knowledge.is_some() || self.world.log.is_some();
        let seen_before = if is_observed { self.watch_card_leave(card, to, manner) } else { 0 };
        let core = &mut *self.eval.core;
        core.unlink(program, card);
        if let Some(instance) = program.instances.get(to.instance as usize) {
            core.link(program, card, to, on_top);
            let owner = &mut core.card_vars[card * program.initial_card_vars.len()];
            let changes_hands = Tag::Player.is(instance.holder) && from.instance != to.instance;
            if changes_hands && (!program.zones[instance.zone].keeps_owner || *owner == NONE) {
                *owner = instance.holder;
            }
        }
        if from.instance != to.instance {
            core.cards[card].stamp = core.tick();
            let is_plain = matches!(program.shortcuts.plain_zones.get(to.instance as usize), Some(Some(_)));
            let has_history = !(program.fleeting_card_vars.is_empty() && core.attachments.is_empty());
            if !is_plain || has_history || core.cards[card].face != core.cards[card].kind {
                self.start_afresh(card, to)?;
            }
        }
        if is_observed && self.world.log.is_some() {
            self.note_movement(card, from, to, seen_before, logged);
            self.check_log_size()?;
        }
        Ok(())
    }

    /// Lets those who watch know that a card is about to move. Gives who knew it until now.
    #[inline(never)]
    fn watch_card_leave(&mut self, card: usize, to: Place, manner: Manner) -> u32 {
        let manner = if manner == Manner::Selected { self.manner_of_selecting(card) } else { manner };
        let seen_before = self.seen_by(card);
        if let Some(knowledge) = &mut self.knowledge {
            let mover = 1u32.checked_shl(index(self.eval.local(ME)) as u32).unwrap_or(0);
            knowledge.card_moves(self.eval.program, self.eval.core, card, to, manner, mover);
        }
        seen_before
    }

    /// Everyone can tell which card was selected from a zone that holds no other.
    fn manner_of_selecting(&self, card: usize) -> Manner {
        let pile = self.core.piles.get(self.core.cards[card].place.instance as usize);
        if pile.is_some_and(|pile| pile.len == 1) { Manner::Whole } else { Manner::Selected }
    }

    /// A card that changes zone forgets what happened to it.
    #[inline(never)]
    fn start_afresh(&mut self, card: usize, place: Place) -> Fallible<()> {
        let program = self.program;
        let first_var = card * program.initial_card_vars.len();
        for &offset in &program.fleeting_card_vars {
            self.core.card_vars[first_var + offset] = program.initial_card_vars[offset];
        }
        if place != Place::NOWHERE {
            if program.zone_at(place).order == Order::Random && !self.unshuffled.contains(&place.instance) {
                self.unshuffled.push(place.instance);
            }
            if let Some(flag) = self.pile_flag(place) {
                self.core.vars[flag] = 1;
                self.compare_with_pile(card);
            }
        }
        self.core.attachments.retain(|attached| attached.host != Tag::Card.of(card));
        self.forget_references(Tag::Card.of(card))?;
        let moved = self.core.cards[card];
        let stays_flipped = place != Place::NOWHERE && program.zone_at(place).keeps_face && moved.is_flipped(program);
        if moved.face == moved.kind || stays_flipped { Ok(()) } else { self.show_face(card, moved.kind) }
    }

    pub(super) fn show_face(&mut self, card: usize, face: u16) -> Fallible<()> {
        self.core.cards[card].face = face;
        for (mask, &test) in self.eval.program.masks.iter().enumerate() {
            let passes = self.with_temp(0, Tag::Card.of(card), |eval| eval.test(test))?;
            self.eval.core.put_in_set(self.eval.program.zone_sets + mask, card, passes);
        }
        self.core.regs.dirty = dirty::ALL;
        Ok(())
    }
}
