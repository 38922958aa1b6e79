//! Cards that no rule can tell apart are one candidate, for which the oldest stands. Which copy is which may be a secret,
//! so nothing here may depend on their numbers.

use crate::eval::{Eval, spend};
use crate::failure::Fallible;
use cardwright_codegen::state::{Flag, StateData};
use cardwright_ir::program::{MAX_CARDS, Storage};
use cardwright_ir::value::{Place, Tag, Value, bits, index, members};

/// A key holds a card's kind, age and number, and is negative, which no value is that could stand beside it.
const NUMBER_BITS: u32 = MAX_CARDS.ilog2();
const KIND_SHIFT: u32 = NUMBER_BITS + u32::BITS;

impl Eval<'_> {
    /// Orders by what a player can see, so that nothing depends on which copy is which.
    pub fn sort_copies_together(&mut self, pool: Value) -> Value {
        let (stride, StateData { heap, cards, card_vars, .. }) =
            (self.program.initial_card_vars.len(), &mut *self.core);
        let vars = |card: Value| &card_vars[index(card) * stride..][..stride];
        heap[members(pool)].sort_unstable_by(|&a, &b| {
            if !(Tag::Card.is(a) && Tag::Card.is(b)) {
                return a.cmp(&b);
            }
            let (first, second) = (&cards[index(a)], &cards[index(b)]);
            (first.kind, first.place, first.face)
                .cmp(&(second.kind, second.place, second.face))
                .then_with(|| vars(a).cmp(vars(b)))
                .then(first.stamp.cmp(&second.stamp))
        });
        pool
    }

    /// Whether no rule can tell two cards apart.
    #[inline]
    pub fn are_copies(&self, a: Value, b: Value) -> bool {
        self.core.regs.has_copies.get() && self.look_alike(a, b) && !self.any_singled_out(|card| card == a || card == b)
    }

    #[inline]
    pub fn look_alike(&self, a: Value, b: Value) -> bool {
        Tag::Card.is(a) && Tag::Card.is(b) && self.core.look_alike(self.program, index(a), index(b))
    }

    /// Visits the cards that an attached rule, the stack or a tracker refers to, until one is found.
    pub fn any_singled_out(&self, mut is_found: impl FnMut(Value) -> bool) -> bool {
        let (program, core) = (self.program, &*self.core);
        let mut refers = |value: &Value| core.cards_of(value).any(&mut is_found);
        core.attachments.iter().any(|attached| core.members(attached.slots).iter().any(&mut refers))
            || core.stack.iter().any(|item| refers(&item.card) || refers(&item.targets))
            || program.card_trackers.iter().any(|&tracker| match program.properties[tracker].storage {
                Storage::Card(offset) => {
                    core.referring(program, offset).any(|card| refers(&core.vars_of(program, card)[offset]))
                }
                storage => {
                    program.holders(storage).any(|holder| self.stored(storage, holder).is_ok_and(|held| refers(&held)))
                }
            })
    }

    /// Finds those cards, once for each move that is drawn.
    #[inline]
    fn find_singled_out(&mut self) {
        let (state, host) = self.core.parts();
        if std::mem::replace(&mut state.scratch.knows_singled_out, Flag::YES).get() {
            return;
        }
        host.memos.singled_out.clear();
        if !(state.attachments.is_empty() && state.stack.is_empty() && self.program.card_trackers.is_empty()) {
            let mut cards = std::mem::take(&mut host.memos.singled_out);
            self.any_singled_out(|card| {
                cards.push(card);
                false
            });
            self.core.host_mut().memos.singled_out = cards;
        }
    }

    /// Orders the candidates at the end of the heap by kind and age, and drops all copies but the oldest.
    pub fn merge_copies(&mut self, start: usize) -> Fallible<Value> {
        let core = &mut *self.core;
        for value in core.heap[start..].iter_mut().filter(|value| Tag::Card.is(**value)) {
            let card = &core.cards[index(*value)];
            let looks = Value::from(card.kind) << KIND_SHIFT | Value::from(card.stamp) << NUMBER_BITS;
            *value = Value::MIN | looks | index(*value) as Value;
        }
        core.heap[start..].sort_unstable();
        for key in core.heap[start..].iter_mut().filter(|key| **key < 0) {
            *key = Tag::Card.of(index(*key) % MAX_CARDS);
        }
        self.drop_copies(start)
    }

    /// Of the copies at the end of the heap, leaves the oldest, in the place of the first.
    pub fn drop_copies(&mut self, start: usize) -> Fallible<Value> {
        self.find_singled_out();
        let (program, (state, host)) = (self.program, self.core.parts());
        let (StateData { heap, cards, card_vars, .. }, singled_out) = (&mut *state, &host.memos.singled_out);
        let (cards, card_vars) = (&cards[..], &card_vars[..]);
        let (listed, stride) = (&mut heap[start..], program.initial_card_vars.len());
        let vars = |card: Value| &card_vars[index(card) * stride..][..stride];
        // A bit for each kind that has been met, which kinds may share.
        let (mut end, mut met, mut work) = (0, [0u64; 8], 0);
        for position in 0..listed.len() {
            let value = listed[position];
            if Tag::Card.is(value) {
                let card = &cards[index(value)];
                let is_copy = |&other: &Value| {
                    cards[index(other)].looks() == card.looks()
                        && vars(value).iter().zip(vars(other)).all(|(one, other)| one == other)
                        && (singled_out.is_empty() || !singled_out.contains(&other) && !singled_out.contains(&value))
                };
                let met = &mut met[usize::from(card.kind) / 64 % 8];
                if *met >> (card.kind % 64) & 1 != 0 {
                    if let Some(copy) = listed[..end].iter().rposition(is_copy) {
                        if card.stamp < cards[index(listed[copy])].stamp {
                            listed[copy] = value;
                        }
                        continue;
                    }
                    work += end / 16;
                }
                *met |= 1 << (card.kind % 64);
            }
            listed[end] = value;
            end += 1;
        }
        heap.truncate(start + end);
        spend(state, work).map(|()| 0)
    }

    /// Whether every pile holds only copies of one card.
    pub fn piles_are_even(&mut self) -> bool {
        self.find_singled_out();
        let (core, host) = self.core.parts();
        let is_piled = |&card: &Value| core.cards[index(card)].place.spot != Place::WHOLE;
        !(core.regs.has_uneven_piles.get()
            || core.regs.has_changed_faces.get()
            || host.memos.singled_out.iter().any(is_piled))
    }

    /// Any one card of each pile will do until it is picked: see `oldest_in_pile`.
    pub fn list_piles(&mut self, instance: usize) -> Value {
        let (first_pile, start) = (Place { instance: instance as u16, spot: 0 }, self.core.heap.len());
        let Some(flags) = self.pile_flag(first_pile) else { return self.core.list_from(start) };
        let StateData { sets, vars, heap, regs, .. } = &mut *self.core;
        let piles = &sets[self.program.set_of(first_pile) * regs.width..];
        // Piles are mostly made in the order of their kinds, so each is looked for where the last was found.
        let mut word = 0;
        for (kind, _) in vars[flags..][..self.program.kinds.len()].iter().enumerate().filter(|(_, used)| **used != 0) {
            let pile = &piles[kind * regs.width..][..regs.width];
            if pile[word] == 0 {
                let Some(found) = pile.iter().position(|&cards| cards != 0) else { continue };
                word = found;
            }
            heap.push(Tag::Card.of(word * 64 + pile[word].trailing_zeros() as usize));
        }
        self.core.list_from(start)
    }

    /// The card that stands for a candidate which `list_piles` may have given.
    pub fn oldest_in_pile(&mut self, card: Value) -> Value {
        if !self.piles_are_even() {
            return card;
        }
        let core = &*self.core;
        let pile = core.set(self.program.set_of(core.cards[index(card)].place));
        let mut oldest = (u32::MAX, index(card));
        for (word, &cards) in pile.iter().enumerate() {
            for card in bits(cards).map(|bit| word * 64 + bit) {
                oldest = oldest.min((core.cards[card].stamp, card));
            }
        }
        Tag::Card.of(oldest.1)
    }

    /// Notes whether a card that has just entered a pile differs from those that were there.
    pub fn compare_with_pile(&mut self, card: usize) {
        let pile = self.core.set(self.program.set_of(self.core.cards[card].place));
        let mut cards = pile.iter().enumerate().flat_map(|(word, &cards)| bits(cards).map(move |bit| word * 64 + bit));
        let differs = cards
            .find(|&other| other != card)
            .is_some_and(|other| !self.look_alike(Tag::Card.of(card), Tag::Card.of(other)));
        self.core.regs.has_uneven_piles.raise_if(differs);
    }
}
