//! Holds a deck to deck rules.

use super::{Board, Catalog, DeckList, Entry, IN_PART};
use crate::card::{Card, at_path};
use crate::text::{fold, integer, key_of, scalar, slug};
use cardwright_format::definition::{DeckPart, DeckRules};
use cardwright_format::{Fault, Name, Node, NodeKind};
use indexmap::{IndexMap, IndexSet};

#[derive(Copy, Clone, PartialEq)]
enum Legality {
    Allowed,
    Banned,
    /// It takes the place of any other limit.
    Limited(u32),
}

fn legality(card: &Card, rules: &DeckRules) -> Legality {
    let Some(code) = &rules.legality else { return Legality::Allowed };
    let value = card.node().get("legality").and_then(Node::members).and_then(|formats| at_path(formats, code));
    match value.and_then(integer) {
        Some(..=0) => return Legality::Banned,
        Some(limit) => return Legality::Limited(limit.try_into().unwrap_or(u32::MAX)),
        None => {}
    }
    let is_marked = match value.map(|value| &value.kind) {
        Some(NodeKind::String(word)) if fold(word) == "restricted" => return Legality::Limited(1),
        Some(NodeKind::String(word)) => matches!(fold(word).as_str(), "legal" | "true"),
        Some(NodeKind::Bool(truth)) => *truth,
        _ => false,
    };
    if is_marked == rules.ban_list { Legality::Banned } else { Legality::Allowed }
}

/// The part that an entry is in: by its heading, or else by its card's type.
fn part_of<'r>(entry: &Entry, card: Option<&Card>, rules: &'r DeckRules) -> Option<&'r DeckPart> {
    let called = |name: &str| rules.parts.iter().find(|part| key_of(&part.of) == key_of(name));
    match entry.board {
        Board::Main => called(&entry.section).or_else(|| called(card?.text("type")?)),
        board => rules.parts.iter().find(|part| Board::under(&part.of) == board),
    }
}

/// The name of the part in which an entry's cards are kept apart from the main deck. A part that is a type stays in
/// it, as a game can tell those cards by their type.
fn kept_apart(entry: &Entry, card: &Card, rules: &DeckRules) -> Option<String> {
    let is_by_heading =
        |part: &&DeckPart| part.extra && card.text("type").is_none_or(|own| key_of(own) != key_of(&part.of));
    match entry.board {
        Board::Side => Some("sideboard".to_owned()),
        Board::Extra => Some("extra".to_owned()),
        Board::Main | Board::Apart => {
            part_of(entry, Some(card), rules).filter(is_by_heading).map(|part| slug(&part.of))
        }
    }
}

/// A deck's cards, by id.
#[derive(Default)]
pub struct Resolved {
    pub main: IndexMap<Name, u32>,
    /// Those that are kept apart, by the name of their part.
    pub parts: IndexMap<String, IndexMap<Name, u32>>,
}

impl Resolved {
    fn of(cards: &[(&Entry, &Card)], rules: &DeckRules) -> Self {
        let mut resolved = Resolved::default();
        for (entry, card) in cards {
            let copies = kept_apart(entry, card, rules)
                .map_or(&mut resolved.main, |part| resolved.parts.entry(part).or_default());
            let count = copies.entry(Name::new(card.id().to_owned(), entry.span())).or_default();
            *count = count.saturating_add(entry.count);
        }
        resolved
    }

    /// An id for each copy, as a record has them.
    pub fn into_ids(self) -> Vec<String> {
        let parts = self.parts.into_iter().map(|(part, cards)| (format!("{part}{IN_PART}"), cards));
        let lists = [(String::new(), self.main)].into_iter().chain(parts);
        let ids = |(lead, cards): (String, IndexMap<Name, u32>)| {
            cards.into_iter().flat_map(move |(id, copies)| std::iter::repeat_n(format!("{lead}{id}"), copies as usize))
        };
        lists.flat_map(ids).collect()
    }
}

