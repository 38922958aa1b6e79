//! Moves that rules can hear of. The cards of one move go together: replacements and last values are worked out for all
//! before any moves, and triggers hear of them when all have.

use super::moves::{NOWHERE, end_value};
use crate::expr::{Env, Spot};
use crate::generator::Generator;
use crate::interface::{Hook, NOTHING, Passage};
use crate::memory::{
    each_member, field, heap, instance_of, kind_of, len_of, list, member, members_of, part, pile_at, place_of,
    stack_top, stamp_of, top_slot,
};
use crate::rules::{HAPPENS, Listed, PUT_OFF};
use crate::wasm::{Field, Val, Var, both, choose, for_range, leave_if, stack_words, when};
use cardwright_ir::expr::Op;
use cardwright_ir::ids::{EventId, RoutineId, ZoneId};
use cardwright_ir::instr::{EVENT_PLAYER, ME, MOVED_CARD, MOVED_FROM, MOVED_TO, Manner, MoveCards, Operand, SELF};
use cardwright_ir::program::TYPE;
use cardwright_ir::value::{NONE, Tag};

/// One card's part in a move, on the stack.
#[derive(Clone, Copy)]
struct Trip {
    card: Field,
    from: Field,
    /// Nowhere once it is known not to go.
    to: Field,
    /// Its "move" event, if a trigger may care.
    details: Field,
}

const WORDS: usize = 4;

impl Trip {
    fn at(trips: Val, position: impl Into<Val>) -> Trip {
        let address = trips + position.into() * (8 * WORDS);
        let [card, from, to, details] = [0, 1, 2, 3].map(|word| Field::word(address, word));
        Trip { card, from, to, details }
    }

    fn begin(self, card: Val, to: Val) {
        self.card.set(card);
        self.from.set(place_of(card));
        self.to.set(place_of(card).eq(NOWHERE).select(NOWHERE, to));
        self.details.set(NONE);
    }

    fn arrives(self) -> Val {
        self.to.get().ne(NOWHERE)
    }

    fn each_arriving(trips: Val, count: Val, body: impl FnOnce(Trip)) {
        for_range(0, count, |position, _| {
            let trip = Trip::at(trips, position);
            when(trip.arrives(), || body(trip));
        });
    }
}

pub fn passage(manner: Manner, logged: bool) -> Val {
    Passage { manner, logged }.value().into()
}

