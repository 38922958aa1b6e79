use super::{Outputs, print_findings};
use crate::commands::Status;
use crate::console::{BOLD, Console, paint, plain};
use crate::files;
use crate::options::{GameName, Rotation, Start, Threads};
use crate::sharing::Share;
use cardwright_playtest::balance::{Axis, Tuning, Wishes, tune};
use cardwright_playtest::{Bot, Error, Source};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Find the fewest and smallest changes that balance a game, and write them as a variant
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright tune my_game --out my_game/tuned.json
  cardwright tune grid_tactics --deck starter,ambush --vary second_seat_ap=0..3 --length 15")]
pub struct Tune {
    #[command(flatten)]
    game: GameName,
    /// Write the variant. Beside the game it includes it, and anywhere else it holds all of it
    #[arg(long, value_name = "FILE.json")]
    out: Option<PathBuf>,
    /// A param or CARD.FIELD that may change, with its values, as in `sweep`; may be repeated [default: every number]
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Vec<Axis>,
    /// The mean length to aim for, in the unit that `simulate` gives
    #[arg(long, value_name = "N", value_parser = positive)]
    length: Option<f64>,
    /// For a game with one side: how often the bots should win, in per cent
    #[arg(long, value_name = "PERCENT", value_parser = per_cent)]
    win_rate: Option<f64>,
    /// The fewest games that confirm the result. The search is sized in proportion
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

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0).ok_or("give a number above 0")
}

fn per_cent(text: &str) -> Result<f64, &'static str> {
    let share = text.trim_end_matches('%').parse().ok().filter(|number| (1.0..=100.0).contains(number));
    share.map(|number: f64| number / 100.0).ok_or("give from 1 to 100, such as 40 for two games in five")
}

impl Tune {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let source = self.game.find()?;
        let rulebook = source.load()?;
        let plan = self.start.plan(&rulebook, Bot::Learned, &self.rotation, &self.threads)?;
        self.outputs.check(self.out.as_ref())?;
        let main = main_file(&source);
        if self.out.as_deref().map(files::real_path).is_some_and(|out| Some(out) == main) {
            return Err(Error::call(
                "--out names the game itself",
                "give the variant a file of its own, such as tuned.json",
            ));
        }
        let (batch, wishes) =
            (self.start.batch(self.games, &self.threads), Wishes { length: self.length, win_rate: self.win_rate });
        let tuning = self.share.run(|control| tune(&rulebook, &plan, &self.vary, wishes, &batch, control))?;

        let conditions = &tuning.conditions;
        console.line(format_args!("{} ({})", paint(BOLD, &conditions.game), plain(conditions.settings_in_words())));
        console.line(format_args!("Played by {}", plain(conditions.players_in_words())));
        print_findings(console, &tuning.findings);
        self.outputs.save(console, &tuning)?;
        if let Some(out) = &self.out {
            self.outputs.write(console, out, format!("{:#}\n", variant(&tuning, main.as_deref(), out)).as_bytes())?;
        }
        Ok(Status::Passed)
    }
}

/// None for a built-in game.
fn main_file(source: &Source) -> Option<PathBuf> {
    let path = PathBuf::from(source.files().1);
    path.is_file().then(|| files::real_path(&path))
}

/// A game may include only what lies in its own folder.
fn variant(tuning: &Tuning, main: Option<&Path>, out: &Path) -> Value {
    let folder = files::real_path(out).with_file_name("");
    let Some(relative) = main.and_then(|main| main.strip_prefix(&folder).ok()) else { return tuning.whole.clone() };
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    let about_the_game = tuning.findings.iter().filter(|finding| finding.code != "bots-fit");
    let summary: Vec<&str> = about_the_game.map(|finding| finding.text.as_str()).collect();
    let mut variant = json!({ "$comment": summary.join(" "), "include": [parts.join("/")] });
    tuning.variant.as_object().into_iter().flatten().for_each(|(key, value)| variant[key] = value.clone());
    variant
}
