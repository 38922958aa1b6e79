use super::Status;
use crate::console::{BAD, Console, GOOD, NOTICE, counted, paint, plain};
use crate::options::{GameName, name_and_value};
use cardwright_compiler::Settings;
use cardwright_format::{Fault, Span};
use cardwright_playtest::{Error, RecordFolder, Source, check_files_with, read_documents};
use serde_json::json;
use std::path::PathBuf;

/// Check records against a game
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cardwright test grid_tactics\n  cardwright test my_game smoke-failures")]
pub struct Test {
    #[command(flatten)]
    game: GameName,
    /// Files of records, or folders of them [default: the game's tests/ folder]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Set a param in the records that do not give it; may be repeated
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = name_and_value)]
    params: Vec<(String, String)>,
}

impl Test {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let source = self.game.find()?;
        let mut documents = if self.files.is_empty() { source.records()? } else { Vec::new() };
        for path in &self.files {
            documents.extend(read_documents(path)?);
        }
        let skipped = self.skipped(&source)?;
        for path in &skipped {
            let why = "a record is a `.json` or `.jsonc` file";
            console.line(format_args!("{} {}: {why}", paint(NOTICE, "skipped"), plain(path)));
        }
        let rulebook = source.load()?;
        if documents.is_empty() {
            let fault = Fault::error("no-records", Span::default(), "there are no records to check this game with")
                .hint("put records in a tests/ folder beside the game's file; `run --record FILE` writes one");
            return Err(rulebook.locate(&fault).into());
        }

        if !self.params.is_empty() {
            // A wrong param is a fault of the call, and not of each record.
            rulebook.program(&Settings { players: None, params: self.params.clone() })?;
        }
        let verdicts = check_files_with(&rulebook, &documents, &self.params);
        for verdict in &verdicts {
            if !verdict.passed {
                console.line(format_args!(
                    "{} {}: {}",
                    paint(BAD, "FAILED"),
                    plain(&verdict.file),
                    plain(&verdict.name)
                ));
            }
            console.diagnostics(&verdict.diagnostics);
        }
        let passed = verdicts.iter().filter(|verdict| verdict.passed).count() as u64;
        let failed = verdicts.len() as u64 - passed;
        let label = if failed == 0 { paint(GOOD, "ok") } else { paint(BAD, "failed") };
        console.line(format_args!("{label}: {} passed, {failed} failed", counted(passed, "record")));

        let diagnostics: Vec<_> = verdicts.iter().flat_map(|verdict| &verdict.diagnostics).collect();
        console.document(&json!({
            "ok": failed == 0, "passed": passed, "failed": failed, "diagnostics": diagnostics, "records": verdicts,
            "skipped": skipped,
        }));
        Ok(Status::passed_if(failed == 0))
    }

    /// What is in the folders of records, and is not checked.
    fn skipped(&self, source: &Source) -> Result<Vec<String>, Error> {
        let folders = match source {
            Source::File(main) if self.files.is_empty() => vec![main.with_file_name("tests")],
            _ => self.files.clone(),
        };
        let mut skipped = Vec::new();
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            skipped.extend(RecordFolder::list(folder)?.skipped.iter().map(|path| path.display().to_string()));
        }
        Ok(skipped)
    }
}
