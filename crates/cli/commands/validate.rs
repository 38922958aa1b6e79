use super::Status;
use crate::console::{BAD, Console, GOOD, counted, paint, plain};
use crate::options::GameName;
use cardwright_format::Severity;
use cardwright_playtest::Error;
use serde_json::json;

/// Check a game's definition, and report every fault
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardwright validate my_game/game.json")]
pub struct Validate {
    #[command(flatten)]
    game: GameName,
}

impl Validate {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let (name, diagnostics) = match self.game.find()?.load() {
            Ok(rulebook) => (Some(rulebook.name().to_owned()), rulebook.warnings().to_vec()),
            Err(Error::Faults(diagnostics)) => (None, diagnostics),
            Err(error) => return Err(error),
        };
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count() as u64;
        let warnings = diagnostics.len() as u64 - errors;
        let and_warnings =
            if warnings == 0 { String::new() } else { format!(", with {}", counted(warnings, "warning")) };

        console.diagnostics(&diagnostics);
        console.line(match &name {
            Some(name) => format!("{}: {} is valid{and_warnings}", paint(GOOD, "ok"), plain(name)),
            None => format!("{}: {}{and_warnings}", paint(BAD, "failed"), counted(errors, "error")),
        });
        console.document(&json!({ "ok": name.is_some(), "diagnostics": diagnostics }));
        Ok(Status::passed_if(name.is_some()))
    }
}
