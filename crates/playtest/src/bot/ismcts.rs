//! Information-set Monte Carlo tree search: each iteration deals a new sample, follows one tree through it, and judges
//! where it ends up.

use super::outlook::{Broken, DECISIVE, Horizon, Outlook};
use super::tree::Tree;
use super::turn::Turn;
use cardwright_engine::search::{BySide, Step};
use cardwright_engine::{Failure, Move, Rng, State};
use std::time::{Duration, Instant};

/// The weight of exploration, in standard deviations of the reward.
const EXPLORATION: f64 = 1.0;
/// The random lines by which the length of the game and the spread of its evaluation are gauged.
const PROBES: usize = 8;
/// A game that random play ends within this many decisions is always played to its end.
const SHORT_GAME: u64 = 250;
const LONGEST_PLAYOUT: u64 = 1_000;
/// Where rounds are short, a look ahead spans enough of them to hold about this many decisions.
const DECISIONS_AHEAD: u64 = 30;
/// Mean rewards that are this close are equal.
const TIE: f64 = 1e-4;
/// The search gives up once this many more iterations have failed than have not.
const MOST_FAILURES: u64 = 16;

/// How long to search for each move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    Iterations(u32),
    Time(Duration),
}

/// How the end of a line is rewarded.
#[derive(Clone, Copy)]
enum Judge {
    /// By the payoffs, after random play.
    Playout,
    /// By the evaluation at a horizon, measured from `middle` in units of `spread` and squashed to between -1 and 1.
    Evaluation { horizon: Horizon, middle: BySide, spread: f64 },
}

pub fn choose(state: &mut State, seat: usize, budget: Budget, rng: &mut Rng) -> Result<Move, Failure> {
    let began = Instant::now();
    let mut steps = Vec::new();
    if let Some(only) = only_move(state, seat, &mut steps)? {
        return Ok(only);
    }
    let mut search = Search::new(state, seat, rng.next_word())?;
    if let [only] = search.openings() {
        return Ok(only.clone());
    }
    search.run(|iterations| match budget {
        Budget::Iterations(most) => iterations >= u64::from(most),
        Budget::Time(time) => began.elapsed() >= time,
    })?;
    search.best_move(state)
}

/// Searches from a decision, and gives the number of iterations made.
pub fn count_iterations(state: &mut State, seat: usize, iterations: u32, rng: &mut Rng) -> Result<u64, Failure> {
    Search::new(state, seat, rng.next_word())?.run(|done| done >= u64::from(iterations))
}

fn only_move(state: &mut State, seat: usize, steps: &mut Vec<Step>) -> Result<Option<Move>, Failure> {
    let mut so_far = Move::default();
    loop {
        state.steps(seat, &so_far, steps)?;
        match &steps[..] {
            [] => return Ok(Some(so_far)),
            [step] => so_far.push(step),
            _ => return Ok(None),
        }
    }
}

struct Search {
    outlook: Outlook,
    judge: Judge,
    /// Set in a turn that the seat may end when it likes, if the evaluation judges it.
    turn: Option<Turn>,
    /// The opening that this iteration must begin with.
    trial: Option<usize>,
    tree: Tree,
    /// The nodes of this iteration, each with the side that picked it.
    path: Vec<(u32, usize)>,
    steps: Vec<Step>,
    /// The count, sum and sum of squares of the searching side's rewards.
    rewards: (f64, f64, f64),
}

impl Search {
    fn new(state: &mut State, seat: usize, seed: u64) -> Result<Self, Failure> {
        let mut outlook = Outlook::new(state, seat, seed)?;
        let judge = gauge(&mut outlook)?;
        let is_a_turn = outlook.can_pass && matches!(judge, Judge::Evaluation { .. });
        let turn = is_a_turn.then(|| Turn::new(state, &mut outlook)).transpose()?;
        let turn = turn.filter(|turn| !turn.openings.is_empty());
        let (tree, path, steps) = Default::default();
        Ok(Self { outlook, judge, turn, trial: None, tree, path, steps, rewards: (0.0, 0.0, 0.0) })
    }

