//! The dataclasses of `cardwright.options`, as the library's builders.

use crate::bots::bot;
use crate::cluster::PythonCluster;
use crate::interrupt::Interrupt;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(FromPyObject)]
pub struct Setup {
    players: Option<usize>,
    params: Vec<(String, String)>,
    decks: Vec<Deck>,
    seed: u64,
}

#[derive(FromPyObject)]
enum Deck {
    Named(String),
    Cards(Vec<String>),
}

#[derive(FromPyObject)]
pub struct Simulation {
    games: u64,
    bots: Vec<String>,
    functions: Vec<(String, Py<PyAny>)>,
    rotate: bool,
    rotate_decks: bool,
    effort: f64,
    training_seed: u64,
    threads: usize,
    max_decisions: Option<u64>,
    rows: bool,
    brief: bool,
    effect_games: Option<u64>,
    skill_games: u64,
    dispatcher: Option<Py<PyAny>>,
    checkpoint: Option<PathBuf>,
}

/// Calls a builder's method for each of some values.
fn with<B, T>(builder: B, values: impl IntoIterator<Item = T>, set: impl FnMut(B, T) -> B) -> B {
    values.into_iter().fold(builder, set)
}

impl Setup {
    pub fn build(self) -> cardwright::Setup {
        let setup = with(cardwright::Setup::new().seed(self.seed), self.players, cardwright::Setup::players);
        let setup = with(setup, self.params, |setup, (name, value)| setup.param(&name, value));
        with(setup, self.decks, |setup, deck| match deck {
            Deck::Named(id) => setup.deck(&id),
            Deck::Cards(cards) => setup.deck_of_cards(cards),
        })
    }
}

impl Simulation {
    pub fn build(self, py: Python<'_>, interrupt: &Interrupt) -> PyResult<cardwright::Simulation> {
        use cardwright::Simulation as Built;
        let built = (Built::new(self.games).bots(self.bots).rotate(self.rotate).rotate_decks(self.rotate_decks))
            .effort(self.effort)
            .training_seed(self.training_seed)
            .threads(self.threads)
            .rows(self.rows)
            .brief(self.brief)
            .skill_games(self.skill_games)
            .stop_on(Arc::clone(&interrupt.stop));
        let cluster = self.dispatcher.map(|dispatcher| PythonCluster::shared(dispatcher.into_bound(py))).transpose()?;
        let bots = self.functions.into_iter().map(|(name, function)| bot(&name, function, interrupt.clone()));
        let built = with(with(built, bots, Built::own_bot), self.max_decisions, Built::max_decisions);
        let built = with(with(built, self.effect_games, Built::effect_games), cluster, Built::cluster);
        Ok(with(built, self.checkpoint, Built::checkpoint))
    }
}

pub fn goals(vary: Vec<String>, length: Option<f64>, win_rate: Option<f64>) -> cardwright::Goals {
    let goals = with(cardwright::Goals::new(), vary, |goals, axis| goals.vary(&axis));
    with(with(goals, length, cardwright::Goals::length), win_rate, cardwright::Goals::win_rate)
}
