//! Deck lists: reading them in any format, and checking them.

mod catalog;
mod check;
mod formats;
mod json;
mod lines;
mod xml;

pub use catalog::Catalog;
pub use formats::{Format, read_formats};

use crate::document::{self, Content};
use crate::game::entries;
use crate::roles::Role;
use crate::table::{self, Sheet};
use crate::text::{integer, key_of};
use cardwright_format::definition::CardFile;
use cardwright_format::{Document, Fault, Name, Node, Report, Span};

pub struct DeckList {
    pub name: Name,
    /// The formats that the file says it is for.
    pub formats: Vec<String>,
    pub(crate) entries: Vec<Entry>,
}

/// Some copies of one card.
pub(crate) struct Entry {
    /// What the file calls it, surest first: an id, then a name. Never empty.
    pub names: Vec<Name>,
    pub count: u32,
    /// The heading that it is under.
    pub section: String,
}

#[derive(Copy, Clone, PartialEq, Eq)]
pub(crate) enum Board {
    Main,
    Side,
    /// Cards that are listed but are no part of the deck. A companion is in the sideboard as well.
    Apart,
}

impl Board {
    pub fn under(heading: &str) -> Board {
        match key_of(heading).as_str() {
            "sideboard" | "side" | "sb" | "sidedeck" => Board::Side,
            "maybeboard" | "considering" | "companion" => Board::Apart,
            _ => Board::Main,
        }
    }
}

impl Entry {
    pub fn board(&self) -> Board {
        Board::under(&self.section)
    }

    pub fn span(&self) -> Span {
        self.names[0].span
    }
}

impl DeckList {
    fn new(name: Name, entries: Vec<Entry>) -> Self {
        DeckList { name, formats: Vec::new(), entries }
    }

    /// A deck of card ids, repeated for copies, that is in no file.
    pub fn of_ids(name: &str, ids: &[String]) -> Self {
        let named = |text: &str| Name::new(text.to_owned(), Span::default());
        Self::new(
            named(name),
            ids.iter().map(|id| Entry { names: vec![named(id)], count: 1, section: String::new() }).collect(),
        )
    }

    /// As `of_ids`, from each card's id and its copies.
    pub fn of_counts<'a, I: Iterator<Item = (&'a str, u32)>>(name: &str, main: I, sideboard: I) -> Self {
        let named = |text: &str| Name::new(text.to_owned(), Span::default());
        let entries = [("", main), ("Sideboard", sideboard)].into_iter().flat_map(|(section, cards)| {
            cards.map(move |(id, count)| Entry { names: vec![named(id)], count, section: section.to_owned() })
        });
        Self::new(named(name), entries.collect())
    }

    /// Whether the cards under this heading are played with, unlike those of a sideboard.
    pub fn is_main_heading(heading: &str) -> bool {
        Board::under(heading) == Board::Main
    }

    /// Every copy outside the sideboard, whether or not the card is known.
    pub fn size(&self) -> u64 {
        self.copies_in(Board::Main)
    }

    pub fn sideboard_size(&self) -> u64 {
        self.copies_in(Board::Side)
    }

    fn copies_in(&self, board: Board) -> u64 {
        self.entries.iter().filter(|entry| entry.board() == board).map(|entry| u64::from(entry.count)).sum()
    }
}

/// The decks of a file. Knowing the cards tells a heading from a card, and a number in a name from a count.
pub fn read_decks(
    document: &Document,
    catalog: Option<&Catalog<'_>>,
    report: &mut Report<'_>,
) -> Option<Vec<DeckList>> {
    let file_name = document.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
    let name = |file| Name::new(stem.to_owned(), Span::new(file, 0..0));
    let decks = match document::open(document, report)? {
        Content::Json(root) => json::read(&root, &name(root.span.file), report.faults)?,
        Content::Workbook(sheets) => of_sheets(sheets, stem, report.faults)?,
        Content::Text(file) => match report.sources.text(file) {
            text if text.trim_start().starts_with('<') => {
                document::check_count(text.matches('<').count(), "tags", name(file).span, report.faults)?;
                vec![xml::read(text, name(file), report.faults)?]
            }
            text if is_table(text) => {
                let (_, sheet) = table::read_text(&document.name, file, &CardFile::default(), report)?;
                of_sheets(vec![sheet], stem, report.faults)?
            }
            text => {
                document::check_count(text.lines().count(), "lines", name(file).span, report.faults)?;
                vec![lines::read(text, name(file), catalog, report.faults)]
            }
        },
    };
    for deck in decks.iter().filter(|deck| deck.entries.is_empty()) {
        let fault = Fault::error("empty-deck", deck.name.span, format!("the deck `{}` lists no cards", deck.name));
        report.faults.push(fault.hint("list them, as in `4 Card Name`"));
    }
    Some(decks)
}

/// The decks that a game's seats may choose.
pub fn decks_of(game: &Node) -> Vec<DeckList> {
    let is_for_seats = |deck: &&Node| deck.get("selectable").is_none_or(|selectable| selectable.to_json() != false);
    let list = |deck: &Node| {
        let entry = |(id, copies): (&Name, &Node)| {
            Some(Entry { names: vec![id.clone()], count: integer(copies)?.try_into().ok()?, section: String::new() })
        };
        Some(DeckList::new(
            deck.get("id")?.to_name()?,
            deck.get("cards")?.members()?.iter().filter_map(entry).collect(),
        ))
    };
    entries(game, "content", "decks").iter().filter(is_for_seats).filter_map(list).collect()
}

/// The number of copies that a value gives. `None` after a fault.
fn copies(value: &Node, faults: &mut Vec<Fault>) -> Option<u32> {
    let count = integer(value).and_then(|count| u16::try_from(count).ok());
    if count.is_none() {
        let fault = Fault::error("bad-count", value.span, "this is not a number of copies");
        faults.push(fault.hint("write a whole number from 0 to 65535"));
    }
    count.map(u32::from)
}

/// Whether one of the first lines is a header.
fn is_table(text: &str) -> bool {
    text.lines().take(30).any(|line| {
        let cells: Vec<&str> = line.split([',', ';', '\t', '|']).collect();
        cells.len() > 1 && cells.iter().any(|cell| Role::Name.is_called(cell) || Role::Id.is_called(cell))
    })
}

/// A deck for each sheet, or for each value of a `deck` column.
fn of_sheets(sheets: Vec<Sheet>, stem: &str, faults: &mut Vec<Fault>) -> Option<Vec<DeckList>> {
    let groups = table::groups(sheets, &CardFile::default(), faults)?;
    let is_alone = groups.iter().filter(|group| Board::under(&group.label) == Board::Main).count() == 1;
    let mut decks: Vec<DeckList> = Vec::new();
    for group in groups {
        for row in group.rows {
            let row = Node::object(row.fields, row.span);
            let own = crate::text::member(&row, &["deck", "deckname"]).and_then(crate::text::scalar);
            let name = own.unwrap_or_else(|| if is_alone { stem } else { &group.label }.to_owned());
            let index = decks.iter().position(|deck| *deck.name == name).unwrap_or_else(|| {
                decks.push(DeckList::new(Name::new(name, row.span), Vec::new()));
                decks.len() - 1
            });
            decks[index].entries.extend(json::entry(&row, &group.label, faults));
        }
    }
    Some(decks)
}