    /// The moves that may begin a line. Empty if any may.
    fn openings(&self) -> &[Move] {
        self.turn.as_ref().map_or(&[], |turn| &turn.openings)
    }

    fn run(&mut self, is_enough: impl Fn(u64) -> bool) -> Result<u64, Failure> {
        let (mut sample, luck) = (self.outlook.sample(), self.outlook.rng.next_word());
        let (mut done, mut failed) = (0_u64, 0);
        loop {
            // Each opening is first tried once, in order, and all with the same luck, so that few iterations compare them.
            self.trial = usize::try_from(done).ok().filter(|&done| done < self.openings().len());
            if self.trial.is_some() {
                self.outlook.reseed(luck);
            }
            self.outlook.sampler.sample_into(&mut sample, &mut self.outlook.rng);
            failed += u64::from(Broken::sift(self.iterate(&mut sample))?.is_none());
            done += 1;
            if is_enough(done) || 2 * failed > done + MOST_FAILURES {
                return Ok(done);
            }
        }
    }

    fn iterate(&mut self, state: &mut State) -> Result<(), Broken> {
        self.path.clear();
        let (count, sum, squares) = self.rewards;
        let variance = if count > 1.0 { (squares - sum * sum / count) / count } else { 0.0 };
        // With no spread yet, any positive weight makes the search try everything evenly.
        let exploration = EXPLORATION * variance.max(1e-12).sqrt();
        let (mut key, mut is_new, mut before_pass) = (0, false, None);
        while !is_new && self.goes_on(state) {
            // Those who answer in secret each pick among their own children of one node, blind to the others.
            let (shared, is_simultaneous) = (key, state.is_simultaneous());
            for seat in state.deciders() {
                let is_first = shared == 0 && seat == self.outlook.seat;
                let mut last = Step::mix(shared, seat as u64);
                let chosen = self.descend(state, seat, &mut last, is_first, exploration, &mut is_new)?;
                if self.judges_a_turn() && before_pass.is_none() && seat == self.outlook.seat && state.is_pass(&chosen)
                {
                    before_pass = Some(self.outlook.advantages(state)?);
                }
                self.outlook.apply(state, seat, &chosen)?;
                key = if is_simultaneous { Step::mix(key, last) } else { last };
            }
        }
        let turn = self.turn.as_mut().filter(|_| is_new && before_pass.is_none());
        let could_stop = turn.is_some() && self.outlook.may_end_turn(state);
        if let Some(turn) = turn {
            turn.play_on(state, &mut self.outlook)?;
        }
        let rewards = self.reward(state, before_pass)?;
        self.learn(rewards, could_stop);
        Ok(())
    }

    /// Whether this is a turn that the seat may end when it likes, judged by the evaluation.
    fn judges_a_turn(&self) -> bool {
        self.turn.is_some()
    }

    fn goes_on(&self, state: &State) -> bool {
        match self.judge {
            _ if state.deciders().next().is_none() => false,
            Judge::Playout => true,
            // Replies that were searched only after some endings of the turn would make those look worse than the rest.
            Judge::Evaluation { .. } if self.judges_a_turn() && !self.outlook.is_same_turn(state) => false,
            Judge::Evaluation { horizon, .. } => !self.outlook.has_reached(state, horizon),
        }
    }

    /// Picks a whole move through the tree, and leaves `key` at its last node.
    fn descend(
        &mut self,
        state: &mut State,
        seat: usize,
        key: &mut u64,
        is_first: bool,
        exploration: f64,
        is_new: &mut bool,
    ) -> Result<Move, Broken> {
        let mut chosen = Move::default();
        loop {
            self.list_steps(state, seat, &chosen, is_first).map_err(|_| Broken::Line)?;
            if self.steps.is_empty() {
                return Ok(chosen);
            }
            let (step, node, is_untried) = self.tree.select(*key, &self.steps, exploration, &mut self.outlook.rng);
            self.path.extend(node.map(|node| (node, seat % state.program().sides)));
            (*key, *is_new) = (Step::mix(*key, step.key), *is_new || is_untried);
            chosen.push(&step);
            if step.is_last {
                return Ok(chosen);
            }
        }
    }