impl Generator<'_> {
    fn replaced_moves(&self) -> Option<EventId> {
        self.program.move_event.filter(|&event| !self.program.events[event].replacements.is_empty())
    }

    /// Whether a trigger may care that a card enters or leaves a place.
    fn announces(&self, place: Spot) -> Val {
        both(self.program.move_event.is_some().into(), || {
            self.about_zone(place, "announcing zones", |zone| zone.announces.into())
        })
    }

    /// Moves one card, none, or a list of them.
    pub(super) fn move_cards(&self, movement: &MoveCards, routine: RoutineId, env: &Env) {
        let (passage, end, zone) =
            (passage(movement.manner, movement.logged), end_value(movement.end), self.zone_in(movement.to));
        let from = movement.whole.and_then(|(zone, _)| self.zone_in(zone));
        let may_announce = |zone: Option<ZoneId>| {
            self.program.move_event.is_some() && zone.is_none_or(|it| self.program.zones[it].announces)
        };
        let is_heard = self.replaced_moves().is_some() || may_announce(from) || may_announce(zone);
        if !is_heard && !movement.to_each && movement.moved.is_none() && self.move_all(movement, [from, zone], env) {
            return self.wrap_up();
        }
        let kept = || list!(queue).count() + list!(moment.untold).count() + list!(moment.removals).count();
        let (mark, kept_before, clock) = (heap().count(), kept(), field!(regs.clock).get());
        let cards = self.operand(movement.cards, env);
        let is_list = match movement.cards {
            Operand::Expr(id) => self.program.exprs[id].ty.is_list().into(),
            Operand::Local(slot) if slot == SELF || self.facts.single_picks.contains(&(routine, slot)) => Val::ZERO,
            _ => cards.is(Tag::List),
        };
        let count = is_list.select(len_of(cards), 1);
        when(is_list, || self.spend(count));
        // With nothing to move, the destination is never worked out.
        let each_card = |body: &dyn Fn(Val, Spot)| {
            let destination = Var::new(NOWHERE);
            for_range(0, count, |position, _| {
                let card = choose(is_list, || members_of(cards).at(position).get(), || cards);
                let is_gone =
                    both(self.facts.has_state_rules_of_cards.into(), || card.eq(field!(regs.acting.gone).get()));
                when(card.ne(NONE) & is_gone.is_zero(), || {
                    let place = match movement.to {
                        Operand::Const(place) if Tag::Zone.is(place) => place.into(),
                        to => {
                            let is_due = destination.get().eq(NOWHERE) | movement.to_each;
                            when(is_due, || destination.set(self.place_in(to, &env.with_temp(0, card)).payload()));
                            destination.get()
                        }
                    };
                    body(self.expect(Tag::Card, card), self.spot(place, zone));
                });
            });
        };
        // Unless a rule or a tracker has kept one, the lists made here are done with.
        let keeps_lists = !self.program.stale_trackers.is_empty() || is_heard && !self.program.histories.is_empty();
        if !is_heard && !movement.to_each && movement.moved.is_none() {
            each_card(&|card, to| {
                // A card that is listed twice goes once.
                let is_due = place_of(card).ne(NOWHERE) & both(is_list, || stamp_of(card).gt(clock)).is_zero();
                when(is_due, || _ = self.shift(card, to, end, passage));
            });
            when((!keeps_lists).into(), || heap().len.set(mark));
            return self.wrap_up();
        }
        let (trips, trip_count) = (self.stack_room(count * WORDS).address(), Var::new(0));
        each_card(&|card, to| {
            Trip::at(trips, trip_count.get()).begin(card, to.payload());
            trip_count.add(1);
        });
        self.move_together(trips, trip_count.get(), zone, end, passage);
        when(kept().eq(kept_before) & field!(scratch.has_deferred).get().is_zero() & !keeps_lists, || {
            heap().len.set(mark)
        });
        if let Some(slot) = movement.moved {
            let arrived = |add: &dyn Fn(Val)| {
                Trip::each_arriving(trips, trip_count.get(), |trip| add(trip.card.get().tagged(Tag::Card)))
            };
            env.slot_field(slot).set(self.collect(trip_count.get(), arrived));
        }
        stack_top().set(trips);
        self.wrap_up();
    }

    /// Moves all of a place to another zone as they lie, with no list. False if the move is not plainly that.
    fn move_all(&self, movement: &MoveCards, zones: [Option<ZoneId>; 2], env: &Env) -> bool {
        let (Operand::Expr(cards), [Some(from), Some(to)]) = (movement.cards, zones) else { return false };
        let cards = &self.program.exprs[cards];
        if from == to || !matches!(cards.op, Op::Cards | Op::Every) || self.facts.has_state_rules_of_cards {
            return false;
        }
        let cards = self.stream(cards, env);
        when(cards.most, || {
            let to = self.spot(self.place_in(movement.to, env).payload(), Some(to));
            let (end, passage) = (end_value(movement.end), passage(movement.manner, movement.logged));
            self.each(cards, |card, _| _ = self.shift(card.index(), to, end, passage));
        });
        true
    }

    /// Moves a card if the rules and the zone let it. True if it moved.
    pub(super) fn move_card(&self, card: Val, from: Spot, to: Spot, passage: Val) -> Val {
        let with_rules = || {
            let trips = stack_words(WORDS);
            Trip::at(trips, 0).begin(card, to.payload());
            self.move_together(trips, Val::ONE, to.zone, NONE.into(), passage);
            Trip::at(trips, 0).arrives()
        };
        let is_heard = self.announces(from) | self.announces(to) | self.replaced_moves().is_some();
        choose(is_heard, with_rules, || self.shift(card, to, NONE.into(), passage))
    }

    fn move_together(&self, trips: Val, count: Val, zone: Option<ZoneId>, end: Val, passage: Val) {
        let Some(event) = self.replaced_moves() else { return self.carry_out(trips, count, zone, end, passage) };
        self.late(("replace moves", []), [trips, count, end], move |this, [trips, count, end]| {
            Trip::each_arriving(trips, count, |trip| {
                let details = this.move_details(trip.card.get(), trip.from.get(), trip.to.get().tagged(Tag::Zone));
                this.note_removal(details);
                let fate = this.replace(event, details, end);
                when(fate.eq(PUT_OFF), || this.push(list!(scratch.put_off)).set(trip.card.get()));
                trip.to.set(choose(
                    fate.eq(HAPPENS),
                    || this.expect(Tag::Zone, member(details, MOVED_TO).get()),
                    || NOWHERE.into(),
                ));
            });
            Val::ZERO
        });
        self.carry_out(trips, count, None, end, passage);
    }

    /// Carries out a move that was put off, unless the card has gone elsewhere since.
    pub(super) fn conclude_move(&self, details: Val, end: Val) {
        let [card, from, to] = [MOVED_CARD, MOVED_FROM, MOVED_TO].map(|part| member(details, part).get());
        when(instance_of(card.index()).eq(self.expect(Tag::Zone, from) & 0xffff), || {
            let trips = stack_words(WORDS);
            Trip::at(trips, 0).begin(card.index(), self.expect(Tag::Zone, to));
            self.carry_out(trips, Val::ONE, None, end, passage(Manner::Selected, true));
        });
    }

    fn carry_out(&self, trips: Val, count: Val, zone: Option<ZoneId>, end: Val, passage: Val) {
        let key = ("carry out", [zone.map_or(0, |zone| 1 + zone.index())]);
        self.late(key, [trips, count, end, passage], move |this, [trips, count, end, passage]| {
            this.announcing(trips, count, || {
                Trip::each_arriving(trips, count, |trip| {
                    // A card that is listed twice goes once.
                    let (card, to) = (trip.card.get(), this.spot(trip.to.get(), zone));
                    let has_moved = both(place_of(card).eq(trip.from.get()), || this.shift(card, to, end, passage));
                    when(has_moved.is_zero(), || trip.to.set(NOWHERE));
                });
            });
            Val::ZERO
        });
    }

    /// Has triggers hear of the trips that `travel` makes, also those whose own cards are among them.
    fn announcing(&self, trips: Val, count: Val, travel: impl FnOnce()) {
        let Some(event) = self.program.move_event else { return travel() };
        let is_heard = self.late(("before trips", []), [trips, count], move |this, [trips, count]| {
            this.prepare_trips(event, trips, count)
        });
        travel();
        when(is_heard, || {
            _ = self.late(("after trips", []), [trips, count], |this, [trips, count]| this.tell_of_trips(trips, count))
        });
    }

    /// Whether any of them is announced.
    fn prepare_trips(&self, event: EventId, trips: Val, count: Val) -> Val {
        let (is_heard, needs_witnesses, due) = (Var::new(0), Var::new(0), self.new_due(Listed::Triggers(event)));
        Trip::each_arriving(trips, count, |trip| {
            let (card, from, to) = (trip.card.get(), trip.from.get(), trip.to.get());
            when(self.announces(self.spot(from, None)) | self.announces(self.spot(to, None)), || {
                is_heard.set(1);
                trip.details.set(self.move_details(card, from, self.whole_place_of(to)));
                // A batch has its witnesses already, but for cards that have arrived in its course.
                when(
                    field!(regs.batch.is_open).get().is_zero() | stamp_of(card).gt(field!(regs.batch.since).get()),
                    || {
                        needs_witnesses.set(1);
                        self.add_due(due, card.tagged(Tag::Card));
                    },
                );
            });
        });
        let triggers = &self.program.events[event].triggers;
        when(needs_witnesses.get(), || self.each_due_of(due, triggers, |rule, _| self.add_witnesses(rule, triggers)));
        is_heard.get()
    }

    fn tell_of_trips(&self, trips: Val, count: Val) -> Val {
        let keeps_owner = |place: Field| {
            self.about_zone(self.spot(place.get(), None), "zones that keep owners", |it| it.keeps_owner.into())
        };
        Trip::each_arriving(trips, count, |trip| {
            let details = trip.details.get();
            when(details.ne(NONE), || {
                // A borrowed card that goes home was its borrower's as it left.
                let is_anothers = keeps_owner(trip.from).is_zero() | keeps_owner(trip.to);
                when(is_anothers, || member(details, EVENT_PLAYER).set(self.mover(trip.card.get())));
                self.tell_of_move(details);
            });
        });
        when(field!(regs.batch.is_open).get().is_zero(), || list!(moment.witnesses).len.set(0));
        Val::ZERO
    }

    /// Has triggers hear of cards that have just been created.
    pub fn announce_created(&self, cards: Val) {
        each_member(cards, |card, _| {
            let place = place_of(card.index());
            when(self.announces(self.spot(place, None)), || {
                self.tell_of_move(self.move_details(card.index(), NOWHERE.into(), self.whole_place_of(place)));
            });
        });
    }

    pub fn tell_of_move(&self, details: Val) {
        let Some(event) = self.program.move_event else { return };
        let put_off = || self.push(list!(moment.untold)).set(details);
        crate::wasm::branch(field!(regs.batch.is_open).get(), put_off, || self.queue_triggers(event, details));
    }

    fn mover(&self, card: Val) -> Val {
        let controller = self.controller(card);
        controller.eq(NONE).select(top_slot(ME).get(), controller)
    }

    /// A "move" event, with what rules ask of the card as it is now.
    fn move_details(&self, card: Val, from: Val, to: Val) -> Val {
        self.shared(("move details", []), [card, from, to], |this, [card, from, to]| {
            // A zone with cells compares equal to itself in a rule, wherever in it the card was.
            let (value, from) = (card.tagged(Tag::Card), from.eq(NOWHERE).select(NONE, this.whole_place_of(from)));
            let mut parts = vec![Val::ZERO, this.mover(card), value, from, to];
            parts.extend(this.program.last_known.iter().map(|&property| this.read(property, value)));
            this.spend(parts.len() + 1);
            this.new_list(&parts)
        })
    }

    /// Notes an event that would move cards, while a state rule is acting.
    pub(super) fn note_removal(&self, details: Val) {
        when(field!(regs.acting.depth).get().ne(0) & self.facts.has_state_rules, || {
            _ = self.hook(Hook::NoteRemoval, &[details])
        });
    }

    pub(super) fn swap(&self, a: Val, b: Val) {
        self.shared(("swap", []), [a, b], |this, cards| {
            let places = cards.map(place_of);
            leave_if(places[0].eq(places[1]) | places[0].eq(NOWHERE) | places[1].eq(NOWHERE), 0);
            // Each leaves as the other arrives, so the limits are tested with both lifted.
            let (types, spots) =
                (cards.map(|card| this.read(TYPE, card.tagged(Tag::Card))), places.map(|it| this.spot(it, None)));
            (0..2).for_each(|side| this.toggle(cards[side], spots[side], -1));
            let admitted = [0, 1].map(|side| this.admit(spots[1 - side], kind_of(cards[side]), types[side], Val::ZERO));
            (0..2).for_each(|side| this.toggle(cards[side], spots[side], 1));
            leave_if(admitted[0].eq(NOTHING) | admitted[1].eq(NOTHING), 0);
            // Everyone can tell which card was selected from a zone that holds no other.
            let was_alone = part!(pile_at(spots[1].instance), Pile.len).get().eq(1);
            let selected = passage(Manner::Selected, true);
            let (trips, passages) =
                (stack_words(2 * WORDS), [selected, was_alone.select(passage(Manner::Whole, true), selected)]);
            (0..2).for_each(|side| Trip::at(trips, side).begin(cards[side], admitted[side]));
            this.announcing(trips, 2.into(), || {
                for side in 0..2 {
                    let on_top = this.fills_from_top(this.spot(admitted[side], None));
                    this.relocate_anywhere(cards[side], admitted[side], on_top, passages[side]);
                }
            });
            Val::ZERO
        });
    }
}
