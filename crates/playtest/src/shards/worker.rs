//! Playing a shard in another process.

use super::order::{Order, Seated, Table, VERSION, Version};
use super::{Games, Job, Part, Shard, decode, encode};
use crate::{Bot, Control, Error, Guest, Learner, Lineup, Rulebook, Series, balance};
use cardwright_compiler::Settings;
use indexmap::IndexMap;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

/// The games, and the bots, that were used longest ago make way after this many.
const MOST_KEPT: usize = 8;

/// It keeps games and bots from one shard to the next.
#[derive(Default)]
pub struct Worker {
    rulebooks: Recent<Rulebook>,
    learners: Recent<Learner>,
}

struct Recent<T>(Mutex<IndexMap<String, Arc<T>>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Recent<T> {
    fn get(&self, id: &str, make: impl FnOnce() -> Result<Arc<T>, Error>) -> Result<Arc<T>, Error> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = kept.shift_remove(id).map_or_else(make, Ok)?;
        if kept.len() >= MOST_KEPT {
            kept.shift_remove_index(0);
        }
        kept.insert(id.to_owned(), Arc::clone(&found));
        Ok(found)
    }
}

/// A shard that is ready to play, but for the type of its job.
pub(crate) struct Task<'a> {
    order: &'a Order,
    series: &'a [&'a Series<'a>],
    games: Range<u64>,
    control: Control<'a>,
}

impl Task<'_> {
    /// None if the job is of another type.
    pub fn play_as<J: Job>(&self) -> Option<Vec<u8>> {
        let Self { order, series, control, .. } = *self;
        let job: J = (order.name == J::NAME).then(|| decode(&order.job))??;
        let numbers = &mut self.games.clone().take_while(|_| !control.is_stopped());
        let tally = job.play(&mut Games { series, batch: &order.batch, control, numbers });
        // A strategy may turn out to need trained bots, and was sent none.
        let has_guessed = (series.iter().zip(&order.tables))
            .any(|(series, table)| table.game.recipe.is_none() && series.lineup.learner().is_trained());
        // With no tally the sender plays the shard itself, and so finds any fault just as it would alone.
        Some(encode(&tally.ok().filter(|_| !has_guessed && !control.is_stopped())))
    }
}

fn unreadable() -> Error {
    Error::call("the shard cannot be read", "give the worker all its parts as they were, and the same bots")
}

fn part<'a>(shard: &'a Shard, id: &str) -> Result<&'a [u8], Error> {
    shard.parts.iter().find(|part| part.id == id).map(|part| &*part.bytes).ok_or_else(unreadable)
}

impl Worker {
    /// Plays on this thread, and gives the answer for `Cluster::play`.
    pub fn play(&self, shard: &Shard, guests: &[Guest], stop: &AtomicBool) -> Result<Vec<u8>, Error> {
        let first = &shard.parts.first().ok_or_else(unreadable)?.bytes;
        if let Some(version) = decode::<String>(first).filter(|version| version != VERSION) {
            let message = format!("the study is of Cardwright {version}, and this worker has {VERSION}");
            return Err(Error::call(message, "install the same version everywhere"));
        }
        let order: Order = decode(first).ok_or_else(unreadable)?;
        let rulebook = |Table { game: Version { files, .. }, .. }: &Table| {
            self.rulebooks.get(files, || Rulebook::from_bytes(part(shard, files)?).map(Arc::new))
        };
        let rulebooks: Vec<_> = order.tables.iter().map(rulebook).collect::<Result<_, _>>()?;
        let series = order.tables.iter().zip(&rulebooks).map(|(table, rules)| self.seat(shard, table, rules, guests));
        let series: Vec<_> = series.collect::<Result<_, _>>()?;
        let control = Control { stop, ..Control::NONE };
        series.iter().try_for_each(|series| series.lineup.prepare(control))?;
        let task = Task { order: &order, series: &Vec::from_iter(&series), games: shard.games.clone(), control };
        balance::play_task(&task).ok_or_else(unreadable)
    }

    fn seat<'a>(
        &self,
        shard: &Shard,
        Table { game, decks, bots, rotates }: &Table,
        rulebook: &'a Rulebook,
        guests: &[Guest],
    ) -> Result<Series<'a>, Error> {
        let program = rulebook.program(&Settings { players: Some(game.players), params: game.params.clone() })?;
        let learner = match &game.recipe {
            None => Learner::stand_in(&program),
            Some(recipe) => self.learners.get(&Part::of(game).id, || {
                recipe.follow(&program, part(shard, &recipe.weights)?).ok_or_else(unreadable)
            })?,
        };
        let bot = |bot: &Seated| match bot {
            Seated::Halfway => learner.halfway().map(Bot::of_model).ok_or_else(unreadable),
            Seated::Guest(name) => Guest::seat(guests, name, rulebook).ok_or_else(unreadable)?,
            Seated::Saved(json) => {
                let saved = serde_json::from_str(json).map_err(|_| unreadable())?;
                Ok(Lineup::saved_bots(&[saved], rulebook, &program)?.remove(0))
            }
        };
        let bots = bots.iter().map(bot).collect::<Result<_, _>>()?;
        let lineup = Lineup::seat(Vec::new(), game.players, learner)?.with_bots(bots).rotating(*rotates);
        Ok(Series { rulebook, program, decks: decks.clone(), lineup })
    }
}
