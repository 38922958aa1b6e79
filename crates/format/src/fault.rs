//! What is wrong, where, and what to do about it.

use crate::Span;
use serde::Serialize;

/// How many candidates a hint lists when none of them is close.
const LISTED: usize = 12;
/// Longer names are not compared: that takes quadratic time.
const LONGEST_NAME: usize = 80;

/// Whether a fault stops the game from being played.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// A fault in a file. [`Sources::locate`](crate::Sources::locate) makes it fit to show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    pub severity: Severity,
    /// A stable name in kebab case.
    pub code: &'static str,
    /// What is wrong, short and in lower case.
    pub message: String,
    pub span: Span,
    /// The remedy.
    pub hint: Option<String>,
}

impl Fault {
    pub const TOO_MANY: &str = "too-many-faults";

    pub fn error(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Fault { severity: Severity::Error, code, message: message.into(), span, hint: None }
    }

    pub fn warning(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Fault { severity: Severity::Warning, ..Fault::error(code, span, message) }
    }

    /// Says that a search for faults stopped here, so that those before it are not taken for all.
    pub fn too_many(span: Span) -> Self {
        Fault::error(Self::TOO_MANY, span, "checking stopped early, so there may be more faults")
            .hint("fix these and try again")
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Fault { hint: Some(hint.into()), ..self }
    }

    /// Sets the hint to "did you mean `x`?" for a close candidate, or else lists the first candidates. With no
    /// candidates it leaves the hint as it is.
    #[must_use]
    pub fn suggest<S: AsRef<str>>(self, wrong: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        let candidates: Vec<S> = candidates.into_iter().collect();
        let names = || candidates.iter().map(AsRef::as_ref);
        match closest(wrong, names()) {
            Some(name) if name != wrong && name.to_lowercase() == wrong.to_lowercase() => {
                self.hint(format!("did you mean `{name}`? Letter case matters"))
            }
            Some(name) => self.hint(format!("did you mean `{name}`?")),
            None if candidates.is_empty() => self,
            None => {
                let listed: Vec<String> = names().take(LISTED).map(|name| format!("`{name}`")).collect();
                let rest = match candidates.len() - listed.len() {
                    0 => String::new(),
                    more => format!(" and {more} more"),
                };
                let lead = if candidates.len() == 1 { "expected" } else { "expected one of" };
                self.hint(format!("{lead} {}{rest}", listed.join(", ")))
            }
        }
    }

    /// The name that the hint offers in place of the one that is written, if it is a did-you-mean.
    pub fn replacement(&self) -> Option<&str> {
        Some(self.hint.as_ref()?.split_once("did you mean `")?.1.split_once("`?")?.0)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The candidate that `wrong` is most likely a slip for. Case and word separators do not count as differences.
pub(crate) fn closest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    fn letters(name: &str) -> Option<String> {
        (name.len() <= LONGEST_NAME).then(|| name.to_lowercase().replace(['_', '-', ' '], ""))
    }
    let wrong = letters(wrong)?;
    let distance = |candidate: &str| {
        let candidate = letters(candidate)?;
        let allowed = wrong.chars().count().max(candidate.chars().count()) / 3;
        Some(strsim::osa_distance(&wrong, &candidate)).filter(|&distance| distance <= allowed)
    };
    let close = candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    close.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}
