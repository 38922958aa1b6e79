//! Gives cards their abilities and rules from their text, or from an override.
//!
//! This works from source to source, on the merged tree before it is decoded. So the compiler sees ordinary cards, and
//! a record carries the logic without the patterns.

mod assemble;
mod grammar;
mod leave_out;
mod matcher;
mod meaning;
mod notation;
mod overrides;
mod parts;
mod pseudocode;
mod reading;
mod report;
mod template;
#[cfg(test)]
mod tests;
mod text;
mod unread;
mod uses;
mod vocabulary;

use crate::definition::{CardLogic, NotUnderstood};
use crate::{Fault, Name, Node, Sources, Span, decode};
use grammar::Grammar;
use matcher::Subject;
use overrides::Source;
use parts::Parts;
use pseudocode::Declared;
use reading::Reading;
use std::cmp::Reverse;
use text::Text;
use vocabulary::{id_of, name_of};

pub use report::{CommonGap, Derived, Gap, GapKind, Origin, Tier};
pub(crate) use uses::Uses;

/// The most work and the most bytes of logic, for one card and for all of them.
const STEPS: (usize, usize) = (2_000_000, 400_000_000);
const SIZE: (usize, usize) = (500_000, 200_000_000);

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// Takes `card_logic` out of the merged game, and gives each card what that makes of it.
pub(crate) fn derive(game: &mut Node, sources: &mut Sources, faults: &mut Vec<Fault>) -> Derived {
    let written = game.take("card_logic").filter(|logic| logic.members().is_some_and(|keys| !keys.is_empty()));
    let faults_before = faults.len();
    let logic: CardLogic = written.as_ref().and_then(|logic| decode(logic, faults)).unwrap_or_default();
    let markup = logic.read_as.iter().filter(|(markup, _)| !markup.is_empty());
    let mut replacements = Vec::from_iter(markup.map(|(markup, meant)| (markup.value.clone(), meant.clone())));
    replacements.sort_by_key(|(markup, _)| Reverse(markup.len()));
    let grammar = Grammar::new(&logic.patterns, game, &replacements, sources, faults);
    if faults[faults_before..].iter().any(Fault::is_error) {
        // Every card would repeat the fault.
        return Derived::default();
    }

    let (mut derived, mut named) = (Derived::default(), Vec::new());
    let (mut steps_left, mut size_left) = (STEPS.1, SIZE.1);
    let declared = Declared::of(game);
    for card in game.entries("content", "cards") {
        let id = id_of(card);
        let source = match logic.overrides.get(id).filter(|entry| !entry.is_null()) {
            Some(entry) => Source::of_override(entry, faults),
            None => Source::of_card(card, logic.language.as_ref().map(|code| code.as_str())),
        };
        let name = Text::of(name_of(card), Span::default(), &replacements).chars;
        let allowed = (STEPS.0.min(steps_left), SIZE.0.min(size_left));
        let mut reading = Reading {
            grammar: &grammar,
            sources,
            faults,
            subject: Subject { card, name: &name, trigger: None },
            steps_left: allowed.0,
            size_left: allowed.1,
            logic: Parts::default(),
            gaps: Vec::new(),
            named_cards: Vec::new(),
            actions: Vec::new(),
            names: 0,
            it: None,
            options: None,
            trouble_at: None,
        };
        reading.read_from(&source, &replacements, &declared);
        steps_left -= allowed.0 - reading.steps_left;
        size_left -= allowed.1 - reading.size_left;
        let Reading { logic, gaps, named_cards, .. } = reading;
        named.extend(named_cards.into_iter().map(|other| (id.to_owned(), other)));
        let is_generated = gaps.is_empty() && !matches!(source, Source::Nothing | Source::Written);
        let generated = is_generated.then(|| Node::object(logic.0, card.span));
        derived.cards.insert(id.to_owned(), Origin { tier: source.tier(), source: source.words(), generated, gaps });
    }
    // Without `card_logic`, a card's text is only for players to read. Its gaps are kept for `--coverage`.
    let Some(written) = written else {
        faults.extend(unread::unread_text(game, &derived, sources));
        return derived;
    };

    check_overridden_ids(&logic, &derived, sources, faults);
    faults.extend(unread::overruled_text(game, &derived));
    for card in game.get_mut("content").and_then(|content| content.get_mut("cards")?.items_mut()).into_iter().flatten()
    {
        if let Some(generated) = derived.cards.get(id_of(card)).and_then(|origin| origin.generated.as_ref()) {
            give(card, generated);
        }
    }
    match written.get("not_understood").filter(|_| logic.not_understood == Some(NotUnderstood::LeaveOut)) {
        Some(setting) => leave_out::leave_out(game, &mut derived, named, setting.span, faults),
        None => faults.extend(derived.cards.values().flat_map(|origin| &origin.gaps).map(|gap| gap.fault.clone())),
    }
    derived
}

/// Puts generated logic on a card. It replaces the card's abilities and rules, and adds to its keywords and fields.
fn give(card: &mut Node, generated: &Node) {
    card.take("abilities");
    card.take("rules");
    let Some(members) = card.members_mut() else { return };
    for (key, new) in generated.members().into_iter().flatten() {
        let old = members.entry(key.clone()).or_insert_with(|| new.clone());
        if let (Some(old), Some(new)) = (old.members_mut(), new.members()) {
            old.extend(new.clone());
        } else if let Some(old) = old.items_mut().filter(|_| key.as_str() == "behaviours") {
            old.extend(vocabulary::one_or_many(new).iter().cloned());
            let mut seen = std::collections::HashSet::new();
            old.retain(|behaviour| seen.insert(behaviour.to_json().to_string()));
        }
    }
}

fn check_overridden_ids(logic: &CardLogic, derived: &Derived, sources: &Sources, faults: &mut Vec<Fault>) {
    let is_stray = |(id, entry): &(&Name, &Node)| !derived.cards.contains_key(id.as_str()) && !entry.is_null();
    let strays = Vec::from_iter(logic.overrides.iter().filter(is_stray));
    for (_, entry) in &strays {
        if let Source::Pseudocode(code) = Source::of_override(entry, faults) {
            let mistakes = pseudocode::parse(code, sources).1.into_iter();
            faults.extend(mistakes.map(|fault| Fault { severity: crate::Severity::Warning, ..fault }));
        }
    }
    let Some((first, _)) = strays.first() else { return };
    let others = strays.len() - 1;
    let rest = if others == 0 { String::new() } else { format!(", nor for {others} other override{}", plural(others)) };
    let fault =
        Fault::warning("unknown-card", first.span, format!("there is no card `{first}` for this override{rest}"));
    let close = crate::fault::closest(first, derived.cards.keys().map(String::as_str));
    faults.push(fault.hint("correct the id, or remove the override").suggest(first, close));
}
