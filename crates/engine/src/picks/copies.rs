//! Cards that no rule can tell apart are one candidate, for which the oldest stands. Which copy is which may be a secret,
//! so nothing here may depend on their numbers.

use crate::core::Core;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::ir::Comparison;
use crate::program::{MAX_CARDS, Storage};
use crate::shortcuts::ZonePool;
use crate::value::{Place, Tag, Value, bits, index, members, retain, retain_bits};
use smallvec::SmallVec;
use std::ops::Range;

/// The cards that differ from their copies because something refers to them, once anybody has asked.
pub(super) type SingledOut = Option<SmallVec<[Value; 32]>>;

/// A key holds a card's kind, age and number, and is negative, which no value is that could stand beside it.
const NUMBER_BITS: u32 = MAX_CARDS.ilog2();
const KIND_SHIFT: u32 = NUMBER_BITS + u32::BITS;

impl Eval<'_> {
    /// Orders by what a player can see, so that nothing depends on which copy is which.
    pub(super) fn sort_copies_together(&mut self, pool: Value) {
        let mut heap = std::mem::take(&mut self.core.heap);
        heap[members(pool)].sort_unstable_by(|&a, &b| {
            if !(Tag::Card.is(a) && Tag::Card.is(b)) {
                return a.cmp(&b);
            }
            let (first, second) = (&self.core.cards[index(a)], &self.core.cards[index(b)]);
            (first.kind, first.place, first.face)
                .cmp(&(second.kind, second.place, second.face))
                .then_with(|| self.core.vars_of(self.program, index(a)).cmp(self.core.vars_of(self.program, index(b))))
                .then(first.stamp.cmp(&second.stamp))
        });
        self.core.heap = heap;
    }

    /// Whether no rule can tell two cards apart.
    #[inline]
    pub fn are_copies(&self, a: Value, b: Value) -> bool {
        self.core.regs.has_copies && self.look_alike(a, b) && !self.any_singled_out(|card| card == a || card == b)
    }

    #[inline]
    pub fn look_alike(&self, a: Value, b: Value) -> bool {
        if !(Tag::Card.is(a) && Tag::Card.is(b)) {
            return false;
        }
        let (first, second) = (&self.core.cards[index(a)], &self.core.cards[index(b)]);
        let vars = |card: Value| self.core.vars_of(self.program, index(card));
        // For so few words, a loop is quicker than the call that `==` makes.
        first.looks() == second.looks() && vars(a).iter().zip(vars(b)).all(|(one, other)| one == other)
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

    #[inline]
    fn singled_out<'s>(&self, known: &'s mut SingledOut) -> &'s [Value] {
        if self.core.attachments.is_empty() && self.core.stack.is_empty() && self.program.card_trackers.is_empty() {
            return &[];
        }
        known.get_or_insert_with(|| {
            let mut cards = SmallVec::new();
            self.any_singled_out(|card| {
                cards.push(card);
                false
            });
            cards
        })
    }

    /// Orders the candidates at the end of the heap by kind and age, and drops all copies but the oldest.
    pub(super) fn merge_copies(&mut self, start: usize, singled_out: &mut SingledOut) -> Fallible<()> {
        if !self.core.regs.has_copies || self.core.heap.len() < start + 2 {
            return Ok(());
        }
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
        self.drop_copies(start, singled_out)
    }

    /// Of the copies at the end of the heap, leaves the oldest, in the place of the first.
    fn drop_copies(&mut self, start: usize, singled_out: &mut SingledOut) -> Fallible<()> {
        let (program, singled_out) = (self.program, self.singled_out(singled_out));
        let Core { heap, cards, card_vars, .. } = &mut *self.core;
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
        self.spend(work)
    }

    /// No fewer than the candidates that `list_zone_pool` would give.
    #[inline]
    pub(super) fn most_candidates(&self, pool: &ZonePool, seat: usize) -> usize {
        let (core, instance) = (&*self.core, pool.instance(seat));
        let count = core.piles[instance].len.into();
        if count == 0 || pool.masks.is_empty() {
            return count;
        }
        let words = (0..core.regs.width).map(|word| pool.word(core, instance, word));
        words.filter(|&word| word != 0).map(|word| word.count_ones() as usize).sum()
    }

    /// Puts a pool's candidates on the heap.
    #[inline]
    pub(super) fn list_zone_pool(
        &mut self,
        pool: &ZonePool,
        seat: usize,
        singled_out: &mut SingledOut,
    ) -> Fallible<Range<usize>> {
        let (instance, start) = (pool.instance(seat), self.core.heap.len());
        let is_seen = self.program.instances[instance].viewers >> seat & 1 != 0;
        if is_seen && !pool.may_hold_copies && !pool.is_piled {
            self.list_spots(pool, seat)?;
            return Ok(start..self.core.heap.len());
        }
        let by_piles = pool.is_piled && self.piles_are_even(singled_out);
        if by_piles {
            self.list_piles(Place { instance: instance as u16, spot: 0 });
        } else {
            self.push_cards(Place::whole(instance))?;
        }
        self.sift(pool, seat, start);
        if by_piles || !self.core.regs.has_copies || self.core.heap.len() < start + 2 {
            return Ok(start..self.core.heap.len());
        }
        if !is_seen {
            self.merge_copies(start, singled_out)?;
        } else if pool.may_hold_copies {
            self.drop_copies(start, singled_out)?;
        }
        Ok(start..self.core.heap.len())
    }

    /// Lists cards that each have a cell or slot to themselves, in the order of those. Only the few that pass are sorted.
    #[inline(always)]
    fn list_spots(&mut self, pool: &ZonePool, seat: usize) -> Fallible<()> {
        let (instance, start) = (pool.instance(seat), self.core.heap.len());
        self.spend(self.core.piles[instance].len.into())?;
        let stride = self.program.initial_card_vars.len();
        for word in 0..self.core.regs.width {
            let mut kept = pool.word(self.core, instance, word);
            if kept == 0 {
                continue;
            }
            let Core { heap, cards, vars, card_vars, .. } = &mut *self.core;
            let (cards, card_vars) = (&cards[word * 64..], &card_vars[word * 64 * stride..]);
            for check in &pool.checks {
                let bound = check.bound.value(vars, seat);
                let holds = check.comparison.against(bound);
                kept = match (check.read, check.comparison) {
                    (Storage::Card(offset), Comparison::Equal) => {
                        retain_bits(kept, |card| card_vars[card * stride + offset] == bound)
                    }
                    (Storage::Card(offset), _) => retain_bits(kept, |card| holds(card_vars[card * stride + offset])),
                    (Storage::Field(column), _) => {
                        let by_face = &self.program.fields[column][..];
                        retain_bits(kept, |card| holds(by_face[usize::from(cards[card].face)]))
                    }
                    _ => kept,
                };
            }
            for card in bits(kept) {
                heap.push(Value::from(cards[card].place.spot) << NUMBER_BITS | (word * 64 + card) as Value);
            }
        }
        let keys = &mut self.core.heap[start..];
        keys.sort_unstable();
        keys.iter_mut().for_each(|key| *key = Tag::Card.of(*key as usize % MAX_CARDS));
        Ok(())
    }

    /// Of the cards at the end of the heap, keeps those that pass a pool's masks and checks.
    #[inline(always)]
    fn sift(&mut self, pool: &ZonePool, seat: usize, start: usize) {
        let Core { heap, cards, sets, vars, card_vars, regs, .. } = &mut *self.core;
        let (mut listed, stride) = (&mut heap[start..], self.program.initial_card_vars.len());
        for mask in &pool.masks {
            let mask = &sets[mask * regs.width..];
            listed = retain(listed, |card| mask[card / 64] >> (card % 64) & 1 != 0);
        }
        for check in &pool.checks {
            let holds = check.comparison.against(check.bound.value(vars, seat));
            listed = match check.read {
                Storage::Card(offset) => retain(listed, |card| holds(card_vars[card * stride + offset])),
                Storage::Field(column) => {
                    let by_face = &self.program.fields[column][..];
                    retain(listed, |card| holds(by_face[cards[card].face as usize]))
                }
                _ => listed,
            };
        }
        let end = start + listed.len();
        heap.truncate(end);
    }

    /// Whether every pile holds only copies of one card.
    fn piles_are_even(&self, singled_out: &mut SingledOut) -> bool {
        let is_piled = |&card: &Value| self.core.cards[index(card)].place.spot != Place::WHOLE;
        !(self.core.regs.has_uneven_piles
            || self.core.regs.has_changed_faces
            || self.singled_out(singled_out).iter().any(is_piled))
    }

    /// Any one card of each pile will do until it is picked: see `oldest_in_pile`.
    fn list_piles(&mut self, first_pile: Place) {
        let Some(flags) = self.pile_flag(first_pile) else { return };
        let Core { sets, vars, heap, regs, .. } = &mut *self.core;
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
    }

    /// The card that stands for a candidate which `list_piles` may have given.
    pub(super) fn oldest_in_pile(&self, card: Value, singled_out: &mut SingledOut) -> Value {
        if !self.piles_are_even(singled_out) {
            return card;
        }
        let pile = self.core.set(self.program.set_of(self.core.cards[index(card)].place));
        let mut oldest = (u32::MAX, index(card));
        for (word, &cards) in pile.iter().enumerate() {
            for card in bits(cards).map(|bit| word * 64 + bit) {
                oldest = oldest.min((self.core.cards[card].stamp, card));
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
        self.core.regs.has_uneven_piles |= differs;
    }
}
