//! Closures that treat cards as bit sets, wherever their order does not matter.

use super::chains::{Chain, fixed_sets};
use super::filters::Field;
use super::stored::reading_storage;
use super::{Closure, Lowering, located};
use crate::eval::{Eval, arithmetic};
use crate::failure::Fallible;
use crate::ir::{Arithmetic, Comparison, Expr, Extreme, Op, Temp, Type};
use crate::value::{EMPTY_LIST, NONE, Place, Tag, Value, bits, index, members, retain, retain_bits};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Set<const W: usize>(pub [u64; W]);

impl<const W: usize> Set<W> {
    pub const EMPTY: Self = Set([0; W]);

    #[inline]
    pub fn load(eval: &Eval<'_>, set: usize) -> Self {
        let words = &eval.core.sets[set * W..][..W];
        Set(std::array::from_fn(|word| words[word]))
    }

    #[inline(always)]
    pub fn load_union(eval: &Eval<'_>, sets: &std::ops::Range<usize>) -> Self {
        let (sets, _) = eval.core.sets[sets.start * W..sets.end * W].as_chunks::<W>();
        sets.iter().fold(Set::EMPTY, |all, &set| all.union(Set(set)))
    }

    #[inline(always)]
    pub fn retain(mut self, keeps: impl Fn(usize) -> bool) -> Self {
        for (word, cards) in self.0.iter_mut().enumerate() {
            *cards = retain_bits(*cards, |bit| keeps(word * 64 + bit));
        }
        self
    }

