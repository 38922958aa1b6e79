//! The decks that a smoke run tries.

use crate::{Rulebook, Setup};
use cardwright_cards::{Catalog, DeckList};
use cardwright_engine::value::index;
use cardwright_engine::{DeckChoice, Program, Rng};
use cardwright_format::Fault;
use cardwright_format::definition::DeckRules;
use std::collections::BTreeSet;

/// How many changes to a deck are tried against the deck rules.
const MOST_TRIES: usize = 32;

/// Deals out decks in a game that lets seats choose them.
pub(super) struct DeckDealer<'a> {
    fixed: Vec<DeckChoice>,
    /// Each deck's id and cards.
    named: Vec<(String, Vec<String>)>,
    cards: Vec<String>,
    rules: Option<(&'a DeckRules, Catalog<'a>)>,
}

impl<'a> DeckDealer<'a> {
    pub fn new(rulebook: &'a Rulebook, setup: &Setup, program: &Program) -> Self {
        let offered = program.deck_ids();
        let named = program.decks.iter().filter(|deck| offered.contains(&deck.id.as_str())).map(|deck| {
            (deck.id.clone(), program.lists[deck.list].iter().map(|&id| program.symbols[index(id)].clone()).collect())
        });
        let backs = program.kinds.iter().filter_map(|kind| kind.back);
        let backs: BTreeSet<&str> = backs.map(|back| program.symbols[usize::from(back)].as_str()).collect();
        let cards = program.card_ids().into_iter().filter(|id| !backs.contains(id)).map(str::to_owned).collect();
        let rules = rulebook.definition().content.deck_rules.as_ref().filter(|_| !offered.is_empty());
        let rules = rules.map(|rules| (rules, Catalog::new(rulebook.cards())));
        Self { fixed: setup.decks.clone(), named: named.collect(), cards, rules }
    }

    /// The user's decks if there are any. Otherwise named decks in half the games, and random ones in the rest.
    pub fn deal(&self, players: usize, rng: &mut Rng) -> Vec<DeckChoice> {
        if !self.fixed.is_empty() || self.named.is_empty() {
            return self.fixed.clone();
        }
        let use_named = self.cards.is_empty() || rng.below(2) == 0;
        let deck = |_| {
            let (id, cards) = &self.named[rng.below(self.named.len())];
            let random = if use_named { None } else { self.vary(cards, rng) };
            random.map_or_else(|| DeckChoice::Named(id.clone()), DeckChoice::Cards)
        };
        (0..players).map(deck).collect()
    }

    /// Replaces as many of a deck's cards at random as the rules let it: all at once, or else a few at a time.
    fn vary(&self, legal: &[String], rng: &mut Rng) -> Option<Vec<String>> {
        let (mut deck, mut is_changed) = (legal.to_vec(), false);
        let mut places: Vec<usize> = (0..deck.len()).collect();
        rng.shuffle(&mut places);
        let few = places.len().div_ceil(MOST_TRIES).max(1);
        for changed in std::iter::once(&places[..]).chain(places.chunks(few)) {
            let mut tried = deck.clone();
            changed.iter().for_each(|&place| tried[place].clone_from(&self.cards[rng.below(self.cards.len())]));
            if self.is_legal(&tried) {
                (deck, is_changed) = (tried, true);
                if changed.len() == places.len() {
                    break;
                }
            }
        }
        is_changed.then_some(deck)
    }

    fn is_legal(&self, ids: &[String]) -> bool {
        let mut faults = Vec::new();
        if let Some((rules, catalog)) = &self.rules {
            catalog.check(&DeckList::of_ids("random", ids), rules, &mut faults);
        }
        !faults.iter().any(Fault::is_error)
    }
}
