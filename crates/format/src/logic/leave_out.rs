//! Takes the cards that are not understood out of a game.

use super::plural;
use super::report::{Derived, Gap, GapKind};
use super::vocabulary::{fields, id_of, one_or_many, symbols_of};
use crate::{Fault, Name, Node, Severity, Span};
use std::collections::{HashMap, HashSet};

/// `named` has a pair for each card whose text names another. `setting` is the place of `not_understood`.
pub(super) fn leave_out(
    game: &mut Node,
    derived: &mut Derived,
    named: Vec<(String, String)>,
    setting: Span,
    faults: &mut Vec<Fault>,
) {
    spread(game, derived, named);
    let is_out = |id: &str| derived.cards.get(id).is_some_and(|origin| !origin.gaps.is_empty());
    let count = derived.cards.keys().filter(|id| is_out(id)).count();
    if count == 0 {
        return;
    }
    let message = format!("{count} card{} of {} left out, as not understood", plural(count), derived.cards.len());
    faults.push(Fault::warning("cards-left-out", setting, message).hint("`validate --coverage` says what is missing"));
    let gaps = derived.cards.values().flat_map(|origin| &origin.gaps).filter(|gap| gap.kind == GapKind::Malformed);
    faults.extend(gaps.map(|gap| Fault { severity: Severity::Warning, ..gap.fault.clone() }));

    keep_symbols(game);
    if let Some(cards) = list_mut(game, "content", "cards") {
        cards.retain(|card| !is_out(id_of(card)));
    }
    if let Some(decks) = list_mut(game, "content", "decks") {
        decks.retain(|deck| {
            let parts = deck.get("parts").and_then(Node::members).into_iter().flat_map(|parts| parts.values());
            let mut ids = parts.chain(deck.get("cards")).filter_map(Node::members).flat_map(|cards| cards.keys());
            let Some(card) = ids.find(|id| is_out(id)) else { return true };
            let message = format!("the deck `{}` is left out, as its card `{card}` is", id_of(deck));
            faults.push(Fault::warning("deck-left-out", card.span, message).hint("give the card an override"));
            false
        });
    }
}

fn list_mut<'a>(game: &'a mut Node, section: &str, key: &str) -> Option<&'a mut Vec<Node>> {
    game.get_mut(section)?.get_mut(key)?.items_mut()
}

/// A card whose other face or token is missing would be half a card.
fn spread(game: &Node, derived: &mut Derived, mut needs: Vec<(String, String)>) {
    let mut places = HashMap::new();
    for card in game.entries("content", "cards") {
        places.insert(id_of(card), card.span);
        let others = ["back", "tokens"].into_iter().filter_map(|key| card.get(key)).flat_map(one_or_many);
        needs.extend(others.filter_map(Node::as_str).map(|other| (id_of(card).to_owned(), other.to_owned())));
    }
    let mut needed_by: HashMap<&str, Vec<&str>> = HashMap::new();
    needs.iter().for_each(|(card, other)| needed_by.entry(other).or_default().push(card));
    let out = derived.cards.iter().filter(|(_, origin)| !origin.gaps.is_empty());
    let mut waiting = Vec::from_iter(out.map(|(id, _)| id.clone()));
    while let Some(missing) = waiting.pop() {
        for &card in needed_by.get(missing.as_str()).into_iter().flatten() {
            if let Some(origin) = derived.cards.get_mut(card).filter(|origin| origin.gaps.is_empty()) {
                let message = format!("the card `{card}` needs `{missing}`, which is left out");
                let fault = Fault::error("not-understood", places.get(card).copied().unwrap_or_default(), message);
                origin.gaps.push(Gap { kind: GapKind::OtherCard, wording: missing.clone(), fault });
                origin.generated = None;
                waiting.push(card.to_owned());
            }
        }
    }
}

/// Declares each field's symbols, as the cards that stay may speak of one that only the others have.
fn keep_symbols(game: &mut Node) {
    let is_open = |field: &Node| {
        matches!(field.get("type").and_then(Node::as_str), Some("symbol" | "symbols")) && field.get("values").is_none()
    };
    let open: HashSet<&str> = fields(game).filter(|field| is_open(field)).map(id_of).collect();
    let owned = |id: &str| (id.to_owned(), Vec::from_iter(symbols_of(game, id).into_iter().map(str::to_owned)));
    let symbols: HashMap<_, _> = open.into_iter().map(owned).collect();
    let types = list_mut(game, "schema", "types").into_iter().flatten();
    for field in types.filter_map(|card_type| card_type.get_mut("fields")?.items_mut()).flatten() {
        let span = field.span;
        let Some(values) = symbols.get(id_of(field)).filter(|values| is_open(field) && !values.is_empty()) else {
            continue;
        };
        let values = Node::array(values.iter().map(|value| Node::text(value, span)).collect(), span);
        field.members_mut().map(|members| members.insert(Name::new("values".to_owned(), span), values));
    }
}
