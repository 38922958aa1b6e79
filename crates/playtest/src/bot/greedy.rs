//! `greedy` in a game that declares an evaluation: it takes whichever move that likes best a short way ahead.

use super::outlook::{Broken, Horizon, Outlook};
use cardwright_engine::search::BySide;
use cardwright_engine::{Failure, Move, Rng, State};

/// Past this many complete moves, only a random selection is tried.
const MOVES_TRIED: usize = 300;
/// The moves that are followed to the horizon.
const SHORTLIST: usize = 12;
/// The samples over which lines are averaged if they hold random moves.
const SAMPLES: usize = 8;
/// Smaller differences of worth are rounding errors.
const NEGLIGIBLE: f64 = 1e-6;

/// A move, and what is expected of it.
struct Prospect {
    chosen: Move,
    worth: f64,
    /// Whether it is better than passing, both at once and at the horizon, and spends no resource.
    is_free_gain: bool,
    is_pass: bool,
}

pub fn choose(state: &mut State, seat: usize, rng: &mut Rng) -> Result<Move, Failure> {
    let mut moves = state.some_moves(seat, MOVES_TRIED, rng)?;
    if moves.len() == 1 {
        return Ok(moves.swap_remove(0));
    }
    let mut outlook = Outlook::new(state, seat, rng.next_word())?;
    let mut greedy = Greedy::new(&mut outlook)?;
    let mut prospects = greedy.rank(moves, SHORTLIST)?;
    if prospects.is_empty() {
        return state.random_move(seat, rng);
    }
    let first = greedy.best_opening(&prospects)?;
    Ok(prospects.swap_remove(first).chosen)
}

struct Greedy<'a> {
    outlook: &'a mut Outlook,
    sample: State,
    /// The seed of every line in this sample.
    seed: u64,
    line: State,
    /// Whether the last ranking was made on one sample, with no random moves.
    is_exact: bool,
}

impl<'a> Greedy<'a> {
    fn new(outlook: &'a mut Outlook) -> Result<Self, Failure> {
        let (sample, seed) = (outlook.sample()?, outlook.rng.next_word());
        Ok(Self { line: sample.clone(), sample, seed, outlook, is_exact: false })
    }

    /// Makes moves one after another, in `line`, and gives the advantages before any pass.
    fn begin(&mut self, moves: &[&Move]) -> Result<BySide, Broken> {
        self.line.clone_from(&self.sample);
        for (made, chosen) in moves.iter().enumerate() {
            let before_pass = self.line.is_pass(chosen).then(|| self.outlook.advantages(&mut self.line)).transpose()?;
            if made > 0 && !self.outlook.is_same_turn(&self.line) {
                return Err(Broken::Line);
            }
            self.outlook.apply(&mut self.line, self.outlook.seat, chosen)?;
            if let Some(before_pass) = before_pass {
                return Ok(before_pass);
            }
            self.outlook.finish_effects(&mut self.line)?;
        }
        self.outlook.advantages(&mut self.line)
    }

    fn worth(&mut self, moves: &[&Move], horizon: Horizon) -> Result<Option<f64>, Failure> {
        self.outlook.reseed(self.seed);
        let worth = self.begin(moves).and_then(|present| self.outlook.worth(&mut self.line, &present, horizon));
        Ok(Broken::sift(worth)?.map(|worth| worth[self.outlook.seat]))
    }

    fn rank(&mut self, moves: Vec<Move>, count: usize) -> Result<Vec<Prospect>, Failure> {
        let mut prospects = self.shortlist(moves, count)?;
        self.weigh(&mut prospects, Horizon::Turn)?;
        // A bid, say, makes no difference until the round is over.
        if prospects.windows(2).all(|pair| (pair[0].worth - pair[1].worth).abs() < NEGLIGIBLE) {
            self.weigh(&mut prospects, Horizon::Round)?;
        }
        let passing = prospects.iter().find(|prospect| prospect.is_pass).map_or(f64::INFINITY, |pass| pass.worth);
        prospects.iter_mut().for_each(|prospect| prospect.is_free_gain &= prospect.worth > passing + NEGLIGIBLE);
        // What costs nothing comes first, as it may pay for something better. The sort is stable, so ties stay random.
        let level = |prospect: &Prospect| (prospect.is_free_gain, (prospect.worth / NEGLIGIBLE).round());
        prospects.sort_by(|a, b| level(b).partial_cmp(&level(a)).unwrap_or(std::cmp::Ordering::Equal));
        Ok(prospects)
    }

