//! Judging a sampled position by playing on a little, with everyone doing as little as they can.

use cardwright_engine::ids::MenuId;
use cardwright_engine::search::{BySide, Sampler};
use cardwright_engine::{Chance, Failure, Move, Rng, State, World};

/// Outweighs any evaluation.
const DECISIVE: f64 = 1e12;
/// The share of a position's worth that is its evaluation before the seat passes. It is what makes it worth gaining
/// something that will not last, such as money that must be spent this turn.
const PRESENT_SHARE: f64 = 0.25;
/// A look ahead stops after this many decisions, wherever it has got to.
const LONGEST_LOOK: u64 = 120;
const LONGEST_EFFECT: usize = 12;
/// The answers that are tried to a question that the seat's own move leads to.
const ANSWERS_TRIED: usize = 24;

/// How far to look: to the seat's first decision in a later turn, or in a later round.
#[derive(Clone, Copy, PartialEq)]
pub enum Horizon {
    Turn,
    Round,
}

/// Why a line of play has no worth.
pub enum Broken {
    /// The rules failed in it. A sample may be a position that real play cannot reach, so this is no fault yet.
    Line,
    /// The game's own evaluation failed.
    Evaluation(Failure),
}

impl Broken {
    /// Keeps only the failure that must be reported.
    pub fn sift<T>(outcome: Result<T, Broken>) -> Result<Option<T>, Failure> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(Broken::Line) => Ok(None),
            Err(Broken::Evaluation(failure)) => Err(failure),
        }
    }
}

/// One seat's means of looking ahead from one decision. It never holds the real state.
pub struct Outlook {
    pub seat: usize,
    /// Whether the seat could pass at this decision.
    pub can_pass: bool,
    pub sampler: Sampler,
    pub rng: Rng,
    pub world: World,
    /// Set whenever a look ahead makes a random move.
    pub has_guessed: bool,
    turn: u32,
    round: u32,
    question: MenuId,
    decisions: u64,
    spare: State,
}

impl Outlook {
    pub fn new(state: &mut State, seat: usize, seed: u64) -> Result<Self, Failure> {
        let (mut sampler, mut rng) = (Sampler::new(state, seat)?, Rng::new(seed, 0));
        let spare = sampler.sample(&mut rng)?;
        Ok(Self {
            seat,
            can_pass: state.pass(seat)?.is_some(),
            sampler,
            rng,
            world: World::new(Chance::seeded(seed)),
            has_guessed: false,
            turn: spare.turn(),
            round: spare.round(),
            question: spare.question(),
            decisions: spare.decisions(),
            spare,
        })
    }

    pub fn sample(&mut self) -> Result<State, Failure> {
        self.sampler.sample(&mut self.rng)
    }

    /// Fixes the chance and the random moves to come, so that two lines differ only by what was chosen in them.
    pub fn reseed(&mut self, seed: u64) {
        (self.rng, self.world.chance) = (Rng::new(seed, 0), Chance::seeded(seed));
    }

    pub fn is_same_turn(&self, state: &State) -> bool {
        (state.turn(), state.round()) == (self.turn, self.round)
    }

    pub fn apply(&mut self, state: &mut State, seat: usize, chosen: &Move) -> Result<(), Broken> {
        state.apply(seat, chosen, &mut self.world).map_err(|_| Broken::Line)
    }

    /// How each side stands against the rest, with the end of the game outweighing all else.
    pub fn advantages(&self, state: &mut State) -> Result<BySide, Broken> {
        let Some(mut payoffs) = state.payoff_advantages() else {
            return state.advantages().map_err(Broken::Evaluation);
        };
        // One side alone has nobody to be ahead of, and must still mind losing.
        let has_lost = state.program().sides == 1 && state.ending().is_some_and(|ending| ending.winners.is_empty());
        // Then a loss is worse than any position that is still open, whatever it pays.
        payoffs.iter_mut().for_each(|payoff| *payoff = if has_lost { *payoff - DECISIVE } else { *payoff * DECISIVE });
        Ok(payoffs)
    }

    /// Whether the seat must go on with its turn in another way, as with a discard after a draw.
    fn must_go_on(&self, state: &mut State, seat: usize) -> bool {
        seat == self.seat
            && self.is_same_turn(state)
            && state.question() != self.question
            && matches!(state.pass(seat), Ok(None))
    }

    /// Answers the questions that a move leads to: the seat's own as seems best, the others' idly.
    pub fn finish_effects(&mut self, state: &mut State) -> Result<(), Broken> {
        for _ in 0..LONGEST_EFFECT {
            let Some(seat) =
                state.deciders().next().filter(|&seat| state.glance().is_mid_effect() || self.must_go_on(state, seat))
            else {
                break;
            };
            if seat != self.seat {
                self.idle(state, seat)?;
                continue;
            }
            let answers = state.some_moves(seat, ANSWERS_TRIED, &mut self.rng).map_err(|_| Broken::Line)?;
            let mut best = (f64::NEG_INFINITY, &answers[0]);
            for answer in answers.iter().filter(|_| answers.len() > 1) {
                self.spare.clone_from(state);
                if self.spare.apply(seat, answer, &mut self.world).is_ok() && self.spare.ending().is_none() {
                    let worth = self.spare.advantages().map_err(Broken::Evaluation)?[self.seat];
                    best = if worth > best.0 { (worth, answer) } else { best };
                }
            }
            self.apply(state, seat, best.1)?;
        }
        Ok(())
    }

    /// Has a seat pass, or if it cannot, move at random.
    fn idle(&mut self, state: &mut State, seat: usize) -> Result<(), Broken> {
        if let Some(pass) = state.pass(seat).map_err(|_| Broken::Line)? {
            return self.apply(state, seat, &pass);
        }
        self.has_guessed = true;
        state.play_out(&mut self.rng, &mut self.world, state.decisions() + 1).map_err(|_| Broken::Line)
    }

    fn has_reached(&self, state: &State, horizon: Horizon) -> bool {
        let Some(seat) = state.deciders().next() else { return true };
        let is_asked =
            seat == self.seat || state.glance().is_simultaneous() && state.deciders().any(|seat| seat == self.seat);
        let is_later = match horizon {
            Horizon::Turn if !self.can_pass && state.question() == self.question => state.decisions() > self.decisions,
            Horizon::Turn => !self.is_same_turn(state) && !state.glance().is_mid_effect(),
            Horizon::Round => state.round() > self.round,
        };
        is_asked && is_later || state.decisions() >= self.decisions + LONGEST_LOOK
    }

    /// The worth of a position to each side, if nobody does more than they must until the horizon. `present` is the
    /// advantages before the seat first passed, or if it has not, those of this position.
    pub fn worth(&mut self, state: &mut State, present: &BySide, horizon: Horizon) -> Result<BySide, Broken> {
        while let Some(seat) = state.deciders().next().filter(|_| !self.has_reached(state, horizon)) {
            self.idle(state, seat)?;
        }
        let mut worth = self.advantages(state)?;
        if self.can_pass {
            worth.iter_mut().zip(present).for_each(|(later, present)| *later += PRESENT_SHARE * (present - *later));
        }
        Ok(worth)
    }
}
