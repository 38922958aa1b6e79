//! What each card is used for, and how it goes with winning.

use super::observer::{Observer, mark};
use crate::estimate::deviations;
use crate::series::Outcome;
use crate::{Estimate, Series};
use cardwright_engine::Program;
use cardwright_engine::program::Storage;
use cardwright_engine::value::bits;
use serde::Serialize;
use std::collections::BTreeMap;

/// A card is compared only if this many seats had it, and this many did not.
const FEWEST_SEATS: u64 = 20;
/// A card stands out only if it is this far from its peers.
const LEAST_EXCESS: f64 = 0.10;
/// A card's peers are at least this many other cards, nearest to it in cost.
const PEERS: usize = 8;
/// With fewer other cards than this, a card is compared with no difference at all.
const FEWEST_PEERS: usize = 3;

#[derive(Debug, Clone, Serialize)]
pub struct CardStatistics {
    pub id: String,
    pub name: String,
    pub cost: i64,
    #[serde(skip)]
    pub is_token: bool,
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
    pub outlier: Option<Outlier>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outlier {
    Strong,
    Weak,
}

/// The games in which a card was seen, offered, bought, played and used, and the times that it was bought and played.
type Uses = [u64; 7];

pub(super) struct CardTally {
    uses: Vec<Uses>,
    /// A card that only the better deck holds, or the better bot buys, would seem strong. So seats are compared only
    /// with those that have the same deck and bot.
    classes: BTreeMap<usize, Class>,
}

/// Sums over decided games. In each, the class has `n` seats, of which `w` won. Of those seats `h` had a card, and `v`
/// of these won.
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
        Self { uses: vec![Uses::default(); program.kinds.len()], classes: BTreeMap::new() }
    }

    pub fn add(&mut self, observer: &Observer, outcome: &Outcome, series: &Series<'_>, number: u64) {
        for &kind in &observer.kinds_met {
            let card = &observer.cards[kind];
            let marks = card.marks.iter().fold(0, |all, mark| all | mark);
            let [seen, offered, used] =
                [mark::SEEN, mark::OFFERED, mark::PICKED].map(|mark| u64::from(marks & mark != 0));
            let (bought, played) = (u64::from(card.bought), u64::from(card.played));
            add_all(&mut self.uses[kind], &[seen, offered, bought.min(1), played.min(1), used, bought, played]);
        }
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
        for (&key, more) in &other.classes {
            let class = self.classes.entry(key).or_insert_with(|| Class::new(self.uses.len()));
            add_all(&mut class.seats, &more.seats);
            class.holders.iter_mut().zip(&more.holders).for_each(|(sums, more)| add_all(sums, more));
        }
    }

    pub fn finish(&self, program: &Program) -> Vec<CardStatistics> {
        let costs = program.properties.iter().find_map(|property| match property.storage {
            Storage::Field(column) if property.id == "cost" => Some(&program.fields[column]),
            _ => None,
        });
        let by_class = |kind| self.classes.iter().filter_map(|(&key, class)| class.contrast(key, kind)).collect();
        let contrasts: Vec<Vec<Contrast>> = (0..self.uses.len()).map(by_class).collect();
        let card = |(kind, &[seen, offered, bought, played, used, times_bought, times_played]): (usize, &Uses)| {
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
                cost: costs.map_or(0, |costs| costs[kind]),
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
                outlier: None,
            }
        };
        let mut cards: Vec<_> = self.uses.iter().enumerate().map(card).collect();
        let z = deviations(cards.iter().filter(|card| card.difference.is_some()).count());
        for found in cards.iter_mut().filter_map(|card| card.difference.as_mut()) {
            *found = Estimate::around(found.value, z * found.margin()).within_one();
        }
        mark_outliers(&mut cards, &contrasts);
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
fn mark_outliers(cards: &mut [CardStatistics], contrasts: &[Vec<Contrast>]) {
    let compared: Vec<(usize, i64)> = cards
        .iter()
        .enumerate()
        .filter(|(_, card)| card.difference.is_some())
        .map(|(at, card)| (at, card.cost))
        .collect();
    for &(at, cost) in &compared {
        let usual = usual_difference((at, cost), &compared, contrasts);
        let card = &mut cards[at];
        card.usual_difference = Some(usual);
        card.outlier = card.difference.and_then(|found| match found.value - usual {
            excess if excess >= LEAST_EXCESS && found.low > usual.max(0.0) => Some(Outlier::Strong),
            excess if excess <= -LEAST_EXCESS && found.high < usual.min(0.0) => Some(Outlier::Weak),
            _ => None,
        });
    }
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
    let mut values: Vec<f64> = peers.iter().filter(|peer| peer.0 <= reach).map(|peer| peer.1).collect();
    values.sort_by(f64::total_cmp);
    match values.len() {
        count if count < FEWEST_PEERS => 0.0,
        count => (values[count / 2] + values[(count - 1) / 2]) / 2.0,
    }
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
