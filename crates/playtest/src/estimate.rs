//! Estimates and their intervals, from sums of integers, which come out the same in any order.

use distrs::{Normal, StudentsT};
use serde::{Deserialize, Serialize};

/// The share of intervals that may miss the truth.
const RISK: f64 = 0.05;

/// A measured rate or mean, with its 95% interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// What was measured.
    pub value: f64,
    /// The low end of the interval.
    pub low: f64,
    /// The high end of the interval.
    pub high: f64,
}

impl Estimate {
    pub(crate) fn around(value: f64, margin: f64) -> Self {
        Self { value, low: value - margin, high: value + margin }
    }

    /// A rate, with Wilson's interval.
    pub(crate) fn rate(hits: u64, tries: u64) -> Self {
        Self::rate_within(hits, tries, deviations(1))
    }

    pub(crate) fn rate_within(hits: u64, tries: u64, deviations: f64) -> Self {
        if tries == 0 {
            return Self { value: 0.0, low: 0.0, high: 1.0 };
        }
        let (tries, square) = (tries as f64, deviations * deviations);
        let value = hits as f64 / tries;
        let middle = (value * tries + square / 2.0) / (tries + square);
        let margin = deviations * (value * (1.0 - value) * tries + square / 4.0).sqrt() / (tries + square);
        Self { value, low: (middle - margin).clamp(0.0, value), high: (middle + margin).clamp(value, 1.0) }
    }

    /// The longer arm of the interval.
    pub(crate) fn margin(&self) -> f64 {
        (self.high - self.value).max(self.value - self.low)
    }

    pub(crate) fn excludes(&self, value: f64) -> bool {
        value < self.low || value > self.high
    }

    /// For a difference of two rates.
    pub(crate) fn within_one(self) -> Self {
        Self { low: self.low.max(-1.0), high: self.high.min(1.0), ..self }
    }
}

/// The standard deviations on each side of an interval, if this many intervals are all to hold at once (Bonferroni).
pub(crate) fn deviations(comparisons: usize) -> f64 {
    Normal::ppf(upper_share(comparisons), 0.0, 1.0)
}

/// The share of a distribution that lies below the high end of each interval.
fn upper_share(comparisons: usize) -> f64 {
    1.0 - RISK / (2 * comparisons.max(1)) as f64
}

/// The count, sum and sum of squares of some numbers.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Moments {
    pub count: u64,
    pub sum: i128,
    squares: i128,
}

impl Moments {
    pub fn add(&mut self, value: i64) {
        self.add_many(value, 1);
    }

    pub fn add_many(&mut self, value: i64, times: u64) {
        let (value, copies) = (i128::from(value), i128::from(times));
        self.merge(&Self { count: times, sum: value * copies, squares: (value * value).saturating_mul(copies) });
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares = self.squares.saturating_add(other.squares);
    }

    pub fn mean(&self) -> Estimate {
        self.mean_among(1)
    }

    /// The standard deviation.
    pub fn spread(&self) -> f64 {
        let count = self.count.max(1) as f64;
        ((self.squares as f64 - self.sum as f64 / count * self.sum as f64).max(0.0) / (count - 1.0).max(1.0)).sqrt()
    }

    /// With Student's interval. One number alone says nothing of the spread, and gets an interval of no width.
    pub fn mean_among(&self, comparisons: usize) -> Estimate {
        let count = self.count.max(1) as f64;
        let t = StudentsT::ppf(upper_share(comparisons), (count - 1.0).max(1.0));
        Estimate::around(self.sum as f64 / count, t * self.spread() / count.sqrt())
    }

    /// The mean of differences that are all -1, 0 or 1, with Agresti and Min's interval for paired rates.
    pub fn paired_rate_within(&self, z: f64) -> Estimate {
        let (count, differing, net) = (self.count as f64 + 2.0, self.squares as f64 + 1.0, self.sum as f64);
        let around = Estimate::around(net / count, z * (differing - net * net / count).sqrt() / count);
        let value = net / self.count.max(1) as f64;
        Estimate { value, low: around.low.min(value), high: around.high.max(value) }.within_one()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: Estimate, low: f64, high: f64) {
        assert!((found.low - low).abs() < 2e-3 && (found.high - high).abs() < 2e-3, "{found:?}");
    }

    #[test]
    fn the_quantiles_are_those_of_the_tables() {
        for (comparisons, quantile) in [(1, 1.959964), (5, 2.575829), (50, 3.290527)] {
            assert!((deviations(comparisons) - quantile).abs() < 1e-5);
        }
    }

    #[test]
    fn rates_have_wilsons_interval() {
        assert_near(Estimate::rate(50, 100), 0.4038, 0.5962);
        assert_near(Estimate::rate(0, 20), 0.0, 0.1611);
        assert_near(Estimate::rate(0, 0), 0.0, 1.0);
    }

    #[test]
    fn means_have_students_interval() {
        let mut moments = Moments::default();
        (1..=10).for_each(|value| moments.add(value));
        // 5.5, give or take 2.262 times 0.9574.
        assert_near(moments.mean(), 3.336, 7.664);
    }

    #[test]
    fn students_quantiles_are_those_of_the_tables() {
        for (count, comparisons, quantile) in
            [(2, 1, 12.7062), (3, 1, 4.3027), (2, 5, 63.6567), (5, 50, 8.6103), (1_001, 1, 1.9623), (1 << 40, 1, 1.96)]
        {
            // These have a standard error of 1.
            let moments = Moments { count, sum: 0, squares: i128::from(count) * i128::from(count - 1) };
            assert_near(moments.mean_among(comparisons), -quantile, quantile);
        }
    }

    #[test]
    fn intervals_hold_the_truth_nineteen_times_in_twenty() {
        let (mut rng, mut held) = (cardwright_engine::Rng::new(3, 0), [0; 3]);
        for _ in 0..2_000 {
            let (mut hits, mut dice, mut paired) = (0, Moments::default(), Moments::default());
            for _ in 0..100 {
                hits += u64::from(rng.below(10) < 3);
                dice.add(rng.below(6) as i64 + 1);
                paired.add([1, 1, -1, 0, 0, 0, 0, 0, 0, 0][rng.below(10)]);
            }
            let found =
                [(Estimate::rate(hits, 100), 0.3), (dice.mean(), 3.5), (paired.paired_rate_within(deviations(1)), 0.1)];
            held.iter_mut()
                .zip(found)
                .for_each(|(held, (estimate, truth))| *held += u32::from(!estimate.excludes(truth)));
        }
        assert!(held.iter().all(|held| (1_860..=1_945).contains(held)), "{held:?}");
    }
}
