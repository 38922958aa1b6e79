//! The two ways in which a request can go wrong.

use cardwright_format::{Diagnostic, Fault, Span};

/// Why a request was not carried out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request itself is wrong, such as a player count that the game does not have.
    #[error("{message}")]
    Call { message: String, hint: Option<String> },
    /// A game or a record has faults, or a game failed in play.
    #[error("the input has faults")]
    Faults(Vec<Diagnostic>),
}

impl Error {
    pub fn call(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Call { message: message.into(), hint: Some(hint.into()) }
    }

    /// A name that is none of `known`, with a did-you-mean.
    pub fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let message = format!("unknown {what} `{name}`");
        let fault = Fault::error("unknown-name", Span::default(), message).suggest(name, known);
        Self::Call { message: fault.message, hint: fault.hint }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Faults(vec![diagnostic])
    }
}
