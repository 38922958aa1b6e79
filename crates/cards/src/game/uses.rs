//! What a game asks of its cards' columns, judged by the words of its rules before they are compiled.

use super::attributes::fields_of;
use super::id_of;
use crate::text::{fold, key_of};
use cardwright_format::{Mentions, Node, NodeKind, hinted_fields, words};
use std::collections::{HashMap, HashSet};

pub struct Uses {
    /// The properties that rules read, and the words of card patterns.
    read: HashSet<String>,
    words: HashSet<String>,
    /// The symbols that rules put in quotes, by their folded spelling.
    quoted: HashMap<String, String>,
    /// As [`key_of`] gives them.
    declared: HashSet<String>,
    hinted: HashSet<String>,
    /// The tracker that some action charges a card's cost in. It is empty if that is mana, or is not known.
    pub charged: Option<String>,
    pub deals_all_cards: bool,
    pub reads_text: bool,
}

impl Uses {
    pub fn of(game: &Node) -> Self {
        let mut mentions = Mentions::of_game(game, &|_| true);
        let logic = game.get("card_logic").filter(|logic| logic.members().is_some_and(|keys| !keys.is_empty()));
        let mut of_logic = Mentions::default();
        for section in [&mut mentions, &mut of_logic] {
            logic.into_iter().for_each(|logic| section.add(logic, &|_| true));
        }
        // `me.score` is no use of a column `Score`. A card's own tracker leaves no room for a field at all.
        let others = game.entries("economy", "trackers").iter().chain(game.entries("topology", "zones"));
        let others: HashSet<&str> = others.map(id_of).collect();
        let is_of_card = |word: &str| {
            mentions
                .texts
                .iter()
                .any(|text| ["card.", "self.", "it."].iter().any(|lead| text.contains(&format!("{lead}{word}"))))
        };
        let read = mentions.words().filter(|word| mentions.reads(word) && (!others.contains(word) || is_of_card(word)));
        let placeholders = (of_logic.texts.iter().flat_map(|text| text.split('{').skip(1)))
            .filter_map(|rest| words(rest).next().filter(|word| rest.starts_with(word)));
        let in_quotes = mentions.texts.iter().flat_map(|text| text.split(['\'', '"', '`']).skip(1).step_by(2));
        let tables = game.get("tables").and_then(Node::members).into_iter().flat_map(|tables| tables.values());
        let keys = tables.filter_map(Node::members).flat_map(|table| table.keys()).map(|key| key.as_str());
        let symbols: Vec<&str> = in_quotes.chain(keys).collect();
        let mut charged = None;
        for holder in ["flow", "rules", "content", "card_logic"].into_iter().filter_map(|key| game.get(key)) {
            find_charge(holder, game, false, &mut charged);
        }
        Uses {
            read: read.chain(placeholders).map(str::to_owned).collect(),
            quoted: symbols.iter().rev().map(|&symbol| (fold(symbol), symbol.to_owned())).collect(),
            words: symbols.into_iter().map(str::to_owned).collect(),
            declared: game
                .entries("schema", "types")
                .iter()
                .flat_map(fields_of)
                .map(|field| key_of(id_of(field)))
                .collect(),
            hinted: hinted_fields(game).into_iter().map(str::to_owned).collect(),
            charged,
            deals_all_cards: mentions.has("all_cards"),
            reads_text: logic.is_some(),
        }
    }

    pub fn reads(&self, field: &str) -> bool {
        self.read.contains(field)
    }

    pub fn is_on_face(&self, field: &str) -> bool {
        self.hinted.contains(field)
    }

    pub fn needs(&self, field: &str) -> bool {
        self.reads(field) || self.is_on_face(field) || self.declared.contains(&key_of(field))
    }

    /// Whether a rule names this symbol, spelt just so.
    pub fn names(&self, symbol: &str) -> bool {
        self.words.contains(symbol)
    }

    pub fn spelling_of(&self, symbol: &str) -> Option<&str> {
        self.quoted.get(&fold(symbol)).map(String::as_str)
    }
}

/// Looks for an action that charges what its card costs. Its template may be what says so.
fn find_charge(node: &Node, game: &Node, is_action: bool, charged: &mut Option<String>) {
    let members = match &node.kind {
        NodeKind::Array(items) => return items.iter().for_each(|item| find_charge(item, game, is_action, charged)),
        NodeKind::Object(members) => members,
        _ => return,
    };
    if is_action {
        let template = game.entries("schema", "actions").iter().find(|template| id_of(template) == id_of(node));
        let template = template.filter(|_| node.get("choose").is_none());
        let key = |key| node.get(key).or_else(|| template?.get(key)).filter(|value| !value.is_null());
        let reads_cost = |value: &Node| {
            let text = value.to_json().to_string();
            text.split('.').skip(1).any(|rest| matches!(words(rest).next(), Some("cost" | "mana_cost")))
        };
        let is_by_default = key("cost_in").is_some() && key("amount").is_none() && key("from").is_some();
        if is_by_default || ["amount", "costs"].into_iter().filter_map(key).any(reads_cost) {
            charged.get_or_insert_with(|| key("cost_in").and_then(Node::as_str).unwrap_or_default().to_owned());
        }
    }
    for (key, value) in members.iter().filter(|(key, _)| key.as_str() != "data") {
        find_charge(value, game, matches!(key.as_str(), "allowed_actions" | "action"), charged);
    }
}
