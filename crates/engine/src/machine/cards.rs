//! The instructions that make, turn and show cards, and what a card forgets when it moves.

use super::Machine;
use crate::failure::Fallible;
use cardwright_codegen::Entry;
use cardwright_codegen::interface::Passage;
use cardwright_codegen::state::Flag;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::{Instr, ME, Manner};
use cardwright_ir::program::{Order, Storage, dirty};
use cardwright_ir::value::{NONE, Place, Tag, Value, index, members};
use smallvec::SmallVec;

type Cards = SmallVec<[Value; 16]>;

impl Machine<'_> {
    pub(super) fn execute_on_cards(&mut self, instr: &Instr, [a, b, ..]: [Value; 4]) -> Fallible<()> {
        match *instr {
            Instr::Shuffle(_) => self.shuffle(self.place(a)?, None)?,
            Instr::Create { count, created, as_tokens, owned, ref secrecy, .. } => {
                let (kinds, to, knowers) = (a, b, self.who_can_tell(secrecy));
                let (mut wanted, mut cards) = (SmallVec::<[(usize, Value); 16]>::new(), Cards::new());
                for position in members(kinds) {
                    let id = self.core.heap[position];
                    wanted.push((self.kind(id)?, self.with_temp(0, id, |eval| eval.get(count))?));
                }
                let total = wanted
                    .iter()
                    .fold(self.core.cards.len(), |all, &(_, count)| all.saturating_add(count.max(0) as usize));
                self.eval.core.widen(self.eval.program, total);
                for (kind, count) in wanted {
                    for _ in 0..count {
                        let Some(card) = self.create_in(kind, self.place(to)?, as_tokens, owned, knowers)? else {
                            break;
                        };
                        cards.push(Tag::Card.of(card));
                    }
                }
                self.note_origin(&cards, instr);
                let cards = self.core.new_list(cards);
                self.call_rules(Entry::AnnounceCreated, [cards, 0, 0, 0])?;
                created.into_iter().for_each(|slot| self.store(slot, cards));
            }
            Instr::Remove(_) => {
                for position in members(a) {
                    let card = self.card(self.core.heap[position])?;
                    if self.program.token_flag.map_or(Ok(0), |flag| self.read(flag, Tag::Card.of(card)))? == 0 {
                        self.note_unconserved(self.core.cards[card].kind.into());
                    }
                    self.remove(card)?;
                }
            }
            Instr::Flip(_) => {
                for position in members(a) {
                    let card = self.card(self.core.heap[position])?;
                    let turned = self.core.cards[card];
                    if let Some(back) = self.program.kinds[turned.kind as usize].back {
                        self.core.regs.has_changed_faces = Flag::YES;
                        self.change_face(card, if turned.face == back { turned.kind } else { back })?;
                        self.log_flip(card, turned.named_kind(self.program));
                        self.check_log_size()?;
                    }
                }
            }
            Instr::SetVisibility { zone, to } => self.set_visibility(zone, to)?,
            Instr::RevealTracker { property, subject, to } => self.reveal_tracker(property, subject, to)?,
            Instr::Reveal { whether, of_any, ref secrecy, .. } => {
                let (cards, seats) = (a, self.seats_of(b)?);
                match whether {
                    Some(test) => self.give_clues(cards, seats, test, of_any)?,
                    None => self.reveal(cards, seats, Some(self.who_can_tell(secrecy)))?,
                }
            }
            Instr::Copy { .. } => {
                let (card, of) = (a, b);
                self.core.regs.has_changed_faces = Flag::YES;
                self.change_face(self.card(card)?, self.core.cards[self.card(of)?].face)?;
            }
            Instr::Arrange { ref placements, only } => self.arrange(placements, only)?,
            _ => unreachable!("the generated code runs every other instruction"),
        }
        Ok(())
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
        let args = [card as Value, index(to.value()) as Value, on_top.into(), Passage { manner, logged }.value()];
        self.call_rules(Entry::Relocate, args).map(drop)
    }

    /// Lets those who watch know that a card is about to move. Gives who knew it until now.
    pub(super) fn watch_card_leave(&mut self, card: usize, to: Place, manner: Manner) -> u32 {
        let (core, seen_before) = (&*self.eval.core, self.seen_by(card));
        if let Some(knowledge) = &mut self.outside.knowledge {
            // Everyone can tell which card was selected from a zone that holds no other.
            let is_alone = core.piles.get(core.cards[card].place.instance as usize).is_some_and(|pile| pile.len == 1);
            let manner = if manner == Manner::Selected && is_alone { Manner::Whole } else { manner };
            let mover = 1u32.checked_shl(index(core.locals[self.eval.base + ME]) as u32).unwrap_or(0);
            knowledge.card_moves(self.eval.program, core, card, to, manner, mover);
        }
        seen_before
    }

    /// A card that has changed zone forgets what happened to it.
    pub(super) fn start_afresh(&mut self, card: usize) -> Fallible<()> {
        let (program, place) = (self.program, self.core.cards[card].place);
        if place != Place::NOWHERE {
            if program.zone_at(place).order == Order::Random && !self.outside.unshuffled.contains(&place.instance) {
                self.outside.unshuffled.push(place.instance);
                self.core.scratch.must_wrap_up = Flag::YES;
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
        if moved.face == moved.kind || stays_flipped { Ok(()) } else { self.change_face(card, moved.kind) }
    }

    pub(super) fn change_face(&mut self, card: usize, face: u16) -> Fallible<()> {
        self.core.regs.dirty = dirty::ALL;
        self.show_face(card, face)
    }

    /// For the engine's own bookkeeping, of which no rule or log hears.
    pub(super) fn set_silently(&mut self, tracker: PropertyId, subject: Value, value: Value) -> Fallible<()> {
        *self.eval.variable(self.eval.program.properties[tracker].storage, subject)? = value;
        self.note_mark(tracker, subject);
        self.core.regs.dirty |= dirty::property(tracker);
        Ok(())
    }

    /// Those who do not know a card as its tracker changes cannot tell which card has the new value.
    #[inline(always)]
    pub(super) fn note_mark(&mut self, id: PropertyId, subject: Value) {
        if let Some(knowledge) = &mut self.outside.knowledge
            && let Storage::Card(offset @ 1..) = self.eval.program.properties[id].storage
            && !self.eval.program.fleeting_card_vars.contains(&offset)
        {
            knowledge.guesses.cards[index(subject)].marked_unseen_by |= !knowledge.known[index(subject)];
        }
    }

    /// Takes a card that has changed zone out of the trackers that go stale.
    pub(super) fn forget_references(&mut self, card: Value) -> Fallible<()> {
        for &id in &self.program.stale_trackers {
            let storage = self.program.properties[id].storage;
            let mut cards = smallvec::SmallVec::<[Value; 16]>::new();
            if let Storage::Card(offset) = storage {
                cards.extend(self.core.referring(self.program, offset).map(|card| Tag::Card.of(card)));
            }
            for holder in self.program.holders(storage).chain(cards) {
                let held = self.stored(storage, holder)?;
                let rest = match held {
                    _ if held == card => NONE,
                    _ if Tag::List.is(held) && self.core.members(held).contains(&card) => {
                        let others: smallvec::SmallVec<[Value; 8]> =
                            self.core.members(held).iter().copied().filter(|&other| other != card).collect();
                        self.core.new_list(others)
                    }
                    _ => continue,
                };
                self.set_silently(id, holder, rest)?;
            }
        }
        Ok(())
    }

    /// The seats of a list of players or teams, as bits.
    pub(super) fn seats_of(&self, list: Value) -> Fallible<u32> {
        self.core.members(list).iter().try_fold(0, |seats, &member| {
            Ok(seats | if Tag::Team.is(member) { self.program.side(index(member)) } else { 1 << self.seat(member)? })
        })
    }
}
