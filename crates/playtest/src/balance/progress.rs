//! How games go: their length, their choices, their trackers and their lead.

use super::observer::{Clock, MOST_OPTIONS, Observer};
use crate::Estimate;
use crate::estimate::Moments;
use crate::series::Outcome;
use cardwright_engine::Program;
use cardwright_engine::ids::ti_vec;
use cardwright_engine::program::Storage;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The lead is looked at after each tenth of a game but the last.
const TENTHS: usize = 9;
/// A tracker is shown up to the last period that one game in this many reaches.
const RAREST_PERIOD: u64 = 10;

/// How often each whole number occurred.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Histogram(BTreeMap<u64, u64>);

#[derive(Debug, Clone, Serialize)]
pub struct Distribution {
    pub mean: Estimate,
    pub min: u64,
    pub percentile_5: u64,
    pub median: u64,
    pub percentile_95: u64,
    pub max: u64,
    /// Each value, with how often it occurred.
    pub counts: Vec<(u64, u64)>,
}

impl Histogram {
    pub fn add(&mut self, value: u64, times: u64) {
        *self.0.entry(value).or_default() += times;
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&value, &times)| self.add(value, times));
    }

    pub fn finish(&self) -> Distribution {
        let mut moments = Moments::default();
        self.0.iter().for_each(|(&value, &times)| moments.add_many(value as i64, times));
        let percentile = |percent: u64| {
            let mut so_far = 0;
            let reached = self.0.iter().find(|&(_, &times)| {
                so_far += u128::from(times);
                so_far * 100 >= u128::from(moments.count) * u128::from(percent)
            });
            reached.map_or(0, |(&value, _)| value)
        };
        Distribution {
            mean: moments.mean(),
            min: percentile(0),
            percentile_5: percentile(5),
            median: percentile(50),
            percentile_95: percentile(95),
            max: percentile(100),
            counts: self.0.iter().map(|(&value, &times)| (value, times)).collect(),
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct ActionStatistics {
    pub id: String,
    /// For a choice inside an effect, which is counted apart from actions and from other choices: its question.
    pub question: Option<String>,
    /// The decisions at which it could be taken, and at which it was.
    pub offered: u64,
    pub taken: u64,
}

#[derive(Debug, Clone, Serialize)]
pub struct TrackerStatistics {
    pub id: String,
    pub name: String,
    /// Whether a period's value is its highest, rather than its first.
    pub is_peak: bool,
    pub lines: Vec<TrackerLine>,
}

#[derive(Debug, Clone, Serialize)]
pub struct TrackerLine {
    /// "seat 0", "team 1" or "game".
    pub holder: String,
    /// For each period, over the games that lasted so long.
    pub means: Vec<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Lead {
    /// In each game.
    pub changes: Distribution,
    /// Of the decided games that had a leader halfway, the share that the leader did not win.
    pub comebacks: Option<Estimate>,
    /// How often the leader after one tenth, two tenths and so on of a decided game won it.
    pub leader_wins: Vec<Option<Estimate>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct CourseTally {
    /// By the number of options.
    options: Vec<u64>,
    pub unlisted: u64,
    actions: Vec<(u64, u64)>,
    /// The games that reached each period, and the sums of their readings.
    reached: Vec<u64>,
    readings: Vec<i128>,
    lead_changes: Histogram,
    /// For each tenth, the games with a leader and those that it won.
    leads: [(u64, u64); TENTHS],
}

impl CourseTally {
    pub fn new(program: &Program) -> Self {
        Self {
            options: vec![0; MOST_OPTIONS + 1],
            unlisted: 0,
            actions: vec![(0, 0); program.actions.len()],
            reached: Vec::new(),
            readings: Vec::new(),
            lead_changes: Histogram::default(),
            leads: Default::default(),
        }
    }

    pub fn add(&mut self, observer: &Observer, outcome: &Outcome) {
        self.unlisted += observer.unlisted;
        observer.options.iter().for_each(|&options| self.options[usize::from(options)] += 1);
        for (sums, &(offered, taken)) in self.actions.iter_mut().zip(&observer.actions) {
            *sums = (sums.0 + u64::from(offered), sums.1 + u64::from(taken));
        }
        let periods = observer.readings.len() / observer.gauges.len().max(1);
        add_padded(&mut self.reached, std::iter::repeat_n(1, periods));
        add_padded(&mut self.readings, observer.readings.iter().map(|&reading| i128::from(reading)));
        self.lead_changes.add(observer.lead_changes(), 1);
        for (tenth, (led, won)) in (1..).zip(&mut self.leads).filter(|_| outcome.is_decided()) {
            if let Some(&Some(side)) = observer.leaders.get(observer.leaders.len() * tenth / 10) {
                (*led, *won) = (*led + 1, *won + u64::from(outcome.has_won(side.into())));
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.unlisted += other.unlisted;
        add_padded(&mut self.options, other.options.iter().copied());
        add_padded(&mut self.reached, other.reached.iter().copied());
        add_padded(&mut self.readings, other.readings.iter().copied());
        for (sums, more) in self.actions.iter_mut().chain(&mut self.leads).zip(other.actions.iter().chain(&other.leads))
        {
            *sums = (sums.0 + more.0, sums.1 + more.1);
        }
        self.lead_changes.merge(&other.lead_changes);
    }

    pub fn choices(&self) -> Distribution {
        Histogram((0..).zip(self.options.iter().copied()).filter(|(_, times)| *times > 0).collect()).finish()
    }

    /// Actions of one id count as one. A choice inside an effect is listed only if it arose.
    pub fn actions(&self, program: &Program) -> Vec<ActionStatistics> {
        let mut questions = ti_vec![None; program.actions.len()];
        for (menu, &action) in
            program.menus.iter().flat_map(|menu| menu.actions.iter().map(move |action| (menu, action)))
        {
            let declared = &program.actions[action];
            let prompt = menu.prompt.as_ref().map(|prompt| prompt.texts().collect::<Vec<_>>().join("…"));
            let of_pick = || declared.picks.first().map(|pick| pick.name.replace('_', " ")).unwrap_or_default();
            questions[action] = declared.is_choice.then(|| prompt.unwrap_or_else(of_pick));
        }
        let mut by_id: IndexMap<(&str, Option<String>), (u64, u64)> = IndexMap::new();
        for ((action, question), &(offered, taken)) in program.actions.iter().zip(questions).zip(&self.actions) {
            if offered > 0 || !action.is_choice {
                let sums = by_id.entry((&action.name, question)).or_default();
                *sums = (sums.0 + offered, sums.1 + taken);
            }
        }
        let statistics = |((id, question), (offered, taken)): ((&str, _), _)| ActionStatistics {
            id: id.to_owned(),
            question,
            offered,
            taken,
        };
        by_id.into_iter().map(statistics).collect()
    }

    /// Those that never change are left out.
    pub fn trackers(&self, program: &Program, observer: &Observer, games: u64) -> Vec<TrackerStatistics> {
        let periods = self.reached.iter().take_while(|&&reached| reached * RAREST_PERIOD >= games).count();
        let gauges: Vec<_> = observer.gauges.iter().enumerate().collect();
        let trackers = gauges.chunk_by(|a, b| a.1.property == b.1.property).map(|holders| {
            let tracker = &program.properties[holders[0].1.property];
            let lines = holders.iter().map(|&(position, gauge)| TrackerLine {
                holder: match tracker.storage {
                    Storage::Player(_) => format!("seat {}", gauge.seat),
                    Storage::Team(_) => format!("team {}", gauge.seat),
                    _ => "game".to_owned(),
                },
                means: (0..periods)
                    .map(|period| self.readings[period * gauges.len() + position] as f64 / self.reached[period] as f64)
                    .collect(),
            });
            let (id, name, is_peak) = (tracker.id.clone(), tracker.name.clone(), holders[0].1.is_peak);
            TrackerStatistics { id, name, is_peak, lines: lines.collect() }
        });
        let moves = |line: &TrackerLine| line.means.iter().any(|&mean| mean != line.means[0]);
        trackers.filter(|tracker| tracker.lines.iter().any(moves)).collect()
    }

    /// None if no side ever led.
    pub fn lead(&self, program: &Program) -> Option<Lead> {
        let rate = |hits: u64, led: u64| (led > 0).then(|| Estimate::rate(hits, led));
        let (led, won) = self.leads[TENTHS / 2];
        (program.sides > 1 && self.leads.iter().any(|(led, _)| *led > 0)).then(|| Lead {
            changes: self.lead_changes.finish(),
            comebacks: rate(led - won, led),
            leader_wins: self.leads.iter().map(|&(led, won)| rate(won, led)).collect(),
        })
    }
}

fn add_padded<T: Default + Copy + std::ops::AddAssign>(sums: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>) {
    sums.resize(sums.len().max(more.len()), T::default());
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

/// The lengths of games, in each unit.
#[derive(Debug, Clone, Serialize)]
pub struct Length {
    /// The unit that suits the game, in which trackers and the lead are followed.
    pub clock: Clock,
    pub rounds: Distribution,
    pub turns: Distribution,
    pub decisions: Distribution,
}

impl Length {
    pub fn by_clock(&self) -> &Distribution {
        self.in_unit(self.clock)
    }

    pub fn in_unit(&self, clock: Clock) -> &Distribution {
        match clock {
            Clock::Round => &self.rounds,
            Clock::Turn => &self.turns,
            Clock::Decision => &self.decisions,
        }
    }
}