    fn list_steps(&mut self, state: &mut State, seat: usize, so_far: &Move, is_first: bool) -> Result<(), Failure> {
        state.steps(seat, so_far, &mut self.steps)?;
        if let Some(turn) = self.turn.as_ref().filter(|_| is_first) {
            let openings = self.trial.map_or(&turn.openings[..], |trial| &turn.openings[trial..=trial]);
            self.steps.retain(|step| openings.iter().any(|opening| opening.follows(so_far, step)));
        }
        Ok(())
    }

    fn reward(&mut self, state: &mut State, before_pass: Option<BySide>) -> Result<BySide, Broken> {
        let outlook = &mut self.outlook;
        let Judge::Evaluation { horizon, middle, spread } = self.judge else {
            let limit = state.decisions() + LONGEST_PLAYOUT;
            state.play_out(&mut outlook.rng, &mut outlook.world, limit).map_err(|_| Broken::Line)?;
            // A game that is cut off pays nothing, as it does in `simulate`.
            return Ok(state.side_payoffs().unwrap_or_default());
        };
        let mut worth = evaluate(outlook, state, before_pass, horizon)?;
        for (worth, middle) in worth.iter_mut().zip(middle).take(state.program().sides) {
            let gain = (*worth - middle) / (4.0 * spread);
            *worth = gain / (1.0 + gain.abs());
        }
        Ok(worth)
    }

    fn learn(&mut self, mut rewards: BySide, could_stop: bool) {
        let side = self.outlook.side;
        let (count, sum, squares) = self.rewards;
        self.rewards = (count + 1.0, sum + rewards[side], squares + rewards[side] * rewards[side]);
        if let Some(&(leaf, _)) = self.path.last().filter(|_| could_stop) {
            self.tree.nodes[leaf as usize].floor = Some(rewards[side] as f32);
        }
        for &(node, picker) in self.path.iter().rev() {
            let node = &mut self.tree.nodes[node as usize];
            // A move is not to blame for a worse one after it, if the seat could have passed instead.
            rewards[side] = node.floor.map_or(rewards[side], |floor| rewards[side].max(floor.into()));
            node.add(rewards[picker]);
        }
    }

    /// The opening with the highest mean, and of equals the one that `greedy` prefers. Visits would favour an action
    /// for having many picks to try.
    fn best_opening(&mut self, state: &mut State) -> Result<Option<Move>, Failure> {
        let Some(turn) = &self.turn else { return Ok(None) };
        let (seat, mut best) = (self.outlook.seat, (f64::NEG_INFINITY, None));
        for opening in &turn.openings {
            let (mut key, mut so_far) = (Step::mix(0, seat as u64), Move::default());
            while so_far != *opening {
                state.steps(seat, &so_far, &mut self.steps)?;
                let Some(step) = self.steps.iter().find(|step| opening.follows(&so_far, step)) else { break };
                key = Step::mix(key, step.key);
                so_far.push(step);
            }
            let mean = self.tree.find(key).filter(|_| so_far == *opening).map_or(f64::NEG_INFINITY, |node| node.mean());
            best = if mean > best.0 + TIE { (mean, Some(opening)) } else { best };
        }
        Ok(best.1.cloned())
    }

    /// Follows the most visited picks. The real state is used only to list them, as it would for a person.
    fn best_move(&mut self, state: &mut State) -> Result<Move, Failure> {
        self.trial = None;
        if let Some(best) = self.best_opening(state)? {
            return Ok(best);
        }
        let (seat, mut chosen) = (self.outlook.seat, Move::default());
        let mut key = Step::mix(0, seat as u64);
        loop {
            self.list_steps(state, seat, &chosen, true)?;
            let Some(any) = self.steps.get(self.outlook.rng.below(self.steps.len())) else { return Ok(chosen) };
            let tried = self.steps.iter().filter_map(|step| Some((step, self.tree.find(Step::mix(key, step.key))?)));
            let best = tried.max_by(|(_, a), (_, b)| a.visits.cmp(&b.visits).then(a.mean().total_cmp(&b.mean())));
            let step = best.map_or(any, |(step, _)| step);
            key = Step::mix(key, step.key);
            chosen.push(step);
        }
    }
}

