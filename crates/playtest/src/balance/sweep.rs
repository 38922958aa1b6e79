//! One game at every point of a grid of params and card fields.

use super::cards::CardStatistics;
use super::findings::{Finding, Tone};
use super::words::{counted, percent, points, rate};
use super::{Conditions, Depth, study_if_played};
use crate::series::nothing_played;
use crate::{Batch, Control, Error, Estimate, Rulebook, Series, Statistics, win_rows};
use cardwright_format::MemoryFiles;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use std::str::FromStr;

const MOST_POINTS: usize = 1_000;
/// The name of a version whose fields are changed.
const VARIANT: &str = "variant.json";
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

/// Where an axis puts its values.
enum Knob {
    Param,
    /// The position of an entry of `content.cards`, and the keys from there.
    Field {
        entry: usize,
        id: String,
        path: Vec<String>,
    },
}

/// A grid of versions of one game.
pub struct Sweep<'a> {
    rulebook: &'a Rulebook,
    /// The game as one file, in which fields are changed.
    standalone: Value,
    axes: Vec<Axis>,
    knobs: Vec<Knob>,
}

/// Makes a version ready to play, given the params that the grid sets for it.
pub type Seating<'s> = &'s dyn for<'r> Fn(&'r Rulebook, Vec<(String, String)>) -> Result<Series<'r>, Error>;

#[derive(Debug, Clone, Serialize)]
pub struct SweepResults {
    pub findings: Vec<Finding>,
    /// Without the params that vary.
    pub conditions: Conditions,
    pub interrupted: bool,
    pub axes: Vec<Axis>,
    /// The unit of `length`.
    pub clock: &'static str,
    /// The last axis changes fastest.
    pub points: Vec<Point>,
    #[serde(skip)]
    pub sides: usize,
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
        label(self.values.iter())
    }
}

fn label<'v>(values: impl Iterator<Item = (&'v String, &'v String)>) -> String {
    values.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
}