    /// The moves that look best at once, in a random order. Each action has its share, since some pay off only later.
    fn shortlist(&mut self, mut moves: Vec<Move>, count: usize) -> Result<Vec<Prospect>, Failure> {
        self.outlook.rng.shuffle(&mut moves);
        let mut prospects = Vec::with_capacity(moves.len());
        let has_resources = !self.sample.program().advice.resources.is_empty();
        let now = self.sample.advantages()?[self.outlook.seat];
        for chosen in moves {
            let Some(present) = Broken::sift(self.begin(&[&chosen]))? else { continue };
            let is_pass = self.sample.is_pass(&chosen);
            let worth = present[self.outlook.seat];
            let is_free_gain = has_resources
                && worth > now + NEGLIGIBLE
                && !self.line.has_spent_since(&self.sample, self.outlook.seat);
            prospects.push(Prospect { chosen, worth, is_free_gain, is_pass });
        }
        if prospects.len() > count {
            prospects.sort_by(|a, b| b.worth.total_cmp(&a.worth));
            let mut seen: Vec<_> = Vec::new();
            let mut ranked: Vec<(usize, Prospect)> = Vec::with_capacity(prospects.len());
            for prospect in prospects {
                let action = prospect.chosen.action_id();
                let better = seen.iter().filter(|&&other| other == action).count();
                seen.extend((better < count).then_some(action));
                ranked.push((if prospect.is_pass { 0 } else { better + 1 }, prospect));
            }
            ranked.sort_by_key(|(rank, _)| *rank);
            prospects = ranked.into_iter().take(count).map(|(_, prospect)| prospect).collect();
            self.outlook.rng.shuffle(&mut prospects);
        }
        Ok(prospects)
    }

    /// Sets each prospect's worth at a horizon. One whose lines all fail comes last.
    fn weigh(&mut self, prospects: &mut [Prospect], horizon: Horizon) -> Result<(), Failure> {
        let mut totals = vec![(0.0, 0.0); prospects.len()];
        self.outlook.has_guessed = false;
        for samples in 1..=SAMPLES {
            for (prospect, (total, lines)) in prospects.iter().zip(&mut totals) {
                if let Some(worth) = self.worth(&[&prospect.chosen], horizon)? {
                    (*total, *lines) = (*total + worth, *lines + 1.0);
                }
            }
            if !self.outlook.has_guessed || samples == SAMPLES {
                break;
            }
            self.outlook.reseed(self.seed);
            self.seed = self.outlook.rng.next_word();
            self.outlook.sampler.sample_into(&mut self.sample, &mut self.outlook.rng)?;
        }
        self.is_exact = !self.outlook.has_guessed && horizon == Horizon::Turn;
        for (prospect, (total, lines)) in prospects.iter_mut().zip(totals) {
            prospect.worth = if lines > 0.0 { total / lines } else { f64::NEG_INFINITY };
        }
        Ok(())
    }

    /// The position of the move to make: the best, unless another prepares for it, as a boost does for an attack.
    fn best_opening(&mut self, prospects: &[Prospect]) -> Result<usize, Failure> {
        let best = &prospects[0];
        let mut opening = (0, best.worth);
        if best.is_pass || best.is_free_gain || !self.outlook.can_pass || !self.is_exact {
            return Ok(0);
        }
        for (position, other) in prospects.iter().enumerate().skip(1).filter(|(_, other)| !other.is_pass) {
            let Some(prepared) = self.worth(&[&other.chosen, &best.chosen], Horizon::Turn)? else { continue };
            if prepared > opening.1 + NEGLIGIBLE {
                let reversed = self.worth(&[&best.chosen, &other.chosen], Horizon::Turn)?;
                if reversed.is_none_or(|reversed| prepared > reversed + NEGLIGIBLE) {
                    opening = (position, prepared);
                }
            }
        }
        Ok(opening.0)
    }
}
