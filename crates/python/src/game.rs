//! Games, their states and their studies.

use crate::errors::{OrRaise, to_json};
use crate::interrupt::Interrupt;
use crate::settings::{Setup, Simulation, goals};
use cardwright::{Error, Viewer};
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, module = "cardwright._native")]
pub struct Game(pub cardwright::Game);

#[pyclass(module = "cardwright._native")]
pub struct State(pub cardwright::State);

/// One way to go on with a move.
#[pyclass(frozen, module = "cardwright._native")]
pub struct Choice(pub cardwright::Choice);

/// Its JSON, its page, its rows, the games that were resumed, and the tuned game.
type Study = (String, String, Vec<u8>, u64, Option<Game>);

fn load(py: Python<'_>, load: impl FnOnce() -> Result<cardwright::Game, Error> + Send) -> PyResult<Game> {
    py.detach(load).or_raise().map(Game)
}

fn study(
    py: Python<'_>,
    setup: Setup,
    simulation: Simulation,
    run: impl FnOnce(&cardwright::Setup, &cardwright::Simulation) -> Result<cardwright::Study, Error> + Send,
) -> PyResult<Study> {
    let interrupt = Interrupt::default();
    let (setup, simulation) = (setup.build(), simulation.build(py, &interrupt)?);
    let study = interrupt.run(py, || run(&setup, &simulation))?;
    Ok((study.json, study.html, study.rows, study.resumed_games, study.tuned.map(Game)))
}

/// With no seat it is a spectator, or if `sees_all`, one from whom nothing is hidden.
pub fn viewer(seat: Option<usize>, sees_all: bool) -> Viewer {
    seat.map_or(if sees_all { Viewer::Omniscient } else { Viewer::Spectator }, Viewer::Seat)
}

#[pymethods]
impl Game {
    #[staticmethod]
    fn find(py: Python<'_>, game: PathBuf) -> PyResult<Self> {
        load(py, || cardwright::Game::find(game))
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, text: &str) -> PyResult<Self> {
        load(py, || cardwright::Game::from_json(text))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
        load(py, || cardwright::Game::from_bytes(data))
    }

    #[staticmethod]
    fn builtin_names() -> Vec<&'static str> {
        cardwright::Game::builtin_names().collect()
    }

    #[staticmethod]
    fn allow_read(folder: PathBuf) -> PyResult<()> {
        cardwright::Game::allow_read(folder).or_raise()
    }

    fn to_bytes(&self) -> &[u8] {
        self.0.to_bytes()
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn player_counts(&self) -> Vec<usize> {
        self.0.player_counts()
    }

    fn warnings(&self, py: Python<'_>) -> String {
        py.detach(|| to_json(&self.0.warnings()))
    }

    fn start(&self, py: Python<'_>, setup: Setup) -> PyResult<State> {
        py.detach(|| self.0.start(&setup.build())).or_raise().map(State)
    }

    fn report(&self, py: Python<'_>, setup: Setup, simulation: Simulation) -> PyResult<Study> {
        study(py, setup, simulation, |setup, simulation| self.0.report(setup, simulation))
    }

    fn compare(&self, py: Python<'_>, other: &Self, setup: Setup, simulation: Simulation) -> PyResult<Study> {
        study(py, setup, simulation, |setup, simulation| self.0.compare(&other.0, setup, simulation))
    }

    fn sweep(&self, py: Python<'_>, vary: Vec<String>, setup: Setup, simulation: Simulation) -> PyResult<Study> {
        study(py, setup, simulation, |setup, simulation| self.0.sweep(vary, setup, simulation))
    }

    fn tune(
        &self,
        py: Python<'_>,
        vary: Vec<String>,
        length: Option<f64>,
        win_rate: Option<f64>,
        setup: Setup,
        simulation: Simulation,
    ) -> PyResult<Study> {
        study(py, setup, simulation, |setup, simulation| self.0.tune(&goals(vary, length, win_rate), setup, simulation))
    }

    fn metagame(&self, py: Python<'_>, setup: Setup, simulation: Simulation) -> PyResult<Study> {
        study(py, setup, simulation, |setup, simulation| self.0.metagame(setup, simulation))
    }
}

#[pymethods]
impl State {
    #[staticmethod]
    fn from_record(py: Python<'_>, text: &str) -> PyResult<Self> {
        py.detach(|| cardwright::State::from_record(text)).or_raise().map(Self)
    }

    fn game(&self) -> Game {
        Game(self.0.game().clone())
    }

    fn players(&self) -> usize {
        self.0.players()
    }

    fn deciders(&self) -> Vec<usize> {
        self.0.deciders()
    }

    fn ending(&self) -> Option<String> {
        self.0.ending().map(to_json)
    }

    fn decisions(&self) -> u64 {
        self.0.decisions()
    }

    fn legal_moves(&self, seat: usize) -> PyResult<Vec<String>> {
        self.0.legal_moves(seat).or_raise()
    }

    fn choices(&self, seat: usize, after: Option<&Choice>) -> PyResult<Vec<Choice>> {
        Ok(self.0.choices(seat, after.map(|choice| &choice.0)).or_raise()?.into_iter().map(Choice).collect())
    }

    fn apply(&mut self, seat: usize, notation: &str) -> PyResult<()> {
        self.0.apply(seat, notation).or_raise()
    }

    fn view(&self, seat: Option<usize>, sees_all: bool, language: &str) -> PyResult<String> {
        Ok(to_json(&self.0.view(viewer(seat, sees_all), language).or_raise()?))
    }

    fn sample(&self, seat: usize, seed: u64) -> PyResult<Self> {
        self.0.sample(seat, seed).or_raise().map(Self)
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn record(&self) -> PyResult<String> {
        self.0.record().or_raise()
    }
}

#[pymethods]
impl Choice {
    /// The id of the move's action.
    #[getter]
    fn action(&self) -> &str {
        &self.0.action
    }

    /// What the action does, in the game's words.
    #[getter]
    fn description(&self) -> Option<&str> {
        self.0.description.as_deref()
    }

    /// The pick that this choice adds, in notation. An action may have none.
    #[getter]
    fn pick(&self) -> Option<&str> {
        self.0.pick.as_deref()
    }

    /// The game's name for the pick, such as "target".
    #[getter]
    fn pick_name(&self) -> Option<&str> {
        self.0.pick_name.as_deref()
    }

    /// The whole move, if this choice completes it.
    #[getter]
    fn completed(&self) -> Option<&str> {
        self.0.completed.as_deref()
    }

    fn __repr__(&self) -> String {
        format!("<Choice {}>", [self.action()].into_iter().chain(self.pick()).collect::<Vec<_>>().join(" "))
    }
}
