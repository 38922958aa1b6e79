//! Cards as bit sets, wherever their order does not matter.

use super::{Env, Spot};
use crate::generator::Generator;
use crate::memory::{copy_words, word_after, zero_words};
use crate::wasm::{Field, Label, Val, Var, branch, for_bits, for_few, for_range, stack_words, when};
use cardwright_ir::expr::{Comparison, Expr, Op, Temp, Type};
use cardwright_ir::value::Tag;

/// A set of more words than this is in memory.
pub(super) const WIDEST_IN_REGISTERS: usize = 4;

#[derive(Clone)]
pub enum Set {
    Words(Vec<Val>),
    Stored(Field),
}

/// A set that branches give their values to.
pub(super) enum SetVar {
    Words(Vec<Var>),
    Stored(Field),
}

/// Whether it is cards, none of them twice, and cheaper as a set than as a list.
pub fn is_set(expr: &Expr) -> bool {
    match expr.op {
        Op::Cards | Op::Every => true,
        Op::Filter(_) | Op::Prefer(_) | Op::Without | Op::Reversed => is_set(&expr.args[0]),
        Op::Distinct | Op::AnyOrder => expr.ty.is_cards(),
        Op::Let(_) => is_set(&expr.args[1]),
        Op::If => is_set(&expr.args[1]) && is_set(&expr.args[2]),
        _ => false,
    }
}

impl Set {
    fn word(&self, position: Val) -> Val {
        match (self, position.known()) {
            (Set::Words(words), Some(known)) => words.get(known as usize).copied().unwrap_or(Val::ZERO),
            (Set::Words(words), None) => {
                (1..words.len()).fold(words[0], |word, other| position.eq(other).select(words[other], word))
            }
            (Set::Stored(first), _) => first.at(position).get(),
        }
    }
}

impl SetVar {
    pub fn get(&self) -> Set {
        match self {
            SetVar::Words(words) => Set::Words(words.iter().map(|word| word.get()).collect()),
            SetVar::Stored(first) => Set::Stored(*first),
        }
    }
}

impl<'p> Generator<'p> {
    fn set_room(&self) -> Field {
        Field::word(stack_words(self.width), 0)
    }

    fn new_set(&self, word: impl Fn(Val) -> Val) -> Set {
        if self.width <= WIDEST_IN_REGISTERS {
            return Set::Words((0..self.width).map(|position| word(position.into())).collect());
        }
        let room = self.set_room();
        for_few(self.width, |position| room.at(position).set(word(position)));
        Set::Stored(room)
    }

    fn set_at(&self, first: Field) -> Set {
        if self.width > WIDEST_IN_REGISTERS {
            return Set::Stored(first);
        }
        Set::Words((0..self.width).map(|position| word_after(first, position).get()).collect())
    }

    /// One of the state's sets.
    pub fn stored_set(&self, set: Val) -> Set {
        self.set_at(self.set_words(set))
    }

    pub fn is_in_set(&self, set: Val, card: Val) -> Val {
        self.set_words(set).at(self.word_of(card)).get().bit(card)
    }

    pub fn word_of(&self, card: Val) -> Val {
        if self.width == 1 { Val::ZERO } else { card >> 6 }
    }

    pub(super) fn combined(&self, a: &Set, b: &Set, combine: impl Fn(Val, Val) -> Val) -> Set {
        self.new_set(|position| combine(a.word(position), b.word(position)))
    }

    fn fold_words(&self, set: &Set, add: impl Fn(Val, Val) -> Val) -> Val {
        if let Set::Words(words) = set {
            return words.iter().fold(Val::ZERO, |total, &word| add(total, word));
        }
        let total = Var::new(0);
        for_few(self.width, |position| total.set(add(total.get(), set.word(position))));
        total.get()
    }

    pub fn set_len(&self, set: &Set) -> Val {
        self.fold_words(set, |count, word| count + word.count_ones())
    }

