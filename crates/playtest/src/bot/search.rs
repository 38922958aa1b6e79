//! Looking ahead with what has been learned. The policy proposes moves, and each is followed through the same samples:
//! the seat's own later picks go down one tree, the other seats play by the policy, and the value judges where a line ends.

use super::tree::Tree;
use crate::learn::{Mind, Model, draw, utilities};
use cardwright_engine::search::{Sampler, Step};
use cardwright_engine::{Chance, Failure, Move, Rng, State, World};
use std::time::{Duration, Instant};

/// The moves that are compared, and the draws from the policy by which they are found.
const MOST_CANDIDATES: usize = 12;
const DRAWS: usize = 36;
/// Each move is to be followed at least this often, so a small budget compares fewer.
const FEWEST_LINES: u64 = 6;
/// A line stops after this many decisions, even if the seat has not been asked again.
const LONGEST_LINE: u64 = 200;
/// A move is dropped once it is this many standard errors behind the best.
const HOPELESS: f64 = 3.0;
/// The weight of the logarithm of a move's chance: in standard errors, and on top of that in spreads of the payoff.
const TRUST: f64 = 0.5;
const LEAST_TRUST: f32 = 0.004;

/// How long to search for each move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    Iterations(u32),
    Time(Duration),
}

struct Candidate {
    chosen: Move,
    key: u64,
    /// The logarithm of its chance under the policy.
    prior: f64,
    /// The sum of its lines' results, each less the mean of all moves in that sample.
    total: f64,
}

pub struct Search<'a> {
    model: &'a Model,
    seat: usize,
    /// The seat's own further decisions that a line goes through.
    depth: u32,
    mind: Mind,
    tree: Tree,
    path: Vec<u32>,
    pub iterations: u64,
}

impl<'a> Search<'a> {
    pub fn new(model: &'a Model, seat: usize, depth: u32) -> Self {
        let (mind, tree, path) = Default::default();
        Self { model, seat, depth, mind, tree, path, iterations: 0 }
    }

    /// The real state is used only as a person would use it: to list moves, and through the seat's sight.
    pub fn best_move(&mut self, state: &mut State, budget: Budget, rng: &mut Rng) -> Result<Move, Failure> {
        let began = Instant::now();
        let mut candidates = self.candidates(state, rng)?;
        if let Budget::Iterations(most) = budget {
            candidates.truncate((u64::from(most) / FEWEST_LINES).max(2) as usize);
        }
        if candidates.len() == 1 {
            return Ok(candidates.swap_remove(0).chosen);
        }
        let mut sampler = Sampler::with_knowledge(state, self.seat)?;
        let mut sample = sampler.sample(rng)?;
        let (mut line, mut results) = (sample.clone(), Vec::new());
        // A move at which the rules fail would spoil every comparison, and end a person's game.
        let is_playable = |candidate: &Candidate| {
            line.clone_from(&sample);
            line.apply(self.seat, &candidate.chosen, &mut World::new(Chance::seeded(0))).is_ok()
        };
        let (playable, failing): (Vec<_>, _) = candidates.into_iter().partition(is_playable);
        candidates = if playable.is_empty() { failing } else { playable };
        let (mut rounds, mut squares, mut freedom) = (0.0, 0.0, 0.0);
        while candidates.len() > 1 {
            let luck = rng.next_word();
            results.clear();
            for candidate in &candidates {
                line.clone_from(&sample);
                // A sample may be a position that real play cannot reach, so a failure in it is no fault.
                results.extend(self.follow(&mut line, candidate, luck).map(f64::from));
            }
            self.iterations += candidates.len() as u64;
            if results.len() == candidates.len() {
                let mean = results.iter().sum::<f64>() / results.len() as f64;
                candidates.iter_mut().zip(&results).for_each(|(candidate, result)| candidate.total += result - mean);
                squares += results.iter().map(|result| (result - mean).powi(2)).sum::<f64>();
                (rounds, freedom) = (rounds + 1.0, freedom + results.len() as f64 - 1.0);
                // The policy knows more than a few lines can show, so its word counts for as much as they are in doubt.
                let error = (squares / freedom / rounds).sqrt().max(1e-6);
                let floor = f64::from(LEAST_TRUST * self.model.weights.payoff_scale.1);
                let weight = TRUST * error + floor;
                let score = |candidate: &Candidate| candidate.total / rounds + weight * candidate.prior;
                candidates.sort_by(|a, b| score(b).total_cmp(&score(a)));
                let least = score(&candidates[0]) - HOPELESS * error;
                candidates.retain(|candidate| rounds < FEWEST_LINES as f64 || score(candidate) >= least);
            }
            let is_enough = match budget {
                Budget::Iterations(most) => self.iterations >= u64::from(most),
                Budget::Time(time) => began.elapsed() >= time,
            };
            if is_enough {
                break;
            }
            sampler.sample_into(&mut sample, rng)?;
        }
        Ok(candidates.swap_remove(0).chosen)
    }

