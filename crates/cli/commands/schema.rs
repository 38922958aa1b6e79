use super::Status;
use crate::console::Console;
use cardwright_playtest::{Error, record_schema, strategy_schema};

/// Print the JSON Schema of a game, a record or a strategy, for editors to complete and check it with
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cardwright schema > game.schema.json\n  cardwright schema record")]
pub struct Schema {
    /// The kind of file
    #[arg(value_enum, default_value = "game")]
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Game,
    Record,
    Strategy,
}

impl Schema {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        console.verbatim(&match self.kind {
            Kind::Game => cardwright_format::json_schema(),
            Kind::Record => record_schema(),
            Kind::Strategy => strategy_schema(),
        });
        Ok(Status::Passed)
    }
}
