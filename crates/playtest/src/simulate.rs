//! Who wins over many games.

use crate::estimate::Moments;
use crate::series::{Outcome, nothing_played};
use crate::shards::{Games, Job};
use crate::{Batch, Control, Error, Estimate, Series};
use cardwright_engine::State;
use cardwright_format::Diagnostic;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The results of a series of games.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The games played.
    pub games: u64,
    /// The complete moves and answered choices in all of them.
    pub decisions: u64,
    /// The uncapped games of several sides that no side won over another.
    pub draws: u64,
    /// The games stopped by the game's length cap or by the limit on decisions.
    pub capped: u64,
    /// The results of each seat.
    pub seats: Vec<SeatStatistics>,
    /// The results of each team, if the game has teams.
    pub teams: Vec<SeatStatistics>,
    /// The results of each named side, by name, if sides form in play.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sides: Vec<SideStatistics>,
    /// The results of each bot, in the order given.
    pub bots: Vec<EntrantStatistics>,
    /// The results of each deck that was chosen, in the order given.
    pub decks: Vec<EntrantStatistics>,
    #[serde(skip)]
    pub(crate) edges: Option<Edges>,
}

/// By how much each seat and each deck is paid more than the mean, where payoffs say more than who won.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Edges {
    pub seats: Vec<Edge>,
    pub decks: Vec<Edge>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Edge {
    /// The intervals of one list all hold at once.
    pub mean: Estimate,
    /// The standard deviation from game to game.
    pub spread: f64,
}

/// How one seat, or one team, fared.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SeatStatistics {
    /// The games that it won while some other side did not; with only one side, the games that it won.
    pub wins: u64,
    /// Those as a share of all games.
    pub win_rate: Estimate,
    /// Its mean payoff. A game stopped by the limit on decisions pays 0.
    pub mean_payoff: f64,
}

/// How a side that forms in play fared, whoever was on it at the end.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SideStatistics {
    /// Its value of `flow.side`.
    pub name: String,
    /// The games that ended with someone on it.
    pub games: u64,
    /// Those in which one of its players won.
    pub wins: u64,
    /// Those as a share of its games.
    pub win_rate: Estimate,
    /// The mean payoff of its players.
    pub mean_payoff: f64,
}

/// How one bot, or one deck, fared.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntrantStatistics {
    /// Its name.
    pub name: String,
    /// The games in which a seat that it played won.
    pub wins: u64,
    /// Those as a share of all games.
    pub win_rate: Estimate,
    /// The mean payoff of the seats that it played.
    pub mean_payoff: f64,
    /// The 95% interval of that mean.
    pub mean_payoff_interval: [f64; 2],
}

/// A line of a table of wins.
#[doc(hidden)]
pub struct WinRow {
    pub label: String,
    pub wins: u64,
    pub win_rate: Estimate,
    pub mean_payoff: f64,
    /// False for a seat whose wins only repeat its team's, and for a side that other games may lack.
    pub is_side_or_entrant: bool,
}

impl Statistics {
    /// The games that were neither drawn nor capped.
    pub fn decided(&self) -> u64 {
        self.games - self.draws - self.capped
    }
}

/// Seats, teams, bots, decks and sides. One bot or deck in every seat has nobody to be compared with, and is left out.
pub fn win_rows(statistics: &Statistics) -> Vec<WinRow> {
    let mut rows = Vec::new();
    for (noun, sides, is_side) in
        [("seat", &statistics.seats, statistics.teams.is_empty()), ("team", &statistics.teams, true)]
    {
        rows.extend(sides.iter().enumerate().map(|(number, &SeatStatistics { wins, win_rate, mean_payoff })| WinRow {
            label: format!("{noun} {number}"),
            wins,
            win_rate,
            mean_payoff,
            is_side_or_entrant: is_side,
        }));
    }
    for (noun, entrants) in
        [("bot", &statistics.bots), ("deck", &statistics.decks)].into_iter().filter(|(_, all)| all.len() > 1)
    {
        rows.extend(entrants.iter().enumerate().map(
            |(number, &EntrantStatistics { ref name, wins, win_rate, mean_payoff, .. })| WinRow {
                label: format!("{noun} {number}: {name}"),
                wins,
                win_rate,
                mean_payoff,
                is_side_or_entrant: true,
            },
        ));
    }
    rows.extend(statistics.sides.iter().map(|&SideStatistics { ref name, games, wins, win_rate, mean_payoff }| {
        let part = if games < statistics.games { format!(" (in {games} of the games)") } else { String::new() };
        WinRow { label: format!("side: {name}{part}"), wins, win_rate, mean_payoff, is_side_or_entrant: false }
    }));
    rows
}

