//! Finding the fewest and smallest changes that bring a game to its goals.
//!
//! Cards that stand out are brought in first, one by one. Then single steps of every dial are raced against each other, on
//! the same seeds, and the best is kept, until the goals are met. The bots adapt after each change. The result is
//! confirmed on fresh seeds, by bots that are trained afresh.

mod dials;
mod goals;

pub use goals::{Goal, Reading, Wishes};

use super::cards::CardStatistics;
use super::effects::Experiment;
use super::findings::{Finding, Tone};
use super::fitness::Fitness;
use super::measures::{GameRow, labelled};
use super::versions::{Values, Versions};
use super::words::{capitalised, counted, points};
use super::{Axis, Conditions, Depth, impatient, study, study_if_played};
use crate::learn::Learner;
use crate::series::nothing_played;
use crate::{Batch, Control, Error, Estimate, Plan, Rulebook, Series};
use cardwright_engine::DeckChoice;
use dials::{Dial, Setting};
use goals::{Goals, brief_report, distance, is_no_nearer};
use serde::Serialize;
use std::sync::Arc;

const MOST_STEPS: usize = 10;
const MOST_OUTLIERS: usize = 3;
const MOST_CONFIRMATIONS: usize = 3;
/// Of more candidates than this, an even selection is raced.
const MOST_CANDIDATES: usize = 200;
/// The runners-up of a race, which are tried again before all the rest are.
const KEPT: usize = 7;
const FEWEST_GAMES: u64 = 40;
/// A step must bring the goals this much nearer.
const LEAST_PROGRESS: f64 = 0.005;

#[derive(Debug, Clone, Serialize)]
pub struct Adjustment {
    /// A param, or `CARD.FIELD`.
    pub name: String,
    pub from: String,
    pub to: String,
}

/// A card that stood out, with its effect before and after.
#[derive(Debug, Clone, Serialize)]
pub struct OutlierChange {
    pub id: String,
    pub before: Estimate,
    pub after: Estimate,
}

#[derive(Debug, Clone, Serialize)]
pub struct Tuning {
    pub findings: Vec<Finding>,
    pub conditions: Conditions,
    pub fitness: Fitness,
    pub changes: Vec<Adjustment>,
    pub before: Vec<Reading>,
    /// On fresh seeds.
    pub after: Vec<Reading>,
    pub outliers: Vec<OutlierChange>,
    /// The games of each of those two measurements.
    pub games: u64,
    pub goals_met: bool,
    /// What a file that includes the game must hold.
    pub variant: serde_json::Value,
    /// The whole game with the changes, for where it cannot be included.
    #[serde(skip)]
    pub whole: serde_json::Value,
    /// The games of the two measurements.
    #[serde(skip)]
    pub rows: Vec<GameRow>,
}

/// One dial, moved.
type Step = (usize, usize);

struct Tuner<'a> {
    versions: Versions<'a>,
    plan: &'a Plan,
    dials: Vec<Dial>,
    setting: Setting,
    learner: Arc<Learner>,
    batch: Batch,
    /// The games that one race may take.
    budget: u64,
    control: Control<'a>,
}

