//! Mana costs and abilities, and the search for the best way to pay.
//!
//! Paying is NP-hard, so the work is layered, the cheapest first:
//!
//! - `bounds` counts mana, which refuses most prices that cannot be paid.
//! - `matching` says which mana pays what, once the abilities are chosen.
//! - `knapsack` chooses the abilities, as if extra costs were generic and could be paid late.
//! - `search` keeps that choice if it really works, and otherwise branches.

mod bounds;
mod knapsack;
mod matching;
mod palette;
mod score;
mod search;
#[cfg(test)]
mod tests;

pub use palette::{Misread, Palette};
use smallvec::{SmallVec, smallvec};

/// A set of colours. Bit 0 is colourless, and bit n + 1 is the game's colour n.
pub type Colours = u64;

pub const COLOURLESS: Colours = 1;
/// What `{Any}` gives.
pub const ANY_COLOUR: Colours = !COLOURLESS;

/// A cost in mana.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Price {
    pub generic: u32,
    pub pips: SmallVec<[Pip; 6]>,
}

/// One mana of any of `colours`, or failing that `fallback` generic mana.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pip {
    pub colours: Colours,
    pub fallback: Option<u32>,
}

/// One entry of a card's list of mana abilities.
#[derive(Clone, Debug)]
pub struct Ability {
    modes: SmallVec<[Mode; 1]>,
}

impl Ability {
    /// Gives `count` mana for nothing, each of any one of `colours`.
    pub fn free(colours: Colours, count: u32) -> Ability {
        if colours == 0 || count == 0 {
            return Ability { modes: SmallVec::new() };
        }
        let gives = smallvec![Batch { colours, count }];
        Ability { modes: smallvec![Mode { extra: Demand::default(), fallbacks: 0, gives }] }
    }

    /// Every colour that it can give.
    pub fn colours(&self) -> Colours {
        self.modes.iter().flat_map(|mode| &mode.gives).fold(0, |all, batch| all | batch.colours)
    }
}

/// A card that can be used once, for one of its abilities.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub abilities: &'a [Ability],
    /// The payment must spend some of its mana.
    pub required: bool,
    /// The payment has the least total reluctance, before any other preference.
    pub reluctance: u8,
}

impl<'a> Source<'a> {
    /// A source that is neither required nor avoided.
    pub fn new(abilities: &'a [Ability]) -> Self {
        Source { abilities, required: false, reluctance: 0 }
    }

    fn modes(&self) -> impl Iterator<Item = &'a Mode> + use<'a> {
        self.abilities.iter().flat_map(|ability| &ability.modes)
    }

    /// How many colours it could give, beyond the first or beyond those that it always gives together.
    fn versatility(&self) -> u32 {
        let fixed = |mode: &Mode| {
            mode.gives.iter().filter(|it| it.colours.is_power_of_two()).fold(0, |all, it| all | it.colours)
        };
        let always = self.modes().map(fixed).reduce(|all, colours| all & colours).unwrap_or(0);
        let could = self.abilities.iter().fold(0, |all, ability| all | ability.colours());
        could.count_ones().saturating_sub(always.count_ones().max(1))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Payment {
    /// In an order in which each extra cost is paid by earlier uses.
    pub uses: SmallVec<[Use; 4]>,
    /// How many pips are paid with generic mana.
    pub fallbacks: u32,
    /// How many of the abilities have an extra cost.
    pub paid_abilities: u32,
    /// Mana that is made and not spent.
    pub wasted: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    pub source: usize,
    /// Its index among the source's abilities.
    pub ability: usize,
    pub spends: SmallVec<[Spend; 1]>,
    pub wasted: u64,
}

/// Where one mana goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spend {
    /// The colours that it can have and still pay.
    pub colours: Colours,
    /// The colours of the pip that it pays, or `None` for generic mana.
    pub pip: Option<Colours>,
    /// The source whose extra cost it pays, or `None` for the price.
    pub funds: Option<usize>,
}

/// The search reached its limit, which depends on the input alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there are too many ways to pay this cost to compare them all")]
pub struct TooHard;

/// Whether there is any payment. With up to 24 sources of one mana each and no fallback, it does not allocate.
pub fn can_pay(price: &Price, sources: &[Source]) -> Result<bool, TooHard> {
    if !bounds::may_pay(price, sources) {
        return Ok(false);
    }
    match matching::plain_answer(price, sources)? {
        Some(answer) => Ok(answer),
        None => Ok(search::run(price, sources, search::Goal::Any)?.is_some()),
    }
}

/// The payment with the least reluctance, then the fewest fallbacks, the fewest paid abilities, the least waste and the
/// least versatile sources. Of two that are still equal, it is the one with the earliest source that the other lacks.
pub fn best_payment(price: &Price, sources: &[Source]) -> Result<Option<Payment>, TooHard> {
    if !bounds::may_pay(price, sources) {
        return Ok(None);
    }
    search::run(price, sources, search::Goal::Best)
}

/// One way to use an ability: an alternative, with the fallbacks of the extra cost decided.
#[derive(Clone, Debug)]
struct Mode {
    extra: Demand,
    fallbacks: u32,
    /// Never empty.
    gives: SmallVec<[Batch; 2]>,
}

impl Mode {
    fn is_paid(&self) -> bool {
        self.extra.total() > 0
    }

    fn output(&self) -> i64 {
        self.gives.iter().map(|batch| i64::from(batch.count)).sum()
    }

    fn net(&self) -> i64 {
        self.output() - self.extra.total()
    }
}

/// `count` mana, each of any one of `colours`.
#[derive(Clone, Copy, Debug)]
struct Batch {
    colours: Colours,
    count: u32,
}

/// A cost with its fallbacks decided.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Demand {
    generic: i64,
    /// Sorted, so that equal demands compare equal.
    pips: SmallVec<[Colours; 4]>,
}

impl Demand {
    fn total(&self) -> i64 {
        self.generic + self.pips.len() as i64
    }

    fn add(&mut self, other: &Demand) {
        self.generic += other.generic;
        self.pips.extend_from_slice(&other.pips);
        self.pips.sort_unstable();
    }
}

/// A source and the way in which it is used.
#[derive(Clone, Copy, Debug)]
struct Choice<'a> {
    source: usize,
    mode: &'a Mode,
}

/// The work that one call may still do, in steps of some nanoseconds each.
struct Budget(usize);

impl Budget {
    fn new() -> Self {
        Budget(5_000_000)
    }

    fn spend(&mut self, steps: usize) -> Result<(), TooHard> {
        self.0 = self.0.checked_sub(steps).ok_or(TooHard)?;
        Ok(())
    }
}
