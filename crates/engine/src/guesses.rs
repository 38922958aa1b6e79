//! What a seat takes the values for that it cannot know: secret trackers, the names of a paused or waiting effect, the kinds of cards
//! that were made in secret, and other seats' decks.
//!
//! Each seat has a number of *stories*, each a way that things may have gone for all that it can tell. Whenever a secret
//! could reach a value, that stretch of code is played once in every story: see `machine/imagining.rs`. A sample then follows
//! one story. So nothing in it comes from the real value, and what anyone could work out stays as it is.

mod decks;

use crate::chance::Rng;
use crate::eval::Eval;
use cardwright_codegen::state::{Attachment, Flag, Stamp, StateData, StoredCall};
use cardwright_ir::ids::{PropertyId, RoutineId};
use cardwright_ir::instr::{EVENT, FIXED_SLOTS, Slot};
use cardwright_ir::program::{Program, Spots, Storage};
use cardwright_ir::value::{Place, Tag, Value, index, members};
use std::ops::Range;

pub(crate) const STORIES: usize = 32;

/// A place for a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holder {
    Tracker(PropertyId, Value),
    /// By its position among all frames' slots.
    Local(usize),
    /// A slot of the calls with this stamp and routine that wait: in the queue, on the stack or as an attached rule.
    Waiting(Stamp, RoutineId, Slot),
    Kind(usize),
}

/// A value that does not depend on a state's heap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Guess {
    One(Value),
    List(Vec<Guess>),
}

impl Guess {
    fn of(core: &StateData, value: Value) -> Guess {
        match Tag::List.is(value) {
            true => Guess::List(core.members(value).iter().map(|&member| Guess::of(core, member)).collect()),
            false => Guess::One(value),
        }
    }

    fn value_in(&self, core: &mut StateData) -> Value {
        match self {
            Guess::One(value) => *value,
            Guess::List(members) => {
                let members = Vec::from_iter(members.iter().map(|member| member.value_in(core)));
                core.new_list(members)
            }
        }
    }

    pub fn rename_cards(&mut self, new_number: &impl Fn(usize) -> usize) {
        match self {
            Guess::One(value) if Tag::Card.is(*value) => *value = Tag::Card.of(new_number(index(*value))),
            Guess::One(_) => {}
            Guess::List(members) => members.iter_mut().for_each(|member| member.rename_cards(new_number)),
        }
    }

    /// Whether it names no card that a state with this many lacks.
    pub fn is_within(&self, cards: usize) -> bool {
        match self {
            Guess::One(value) => !Tag::Card.is(*value) || index(*value) < cards,
            Guess::List(members) => members.iter().all(|member| member.is_within(cards)),
        }
    }
}

