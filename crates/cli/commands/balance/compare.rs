use super::{Outputs, print_findings, print_table};
use crate::commands::Status;
use crate::console::{BOLD, Console, counted, paint, plain};
use crate::options::{Rotation, Start, Threads};
use crate::sharing::Share;
use crate::shelf::SHELF;
use cardwright_playtest::balance::{Change, compare};
use cardwright_playtest::{Bot, Error, Source};
use std::path::PathBuf;

/// Play two versions of a game on the same seeds, and say what changed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardwright compare starforge my_game --report change.html")]
pub struct Compare {
    /// The first version: a JSON file, a folder that holds game.json, or the name of a built-in game
    #[arg(value_name = "A")]
    a: PathBuf,
    /// The second version
    #[arg(value_name = "B")]
    b: PathBuf,
    /// The number of games of each version
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    #[command(flatten)]
    rotation: Rotation,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    share: Share,
}

impl Compare {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let (a, b) = (Source::find(&self.a, SHELF)?.load()?, Source::find(&self.b, SHELF)?.load()?);
        let plan = |rulebook| self.start.plan(rulebook, Bot::Learned, &self.rotation, &self.threads);
        let (a, b) = (plan(&a)?.series(&a)?, plan(&b)?.series(&b)?);
        self.outputs.check(None)?;
        let (names, batch) =
            ([&self.a, &self.b].map(|path| path.to_string_lossy()), self.start.batch(self.games, &self.threads));
        let comparison =
            self.share.run(|control| compare([(&names[0], &a), (&names[1], &b)], &batch, false, control))?;

        for ((letter, name), conditions) in ["A", "B"].iter().zip(&names).zip(&comparison.conditions) {
            console.line(format_args!("{letter}: {} ({})", paint(BOLD, name), plain(conditions.settings_in_words())));
        }
        let players = plain(comparison.conditions[0].players_in_words());
        console.line(format_args!("{} of each, played by {players}", counted(comparison.games, "game")));
        let row = |change: &Change| {
            let measure = change.measure.strip_prefix("the ").unwrap_or(&change.measure).to_owned();
            let mark = if change.is_clear { "*" } else { "" };
            vec![measure, change.level(change.a), change.level(change.b), change.difference_in_words(), mark.into()]
        };
        let headings = ["", "A", "B", "B less A (95% interval)"].map(str::to_owned).to_vec();
        print_table(console, [headings].into_iter().chain(comparison.changes.iter().map(row)));
        print_findings(console, &comparison.findings);
        self.outputs.save(console, &comparison)?;
        Ok(Status::Passed)
    }
}
