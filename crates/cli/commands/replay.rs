use super::Status;
use crate::console::{Console, counted};
use crate::options::{Language, OpenRecord};
use crate::story;
use cardwright_engine::Viewer;
use cardwright_playtest::{Error, play_back};
use serde_json::json;
use std::path::PathBuf;

/// Print the log of a record
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright replay game7.json
  cardwright replay my_game/tests/combat.json --game my_game --number 3")]
pub struct Replay {
    /// The record
    file: PathBuf,
    /// Play it in this game, and not in the one that it carries
    #[arg(long, value_name = "GAME")]
    game: Option<PathBuf>,
    /// Which record, counting from 1, if the file holds several
    #[arg(long, value_name = "N")]
    number: Option<usize>,
    #[command(flatten)]
    language: Language,
}

impl Replay {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let OpenRecord { rulebook, file, record } = OpenRecord::read(&self.file, self.number, self.game.as_deref())?;
        let playback = play_back(&rulebook, &file, &record, true);
        if let Some(transcript) = &playback.transcript {
            console.line(story::title(&transcript.program));
            story::print_log(console, transcript.log(), Viewer::Omniscient, &self.language.lang);
        }
        let warnings = playback.diagnostics.clone();
        let session = playback.into_session().map_err(Error::Faults)?;
        let state = session.state();
        console.line(match state.ending() {
            Some(ending) => story::payoffs(ending),
            None => format!("\nThe record stops here, after {}.", counted(state.decisions(), "decision")),
        });
        console.complain_of(&warnings);

        let mut document = story::outcome_json(state);
        document["diagnostics"] = json!(warnings);
        document["log"] = story::log_json(session.transcript().log(), Viewer::Omniscient, &self.language.lang);
        console.document(&document);
        Ok(Status::Passed)
    }
}
