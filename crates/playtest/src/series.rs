//! Playing the games of a series.

use crate::session::refusal;
use crate::{Batch, Bot, Error, Lineup, Progress, Rulebook, Seeds, Sharing};
use cardwright_engine::{Chance, DeckChoice, Failure, Move, Program, Rng, State, World, foresee_games};
use cardwright_format::Diagnostic;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A game, and who plays it with what.
#[derive(Clone)]
pub struct Series<'a> {
    pub rulebook: &'a Rulebook,
    pub program: Arc<Program>,
    pub decks: Decks,
    pub lineup: Lineup,
}

/// None, one for all seats, or one for each.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Decks {
    pub choices: Vec<DeckChoice>,
    /// What to call each.
    pub names: Vec<String>,
    pub rotates: bool,
}

impl Decks {
    pub fn fixed(choices: &[DeckChoice]) -> Self {
        let name = |(position, choice): (usize, &DeckChoice)| match choice {
            DeckChoice::Named(name) => name.clone(),
            DeckChoice::Cards(_) => format!("deck {position}"),
        };
        Self { choices: choices.to_vec(), names: choices.iter().enumerate().map(name).collect(), rotates: false }
    }

    /// The decks move on a seat once the bots have been all the way round, so that each bot meets each deck.
    fn shift(&self, lineup: &Lineup, game: u64) -> usize {
        if self.rotates { (game / lineup.period() % self.choices.len().max(1) as u64) as usize } else { 0 }
    }

    /// The position in `choices` of the deck in this seat in this game.
    pub(crate) fn index(&self, lineup: &Lineup, seat: usize, game: u64) -> usize {
        let count = self.choices.len().max(1);
        (seat + count - self.shift(lineup, game)) % count
    }

    pub fn of_game(&self, lineup: &Lineup, game: u64) -> Cow<'_, [DeckChoice]> {
        let (mut choices, shift) = (Cow::from(&self.choices), self.shift(lineup, game));
        if shift > 0 {
            choices.to_mut().rotate_right(shift);
        }
        choices
    }
}

/// How the caller follows a series, ends it early, and has others play it.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    /// Told what is counted from now on, such as "games", and how many there will be.
    pub begin: &'a (dyn Fn(&str, u64) + Sync),
    pub progress: Progress<'a>,
    /// Once this is set, games in progress are dropped and no more begin.
    pub stop: &'a AtomicBool,
    pub sharing: Option<&'a Sharing>,
}

static NEVER: AtomicBool = AtomicBool::new(false);