/// Plays a series. If games fail, the error is that of the first by number.
pub fn simulate(series: &Series<'_>, batch: &Batch, control: Control<'_>) -> Result<Statistics, Error> {
    simulate_if_played(series, batch, control)?.ok_or_else(nothing_played)
}

/// None if it was stopped before any game had ended.
pub(crate) fn simulate_if_played(
    series: &Series<'_>,
    batch: &Batch,
    control: Control<'_>,
) -> Result<Option<Statistics>, Error> {
    series.lineup.prepare(control)?;
    (control.begin)("games", batch.games);
    Ok(control.tally(&Wins, &[series], batch)?.finish(series))
}

/// The job that only counts who wins.
#[derive(Serialize, Deserialize)]
pub(crate) struct Wins;

impl Job for Wins {
    const NAME: &'static str = "wins";
    type Tally = Tally;

    fn play(&self, games: &mut Games<'_>) -> Result<Tally, Box<Diagnostic>> {
        let (series, mut tally) = (games.series[0], Tally::new(games.series[0]));
        for number in &mut *games.numbers {
            series.play(games.batch, number, games.control, None)?.iter().for_each(|it| tally.add(series, it, number));
        }
        Ok(tally)
    }

    fn merge(one: Tally, other: Tally) -> Tally {
        one.merge(other)
    }
}

