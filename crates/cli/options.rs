//! Arguments that several commands share.

use crate::shelf::SHELF;
use cardwright_compiler::Settings;
use cardwright_engine::Program;
use cardwright_playtest::{
    Batch, Bot, DEFAULT_MAX_DECISIONS, Error, Lineup, Plan, Rulebook, Series, Setup, Source, Training, allow_read,
};
use clap::{Args, value_parser};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Args)]
pub struct GameName {
    /// A JSON file, a folder that holds game.json, or the name of a built-in game
    #[arg(value_name = "GAME")]
    game: PathBuf,
}

impl GameName {
    pub fn find(&self) -> Result<Source, Error> {
        Source::find(&self.game, SHELF)
    }
}

/// What games may do besides what is safe.
#[derive(Args)]
pub struct Permissions {
    /// Let games read files in this folder as well as in their own; may be repeated
    #[arg(long, value_name = "FOLDER", global = true, display_order = 101)]
    allow_read: Vec<PathBuf>,
}

impl Permissions {
    pub fn grant(&self) -> Result<(), Error> {
        self.allow_read.iter().try_for_each(|folder| allow_read(folder))
    }
}

/// How to start a game.
#[derive(Args)]
#[command(next_help_heading = "Starting the game")]
pub struct Start {
    /// The number of players [default: the game's]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Set one of the game's params; may be repeated
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = name_and_value)]
    params: Vec<(String, String)>,
    /// Decides chance and the bots' choices [default: 0; in `play`, a new one each time]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// One bot for each seat, or one for all: learned, random, greedy, ismcts:1000, ismcts:250ms or a strategy file
    /// [default: learned for balance, and for a person in `play`; else random]
    #[arg(long, value_name = "A,B,…", value_delimiter = ',')]
    pub bots: Vec<String>,
    /// How long bots train: 1 is about half a minute on two cores. What they learn is kept for the next time
    #[arg(long, value_name = "X", env = "CARDWRIGHT_EFFORT", default_value_t = 1.0)]
    effort: f64,
    /// Decides the games that bots learn from
    #[arg(long, value_name = "N", default_value_t = 0)]
    training_seed: u64,
    /// A deck of the game's, or a deck list's file, for each seat or for all [default: its first]
    #[arg(long = "deck", value_name = "A,B,…", value_delimiter = ',')]
    decks: Vec<String>,
    /// A game that goes on longer than this counts as capped
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_DECISIONS, value_parser = value_parser!(u64).range(1..))]
    pub max_decisions: u64,
}

/// A game that is ready to start.
pub struct Table {
    pub setup: Setup,
    pub program: Arc<Program>,
    pub lineup: Lineup,
}

impl Start {
    pub fn table(&self, rulebook: &Rulebook) -> Result<Table, Error> {
        let plan = self.plan(rulebook, Bot::Random, &Rotation::default(), &Threads::default())?;
        let Series { program, lineup, .. } = plan.series(rulebook)?;
        Ok(Table { setup: plan.setup, program, lineup })
    }

    /// `usual` plays if no bots are named.
    pub fn plan(&self, rulebook: &Rulebook, usual: Bot, rotation: &Rotation, threads: &Threads) -> Result<Plan, Error> {
        let settings = Settings { players: self.players, params: self.params.clone() };
        Ok(Plan {
            setup: Setup { settings, decks: crate::decks::choose(&self.decks, rulebook)? },
            deck_names: self.decks.clone(),
            bots: if self.bots.is_empty() { vec![usual.to_string()] } else { self.bots.clone() },
            guests: Vec::new(),
            keeps_rows: false,
            rotates_bots: rotation.rotate,
            rotates_decks: rotation.rotate_decks,
            training: Training { threads: threads.threads.map(usize::from), ..self.training()? },
            shelf: SHELF,
        })
    }

    pub fn training(&self) -> Result<Training, Error> {
        let training = Training { effort: self.effort, seed: self.training_seed, ..Training::default() };
        training.check().map(|()| training)
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(0)
    }

    pub fn batch(&self, games: u64, threads: &Threads) -> Batch {
        Batch { games, seed: self.seed(), max_decisions: self.max_decisions, threads: threads.threads.map(usize::from) }
    }
}

#[derive(Args, Default)]
pub struct Rotation {
    /// Move the bots round the seats from game to game
    #[arg(long)]
    rotate: bool,
    /// Move the decks round the seats as well, or instead
    #[arg(long)]
    rotate_decks: bool,
}

#[derive(Args, Default)]
pub struct Threads {
    /// The number of threads, which does not change the results [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Args)]
pub struct Language {
    /// The language of card names and text, such as "ja"; what a game lacks falls back to "en"
    #[arg(long, value_name = "CODE", default_value = "en")]
    pub lang: String,
}

pub fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}
