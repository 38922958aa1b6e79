//! Which cards a game needs on paper, and how many of each. They are counted on the table, after the game's own setup.

use super::edition::{Edition, IMAGE_OWNER};
use super::{Selection, Warning};
use crate::display::Looks;
use cardwright_engine::view::scene::Scene;
use cardwright_engine::{DeckChoice, Program, Scalar, Viewer};
use cardwright_format::Fault;
use cardwright_format::definition::Card;
use cardwright_playtest::{Error, Rulebook, Setup, Transcript};
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

const MAX_COPIES: usize = 20_000;
/// A setup is tried with new seeds until this many in a row have needed no further card.
const QUIET_SEEDS: u64 = 8;
/// The same, for a setup that has been seen to choose its cards by chance.
const QUIET_SEEDS_BY_CHANCE: u64 = 100;
const MOST_PARAM_VALUES: usize = 32;

/// Copies by card id.
type Counts = BTreeMap<String, usize>;

#[derive(Serialize)]
pub struct Side {
    pub id: String,
    pub name: String,
    #[serde(skip)]
    pub(super) text: String,
    #[serde(skip)]
    pub(super) is_horizontal: bool,
}

#[derive(Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub front: Side,
    pub copies: usize,
    /// Its second face.
    pub back: Option<Side>,
}

pub struct Inventory {
    /// In the game's order.
    pub cards: Vec<Entry>,
    pub program: Arc<Program>,
    pub language: String,
    pub layout: Value,
    pub faces: Map<String, Value>,
    /// By their addresses in the faces and the layout.
    pub images: BTreeMap<String, String>,
}

impl Inventory {
    pub fn take(game: &Edition<'_>, selection: &Selection, language: &str) -> Result<Self, Error> {
        let rulebook = game.rulebook;
        let program = rulebook.prepare(&Setup { decks: Vec::new(), ..selection.setup.clone() })?;
        let counts = match &selection.setup.decks[..] {
            [] => box_contents(rulebook, selection)?,
            decks => cards_of_decks(&program, decks)?,
        };
        let looks = Looks::new(IMAGE_OWNER, rulebook, &program, language);
        let (layout, faces) = (looks.layout(), looks.faces(counts.keys().map(String::as_str).collect()));
        let side = |id: &str| {
            let face = faces.get(id)?;
            let words = |key: &str| face[key].as_str().unwrap_or_default().to_owned();
            let name = if face["name"] == id { id.replace('_', " ") } else { words("name") };
            Some(Side { id: id.to_owned(), name, text: words("text"), is_horizontal: face["horizontal"] == true })
        };
        let entry = |id: &String| {
            let needed = counts.get(id).filter(|copies| **copies > 0)?;
            let (copies, front) = (selection.copies.map_or(*needed, usize::from), side(id)?);
            Some(Entry { front, copies, back: faces[id]["back"].as_str().and_then(side) })
        };
        let cards: Vec<Entry> = program.symbols[..program.kinds.len()].iter().filter_map(entry).collect();
        let total: usize = cards.iter().map(|card| card.copies).sum();
        if total > MAX_COPIES {
            let message = format!("that makes {total} cards, and at most {MAX_COPIES} are printed at once");
            return Err(Error::call(message, "print one deck at a time, or fewer copies"));
        }
        let wanted: BTreeSet<&str> =
            faces.values().chain([&layout["card_back"]]).filter_map(|look| look["image"].as_str()).collect();
        let images = game.images(|address| wanted.contains(address))?;
        Ok(Self { cards, program, language: language.to_owned(), layout, faces, images })
    }

