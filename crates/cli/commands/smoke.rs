use super::Status;
use crate::console::{self, BAD, Console, GOOD, NOTICE, counted, grouped, paint, plain};
use crate::files;
use crate::options::{GameName, Start, Threads};
use crate::progress::Meter;
use cardwright_playtest::{Cause, Error, Rulebook, SmokeReport, smoke};
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;

/// Play many random games with every invariant checked
#[derive(clap::Args)]
#[command(after_help = "It varies the player count, the bool and symbol params and the decks, but for those you give.

Example:
  cardwright smoke starforge --games 200")]
pub struct Smoke {
    #[command(flatten)]
    game: GameName,
    /// The number of games
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// The folder in which failures are saved as records
    #[arg(long, value_name = "DIR", default_value = "smoke-failures")]
    out: PathBuf,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    start: Start,
}

impl Smoke {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let source = self.game.find()?;
        let rulebook = source.load()?;
        let table = self.start.table(&rulebook)?;
        let batch = self.start.batch(self.games, &self.threads);
        let records = source.records()?;
        let report = Meter::run(|control| {
            (control.begin)("games", self.games);
            smoke(&rulebook, &table.setup, &records, &batch, control)
        })?;

        let failures: Vec<_> = report.causes.iter().map(|cause| self.report_cause(console, &rulebook, cause)).collect();
        let failed = report.games - report.finished - report.capped;
        self.summarise(console, &rulebook, &report, failed);
        console.document(&json!({
            "ok": failed == 0,
            "games": report.games,
            "interrupted": report.games < self.games,
            "finished": report.finished,
            "capped": report.capped,
            "failed": failed,
            "failures": failures,
            "never_reached": report.never_reached,
            "decisions": report.decisions,
            "seconds": report.seconds,
        }));
        Ok(Status::passed_if(failed == 0))
    }

    fn report_cause(&self, console: &mut Console, rulebook: &Rulebook, cause: &Cause) -> Value {
        let saved = self.save(rulebook, cause);
        let diagnostic = &cause.diagnostic;
        console.line(diagnostic.render(true).trim_end());
        let replay = saved.iter().map(|path| format!(" See the shortest: cardwright replay {}", plain(path.display())));
        console.line(format_args!("{} failed this way.{}\n", counted(cause.games, "game"), replay.collect::<String>()));
        json!({
            "code": diagnostic.code,
            "message": diagnostic.message,
            "games": cause.games,
            "game_number": cause.example,
            "record": saved.as_ref().map(|path| path.to_string_lossy()),
            "diagnostic": diagnostic,
        })
    }

    /// A folder that cannot be written costs the record, but not the report.
    fn save(&self, rulebook: &Rulebook, cause: &Cause) -> Option<PathBuf> {
        let record = cause.record.as_ref()?;
        let (game, code) = (files::slug(rulebook.name()), &cause.diagnostic.code);
        let stem = format!("{game}-{code}-seed{}-game{}", self.start.seed(), cause.example);
        let saved =
            fs::create_dir_all(&self.out).and_then(|()| files::write_unique(&self.out, &stem, record.as_bytes()));
        let complain = |error: &_| {
            let message = format!("cannot save a failure in `{}`: {error}", self.out.display());
            console::complain(&message, Some("give --out a folder that you can write to"));
        };
        saved.inspect_err(complain).ok()
    }

    fn summarise(&self, console: &mut Console, rulebook: &Rulebook, report: &SmokeReport, failed: u64) {
        if !report.never_reached.is_empty() {
            console.line(format_args!("{} by these games or the game's own records:", paint(NOTICE, "Never reached")));
            report.never_reached.iter().for_each(|goal| console.line(format_args!("  {}", plain(goal))));
            console.line("");
        }
        if report.capped > 0 {
            console.line(format_args!(
                "{}: {} ran into the game's length cap or the limit of {}.\n",
                paint(NOTICE, "Capped"),
                counted(report.capped, "game"),
                counted(self.start.max_decisions, "decision"),
            ));
        }
        console.line(format_args!(
            "{}: {} of {}: {} finished, {} capped, {} failed ({} in {:.1} s)",
            if failed == 0 { paint(GOOD, "ok") } else { paint(BAD, "failed") },
            counted(report.games, "game"),
            plain(rulebook.name()),
            grouped(report.finished),
            grouped(report.capped),
            grouped(failed),
            counted(report.decisions, "decision"),
            report.seconds,
        ));
    }
}
