//! What can go wrong with a move.

pub use cardwright_ir::{Failure, Span};
pub(crate) use cardwright_ir::{Fallible, failure};

use cardwright_ir::value::{NONE, Tag, Value};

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

#[cold]
pub(crate) fn mismatch(wanted: Tag, found: Value) -> Box<Failure> {
    let wanted = format!("{wanted:?}").to_lowercase();
    if found == NONE {
        failure("none-used", format!("a {wanted} is needed here, but there is none"), "test it with `!= none` first")
    } else {
        let hint = "test a target with `is_card` or `is_player` first";
        failure("wrong-target", format!("a {wanted} is needed here, but this is not one"), hint)
    }
}

#[cold]
pub(crate) fn too_costly() -> Box<Failure> {
    let message = "this takes too much work or memory between two decisions";
    failure("too-costly", message, "look at fewer combinations, or use smaller lists and ranges")
}
