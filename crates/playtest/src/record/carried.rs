//! Which cards a record carries: those of its decks, those that the rules deal or name, and those that these name.
//! The rest of the author's cards, which may be unreleased, stay at home.

use crate::private::entries_mut;
use crate::session::Happening;
use crate::{Rulebook, Transcript};
use cardwright_cards::{Card, IN_PART, cards_by_entry};
use cardwright_compiler::{Settings, filter_cards};
use cardwright_engine::ir::Type;
use cardwright_engine::program::{KINDS, Storage};
use cardwright_engine::{DeckChoice, Program};
use cardwright_format::{Mentions, Node, words};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// `game` is the rulebook's as it is shared. `None` if every card can appear.
pub(super) fn without_absent_cards(
    game: &Value,
    rulebook: &Rulebook,
    transcript: &Transcript,
    bots: &str,
) -> Option<Value> {
    let tree = rulebook.loaded.tree()?;
    let mut search = Search::new(tree, rulebook, transcript);
    search.run(bots)?;
    if search.present.len() == search.entries.len() {
        return None;
    }
    let is_present =
        |id: &str| search.kinds.get(id).is_some_and(|&kind| search.present.contains(&search.cards[kind].0));

    let mut game = game.clone();
    let cards = game.pointer_mut("/content/cards")?.as_array_mut()?;
    let (mut kept, mut reactions) = (Vec::new(), Vec::new());
    for (position, card) in cards.drain(..).enumerate() {
        if search.present.contains(&position) {
            kept.push(card);
        } else if let Some(stand_in) = stand_in(&card, &mut reactions) {
            kept.push(stand_in);
        }
    }
    *cards = kept;
    if let Some(decks) = game.pointer_mut("/content/decks").and_then(Value::as_array_mut) {
        let needed = |deck: &Value| deck["id"].as_str().is_some_and(|id| search.decks.contains(id));
        // A game that reads `chosen_deck` must have a deck to choose, even if every seat has brought its own.
        let spare = transcript.program.deck_ids().first().map(|&id| json!(id));
        decks.retain(|deck| needed(deck) || Some(&deck["id"]) == spare.as_ref());
        for deck in decks {
            deck.get_mut("cards")
                .and_then(Value::as_object_mut)
                .into_iter()
                .for_each(|copies| copies.retain(|id, _| is_present(id)));
            let parts =
                deck.get_mut("parts").and_then(Value::as_object_mut).into_iter().flat_map(|parts| parts.values_mut());
            parts.filter_map(Value::as_object_mut).for_each(|copies| copies.retain(|id, _| is_present(id)));
        }
    }
    if let Some(looks) = game.pointer_mut("/display/cards").and_then(Value::as_object_mut) {
        looks.retain(|id, _| is_present(id));
    }
    declare_symbols(&mut game, &transcript.program);
    Some(game)
}

/// A seat is asked to react whenever it could hold a reaction, so an absent card that has one leaves a nameless card
/// with an empty one in its place. `known` has the reactions that have such a card already.
fn stand_in(card: &Value, known: &mut Vec<Value>) -> Option<Value> {
    let rules = card.get("rules")?;
    let rules = rules.as_array().map_or(std::slice::from_ref(rules), Vec::as_slice);
    let only = |holder: &Value, keys: &[&str]| -> Map<String, Value> {
        keys.iter().filter_map(|&key| Some((key.to_owned(), holder.get(key)?.clone()))).collect()
    };
    let emptied = |rule: &Value| {
        let mut emptied = only(rule, &["react_to", "in"]);
        emptied.insert("action".to_owned(), only(&rule["action"], &["id", "from"]).into());
        Value::Object(emptied)
    };
    let reactions = rules.iter().filter(|rule| rule.get("react_to").is_some()).map(emptied);
    let new: Vec<Value> = reactions.filter(|reaction| !known.contains(reaction)).collect();
    if new.is_empty() {
        return None;
    }
    known.extend_from_slice(&new);
    let mut stand_in = only(card, &["type", "subtype", "cost", "behaviours", "attributes", "computed_attributes"]);
    let own = [("id", json!(format!("absent_{}", known.len()))), ("count", json!(0)), ("rules", new.into())];
    stand_in.extend(own.map(|(key, value)| (key.to_owned(), value)));
    Some(stand_in.into())
}

