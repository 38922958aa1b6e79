//! The measures that a game declares, and the row that each game gives.

use super::CLOCKS;
use crate::estimate::Moments;
use crate::series::Outcome;
use crate::{Estimate, Series};
use cardwright_engine::{Failure, Program, State};
use cardwright_format::Diagnostic;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

#[derive(Debug, Clone, Serialize)]
pub struct MeasureStatistics {
    pub id: String,
    pub name: String,
    /// Whether its values are shares of seats, rather than means.
    pub is_rate: bool,
    pub groups: Vec<GroupStatistics>,
}

#[derive(Debug, Clone, Serialize)]
pub struct GroupStatistics {
    /// What `by` gave, or "all".
    pub name: String,
    /// The seats that fell in it, over all games.
    pub seats: u64,
    pub value: Estimate,
}

/// By measure, then by group. Groups that are numbers are in their order.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct MeasureTally(BTreeMap<(usize, Option<i64>, String), Moments>);

/// One game, as a line of a table.
pub type GameRow = Map<String, Value>;

/// Rows by their games' numbers. They are JSON text, which can travel in a tally.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rows(Vec<(u64, String)>);

impl Rows {
    pub fn add(&mut self, number: u64, row: Option<GameRow>) {
        self.0.extend(row.map(|row| (number, Value::from(row).to_string())));
    }

    /// For an experiment that keeps no measures.
    pub fn add_game(&mut self, series: &Series<'_>, state: &mut State, number: u64) -> Result<(), Box<Diagnostic>> {
        let row = MeasureTally::default().add(series, state, number, true);
        self.add(number, row.map_err(|failure| Box::new(series.rulebook.diagnose(&failure)))?);
        Ok(())
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn finish(mut self) -> Vec<GameRow> {
        self.0.sort_by_key(|(number, _)| *number);
        self.0.iter().map(|(_, row)| serde_json::from_str(row).expect("it was written as JSON")).collect()
    }
}

/// Puts in front of a row the columns that say which part of an experiment it is from.
pub(super) fn labelled<'a>(labels: impl IntoIterator<Item = (&'a str, Value)>, row: GameRow) -> GameRow {
    // A param may well be called `rounds`.
    let free = |name: &str| if row.contains_key(name) { format!("given_{name}") } else { name.to_owned() };
    let mut all = GameRow::from_iter(labels.into_iter().map(|(name, value)| (free(name), value)));
    all.extend(row);
    all
}

impl MeasureTally {
    /// Adds a game that has ended, and gives its row if that is wanted.
    pub fn add(
        &mut self,
        series: &Series<'_>,
        state: &mut State,
        number: u64,
        wants_row: bool,
    ) -> Result<Option<GameRow>, Failure> {
        let (program, outcome) = (&series.program, Outcome::of(state));
        let mut row = wants_row.then(|| {
            let lengths = CLOCKS.map(|clock| (format!("{}s", clock.noun()), clock.read(&state.glance()).into()));
            GameRow::from_iter(
                [("game".into(), number.into()), ("ending".into(), Outcome::reason(state).into())]
                    .into_iter()
                    .chain(lengths),
            )
        });
        for seat in (0..program.players).filter(|_| wants_row || !program.advice.measures.is_empty()) {
            let mut put = |name: &str, value: Value| {
                row.iter_mut().for_each(|row| drop(row.insert(format!("seat_{seat}_{name}"), value.clone())))
            };
            put("bot", series.lineup.bot(seat, number).to_string().into());
            series
                .decks
                .names
                .get(series.decks.index(&series.lineup, seat, number))
                .into_iter()
                .for_each(|deck| put("deck", deck.as_str().into()));
            put("won", outcome.has_won(seat).into());
            put("payoff", Outcome::payoff(state, seat).into());
            for (position, measure) in program.advice.measures.iter().enumerate() {
                let reading = state.measure(measure, seat, outcome.has_won(seat))?;
                put(&measure.id, reading.as_ref().map(|(value, _)| *value).into());
                if measure.by.is_some() {
                    put(&format!("{}_by", measure.id), reading.as_ref().map(|(_, groups)| groups.join(" ")).into());
                }
                for (value, group) in
                    reading.into_iter().flat_map(|(value, groups)| groups.into_iter().map(move |group| (value, group)))
                {
                    self.0.entry((position, group.parse().ok(), group)).or_default().add(value);
                }
            }
        }
        Ok(row)
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, more)| self.0.entry(key).or_default().merge(&more));
    }

    pub fn finish(&self, program: &Program) -> Vec<MeasureStatistics> {
        let statistics = program.advice.measures.iter().enumerate().map(|(position, measure)| {
            let groups = self.0.iter().filter(|(key, _)| key.0 == position).map(|(key, sums)| GroupStatistics {
                name: key.2.clone(),
                seats: sums.count,
                value: if measure.is_rate { Estimate::rate(sums.sum as u64, sums.count) } else { sums.mean() },
            });
            MeasureStatistics {
                id: measure.id.clone(),
                name: measure.name.clone(),
                is_rate: measure.is_rate,
                groups: groups.collect(),
            }
        });
        statistics.collect()
    }
}
