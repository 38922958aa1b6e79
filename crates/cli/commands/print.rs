//! `print`: cards and rules for paper, as pictures, and for Tabletop Simulator.

use super::Status;
use crate::console::{Console, NOTICE, counted, paint, plain};
use crate::files;
use crate::options::{GameName, Language, name_and_value};
use crate::shelf::SHELF;
use cardwright_compiler::Settings;
use cardwright_playtest::{Error, Setup, Source};
use cardwright_table::print::{self, CardSize, Edition, File, Job, Layout, Order, Report, Selection, find_browser};
use clap::{Args, ValueEnum, value_parser};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Make print-and-play sheets, card pictures, a deck for Tabletop Simulator, or a rules sheet
#[derive(Args)]
#[command(after_help = "Examples:
  cardwright print starforge --out starforge.pdf
  cardwright print my_game --paper letter --backs --bleed --out cards.pdf
  cardwright print my_game --changed-since last_week --low-ink --out changes.pdf
  cardwright print my_game --to rules --out rules.pdf
  cardwright print my_game --to tts --out tts")]
pub struct Print {
    #[command(flatten)]
    game: GameName,
    /// What to make
    #[arg(long, value_name = "WHAT", default_value = "sheets")]
    to: Target,
    /// A .pdf or .html file, or for png and tts a folder [default: named after the game]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    /// With --to tts: the web address or folder at which the sheets will be [default: --out]
    #[arg(long, value_name = "ADDRESS")]
    sheets_at: Option<String>,

    /// Only this deck: one of the game's, or a deck list's file. Several are printed together
    #[arg(long = "deck", value_name = "A,B,…", value_delimiter = ',', help_heading = "Which cards")]
    decks: Vec<String>,
    /// Only what is new or different since this version of the game
    #[arg(long, value_name = "GAME", help_heading = "Which cards")]
    changed_since: Option<PathBuf>,
    /// Only what this many players need [default: enough for any number]
    #[arg(long, value_name = "N", help_heading = "Which cards")]
    players: Option<usize>,
    /// Only what the game needs with this param; may be repeated
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = name_and_value, help_heading = "Which cards")]
    params: Vec<(String, String)>,
    /// This many of every card [default: as many as the game needs]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..), help_heading = "Which cards")]
    copies: Option<u16>,
    /// This many of each token that has no `count`
    #[arg(long, value_name = "N", default_value_t = 4, help_heading = "Which cards")]
    tokens: u16,

    /// The size of the paper
    #[arg(long, value_name = "PAPER", default_value = "a4", ignore_case = true, help_heading = "How they look")]
    paper: Paper,
    /// The size of a card: poker, bridge, tarot, mini, square, or such as 63x88mm or 2.5x3.5in
    #[arg(long, value_name = "SIZE", default_value = "poker", help_heading = "How they look")]
    size: CardSize,
    /// Carry each card's colour this many millimetres past the cut [alone: 3]
    #[arg(long, value_name = "MM", num_args = 0..=1, default_missing_value = "3", help_heading = "How they look")]
    bleed: Option<f64>,
    /// Follow each page with its backs, for printing on both sides
    #[arg(long, help_heading = "How they look")]
    backs: bool,
    /// Black on white, with thin coloured frames and no pictures
    #[arg(long, help_heading = "How they look")]
    low_ink: bool,
    #[command(flatten, next_help_heading = "How they look")]
    language: Language,
}

#[derive(Copy, Clone, PartialEq, ValueEnum)]
enum Target {
    /// Pages of cards, with cut marks
    #[value(alias = "pdf")]
    Sheets,
    /// A picture of each card, at 300 dots to the inch
    Png,
    /// Sheets and a saved object for Tabletop Simulator
    Tts,
    /// A rules sheet
    Rules,
}

#[derive(Copy, Clone, ValueEnum)]
enum Paper {
    A4,
    Letter,
}

const REPLACE: &str = "give --force to replace it";
const HOW_TO_PRINT: &str = "Open it in a browser and print it at 100%, with no headers or footers.";

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}

impl Print {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let source = self.game.find()?;
        let rulebook = source.load()?;
        let out = self.destination(rulebook.name())?;
        let old_source = self.changed_since.as_ref().map(|game| Source::find(game, SHELF)).transpose()?;
        let old_rules = old_source.as_ref().map(Source::load).transpose()?;
        let since =
            old_rules.as_ref().zip(old_source.as_ref()).map(|(rules, source)| Edition::new(rules, source.files()));
        let settings = Settings { players: self.players, params: self.params.clone() };
        let setup = Setup { settings, decks: crate::decks::choose(&self.decks, &rulebook)? };
        let folder = std::path::absolute(&out).map_err(|error| files::write_error(&out, &error, REPLACE))?;
        let (game, sheets_at) = (Edition::new(&rulebook, source.files()), folder.to_string_lossy());
        let mut job = Job::new(Order {
            game: &game,
            target: match self.to {
                Target::Sheets => print::Target::Sheets,
                Target::Png => print::Target::Png,
                Target::Tts => print::Target::Tts,
                Target::Rules => print::Target::Rules,
            },
            selection: Selection { setup, copies: self.copies, tokens: self.tokens },
            layout: self.layout(),
            language: &self.language.lang,
            since: since.as_ref(),
            sheets_at: self.sheets_at.as_deref().unwrap_or(&sheets_at),
        })?;

