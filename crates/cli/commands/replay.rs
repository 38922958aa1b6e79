use super::Status;
use crate::console::{Console, counted, plain};
use crate::options::Language;
use crate::stored::Stored;
use crate::story;
use cardwright_engine::Viewer;
use cardwright_playtest::{Concession, Error, People};
use serde_json::json;
use std::path::PathBuf;

/// Print the log of a record or a saved table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright replay game7.json
  cardwright replay saved-tables/87856631478890a0.jsonl
  cardwright replay my_game/tests/combat.json --game my_game --number 3")]
pub struct Replay {
    /// The record, or a saved table's .jsonl file
    file: PathBuf,
    /// Play it in this game, and not in the one that it carries
    #[arg(long, value_name = "GAME")]
    game: Option<PathBuf>,
    /// Which record, counting from 1, if the file holds several; or which line of play of a saved table
    #[arg(long, value_name = "N")]
    number: Option<usize>,
    #[command(flatten)]
    language: Language,
}

impl Replay {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let stored = Stored::read(&self.file, self.number, self.game.as_deref())?;
        let (playback, People { names, concession }) = (stored.play_back()?, stored.people());
        let (passed, language) = (playback.passed(), &self.language.lang);
        if let Some(transcript) = &playback.transcript {
            console.line(story::title(&transcript.program));
            for (seat, name) in names.iter().enumerate() {
                console.line(format_args!("Seat {seat} is {}", plain(name)));
            }
            story::print_log(console, transcript.log(), Viewer::Omniscient, language);
        }
        let (Some(state), Some(transcript)) = (&playback.state, &playback.transcript) else {
            return Err(Error::Faults(playback.diagnostics));
        };
        let mut document = story::outcome_json(state);
        match (state.ending(), concession.filter(|_| passed)) {
            (Some(ending), _) => console.line(story::payoffs(ending)),
            (None, Some(concession)) => {
                concession.seats.iter().for_each(|seat| console.line(format_args!("\nSeat {seat} concedes.")));
                document["finished"] = json!(true);
                document["winners"] = json!(concession.winners);
                document["payoffs"] = json!(concession.payoffs(state.program().players));
                document["reason"] = json!(Concession::REASON);
            }
            (None, None) => {
                console
                    .line(format_args!("\nThe record stops here, after {}.", counted(state.decisions(), "decision")));
            }
        }
        console.complain_of(&playback.diagnostics);

        document["names"] = json!(names);
        document["ok"] = json!(passed);
        document["diagnostics"] = json!(playback.diagnostics);
        document["log"] = story::log_json(transcript.log(), Viewer::Omniscient, language);
        console.document(&document);
        Ok(if passed { Status::Passed } else { Status::Failed })
    }
}
