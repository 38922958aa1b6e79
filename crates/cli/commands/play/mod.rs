//! A person against bots, in the terminal.

mod board;
mod captions;
mod cards;
mod menu;
mod roster;
mod screen;
mod sitting;

use super::Status;
use crate::console::Console;
use crate::options::{Language, OpenRecord, Start, Table};
use crate::shelf::SHELF;
use crate::story;
use cardwright_playtest::{Error, Rulebook, Seeds, Session, Source, Transcript, play_back};
use sitting::Sitting;
use std::path::{Path, PathBuf};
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

/// A game at the point where the person sits down.
struct Opening {
    rulebook: Rulebook,
    session: Session,
    saved_seat: Option<usize>,
}

impl Play {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let seed = self.start.seed.unwrap_or_else(fresh_seed);
        let seeds = Seeds::of_game(seed, 0);
        let Opening { rulebook, session, saved_seat } = match (&self.resume, &self.game) {
            (Some(path), _) => self.resume(path)?,
            (None, Some(game)) => self.begin(game, seeds.chance)?,
            (None, None) => unreachable!("clap requires GAME unless there is --resume"),
        };
        let program = session.state().program();
        let seat = self.seat.or(saved_seat).unwrap_or(0);
        if seat >= program.players {
            let hint = format!("give --seat a number from 0 to {}", program.players - 1);
            return Err(Error::call(format!("there is no seat {seat}"), hint));
        }
        let lineup = self.start.bots(&rulebook, program)?;

        console.keep_text_visible();
        let origin = if self.resume.is_some() { "resumed".to_owned() } else { format!("seed {seed}") };
        console.line(format_args!("{}, {origin}", story::title(program)));
        let rules = sitting::Rules {
            rulebook: &rulebook,
            lineup,
            seat,
            language: &self.language.lang,
            max_decisions: self.start.max_decisions,
        };
        let resumed = self.resume.is_some();
        let session = Sitting::new(console, rules, session, seeds.choices).play(resumed)?;
        console.document(&story::outcome_json(session.state()));
        Ok(Status::Passed)
    }

    fn begin(&self, game: &Path, chance_seed: u64) -> Result<Opening, Error> {
        let rulebook = Source::find(game, SHELF)?.load()?;
        let Table { setup, program, .. } = self.start.table(&rulebook)?;
        let started = Transcript::new(program, setup.decks, chance_seed).with_log().start();
        let session = started.map_err(|failed| rulebook.diagnose(&failed.failure))?;
        Ok(Opening { rulebook, session, saved_seat: None })
    }

    fn resume(&self, path: &Path) -> Result<Opening, Error> {
        let OpenRecord { rulebook, file, record } = OpenRecord::read(path, self.number, self.game.as_deref())?;
        let session = play_back(&rulebook, &file, &record, true).into_session().map_err(Error::Faults)?;
        Ok(Opening { rulebook, session, saved_seat: record.human_seat })
    }
}

/// A different game each time, with a seed that is short enough to type in again.
fn fresh_seed() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| u64::from(time.subsec_micros()))
}
