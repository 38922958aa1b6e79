//! Environments, which write into new NumPy arrays.

use crate::errors::{OrRaise, to_json};
use crate::game::{Game, viewer};
use crate::interrupt::Interrupt;
use crate::settings::{Setup, Simulation};
use cardwright::{Agents, Error, Steps};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

#[pyclass(module = "cardwright._native")]
pub struct Environment {
    inner: cardwright::Environment,
    /// For the exceptions of its bots.
    interrupt: Interrupt,
}

#[pyclass(module = "cardwright._native")]
pub struct Environments {
    inner: cardwright::Environments,
    interrupt: Interrupt,
}

impl Environment {
    /// Bots may think for long. Without them a step is too short to be worth handing the interpreter to another thread.
    fn act(
        &mut self,
        py: Python<'_>,
        act: impl FnOnce(&mut cardwright::Environment) -> Result<(), Error> + Send,
    ) -> PyResult<Option<usize>> {
        let inner = &mut self.inner;
        let result = if inner.agent().is_some() { py.detach(|| act(inner)) } else { act(inner) };
        self.interrupt.finish(result).map(|()| self.inner.seat())
    }
}

#[pymethods]
impl Environment {
    #[new]
    fn new(
        py: Python<'_>,
        game: &Game,
        setup: Setup,
        simulation: Simulation,
        has_bots: bool,
        seat: Option<usize>,
    ) -> PyResult<Self> {
        let interrupt = Interrupt::default();
        let (setup, simulation) = (setup.build(), simulation.build(py, &interrupt)?);
        let agents = if has_bots { seat.map_or(Agents::EachSeatInTurn, Agents::Seat) } else { Agents::All };
        let inner = interrupt.run(py, || game.0.environment(&setup, agents, &simulation))?;
        Ok(Self { inner, interrupt })
    }

    fn players(&self) -> usize {
        self.inner.players()
    }

    fn action_names(&self) -> Vec<String> {
        self.inner.action_names().to_vec()
    }

    fn observation_size(&self) -> usize {
        self.inner.observation_size()
    }

    fn agent(&self) -> Option<usize> {
        self.inner.agent()
    }

    fn reset(&mut self, py: Python<'_>, seed: Option<u64>) -> PyResult<Option<usize>> {
        self.act(py, |inner| match seed {
            Some(seed) => inner.reset(seed),
            None => inner.next_game(),
        })
    }

    fn step(&mut self, py: Python<'_>, action: usize) -> PyResult<Option<usize>> {
        self.act(py, |inner| inner.step(action))
    }

    fn observe<'py>(&mut self, py: Python<'py>, seat: usize) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let mut observation = vec![0.0; self.inner.observation_size()];
        self.inner.observe(seat, &mut observation).or_raise()?;
        Ok(PyArray1::from_vec(py, observation))
    }

    fn mask<'py>(&self, py: Python<'py>, seat: usize) -> Bound<'py, PyArray1<i8>> {
        let mut mask = vec![0; self.inner.action_names().len()];
        self.inner.legal_actions().filter(|_| self.inner.seat() == Some(seat)).for_each(|action| mask[action] = 1);
        PyArray1::from_vec(py, mask)
    }

    fn legal_picks(&self) -> PyResult<Vec<(usize, String)>> {
        self.inner.legal_picks().or_raise()
    }

    fn reward(&self, seat: usize) -> f32 {
        self.inner.reward(seat)
    }

    fn is_truncated(&self) -> bool {
        self.inner.is_truncated()
    }

    fn view(&self, seat: Option<usize>, sees_all: bool, language: &str) -> PyResult<String> {
        Ok(to_json(&self.inner.view(viewer(seat, sees_all), language).or_raise()?))
    }
}

impl Environments {
    fn act<'py>(
        &mut self,
        py: Python<'py>,
        act: impl FnOnce(&mut cardwright::Environments, Steps<'_>) -> Result<(), Error> + Send,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (size, first) = (self.inner.all().len(), &self.inner.all()[0]);
        let observations = PyArray2::zeros(py, [size, first.observation_size()], false);
        let masks = PyArray2::zeros(py, [size, first.action_names().len()], false);
        let (seats, rewards) = (PyArray1::zeros(py, size, false), PyArray2::zeros(py, [size, first.players()], false));
        let (terminated, truncated) = (PyArray1::zeros(py, size, false), PyArray1::zeros(py, size, false));
        {
            let mut wide = (observations.readwrite(), masks.readwrite(), rewards.readwrite());
            let mut narrow = (seats.readwrite(), terminated.readwrite(), truncated.readwrite());
            let steps = Steps {
                observations: wide.0.as_slice_mut()?,
                masks: wide.1.as_slice_mut()?,
                rewards: wide.2.as_slice_mut()?,
                seats: narrow.0.as_slice_mut()?,
                terminated: narrow.1.as_slice_mut()?,
                truncated: narrow.2.as_slice_mut()?,
            };
            let inner = &mut self.inner;
            self.interrupt.finish(py.detach(|| act(inner, steps)))?;
        }
        (observations, masks, seats, rewards, terminated, truncated).into_pyobject(py)
    }
}

#[pymethods]
impl Environments {
    #[new]
    fn new(environment: &Environment, size: usize, threads: usize) -> PyResult<Self> {
        let inner = cardwright::Environments::new(&environment.inner, size, threads).or_raise()?;
        Ok(Self { inner, interrupt: environment.interrupt.clone() })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: u64) -> PyResult<Bound<'py, PyTuple>> {
        self.act(py, |inner, steps| inner.reset(seed, steps))
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray1<'py, usize>) -> PyResult<Bound<'py, PyTuple>> {
        let actions = actions.to_vec()?;
        self.act(py, |inner, steps| inner.step(&actions, steps))
    }
}
