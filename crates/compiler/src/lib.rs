//! Internal to `cardwright`: checks a definition and compiles it to a program, reporting all its faults in one run.

mod abilities;
mod actions;
mod card_filters;
mod cascades;
mod check;
mod context;
mod costs;
mod declare;
mod display;
mod effects;
mod emit;
mod endings;
mod events;
mod flow;
pub mod graph;
mod lints;
mod notes;
mod optimise;
mod peephole;
mod picks;
mod probes;
pub mod recorder;
mod replacement_order;
mod rules;
mod scripts;
mod secrecy;
mod shape;
mod sides;
mod stack;
mod syntax;
mod turns;
mod unused;
mod upkeep;

pub use card_filters::filter_cards;
pub use check::built_in_names;
pub use declare::{counts_in_words, player_counts};
pub use probes::{Probe, StrategyRule, compile_strategy};
pub use shape::{Names, Shape};
pub use syntax::{Lexeme, is_name};

use cardwright_engine::{Failure, ProbeId, Program};
use cardwright_format::{Fault, Loaded, Silences, Sources, Span};
use context::Compiler;
use std::sync::Arc;

/// What is fixed for the length of one game.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub players: Option<usize>,
    /// Values as text: "3", "true", "left".
    pub params: Vec<(String, String)>,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum CompileError {
    #[error("the game's definition has faults")]
    Faults(Vec<Fault>),
    /// A bad player count or param. The text has the remedy.
    #[error("{0}")]
    Settings(String),
}

/// All the faults of a definition, at every player count, with default params, in the order of their places.
pub fn check(loaded: &Loaded) -> Vec<Fault> {
    let (mut faults, mut stopped) = (loaded.faults.clone(), None);
    if let Some(definition) = &loaded.definition {
        for players in player_counts(definition) {
            let mut compiler = Compiler::new(definition, loaded);
            // The only settings that can be refused are a caller's, and these are the game's own.
            if compiler.game(&Settings { players: Some(players), params: Vec::new() }).is_ok() {
                compiler.check_unused();
                compiler.check_display();
            }
            faults.append(&mut compiler.faults);
            if compiler.budget.is_spent() {
                stopped = compiler.budget.too_many_errors(&faults);
                break;
            }
        }
    }
    let silences = Silences::of(&loaded.sources);
    faults.extend(silences.faults.iter().cloned());
    silences.apply(&loaded.sources, &mut faults);
    cascades::collapse(in_order(faults), loaded).into_iter().chain(stopped).collect()
}

/// The warnings of [`check`], with those about mistakes in the rules. It compiles the game once more.
pub fn with_lints(loaded: &Loaded, mut warnings: Vec<Fault>) -> Vec<Fault> {
    warnings.extend(lints::lint(loaded));
    Silences::of(&loaded.sources).apply(&loaded.sources, &mut warnings);
    in_order(warnings)
}

/// A program for one player count and one set of params.
pub fn compile(loaded: &Loaded, settings: &Settings) -> Result<Arc<Program>, CompileError> {
    Ok(Arc::new(compiler_for(loaded, settings, &[])?.finish(true)))
}

/// As [`compile`], with no optimisation. Tests hold the two to the same play.
pub fn compile_plainly(loaded: &Loaded, settings: &Settings) -> Result<Arc<Program>, CompileError> {
    Ok(Arc::new(compiler_for(loaded, settings, &[])?.finish(false)))
}

/// For each probe, its id in the program or its faults.
pub type CompiledProbes = Vec<Result<ProbeId, Vec<Fault>>>;

/// As [`compile`], with a record's `expect` and `arrange`, whose places are in `probe_sources`.
pub fn compile_with_probes(
    loaded: &Loaded,
    settings: &Settings,
    probes: &[Probe<'_>],
    probe_sources: &Sources,
) -> Result<(Arc<Program>, CompiledProbes), CompileError> {
    let mut compiler = compiler_for(loaded, settings, probes)?;
    compiler.probe_sources = Some(probe_sources);
    let compiled = probes.iter().map(|probe| compiler.probe(probe)).collect();
    Ok((Arc::new(compiler.finish(true)), compiled))
}

fn compiler_for<'a, 'p>(
    loaded: &'a Loaded,
    settings: &Settings,
    probes: impl IntoIterator<Item = &'p Probe<'p>>,
) -> Result<Compiler<'a>, CompileError> {
    let Some(definition) = &loaded.definition else { return Err(CompileError::Faults(loaded.faults.clone())) };
    let mut compiler = Compiler::new(definition, loaded);
    compiler.faults.clone_from(&loaded.faults);

    compiler.survey_probes(probes);
    let settled = compiler.game(settings);
    if compiler.faults.iter().any(Fault::is_error) {
        return Err(CompileError::Faults(cascades::collapse(in_order(compiler.faults), loaded)));
    }
    settled.map_err(CompileError::Settings)?;
    Ok(compiler)
}

/// A def or a named effect is checked wherever it is used, so one fault may have been found many times.
fn in_order(mut faults: Vec<Fault>) -> Vec<Fault> {
    faults.sort_by(|a, b| (a.span, a.code, &a.message).cmp(&(b.span, b.code, &b.message)));
    faults.dedup_by(|a, b| (a.span, a.code, &a.message) == (b.span, b.code, &b.message));
    faults
}

/// A failure in play as a located fault.
pub fn fault_of(failure: &Failure) -> Fault {
    let span = failure.span.map_or(Span::default(), context::source_span);
    Fault { hint: failure.hint.clone(), ..Fault::error(failure.code, span, failure.message.clone()) }
}
