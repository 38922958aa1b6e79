//! Learning from a round of games: proximal policy optimisation with a bonus for entropy, which keeps play mixed where
//! it must be.

use super::network::Trainee;
use super::policy::{Trace, VALUE, softmax};
use super::rows::{Lanes, Row};
use super::selfplay::{Experience, Sample};
use cardwright_engine::Rng;
use fearless_simd::{Level, Simd, dispatch};

/// A move is left alone once its chance has changed by this share since it was played.
const TRUST: f32 = 0.25;
/// The moves whose gradients make one step.
const POLICY_BATCH: usize = 128;
const VALUE_BATCH: usize = 64;

pub struct Rates {
    pub policy: f32,
    pub value: f32,
    /// The weight of entropy, in standard deviations of the advantage.
    pub entropy: f32,
}

fn shuffled<'a>(round: &'a [Experience], rng: &mut Rng) -> Vec<(&'a Trace, &'a Sample)> {
    let samples = round.iter().flat_map(|games| games.samples.iter().map(|sample| (games.trace(), sample)));
    let mut samples: Vec<_> = samples.collect();
    rng.shuffle(&mut samples);
    samples
}

pub fn improve_value(value: &mut Trainee, round: &[Experience], rates: &Rates, rng: &mut Rng) {
    let samples = shuffled(round, rng);
    dispatch!(Level::new(), simd => fit_value(simd, value, &samples, rates.value));
}

#[inline(always)]
fn fit_value<S: Simd>(simd: S, value: &mut Trainee, samples: &[(&Trace, &Sample)], rate: f32) {
    for batch in samples.chunks(VALUE_BATCH) {
        for (trace, sample) in batch {
            let features = &trace.features[sample.position.clone()];
            let sums = value.network.sums(Row::ZERO.load(simd), features);
            let error = sample.target - value.network.score(sums, VALUE);
            let push = value.push_score(sums, VALUE, error.clamp(-3.0, 3.0));
            value.push_sums(features, push);
        }
        value.step(simd, rate);
    }
}

pub fn improve_policy(policy: &mut Trainee, round: &[Experience], rates: &Rates, rng: &mut Rng) {
    let samples = shuffled(round, rng);
    dispatch!(Level::new(), simd => fit_policy(simd, policy, &samples, rates));
}

#[inline(always)]
fn fit_policy<S: Simd>(simd: S, policy: &mut Trainee, samples: &[(&Trace, &Sample)], rates: &Rates) {
    let squares: f32 = samples.iter().map(|(_, sample)| (sample.target - sample.value).powi(2)).sum();
    let spread = (squares / samples.len().max(1) as f32).sqrt().max(1e-3);
    let mut weighing =
        Weighing { zero: Row::ZERO.load(simd), sums: Vec::new(), chances: Vec::new(), logarithms: Vec::new() };
    for batch in samples.chunks(POLICY_BATCH) {
        for &(trace, sample) in batch {
            let advantage = ((sample.target - sample.value) / spread).clamp(-6.0, 6.0);
            let ratio = libm::expf(weighing.weigh(policy, trace, sample) - sample.surprise);
            let is_done = if advantage > 0.0 { ratio > 1.0 + TRUST } else { ratio < 1.0 - TRUST };
            weighing.push(policy, trace, sample, if is_done { 0.0 } else { advantage * ratio.min(2.0) }, rates.entropy);
        }
        policy.step(simd, rates.policy);
    }
}

/// The options of one move, as the policy now sees them.
struct Weighing<S: Simd> {
    zero: Lanes<S>,
    sums: Vec<Lanes<S>>,
    chances: Vec<f32>,
    logarithms: Vec<f32>,
}

impl<S: Simd> Weighing<S> {
    /// Gives the logarithm of the move's chance.
    #[inline(always)]
    fn weigh(&mut self, policy: &Trainee, trace: &Trace, sample: &Sample) -> f32 {
        let network = &policy.network;
        let (mut sums, mut surprise) = (network.sums(self.zero, &trace.features[sample.position.clone()]), 0.0);
        self.sums.clear();
        self.chances.clear();
        self.logarithms.clear();
        for stage in &trace.stages[sample.stages.clone()] {
            sums = network.sums(sums, &trace.features[stage.context.clone()]);
            let first = self.sums.len();
            for (output, own) in trace.options(stage) {
                let sums = network.sums(sums, own);
                self.chances.push(network.score(sums, output));
                self.sums.push(sums);
            }
            self.logarithms.extend_from_slice(&self.chances[first..]);
            let divisor = softmax(&mut self.chances[first..]);
            self.logarithms[first..].iter_mut().for_each(|score| *score -= divisor);
            surprise += self.logarithms[first + stage.chosen];
        }
        surprise
    }

    #[inline(always)]
    fn push(&self, policy: &mut Trainee, trace: &Trace, sample: &Sample, advantage: f32, bonus: f32) {
        let (mut shared, mut end) = (self.zero, self.sums.len());
        for stage in trace.stages[sample.stages.clone()].iter().rev() {
            let first = end - stage.options.len();
            let (chances, logarithms) = (&self.chances[first..end], &self.logarithms[first..end]);
            let entropy: f32 = chances.iter().zip(logarithms).map(|(chance, logarithm)| -chance * logarithm).sum();
            for (at, (output, own)) in trace.options(stage).enumerate() {
                let push = advantage * (f32::from(at == stage.chosen) - chances[at])
                    - bonus * chances[at] * (logarithms[at] + entropy);
                // Most options are soon so unlikely that the work would change nothing.
                if push.abs() > 2e-4 {
                    let push = policy.push_score(self.sums[first + at], output, push);
                    policy.push_sums(own, push);
                    shared = shared.plus(push, 1.0);
                }
            }
            policy.push_sums(&trace.features[stage.context.clone()], shared);
            end = first;
        }
        if shared.row() != Row::ZERO {
            policy.push_sums(&trace.features[sample.position.clone()], shared);
        }
    }
}
