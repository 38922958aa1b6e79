use super::Status;
use crate::console::{BOLD, Console, paint, plain};
use crate::files;
use crate::shelf::SHELF;
use cardwright_playtest::Error;
use serde_json::json;
use std::path::{Path, PathBuf};

/// The schema's file in a copy, and the folder in which the built-in games find it.
const SCHEMA_FILE: &str = "game.schema.json";
const SCHEMA_FOLDER: &str = "../../schema/";

/// List the built-in games, or copy one to edit it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cardwright games\n  cardwright games --copy starforge my_game")]
pub struct Games {
    /// Write the files of the built-in game NAME to DIR, a new or empty folder
    #[arg(long, num_args = 2, value_names = ["NAME", "DIR"], action = clap::ArgAction::Set)]
    copy: Option<Vec<PathBuf>>,
}

impl Games {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        match self.copy.as_deref() {
            Some([name, folder]) => copy(console, &name.to_string_lossy(), folder)?,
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
        let (fewest, most) = rulebook.player_counts().into_inner();
        let players = if fewest == most { fewest.to_string() } else { format!("{fewest}-{most}") };
        let goal = &rulebook.definition().briefing.game_goal;
        let about = format!("{}, for {players}. {}", rulebook.name(), goal.as_deref().unwrap_or_default());
        console.line(format_args!("{}  {}", paint(BOLD, format_args!("{name:width$}")), plain(about.trim_end())));
        entries.push(json!({
            "name": name, "title": rulebook.name(), "min_players": fewest, "max_players": most, "goal": goal,
        }));
    }
    console.document(&json!(entries));
    Ok(())
}

fn copy(console: &mut Console, name: &str, folder: &Path) -> Result<(), Error> {
    SHELF.source(name)?;
    // The copy gets a schema of its own, so that an editor still completes and checks it.
    let with_own_schema = |bytes: &[u8]| match str::from_utf8(bytes) {
        Ok(text) => text.replace(&format!("{SCHEMA_FOLDER}{SCHEMA_FILE}\""), &format!("{SCHEMA_FILE}\"")).into_bytes(),
        Err(_) => bytes.to_vec(),
    };
    let mut contents: Vec<_> = SHELF.files_of(name).map(|(path, bytes)| (path, with_own_schema(bytes))).collect();
    contents.push((SCHEMA_FILE, cardwright_format::json_schema().into_bytes()));
    files::write_folder(folder, &contents)
        .map_err(|error| files::write_error(folder, &error, "choose a new or empty folder"))?;

    let shown = plain(folder.display());
    console.line(format_args!("Copied {name} to {shown}. Edit its game.json, then run: cardwright validate {shown}"));
    let paths: Vec<_> = contents.iter().map(|(path, _)| path).collect();
    console.document(&json!({ "ok": true, "name": name, "folder": folder.to_string_lossy(), "files": paths }));
    Ok(())
}
