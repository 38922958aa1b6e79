//! Training by self-play. While one round of games is played, the two networks each learn from the round before. No sum
//! is shared among threads, so their number cannot change the result.

use super::features::Layout;
use super::network::Trainee;
use super::policy::{Model, Weights};
use super::selfplay::{Experience, Game, Reward};
use super::update::{Rates, improve_policy, improve_value};
use cardwright_engine::{DeckChoice, Rng};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// The work that an effort of 1 allows. It is counted from features, options and steps of the rules, and not in seconds.
const WORK: f64 = 0.8e9;
/// A small game has nothing more to teach after this many games, for an effort of 1.
const MOST_GAMES: f64 = 600_000.0;
/// The parts of a round that threads can take.
const SHARDS: usize = 8;
/// The moves that a round should give to learn from.
const SAMPLES_OF_A_ROUND: f64 = 2_000.0;
/// Self-play circles round a mixed strategy and does not settle on it, so the policy that is kept is the mean from this share
/// of training on.
const AVERAGED_FROM: f64 = 0.6;
/// Where a seat makes fewer choices than this in a game, each is easily read and must be mixed more, by up to `MOST_MIXING`
/// times. In a long game that much mixing only adds mistakes.
const FEW_CHOICES: f32 = 12.0;
const MOST_MIXING: f32 = 3.0;

/// A setting at the start of training and at its end.
struct Schedule(f32, f32);

const POLICY_RATE: Schedule = Schedule(0.003, 0.0);
const VALUE_RATE: Schedule = Schedule(0.002, 0.0004);
const ENTROPY: Schedule = Schedule(0.06, 0.015);
/// The share of the reward that comes from the game's aims, and not from its payoff.
const AIMS: Schedule = Schedule(0.6, 0.1);
/// The share of games against random players, who show the bot positions that its own play has left behind.
const RANDOM_GAMES: Schedule = Schedule(0.1, 0.05);

impl Schedule {
    /// It stops just short of the end, so that the last rounds still teach something.
    fn at(&self, stage: f32) -> f32 {
        self.1 + (self.0 - self.1) * (1.0 - stage).max(0.02)
    }
}

/// What a bot is to learn.
pub struct Course {
    pub layout: Arc<Layout>,
    /// Each game seats some of these. With none, the game's first deck is played.
    pub decks: Vec<DeckChoice>,
    pub effort: f64,
    pub seed: u64,
    /// What it knows already, from another version of the game.
    pub start: Option<Arc<Weights>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Trained {
    pub weights: Arc<Weights>,
    /// As they were after half the work.
    pub halfway: Arc<Weights>,
    pub games: u64,
    pub decisions: u64,
}

/// A mean and a spread that follow the latest rounds.
#[derive(Default, Clone, Copy)]
struct Gauge {
    weight: f32,
    sum: f32,
    squares: f32,
}

impl Gauge {
    fn add_round(&mut self, values: impl Iterator<Item = f32>) {
        *self = Self { weight: 0.95 * self.weight, sum: 0.95 * self.sum, squares: 0.95 * self.squares };
        values.for_each(|value| {
            *self = Self { weight: self.weight + 1.0, sum: self.sum + value, squares: self.squares + value * value }
        });
    }

    fn middle_and_unit(self) -> (f32, f32) {
        let middle = self.sum / self.weight.max(1.0);
        (middle, (self.squares / self.weight.max(1.0) - middle * middle).max(0.0).sqrt().max(0.25))
    }
}

impl Course {
    fn decks_of_a_game(&self, rng: &mut Rng) -> Vec<DeckChoice> {
        let players = self.layout.program.players;
        match self.decks.len() {
            0 | 1 => self.decks.to_vec(),
            count if count == players => {
                let shift = rng.below(count);
                (0..count).map(|seat| self.decks[(seat + shift) % count].clone()).collect()
            }
            count => (0..players).map(|_| self.decks[rng.below(count)].clone()).collect(),
        }
    }

    fn play_shard(&self, shard: &mut Experience, games: Range<u64>, model: &Model, stage: f32) {
        let (program, mut rng) = (&self.layout.program, Rng::new(self.seed, games.start));
        shard.clear();
        for _ in games {
            let is_against_random = (rng.below(1000) as f32) < 1000.0 * RANDOM_GAMES.at(stage);
            let side = rng.below(program.sides);
            let learners = if is_against_random { program.side(side) } else { !0 };
            shard.play(model, learners, &self.decks_of_a_game(&mut rng), &mut rng);
        }
    }

