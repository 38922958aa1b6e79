//! Making legal decks from other decks.

use crate::{Error, Rulebook};
use cardwright_cards::{Catalog, DeckList};
use cardwright_engine::value::index;
use cardwright_engine::{DeckChoice, Program, Rng};
use cardwright_format::Fault;
use cardwright_format::definition::DeckRules;
use std::collections::{BTreeMap, BTreeSet};

/// How often a change to a deck is tried against the deck rules.
const MOST_TRIES: usize = 12;

/// The kinds of a main deck, in order, and the game's deck whose other parts it keeps.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deck {
    pub cards: Vec<usize>,
    origin: usize,
}

impl Deck {
    pub fn counts(&self) -> impl Iterator<Item = (usize, usize)> {
        self.cards.chunk_by(|a, b| a == b).map(|copies| (copies[0], copies.len()))
    }

    fn count(&self, kind: usize) -> usize {
        self.cards.iter().filter(|&&card| card == kind).count()
    }
}

pub struct Breeder<'a> {
    program: &'a Program,
    /// The game's own decks, with their ids.
    pub starters: Vec<(String, Deck)>,
    /// The cards that a deck may hold: those of the types that the game's decks hold.
    pub pool: Vec<usize>,
    /// With no rule on copies, a deck may hold as many as one of the game's does.
    most_copies: usize,
    rules: DeckRules,
    catalog: Catalog<'a>,
}

impl<'a> Breeder<'a> {
    pub fn new(rulebook: &'a Rulebook, program: &'a Program) -> Result<Self, Error> {
        let own = program.decks.iter().enumerate().filter(|(_, deck)| deck.selectable && program.reads_chosen_deck);
        let starter = |(origin, deck): (usize, &cardwright_engine::program::Deck)| {
            let mut cards: Vec<usize> = program.lists[deck.list].iter().map(|&card| index(card)).collect();
            cards.sort_unstable();
            (deck.id.clone(), Deck { cards, origin })
        };
        let starters: Vec<_> = own.map(starter).filter(|(_, deck)| !deck.cards.is_empty()).collect();
        if starters.is_empty() {
            let hint = "give it one under `content.decks`, and have its setup create `chosen_deck`";
            return Err(Error::call("in this game the players bring no decks", hint));
        }
        let printed = crate::balance::cards::types(program);
        let type_of = |kind: usize| printed[kind];
        let types: BTreeSet<_> = starters.iter().flat_map(|(_, deck)| &deck.cards).map(|&kind| type_of(kind)).collect();
        let backs: BTreeSet<usize> = program.kinds.iter().filter_map(|kind| kind.back).map(usize::from).collect();
        let is_playable =
            |&kind: &usize| !program.kinds[kind].token && !backs.contains(&kind) && types.contains(&type_of(kind));
        let mut rules = rulebook.definition().content.deck_rules.clone().unwrap_or_default();
        rules.parts.retain(|part| DeckList::is_main_heading(&part.of));
        let held = starters.iter().flat_map(|(_, deck)| deck.counts()).map(|(_, copies)| copies).max().unwrap_or(1);
        let most_copies = rules.max_copies.map_or(held, |most| held.max(most as usize));
        let pool = (0..program.kinds.len()).filter(is_playable).collect();
        Ok(Self { program, starters, pool, most_copies, rules, catalog: Catalog::new(rulebook.cards()) })
    }

    /// Its cards, with those of its other parts.
    pub fn ids(&self, deck: &Deck) -> Vec<String> {
        let (program, name) = (self.program, |kind: usize| &self.program.symbols[kind]);
        let parts = program.decks[deck.origin].parts.iter().filter(|(part, _)| program.deck_parts.contains(part));
        let apart = parts.flat_map(|(part, list)| {
            program.lists[*list].iter().map(move |&card| format!("{part}::{}", name(index(card))))
        });
        deck.cards.iter().map(|&kind| name(kind).clone()).chain(apart).collect()
    }

