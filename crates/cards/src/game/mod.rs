//! Loads a game whose `content` names card files and deck lists.

mod attributes;
mod decks;
mod faces;
mod fields;
mod needs;
mod uses;

pub(crate) use faces::SIDES;

use crate::card::{Card, cards_of};
use crate::document::{MOST_VALUES, refuse};
use crate::images::check_images_of_game;
use crate::read::{Found, read_cards};
use crate::text::{and_more, did_you_mean, object, put};
use cardwright_format::definition::CardFile;
use cardwright_format::{
    Document, Fault, Files, Importer, Imports, Loaded, Node, Report, Severity, SheetReading, load_with,
};
use indexmap::IndexMap;
use std::cell::RefCell;
use std::collections::HashSet;
use uses::Uses;

/// As [`cardwright_format::load`], with the game's card files and deck lists.
pub fn load(files: &dyn Files, path: &str) -> Loaded {
    load_with(&AnyFormat::default(), files, path)
}

#[derive(Default)]
struct AnyFormat {
    sheets: RefCell<Vec<SheetReading>>,
}

impl Importer for AnyFormat {
    fn cards(&self, files: &[(CardFile, Document)], report: &mut Report<'_>) -> Option<Vec<Node>> {
        let before = report.faults.len();
        let (mut cards, mut is_whole) = (IndexMap::new(), true);
        for (settings, document) in files {
            // The loader refuses the game for these already, and more might not fit in memory.
            if cards.values().map(Node::count_values).sum::<usize>() > MOST_VALUES / 2 {
                break;
            }
            match read_cards(document, settings, report) {
                Some(Found::Cards(set)) => {
                    self.sheets.borrow_mut().extend(set.sheets);
                    if settings.extends {
                        extend(&mut cards, set.cards, report.faults)
                    } else {
                        add(&mut cards, set.cards, report.faults)
                    }
                }
                Some(Found::Game) => {
                    let message = "this is a part of a game, not a card file";
                    is_whole &=
                        refuse(&document.name, "not-cards", message, "name it in `include`", report) == Some(());
                }
                None => is_whole = false,
            }
        }
        // A list of cards can live with these. A game would be played with the wrong ones.
        for fault in &mut report.faults[before..] {
            if matches!(fault.code, "duplicate-id" | "bad-count" | "doubtful-row") {
                fault.severity = Severity::Error;
            }
        }
        is_whole.then(|| cards.into_values().collect())
    }

    fn complete(
        &self,
        game: &mut Node,
        deck_files: &[Document],
        files: &dyn Files,
        report: &mut Report<'_>,
    ) -> Imports {
        let (mut sheets, mut inferred_fields) = (self.sheets.take(), Vec::new());
        if game.entries("content", "cards").iter().any(|card| card.get("data").is_some()) {
            let uses = Uses::of(game);
            inferred_fields = attributes::bind(game, &uses, report.faults);
            needs::check(game, &uses, report);
            for column in sheets.iter_mut().flat_map(|sheet| &mut sheet.columns) {
                column.is_unused = column.is_field && !uses.needs(&column.key);
            }
            needs::weigh_doubts(game, &uses, &sheets, report.faults);
        }
        check_additions(game, report.faults);
        let has = |key| game.entries("content", "cards").iter().any(|card| card.get(key).is_some());
        let has_rules = game.get("content").is_some_and(|content| content.get("deck_rules").is_some());
        if has("image") || has("data") || has_rules || !deck_files.is_empty() {
            let cards = cards_of(game);
            check_images_of_game(&cards, files, report);
            decks::complete(game, &cards, deck_files, report);
        }
        Imports { inferred_fields, sheets }
    }
}

/// A list of the merged game, made if it is missing.
fn entries_mut<'a>(game: &'a mut Node, section: &str, key: &str) -> Option<&'a mut Vec<Node>> {
    let span = game.span;
    list_mut(member_mut(game, section, object(span, []))?, key)
}

fn list_mut<'a>(holder: &'a mut Node, key: &str) -> Option<&'a mut Vec<Node>> {
    let span = holder.span;
    member_mut(holder, key, Node::array(Vec::new(), span))?.items_mut()
}

fn member_mut<'a>(holder: &'a mut Node, key: &str, if_missing: Node) -> Option<&'a mut Node> {
    if holder.get(key).is_none() {
        put(holder.members_mut()?, key, if_missing);
    }
    holder.get_mut(key)
}

fn id_of(entry: &Node) -> &str {
    entry.get("id").and_then(Node::as_str).unwrap_or_default()
}

fn add(cards: &mut IndexMap<String, Node>, new: Vec<Card>, faults: &mut Vec<Fault>) {
    for mut card in new.into_iter().map(Card::into_node) {
        // Having `data` is what marks a card as imported.
        let span = card.span;
        member_mut(&mut card, "data", object(span, []));
        let Some(id) = card.get("id").and_then(Node::to_name) else { continue };
        if cards.contains_key(id.as_str()) {
            let fault = Fault::error("duplicate-id", id.span, format!("an earlier card also has the id `{id}`"));
            faults
                .push(fault.hint("give each its own id, or if this file adds to the cards of another, set `extends`"));
        } else {
            cards.insert(id.value, card);
        }
    }
}

fn extend(cards: &mut IndexMap<String, Node>, additions: Vec<Card>, faults: &mut Vec<Fault>) {
    let mut unknown = Vec::new();
    for addition in additions {
        let Some(card) = cards.get_mut(addition.id()).and_then(Node::members_mut) else {
            unknown.extend(addition.node().get("id").and_then(Node::to_name));
            continue;
        };
        for (key, value) in addition.node().members().into_iter().flatten().filter(|(key, _)| key.as_str() != "id") {
            match (card.get_mut(key).and_then(Node::members_mut), value.members()) {
                (Some(old), Some(new)) => old.extend(new.clone()),
                _ => put(card, key, value.clone()),
            }
        }
    }
    if let Some(first) = unknown.first() {
        let message = format!("there is no card `{first}`{} to add to", and_more(unknown.len() - 1));
        let hint =
            did_you_mean(first, cards.keys()).unwrap_or("name the file that has them before this one".to_owned());
        faults.push(Fault::warning("unknown-card", first.span, message).hint(hint));
    }
}

/// An entry that only adds abilities becomes a card of its own once its row is renamed, or if its id is misspelt.
fn check_additions(game: &Node, faults: &mut Vec<Fault>) {
    const MOST_SEARCHES: usize = 50;
    let cards = game.entries("content", "cards");
    let imported: Vec<&str> = cards.iter().filter(|card| card.get("data").is_some()).map(id_of).collect();
    let own_keys = HashSet::from(["data", "name", "type", "subtype", "cost", "count", "token", "for_each"]);
    let is_addition =
        |card: &&Node| card.members().is_some_and(|all| !all.keys().any(|key| own_keys.contains(key.as_str())));
    let strays = cards.iter().filter(|_| !imported.is_empty()).filter(is_addition);
    for id in strays.filter_map(|card| card.get("id")?.to_name()).take(MOST_SEARCHES) {
        let hint = did_you_mean(&id, &imported)
            .unwrap_or("correct the id, or if it is a new card, give it a `name`".to_owned());
        faults.push(Fault::warning("unknown-card", id.span, format!("no card file has the card `{id}`")).hint(hint));
    }
}
