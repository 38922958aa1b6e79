//! How payments are ranked.

use super::{Mode, Source};
use std::cmp::Reverse;
use std::ops::Add;

/// Lower is better, field by field. The score of a payment is the sum of those of its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    pub reluctance: u32,
    pub fallbacks: u32,
    pub paid_abilities: u32,
    pub wasted: i64,
    pub versatility: u32,
    /// A bit for each of the first 64 sources that is used, the earliest highest.
    pub earliness: Reverse<u64>,
}

impl Score {
    /// Worse than any payment.
    pub const WORST: Score = Score {
        reluctance: u32::MAX,
        fallbacks: 0,
        paid_abilities: 0,
        wasted: 0,
        versatility: 0,
        earliness: Reverse(0),
    };

    /// What using a source adds, apart from waste.
    pub fn of_use(index: usize, source: &Source, mode: &Mode) -> Score {
        Score {
            reluctance: source.reluctance.into(),
            fallbacks: mode.fallbacks,
            paid_abilities: mode.is_paid().into(),
            wasted: 0,
            versatility: source.versatility(),
            earliness: Reverse(if index < 64 { 1 << (63 - index) } else { 0 }),
        }
    }

    pub fn wasting(self, wasted: i64) -> Score {
        Score { wasted: self.wasted + wasted, ..self }
    }

    /// The best that adding more sources could make of it.
    pub fn at_best(self) -> Score {
        Score { earliness: Reverse(u64::MAX), ..self }
    }
}

impl Add for Score {
    type Output = Score;

    fn add(self, other: Score) -> Score {
        Score {
            reluctance: self.reluctance + other.reluctance,
            fallbacks: self.fallbacks + other.fallbacks,
            paid_abilities: self.paid_abilities + other.paid_abilities,
            wasted: self.wasted + other.wasted,
            versatility: self.versatility + other.versatility,
            earliness: Reverse(self.earliness.0 | other.earliness.0),
        }
    }
}
