//! Reads a card file of any format.

use crate::card::{Card, cards_of};
use crate::document::{self, Content};
use crate::native::{self, place_of_setting};
use crate::table::Purpose;
use crate::text::key_of;
use crate::{cockatrice, json, table};
use cardwright_format::definition::CardFile;
use cardwright_format::{Document, Fault, Node, Report, SheetReading, Span};

/// What a file was found to be.
pub enum Found {
    Cards(CardSet),
    /// A game, or a part of one that needs other files. It must be loaded as a game.
    Game,
}

pub struct CardSet {
    /// The name of the file's format, such as "CSV".
    pub format: &'static str,
    pub cards: Vec<Card>,
    pub sheets: Vec<SheetReading>,
}

/// `None` if the file could not be read. There may be faults, errors too, in either case.
pub fn read_cards(document: &Document, settings: &CardFile, report: &mut Report<'_>) -> Option<Found> {
    let (format, groups, group_key) = match document::open(document, report)? {
        Content::Json(root) if json::is_native(&root) => return Some(native_file(&root)),
        Content::Json(root) => {
            let start = Span::new(root.span.file, 0..0);
            let (format, groups) = json::groups(root, settings, report.faults)?;
            document::check_count(groups.iter().map(|group| group.rows.len()).sum(), "cards", start, report.faults)?;
            (format, groups, "group")
        }
        Content::Text(file) => {
            let (format, sheet) = table::read_text(&document.name, file, settings, report)?;
            (format, table::groups(vec![sheet], Purpose::Cards, settings, report.faults)?, "sheet")
        }
        Content::Xml(file) => ("Cockatrice", vec![cockatrice::read(file, report)?], "group"),
        Content::Workbook((format, sheets)) => {
            (format, table::groups(sheets, Purpose::Cards, settings, report.faults)?, "sheet")
        }
    };
    let (cards, mut sheets) = native::cards(groups, group_key, settings, report.faults);
    sheets.iter_mut().for_each(|sheet| sheet.file.clone_from(&document.name));
    check_token_lists(&cards, report.faults);
    Some(Found::Cards(CardSet { format, cards, sheets }))
}

fn native_file(root: &Node) -> Found {
    let has_only = |node: &Node, allowed: &[&str]| {
        let is_allowed = |key: &str| allowed.contains(&key) || key.starts_with('$') || key.starts_with("x-");
        node.members().is_some_and(|members| members.keys().all(|key| is_allowed(key)))
    };
    let cards = root.get("content").filter(|content| has_only(content, &["cards"])).and_then(|only| only.get("cards"));
    let has_id = |card: &Node| card.get("id").and_then(Node::as_str).is_some();
    // Only a file as `import` writes it is read here, where it may be larger than a game.
    if has_only(root, &["schema_version", "content"])
        && cards.and_then(Node::items).is_some_and(|all| all.iter().all(has_id))
    {
        Found::Cards(CardSet { format: "native", cards: cards_of(root), sheets: Vec::new() })
    } else {
        Found::Game
    }
}

/// Keeps the sheets or lists that the settings ask for. False if one of them is not there.
pub(crate) fn choose_sheets<T>(
    all: &mut Vec<T>,
    label: impl Fn(&T) -> &str,
    settings: &CardFile,
    file: Span,
    faults: &mut Vec<Fault>,
) -> bool {
    let before = faults.len();
    for wanted in settings.sheets.iter().filter(|wanted| !all.iter().any(|one| key_of(label(one)) == key_of(wanted))) {
        let span = place_of_setting(wanted, Some(file));
        let fault = Fault::error("unknown-sheet", span, format!("the card file has no sheet `{wanted}`"));
        let labels = all.iter().map(&label).filter(|label| !label.is_empty());
        faults.push(fault.hint("it has only one table, so name no sheet").suggest(wanted, labels));
    }
    if !settings.sheets.is_empty() {
        all.retain(|one| settings.sheets.iter().any(|wanted| key_of(label(one)) == key_of(wanted)));
    }
    faults.len() == before
}

fn check_token_lists(cards: &[Card], faults: &mut Vec<Fault>) {
    let ids: std::collections::HashSet<&str> = cards.iter().map(Card::id).collect();
    for card in cards {
        let tokens = card.node().get("tokens").and_then(Node::items).unwrap_or_default();
        for token in tokens.iter().filter_map(Node::to_name).filter(|token| !ids.contains(token.as_str())) {
            let message = format!("the card `{}` creates `{token}`, which is not in this file", card.id());
            faults.push(Fault::warning("unknown-token", token.span, message).hint("add that card, or correct the id"));
        }
    }
}
