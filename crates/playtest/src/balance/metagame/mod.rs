//! Searching for strong decks. Each round breeds a best response to the decks found so far, with the bots adapting to
//! what it breeds. Then all the decks meet on fresh seeds.

mod breeding;

use super::findings::{Finding, Tone};
use super::fitness::Fitness;
use super::measures::{GameRow, Rows, labelled};
use super::words::{list, percent, rate};
use super::{Conditions, impatient};
use crate::learn::Learner;
use crate::series::Outcome;
use crate::shards::{Games, Job};
use crate::{Batch, Control, Decks, Error, Estimate, Plan, Rulebook, Series};
use breeding::{Breeder, Deck};
use cardwright_engine::{DeckChoice, Rng};
use cardwright_format::Diagnostic;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

const ROUNDS: u64 = 3;
const GENERATIONS: u64 = 12;
/// The games by which each deck of a generation is judged. Luck evens out over the many decks that share a card.
const GAMES_OF_A_DECK: u64 = 6;
const FINALISTS: usize = 9;
/// The decks that the bots learn from at a time.
const TRAINING_DECKS: usize = 64;
/// A deck is strong if it wins this share of its games against the best mix.
const STRONG: f64 = 0.45;

#[derive(Debug, Clone, Serialize)]
pub struct DeckStatistics {
    pub name: String,
    /// Whether the game itself has it.
    pub is_starter: bool,
    /// The copies of each card.
    pub cards: IndexMap<String, usize>,
    /// Its share of the best mix.
    pub share: f64,
    /// Against that mix.
    pub win_rate: f64,
}

#[derive(Debug, Clone, Serialize)]
pub struct Metagame {
    pub findings: Vec<Finding>,
    pub conditions: Conditions,
    pub fitness: Fitness,
    pub decks: Vec<DeckStatistics>,
    /// How often each row's deck wins a decided game in which the other sides have the column's. With one side, how
    /// often it wins at all.
    pub matchups: Vec<Vec<Estimate>>,
    /// The cards that every strong deck holds, and that none does.
    pub staples: Vec<String>,
    pub unplayed: Vec<String>,
    /// The games of the match-ups.
    #[serde(skip)]
    pub rows: Vec<GameRow>,
}

struct Arena<'a> {
    series: Series<'a>,
    breeder: &'a Breeder<'a>,
    batch: Batch,
    rng: Rng,
    control: Control<'a>,
}

/// The job in which each of some decks plays the same number of games, from each side in turn.
#[derive(Serialize, Deserialize)]
pub(super) struct Meetings {
    decks: Vec<DeckChoice>,
    rivals: Vec<DeckChoice>,
    /// How far along the rivals each further deck begins, and how far it moves once it has had every side.
    strides: [usize; 2],
    keeps_rows: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Scores {
    /// For each deck, its wins and its decided games.
    decks: Vec<[u64; 2]>,
    rows: Rows,
}

impl Job for Meetings {
    const NAME: &'static str = "meetings";
    type Tally = Scores;

    fn play(&self, games: &mut Games<'_>) -> Result<Scores, Box<Diagnostic>> {
        let (mut series, each) = (games.series[0].clone(), games.batch.games / self.decks.len() as u64);
        let (players, sides) = (series.program.players, series.program.sides);
        let mut scores = Scores { decks: vec![[0; 2]; self.decks.len()], rows: Rows::default() };
        for number in &mut *games.numbers {
            let (deck, game) = ((number / each) as usize, (number % each) as usize);
            let rival = (deck * self.strides[0] + game / sides * self.strides[1]) % self.rivals.len();
            let side = game % sides;
            let choices =
                (0..players).map(|seat| if seat % sides == side { &self.decks[deck] } else { &self.rivals[rival] });
            series.decks = Decks { choices: choices.cloned().collect(), ..Decks::default() };
            // A deck with which the game fails has not won. `smoke` tries such decks, and reports the fault.
            let state = series.play(games.batch, number, games.control, None).ok().flatten();
            let outcome = state.as_ref().map(Outcome::of);
            scores.decks[deck][0] += u64::from(outcome.as_ref().is_some_and(|outcome| outcome.has_won(side)));
            scores.decks[deck][1] += u64::from(sides == 1 || outcome.is_some_and(|outcome| outcome.is_decided()));
            if let Some(mut state) = state.filter(|_| self.keeps_rows) {
                scores.rows.add_game(&series, &mut state, number)?;
            }
        }
        Ok(scores)
    }

