use super::open::Layout;
use crate::commands::Status;
use crate::console::{Console, counted, plain};
use crate::files;
use cardwright_cards::{to_arena, to_csv, to_native};
use cardwright_playtest::Error;
use serde_json::json;
use std::path::PathBuf;

/// Write the cards of a card file or a game in another format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright import cards.xlsx --out cards.json
  cardwright import my_game --out cards.csv
  cardwright import cards.csv --to tcg-arena --out cards.json")]
pub struct Import {
    /// A card file (CSV, TSV, xlsx, ODS, xls, JSON or Cockatrice's XML), or a game
    #[arg(value_name = "FILE|GAME")]
    source: PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The format to write [default: csv for a .csv file, else native]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Target>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    layout: Layout,
}

#[derive(Copy, Clone, clap::ValueEnum)]
enum Target {
    /// Cardwright's own
    Native,
    /// TCG Arena's cards.json
    TcgArena,
    Csv,
}

impl Import {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let extension = self.out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let target = match (self.to, extension.as_str()) {
            (_, "xlsx" | "xls" | "ods" | "tsv") => {
                return Err(Error::call(format!("cannot write a .{extension} file"), "write a .csv or a .json file"));
            }
            (Some(target), _) => target,
            (None, "csv") => Target::Csv,
            (None, _) => Target::Native,
        };
        let opened = self.layout.open(&self.source)?;
        if opened.has_errors() {
            return Err(Error::Faults(opened.diagnostics));
        }
        let contents = match target {
            Target::Native => Ok(to_native(&opened.cards).into_bytes()),
            Target::TcgArena => Ok(to_arena(&opened.cards).into_bytes()),
            Target::Csv => to_csv(&opened.cards),
        };
        contents.and_then(|contents| files::write(&self.out, &contents, self.force)).map_err(|error| {
            files::write_error(&self.out, &error, "choose another name, or add --force to replace it")
        })?;

        let count = opened.cards.len() as u64;
        console.complain_of(&opened.diagnostics);
        console.line(format_args!("Wrote {} to {}", counted(count, "card"), plain(self.out.display())));
        let out = self.out.to_string_lossy();
        console.document(&json!({ "ok": true, "written": count, "out": out, "diagnostics": opened.diagnostics }));
        Ok(Status::Passed)
    }
}