    /// The cards that are in one of the state's sets and in any of some others.
    pub fn in_any_of(&self, others: &[usize], set: usize) -> Set {
        let word = |set: usize, position: Val| self.set_words(set.into()).at(position).get();
        self.new_set(|at| others.iter().fold(Val::ZERO, |all, &other| all | word(other, at)) & word(set, at))
    }

    pub(super) fn count_in_both(&self, set: &Set, place: Spot) -> Val {
        self.set_len(&self.combined(set, &self.stored_set(self.set_of(place)), |a, b| a & b))
    }

    pub fn set_has_any(&self, set: &Set) -> Val {
        self.fold_words(set, |all, word| all | word).ne(0)
    }

    pub fn set_contains(&self, set: &Set, card: Val) -> Val {
        set.word(self.word_of(card)).bit(card)
    }

    /// Visits the numbers of its cards, lowest first.
    pub fn each_in_set(&self, set: &Set, body: impl FnOnce(Val, Label)) {
        for_range(0, self.width, |position, end| for_bits(set.word(position), |bit, _| body(position * 64 + bit, end)));
    }

    /// The number of the card that has this many of the set before it.
    pub fn nth_in_set(&self, set: &Set, rank: Val) -> Val {
        let (rank, position) = (Var::new(rank), Var::new(0));
        for_range(0, self.width - 1, |earlier, end| {
            let count = set.word(earlier).count_ones();
            end.jump_if(rank.get().lt(count));
            rank.add(Val::ZERO - count);
            position.add(1);
        });
        let position = if self.width == 1 { Val::ZERO } else { position.get() };
        position * 64 + self.nth_bit(set.word(position), rank.get())
    }

    /// It works on all bytes at once, since no processor could guess the end of a loop.
    fn nth_bit(&self, word: Val, rank: Val) -> Val {
        const ONES: u64 = u64::MAX / 255;
        let pairs = word - ((word >> 1) & (0x55 * ONES));
        let nibbles = (pairs & (0x33 * ONES)) + ((pairs >> 2) & (0x33 * ONES));
        // Each byte counts the bits up to its own end.
        let totals = ((nibbles + (nibbles >> 4)) & (0x0f * ONES)) * ONES;
        let start = ((((rank * ONES) | (0x80 * ONES)) - totals) & (0x80 * ONES)).count_ones() * 8;
        let in_byte = ((word >> start) & 0xff) * 8 + rank - (((totals << 8) >> start) & 0xff);
        let bit = |entry: usize| cardwright_ir::value::bits(entry as u64 / 8).nth(entry % 8).unwrap_or(0) as i64;
        start + self.lookup(("set bits", 0), 256 * 8, in_byte, bit)
    }

    pub(super) fn set_variable(&self, first: &Set) -> SetVar {
        match first {
            Set::Words(words) => SetVar::Words(words.iter().map(|&word| Var::new(word)).collect()),
            Set::Stored(_) => {
                let variable = SetVar::Stored(self.set_room());
                self.assign(&variable, first);
                variable
            }
        }
    }

    fn assign(&self, variable: &SetVar, set: &Set) {
        match (variable, set) {
            (SetVar::Stored(to), Set::Stored(from)) => copy_words(*to, *from, self.width.into()),
            (SetVar::Words(to), Set::Words(from)) => to.iter().zip(from).for_each(|(to, &word)| to.set(word)),
            _ => unreachable!("all the sets of one width are kept alike"),
        }
    }

    pub(super) fn take_out(&self, variable: &SetVar, cards: &Set) {
        self.assign(variable, &self.combined(&variable.get(), cards, |a, b| a & !b));
    }

    fn empty_set(&self) -> Set {
        self.new_set(|_| Val::ZERO)
    }

    /// `otherwise`, unless a condition holds.
    pub(super) fn set_if(&self, condition: Val, then: impl FnOnce() -> Set, otherwise: &Set) -> Set {
        if let Some(known) = condition.known() {
            return if known != 0 { then() } else { otherwise.clone() };
        }
        let result = self.set_variable(otherwise);
        when(condition, || self.assign(&result, &then()));
        result.get()
    }

