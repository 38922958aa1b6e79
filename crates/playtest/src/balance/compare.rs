//! Two versions of a game, played on the same seeds.

use super::cards::{CardStatistics, CardTally};
use super::findings::{Finding, Tone};
use super::fitness::Fitness;
use super::measures::{GameRow, Rows, labelled};
use super::observer::{Clock, Observer, mark};
use super::words::{capitalised, counted, list, percent, points, signed};
use super::{CLOCKS, Conditions};
use crate::estimate::{Moments, deviations};
use crate::series::{Outcome, nothing_played};
use crate::shards::{Games, Job};
use crate::{Batch, Control, Error, Estimate, Series};
use cardwright_engine::State;
use cardwright_format::Diagnostic;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Findings name this many cards whose use changed, and as many whose edge did.
const MOST_CARDS_NAMED: usize = 5;
/// With fewer games than this, no change is called clear.
const FEWEST_GAMES: u64 = 10;

#[derive(Debug, Clone, Serialize)]
pub struct Comparison {
    pub findings: Vec<Finding>,
    /// What the caller calls the two versions.
    pub versions: [String; 2],
    pub conditions: [Conditions; 2],
    pub fitness: [Fitness; 2],
    pub interrupted: bool,
    /// The pairs of games played.
    pub games: u64,
    /// The pairs that differ in their winners, payoffs or length.
    pub differing_games: u64,
    pub changes: Vec<Change>,
    /// For each card of both versions that either used: the share of games in which it was used.
    pub cards: Vec<Change>,
    /// For each card that both versions could judge: the win rate with it less that without.
    pub card_edges: Vec<Change>,
    pub cards_removed: Vec<String>,
    pub cards_added: Vec<String>,
    #[serde(skip)]
    pub rows: Vec<GameRow>,
}

/// One measure in both versions.
#[derive(Debug, Clone, Serialize)]
pub struct Change {
    pub measure: String,
    /// Whether it is a share of games, rather than a mean.
    pub is_rate: bool,
    pub a: f64,
    pub b: f64,
    /// B less A. The intervals of one list all hold at once with 95% confidence.
    pub difference: Estimate,
    /// Whether that interval leaves out 0.
    pub is_clear: bool,
}

impl Change {
    pub fn level(&self, value: f64) -> String {
        if self.is_rate { percent(value) } else { format!("{value:.2}") }
    }

    pub fn step(&self, value: f64) -> String {
        if self.is_rate { points(value) } else { signed(value, 2) }
    }

    /// "+4.2 points (+1.0 to +7.4)".
    pub fn difference_in_words(&self) -> String {
        let [value, low, high] =
            [self.difference.value, self.difference.low, self.difference.high].map(|x| self.step(x));
        format!("{value}{} ({low} to {high})", if self.is_rate { " points" } else { "" })
    }

    fn in_words(&self) -> String {
        let verb = if self.b > self.a { "rose" } else { "fell" };
        format!(
            "{} {verb} from {} to {}: {}.",
            self.measure,
            self.level(self.a),
            self.level(self.b),
            self.difference_in_words()
        )
    }
}

/// A number that one game gives.
#[derive(Clone, Copy)]
enum Measure {
    SideWins(usize),
    Payoff(usize),
    BotWins(usize),
    DeckWins(usize),
    Draw,
    Capped,
    Length(Clock),
    LeadChanges,
}

impl Measure {
    fn all(series: &Series<'_>, clock: Clock) -> Vec<Self> {
        let (program, several) = (&series.program, |count: usize| 0..if count > 1 { count } else { 0 });
        let lengths = CLOCKS.into_iter().filter(|&unit| unit == clock || unit == Clock::Decision);
        ((0..program.sides).map(Self::SideWins))
            .chain((0..program.sides).filter(|_| program.payoff.is_some()).map(Self::Payoff))
            .chain(several(series.lineup.bots().len()).map(Self::BotWins))
            .chain(several(series.decks.choices.len()).map(Self::DeckWins))
            .chain((program.sides > 1).then_some(Self::Draw))
            .chain([Self::Capped])
            .chain(lengths.map(Self::Length))
            .chain((program.sides > 1 && !program.advice.aims.is_empty()).then_some(Self::LeadChanges))
            .collect()
    }

