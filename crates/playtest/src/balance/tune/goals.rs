//! What tuning aims for, and how far a version is from it.

use crate::balance::words::{percent, rate};
use crate::balance::{Depth, Report, study_if_played};
use crate::series::nothing_played;
use crate::{Batch, Control, Error, Estimate, Series};
use serde::Serialize;

/// A goal is met within this many points, or for a length this many per cent of it.
pub const TOLERANCE: f64 = 0.05;
/// The search aims closer than that, since the confirmation has its own luck and its own bots.
const AIM: f64 = 0.02;

/// What is wanted besides even seats and decks.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wishes {
    /// The mean length, in the unit of the game's clock.
    pub length: Option<f64>,
    /// For a game with one side.
    pub win_rate: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    Seats,
    Decks,
    Length,
    WinRate,
    /// Draws and caps must not grow, as they would make any sides look even.
    Decided,
}

/// One goal in one version.
#[derive(Debug, Clone, Serialize)]
pub struct Reading {
    pub goal: Goal,
    /// Who or what the figure is of.
    pub subject: String,
    pub found: Estimate,
    pub wanted: f64,
    /// How far off it is, as a share.
    pub gap: f64,
}

impl Reading {
    pub fn is_met(&self) -> bool {
        self.gap <= TOLERANCE
    }

    pub fn in_words(&self) -> String {
        match self.goal {
            Goal::Seats | Goal::Decks => format!("{} wins {} of decided games", self.subject, rate(&self.found)),
            Goal::Length => format!("games last {:.1} {}s", self.found.value, self.subject),
            Goal::WinRate => format!("the game is won {} of the time", rate(&self.found)),
            Goal::Decided => format!("{} of games are drawn or capped", percent(self.found.value)),
        }
    }
}

/// How far some readings are from their goals, all told.
pub fn distance(readings: &[Reading]) -> f64 {
    readings.iter().map(|reading| (reading.gap - AIM).max(0.0)).sum()
}

/// Whether a goal is still missed, and by so much that the search has gained nothing.
pub fn is_no_nearer(before: &[Reading], after: &[Reading]) -> bool {
    !after.iter().all(Reading::is_met) && distance(after) >= distance(before)
}

pub struct Goals {
    pub wishes: Wishes,
    /// The report on the game as it stands.
    pub original: Report,
}

pub fn brief_report(series: &Series<'_>, batch: &Batch, control: Control<'_>) -> Result<Report, Error> {
    study_if_played(series, batch, Depth::default(), control)?.ok_or_else(nothing_played)
}

impl Goals {
    pub fn read(&self, report: &Report) -> Vec<Reading> {
        let (statistics, decided) = (&report.statistics, report.statistics.decided());
        let evenness = |goal, entrants: Vec<(String, u64)>| {
            let even = entrants.iter().map(|entrant| entrant.1).sum::<u64>() as f64
                / entrants.len() as f64
                / decided.max(1) as f64;
            let (subject, wins) = entrants.into_iter().rev().max_by_key(|entrant| entrant.1)?;
            let found = Estimate::rate(wins, decided);
            Some(Reading { goal, subject, found, wanted: even, gap: found.value - even })
        };
        let noun = if statistics.teams.is_empty() { "seat" } else { "team" };
        let seats = statistics.seats[..report.sides]
            .iter()
            .enumerate()
            .map(|(seat, found)| (format!("{noun} {seat}"), found.wins));
        let decks = statistics.decks.iter().map(|deck| (format!("the deck {}", deck.name), deck.wins));
        let mut readings = Vec::new();
        if report.sides > 1 {
            readings.extend(evenness(Goal::Seats, seats.collect()));
            readings.extend(evenness(Goal::Decks, decks.collect()).filter(|_| report.conditions.decks_rotate));
        }
        let clock = self.original.length.clock;
        readings.extend(self.wishes.length.map(|wanted| {
            let found = report.length.in_unit(clock).mean;
            Reading {
                goal: Goal::Length,
                subject: clock.noun().into(),
                found,
                wanted,
                gap: (found.value / wanted - 1.0).abs(),
            }
        }));
        readings.extend(self.wishes.win_rate.map(|wanted| {
            let found = statistics.seats[0].win_rate;
            Reading { goal: Goal::WinRate, subject: "game".into(), found, wanted, gap: (found.value - wanted).abs() }
        }));
        let undecided = |report: &Report| {
            Estimate::rate(report.statistics.games - report.statistics.decided(), report.statistics.games)
        };
        let (found, wanted) = (undecided(report), undecided(&self.original).value);
        readings.push(Reading {
            goal: Goal::Decided,
            subject: "games".into(),
            found,
            wanted,
            gap: (found.value - wanted).max(0.0),
        });
        readings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_no_nearer_if_a_goal_is_missed_by_as_much_as_before() {
        let off =
            |gap| Reading { goal: Goal::Seats, subject: String::new(), found: Estimate::default(), wanted: 0.5, gap };
        assert!(is_no_nearer(&[off(0.08)], &[off(0.12)]));
        assert!(!is_no_nearer(&[off(0.12)], &[off(0.08)]));
        assert!(!is_no_nearer(&[off(0.01)], &[off(0.04)]));
    }
}
