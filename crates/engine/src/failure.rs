//! What can go wrong with a move.

pub use cardwright_ir::{Failure, Span};
pub(crate) use cardwright_ir::{Fallible, failure};

/// Why a move was not made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    /// The rules do not allow it. Nothing has changed.
    #[error("{reason}")]
    Illegal { reason: String },
    /// The rules are broken.
    #[error(transparent)]
    Failed(Failure),
}

impl From<Box<Failure>> for MoveError {
    fn from(failure: Box<Failure>) -> Self {
        MoveError::Failed(*failure)
    }
}

pub(crate) fn illegal(reason: impl Into<String>) -> MoveError {
    MoveError::Illegal { reason: reason.into() }
}
