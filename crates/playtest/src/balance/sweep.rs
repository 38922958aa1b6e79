//! One game at every point of a grid of params and card fields.

use super::cards::CardStatistics;
use super::findings::{Finding, Tone};
use super::fitness::Fitness;
use super::measures::{GameRow, labelled};
use super::versions::{Knob, Versions, label, written};
use super::words::{counted, percent, points, rate};
use super::{Conditions, Depth, study_if_played};
use crate::series::nothing_played;
use crate::{Batch, Control, Error, Estimate, Plan, Rulebook, Series, Statistics, win_rows};
use indexmap::IndexMap;
use serde::Serialize;
use std::collections::BTreeMap;
use std::str::FromStr;

const MOST_POINTS: usize = 10_000;
const HOW_TO_VARY: &str = "write PARAM=1,2,3 or CARD.FIELD=1..5, with a step if you like: 10..50:10";

/// A param, or a field of a card, with the values to try.
#[derive(Debug, Clone, Serialize)]
pub struct Axis {
    pub name: String,
    pub values: Vec<String>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or(HOW_TO_VARY)?;
        let mut values = Vec::new();
        for item in list.split(',').map(str::trim) {
            let Some((first, rest)) = item.split_once("..") else {
                values.push(Some(item).filter(|item| !item.is_empty()).ok_or("a value is empty")?.to_owned());
                continue;
            };
            let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
            let numbers = [first, last.trim_start_matches('='), step].map(|number| number.trim().parse::<i64>().ok());
            match numbers {
                [Some(first), Some(last), Some(step @ 1..)] if first <= last => values
                    .extend((first..=last).step_by(step as usize).take(MOST_POINTS + 1).map(|value| value.to_string())),
                _ => return Err(format!("`{item}` is no rising range of whole numbers; {HOW_TO_VARY}")),
            }
        }
        if values.len() > MOST_POINTS {
            return Err(format!("there are more than {MOST_POINTS} values; use a larger step"));
        }
        match values.iter().enumerate().find(|(at, value)| values[..*at].contains(value)) {
            Some((_, value)) => Err(format!("the value `{value}` is given twice")),
            None => Ok(Self { name: name.trim().to_owned(), values }),
        }
    }
}

