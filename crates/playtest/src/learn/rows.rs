//! A number for each hidden unit, and sums of those in the widest vectors that the processor has. Each unit's numbers are
//! added in one order and never fused, so every processor gives the same bits.
//!
//! All that takes a `Simd` must be inlined into its `dispatch!`, or it is compiled for the oldest processor.

use fearless_simd::{Simd, f32x16, prelude::*};

pub const WIDTH: usize = 32;

/// What each hidden unit does with a sum below 0. The first few are linear, for what simply adds up.
const SLOPES: Row = {
    let mut slopes = [[0.05; 16]; 2];
    [slopes[0][0], slopes[0][1], slopes[0][2], slopes[0][3]] = [1.0; 4];
    Row(slopes)
};

/// It fills two lines of the cache exactly.
#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub struct Row([[f32; 16]; 2]);

/// A row in the processor's registers.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd>(f32x16<S>, f32x16<S>);

impl Row {
    pub const ZERO: Row = Row([[0.0; 16]; 2]);

    pub fn from_fn(number: impl Fn(usize) -> f32) -> Row {
        Row(std::array::from_fn(|half| std::array::from_fn(|unit| number(16 * half + unit))))
    }

    pub fn numbers(&self) -> [f32; WIDTH] {
        std::array::from_fn(|unit| self.0[unit / 16][unit % 16])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Lanes<S> {
        Lanes(f32x16::load_array_ref(simd, &self.0[0]), f32x16::load_array_ref(simd, &self.0[1]))
    }

    #[inline(always)]
    pub fn add_scaled<S: Simd>(&mut self, other: Lanes<S>, factor: f32) {
        *self = self.load(other.simd()).plus(other, factor).row();
    }
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn simd(self) -> S {
        self.0.simd
    }

    #[inline(always)]
    pub fn row(self) -> Row {
        Row([self.0.to_array(), self.1.to_array()])
    }

    #[inline(always)]
    pub fn plus(self, other: Self, factor: f32) -> Self {
        Lanes(self.0 + other.0 * factor, self.1 + other.1 * factor)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        let ((first, second), (third, fourth)) = ((self.0 * other.0).split(), (self.1 * other.1).split());
        let [a, b, c, d, e, f, g, h] = ((first + second) + (third + fourth)).to_array();
        ((a + b) + (c + d)) + ((e + f) + (g + h))
    }

    #[inline(always)]
    pub fn activated(self) -> Self {
        let slopes = SLOPES.load(self.simd());
        Lanes(self.0.max(self.0 * slopes.0), self.1.max(self.1 * slopes.1))
    }

    /// What it asks of these sums that their score, with these weights, should rise by `push`.
    #[inline(always)]
    pub fn gradient(self, weights: Self, push: f32) -> Self {
        let (slopes, one) = (SLOPES.load(self.simd()), f32x16::splat(self.simd(), 1.0));
        Lanes(
            weights.0 * push * self.0.simd_lt(0.0).select(slopes.0, one),
            weights.1 * push * self.1.simd_lt(0.0).select(slopes.1, one),
        )
    }
}
