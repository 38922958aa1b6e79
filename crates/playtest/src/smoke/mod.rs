//! Many random games with every invariant checked.

mod decks;
mod variety;

use crate::record::{goals_reached, record_of_settings};
use crate::series::nothing_played;
use crate::session::Happening;
use crate::{
    Batch, Control, DEFAULT_MAX_DECISIONS, Document, Error, Notes, Rulebook, Seeds, Session, Setup, Transcript,
    check_files,
};
use cardwright_compiler::{Settings, fault_of};
use cardwright_engine::{Auditor, Chance, DeckChoice, Failure, Program, State, World, foresee_games};
use cardwright_format::{Diagnostic, Span};
use decks::DeckDealer;
use indexmap::IndexSet;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

/// The most causes of failure that get a record.
const MAX_RECORDS: usize = 20;
/// A variant never ends if this many games in a row do not.
const TRIES_TO_END: u64 = 10;
/// About the longest game that people play. The log's size counts up to here, and a variant that never ends is
/// checked no further.
const LONG_GAME: u64 = 2_000;
const NEVER_ENDS: &str = "never-ends";

/// What a smoke run found. Apart from `seconds`, it is the same for any number of threads.
pub struct SmokeReport {
    /// Fewer than were asked for if it was stopped.
    pub games: u64,
    pub finished: u64,
    pub capped: u64,
    /// The commonest first.
    pub causes: Vec<Cause>,
    /// The phases, actions, abilities and rules that neither a game nor a record reached. Empty if it was stopped.
    pub never_reached: Vec<String>,
    pub decisions: u64,
    /// The time spent playing, without compiling.
    pub seconds: f64,
}

/// One way in which games failed, shown by the shortest of them.
pub struct Cause {
    pub games: u64,
    pub example: u64,
    pub diagnostic: Diagnostic,
    /// The text of a record of the example.
    pub record: Option<String>,
}

/// Plays the batch, varying whatever `setup` leaves open. `records` are the game's own, which count for what is reached.
pub fn smoke(
    rulebook: &Rulebook,
    setup: &Setup,
    records: &[Document],
    batch: &Batch,
    control: Control<'_>,
) -> Result<SmokeReport, Error> {
    let run = Run::new(rulebook, setup, batch, control)?;
    let began = Instant::now();
    let play = |tally: &mut Tally, numbers| run.play(tally, numbers);
    let tally =
        batch.tally_while(|_| !control.is_stopped(), control.progress, || run.empty_tally(), play, Tally::merge)?;
    let games = tally.finished + tally.capped + tally.failures.values().map(|failures| failures.games).sum::<u64>();
    if games == 0 {
        return Err(nothing_played());
    }
    let seconds = began.elapsed().as_secs_f64();

    Ok(SmokeReport {
        games,
        finished: tally.finished,
        capped: tally.capped,
        causes: run.causes(&tally),
        // Playing the records would keep whoever has stopped it waiting.
        never_reached: if games < batch.games { Vec::new() } else { run.never_reached(&tally, records) },
        decisions: tally.decisions,
        seconds,
    })
}

struct Run<'a> {
    rulebook: &'a Rulebook,
    batch: &'a Batch,
    /// Game `k` is played with variant `k` modulo their number.
    variants: Vec<Variant>,
    dealer: DeckDealer<'a>,
    control: Control<'a>,
}

struct Variant {
    settings: Settings,
    /// A definition may compile with its default params and not with others.
    program: Result<Arc<Program>, Diagnostic>,
    never_ends: bool,
}

impl<'a> Run<'a> {
    fn new(rulebook: &'a Rulebook, setup: &Setup, batch: &'a Batch, control: Control<'a>) -> Result<Self, Error> {
        let base = rulebook.prepare(setup)?;
        let mut fixed = setup.settings.clone();
        if setup.decks.len() > 1 {
            fixed.players = Some(base.players);
        }
        let compile = |settings: Settings| {
            if control.is_stopped() {
                return Err(nothing_played());
            }
            let program = match rulebook.program(&settings) {
                Err(Error::Faults(mut faults)) if !faults.is_empty() => Err(faults.swap_remove(0)),
                other => Ok(other?),
            };
            Ok(Variant { settings, program, never_ends: false })
        };
        let variants = variety::variants(rulebook, &fixed, &base, batch.seed);
        let variants = variants.into_par_iter().map(compile).collect::<Result<_, Error>>()?;
        let mut run = Self { rulebook, batch, variants, dealer: DeckDealer::new(rulebook, setup, &base), control };
        let played = run.variants.par_iter().take(batch.games.try_into().unwrap_or(usize::MAX));
        let endless: Vec<_> =
            played.map(|it| it.program.as_ref().is_ok_and(|program| run.never_ends(program))).collect();
        run.variants.iter_mut().zip(endless).for_each(|(variant, never_ends)| variant.never_ends = never_ends);
        Ok(run)
    }

