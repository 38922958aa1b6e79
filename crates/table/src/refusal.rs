//! A request that is not carried out.

use crate::history::Unreadable;
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use cardwright_format::Diagnostic;
use cardwright_playtest::Error;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Refusal {
    #[serde(skip)]
    pub status: StatusCode,
    pub message: String,
    pub hint: Option<String>,
    /// Rendered, with their excerpts.
    pub diagnostics: Vec<String>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { status, message: message.into(), hint: Some(hint.into()), diagnostics: Vec::new() }
    }

    pub fn bad(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message, hint)
    }

    pub fn forbidden(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message, hint)
    }

    pub fn missing(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message, hint)
    }

    /// A wrong key gets the same answer as a table that does not exist.
    pub fn no_table() -> Self {
        Self::missing("there is no table at this link", "ask for the link again, or start a new game")
    }

    pub fn unreadable(error: &impl std::fmt::Display) -> Self {
        Self::bad(format!("the request cannot be read: {error}"), "reload the page")
    }
}

pub fn rendered(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().map(|diagnostic| diagnostic.render(false)).collect()
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let (message, hint, diagnostics) = match error {
            Error::Faults(ref diagnostics) => (error.to_string(), None, rendered(diagnostics)),
            Error::Call { message, hint } => (message, hint, Vec::new()),
        };
        Self { status: StatusCode::BAD_REQUEST, message, hint, diagnostics }
    }
}

impl From<Unreadable> for Refusal {
    fn from(unreadable: Unreadable) -> Self {
        Self::new(StatusCode::CONFLICT, unreadable.message, unreadable.hint)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(&self)).into_response()
    }
}