/// The values in which a story differs from the real game.
pub(crate) type Story = Vec<(Holder, Guess)>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct CardHistory {
    /// The viewers who have ever known it.
    pub seen_by: u32,
    /// Those who did not know it when one of the trackers that it keeps was changed.
    pub marked_unseen_by: u32,
    /// The position among the chosen decks' lists of the one that it came from, if those are secret.
    pub deck_list: Option<u16>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Guesses {
    /// By seat. A seat that can work everything out has none.
    pub stories: Vec<Vec<Story>>,
    pub cards: Vec<CardHistory>,
    /// How many stretches have been played, which seeds the chance in the next.
    pub played: u64,
    /// False only if no story has a value for a frame's slot.
    pub may_hold_locals: bool,
}

fn holds_locals(stories: &[Story]) -> bool {
    stories.iter().flatten().any(|(holder, _)| matches!(holder, Holder::Local(_)))
}
impl Guesses {
    pub fn of(&self, seat: usize) -> &[Story] {
        self.stories.get(seat).map_or(&[], |stories| stories)
    }

    /// Whether the seat's samples differ in more than where the cards are.
    pub fn has_doubts(&self, seat: usize) -> bool {
        !self.of(seat).is_empty() || self.doubts_decks(seat)
    }

    pub fn doubts_decks(&self, seat: usize) -> bool {
        self.cards.iter().any(|card| card.deck_list.is_some() && card.seen_by >> seat & 1 == 0)
    }

    pub fn set(&mut self, seat: usize, stories: Vec<Story>) {
        self.may_hold_locals |= holds_locals(&stories);
        self.stories.resize(self.stories.len().max(seat + 1), Vec::new());
        self.stories[seat] = if stories.iter().all(Vec::is_empty) { Vec::new() } else { stories };
    }

    /// These seats now know these values, or the values are gone.
    pub fn forget(&mut self, seats: u32, is_meant: impl Fn(Holder) -> bool) {
        for (_, stories) in self.stories.iter_mut().enumerate().filter(|(seat, _)| seats >> seat & 1 != 0) {
            stories.iter_mut().for_each(|story| story.retain(|(holder, _)| !is_meant(*holder)));
            if stories.iter().all(Vec::is_empty) {
                stories.clear();
            }
        }
        self.may_hold_locals = self.may_hold_locals && self.stories.iter().any(|stories| holds_locals(stories));
    }

    pub fn card_created(&mut self, card: usize, knowers: u32) {
        self.cards.resize(self.cards.len().max(card + 1), CardHistory::default());
        self.cards[card] = CardHistory { seen_by: knowers, ..CardHistory::default() };
        self.forget(!0, |holder| holder == Holder::Kind(card));
    }

    pub fn card_starts_afresh(&mut self, program: &Program, card: usize) {
        if program.doubts.stretches.is_empty() {
            return;
        }
        self.forget(!0, |holder| match holder {
            Holder::Tracker(tracker, subject) if subject == Tag::Card.of(card) => {
                matches!(program.properties[tracker].storage, Storage::Card(at) if program.fleeting_card_vars.contains(&at))
            }
            _ => false,
        });
    }

    /// Makes what is about each card be about the one that has taken its place. What has been seen of a kind stays with it.
    pub fn permute(&mut self, successors: &[usize]) {
        for (holder, guess) in self.stories.iter_mut().flatten().flatten() {
            guess.rename_cards(&|card| successors[card]);
            if let Holder::Tracker(_, subject) = holder
                && Tag::Card.is(*subject)
            {
                *subject = Tag::Card.of(successors[index(*subject)]);
            }
        }
    }

    /// Moves what has waited with a call into its frame, which is the top one.
    pub fn call_begins(&mut self, eval: &Eval<'_>, call: StoredCall) {
        let own_slot = |holder: Holder| match holder {
            Holder::Waiting(stamp, routine, slot) if (stamp, routine) == (call.stamp, call.routine) => Some(slot),
            _ => None,
        };
        for story in self.stories.iter_mut().flatten() {
            let as_local = |(holder, guess): &(Holder, Guess)| {
                Some((Holder::Local(eval.base + own_slot(*holder)?), guess.clone()))
            };
            let locals = Story::from_iter(story.iter().filter_map(as_local));
            self.may_hold_locals |= !locals.is_empty();
            story.retain(|(holder, _)| own_slot(*holder).is_none() || eval.guess_at(*holder).is_some());
            story.extend(locals);
        }
    }

    /// Puts one of a seat's stories in a state. The triggers that a secret has set off have already run in it.
    pub fn follow(&self, eval: &mut Eval<'_>, seat: usize, story: usize) {
        let program = eval.program;
        if !self.of(seat).is_empty() {
            eval.core.queue.retain(|call| !program.doubts.secret_triggers.contains(&call.routine));
        }
        for (holder, guess) in self.of(seat).get(story).into_iter().flatten() {
            if !self.is_plain_to(eval, seat, *holder) {
                eval.put(*holder, guess);
            }
        }
    }

    /// Makes a seat's stories say the same of a state that is about to follow one of them.
    pub fn rebase(&mut self, eval: &Eval<'_>, seat: usize, followed: usize) {
        let Some(stories) = self.stories.get_mut(seat).filter(|stories| !stories.is_empty()) else { return };
        for (holder, _) in stories[followed].clone() {
            for story in stories.iter_mut().filter(|story| story.iter().all(|(own, _)| *own != holder)) {
                story.extend(eval.guess_at(holder).map(|value| (holder, value)));
            }
        }
    }
    /// Whether a seat has only to look.
    pub fn is_plain_to(&self, eval: &Eval<'_>, seat: usize, holder: Holder) -> bool {
        match holder {
            Holder::Tracker(tracker, subject) => eval.reader().may_read(seat, tracker, subject),
            Holder::Kind(card) => self.cards[card].seen_by >> seat & 1 != 0,
            Holder::Local(_) | Holder::Waiting(..) => false,
        }
    }

    pub fn guess_decks(&self, eval: &mut Eval<'_>, seat: usize, rng: &mut Rng) {
        for other in (0..eval.program.players).filter(|&other| other != seat) {
            self.guess_deck(eval, seat, other, rng);
        }
    }
}

impl Eval<'_> {
    /// Each value that waits with a call, and its position in the heap. An attached rule is given its event later.
    pub fn waiting_values(&self) -> impl Iterator<Item = (Holder, usize)> {
        let core = &*self.core;
        let calls = core.queue.iter().chain(core.stack.iter().map(|item| &item.call)).map(|&call| (call, EVENT));
        let attached = core.attachments.iter().filter_map(|&Attachment { rule, slots, stamp, .. }| {
            Some((StoredCall { routine: self.program.rules.get(rule)?.routine, slots, stamp }, FIXED_SLOTS))
        });
        calls.chain(attached).flat_map(|(call, first)| {
            let slots = members(call.slots).enumerate().skip(first);
            slots.map(move |(slot, position)| (Holder::Waiting(call.stamp, call.routine, slot), position))
        })
    }

    /// None if there is no such place.
    pub fn guess_at(&self, holder: Holder) -> Option<Guess> {
        let value = match holder {
            Holder::Tracker(tracker, subject) => self.stored(self.program.properties[tracker].storage, subject).ok()?,
            Holder::Local(position) => *self.core.locals.get(position)?,
            Holder::Waiting(..) => self.core.heap[self.waiting_values().find(|&(own, _)| own == holder)?.1],
            Holder::Kind(card) => self.core.cards.get(card)?.kind.into(),
        };
        Some(Guess::of(&self.core, value))
    }

    fn put(&mut self, holder: Holder, guess: &Guess) -> Option<()> {
        let value = guess.value_in(&mut self.core);
        match holder {
            Holder::Tracker(tracker, subject) => {
                *self.variable(self.program.properties[tracker].storage, subject).ok()? = value
            }
            Holder::Local(position) => *self.core.locals.get_mut(position)? = value,
            Holder::Waiting(..) => {
                let places = Vec::from_iter(self.waiting_values().filter(|&(own, _)| own == holder));
                places.into_iter().for_each(|(_, position)| self.core.heap[position] = value);
            }
            Holder::Kind(card) => self.change_kind(card, value as u16),
        }
        Some(())
    }

    /// Makes a hidden card one of another kind, unless its pile says what it is.
    fn change_kind(&mut self, card: usize, kind: u16) {
        let (program, place) = (self.program, self.core.cards[card].place);
        if place != Place::NOWHERE && matches!(program.zone_at(place).spots, Spots::Piles(_)) {
            return;
        }
        let core = &mut *self.core;
        if (core.cards[card].kind, core.cards[card].face) == (kind, kind) {
            return;
        }
        (core.cards[card].kind, core.regs.ids_out_of_kind_order) = (kind, Flag::YES);
        core.regs.has_copies =
            (core.regs.has_copies.get() || core.cards.iter().filter(|other| other.kind == kind).count() > 1).into();
        // A mask's test cannot fail.
        _ = self.show_face(card, kind);
    }

    /// Every holder of a secret tracker among the first cards, and the kinds of those after them.
    pub fn secret_holders(&self, old_cards: usize) -> Vec<Holder> {
        let (program, mut holders) = (self.program, Vec::new());
        for (id, tracker) in program.properties.iter_enumerated().filter(|(_, tracker)| tracker.is_secret) {
            let cards: Range<usize> = if let Storage::Card(_) = tracker.storage { 0..old_cards } else { 0..0 };
            let subjects = program.holders(tracker.storage).chain(cards.map(|card| Tag::Card.of(card)));
            holders.extend(subjects.map(|subject| Holder::Tracker(id, subject)));
        }
        holders.extend((old_cards..self.core.cards.len()).map(Holder::Kind));
        holders
    }
}
