//! What can be asked for, and where it puts each card on the paper. Lengths are in millimetres.

use super::inventory::Entry;
use cardwright_playtest::{Error, Setup};
use serde::{Deserialize, Serialize};
use std::iter::repeat_n;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// Left free at each edge of the paper, for the cut marks and for printers that cannot reach it.
const MARGIN: f64 = 6.0;
const CARD_SIDES: RangeInclusive<f64> = 20.0..=280.0;
const BLEEDS: RangeInclusive<f64> = 0.0..=10.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Sheets,
    Png,
    Tts,
    Rules,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Paper {
    A4,
    Letter,
}

impl Paper {
    pub(super) fn size(self) -> (f64, f64) {
        match self {
            Self::A4 => (210.0, 297.0),
            Self::Letter => (215.9, 279.4),
        }
    }
}

/// An upright card.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct CardSize {
    pub width: f64,
    pub height: f64,
}

impl FromStr for CardSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let (width, height) = match text.as_str() {
            "poker" => (63.0, 88.0),
            "bridge" => (57.0, 88.0),
            "tarot" => (70.0, 120.0),
            "mini" => (44.0, 63.0),
            "square" => (70.0, 70.0),
            _ => {
                let (sides, unit) =
                    text.strip_suffix("in").map_or((text.trim_end_matches("mm"), 1.0), |sides| (sides, 25.4));
                let side = |side: &str| side.trim().parse::<f64>().ok().map(|side| side * unit);
                let sides = sides.split_once(['x', '×']).and_then(|(width, height)| side(width).zip(side(height)));
                sides.ok_or("a card's size is poker, bridge, tarot, mini, square, or such as 63x88mm or 2.5x3.5in")?
            }
        };
        if !(CARD_SIDES.contains(&width) && CARD_SIDES.contains(&height)) {
            return Err(format!("each side of a card must be {} to {} mm", CARD_SIDES.start(), CARD_SIDES.end()));
        }
        Ok(Self { width, height })
    }
}

impl TryFrom<String> for CardSize {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// Which cards, and how many of each.
#[derive(Clone, Default)]
pub struct Selection {
    /// With decks, just their cards. With players or params, just what that setup uses.
    pub setup: Setup,
    /// Of every card, in place of what the game needs.
    pub copies: Option<u16>,
    /// Of a token that has no `count`.
    pub tokens: u16,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Layout {
    pub paper: Paper,
    pub size: CardSize,
    pub bleed: f64,
    pub backs: bool,
    pub low_ink: bool,
}

/// Cards laid out on pages.
#[derive(Serialize)]
pub(super) struct Sheets<'a> {
    width: f64,
    height: f64,
    columns: usize,
    rows: usize,
    pub pages: Vec<Page<'a>>,
}

#[derive(Serialize)]
pub(super) struct Page<'a> {
    /// It is filled from the right, so that each back lies behind its card.
    is_reverse: bool,
    /// None is the common back.
    ids: Vec<Option<&'a str>>,
}

impl Sheets<'_> {
    pub fn flip(&self) -> &'static str {
        if self.width < self.height { "long" } else { "short" }
    }
}

impl Layout {
    pub(super) fn check(&self) -> Result<(), Error> {
        let hint = format!("give {} to {} mm; print shops usually ask for 3", BLEEDS.start(), BLEEDS.end());
        let wrong = || Error::call(format!("a card cannot have a bleed of {} mm", self.bleed), hint);
        BLEEDS.contains(&self.bleed).then_some(()).ok_or_else(wrong)
    }

    /// A card with its bleed.
    pub(super) fn cell(&self) -> (f64, f64) {
        (self.size.width + 2.0 * self.bleed, self.size.height + 2.0 * self.bleed)
    }

    /// The paper lies whichever way holds more cards.
    pub(super) fn sheets<'a>(&self, cards: &'a [Entry]) -> Result<Sheets<'a>, Error> {
        let (cell, (short, long)) = (self.cell(), self.paper.size());
        let fitting = |paper: f64, card: f64| ((paper - 2.0 * MARGIN) / card + 1e-9) as usize;
        let [upright, sideways] = [(short, long), (long, short)].map(|(width, height)| Sheets {
            width,
            height,
            columns: fitting(width, cell.0),
            rows: fitting(height, cell.1),
            pages: Vec::new(),
        });
        let capacity = |sheets: &Sheets<'_>| sheets.columns * sheets.rows;
        let mut sheets = if capacity(&sideways) > capacity(&upright) { sideways } else { upright };
        if capacity(&sheets) == 0 {
            let message = format!("a card of {:.0} × {:.0} mm does not fit on the paper", cell.0, cell.1);
            return Err(Error::call(message, "choose a smaller size, or less bleed"));
        }
        let sides = |card: &'a Entry| {
            let (front, back) = (card.front.id.as_str(), card.back.as_ref().map(|back| back.id.as_str()));
            // With no backs, a second face is a card of its own, to be sleeved with the first.
            let apart = back.filter(|_| !self.backs).map(|back| (back, None));
            repeat_n([(front, back)].into_iter().chain(apart), card.copies).flatten()
        };
        let sides: Vec<_> = cards.iter().flat_map(sides).collect();
        for sheet in sides.chunks(capacity(&sheets)) {
            sheets.pages.push(Page { is_reverse: false, ids: sheet.iter().map(|side| Some(side.0)).collect() });
            if self.backs {
                sheets.pages.push(Page { is_reverse: true, ids: sheet.iter().map(|side| side.1).collect() });
            }
        }
        Ok(sheets)
    }
}
