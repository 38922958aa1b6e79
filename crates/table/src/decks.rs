//! The decks that people bring to a table.

use crate::refusal::Refusal;
use cardwright_cards::{Catalog, IN_PART};
use cardwright_engine::program::MAX_CARDS;
use cardwright_engine::{DeckChoice, Program};
use cardwright_format::Fault;
use cardwright_playtest::Rulebook;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::HashSet;

/// Copies by card id.
pub type DeckList = IndexMap<String, u16>;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Deck {
    /// The id of one of the game's own.
    Named(String),
    Built(DeckList),
    /// The sideboard is held to the deck rules, and stays out of a game that does not place it.
    WithSideboard {
        cards: DeckList,
        sideboard: DeckList,
    },
}

impl Deck {
    pub fn choice(&self) -> DeckChoice {
        let copies = |cards: &DeckList, lead: &str| -> Vec<String> {
            cards.iter().flat_map(|(id, &copies)| vec![format!("{lead}{id}"); copies.into()]).collect()
        };
        match self {
            Self::Named(id) => DeckChoice::Named(id.clone()),
            Self::Built(cards) => DeckChoice::Cards(copies(cards, "")),
            Self::WithSideboard { cards, sideboard } => {
                DeckChoice::Cards([copies(cards, ""), copies(sideboard, &format!("sideboard{IN_PART}"))].concat())
            }
        }
    }

    pub fn has_sideboard(&self) -> bool {
        matches!(self, Self::WithSideboard { sideboard, .. } if !sideboard.is_empty())
    }

    pub fn check(&self, rulebook: &Rulebook) -> Result<(), Refusal> {
        match self.problems(rulebook)?.first() {
            Some(problem) => {
                Err(Refusal::bad(format!("a deck is not legal: {problem}"), "mend it in the deck builder"))
            }
            None => Ok(()),
        }
    }

    /// What keeps it from being played.
    pub fn problems(&self, rulebook: &Rulebook) -> Result<Vec<String>, Refusal> {
        let (cards, sideboard) = match self {
            Self::Named(_) => return Ok(Vec::new()),
            Self::Built(cards) => (cards, &DeckList::new()),
            Self::WithSideboard { cards, sideboard } => (cards, sideboard),
        };
        let program = rulebook.prepare(&Default::default())?;
        let known: HashSet<&str> = program.card_ids().into_iter().collect();
        let is_known =
            |id: &str| known.contains(id) || id.split_once(IN_PART).is_some_and(|(_, id)| known.contains(id));
        let unknown = cards.keys().chain(sideboard.keys()).filter(|id| !is_known(id));
        let mut problems: Vec<String> = unknown.map(|id| format!("the game has no card `{id}` for a deck")).collect();
        if let Some(rules) = rulebook.definition().content.deck_rules.as_ref().filter(|_| problems.is_empty()) {
            let list = cardwright_cards::DeckList::of_counts("", counts(cards), counts(sideboard));
            let mut faults = Vec::new();
            Catalog::new(rulebook.cards()).check(&list, rules, &mut faults);
            let word = |fault: Fault| {
                let message = fault.message.replacen("the deck ``", "it", 1);
                [message].into_iter().chain(fault.hint).collect::<Vec<_>>().join("; ")
            };
            problems.extend(faults.into_iter().filter(Fault::is_error).map(word));
        }
        // The engine's own limits are of interest only where the game has none.
        match counts(cards).map(|(_, copies)| copies as usize).sum() {
            _ if !problems.is_empty() => {}
            0 => problems.push("it has no cards".into()),
            1..=MAX_CARDS => {}
            size => problems.push(format!("it has {size} cards, and no game can hold more than {MAX_CARDS}")),
        }
        Ok(problems)
    }
}

fn counts(list: &DeckList) -> impl Iterator<Item = (&str, u32)> {
    list.iter().filter(|(_, copies)| **copies > 0).map(|(id, &copies)| (id.as_str(), copies.into()))
}

pub fn counted<'a>(ids: impl Iterator<Item = &'a String>) -> DeckList {
    ids.fold(DeckList::new(), |mut list, id| {
        *list.entry(id.clone()).or_default() += 1;
        list
    })
}

/// The game's own decks that a seat can choose.
pub fn on_offer(rulebook: &Rulebook, program: &Program) -> Value {
    let selectable = program.deck_ids();
    let decks = program.decks.iter().filter(|deck| selectable.contains(&deck.id.as_str())).map(|deck| {
        let ids = program.lists[deck.list].iter().map(|&id| &program.symbols[cardwright_engine::value::index(id)]);
        let declared = rulebook.definition().content.decks.iter().find(|declared| *declared.id == deck.id);
        json!({ "id": deck.id, "description": declared.map(|it| &it.description), "cards": counted(ids) })
    });
    decks.collect()
}

/// The game's limits on a deck, in sentences.
pub fn rules_in_words(rulebook: &Rulebook) -> Vec<String> {
    let rules = rulebook.definition().content.deck_rules.clone().unwrap_or_default();
    let range = |min: Option<u32>, max: Option<u32>| match (min.filter(|&min| min > 0), max) {
        (Some(min), Some(max)) if min == max => format!("exactly {min}"),
        (Some(min), Some(max)) => format!("{min} to {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, Some(max)) => format!("up to {max}"),
        (None, None) => "any number of".to_owned(),
    };
    let limits = |min: Option<u32>, max: Option<u32>, copies: Option<u32>| {
        let noun = if max.or(min) == Some(1) { "card" } else { "cards" };
        let copies = copies.map(|copies| format!(", and at most {copies} of each")).unwrap_or_default();
        format!("{} {noun}{copies}", range(min, max))
    };
    let parts = rules.parts.iter().map(|part| {
        let extra = if part.extra { ", on top of the deck" } else { "" };
        format!("{}: {}{extra}.", part.of.replace('_', " "), limits(part.min_cards, part.max_cards, part.max_copies))
    });
    let whole = format!("A deck has {}.", limits(rules.min_cards, rules.max_cards, rules.max_copies));
    [whole].into_iter().chain(parts).collect()
}
