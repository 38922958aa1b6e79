//! Filters on a set of cards that need no call for each card, such as "follow suit" and "costs no more than I have".

use super::Lowering;
use super::chains::fixed_sets;
use super::sets::Set;
use crate::eval::Eval;
use crate::ir::{Comparison, DomainId, Expr, Op, PropertyId, Temp};
use crate::value::{Place, Tag, Value, index};
use std::ops::Range;

/// A filter that calls nothing and cannot fail. Where the full expression might, it gives no answer.
pub(super) struct PlainFilter {
    /// If any of these holds, every card passes.
    waivers: Vec<Waiver>,
    /// Otherwise a card must be in the mask, or if there is none, pass one of the tests.
    mask: Option<usize>,
    tests: Vec<Test>,
    /// All of the above, if it comes to following the first card in a zone.
    follows: Option<Follows>,
}

/// Keeps the cards that match the first card in a zone, or all if it has none.
struct Follows {
    instance: usize,
    matching: Matching,
}

enum Matching {
    /// By that card's face, the set of those that match it.
    Masks(Vec<usize>),
    /// The same for each row of a tabled field.
    TabledMasks(PropertyId, Vec<Vec<usize>>),
    Field(Field),
}

impl Matching {
    fn tabled(lowering: Lowering<'_>, field: Field) -> Option<Matching> {
        let Field::Tabled(property) = field else { return None };
        let table = lowering.program.shortcuts.tabled_fields[property].as_ref()?;
        let masks = |(row, values): (usize, &Vec<Value>)| {
            values.iter().map(|&value| table.mask(lowering.program, row, value)).collect()
        };
        Some(Matching::TabledMasks(property, table.values.iter().enumerate().map(masks).collect::<Option<_>>()?))
    }
}

impl Follows {
    fn new(lowering: Lowering<'_>, waivers: &[Waiver], tests: &[Test]) -> Option<Follows> {
        let [Waiver { sets, mask: None, expected: false }] = waivers else { return None };
        let program = lowering.program;
        let (instance, matching) = match *tests {
            [Test::MaskOf(first, domain, Symbol::OfOldest(Field::Printed(column), instance))] => {
                let masks = program.fields[column].iter().map(|&symbol| program.mask_of(first, domain, symbol));
                (instance, Matching::Masks(masks.collect::<Option<_>>()?))
            }
            [Test::Has(field, Symbol::OfOldest(same, instance))] if field == same => {
                (instance, Matching::tabled(lowering, field).unwrap_or(Matching::Field(field)))
            }
            _ => return None,
        };
        (*sets == (instance..instance + 1)).then_some(Follows { instance, matching })
    }

    #[inline(always)]
    fn apply<const W: usize>(&self, eval: &Eval<'_>, sets: &[[u64; W]], cards: Set<W>) -> Option<Set<W>> {
        let (all, led) = (&eval.core.cards[..], eval.core.by_age(Place::whole(self.instance), false));
        let Some(led) = all.get(index(led)).filter(|_| Tag::Card.is(led)) else { return Some(cards) };
        Some(match &self.matching {
            Matching::Masks(masks) => cards.intersection(Set(*sets.get(*masks.get(usize::from(led.face))?)?)),
            Matching::TabledMasks(property, rows) => {
                let masks = rows.get(eval.table_of(*property)?.row(eval.program, eval.core))?;
                cards.intersection(Set(*sets.get(*masks.get(usize::from(led.face))?)?))
            }
            Matching::Field(field) => field.keep(eval, sets, cards, field.by_face(eval)?[usize::from(led.face)])?,
        })
    }
}

/// Whether any of these sets has a card of the mask is `expected`.
struct Waiver {
    sets: Range<usize>,
    mask: Option<usize>,
    expected: bool,
}

enum Test {
    Mask(usize),
    MaskOf(usize, DomainId, Symbol),
    Has(Field, Symbol),
}

enum Symbol {
    Local(usize),
    Variable(usize),
    /// Of a card in the zone with this instance.
    OfOldest(Field, usize),
    OfTop(Field, usize),
}

/// A field whose value can be looked up by the card's face.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Printed(usize),
    Tabled(PropertyId),
}

