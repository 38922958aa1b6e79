//! A person against bots, in the terminal.

mod board;
mod captions;
mod cards;
mod menu;
mod repl;
mod rescue;
mod roster;
mod screen;
mod undo;

use super::Status;
use crate::console::note;
use crate::console::{Console, NOTICE, paint};
use crate::options::{Language, Start, Table};
use crate::shelf::SHELF;
use crate::stored::Stored;
use crate::story;
use cardwright_playtest::{Bot, Error, Learner, Lineup, Rulebook, Seeds, Session, Source, Transcript};
use repl::Repl;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::time::{SystemTime, UNIX_EPOCH};

/// Play against bots in the terminal
#[derive(clap::Args)]
#[command(after_help = "Type `help` during a game to see what you can type.

Examples:
  cardwright play grid_tactics --seat 1 --lang ja
  cardwright play --resume my-save.json")]
pub struct Play {
    /// A JSON file, a folder that holds game.json, or the name of a built-in game
    #[arg(value_name = "GAME", required_unless_present = "resume")]
    game: Option<PathBuf>,
    /// Your seat, counting from 0 [default: 0, or your seat in the saved game]
    #[arg(long, value_name = "N")]
    seat: Option<usize>,
    /// Go on from the end of a saved game or any other record; without GAME, in the game that it carries
    #[arg(long, value_name = "FILE", conflicts_with_all = ["players", "params", "decks"])]
    resume: Option<PathBuf>,
    /// Which record to resume, counting from 1, if the file holds several
    #[arg(long, value_name = "N", requires = "resume")]
    number: Option<usize>,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    start: Start,
}

/// How long a person may wait for bots to learn, which is enough for a small game.
const PATIENCE: Duration = Duration::from_secs(1);

/// A game at the point where the person sits down.
struct Opening {
    rulebook: Arc<Rulebook>,
    session: Session,
    saved_seat: Option<usize>,
    saved_bots: Vec<serde_json::Value>,
}

impl Play {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let seed = self.start.seed.unwrap_or_else(fresh_seed);
        let seeds = Seeds::of_game(seed, 0);
        console.keep_text_visible();
        let Opening { rulebook, session, saved_seat, saved_bots } = match (&self.resume, &self.game) {
            (Some(path), _) => self.resume(path, console)?,
            (None, Some(game)) => self.begin(game, seeds.chance)?,
            (None, None) => unreachable!("clap requires GAME unless there is --resume"),
        };
        let program = session.state().program();
        let seat = self.seat.or(saved_seat).unwrap_or(0);
        if seat >= program.players {
            let hint = format!("give --seat a number from 0 to {}", program.players - 1);
            return Err(Error::call(format!("there is no seat {seat}"), hint));
        }
        let bots = match &self.start.bots[..] {
            [] if !saved_bots.is_empty() => Lineup::saved_bots(&saved_bots, &rulebook, program)?,
            // A program that feeds in moves needs the seed to decide the game, which bots that are still learning would undo.
            [] if std::io::stdin().is_terminal() && program.players > 1 => vec![Bot::Learned],
            names => Lineup::find_bots(names, &rulebook, &rulebook, program, SHELF)?,
        };
        let learner = Learner::new(&rulebook, program, &session.transcript().decks, self.start.training()?);
        let lineup = Lineup::seat(bots, program.players, learner)?;
        if lineup.bots().iter().any(|bot| *bot != Bot::Random) {
            lineup.learner().train_meanwhile(PATIENCE);
        }
        if lineup.needs_training() && !lineup.learner().is_trained() {
            note("the bots are learning this game while you play, and will be at their best in about a minute");
        }
        if self.resume.is_some() && self.start.bots.is_empty() && saved_bots.is_empty() && program.players > 1 {
            console.line(paint(NOTICE, "The file does not say which bots played. You can choose them with --bots."));
        }

        let origin = if self.resume.is_some() { "resumed".to_owned() } else { format!("seed {seed}") };
        console.line(format_args!("{}, {origin}", story::title(program)));
        let rules = repl::Rules {
            rulebook: &rulebook,
            lineup,
            seat,
            language: &self.language.lang,
            max_decisions: self.start.max_decisions,
        };
        let resumed = self.resume.is_some();
        let session = Repl::new(console, rules, session, seeds.choices).play(resumed)?;
        console.document(&story::outcome_json(session.state()));
        Ok(Status::Passed)
    }

    fn begin(&self, game: &Path, chance_seed: u64) -> Result<Opening, Error> {
        let rulebook = Source::find(game, SHELF)?.load()?;
        let Table { setup, program, .. } = self.start.table(&rulebook)?;
        let started = Transcript::new(program, setup.decks, chance_seed).with_log().start();
        let session = started.map_err(|failed| rulebook.diagnose(&failed.failure))?;
        Ok(Opening { rulebook: Arc::new(rulebook), session, saved_seat: None, saved_bots: Vec::new() })
    }

    fn resume(&self, path: &Path, console: &mut Console) -> Result<Opening, Error> {
        let stored = Stored::read(path, self.number, self.game.as_deref())?;
        let rulebook = Arc::clone(&stored.rulebook);
        let (saved_seat, saved_bots) =
            stored.record().map(|record| (record.human_seat, record.bots.clone())).unwrap_or_default();
        let playback = stored.resume()?;
        if playback.passed() {
            console.diagnostics(&playback.diagnostics);
            if let Some(number) = playback.failed_step {
                let notice =
                    format!("Move {number} cannot be made, so the game opens before it. The file is unchanged.");
                console.line(paint(NOTICE, notice));
            }
        }
        Ok(Opening { rulebook, session: playback.into_session().map_err(Error::Faults)?, saved_seat, saved_bots })
    }
}

/// A different game each time, with a seed that is short enough to type in again.
fn fresh_seed() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| u64::from(time.subsec_micros()))
}