    /// The cards of a list, or of anything that `is_set`.
    pub fn set(&self, expr: &'p Expr, env: &Env) -> Set {
        let part = |position: usize| self.set(&expr.args[position], env);
        self.at(expr.span, || match expr.op {
            Op::Cards => self.stored_set(self.set_of(self.place(&expr.args[0], env))),
            Op::Every => {
                let place = self.place(&expr.args[0], env);
                let (first, count) = self.instances_of(place);
                let of = |offset: Val| self.stored_set(self.set_of(Spot { instance: first + offset, ..place }));
                let union = |a: Set, b: Set| self.combined(&a, &b, |a, b| a | b);
                if let Some(few @ 1..=6) = count.known() {
                    return (1..few).fold(of(Val::ZERO), |all, offset| union(all, of(offset.into())));
                }
                let all = self.set_variable(&self.empty_set());
                for_range(0, count, |offset, _| self.assign(&all, &union(all.get(), of(offset))));
                all.get()
            }
            Op::Filter(temp) if expr.ty.is_cards() || is_set(expr) => self.sift(&part(0), temp, &expr.args[1], env),
            Op::Prefer(temp) if expr.ty.is_cards() || is_set(expr) => {
                let all = part(0);
                let preferred = self.sift(&all, temp, &expr.args[1], env);
                let has_any = self.set_has_any(&preferred);
                self.combined(&preferred, &all, |preferred, all| has_any.select(preferred, all))
            }
            Op::Reversed | Op::Distinct | Op::AnyOrder => part(0),
            Op::Concat => self.combined(&part(0), &part(1), |a, b| a | b),
            Op::Without => self.combined(&part(0), &part(1), |a, b| a & !b),
            Op::If => {
                let (condition, result) = (self.value(&expr.args[0], env), self.set_variable(&self.empty_set()));
                branch(condition, || self.assign(&result, &part(1)), || self.assign(&result, &part(2)));
                result.get()
            }
            Op::Let(temp) => {
                self.scratch_in(env, || self.set(&expr.args[1], &env.with_temp(temp, self.value(&expr.args[0], env))))
            }
            Op::AsList => self.set_of_one(self.value(&expr.args[0], env)),
            Op::ListOf if expr.args.len() == 1 => self.set_of_one(self.value(&expr.args[0], env)),
            _ => self.scratch_in(env, || {
                self.set_of_stream(|add| self.each(self.stream(expr, env), |member, _| add(member)))
            }),
        })
    }

    fn set_of_one(&self, card: Val) -> Set {
        let (bit, word) = (card.is(Tag::Card) << card, self.word_of(card.index()));
        self.new_set(|position| word.eq(position).select(bit, 0))
    }

    /// What is no card is left out.
    fn set_of_stream(&self, members: impl FnOnce(&dyn Fn(Val))) -> Set {
        if self.width == 1 {
            let word = Var::new(0);
            members(&|card| word.set(word.get() | (card.is(Tag::Card) << card)));
            return Set::Words(vec![word.get()]);
        }
        let room = self.set_room();
        zero_words(room, self.width.into());
        members(&|card| when(card.is(Tag::Card), || room.at(card.index() >> 6).set_bits(Val::ONE << card)));
        self.set_at(room)
    }

    /// The first instance of a place's zone, and how many it has.
    pub fn instances_of(&self, place: Spot) -> (Val, Val) {
        let first = self.about_zone(place, "first instances", |zone| zone.instances.start as i64);
        (first, self.about_zone(place, "instance counts", |zone| zone.instances.len() as i64))
    }

