//! Making a move with what has been learned, one pick after another.

use super::features::{Earlier, Feature, Layout, Reader};
use super::network::Network;
use super::rows::Row;
use cardwright_engine::search::{Sight, Step};
use cardwright_engine::{Failure, Move, Rng, State};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// Of more options than this, a random selection is weighed.
const MOST_OPTIONS: usize = 96;
/// Outside training, an option that is this much less likely than the best is only noise, and is never taken.
const LEAST_ODDS: f32 = 0.08;
/// The key of the value's output weights.
pub const VALUE: u32 = 1;

/// The policy scores options, and the value says how well the seat that must decide stands.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Weights {
    pub policy: Network,
    pub value: Network,
    /// The payoff that a value of 0 stands for, and what each further unit adds.
    pub payoff_scale: (f32, f32),
}

/// Weights, for one version of a game.
#[derive(Clone)]
pub struct Model {
    pub layout: Arc<Layout>,
    pub weights: Arc<Weights>,
}

/// The features of some moves, as they were weighed.
#[derive(Default)]
pub struct Trace {
    pub features: Vec<Feature>,
    pub stages: Vec<Stage>,
    /// The key of each option's action and pick, and where its features end.
    pub options: Vec<(u32, usize)>,
}

/// One pick among several.
pub struct Stage {
    /// The features that hold from this pick on. Those of its first option follow them.
    pub context: Range<usize>,
    pub options: Range<usize>,
    pub chosen: usize,
}

impl Trace {
    pub fn clear(&mut self) {
        self.features.clear();
        self.stages.clear();
        self.options.clear();
    }

    /// Each option's output key and features.
    pub fn options(&self, stage: &Stage) -> impl Iterator<Item = (u32, &[Feature])> {
        let mut start = stage.context.end;
        self.options[stage.options.clone()]
            .iter()
            .map(move |&(output, end)| (output, &self.features[std::mem::replace(&mut start, end)..end]))
    }
}

/// Turns scores into chances, in place, and gives the logarithm of what they were divided by.
pub fn softmax(scores: &mut [f32]) -> f32 {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = libm::expf((*score - best).max(-30.0)));
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    best + libm::logf(total)
}

pub fn draw(chances: &[f32], least_odds: f32, rng: &mut Rng) -> usize {
    let floor = least_odds * chances.iter().copied().fold(0.0, f32::max);
    let likely = || chances.iter().enumerate().filter(|(_, chance)| **chance >= floor);
    let mut left = rng.below(1 << 24) as f32 / (1 << 24) as f32 * likely().map(|(_, chance)| chance).sum::<f32>();
    let drawn = likely().find(|(_, chance)| {
        left -= **chance;
        left < 0.0
    });
    drawn.or(likely().next_back()).map_or(0, |(position, _)| position)
}

/// The buffers that moves are made in.
#[derive(Default)]
pub struct Mind {
    pub trace: Trace,
    /// Where the features of the last position that was weighed are. A forced move has none.
    pub position: Option<Range<usize>>,
    /// The logarithm of the last move's chance.
    pub surprise: f32,
    pub work: u64,
    reader: Reader,
    steps: Vec<Step>,
    chances: Vec<f32>,
    pending: Vec<Feature>,
    own: Vec<Feature>,
}

/// Picks one of some steps, given their chances.
pub type Chooser<'a> = &'a mut dyn FnMut(&[Step], &[f32], &mut Rng) -> usize;

impl Mind {
    /// The move that the model would play.
    pub fn play(&mut self, model: &Model, state: &mut State, seat: usize, rng: &mut Rng) -> Result<Move, Failure> {
        self.trace.clear();
        self.decide(model, state, seat, &mut |_, chances, rng| draw(chances, LEAST_ODDS, rng), rng)
    }

    /// How well the seat stands, as a payoff.
    pub fn worth(&mut self, model: &Model, state: &mut State, seat: usize) -> Result<f32, Failure> {
        self.trace.clear();
        self.read(&model.layout, &mut state.sight(seat)?);
        let (middle, unit) = model.weights.payoff_scale;
        Ok(middle + unit * self.value(&model.weights))
    }