    #[inline]
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Set(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.iter().filter(|&&word| W == 1 || word != 0).map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub fn contains(self, card: Value) -> bool {
        Tag::Card.is(card) && self.has(index(card))
    }

    #[inline]
    fn has(&self, card: usize) -> bool {
        self.0[card / 64 % W] >> (card % 64) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, card: usize) {
        self.0[card / 64] |= 1 << (card % 64);
    }

    #[inline]
    pub fn try_each(self, mut visit: impl FnMut(usize) -> Fallible<()>) -> Fallible<()> {
        for word in 0..W {
            for bit in bits(self.0[word]) {
                visit(word * 64 + bit)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn to_list(self, eval: &mut Eval<'_>) -> Fallible<Value> {
        let start = eval.core.heap.len();
        for (word, mut rest) in self.0.into_iter().enumerate().filter(|&(_, cards)| cards != 0) {
            // With a known length, `extend` tests for room only once.
            eval.core.heap.extend((0..rest.count_ones()).map(|_| {
                let card = word * 64 + rest.trailing_zeros() as usize;
                rest &= rest.wrapping_sub(1);
                Tag::Card.of(card)
            }));
        }
        Ok(eval.core.list_from(start))
    }
}

pub(super) type SetClosure<const W: usize> = Box<dyn Fn(&mut Eval<'_>) -> Fallible<Set<W>> + Send + Sync>;
/// Keeps the cards of a set that pass a test. It is never given an empty set.
pub(super) type Sieve<const W: usize> = Box<dyn Fn(&mut Eval<'_>, Set<W>) -> Fallible<Set<W>> + Send + Sync>;

/// Whether it is cards, none of them twice, and cheaper as a set than as a list.
fn is_set(expr: &Expr) -> bool {
    match expr.op {
        Op::Cards | Op::Every => true,
        Op::Filter(_) | Op::Prefer(_) | Op::Without | Op::Reversed => is_set(&expr.args[0]),
        Op::Distinct | Op::AnyOrder => expr.ty.is_cards(),
        Op::Let(_) => is_set(&expr.args[1]),
        Op::If => is_set(&expr.args[1]) && is_set(&expr.args[2]),
        _ => false,
    }
}

/// The closure for an expression that consumes a set, if this is one.
pub(super) fn lower<const W: usize>(lowering: Lowering<'_>, expr: &Expr) -> Option<Closure> {
    if let Some(closure) = super::places::occupancy::<W>(lowering, expr) {
        return Some(closure);
    }
    let cards = expr
        .args
        .first()
        .filter(|cards| is_set(cards) || matches!(expr.op, Op::AnyOrder | Op::Bits) && cards.ty.is_cards())?;
    let source = || Chain::<W>::new(lowering, cards);
    Some(match expr.op {
        Op::Len if cards.op == Op::Cards => {
            lowering.unary(cards, |eval, zone| Ok(eval.core.count(eval.program, eval.place(zone)?) as Value))
        }
        Op::IsEmpty if cards.op == Op::Cards => {
            let place = lowering.place(&cards.args[0]);
            located(expr, move |eval| place.set(eval).map(|set| Set::<W>::load(eval, set).is_empty().into()))
        }
        Op::Len => consume(expr, source(), |_, cards| Ok(cards.len() as Value)),
        Op::IsEmpty => consume(expr, source(), |_, cards| Ok(cards.is_empty().into())),
        Op::Bits => {
            let cards = source();
            located(expr, move |eval| Ok(cards.get_inline(eval)?.0[0] as Value))
        }
        Op::AnyOrder => consume(expr, source(), |eval, cards| cards.to_list(eval)),
        Op::Contains => {
            let card = lowering.arg(&expr.args[1]);
            let cards = source();
            located(expr, move |eval| {
                let card = card.get(eval)?;
                Ok(cards.contains(eval, card)?.into())
            })
        }
        Op::Any(temp) => {
            consume(expr, source().filtered(lowering, temp, &expr.args[1]), |_, cards| Ok((!cards.is_empty()).into()))
        }
        Op::Sum(temp) if let Some(amounts) = lowering.by_kind(&expr.args[1], temp) => {
            consume(expr, source(), move |eval, cards| {
                let mut total = 0;
                cards.try_each(|card| {
                    total = arithmetic(Arithmetic::Add, total, amounts[eval.core.cards[card].face as usize])?;
                    Ok(())
                })?;
                Ok(total)
            })
        }
        Op::Sum(temp) => {
            let amount = lowering.arg(&expr.args[1]);
            consume(expr, source(), move |eval, cards| {
                eval.spend(cards.len())?;
                let mut total = 0;
                cards.try_each(|card| {
                    total = arithmetic(Arithmetic::Add, total, amount.of(eval, temp, Tag::Card.of(card))?)?;
                    Ok(())
                })?;
                Ok(total)
            })
        }
        // Order matters only if there is a tie.
        // Its parts are lowered twice, so they must hold no other search.
        Op::Least(temp, Extreme::Member) | Op::Greatest(temp, Extreme::Member)
            if !expr.args[1].ty.is_list()
                && !expr
                    .args
                    .iter()
                    .any(|arg| arg.any(&|part| matches!(part.op, Op::Least(..) | Op::Greatest(..)))) =>
        {
            let sign = if let Op::Least(..) = expr.op { 1 } else { -1 };
            let (value, printed, in_order) =
                (lowering.arg(&expr.args[1]), lowering.by_kind(&expr.args[1], temp), lowering.list(expr));
            let tabled = match expr.args[1].op {
                Op::Position(domain) => Field::of_card(lowering, &expr.args[1].args[0], temp).zip(Some(domain)),
                _ => None,
            };
            consume(expr, source(), move |eval, cards| {
                let tabled = tabled
                    .filter(|_| printed.is_none())
                    .and_then(|(field, domain)| Some((field.by_face(eval)?, &eval.program.domains[domain])));
                eval.spend(cards.len())?;
                let (mut best, mut least, mut is_tied) = (NONE, Value::MAX, false);
                cards.try_each(|card| {
                    let key = sign
                        * match (&printed, tabled) {
                            (Some(by_kind), _) => by_kind[eval.core.cards[card].face as usize],
                            (_, Some((by_face, domain))) => domain
                                .position(by_face[eval.core.cards[card].face as usize])
                                .map_or(-1, |position| position as Value),
                            _ => value.of(eval, temp, Tag::Card.of(card))?,
                        };
                    is_tied = key == least || is_tied && key > least;
                    best = if key < least { Tag::Card.of(card) } else { best };
                    least = least.min(key);
                    Ok(())
                })?;
                if is_tied { in_order(eval) } else { Ok(best) }
            })
        }
        // Most filters leave one card or none, and then the order need not be looked at.
        Op::Filter(_) => {
            let mut whole = cards;
            while let Op::Filter(_) | Op::Prefer(_) = whole.op {
                whole = &whole.args[0];
            }
            if !matches!(whole.op, Op::Cards | Op::Every) {
                return None;
            }
            let (in_order, spread_over) =
                (lowering.arg(whole), fixed_sets(lowering, whole).map_or(0, |sets| sets.len()));
            consume(expr, Chain::<W>::new(lowering, expr), move |eval, kept| match kept.len() {
                0 => Ok(EMPTY_LIST),
                1 => kept.to_list(eval),
                // Zones are listed in order, so cards that are each alone in theirs need no look at the rest.
                few if few <= spread_over
                    && let Some(list) = in_order_of_zones(eval, kept)? =>
                {
                    Ok(list)
                }
                _ => {
                    // That list is new, and the last on the heap.
                    let start = members(in_order.get(eval)?).start;
                    let end = start + retain(&mut eval.core.heap[start..], |card| kept.has(card)).len();
                    eval.core.heap.truncate(end);
                    Ok(eval.core.list_from(start))
                }
            })
        }
        _ => return None,
    })
}

/// None if two of the cards are in one zone.
fn in_order_of_zones<const W: usize>(eval: &mut Eval<'_>, cards: Set<W>) -> Fallible<Option<Value>> {
    let list = cards.to_list(eval)?;
    let (listed, all) = (&mut eval.core.heap[members(list)], &eval.core.cards);
    let zone_of = |card: &Value| all[index(*card)].place.instance;
    listed.sort_unstable_by_key(zone_of);
    if listed.windows(2).all(|pair| zone_of(&pair[0]) != zone_of(&pair[1])) {
        return Ok(Some(list));
    }
    eval.core.heap.truncate(members(list).start);
    Ok(None)
}

fn consume<const W: usize>(
    expr: &Expr,
    cards: Chain<W>,
    run: impl Fn(&mut Eval<'_>, Set<W>) -> Fallible<Value> + Send + Sync + 'static,
) -> Closure {
    located(expr, move |eval| {
        let cards = cards.get(eval)?;
        run(eval, cards)
    })
}

#[inline]
fn sift<const W: usize>(sieve: &Sieve<W>, eval: &mut Eval<'_>, cards: Set<W>) -> Fallible<Set<W>> {
    if cards.is_empty() { Ok(cards) } else { sieve(eval, cards) }
}

/// A set that is more than a chain's source and filters.
pub(super) fn set<const W: usize>(lowering: Lowering<'_>, expr: &Expr) -> SetClosure<W> {
    let part = |position: usize| Chain::<W>::new(lowering, &expr.args[position]);
    match expr.op {
        Op::Cards => {
            let place = lowering.place(&expr.args[0]);
            Box::new(move |eval| place.set(eval).map(|set| Set::load(eval, set)))
        }
        Op::Every => {
            let zone = lowering.arg(&expr.args[0]);
            Box::new(move |eval| {
                let zone = zone.get(eval)?;
                let place = eval.place(zone)?;
                let places =
                    eval.program.zone_at(place).instances.clone().map(|n| Place { instance: n as u16, ..place });
                Ok(places.fold(Set::EMPTY, |all, place| all.union(Set::load(eval, eval.program.set_of(place)))))
            })
        }
        Op::Concat => {
            let (a, b) = (part(0), part(1));
            Box::new(move |eval| Ok(a.get(eval)?.union(b.get(eval)?)))
        }
        Op::Without => {
            let (a, b) = (part(0), part(1));
            Box::new(move |eval| Ok(a.get(eval)?.without(b.get(eval)?)))
        }

        Op::If => {
            let (condition, then, otherwise) = (lowering.arg(&expr.args[0]), part(1), part(2));
            Box::new(move |eval| if condition.get(eval)? != 0 { then.get(eval) } else { otherwise.get(eval) })
        }
        Op::Let(temp) => {
            let (value, body) = (lowering.arg(&expr.args[0]), part(1));
            Box::new(move |eval| {
                eval.scratch(|eval| {
                    let value = value.get(eval)?;
                    eval.with_temp(temp, value, |eval| body.get(eval))
                })
            })
        }
        _ => {
            let list = lowering.arg(expr);
            Box::new(move |eval| {
                eval.scratch(|eval| {
                    let (list, mut cards) = (list.get(eval)?, Set::EMPTY);
                    let listed = eval.core.members(list).iter().filter(|&&member| Tag::Card.is(member));
                    listed.for_each(|&card| cards.insert(index(card)));
                    Ok(cards)
                })
            })
        }
    }
}

/// Splits a test so that masks do what they can, and what does not depend on the card is worked out once.
pub(super) fn sieve<const W: usize>(lowering: Lowering<'_>, temp: Temp, test: &Expr) -> Sieve<W> {
    let part = |position: usize| sieve::<W>(lowering, temp, &test.args[position]);
    let is_card = |position: usize| test.args[position].op == Op::Temp(temp);
    let is_fixed = |position: usize| !test.args[position].reads_temp(temp);
    if !test.reads_temp(temp) {
        let holds = lowering.arg(test);
        return Box::new(move |eval, cards| Ok(if holds.get(eval)? != 0 { cards } else { Set::EMPTY }));
    }
    match test.op {
        Op::InMask(mask) if is_card(0) => {
            let set = lowering.program.zone_sets + mask;
            Box::new(move |eval, cards| Ok(cards.intersection(Set::load(eval, set))))
        }
        Op::InMaskOf(first, domain) if is_card(0) && is_fixed(1) => {
            let symbol = lowering.arg(&test.args[1]);
            Box::new(move |eval, cards| {
                let symbol = symbol.get(eval)?;
                let set = eval.program.mask_of(first, domain, symbol);
                Ok(set.map_or(Set::EMPTY, |set| cards.intersection(Set::load(eval, set))))
            })
        }
        Op::Contains if is_card(1) && is_fixed(0) && test.args[0].ty == Type::Card.list() => {
            let others = Chain::<W>::new(lowering, &test.args[0]);
            Box::new(move |eval, cards| Ok(cards.intersection(others.get(eval)?)))
        }
        _ if let Some(sieve) = reading_storage(lowering, temp, test) => sieve,
        Op::Compare(Comparison::Unequal) if test.args.iter().all(|part| part.ty == Type::Bool) => {
            let (a, b) = (part(0), part(1));
            Box::new(move |eval, cards| Ok(a(eval, cards)?.zip(b(eval, cards)?, |a, b| a ^ b)))
        }
        Op::Not => {
            let inner = part(0);
            Box::new(move |eval, cards| Ok(cards.without(inner(eval, cards)?)))
        }
        Op::Or if is_fixed(0) => {
            let (holds, rest) = (lowering.arg(&test.args[0]), part(1));
            Box::new(move |eval, cards| if holds.get(eval)? != 0 { Ok(cards) } else { rest(eval, cards) })
        }
        Op::And => {
            let (a, b) = (part(0), part(1));
            Box::new(move |eval, cards| {
                let passed = a(eval, cards)?;
                sift(&b, eval, passed)
            })
        }
        Op::Or => {
            let (a, b) = (part(0), part(1));
            Box::new(move |eval, cards| {
                let passed = a(eval, cards)?;
                Ok(passed.union(sift(&b, eval, cards.without(passed))?))
            })
        }
        Op::If => {
            let (condition, then, otherwise) = (part(0), part(1), part(2));
            Box::new(move |eval, cards| {
                let passed = condition(eval, cards)?;
                Ok(sift(&then, eval, passed)?.union(sift(&otherwise, eval, cards.without(passed))?))
            })
        }
        _ => {
            let passes = lowering.arg(test);
            Box::new(move |eval, cards| {
                eval.spend(cards.len())?;
                let mut kept = Set::EMPTY;
                cards.try_each(|card| {
                    if passes.of(eval, temp, Tag::Card.of(card))? != 0 {
                        kept.insert(card);
                    }
                    Ok(())
                })?;
                Ok(kept)
            })
        }
    }
}
