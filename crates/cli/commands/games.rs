use super::Status;
use crate::console::{BOLD, Console, paint, plain};
use crate::shelf::SHELF;
use cardwright_playtest::Error;
use serde_json::json;
use std::path::PathBuf;

/// List the built-in games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardwright games")]
pub struct Games {
    #[arg(long, hide = true, num_args = 2, action = clap::ArgAction::Set)]
    copy: Option<Vec<PathBuf>>,
}

impl Games {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        match self.copy.as_deref() {
            Some([name, folder]) => {
                return super::new::New {
                    folder: folder.clone(),
                    mechanic: None,
                    from: Some(name.to_string_lossy().into_owned()),
                    cards: None,
                    layout: Default::default(),
                }
                .run(console);
            }
            _ => list(console)?,
        }
        Ok(Status::Passed)
    }
}

fn list(console: &mut Console) -> Result<(), Error> {
    let width = SHELF.names().map(str::len).max().unwrap_or(0);
    let mut entries = Vec::new();
    for name in SHELF.names() {
        let rulebook = SHELF.source(name)?.load()?;
        let counts = rulebook.player_counts();
        let players = cardwright_compiler::counts_in_words(&counts);
        let goal = &rulebook.definition().briefing.game_goal;
        let about = format!("{}, for {players}. {}", rulebook.name(), goal.as_deref().unwrap_or_default());
        console.line(format_args!("{}  {}", paint(BOLD, format_args!("{name:width$}")), plain(about.trim_end())));
        entries.push(json!({
            "name": name, "title": rulebook.name(), "min_players": counts.first(), "max_players": counts.last(),
            "player_counts": counts, "goal": goal,
        }));
    }
    console.document(&json!(entries));
    Ok(())
}
