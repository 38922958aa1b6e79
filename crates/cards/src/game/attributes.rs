//! Makes attributes of the `data` of a game's cards, and declares the types and fields that the game does not.

use super::fields::{Spellings, Value, convert, infer_type, values};
use super::uses::Uses;
use super::{entries_mut, faces, id_of, list_mut};
use crate::card::give_attribute;
use crate::text::{key_of, object};
use cardwright_format::definition::CARD_FUNCTIONS;
use cardwright_format::{Fault, Node, NodeKind};
use indexmap::IndexMap;
use std::collections::{HashMap, HashSet};

/// Keys of every card. A field of one of these names, or of a function's, must be mapped to another.
const CARD_KEYS: [&str; 4] = ["type", "cost", "count", "behaviours"];

/// An imported card: its position in `content.cards`, that of its type in `schema.types`, and its values.
struct Imported {
    card: usize,
    card_type: usize,
    values: Vec<Value>,
}

/// Returns the ids of the fields that it has declared.
pub fn bind(game: &mut Node, uses: &Uses, faults: &mut Vec<Fault>) -> Vec<String> {
    let Some(mut cards) = entries_mut(game, "content", "cards").map(std::mem::take) else { return Vec::new() };
    let mut types = entries_mut(game, "schema", "types").map(std::mem::take).unwrap_or_default();
    faces::unfold(&mut cards, faults);
    if types.is_empty() {
        types = types_in(&cards);
    }
    let mut imported = Vec::new();
    for (index, card) in cards.iter_mut().enumerate() {
        let Some(values) = card.get("data").map(values) else { continue };
        spell_behaviours(card, game);
        imported.extend(type_of(card, &types, game).map(|card_type| Imported { card: index, card_type, values }));
    }
    let added = declare_fields(&imported, &mut types, &taken_names(game), uses, faults);
    let mut spellings = Spellings::new(uses, &cards);
    let declared: Vec<HashMap<String, &Node>> =
        types.iter().map(|of| fields_of(of).iter().map(|field| (key_of(id_of(field)), field)).collect()).collect();
    for Imported { card, card_type, values } in &imported {
        let card = &mut cards[*card];
        for value in values.iter().filter(|value| value.id != "cost") {
            let Some(&field) = declared[*card_type].get(&key_of(&value.id)) else { continue };
            let is_computed = card.get("computed_attributes").is_some_and(|all| all.get(id_of(field)).is_some());
            if let Some(value) = convert(&value.node, field, &mut spellings, faults).filter(|_| !is_computed) {
                give_attribute(card, id_of(field), value);
            }
        }
    }
    for (section, key, mut list) in [("content", "cards", cards), ("schema", "types", types)] {
        entries_mut(game, section, key).into_iter().for_each(|emptied| emptied.append(&mut list));
    }
    added
}

/// Spells the card's behaviours as the game does.
fn spell_behaviours(card: &mut Node, game: &Node) {
    for written in card.get_mut("behaviours").and_then(Node::items_mut).into_iter().flatten() {
        let known = || game.entries("schema", "behaviours").iter().map(id_of);
        let text = written.as_str().unwrap_or_default();
        if let Some(id) = known().find(|id| *id == text).or_else(|| known().find(|id| key_of(id) == key_of(text))) {
            written.kind = NodeKind::String(id.to_owned());
        }
    }
}

pub fn fields_of(card_type: &Node) -> &[Node] {
    card_type.get("fields").and_then(Node::items).unwrap_or_default()
}

/// The types for a game that declares none: those that the cards have, or else one for all.
fn types_in(cards: &[Node]) -> Vec<Node> {
    let mut ids = IndexMap::new();
    for id in cards.iter().filter_map(|card| card.get("type")) {
        id.as_str().map(|text| ids.entry(key_of(text)).or_insert_with(|| id.clone()));
    }
    if ids.is_empty() {
        ids.extend(cards.first().map(|card| (String::new(), Node::text("card", card.span))));
    }
    ids.into_values().map(|id| object(id.span, [("id", id)])).collect()
}

