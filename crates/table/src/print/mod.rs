//! Cards and rules for paper, as pictures, and for Tabletop Simulator. `docs/print.md` describes them.
//!
//! [`inventory`] counts the cards, and [`page`] writes a self-contained page on which the table's own renderer draws
//! them. An installed [`browser`] turns that page into PDF and PNG.

mod browser;
mod edition;
mod inventory;
pub(crate) mod lobby;
mod options;
mod page;
mod rules;
mod stylesheet;
mod tts;

pub use browser::find_browser;
pub use edition::Edition;
pub use options::{CardSize, Layout, Paper, Selection, Target};

use browser::Browser;
use cardwright_playtest::Error;
use inventory::Inventory;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::HashSet;
use std::path::Path;

const PIXELS_PER_MM: f64 = 300.0 / 25.4;

/// What to make of a game.
pub struct Order<'a> {
    pub game: &'a Edition<'a>,
    pub target: Target,
    pub selection: Selection,
    pub layout: Layout,
    pub language: &'a str,
    /// Only what differs from this version is wanted.
    pub since: Option<&'a Edition<'a>>,
    /// The folder or web address at which Tabletop Simulator will find the sheets.
    pub sheets_at: &'a str,
}

/// Something that the designer should know before printing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Warning {
    pub card: Option<String>,
    pub message: String,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub cards: Vec<inventory::Entry>,
    /// The ids of the cards that the earlier version had, and this one has not.
    pub removed: Vec<String>,
    /// Of card sheets.
    pub pages: Option<usize>,
    /// The edge about which a printer must turn a sheet that has backs: "long" or "short".
    pub flip: Option<&'static str>,
    pub warnings: Vec<Warning>,
}

/// A file's name and contents.
pub type File = (String, Vec<u8>);

/// An order whose page is written.
pub struct Job<'a> {
    order: Order<'a>,
    /// A page that fetches nothing, and that any browser can print.
    pub page: String,
    pub report: Report,
}

impl<'a> Job<'a> {
    pub fn new(mut order: Order<'a>) -> Result<Self, Error> {
        order.layout.check()?;
        // Nobody cuts these.
        if order.target == Target::Tts {
            order.layout.bleed = 0.0;
        }
        let mut inventory = Inventory::take(order.game, &order.selection, order.language)?;
        let mut report = Report::default();
        if order.target == Target::Rules {
            let page = rules::page(order.game, &inventory, order.layout.paper)?;
            return Ok(Self { order, page, report });
        }
        if let Some(earlier) = order.since {
            report.removed = inventory.keep_changes(&Inventory::take(earlier, &order.selection, order.language)?);
        }
        let sheets = (order.target == Target::Sheets).then(|| order.layout.sheets(&inventory.cards)).transpose()?;
        let page = page::write(&order, &inventory, sheets.as_ref())?;
        report.pages = sheets.as_ref().map(|sheets| sheets.pages.len());
        report.flip = sheets.filter(|_| order.layout.backs).map(|sheets| sheets.flip());
        report.warnings = inventory.warnings();
        report.cards = inventory.cards;
        Ok(Self { order, page, report })
    }

    /// Whether there is no card to draw.
    pub fn is_empty(&self) -> bool {
        self.order.target != Target::Rules && self.report.cards.is_empty()
    }

    /// Has a browser draw the page. Sheets and rules are one PDF. What does not fit is added to the report.
    pub fn render(&mut self, browser: &Path) -> Result<Vec<File>, Error> {
        let mut browser = Browser::open(browser, &self.page)?;
        let stem = file_stem(self.order.game.rulebook.name());
        if self.order.target != Target::Rules {
            self.report.warnings.extend(browser.evaluate::<Vec<Warning>>("printing.ready")?);
        }
        match self.order.target {
            Target::Sheets => Ok(vec![(format!("{stem}.pdf"), browser.pdf()?)]),
            Target::Rules => Ok(vec![(format!("{stem}-rules.pdf"), browser.pdf()?)]),
            Target::Png => self.pictures(&mut browser),
            Target::Tts => tts::files(&self.order, &self.report.cards, &stem, &mut browser),
        }
    }

    fn pictures(&self, browser: &mut Browser) -> Result<Vec<File>, Error> {
        let layout = &self.order.layout;
        let (width, height) = layout.cell();
        let upright = ((width * PIXELS_PER_MM).round() as u32, (height * PIXELS_PER_MM).round() as u32);
        let faces = self.report.cards.iter().flat_map(|card| [Some(&card.front), card.back.as_ref()]).flatten();
        let mut taken = HashSet::new();
        let mut files = Vec::new();
        for face in faces.map(Some).chain(layout.backs.then_some(None)) {
            let id = face.map(|face| face.id.as_str());
            // Ids may differ only in case or punctuation, which file names need not.
            let stem = file_stem(id.unwrap_or("back"));
            let mut names = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
            let name = names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
            let is_horizontal = face.is_some_and(|face| face.is_horizontal);
            let size = if is_horizontal { (upright.1, upright.0) } else { upright };
            let picture = json!({ "ids": [id], "columns": 1, "turns": false });
            files.push((format!("{name}.png"), browser.picture(&picture, size)?));
        }
        Ok(files)
    }
}

/// A name as part of a file's name.
fn file_stem(name: &str) -> String {
    let safe = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
    name.chars().take(60).map(safe).collect()
}