/// A grid of versions of one game.
pub struct Sweep<'a> {
    versions: Versions<'a>,
    axes: Vec<Axis>,
    /// The ids of the cards that vary.
    cards: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SweepResults {
    pub findings: Vec<Finding>,
    /// Without the params that vary.
    pub conditions: Conditions,
    /// In the game as it stands.
    pub fitness: Fitness,
    pub interrupted: bool,
    pub axes: Vec<Axis>,
    /// The unit of `length`.
    pub clock: &'static str,
    /// The last axis changes fastest.
    pub points: Vec<Point>,
    #[serde(skip)]
    pub sides: usize,
    #[serde(skip)]
    pub rows: Vec<GameRow>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Point {
    pub values: IndexMap<String, String>,
    #[serde(flatten)]
    pub statistics: Statistics,
    pub draw_rate: Estimate,
    pub capped_rate: Estimate,
    pub length: Estimate,
    /// The cards whose fields vary.
    pub cards: Vec<CardStatistics>,
}

/// A figure of every point.
pub struct Column {
    pub title: String,
    pub is_rate: bool,
    /// Whether it is one rate less another, and so in points.
    is_difference: bool,
    pub values: Vec<Option<Estimate>>,
}

impl Column {
    /// "52.1% ± 3.1", with the longer arm of the interval.
    pub fn in_brief(&self, found: &Estimate) -> String {
        let (value, margin) = (found.value, found.margin());
        if self.is_difference {
            format!("{} ± {:.1}", points(value), 100.0 * margin)
        } else if self.is_rate {
            format!("{} ± {:.1}", percent(value), 100.0 * margin)
        } else {
            format!("{value:.1} ± {margin:.1}")
        }
    }
}

impl SweepResults {
    pub fn columns(&self) -> Vec<Column> {
        let column = |title: String, is_rate, of: &dyn Fn(&Point) -> Option<Estimate>| Column {
            title,
            is_rate,
            is_difference: false,
            values: self.points.iter().map(of).collect(),
        };
        let first = &self.points[0];
        let rows = win_rows(&first.statistics).into_iter().enumerate().filter(|(_, row)| row.is_side_or_entrant);
        let wins = |at: usize| move |point: &Point| Some(win_rows(&point.statistics).get(at)?.win_rate);
        let mut columns: Vec<_> =
            rows.map(|(at, row)| column(format!("Wins of {}", row.label), true, &wins(at))).collect();
        let undecided = [
            column("Draws".into(), true, &|point| Some(point.draw_rate)),
            column("Capped".into(), true, &|point| Some(point.capped_rate)),
        ];
        columns
            .extend(undecided.into_iter().filter(|column| column.values.iter().flatten().any(|rate| rate.value > 0.0)));
        columns.push(column(format!("Length in {}s", self.clock), false, &|point| Some(point.length)));
        for (at, card) in first.cards.iter().enumerate() {
            let used = |point: &Point| Some(Estimate::rate(point.cards.get(at)?.used, point.statistics.games));
            columns.push(column(format!("Use of {}", card.id), true, &used));
            let edge = column(format!("Edge with {}", card.id), true, &|point| point.cards.get(at)?.difference);
            columns.push(Column { is_difference: true, ..edge });
        }
        columns
    }
}

impl Point {
    /// "hand_size=5, bolt.cost=2".
    pub fn label(&self) -> String {
        label(&self.values)
    }
}

impl<'a> Sweep<'a> {
    pub fn new(rulebook: &'a Rulebook, axes: Vec<Axis>) -> Result<Self, Error> {
        if axes.is_empty() {
            return Err(Error::call("nothing is varied", HOW_TO_VARY));
        }
        if let Some((_, axis)) =
            axes.iter().enumerate().find(|(at, axis)| axes[..*at].iter().any(|other| other.name == axis.name))
        {
            return Err(Error::call(format!("`{}` is varied twice", axis.name), "give all its values in one --vary"));
        }
        if axes.iter().fold(1_usize, |points, axis| points.saturating_mul(axis.values.len())) > MOST_POINTS {
            return Err(Error::call(format!("the grid has more than {MOST_POINTS} points"), "try fewer values"));
        }
        let versions = Versions::new(rulebook);
        let knobs: Vec<_> = axes.iter().map(|axis| versions.knob(&axis.name)).collect::<Result<_, _>>()?;
        let cards =
            knobs.into_iter().filter_map(|knob| if let Knob::Field { id, .. } = knob { Some(id) } else { None });
        Ok(Self { versions, axes, cards: cards.collect() })
    }

    pub fn points(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    fn values_at(&self, mut point: usize) -> IndexMap<String, String> {
        let mut values: IndexMap<_, _> = (self.axes.iter().rev())
            .map(|axis| {
                let value = axis.values[point % axis.values.len()].clone();
                point /= axis.values.len();
                (axis.name.clone(), value)
            })
            .collect();
        values.reverse();
        values
    }

    /// Plays the same seeds at every point. If it is stopped, the results are of the points that had begun. Bots learn the
    /// game as it stands, and adapt to each point.
    pub fn run(&self, plan: &Plan, batch: &Batch, control: Control<'_>) -> Result<SweepResults, Error> {
        let original = plan.series(self.versions.rulebook)?;
        let adapted = |_: &Rulebook, program: &_| original.lineup.learner().adapted(program, &plan.setup.decks);
        // A bad value must not come to light only after an hour of play.
        for point in (0..self.points()).take_while(|_| !control.is_stopped()) {
            self.versions.with_series(plan, &self.values_at(point), adapted, |_| Ok(()))?;
        }
        let (ids, fitness) = (&self.cards, Fitness::of(&original, batch, control)?);
        let depth = Depth { watches: !ids.is_empty(), keeps_rows: plan.keeps_rows, ..Depth::default() };
        (control.begin)("games", batch.games.saturating_mul(self.points() as u64));
        let play = |series: &Series<'_>| {
            let prepared = series.lineup.prepare_for_games(control.quiet());
            match prepared
                .and_then(|()| study_if_played(series, batch, depth, Control { begin: &|_, _| {}, ..control }))
            {
                Err(Error::Call { .. }) if control.is_stopped() => Ok(None),
                played => played,
            }
        };
        let grid: Vec<_> = (0..self.points()).map(|point| self.values_at(point)).collect();
        let reports = control.each(&grid, |values| {
            let mut report =
                if control.is_stopped() { None } else { self.versions.with_series(plan, values, adapted, play)? };
            // Thousands of whole reports would fill the memory.
            let cards = report.as_mut().and_then(|report| report.detail.take()).into_iter().flat_map(|it| it.cards);
            Ok(report.zip(Some(Vec::from_iter(cards.filter(|card| ids.contains(&card.id))))))
        })?;
        let (mut first, mut points, mut rows) = (None, Vec::new(), Vec::new());
        for (values, (report, cards)) in grid.into_iter().zip(reports).filter_map(|(values, it)| Some((values, it?))) {
            let &mut (_, clock, _) = first.get_or_insert((report.conditions, report.length.clock, report.sides));
            let labels = || values.iter().map(|(name, value)| (name.as_str(), written(value)));
            rows.extend(report.rows.into_iter().map(|row| labelled(labels(), row)));
            points.push(Point {
                values,
                statistics: report.statistics,
                draw_rate: report.draw_rate,
                capped_rate: report.capped_rate,
                length: report.length.in_unit(clock).mean,
                cards,
            });
        }
        let (mut conditions, clock, sides) = first.ok_or_else(nothing_played)?;
        conditions.params.retain(|name, _| !self.axes.iter().any(|axis| axis.name == *name));
        let (axes, interrupted) = (self.axes.clone(), control.is_stopped());
        let mut results = SweepResults {
            findings: Vec::new(),
            conditions,
            fitness,
            interrupted,
            axes,
            clock: clock.noun(),
            points,
            sides,
            rows,
        };
        results.findings = findings(&results);
        Ok(results)
    }
}

fn findings(results: &SweepResults) -> Vec<Finding> {
    let note = |code, text| Finding::new(code, Tone::Note, text);
    let mut findings = results.fitness.findings();
    let is_idle = |axis: &&Axis| {
        let rest = |point: &Point| {
            point.values.iter().filter(|(name, _)| **name != axis.name).map(|(_, value)| value.clone()).collect()
        };
        let mut lines: BTreeMap<Vec<String>, Vec<&Point>> = BTreeMap::new();
        results.points.iter().for_each(|point| lines.entry(rest(point)).or_default().push(point));
        let are_alike = |line: &Vec<&Point>| {
            line.iter().all(|point| (&point.statistics, point.length) == (&line[0].statistics, line[0].length))
        };
        axis.values.len() > 1 && !results.interrupted && lines.values().all(are_alike)
    };
    let idle: Vec<&Axis> = results.axes.iter().filter(is_idle).collect();
    for axis in &idle {
        let text = format!(
            "{} changes nothing: the games came out the same at each of its values. If it is a card's, see that a deck which is played holds the card, and that the rules read the value.",
            axis.name
        );
        findings.push(Finding::new("changes-nothing", Tone::Concern, text));
    }
    if idle.len() == results.axes.len() {
        return findings;
    }
    // Where decks move round the seats, the seats even out whatever the decks do.
    let conditions = &results.conditions;
    let is_of_decks = conditions.decks_rotate && conditions.decks.iter().any(|deck| *deck != conditions.decks[0]);
    let best = |point: &Point| {
        let (seats, decks) = (point.statistics.seats[..results.sides].iter(), point.statistics.decks.iter());
        let wins = if is_of_decks { decks.map(|deck| deck.wins).max() } else { seats.map(|seat| seat.wins).max() };
        Estimate::rate(wins.unwrap_or(0), point.statistics.decided())
    };
    let decided = results.points.iter().filter(|point| results.sides > 1 && point.statistics.decided() > 0);
    if let Some(evenest) =
        decided.min_by(|a, b| best(a).value.total_cmp(&best(b).value)).filter(|_| results.fitness.is_fit)
    {
        let noun = if is_of_decks { "deck" } else { "side" };
        let text = format!(
            "Wins are shared most evenly at {}, where the best {noun} takes {} of decided games.",
            evenest.label(),
            rate(&best(evenest))
        );
        findings.push(note("evenest", text));
    }
    let by_length = |a: &&Point, b: &&Point| a.length.value.total_cmp(&b.length.value);
    if let Some((shortest, longest)) =
        results.points.iter().min_by(by_length).zip(results.points.iter().max_by(by_length))
    {
        findings.push(note(
            "length",
            match shortest.length.high < longest.length.low {
                true => format!(
                    "Games are shortest at {} ({:.1} {}s) and longest at {} ({:.1}).",
                    shortest.label(),
                    shortest.length.value,
                    results.clock,
                    longest.label(),
                    longest.length.value
                ),
                false => "The length of games is much the same at every point.".to_owned(),
            },
        ));
    }
    if results.interrupted {
        let text = format!(
            "The run was stopped early, after {}. The last may have fewer games.",
            counted(results.points.len() as u64, "point")
        );
        findings.push(note("interrupted", text));
    }
    findings
}
