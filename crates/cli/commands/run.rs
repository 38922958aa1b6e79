use super::Status;
use crate::console::{Console, DIM, NOTICE, counted, paint};
use crate::options::Threads;
use crate::options::{GameName, Language, Rotation, Start};
use crate::progress::Meter;
use crate::{files, story};
use cardwright_engine::{Failure, Rng, Viewer};
use cardwright_playtest::{Bot, Error, Lineup, Notes, Rulebook, Seeds, Series, Session, Transcript};
use serde_json::json;
use std::path::{Path, PathBuf};

const IF_EXISTS: &str = "add --force to replace it, or choose another name";

/// Have bots play one game, and print its log
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardwright run starforge --seed 7 --record game7.json")]
pub struct Run {
    #[command(flatten)]
    game: GameName,
    /// Write the game as a record
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Replace the record's file if it exists
    #[arg(long, requires = "record")]
    force: bool,
    /// Play this game, counting from 0, of the series that `simulate` plays with the same seed
    #[arg(long, value_name = "K", default_value_t = 0)]
    game_number: u64,
    #[command(flatten)]
    rotation: Rotation,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    start: Start,
}

impl Run {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let rulebook = self.game.find()?.load()?;
        let Series { program, decks, lineup, .. } =
            self.start.plan(&rulebook, Bot::Random, &self.rotation, &Threads::default())?.series(&rulebook)?;
        Meter::train(&lineup)?;
        let decks = decks.of_game(&lineup, self.game_number).into_owned();
        let mut seeds = Seeds::of_game(self.start.seed(), self.game_number);
        let mut started = Transcript::new(program, decks, seeds.chance).with_log().start();
        let (transcript, outcome) = match &mut started {
            Ok(session) => {
                let played = self.play(session, &lineup, &mut seeds.choices);
                (session.transcript(), played.map(|()| session.state()))
            }
            Err(failed) => (&failed.transcript, Err(failed.failure.clone())),
        };
        let outcome = outcome.map_err(|failure| lineup.diagnose(&rulebook, &failure));

        // The record comes first, so that a path that cannot be written is not lost under a long log.
        if let Some(path) = &self.record {
            let ending = outcome.as_ref().ok().and_then(|state| state.ending());
            self.save(
                path,
                &rulebook,
                transcript,
                Notes { ending, failure: outcome.as_ref().err(), ..Notes::default() },
            )?;
        }
        console.line(format_args!("{}, seed {}", story::title(&transcript.program), self.start.seed()));
        story::print_log(console, transcript.log(), Viewer::Omniscient, &self.language.lang);
        if let Ok(state) = outcome {
            console.line(match state.ending() {
                Some(ending) => story::payoffs(ending),
                None => paint(NOTICE, format_args!("Capped: no end after {}.", counted(state.decisions(), "decision"))),
            });
        }
        if let Some(path) = &self.record {
            console.line(paint(DIM, format_args!("Recorded in {}", path.display())));
        }
        let state = outcome?;
        let mut document = story::outcome_json(state);
        document["capped"] = json!(state.ending().is_none_or(|ending| ending.capped));
        document["log"] = story::log_json(transcript.log(), Viewer::Omniscient, &self.language.lang);
        console.document(&document);
        Ok(Status::Passed)
    }

    fn play(&self, session: &mut Session, lineup: &Lineup, rng: &mut Rng) -> Result<(), Failure> {
        while session.state().decisions() < self.start.max_decisions {
            let Some(seat) = session.state().deciders().next() else { break };
            session.play_bot(seat, lineup.bot(seat, self.game_number), lineup.learner(), rng)?;
        }
        Ok(())
    }

    fn save(&self, path: &Path, rulebook: &Rulebook, transcript: &Transcript, notes: Notes<'_>) -> Result<(), Error> {
        let name = format!("{}: game {} of seed {}", rulebook.name(), self.game_number, self.start.seed());
        let record = transcript.to_record(rulebook, &Notes { name: &name, ..notes });
        files::write(path, record.as_bytes(), self.force).map_err(|error| files::write_error(path, &error, IF_EXISTS))
    }
}
