use super::Status;
use crate::console::{BOLD, Console, counted, grouped, note, paint};
use crate::options::{GameName, Start, Table};
use crate::story;
use cardwright_playtest::{Bot, Budget, Error, bench, bench_search};
use serde_json::json;
use std::num::NonZeroUsize;
use std::time::Duration;

/// Measure the speed of random play, or of a search bot, on one thread
///
/// The playouts start from 256 deals, in turn.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cardwright bench skybid --seconds 5\n  cardwright bench skybid --bots ismcts:1000"
)]
pub struct Bench {
    #[command(flatten)]
    game: GameName,
    /// How long to measure for; it may be a fraction
    #[arg(long, value_name = "N", default_value = "3", value_parser = duration)]
    seconds: Duration,
    /// Make this many random playouts, however long they take
    #[arg(long, value_name = "N", conflicts_with_all = ["seconds", "bots"])]
    playouts: Option<NonZeroUsize>,
    #[command(flatten)]
    start: Start,
}

impl Bench {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let rulebook = self.game.find()?.load()?;
        let Table { setup, program, lineup } = self.start.table(&rulebook)?;
        if cfg!(debug_assertions) {
            note("this is a debug build: build with --release for the real speed");
        }
        match *lineup.bots() {
            [Bot::Ismcts(Budget::Iterations(iterations))] => {
                crate::progress::Meter::train(&lineup)?;
                let speed =
                    bench_search(lineup.learner(), &program, &setup.decks, self.start.seed(), iterations, self.seconds)
                        .map_err(|failure| rulebook.diagnose(&failure))?;
                if speed.searches == 0 {
                    return Err(Error::call("this game offers no choice to search", "leave out --bots"));
                }
                console.line(story::title(&program));
                console.line(format_args!("{} in {:.2} s", counted(speed.iterations, "iteration"), speed.seconds));
                let rate = grouped((speed.iterations as f64 / speed.seconds) as u64);
                console.line(paint(BOLD, format_args!("{rate} iterations a second")));
                console.document(&json!(speed));
                return Ok(Status::Passed);
            }
            ref bots if bots.iter().all(|bot| *bot == Bot::Random) => {}
            _ => {
                let hint = "leave out --bots, give one `ismcts:N`, or time whole games with `simulate`";
                return Err(Error::call("`bench` cannot measure these bots", hint));
            }
        }
        let limits = self.playouts.map_or((self.seconds, usize::MAX), |playouts| (Duration::MAX, playouts.get()));
        let speed = bench(&program, &setup.decks, self.start.seed(), self.start.max_decisions, limits)
            .map_err(|failure| rulebook.diagnose(&failure))?;

        let rate = |count: u64| grouped((count as f64 / speed.seconds) as u64);
        console.line(story::title(&program));
        let (playouts, decisions) = (counted(speed.playouts, "playout"), counted(speed.decisions, "decision"));
        console.line(format_args!("{playouts} and {decisions} in {:.2} s", speed.seconds));
        let rates = format!("{} decisions and {} playouts a second", rate(speed.decisions), rate(speed.playouts));
        console.line(paint(BOLD, rates));
        let (bytes, nanoseconds) =
            (counted(speed.state_bytes as u64, "byte"), grouped((speed.clone_seconds * 1e9) as u64));
        console.line(format_args!("A state is {bytes}, and is copied in {nanoseconds} ns"));
        console.document(&json!(speed));
        Ok(Status::Passed)
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above 0")
}
