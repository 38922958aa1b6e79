//! What is printed on each kind of card, as numbers.

use super::{Scale, key_of, mix};
use cardwright_engine::Program;
use cardwright_engine::ids::PropertyId;
use cardwright_engine::ir::{Op, Type};
use cardwright_engine::program::{BEHAVIOURS, KINDS, Storage, TYPE};
use cardwright_engine::value::{NONE, Value, bits};
use std::collections::BTreeSet;

/// The traits that are added up over a zone. The first of them are numbers.
pub const SUMMED: usize = 24;
pub const MOST_NUMBERS: usize = 8;
/// A field with more values than this, such as a name, says no more than the card's kind does.
const MOST_VALUES: usize = 32;
pub const MOST_SUITS: usize = 8;

pub struct Printed {
    pub key: u64,
    /// Its numbers and its symbols, by their keys.
    pub traits: Vec<(u64, f32)>,
    pub summed: [f32; SUMMED],
    /// Its place in the game's `Families`.
    pub suit: u8,
    pub rank: u8,
}

/// A field or a tracker of cards that holds a number.
#[derive(Clone, Copy)]
pub struct Number {
    pub property: PropertyId,
    pub key: u64,
    pub(super) scale: Scale,
    /// The column of a field.
    pub column: Option<usize>,
    /// Whether it can differ from what is printed.
    pub varies: bool,
}

/// The two fields that best sort the cards into groups, and order those. In a classic deck they are suit and rank.
pub struct Families {
    pub suit: PropertyId,
    pub suits: Vec<Value>,
    /// Whether the two nearly tell each card from every other, so that sets, runs and higher cards mean something.
    pub is_deck: bool,
}

pub struct Cards {
    pub kinds: Vec<Printed>,
    pub summed_keys: Vec<u64>,
    /// The printed ones, in the order of `Printed::summed`.
    pub numbers: Vec<Number>,
    pub families: Option<Families>,
}

/// A field that the rules read, and in which cards differ.
struct Field<'a> {
    property: PropertyId,
    column: usize,
    by_kind: &'a [Value],
    /// In their order.
    values: Vec<Value>,
}

fn fields(program: &Program) -> Vec<Field<'_>> {
    let mut read = BTreeSet::from([TYPE, BEHAVIOURS]);
    let mut parts: Vec<_> = program.exprs.iter().collect();
    while let Some(part) = parts.pop() {
        if let Op::Read(property) | Op::Printed(property) = part.op {
            read.insert(property);
        }
        parts.extend(&part.args);
    }
    read.extend(program.kinds.iter().flat_map(|kind| &kind.shown_fields));
    let field = |property: PropertyId| {
        let Storage::Field(column) = program.properties[property].storage else { return None };
        let by_kind = &program.fields[column][..];
        let mut values = Vec::from_iter(BTreeSet::from_iter(by_kind.iter().copied()));
        if let Type::Symbol(Some(domain)) = program.properties[property].ty {
            values.sort_by_key(|&value| program.domains[domain].position(value));
        }
        (values.len() > 1).then_some(Field { property, column, by_kind, values })
    };
    read.into_iter().filter_map(field).collect()
}

impl Field<'_> {
    fn position(&self, kind: usize) -> u8 {
        self.values.iter().position(|&value| value == self.by_kind[kind]).unwrap_or(0) as u8
    }
}

fn suit_and_rank<'f>(program: &Program, fields: &'f [Field<'f>]) -> Option<(&'f Field<'f>, &'f Field<'f>, bool)> {
    let ty = |field: &Field<'_>| &program.properties[field.property].ty;
    let suits = (fields.iter())
        .filter(|field| matches!(ty(field), Type::Symbol(_) | Type::SymbolSet(_)) && field.values.len() <= MOST_SUITS);
    let ranks = || {
        (fields.iter())
            .filter(|field| matches!(ty(field), Type::Symbol(_) | Type::Integer) && field.values.len() <= MOST_VALUES)
    };
    let pairs =
        suits.flat_map(|suit| ranks().filter(move |rank| rank.property != suit.property).map(move |rank| (suit, rank)));
    let told_apart =
        |&(suit, rank): &(&Field<'_>, &Field<'_>)| BTreeSet::from_iter(suit.by_kind.iter().zip(rank.by_kind)).len();
    // Of equals, the pair with the longer ranks, and then the one that is declared first.
    let best = pairs.min_by_key(|pair| std::cmp::Reverse((told_apart(pair), pair.1.values.len())))?;
    let size = best.0.values.len() * best.1.values.len();
    Some((best.0, best.1, 10 * told_apart(&best) >= 9 * program.kinds.len() && 2 * told_apart(&best) > size))
}