    /// A low limit on decisions is the user's way to ask for short games, so it proves nothing.
    fn patience(&self) -> u64 {
        self.batch.max_decisions.max(DEFAULT_MAX_DECISIONS)
    }

    /// Unchecked games tell this many times sooner than checked ones would.
    fn never_ends(&self, program: &Arc<Program>) -> bool {
        let goes_on_for_ever = |number| {
            let (mut seeds, decks) = self.deal(program, number);
            let mut world = World::new(Chance::seeded(seeds.chance));
            let Ok(mut state) = State::start(program, &decks, false, &mut world) else { return false };
            state.play_out(&mut seeds.choices, &mut world, self.patience()).is_ok() && state.ending().is_none()
        };
        (0..TRIES_TO_END).all(|number| !self.control.is_stopped() && goes_on_for_ever(number))
    }

    fn endless_failure(&self, program: &Program) -> Failure {
        let params: String = program.params.iter().map(|(name, value)| format!(", {name}={value}")).collect();
        let (players, decisions) = (program.players, self.patience());
        Failure {
            code: NEVER_ENDS,
            message: format!("none of {TRIES_TO_END} random games ended in {decisions} decisions (players={players}{params})"),
            hint: Some("see with `cardwright run` why no win or loss condition is met; if only skill can meet one, add a `flow.game_length_cap`".into()),
            span: None,
        }
    }

    fn programs(&self) -> impl Iterator<Item = (usize, &Arc<Program>)> {
        self.variants.iter().enumerate().filter_map(|(index, variant)| Some((index, variant.program.as_ref().ok()?)))
    }

    fn variant_of(&self, number: u64) -> usize {
        (number % self.variants.len() as u64) as usize
    }

    fn deal(&self, program: &Program, number: u64) -> (Seeds, Vec<DeckChoice>) {
        let mut seeds = Seeds::of_game(self.batch.seed, number);
        let decks = self.dealer.deal(program.players, &mut seeds.choices);
        (seeds, decks)
    }

    fn empty_tally(&self) -> Tally {
        Tally { reached: vec![Vec::new(); self.variants.len()], ..Tally::default() }
    }

    /// The lean path: no notation and no recording. A failed game is played again by `record`.
    fn play(&self, tally: &mut Tally, numbers: Range<u64>) {
        let mut auditor = Auditor::new();
        for number in numbers {
            let variant = self.variant_of(number);
            let program = match &self.variants[variant].program {
                Ok(program) => program,
                Err(fault) => {
                    let key = CauseKey::Compiling(fault.file.clone(), fault.line, fault.column);
                    tally.add_failures(key, Failures { games: 1, decisions: 0, number, diagnosis: Err(fault.clone()) });
                    continue;
                }
            };
            let variants = self.variants.len() as u64;
            foresee_games(program, number / variants, self.batch.games / variants);
            let (mut seeds, decks) = self.deal(program, number);
            let mut world = World::new(Chance::seeded(seeds.chance));
            world.log = Some(Vec::new());
            world.reached = Some(std::mem::take(&mut tally.reached[variant]));
            let mut decisions = 0;
            let finished = State::start(program, &decks, true, &mut world).and_then(|mut state| {
                while self.goes_on(&state, number) && !self.control.is_stopped() {
                    auditor.step(&mut state, &mut seeds.choices, &mut world).map_err(|failed| failed.failure)?;
                    decisions += 1;
                    world.log.iter_mut().for_each(Vec::clear);
                    world.log_bytes *= usize::from(decisions < LONG_GAME);
                }
                auditor.inspect(&state)?;
                auditor.inspect_table(&state)?;
                if state.ending().is_none() && self.variants[variant].never_ends {
                    return Err(self.endless_failure(program));
                }
                Ok(state.ending().is_some_and(|ending| !ending.capped))
            });
            tally.reached[variant] = world.reached.unwrap_or_default();
            if self.control.is_stopped() {
                return;
            }
            tally.decisions += decisions;
            match finished {
                Ok(true) => tally.finished += 1,
                Ok(false) => tally.capped += 1,
                Err(failure) => {
                    // Work runs out wherever a search happens to be, so that place tells no causes apart.
                    let place = (failure.code != "too-costly").then(|| fault_of(&failure).span);
                    let key = CauseKey::Playing(failure.code, place);
                    tally.add_failures(key, Failures { games: 1, decisions, number, diagnosis: Ok(failure) });
                }
            }
        }
    }