impl Field {
    pub fn new(lowering: Lowering<'_>, expr: &Expr) -> Option<Field> {
        let Op::Read(property) = expr.op else { return None };
        let is_tabled = matches!(lowering.program.shortcuts.tabled_fields.get(property), Some(Some(_)));
        lowering.printed_column(expr).map(Field::Printed).or(is_tabled.then_some(Field::Tabled(property)))
    }

    /// As `new`, if it is read of the card in a temp.
    pub fn of_card(lowering: Lowering<'_>, expr: &Expr, card: Temp) -> Option<Field> {
        Field::new(lowering, expr).filter(|_| expr.args[0].op == Op::Temp(card))
    }

    #[inline(always)]
    pub fn by_face<'a>(self, eval: &Eval<'a>) -> Option<&'a [Value]> {
        match self {
            Field::Printed(column) => Some(&eval.program.fields[column]),
            Field::Tabled(property) => eval.tabled(property),
        }
    }

    /// The set of the cards that have this value, if the field is tabled and has masks.
    #[inline(always)]
    fn mask(self, eval: &Eval<'_>, wanted: Value) -> Option<usize> {
        let Field::Tabled(property) = self else { return None };
        let table = eval.table_of(property)?;
        table.mask(eval.program, table.row(eval.program, eval.core), wanted)
    }

    /// The cards that have this value.
    #[inline(always)]
    fn keep<const W: usize>(self, eval: &Eval<'_>, sets: &[[u64; W]], cards: Set<W>, wanted: Value) -> Option<Set<W>> {
        if let Some(mask) = self.mask(eval, wanted) {
            return Some(cards.intersection(Set(*sets.get(mask)?)));
        }
        let by_face = self.by_face(eval)?;
        Some(cards.retain(|card| by_face[usize::from(eval.core.cards[card].face)] == wanted))
    }
}

impl Symbol {
    fn new(lowering: Lowering<'_>, expr: &Expr) -> Option<Symbol> {
        match expr.op {
            Op::Local(slot) => return Some(Symbol::Local(slot)),
            _ if let Some(offset) = lowering.game_variable(expr) => return Some(Symbol::Variable(offset)),
            _ => {}
        }
        let (field, card) = (Field::new(lowering, expr)?, &expr.args[0]);
        let whole = |zone: &Expr| {
            let place = Place::from_value(zone.constant().filter(|&zone| Tag::Zone.is(zone))?);
            (place.spot == Place::WHOLE).then_some(place.instance.into())
        };
        match card.op {
            Op::Oldest => Some(Symbol::OfOldest(field, whole(&card.args[0])?)),
            Op::First if card.args[0].op == Op::Cards => Some(Symbol::OfTop(field, whole(&card.args[0].args[0])?)),
            _ => None,
        }
    }

    #[inline(always)]
    fn get(&self, eval: &Eval<'_>) -> Option<Value> {
        let (field, card) = match *self {
            Symbol::Local(slot) => return Some(eval.local(slot)),
            Symbol::Variable(offset) => return Some(eval.core.vars[offset]),
            Symbol::OfTop(field, instance) => (field, eval.core.piles[instance].top.into()),
            Symbol::OfOldest(field, instance) => (
                field,
                index(Some(eval.core.by_age(Place::whole(instance), false)).filter(|&card| Tag::Card.is(card))?),
            ),
        };
        Some(field.by_face(eval)?[eval.core.cards.get(card)?.face as usize])
    }
}

