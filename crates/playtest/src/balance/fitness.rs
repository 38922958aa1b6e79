//! Whether the bots play well enough for their games to say anything of the design.

use super::findings::{Finding, Tone};
use super::words::{counted, percent};
use crate::estimate::Moments;
use crate::learn::utilities;
use crate::series::Outcome;
use crate::shards::{Games, Job};
use crate::{Batch, Bot, Control, Error, Estimate, Series};
use cardwright_format::Diagnostic;
use serde::{Deserialize, Serialize};

/// A match is played in blocks, each as long as all before it, until its result is clear.
const FIRST_BLOCK: u64 = 48;
const MOST_BLOCKS: usize = 7;
/// A match of quick bots ends with the block that passes this many decisions.
const MOST_DECISIONS: u64 = 100_000;
/// Payoffs are compared in hundredths, so that their sums are whole.
const PARTS: f32 = 100.0;

/// What one side gains by a bot in place of a weaker one, which plays all the other sides, on the same seeds.
#[derive(Debug, Clone, Serialize)]
pub struct Gain {
    pub games: u64,
    pub win_rate: Estimate,
    /// That of the weaker bot in its place.
    pub weaker_win_rate: Estimate,
    /// In its payoff, less the other seats' mean.
    pub payoff: Estimate,
    #[serde(skip)]
    changes_nothing: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct BotFitness {
    pub name: String,
    /// None for `random`.
    pub over_random: Option<Gain>,
    /// For `learned`: over itself after half its training.
    pub over_half_the_effort: Option<Gain>,
    pub is_fit: bool,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Fitness {
    /// Whether every bot is.
    pub is_fit: bool,
    /// None if no bot was trained.
    pub effort: Option<f64>,
    pub bots: Vec<BotFitness>,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Sums {
    wins: [u64; 2],
    gains: Moments,
    differing: u64,
    decisions: u64,
}

impl Sums {
    /// Whether a match that is not yet clear can afford another block. A slow bot's may grow as long as the series, or a
    /// strong search would be called unfit for want of games.
    fn leave_room(&self, cost: u64, series_games: u64) -> bool {
        self.decisions.saturating_mul(cost.div_ceil(10)) <= MOST_DECISIONS
            || cost > 1 && 2 * self.gains.count <= series_games
    }

    fn merge(mut self, other: Self) -> Self {
        self.gains.merge(&other.gains);
        let wins = [0, 1].map(|arm| self.wins[arm] + other.wins[arm]);
        Self {
            wins,
            gains: self.gains,
            differing: self.differing + other.differing,
            decisions: self.decisions + other.decisions,
        }
    }
}

/// The job that plays each game twice. Its first series has the weaker bot everywhere, and then each side has one in which
/// it is the other bot's.
#[derive(Serialize, Deserialize)]
pub(super) struct Trial;

impl Job for Trial {
    const NAME: &'static str = "trial";
    type Tally = Sums;

    fn play(&self, games: &mut Games<'_>) -> Result<Sums, Box<Diagnostic>> {
        let (baseline, by_side, mut sums) = (games.series[0], &games.series[1..], Sums::default());
        for number in &mut *games.numbers {
            // Decks that move round the seats do so with each game, so a side keeps the bot for several.
            let side = (number / baseline.decks.choices.len().max(1) as u64 % by_side.len() as u64) as usize;
            let [own, theirs] = [by_side[side], baseline]
                .map(|series| series.play(games.batch, number, games.control, None).ok().flatten());
            if let Some(states) = own.zip(theirs).map(<[_; 2]>::from) {
                let [own, theirs] =
                    states.each_ref().map(|state| (PARTS * utilities(state).nth(side).unwrap_or(0.0)) as i64);
                let mut gains = Moments::default();
                gains.add(own.saturating_sub(theirs));
                let wins = states.each_ref().map(|state| u64::from(Outcome::of(state).has_won(side)));
                let decisions = states[0].decisions() + states[1].decisions();
                sums = sums.merge(Sums { wins, gains, differing: u64::from(own != theirs), decisions });
            }
        }
        Ok(sums)
    }

    fn merge(one: Sums, other: Sums) -> Sums {
        one.merge(other)
    }
}

/// None if it was stopped first, or if the game fails, which the series itself is left to report.
fn gain(
    series: &Series<'_>,
    [bot, weaker]: [&Bot; 2],
    batch: &Batch,
    control: Control<'_>,
) -> Result<Option<Gain>, Error> {
    let (players, sides) = (series.program.players, series.program.sides);
    let seating = |side: Option<usize>| {
        let bots = (0..players).map(|seat| if Some(seat % sides) == side { bot.clone() } else { weaker.clone() });
        Series { lineup: series.lineup.with_bots(bots.collect()), ..series.clone() }
    };
    let seatings: Vec<_> = [None].into_iter().chain((0..sides).map(Some)).map(seating).collect();
    let (mut sums, blocks) = (Sums::default(), MOST_BLOCKS);
    let first_block = if bot.cost() == 1 { FIRST_BLOCK } else { batch.games.clamp(2, FIRST_BLOCK / 3) };
    for _ in 0..blocks {
        let first = sums.gains.count;
        let block = Batch { games: first.max(first_block), seed: !batch.seed ^ first, ..*batch };
        sums = sums.merge(control.quiet().tally(&Trial, &Vec::from_iter(&seatings), &block)?);
        if sums.gains.count == first
            || !sums.leave_room(bot.cost(), batch.games)
            || sums.gains.mean_among(blocks).low > 0.0
        {
            break;
        }
    }
    let (games, gain) = (sums.gains.count, sums.gains.mean_among(blocks));
    let [value, low, high] = [gain.value, gain.low, gain.high].map(|parts| parts / f64::from(PARTS));
    let [win_rate, weaker_win_rate] = sums.wins.map(|wins| Estimate::rate(wins, games));
    // A lone side that always loses shows only that the bot is no better.
    let changes_nothing = sums.differing == 0 && games >= FIRST_BLOCK && (sides > 1 || sums.wins[0] > 0);
    Ok((games > 0).then_some(Gain {
        games,
        win_rate,
        weaker_win_rate,
        payoff: Estimate { value, low, high },
        changes_nothing,
    }))
}

impl Fitness {
    pub(super) fn of(series: &Series<'_>, batch: &Batch, control: Control<'_>) -> Result<Self, Error> {
        series.lineup.prepare(control)?;
        (control.begin)("bots tried against random play", series.lineup.bots().len() as u64);
        let (mut bots, learner) =
            (Vec::<BotFitness>::new(), Some(series.lineup.learner()).filter(|_| series.lineup.needs_training()));
        for bot in series.lineup.bots() {
            (control.progress)(1);
            if bots.iter().any(|known| known.name == bot.to_string()) {
                continue;
            }
            let against =
                |weaker: Option<Bot>| weaker.map_or(Ok(None), |weaker| gain(series, [bot, &weaker], batch, control));
            let over_random = against((*bot != Bot::Random).then_some(Bot::Random))?;
            let halfway = learner.filter(|_| *bot == Bot::Learned).and_then(|learner| learner.halfway());
            bots.push(BotFitness {
                name: bot.to_string(),
                is_fit: over_random.as_ref().is_some_and(|gain| gain.payoff.low > 0.0 || gain.changes_nothing),
                over_random,
                over_half_the_effort: against(halfway.map(Bot::of_model))?,
            });
        }
        Ok(Self {
            is_fit: bots.iter().all(|bot| bot.is_fit),
            effort: learner.map(|learner| learner.training().effort),
            bots,
        })
    }

    /// What every report says first.
    pub(super) fn findings(&self) -> Vec<Finding> {
        const NO_VERDICT: &str = "So there are figures, but no verdict on seats, decks or cards.";
        let finding = |bot: &BotFitness| {
            let name = &bot.name;
            let Some(gain) = &bot.over_random else {
                return match name.as_str() {
                    "random" => Finding::new(
                        "random-bots",
                        Tone::Note,
                        format!("Bots that move at random show little of skilled play. {NO_VERDICT}"),
                    ),
                    _ => Finding::new(
                        "bots-unfit",
                        Tone::Note,
                        format!("{name} could not be tried against random play. {NO_VERDICT}"),
                    ),
                };
            };
            // In a betting game skill shows in the size of the wins, and not in their number.
            let by_payoff = match gain.payoff.low > 0.0 && gain.win_rate.low <= gain.weaker_win_rate.high {
                true => format!(", and it gains {:.2} a game in payoff over the others", gain.payoff.value),
                false => String::new(),
            };
            let figures = format!(
                "among random players {name} wins {} of {}, where one more of them wins {}{by_payoff}",
                percent(gain.win_rate.value),
                counted(gain.games, "game"),
                percent(gain.weaker_win_rate.value),
            );
            let effort = match (&bot.over_half_the_effort, self.effort) {
                (Some(more), Some(effort)) if more.payoff.low > 0.0 => format!(
                    " More effort still helps: it clearly beats itself at half its training, so try --effort {}.",
                    4.0 * effort
                ),
                (Some(_), _) => " The second half of its training made no clear difference.".to_owned(),
                _ => String::new(),
            };
            match bot.is_fit {
                true if gain.changes_nothing => Finding::new(
                    "bots-fit",
                    Tone::Note,
                    format!(
                        "Choices make no difference here: {name} and random play came out the same in all of {}.",
                        counted(gain.games, "game")
                    ),
                ),
                true => Finding::new("bots-fit", Tone::Good, format!("The bot plays with skill: {figures}.{effort}")),
                false => Finding::new(
                    "bots-unfit",
                    Tone::Note,
                    format!("The bot is not clearly better than chance: {figures}.{effort} {NO_VERDICT}"),
                ),
            }
        };
        self.bots.iter().map(finding).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_bots_match_may_be_as_long_as_the_series() {
        let mut sums = Sums { decisions: 1_664, ..Sums::default() };
        (0..16).for_each(|gain| sums.gains.add(gain));
        assert!(sums.leave_room(1, 20) && sums.leave_room(1_000, 400) && !sums.leave_room(1_000, 20));
        assert!(!Sums { decisions: MOST_DECISIONS + 1, ..sums }.leave_room(1, 400));
    }
}
