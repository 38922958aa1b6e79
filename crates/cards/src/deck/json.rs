//! Decks in JSON: TCG Arena's, and any other that has lists of cards with their numbers of copies.

use super::{Board, DeckList, Entry, copies, decks_of};
use crate::json::is_native;
use crate::roles::Role;
use crate::text::{in_english, integer, is_blank, key_of, member, scalar, truth};
use cardwright_format::{Fault, Name, Node, NodeKind};

/// The keys under which a deck lists cards, besides those of a sideboard.
const LISTS: [&str; 13] = [
    "decklist",
    "cards",
    "deck",
    "main",
    "mainboard",
    "maindeck",
    "slots",
    "boards",
    "commander",
    "commanders",
    "extra",
    "extradeck",
    "leader",
];

const MOST_LIKELY_COPIES: i64 = 30;

fn lists(deck: &Node) -> impl Iterator<Item = (&Name, &Node)> {
    let lists =
        deck.members().into_iter().flatten().filter(|(_, list)| list.items().is_some() || list.members().is_some());
    lists.filter(|(key, _)| LISTS.contains(&key_of(key).as_str()) || Board::under(key) != Board::Main)
}

fn is_deck(node: &Node) -> bool {
    lists(node).next().is_some()
}

pub fn read(root: &Node, file: &Name, faults: &mut Vec<Fault>) -> Option<Vec<DeckList>> {
    if is_native(root) {
        return Some(decks_of(root));
    }
    let wrapped = member(root, &["decks", "data", "deck"]).filter(|inner| is_deck(inner) || !is_deck(root));
    let root = wrapped.unwrap_or(root);
    let is_entries =
        root.items().is_some() || root.members().is_some_and(|all| all.values().all(|n| integer(n).is_some()));
    Some(match &root.kind {
        _ if is_deck(root) => vec![deck(root, file, faults)],
        NodeKind::Array(decks) if decks.is_empty() || decks.iter().any(is_deck) => {
            decks.iter().map(|one| deck(one, &Name::new(file.value.clone(), one.span), faults)).collect()
        }
        NodeKind::Object(decks) if decks.values().any(is_deck) => {
            decks.iter().map(|(key, one)| deck(one, key, faults)).collect()
        }
        _ if is_entries => {
            let mut entries = Vec::new();
            collect(root, "", &mut entries, faults);
            vec![DeckList::new(file.clone(), entries)]
        }
        _ => {
            let hint =
                "a deck is like `{ \"cards\": [{ \"id\": …, \"count\": 4 }] }`; a card file goes after `--cards`";
            faults.push(Fault::error("unknown-format", root.span, "this file holds no decks").hint(hint));
            return None;
        }
    })
}

fn text_of(value: &Node) -> Option<Name> {
    scalar(in_english(value)).filter(|_| !is_blank(value)).map(|text| Name::new(text, value.span))
}

fn deck(node: &Node, unnamed: &Name, faults: &mut Vec<Fault>) -> DeckList {
    let mut entries = Vec::new();
    lists(node).for_each(|(key, list)| collect(list, key, &mut entries, faults));
    // TCG Arena's categories are its game's own words, and it counts all of them.
    if node.get("deckList").is_some() {
        entries.iter_mut().filter(|entry| entry.board == Board::Apart).for_each(|entry| entry.board = Board::Main);
    }
    let name = member(node, &["title", "name", "deckname", "id"]).and_then(text_of).unwrap_or_else(|| unnamed.clone());
    let formats = node.get("format").map(|format| format.items().unwrap_or(std::slice::from_ref(format)));
    let deck = DeckList { name, formats: formats.into_iter().flatten().filter_map(scalar).collect(), entries };
    if let Some(stated) =
        node.get("cardCount").filter(|stated| integer(stated).is_some_and(|n| n as u64 != deck.size()))
    {
        let message = format!("the deck `{}` lists {} cards, not {}", deck.name, deck.size(), stated.to_json());
        faults.push(Fault::warning("wrong-count", stated.span, message).hint("correct the number, or the list"));
    }
    deck
}