    fn of(self, series: &Series<'_>, state: &State, observer: &Observer, number: u64) -> i64 {
        let outcome = Outcome::of(state);
        let any_winner = |is_meant: &dyn Fn(usize) -> bool| {
            (0..series.program.players).any(|seat| outcome.has_won(seat) && is_meant(seat))
        };
        match self {
            Self::SideWins(side) => outcome.has_won(side).into(),
            Self::Payoff(seat) => Outcome::payoff(state, seat),
            Self::BotWins(bot) => any_winner(&|seat| series.lineup.index(seat, number) == bot).into(),
            Self::DeckWins(deck) => any_winner(&|seat| series.decks.index(&series.lineup, seat, number) == deck).into(),
            Self::Draw => outcome.is_draw.into(),
            Self::Capped => outcome.is_capped.into(),
            Self::Length(clock) => clock.read(&state.glance()) as i64,
            Self::LeadChanges => observer.lead_changes() as i64,
        }
    }

    /// With whether it is a rate.
    fn name(self, series: &Series<'_>) -> (String, bool) {
        let side = if series.program.has_teams { "team" } else { "seat" };
        match self {
            Self::SideWins(_) if series.program.sides == 1 => ("the win rate".into(), true),
            Self::SideWins(number) => (format!("the win rate of {side} {number}"), true),
            Self::Payoff(seat) => (format!("the mean payoff of seat {seat}"), false),
            Self::BotWins(bot) => (format!("the win rate of bot {bot}, {}", series.lineup.bots()[bot]), true),
            Self::DeckWins(deck) => (format!("the win rate of deck {deck}, {}", series.decks.names[deck]), true),
            Self::Draw => ("the share of draws".into(), true),
            Self::Capped => ("the share of capped games".into(), true),
            Self::Length(clock) => (format!("the length in {}s", clock.noun()), false),
            Self::LeadChanges => ("the number of lead changes".into(), false),
        }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Paired {
    sum_of_a: i128,
    differences: Moments,
}

impl Paired {
    fn add(&mut self, [a, b]: [i64; 2]) {
        self.sum_of_a += i128::from(a);
        self.differences.add(b - a);
    }

    fn merge(&mut self, other: &Self) {
        self.sum_of_a += other.sum_of_a;
        self.differences.merge(&other.differences);
    }

    /// Pairs that were never added were 0 in both versions.
    fn finish(mut self, (measure, is_rate): (String, bool), games: u64, comparisons: usize) -> Change {
        self.differences.add_many(0, games - self.differences.count);
        let difference = match is_rate {
            true => self.differences.paired_rate_within(deviations(comparisons)),
            false => self.differences.mean_among(comparisons),
        };
        let [a, b] = [self.sum_of_a, self.sum_of_a + self.differences.sum].map(|sum| sum as f64 / games as f64);
        // A few equal differences have no spread, but prove nothing.
        Change { measure, is_rate, a, b, difference, is_clear: games >= FEWEST_GAMES && difference.excludes(0.0) }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tally {
    edges: [CardTally; 2],
    games: u64,
    differing: u64,
    measures: Vec<Paired>,
    endings: BTreeMap<String, Paired>,
    cards: Vec<Paired>,
    rows: [Rows; 2],
}

/// The job that plays each game in both versions.
#[derive(Serialize, Deserialize)]
pub(super) struct Pairs {
    clock: Clock,
    /// The kinds, in each version, of the cards that both have.
    shared: Vec<[usize; 2]>,
    keeps_rows: bool,
}

impl Job for Pairs {
    const NAME: &'static str = "pairs";
    type Tally = Tally;

    fn play(&self, games: &mut Games<'_>) -> Result<Tally, Box<Diagnostic>> {
        let series = [games.series[0], games.series[1]];
        let measures = Measure::all(series[0], self.clock);
        let mut observers = series.map(|series| Observer::new(&series.program, self.clock));
        let mut tally = Tally {
            edges: series.map(|series| CardTally::new(&series.program)),
            games: 0,
            differing: 0,
            measures: vec![Paired::default(); measures.len()],
            endings: BTreeMap::new(),
            cards: vec![Paired::default(); self.shared.len()],
            rows: Default::default(),
        };
        for number in &mut *games.numbers {
            let mut states = Vec::with_capacity(2);
            for (series, observer) in series.iter().zip(&mut observers) {
                let Some(state) = series.play(games.batch, number, games.control, Some(observer))? else {
                    return Ok(tally);
                };
                states.push(state);
            }
            tally.games += 1;
            for ((edges, observer), state) in tally.edges.iter_mut().zip(&observers).zip(&states) {
                edges.add(observer, &Outcome::of(state), series[0], number);
            }
            tally.differing +=
                u64::from((states[0].ending(), states[0].decisions()) != (states[1].ending(), states[1].decisions()));
            for (measure, sums) in measures.iter().zip(&mut tally.measures) {
                sums.add([0, 1].map(|at| measure.of(series[at], &states[at], &observers[at], number)));
            }
            let reasons = [0, 1].map(|at| Outcome::reason(&states[at]));
            for reason in &reasons[..if reasons[0] == reasons[1] { 1 } else { 2 }] {
                tally.endings.entry((*reason).to_owned()).or_default().add(reasons.map(|own| (own == *reason).into()));
            }
            for (kinds, sums) in self.shared.iter().zip(&mut tally.cards) {
                let is_used =
                    |at: usize| observers[at].cards[kinds[at]].marks.iter().any(|marks| marks & mark::PICKED != 0);
                match [0, 1].map(|at| i64::from(is_used(at))) {
                    [0, 0] => {}
                    used => sums.add(used),
                }
            }
            for at in (0..2).filter(|_| self.keeps_rows) {
                tally.rows[at].add_game(series[at], &mut states[at], number)?;
            }
        }
        Ok(tally)
    }

    fn merge(mut all: Tally, other: Tally) -> Tally {
        (all.games, all.differing) = (all.games + other.games, all.differing + other.differing);
        all.edges.iter_mut().zip(&other.edges).for_each(|(edges, more)| edges.merge(more));
        let sums = all.measures.iter_mut().chain(&mut all.cards);
        sums.zip(other.measures.iter().chain(&other.cards)).for_each(|(sums, more)| sums.merge(more));
        other.endings.into_iter().for_each(|(reason, more)| all.endings.entry(reason).or_default().merge(&more));
        all.rows.iter_mut().zip(other.rows).for_each(|(rows, more)| rows.merge(more));
        all
    }
}

/// Plays each game of a series in both versions. If it is stopped, the result is of the pairs that had ended.
pub fn compare(
    versions: [(&str, &Series<'_>); 2],
    batch: &Batch,
    keeps_rows: bool,
    control: Control<'_>,
) -> Result<Comparison, Error> {
    let series = versions.map(|(_, series)| series);
    let [a, b] = series.map(|series| &series.program);
    if (a.players, a.sides) != (b.players, b.sides) {
        let shape = |game: &cardwright_engine::Program| {
            format!("{} on {}", counted(game.players as u64, "player"), counted(game.sides as u64, "side"))
        };
        let message = format!("the first version has {}, and the second {}", shape(a), shape(b));
        return Err(Error::call(message, "give --players a number that both allow, or `simulate` each alone"));
    }
    let fitness = [Fitness::of(series[0], batch, control)?, Fitness::of(series[1], batch, control)?];
    (control.begin)("games", batch.games);
    let clock = Clock::of(a, &series[0].decks.choices);
    let measures = Measure::all(series[0], clock);
    let [ids_of_a, ids_of_b] =
        [a, b].map(|game| game.symbols[..game.kinds.len()].iter().zip(0..).collect::<BTreeMap<_, usize>>());
    let shared: Vec<[usize; 2]> =
        (0..a.kinds.len()).filter_map(|kind| Some([kind, *ids_of_b.get(&a.symbols[kind])?])).collect();

    let pairs = Pairs { clock, shared: shared.clone(), keeps_rows };
    let Tally { games, differing, measures: sums, mut endings, cards, edges, rows } =
        control.tally(&pairs, &series, batch)?;
    if games == 0 {
        return Err(nothing_played());
    }

    if endings.len() == 1 {
        endings.clear();
    }
    let endings =
        endings.into_iter().map(|(reason, sums)| ((format!("the share of games ended by {reason}"), true), sums));
    let named = measures.iter().map(|measure| measure.name(series[0])).zip(sums).chain(endings);
    let used = shared.iter().zip(cards).filter(|(_, sums)| sums.differences.count > 0);
    let used = used.map(|(kinds, sums)| ((a.symbols[kinds[0]].clone(), true), sums));
    let [changes, cards] = [named.collect::<Vec<_>>(), used.collect()].map(|family| {
        let comparisons = family.len();
        family.into_iter().map(|(name, sums)| sums.finish(name, games, comparisons)).collect()
    });
    let judged = [edges[0].finish(a), edges[1].finish(b)];
    let only_in = |own: &BTreeMap<&String, usize>, other: &BTreeMap<&String, usize>| {
        own.keys().filter(|id| !other.contains_key(*id)).map(|&id| id.clone()).collect()
    };
    let mut comparison = Comparison {
        findings: Vec::new(),
        versions: versions.map(|(name, _)| name.to_owned()),
        conditions: series.map(|series| Conditions::of(series, batch)),
        fitness,
        interrupted: games < batch.games,
        games,
        differing_games: differing,
        changes,
        cards,
        card_edges: shared.iter().filter_map(|kinds| edge(&judged[0][kinds[0]], &judged[1][kinds[1]])).collect(),
        cards_removed: only_in(&ids_of_a, &ids_of_b),
        cards_added: only_in(&ids_of_b, &ids_of_a),
        rows: (["a", "b"].into_iter().zip(rows))
            .flat_map(|(name, rows)| {
                rows.finish().into_iter().map(move |row| labelled([("version", name.into())], row))
            })
            .collect(),
    };
    comparison.findings = findings(&comparison);
    Ok(comparison)
}

/// The two intervals are combined as if the versions were independent, which errs on the wide side.
fn edge(in_a: &CardStatistics, in_b: &CardStatistics) -> Option<Change> {
    let (a, b) = (in_a.difference?, in_b.difference?);
    let difference = Estimate::around(b.value - a.value, (a.margin().powi(2) + b.margin().powi(2)).sqrt());
    Some(Change {
        measure: in_a.id.clone(),
        is_rate: true,
        a: a.value,
        b: b.value,
        difference,
        is_clear: difference.excludes(0.0),
    })
}

fn findings(comparison: &Comparison) -> Vec<Finding> {
    let note = |code, text| Finding::new(code, Tone::Note, text);
    let clear = comparison.changes.iter().filter(|change| change.is_clear);
    let mut findings: Vec<_> = clear.map(|change| note("changed", capitalised(&change.in_words()))).collect();
    let of_cards = [
        ("card-edge-changed", "The edge in wins that goes with", &comparison.card_edges),
        ("card-use-changed", "The share of games that use", &comparison.cards),
    ];
    for (code, words, cards) in of_cards {
        let mut cards: Vec<_> = cards.iter().filter(|card| card.is_clear).collect();
        cards.sort_by(|a, b| b.difference.value.abs().total_cmp(&a.difference.value.abs()));
        for card in cards.into_iter().take(MOST_CARDS_NAMED) {
            findings.push(Finding {
                ids: vec![card.measure.clone()],
                ..note(code, format!("{words} {}", card.in_words()))
            });
        }
    }
    let games = counted(comparison.games, "game");
    match comparison.differing_games {
        _ if !findings.is_empty() => {}
        0 => findings
            .push(note("identical", format!("Nothing changed: all {games} came out the same in both versions."))),
        differing => {
            let text = format!(
                "No measure changed by more than chance explains, though {differing} of {games} came out differently."
            );
            findings.push(note("unchanged", text));
        }
    }
    for (code, words, ids) in [
        ("cards-removed", "Only A has", &comparison.cards_removed),
        ("cards-added", "Only B has", &comparison.cards_added),
    ] {
        findings.extend(
            (!ids.is_empty()).then(|| Finding { ids: ids.clone(), ..note(code, format!("{words} {}.", list(ids))) }),
        );
    }
    findings.extend(comparison.interrupted.then(|| Finding::interrupted(comparison.games)));
    let [of_a, of_b] = comparison.fitness.each_ref().map(Fitness::findings);
    let are_alike = of_a.iter().map(|finding| &finding.text).eq(of_b.iter().map(|finding| &finding.text));
    let of_version = |letter: &'static str, found: Vec<Finding>| {
        found.into_iter().map(move |finding| Finding { text: format!("In {letter}: {}", finding.text), ..finding })
    };
    let first = if are_alike { of_a } else { of_version("A", of_a).chain(of_version("B", of_b)).collect() };
    [first, findings].concat()
}
