//! Balance: what a series of games shows about a game, and about changes to it.

mod cards;
mod compare;
mod effects;
mod findings;
mod fitness;
mod html;
mod measures;
mod metagame;
mod observer;
mod progress;
mod rows;
mod skill;
mod sweep;
mod tune;
mod versions;
pub mod words;

pub use compare::{Change, Comparison, compare};
pub use findings::{Finding, Tone};
pub use measures::GameRow;
pub use metagame::{Metagame, metagame};
pub use rows::{games_as_csv, games_as_lines};
pub use sweep::{Axis, Column, Sweep, SweepResults};
pub use tune::{Tuning, Wishes, tune};

use crate::learn::LONGEST_GAME;
use crate::series::{Outcome, Watcher, nothing_played};
use crate::shards::{Games, Job, Task};
use crate::simulate::{Tally, Wins};
use crate::{Batch, Control, Error, Estimate, Series, Statistics};
use cards::{CardStatistics, CardTally};
use cardwright_engine::{Scalar, State};
use cardwright_format::Diagnostic;
use effects::Experiment;
use fitness::Fitness;
use indexmap::IndexMap;
use measures::{MeasureStatistics, MeasureTally, Rows};
use observer::{Clock, Observer};
use progress::{ActionStatistics, CourseTally, Distribution, Histogram, Lead, Length, TrackerStatistics};
use serde::{Deserialize, Serialize};
use skill::Matchup;
use std::collections::BTreeMap;

/// The experiment on cards grows with a series, up to one of this many games.
const MOST_GAMES_TO_MATCH: u64 = 4_000;

/// The games that show how long a game should take, and how many times as long a changed one may.
const GAMES_TO_TIME: u64 = 12;
const PATIENCE: u64 = 8;

/// The batch for games with other cards or numbers. Those may never end, and a few would then take all the time.
fn impatient(series: &Series<'_>, batch: &Batch, control: Control<'_>) -> Batch {
    let lengths = (0..GAMES_TO_TIME.min(batch.games)).filter_map(|number| {
        let state = series.play(batch, number, control, None).ok()??;
        state.ending().map(|_| state.decisions())
    });
    let most = lengths.max().map_or(LONGEST_GAME, |longest| (PATIENCE * longest).max(100));
    Batch { max_decisions: batch.max_decisions.min(most), ..*batch }
}

/// How much to measure.
#[derive(Debug, Clone, Copy, Default)]
pub struct Depth {
    /// Whether to watch every decision, for the figures on choices, cards, trackers and the lead.
    pub watches: bool,
    /// The games of each match between a stronger and a weaker bot.
    pub skill_games: u64,
    /// The games of the experiment that gives each card its effect. None for as many as suit the series.
    pub effect_games: Option<u64>,
    /// Whether to keep a row for each game.
    pub keeps_rows: bool,
}

/// What was played, without which no figure means anything.
#[derive(Debug, Clone, Serialize)]
pub struct Conditions {
    pub game: String,
    pub players: usize,
    pub params: IndexMap<String, Scalar>,
    pub seed: u64,
    pub bots: Vec<String>,
    pub bots_rotate: bool,
    pub decks: Vec<String>,
    pub decks_rotate: bool,
}

