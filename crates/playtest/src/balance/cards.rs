//! What each card is used for, and how it goes with winning.

use super::effects::Effect;
use super::observer::{Observer, mark};
use crate::estimate::deviations;
use crate::series::Outcome;
use crate::{Estimate, Series};
use cardwright_engine::Program;
use cardwright_engine::program::{Property, Storage, TYPE};
use cardwright_engine::value::{Tag, Value, bits};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// A card is compared only if this many seats had it, and this many did not.
const FEWEST_SEATS: u64 = 20;
/// A card stands out if its effect is this many times the usual spread of effects, but no less than the first of these
/// and no more than the second.
const ODDNESS: f64 = 2.5;
const ODD_EFFECTS: (f64, f64) = (0.02, 0.10);
/// A card is shunned if players take it at under this share of the usual rate.
const SHUNNED: f64 = 0.125;
/// A card's peers are at least this many other cards, nearest to it in cost.
const PEERS: usize = 8;
/// With fewer other cards than this, a card is compared with no difference at all.
const FEWEST_PEERS: usize = 3;

#[derive(Debug, Clone, Serialize)]
pub struct CardStatistics {
    pub id: String,
    pub name: String,
    pub cost: i64,
    pub text: Option<String>,
    /// The game's decks that hold it.
    pub decks: Vec<String>,
    #[serde(skip)]
    pub is_token: bool,
    /// Whether it lies where moves pick cards, and is of a type that players use as their own. Enemies and locations are not.
    #[serde(skip)]
    pub is_for_players: bool,
    /// The games in which some seat saw it, could pick it, bought it, played it, and used it in any way.
    pub seen: u64,
    pub offered: u64,
    pub bought: u64,
    pub played: u64,
    pub used: u64,
    pub times_bought: u64,
    pub times_played: u64,
    /// The seats that had it, and that did not, in decided games. Only those count whose deck and bot had it sometimes
    /// but not always.
    pub seats_with: u64,
    pub seats_without: u64,
    pub win_rate_with: Option<Estimate>,
    pub win_rate_without: Option<Estimate>,
    /// With less without. All the cards' intervals hold at once with 95% confidence.
    pub difference: Option<Estimate>,
    /// The median difference of the cards nearest in cost.
    pub usual_difference: Option<f64>,
    /// The win rate that a seat gains by one copy in the place of a typical peer, from an experiment.
    pub effect: Option<Estimate>,
    /// The times that the experiment gave it to a seat.
    pub effect_trials: u64,
    #[serde(skip)]
    pub least_odd_effect: f64,
    pub outlier: Option<Outlier>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outlier {
    Strong,
    Weak,
}

/// The games in which a card was seen, offered, bought, played and used, the times that it was bought and played, and
/// the games in which it was bought or used as a seat's own.
type Uses = [u64; 8];

#[derive(Serialize, Deserialize)]
pub(super) struct CardTally {
    uses: Vec<Uses>,
    /// By kind, the zones that it was seen in, and the zones that moves could pick from.
    zones: (Vec<u64>, u64),
    /// A card that only the better deck holds, or the better bot buys, would seem strong. So seats are compared only
    /// with those that have the same deck and bot.
    classes: BTreeMap<usize, Class>,
}

/// Sums over decided games. In each, the class has `n` seats, of which `w` won. Of those seats `h` had a card, and `v`
/// of these won.
#[derive(Serialize, Deserialize)]
struct Class {
    /// n, w, n², w², n·w
    seats: [u64; 5],
    /// By kind: h, v, h², v², h·v, h·n, v·n, h·w, v·w
    holders: Vec<[u64; 9]>,
}

/// How the seats of one class fared with a card and without it.
struct Contrast {
    class: usize,
    /// Seats, and their wins.
    with: [u64; 2],
    without: [u64; 2],
    difference: f64,
    deviation: f64,
}

impl CardTally {
    pub fn new(program: &Program) -> Self {
        Self {
            uses: vec![Uses::default(); program.kinds.len()],
            zones: (vec![0; program.kinds.len()], 0),
            classes: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, observer: &Observer, outcome: &Outcome, series: &Series<'_>, number: u64) {
        for &kind in &observer.kinds_met {
            let card = &observer.cards[kind];
            self.zones.0[kind] |= card.zones;
            let marks = card.marks.iter().fold(0, |all, mark| all | mark);
            let [seen, offered, used] =
                [mark::SEEN, mark::OFFERED, mark::PICKED].map(|mark| u64::from(marks & mark != 0));
            let (bought, played) = (u64::from(card.bought), u64::from(card.played));
            let own = u64::from(bought > 0 || marks & mark::USED_OWN != 0);
            add_all(&mut self.uses[kind], &[seen, offered, bought.min(1), played.min(1), used, bought, played, own]);
        }
        self.zones.1 |= observer.offering_zones;
        let mut left: u32 = if outcome.is_decided() { (1 << series.program.players) - 1 } else { 0 };
        while let Some(first) = bits(left.into()).next() {
            let key = series.class(first, number);
            let seats = seats_where(left, |seat| series.class(seat, number) == key);
            left &= !seats;
            let class = self.classes.entry(key).or_insert_with(|| Class::new(self.uses.len()));
            let count = |seats: u32| [seats, seats & outcome.winners].map(|seats| u64::from(seats.count_ones()));
            let [n, w] = count(seats);
            add_all(&mut class.seats, &[n, w, n * n, w * w, n * w]);
            for &kind in &observer.kinds_met {
                let [h, v] = count(seats_where(seats, |seat| observer.cards[kind].marks[seat] & mark::HAD != 0));
                add_all(&mut class.holders[kind], &[h, v, h * h, v * v, h * v, h * n, v * n, h * w, v * w]);
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.uses.iter_mut().zip(&other.uses).for_each(|(sums, more)| add_all(sums, more));
        self.zones.0.iter_mut().zip(&other.zones.0).for_each(|(zones, more)| *zones |= more);
        self.zones.1 |= other.zones.1;
        for (&key, more) in &other.classes {
            let class = self.classes.entry(key).or_insert_with(|| Class::new(self.uses.len()));
            add_all(&mut class.seats, &more.seats);
            class.holders.iter_mut().zip(&more.holders).for_each(|(sums, more)| add_all(sums, more));
        }
    }

    pub fn finish(&self, program: &Program) -> Vec<CardStatistics> {
        let (costs, types) = (costs(program), types(program));
        let used_types: BTreeSet<_> =
            types.iter().zip(&self.uses).filter(|(_, uses)| uses[7] > 0).map(|(used, _)| used).collect();
        let mut decks = vec![Vec::new(); program.kinds.len()];
        for deck in &program.decks {
            let kinds = BTreeSet::from_iter(program.lists[deck.list].iter().filter(|&&card| Tag::Symbol.is(card)));
            kinds.into_iter().for_each(|&card| decks[cardwright_engine::value::index(card)].push(deck.id.clone()));
        }
        let by_class = |kind| self.classes.iter().filter_map(|(&key, class)| class.contrast(key, kind)).collect();
        let contrasts: Vec<Vec<Contrast>> = (0..self.uses.len()).map(by_class).collect();
        let card = |(kind, &[seen, offered, bought, played, used, times_bought, times_played, _]): (usize, &Uses)| {
            let contrasts = &contrasts[kind];
            let total = |of: fn(&Contrast) -> [u64; 2]| {
                contrasts.iter().map(of).fold([0, 0], |a, b| [a[0] + b[0], a[1] + b[1]])
            };
            let (with, without) = (total(|contrast| contrast.with), total(|contrast| contrast.without));
            let rate = |[seats, wins]: [u64; 2]| (seats > 0).then(|| Estimate::rate(wins, seats));
            let id = program.symbols[kind].clone();
            CardStatistics {
                name: program.kinds[kind].name.get("en").unwrap_or(&id).to_owned(),
                id,
                cost: costs[kind],
                text: program.kinds[kind].text.get("en").map(str::to_owned),
                decks: decks[kind].clone(),
                is_for_players: used_types.contains(&types[kind])
                    && (offered > 0 || self.zones.0[kind] & self.zones.1 != 0),
                is_token: program.kinds[kind].token,
                seen,
                offered,
                bought,
                played,
                used,
                times_bought,
                times_played,
                seats_with: with[0],
                seats_without: without[0],
                win_rate_with: rate(with),
                win_rate_without: rate(without),
                difference: (with[0].min(without[0]) >= FEWEST_SEATS).then(|| pooled(contrasts)),
                usual_difference: None,
                effect: None,
                effect_trials: 0,
                least_odd_effect: 0.0,
                outlier: None,
            }
        };
        let mut cards: Vec<_> = self.uses.iter().enumerate().map(card).collect();
        let z = deviations(cards.iter().filter(|card| card.difference.is_some()).count());
        for found in cards.iter_mut().filter_map(|card| card.difference.as_mut()) {
            *found = Estimate::around(found.value, z * found.margin()).within_one();
        }
        set_usual_differences(&mut cards, &contrasts);
        cards
    }
}

impl Class {
    fn new(kinds: usize) -> Self {
        Self { seats: [0; 5], holders: vec![[0; 9]; kinds] }
    }

    /// None if all its seats had the card, or none did.
    ///
    /// The seats of one game are not independent, as one's win is another's loss. So the variance is summed game by
    /// game: each adds the square of `a·v + b·h + c·w + d·n`, its influence on the difference.
    fn contrast(&self, class: usize, kind: usize) -> Option<Contrast> {
        let with = [self.holders[kind][0], self.holders[kind][1]];
        let without = [self.seats[0] - with[0], self.seats[1] - with[1]];
        let [h, v, hh, vv, hv, hn, vn, hw, vw] = self.holders[kind].map(|sum| sum as f64);
        let [n, w, nn, ww, nw] = self.seats.map(|sum| sum as f64);
        let (others, rate_with, rate_without) = (n - h, v / h, (w - v) / (n - h));
        let (a, b) = (1.0 / h + 1.0 / others, -rate_with / h - rate_without / others);
        let (c, d) = (-1.0 / others, rate_without / others);
        let squares = a * a * vv + b * b * hh + c * c * ww + d * d * nn;
        let products = a * b * hv + a * c * vw + b * c * hw + d * (a * vn + b * hn + c * nw);
        // That sum is too small where nearly all won or lost, so Agresti and Caffo's variance is the least allowed.
        let plain = |wins: f64, seats: f64| (wins + 1.0) * (seats - wins + 1.0) / (seats + 2.0).powi(3);
        let deviation = (squares + 2.0 * products).max(plain(v, h) + plain(w - v, others)).sqrt();
        (with[0] > 0 && without[0] > 0).then_some(Contrast {
            class,
            with,
            without,
            difference: rate_with - rate_without,
            deviation,
        })
    }
}

/// A mean over classes, under Mantel and Haenszel's weights.
fn weighted_mean(contrasts: &[Contrast], of: impl Fn(&Contrast) -> f64) -> f64 {
    let weight = |found: &Contrast| 1.0 / (1.0 / found.with[0] as f64 + 1.0 / found.without[0] as f64);
    contrasts.iter().map(|found| weight(found) * of(found)).sum::<f64>() / contrasts.iter().map(weight).sum::<f64>()
}

/// The mean of the classes' differences, give or take one standard deviation. Classes meet in the same games, so
/// their deviations are added as if they all erred together.
fn pooled(contrasts: &[Contrast]) -> Estimate {
    let mean = |of: fn(&Contrast) -> f64| weighted_mean(contrasts, of);
    Estimate::around(mean(|found| found.difference), mean(|found| found.deviation))
}

fn seats_where(seats: u32, test: impl Fn(usize) -> bool) -> u32 {
    bits(seats.into()).filter(|&seat| test(seat)).fold(0, |all, seat| all | 1 << seat)
}

fn add_all(sums: &mut [u64], more: &[u64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

/// `contrasts` is by card.
fn set_usual_differences(cards: &mut [CardStatistics], contrasts: &[Vec<Contrast>]) {
    let compared: Vec<(usize, i64)> = cards
        .iter()
        .enumerate()
        .filter(|(_, card)| card.difference.is_some())
        .map(|(at, card)| (at, card.cost))
        .collect();
    for &(at, cost) in &compared {
        cards[at].usual_difference = Some(usual_difference((at, cost), &compared, contrasts));
    }
}

fn printed(program: &Program, property: Option<&Property>) -> Vec<Value> {
    match property.map(|property| property.storage) {
        Some(Storage::Field(column)) => program.fields[column].clone(),
        _ => vec![0; program.kinds.len()],
    }
}

/// By kind.
pub(super) fn costs(program: &Program) -> Vec<Value> {
    printed(
        program,
        program.properties.iter().find(|field| field.id == "cost" && matches!(field.storage, Storage::Field(_))),
    )
}

/// By kind.
pub(super) fn types(program: &Program) -> Vec<Value> {
    printed(program, program.properties.get(TYPE))
}

/// Gives each card its effect. If the bots `are_fit`, it also marks those that stand out.
pub(super) fn add_effects(cards: &mut [CardStatistics], effects: &[Effect], are_fit: bool) {
    let judged = effects.iter().filter(|effect| effect.can_be_judged());
    // For a bell curve, the standard deviation is 1.48 times the median distance from the middle.
    let spread = 1.48 * median(judged.map(|effect| effect.gain.value.abs()).collect());
    let least = (ODDNESS * spread).clamp(ODD_EFFECTS.0, ODD_EFFECTS.1);
    let demand = |card: &CardStatistics| card.times_bought as f64 / card.offered.max(1) as f64;
    let usual_demand =
        median(cards.iter().zip(effects).filter(|(_, effect)| effect.is_taken).map(|(card, _)| demand(card)).collect());
    for (card, effect) in cards.iter_mut().zip(effects) {
        let gain = effect.gain;
        (card.effect, card.effect_trials, card.least_odd_effect) = (Some(gain), effect.trials, least);
        // A card that players take gladly is good at the moments that they choose, if not at a random one.
        let is_wanted = effect.is_taken && demand(card) > usual_demand;
        // One blank in a bought deck costs little, so there the players' own verdict counts too.
        let is_shunned = effect.is_taken && demand(card) < SHUNNED * usual_demand;
        card.outlier = match gain.value {
            _ if !are_fit || !effect.can_be_judged() || !gain.excludes(0.0) => None,
            value if value >= least => Some(Outlier::Strong),
            value if value <= -least && !is_wanted => Some(Outlier::Weak),
            value if value <= -ODD_EFFECTS.0 && is_shunned => Some(Outlier::Weak),
            _ => None,
        };
    }
}

/// 0 if there are no values.
pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).map_or(0.0, |upper| (upper + values[(values.len() - 1) / 2]) / 2.0)
}

/// Winners tend to have seen more cards, and dearer ones, so a card is judged against others of about its cost. A deck
/// that wins the long games has seen all its cards when it wins, so those others are taken class by class.
fn usual_difference((card, cost): (usize, i64), compared: &[(usize, i64)], contrasts: &[Vec<Contrast>]) -> f64 {
    weighted_mean(&contrasts[card], |own| {
        let peers = compared.iter().filter(|other| other.0 != card).filter_map(|&(other, other_cost)| {
            let found = contrasts[other].iter().find(|found| found.class == own.class)?;
            Some((other_cost.abs_diff(cost), found.difference))
        });
        median_of_nearest(peers.collect())
    })
}

/// Each peer is its distance in cost, and its difference.
fn median_of_nearest(mut peers: Vec<(u64, f64)>) -> f64 {
    peers.sort_by_key(|peer| peer.0);
    let reach = peers.get(PEERS - 1).map_or(u64::MAX, |peer| peer.0);
    let values: Vec<f64> = peers.iter().filter(|peer| peer.0 <= reach).map(|peer| peer.1).collect();
    if values.len() < FEWEST_PEERS { 0.0 } else { median(values) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_is_judged_against_those_of_its_own_deck() {
        let contrast = |class| {
            let difference = if class == 0 { 0.25 } else { -0.25 };
            Contrast { class, with: [50, 25], without: [50, 25], difference, deviation: 0.01 }
        };
        // Four cards in each deck, and then one in both.
        let decks: [&[usize]; 9] = [&[0], &[0], &[0], &[0], &[1], &[1], &[1], &[1], &[0, 1]];
        let contrasts = decks.map(|classes| classes.iter().copied().map(contrast).collect::<Vec<_>>());
        let compared: Vec<_> = (0..9).map(|card| (card, 2)).collect();
        assert_eq!([0, 4, 8].map(|card| usual_difference((card, 2), &compared, &contrasts)), [0.25, -0.25, 0.0]);
    }
}
