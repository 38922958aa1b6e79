//! A game's symbols, cards, decks and tables.

use crate::ids::PropertyId;
use crate::value::{Tag, Value, index};

/// An ordered list of symbols.
#[derive(Debug, Clone, Default)]
pub struct Domain {
    pub name: String,
    pub values: Vec<usize>,
    positions: Vec<Option<u32>>,
}

impl Domain {
    pub fn named(name: &str) -> Domain {
        Domain { name: name.to_owned(), ..Domain::default() }
    }

    pub fn add(&mut self, symbol: usize) {
        if self.positions.len() <= symbol {
            self.positions.resize(symbol + 1, None);
        }
        if self.positions[symbol].is_none() {
            self.positions[symbol] = Some(self.values.len() as u32);
            self.values.push(symbol);
        }
    }

    #[inline]
    pub fn position(&self, value: Value) -> Option<usize> {
        let position = self.positions.get(index(value)).filter(|_| Tag::Symbol.is(value))?;
        position.map(|position| position as usize)
    }
}

/// Text by language code.
#[derive(Debug, Clone, Default)]
pub struct Localised(pub Vec<(String, String)>);

impl Localised {
    /// "pt-BR" falls back to "pt", and then to English.
    pub fn get(&self, language: &str) -> Option<&str> {
        let exact = |code: &str| self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(code));
        let found = exact(language).or_else(|| exact(language.split(['-', '_']).next()?)).or_else(|| exact("en"));
        found.map(|(_, text)| text.as_str())
    }
}

/// One entry of `content.cards`, of which a game may hold several copies.
#[derive(Debug, Clone, Default)]
pub struct Kind {
    pub name: Localised,
    pub text: Localised,
    /// Its text as it is written, if that has `{field}`s in it. In `text` they are filled in as printed.
    pub live_text: Option<Localised>,
    pub token: bool,
    /// Whether it is among some card's `tokens`, so that a copy which is created in play is a token.
    pub is_listed_token: bool,
    /// The kind that is its other face.
    pub back: Option<u16>,
    pub shown_fields: Vec<PropertyId>,
}

#[derive(Debug, Clone)]
pub struct Deck {
    pub id: String,
    pub list: usize,
    /// The lists of the cards that are kept apart, by the part's name.
    pub parts: Vec<(String, usize)>,
    pub selectable: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Table {
    pub name: String,
    /// Sorted by key.
    pub entries: Vec<(Value, Value)>,
    pub otherwise: Option<Value>,
}