impl Control<'_> {
    /// What `begin` is told when bots train. That is counted in hundredths of the whole.
    pub const TRAINING: &'static str = "training the bots";

    /// Tells nobody, and never stops.
    pub const NONE: Control<'static> = Control { begin: &|_, _| {}, progress: &|_| {}, stop: &NEVER, sharing: None };

    /// For work that the caller counts in its own way, or not at all.
    pub(crate) fn quiet(self) -> Self {
        Self { stop: self.stop, sharing: self.sharing, ..Control::NONE }
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// Follows games as they are played.
pub(crate) trait Watcher {
    fn begin(&mut self, number: u64, seed: u64);

    /// Where all play at random, it may make their moves itself, if that is quicker than being called for each.
    fn play_out(
        &mut self,
        _: &mut State,
        _: &mut Rng,
        _: &mut World,
        _: &Batch,
        _: Control<'_>,
    ) -> Result<(), Failure> {
        Ok(())
    }

    /// A seat is about to be asked.
    fn before(&mut self, _state: &mut State) -> Result<(), Failure> {
        Ok(())
    }

    /// A move is about to be made.
    fn see(&mut self, state: &mut State, seat: usize, chosen: &Move) -> Result<(), Failure>;

    fn end(&mut self, _state: &State) {}
}

/// The error for a series that was stopped too soon to say anything.
pub(crate) fn nothing_played() -> Error {
    Error::call("stopped before any game had ended", "let it run for longer, or use quicker bots")
}

impl Series<'_> {
    /// A number that seats share if they have the same bot and the same deck.
    pub(crate) fn class(&self, seat: usize, game: u64) -> usize {
        let (bots, decks) = (self.lineup.bots(), &self.decks.names);
        let bot = bots.iter().position(|bot| bot == self.lineup.bot(seat, game));
        let deck = decks.iter().position(|name| *name == decks[self.decks.index(&self.lineup, seat, game)]);
        bot.unwrap_or(0) + bots.len() * deck.unwrap_or(0)
    }

    /// The games of an experiment, given those that the user asks for. With 1,000 of those, learned bots get this share of the
    /// time that their training took. It is never fewer than are asked for, nor more than `most` times as many.
    pub(crate) fn games_for(&self, games: u64, share: f64, most: u64) -> u64 {
        let cost = self.lineup.bots().iter().map(Bot::cost).max().unwrap_or(1);
        let most = games.saturating_mul((most / cost.min(8)).max(1));
        let pace = self.lineup.learner().pace().filter(|_| cost == 1);
        pace.map_or(most, |pace| (pace as f64 * share * games as f64 / 1000.0) as u64).clamp(games, most)
    }

    /// Plays to the end, or to the limit on decisions. None if it was stopped first.
    pub(crate) fn play(
        &self,
        batch: &Batch,
        number: u64,
        control: Control<'_>,
        watcher: Option<&mut dyn Watcher>,
    ) -> Result<Option<State>, Box<Diagnostic>> {
        self.play_or_fail(batch, number, control, watcher).map_err(|mut failure| {
            failure.message = format!("{} (in game number {number})", failure.message);
            Box::new(self.lineup.diagnose(self.rulebook, &failure))
        })
    }

    fn play_or_fail(
        &self,
        batch: &Batch,
        number: u64,
        control: Control<'_>,
        mut watcher: Option<&mut dyn Watcher>,
    ) -> Result<Option<State>, Failure> {
        foresee_games(&self.program, number, batch.games);
        let Seeds { chance, choices: mut rng } = Seeds::of_game(batch.seed, number);
        let (mut world, is_random) = (World::checking_texts(Chance::seeded(chance)), self.lineup.is_all_random());
        let decks = self.decks.of_game(&self.lineup, number);
        let mut state = match is_random || self.lineup.looks_ahead() {
            true => State::start(&self.program, &decks, !is_random, &mut world)?,
            false => State::start_for_sight(&self.program, &decks, &mut world)?,
        };
        watcher.iter_mut().for_each(|watcher| watcher.begin(number, batch.seed));
        match &mut watcher {
            _ if !is_random => {}
            None => state.play_out(&mut rng, &mut world, batch.max_decisions)?,
            Some(watcher) => watcher.play_out(&mut state, &mut rng, &mut world, batch, control)?,
        }
        while let Some(seat) = state.deciders().next().filter(|_| state.decisions() < batch.max_decisions) {
            if control.is_stopped() {
                return Ok(None);
            }
            watcher.iter_mut().try_for_each(|watcher| watcher.before(&mut state))?;
            let chosen = self.lineup.bot(seat, number).choose(self.lineup.learner(), &mut state, seat, &mut rng)?;
            if let Some(watcher) = &mut watcher {
                watcher.see(&mut state, seat, &chosen)?;
            }
            state.apply(seat, &chosen, &mut world).map_err(|error| refusal(seat, error))?;
        }
        watcher.into_iter().for_each(|watcher| watcher.end(&state));
        Ok(Some(state))
    }
}

/// How a game came out.
pub(crate) struct Outcome {
    /// The seats that won while some other side did not; with only one side, those that won. As bits.
    pub winners: u32,
    pub is_capped: bool,
    pub is_draw: bool,
}

impl Outcome {
    pub fn of(state: &State) -> Self {
        let Some(ending) = state.ending() else { return Self { winners: 0, is_capped: true, is_draw: false } };
        let has_rivals = state.program().sides > 1;
        let everyone_tied = has_rivals && ending.winners.len() == state.program().players;
        let winners = if everyone_tied { 0 } else { ending.winners.iter().fold(0, |all, seat| all | 1 << seat) };
        Self { winners, is_capped: ending.capped, is_draw: has_rivals && !ending.capped && winners == 0 }
    }

    pub fn has_won(&self, seat: usize) -> bool {
        self.winners >> seat & 1 != 0
    }

    pub fn is_decided(&self) -> bool {
        !self.is_capped && !self.is_draw
    }

    /// A game stopped by the limit on decisions pays 0.
    pub fn payoff(state: &State, seat: usize) -> i64 {
        state.ending().map_or(0, |ending| ending.payoffs[seat])
    }

    pub fn reason(state: &State) -> &str {
        state.ending().map_or("max_decisions", |ending| &ending.reason)
    }
}