    /// The cards of a set that pass a test. No part of the test is worked out unless some card needs it.
    pub fn sift(&self, cards: &Set, temp: Temp, test: &'p Expr, env: &Env) -> Set {
        let part = |cards: &Set, position: usize| self.sift(cards, temp, &test.args[position], env);
        let without = |a: &Set, b: &Set| self.combined(a, b, |a, b| a & !b);
        let union = |a: &Set, b: &Set| self.combined(a, b, |a, b| a | b);
        let within = |set: &Set| self.combined(cards, set, |a, b| a & b);
        let if_any = |kept: &dyn Fn() -> Set| self.set_if(self.set_has_any(cards), kept, cards);
        let within_mask = |mask: Val| {
            let (is_known, set) = (mask.ge(0), self.stored_set(mask.max(0)));
            self.combined(cards, &set, |a, b| is_known.select(a & b, 0))
        };
        if !self.can_sift(temp, test) {
            return self.retained(cards, temp, test, env);
        }
        self.at(test.span, || match (test.op, &test.args[..]) {
            _ if !test.reads_temp(temp) => if_any(&|| {
                let holds = self.value(test, env);
                self.new_set(|position| holds.select(cards.word(position), 0))
            }),
            (Op::InMask(mask), _) => within(&self.stored_set((self.program.zone_sets + mask).into())),
            (Op::InMaskOf(first, domain), [_, symbol]) => {
                if_any(&|| within_mask(self.mask_of(first.into(), domain, symbol, env)))
            }
            (Op::Contains, [others, _]) => if_any(&|| within(&self.set(others, env))),
            (Op::Compare(_), [field, symbol]) => if_any(&|| {
                let is_listed = self.is_tabled();
                let by_mask = self.set_if(is_listed, || within_mask(self.tabled_mask(field, symbol, env)), cards);
                self.set_if(is_listed.is_zero(), || self.retained(cards, temp, test, env), &by_mask)
            }),
            (Op::Not, _) => without(cards, &part(cards, 0)),
            (Op::And, _) => part(&part(cards, 0), 1),
            (Op::Or, _) => {
                let passed = part(cards, 0);
                union(&passed, &part(&without(cards, &passed), 1))
            }
            _ => {
                let passed = part(cards, 0);
                union(&part(&passed, 1), &part(&without(cards, &passed), 2))
            }
        })
    }

    /// Whether some of a test can be made for all cards at once.
    pub(super) fn can_sift(&self, temp: Temp, test: &Expr) -> bool {
        let is_card = |card: &Expr| card.op == Op::Temp(temp);
        match (test.op, &test.args[..]) {
            _ if !test.reads_temp(temp) => true,
            (Op::InMask(_), [card]) => is_card(card),
            (Op::InMaskOf(..), [card, symbol]) => is_card(card) && !symbol.reads_temp(temp),
            (Op::Contains, [others, card]) => {
                is_card(card) && !others.reads_temp(temp) && others.ty == Type::Card.list()
            }
            (Op::Compare(Comparison::Equal), [field, symbol]) => {
                self.has_tabled_masks(field) && is_card(&field.args[0]) && !symbol.reads_temp(temp)
            }
            (Op::Not | Op::And | Op::Or | Op::If, parts) => parts.iter().any(|part| self.can_sift(temp, part)),
            _ => false,
        }
    }

    /// Tests the cards one by one.
    fn retained(&self, cards: &Set, temp: Temp, test: &'p Expr, env: &Env) -> Set {
        let cards = &self.near_enough(cards.clone(), Op::Temp(temp), test, env);
        let env = env.hoisting(test, &[Op::Temp(temp)]);
        self.spend(self.set_len(cards));
        let keep_in = |position: Val| {
            let kept = Var::new(0);
            for_bits(cards.word(position), |bit, _| {
                let card = ((position & 63) * 64 + bit).tagged(Tag::Card);
                kept.set(kept.get() | (self.apply(test, temp, card, &env) << bit));
            });
            kept.get()
        };
        if self.width == 1 {
            return Set::Words(vec![keep_in(Val::ZERO)]);
        }
        let room = self.set_room();
        for_range(0, self.width, |position, _| room.at(position).set(keep_in(position)));
        self.set_at(room)
    }
}
