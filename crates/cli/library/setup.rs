use crate::shelf::SHELF;
use crate::{Bot, Cluster, Error};
use cardwright_compiler::Settings;
use cardwright_engine::DeckChoice;
use cardwright_playtest::balance::Depth;
use cardwright_playtest::{Batch, Control, DEFAULT_MAX_DECISIONS, Guest, Plan, Sharing, Training};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// What is chosen before a game starts. Whatever is left out has the game's default.
///
/// ```
/// let setup = cardwright::Setup::new().players(2).param("max_turns", 40).seed(7);
/// cardwright::Game::builtin("grid_tactics")?.start(&setup)?;
/// # Ok::<(), cardwright::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Setup {
    players: Option<usize>,
    params: Vec<(String, String)>,
    decks: Vec<Deck>,
    pub(crate) seed: u64,
}

#[derive(Debug, Clone)]
enum Deck {
    Named(String),
    Cards(Vec<String>),
}

impl Setup {
    /// The game's defaults, with the seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of players.
    pub fn players(mut self, players: usize) -> Self {
        self.players = Some(players);
        self
    }

    /// Sets one of the game's params to a number, a bool or a symbol.
    pub fn param(mut self, name: &str, value: impl ToString) -> Self {
        self.params.retain(|(known, _)| known != name);
        self.params.push((name.to_owned(), value.to_string()));
        self
    }

    /// Gives the next seat one of the game's decks. If only one deck is given, every seat gets it.
    pub fn deck(mut self, id: &str) -> Self {
        self.decks.push(Deck::Named(id.to_owned()));
        self
    }

    /// Like [`deck`](Self::deck), with a list of card ids, repeated for copies.
    pub fn deck_of_cards(mut self, cards: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.decks.push(Deck::Cards(cards.into_iter().map(Into::into).collect()));
        self
    }

    /// Sets the seed, which decides shuffles, other chance and the bots' choices.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    pub(crate) fn to_inner(&self) -> cardwright_playtest::Setup {
        let decks = self.decks.iter().cloned().map(|deck| match deck {
            Deck::Named(id) => DeckChoice::Named(id),
            Deck::Cards(cards) => DeckChoice::Cards(cards),
        });
        let settings = Settings { players: self.players, params: self.params.clone() };
        cardwright_playtest::Setup { settings, decks: decks.collect() }
    }
}

/// A series of games between bots, for [`Game::simulate`](crate::Game::simulate) and for each [`Study`](crate::Study).
#[derive(Clone)]
#[must_use]
pub struct Simulation {
    games: u64,
    bots: Vec<String>,
    rotate: bool,
    rotate_decks: bool,
    pub(crate) max_decisions: u64,
    training: Training,
    stop: Arc<AtomicBool>,
    pub(crate) depth: Depth,
    guests: Vec<Guest>,
    cluster: Option<Arc<dyn Cluster>>,
    checkpoint: Option<PathBuf>,
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Simulation")
            .field("games", &self.games)
            .field("bots", &self.bots)
            .finish_non_exhaustive()
    }
}

impl Simulation {
    /// This many games between `random` bots, on all cores.
    pub fn new(games: u64) -> Self {
        let (bots, training, stop) = Default::default();
        Self {
            games,
            bots,
            rotate: false,
            rotate_decks: false,
            max_decisions: DEFAULT_MAX_DECISIONS,
            training,
            stop,
            depth: Depth { watches: true, ..Depth::default() },
            guests: Vec::new(),
            cluster: None,
            checkpoint: None,
        }
    }

    /// Names one bot for each seat, or one for all. A name is `learned`, `random`, `greedy`, `ismcts:1000` (iterations),
    /// `ismcts:250ms` (time), or that of a strategy file.
    pub fn bots(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.bots = names.into_iter().map(Into::into).collect();
        self
    }

    /// Adds a bot that [`bots`](Self::bots) may name.
    pub fn own_bot(mut self, bot: Bot) -> Self {
        self.guests.retain(|known| known.name != bot.0.name);
        self.guests.push(bot.0);
        self
    }

    /// Sets whether the bots move round the seats from game to game.
    pub fn rotate(mut self, rotate: bool) -> Self {
        self.rotate = rotate;
        self
    }

    /// Sets whether the decks move round the seats, each time that the bots have been round.
    pub fn rotate_decks(mut self, rotate: bool) -> Self {
        self.rotate_decks = rotate;
        self
    }

    /// Sets how long bots train. The default, 1, is about half a minute on two cores. What they learn is cached.
    pub fn effort(mut self, effort: f64) -> Self {
        self.training.effort = effort;
        self
    }

    /// Sets the seed of the games that bots learn from.
    pub fn training_seed(mut self, seed: u64) -> Self {
        self.training.seed = seed;
        self
    }

    /// Sets whether a [study](crate::Study) keeps a row for each game.
    pub fn rows(mut self, keep: bool) -> Self {
        self.depth.keeps_rows = keep;
        self
    }

    /// Sets whether a [report](crate::Game::report) measures only wins, endings and lengths, which is several times faster.
    pub fn brief(mut self, is_brief: bool) -> Self {
        self.depth.watches = !is_brief;
        self
    }

    /// Sets the games of the experiment by which a report gives each card its effect.
    pub fn effect_games(mut self, games: u64) -> Self {
        self.depth.effect_games = Some(games);
        self
    }

    /// Sets the games of each of a report's matches among `random`, `greedy` and `ismcts:100`. The default is none.
    pub fn skill_games(mut self, games: u64) -> Self {
        self.depth.skill_games = games;
        self
    }

    /// Has a cluster play the games. It does not change the results.
    pub fn cluster(mut self, cluster: Arc<dyn Cluster>) -> Self {
        self.cluster = Some(cluster);
        self
    }

    /// Keeps finished games in a folder, and goes on from those that are there. It does not change the results.
    pub fn checkpoint(mut self, folder: impl Into<PathBuf>) -> Self {
        self.checkpoint = Some(folder.into());
        self
    }

    /// Gives it a flag that another thread can set, to have it stop with the games that have ended.
    pub fn stop_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.stop = flag;
        self
    }

    /// Sets the number of threads, 0 being one for each core. It does not change the results.
    pub fn threads(mut self, threads: usize) -> Self {
        self.training.threads = Some(threads);
        self
    }

    /// Sets the number of decisions past which a game counts as capped. The default is 100,000.
    pub fn max_decisions(mut self, decisions: u64) -> Self {
        self.max_decisions = decisions;
        self
    }

    pub(crate) fn run<T>(
        &self,
        setup: &Setup,
        run: impl FnOnce(&Plan, &Batch, Control<'_>) -> Result<T, cardwright_playtest::Error>,
    ) -> Result<T, Error> {
        let Self { games, max_decisions, training, rotate: rotates_bots, rotate_decks: rotates_decks, .. } = *self;
        let plan = Plan {
            setup: setup.to_inner(),
            deck_names: Vec::new(),
            bots: self.bots.clone(),
            guests: self.guests.clone(),
            keeps_rows: self.depth.keeps_rows,
            rotates_bots,
            rotates_decks,
            training,
            shelf: SHELF,
        };
        let batch = Batch { games, seed: setup.seed, max_decisions, threads: training.threads };
        let sharing = Sharing::new(self.cluster.clone(), self.checkpoint.clone()).map_err(Error::wrap)?;
        run(&plan, &batch, Control { stop: &self.stop, sharing: sharing.as_ref(), ..Control::NONE })
            .map_err(Error::wrap)
    }
}