    fn goes_on(&self, state: &State, number: u64) -> bool {
        let is_enough = self.variants[self.variant_of(number)].never_ends && state.decisions() >= LONG_GAME;
        state.ending().is_none() && state.decisions() < self.batch.max_decisions && !is_enough
    }

    fn never_reached(&self, tally: &Tally, records: &[Document]) -> Vec<String> {
        let verdicts = check_files(self.rulebook, records);
        let by_games = self.programs().flat_map(|(index, program)| goals_reached(program, &tally.reached[index]));
        let reached: IndexSet<_> = by_games.chain(verdicts.iter().flat_map(|verdict| &verdict.reached)).collect();
        let goals: IndexSet<_> = self.programs().flat_map(|(_, program)| program.goals()).collect();
        goals.into_iter().filter(|goal| !reached.contains(goal)).cloned().collect()
    }

    fn causes(&self, tally: &Tally) -> Vec<Cause> {
        let mut groups: Vec<_> = tally.failures.values().collect();
        groups.sort_by_key(|failures| (std::cmp::Reverse(failures.games), failures.number));
        let cause = |(rank, failures): (usize, &Failures)| {
            let diagnostic = match &failures.diagnosis {
                Ok(failure) => self.rulebook.diagnose(failure),
                Err(diagnostic) => diagnostic.clone(),
            };
            // A record of a game that goes on would pass.
            let record = (rank < MAX_RECORDS && diagnostic.code != NEVER_ENDS)
                .then(|| self.record(failures.number, &diagnostic));
            Cause { games: failures.games, example: failures.number, diagnostic, record }
        };
        groups.into_iter().enumerate().map(cause).collect()
    }

    /// Plays a failed game again, this time writing it down.
    fn record(&self, number: u64, failure: &Diagnostic) -> String {
        let name = format!("{}: smoke game {number} of seed {}", self.rulebook.name(), self.batch.seed);
        let notes = Notes { name: &name, failure: Some(failure), ..Notes::default() };
        let variant = &self.variants[self.variant_of(number)];
        let Ok(program) = &variant.program else { return record_of_settings(self.rulebook, &variant.settings, &notes) };
        let (seeds, decks) = self.deal(program, number);
        let transcript = match Transcript::new(Arc::clone(program), decks, seeds.chance).with_log().start() {
            Ok(session) => self.audit_until_failure(session, seeds, number),
            Err(failed) => failed.transcript,
        };
        transcript.to_record(self.rulebook, &notes)
    }

    fn audit_until_failure(&self, mut session: Session, mut seeds: Seeds, number: u64) -> Transcript {
        let mut auditor = Auditor::new();
        while self.goes_on(&session.state, number) {
            let (before, checkpoint) = (session.state.clone(), session.checkpoint());
            match auditor.step(&mut session.state, &mut seeds.choices, &mut session.transcript.world) {
                Ok((seat, played)) => {
                    session.transcript.steps.push((seat, Happening::Move(before.write_move(seat, &played))));
                }
                Err(failed) => {
                    // The culprit may have been tried on a copy. Making it here records the chance that it uses.
                    session.go_back(checkpoint);
                    if let Some((seat, culprit)) = failed.culprit {
                        let _known_to_fail = session.apply(seat, &culprit);
                    }
                    break;
                }
            }
        }
        session.transcript
    }
}

#[derive(Default)]
struct Tally {
    finished: u64,
    capped: u64,
    decisions: u64,
    /// For each variant, by the index of the goal in its program.
    reached: Vec<Vec<bool>>,
    failures: BTreeMap<CauseKey, Failures>,
}

/// Failures have one cause if they are of one kind at one place. Messages vary too much to group by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum CauseKey {
    Compiling(String, usize, usize),
    Playing(&'static str, Option<Span>),
}

/// How many games failed for one cause, and the shortest of them.
struct Failures {
    games: u64,
    decisions: u64,
    number: u64,
    /// The failure in play, or why the game did not compile.
    diagnosis: Result<Failure, Diagnostic>,
}

impl Tally {
    fn add_failures(&mut self, key: CauseKey, mut failures: Failures) {
        if let Some(known) = self.failures.remove(&key) {
            let games = known.games + failures.games;
            failures = std::cmp::min_by_key(known, failures, |example| (example.decisions, example.number));
            failures.games = games;
        }
        self.failures.insert(key, failures);
    }

    fn merge(mut self, other: Self) -> Self {
        self.finished += other.finished;
        self.capped += other.capped;
        self.decisions += other.decisions;
        for (flags, more) in self.reached.iter_mut().zip(other.reached) {
            flags.resize(flags.len().max(more.len()), false);
            flags.iter_mut().zip(more).for_each(|(flag, reached)| *flag |= reached);
        }
        for (key, failures) in other.failures {
            self.add_failures(key, failures);
        }
        self
    }
}