impl Waiver {
    fn new(lowering: Lowering<'_>, condition: &Expr) -> Option<Waiver> {
        let (test, holds) = if condition.op == Op::Not { (&condition.args[0], false) } else { (condition, true) };
        let sets = fixed_sets(lowering, test.args.first()?)?;
        match test.op {
            Op::IsEmpty => Some(Waiver { sets, mask: None, expected: !holds }),
            Op::Any(temp) if let Some(Test::Mask(mask)) = Test::new(lowering, temp, &test.args[1]) => {
                Some(Waiver { sets, mask: Some(mask), expected: holds })
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn holds<const W: usize>(&self, sets: &[[u64; W]]) -> Option<bool> {
        let mask = match self.mask {
            Some(mask) => Set(*sets.get(mask)?),
            None => Set([!0; W]),
        };
        let is_occupied = sets.get(self.sets.clone())?.iter().any(|&set| !mask.intersection(Set(set)).is_empty());
        Some(is_occupied == self.expected)
    }
}

impl Test {
    fn new(lowering: Lowering<'_>, card: Temp, test: &Expr) -> Option<Test> {
        match (test.op, &test.args[..]) {
            (Op::InMask(mask), [subject]) if subject.op == Op::Temp(card) => {
                Some(Test::Mask(lowering.program.zone_sets + mask))
            }
            (Op::InMaskOf(first, domain), [subject, symbol]) if subject.op == Op::Temp(card) => {
                Some(Test::MaskOf(first, domain, Symbol::new(lowering, symbol)?))
            }
            (Op::Compare(Comparison::Equal), [field, symbol]) => {
                Some(Test::Has(Field::of_card(lowering, field, card)?, Symbol::new(lowering, symbol)?))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn apply<const W: usize>(&self, eval: &Eval<'_>, sets: &[[u64; W]], cards: Set<W>) -> Option<Set<W>> {
        Some(match self {
            Test::Mask(mask) => cards.intersection(Set(*sets.get(*mask)?)),
            Test::MaskOf(first, domain, symbol) => {
                cards.intersection(Set(*sets.get(eval.program.mask_of(*first, *domain, symbol.get(eval)?)?)?))
            }
            Test::Has(field, symbol) => field.keep(eval, sets, cards, symbol.get(eval)?)?,
        })
    }
}

fn disjuncts<'e>(test: &'e Expr, parts: &mut Vec<&'e Expr>) {
    if test.op == Op::Or { test.args.iter().for_each(|part| disjuncts(part, parts)) } else { parts.push(test) }
}

impl PlainFilter {
    pub fn new(lowering: Lowering<'_>, card: Temp, test: &Expr) -> Option<PlainFilter> {
        let mut parts = Vec::new();
        disjuncts(test, &mut parts);
        let (waivers, tests) = parts.split_at(parts.iter().position(|part| part.reads_temp(card))?);
        let waivers: Vec<Waiver> = waivers.iter().map(|part| Waiver::new(lowering, part)).collect::<Option<_>>()?;
        let tests: Vec<Test> = tests.iter().map(|part| Test::new(lowering, card, part)).collect::<Option<_>>()?;
        let follows = Follows::new(lowering, &waivers, &tests);
        Some(match tests[..] {
            [Test::Mask(mask)] => PlainFilter { waivers, mask: Some(mask), tests: Vec::new(), follows },
            _ => PlainFilter { waivers, mask: None, tests, follows },
        })
    }

    /// A preference that would leave nothing leaves all.
    #[inline(always)]
    pub fn apply<const W: usize>(
        &self,
        eval: &Eval<'_>,
        sets: &[[u64; W]],
        cards: Set<W>,
        is_preference: bool,
    ) -> Option<Set<W>> {
        let mut kept = Set::EMPTY;
        if let Some(mask) = self.mask {
            kept = cards.intersection(Set(*sets.get(mask)?));
            if kept == cards || is_preference && kept.is_empty() {
                return Some(cards);
            }
        } else if let Some(follows) = &self.follows {
            kept = follows.apply(eval, sets, cards)?;
            return Some(std::hint::select_unpredictable(is_preference & kept.is_empty(), cards, kept));
        }
        for waiver in &self.waivers {
            if waiver.holds(sets)? {
                return Some(cards);
            }
        }
        for test in &self.tests {
            kept = kept.union(test.apply(eval, sets, cards)?);
        }
        Some(if is_preference && kept.is_empty() { cards } else { kept })
    }

    /// The mask of a named symbol, such as the suit that was led, if that is all there is to it.
    #[inline(always)]
    pub fn mask_of_symbol(&self, eval: &Eval<'_>) -> Option<usize> {
        let named = |symbol: &Symbol| match *symbol {
            Symbol::Local(slot) => Some(eval.local(slot)),
            Symbol::Variable(offset) => Some(eval.core.vars[offset]),
            _ => None,
        };
        match (&self.waivers[..], &self.tests[..]) {
            ([], [Test::MaskOf(first, domain, symbol)]) => eval.program.mask_of(*first, *domain, named(symbol)?),
            ([], [Test::Has(field, symbol)]) => field.mask(eval, named(symbol)?),
            _ => None,
        }
    }

    /// Its mask, if that is all there is to it.
    #[inline(always)]
    pub fn bare_mask(&self) -> Option<usize> {
        self.mask.filter(|_| self.waivers.is_empty())
    }
}
