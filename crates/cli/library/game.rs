use crate::shelf::SHELF;
use crate::{Diagnostic, Error, Setup, Simulation, State, Statistics};
use cardwright_format::MemoryFiles;
use cardwright_playtest::{Rulebook, Seeds, Source, Transcript, simulate};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A game's definition, read and checked. It is cheap to clone, and can be shared between threads.
///
/// Loading a definition with errors gives [`Error::Faults`], which holds all of them.
#[derive(Clone)]
pub struct Game {
    pub(crate) rulebook: Arc<Rulebook>,
}

impl Game {
    /// Loads a JSON file, or a folder that holds `game.json`, with its includes and scripts.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(Source::at(path.as_ref()).and_then(|source| source.load()))
    }

    /// As the command line finds a game: what is at the path, or else the built-in game of that name.
    pub fn find(game: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(Source::find(game.as_ref(), SHELF).and_then(|source| source.load()))
    }

    /// Lets every game that this process loads read the files under a folder, as well as those in its own.
    pub fn allow_read(folder: impl AsRef<Path>) -> Result<(), Error> {
        cardwright_playtest::allow_read(folder.as_ref()).map_err(Error::wrap)
    }

    /// Loads one of [`builtin_names`](Self::builtin_names).
    pub fn builtin(name: &str) -> Result<Self, Error> {
        Self::new(SHELF.source(name).and_then(|source| source.load()))
    }

    /// Loads a definition from its text. It may include built-in parts, such as `std:deck52`, but no files.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        const NAME: &str = "game.json";
        Self::new(Rulebook::load(&MemoryFiles::from_iter([(NAME, text)]), NAME))
    }

    /// All the files that it was loaded from, private columns included, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> &[u8] {
        &self.rulebook.files().bytes
    }

    /// Loads the same game again, with no need of its files.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::new(Rulebook::from_bytes(bytes))
    }

    /// The definition as one file that needs no other, without the private columns of its card files.
    pub fn to_json(&self) -> String {
        format!("{:#}", self.rulebook.to_shared_json())
    }

    pub(crate) fn new(loaded: Result<Rulebook, cardwright_playtest::Error>) -> Result<Self, Error> {
        Ok(Self { rulebook: Arc::new(loaded.map_err(Error::wrap)?) })
    }

    /// The names of the games that come with the library.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        SHELF.names()
    }

    /// The name in the game's briefing.
    pub fn name(&self) -> &str {
        self.rulebook.name()
    }

    /// The numbers of players that it can be played by, in ascending order.
    pub fn player_counts(&self) -> Vec<usize> {
        self.rulebook.player_counts()
    }

    /// What is doubtful in the definition, though it can be played.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.rulebook.warnings()
    }

    /// Sets a game up, and runs it to its first decision.
    ///
    /// The first start with a player count and params compiles the game for them. Later ones reuse that work.
    pub fn start(&self, setup: &Setup) -> Result<State, Error> {
        let inner = setup.to_inner();
        let program = self.rulebook.prepare(&inner).map_err(Error::wrap)?;
        let started = Transcript::new(program, inner.decks, Seeds::of_game(setup.seed, 0).chance).start();
        Ok(State::new(self.clone(), started.map_err(|failed| self.failed(&failed.failure))?))
    }

    /// Has bots play a series of games. Game number `k` depends only on the setup's seed and `k`.
    ///
    /// ```
    /// use cardwright::{Game, Setup, Simulation};
    ///
    /// let statistics = Game::builtin("skybid")?.simulate(&Setup::new(), &Simulation::new(20))?;
    /// assert_eq!(statistics.seats[0].wins, statistics.seats[2].wins, "partners win together");
    /// # Ok::<(), cardwright::Error>(())
    /// ```
    pub fn simulate(&self, setup: &Setup, simulation: &Simulation) -> Result<Statistics, Error> {
        simulation.run(setup, |plan, batch, control| simulate(&plan.series(&self.rulebook)?, batch, control))
    }

    pub(crate) fn failed(&self, failure: &cardwright_engine::Failure) -> Error {
        Error::Faults(vec![self.rulebook.diagnose(failure)])
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Game").field("name", &self.name()).finish_non_exhaustive()
    }
}
