//! What can go wrong in play.

/// A range of bytes in one of the definition's files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// A fault in a game's rules, found in play.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub code: &'static str,
    pub message: String,
    pub hint: Option<String>,
    pub span: Option<Span>,
}

/// Boxed, so that a result fits in two registers.
pub type Fallible<T> = Result<T, Box<Failure>>;

#[cold]
pub fn failure(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Box<Failure> {
    Box::new(Failure { code, message: message.into(), hint: Some(hint.into()), span: None })
}

impl Failure {
    /// Gives it a place, unless it has a more exact one.
    pub fn at(mut self: Box<Self>, span: Span) -> Box<Self> {
        self.span.get_or_insert(span);
        self
    }
}
