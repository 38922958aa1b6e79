//! Computer players. All but `random` look at the game only through samples, so they know no more than their seat.

mod greedy;
mod ismcts;
mod lineup;
mod outlook;
mod saved;
mod strategy;
mod tree;
mod turn;

pub use ismcts::Budget;
pub(crate) use ismcts::count_iterations;
pub use lineup::Lineup;
pub use strategy::{index_strategy, strategy_schema};

use crate::Error;
use cardwright_engine::{Failure, Move, Rng, State};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

const MOST_ITERATIONS: u32 = 100_000_000;
const LONGEST_SEARCH: Duration = Duration::from_secs(3_600);
const HOW_TO_SEARCH: &str = "give the iterations for each move, as in `ismcts:1000`, or a time, as in `ismcts:250ms`";

/// A computer player.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bot {
    /// Picks uniformly among the pairs of an action and its first pick, and then among each later pick.
    #[default]
    Random,
    /// Takes the move that the game's evaluation likes best a short way ahead.
    Greedy,
    /// Searches a tree of moves over many samples.
    Ismcts(Budget),
    /// Follows a file of rules. It needs a game, so only [`Lineup::load`] makes one.
    Strategy(Arc<strategy::Strategy>),
}

impl Bot {
    /// The state is borrowed mutably only as scratch space. Unless the bot is `random`, it must track knowledge.
    pub fn choose(&self, state: &mut State, seat: usize, rng: &mut Rng) -> Result<Move, Failure> {
        match self {
            Self::Greedy if state.deciders().any(|decider| decider == seat) => greedy::choose(state, seat, rng),
            Self::Ismcts(budget) if state.deciders().any(|decider| decider == seat) => {
                ismcts::choose(state, seat, *budget, rng)
            }
            Self::Strategy(strategy) if state.deciders().any(|decider| decider == seat) => {
                strategy.choose(state, seat, rng)
            }
            // This also words the error for a seat that is not to move.
            _ => state.random_move(seat, rng),
        }
    }
}

impl FromStr for Bot {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.split_once(':').unwrap_or((name, "")) {
            ("random", "") => Ok(Self::Random),
            ("greedy", "") => Ok(Self::Greedy),
            ("ismcts", "") => Err(Error::call("`ismcts` has no budget", HOW_TO_SEARCH)),
            ("ismcts", budget) => parse_budget(budget).map(Self::Ismcts),
            _ => Err(Error::call(
                format!("unknown bot `{name}`"),
                "the bots are `random`, `greedy`, `ismcts:1000` (iterations) and `ismcts:250ms` (time)",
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
            Self::Greedy => formatter.write_str("greedy"),
            Self::Ismcts(Budget::Iterations(count)) => write!(formatter, "ismcts:{count}"),
            Self::Ismcts(Budget::Time(time)) => write!(formatter, "ismcts:{}ms", time.as_millis()),
        }
    }
}
