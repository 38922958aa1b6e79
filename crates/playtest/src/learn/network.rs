//! A network with one hidden layer over sparse features. Its sums are made in a fixed order, so it learns the same on
//! every machine.

use super::features::{Feature, mix};
use serde::{Deserialize, Serialize};
use wide::{CmpLt, f32x8};

const WIDTH: usize = 32;
/// Keys are told apart by this many bits. Two that agree in them share their weights.
const KEY_BITS: u32 = 18;
const MOST_ROWS: usize = u16::MAX as usize;
/// The spread of a new row's weights. Hidden units that began alike would stay alike.
const FIRST_INPUTS: f32 = 0.06;
const FIRST_OUTPUTS: f32 = 0.25;
/// The share of a row's mean squared gradient that is kept at each of its steps.
const MEMORY: f32 = 0.98;
/// Added to a row's usual gradient, so that one which is always faint is not blown up into noise.
const DAMPING: f32 = 0.02;

/// A number for each hidden unit.
pub type Row = [f32x8; WIDTH / 8];
pub const ZERO: Row = [f32x8::ZERO; WIDTH / 8];

/// What each hidden unit does with a sum below 0. The first few are linear, for what simply adds up.
const SLOPES: Row = {
    let mut slopes = [f32x8::new([0.05; 8]); WIDTH / 8];
    slopes[0] = f32x8::new([1.0, 1.0, 1.0, 1.0, 0.05, 0.05, 0.05, 0.05]);
    slopes
};

/// Each row that is in use, with its key.
type Saved = Vec<(u32, [[f32; 8]; WIDTH / 8])>;

#[derive(Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Network {
    /// By key: its row. Row 0 is all zeros, and stands for every feature that has not been met.
    places: Vec<u16>,
    rows: Vec<Row>,
}

impl Default for Network {
    fn default() -> Self {
        Self { places: vec![0; 1 << KEY_BITS], rows: vec![ZERO] }
    }
}

impl Clone for Network {
    fn clone(&self) -> Self {
        Self { places: self.places.clone(), rows: self.rows.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.places.clone_from(&source.places);
        self.rows.clone_from(&source.rows);
    }
}

impl From<Saved> for Network {
    fn from(saved: Saved) -> Self {
        let mut network = Self::default();
        for (key, row) in saved.into_iter().take(MOST_ROWS - 1) {
            network.places[slot(key)] = network.rows.len() as u16;
            network.rows.push(row.map(f32x8::new));
        }
        network
    }
}

impl From<Network> for Saved {
    fn from(network: Network) -> Self {
        let used = (0..).zip(&network.places).filter(|(_, place)| **place != 0);
        used.map(|(key, &place)| (key, network.rows[usize::from(place)].map(f32x8::to_array))).collect()
    }
}

#[inline]
fn slot(key: u32) -> usize {
    key as usize & ((1 << KEY_BITS) - 1)
}

#[inline(always)]
fn each_eighth(of: impl Fn(usize) -> f32x8) -> Row {
    [of(0), of(1), of(2), of(3)]
}

#[inline(always)]
pub fn add_scaled(sum: &mut Row, row: &Row, factor: f32) {
    *sum = each_eighth(|part| sum[part] + row[part] * f32x8::splat(factor));
}

#[inline(always)]
fn dot(a: &Row, b: &Row) -> f32 {
    // The library's own sum goes in an order that depends on the processor.
    let [a, b, c, d, e, f, g, h] = ((a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])).to_array();
    ((a + b) + (c + d)) + ((e + f) + (g + h))
}

#[inline(always)]
fn activate(sums: &Row) -> Row {
    each_eighth(|part| sums[part].fast_max(sums[part] * SLOPES[part]))
}

impl Network {
    pub fn is_blank(&self) -> bool {
        self.rows.len() == 1
    }

