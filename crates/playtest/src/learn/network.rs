//! A network with one hidden layer over sparse features. Its sums are made in a fixed order, so it learns the same on
//! every machine.

use super::features::{Feature, mix};
use super::rows::{Lanes, Row, WIDTH};
use cardwright_engine::value::bits;
use fearless_simd::{Level, Simd, dispatch};
use serde::{Deserialize, Serialize};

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

/// Each row that is in use, with its key.
type Saved = Vec<(u32, [f32; WIDTH])>;

#[derive(Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Network {
    /// By key: its row. Row 0 is all zeros, and stands for every feature that has not been met.
    places: Vec<u16>,
    rows: Vec<Row>,
}

impl Default for Network {
    fn default() -> Self {
        Self { places: vec![0; 1 << KEY_BITS], rows: vec![Row::ZERO] }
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
            network.rows.push(Row::from_fn(|unit| row[unit]));
        }
        network
    }
}

impl From<Network> for Saved {
    fn from(network: Network) -> Self {
        let used = (0..).zip(&network.places).filter(|(_, place)| **place != 0);
        used.map(|(key, &place)| (key, network.rows[usize::from(place)].numbers())).collect()
    }
}

#[inline]
fn slot(key: u32) -> usize {
    key as usize & ((1 << KEY_BITS) - 1)
}

impl Network {
    pub fn is_blank(&self) -> bool {
        self.rows.len() == 1
    }

    /// Moves this share of the way to a later state of itself. Rows are only ever added, so they keep their places.
    pub fn move_towards(&mut self, later: &Network, share: f32) {
        for (own, new) in self.rows.iter_mut().zip(&later.rows) {
            let (old, new) = (own.numbers(), new.numbers());
            *own = Row::from_fn(|unit| old[unit] + (new[unit] - old[unit]) * share);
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
    #[inline(always)]
    pub fn sums<S: Simd>(&self, mut sums: Lanes<S>, features: &[Feature]) -> Lanes<S> {
        for feature in features {
            sums = sums.plus(self.row(feature.id).load(sums.simd()), feature.value);
        }
        sums
    }

    /// `output` is the key of the weights that the hidden units are read with.
    #[inline(always)]
    pub fn score<S: Simd>(&self, sums: Lanes<S>, output: u32) -> f32 {
        sums.activated().dot(self.row(output).load(sums.simd()))
    }

    /// Adds features to the sums, and then gives the score of each option, which is an output and further features.
    pub fn weigh<'f>(
        &self,
        sums: &mut Row,
        features: &[Feature],
        options: impl IntoIterator<Item = (u32, &'f [Feature])>,
        mut give: impl FnMut(f32),
    ) {
        dispatch!(Level::new(), simd => {
            let shared = self.sums(sums.load(simd), features);
            *sums = shared.row();
            for (output, own) in options {
                give(self.score(self.sums(shared, own), output));
            }
        });
    }
}

/// A network that is learning, by RMSprop with one rate for each row.
pub struct Trainee {
    pub network: Network,
    seed: u64,
    gradients: Vec<Row>,
    /// By row: its mean squared gradient, and how much of that is from experience.
    history: Vec<(f32, f32)>,
    /// A bit for each row that has been asked to change.
    touched: Box<[u64; MOST_ROWS.div_ceil(64)]>,
}

impl Trainee {
    pub fn new(network: Network, seed: u64) -> Self {
        let rows = network.rows.len();
        Self {
            network,
            seed,
            gradients: vec![Row::ZERO; rows],
            history: vec![(0.0, 0.0); rows],
            touched: Box::new([0; _]),
        }
    }

    #[inline(always)]
    fn gradient(&mut self, key: u32, spread: f32) -> &mut Row {
        let place = match self.network.places[slot(key)] {
            0 => self.add_row(key, spread),
            place => place,
        };
        self.touched[usize::from(place) / 64] |= 1 << (place % 64);
        &mut self.gradients[usize::from(place)]
    }

    #[cold]
    fn add_row(&mut self, key: u32, spread: f32) -> u16 {
        let place = self.network.rows.len();
        if place >= MOST_ROWS {
            return 0;
        }
        let random = |unit: usize| (mix(mix(self.seed, slot(key)), unit) as i16) as f32 / 32768.0 * spread;
        self.network.rows.push(Row::from_fn(random));
        self.network.places[slot(key)] = place as u16;
        self.gradients.push(Row::ZERO);
        self.history.push((0.0, 0.0));
        place as u16
    }

    /// Asks for a score to rise by `push`, and gives what that asks of the hidden units' sums.
    #[inline(always)]
    pub fn push_score<S: Simd>(&mut self, sums: Lanes<S>, output: u32, push: f32) -> Lanes<S> {
        self.gradient(output, FIRST_OUTPUTS).add_scaled(sums.activated(), push);
        sums.gradient(self.network.row(output).load(sums.simd()), push)
    }

    #[inline(always)]
    pub fn push_sums<S: Simd>(&mut self, features: &[Feature], push: Lanes<S>) {
        for feature in features {
            self.gradient(feature.id, FIRST_INPUTS).add_scaled(push, feature.value);
        }
    }

    /// Does what has been asked since the last step.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, rate: f32) {
        let words = self.touched.iter_mut().take(self.gradients.len().div_ceil(64)).enumerate();
        for place in words.flat_map(|(word, rows)| bits(std::mem::take(rows)).map(move |bit| 64 * word + bit)) {
            let gradient = std::mem::replace(&mut self.gradients[place], Row::ZERO).load(simd);
            let (square, weight) = &mut self.history[place];
            *square = MEMORY * *square + (1.0 - MEMORY) * gradient.dot(gradient) / WIDTH as f32;
            *weight = MEMORY * *weight + (1.0 - MEMORY);
            if place != 0 {
                self.network.rows[place].add_scaled(gradient, rate / ((*square / *weight).sqrt() + DAMPING));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted<S: Simd>(simd: S) -> (f32, Saved) {
        let (mut trainee, mut error) = (Trainee::new(Network::default(), 1), 0.0);
        let features = Vec::from_iter((2..40).map(|id| Feature { id, value: 1.0 / id as f32 }));
        for _ in 0..60 {
            let sums = trainee.network.sums(Row::ZERO.load(simd), &features);
            error = 0.7 - trainee.network.score(sums, 1);
            let push = trainee.push_score(sums, 1, error);
            trainee.push_sums(&features, push);
            trainee.step(simd, 0.003);
        }
        (error, trainee.network.into())
    }

    #[test]
    fn the_oldest_processor_learns_the_same_bits_as_this_one() {
        let [oldest, own] = [Level::baseline(), Level::new()].map(|level| dispatch!(level, simd => fitted(simd)));
        assert!(own.0.abs() < 0.05, "{}", own.0);
        assert_eq!(oldest, own);
    }
}
