//! Adds the decks of a game's deck lists, and holds all its decks to its deck rules.

use super::{entries_mut, id_of};
use crate::card::Card;
use crate::deck::{Catalog, DeckList, decks_of, read_decks};
use crate::text::{object, put, slug};
use cardwright_format::definition::DeckRules;
use cardwright_format::{Document, Fault, Members, Name, Node, NodeKind, Report, Span, decode};
use indexmap::IndexMap;
use std::collections::HashSet;

pub fn complete(game: &mut Node, cards: &[Card], deck_files: &[Document], report: &mut Report<'_>) {
    // Faults in the rules are reported when the whole game is decoded.
    let rules = game
        .get("content")
        .and_then(|content| decode::<Option<DeckRules>>(content.get("deck_rules")?, &mut Vec::new())?);
    let catalog = Catalog::new(cards);
    if let Some(rules) = &rules {
        catalog.check_rules(rules, report.faults);
        let mut faults = Vec::new();
        decks_of(game).iter().for_each(|deck| drop(catalog.check(deck, rules, &mut faults)));
        // The compiler reports these.
        report.faults.extend(faults.into_iter().filter(|fault| fault.code != "unknown-card"));
    }
    let lists: Vec<DeckList> =
        deck_files.iter().filter_map(|file| read_decks(file, Some(&catalog), report)).flatten().collect();
    let Some(decks) = Some(game).filter(|_| !lists.is_empty()).and_then(|game| entries_mut(game, "content", "decks"))
    else {
        return;
    };
    let mut ids = HashSet::new();
    for list in lists {
        let id = slug(&list.name);
        if !ids.insert(id.clone()) {
            let fault = Fault::error("duplicate-id", list.name.span, format!("there are two decks `{id}`"));
            report.faults.push(fault.hint("give one of them another name"));
            continue;
        }
        let own = decks.iter().position(|deck| id_of(deck) == id);
        let is_for_seats =
            own.and_then(|own| decks[own].get("selectable")).is_none_or(|selectable| selectable.to_json() != false);
        let cards = match rules.as_ref().filter(|_| is_for_seats) {
            Some(rules) => catalog.check(&list, rules, report.faults),
            None => catalog.resolve(&list, report.faults),
        };
        let span = list.name.span;
        let (id, name) = (Node::text(id, span), Node::text(list.name.value, span));
        let mut deck = object(span, [("id", id), ("description", name), ("cards", copies(cards.main, span))]);
        let parts = cards.parts.into_iter().map(|(part, cards)| (Name::new(part, span), copies(cards, span)));
        let parts = Some(Members::from_iter(parts)).filter(|parts| !parts.is_empty());
        deck.members_mut()
            .zip(parts)
            .into_iter()
            .for_each(|(deck, parts)| put(deck, "parts", Node::object(parts, span)));
        match (own, deck.members_mut()) {
            (Some(own), Some(members)) => {
                decks[own].members().into_iter().flatten().for_each(|(key, value)| put(members, key, value.clone()));
                decks[own] = deck;
            }
            _ => decks.push(deck),
        }
    }
}

fn copies(cards: IndexMap<Name, u32>, span: Span) -> Node {
    let entry =
        |(card, count): (Name, u32)| (card.clone(), Node { kind: NodeKind::Integer(count.into()), span: card.span });
    Node::object(cards.into_iter().map(entry).collect(), span)
}
