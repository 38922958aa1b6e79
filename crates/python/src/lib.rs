//! `cardwright._native`: the public library, for the Python modules beside it to wrap. `_native.pyi` gives its types.

mod bots;
mod cluster;
mod environment;
mod errors;
mod game;
mod interrupt;
mod settings;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;
    use std::ffi::OsString;

    #[pymodule_export]
    use crate::bots::Decision;
    #[pymodule_export]
    use crate::cluster::play_shard;
    #[pymodule_export]
    use crate::environment::{Environment, Environments};
    #[pymodule_export]
    use crate::game::{Choice, Game, State};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const OBSERVATION_BOUND: f32 = cardwright::Environment::BOUND;

    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| cardwright::run_command(arguments, Some(crate::cluster::connect)))
    }
}
