//! A position and its options as numbers, worked out from the program and from one seat's `Sight`.
//!
//! Features are relative to the seat. Each has a key that is made of the game's own names, so what a bot has learned of
//! one version of a game carries over to the next.

mod cards;
mod layout;
mod options;
mod position;

pub use layout::Layout;
pub use options::Earlier;
pub use position::Reader;

use cardwright_engine::search::Step;
use cardwright_engine::value::Value;

/// The buckets of a number: one for those below 0, one each for 1 to 7 units, and two for each doubling after that.
const BUCKETS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Feature {
    /// For a position, its place in the layout. For an option, and in a model, its key.
    pub id: u32,
    pub value: f32,
}

#[inline]
pub fn mix(key: u64, word: usize) -> u64 {
    Step::mix(key, word as u64)
}

pub fn key_of(name: &str) -> u64 {
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |key, byte| (key ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The usual size of some numbers, as a power of two. Sums of scaled numbers are then exact, in any order.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Scale(u32);

impl Scale {
    const COUNT: Scale = Scale(3);

    fn of(values: impl Iterator<Item = Value>) -> Self {
        let sizes = values.filter(|&value| value != 0).map(|value| u128::from(value.unsigned_abs()));
        let (count, sum) = sizes.fold((0, 0), |(count, sum), size| (count + 1, sum + size));
        Self((3 * sum / (2 * count).max(1)).max(1).ilog2())
    }

    #[inline]
    fn apply(self, value: Value) -> f32 {
        (value as f32 / (2_u64 << self.0) as f32).clamp(-4.0, 4.0)
    }

    #[inline]
    fn bucket(self, value: Value) -> usize {
        let shift = self.0.saturating_sub(3);
        match (value + (1 << shift) - 1) >> shift {
            _ if value < 0 => 0,
            units @ ..8 => units.max(1) as usize,
            units => (2 * units.ilog2() as usize + (units >> (units.ilog2() - 1) & 1) as usize + 2).min(BUCKETS - 1),
        }
    }
}

/// Keeps a sum near 1, and almost as it is while it is small.
#[inline]
fn squash(sum: f32) -> f32 {
    sum / (1.5 + 0.15 * sum.abs())
}
