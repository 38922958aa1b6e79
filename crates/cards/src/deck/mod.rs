//! Deck lists: reading them in any format, and checking them.

mod board;
mod catalog;
mod check;
mod formats;
mod json;
mod lines;
mod printing;
mod xml;

use board::Board;
pub use catalog::Catalog;
pub use check::Resolved;
pub use formats::{Format, read_formats};
pub(crate) use lines::is_known_heading;

use crate::document::{self, Content};
use crate::roles::Role;
use crate::table::{self, Purpose, Sheet};
use crate::text::{integer, member, scalar};
use cardwright_format::definition::CardFile;
use cardwright_format::{Document, Fault, Name, Node, Report, Span};

/// Stands between a part's name and a card's id, in a deck that is a list of ids: `extra::ogre`.
pub const IN_PART: &str = "::";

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
    pub board: Board,
    /// Its set and number, where the file gives them apart from its name.
    pub printing: String,
}

fn named(text: &str) -> Name {
    Name::new(text.to_owned(), Span::default())
}

impl Entry {
    /// The id may have its part before it.
    fn of_id(id: &str, count: u32, section: &str) -> Self {
        let (section, card) = id.split_once(IN_PART).unwrap_or((section, id));
        Entry::new(vec![named(id), named(card)], count, section)
    }

    fn new(names: Vec<Name>, count: u32, section: &str) -> Self {
        Entry { names, count, section: section.to_owned(), board: Board::under(section), printing: String::new() }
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
        Self::new(named(name), ids.iter().map(|id| Entry::of_id(id, 1, "")).collect())
    }

    /// As `of_ids`, from each card's id and its copies.
    pub fn of_counts<'a, I: Iterator<Item = (&'a str, u32)>>(name: &str, main: I, sideboard: I) -> Self {
        let boards = [("", main), ("Sideboard", sideboard)].into_iter();
        let entries =
            boards.flat_map(|(section, cards)| cards.map(move |(id, count)| Entry::of_id(id, count, section)));
        Self::new(named(name), entries.collect())
    }

    /// Whether the cards under this heading are played with, unlike those of a sideboard.
    pub fn is_main_heading(heading: &str) -> bool {
        matches!(Board::under(heading), Board::Main | Board::Extra)
    }

    /// Every copy of the main deck and the extra deck, whether or not the card is known.
    pub fn size(&self) -> u64 {
        self.copies_in(Board::Main) + self.extra_size()
    }

    pub fn extra_size(&self) -> u64 {
        self.copies_in(Board::Extra)
    }

    pub fn sideboard_size(&self) -> u64 {
        self.copies_in(Board::Side)
    }

    fn copies_in(&self, board: Board) -> u64 {
        self.entries.iter().filter(|entry| entry.board == board).map(|entry| u64::from(entry.count)).sum()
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
        Content::Workbook((_, sheets)) => of_sheets(sheets, stem, report.faults)?,
        Content::Xml(file) => {
            let text = report.sources.text(file);
            document::check_count(text.matches('<').count(), "tags", name(file).span, report.faults)?;
            vec![xml::read(text, name(file), report.faults)?]
        }
        Content::Text(file) => match report.sources.text(file) {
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
        let parts = deck.get("parts").and_then(Node::members).into_iter().flatten();
        let lists = [("", deck.get("cards")?)].into_iter().chain(parts.map(|(part, cards)| (part.as_str(), cards)));
        let mut entries = Vec::new();
        for (part, cards) in lists {
            let entry = |(id, copies): (&Name, &Node)| {
                Some(Entry::new(vec![id.clone()], integer(copies)?.try_into().ok()?, part))
            };
            entries.extend(cards.members()?.iter().filter_map(entry));
        }
        Some(DeckList::new(deck.get("id")?.to_name()?, entries))
    };
    game.entries("content", "decks").iter().filter(is_for_seats).filter_map(list).collect()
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
    // A description in one of Forge's files may hold anything.
    text.lines().take(30).filter(|line| !line.contains('=')).any(|line| {
        let cells: Vec<&str> = line.split([',', ';', '\t', '|']).collect();
        cells.len() > 1 && cells.iter().any(|cell| Role::Name.is_called(cell) || Role::Id.is_called(cell))
    })
}

/// A deck for each sheet, or for each value of a `deck` column.
fn of_sheets(sheets: Vec<Sheet>, stem: &str, faults: &mut Vec<Fault>) -> Option<Vec<DeckList>> {
    let groups = table::groups(sheets, Purpose::Decks, &CardFile::default(), faults)?;
    let is_alone =
        groups.iter().filter(|group| !group.rows.is_empty() && Board::under(&group.label) == Board::Main).count() == 1;
    let mut decks: Vec<DeckList> = Vec::new();
    for group in groups {
        for row in group.rows {
            let section = row
                .heading
                .filter(|_| Board::under(&group.label) == Board::Main)
                .unwrap_or_else(|| group.label.clone());
            let row = Node::object(row.fields, row.span);
            let own = member(&row, &["deck", "deckname"]).and_then(scalar);
            // A column `deck` may also say `Main` or `Side`.
            let (board, own) = if own.as_deref().and_then(Board::named).is_some() { (own, None) } else { (None, own) };
            let name = own.unwrap_or_else(|| if is_alone { stem } else { &group.label }.to_owned());
            let index = decks.iter().position(|deck| *deck.name == name).unwrap_or_else(|| {
                decks.push(DeckList::new(Name::new(name, row.span), Vec::new()));
                decks.len() - 1
            });
            decks[index].entries.extend(json::entry(&row, &board.unwrap_or(section), faults));
        }
    }
    Some(decks)
}