/// A field with no `values` takes them, and their order, from its cards. Rules may name one that only absent cards had.
fn declare_symbols(game: &mut Value, program: &Program) {
    for field in entries_mut(game, "/schema/types").flat_map(|card_type| entries_mut(card_type, "/fields")) {
        let is_open = matches!(field["type"].as_str(), Some("symbol" | "symbols")) && field.get("values").is_none();
        let property = (program.properties.iter())
            .find(|property| field["id"] == property.id && matches!(property.storage, Storage::Field(_)));
        if let Some(Type::Symbol(Some(domain)) | Type::SymbolSet(domain)) = property.map(|property| &property.ty)
            && is_open
            && *domain != KINDS
            && !program.domains[*domain].values.is_empty()
        {
            field["values"] = program.domains[*domain].values.iter().map(|&at| program.symbols[at].as_str()).collect();
        }
    }
}

struct Search<'a> {
    tree: &'a Node,
    rulebook: &'a Rulebook,
    transcript: &'a Transcript,
    entries: &'a [Node],
    /// By kind: the position of its entry, and the card.
    cards: Vec<(usize, Card)>,
    kinds: BTreeMap<String, usize>,
    /// The positions of the entries that can appear.
    present: BTreeSet<usize>,
    /// Those of them whose own mentions are yet to be followed.
    unread: Vec<usize>,
    decks: BTreeSet<&'a str>,
}

impl<'a> Search<'a> {
    fn new(tree: &'a Node, rulebook: &'a Rulebook, transcript: &'a Transcript) -> Self {
        let cards = cards_by_entry(tree);
        let kinds = cards.iter().enumerate().map(|(kind, (_, card))| (card.id().to_owned(), kind)).collect();
        let (entries, present, unread, decks) = (tree.entries("content", "cards"), [].into(), Vec::new(), [].into());
        Search { tree, rulebook, transcript, entries, cards, kinds, present, unread, decks }
    }

    /// `None` if there is no telling.
    fn run(&mut self, bots: &str) -> Option<()> {
        let transcript = self.transcript;
        if transcript.decks.is_empty() {
            transcript.program.deck_ids().first().into_iter().for_each(|id| self.add_deck(id));
        }
        for deck in &transcript.decks {
            match deck {
                DeckChoice::Named(id) => self.add_deck(id),
                DeckChoice::Cards(ids) => ids.iter().for_each(|id| self.add_card(id)),
            }
        }
        let arranged = transcript.steps.iter().filter_map(|(_, step)| match step {
            Happening::Arrange(arrange) => Some(arrange.to_string()),
            Happening::Move(_) => None,
        });
        let params = transcript.program.params.iter().map(|(_, value)| value.to_string());
        let settings: Vec<String> = arranged.chain(params).chain([bots.replace("\\\"", "'")]).collect();
        let mut mentions = Mentions::of_rules(self.tree, &|_| true);
        settings.iter().for_each(|text| mentions.add_text(text));
        loop {
            self.follow(&mentions)?;
            if self.unread.is_empty() {
                return Some(());
            }
            mentions = Mentions::default();
            for entry in std::mem::take(&mut self.unread).into_iter().map(|position| &self.entries[position]) {
                mentions.add_logic_of(entry);
                // A field may hold a card's id.
                let attributes = entry.get("attributes").and_then(Node::members).into_iter().flatten();
                let attributes = attributes.filter(|(id, _)| !self.rulebook.private_fields.contains(id));
                let others = ["back", "tokens", "for_each"].into_iter().filter_map(|key| entry.get(key));
                others.chain(attributes.map(|(_, value)| value)).for_each(|named| mentions.add(named, &|_| true));
            }
        }
    }

