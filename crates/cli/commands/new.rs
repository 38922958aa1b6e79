use super::Status;
use super::cards::open::Layout;
use super::cards::starter::{Starter, start};
use crate::console::{BOLD, Console, DIM, GOOD, paint, plain, shell_word, text_width};
use crate::files;
use crate::shelf::SHELF;
use cardwright_playtest::{Error, Shelf};
use clap::builder::PossibleValuesParser;
use serde_json::json;
use std::path::{Path, PathBuf};

/// A small game for each mechanic, under the mechanic's name.
static TEMPLATES: Shelf = Shelf(include!(concat!(env!("OUT_DIR"), "/templates.rs")));
/// The `game_name` of every template, as it stands in the file.
const TEMPLATE_NAME: &str = "\"New Game\"";

const MAIN_FILE: &str = "game.json";
/// The schema's file in a new folder, and the folder in which the built-in games find it.
const SCHEMA_FILE: &str = "game.schema.json";
const SCHEMA_FOLDER: &str = "../../schema/";

const NEXT_STEPS: [(&str, &str, &str); 5] = [
    ("play", "", "play it in the terminal"),
    ("serve", "", "play it in the browser"),
    ("validate", " --watch", "check it on every save, as you edit"),
    ("test", "", "check the records in tests/"),
    ("smoke", "", "look for broken rules in 1,000 random games"),
];

/// Start a game of your own, from a small one that already plays
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright new my_game --mechanic deckbuild
  cardwright new my_hearts --from hearts
  cardwright new my_game --cards cards.xlsx")]
pub struct New {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    pub(super) folder: PathBuf,
    /// The kind of game
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(TEMPLATES.names()))]
    pub(super) mechanic: Option<String>,
    /// Copy this built-in game instead; `cardwright games` lists them
    #[arg(long, value_name = "GAME", conflicts_with = "mechanic")]
    pub(super) from: Option<String>,
    /// Start from your own spreadsheet or card file instead
    #[arg(long, value_name = "FILE", conflicts_with_all = ["mechanic", "from"])]
    pub(super) cards: Option<PathBuf>,
    #[command(flatten)]
    pub(super) layout: Layout,
}

impl New {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        if let Some(path) = &self.cards {
            let Starter { cards, game } = start(path, &self.layout)?;
            let contents = vec![(MAIN_FILE, self.adapt(MAIN_FILE, game.as_bytes())), (&*cards.name, cards.bytes)];
            return self.write(contents, &format!("a game with a copy of your cards, {}", cards.name), console);
        }
        let settings = self.layout.settings();
        if !settings.columns.is_empty() || !settings.sheets.is_empty() {
            return Err(Error::call("--column and --sheet say how a card file is read", "give that file with --cards"));
        }
        let (shelf, name, what) = match (&self.mechanic, &self.from) {
            (Some(mechanic), _) => (TEMPLATES, mechanic, format!("a {mechanic} game")),
            (None, Some(game)) => (SHELF, game, format!("a copy of {game}")),
            (None, None) => {
                let mechanics = Vec::from_iter(TEMPLATES.names()).join("|");
                let hint =
                    format!("add --mechanic {mechanics}, --from and a built-in game, or --cards and your spreadsheet");
                return Err(Error::call("the kind of game is not given", hint));
            }
        };
        shelf.source(name)?;
        self.write(shelf.files_of(name).map(|(path, bytes)| (path, self.adapt(path, bytes))).collect(), &what, console)
    }

    fn write(&self, mut contents: Vec<(&str, Vec<u8>)>, what: &str, console: &mut Console) -> Result<Status, Error> {
        contents.push((SCHEMA_FILE, cardwright_format::json_schema().into_bytes()));
        files::write_folder(&self.folder, &contents)
            .map_err(|error| files::write_error(&self.folder, &error, "choose a new or empty folder"))?;

        let main = plain(self.folder.join(MAIN_FILE).display());
        console.line(format_args!("{} {what}. Its rules are in {main}. Next:\n", paint(GOOD, "Created")));
        self.show_next_steps(console);
        let paths: Vec<_> = contents.iter().map(|(path, _)| path).collect();
        console.document(&json!({ "ok": true, "folder": self.folder.to_string_lossy(), "files": paths }));
        Ok(Status::Passed)
    }

    /// A file as the new folder needs it: with a schema of its own, so that an editor checks it offline.
    fn adapt(&self, path: &str, bytes: &[u8]) -> Vec<u8> {
        let Ok(text) = str::from_utf8(bytes) else { return bytes.to_vec() };
        let mut text = text.replace(&format!("{SCHEMA_FOLDER}{SCHEMA_FILE}\""), &format!("{SCHEMA_FILE}\""));
        if path == MAIN_FILE && !text.contains("\"$schema\"") {
            // A brace in a comment above does not begin a line.
            let brace = if text.starts_with('{') { Some(0) } else { text.find("\n{").map(|at| at + 1) };
            brace.into_iter().for_each(|at| text.insert_str(at + 1, &format!("\n  \"$schema\": \"{SCHEMA_FILE}\",")));
        }
        if let Some(title) = title(&self.folder).filter(|_| path == MAIN_FILE && self.from.is_none()) {
            text = text.replacen(TEMPLATE_NAME, &json!(title).to_string(), 1);
        }
        text.into_bytes()
    }

    fn show_next_steps(&self, console: &mut Console) {
        let folder = shell_word(&self.folder);
        let calls = NEXT_STEPS.map(|(command, flags, _)| format!("cardwright {command} {folder}{flags}"));
        let width = calls.iter().map(|call| text_width(call)).max().unwrap_or(0);
        let has_use = |command: &str| command != "test" || self.cards.is_none();
        for (call, (_, _, purpose)) in calls.iter().zip(NEXT_STEPS).filter(|(_, step)| has_use(step.0)) {
            let gap = " ".repeat(width - text_width(call));
            console.line(format_args!("  {}{gap}  {}", paint(BOLD, call), paint(DIM, format_args!("# {purpose}"))));
        }
    }
}

/// The game's name, from its folder's: `dragon_duel` gives "Dragon Duel".
fn title(folder: &Path) -> Option<String> {
    let folder = std::path::absolute(folder).ok()?;
    let name = folder.file_name()?.to_str()?;
    let words = name.split(|letter: char| matches!(letter, '_' | '-' | ' ') || letter.is_control());
    let capitalised = words.filter_map(|word| {
        let mut letters = word.chars();
        Some(letters.next()?.to_uppercase().chain(letters).collect::<String>())
    });
    Some(Vec::from_iter(capitalised).join(" ")).filter(|title| !title.is_empty())
}
