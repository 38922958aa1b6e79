//! Chance among cards and values. A record names a card by its id, and where copies differ by a number too: `wall#2`.

use super::Machine;
use crate::chance::mismatch;
use crate::failure::{Fallible, failure};
use cardwright_codegen::state::NO_CARD;
use cardwright_ir::Scalar;
use cardwright_ir::program::{Order, dirty};
use cardwright_ir::value::{self, Place, Tag, Value, index};
use smallvec::{SmallVec, smallvec};

/// A zone of up to this many cards is shuffled with no allocation.
const MOST_INLINE: usize = 256;

/// In place of a position: the copies of this kind can be told apart.
const NO_TWINS: u16 = NO_CARD - 1;

type Pile = SmallVec<[u16; MOST_INLINE]>;

/// For each card, its kind above its position, in order. So the copies of a card are neighbours.
fn by_kind(cards: &[u16], kind: impl Fn(u16) -> u16) -> SmallVec<[u32; MOST_INLINE]> {
    let mut keys: SmallVec<_> =
        (0..).zip(cards).map(|(position, &card)| u32::from(kind(card)) << 16 | position).collect();
    keys.sort_unstable();
    keys
}

fn position(key: u32) -> usize {
    usize::from(key as u16)
}

impl Machine<'_> {
    fn kind_of(&self, card: u16) -> u16 {
        self.core.cards[usize::from(card)].kind
    }

    fn id_of(&self, card: u16) -> &str {
        &self.program.symbols[usize::from(self.kind_of(card))]
    }

    /// `source` is where its cards have just come from, for the log.
    pub(super) fn shuffle(&mut self, place: Place, source: Option<Place>) -> Fallible<()> {
        let program = self.program;
        if let Order::Sorted(_) = program.zone_at(place).order {
            let message =
                format!("`{}` keeps its cards in a fixed order, so it cannot be shuffled", program.zone_at(place).id);
            return Err(failure("unordered-zone", message, "give it \"ordering\": \"stack\""));
        }
        self.outside.unshuffled.retain(|instance| *instance != place.instance);
        let before: Pile = self.core.cards_in(place).map(|card| card as u16).collect();
        let mut order = before.clone();
        match self.outside.world.chance.shuffle(&mut order)? {
            Some(names) => order = self.in_named_order(&before, &names)?,
            None if self.core.regs.has_copies.get() => self.keep_twins_in_order(&before, &mut order),
            None => {}
        }
        if self.outside.world.chance.is_recording() {
            let names = self.names_in_order(&before, &order);
            self.outside.world.chance.record_shuffle(names)?;
        }
        let core = &mut *self.eval.core;
        let others = core.cards_in(Place::whole(place.instance.into())).filter(|&card| core.cards[card].place != place);
        order.extend(others.take_while(|_| place.spot != Place::WHOLE).map(|card| card as u16));
        core.reorder(place.instance, &order);
        core.regs.dirty |= dirty::zone(program.instances[place.instance as usize].zone);
        if let Some(knowledge) = &mut self.outside.knowledge {
            knowledge.shuffled(program, core, place);
        }
        self.log_shuffle(place, source);
        self.check_log_size()?;
        self.spend(order.len())
    }

    /// Puts the copies of a card back in their old order if no rule could tell them apart, so that ids alone record them.
    fn keep_twins_in_order(&mut self, before: &[u16], order: &mut [u16]) {
        let mut named: SmallVec<[u64; 8]> = smallvec![0; self.core.regs.width];
        let mut name = |card: Value| {
            named[index(card) / 64] |= 1 << (index(card) % 64);
            false
        };
        self.any_singled_out(&mut name);
        let queued = self.core.queue.iter().map(|call| &call.slots);
        let core = &*self.core;
        core.locals.iter().chain(queued).for_each(|held| _ = core.cards_of(held).any(&mut name));
        let (program, (core, host)) = (self.program, self.core.parts());
        // By kind: the position of the first copy that has yet to be put back. It is `NO_CARD` between shuffles.
        let firsts = &mut host.memos.first_copies;
        firsts.resize(firsts.len().max(program.kinds.len()), NO_CARD);
        let kind_of = |card: u16| usize::from(core.cards[usize::from(card)].kind);
        let mut next_copies: Pile = smallvec![NO_CARD; before.len()];
        for (position, &card) in before.iter().enumerate().rev() {
            let (first, number) = (&mut firsts[kind_of(card)], usize::from(card));
            let is_like = |&next: &u16| core.look_alike(program, number, next.into());
            let is_twin = named[number / 64] >> (number % 64) & 1 == 0
                && (*first == NO_CARD || before.get(usize::from(*first)).is_some_and(is_like));
            next_copies[position] = std::mem::replace(first, if is_twin { position as u16 } else { NO_TWINS });
        }
        for card in order {
            let first = &mut firsts[kind_of(*card)];
            *first = match before.get(usize::from(*first)) {
                Some(&twin) => {
                    *card = twin;
                    next_copies[usize::from(*first)]
                }
                None => NO_CARD,
            };
        }
    }

    /// Copies are numbered from the top as they lay before, unless they are still in that order.
    fn names_in_order(&self, before: &[u16], order: &[u16]) -> Vec<String> {
        let mut names: Vec<String> = order.iter().map(|&card| self.id_of(card).to_owned()).collect();
        let (old, new) = (by_kind(before, |card| self.kind_of(card)), by_kind(order, |card| self.kind_of(card)));
        let same_kind = |a: &u32, b: &u32| a >> 16 == b >> 16;
        for (old, new) in old.chunk_by(same_kind).zip(new.chunk_by(same_kind)) {
            let copies = || old.iter().map(|&key| before[position(key)]);
            if !copies().eq(new.iter().map(|&key| order[position(key)])) {
                for &key in new {
                    let number = 1 + copies().take_while(|&copy| copy != order[position(key)]).count();
                    names[position(key)] += &format!("#{number}");
                }
            }
        }
        names
    }

    /// An id with no number stands for the first copy that is not otherwise named.
    fn in_named_order(&self, before: &[u16], names: &[String]) -> Fallible<Pile> {
        let copies = |id: &str| Pile::from_iter(before.iter().copied().filter(|&card| self.id_of(card) == id));
        let numbered = |name: &String| {
            let (id, number) = name.rsplit_once('#').filter(|_| copies(name).is_empty())?;
            copies(id).get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
        };
        let mut left = Pile::from_slice(before);
        let mut take = |name: &String, is_meant: &dyn Fn(u16) -> bool| {
            let found = left.iter().position(|&card| is_meant(card));
            found
                .map(|found| left.remove(found))
                .ok_or_else(|| mismatch(format!("has a `{name}` too many for this shuffle")))
        };
        let claim = |name| numbered(name).map(|copy| take(name, &|card| card == copy)).transpose();
        let claimed: Vec<Option<u16>> = names.iter().map(claim).collect::<Fallible<_>>()?;
        let rest = |(name, claimed): (&String, Option<u16>)| {
            claimed.map_or_else(|| take(name, &|card| self.id_of(card) == name), Ok)
        };
        names.iter().zip(claimed).map(rest).collect()
    }

    /// A list of up to `count` of the candidates.
    pub(super) fn draw_by_chance(&mut self, pool: Value, count: usize) -> Fallible<Value> {
        if let Some(knowledge) =
            self.outside.knowledge.as_mut().filter(|_| self.eval.core.cards_of(&pool).next().is_some())
        {
            knowledge.chosen_afresh([], 0);
        }
        let mut left: SmallVec<[Value; 32]> = self.core.members(pool).into();
        let start = self.core.heap.len();
        for _ in 0..count.min(left.len()) {
            self.spend(left.len())?;
            let eval = &self.eval;
            let kind = |value: Value| Tag::Card.is(value).then(|| eval.core.cards[index(value)].kind);
            let name = |n: usize| match left[n] {
                number if number.abs() <= value::MAX_INTEGER => Scalar::Integer(number),
                card if Tag::Card.is(card)
                    && let earlier @ 1.. = left[..n].iter().filter(|&&other| kind(other) == kind(card)).count() =>
                {
                    Scalar::Text(format!("{}#{}", eval.plain_name(card), earlier + 1))
                }
                other => Scalar::Text(eval.plain_name(other)),
            };
            let drawn = self.outside.world.chance.draw(left.len(), name)?;
            self.core.heap.push(left.remove(drawn));
        }
        Ok(self.core.list_from(start))
    }
}
