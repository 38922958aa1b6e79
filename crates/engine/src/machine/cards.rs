//! The one path by which cards move, and the instructions built on it.

use super::Machine;
use crate::failure::{Fallible, failure};
use crate::instr::{EVENT_PLAYER, End, Instr, ME, Manner, MoveCards, Slot};
use crate::program::{Order, TYPE, dirty};
use crate::replacements::Fate;
use crate::value::{NONE, Place, Tag, Value, index, members};
use smallvec::SmallVec;

/// The place of `to` in a "move" event, which goes on: card, from, to.
const DESTINATION: usize = EVENT_PLAYER + 3;

type Cards = SmallVec<[Value; 16]>;

/// A zone of up to this many cards is shuffled with no allocation.
const MOST_INLINE: usize = 256;

impl Machine<'_> {
    /// Moves a card if the rules and the zone let it. True if it moved.
    fn move_card(
        &mut self,
        card: usize,
        mut to: Place,
        end: Option<End>,
        manner: Manner,
        logged: bool,
    ) -> Fallible<bool> {
        if self.shift_card(card, to, end) {
            return Ok(true);
        }
        let from = self.core.cards[card].place;
        if from == Place::NOWHERE {
            return Ok(false);
        }
        if let Some(event) =
            self.program.move_event.filter(|&event| !self.program.events[event].replacements.is_empty())
        {
            let was = self.last_known(card)?;
            let details = self.move_details(card, from, to, &was)?;
            let particulars = end.map_or(NONE, |end| (end == End::Top).into());
            match self.eval.replace(event, details, particulars, &mut self.deferred)? {
                Fate::Happens => to = self.place(self.core.members(details)[DESTINATION])?,
                Fate::Cancelled => return Ok(false),
                Fate::PutOff => {
                    self.put_off.push(card);
                    return Ok(false);
                }
            }
        }
        self.complete_move(card, to, end, manner, logged)
    }

    /// Carries out a move that was put off, unless the card has gone elsewhere since.
    pub(super) fn conclude_move(&mut self, details: Value, on_top: Value) -> Fallible<()> {
        let &[card, from, to] = &self.core.members(details)[DESTINATION - 2..=DESTINATION] else { return Ok(()) };
        let end = (on_top != NONE).then_some(if on_top == 0 { End::Bottom } else { End::Top });
        if self.core.cards[index(card)].place.instance == self.place(from)?.instance {
            self.complete_move(index(card), self.place(to)?, end, Manner::Selected, true)?;
        }
        Ok(())
    }

    #[inline]
    fn complete_move(
        &mut self,
        card: usize,
        to: Place,
        end: Option<End>,
        manner: Manner,
        logged: bool,
    ) -> Fallible<bool> {
        let from = self.core.cards[card].place;
        let Some(to) = self.admit_card(to, card, 0)? else { return Ok(false) };
        let on_top = end.map_or(self.fills_from_top(to), |end| end == End::Top);
        let was = if self.is_announced(from, to) { self.last_known(card)? } else { Cards::new() };
        self.relocate(card, to, on_top, manner, logged)?;
        self.announce(card, from, to, &was)?;
        Ok(true)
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

    /// What rules ask of a card as it was before it moved.
    #[inline]
    pub(super) fn last_known(&mut self, card: usize) -> Fallible<Cards> {
        let mut was = Cards::new();
        for &property in &self.program.last_known {
            was.push(self.read(property, Tag::Card.of(card))?);
        }
        Ok(was)
    }

    fn move_details(&mut self, card: usize, from: Place, to: Place, was: &[Value]) -> Fallible<Value> {
        let controller = self.controller(card)?;
        let player = if controller == NONE { self.local(ME) } else { controller };
        // A zone with cells compares equal to itself in a rule, wherever in it the card was.
        let from = if from == Place::NOWHERE { NONE } else { Place::whole(from.instance.into()).value() };
        self.spend(5)?;
        Ok(self.core.new_list([0, player, Tag::Card.of(card), from, to.value()].into_iter().chain(was.iter().copied())))
    }

    #[inline]
    fn is_announced(&self, from: Place, to: Place) -> bool {
        let announces = |place: Place| place != Place::NOWHERE && self.program.zone_at(place).announces;
        self.program.move_event.is_some() && (announces(from) || announces(to))
    }

    #[inline]
    pub(super) fn announce(&mut self, card: usize, from: Place, to: Place, was: &[Value]) -> Fallible<()> {
        if let Some(event) = self.program.move_event.filter(|_| self.is_announced(from, to)) {
            let details = self.move_details(card, from, Place::whole(to.instance.into()), was)?;
            self.queue_triggers(event, details)?;
        }
        Ok(())
    }

    /// Moves one card, none, or a list of them.
    #[inline(always)]
    pub(super) fn move_cards(&mut self, movement: &MoveCards) -> Fallible<()> {
        let may_shift = !movement.to_each && movement.moved.is_none() && self.is_unwatched();
        if may_shift && self.shift_cards(movement)? { Ok(()) } else { self.move_each(movement) }
    }

    #[inline(never)]
    fn move_each(&mut self, movement: &MoveCards) -> Fallible<()> {
        let &MoveCards { cards, to, to_each, end, manner, moved: result, logged, .. } = movement;
        let (mark, calls) = (self.core.heap.len(), self.core.queue.len());
        let (cards, mut moved, mut place) = (self.get(cards)?, Cards::new(), Place::NOWHERE);
        let is_list = Tag::List.is(cards);
        self.spend_time(if is_list { members(cards).len() } else { 1 })?;
        for position in if is_list { members(cards) } else { 0..1 } {
            let card = if is_list { self.core.heap[position] } else { cards };
            if card == NONE {
                continue;
            }
            if to_each || place == Place::NOWHERE {
                let zone = self.with_temp(0, card, |eval| eval.get(to))?;
                place = self.place(zone)?;
            }
            if self.move_card(self.card(card)?, place, end, manner, logged)? && result.is_some() {
                moved.push(card);
            }
        }
        // Unless a rule or a tracker has kept one, the lists made here are done with.
        let keeps_lists = !(self.program.histories.is_empty() && self.program.stale_trackers.is_empty());
        if self.core.queue.len() == calls && self.deferred.is_empty() && !keeps_lists {
            self.core.heap.truncate(mark);
        }
        self.keep(result, moved);
        self.wrap_up()
    }

    #[inline]
    fn keep(&mut self, slot: Option<Slot>, cards: Cards) {
        if let Some(slot) = slot {
            let list = self.core.new_list(cards);
            self.store(slot, list);
        }
    }

    pub(super) fn execute_on_cards(&mut self, instr: &Instr) -> Fallible<()> {
        match *instr {
            Instr::Draw { from, to, count, deal, moved } => {
                let (from, to, count) = (self.get(from)?, self.get(to)?, self.get(count)?);
                let drawn = self.draw(self.place(from)?, to, count, deal, moved.is_some())?;
                self.keep(moved, drawn);
            }
            Instr::Swap(a, b) => {
                let (a, b) = (self.get(a)?, self.get(b)?);
                self.swap(self.card(a)?, self.card(b)?)?;
            }
            Instr::Shuffle(zone) => {
                let zone = self.get(zone)?;
                self.shuffle(self.place(zone)?, None)?;
            }
            Instr::Create { kinds, count, to, created, as_tokens } => {
                let (kinds, to) = (self.get(kinds)?, self.get(to)?);
                let (mut wanted, mut cards) = (SmallVec::<[(usize, Value); 16]>::new(), Cards::new());
                for position in members(kinds) {
                    let id = self.core.heap[position];
                    wanted.push((self.kind(id)?, self.with_temp(0, id, |eval| eval.get(count))?));
                }
                for (kind, count) in wanted {
                    for _ in 0..count {
                        let Some(card) = self.create_in(kind, self.place(to)?, as_tokens)? else { break };
                        cards.push(Tag::Card.of(card));
                    }
                }
                self.keep(created, cards);
            }
            Instr::Remove(cards) => {
                for position in members(self.get(cards)?) {
                    let card = self.card(self.core.heap[position])?;
                    if self.program.token_flag.map_or(Ok(0), |flag| self.read(flag, Tag::Card.of(card)))? == 0 {
                        self.note_unconserved(self.core.cards[card].kind.into());
                    }
                    self.remove(card)?;
                }
            }
            Instr::Flip(cards) => {
                for position in members(self.get(cards)?) {
                    let card = self.card(self.core.heap[position])?;
                    let turned = self.core.cards[card];
                    if let Some(back) = self.program.kinds[turned.kind as usize].back {
                        self.core.regs.has_changed_faces = true;
                        self.show_face(card, if turned.face == back { turned.kind } else { back })?;
                        self.log_flip(card, turned.named_kind(self.program));
                        self.check_log_size()?;
                    }
                }
            }
            Instr::Reveal { cards, to, whether } => {
                let (cards, to) = (self.get(cards)?, self.get(to)?);
                let seats = self.seats_of(to)?;
                match whether {
                    Some(test) => self.give_clues(cards, seats, test)?,
                    None => self.reveal(cards, seats, true)?,
                }
            }
            Instr::Copy { card, of } => {
                let (card, of) = (self.get(card)?, self.get(of)?);
                self.core.regs.has_changed_faces = true;
                self.show_face(self.card(card)?, self.core.cards[self.card(of)?].face)?;
            }
            Instr::Arrange { ref placements, only } => self.arrange(placements, only)?,
            _ => unreachable!("every other instruction is run by `execute`"),
        }
        Ok(())
    }

    fn draw(&mut self, from: Place, to: Value, count: Value, deal: bool, listed: bool) -> Fallible<Cards> {
        let held = self.core.piles[from.instance as usize].len;
        if !listed && self.shift_from_top(from, to, count) {
            self.eval.spend_time((held - self.eval.core.piles[from.instance as usize].len).into())?;
            return Ok(Cards::new());
        }
        let zones = if Tag::List.is(to) { Cards::from_slice(self.core.members(to)) } else { Cards::from_elem(to, 1) };
        let verb = if deal { "is dealt" } else { "draws" };
        let mut drawn = Cards::new();
        'drawing: for round in 0..count {
            self.spend(zones.len())?;
            for (earlier, &to) in zones.iter().enumerate() {
                let mut top = self.core.cards_in(from).find(|card| !self.put_off.contains(card));
                if top.is_none() {
                    self.log_movements(Some(verb));
                    self.reshuffle_into(from)?;
                    top = self.core.cards_in(from).find(|card| !self.put_off.contains(card));
                }
                let Some(card) = top else {
                    if !deal {
                        break 'drawing;
                    }
                    let (dealt, needed) = (round as usize * zones.len() + earlier, count as usize * zones.len());
                    let zone = &self.program.zone_at(from).id;
                    return Err(failure(
                        "short-deal",
                        format!("the deal needs {needed} cards, but `{zone}` held only {dealt}"),
                        match self.core.regs.cards_in_game {
                            all if all < needed => {
                                format!("the whole game has only {all} cards: deal fewer, or create more")
                            }
                            _ => format!(
                                "cards never come back by themselves: gather them into `{zone}` first, with `gather`"
                            ),
                        },
                    ));
                };
                let moved = self.move_card(card, self.place(to)?, None, Manner::ByPosition, true)?;
                if moved && listed {
                    drawn.push(Tag::Card.of(card));
                } else if !moved && zones.len() == 1 && self.deferred.is_empty() {
                    break 'drawing;
                }
            }
        }
        self.log_movements(Some(verb));
        Ok(drawn)
    }

    fn reshuffle_into(&mut self, empty: Place) -> Fallible<()> {
        let Some(source) = self.program.zone_at(empty).reshuffle_from else { return Ok(()) };
        let holder = self.program.instances[empty.instance as usize].holder;
        let source = self.zone_of(source, if holder == NONE { self.local(ME) } else { holder })?;
        if self.core.piles[source.instance as usize].len == 0 {
            return Ok(());
        }
        if !self.shift_zone(source, empty) {
            let cards: SmallVec<[u16; MOST_INLINE]> = self.core.cards_in(source).map(|card| card as u16).collect();
            for card in cards {
                self.move_card(card.into(), empty, None, Manner::Whole, false)?;
            }
        }
        self.shuffle(empty, Some(source))
    }

    /// `source` is where its cards have just come from, for the log.
    pub(super) fn shuffle(&mut self, place: Place, source: Option<Place>) -> Fallible<()> {
        let program = self.program;
        if let Order::Sorted(_) = program.zone_at(place).order {
            let message =
                format!("`{}` keeps its cards in a fixed order, so it cannot be shuffled", program.zone_at(place).id);
            return Err(failure("unordered-zone", message, "give it \"ordering\": \"stack\""));
        }
        self.unshuffled.retain(|instance| *instance != place.instance);
        let core = &mut *self.eval.core;
        let before: SmallVec<[u16; MOST_INLINE]> = core.cards_in(place).map(|card| card as u16).collect();
        let mut order = before.clone();
        let kind = |card: u16| core.cards[card as usize].kind;
        self.world.chance.shuffle(&mut order, |card| &program.symbols[kind(card) as usize])?;
        if core.regs.has_copies {
            // A record gives only ids, so copies must fall the same way whether or not it is being replayed.
            let by_kind = |cards: &[u16]| {
                let mut keys: SmallVec<[u32; MOST_INLINE]> =
                    (0..).zip(cards).map(|(position, &card)| u32::from(kind(card)) << 16 | position).collect();
                keys.sort_unstable();
                keys
            };
            for (&place, &copy) in by_kind(&order).iter().zip(&by_kind(&before)) {
                order[usize::from(place as u16)] = before[usize::from(copy as u16)];
            }
        }
        let others = core.cards_in(Place::whole(place.instance.into())).filter(|&card| core.cards[card].place != place);
        let others: SmallVec<[u16; MOST_INLINE]> =
            others.take_while(|_| place.spot != Place::WHOLE).map(|card| card as u16).collect();
        order.extend(others);
        core.reorder(place.instance, &order);
        core.regs.dirty |= dirty::zone(program.instances[place.instance as usize].zone);
        if let Some(knowledge) = &mut self.knowledge {
            knowledge.shuffled(program, core, place);
        }
        self.log_shuffle(place, source);
        self.check_log_size()?;
        self.spend(order.len())
    }

    fn swap(&mut self, a: usize, b: usize) -> Fallible<()> {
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
        let (was, manner) = ([self.last_known(a)?, self.last_known(b)?], self.manner_of_selecting(b));
        self.relocate(a, for_a, self.fills_from_top(for_a), Manner::Selected, true)?;
        self.relocate(b, for_b, self.fills_from_top(for_b), manner, true)?;
        self.announce(a, first, for_a, &was[0])?;
        self.announce(b, second, for_b, &was[1])
    }
}
