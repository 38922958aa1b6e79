//! Computer players. They look at the game only through their seat's sight and its samples, so they know no more than it does.

mod greedy;
mod guest;
mod lineup;
mod outlook;
mod saved;
mod search;
mod strategy;
mod tree;

pub use guest::{Choose, Guest};
pub use lineup::Lineup;
pub use search::Budget;
pub use strategy::{index_strategy, strategy_schema};

use crate::learn::{Mind, Model};
use crate::{Error, Learner};
use cardwright_engine::{Failure, Move, Program, Rng, State};
use search::Search;
use std::cell::RefCell;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

const MOST_ITERATIONS: u32 = 100_000_000;
const LONGEST_SEARCH: Duration = Duration::from_secs(3_600);
/// The seat's own further decisions that a line of `ismcts` goes through, before the value judges it.
const SEARCH_DEPTH: u32 = 3;
/// The lines that `greedy` follows, to the seat's next decision, where the game declares no evaluation.
const GREEDY_LINES: Budget = Budget::Iterations(30);
const HOW_TO_SEARCH: &str = "give the iterations for each move, as in `ismcts:1000`, or a time, as in `ismcts:250ms`";

/// A computer player.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bot {
    /// Picks uniformly among the pairs of an action and its first pick, and then among each later pick.
    #[default]
    Random,
    /// Plays as it has learned to, with no search.
    Learned,
    /// Takes the move that the game's evaluation, or else the learned value, likes best a short way ahead.
    Greedy,
    /// Searches a tree of moves over many samples.
    Ismcts(Budget),
    /// Follows a file of rules. It needs a game, so only a [`Lineup`] makes one.
    Strategy(Arc<strategy::Strategy>),
    /// Plays as `learned` did at some point of its training.
    Earlier(Earlier),
    /// Is the caller's own.
    Guest(guest::SeatedGuest),
}

#[derive(Clone)]
pub struct Earlier(Model);

impl PartialEq for Earlier {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.weights, &other.0.weights)
    }
}

impl Eq for Earlier {}

impl fmt::Debug for Earlier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Earlier")
    }
}

thread_local! {
    static MIND: RefCell<Mind> = RefCell::default();
}

impl Bot {
    pub(crate) fn of_model(model: Model) -> Self {
        Self::Earlier(Earlier(model))
    }

    /// The state is borrowed mutably only as scratch space. Unless the bot is `random`, it must track knowledge.
    pub fn choose(&self, learner: &Learner, state: &mut State, seat: usize, rng: &mut Rng) -> Result<Move, Failure> {
        // A random player also words the error for a seat that is not to move.
        match if state.deciders().any(|decider| decider == seat) { self } else { &Self::Random } {
            Self::Random => state.random_move(seat, rng),
            Self::Learned => {
                let model = learner.model();
                MIND.with_borrow_mut(|mind| mind.play(&model, state, seat, rng))
            }
            Self::Earlier(Earlier(model)) => MIND.with_borrow_mut(|mind| mind.play(model, state, seat, rng)),
            Self::Greedy if state.program().advice.evaluation.is_some() => greedy::choose(state, seat, rng),
            Self::Greedy => Search::new(&learner.model(), seat, 0).best_move(state, GREEDY_LINES, rng),
            Self::Ismcts(budget) => Search::new(&learner.model(), seat, SEARCH_DEPTH).best_move(state, *budget, rng),
            Self::Strategy(strategy) => strategy.choose(learner, state, seat, rng),
            Self::Guest(guest) => (guest.choose)(state, seat, rng.next_word()),
        }
    }

    /// Whether it may need what can be learned of a game.
    pub fn needs_training(&self, program: &Program) -> bool {
        match self {
            Self::Random | Self::Earlier(_) | Self::Guest(_) => false,
            Self::Learned | Self::Ismcts(_) => true,
            Self::Greedy => program.advice.evaluation.is_none(),
            Self::Strategy(strategy) => strategy.may_turn_greedy() && Self::Greedy.needs_training(program),
        }
    }

    /// Roughly how many times as long as `learned` it takes for a move.
    pub(crate) fn cost(&self) -> u64 {
        match self {
            Self::Random | Self::Learned | Self::Earlier(_) => 1,
            Self::Strategy(strategy) if !strategy.turns_greedy() => 1,
            Self::Greedy | Self::Strategy(_) | Self::Guest(_) => 30,
            Self::Ismcts(Budget::Iterations(count)) => 4 * u64::from(*count),
            Self::Ismcts(Budget::Time(time)) => 100 * time.as_millis() as u64,
        }
    }
}

/// Searches from a decision, and gives the number of iterations made.
pub(crate) fn count_iterations(
    learner: &Learner,
    state: &mut State,
    seat: usize,
    iterations: u32,
    rng: &mut Rng,
) -> Result<u64, Failure> {
    let model = learner.model();
    let mut search = Search::new(&model, seat, SEARCH_DEPTH);
    search.best_move(state, Budget::Iterations(iterations), rng).map(|_| search.iterations)
}

impl FromStr for Bot {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.split_once(':').unwrap_or((name, "")) {
            ("random", "") => Ok(Self::Random),
            ("learned", "") => Ok(Self::Learned),
            ("greedy", "") => Ok(Self::Greedy),
            ("ismcts", "") => Err(Error::call("`ismcts` has no budget", HOW_TO_SEARCH)),
            ("ismcts", budget) => parse_budget(budget).map(Self::Ismcts),
            _ => Err(Error::call(
                format!("unknown bot `{name}`"),
                "the bots are `learned`, `random`, `greedy`, `ismcts:1000` (iterations) and `ismcts:250ms` (time)",
            )),
        }
    }
}

fn parse_budget(text: &str) -> Result<Budget, Error> {
    let millis = |number: &str, unit: f64| Some((number.parse::<f64>().ok()? * unit).round() as u64);
    let time = match text.strip_suffix("ms") {
        Some(number) => millis(number, 1.0),
        None => text.strip_suffix('s').and_then(|number| millis(number, 1_000.0)),
    };
    match (time.map(Duration::from_millis), text.parse::<u64>()) {
        (Some(time), _) if !time.is_zero() && time <= LONGEST_SEARCH => Ok(Budget::Time(time)),
        (Some(_), _) => Err(Error::call(format!("`ismcts` cannot search for {text}"), "give from 1ms to 3600s")),
        (_, Ok(count)) if (1..=MOST_ITERATIONS.into()).contains(&count) => Ok(Budget::Iterations(count as u32)),
        (_, Ok(count)) => Err(Error::call(
            format!("`ismcts` cannot make {count} iterations"),
            format!("give from 1 to {MOST_ITERATIONS}"),
        )),
        _ => Err(Error::call(format!("`{text}` is no budget for `ismcts`"), HOW_TO_SEARCH)),
    }
}

impl fmt::Display for Bot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random => formatter.write_str("random"),
            Self::Strategy(strategy) => formatter.write_str(&strategy.name),
            Self::Guest(guest) => formatter.write_str(&guest.name),
            Self::Learned | Self::Earlier(_) => formatter.write_str("learned"),
            Self::Greedy => formatter.write_str("greedy"),
            Self::Ismcts(Budget::Iterations(count)) => write!(formatter, "ismcts:{count}"),
            Self::Ismcts(Budget::Time(time)) => write!(formatter, "ismcts:{}ms", time.as_millis()),
        }
    }
}
