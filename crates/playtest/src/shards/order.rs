//! A job as bytes, with its games and its bots.

use super::Job;
use crate::learn::Recipe;
use crate::{Batch, Bot, Decks, Series};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::fmt;
use std::sync::Arc;

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Some bytes of a shard, named by their hash so that they need be sent only once.
#[derive(Clone)]
pub struct Part {
    /// The hash, in hexadecimal.
    pub id: String,
    /// What a worker must be given.
    pub bytes: Arc<[u8]>,
}

impl Part {
    pub(crate) fn of(value: &impl Serialize) -> Self {
        let bytes = encode(value);
        Self {
            id: Sha256::digest(&bytes)[..16].iter().map(|byte| format!("{byte:02x}")).collect(),
            bytes: bytes.into(),
        }
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({} bytes)", self.id, self.bytes.len())
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every list knows its length, and goes to memory")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

/// A shard's first part. It names the others, so its id changes with all that can change a tally.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    /// First, so that any version can read it.
    pub version: String,
    pub name: String,
    pub job: Vec<u8>,
    pub batch: Batch,
    pub tables: Vec<Table>,
}

/// A series.
#[derive(Serialize, Deserialize)]
pub(super) struct Table {
    pub game: Version,
    pub decks: Decks,
    pub bots: Vec<Seated>,
    pub rotates: bool,
}

/// A program, and what its bots know of it.
#[derive(Serialize, Deserialize)]
pub(super) struct Version {
    /// The id of its files' part.
    pub files: String,
    pub players: usize,
    pub params: Vec<(String, String)>,
    pub recipe: Option<Recipe>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Seated {
    /// As JSON, the way that a saved game has it.
    Saved(String),
    Halfway,
    Guest(String),
}

pub(super) fn write<J: Job>(job: &J, series: &[&Series<'_>], batch: &Batch) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    let table = |&Series { rulebook, program, decks, lineup }: &&Series<'_>| {
        let (recipe, weights) = lineup.learner().recipe().unzip();
        for part in [rulebook.files()].into_iter().chain(weights) {
            if parts.iter().all(|known| known.id != part.id) {
                parts.push(part.clone());
            }
        }
        let bots = lineup.bots().iter().zip(lineup.to_saved()).map(|(bot, saved)| match bot {
            Bot::Earlier(_) => Seated::Halfway,
            Bot::Guest(guest) => Seated::Guest(guest.name.clone()),
            _ => Seated::Saved(saved.to_string()),
        });
        let params = program.params.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        let game = Version { files: rulebook.files().id.clone(), players: program.players, params, recipe };
        Table { game, decks: decks.clone(), bots: bots.collect(), rotates: lineup.period() > 1 }
    };
    let tables = series.iter().map(table).collect();
    let order =
        Order { version: VERSION.to_owned(), name: J::NAME.to_owned(), job: encode(job), batch: *batch, tables };
    parts.insert(0, Part::of(&order));
    parts
}