    fn merge(mut all: Scores, other: Scores) -> Scores {
        all.decks.iter_mut().zip(other.decks).for_each(|(a, b)| *a = [a[0] + b[0], a[1] + b[1]]);
        all.rows.merge(other.rows);
        all
    }
}

fn deck_name(breeder: &Breeder<'_>, number: usize) -> String {
    let found = || format!("found_{}", number + 1 - breeder.starters.len());
    breeder.starters.get(number).map_or_else(found, |(id, _)| id.clone())
}

impl Arena<'_> {
    fn meetings<'d>(
        &self,
        decks: impl IntoIterator<Item = &'d Deck>,
        rivals: &[DeckChoice],
        strides: [usize; 2],
    ) -> Meetings {
        let decks = decks.into_iter().map(|deck| self.breeder.choice(deck)).collect();
        Meetings { decks, rivals: rivals.to_vec(), strides, keeps_rows: false }
    }

    /// Each deck plays this many games.
    fn play(&mut self, meetings: &Meetings, games: u64) -> Result<Scores, Error> {
        let batch = Batch { games: games * meetings.decks.len() as u64, seed: self.rng.next_word(), ..self.batch };
        let scores = self.control.tally(meetings, &[&self.series], &batch)?;
        match self.control.is_stopped() {
            true => Err(Error::call("stopped before the search was done", "give it fewer --games")),
            false => Ok(scores),
        }
    }

    /// Adds a row for each game, if it is given somewhere to.
    fn matchups(
        &mut self,
        decks: &[Deck],
        games: u64,
        rows: Option<&mut Vec<GameRow>>,
    ) -> Result<Vec<Vec<Estimate>>, Error> {
        let (count, program) = (decks.len(), &self.series.program);
        let (has_rivals, is_duel) = (program.sides > 1, program.sides == 2);
        let is_played = |&(own, rival): &(usize, usize)| if is_duel { own < rival } else { has_rivals || own == rival };
        let pairs: Vec<_> =
            (0..count).flat_map(|own| (0..count).map(move |rival| (own, rival))).filter(is_played).collect();
        let rivals: Vec<_> = pairs.iter().map(|&(_, rival)| self.breeder.choice(&decks[rival])).collect();
        let meetings = self.meetings(pairs.iter().map(|&(own, _)| &decks[own]), &rivals, [1, 0]);
        let sides = program.sides as u64;
        let mut table = vec![vec![Estimate::around(0.5, 0.0); count]; count];
        if !pairs.is_empty() {
            (self.control.begin)("games between the decks", games * pairs.len() as u64);
            let scores = self.play(&Meetings { keeps_rows: rows.is_some(), ..meetings }, games)?;
            let label = |row: GameRow| {
                let number = row["game"].as_u64().unwrap_or(0);
                let [own, rival] =
                    <[_; 2]>::from(pairs[(number / games) as usize]).map(|it| deck_name(self.breeder, it));
                labelled(
                    [("deck", own.into()), ("rival", rival.into()), ("side", (number % games % sides).into())],
                    row,
                )
            };
            if let Some(rows) = rows {
                rows.extend(scores.rows.finish().into_iter().map(label));
            }
            for (&(own, rival), [wins, decided]) in pairs.iter().zip(scores.decks) {
                table[own][rival] = Estimate::rate(wins, decided);
                if is_duel {
                    table[rival][own] = Estimate::rate(decided - wins, decided);
                } else if !has_rivals {
                    table[own].fill(Estimate::rate(wins, decided));
                }
            }
        }
        Ok(table)
    }

    /// Half the games are against the best mix, and half against any known deck, so that it must beat them all.
    fn best_response(
        &mut self,
        population: &mut Vec<Deck>,
        known: &[Deck],
        mix: &[f64],
        budget: u64,
    ) -> Result<Deck, Error> {
        let places = |(deck, share): (&Deck, &f64)| {
            vec![self.breeder.choice(deck); (32.0 * (share + 1.0 / known.len() as f64)).round() as usize]
        };
        let mut rivals: Vec<DeckChoice> = known.iter().zip(mix).flat_map(places).collect();
        (self.control.begin)(
            "games in search of a stronger deck",
            GENERATIONS * GAMES_OF_A_DECK * population.len() as u64 + budget / 8 * 2,
        );
        for _ in 0..GENERATIONS {
            self.rng.shuffle(&mut rivals);
            let scores = self.play(&self.meetings(&*population, &rivals, [3, 1]), GAMES_OF_A_DECK)?.decks;
            let rng = &mut self.rng;
            let mut parent =
                || (0..4).map(|_| rng.below(scores.len())).max_by_key(|&deck| scores[deck][0]).unwrap_or(0);
            let parents: Vec<_> =
                (0..population.len()).map(|_| [parent(), parent()].map(|deck| &population[deck])).collect();
            let child = |parents: [&Deck; 2]| {
                let child = if rng.below(2) == 0 { self.breeder.cross(parents, rng) } else { parents[0].clone() };
                if rng.below(3) == 0 { self.breeder.mutate(&child, rng) } else { child }
            };
            *population = parents.into_iter().map(child).collect();
        }
        let mut finalists = vec![self.breeder.consensus(population, &mut self.rng)];
        finalists.extend(population.iter().take(FINALISTS - 1).cloned());
        while finalists.len() > 1 {
            let games = (budget / 8 / finalists.len() as u64).max(GAMES_OF_A_DECK);
            let scores = self.play(&self.meetings(&finalists, &rivals, [0, 1]), games)?.decks;
            let mut ranked: Vec<_> = scores.into_iter().zip(finalists).collect();
            ranked.sort_by_key(|(score, _)| std::cmp::Reverse(score[0]));
            let kept = ranked.len().div_ceil(3);
            finalists = ranked.into_iter().take(kept).map(|(_, deck)| deck).collect();
        }
        Ok(finalists.swap_remove(0))
    }

    fn adapt(&mut self, known: &[Deck], population: &[Deck]) -> Result<(), Error> {
        let decks = known.iter().cycle().take(TRAINING_DECKS / 2).chain(population.iter().take(TRAINING_DECKS / 2));
        let decks: Vec<_> = decks.map(|deck| self.breeder.choice(deck)).collect();
        self.series.lineup =
            self.series.lineup.with_learner(self.series.lineup.learner().adapted(&self.series.program, &decks));
        self.series.lineup.prepare(self.control)
    }
}

