use cardwright_format::Diagnostic;

/// Why a call did not succeed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A definition or a record has faults, or a game failed in play. Each diagnostic gives its place in a file.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Faults(Vec<Diagnostic>),
    /// The move is not legal. The state is unchanged.
    #[error("illegal move: {reason}")]
    #[non_exhaustive]
    IllegalMove {
        /// Why not.
        reason: String,
    },
    /// An argument is wrong, such as an unknown param or a seat that the game does not have.
    #[error("{message}{}", .hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default())]
    #[non_exhaustive]
    Argument {
        /// What is wrong.
        message: String,
        /// What to do about it.
        hint: Option<String>,
    },
}

impl Error {
    /// Not a `From`, which would make the inner crate's error part of the public API.
    pub(crate) fn wrap(error: cardwright_playtest::Error) -> Self {
        match error {
            cardwright_playtest::Error::Call { message, hint } => Self::Argument { message, hint },
            cardwright_playtest::Error::Faults(diagnostics) => Self::Faults(diagnostics),
        }
    }

    pub(crate) fn argument(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Argument { message: message.into(), hint: Some(hint.into()) }
    }

    pub(crate) fn check_seat(seat: usize, players: usize) -> Result<(), Self> {
        let refusal =
            || Self::argument(format!("there is no seat {seat}"), format!("the seats are 0 to {}", players - 1));
        (seat < players).then_some(()).ok_or_else(refusal)
    }

    pub(crate) fn check_length(name: &str, length: usize, wanted: usize) -> Result<(), Self> {
        let refusal = || Self::argument(format!("`{name}` has a length of {length}"), format!("give {wanted}"));
        (length == wanted).then_some(()).ok_or_else(refusal)
    }
}