impl Catalog<'_> {
    pub fn resolve(&self, deck: &DeckList, faults: &mut Vec<Fault>) -> Resolved {
        Resolved::of(&self.cards_in(deck, faults), &DeckRules::default())
    }

    /// The codes of the formats in which some card has a legality.
    pub fn legality_codes(&self) -> IndexSet<&str> {
        let formats = self.cards.iter().filter_map(|card| card.node().get("legality")?.members());
        formats.flat_map(|formats| formats.keys()).map(|code| code.as_str()).collect()
    }

    /// Reports what rules name that no card has.
    pub fn check_rules(&self, rules: &DeckRules, faults: &mut Vec<Fault>) {
        if let Some(field) =
            rules.copies_by.as_ref().filter(|field| self.cards.iter().all(|card| card.get(field).is_none()))
        {
            let known: IndexSet<&Name> = self.cards.iter().flat_map(Card::fields).map(|(key, _)| key).collect();
            faults.push(
                Fault::error("unknown-field", field.span, format!("no card has the field `{field}`"))
                    .suggest(field, known),
            );
        }
        let types: IndexSet<&str> = self.cards.iter().filter_map(|card| card.text("type")).collect();
        for of in rules.parts.iter().map(|part| &part.of).filter(|of| Board::under(of) == Board::Main) {
            if !types.iter().any(|known| key_of(known) == key_of(of)) {
                let fault = Fault::warning("unknown-type", of.span, format!("no card has the type `{of}`"));
                faults.push(fault.hint("only a deck list's heading can match it").suggest(of, &types));
            }
        }
    }

    /// As [`resolve`](Self::resolve), and reports every rule that the deck breaks.
    pub fn check(&self, deck: &DeckList, rules: &DeckRules, faults: &mut Vec<Fault>) -> Resolved {
        let cards = self.cards_in(deck, faults);
        let mut fail = |code, entry: &Entry, fault: String, hint: String| {
            faults.push(Fault::error(code, entry.span(), format!("the deck `{}` has {fault}", deck.name)).hint(hint));
        };
        let mut copies: IndexMap<String, Vec<(&Entry, &Card)>> = IndexMap::new();
        for &(entry, card) in &cards {
            if card.is_token() {
                fail(
                    "token-in-deck",
                    entry,
                    format!("the token `{}`", card.name()),
                    "remove it: a token is created in play".into(),
                );
            } else if let (Legality::Banned, Some(code)) = (legality(card, rules), &rules.legality) {
                fail(
                    "illegal-card",
                    entry,
                    format!("`{}`, which is not legal in `{code}`", card.name()),
                    "replace it".into(),
                );
            } else {
                let likeness = rules.copies_by.as_ref().and_then(|field| scalar(card.get(field)?));
                copies.entry(likeness.unwrap_or_else(|| card.id().to_owned())).or_default().push((entry, card));
            }
        }
        for same in copies.values() {
            let ((first, card), (last, _)) = (same[0], same[same.len() - 1]);
            let limit = match legality(card, rules) {
                Legality::Limited(limit) => Some(limit),
                _ => part_of(first, Some(card), rules).and_then(|part| part.max_copies).or(rules.max_copies),
            };
            let count: u64 = same.iter().map(|(entry, _)| u64::from(entry.count)).sum();
            if let Some(limit) = limit.filter(|&limit| count > limit.into()) {
                fail(
                    "too-many-copies",
                    last,
                    format!("{count} copies of `{}`", card.name()),
                    format!("it may have {limit}"),
                );
            }
        }
        deck.check_sizes_with(&cards, rules, faults);
        Resolved::of(&cards, rules)
    }
}

impl DeckList {
    /// The checks that need no cards.
    pub fn check_sizes(&self, rules: &DeckRules, faults: &mut Vec<Fault>) {
        self.check_sizes_with(&[], rules, faults);
    }

    /// `known` is in the order of the entries. Unknown cards count too, so that one slip is one fault.
    fn check_sizes_with(&self, known: &[(&Entry, &Card)], rules: &DeckRules, faults: &mut Vec<Fault>) {
        let mut known = known.iter().peekable();
        let parts: Vec<(&Entry, Option<&DeckPart>)> = (self.entries.iter())
            .map(|entry| {
                (
                    entry,
                    part_of(entry, known.next_if(|(its, _)| std::ptr::eq(*its, entry)).map(|&(_, card)| card), rules),
                )
            })
            .collect();
        let mut check =
            |what: String, counts: &dyn Fn(&Entry, Option<&DeckPart>) -> bool, min: Option<u32>, max: Option<u32>| {
                let size: u64 = parts
                    .iter()
                    .filter(|&&(entry, part)| counts(entry, part))
                    .map(|(entry, _)| u64::from(entry.count))
                    .sum();
                let hint = match (min.map(u64::from), max.map(u64::from)) {
                    (Some(min), _) if size < min => format!("add {}: it needs at least {min}", min - size),
                    (_, Some(max)) if size > max => format!("remove {}: it may have at most {max}", size - max),
                    _ => return,
                };
                let message =
                    format!("the deck `{}` has {size} {what}card{}", self.name, if size == 1 { "" } else { "s" });
                faults.push(Fault::error("deck-size", self.name.span, message).hint(hint));
            };
        let is_counted = |entry: &Entry, part: Option<&DeckPart>| {
            matches!(entry.board, Board::Main | Board::Extra)
                && part.map_or(entry.board == Board::Main, |part| !part.extra)
        };
        check(String::new(), &is_counted, rules.min_cards, rules.max_cards);
        for part in &rules.parts {
            check(
                format!("`{}` ", part.of),
                &|_, its| its.is_some_and(|its| its.of == part.of),
                part.min_cards,
                part.max_cards,
            );
        }
    }
}
