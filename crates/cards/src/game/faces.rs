//! Makes each face of an imported card playable: the card takes its front's values, and its back becomes a card.

use super::id_of;
use crate::roles::Role;
use crate::text::{in_english, integer, is_no_number, mana_value, put, scalar};
use cardwright_format::{Fault, Members, Node, NodeKind};
use std::collections::HashMap;

pub const SIDES: [&str; 2] = ["front", "back"];
const MOST_BAD_COSTS: usize = 10;

pub fn unfold(cards: &mut Vec<Node>, faults: &mut Vec<Fault>) {
    let positions: HashMap<String, usize> =
        cards.iter().enumerate().map(|(at, card)| (id_of(card).to_owned(), at)).collect();
    for index in 0..cards.len() {
        if let Some(back) = back_of(&mut cards[index]) {
            match positions.get(id_of(&back)).and_then(|&own| cards[own].members_mut()) {
                // The game's own entry for the back adds to it.
                Some(own) => back.members().into_iter().flatten().for_each(|(key, value)| {
                    own.entry(key.clone()).or_insert_with(|| value.clone());
                }),
                None => cards.push(back),
            }
        }
    }
    let mut bad_costs = Vec::new();
    for card in cards {
        take_front(card);
        read_cost(card, &mut bad_costs);
    }
    // A whole column of costs such as `$3` is one mistake.
    let left_out = bad_costs.len().saturating_sub(MOST_BAD_COSTS);
    bad_costs.truncate(MOST_BAD_COSTS);
    if let Some(last) = bad_costs.last_mut().filter(|_| left_out > 0) {
        last.message += &format!(", nor are {left_out} more");
    }
    faults.append(&mut bad_costs);
}

fn face<'a>(card: &'a Node, side: &str) -> Option<&'a Node> {
    card.get("data")?.get(side).filter(|face| face.members().is_some())
}

/// A card whose front is this one's back. What belongs to neither face is on both.
fn back_of(card: &mut Node) -> Option<Node> {
    let mut face = face(card, "back").filter(|_| card.get("back").is_none())?.clone();
    let span = face.span;
    let id = Node::text(format!("{}_back", id_of(card)), span);
    let mut back = Members::new();
    put(&mut back, "id", id.clone());
    if let Some(name) = face.take("name") {
        put(&mut back, "name", Node::text(scalar(in_english(&name)).unwrap_or_default(), name.span));
        if name.members().is_some() {
            put(&mut back, "name_localised", name);
        }
    }
    let inherited = ["type", "token"].into_iter().filter(|key| face.get(key).is_none());
    inherited.for_each(|key| card.get(key).into_iter().for_each(|value| put(&mut back, key, value.clone())));
    put(&mut back, "count", Node { kind: NodeKind::Integer(0), span });
    face.take("image").into_iter().for_each(|image| put(&mut back, "image", image));
    let mut data = card.get("data")?.members()?.clone();
    data.retain(|key, _| !SIDES.contains(&key.as_str()) && **key != "cost");
    put(&mut data, "front", face);
    put(&mut back, "data", Node::object(data, span));
    put(card.members_mut()?, "back", id);
    Some(Node::object(back, span))
}

/// In TCG Arena's format, a card's own type and cost are for building decks, and it is played by those of its front.
fn take_front(card: &mut Node) {
    let Some(front) = face(card, "front").and_then(Node::members).cloned() else { return };
    for (key, value) in front {
        let role = [Role::Type, Role::Cost, Role::Text].into_iter().find(|role| role.is_called(&key));
        match role.and_then(|role| Some((role.key(), role.convert(in_english(&value))?))) {
            // The game's own entry still wins.
            Some((key, _)) if card.get(key).is_some_and(|own| own.span.file != value.span.file) => {}
            Some((key, value)) => card.members_mut().into_iter().for_each(|card| put(card, key, value.clone())),
            // A front's cost in symbols, or one that cannot be read, also takes the place of the card's own number.
            None if role == Some(Role::Cost) && !is_no_number(&value) => {
                if card.get("cost").is_some_and(|own| own.span.file == value.span.file) {
                    card.take("cost");
                }
                put_data(card, "cost", value);
            }
            None if ["name", "image"].contains(&key.as_str()) => {}
            None => put_data(card, if *key == "_mana" { "mana_abilities" } else { &key }, value),
        }
    }
}

fn put_data(card: &mut Node, key: &str, value: Node) {
    if let Some(data) = card.get_mut("data").and_then(Node::members_mut) {
        put(data, key, value);
    }
}

/// A cost in braces becomes the field `mana_cost`. Any other text would be played as 0, so it is a fault.
fn read_cost(card: &mut Node, faults: &mut Vec<Fault>) {
    let written = card.get("data").and_then(|data| data.get("cost"));
    let Some(cost) = written.filter(|cost| !is_no_number(cost) && integer(cost).is_none()).cloned() else { return };
    let has_own = card.get("cost").is_some();
    let Some(total) = cost.as_str().and_then(mana_value) else {
        let text = scalar(&cost).unwrap_or_else(|| cost.to_json().to_string());
        let message = format!("the cost `{text}` of the card `{}` is not a whole number", id_of(card));
        let hint = match text.contains(['{', '}']) {
            true => "write each symbol in braces, as in `{2}{W}{U/R}`",
            false => "correct it, or read it as another field: \"columns\": { \"printed_cost\": \"cost\" }",
        };
        return faults.extend((!has_own).then(|| Fault::error("bad-cost", cost.span, message).hint(hint)));
    };
    if let Some(card) = card.members_mut().filter(|_| !has_own) {
        put(card, "cost", Node { kind: NodeKind::Integer(total.into()), span: cost.span });
    }
    put_data(card, "mana_cost", cost);
}