    /// The likeliest moves, best first.
    fn candidates(&mut self, state: &mut State, rng: &mut Rng) -> Result<Vec<Candidate>, Failure> {
        let (mut found, mut counts, mut odds): (Vec<Candidate>, _, _) = (Vec::new(), Tree::default(), Vec::new());
        for _ in 0..DRAWS {
            let (mut key, mut is_exhausted) = (0, true);
            // Each draw goes where the policy's chances are furthest ahead of the draws so far.
            let mut choose = |steps: &[Step], chances: &[f32], _: &mut Rng| {
                let visits = |step: &Step| counts.find(Step::mix(key, step.key)).map_or(0, |node| node.visits);
                odds.clear();
                odds.extend(steps.iter().zip(chances).map(|(step, chance)| match visits(step) {
                    0 => chance.sqrt(),
                    _ if step.is_last => 0.0,
                    visits => chance.sqrt() / (1 + visits) as f32,
                }));
                let best = (0..odds.len()).rev().max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or(0);
                is_exhausted &= odds[best] == 0.0;
                key = Step::mix(key, steps[best].key);
                counts.node(key).into_iter().for_each(|node| counts.nodes[node as usize].add(0.0));
                best
            };
            self.mind.trace.clear();
            let chosen = self.mind.decide(self.model, state, self.seat, &mut choose, rng)?;
            if found.iter().all(|known| known.key != key) {
                found.push(Candidate { chosen, key, prior: self.mind.surprise.into(), total: 0.0 });
            }
            if is_exhausted || found.len() == MOST_CANDIDATES {
                break;
            }
        }
        found.sort_by(|a, b| b.prior.total_cmp(&a.prior));
        Ok(found)
    }

    /// What one line pays the seat. Lines with the same `luck` differ only by what was chosen in them.
    fn follow(&mut self, state: &mut State, candidate: &Candidate, luck: u64) -> Option<f32> {
        let (mut world, mut rng) = (World::new(Chance::seeded(luck)), Rng::new(luck, 0));
        let Self { model, seat, mind, tree, path, .. } = self;
        let (mut key, mut depth, limit) = (Some(candidate.key), self.depth, state.decisions() + LONGEST_LINE);
        path.clear();
        state.apply(*seat, &candidate.chosen, &mut world).ok()?;
        let result = loop {
            let Some(mover) = state.deciders().next() else { break utilities(state).nth(*seat)? };
            let is_own = mover == *seat;
            if is_own && depth == 0 || state.decisions() >= limit {
                break mind.worth(model, state, *seat).ok()?;
            }
            let is_open = !state.glance().is_simultaneous();
            let mut choose = |steps: &[Step], chances: &[f32], rng: &mut Rng| match key {
                Some(parent) if is_own => {
                    let best = tree.select(parent, steps, chances, model.weights.payoff_scale.1);
                    let node = tree.node(Step::mix(parent, steps[best].key));
                    path.extend(node);
                    key = node
                        .filter(|&node| tree.nodes[node as usize].visits > 0)
                        .map(|_| Step::mix(parent, steps[best].key));
                    best
                }
                _ => {
                    let drawn = draw(chances, if is_own { 0.3 } else { 0.0 }, rng);
                    key = key.map(|key| if is_open { Step::mix(key, steps[drawn].key) } else { key });
                    drawn
                }
            };
            mind.trace.clear();
            let chosen = mind.decide(model, state, mover, &mut choose, &mut rng).ok()?;
            depth -= u32::from(is_own);
            state.apply(mover, &chosen, &mut world).ok()?;
        };
        path.iter().for_each(|&node| tree.nodes[node as usize].add(result.into()));
        Some(result)
    }
}
