//! Who sits where.

use super::strategy::Strategy;
use crate::{Bot, Control, Document, Error, Learner, Rulebook, Shelf, read_documents};
use cardwright_engine::{Failure, Program};
use cardwright_format::Diagnostic;
use std::path::Path;
use std::sync::Arc;

const STRATEGIES: &str = "strategies";

/// The bots at a table: one for each seat, or one for all.
#[derive(Debug, Clone)]
pub struct Lineup {
    bots: Vec<Bot>,
    rotates: bool,
    learner: Arc<Learner>,
}

impl Lineup {
    /// The bots that some names stand for. A version of a game that has no files uses the strategies of the `original`.
    pub fn find_bots(
        names: &[String],
        original: &Rulebook,
        rulebook: &Rulebook,
        program: &Program,
        shelf: Shelf,
    ) -> Result<Vec<Bot>, Error> {
        let game = &original.loaded.sources.place(cardwright_format::Span::default()).0;
        let bot = |name: &String| match name.parse() {
            Err(_) if name != "ismcts" && !name.starts_with("ismcts:") => {
                let strategy = Strategy::load(name, &find_strategy(name, game, shelf)?, rulebook, program)?;
                Ok(Bot::Strategy(Arc::new(strategy)))
            }
            parsed => parsed,
        };
        names.iter().map(bot).collect()
    }

    /// No bots means `random` in every seat.
    pub fn seat(mut bots: Vec<Bot>, players: usize, learner: Arc<Learner>) -> Result<Self, Error> {
        if bots.is_empty() {
            bots.push(Bot::default());
        }
        if bots.len() != 1 && bots.len() != players {
            return Err(Error::call(
                format!("{} bots are given for {players} seats", bots.len()),
                "give one bot for all seats, or one for each",
            ));
        }
        Ok(Self { bots, rotates: false, learner })
    }

    /// Other bots that know the same. They take the seats in turn, starting again if there are more seats.
    pub(crate) fn with_bots(&self, bots: Vec<Bot>) -> Self {
        Self { bots, rotates: false, learner: Arc::clone(&self.learner) }
    }

    pub(crate) fn with_learner(&self, learner: Arc<Learner>) -> Self {
        Self { learner, ..self.clone() }
    }

    pub fn learner(&self) -> &Arc<Learner> {
        &self.learner
    }

    pub fn needs_training(&self) -> bool {
        self.bots.iter().any(|bot| bot.needs_training(self.learner.program()))
    }

    /// Trains the bots, if they need it.
    pub fn prepare(&self, control: Control<'_>) -> Result<(), Error> {
        if self.needs_training() { self.learner.prepare(control) } else { Ok(()) }
    }

    /// As `prepare`. Where games are shared, adapting to a version is left to whoever plays them, if anybody has to.
    pub(crate) fn prepare_for_games(&self, control: Control<'_>) -> Result<(), Error> {
        match self.learner.parent().filter(|_| control.sharing.is_some() && self.needs_training()) {
            Some(parent) => parent.prepare(control),
            None => self.prepare(control),
        }
    }

    /// About how many games could be played in the time of the training that was left so.
    pub(crate) fn games_in_training(&self) -> u64 {
        if self.needs_training() { self.learner.games_in_adapting() } else { 0 }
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

    /// The games after which the bots are back in their first seats.
    pub(crate) fn period(&self) -> u64 {
        if self.rotates { self.bots.len() as u64 } else { 1 }
    }

    pub(crate) fn is_all_random(&self) -> bool {
        self.bots.iter().all(|bot| *bot == Bot::Random)
    }

    /// Whether some bot needs samples.
    pub fn looks_ahead(&self) -> bool {
        self.bots.iter().any(|bot| matches!(bot, Bot::Greedy | Bot::Ismcts(_) | Bot::Strategy(_) | Bot::Guest(_)))
    }

    /// A failure in play, at its place in the game's files or in a strategy's.
    pub fn diagnose(&self, rulebook: &Rulebook, failure: &Failure) -> Diagnostic {
        let in_strategy = |bot: &Bot| if let Bot::Strategy(strategy) = bot { strategy.locate(failure) } else { None };
        self.bots.iter().find_map(in_strategy).unwrap_or_else(|| rulebook.diagnose(failure))
    }
}

/// A strategy's file, by its path or by its name in the folder `strategies` beside the game's main file.
fn find_strategy(name: &str, game: &str, shelf: Shelf) -> Result<Document, Error> {
    let folder = Path::new(game).with_file_name(STRATEGIES);
    let on_shelf = |&(path, _): &(&str, _)| !Path::new(game).is_file() && Path::new(path).parent() == Some(&folder);
    let built_in: Vec<_> = shelf.0.iter().copied().filter(on_shelf).collect();
    let is_path = name.contains(std::path::is_separator) || name.ends_with(".json");
    let own = folder.join(format!("{name}.json"));
    if let Some((path, bytes)) = built_in.iter().find(|(path, _)| Path::new(path) == own) {
        return Ok(Document { name: (*path).to_owned(), bytes: bytes.to_vec() });
    }
    if let Some(path) = [Path::new(name), &own].into_iter().find(|path| path.is_file()) {
        return Ok(read_documents(path)?.swap_remove(0));
    }
    let on_disk = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let files = on_disk.chain(built_in.iter().map(|(path, _)| path.into()));
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    let mut known: Vec<String> =
        files.filter_map(|path| Some(format!("`{}`", path.file_stem()?.to_string_lossy()))).collect();
    known.sort();
    let own = if known.is_empty() { String::new() } else { format!(", or one of this game's: {}", known.join(", ")) };
    Err(match is_path {
        true => {
            Error::call(format!("there is no strategy file `{name}`"), format!("give the path of a JSON file{own}"))
        }
        false => Error::call(
            format!("unknown bot `{name}`"),
            format!(
                "give `learned`, `random`, `greedy`, `ismcts:1000`, `ismcts:250ms`, the path of a strategy file{own}"
            ),
        ),
    })
}
