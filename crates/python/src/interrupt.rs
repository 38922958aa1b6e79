//! Long calls, which let other Python threads run and which Ctrl-C stops.

use crate::errors::OrRaise;
use pyo3::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

/// How often Python is asked for signals.
const PATIENCE: Duration = Duration::from_millis(50);
/// That of a program's main thread, which the library's limits on nesting are made for.
const STACK_BYTES: usize = 8 << 20;

/// Stops a call with an exception, from Ctrl-C or from Python code that the call runs.
#[derive(Clone, Default)]
pub struct Interrupt {
    pub stop: Arc<AtomicBool>,
    cause: Arc<Mutex<Option<PyErr>>>,
}

impl Interrupt {
    pub fn raise(&self, cause: PyErr) {
        self.cause.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(cause);
        self.stop.store(true, Ordering::Relaxed);
    }

    /// The exception that stopped a call takes the place of whatever the call made of being stopped.
    pub fn finish<T>(&self, result: Result<T, cardwright::Error>) -> PyResult<T> {
        if !self.stop.swap(false, Ordering::Relaxed) {
            return result.or_raise();
        }
        let cause = self.cause.lock().unwrap_or_else(PoisonError::into_inner).take();
        cause.map_or_else(|| result.or_raise(), Err)
    }

    /// Only the main thread hears of signals, so this thread waits for them while another works.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce() -> Result<T, cardwright::Error> + Send,
    ) -> PyResult<T> {
        let result = py.detach(|| {
            thread::scope(|scope| {
                let (working, finished) = channel::<()>();
                let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                    let _working = working;
                    work()
                })?;
                while finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                    Python::attach(|py| py.check_signals()).unwrap_or_else(|signal| self.raise(signal));
                }
                std::io::Result::Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })?;
        self.finish(result)
    }
}