/// The mix of decks that no deck beats, by regret matching.
fn best_mix(matchups: &[Vec<Estimate>]) -> Vec<f64> {
    let count = matchups.len();
    let (mut regrets, mut sums) = (vec![1e-9; count], vec![0.0; count]);
    for round in 1..=5_000 {
        let total: f64 = regrets.iter().sum();
        let mix: Vec<f64> = regrets.iter().map(|regret| regret / total).collect();
        for (own, regret) in regrets.iter_mut().enumerate() {
            let edge = |rival: usize| mix[rival] * (matchups[own][rival].value - matchups[rival][own].value);
            *regret = (*regret + (0..count).map(edge).sum::<f64>()).max(1e-9);
            sums[own] += f64::from(round) * mix[own];
        }
    }
    let total: f64 = sums.iter().sum();
    sums.iter().map(|sum| (1000.0 * sum / total).round() / 1000.0).collect()
}

/// `batch.games` are those of each match-up at the end, and the search is sized in proportion.
pub fn metagame(rulebook: &Rulebook, plan: &Plan, batch: &Batch, control: Control<'_>) -> Result<Metagame, Error> {
    if !plan.setup.decks.is_empty() {
        return Err(Error::call(
            "`metagame` makes its own decks",
            "leave out --deck, and put decks to begin from in `content.decks`",
        ));
    }
    let mut series = plan.series(rulebook)?;
    let program = series.program.clone();
    let (breeder, mut rng) = (Breeder::new(rulebook, &program)?, Rng::new(plan.training.seed, 0));
    let mut known: Vec<Deck> = breeder.starters.iter().map(|(_, deck)| deck.clone()).collect();
    let varied = (0..TRAINING_DECKS).map(|_| breeder.random(&mut rng));
    let decks: Vec<_> = known
        .iter()
        .cycle()
        .take(TRAINING_DECKS / 4)
        .cloned()
        .chain(varied)
        .map(|deck| breeder.choice(&deck))
        .collect();
    series.lineup = series.lineup.with_learner(Learner::new(rulebook, &program, &decks, plan.training));
    let (conditions, fitness) = (Conditions::of(&series, batch), Fitness::of(&series, batch, control)?);

    let budget = series.games_for(batch.games, 1.5, 40);
    let batch = &impatient(&series, batch, control);
    let mut arena = Arena { series, breeder: &breeder, batch: *batch, rng: Rng::new(batch.seed, 1), control };
    let size = (budget / GENERATIONS / GAMES_OF_A_DECK).clamp(FINALISTS as u64, 2_000) as usize;
    let mut population = Vec::new();
    for _ in 0..ROUNDS {
        let mix = best_mix(&arena.matchups(&known, (batch.games / 8).max(GAMES_OF_A_DECK), None)?);
        // Part of each round's decks are new, or the search would stay where the last one ended.
        population.truncate(size * 2 / 3);
        population.resize_with(size, || breeder.random(&mut arena.rng));
        let found = arena.best_response(&mut population, &known, &mix, budget)?;
        known.extend((!known.contains(&found)).then_some(found));
        arena.adapt(&known, &population)?;
    }

    let mut rows = Vec::new();
    let matchups = arena.matchups(&known, batch.games, plan.keeps_rows.then_some(&mut rows))?;
    let mix = best_mix(&matchups);
    let deck = |(number, deck): (usize, &Deck)| DeckStatistics {
        name: deck_name(&breeder, number),
        is_starter: number < breeder.starters.len(),
        cards: breeder.ids(deck).chunk_by(|a, b| a == b).map(|copies| (copies[0].clone(), copies.len())).collect(),
        share: mix[number],
        win_rate: matchups[number].iter().zip(&mix).map(|(found, share)| found.value * share).sum(),
    };
    let decks: Vec<_> = known.iter().enumerate().map(deck).collect();
    let best = decks.iter().map(|deck| deck.win_rate).fold(0.0, f64::max);
    let holders = |id: &String| {
        let strong = decks.iter().filter(|deck| deck.win_rate >= 2.0 * STRONG * best);
        strong.map(|deck| deck.cards.contains_key(id)).collect::<Vec<_>>()
    };
    let cards_with = |all: bool| {
        let ids = breeder.pool.iter().map(|&kind| &program.symbols[kind]);
        ids.filter(|id| holders(id).iter().all(|&holds| holds == all)).cloned().collect()
    };
    let (staples, unplayed) = (cards_with(true), cards_with(false));
    let mut metagame = Metagame { findings: Vec::new(), conditions, fitness, decks, matchups, staples, unplayed, rows };
    metagame.findings = metagame.findings(program.sides > 1);
    Ok(metagame)
}

