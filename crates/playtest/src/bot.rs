//! Computer players, and who sits where.

use crate::Error;
use cardwright_engine::{Failure, Move, Rng, State, World};
use std::fmt;
use std::str::FromStr;

/// A computer player.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bot {
    /// Picks uniformly among the pairs of an action and its first pick, and then among each later pick.
    #[default]
    Random,
}

impl Bot {
    /// The state is borrowed mutably only as scratch space.
    pub fn choose(&self, state: &mut State, seat: usize, rng: &mut Rng) -> Result<Move, Failure> {
        match self {
            Self::Random => state.random_move(seat, rng),
        }
    }
}

impl FromStr for Bot {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "random" => Ok(Self::Random),
            _ => Err(Error::call(format!("unknown bot `{name}`"), "the only bot is `random`")),
        }
    }
}

impl fmt::Display for Bot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random => formatter.write_str("random"),
        }
    }
}

/// The bots at a table: one for each seat, or one for all.
#[derive(Debug, Clone)]
pub struct Lineup {
    bots: Vec<Bot>,
    rotates: bool,
}

impl Lineup {
    /// No names means `random` in every seat.
    pub fn new(names: &[String], players: usize) -> Result<Self, Error> {
        let mut bots = names.iter().map(|name| name.parse()).collect::<Result<Vec<Bot>, _>>()?;
        if bots.is_empty() {
            bots.push(Bot::default());
        }
        if bots.len() != 1 && bots.len() != players {
            return Err(Error::call(
                format!("{} bots are given for {players} seats", bots.len()),
                "give one bot for all seats, or one for each",
            ));
        }
        Ok(Self { bots, rotates: false })
    }

    /// With `rotates`, every bot moves one seat clockwise from each game to the next.
    pub fn rotating(self, rotates: bool) -> Self {
        Self { rotates, ..self }
    }

    pub fn bots(&self) -> &[Bot] {
        &self.bots
    }

    /// The index in `bots` of the bot in this seat in this game of a series.
    pub fn index(&self, seat: usize, game: u64) -> usize {
        let count = self.bots.len();
        let shift = if self.rotates { (game % count as u64) as usize } else { 0 };
        (seat + count - shift) % count
    }

    pub fn bot(&self, seat: usize, game: u64) -> &Bot {
        &self.bots[self.index(seat, game)]
    }

    /// Plays to the end, or to `max_decisions`, with no record of the moves.
    pub(crate) fn play_out(
        &self,
        state: &mut State,
        rng: &mut Rng,
        world: &mut World,
        max_decisions: u64,
    ) -> Result<(), Failure> {
        // The engine's own loop serves while every bot is random. A new kind of bot makes this pattern refutable.
        self.bots.iter().for_each(|Bot::Random| ());
        state.play_out(rng, world, max_decisions)
    }
}
