//! Bots that the caller of the library brings, such as Python functions.

use crate::{Bot, Error, Rulebook};
use cardwright_engine::{Failure, Move, State};
use std::fmt;
use std::sync::Arc;

/// Gives a seat's move, from the real state and a seed for its own chance.
pub type Choose = Arc<dyn Fn(&State, usize, u64) -> Result<Move, Failure> + Send + Sync>;
type Prepare = dyn Fn(&Rulebook) -> Result<Choose, Error> + Send + Sync;

#[derive(Clone)]
pub struct Guest {
    pub name: String,
    /// Makes it ready for one version of a game.
    pub prepare: Arc<Prepare>,
}

#[derive(Clone)]
pub struct SeatedGuest {
    pub(crate) name: String,
    pub(super) choose: Choose,
}

impl Guest {
    /// None if no guest has the name.
    pub(crate) fn seat(guests: &[Self], name: &str, rulebook: &Rulebook) -> Option<Result<Bot, Error>> {
        let guest = guests.iter().find(|guest| guest.name == name)?;
        Some((guest.prepare)(rulebook).map(|choose| Bot::Guest(SeatedGuest { name: name.to_owned(), choose })))
    }
}

impl PartialEq for SeatedGuest {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for SeatedGuest {}

impl fmt::Debug for SeatedGuest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl fmt::Debug for Guest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}
