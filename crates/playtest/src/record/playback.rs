//! Playing a record against a game, and checking all that it claims.

use super::moves::{require_exactly, require_illegal, require_legal, what_can_happen};
use super::prepare::{StepProbes, prepare};
use super::read::{Expected, Record, RecordFile, Step};
use super::spelling::misspelling;
use crate::session::Happening;
use crate::{Rulebook, Session, Transcript};
use cardwright_engine::{Auditor, Chance, Failure, State};
use cardwright_format::{Diagnostic, Fault, Severity, Span, Spanned};

/// How far a record got, and what was wrong with it.
#[derive(Default)]
pub struct Playback {
    /// None if the game could not be compiled for this record.
    pub transcript: Option<Transcript>,
    /// None if the game did not get through its setup.
    pub state: Option<State>,
    /// The step that failed, counting from 1.
    pub failed_step: Option<usize>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Playback {
    pub fn passed(&self) -> bool {
        self.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
    }

    /// The game as the record left it, to be played on.
    pub fn into_session(self) -> Result<Session, Vec<Diagnostic>> {
        match (self.passed(), self.state, self.transcript) {
            (true, Some(state), Some(transcript)) => Ok(Session { state, transcript }),
            _ => Err(self.diagnostics),
        }
    }
}

/// Why a playback stopped early.
pub(super) enum Stop {
    /// The game did not do what the record says.
    Record(Fault),
    /// The game itself failed.
    Game(Failure),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Record(fault)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Game(failure)
    }
}

/// Plays a record of `file` up to its end or its first failure.
pub fn play_back(rulebook: &Rulebook, file: &RecordFile, record: &Record, with_log: bool) -> Playback {
    let prepared = match prepare(rulebook, file, record) {
        Ok(prepared) => prepared,
        Err(diagnostics) => return Playback { diagnostics, ..Playback::default() },
    };
    let decks = record.decks.as_deref().cloned().unwrap_or_default();
    let mut transcript = Transcript::new(prepared.program, decks, record.seed);
    let outcomes = record.chance.iter().map(|outcome| outcome.value.clone()).collect();
    transcript.world.chance = Chance::seeded(record.seed).scripted(outcomes).recording();
    transcript.world.reached = Some(Vec::new());
    transcript.world.log = with_log.then(Vec::new);
    transcript.world.checks_texts = true;

    let mut failed_step = None;
    let (state, transcript, outcome) = match transcript.start() {
        Ok(mut session) => {
            let outcome = play_steps(&mut session, record, &prepared.probes, &mut failed_step);
            (Some(session.state), session.transcript, outcome)
        }
        Err(failed) => (None, failed.transcript, Err(failed.failure.into())),
    };
    let reporter = Reporter { rulebook, file, record, transcript: &transcript, step: failed_step };
    let diagnostics = match outcome {
        Ok(()) => {
            let (step, misspelt) = misspelling(&transcript.program, record).unzip();
            failed_step = step.filter(|_| misspelt.as_ref().is_some_and(Fault::is_error));
            let misspelt = misspelt.map(|fault| Reporter { step, ..reporter }.in_record(fault));
            misspelt.into_iter().chain(reporter.unused_chance()).collect()
        }
        Err(stop) => reporter.explain(stop),
    };
    Playback { transcript: Some(transcript), state, failed_step, diagnostics }
}

fn play_steps(
    session: &mut Session,
    record: &Record,
    probes: &[StepProbes],
    failed_step: &mut Option<usize>,
) -> Result<(), Stop> {
    // A saved game must open even if its table shows something amiss.
    let mut inspector = Inspector { auditor: Auditor::new(), checks_table: !record.is_saved_game() };
    inspector.inspect(&session.state)?;
    for ((step, probes), number) in record.steps.iter().zip(probes).zip(1..) {
        play_step(session, &mut inspector, step, probes).inspect_err(|_| *failed_step = Some(number))?;
    }
    record.result.as_ref().map_or(Ok(()), |expected| check_result(&session.state, expected))
}

struct Inspector {
    auditor: Auditor,
    checks_table: bool,
}

impl Inspector {
    fn inspect(&mut self, state: &State) -> Result<(), Failure> {
        self.auditor.inspect(state)?;
        if self.checks_table { self.auditor.inspect_table(state) } else { Ok(()) }
    }
}

