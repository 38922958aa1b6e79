//! Chance, which stays outside the state so that a record can supply it and no view can leak it.

use crate::failure::{Fallible, failure};
use cardwright_codegen::state::{RANDOM_WORDS, Scratch};
use cardwright_ir::Scalar;
use rand_chacha::ChaCha8Core;
use rand_chacha::rand_core::SeedableRng;
use rand_chacha::rand_core::block::Generator;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// How many cards and values may be recorded for one game. A record with many more could not be read again.
const MAX_RECORDED: usize = 1_500_000;

/// ChaCha8 with our own seeding, bounded draw and shuffle, so that no library release changes a seeded game.
#[derive(Debug, Clone)]
pub struct Rng {
    source: ChaCha8Core,
    words: [u32; RANDOM_WORDS],
    used: usize,
}

impl Rng {
    pub fn new(seed: u64, stream: u64) -> Rng {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&stream.to_le_bytes());
        Rng { source: ChaCha8Core::from_seed(key), words: [0; RANDOM_WORDS], used: RANDOM_WORDS }
    }

    pub fn next_word(&mut self) -> u64 {
        u64::from(self.next_half()) | u64::from(self.next_half()) << 32
    }

    #[inline]
    fn next_half(&mut self) -> u32 {
        if self.used >= RANDOM_WORDS {
            self.source.generate(&mut self.words);
            self.used = 0;
        }
        self.used += 1;
        self.words[(self.used - 1) % RANDOM_WORDS]
    }

    /// The generated code draws from a copy of the words, and `kept` makes more for it.
    #[inline]
    pub(crate) fn lend(&self, scratch: &mut Scratch, kept: &mut Option<ChaCha8Core>) {
        (scratch.random_words, scratch.random_words_used, *kept) = (self.words, self.used, Some(self.source.clone()));
    }

    #[inline]
    pub(crate) fn take_back(&mut self, scratch: &Scratch, kept: &mut Option<ChaCha8Core>) {
        (self.words, self.used) = (scratch.random_words, scratch.random_words_used);
        kept.take().into_iter().for_each(|source| self.source = source);
    }

    /// A uniform number below `bound`, by Lemire's multiply and reject. A bound of 0 or 1 draws nothing.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = u32::try_from(bound).unwrap_or(u32::MAX);
        if bound <= 1 {
            return 0;
        }
        loop {
            let product = u64::from(self.next_half()) * u64::from(bound);
            if product as u32 >= bound || product as u32 >= bound.wrapping_neg() % bound {
                return (product >> 32) as usize;
            }
        }
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// What chance decided once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Outcome {
    /// The zone's card ids, top first. Copies that differ are numbered, as in `wall#2`.
    Shuffle(Vec<String>),
    Value(Scalar),
}

/// The source of a game's outcomes: those of a record while they last, then a seeded generator.
#[derive(Debug, Clone)]
pub struct Chance {
    /// Boxed, since a world is moved whenever a move is made.
    rng: Box<Rng>,
    script: VecDeque<Outcome>,
    recorded: Option<Vec<Outcome>>,
    values_recorded: usize,
}

/// A point that chance can go back to. Unlike a clone, it does not grow with the game.
#[derive(Debug, Clone)]
pub struct ChanceMark {
    /// With nothing recorded.
    chance: Chance,
    outcomes: usize,
}

impl Chance {
    pub fn mark(&self) -> ChanceMark {
        let chance = Chance { rng: self.rng.clone(), script: self.script.clone(), recorded: None, ..*self };
        ChanceMark { chance, outcomes: self.recorded().len() }
    }

    pub fn go_back(&mut self, mark: ChanceMark) {
        *self = Chance { recorded: self.recorded.take(), ..mark.chance };
        self.recorded.iter_mut().for_each(|recorded| recorded.truncate(mark.outcomes));
    }

    pub fn seeded(seed: u64) -> Chance {
        // The last stream, so that bots seeded with the same number do not echo the shuffle.
        Chance { rng: Box::new(Rng::new(seed, u64::MAX)), script: VecDeque::new(), recorded: None, values_recorded: 0 }
    }

    pub fn scripted(mut self, outcomes: Vec<Outcome>) -> Chance {
        self.script = outcomes.into();
        self
    }

    pub fn recording(mut self) -> Chance {
        self.recorded = Some(Vec::new());
        self
    }

