//! Paying mana in a game: puts the payer's sources and the bill to the search in `cardwright_mana`.
//!
//! A *bill* is a list of pairs: what is charged (a cost's symbol, a set of colours, or none), and its total or none.

use crate::eval::Eval;
use crate::failure::{Fallible, failure};
use cardwright_ir::expr::PaymentQuery;
use cardwright_ir::mana::Charge;
use cardwright_ir::value::{NONE, Tag, Value, bits};
use cardwright_mana::{self as mana, Ability, Pip, Price, Source, TooHard};
use smallvec::SmallVec;

struct Held<'a> {
    card: Value,
    entry: u8,
    gives: Gives<'a>,
}

enum Gives<'a> {
    Printed(&'a [Ability]),
    Colours(Ability),
}

impl Held<'_> {
    fn source(&self, required: bool) -> Source<'_> {
        let abilities = match &self.gives {
            Gives::Printed(abilities) => abilities,
            Gives::Colours(ability) => std::slice::from_ref(ability),
        };
        Source { abilities, required, reluctance: self.entry }
    }
}

fn amount(value: Value) -> u32 {
    value.clamp(0, u32::MAX.into()) as u32
}

/// The least mana that must be added to some sources for them to pay a price.
fn shortfall(price: &Price, sources: &[Source<'_>]) -> Result<u32, TooHard> {
    let colours = price.pips.iter().fold(mana::COLOURLESS, |all, pip| all | pip.colours);
    let (mut least, mut most) = (0, price.generic.saturating_add(price.pips.len() as u32));
    while least < most {
        let middle = least + (most - least) / 2;
        let more = [Ability::free(colours, middle)];
        let all: Vec<Source<'_>> = sources.iter().copied().chain([Source::new(&more)]).collect();
        (least, most) = if mana::can_pay(price, &all)? { (least, middle) } else { (middle + 1, most) };
    }
    Ok(least)
}

impl<'a> Eval<'a> {
    pub(crate) fn payment(
        &mut self,
        query: PaymentQuery,
        listed: Value,
        bill: Value,
        chosen: Value,
    ) -> Fallible<Value> {
        let (price, is_plain) = self.price(bill);
        let held = self.sources(listed, is_plain);
        let chosen: SmallVec<[Value; 8]> = self.core.members(chosen).into();
        let is_chosen = |one: &Held<'_>| chosen.contains(&one.card);
        let sources: SmallVec<[Source<'_>; 24]> = held.iter().map(|one| one.source(is_chosen(one))).collect();
        // The others stay in their places, with nothing to give.
        let only_chosen = |required: bool| -> SmallVec<[Source<'_>; 24]> {
            let kept = |source: &Source<'_>| source.required;
            let idle = Source { abilities: &[], required: false, reluctance: 0 };
            sources.iter().map(|source| if kept(source) { Source { required, ..*source } } else { idle }).collect()
        };
        let answer = (|| match query {
            PaymentQuery::Possible => mana::can_pay(&price, &sources).map(Value::from),
            PaymentQuery::Covered => mana::can_pay(&price, &only_chosen(true)).map(Value::from),
            PaymentQuery::Owed => shortfall(&price, &only_chosen(false)).map(Value::from),
            PaymentQuery::Candidates => {
                let (mut trial, start) = (sources.clone(), self.core.heap.len());
                for position in (0..held.len()).filter(|&position| !sources[position].required) {
                    trial[position].required = true;
                    if mana::can_pay(&price, &trial)? {
                        self.core.heap.push(held[position].card);
                    }
                    trial[position].required = false;
                }
                Ok(self.core.list_from(start))
            }
            PaymentQuery::Best => {
                let by_hand = if chosen.is_empty() { None } else { mana::best_payment(&price, &only_chosen(true))? };
                let Some(best) = by_hand.map_or_else(|| mana::best_payment(&price, &sources), |best| Ok(Some(best)))?
                else {
                    return Ok(NONE);
                };
                let used = |entry: usize| {
                    best.uses.iter().map(|used| &held[used.source]).filter(move |one| usize::from(one.entry) == entry)
                };
                let entries = 0..self.program.mana.sources.len();
                let lists: SmallVec<[Value; 4]> =
                    entries.map(|entry| self.core.new_list(used(entry).map(|one| one.card))).collect();
                Ok(self.core.new_list(lists))
            }
        })();
        match answer {
            Ok(NONE) => Err(failure(
                "cannot-pay",
                "the mana can no longer be paid",
                "put `mana` before the parts of the cost that use up its sources",
            )),
            Ok(answer) => Ok(answer),
            Err(TooHard) => Err(failure(
                "too-costly",
                "there are too many ways to pay this",
                "use fewer different sources, or simpler abilities",
            )),
        }
    }

    /// The sum of a bill, and whether all of it is a plain number.
    fn price(&self, bill: Value) -> (Price, bool) {
        let (mana, mut sum, mut is_plain) = (&self.program.mana, Price::default(), true);
        for part in self.core.members(bill).chunks(2) {
            let (charged, total, earlier) = (part[0], part[1], sum.pips.len());
            let charge =
                self.program.domains[mana.cost_domain].position(charged).map(|position| &mana.charges[position]);
            let generic = match charge {
                Some(Charge::Plain(number)) => *number,
                Some(Charge::Symbols(price)) => {
                    is_plain = false;
                    sum.pips.extend_from_slice(&price.pips);
                    price.generic
                }
                None if charged == NONE => 0,
                None => {
                    is_plain = false;
                    sum.pips.extend(bits(charged as u64).map(|bit| Pip { colours: 1 << bit, fallback: None }));
                    0
                }
            };
            // A pip that can fall back on N generic counts as N towards a card's total.
            let coloured: Value = sum.pips[earlier..].iter().map(|pip| Value::from(pip.fallback.unwrap_or(1))).sum();
            sum.generic = sum.generic.saturating_add(if total == NONE { generic } else { amount(total - coloured) });
        }
        (sum, is_plain)
    }

    /// `listed` has four values for each source: its card, its entry, what it gives and how much.
    fn sources(&self, listed: Value, is_plain: bool) -> SmallVec<[Held<'a>; 12]> {
        let (program, mut held) = (self.program, SmallVec::<[Held<'a>; 12]>::new());
        for &[card, entry, gives, count] in self.core.members(listed).as_chunks().0 {
            let (gives, count) = if is_plain { (1, 1) } else { (gives, count) };
            let gives = match program.domains[program.mana.ability_domain].position(gives) {
                _ if held.iter().any(|one| one.card == card) => continue,
                Some(position) => Gives::Printed(&program.mana.abilities[position]),
                None if gives == 0 || gives == NONE || Tag::Symbol.is(gives) => continue,
                None => Gives::Colours(Ability::free(gives as u64, amount(count))),
            };
            held.push(Held { card, entry: entry as u8, gives });
        }
        held
    }
}
