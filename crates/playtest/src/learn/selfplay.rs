//! The games that a bot learns from.

use super::policy::{Mind, Model, Trace, draw};
use crate::session::refusal;
use cardwright_engine::program::MAX_PLAYERS;
use cardwright_engine::{Chance, DeckChoice, Failure, Rng, State, World};
use std::ops::Range;

/// A game that is not over after this many decisions is a loss for all, so that nobody learns to stall.
pub const LONGEST_GAME: u64 = 1_500;
/// What a decision costs besides its features, its options and its rules, in the time of one feature.
const WORK_OF_A_DECISION: u64 = 25;
/// A move is judged by what happens in about this part of the game after it: one twelfth. Further off, luck drowns it.
const STRETCHES: f32 = 12.0;

/// One move that had a choice in it.
pub struct Sample {
    pub seat: usize,
    pub position: Range<usize>,
    pub stages: Range<usize>,
    /// The logarithm of its chance, and the position's value, as they were then.
    pub surprise: f32,
    pub value: f32,
    /// What the value should have been.
    pub target: f32,
}

/// How a game came out for one seat.
#[derive(Clone, Copy, Default)]
pub struct Reward {
    pub payoff: f32,
    /// How near it came to the game's aims.
    pub standing: f32,
}

pub struct Game {
    pub samples: Range<usize>,
    pub results: Vec<Reward>,
    pub is_over: bool,
}

/// What some games taught.
#[derive(Default)]
pub struct Experience {
    pub mind: Mind,
    pub samples: Vec<Sample>,
    pub games: Vec<Game>,
    pub decisions: u64,
    pub work: u64,
}

/// How much better a seat did than the mean of the others. With one side, or no difference to be had, it is its own result.
pub fn margins(state: &State, own: impl Fn(usize) -> f32) -> impl Iterator<Item = f32> {
    let (players, has_rivals) = (state.program().players, state.program().sides > 1);
    let total: f32 = (0..players).map(&own).sum();
    (0..players)
        .map(move |seat| if has_rivals { own(seat) - (total - own(seat)) / (players - 1) as f32 } else { own(seat) })
}

/// What each seat tries to raise, once the game is over. A side that plays alone must mind losing, whatever it is paid.
pub fn utilities(state: &State) -> impl Iterator<Item = f32> {
    let ending = state.ending();
    let has_lost = state.program().sides == 1 && ending.is_none_or(|ending| ending.winners.is_empty());
    margins(state, move |seat| ending.map_or(0.0, |ending| ending.payoffs[seat] as f32) - f32::from(has_lost))
}

impl Experience {
    pub fn trace(&self) -> &Trace {
        &self.mind.trace
    }

    pub fn clear(&mut self) {
        self.mind.trace.clear();
        self.samples.clear();
        self.games.clear();
        (self.decisions, self.work, self.mind.work) = (0, 0, 0);
    }

    /// Plays one game, and keeps the moves of the `learners`, which are seats as bits. The others play at random. A game in
    /// which the rules fail teaches nothing, and is left for `smoke` or the series itself to report.
    pub fn play(&mut self, model: &Model, learners: u32, decks: &[DeckChoice], rng: &mut Rng) {
        let mut world = World::new(Chance::seeded(rng.next_word()));
        let (first, features) = (self.samples.len(), self.trace().features.len());
        let started = State::start_for_sight(&model.layout.program, decks, &mut world);
        match started.and_then(|state| self.play_out(state, model, learners, &mut world, rng)) {
            Ok(mut state) => {
                let (standings, sides) = (state.standings(), state.program().sides);
                let standings = margins(&state, |seat| standings[seat % sides] as f32);
                let results =
                    utilities(&state).zip(standings).map(|(payoff, standing)| Reward { payoff, standing }).collect();
                self.games.push(Game {
                    samples: first..self.samples.len(),
                    results,
                    is_over: state.ending().is_some(),
                });
            }
            Err(_) => self.samples.truncate(first),
        }
        let rules = world.work + std::mem::take(&mut self.mind.work);
        self.work += (self.trace().features.len() - features) as u64 + rules / 4 + 4 * WORK_OF_A_DECISION;
    }

    fn play_out(
        &mut self,
        mut state: State,
        model: &Model,
        learners: u32,
        world: &mut World,
        rng: &mut Rng,
    ) -> Result<State, Failure> {
        while let Some(seat) = state.deciders().next().filter(|_| state.decisions() < LONGEST_GAME) {
            let chosen = match learners >> seat & 1 {
                0 => state.random_move(seat, rng)?,
                _ => {
                    let mind = &mut self.mind;
                    let first_stage = mind.trace.stages.len();
                    let chosen =
                        mind.decide(model, &mut state, seat, &mut |_, chances, rng| draw(chances, 0.0, rng), rng)?;
                    let stages = first_stage..mind.trace.stages.len();
                    if let Some(position) = mind.position.clone().filter(|_| !stages.is_empty()) {
                        let (surprise, value) = (mind.surprise, mind.value(&model.weights));
                        self.samples.push(Sample { seat, position, stages, surprise, value, target: 0.0 });
                    }
                    chosen
                }
            };
            state.apply(seat, &chosen, world).map_err(|error| refusal(seat, error))?;
            (self.decisions, self.work) = (self.decisions + 1, self.work + WORK_OF_A_DECISION);
        }
        Ok(state)
    }

    /// Gives each sample its target: the result of its game, drawn towards the values of the seat's later positions.
    pub fn look_back(&mut self, reward: impl Fn(&Game, usize) -> f32) {
        for game in &self.games {
            let samples = &mut self.samples[game.samples.clone()];
            let mut later = [0.0; MAX_PLAYERS];
            (0..game.results.len()).for_each(|seat| later[seat] = reward(game, seat));
            let trust = (1.0 - STRETCHES * game.results.len() as f32 / samples.len().max(1) as f32).clamp(0.5, 0.97);
            for sample in samples.iter_mut().rev() {
                sample.target = later[sample.seat];
                later[sample.seat] = trust * sample.target + (1.0 - trust) * sample.value;
            }
        }
    }
}
