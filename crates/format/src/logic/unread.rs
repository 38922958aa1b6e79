//! Finds the cards whose text promises what nothing in the game does.

use super::plural;
use super::report::{Derived, Tier};
use super::vocabulary::{id_of, one_or_many};
use crate::{Fault, Mentions, Node, NodeKind, Sources, words};
use std::collections::HashSet;

/// The most cards of the game's own files that each get a warning.
const MOST_WARNINGS: usize = 20;

fn text_of(card: &Node) -> &Node {
    card.get("rules_text").or(card.get("rules_text_localised")).unwrap_or(card)
}

fn attributes(card: &Node) -> impl Iterator<Item = (&str, &Node)> {
    card.get("attributes").and_then(Node::members).into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// The warnings for a game that has no `card_logic`.
pub(super) fn unread_text(game: &Node, derived: &Derived, sources: &Sources) -> Vec<Fault> {
    // The author of a record's game has had these warnings, and its overrides are gone.
    if game.get("standalone").is_some_and(|standalone| standalone.to_json() == true) {
        return Vec::new();
    }
    let tier = |card: &Node| derived.cards.get(id_of(card)).map(|origin| origin.tier);
    let cards = game.entries("content", "cards");
    let has_only_text = |card: &&Node| tier(card) == Some(Tier::Text) && !has_behaviours(card, game);
    let (imported, written): (Vec<&Node>, Vec<&Node>) =
        cards.iter().filter(has_only_text).partition(|card| card.get("data").is_some());
    if imported.is_empty() && written.is_empty() {
        return Vec::new();
    }
    let rules = Rules {
        game,
        mentions: Mentions::of_game(game, &|node| !sources.is_builtin(node.span)),
        plain_fields: (cards.iter().filter(|card| tier(card) == Some(Tier::Data)))
            .flat_map(|card| attributes(card).map(|(field, _)| field))
            .collect(),
        types_with_logic: cards.iter().filter(|card| tier(card) == Some(Tier::Written)).map(type_of).collect(),
    };
    let written: Vec<&Node> = written.into_iter().filter(|card| !rules.explain(card)).collect();
    let (singly, together) = written.split_at(written.len().min(MOST_WARNINGS));
    let own = "give it `abilities` or `rules`; if the text is only to be read, \
        add \"$ignore_warnings\": \"unread-text\" to the card";
    let of_files = "add `card_logic` with patterns for the text, or give each card `abilities` under its id";
    let groups = singly.chunks(1).chain([together]).map(|cards| (cards, own)).chain([(&imported[..], of_files)]);
    groups.filter_map(|(cards, hint)| Some(warning(cards)?.hint(hint))).collect()
}

fn warning(cards: &[&Node]) -> Option<Fault> {
    let (first, others) = (cards.first()?, cards.len() - 1);
    let rest = if others == 0 { String::new() } else { format!(", nor that of {others} other{}", plural(others)) };
    let message = format!("nothing reads the text of the card `{}`{rest}, so it has no effect in play", id_of(first));
    Some(Fault::warning("unread-text", text_of(first).span, message))
}

fn type_of(card: &Node) -> &str {
    card.get("type").and_then(Node::as_str).unwrap_or_default()
}

fn has_behaviours(card: &Node, game: &Node) -> bool {
    let subtype = card.get("subtype").and_then(Node::as_str).and_then(|name| name.rsplit("__").next());
    let preset = game.entries("schema", "subtypes").iter().find(|preset| Some(id_of(preset)) == subtype);
    preset
        .into_iter()
        .chain([card])
        .any(|holder| holder.get("behaviours").is_some_and(|all| !one_or_many(all).is_empty()))
}

/// What the author's own rules single out.
struct Rules<'a> {
    game: &'a Node,
    mentions: Mentions<'a>,
    /// The fields that cards without text have too, so that they account for no text.
    plain_fields: HashSet<&'a str>,
    types_with_logic: HashSet<&'a str>,
}

impl Rules<'_> {
    /// Whether the card's text may describe a rule that stands elsewhere: one about its id, its type or its fields.
    fn explain(&self, card: &Node) -> bool {
        let card_type = type_of(card);
        let has_rules = |of: &Node| id_of(of) == card_type && of.get("rules").is_some();
        let is_named = |value: &Node| value.as_str().is_some_and(|symbol| self.mentions.has(symbol));
        let text = text_of(card).to_json().to_string().to_lowercase();
        let is_told = |word: &str| words(&text).any(|told| told == word);
        let is_about = |(field, value): (&str, &Node)| match value.kind {
            NodeKind::Integer(number) => {
                let accounts = !self.plain_fields.contains(field) && !self.types_with_logic.contains(card_type);
                self.mentions.reads(field) && (accounts || is_told(field) || is_told(&number.to_string()))
            }
            NodeKind::Bool(truth) => truth && self.mentions.reads(field),
            _ => one_or_many(value).iter().any(is_named),
        };
        let family = card.get("for_each").and_then(Node::members).into_iter().flatten();
        let mut of_family = family.flat_map(|(key, all)| one_or_many(all).iter().map(|one| (key.as_str(), one)));
        self.mentions.has(id_of(card))
            || !self.types_with_logic.contains(card_type)
                && (self.mentions.has(card_type) && !card_type.is_empty()
                    || self.game.entries("schema", "types").iter().any(has_rules))
            || card.get("computed_attributes").is_some()
            || attributes(card).any(is_about)
            || of_family.any(is_about)
    }
}

/// In a game that reads its cards' text, warns of each row whose text is passed over for abilities written elsewhere.
pub(super) fn overruled_text(game: &Node, derived: &Derived) -> Vec<Fault> {
    let overruled = |card: &Node| {
        derived.cards.get(id_of(card)).filter(|origin| origin.tier == Tier::Written)?;
        let (logic, row) = (card.get("abilities").or(card.get("rules"))?, card.get("data")?);
        let text = card.get("rules_text").filter(|text| text.span.file == row.span.file)?;
        let words = text.as_str().filter(|words| !words.trim().is_empty() && logic.span.file != row.span.file)?;
        let message = format!("the text of the card `{}` is not read, as these win over it: \"{words}\"", id_of(card));
        let hint =
            "remove them, so that the text is played, or if they are meant to win, move them to `card_logic.overrides`";
        Some(Fault::warning("unread-text", logic.span, message).hint(hint))
    };
    game.entries("content", "cards").iter().filter_map(overruled).collect()
}