fn play_step(session: &mut Session, inspector: &mut Inspector, step: &Step, probes: &StepProbes) -> Result<(), Stop> {
    let seat = seat_of(&session.state, step)?;
    if let Some(arrange) = &step.arrange {
        session.transcript.steps.push((seat, Happening::Arrange(step.arrange_json.clone())));
        let arranged = session.state.arrange(&probes.arrange, seat, &mut session.transcript.world);
        arranged.map_err(|failure| probe_fault(failure, arrange.span))?;
    }
    if let Some(listed) = &step.legal {
        require_exactly(&session.state, seat, listed)?;
    }
    for text in &step.illegal {
        require_illegal(&session.state, seat, text)?;
    }
    for text in &step.allowed {
        require_legal(&session.state, seat, text)?;
    }
    if let Some(text) = &step.chosen {
        let chosen = require_legal(&session.state, seat, text)?;
        if inspector.checks_table {
            Auditor::inspect_menus(&session.state, seat, &chosen)?;
        }
        session.apply_offered(seat, &chosen)?;
    }
    inspector.inspect(&session.state)?;
    for (expression, &probe) in step.expect.iter().zip(&probes.expect) {
        let span = expression.span();
        if let Err(why_not) = session.state.holds(probe, seat).map_err(|failure| probe_fault(failure, span))? {
            let message = format!("expected {}, but {why_not}", expression.0.to_json());
            return Err(Fault::error("expectation-failed", span, message).hint(format!("`me` is seat {seat}")).into());
        }
    }
    Ok(())
}

fn seat_of(state: &State, step: &Step) -> Result<usize, Fault> {
    let players = state.program().players;
    match step.seat {
        Some(seat) if seat.value >= players => {
            Err(Fault::error("no-such-seat", seat.span, format!("there is no seat {}", seat.value))
                .hint(format!("the seats are 0 to {}", players - 1)))
        }
        Some(seat) => Ok(seat.value),
        None => Ok(state.deciders().next().unwrap_or(0)),
    }
}

/// A probe's failure may have its span in the record or in the game, so it is shown at the probe.
fn probe_fault(failure: Failure, span: Span) -> Fault {
    Fault { hint: failure.hint, ..Fault::error(failure.code, span, failure.message) }
}

fn check_result(state: &State, expected: &Spanned<Expected>) -> Result<(), Stop> {
    let Some(ending) = state.ending() else {
        let fault = Fault::error("game-not-over", expected.span, "expected the game to be over, but it goes on");
        return Err(fault.hint(what_can_happen(state, 0, "")).into());
    };
    let differs = |span, message| {
        Err(Fault::error("result-differs", span, message).hint(format!("the game ended by: {}", ending.reason)).into())
    };
    if let Some(payoffs) = expected.payoffs.as_ref().filter(|payoffs| payoffs.value != ending.payoffs) {
        return differs(payoffs.span, format!("expected the payoffs {:?}, found {:?}", payoffs.value, ending.payoffs));
    }
    let sorted = |seats: &[usize]| {
        let mut seats = seats.to_vec();
        seats.sort_unstable();
        seats
    };
    if let Some(winners) = expected.winners.as_ref().filter(|winners| sorted(winners) != sorted(&ending.winners)) {
        return differs(winners.span, format!("expected the winners {:?}, found {:?}", winners.value, ending.winners));
    }
    Ok(())
}

/// Words what went wrong, naming the record and the step.
#[derive(Clone, Copy)]
struct Reporter<'a> {
    rulebook: &'a Rulebook,
    file: &'a RecordFile,
    record: &'a Record,
    transcript: &'a Transcript,
    step: Option<usize>,
}

impl Reporter<'_> {
    fn explain(&self, stop: Stop) -> Vec<Diagnostic> {
        let record = self.record;
        match stop {
            Stop::Record(fault) => vec![self.in_record(fault)],
            Stop::Game(failure) if failure.code == "bad-chance" => {
                // The outcome that did not fit is the first that was not recorded as used.
                let misfit = record.chance.get(self.transcript.world.chance.recorded().len());
                vec![self.in_record(probe_fault(failure, misfit.map_or(record.span, |outcome| outcome.span)))]
            }
            Stop::Game(failure) if failure.code == "bad-deck" && record.decks.is_some() => {
                vec![self.in_record(probe_fault(failure, record.decks.as_ref().map_or(record.span, |it| it.span)))]
            }
            Stop::Game(failure) => {
                let (span, message) = match self.step {
                    Some(number) => (record.steps[number - 1].span, "the game failed at this step"),
                    None => (record.span, "the game failed before the first step"),
                };
                vec![self.rulebook.diagnose(&failure), self.in_record(Fault::error("game-failed", span, message))]
            }
        }
    }

    fn unused_chance(&self) -> Option<Diagnostic> {
        let (listed, unused) = (self.record.chance.len(), self.transcript.world.chance.unused());
        self.record.result.as_ref()?;
        let first_unused = self.record.chance.get(listed - unused)?;
        let message = format!("the game ended having used {} of the {listed} outcomes in `chance`", listed - unused);
        let fault = Fault::warning("unused-chance", first_unused.span, message);
        Some(self.in_record(fault.hint("delete the rest, or see whether the game leaves out a shuffle")))
    }

    fn in_record(&self, mut fault: Fault) -> Diagnostic {
        let step = self.step.map(|number| format!(", step {number}")).unwrap_or_default();
        fault.message = format!("\"{}\"{step}: {}", self.record.name, fault.message);
        self.file.locate(&fault)
    }
}
