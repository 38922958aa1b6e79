use super::Status;
use super::balance::{Outputs, print_findings, print_table};
use crate::console::{Console, counted, grouped, plain};
use crate::options::{GameName, Rotation, Start, Threads};
use crate::sharing::Share;
use crate::story;
use cardwright_playtest::balance::words::{percent, percent_range};
use cardwright_playtest::balance::{Depth, Report, games_as_csv, games_as_lines, study};
use cardwright_playtest::{Bot, Error, win_rows};
use std::path::PathBuf;

/// Have bots play many games, and say how the game is balanced
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright simulate starforge --report balance.html
  cardwright simulate grid_tactics --bots learned,random --rotate")]
pub struct Simulate {
    #[command(flatten)]
    game: GameName,
    /// The number of games
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    #[command(flatten)]
    rotation: Rotation,
    /// Measure only wins, endings and lengths, which is several times faster
    #[arg(long)]
    brief: bool,
    /// The games of the experiment that gives each card its effect [default: as many as take about half a minute with
    /// learned bots and 1,000 games]
    #[arg(long, value_name = "N", conflicts_with = "brief")]
    effect_games: Option<u64>,
    /// The games of each match among random, greedy and ismcts:100
    #[arg(long, value_name = "N", default_value_t = 0)]
    skill_games: u64,
    /// Write a row for each game, as CSV, or as JSON Lines if the name ends in .jsonl
    #[arg(long, value_name = "FILE", help_heading = "Saving the results")]
    rows: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    share: Share,
}

impl Simulate {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let rulebook = self.game.find()?.load()?;
        let series = self.start.plan(&rulebook, Bot::Learned, &self.rotation, &self.threads)?.series(&rulebook)?;
        let batch = self.start.batch(self.games, &self.threads);
        self.outputs.check(self.rows.as_ref())?;
        let (skill_games, effect_games) = (self.skill_games, self.effect_games);
        let depth = Depth { watches: !self.brief, skill_games, effect_games, keeps_rows: self.rows.is_some() };
        let report = self.share.run(|control| study(&series, &batch, depth, control))?;

        console.line(format_args!("{}, seed {}", story::title(&series.program), batch.seed));
        print(console, &report);
        self.outputs.save(console, &report)?;
        if let Some(path) = &self.rows {
            let is_lines = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"));
            self.outputs.write(console, path, &if is_lines { games_as_lines } else { games_as_csv }(&report.rows))?;
        }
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
    for measure in &report.measures {
        let written = |value: f64| if measure.is_rate { percent(value) } else { format!("{value:.2}") };
        let rows = measure.groups.iter().map(|group| {
            let range = format!("{} to {}", written(group.value.low), written(group.value.high));
            vec![group.name.clone(), grouped(group.seats), written(group.value.value), range]
        });
        let headings = [&measure.name, "players", "value", "95% interval"].map(str::to_owned).to_vec();
        print_table(console, [headings].into_iter().chain(rows));
    }
    print_findings(console, &report.findings);
}