    fn follow(&mut self, mentions: &Mentions<'_>) -> Option<()> {
        if mentions.texts.iter().any(|text| text.contains("id.values")) {
            return None;
        }
        let decks = self.tree.entries("content", "decks").iter().filter_map(|deck| deck.get("id")?.as_str());
        let any_deck =
            mentions.texts.iter().flat_map(|text| after_word(text, "decks")).any(|rest| !rest.starts_with('.'));
        let is_named = |id: &&str| any_deck || mentions.has("decks") && mentions.reads(id);
        decks.filter(is_named).for_each(|id| self.add_deck(id));
        mentions.words().for_each(|word| self.add_card(word));
        self.add_listed(mentions);
        Some(())
    }

    /// Adds what `all_cards` and `card_ids` hold, or as much of it as passes a `filter` that play cannot change.
    fn add_listed(&mut self, mentions: &Mentions<'_>) {
        let mut uses = BTreeSet::new();
        for list in ["all_cards", "card_ids"] {
            uses.extend(
                mentions.texts.iter().flat_map(|text| after_word(text, list)).map(|rest| (list, filter_in(rest))),
            );
        }
        let tests: Vec<&str> = uses.iter().filter_map(|&(_, test)| test).collect();
        let program = &self.transcript.program;
        let params = program.params.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        let settings = Settings { players: Some(program.players), params };
        let answers =
            if tests.is_empty() { Vec::new() } else { filter_cards(&self.rulebook.loaded, &settings, &tests) };
        let mut answers = answers.into_iter();
        for (list, test) in uses {
            let passes = test.and_then(|_| answers.next()?);
            for kind in 0..self.cards.len() {
                let card = &self.cards[kind].1;
                let has_copies = card.node().get("count").map_or(!card.is_token(), |count| count.to_json() != 0);
                if (has_copies || list == "card_ids") && passes.as_ref().and_then(|all| all.get(kind)) != Some(&false) {
                    self.add_kind(kind);
                }
            }
        }
    }

    fn add_deck(&mut self, id: &str) {
        let decks = self.tree.entries("content", "decks").iter();
        let mut decks = decks.filter_map(|deck| Some((deck.get("id")?.as_str()?, deck)));
        if let Some((id, deck)) = decks.find(|(known, _)| *known == id)
            && self.decks.insert(id)
        {
            let placed = self.transcript.program.deck_parts.iter().filter_map(|part| deck.get("parts")?.get(part));
            let lists = placed.chain(deck.get("cards")).filter_map(Node::members);
            lists.flat_map(|cards| cards.keys()).for_each(|card| self.add_card(card));
        }
    }

    fn add_card(&mut self, id: &str) {
        // An `arrange` may give a card's owner after its id.
        let kind = self.kinds.get(id).or_else(|| self.kinds.get(id.rsplit_once('/')?.0));
        let kind = kind.or_else(|| self.kinds.get(id.split_once(IN_PART)?.1));
        kind.copied().into_iter().for_each(|kind| self.add_kind(kind));
    }

    fn add_kind(&mut self, kind: usize) {
        let position = self.cards[kind].0;
        self.unread.extend(self.present.insert(position).then_some(position));
    }
}

/// What follows each use of a word.
fn after_word<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = &'t str> {
    let end = move |found: &str| found.as_ptr().addr() - text.as_ptr().addr() + found.len();
    words(text).filter(move |found| *found == word).map(move |found| text[end(found)..].trim_start())
}

/// The test of a text that begins with `.filter(TEST)`.
fn filter_in(text: &str) -> Option<&str> {
    let inside = text.strip_prefix(".filter(")?;
    let mut depth = 1;
    let end = inside.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    });
    Some(&inside[..end?])
}