/// Integer sums, which come out the same in any order.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tally {
    games: u64,
    decisions: u64,
    draws: u64,
    capped: u64,
    /// Of seats, teams, bots and decks.
    scores: [Vec<Score>; 4],
    sides: BTreeMap<String, SideScore>,
    /// The least and the greatest payoff of those who lost a decided game, and of those who won one.
    payoffs: [(i64, i64); 2],
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Score {
    wins: u64,
    /// Each game's total over the seats that it had.
    payoffs: Moments,
    /// The same, less the mean of all seats, times the number of players.
    edges: Moments,
    seats: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct SideScore {
    games: u64,
    wins: u64,
    seats: u64,
    payoffs: i128,
}

impl SideScore {
    fn merge(&mut self, other: Self) {
        self.games += other.games;
        self.wins += other.wins;
        self.seats += other.seats;
        self.payoffs += other.payoffs;
    }
}

impl Tally {
    pub fn new(series: &Series<'_>) -> Self {
        let program = &series.program;
        let teams = if program.has_teams { program.sides } else { 0 };
        let counts = [program.players, teams, series.lineup.bots().len(), series.decks.choices.len()];
        Self {
            games: 0,
            decisions: 0,
            draws: 0,
            capped: 0,
            scores: counts.map(|count| vec![Score::default(); count]),
            sides: BTreeMap::new(),
            payoffs: [(i64::MAX, i64::MIN); 2],
        }
    }

    pub fn add(&mut self, series: &Series<'_>, state: &State, number: u64) {
        let (outcome, Series { program, lineup, decks, .. }) = (Outcome::of(state), series);
        self.games += 1;
        self.decisions += state.decisions();
        self.draws += u64::from(outcome.is_draw);
        self.capped += u64::from(outcome.is_capped);
        let mut total = 0;
        for seat in 0..program.players {
            let (payoff, range) = (Outcome::payoff(state, seat), &mut self.payoffs[usize::from(outcome.has_won(seat))]);
            total += payoff;
            *range = if outcome.is_decided() { (range.0.min(payoff), range.1.max(payoff)) } else { *range };
        }
        for side in state.ending().iter().flat_map(|ending| &ending.sides) {
            let Some(name) = &side.name else { continue };
            self.sides.entry(name.clone()).or_default().merge(SideScore {
                games: 1,
                wins: side.seats.iter().any(|&seat| outcome.has_won(seat)).into(),
                seats: side.seats.len() as u64,
                payoffs: side.seats.iter().map(|&seat| i128::from(Outcome::payoff(state, seat))).sum(),
            });
        }
        let entry_of: [&dyn Fn(usize) -> usize; 4] =
            [&|seat| seat, &|seat| seat % program.sides, &|seat| lineup.index(seat, number), &|seat| {
                decks.index(lineup, seat, number)
            }];
        for (scores, entry_of) in self.scores.iter_mut().zip(entry_of).filter(|(scores, _)| !scores.is_empty()) {
            let mut game = [(false, 0, 0); cardwright_engine::program::MAX_PLAYERS];
            for seat in 0..program.players {
                let (has_won, payoff, seats) = &mut game[entry_of(seat)];
                (*has_won, *payoff, *seats) =
                    (*has_won || outcome.has_won(seat), *payoff + Outcome::payoff(state, seat), *seats + 1);
            }
            for (score, (has_won, payoff, seats)) in scores.iter_mut().zip(game) {
                (score.wins, score.seats) = (score.wins + u64::from(has_won), score.seats + seats);
                score.payoffs.add(payoff);
                score.edges.add(payoff * program.players as i64 - total * seats as i64);
            }
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.games += other.games;
        self.decisions += other.decisions;
        self.draws += other.draws;
        self.capped += other.capped;
        for (sum, more) in self.scores.iter_mut().flatten().zip(other.scores.iter().flatten()) {
            (sum.wins, sum.seats) = (sum.wins + more.wins, sum.seats + more.seats);
            sum.payoffs.merge(&more.payoffs);
            sum.edges.merge(&more.edges);
        }
        for (name, more) in other.sides {
            self.sides.entry(name).or_default().merge(more);
        }
        for (range, more) in self.payoffs.iter_mut().zip(other.payoffs) {
            *range = (range.0.min(more.0), range.1.max(more.1));
        }
        self
    }

    /// None if no game was added.
    pub fn finish(self, series: &Series<'_>) -> Option<Statistics> {
        let Self { games, decisions, draws, capped, scores: [seats, teams, bots, decks], sides, payoffs } = self;
        let edges = |scores: &[Score]| {
            let edge = |score: &Score| {
                let (found, unit) = (
                    score.edges.mean_among(scores.len() - 1),
                    (series.program.players as u64 * score.seats) as f64 / games as f64,
                );
                Edge {
                    mean: Estimate::around(found.value / unit, found.margin() / unit),
                    spread: score.edges.spread() / unit,
                }
            };
            scores.iter().map(edge).collect()
        };
        let is_graded = payoffs.iter().any(|(least, most)| least < most);
        let side = |score: &Score| SeatStatistics {
            wins: score.wins,
            win_rate: Estimate::rate(score.wins, games),
            mean_payoff: score.payoffs.sum as f64 / score.seats as f64,
        };
        let entrant = |(score, name): (&Score, String)| {
            let (SeatStatistics { wins, win_rate, mean_payoff }, total) = (side(score), score.payoffs.mean());
            let mean_payoff_interval = [total.low, total.high].map(|end| end * games as f64 / score.seats as f64);
            EntrantStatistics { name, wins, win_rate, mean_payoff, mean_payoff_interval }
        };
        let formed = |(name, SideScore { games, wins, seats, payoffs })| SideStatistics {
            name,
            games,
            wins,
            win_rate: Estimate::rate(wins, games),
            mean_payoff: payoffs as f64 / seats as f64,
        };
        (games > 0).then(|| Statistics {
            games,
            decisions,
            draws,
            capped,
            edges: is_graded.then(|| Edges { seats: edges(&seats), decks: edges(&decks) }),
            seats: seats.iter().map(side).collect(),
            teams: teams.iter().map(side).collect(),
            sides: sides.into_iter().map(formed).collect(),
            bots: bots.iter().zip(series.lineup.bots().iter().map(ToString::to_string)).map(entrant).collect(),
            decks: decks.iter().zip(series.decks.names.iter().cloned()).map(entrant).collect(),
        })
    }
}
