use super::{Outputs, print_findings, print_table};
use crate::commands::Status;
use crate::console::{BOLD, Console, counted, paint, plain};
use crate::options::{GameName, Rotation, Start, Threads};
use crate::sharing::Share;
use cardwright_playtest::balance::{self, Axis, SweepResults};
use cardwright_playtest::{Bot, Error};

/// The width of the terminal's plot, in characters.
const PLOT_WIDTH: usize = 21;

/// Play a game at every point of a grid of params or card fields
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright sweep starforge --vary starting_authority=20..60:10
  cardwright sweep grid_tactics --vary bolt.cost=1,2,3 --vary sky_archer.atk=800,1200")]
pub struct Sweep {
    #[command(flatten)]
    game: GameName,
    /// A param or CARD.FIELD, with its values: a list, or a range such as 1..5 or 10..50:10; may be repeated
    #[arg(long, value_name = "NAME=VALUES", required = true)]
    vary: Vec<Axis>,
    /// The number of games at each point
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

impl Sweep {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let rulebook = self.game.find()?.load()?;
        let sweep = balance::Sweep::new(&rulebook, self.vary.clone())?;
        self.outputs.check(None)?;
        let batch = self.start.batch(self.games, &self.threads);
        let plan = self.start.plan(&rulebook, Bot::Learned, &self.rotation, &self.threads)?;
        let results = self.share.run(|control| sweep.run(&plan, &batch, control))?;

        let conditions = &results.conditions;
        console.line(format_args!("{} ({})", paint(BOLD, &conditions.game), plain(conditions.settings_in_words())));
        let games = counted(self.games, "game");
        console.line(format_args!("{games} at each point, played by {}", plain(conditions.players_in_words())));
        let columns = results.columns();
        // Each varied card has two columns, which get a table of their own so that lines stay short.
        let (of_game, of_cards) = columns.split_at(columns.len() - 2 * results.points[0].cards.len());
        for columns in [of_game].into_iter().chain(of_cards.chunks(2)) {
            print_table(console, table(&results, columns));
        }
        print_findings(console, &results.findings);
        self.outputs.save(console, &results)?;
        Ok(Status::Passed)
    }
}

/// A row for each point, which ends with a plot of the first column.
fn table(results: &SweepResults, columns: &[balance::Column]) -> Vec<Vec<String>> {
    let axes = results.axes.iter().map(|axis| axis.name.clone());
    let titles = columns.iter().map(|column| column.title.to_lowercase());
    let plotted = format!("{}, 0 to 100%", columns[0].title.to_lowercase());
    let mut rows = vec![axes.chain(titles).chain([plotted]).collect()];
    for (at, point) in results.points.iter().enumerate() {
        let cells =
            columns.iter().map(|column| column.values[at].map_or(String::new(), |found| column.in_brief(&found)));
        let found = columns[0].values[at].unwrap_or_default();
        let [low, value, high] =
            [found.low, found.value, found.high].map(|rate| (rate * (PLOT_WIDTH - 1) as f64).round() as usize);
        let plot = (0..PLOT_WIDTH).map(|x| {
            if x == value {
                'o'
            } else if (low..=high).contains(&x) {
                '-'
            } else {
                '.'
            }
        });
        rows.push(point.values.values().cloned().chain(cells).chain([plot.collect()]).collect());
    }
    rows
}