    /// `report` is given the share that is done and the model so far, and says whether to go on. None if it did not.
    pub fn train(&self, mut report: impl FnMut(f64, &Model) -> bool) -> Option<Trained> {
        let start = self.start.clone().unwrap_or_default();
        let (mut policy, mut value) =
            (Trainee::new(start.policy.clone(), self.seed), Trainee::new(start.value.clone(), !self.seed));
        let mut model = Model { layout: Arc::clone(&self.layout), weights: start };
        let (mut halfway, mut mean_policy, mut averaged, mut mixing) = (None, policy.network.clone(), 0.0, 1.0);
        let [mut playing, mut played]: [Vec<Experience>; 2] =
            [(); 2].map(|()| (0..SHARDS).map(|_| Experience::default()).collect());
        let (mut payoffs, mut standings) = (Gauge::default(), Gauge::default());
        let (mut work, mut games, mut decisions, mut round_games, mut progress) = (0, 0, 0, SHARDS as u64, 0.0);
        // A bot that knows the game already takes up the schedule near its end.
        let known = if self.start.is_some() { 0.6 } else { 0.0 };
        for round in 0_u64.. {
            let stage = known + (1.0 - known) * progress as f32;
            let rates = Rates {
                policy: POLICY_RATE.at(stage),
                value: VALUE_RATE.at(stage),
                entropy: mixing * ENTROPY.at(stage),
            };
            let play = |(number, shard): (usize, &mut Experience)| {
                let edge = |number: usize| games + round_games * number as u64 / SHARDS as u64;
                self.play_shard(shard, edge(number)..edge(number + 1), &model, stage)
            };
            let rng = |stream: u64| Rng::new(!self.seed, 2 * round + stream);
            rayon::scope(|scope| {
                scope.spawn(|_| improve_policy(&mut policy, &played, &rates, &mut rng(0)));
                scope.spawn(|_| improve_value(&mut value, &played, &rates, &mut rng(1)));
                playing.par_iter_mut().with_max_len(1).enumerate().for_each(play);
            });
            std::mem::swap(&mut playing, &mut played);

            let results = || played.iter().flat_map(|shard| &shard.games).flat_map(|game| &game.results);
            payoffs.add_round(results().map(|result| result.payoff));
            standings.add_round(results().map(|result| result.standing));
            let aims = if self.layout.program.advice.aims.is_empty() { 0.0 } else { AIMS.at(stage) };
            played
                .iter_mut()
                .for_each(|shard| shard.look_back(|game, seat| reward(game, seat, [payoffs, standings], aims)));

            let weights = Arc::make_mut(&mut model.weights);
            weights.policy.clone_from(&policy.network);
            weights.value.clone_from(&value.network);
            weights.payoff_scale = payoffs.middle_and_unit();
            let total = |of: fn(&Experience) -> u64| played.iter().map(of).sum::<u64>();
            let (samples, round_work) = (total(|shard| shard.samples.len() as u64), total(|shard| shard.work));
            (work, games, decisions) =
                (work + round_work, games + round_games, decisions + total(|shard| shard.decisions));
            let before = progress;
            progress = (work as f64 / WORK).max(games as f64 / MOST_GAMES) / self.effort;
            averaged += f32::from(progress >= AVERAGED_FROM);
            mean_policy.move_towards(&policy.network, 1.0 / averaged.max(1.0));
            let seats = round_games * self.layout.program.players as u64;
            mixing = (FEW_CHOICES * seats as f32 / samples.max(1) as f32).sqrt().clamp(1.0, MOST_MIXING);
            if progress >= 0.5 {
                halfway.get_or_insert_with(|| Arc::clone(&model.weights));
            }
            if !report(progress.min(1.0), &model) {
                return None;
            }
            // There is nothing to learn from a game that always fails, or that offers no choice.
            if progress >= 1.0 || round >= 3 && policy.network.is_blank() && samples == 0 {
                break;
            }
            // However little the effort or slow the game, there are enough rounds to learn in.
            let for_samples = SAMPLES_OF_A_ROUND / samples.max(1) as f64;
            let for_work = 0.01 / (progress - before);
            round_games = ((round_games as f64 * for_samples.min(for_work).min(4.0)) as u64).max(SHARDS as u64);
        }
        Arc::make_mut(&mut model.weights).policy = mean_policy;
        Some(Trained {
            halfway: halfway.unwrap_or_else(|| Arc::clone(&model.weights)),
            weights: model.weights,
            games,
            decisions,
        })
    }
}

/// The aims tell good losses from bad ones, which is all there is to learn from while a bot never wins.
fn reward(game: &Game, seat: usize, gauges: [Gauge; 2], share_of_aims: f32) -> f32 {
    let Reward { payoff, standing } = game.results[seat];
    let [payoff, standing] = [(payoff, gauges[0]), (standing, gauges[1])].map(|(value, gauge)| {
        let (middle, unit) = gauge.middle_and_unit();
        (value - middle) / unit
    });
    (1.0 - share_of_aims) * payoff + share_of_aims * standing.clamp(-3.0, 3.0) - f32::from(!game.is_over)
}
