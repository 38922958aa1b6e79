//! Both ends of a cluster that Python code reaches.

use crate::bots::bot;
use crate::interrupt::Interrupt;
use cardwright::{Cluster, Part, Shard, Worker};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

/// Wraps a `cardwright.options.Dispatcher`.
pub struct PythonCluster {
    dispatcher: Py<PyAny>,
    slots: usize,
}

impl PythonCluster {
    pub fn shared(dispatcher: Bound<'_, PyAny>) -> PyResult<Arc<dyn Cluster>> {
        Ok(Arc::new(Self { slots: dispatcher.getattr("slots")?.extract()?, dispatcher: dispatcher.unbind() }))
    }
}

impl Cluster for PythonCluster {
    fn slots(&self) -> usize {
        self.slots
    }

    fn play(&self, shard: &Shard, stop: &AtomicBool) -> Result<Vec<u8>, String> {
        let play = |py: Python<'_>| {
            let dispatcher = self.dispatcher.bind(py);
            let parts: Vec<_> = shard.parts.iter().map(|part| (&part.id, PyBytes::new(py, &part.bytes))).collect();
            let ticket = dispatcher.call_method1("submit", (parts, shard.games.start, shard.games.end))?;
            while !stop.load(Ordering::Relaxed) {
                if let Some(answer) = dispatcher.call_method1("wait", (&ticket,))?.extract::<Option<PyBackedBytes>>()? {
                    return Ok(Some(answer.to_vec()));
                }
            }
            dispatcher.call_method1("cancel", (ticket,)).map(|_| None)
        };
        Python::attach(|py| play(py).map_err(|error| words(py, &error)))?.ok_or_else(|| "it was stopped".to_owned())
    }
}

fn words(py: Python<'_>, error: &PyErr) -> String {
    error.value(py).to_string()
}

/// For the command's `--cluster`.
pub fn connect(address: &str) -> Result<Arc<dyn Cluster>, String> {
    Python::attach(|py| {
        let dispatcher = py.import("cardwright.__main__").and_then(|main| main.call_method1("connect", (address,)));
        dispatcher.and_then(PythonCluster::shared).map_err(|error| words(py, &error))
    })
}

#[pyfunction]
pub fn play_shard(
    py: Python<'_>,
    parts: Vec<(String, PyBackedBytes)>,
    first: u64,
    end: u64,
    functions: Vec<(String, Py<PyAny>)>,
) -> PyResult<Vec<u8>> {
    static WORKER: LazyLock<Worker> = LazyLock::new(Worker::default);
    let interrupt = Interrupt::default();
    let parts = parts.into_iter().map(|(id, bytes)| Part { id, bytes: Arc::from(&*bytes) }).collect();
    let bots: Vec<_> = functions.into_iter().map(|(name, function)| bot(&name, function, interrupt.clone())).collect();
    interrupt.run(py, || WORKER.play(&Shard { parts, games: first..end }, &bots, &interrupt.stop))
}
