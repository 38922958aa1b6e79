//! The flat data of a game in progress, call stack included.

use crate::instr::{Duration, MenuId, RoutineId, RuleId};
use crate::lower::WIDTHS;
use crate::machine::Plans;
use crate::moment::Moment;
use crate::program::{Order, Program, dirty};
use crate::value::{self, Place, Tag, Value};
use crate::{Ending, Move};
use std::sync::Arc;

pub(crate) const NO_CARD: u16 = u16::MAX;

// In this order, `looks` is one load.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Card {
    pub kind: u16,
    /// The kind whose fields and abilities it has, which differs while it copies another.
    pub face: u16,
    pub place: Place,
    pub above: u16,
    pub below: u16,
    /// When it entered its zone.
    pub stamp: u32,
}

impl Card {
    /// Equal for cards that only their variables could tell apart.
    #[inline(always)]
    pub fn looks(&self) -> [u16; 4] {
        [self.kind, self.face, self.place.instance, self.place.spot]
    }

    pub fn is_flipped(&self, program: &Program) -> bool {
        program.kinds[self.kind as usize].back == Some(self.face)
    }

    /// The kind whose name it goes by. A copy keeps its own.
    pub fn named_kind(&self, program: &Program) -> u16 {
        if self.is_flipped(program) { self.face } else { self.kind }
    }
}

/// The ends of a zone's linked list of cards.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pile {
    pub top: u16,
    pub bottom: u16,
    pub len: u16,
}

impl Pile {
    pub const EMPTY: Pile = Pile { top: NO_CARD, bottom: NO_CARD, len: 0 };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Frame {
    pub routine: RoutineId,
    pub next: usize,
    pub base: usize,
    /// Whether `next` is a step that has begun and will run again, rather than the one after it.
    pub repeats: bool,
}

/// A call that waits its turn, with the list of its first slots.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct StoredCall {
    pub routine: RoutineId,
    pub slots: Value,
    /// The clock as it was queued or put on the stack, or as its rule was attached.
    pub stamp: u32,
}

/// An effect that waits on the stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stacked {
    pub call: StoredCall,
    /// What players see of it: its card or none, and a list of its targets.
    pub card: Value,
    pub targets: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Attachment {
    pub rule: RuleId,
    pub slots: Value,
    pub host: Value,
    pub until: Duration,
    /// The phase in which it was attached.
    pub phase: Value,
    /// The seat that has had the latest turn.
    pub last_turn: u8,
    pub once: bool,
    pub stamp: u32,
}