impl Tuner<'_> {
    /// Runs something on a version, with the bots as they are. None if the game cannot be so.
    fn try_step<T>(
        &self,
        step: Option<Step>,
        run: impl FnOnce(&Series<'_>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let mut setting = self.setting.clone();
        step.into_iter().for_each(|(dial, at)| setting[dial] = at);
        let borrow = |_: &Rulebook, program: &_| self.learner.borrowed(program);
        match self.versions.with_series(self.plan, &dials::values(&self.dials, &setting), borrow, run) {
            _ if self.control.is_stopped() => {
                Err(Error::call("stopped before the tuning was done", "give it fewer --games"))
            }
            Err(error) if step.is_none() => Err(error),
            outcome => Ok(outcome.ok()),
        }
    }

    fn fresh(&mut self, games: u64) -> Batch {
        self.batch.seed = self.batch.seed.wrapping_add(1);
        // Whole turns of the seats and the decks.
        Batch { games: games.max(FEWEST_GAMES).next_multiple_of(12), ..self.batch }
    }

    fn take(&mut self, (dial, at): Step) -> Result<(), Error> {
        self.setting[dial] = at;
        let adapted = self.try_step(None, |series| {
            let lineup = series.lineup.with_learner(self.learner.adapted(&series.program, &series.decks.choices));
            lineup.prepare(self.control).map(|()| Arc::clone(lineup.learner()))
        })?;
        self.learner = adapted.unwrap_or_else(|| Arc::clone(&self.learner));
        Ok(())
    }

    fn steps(&self, is_meant: impl Fn(&Dial) -> bool) -> Vec<Step> {
        let dials = self.dials.iter().zip(&self.setting).enumerate().filter(|(_, (dial, _))| is_meant(dial));
        let steps = dials.flat_map(|(number, (dial, &at))| {
            [at.wrapping_sub(1), at + 1].into_iter().filter(|&to| to < dial.values.len()).map(move |to| (number, to))
        });
        let steps: Vec<Step> = steps.collect();
        steps.chunks(2).step_by(steps.len().div_ceil(MOST_CANDIDATES).max(1)).flatten().copied().collect()
    }

    /// Gives the steps, best first, and how much nearer the best one brings the goals. Each heat drops two in three.
    fn race(
        &mut self,
        mut steps: Vec<Step>,
        budget: u64,
        gap: &(dyn Fn(&Series<'_>, &Batch) -> Result<f64, Error> + Sync),
    ) -> Result<(Vec<Step>, f64), Error> {
        let heats = u64::from(steps.len().max(1).ilog(3).max(1));
        let (mut running, mut progress) = (steps.len(), 0.0);
        (self.control.begin)("heats", heats);
        for _ in 0..heats {
            let batch = self.fresh(budget / heats / (running as u64 + 1));
            let heat: Vec<_> = steps.drain(..running).collect();
            let gaps = self.control.each(&heat, |&step| self.try_step(Some(step), |series| gap(series, &batch)))?;
            let mut gaps: Vec<_> = gaps.into_iter().zip(heat).filter_map(|(gap, step)| Some((gap?, step))).collect();
            gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
            let now = self.try_step(None, |series| gap(series, &batch))?;
            progress = now.zip(gaps.first()).map_or(0.0, |(now, best)| now - best.0);
            running = gaps.len().div_ceil(3);
            steps.splice(..0, gaps.into_iter().map(|(_, step)| step));
            (self.control.progress)(1);
        }
        Ok((steps, progress))
    }

    fn effect_of(&self, id: &str, series: &Series<'_>, batch: &Batch) -> Result<Estimate, Error> {
        let kind = series.program.symbols.iter().position(|known| known == id).unwrap_or(0);
        let mut experiment = Experiment::new(series, batch, self.control)?;
        experiment.play(batch, &[kind], self.control.quiet())?;
        Ok(experiment.effects()[kind].gain)
    }

    fn bring_in(&mut self, card: &CardStatistics) -> Result<OutlierChange, Error> {
        let before = card.effect.unwrap_or_default();
        let (mut after, mut steps) = (before, self.steps(|dial| dial.card.as_ref() == Some(&card.id)));
        (self.control.begin)("steps for a card that stands out", MOST_STEPS as u64);
        for _ in 0..MOST_STEPS {
            let (batch, mut tried) = (self.fresh(self.budget / 12), Vec::new());
            for step in steps {
                tried.extend(
                    self.try_step(Some(step), |series| self.effect_of(&card.id, series, &batch))?
                        .map(|found| (found, step)),
                );
            }
            let Some((found, (dial, at))) =
                tried.into_iter().min_by(|a, b| a.0.value.abs().total_cmp(&b.0.value.abs()))
            else {
                break;
            };
            if found.value.abs() > after.value.abs() {
                break;
            }
            let onwards = (2 * at).wrapping_sub(std::mem::replace(&mut self.setting[dial], at));
            (after, steps) =
                (found, Vec::from_iter((onwards < self.dials[dial].values.len()).then_some((dial, onwards))));
            (self.control.progress)(1);
            if !found.excludes(0.0) || found.value.abs() < card.least_odd_effect {
                break;
            }
        }
        Ok(OutlierChange { id: card.id.clone(), before, after })
    }

    fn meet(&mut self, goals: &Goals, mut readings: Vec<Reading>, steps_left: &mut usize) -> Result<(), Error> {
        let control = self.control.quiet();
        let read = |series: &Series<'_>, batch: &Batch| Ok(goals.read(&brief_report(series, batch, control)?));
        let gap = |series: &Series<'_>, batch: &Batch| read(series, batch).map(|readings| distance(&readings));
        let mut kept: Vec<Step> = Vec::new();
        while *steps_left > 0 && distance(&readings) > LEAST_PROGRESS {
            // Decks differ by their cards. For all else a param is the smaller change.
            let worst = readings.iter().max_by(|a, b| a.gap.total_cmp(&b.gap));
            let wants_cards = worst.is_some_and(|reading| reading.goal == Goal::Decks);
            let [likely, others] =
                [wants_cards, !wants_cards].map(|is_card| self.steps(|dial| dial.card.is_some() == is_card));
            let mut best = None;
            for steps in [std::mem::take(&mut kept), likely, others].into_iter().filter(|steps| !steps.is_empty()) {
                let budget = self.budget.min(steps.len() as u64 * self.budget / 24);
                let (ranked, progress) = self.race(steps, budget, &gap)?;
                if progress > LEAST_PROGRESS {
                    best = ranked.split_first().map(|(first, rest)| (*first, rest.to_vec()));
                    break;
                }
            }
            let Some(((dial, at), runners_up)) = best else { break };
            // A further step of the same dial makes no further change, so it goes first and wins a tie.
            let onwards = (2 * at).wrapping_sub(self.setting[dial]);
            kept.extend((onwards < self.dials[dial].values.len()).then_some((dial, onwards)));
            kept.extend(runners_up.into_iter().filter(|step| step.0 != dial).take(KEPT));
            self.take((dial, at))?;
            *steps_left -= 1;
            let batch = self.fresh(self.budget / 8);
            readings = self.try_step(None, |series| read(series, &batch))?.unwrap_or_default();
        }
        Ok(())
    }
}

/// With no `axes` it chooses what to change. If no decks are given and the game has several, its first ones meet.
pub fn tune(
    rulebook: &Rulebook,
    plan: &Plan,
    axes: &[Axis],
    wishes: Wishes,
    batch: &Batch,
    control: Control<'_>,
) -> Result<Tuning, Error> {
    let (mut plan, program) = (plan.clone(), plan.series(rulebook)?.program);
    if plan.setup.decks.is_empty() && program.sides > 1 && program.deck_ids().len() > 1 {
        plan.setup.decks = program
            .deck_ids()
            .into_iter()
            .cycle()
            .take(program.players)
            .map(|id| DeckChoice::Named(id.into()))
            .collect();
    }
    plan.rotates_decks = plan.setup.decks.iter().any(|deck| *deck != plan.setup.decks[0]);
    if wishes.length.is_some_and(|length| !length.is_normal() || length < 0.0)
        || wishes.win_rate.is_some_and(|share| !(0.0..=1.0).contains(&share))
    {
        return Err(Error::call("this goal cannot be reached", "give a length above 0, or a win rate from 0 to 1"));
    }
    if wishes.win_rate.is_some() && program.sides > 1 {
        return Err(Error::call(
            "a win rate can be wished for only in a game with one side",
            "leave it out: sides are evened anyway",
        ));
    }
    let (versions, series) = (Versions::new(rulebook), plan.series(rulebook)?);
    let dials =
        if axes.is_empty() { dials::all(&versions, &series, &plan) } else { dials::named(&versions, &series, axes)? };
    for axis in axes {
        for value in &axis.values {
            let values = Values::from([(axis.name.clone(), value.clone())]);
            versions.with_series(
                &plan,
                &values,
                |rulebook, program| Learner::new(rulebook, program, &[], plan.training),
                |_| Ok(()),
            )?;
        }
    }
    if dials.is_empty() {
        return Err(Error::call(
            "this game has no number to change",
            "give it params or fields, or name what to change with --vary",
        ));
    }

    series.lineup.prepare(control)?;
    let budget = series.games_for(batch.games, 0.6, 30);
    let games = (budget / 8).max(batch.games);
    let effect_games = if dials.iter().any(|dial| dial.card.is_some()) { budget / 2 } else { 0 };
    let depth = Depth { keeps_rows: plan.keeps_rows, ..Depth::default() };
    let mut original = study(
        &series,
        &Batch { games, ..*batch },
        Depth { watches: effect_games > 0, effect_games: Some(effect_games), ..depth },
        control,
    )?;
    let mut rows = [std::mem::take(&mut original.rows), Vec::new()];
    let (conditions, fitness) = (original.conditions.clone(), original.fitness.clone());
    let cards = original.detail.iter().flat_map(|detail| &detail.cards);
    let mut odd: Vec<_> = cards
        .filter(|card| card.outlier.is_some() && dials.iter().any(|dial| dial.card.as_ref() == Some(&card.id)))
        .cloned()
        .collect();
    odd.sort_by(|a, b| b.effect.unwrap_or_default().value.abs().total_cmp(&a.effect.unwrap_or_default().value.abs()));
    let goals = Goals { wishes, original };
    let before = goals.read(&goals.original);

    let setting = dials.iter().map(|dial| dial.start).collect();
    let learner = Arc::clone(series.lineup.learner());
    let batch = if wishes.length.is_some() { *batch } else { impatient(&series, batch, control) };
    let mut tuner = Tuner { versions, plan: &plan, dials, setting, learner, batch, budget, control };
    let outliers = odd.iter().take(MOST_OUTLIERS).map(|card| tuner.bring_in(card)).collect::<Result<Vec<_>, _>>()?;
    let (mut after, mut confirmed, mut steps_left) = (before.clone(), Values::new(), MOST_STEPS);
    if !outliers.is_empty() {
        let batch = tuner.fresh(games);
        after =
            tuner.try_step(None, |series| Ok(goals.read(&brief_report(series, &batch, control)?)))?.unwrap_or_default();
    }
    // Bots that are trained afresh may see the game otherwise, and then the search goes on with them.
    for _ in 0..MOST_CONFIRMATIONS {
        if !after.iter().all(Reading::is_met) || !confirmed.is_empty() {
            tuner.meet(&goals, after.clone(), &mut steps_left)?;
        }
        let values = dials::values(&tuner.dials, &tuner.setting);
        if values != confirmed {
            let batch = tuner.fresh(games);
            let afresh =
                |rulebook: &Rulebook, program: &_| Learner::new(rulebook, program, &plan.setup.decks, plan.training);
            let confirm = |series: &Series<'_>| {
                let report = study_if_played(series, &batch, depth, control)?.ok_or_else(nothing_played)?;
                Ok((goals.read(&report), Arc::clone(series.lineup.learner()), report.rows))
            };
            (after, tuner.learner, rows[1]) = tuner.versions.with_series(&plan, &values, afresh, confirm)?;
            confirmed = values;
        }
        if after.iter().all(Reading::is_met) || confirmed.is_empty() {
            break;
        }
    }

    let changed = tuner.dials.iter().zip(&tuner.setting).filter(|(dial, at)| dial.start != **at);
    let change = |(dial, &at): (&Dial, &usize)| Adjustment {
        name: dial.name.clone(),
        from: dial.values[dial.start].clone(),
        to: dial.values[at].clone(),
    };
    let mut tuning = Tuning {
        findings: Vec::new(),
        conditions,
        fitness,
        changes: changed.map(change).collect(),
        goals_met: after.iter().all(Reading::is_met),
        before,
        after,
        outliers,
        games,
        variant: tuner.versions.overlay(&confirmed)?,
        whole: tuner.versions.whole(&confirmed)?,
        rows: (["before", "after"].into_iter().zip(rows))
            .flat_map(|(name, rows)| rows.into_iter().map(move |row| labelled([("version", name.into())], row)))
            .collect(),
    };
    tuning.findings = tuning.findings();
    Ok(tuning)
}

impl Tuning {
    fn findings(&self) -> Vec<Finding> {
        let mut findings = self.fitness.findings();
        let changes =
            self.changes.iter().map(|change| format!("{} from {} to {}", change.name, change.from, change.to));
        let text = match (self.changes.len(), self.goals_met) {
            (0, true) => "Nothing needs to change.".to_owned(),
            (0, false) => {
                "No single step of any number came nearer to the goals. Name larger ones with --vary.".to_owned()
            }
            (count, _) => format!("{}: {}.", counted(count as u64, "change"), changes.collect::<Vec<_>>().join(", ")),
        };
        findings.push(Finding::new("changes", Tone::Note, text));
        if !self.changes.is_empty() && self.outliers.is_empty() && is_no_nearer(&self.before, &self.after) {
            let text = "On fresh seeds these changes come no nearer to the goals, so do not keep them. \
                Give more --games, or name other numbers with --vary.";
            findings.push(Finding::new("no-nearer", Tone::Concern, text.to_owned()));
        }
        for card in &self.outliers {
            let text = format!(
                "The effect of {} was {} points, and is {}.",
                card.id,
                points(card.before.value),
                points(card.after.value)
            );
            findings.push(Finding { ids: vec![card.id.clone()], ..Finding::new("outlier", Tone::Note, text) });
        }
        for (before, after) in
            self.before.iter().zip(&self.after).filter(|(_, after)| after.goal != Goal::Decided || !after.is_met())
        {
            let text = match self.changes.is_empty() {
                true => format!("{}.", capitalised(&before.in_words())),
                false => format!("Before, {}. Now, on fresh seeds, {}.", before.in_words(), after.in_words()),
            };
            let (code, tone) = if after.is_met() { ("goal-met", Tone::Good) } else { ("goal-missed", Tone::Concern) };
            findings.push(Finding::new(code, if self.fitness.is_fit { tone } else { Tone::Note }, text));
        }
        findings
    }
}