/// Adds the entries of a list, of a dictionary of copies, or of the sections in a dictionary.
fn collect(list: &Node, section: &str, entries: &mut Vec<Entry>, faults: &mut Vec<Fault>) {
    // Exports for Tabletop Simulator begin with the address of the site that made them.
    let items =
        list.items().into_iter().flatten().filter(|item| item.as_str().is_none_or(|text| !text.contains("://")));
    entries.extend(items.filter_map(|item| entry(item, section, faults)));
    if member(list, Role::Name.aliases()).and_then(Node::as_str).is_some() && !is_deck(list) {
        return entries.extend(entry(list, section, faults));
    }
    let is_holder = is_deck(list);
    for (key, value) in list.members().into_iter().flatten().filter(|(key, _)| key_of(key) != "categoriesorder") {
        let count = match &value.kind {
            NodeKind::Object(_) if !is_deck(value) => member(value, Role::Count.aliases()),
            NodeKind::Array(_) | NodeKind::Object(_) => None,
            _ if is_holder || value.is_null() => continue,
            _ => Some(value),
        };
        if let Some(count) = count {
            let names = names(value).into_iter().chain([key.clone()]).collect();
            entries.extend(copies(count, faults).map(|count| Entry::new(names, count, section)));
        } else {
            // A sideboard may have sections of its own.
            collect(value, if Board::under(section) == Board::Main { key } else { section }, entries, faults);
        }
    }
}

/// The ids and names that an entry gives, itself or in a `card` inside it.
fn names(item: &Node) -> Vec<Name> {
    let holders = member(item, &["card"]).into_iter().chain([item]);
    let keys = Role::Id.aliases().iter().chain(Role::Name.aliases());
    holders.flat_map(|holder| keys.clone().filter_map(move |key| text_of(member(holder, &[key])?))).collect()
}

/// An item of a list, or a table's row.
pub fn entry(item: &Node, section: &str, faults: &mut Vec<Fault>) -> Option<Entry> {
    let names = text_of(item).map_or_else(|| names(item), |name| vec![name]);
    if names.is_empty() {
        faults.push(Fault::error("unnamed-card", item.span, "this names no card").hint("give it an `id` or a `name`"));
        return None;
    }
    let set = member(item, &["set", "setcode", "edition", "editioncode", "expansion"]).and_then(scalar);
    let number = member(item, &["collectornumber", "cardnumber", "number", "no"]);
    let mut count = member(item, Role::Count.aliases()).or_else(|| member(item, &["amount", "num", "anzahl"]));
    // Beside a set, or if it is large, a number is the collector's.
    let may_be_count =
        |number: &&Node| set.is_none() && matches!(number.kind, NodeKind::Integer(..=MOST_LIKELY_COPIES));
    if let (None, Some(number)) = (count, member(item, &["number"]).filter(may_be_count)) {
        if !faults.iter().any(|fault| fault.code == "assumed-count") {
            let fault = Fault::warning("assumed-count", number.span, "`number` is read as the number of copies");
            faults.push(fault.hint("call it `count`, or if it is a collector's number, `collector_number`"));
        }
        count = Some(number);
    }
    let copies = count.map_or(Some(1), |count| copies(count, faults))?;
    let flagged = ["sideboard", "maybeboard"]
        .into_iter()
        .find(|board| member(item, &[board, &format!("is{board}")]).and_then(truth) == Some(true));
    let own_section = member(item, &["board", "section", "zone"]).and_then(scalar);
    let category = member(item, &["category", "categories"])
        .and_then(scalar)
        .filter(|category| Board::under(category) != Board::Main);
    let section = flagged.map(str::to_owned).or(own_section).or(category).unwrap_or(section.to_owned());
    let number = number.filter(|number| count.is_none_or(|count| !std::ptr::eq(count, *number))).and_then(scalar);
    Some(Entry {
        printing: Vec::from_iter(set.into_iter().chain(number)).join("|"),
        ..Entry::new(names, copies, &section)
    })
}