impl Metagame {
    fn findings(&self, has_rivals: bool) -> Vec<Finding> {
        let note = |code, text| Finding::new(code, Tone::Note, text);
        let mut findings = self.fitness.findings();
        let mix = self
            .decks
            .iter()
            .filter(|deck| deck.share >= 0.01)
            .map(|deck| format!("{} {}", percent(deck.share), deck.name));
        findings.push(note("best-mix", format!("The best mix of these decks is {}.", list(mix))));
        let starters = || self.decks.iter().enumerate().filter(|(_, deck)| deck.is_starter);
        let worst = |own: usize| starters().map(|(rival, _)| self.matchups[own][rival].value).fold(1.0, f64::min);
        let found = (0..self.decks.len())
            .filter(|&own| !self.decks[own].is_starter)
            .max_by(|&a, &b| worst(a).total_cmp(&worst(b)));
        if let Some(own) = found {
            let against =
                starters().map(|(rival, deck)| format!("{} against {}", rate(&self.matchups[own][rival]), deck.name));
            let figures =
                if has_rivals { list(against) } else { format!("{} of its games", rate(&self.matchups[own][0])) };
            findings.push(note("strongest-deck", format!("{} wins {figures}.", self.decks[own].name)));
        }
        for (code, words, ids) in [
            ("staples", "Every strong deck holds", &self.staples),
            ("unplayed-cards", "No strong deck holds", &self.unplayed),
        ] {
            findings.extend(
                (!ids.is_empty())
                    .then(|| Finding { ids: ids.clone(), ..note(code, format!("{words} {}.", list(ids))) }),
            );
        }
        findings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_mix_leaves_out_a_beaten_deck_and_evens_a_circle() {
        let rates = [[0.5, 0.7, 0.1, 0.9], [0.3, 0.5, 0.7, 0.9], [0.9, 0.3, 0.5, 0.9], [0.1, 0.1, 0.1, 0.5]];
        let mix = best_mix(&rates.map(|row| row.map(|rate| Estimate::around(rate, 0.0)).to_vec()));
        assert!(mix.iter().zip([0.25, 0.5, 0.25, 0.0]).all(|(found, share)| (found - share).abs() < 0.02), "{mix:?}");
    }
}