    pub fn recorded(&self) -> &[Outcome] {
        self.recorded.as_deref().unwrap_or_default()
    }

    pub fn unused(&self) -> usize {
        self.script.len()
    }

    /// Makes this give the outcomes that another is about to.
    pub(crate) fn follow(&mut self, other: &Chance) {
        self.rng.clone_from(&other.rng);
        if !(self.script.is_empty() && other.script.is_empty()) {
            self.script.clone_from(&other.script);
        }
    }

    /// Shuffles the cards, unless a record gives their order: then it gives the record's names.
    pub(crate) fn shuffle(&mut self, cards: &mut [u16]) -> Fallible<Option<Vec<String>>> {
        match self.script.pop_front() {
            None => self.rng.shuffle(cards),
            Some(Outcome::Shuffle(names)) if names.len() == cards.len() => return Ok(Some(names)),
            Some(Outcome::Shuffle(names)) => {
                return Err(mismatch(format!("lists {} cards, but {} are shuffled", names.len(), cards.len())));
            }
            Some(Outcome::Value(value)) => return Err(mismatch(format!("is `{value}`, but a shuffle comes next"))),
        }
        Ok(None)
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.recorded.is_some()
    }

    pub(crate) fn record_shuffle(&mut self, names: Vec<String>) -> Fallible<()> {
        make_room(&mut self.values_recorded, names.len() + 1)?;
        self.recorded.get_or_insert_default().push(Outcome::Shuffle(names));
        Ok(())
    }

    /// Draws one of `count` candidates.
    pub(crate) fn draw(&mut self, count: usize, name: impl Fn(usize) -> Scalar) -> Fallible<usize> {
        let drawn = match self.script.pop_front() {
            None => self.rng.below(count),
            Some(Outcome::Value(value)) => {
                let (value, find) =
                    (value.to_string(), |wanted: &str| (0..count).find(|&n| name(n).to_string() == wanted));
                // The first copy of a card needs no number.
                let found = find(&value).or_else(|| find(value.strip_suffix("#1")?));
                found.ok_or_else(|| mismatch(format!("is `{value}`, which cannot be drawn here")))?
            }
            Some(Outcome::Shuffle(_)) => return Err(mismatch("is a shuffle, but one value is drawn next".into())),
        };
        if let Some(recorded) = &mut self.recorded {
            make_room(&mut self.values_recorded, 1)?;
            recorded.push(Outcome::Value(name(drawn)));
        }
        Ok(drawn)
    }
}

fn make_room(recorded: &mut usize, values: usize) -> Fallible<()> {
    *recorded += values;
    if *recorded <= MAX_RECORDED {
        return Ok(());
    }
    let message = format!("the outcomes of chance come to more than {MAX_RECORDED} cards and values");
    Err(failure("too-long", message, "look for a loop that shuffles, or for a game that never ends"))
}

pub(crate) fn mismatch(fault: String) -> Box<crate::Failure> {
    failure(
        "bad-chance",
        format!("the record's next chance outcome {fault}"),
        "list the outcomes in the order in which the game needs them, a shuffle as all its card ids, top first",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Changing any of these changes every seeded game.
    #[test]
    fn the_generator_is_pinned() {
        // The first block of ChaCha8 under a zero key begins 3e 00 ef 2f 89 5f 40 d6.
        assert_eq!(Rng::new(0, 0).next_word(), 0xd640_5f89_2fef_003e);
        let mut rng = Rng::new(7, 3);
        let mut cards: Vec<usize> = (0..10).collect();
        rng.shuffle(&mut cards);
        assert_eq!((cards, rng.below(1000), rng.below(1)), (vec![5, 8, 7, 3, 0, 9, 1, 6, 2, 4], 85, 0));
    }

    #[test]
    fn every_order_is_as_likely() {
        let (mut rng, mut counts) = (Rng::new(1, 0), std::collections::BTreeMap::new());
        for _ in 0..24_000 {
            let mut cards = [0, 1, 2, 3];
            rng.shuffle(&mut cards);
            *counts.entry(cards).or_insert(0) += 1;
        }
        // Four standard deviations either side of 1,000.
        assert!(counts.len() == 24 && counts.values().all(|count| (876..=1124).contains(count)), "{counts:?}");
    }
}
