//! Python functions as bots.

use crate::errors::{OrRaise, to_json};
use crate::game::{Choice, State};
use crate::interrupt::Interrupt;
use cardwright::Bot;
use pyo3::prelude::*;
use std::sync::atomic::Ordering;

#[pyclass(frozen, module = "cardwright._native")]
pub struct Decision(cardwright::Decision);

#[pymethods]
impl Decision {
    fn seat(&self) -> usize {
        self.0.seat()
    }

    fn seed(&self) -> u64 {
        self.0.seed()
    }

    fn legal_moves(&self) -> PyResult<Vec<String>> {
        self.0.legal_moves().or_raise()
    }

    fn choices(&self, after: Option<&Choice>) -> PyResult<Vec<Choice>> {
        Ok(self.0.choices(after.map(|choice| &choice.0)).or_raise()?.into_iter().map(Choice).collect())
    }

    fn view(&self, language: &str) -> PyResult<String> {
        Ok(to_json(&self.0.view(language).or_raise()?))
    }

    fn sample(&self, seed: u64) -> PyResult<State> {
        self.0.sample(seed).or_raise().map(State)
    }
}

/// An exception in the function ends the whole call, and is raised again from that.
pub fn bot(name: &str, function: Py<PyAny>, interrupt: Interrupt) -> Bot {
    Bot::new(name, move |decision| {
        if !interrupt.stop.load(Ordering::Relaxed) {
            match Python::attach(|py| function.call1(py, (Decision(decision),))?.extract(py)) {
                Ok(notation) => return Ok(notation),
                Err(exception) => interrupt.raise(exception),
            }
        }
        Err("it was stopped".into())
    })
}