    /// Moves this share of the way to a later state of itself. Rows are only ever added, so they keep their places.
    pub fn move_towards(&mut self, later: &Network, share: f32) {
        for (own, new) in self.rows.iter_mut().zip(&later.rows) {
            *own = each_eighth(|part| own[part] + (new[part] - own[part]) * f32x8::splat(share));
        }
        if self.rows.len() < later.rows.len() {
            self.rows.extend_from_slice(&later.rows[self.rows.len()..]);
            self.places.clone_from(&later.places);
        }
    }

    #[inline(always)]
    fn row(&self, key: u32) -> &Row {
        &self.rows[usize::from(self.places[slot(key)])]
    }

    /// The hidden units' sums with some more features.
    #[inline]
    pub fn sums(&self, mut sums: Row, features: &[Feature]) -> Row {
        for feature in features {
            add_scaled(&mut sums, self.row(feature.id), feature.value);
        }
        sums
    }

    /// `output` is the key of the weights that the hidden units are read with.
    #[inline]
    pub fn score(&self, sums: &Row, output: u32) -> f32 {
        dot(&activate(sums), self.row(output))
    }
}

/// A network that is learning, by RMSprop with one rate for each row.
pub struct Trainee {
    pub network: Network,
    seed: u64,
    gradients: Vec<Row>,
    /// By row: its mean squared gradient, how much of that is from experience, and whether it is in `touched`.
    history: Vec<(f32, f32, bool)>,
    touched: Vec<u16>,
}

impl Trainee {
    pub fn new(network: Network, seed: u64) -> Self {
        let rows = network.rows.len();
        Self { network, seed, gradients: vec![ZERO; rows], history: vec![(0.0, 0.0, false); rows], touched: Vec::new() }
    }

    #[inline(always)]
    fn gradient(&mut self, key: u32, spread: f32) -> &mut Row {
        let place = match self.network.places[slot(key)] {
            0 => self.add_row(key, spread),
            place => place,
        };
        if !std::mem::replace(&mut self.history[usize::from(place)].2, true) {
            self.touched.push(place);
        }
        &mut self.gradients[usize::from(place)]
    }

    #[cold]
    fn add_row(&mut self, key: u32, spread: f32) -> u16 {
        let place = self.network.rows.len();
        if place >= MOST_ROWS {
            return 0;
        }
        let random = |unit: usize| (mix(mix(self.seed, slot(key)), unit) as i16) as f32 / 32768.0 * spread;
        self.network.rows.push(each_eighth(|part| f32x8::new(std::array::from_fn(|unit| random(8 * part + unit)))));
        self.network.places[slot(key)] = place as u16;
        self.gradients.push(ZERO);
        self.history.push((0.0, 0.0, false));
        place as u16
    }

    /// Asks for a score to rise by `push`, and gives what that asks of the hidden units' sums.
    #[inline]
    pub fn push_score(&mut self, sums: &Row, output: u32, push: f32) -> Row {
        add_scaled(self.gradient(output, FIRST_OUTPUTS), &activate(sums), push);
        let weights = self.network.row(output);
        each_eighth(|part| weights[part] * push * sums[part].cmp_lt(f32x8::ZERO).blend(SLOPES[part], f32x8::ONE))
    }

    #[inline]
    pub fn push_sums(&mut self, features: &[Feature], push: &Row) {
        let push = *push;
        for feature in features {
            add_scaled(self.gradient(feature.id, FIRST_INPUTS), &push, feature.value);
        }
    }

    /// Does what has been asked since the last step.
    pub fn step(&mut self, rate: f32) {
        for place in self.touched.drain(..).map(usize::from) {
            let gradient = std::mem::replace(&mut self.gradients[place], ZERO);
            let (square, weight, is_touched) = &mut self.history[place];
            *is_touched = false;
            *square = MEMORY * *square + (1.0 - MEMORY) * dot(&gradient, &gradient) / WIDTH as f32;
            *weight = MEMORY * *weight + (1.0 - MEMORY);
            if place != 0 {
                add_scaled(&mut self.network.rows[place], &gradient, rate / ((*square / *weight).sqrt() + DAMPING));
            }
        }
    }
}