impl Conditions {
    fn of(series: &Series<'_>, batch: &Batch) -> Self {
        Self {
            game: series.program.name.clone(),
            players: series.program.players,
            params: series.program.params.iter().cloned().collect(),
            seed: batch.seed,
            bots: series.lineup.bots().iter().map(ToString::to_string).collect(),
            bots_rotate: series.lineup.period() > 1,
            decks: series.decks.names.clone(),
            decks_rotate: series.decks.rotates && series.decks.names.len() > 1,
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct EndingStatistics {
    pub reason: String,
    pub games: u64,
    pub share: Estimate,
}

/// The figures that need every decision to be watched.
#[derive(Debug, Clone, Serialize)]
pub struct Detail {
    /// The options at each decision.
    pub choices: Distribution,
    /// The decisions whose options took too much work to list. Only the move that was made counts as offered at these.
    pub unlisted_decisions: u64,
    pub lead: Option<Lead>,
    pub actions: Vec<ActionStatistics>,
    pub cards: Vec<CardStatistics>,
    pub trackers: Vec<TrackerStatistics>,
}

/// All that `simulate` finds.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub conditions: Conditions,
    pub fitness: Fitness,
    /// Whether it was stopped before all its games were played.
    pub interrupted: bool,
    #[serde(flatten)]
    pub statistics: Statistics,
    pub draw_rate: Estimate,
    pub capped_rate: Estimate,
    pub endings: Vec<EndingStatistics>,
    pub length: Length,
    pub skill: Vec<Matchup>,
    pub measures: Vec<MeasureStatistics>,
    #[serde(skip)]
    pub rows: Vec<GameRow>,
    #[serde(flatten)]
    pub detail: Option<Detail>,
    #[serde(skip)]
    sides: usize,
}

#[derive(Serialize, Deserialize)]
struct FullTally {
    scores: Tally,
    endings: BTreeMap<String, u64>,
    /// In rounds, turns and decisions.
    lengths: [Histogram; 3],
    measures: MeasureTally,
    rows: Rows,
    watch: Option<(CardTally, CourseTally)>,
}

const CLOCKS: [Clock; 3] = [Clock::Round, Clock::Turn, Clock::Decision];

impl FullTally {
    fn add(&mut self, series: &Series<'_>, state: &State, number: u64, observer: Option<&Observer>) {
        self.scores.add(series, state, number);
        match self.endings.get_mut(Outcome::reason(state)) {
            Some(games) => *games += 1,
            None => drop(self.endings.insert(Outcome::reason(state).to_owned(), 1)),
        }
        self.lengths.iter_mut().zip(CLOCKS).for_each(|(lengths, clock)| lengths.add(clock.read(&state.glance()), 1));
        if let Some(((cards, course), observer)) = self.watch.as_mut().zip(observer) {
            let outcome = Outcome::of(state);
            cards.add(observer, &outcome, series, number);
            course.add(observer, &outcome);
        }
    }
}

/// The job that a report's figures come from.
#[derive(Serialize, Deserialize)]
struct Survey {
    clock: Clock,
    watches: bool,
    keeps_rows: bool,
}

impl Job for Survey {
    const NAME: &'static str = "survey";
    type Tally = FullTally;

    fn play(&self, games: &mut Games<'_>) -> Result<FullTally, Box<Diagnostic>> {
        let (series, program) = (games.series[0], &games.series[0].program);
        let mut observer = self.watches.then(|| Observer::new(program, self.clock));
        let mut tally = FullTally {
            scores: Tally::new(series),
            endings: BTreeMap::new(),
            lengths: Default::default(),
            measures: MeasureTally::default(),
            rows: Rows::default(),
            watch: self.watches.then(|| (CardTally::new(program), CourseTally::new(program))),
        };
        for number in &mut *games.numbers {
            let watcher = observer.as_mut().map(|observer| observer as &mut dyn Watcher);
            let Some(mut state) = series.play(games.batch, number, games.control, watcher)? else { break };
            let row = tally.measures.add(series, &mut state, number, self.keeps_rows);
            tally.rows.add(number, row.map_err(|failure| Box::new(series.rulebook.diagnose(&failure)))?);
            tally.add(series, &state, number, observer.as_ref());
        }
        Ok(tally)
    }

    fn merge(mut all: FullTally, other: FullTally) -> FullTally {
        all.scores = all.scores.merge(other.scores);
        all.measures.merge(other.measures);
        all.rows.merge(other.rows);
        other.endings.into_iter().for_each(|(reason, games)| *all.endings.entry(reason).or_default() += games);
        all.lengths.iter_mut().zip(&other.lengths).for_each(|(lengths, more)| lengths.merge(more));
        if let Some(((cards, course), more)) = all.watch.as_mut().zip(other.watch) {
            cards.merge(&more.0);
            course.merge(&more.1);
        }
        all
    }
}

/// Plays a worker's task, whichever job it is of. None if it is of no job that is known here.
pub(crate) fn play_task(task: &Task<'_>) -> Option<Vec<u8>> {
    let jobs = [
        Task::play_as::<Wins>,
        Task::play_as::<Survey>,
        Task::play_as::<compare::Pairs>,
        Task::play_as::<effects::Pilot>,
        Task::play_as::<effects::Exchanges>,
        Task::play_as::<fitness::Trial>,
        Task::play_as::<metagame::Meetings>,
    ];
    jobs.into_iter().find_map(|play| play(task))
}

/// Plays a series and gives its figures. None if it was stopped before any game had ended.
fn study_if_played(
    series: &Series<'_>,
    batch: &Batch,
    depth: Depth,
    control: Control<'_>,
) -> Result<Option<Report>, Error> {
    series.lineup.prepare_for_games(control)?;
    (control.begin)("games", batch.games);
    let (program, clock) = (&series.program, Clock::of(&series.program, &series.decks.choices));
    let survey = Survey { clock, watches: depth.watches, keeps_rows: depth.keeps_rows };
    let FullTally { scores, endings, lengths, measures, rows, watch } = control.tally(&survey, &[series], batch)?;
    let Some(statistics) = scores.finish(series) else { return Ok(None) };

    let games = statistics.games;
    let ending = |(reason, count)| EndingStatistics { reason, games: count, share: Estimate::rate(count, games) };
    let mut endings: Vec<_> = endings.into_iter().map(ending).collect();
    endings.sort_by_key(|ending| std::cmp::Reverse(ending.games));
    let [rounds, turns, decisions] = lengths.map(|lengths| lengths.finish());
    Ok(Some(Report {
        findings: Vec::new(),
        conditions: Conditions::of(series, batch),
        fitness: Fitness::default(),
        skill: Vec::new(),
        measures: measures.finish(program),
        rows: rows.finish(),
        interrupted: control.is_stopped(),
        draw_rate: Estimate::rate(statistics.draws, games),
        capped_rate: Estimate::rate(statistics.capped, games),
        statistics,
        endings,
        length: Length { clock, rounds, turns, decisions },
        detail: watch.map(|(cards, course)| Detail {
            choices: course.choices(),
            unlisted_decisions: course.unlisted,
            lead: course.lead(program),
            actions: course.actions(program),
            cards: cards.finish(program),
            trackers: course.trackers(program, &Observer::new(program, clock), games),
        }),
        sides: program.sides,
    }))
}

/// Plays a series and reports on it. If it is stopped, the report is of the games that had ended.
pub fn study(series: &Series<'_>, batch: &Batch, depth: Depth, control: Control<'_>) -> Result<Report, Error> {
    let mut report = study_if_played(series, batch, depth, control)?.ok_or_else(nothing_played)?;
    report.fitness = Fitness::of(series, batch, control)?;
    if let Some(detail) = &mut report.detail {
        // Random bots give no verdict, so their figures need not be as close.
        let asked = batch.games.min(MOST_GAMES_TO_MATCH);
        let usual = || if series.lineup.is_all_random() { asked } else { series.games_for(asked, 0.75, 20) };
        let batch = Batch { games: depth.effect_games.unwrap_or_else(usual), ..*batch };
        if batch.games > 0 {
            let batch = impatient(series, &batch, control);
            let effects = Experiment::new(series, &batch, control)?.run(&batch, control)?;
            cards::add_effects(&mut detail.cards, &effects, report.fitness.is_fit);
        }
    }
    report.skill = skill::matches(series, &Batch { games: depth.skill_games, ..*batch }, control)?;
    report.interrupted = control.is_stopped();
    report.findings = findings::of(&report);
    Ok(report)
}

/// Results that can be saved as a page and as a spreadsheet, besides as JSON.
pub trait Results: Serialize {
    /// One page that needs no other file.
    fn to_html(&self) -> String;
    fn to_csv(&self) -> Vec<u8>;
}

impl Results for Report {
    fn to_html(&self) -> String {
        html::report(self)
    }

    fn to_csv(&self) -> Vec<u8> {
        rows::by_figure(self)
    }
}

impl Results for Comparison {
    fn to_html(&self) -> String {
        html::comparison(self)
    }

    fn to_csv(&self) -> Vec<u8> {
        rows::comparison(self)
    }
}

impl Results for SweepResults {
    fn to_html(&self) -> String {
        html::sweep(self)
    }

    fn to_csv(&self) -> Vec<u8> {
        rows::sweep(self)
    }
}

impl Results for Tuning {
    fn to_html(&self) -> String {
        html::tuning(self)
    }

    fn to_csv(&self) -> Vec<u8> {
        rows::by_figure(self)
    }
}

impl Results for Metagame {
    fn to_html(&self) -> String {
        html::metagame(self)
    }

    fn to_csv(&self) -> Vec<u8> {
        rows::by_figure(self)
    }
}
