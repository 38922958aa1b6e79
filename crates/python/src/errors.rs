//! The library's errors as the package's exceptions.

use cardwright::Error;
use pyo3::prelude::*;

pyo3::import_exception!(cardwright.errors, ArgumentError);
pyo3::import_exception!(cardwright.errors, GameError);
pyo3::import_exception!(cardwright.errors, IllegalMoveError);

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match &error {
            Error::Faults(diagnostics) => {
                let shown: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.render(false)).collect();
                GameError::new_err((shown.join("\n\n"), to_json(diagnostics)))
            }
            Error::IllegalMove { reason, .. } => IllegalMoveError::new_err(reason.clone()),
            _ => ArgumentError::new_err(error.to_string()),
        })
    }
}

/// Python's own parser makes dicts of this faster than they could be built from here.
pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the library's types have text for keys")
}