    pub fn choice(&self, deck: &Deck) -> DeckChoice {
        DeckChoice::Cards(self.ids(deck))
    }

    /// The first legal deck that `make` gives, or else the `fallback`.
    fn legal(&self, fallback: &Deck, rng: &mut Rng, make: impl Fn(&mut Rng) -> Vec<usize>) -> Deck {
        let is_legal = |deck: &Deck| {
            let mut faults = Vec::new();
            self.catalog.check(&DeckList::of_ids("tried", &self.ids(deck)), &self.rules, &mut faults);
            deck.counts().all(|(_, copies)| copies <= self.most_copies) && !faults.iter().any(Fault::is_error)
        };
        let tries = (0..MOST_TRIES).map(|_| {
            let mut cards = make(rng);
            cards.sort_unstable();
            Deck { cards, origin: fallback.origin }
        });
        { tries }.find(is_legal).unwrap_or_else(|| fallback.clone())
    }

    /// Puts some copies of one card in the place of others, which are mostly copies of one card too.
    pub fn mutate(&self, deck: &Deck, rng: &mut Rng) -> Deck {
        self.legal(deck, rng, |rng| {
            let (mut cards, kind) = (deck.cards.clone(), self.pool[rng.below(self.pool.len())]);
            let most = self.rules.max_copies.map_or(self.most_copies, |most| most as usize).min(4);
            let room = most.saturating_sub(deck.count(kind)).max(1);
            let (copies, first) = (if rng.below(2) == 0 { room } else { 1 + rng.below(room) }, rng.below(cards.len()));
            (first..first + copies).for_each(|at| cards[at % deck.cards.len()] = kind);
            cards
        })
    }

    /// Takes the copies of each card from one parent or the other.
    pub fn cross(&self, [a, b]: [&Deck; 2], rng: &mut Rng) -> Deck {
        self.legal(a, rng, |rng| {
            let mut kinds = Vec::from_iter(BTreeSet::from_iter(a.cards.iter().chain(&b.cards).copied()));
            rng.shuffle(&mut kinds);
            let mut counts: Vec<usize> = kinds.iter().map(|&kind| [a, b][rng.below(2)].count(kind)).collect();
            for (position, &kind) in kinds.iter().enumerate() {
                let others = counts.iter().sum::<usize>() - counts[position];
                let (own, theirs) = (a.count(kind), b.count(kind));
                counts[position] = a.cards.len().saturating_sub(others).clamp(own.min(theirs), own.max(theirs));
            }
            let cards: Vec<usize> =
                kinds.iter().zip(counts).flat_map(|(&kind, copies)| std::iter::repeat_n(kind, copies)).collect();
            if cards.len() == a.cards.len() { cards } else { a.cards.clone() }
        })
    }

    /// One of the game's decks after any number of changes, from a few to so many that nothing of it is left.
    pub fn random(&self, rng: &mut Rng) -> Deck {
        let starter = &self.starters[rng.below(self.starters.len())].1;
        let most = starter.cards.len().min(40);
        let changes = if rng.below(2) == 0 { 1 + rng.below(most / 4 + 1) } else { 1 + rng.below(2 * most) };
        (0..changes).fold(starter.clone(), |deck, _| self.mutate(&deck, rng))
    }

    /// The deck of the copies that the most of some decks hold, if that is legal.
    pub fn consensus(&self, decks: &[Deck], rng: &mut Rng) -> Deck {
        let mut votes: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        for (kind, copies) in decks.iter().flat_map(Deck::counts) {
            (0..copies).for_each(|copy| *votes.entry((kind, copy)).or_default() += 1);
        }
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|&(_, votes)| std::cmp::Reverse(votes));
        self.legal(&decks[0], rng, |_| votes.iter().take(decks[0].cards.len()).map(|&((kind, _), _)| kind).collect())
    }
}
