use super::Status;
use super::balance::{Outputs, print_findings, print_table};
use crate::console::{Console, counted, grouped, plain};
use crate::options::{GameName, Rotation, Start, Threads};
use crate::progress::Meter;
use crate::story;
use cardwright_playtest::balance::words::{percent, percent_range};
use cardwright_playtest::balance::{Depth, Report, skill_games, study};
use cardwright_playtest::{Error, win_rows};

/// Have bots play many games, and say how the game is balanced
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright simulate starforge --bots greedy --report balance.html
  cardwright simulate grid_tactics --bots greedy,random --rotate")]
pub struct Simulate {
    #[command(flatten)]
    game: GameName,
    /// The number of games
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    #[command(flatten)]
    rotation: Rotation,
    /// Measure only wins, endings and lengths, which is several times faster with random bots
    #[arg(long)]
    brief: bool,
    /// The games of each match between a stronger and a weaker bot [default: with --report, a twentieth of --games,
    /// at most 100; else 0]
    #[arg(long, value_name = "N")]
    skill_games: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    outputs: Outputs,
}

impl Simulate {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let rulebook = self.game.find()?.load()?;
        let (series, batch) =
            (self.start.series(&rulebook, &self.rotation)?, self.start.batch(self.games, &self.threads));
        self.outputs.check()?;
        // The stronger bot is to play as often from each seat.
        let usual = (self.games / 20).clamp(1, 100).next_multiple_of(series.program.sides as u64);
        let usual = if self.outputs.report.is_some() && !self.brief { usual } else { 0 };
        let depth = Depth { watches: !self.brief, skill_games: self.skill_games.unwrap_or(usual) };
        let games = self.games.saturating_add(skill_games(&series, depth.skill_games));
        let report = Meter::run(games, |control| study(&series, &batch, depth, control))?;

        console.line(format_args!("{}, seed {}", story::title(&series.program), batch.seed));
        print(console, &report);
        self.outputs.save(console, &report)?;
        Ok(Status::Passed)
    }
}

fn print(console: &mut Console, report: &Report) {
    let statistics = &report.statistics;
    console.line(format_args!("Played by {}", plain(report.conditions.players_in_words())));
    console.line(format_args!(
        "{}, {:.1} decisions a game, {} drawn, {} capped",
        counted(statistics.games, "game"),
        statistics.decisions as f64 / statistics.games as f64,
        grouped(statistics.draws),
        grouped(statistics.capped),
    ));
    let rows = win_rows(statistics).into_iter().map(|row| {
        let payoff = format!("{:.3}", row.mean_payoff);
        vec![row.label, grouped(row.wins), percent(row.win_rate.value), percent_range(&row.win_rate), payoff]
    });
    let headings = ["", "wins", "win rate", "95% interval", "mean payoff"].map(str::to_owned).to_vec();
    print_table(console, [headings].into_iter().chain(rows));
    if let Some(unlisted) = report.detail.as_ref().map(|detail| detail.unlisted_decisions).filter(|&count| count > 0) {
        let decisions = counted(unlisted, "decision");
        console
            .line(format_args!("\nThe options of {decisions} were too much work to list, and are not in the figures."));
    }
    print_findings(console, &report.findings);
}
