//! The instructions that move, make and turn cards.

use super::Machine;
use super::moving::Trips;
use crate::failure::{Fallible, failure};
use crate::instr::{Instr, ME, Manner, MoveCards, Slot};
use crate::value::{NONE, Place, Tag, Value, members};
use smallvec::SmallVec;

type Cards = SmallVec<[Value; 16]>;

impl Machine<'_> {
    /// Moves one card, none, or a list of them.
    #[inline(always)]
    pub(super) fn move_cards(&mut self, movement: &MoveCards) -> Fallible<()> {
        let may_shift = !movement.to_each && movement.moved.is_none() && self.is_unwatched() && self.gone() == NONE;
        if may_shift && self.shift_cards(movement)? { Ok(()) } else { self.move_each(movement) }
    }

    #[inline(never)]
    fn move_each(&mut self, movement: &MoveCards) -> Fallible<()> {
        let &MoveCards { cards, to, to_each, end, manner, moved: result, logged, .. } = movement;
        let kept =
            |this: &Self| this.core.queue.len() + this.core.moment.untold.len() + this.core.moment.removals.len();
        let (mark, kept_before, gone) = (self.core.heap.len(), kept(self), self.gone());
        let (cards, mut trips, mut place) = (self.get(cards)?, Trips::new(), Place::NOWHERE);
        let is_list = Tag::List.is(cards);
        self.spend_time(if is_list { members(cards).len() } else { 1 })?;
        for position in if is_list { members(cards) } else { 0..1 } {
            let card = if is_list { self.core.heap[position] } else { cards };
            if card == NONE || card == gone {
                continue;
            }
            if to_each || place == Place::NOWHERE {
                let zone = self.with_temp(0, card, |eval| eval.get(to))?;
                place = self.place(zone)?;
            }
            trips.push(self.trip(self.card(card)?, place));
        }
        self.move_together(&mut trips, end, manner, logged)?;
        // Unless a rule or a tracker has kept one, the lists made here are done with.
        let keeps_lists = !(self.program.histories.is_empty() && self.program.stale_trackers.is_empty());
        if kept(self) == kept_before && self.deferred.is_empty() && !keeps_lists {
            self.core.heap.truncate(mark);
        }
        self.keep(result, trips.iter().filter(|trip| trip.arrives()).map(|trip| Tag::Card.of(trip.card)));
        self.wrap_up()
    }

    /// The card of the acting state rule, if a rule that was due with it has already taken that away.
    #[inline(always)]
    fn gone(&self) -> Value {
        self.core.moment.acting.filter(|acting| acting.is_late).map_or(NONE, |acting| acting.firing.subject)
    }

    #[inline]
    fn keep(&mut self, slot: Option<Slot>, cards: impl IntoIterator<Item = Value>) {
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
            Instr::Create { kinds, count, to, created, as_tokens, ref secrecy } => {
                let (kinds, to, knowers) = (self.get(kinds)?, self.get(to)?, self.who_can_tell(secrecy));
                let (mut wanted, mut cards) = (SmallVec::<[(usize, Value); 16]>::new(), Cards::new());
                for position in members(kinds) {
                    let id = self.core.heap[position];
                    wanted.push((self.kind(id)?, self.with_temp(0, id, |eval| eval.get(count))?));
                }
                for (kind, count) in wanted {
                    for _ in 0..count {
                        let Some(card) = self.create_in(kind, self.place(to)?, as_tokens, knowers)? else { break };
                        cards.push(Tag::Card.of(card));
                    }
                }
                self.note_origin(&cards, instr);
                self.announce_created(&cards)?;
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
            Instr::SetVisibility { zone, to } => self.set_visibility(zone, to)?,
            Instr::RevealTracker { property, subject, to } => self.reveal_tracker(property, subject, to)?,
            Instr::Reveal { cards, to, whether, of_any, ref secrecy } => {
                let (cards, to) = (self.get(cards)?, self.get(to)?);
                let seats = self.seats_of(to)?;
                match whether {
                    Some(test) => self.give_clues(cards, seats, test, of_any)?,
                    None => self.reveal(cards, seats, Some(self.who_can_tell(secrecy)))?,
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
                let moved = self.move_card(card, self.place(to)?, Manner::ByPosition, true)?;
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
            let cards: SmallVec<[u16; 256]> = self.core.cards_in(source).map(|card| card as u16).collect();
            for card in cards {
                self.move_card(card.into(), empty, Manner::Whole, false)?;
            }
        }
        self.shuffle(empty, Some(source))
    }
}