impl Cards {
    /// `scale` may put an earlier version's scale in the place of a number's own.
    pub(super) fn new(program: &Program, scale: &dyn Fn(u64, Scale) -> Scale) -> Self {
        let fields = fields(program);
        let family = suit_and_rank(program, &fields);
        let kinds = (0..program.kinds.len()).map(|kind| Printed {
            key: key_of(&program.symbols[kind]),
            traits: Vec::new(),
            summed: [0.0; SUMMED],
            suit: family.map_or(0, |(suit, ..)| suit.position(kind)),
            rank: family.map_or(0, |(_, rank, _)| rank.position(kind)),
        });
        let families =
            family.map(|(suit, _, is_deck)| Families { suit: suit.property, suits: suit.values.clone(), is_deck });
        let mut cards = Self { kinds: kinds.collect(), summed_keys: Vec::new(), numbers: Vec::new(), families };

        let declared = |field: &Field<'_>| &program.properties[field.property];
        for field in fields.iter().filter(|field| declared(field).ty == Type::Integer).take(MOST_NUMBERS) {
            let (key, number) =
                (key_of(&declared(field).id), |kind: usize| Some(field.by_kind[kind]).filter(|&n| n != NONE));
            let scale = scale(key, Scale::of((0..program.kinds.len()).filter_map(number)));
            let varies = !declared(field).modifiers.is_empty();
            cards.numbers.push(Number { property: field.property, key, scale, column: Some(field.column), varies });
            cards.add_trait(key, true, |kind| scale.apply(number(kind).unwrap_or(0)));
        }
        if let Some((_, rank, true)) = family {
            cards.add_trait(key_of("rank"), true, |kind| f32::from(rank.position(kind) + 1) / 16.0);
        }
        let mut symbolic: Vec<_> = fields.iter().filter(|field| declared(field).ty != Type::Integer).collect();
        symbolic.sort_by_key(|field| field.values.len());
        for field in symbolic {
            let (key, is_summed) = (key_of(&declared(field).id), field.values.len() <= MOST_SUITS);
            let named = |symbol: usize| mix(key, key_of(&program.symbols[symbol]) as usize);
            match declared(field).ty {
                Type::Bool => cards.add_trait(key, true, |kind| field.by_kind[kind] as f32),
                Type::Symbol(domain) if domain != Some(KINDS) && field.values.len() <= MOST_VALUES => {
                    for &value in field.values.iter().filter(|&&value| value != NONE) {
                        let key = named(cardwright_engine::value::index(value));
                        cards.add_trait(key, is_summed, |kind| f32::from(field.by_kind[kind] == value));
                    }
                }
                Type::SymbolSet(domain) => {
                    for bit in bits(field.values.iter().fold(0, |all, &set| all | set as u64)) {
                        let key = named(program.domains[domain].values[bit]);
                        cards.add_trait(key, true, |kind| (field.by_kind[kind] >> bit & 1) as f32);
                    }
                }
                _ => {}
            }
        }
        cards
    }

    fn add_trait(&mut self, key: u64, is_summed: bool, value: impl Fn(usize) -> f32) {
        let place = Some(self.summed_keys.len()).filter(|&place| is_summed && place < SUMMED);
        self.summed_keys.extend(place.map(|_| key));
        for (kind, printed) in self.kinds.iter_mut().enumerate() {
            let value = value(kind);
            printed.traits.extend((value != 0.0).then_some((key, value)));
            place.into_iter().for_each(|place| printed.summed[place] = value);
        }
    }
}