/// What the deciders are being asked, and what `self` and `event` are in the answer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Question {
    pub menu: MenuId,
    pub source: Value,
    pub event: Value,
    pub sealed: bool,
    /// The seat that is `me` in the answer, if another decides for it.
    pub acts_for: Option<u8>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Registers {
    pub question: Question,
    /// The seats that must answer, as bits.
    pub waiting: u32,
    /// The seats that are out, as bits.
    pub out: u32,
    /// Those of them whose cards have lost their rules, which is all unless their going ended the game.
    pub silenced: u32,
    pub dirty: u64,
    pub clock: u32,
    /// When the effect that is resolving went on the stack.
    pub resolving_since: Option<u32>,
    pub decisions: u64,
    /// Words in a card set.
    pub width: usize,
    /// Whether any two cards have ever been of one kind.
    pub has_copies: bool,
    /// Whether any card was created after one of the same or a later kind, so that cards' numbers are not in that order.
    pub is_jumbled: bool,
    /// Whether any card has ever copied another.
    pub has_changed_faces: bool,
    /// Whether the cards of one pile may ever have differed in their variables.
    pub has_uneven_piles: bool,
    /// A bit for each offset at which some card's variable may not have its first value. Offsets may share one.
    pub written_card_vars: u64,
    /// Cards created, less cards removed.
    pub cards_in_game: usize,
    /// A card that is no token and yet was created or removed in play, and where.
    pub unconserved: Option<(u16, crate::Span)>,
    pub collect_at: usize,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Core {
    pub regs: Registers,
    pub cards: Vec<Card>,
    pub piles: Vec<Pile>,
    pub sets: Vec<u64>,
    pub vars: Vec<Value>,
    pub card_vars: Vec<Value>,
    pub frames: Vec<Frame>,
    pub locals: Vec<Value>,
    /// The members of lists.
    pub heap: Vec<Value>,
    pub queue: Vec<StoredCall>,
    pub stack: Vec<Stacked>,
    pub attachments: Vec<Attachment>,
    pub sealed: Vec<(usize, Move)>,
    pub plans: Plans,
    pub moment: Moment,
    /// Each seat's chosen deck.
    pub decks: Option<Arc<[Vec<Value>]>>,
    pub ending: Option<Ending>,
    pub spare_ending: Spare<Ending>,
    /// The same for the state that secret turns begin from.
    pub spare_base: Spare<Arc<Core>>,
}

/// The buffers of an earlier game's ending, so that a state which is reused for playouts allocates nothing.
#[derive(Debug)]
pub(crate) struct Spare<T>(pub Option<T>);

impl<T> Default for Spare<T> {
    fn default() -> Self {
        Spare(None)
    }
}

impl<T> PartialEq for Spare<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Clone for Core {
    fn clone(&self) -> Core {
        let mut copy = Core::default();
        copy.clone_from(self);
        copy
    }

    /// Written out because the derived one would not reuse the buffers.
    fn clone_from(&mut self, source: &Core) {
        let Core {
            regs,
            cards,
            piles,
            sets,
            vars,
            card_vars,
            frames,
            locals,
            heap,
            queue,
            stack,
            attachments,
            sealed,
            plans,
            moment,
            decks,
            ending,
            spare_ending: _,
            spare_base: _,
        } = source;
        self.regs = *regs;
        self.cards.clone_from(cards);
        self.piles.clone_from(piles);
        self.sets.clone_from(sets);
        self.vars.clone_from(vars);
        self.card_vars.clone_from(card_vars);
        self.frames.clone_from(frames);
        self.locals.clone_from(locals);
        self.heap.clone_from(heap);
        self.queue.clone_from(queue);
        self.stack.clone_from(stack);
        self.attachments.clone_from(attachments);
        self.sealed.clone_from(sealed);
        self.plans.copy_from(plans);
        self.moment.copy_from(moment);
        if self.decks.as_ref().map(Arc::as_ptr) != decks.as_ref().map(Arc::as_ptr) {
            self.decks.clone_from(decks);
        }
        if let Some(old) = std::mem::replace(&mut self.ending, ending.clone()) {
            self.spare_ending.0 = Some(old);
        }
    }
}

impl Core {
    pub fn new(program: &Program) -> Core {
        Core {
            regs: Registers { width: WIDTHS[0], dirty: dirty::ALL, written_card_vars: 1, ..Registers::default() },
            piles: vec![Pile::EMPTY; program.instances.len()],
            sets: vec![0; (program.zone_sets + program.masks.len()) * WIDTHS[0]],
            vars: program.initial_vars.clone(),
            ..Core::default()
        }
    }

    /// Makes the card sets wide enough for one more card. False if no width is.
    pub fn make_room(&mut self) -> bool {
        let narrow = self.regs.width;
        let Some(&wide) = WIDTHS.iter().find(|&&width| width * 64 > self.cards.len()) else { return false };
        if wide > narrow {
            let padded = self.sets.chunks(narrow).flat_map(|set| (0..wide).map(|word| *set.get(word).unwrap_or(&0)));
            self.sets = padded.collect();
            self.regs.width = wide;
        }
        true
    }

    #[inline]
    pub fn set(&self, set: usize) -> &[u64] {
        &self.sets[set * self.regs.width..][..self.regs.width]
    }

    #[inline]
    pub fn in_set(&self, set: usize, card: usize) -> bool {
        self.sets[set * self.regs.width + card / 64] >> (card % 64) & 1 != 0
    }

    #[inline]
    pub fn put_in_set(&mut self, set: usize, card: usize, member: bool) {
        let word = &mut self.sets[set * self.regs.width + card / 64];
        *word = *word & !(1 << (card % 64)) | u64::from(member) << (card % 64);
    }

    #[inline]
    pub fn count(&self, program: &Program, place: Place) -> usize {
        if place.spot == Place::WHOLE {
            return self.piles[place.instance as usize].len as usize;
        }
        self.set(program.set_of(place)).iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The cards in a place, top first.
    #[inline]
    pub fn cards_in(&self, place: Place) -> impl Iterator<Item = usize> {
        let mut next = self.piles[place.instance as usize].top;
        std::iter::from_fn(move || {
            while next != NO_CARD {
                let card = next as usize;
                next = self.cards[card].below;
                if place.spot == Place::WHOLE || self.cards[card].place == place {
                    return Some(card);
                }
            }
            None
        })
    }

    /// The card that entered a place first or last, or none.
    #[inline(always)]
    pub fn by_age(&self, place: Place, newest: bool) -> Value {
        // An age above a card's number makes one word to compare, with no branch to guess.
        let (mut next, mut best) = (self.piles[place.instance as usize].top, u64::MAX);
        while let Some(card) = self.cards.get(next as usize) {
            let key = u64::from(if newest { !card.stamp } else { card.stamp }) << 16 | u64::from(next);
            best = if place.spot == Place::WHOLE || card.place == place { best.min(key) } else { best };
            next = card.below;
        }
        if best == u64::MAX { value::NONE } else { Tag::Card.of(best as u16 as usize) }
    }

    #[inline(always)]
    pub fn unlink(&mut self, program: &Program, card: usize) {
        let cards = &mut self.cards[..];
        let Card { place, above, below, .. } = cards[card];
        let Some(pile) = self.piles.get_mut(place.instance as usize) else { return };
        pile.len -= 1;
        *cards.get_mut(above as usize).map_or(&mut pile.top, |above| &mut above.below) = below;
        *cards.get_mut(below as usize).map_or(&mut pile.bottom, |below| &mut below.above) = above;
        cards[card].place = Place::NOWHERE;
        self.toggle(program, card, place);
    }

    /// Puts an unlinked card in a place: on top, at the bottom, or where a sorted zone keeps it.
    #[inline(always)]
    pub fn link(&mut self, program: &Program, card: usize, place: Place, on_top: bool) {
        let (cards, pile) = (&mut self.cards[..], &mut self.piles[place.instance as usize]);
        let (mut above, mut below) = (pile.bottom, NO_CARD);
        if let Order::Sorted(ranks) = &program.zone_at(place).order {
            let rank = ranks[cards[card].kind as usize];
            while let Some(higher) = cards.get(above as usize).filter(|other| ranks[other.kind as usize] > rank) {
                (above, below) = (higher.above, above);
            }
        } else if on_top {
            (above, below) = (NO_CARD, pile.top);
        }
        pile.len += 1;
        *cards.get_mut(above as usize).map_or(&mut pile.top, |above| &mut above.below) = card as u16;
        *cards.get_mut(below as usize).map_or(&mut pile.bottom, |below| &mut below.above) = card as u16;
        let linked = &mut cards[card];
        (linked.place, linked.above, linked.below) = (place, above, below);
        self.toggle(program, card, place);
    }

    /// Adds a card to a place's sets, or takes it out of them.
    #[inline(always)]
    fn toggle(&mut self, program: &Program, card: usize, place: Place) {
        let (width, word, bit) = (self.regs.width, card / 64, 1 << (card % 64));
        self.regs.dirty |= dirty::zone(program.instances[place.instance as usize].zone);
        self.sets[place.instance as usize * width + word] ^= bit;
        if place.spot != Place::WHOLE {
            self.sets[program.set_of(place) * width + word] ^= bit;
        }
    }

    /// Leaves a card out of its place's count, or counts it again. It stays linked.
    pub fn toggle_counted(&mut self, program: &Program, card: usize) {
        let place = self.cards[card].place;
        let was_counted = self.in_set(place.instance.into(), card);
        let len = &mut self.piles[place.instance as usize].len;
        *len = if was_counted { *len - 1 } else { *len + 1 };
        self.toggle(program, card, place);
    }

    /// The memory that it fills, without spare capacity.
    pub fn bytes(&self) -> usize {
        let values = [&self.vars, &self.card_vars, &self.locals, &self.heap].map(|values| size_of_val(&values[..]));
        let cards = size_of_val(&self.cards[..]) + size_of_val(&self.piles[..]) + size_of_val(&self.sets[..]);
        let calls = size_of_val(&self.frames[..]) + size_of_val(&self.queue[..]) + size_of_val(&self.stack[..]);
        let rest = size_of_val(&self.attachments[..]) + size_of_val(&self.sealed[..]);
        size_of::<Core>() + values.iter().sum::<usize>() + cards + calls + rest
    }

    /// Puts the cards of a whole zone in a new order.
    pub fn reorder(&mut self, instance: u16, order: &[u16]) {
        for (position, &card) in order.iter().enumerate() {
            // Age must not give away the old order.
            let stamp = self.tick();
            let card = &mut self.cards[card as usize];
            card.above = position.checked_sub(1).map_or(NO_CARD, |above| order[above]);
            (card.below, card.stamp) = (order.get(position + 1).copied().unwrap_or(NO_CARD), stamp);
        }
        let pile = &mut self.piles[instance as usize];
        (pile.top, pile.bottom) = (order.first().copied().unwrap_or(NO_CARD), order.last().copied().unwrap_or(NO_CARD));
    }

    #[inline]
    pub fn vars_of(&self, program: &Program, card: usize) -> &[Value] {
        let count = program.initial_card_vars.len();
        &self.card_vars[card * count..][..count]
    }

    /// The first card from this one on whose variable at an offset is neither none nor an empty list.
    #[inline]
    pub fn next_referring(&self, program: &Program, offset: usize, mut card: usize) -> Option<usize> {
        let is_blank = |held: Value| held == value::NONE || held == value::EMPTY_LIST;
        if self.regs.written_card_vars >> (offset % 64) & 1 == 0 && is_blank(program.initial_card_vars[offset]) {
            return None;
        }
        while is_blank(*self.card_vars.get(card * program.initial_card_vars.len() + offset)?) {
            card += 1;
        }
        Some(card)
    }

    pub fn referring(&self, program: &Program, offset: usize) -> impl Iterator<Item = usize> {
        let first = self.next_referring(program, offset, 0);
        std::iter::successors(first, move |card| self.next_referring(program, offset, card + 1))
    }

    #[inline]
    pub fn tick(&mut self) -> u32 {
        self.regs.clock = self.regs.clock.wrapping_add(1);
        self.regs.clock
    }

    #[inline]
    pub fn members(&self, list: Value) -> &[Value] {
        &self.heap[value::members(list)]
    }

    /// The order of two values. Lists are in that of a dictionary.
    pub fn compare(&self, a: Value, b: Value) -> std::cmp::Ordering {
        if !(Tag::List.is(a) && Tag::List.is(b)) {
            return a.cmp(&b);
        }
        let (a, b) = (self.members(a), self.members(b));
        let first_difference = a.iter().zip(b).map(|(&a, &b)| self.compare(a, b)).find(|order| order.is_ne());
        first_difference.unwrap_or(a.len().cmp(&b.len()))
    }

    /// A bit for each seat that sees a zone now, and one more for spectators. Nobody sees a card that has left the game.
    #[inline]
    pub fn viewers(&self, program: &Program, instance: usize) -> u32 {
        program
            .instances
            .get(instance)
            .map_or(0, |it| it.sight.map_or(it.viewers, |variable| self.vars[variable] as u32))
    }

    #[inline]
    pub fn sees(&self, program: &Program, seat: usize, instance: usize) -> bool {
        self.viewers(program, instance) >> seat & 1 != 0
    }
    /// The value if it is a card, or the cards in it if it is a list.
    #[inline]
    pub fn cards_of<'v>(&'v self, value: &'v Value) -> impl Iterator<Item = Value> + 'v {
        let values = if Tag::List.is(*value) { self.members(*value) } else { std::slice::from_ref(value) };
        values.iter().copied().filter(|&card| Tag::Card.is(card))
    }

    /// The list of all that has been pushed on the heap since `start`.
    #[inline]
    pub fn list_from(&self, start: usize) -> Value {
        value::list(start, self.heap.len() - start)
    }

    pub fn new_list(&mut self, members: impl IntoIterator<Item = Value>) -> Value {
        let start = self.heap.len();
        self.heap.extend(members);
        self.list_from(start)
    }

    /// A list of the values in some slots.
    pub fn capture(&mut self, slots: std::ops::Range<usize>) -> Value {
        let start = self.heap.len();
        self.heap.extend_from_slice(&self.locals[slots]);
        self.list_from(start)
    }

    /// Visits every value that the state holds outside the heap, with the heap.
    pub fn visit_roots(&mut self, mut visit: impl FnMut(&mut Value, &mut Vec<Value>)) {
        let question = &mut self.regs.question;
        let roots = (self.vars.iter_mut().chain(&mut self.card_vars).chain(&mut self.locals))
            .chain(self.queue.iter_mut().map(|call| &mut call.slots))
            .chain(self.stack.iter_mut().flat_map(|item| [&mut item.call.slots, &mut item.card, &mut item.targets]))
            .chain(self.attachments.iter_mut().flat_map(|attached| [&mut attached.slots, &mut attached.host]))
            .chain(self.sealed.iter_mut().flat_map(|(_, answer)| &mut answer.picks))
            .chain(self.plans.moves.iter_mut().flat_map(|(_, planned)| &mut planned.picks))
            .chain(self.moment.roots())
            .chain([&mut question.source, &mut question.event]);
        roots.for_each(|root| visit(root, &mut self.heap));
    }

    /// Drops the lists that nothing refers to, by copying the others to the end and then sliding them down.
    pub fn collect_garbage(&mut self) {
        fn keep(list: Value, heap: &mut Vec<Value>, old_len: usize) -> Value {
            let start = heap.len();
            heap.extend_from_within(value::members(list));
            let end = heap.len();
            for position in start..end {
                if Tag::List.is(heap[position]) {
                    heap[position] = keep(heap[position], heap, old_len);
                }
            }
            value::list(start - old_len, end - start)
        }
        let old_len = self.heap.len();
        self.visit_roots(|root, heap| {
            if Tag::List.is(*root) {
                *root = keep(*root, heap, old_len);
            }
        });
        self.heap.drain(..old_len);
        // The scan costs as much as there are roots, so it waits for garbage in proportion.
        self.regs.collect_at = 2 * self.heap.len() + (self.card_vars.len() + self.vars.len()) / 2 + 64;
    }
}