    /// All that decides how a card is drawn.
    fn appearance(&self, card: &Entry) -> Vec<Value> {
        let side = |side: &Side| {
            let mut face = self.faces[&side.id].clone();
            face["image"] = json!(face["image"].as_str().and_then(|address| self.images.get(address)));
            let legend = |(id, value): (&String, &Value)| {
                let field = &self.layout["fields"][id];
                let symbols = value.as_array().into_iter().flatten().filter_map(Value::as_str);
                let looks = symbols.map(|symbol| field["values"][symbol].as_object().filter(|look| !look.is_empty()));
                (id.clone(), json!([field["name"], field["icon"], looks.collect::<Vec<_>>()]))
            };
            face["legend"] = face["fields"].as_object().into_iter().flatten().map(legend).collect();
            face
        };
        [&card.front].into_iter().chain(&card.back).map(side).collect()
    }

    /// Keeps what someone who has printed the earlier version lacks, and gives the ids of the cards that have gone.
    pub fn keep_changes(&mut self, earlier: &Self) -> Vec<String> {
        let mut printed: BTreeMap<&str, &Entry> = earlier.cards.iter().map(|card| (&*card.front.id, card)).collect();
        for mut card in std::mem::take(&mut self.cards) {
            let same = printed.remove(&*card.front.id).filter(|old| earlier.appearance(old) == self.appearance(&card));
            card.copies = card.copies.saturating_sub(same.map_or(0, |old| old.copies));
            self.cards.extend(Some(card).filter(|card| card.copies > 0));
        }
        printed.into_keys().map(str::to_owned).collect()
    }