/// The position of the card's type, which the card then spells as the game does. The compiler reports one with none.
fn type_of(card: &mut Node, types: &[Node], game: &Node) -> Option<usize> {
    let position = |name: &str| {
        let is_called =
            |of: &Node| [of.get("id"), of.get("replaces")].into_iter().flatten().any(|id| id.as_str() == Some(name));
        types.iter().position(is_called).or_else(|| types.iter().position(|of| key_of(id_of(of)) == key_of(name)))
    };
    if let Some(written) = card.get_mut("type") {
        let index = position(written.as_str()?)?;
        written.kind = NodeKind::String(id_of(&types[index]).to_owned());
        return Some(index);
    }
    if let Some(subtype) = card.get("subtype") {
        let name = subtype.as_str()?.rsplit("__").next()?;
        return position(
            game.entries("schema", "subtypes").iter().find(|one| id_of(one) == name)?.get("type")?.as_str()?,
        );
    }
    match (game.entries("schema", "types_enabled"), types) {
        ([only], _) | ([], [only]) => position(id_of(only)),
        _ => None,
    }
}

/// The names that a field would hide, or be hidden by.
fn taken_names(game: &Node) -> HashSet<String> {
    let is_on_cards = |tracker: &&Node| tracker.get("per_card").is_some_and(|per_card| per_card.to_json() == true);
    let trackers = game.entries("economy", "trackers").iter().filter(is_on_cards).map(id_of);
    let named = ["defs", "params", "tables"].into_iter().filter_map(|section| game.get(section)?.members()).flatten();
    let named = named.filter_map(|(head, _)| head.split('(').next()).map(str::trim);
    CARD_KEYS.into_iter().chain(CARD_FUNCTIONS).chain(trackers).chain(named).map(str::to_owned).collect()
}

/// Gives each type a field for every value of its cards. Returns the ids that no type had.
fn declare_fields(
    imported: &[Imported],
    types: &mut [Node],
    taken: &HashSet<String>,
    game_uses: &Uses,
    faults: &mut Vec<Fault>,
) -> Vec<String> {
    let mut uses: IndexMap<String, Vec<(usize, &Value)>> = IndexMap::new();
    for card in imported {
        for value in card.values.iter().filter(|value| !value.id.is_empty() && !taken.contains(&value.id)) {
            uses.entry(key_of(&value.id)).or_default().push((card.card_type, value));
        }
    }
    let used_types: HashSet<usize> = imported.iter().map(|card| card.card_type).collect();
    let mut added = Vec::new();
    for (key, uses) in uses {
        let declared = |of: &Node| fields_of(of).iter().find(|field| key_of(id_of(field)) == key).cloned();
        let elsewhere =
            types.iter().enumerate().filter(|(index, _)| used_types.contains(index)).find_map(|(_, of)| declared(of));
        let field = match elsewhere {
            // One field has one type in the whole game, but its constraints are each card type's own.
            Some(mut field) => {
                field.members_mut().into_iter().for_each(|all| {
                    all.retain(|key, _| ["id", "name", "type", "values", "show"].contains(&key.as_str()))
                });
                field
            }
            None => {
                let (Value { id, label, node }, values) =
                    (uses[0].1, Vec::from_iter(uses.iter().map(|(_, value)| &value.node)));
                let Some(value_type) = infer_type(id, &values, game_uses, faults) else { continue };
                let text = |text: &str| Node::text(text, node.span);
                let show =
                    Node { kind: NodeKind::Bool(value_type == "integer" || game_uses.is_on_face(id)), span: node.span };
                added.push(id.clone());
                object(node.span, [("id", text(id)), ("name", text(label)), ("type", text(value_type)), ("show", show)])
            }
        };
        for index in uses.iter().map(|&(card_type, _)| card_type).collect::<HashSet<_>>() {
            if declared(&types[index]).is_none() {
                list_mut(&mut types[index], "fields").into_iter().for_each(|fields| fields.push(field.clone()));
            }
        }
    }
    added
}
