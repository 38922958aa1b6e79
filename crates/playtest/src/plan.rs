//! Who is to play a game, and with what, in the words that a user gives.

use crate::learn::{Learner, Training};
use crate::{Decks, Error, Guest, Lineup, Rulebook, Series, Setup, Shelf};
use cardwright_engine::Program;
use std::sync::Arc;

#[derive(Clone)]
pub struct Plan {
    pub setup: Setup,
    /// What to call the decks, if not by their ids or their positions.
    pub deck_names: Vec<String>,
    /// One for each seat, or one for all.
    pub bots: Vec<String>,
    /// The caller's own bots, which `bots` may name.
    pub guests: Vec<Guest>,
    pub rotates_bots: bool,
    pub rotates_decks: bool,
    pub training: Training,
    /// Whether an experiment keeps a row for each game of its results.
    pub keeps_rows: bool,
    /// Where the strategies of built-in games are.
    pub shelf: Shelf,
}

impl Plan {
    pub fn series<'a>(&self, rulebook: &'a Rulebook) -> Result<Series<'a>, Error> {
        self.training.check()?;
        self.version(rulebook, rulebook, Vec::new(), |program| {
            Learner::new(rulebook, program, &self.setup.decks, self.training)
        })
    }

    /// A series of a version of the `original` game, with further params.
    pub(crate) fn version<'a>(
        &self,
        original: &Rulebook,
        rulebook: &'a Rulebook,
        params: Vec<(String, String)>,
        learner: impl FnOnce(&Arc<Program>) -> Arc<Learner>,
    ) -> Result<Series<'a>, Error> {
        let mut setup = self.setup.clone();
        setup.settings.params.extend(params);
        let names: Vec<&String> = setup.settings.params.iter().map(|(name, _)| name).collect();
        if let Some((_, name)) = names.iter().enumerate().find(|(at, name)| names[..*at].contains(name)) {
            return Err(Error::call(format!("the param `{name}` is given twice"), "give it once"));
        }
        let program = rulebook.prepare(&setup)?;
        let bot = |name: &String| match Guest::seat(&self.guests, name, rulebook) {
            Some(guest) => guest,
            None => {
                Ok(Lineup::find_bots(std::slice::from_ref(name), original, rulebook, &program, self.shelf)?.remove(0))
            }
        };
        let bots = self.bots.iter().map(bot).collect::<Result<_, _>>()?;
        let lineup = Lineup::seat(bots, program.players, learner(&program))?.rotating(self.rotates_bots);
        if self.rotates_decks && setup.decks.len() < 2 {
            return Err(Error::call("there are no decks to move round the seats", "give --deck one for each seat"));
        }
        let mut decks = Decks { rotates: self.rotates_decks, ..Decks::fixed(&setup.decks) };
        if self.deck_names.len() == decks.names.len() {
            decks.names.clone_from(&self.deck_names);
        }
        Ok(Series { rulebook, program, decks, lineup })
    }
}