fn evaluate(
    outlook: &mut Outlook,
    state: &mut State,
    before_pass: Option<BySide>,
    horizon: Horizon,
) -> Result<BySide, Broken> {
    let present = match before_pass {
        None if outlook.can_pass || horizon == Horizon::Turn => {
            outlook.finish_effects(state)?;
            outlook.advantages(state)?
        }
        _ => before_pass.unwrap_or_default(),
    };
    outlook.worth(state, &present, horizon)
}

/// Plays a few random lines, to see whether the end of the game is in reach and how much the evaluation varies.
fn gauge(outlook: &mut Outlook) -> Result<Judge, Failure> {
    let mut sample = outlook.sample();
    let program = sample.program().clone();
    let (first_round, first_decision) = (sample.round(), sample.decisions());
    let is_declared = program.advice.evaluation.is_some();
    if !is_declared && program.advice.aims.is_empty() {
        return Ok(Judge::Playout);
    }
    if !is_declared && first_decision < SHORT_GAME {
        let (mut ended, mut unended) = (0, 0);
        while ended.max(unended) <= PROBES / 4 {
            outlook.sampler.sample_into(&mut sample, &mut outlook.rng);
            let played = sample.play_out(&mut outlook.rng, &mut outlook.world, SHORT_GAME);
            *(if played.is_ok() && sample.ending().is_some() { &mut ended } else { &mut unended }) += 1;
        }
        if ended > unended {
            return Ok(Judge::Playout);
        }
    }
    let decisions_a_round = sample.decisions().max(first_decision) / u64::from(sample.round().max(first_round).max(1));
    let rounds = if outlook.can_pass { 1 } else { (DECISIONS_AHEAD / decisions_a_round.max(1)).clamp(1, 8) };
    let far = Horizon::Rounds(rounds as u32);
    // A game's own evaluation means something at any moment, and less play before it adds less noise.
    if is_declared && let Ok(judge) = scale(outlook, &mut sample, Horizon::Turn)? {
        return Ok(judge);
    }
    Ok(match scale(outlook, &mut sample, far)? {
        Ok(judge) => judge,
        // The evaluation sees no difference, so only the end of the game can tell.
        Err(_) if !outlook.can_pass && !is_declared && can_end(outlook, &mut sample) => Judge::Playout,
        Err(middle) => Judge::Evaluation { horizon: far, middle, spread: 1.0 },
    })
}

fn can_end(outlook: &mut Outlook, sample: &mut State) -> bool {
    outlook.sampler.sample_into(sample, &mut outlook.rng);
    let limit = sample.decisions() + LONGEST_PLAYOUT;
    sample.play_out(&mut outlook.rng, &mut outlook.world, limit).is_ok() && sample.ending().is_some()
}

/// A judge that suits the evaluations at a horizon after some random moves, or if those are all one, that evaluation.
fn scale(outlook: &mut Outlook, sample: &mut State, horizon: Horizon) -> Result<Result<Judge, BySide>, Failure> {
    let mut outcomes: Vec<BySide> = Vec::with_capacity(PROBES);
    for _ in 0..PROBES {
        outlook.sampler.sample_into(sample, &mut outlook.rng);
        let moved =
            sample.play_out(&mut outlook.rng, &mut outlook.world, sample.decisions() + 1).map_err(|_| Broken::Line);
        let worth = Broken::sift(moved.and_then(|()| evaluate(outlook, sample, None, horizon)))?;
        outcomes.extend(worth.filter(|worth| worth[outlook.side].abs() < DECISIVE / 1e3));
    }
    let mean = |of: &dyn Fn(&BySide) -> f64| outcomes.iter().map(of).sum::<f64>() / outcomes.len().max(1) as f64;
    let middle: BySide = std::array::from_fn(|side| mean(&|worth| worth[side]));
    let spread = mean(&|worth| (worth[outlook.side] - middle[outlook.side]).abs());
    Ok(if spread > 1e-6 { Ok(Judge::Evaluation { horizon, middle, spread }) } else { Err(middle) })
}