impl<'a> Sweep<'a> {
    pub fn new(rulebook: &'a Rulebook, axes: Vec<Axis>) -> Result<Self, Error> {
        if let Some((_, axis)) =
            axes.iter().enumerate().find(|(at, axis)| axes[..*at].iter().any(|other| other.name == axis.name))
        {
            return Err(Error::call(format!("`{}` is varied twice", axis.name), "give all its values in one --vary"));
        }
        if axes.iter().fold(1_usize, |points, axis| points.saturating_mul(axis.values.len())) > MOST_POINTS {
            return Err(Error::call(format!("the grid has more than {MOST_POINTS} points"), "try fewer values"));
        }
        let standalone = rulebook.loaded.to_standalone_json();
        let knobs = axes.iter().map(|axis| knob(rulebook, &standalone, &axis.name)).collect::<Result<_, _>>()?;
        Ok(Self { rulebook, standalone, axes, knobs })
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

    /// Runs something on the version at a point.
    fn with_series<T>(
        &self,
        values: &IndexMap<String, String>,
        seat: Seating<'_>,
        run: impl FnOnce(&Series<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (mut params, mut changed) = (Vec::new(), None);
        for (knob, (name, value)) in self.knobs.iter().zip(values) {
            match knob {
                Knob::Param => params.push((name.clone(), value.clone())),
                Knob::Field { entry, path, .. } => {
                    let card = &mut changed.get_or_insert_with(|| self.standalone.clone())["content"]["cards"][entry];
                    let written = serde_json::from_str(value)
                        .ok()
                        .filter(|value: &Value| value.is_number() || value.is_boolean());
                    *path.iter().fold(card, child) = written.unwrap_or_else(|| value.as_str().into());
                }
            }
        }
        let Some(changed) = changed else { return run(&seat(self.rulebook, params)?) };
        // A fault's place would be in a file that exists only in memory.
        let blame = |error| match error {
            Error::Faults(found) if found.iter().any(|fault| fault.file == VARIANT) => {
                let first = found
                    .iter()
                    .find(|fault| fault.severity == cardwright_format::Severity::Error)
                    .unwrap_or(&found[0]);
                Error::Call {
                    message: format!("with {}: {}", label(values.iter()), first.message),
                    hint: first.hint.clone(),
                }
            }
            other => other,
        };
        let rulebook =
            Rulebook::load(&MemoryFiles::from_iter([(VARIANT, changed.to_string())]), VARIANT).map_err(blame)?;
        seat(&rulebook, params).and_then(|series| run(&series)).map_err(blame)
    }

    /// Plays the same seeds at every point. If it is stopped, the results are of the points that had begun.
    pub fn run(&self, seat: Seating<'_>, batch: &Batch, control: Control<'_>) -> Result<SweepResults, Error> {
        // A bad value must not come to light only after an hour of play.
        for point in (0..self.points()).take_while(|_| !control.is_stopped()) {
            self.with_series(&self.values_at(point), seat, |_| Ok(()))?;
        }
        let ids: Vec<&String> = self
            .knobs
            .iter()
            .filter_map(|knob| if let Knob::Field { id, .. } = knob { Some(id) } else { None })
            .collect();
        let depth = Depth { watches: !ids.is_empty(), skill_games: 0 };
        let (mut first, mut points) = (None, Vec::new());
        for values in (0..self.points()).map(|point| self.values_at(point)) {
            let Some(report) =
                self.with_series(&values, seat, |series| study_if_played(series, batch, depth, control))?
            else {
                break;
            };
            let &mut (_, clock, _) = first.get_or_insert((report.conditions, report.length.clock, report.sides));
            let cards = report.detail.into_iter().flat_map(|detail| detail.cards);
            points.push(Point {
                values,
                statistics: report.statistics,
                draw_rate: report.draw_rate,
                capped_rate: report.capped_rate,
                length: report.length.in_unit(clock).mean,
                cards: cards.filter(|card| ids.contains(&&card.id)).collect(),
            });
        }
        let (mut conditions, clock, sides) = first.ok_or_else(nothing_played)?;
        conditions.params.retain(|name, _| !self.axes.iter().any(|axis| axis.name == *name));
        let (axes, interrupted) = (self.axes.clone(), control.is_stopped());
        let mut results =
            SweepResults { findings: Vec::new(), conditions, interrupted, axes, clock: clock.noun(), points, sides };
        results.findings = findings(&results);
        Ok(results)
    }
}

fn knob(rulebook: &Rulebook, standalone: &Value, name: &str) -> Result<Knob, Error> {
    let params = &rulebook.definition().params;
    if params.contains_key(name) {
        return Ok(Knob::Param);
    }
    let Some((first_word, _)) = name.split_once('.') else {
        return Err(match Error::unknown("param", name, params.keys().map(|name| name.as_str())) {
            Error::Call { message, hint } => {
                Error::call(message, hint.map_or(String::new(), |hint| hint + "; ") + "for a card, write CARD.FIELD")
            }
            other => other,
        });
    };
    let cards = standalone["content"]["cards"].as_array().map_or(&[][..], Vec::as_slice);
    let ids = || cards.iter().map(|card| card["id"].as_str().unwrap_or_default());
    let matching =
        ids().enumerate().filter_map(|(entry, id)| Some((entry, id, name.strip_prefix(id)?.strip_prefix('.')?)));
    let Some((entry, id, keys)) = matching.max_by_key(|(_, id, _)| id.len()) else {
        return Err(Error::unknown("card", first_word, ids()));
    };
    let mut path: Vec<String> = keys.split('.').map(str::to_owned).collect();
    if path.len() == 1 && !matches!(keys, "cost" | "count") {
        path.insert(0, "attributes".into());
    }
    // A field may be left to its default, and loading will check its name. Anything deeper must be there already.
    if path.len() > 1 && path[0] != "attributes" || path.len() > 2 {
        path.iter().try_fold(&cards[entry], |value, key| {
            let found = key.parse::<usize>().ok().and_then(|at| value.get(at)).or_else(|| value.get(key));
            found.ok_or_else(|| match value {
                Value::Array(items) => Error::call(
                    format!("`{name}` has `{key}` where a list is"),
                    format!("give a position below {}", items.len()),
                ),
                _ => Error::unknown("key", key, value.as_object().into_iter().flat_map(|members| members.keys())),
            })
        })?;
    }
    Ok(Knob::Field { entry, id: id.to_owned(), path })
}

/// The member of an object or a list. Where there is none, an object gets it.
fn child<'v>(value: &'v mut Value, key: &String) -> &'v mut Value {
    if let Some(at) = key.parse::<usize>().ok().filter(|&at| value.get(at).is_some()) {
        return &mut value[at];
    }
    if !value.is_object() {
        *value = Value::Object(serde_json::Map::new());
    }
    &mut value[key]
}

fn findings(results: &SweepResults) -> Vec<Finding> {
    let note = |code, text| Finding::new(code, Tone::Note, text);
    let mut findings = Vec::new();
    let best_side = |point: &Point| {
        let wins = point.statistics.seats[..results.sides].iter().map(|seat| seat.wins).max();
        Estimate::rate(wins.unwrap_or(0), point.statistics.decided())
    };
    let decided = results.points.iter().filter(|point| results.sides > 1 && point.statistics.decided() > 0);
    if let Some(evenest) = decided.min_by(|a, b| best_side(a).value.total_cmp(&best_side(b).value)) {
        let text = format!(
            "Wins are shared most evenly at {}, where the best side takes {} of decided games.",
            evenest.label(),
            rate(&best_side(evenest))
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
