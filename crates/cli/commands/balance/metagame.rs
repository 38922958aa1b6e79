use super::{Outputs, print_findings, print_table};
use crate::commands::Status;
use crate::console::{BOLD, Console, paint, plain};
use crate::options::{GameName, Rotation, Start, Threads};
use crate::sharing::Share;
use cardwright_playtest::balance::metagame;
use cardwright_playtest::balance::words::percent;
use cardwright_playtest::{Bot, Error};
use serde_json::json;
use std::path::PathBuf;

const LINE_WIDTH: usize = 100;

/// Search for strong legal decks, and give their match-ups
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardwright metagame mana_duel --report meta.html --out decks.json")]
pub struct Metagame {
    #[command(flatten)]
    game: GameName,
    /// Write the decks that were found, for `--deck FILE.json#found_1`
    #[arg(long, value_name = "FILE.json")]
    out: Option<PathBuf>,
    /// The games of each match-up. The search is sized in proportion
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    share: Share,
}

impl Metagame {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let rulebook = self.game.find()?.load()?;
        let plan = self.start.plan(&rulebook, Bot::Learned, &Rotation::default(), &self.threads)?;
        self.outputs.check(self.out.as_ref())?;
        let found = self
            .share
            .run(|control| metagame(&rulebook, &plan, &self.start.batch(self.games, &self.threads), control))?;

        let conditions = &found.conditions;
        console.line(format_args!("{} ({})", paint(BOLD, &conditions.game), plain(conditions.settings_in_words())));
        console.line(format_args!("Played by {}", plain(conditions.players_in_words())));
        let names = found.decks.iter().map(|deck| deck.name.clone());
        let headings = ["wins against".to_owned()].into_iter().chain(names).chain(["best mix".to_owned()]).collect();
        let rows = found.decks.iter().zip(&found.matchups).map(|(deck, row)| {
            let rates = row.iter().map(|rate| rate.value).chain([deck.share]).map(percent);
            [deck.name.clone()].into_iter().chain(rates).collect()
        });
        print_table(console, [headings].into_iter().chain(rows));
        let new_decks = || found.decks.iter().filter(|deck| !deck.is_starter);
        for deck in new_decks() {
            let cards: Vec<_> = deck.cards.iter().map(|(id, copies)| format!("{copies}\u{a0}{id}")).collect();
            let lines = textwrap::wrap(&plain(cards.join(", ")), LINE_WIDTH - 2).join("\n  ").replace('\u{a0}', " ");
            console.line(format_args!("\n{}\n  {lines}", paint(BOLD, &deck.name)));
        }
        print_findings(console, &found.findings);
        self.outputs.save(console, &found)?;
        if let Some(out) = &self.out {
            let decks: Vec<_> = new_decks().map(|deck| json!({ "id": deck.name, "cards": deck.cards })).collect();
            self.outputs.write(console, out, format!("{:#}\n", json!({ "content": { "decks": decks } })).as_bytes())?;
        }
        Ok(Status::Passed)
    }
}