    /// The value of the last position that was weighed.
    pub fn value(&self, weights: &Weights) -> f32 {
        let features = &self.trace.features[self.position.clone().unwrap_or_default()];
        let (mut sums, mut value) = (Row::ZERO, 0.0);
        weights.value.weigh(&mut sums, features, [(VALUE, &[][..])], |score| value = score);
        value
    }

    fn read(&mut self, layout: &Layout, sight: &mut Sight<'_>) -> Range<usize> {
        let start = self.trace.features.len();
        self.reader.read(layout, sight, &mut self.trace.features);
        self.trace.features[start..].iter_mut().for_each(|feature| feature.id = layout.keys[feature.id as usize]);
        self.position.insert(start..self.trace.features.len()).clone()
    }

    /// Makes a move, and adds to the trace each pick that had a choice.
    pub fn decide(
        &mut self,
        model: &Model,
        state: &mut State,
        seat: usize,
        choose: Chooser<'_>,
        rng: &mut Rng,
    ) -> Result<Move, Failure> {
        let (stages, features) = (self.trace.stages.len(), self.trace.features.len());
        let made = self.walk(model, &mut state.sight(seat)?, choose, rng);
        match made {
            // A random player can find a move where listing them all is past the limit on work.
            Err(failure) if failure.code == "too-costly" => {
                self.work += 20_000_000;
                self.position = None;
                self.trace.stages.truncate(stages);
                self.trace.features.truncate(features);
                state.random_move(seat, rng)
            }
            made => made,
        }
    }

    fn walk(
        &mut self,
        model: &Model,
        sight: &mut Sight<'_>,
        choose: Chooser<'_>,
        rng: &mut Rng,
    ) -> Result<Move, Failure> {
        let (layout, policy) = (&*model.layout, &model.weights.policy);
        let (mut chosen, mut earlier, mut sums) = (Move::default(), Earlier::default(), Row::ZERO);
        (self.position, self.surprise) = (None, 0.0);
        self.pending.clear();
        loop {
            let pick = sight.steps(&chosen, &mut self.steps)?;
            self.work += self.steps.len() as u64;
            if self.steps.is_empty() {
                break;
            }
            thin_out(&mut self.steps, rng);
            if let [only @ Step { is_last: true, .. }] = &self.steps[..] {
                chosen.push(only);
                break;
            }
            if self.position.is_none() {
                let position = self.read(layout, sight);
                policy.weigh(&mut sums, &self.trace.features[position], [], drop);
                layout.offers(&self.steps, &mut self.pending);
            }
            let trace = &mut self.trace;
            let (start, first_option) = (trace.features.len(), trace.options.len());
            trace.features.extend_from_slice(&self.pending);
            let context = start..trace.features.len();
            let end = |output, end| trace.options.push((output, end));
            self.reader.options(layout, sight, (&self.steps, pick, &earlier), &mut trace.features, end);
            let mut stage = Stage { context, options: first_option..trace.options.len(), chosen: 0 };
            let is_choice = self.steps.len() > 1;
            if is_choice {
                self.chances.clear();
                policy.weigh(&mut sums, &self.pending, trace.options(&stage), |score| self.chances.push(score));
                self.pending.clear();
                softmax(&mut self.chances);
                stage.chosen = choose(&self.steps, &self.chances, rng);
                self.surprise += libm::logf(self.chances[stage.chosen]);
            }
            let step = self.steps[stage.chosen];
            chosen.push(&step);
            if !step.is_last {
                self.own.clear();
                self.own.extend(trace.options(&stage).nth(stage.chosen).into_iter().flat_map(|(_, own)| own));
                earlier.add(layout, sight, &step, &self.own, &mut self.pending);
            }
            if is_choice {
                trace.stages.push(stage);
            } else {
                trace.features.truncate(start);
                trace.options.truncate(first_option);
            }
            if step.is_last {
                break;
            }
        }
        self.work += sight.work();
        Ok(chosen)
    }
}

/// Keeps each action's first and last option, which are the ends of a range of numbers, and a random share of the rest.
fn thin_out(steps: &mut Vec<Step>, rng: &mut Rng) {
    let count = steps.len();
    if count > MOST_OPTIONS {
        let is_end = |at: usize| at == 0 || at + 1 == count || steps[at - 1].action_id() != steps[at + 1].action_id();
        *steps = (0..count).filter(|&at| is_end(at) || rng.below(count) < MOST_OPTIONS).map(|at| steps[at]).collect();
    }
}
