use super::Status;
use crate::console::Console;
use cardwright_playtest::Error;

/// Print the JSON Schema of a game, for editors to complete and check it with
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardwright schema > game.schema.json")]
pub struct Schema {}

impl Schema {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        console.verbatim(&cardwright_format::json_schema());
        Ok(Status::Passed)
    }
}
