//! Finds the mistakes of a game that compiles. `docs/diagnostics.md` describes each.
//!
//! A false alarm costs more than a mistake that is missed, so where a lint cannot tell, it says nothing.

mod costs;
mod decks;
mod endings;
mod flow_graph;
mod loops;
mod phases;
mod secrets;
pub mod survey;
mod usage;
mod whose;
mod zones;

pub use flow_graph::{FlowGraph, Stage};
pub use loops::{Ear, Listener, Triggers};
pub use zones::{Place, routes};

use crate::context::source_span;
use cardwright_format::{Fault, IGNORE_KEY, Loaded, Span};
use cardwright_ir::ids::{PropertyId, ZoneId};
use survey::{Subject, Survey};

/// Nothing is said of a game that has errors.
pub fn lint(loaded: &Loaded) -> Vec<Fault> {
    let Some(subject) = Subject::compile(loaded) else { return Vec::new() };
    let survey = Survey::of(&subject);
    let mut linter = Linter { survey: &survey, warnings: Vec::new() };
    let course = FlowGraph::of(&survey);
    let filled = linter.unfilled_zones();
    linter.unpayable_costs();
    linter.endings();
    linter.phases(&course);
    linter.draining_decks(&course, &filled);
    if survey.program.loop_draws.is_none() {
        linter.trigger_loops();
    }
    linter.peeks();
    linter.whose();
    linter.unused();
    linter.warnings
}

struct Linter<'s> {
    survey: &'s Survey<'s>,
    warnings: Vec<Fault>,
}

impl Linter<'_> {
    /// Warns at the first of these places that is the author's own.
    fn warn(
        &mut self,
        code: &'static str,
        places: impl IntoIterator<Item = Span>,
        message: String,
        remedy: impl AsRef<str>,
    ) {
        let span = places.into_iter().find(|&span| self.is_own(span)).unwrap_or(self.survey.compiler.game_span());
        let hint = format!("{}. If this is intended, add \"{IGNORE_KEY}\": \"{code}\" here", remedy.as_ref());
        self.warnings.push(Fault::warning(code, span, message).hint(hint));
    }

    /// The compiler gives a catalog's code the place of the game's name, if nothing of the author's leads to it.
    fn is_own(&self, span: Span) -> bool {
        let compiler = self.survey.compiler;
        span != compiler.game_span() && !compiler.loaded.sources.is_builtin(span)
    }

    fn is_written(&self, span: cardwright_engine::Span) -> bool {
        self.is_own(source_span(span))
    }

    /// Such as " (line 12)", for a message that is shown at `beside`.
    fn cite(&self, span: Span, beside: Span) -> String {
        let sources = &self.survey.compiler.loaded.sources;
        let ((file, line), (own_file, _)) = (sources.place(span), sources.place(beside));
        match self.is_own(span) && self.is_own(beside) {
            true if file == own_file => format!(" (line {line})"),
            true => format!(" ({file} line {line})"),
            false => String::new(),
        }
    }

    fn zone(&self, zone: ZoneId) -> &cardwright_format::Name {
        &self.survey.compiler.declared_zones()[zone].id
    }

    fn tracker(&self, tracker: PropertyId) -> (&str, Span) {
        let property = &self.survey.program.properties[tracker];
        (&property.id, source_span(property.span))
    }
}
