//! A bot that follows a designer's list of "when this, prefer that" rules.

mod file;

pub use file::{index_strategy, strategy_schema};

use crate::{Bot, Document, Error, Learner, Rulebook};
use cardwright_compiler::{Settings, compile_strategy, fault_of};
use cardwright_engine::ids::{ActionId, MenuId};
use cardwright_engine::program::Menu;
use cardwright_engine::search::{Preference, Sampler};
use cardwright_engine::{Failure, Move, Program, Rng, State};
use cardwright_format::{Diagnostic, Fault, Sources, Span, decode, read_json};
use file::{Otherwise, StrategyKeys};
use std::fmt;

/// Past this many complete moves, the rules see only a random selection.
const MOVES_TRIED: usize = 5_000;
/// The code of a failure whose place is in a strategy's file, and not in the game's.
const FAILED: &str = "strategy-failed";

/// A strategy file, compiled for one game with one player count and one set of params.
pub struct Strategy {
    pub(super) name: String,
    /// Its file, for a saved game to carry.
    pub(super) json: serde_json::Value,
    program: std::sync::Arc<Program>,
    rules: Vec<Preference>,
    otherwise: Otherwise,
    sources: Sources,
}

impl Strategy {
    pub(super) fn load(name: &str, file: &Document, rulebook: &Rulebook, game: &Program) -> Result<Self, Error> {
        let (root, sources, mut faults) = read_json(&file.name, &file.bytes);
        let located = |faults: Vec<Fault>| Error::Faults(faults.iter().map(|fault| sources.locate(fault)).collect());
        let keys = root.as_ref().and_then(|root| decode::<StrategyKeys>(root, &mut faults));
        let Some(keys) = keys else { return Err(located(faults)) };
        let params = game.params.iter().map(|(name, value)| (name.clone(), value.to_string()));
        let settings = Settings { players: Some(game.players), params: params.collect() };
        let compiled = compile_strategy(&rulebook.loaded, &settings, &keys.rules(), &sources);
        let (program, rules) = match compiled.map_err(|error| rulebook.explain(error))? {
            Ok(compiled) if !faults.iter().any(Fault::is_error) => compiled,
            outcome => return Err(located(faults.into_iter().chain(outcome.err().unwrap_or_default()).collect())),
        };
        let shape = |program: &Program| (program.properties.len(), program.actions.len(), program.rules.len());
        if shape(&program) != shape(game) {
            let message = format!("the strategy `{name}` cannot play a game to which a record has added rules");
            return Err(Error::call(message, "use `greedy` or `ismcts:N`"));
        }
        let json = root.map(|root| root.to_json()).unwrap_or_default();
        Ok(Self { name: name.to_owned(), json, program: program.into(), rules, otherwise: keys.otherwise, sources })
    }

    /// Whether it plays as `greedy` wherever no rule applies.
    pub(super) fn turns_greedy(&self) -> bool {
        matches!(self.otherwise, Otherwise::Greedy)
    }

    /// Whether it ever can. One that would pass does so where it cannot.
    pub(super) fn may_turn_greedy(&self) -> bool {
        let program = &*self.program;
        let is_pass = |&action: &ActionId| program.advice.is_pass(action) && program.actions[action].is_plain();
        let needs_thought = |(id, menu): (MenuId, &Menu)| {
            let is_forced = menu.actions.len() <= 1 && menu.actions.iter().all(|&it| program.actions[it].is_plain());
            // An ability's picks are part of another action's move.
            !is_forced
                && !menu.actions.iter().any(is_pass)
                && !program.abilities.iter().flatten().any(|&it| it == Some(id))
        };
        match self.otherwise {
            Otherwise::Greedy => true,
            Otherwise::Pass => program.menus.iter_enumerated().any(needs_thought),
            Otherwise::Random => false,
        }
    }

    pub(super) fn choose(
        &self,
        learner: &Learner,
        state: &mut State,
        seat: usize,
        rng: &mut Rng,
    ) -> Result<Move, Failure> {
        let mut moves = state.some_moves(seat, MOVES_TRIED, rng)?;
        if moves.len() == 1 {
            return Ok(moves.swap_remove(0));
        }
        // An expression can name any card, so it must not be given the real ones.
        let (mut sample, mut best) = (Sampler::new(state, seat)?.sample(rng)?, Vec::new());
        for rule in &self.rules {
            sample.preferred(&self.program, rule, seat, &moves, &mut best).map_err(|failure| self.blame(failure))?;
            if !best.is_empty() {
                return Ok(moves.swap_remove(best[rng.below(best.len())]));
            }
        }
        match (self.otherwise, state.pass(seat)?) {
            (Otherwise::Random, _) => state.random_move(seat, rng),
            (Otherwise::Pass, Some(pass)) => Ok(pass),
            _ => Bot::Greedy.choose(learner, state, seat, rng),
        }
    }

    /// Its span is for `locate`. It names no file of the game, so the message gives the place too.
    fn blame(&self, failure: Failure) -> Failure {
        let (file, line) = self.sources.place(fault_of(&failure).span);
        let span = failure.span.map(|span| cardwright_engine::Span { file: u32::MAX, ..span });
        let message = format!("the strategy fails at {file} line {line}: {}", failure.message);
        Failure { code: FAILED, message, span, hint: failure.hint }
    }

    /// A failure at its place in this strategy's file, if that is where it arose.
    pub(super) fn locate(&self, failure: &Failure) -> Option<Diagnostic> {
        let mut fault = fault_of(failure);
        fault.span = Span { file: 0, ..fault.span };
        let (file, line) = self.sources.place(fault.span);
        fault.message = fault.message.strip_prefix(&format!("the strategy fails at {file} line {line}: "))?.to_owned();
        (failure.code == FAILED).then(|| self.sources.locate(&fault))
    }
}

impl PartialEq for Strategy {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Strategy {}

impl fmt::Debug for Strategy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Strategy").field(&self.name).finish()
    }
}
