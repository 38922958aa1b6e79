//! What is settled when a table is made: its game, its seats and the keys to them.

use crate::App;
use crate::decks::Deck;
use crate::guard::{same_secret, secret};
use crate::history::VERSION;
use crate::refusal::Refusal;
use cardwright_compiler::Settings;
use cardwright_playtest::{Rulebook, Setup};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const LONGEST_NAME: usize = 24;
const ID_DIGITS: usize = 16;
/// The longest pause before a bot's move, in milliseconds.
pub const SLOWEST_PACE: u64 = 5_000;

/// A page's request for a table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    pub game: String,
    #[serde(default)]
    params: IndexMap<String, String>,
    seats: Vec<Seat>,
    #[serde(default)]
    author: bool,
    #[serde(default)]
    pays_by_hand: bool,
    #[serde(default)]
    pace: u64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Seat {
    pub name: String,
    /// The id of a strength, if the CPU sits here.
    pub bot: Option<String>,
    pub deck: Option<Deck>,
    /// Whether the person is yet to choose one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub picks_deck: bool,
}

impl Seat {
    pub fn bring(&mut self, deck: Deck) {
        (self.deck, self.picks_deck) = (Some(deck), false);
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TableSettings {
    /// Of the table's file.
    #[serde(default = "unnumbered")]
    pub version: u64,
    pub game: String,
    /// Those that were chosen. The others have the rules' defaults.
    pub params: IndexMap<String, String>,
    pub seats: Vec<Seat>,
    pub seed: u64,
    pub pace: u64,
    pub keys: Vec<(Role, String)>,
    /// Whether the people are asked which cards pay for mana, even where the game would not ask.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pays_by_hand: bool,
}

fn unnumbered() -> u64 {
    1
}

/// What a link lets its holder be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Player(usize),
    Spectator,
    Author,
}

impl TableSettings {
    pub fn new(proposal: Proposal, app: &App) -> Result<Self, Refusal> {
        let Proposal { game, params, mut seats, author, pays_by_hand, pace } = proposal;
        for seat in &mut seats {
            seat.bot.as_ref().map_or(Ok(()), |strength| app.strengths.check(strength))?;
            seat.name = seat.name.trim().to_owned();
            if seat.name.chars().count() > LONGEST_NAME || cardwright_format::printable(&seat.name) != seat.name {
                let hint = format!("use up to {LONGEST_NAME} characters, on one line");
                return Err(Refusal::bad("a player's name is too long or cannot be shown", hint));
            }
        }
        if seats.iter().any(|seat| seat.picks_deck && (seat.bot.is_some() || seat.deck.is_some())) {
            return Err(Refusal::bad("only a person with no deck can pick one", "give that seat a deck"));
        }
        let has_deck = |seat: &Seat| seat.deck.is_some() || seat.picks_deck;
        if seats.iter().any(has_deck) && !seats.iter().all(has_deck) {
            return Err(Refusal::bad("only some seats have a deck", "give a deck to every seat, or to none"));
        }
        name_the_nameless(&mut seats);
        let people = (0..seats.len()).filter(|&seat| seats[seat].bot.is_none()).map(Role::Player);
        let roles = people.chain([Role::Spectator]).chain(author.then_some(Role::Author));
        let keys = roles.map(|role| (role, secret())).collect();
        Ok(Self { version: VERSION, game, params, seats, seed: 0, pace: pace.min(SLOWEST_PACE), keys, pays_by_hand })
    }

    pub fn setup(&self) -> Setup {
        let settings = Settings { players: Some(self.seats.len()), params: self.params.clone().into_iter().collect() };
        // Until the game begins another seat's deck stands in, and nobody is shown the deal.
        let stand_in = self.seats.iter().find_map(|seat| seat.deck.as_ref());
        let decks = self.seats.iter().filter_map(|seat| seat.deck.as_ref().or(stand_in));
        Setup { settings, decks: decks.map(Deck::choice).collect() }
    }

    /// Those of the next game. Whoever has a sideboard may change their deck for it.
    pub fn for_rematch(&self) -> Self {
        let mut next = Self { version: VERSION, ..self.clone() };
        for seat in &mut next.seats {
            seat.picks_deck = seat.deck.take_if(|deck| seat.bot.is_none() && deck.has_sideboard()).is_some();
        }
        next
    }

    /// The lobby sends every param. One that was left at its default is to follow an edit of that.
    pub fn forget_defaults(&mut self, rulebook: &Rulebook) {
        let is_default = |name: &str, value: &str| {
            rulebook.definition().params.get(name).is_some_and(|param| match param.default.to_json() {
                Value::String(symbol) => symbol == value,
                other => value.parse().is_ok_and(|value: Value| value == other),
            })
        };
        self.params.retain(|name, value| !is_default(name, value));
    }

    pub fn role(&self, key: &str) -> Result<Role, Refusal> {
        let found = self.keys.iter().find(|(_, real)| same_secret(key, real));
        found.map(|(role, _)| *role).ok_or_else(Refusal::no_table)
    }

    pub fn has_author(&self) -> bool {
        self.keys.iter().any(|(role, _)| *role == Role::Author)
    }

    pub fn has_people(&self) -> bool {
        self.seats.iter().any(|seat| seat.bot.is_none())
    }

    /// At a table of bots, the spectators are all there is.
    pub fn has_a_say(&self, role: Role) -> bool {
        role != Role::Spectator || !self.has_people()
    }

    pub fn is_person(&self, seat: usize) -> bool {
        self.seats.get(seat).is_some_and(|seat| seat.bot.is_none())
    }

    /// Every link to the table, for whoever made it.
    pub fn links(&self, table: &str) -> Value {
        let link = |(role, key): &(Role, String)| {
            let name = if let Role::Player(seat) = role { Some(&self.seats[*seat].name) } else { None };
            json!({ "role": role, "name": name, "token": format!("{table}-{key}") })
        };
        self.keys.iter().map(link).collect()
    }
}

/// Letters, as numbers would be taken for those of the seats, which count from 0.
fn name_the_nameless(seats: &mut [Seat]) {
    for (is_bot, word) in [(false, "Player"), (true, "CPU")] {
        let alike: Vec<&mut Seat> = seats.iter_mut().filter(|seat| seat.bot.is_some() == is_bot).collect();
        let is_alone = alike.len() == 1;
        for (seat, letter) in alike.into_iter().zip('A'..='Z').filter(|(seat, _)| seat.name.is_empty()) {
            seat.name = if is_alone { word.to_owned() } else { format!("{word} {letter}") };
        }
    }
}

pub fn new_table_id() -> String {
    secret()[..ID_DIGITS].to_owned()
}

/// A token's table and key. The id names a file, so nothing but an id gets through.
pub fn split_token(token: &str) -> Result<(&str, &str), Refusal> {
    let is_id = |id: &str| id.len() == ID_DIGITS && id.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    token.split_once('-').filter(|(id, _)| is_id(id)).ok_or_else(Refusal::no_table)
}
