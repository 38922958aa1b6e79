//! What the rest of the game declares, read from its tree. That is not decoded yet, so anything may be missing.

use super::text::{Replacements, Text};
use crate::{Node, Span};
use indexmap::IndexSet;
use std::collections::HashMap;

pub(super) fn id_of(entry: &Node) -> &str {
    entry.get("id").and_then(Node::as_str).unwrap_or_default()
}

pub(super) fn name_of(card: &Node) -> &str {
    card.get("name").and_then(Node::as_str).unwrap_or(id_of(card))
}

/// The items of a list, or the one value that is written in its place.
pub(super) fn one_or_many(node: &Node) -> &[Node] {
    node.items().unwrap_or(std::slice::from_ref(node))
}

pub(super) fn fields(game: &Node) -> impl Iterator<Item = &Node> {
    game.entries("schema", "types").iter().filter_map(|card_type| card_type.get("fields")?.items()).flatten()
}

/// The symbols of a field: those that it declares, or else those that it is given, in order of first use.
pub(super) fn symbols_of<'a>(game: &'a Node, field: &str) -> IndexSet<&'a str> {
    let declarations = || fields(game).filter(|declared| id_of(declared) == field);
    let symbols = |list: &'a Node| one_or_many(list).iter().filter_map(Node::as_str);
    let declared: IndexSet<_> = declarations().filter_map(|field| field.get("values")).flat_map(symbols).collect();
    if !declared.is_empty() {
        return declared;
    }
    let holders = game.entries("content", "cards").iter().chain(game.entries("schema", "subtypes"));
    let given = holders.filter_map(|holder| holder.get("attributes")?.get(field));
    given.chain(declarations().filter_map(|field| field.get("default"))).flat_map(symbols).collect()
}

/// Names to match in a card's text, each with its value, by their first character.
#[derive(Default)]
pub(super) struct Names(HashMap<char, Vec<(Vec<char>, String)>>);

impl Names {
    /// The names that `{phrase}` stands for, if it is a field or one of the game's other lists of names.
    pub fn of(game: &Node, phrase: &str, replacements: &Replacements) -> Option<Self> {
        let ids = |key| game.entries("schema", key).iter().map(|entry| (id_of(entry), id_of(entry))).collect();
        let names: Vec<(&str, &str)> = match phrase {
            "type" => ids("types"),
            "behaviour" => ids("behaviours"),
            "card_name" => game.entries("content", "cards").iter().map(|card| (name_of(card), id_of(card))).collect(),
            _ if fields(game).any(|field| id_of(field) == phrase) => {
                symbols_of(game, phrase).into_iter().map(|symbol| (symbol, symbol)).collect()
            }
            _ => return None,
        };
        let (mut all, mut seen) = (Names::default(), IndexSet::new());
        for (name, value) in names {
            for spelling in [name, &name.replace('_', " ")] {
                let letters = Text::of(spelling, Span::default(), replacements).chars;
                if let Some(&first) = letters.first().filter(|_| seen.insert(letters.clone())) {
                    all.0.entry(first).or_default().push((letters, value.to_owned()));
                }
            }
        }
        Some(all)
    }

    pub fn beginning_with(&self, first: char) -> &[(Vec<char>, String)] {
        self.0.get(&first).map_or(&[], Vec::as_slice)
    }
}