    /// What can be told without drawing the cards.
    pub fn warnings(&self) -> Vec<Warning> {
        let sides = self.cards.iter().flat_map(|card| [&card.front].into_iter().chain(&card.back));
        let looks = sides.map(|side| (Some(side.id.clone()), &self.faces[&side.id]));
        let missing = looks.chain([(None, &self.layout["card_back"])]).filter_map(|(card, look)| {
            let address = look["image"].as_str().filter(|address| !self.images.contains_key(*address))?;
            let path = address.splitn(4, '/').last()?;
            Some(Warning { card, message: format!("the picture `{path}` is not in the game's folder") })
        });
        let base = |code: &str| code.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        let known: Vec<&str> =
            self.layout["languages"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let untranslated = known.iter().all(|code| base(code) != base(&self.language)).then(|| {
            let message = format!("no card has text in `{}`; the game has {}", self.language, known.join(", "));
            Warning { card: None, message }
        });
        untranslated.into_iter().chain(missing).collect()
    }
}

fn cards_of_decks(program: &Program, decks: &[DeckChoice]) -> Result<Counts, Error> {
    let mut counts = Counts::new();
    let mut add = |id: &String| *counts.entry(id.clone()).or_default() += 1;
    for deck in decks {
        match deck {
            DeckChoice::Cards(ids) => ids.iter().for_each(&mut add),
            DeckChoice::Named(name) => {
                let unknown = || Error::unknown("deck", name, program.decks.iter().map(|deck| &deck.id));
                let deck = program.decks.iter().find(|deck| deck.id == *name).ok_or_else(unknown)?;
                program.lists[deck.list]
                    .iter()
                    .for_each(|&id| add(&program.symbols[cardwright_engine::value::index(id)]));
            }
        }
    }
    Ok(counts)
}

/// Enough for every setup that the selection leaves open, with the tokens and the cards that are only for building decks.
fn box_contents(rulebook: &Rulebook, selection: &Selection) -> Result<Counts, Error> {
    let (setup, program) = (&selection.setup, rulebook.prepare(&selection.setup)?);
    let mut counts = needed(rulebook, &program)?;
    // A game need not allow every mix of players and params.
    for variant in variants(rulebook, setup, &program) {
        if let Ok(more) = rulebook.prepare(&variant).and_then(|program| needed(rulebook, &program)) {
            cover(&mut counts, more);
        }
    }
    let is_whole_game = setup.settings.players.is_none() && setup.settings.params.is_empty();
    let written: HashMap<&str, &Card> =
        rulebook.definition().content.cards.iter().map(|it| (it.id.as_str(), it)).collect();
    let backs: BTreeSet<usize> = program.kinds.iter().filter_map(|kind| kind.back.map(usize::from)).collect();
    for (number, (kind, id)) in program.kinds.iter().zip(&program.symbols).enumerate() {
        let card = written.get(id.as_str());
        let count = card.and_then(|card| card.count.as_ref()).map(|count| usize::from(count.value));
        // A game may use only a part of a catalog's standard deck.
        let is_designers =
            |card: &&Card| !rulebook.locate(&Fault::error("", card.id.span, "")).file.starts_with("std:");
        let copies = match kind.token {
            _ if backs.contains(&number) => continue,
            true => count.unwrap_or(selection.tokens.into()),
            false if is_whole_game && !counts.contains_key(id) && card.is_some_and(is_designers) => count.unwrap_or(1),
            false => continue,
        };
        cover(&mut counts, Counts::from([(id.clone(), copies)]));
    }
    Ok(counts)
}

/// Each player count, and at the highest each other value of each param that is a choice, but for what has been given.
fn variants(rulebook: &Rulebook, setup: &Setup, program: &Program) -> Vec<Setup> {
    let seated = |players: usize| {
        let mut variant = setup.clone();
        variant.settings.players = Some(players);
        variant
    };
    let counts = setup.settings.players.map_or_else(|| rulebook.player_counts(), |players| vec![players]);
    let fullest = seated(counts.iter().copied().max().unwrap_or(program.players));
    let open = program.params.iter().filter(|_| setup.settings.params.is_empty());
    let choices = open.flat_map(|(name, usual)| {
        let listed = rulebook.definition().params.get(name.as_str()).and_then(|param| param.values.as_ref());
        let mut values: Vec<String> = listed.into_iter().flatten().map(|value| value.value.clone()).collect();
        if let Scalar::Bool(usual) = usual {
            values.push((!usual).to_string());
        }
        values.into_iter().filter(move |value| *value != usual.to_string()).map(move |value| (name.clone(), value))
    });
    let varied = choices.take(MOST_PARAM_VALUES).map(|param| {
        let mut variant = fullest.clone();
        variant.settings.params.push(param);
        variant
    });
    counts.into_iter().filter(|players| *players != program.players).map(seated).chain(varied).collect()
}

/// The table at the first decision, with every card in sight. The seats take the game's decks in turn.
pub(super) fn opening(rulebook: &Rulebook, program: &Arc<Program>, seed: u64) -> Result<Scene, Error> {
    let decks = program.deck_ids().into_iter().cycle().take(program.players).map(|id| DeckChoice::Named(id.into()));
    let started = Transcript::new(Arc::clone(program), decks.collect(), seed).start();
    Ok(started.map_err(|failed| rulebook.diagnose(&failed.failure))?.state().scene(Viewer::Omniscient, "en"))
}

/// Enough for whatever chance does in the setup, and for each deck that can be chosen.
fn needed(rulebook: &Rulebook, program: &Arc<Program>) -> Result<Counts, Error> {
    let (mut most, mut seed, mut last_seed) = (Counts::new(), 0, QUIET_SEEDS);
    while seed <= last_seed {
        let mut counts = Counts::new();
        for piece in opening(rulebook, program, seed)?.zones.into_iter().flat_map(|zone| zone.pieces) {
            *counts.entry(piece.id).or_default() += 1;
        }
        if cover(&mut most, counts) && seed > 0 {
            last_seed = seed + QUIET_SEEDS_BY_CHANCE;
        }
        seed += 1;
    }
    let unseated = program.deck_ids().into_iter().skip(program.players).map(|id| DeckChoice::Named(id.into()));
    for (id, copies) in cards_of_decks(program, &unseated.collect::<Vec<_>>())? {
        *most.entry(id).or_default() += copies;
    }
    Ok(most)
}

/// Raises each count to what is needed, and says whether any was too low.
fn cover(counts: &mut Counts, needed: Counts) -> bool {
    let mut has_grown = false;
    for (id, copies) in needed {
        let count = counts.entry(id).or_default();
        has_grown |= copies > *count;
        *count = copies.max(*count);
    }
    has_grown
}