        let browser = find_browser();
        let is_done = job.is_empty() || has_ending(&out, "html") || browser.is_some();
        let (written, advice) = match browser {
            _ if job.is_empty() => (Vec::new(), None),
            Some(browser) if self.makes_folder() => (self.fill_folder(&out, &job.render(&browser)?)?, None),
            None if self.makes_folder() => {
                let hint = "install Chrome, Chromium or Edge, or give its path in CARDWRIGHT_BROWSER";
                return Err(Error::call("pictures need a browser to draw them, and none was found", hint));
            }
            Some(browser) if has_ending(&out, "pdf") => (vec![self.write(&out, &job.render(&browser)?[0].1)?], None),
            _ => (vec![self.write(&out.with_extension("html"), job.page.as_bytes())?], Some(HOW_TO_PRINT)),
        };
        if !is_done {
            console.line("No Chrome, Chromium or Edge was found to make the PDF, so here is its page.");
        }
        self.tell(console, &job.report, if self.makes_folder() { &out } else { written.first().unwrap_or(&out) });
        advice.into_iter().for_each(|advice| console.line(advice));
        let mut document = json!(job.report);
        let names: Vec<_> = written.iter().map(|path| path.to_string_lossy()).collect();
        (document["ok"], document["files"], document["advice"]) = (json!(is_done), json!(names), json!(advice));
        console.document(&document);
        Ok(Status::passed_if(is_done))
    }

    fn makes_folder(&self) -> bool {
        matches!(self.to, Target::Png | Target::Tts)
    }

    fn layout(&self) -> Layout {
        let paper = match self.paper {
            Paper::A4 => print::Paper::A4,
            Paper::Letter => print::Paper::Letter,
        };
        Layout { paper, size: self.size, bleed: self.bleed.unwrap_or(0.0), backs: self.backs, low_ink: self.low_ink }
    }

    /// Checked before the slow work begins.
    fn destination(&self, game: &str) -> Result<PathBuf, Error> {
        let ending = match self.to {
            Target::Sheets => ".pdf",
            Target::Rules => "-rules.pdf",
            Target::Png => "-png",
            Target::Tts => "-tts",
        };
        let out = self.out.clone().unwrap_or_else(|| (files::slug(game) + ending).into());
        let is_document = has_ending(&out, "pdf") || has_ending(&out, "html");
        if self.makes_folder() && (is_document || has_ending(&out, "png") || out.is_file()) {
            return Err(Error::call(
                format!("`{}` is not a folder", out.display()),
                "give --out a folder for the pictures",
            ));
        }
        if !self.makes_folder() && !is_document {
            let hint = "give --out a .pdf or .html file; for pictures, give --to png and a folder";
            return Err(Error::call(format!("cannot print to `{}`", out.display()), hint));
        }
        if self.sheets_at.is_some() && self.to != Target::Tts {
            return Err(Error::call("--sheets-at is only for Tabletop Simulator", "give --to tts too"));
        }
        if !self.makes_folder() {
            self.refuse_to_replace(&out)?;
        }
        Ok(out)
    }

    fn refuse_to_replace(&self, path: &Path) -> Result<(), Error> {
        match path.exists() && !self.force {
            true => Err(files::write_error(path, &io::ErrorKind::AlreadyExists.into(), REPLACE)),
            false => Ok(()),
        }
    }

    fn write(&self, path: &Path, contents: &[u8]) -> Result<PathBuf, Error> {
        files::write(path, contents, self.force).map_err(|error| files::write_error(path, &error, REPLACE))?;
        Ok(path.to_owned())
    }

    /// Whatever else the folder holds stays.
    fn fill_folder(&self, folder: &Path, made: &[File]) -> Result<Vec<PathBuf>, Error> {
        made.iter().try_for_each(|(name, _)| self.refuse_to_replace(&folder.join(name)))?;
        fs::create_dir_all(folder).map_err(|error| files::write_error(folder, &error, REPLACE))?;
        made.iter().map(|(name, contents)| self.write(&folder.join(name), contents)).collect()
    }

    fn tell(&self, console: &mut Console, report: &Report, out: &Path) {
        for warning in &report.warnings {
            let card = warning.card.as_ref().map(|id| format!("`{id}`: ")).unwrap_or_default();
            console.line(format_args!("{}: {}", paint(NOTICE, "warning"), plain(card + warning.message.as_str())));
        }
        let (out, copies) = (plain(out.display()), report.cards.iter().map(|card| card.copies as u64).sum());
        let (cards, kinds) = (counted(copies, "card"), counted(report.cards.len() as u64, "kind"));
        console.line(match self.to {
            Target::Rules => format!("Wrote {out}"),
            _ if copies == 0 && self.changed_since.is_some() => "No card has changed, so nothing was written.".into(),
            _ if copies == 0 => "There is no card to print, so nothing was written.".into(),
            Target::Sheets => {
                format!("Wrote {out}: {cards} of {kinds}, on {}.", counted(report.pages.unwrap_or(0) as u64, "page"))
            }
            Target::Png => format!("Wrote {out}: pictures of {kinds} of card."),
            Target::Tts => {
                format!(
                    "Wrote {out}: {cards} of {kinds}. Copy its .json file to Tabletop Simulator's Saves/Saved Objects."
                )
            }
        });
        if let Some(edge) = report.flip.filter(|_| copies > 0) {
            console.line(format_args!("Print on both sides, flipping on the {edge} edge."));
        }
        if !report.removed.is_empty() {
            console.line(format_args!("No longer in the game: {}", plain(report.removed.join(", "))));
        }
    }
}
