//! Finds the card that a deck list means.

use super::printing::{self, Suffix, shortenings};
use super::{Board, DeckList, Entry};
use crate::card::Card;
use crate::text::{and_more, did_you_mean, fold, listed};
use cardwright_format::{Fault, Node};
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A did-you-mean goes through every card, so only the first unknown ones get it.
const MOST_GUESSES: usize = 40;

/// Cards by id and by name.
pub struct Catalog<'a> {
    pub(super) cards: &'a [Card],
    by_id: HashMap<&'a str, usize>,
    by_folded_id: HashMap<String, usize>,
    by_name: HashMap<String, Vec<usize>>,
    by_plain_name: HashMap<String, Vec<usize>>,
    guesses: AtomicUsize,
}

/// The cards that a line may mean, and the part of it that names them.
struct Found<'c, 't> {
    cards: &'c [usize],
    name: &'t str,
    suffix: Suffix,
}

/// A name as it is typed in a hurry: without accents, ligatures or small marks, and with any slashes between halves.
fn plain_name(name: &str) -> String {
    let is_latin = |letter: char| {
        letter < '\u{250}' || ('\u{1e00}'..'\u{1f00}').contains(&letter) || ('‐'..='‟').contains(&letter)
    };
    let spelt = |letter: char| {
        deunicode::deunicode_char(letter).filter(|_| is_latin(letter)).map_or(letter.to_string(), str::to_lowercase)
    };
    fold(name).chars().map(spelt).collect::<String>().replace([' ', ',', '\'', '"', '-', '/'], "")
}

impl<'a> Catalog<'a> {
    pub fn new(cards: &'a [Card]) -> Self {
        let (mut by_id, mut by_folded_id, mut by_name) = (HashMap::new(), HashMap::new(), HashMap::<_, Vec<_>>::new());
        let mut by_plain_name = HashMap::<_, Vec<_>>::new();
        for (index, card) in cards.iter().enumerate() {
            by_id.entry(card.id()).or_insert(index);
            by_folded_id.entry(fold(card.id())).or_insert(index);
            // A card with two halves or faces is listed by either spelling.
            let back = card.get("back.name").and_then(Node::as_str).map(|back| format!("{} // {back}", card.name()));
            let front = card.name().split_once(" // ").map(|(front, _)| front);
            for name in card.names().chain(back.as_deref()).chain(front) {
                for same in [by_name.entry(fold(name)).or_default(), by_plain_name.entry(plain_name(name)).or_default()]
                {
                    same.extend(Some(index).filter(|_| same.last() != Some(&index)));
                }
            }
        }
        Catalog { cards, by_id, by_folded_id, by_name, by_plain_name, guesses: AtomicUsize::new(0) }
    }

    fn exactly(&self, text: &str) -> Option<&[usize]> {
        let by_id = self.by_id.get(text).map(std::slice::from_ref);
        // An id that was made from a name must not hide the other cards of that name.
        let by_name = || self.by_name.get(&fold(text)).map(Vec::as_slice);
        let by_folded_id = || self.by_folded_id.get(&fold(text)).map(std::slice::from_ref);
        let by_plain_name =
            || Some(plain_name(text)).filter(|name| !name.is_empty()).and_then(|name| self.by_plain_name.get(&name));
        let spelt_out = || printing::spelt_out(text).iter().find_map(|name| self.by_name.get(&fold(name)));
        by_id.or_else(by_name).or_else(by_folded_id).or_else(|| by_plain_name().or_else(spelt_out).map(Vec::as_slice))
    }

    /// The cards that a line may mean. It may also give a set, a finish or a comment, or both an id and a name.
    fn find<'t>(&self, text: &'t str) -> Option<Found<'_, 't>> {
        let bracketed = text.split(['(', '[']).skip(1).filter_map(|rest| rest.split([')', ']']).next());
        let end_words = [text.split_whitespace().next(), text.split_whitespace().last()].into_iter().flatten();
        // A bare number is more likely a collector's number than an id.
        let mut ids = bracketed
            .chain(end_words)
            .filter(|id| id.contains(|c: char| c.is_ascii_digit()) && id.parse::<u64>().is_err());
        let by_id = || ids.find_map(|id| self.by_id.get(id.trim()).map(std::slice::from_ref));
        let whole = self.exactly(text).or_else(by_id).map(|cards| Found { cards, name: text, suffix: Suffix::Sure });
        whole.or_else(|| {
            shortenings(text).find_map(|(name, suffix)| Some(Found { cards: self.exactly(name)?, name, suffix }))
        })
    }

    pub(super) fn knows(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    pub(super) fn knows_exactly(&self, text: &str) -> bool {
        self.exactly(text).is_some()
    }

    pub(super) fn guess(&self, text: &str) -> Option<String> {
        let known = self.cards.iter().flat_map(|card| [card.name(), card.id()]);
        let text = shortenings(text).last().map_or(text, |(name, _)| name);
        (self.guesses.fetch_add(1, Ordering::Relaxed) < MOST_GUESSES).then(|| did_you_mean(text, known))?
    }

    /// The entries of the deck and its sideboard whose cards are known.
    pub(super) fn cards_in<'d>(&self, deck: &'d DeckList, faults: &mut Vec<Fault>) -> Vec<(&'d Entry, &'a Card)> {
        let (mut cards, mut doubtful) = (Vec::new(), Vec::new());
        for entry in deck.entries.iter().filter(|entry| entry.board != Board::Apart && entry.count > 0) {
            let written = &entry.names[0];
            let Some((text, found)) = entry.names.iter().find_map(|name| Some((name, self.find(name)?))) else {
                let message = format!("the deck `{}` has the unknown card `{written}`", deck.name);
                let hint = self.guess(written).unwrap_or("give the id or the name of one of the cards".to_owned());
                faults.push(Fault::error("unknown-card", written.span, message).hint(hint));
                continue;
            };
            let around = format!("{}|{}", text.replacen(found.name, "|", 1), entry.printing);
            let score =
                |&index: &usize| if around == "||" { 0 } else { printing::matches(&self.cards[index], &around) };
            let best = found.cards.iter().map(score).max().unwrap_or(0);
            let meant: Vec<&Card> =
                found.cards.iter().filter(|index| score(index) == best).map(|&index| &self.cards[index]).collect();
            if meant.len() > 1 {
                let message = format!("{} cards are called `{written}`, and the first is taken", meant.len());
                let hint = format!("give its id: {}", listed(meant.iter().map(|card| card.id())));
                faults.push(Fault::warning("ambiguous-card", written.span, message).hint(hint));
            }
            doubtful.extend((best == 0 && found.suffix != Suffix::Sure).then_some((text, found)));
            cards.extend(meant.first().map(|&card| (entry, card)));
        }
        // A program that writes a set or a tag writes one on every line.
        let is_marked = |entry: &&Entry| shortenings(&entry.names[0]).nth(1).is_some();
        let is_habit = deck.entries.iter().filter(is_marked).count() * 2 > deck.entries.len().max(5);
        doubtful.retain(|(text, found)| !is_habit || found.suffix == Suffix::Words && !text.ends_with(']'));
        if let Some((text, found)) = doubtful.first() {
            let message = format!(
                "no card is called `{text}`{}, so this is taken for `{}`",
                and_more(doubtful.len() - 1),
                found.name
            );
            let hint = "if another card is meant, add it to the cards; if not, write the name alone";
            faults.push(Fault::warning("dropped-suffix", text.span, message).hint(hint));
        }
        cards
    }
}
