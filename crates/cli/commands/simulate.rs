use super::Status;
use crate::console::{BOLD, Console, counted, grouped, note, paint};
use crate::options::{GameName, Start, Table, Threads};
use crate::progress::Meter;
use crate::story;
use cardwright_playtest::{Error, Statistics, simulate};
use serde_json::json;

/// Have bots play many games, and print statistics
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardwright simulate skybid --games 10000")]
pub struct Simulate {
    #[command(flatten)]
    game: GameName,
    /// The number of games
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// Move the bots round the seats from game to game
    #[arg(long)]
    rotate: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    start: Start,
}

impl Simulate {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let rulebook = self.game.find()?.load()?;
        let Table { setup, program, lineup } = self.start.table(&rulebook)?;
        let (lineup, batch) = (lineup.rotating(self.rotate), self.start.batch(self.games, &self.threads));
        let meter = Meter::new(self.games);
        let statistics = simulate(&rulebook, &program, &setup.decks, &lineup, &batch, &|games| meter.advance(games))?;
        let seconds = meter.seconds();
        drop(meter);
        // The time goes to standard error, so that standard output is the same from run to run.
        note(format_args!("played {} in {seconds:.1} s", counted(self.games, "game")));

        console.line(format_args!("{}, seed {}", story::title(&program), batch.seed));
        print(console, &statistics);
        console.document(&json!(statistics));
        Ok(Status::Passed)
    }
}

fn print(console: &mut Console, statistics: &Statistics) {
    let games = statistics.games as f64;
    console.line(format_args!(
        "{}, {:.1} decisions a game, {} drawn, {} capped\n",
        counted(statistics.games, "game"),
        statistics.decisions as f64 / games,
        grouped(statistics.draws),
        grouped(statistics.capped),
    ));
    console.line(paint(BOLD, format_args!("{:16} {:>12} {:>9} {:>13}", "", "wins", "win rate", "mean payoff")));
    let mut row = |label: String, wins: u64, mean_payoff: f64| {
        let percent = 100.0 * wins as f64 / games;
        console.line(format_args!("{label:16} {:>12} {percent:>8.1}% {mean_payoff:>13.3}", grouped(wins)));
    };
    for (number, seat) in statistics.seats.iter().enumerate() {
        row(format!("seat {number}"), seat.wins, seat.mean_payoff);
    }
    // One bot in every seat has nobody to be compared with.
    for (number, bot) in statistics.bots.iter().enumerate().filter(|_| statistics.bots.len() > 1) {
        row(format!("bot {number}: {}", bot.name), bot.wins, bot.mean_payoff);
    }
}
