//! A set of cards as a source and a row of filters. The commonest sources and filters are data that one loop reads,
//! since a call for each would cost more than the work.

use super::filters::PlainFilter;
use super::sets::{Set, SetClosure, Sieve, set, sieve};
use super::{Arg, Lowering};
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::ir::{Expr, Op, Temp};
use crate::value::{Place, Tag, Value, index};
use std::ops::Range;

pub(super) struct Chain<const W: usize> {
    source: Source<W>,
    steps: Vec<Step<W>>,
    /// The same filters, and whether each is a preference, if all are plain.
    plain: Option<Vec<(PlainFilter, bool)>>,
}

enum Source<const W: usize> {
    One(usize),
    /// The union of these sets.
    Sets(Range<usize>),
    /// The zone of `me`, by the first of its instances.
    Own(usize),
    Other(SetClosure<W>),
}

struct Step<const W: usize> {
    sieve: Sieve<W>,
    /// Whether it is skipped if it would leave nothing.
    is_preference: bool,
}

/// The sets of a fixed zone's cards, or of everybody's.
pub(super) fn fixed_sets(lowering: Lowering<'_>, cards: &Expr) -> Option<Range<usize>> {
    let place = Place::from_value(cards.args.first()?.constant().filter(|&zone| Tag::Zone.is(zone))?);
    match cards.op {
        Op::Cards => Some(lowering.program.set_of(place)).map(|set| set..set + 1),
        Op::Every if place.spot == Place::WHOLE => Some(lowering.program.zone_at(place).instances.clone()),
        _ => None,
    }
}

impl<const W: usize> Chain<W> {
    pub fn new(lowering: Lowering<'_>, cards: &Expr) -> Self {
        let source = match cards.op {
            Op::Filter(temp) => return Self::new(lowering, &cards.args[0]).filtered(lowering, temp, &cards.args[1]),
            Op::Prefer(temp) => return Self::new(lowering, &cards.args[0]).then(lowering, temp, &cards.args[1], true),
            Op::Reversed | Op::Distinct | Op::AnyOrder => return Self::new(lowering, &cards.args[0]),
            _ if let Some(sets) = fixed_sets(lowering, cards) => {
                if sets.len() == 1 {
                    Source::One(sets.start)
                } else {
                    Source::Sets(sets)
                }
            }
            Op::Cards if let Arg::OwnZone(first) = lowering.zone_leaf(&cards.args[0]) => Source::Own(first),
            _ => Source::Other(set(lowering, cards)),
        };
        Chain { source, steps: Vec::new(), plain: Some(Vec::new()) }
    }

    pub fn filtered(self, lowering: Lowering<'_>, temp: Temp, test: &Expr) -> Self {
        match test.op {
            Op::And => test.args.iter().fold(self, |chain, part| chain.filtered(lowering, temp, part)),
            _ => self.then(lowering, temp, test, false),
        }
    }

    fn then(mut self, lowering: Lowering<'_>, temp: Temp, test: &Expr, is_preference: bool) -> Self {
        self.plain = self.plain.zip(PlainFilter::new(lowering, temp, test)).map(|(mut filters, filter)| {
            filters.push((filter, is_preference));
            filters
        });
        self.steps.push(Step { sieve: sieve(lowering, temp, test), is_preference });
        self
    }

    #[inline(always)]
    fn source(&self, eval: &mut Eval<'_>) -> Fallible<Set<W>> {
        Ok(match &self.source {
            Source::One(set) => Set::load(eval, *set),
            Source::Own(first) => Set::load(eval, first + eval.me()?),
            Source::Sets(sets) => Set::load_union(eval, sets),
            Source::Other(cards) => cards(eval)?,
        })
    }

    /// Tests only that card, unless a preference makes it depend on the others.
    #[inline(always)]
    pub fn contains(&self, eval: &mut Eval<'_>, card: Value) -> Fallible<bool> {
        let mut cards = self.source(eval)?;
        if !cards.contains(card) || self.steps.is_empty() {
            return Ok(cards.contains(card));
        }
        if !self.steps.iter().any(|step| step.is_preference) {
            cards = Set::EMPTY;
            cards.insert(index(card));
        }
        Ok(self.narrow(eval, cards)?.contains(card))
    }

    #[inline(always)]
    pub fn get(&self, eval: &mut Eval<'_>) -> Fallible<Set<W>> {
        let cards = self.source(eval)?;
        match self.plain.as_deref() {
            Some([]) => Ok(cards),
            Some([(filter, false)]) if let Some(mask) = filter.bare_mask() => {
                Ok(cards.intersection(Set::load(eval, mask)))
            }
            Some([(filter, false)]) if let Some(mask) = filter.mask_of_symbol(eval) => {
                Ok(cards.intersection(Set::load(eval, mask)))
            }
            _ if cards.is_empty() => Ok(cards),
            Some(filters) if let Some(kept) = narrow_plainly(filters, eval, cards) => Ok(kept),
            _ => self.narrow(eval, cards),
        }
    }

    /// As `get`, with no call for plain filters. That makes much code, so it is only for a rollout's commonest question.
    #[inline(always)]
    pub fn get_inline(&self, eval: &mut Eval<'_>) -> Fallible<Set<W>> {
        let cards = self.source(eval)?;
        match self.plain.as_deref() {
            _ if cards.is_empty() => Ok(cards),
            Some(filters) if let Some(kept) = apply_all(filters, eval, cards) => Ok(kept),
            _ => self.narrow(eval, cards),
        }
    }

    #[inline(never)]
    fn narrow(&self, eval: &mut Eval<'_>, mut cards: Set<W>) -> Fallible<Set<W>> {
        for step in &self.steps {
            let kept = (step.sieve)(eval, cards)?;
            if !kept.is_empty() {
                cards = kept;
            } else if !step.is_preference {
                return Ok(kept);
            }
        }
        Ok(cards)
    }
}

/// It changes nothing, so all that it reads can stay in registers.
#[inline(never)]
fn narrow_plainly<const W: usize>(filters: &[(PlainFilter, bool)], eval: &Eval<'_>, cards: Set<W>) -> Option<Set<W>> {
    apply_all(filters, eval, cards)
}

#[inline(always)]
fn apply_all<const W: usize>(filters: &[(PlainFilter, bool)], eval: &Eval<'_>, mut cards: Set<W>) -> Option<Set<W>> {
    let (sets, _) = eval.core.sets.as_chunks::<W>();
    for (filter, is_preference) in filters {
        cards = filter.apply(eval, sets, cards, *is_preference)?;
    }
    Some(cards)
}
