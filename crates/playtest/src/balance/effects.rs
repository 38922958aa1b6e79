//! What each card causes. As a card becomes a seat's, chance sometimes puts one of its peers in its place. Which one has
//! nothing to do with how the seat stands, so the wins that go with it are its doing.

use super::cards::{costs, median, types};
use crate::estimate::deviations;
use crate::series::{Outcome, Watcher};
use crate::shards::{Games, Job};
use crate::{Batch, Bot, Control, Error, Estimate, Series};
use cardwright_engine::ids::ZoneId;
use cardwright_engine::program::MAX_PLAYERS;
use cardwright_engine::search::Lookout;
use cardwright_engine::value::Tag;
use cardwright_engine::{Failure, Move, Program, Rng, State};
use cardwright_format::Diagnostic;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// A card's peers come the same way, are of its type if others are, and are at least this many nearest to it in cost.
const PEERS: usize = 8;
/// Chance picks among a card and at most this many of its peers.
const DRAWN: usize = 7;
/// Every number of candidates divides this, so that all sums are whole.
const WHOLE: i64 = 840;
/// About how many of a seat's cards are exchanged in a game. More would make it another game.
const EXCHANGES: u64 = 4;
const PILOT_GAMES: u64 = 60;
/// With fewer peers than this, there is no telling which card is the odd one.
const FEWEST_PEERS: usize = 3;
const MOST_IN_DOUBT: usize = 6;
/// Stands for having no card at all, which is the only peer of a card that has no other.
const NOTHING: usize = usize::MAX;

/// How a card comes to a seat.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Way {
    /// It is there at the first decision, or comes later unpicked. The number is that of the seat's deck. The zone
    /// keeps a hero or a base apart from the cards of a deck.
    Given { deck: usize, is_first: bool, zone: Option<ZoneId> },
    /// A move picks it while it is nobody's, in this zone, and it becomes a seat's.
    Taken(ZoneId),
}

/// What the experiment found for one kind of card.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Effect {
    /// The win rate that a seat gains by one copy, in the place of a typical peer.
    pub gain: Estimate,
    pub trials: u64,
    pub peers: usize,
    /// Whether players pick it for themselves, as in a market.
    pub is_taken: bool,
}

/// For one kind, over all seats and games: its weight, and the sum and the squares of its luck times the result.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Sums {
    trials: u64,
    weight: i64,
    products: i128,
    squares: i128,
}

impl Sums {
    fn add(&mut self, more: Sums) {
        (self.trials, self.weight) = (self.trials + more.trials, self.weight + more.weight);
        (self.products, self.squares) = (self.products + more.products, self.squares + more.squares);
    }
}

pub(super) struct Experiment<'a> {
    series: &'a Series<'a>,
    exchanges: Exchanges,
    sums: Vec<Sums>,
}

/// The job that exchanges cards.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Exchanges {
    /// By way and kind.
    peers: BTreeMap<(Way, usize), Vec<usize>>,
    /// The chance that a card is exchanged, in thousandths.
    rate: usize,
    /// By seat, its usual share of wins, in thousandths.
    usual: Vec<i64>,
    /// The kinds that all exchanges are about. With none, they are about all.
    focus: Vec<usize>,
}

/// The job that sees which cards come to seats, and how. The second half of its games are played at random.
#[derive(Serialize, Deserialize)]
pub(super) struct Pilot;

#[derive(Serialize, Deserialize)]
pub(super) struct Arrivals {
    seen: BTreeSet<(Way, usize)>,
    count: u64,
    /// By seat, in the first half.
    wins: [i64; MAX_PLAYERS],
}

/// Follows one game after another, and makes the exchanges.
struct Meddler<'a> {
    series: &'a Series<'a>,
    exchanges: &'a Exchanges,
    lookouts: Vec<Lookout>,
    /// By the number of a card: whether it has been a seat's.
    is_met: Vec<bool>,
    rng: Rng,
    number: u64,
    /// By seat and kind: how much more often it was drawn than chance would have it, and the weight of those draws.
    luck: BTreeMap<(usize, usize), (i64, i64, u64)>,
    seen: BTreeSet<(Way, usize)>,
    arrivals: u64,
    /// In the pilot, the cards that have been picked and are not yet a seat's. An enemy or a location never is.
    picked: Vec<(usize, Way)>,
    /// The cards that seats are to do without, once they have them.
    lost: Vec<usize>,
}

impl<'a> Meddler<'a> {
    fn new(series: &'a Series<'a>, exchanges: &'a Exchanges) -> Self {
        let program = &series.program;
        let own =
            |seat| (0..program.instances.len()).filter(move |&at| program.instances[at].holder == Tag::Player.of(seat));
        let lookouts = (0..program.players).map(|seat| Lookout::new(own(seat).collect())).collect();
        let (is_met, luck, seen, picked, lost) = Default::default();
        Self {
            series,
            exchanges,
            lookouts,
            is_met,
            rng: Rng::new(0, 0),
            number: 0,
            luck,
            seen,
            arrivals: 0,
            picked,
            lost,
        }
    }

    fn note_acquired(&mut self, state: &State) {
        for (card, way) in self.picked.extract_if(.., |&mut (card, _)| state.glance().card_facts(card).holders != 0) {
            self.seen.insert((way, state.glance().card_facts(card).kind));
            self.arrivals += 1;
        }
    }

    /// `chosen` is the move that takes the card, which must stay legal.
    fn meet(
        &mut self,
        state: &mut State,
        seat: usize,
        card: usize,
        way: Way,
        chosen: Option<&Move>,
    ) -> Result<(), Failure> {
        let kind = state.glance().card_facts(card).kind;
        self.is_met.resize(self.is_met.len().max(card + 1), false);
        if std::mem::replace(&mut self.is_met[card], true) || state.program().kinds[kind].token {
            return Ok(());
        }
        let exchanges = self.exchanges;
        if exchanges.peers.is_empty() && chosen.is_some() {
            self.picked.push((card, way));
        } else if exchanges.peers.is_empty() {
            self.seen.insert((way, kind));
            self.arrivals += 1;
        }
        let Some(peers) = exchanges.peers.get(&(way, kind)) else { return Ok(()) };
        let in_focus = |kind: &usize| exchanges.focus.contains(kind);
        let doubtful: Vec<usize> = peers.iter().chain([&kind]).copied().filter(in_focus).collect();
        if !exchanges.focus.is_empty() && doubtful.is_empty() || self.rng.below(1000) >= exchanges.rate {
            return Ok(());
        }
        let subject = doubtful.get(self.rng.below(doubtful.len())).copied();
        let mut candidates = peers.clone();
        self.rng.shuffle(&mut candidates);
        candidates.truncate(DRAWN);
        candidates.push(kind);
        if let Some(subject) = subject {
            let Some(other) = candidates.iter().copied().find(|other| !in_focus(other)) else { return Ok(()) };
            candidates = vec![subject, other];
        }
        if let Some(chosen) = chosen {
            let mut allowed = Vec::new();
            for &candidate in &candidates {
                if candidate != NOTHING {
                    state.exchange(card, candidate)?;
                }
                allowed.extend((candidate == NOTHING || state.allows(seat, chosen)).then_some(candidate));
            }
            state.exchange(card, kind)?;
            candidates = allowed;
        }
        if candidates.len() < 2 {
            return Ok(());
        }
        let (drawn, share) = (candidates[self.rng.below(candidates.len())], WHOLE / candidates.len() as i64);
        for &candidate in
            candidates.iter().filter(|&&one| one != NOTHING && subject.is_none_or(|subject| subject == one))
        {
            let (luck, weight, trials) = self.luck.entry((seat, candidate)).or_default();
            *luck += if candidate == drawn { WHOLE } else { 0 } - share;
            (*weight, *trials) = (*weight + share * (WHOLE - share), *trials + u64::from(candidate == drawn));
        }
        match drawn {
            NOTHING => self.lost.push(card),
            drawn => state.exchange(card, drawn)?,
        }
        Ok(())
    }
}

impl Watcher for Meddler<'_> {
    fn begin(&mut self, number: u64, seed: u64) {
        self.lookouts.iter_mut().for_each(Lookout::forget);
        self.is_met.clear();
        self.luck.clear();
        self.picked.clear();
        self.lost.clear();
        (self.rng, self.number) = (Rng::new(!seed, number), number);
    }

    fn before(&mut self, state: &mut State) -> Result<(), Failure> {
        let (series, mut arrivals) = (self.series, Vec::new());
        for (seat, lookout) in self.lookouts.iter_mut().enumerate() {
            lookout.notice(&state.glance(), |card, _| {
                arrivals.extend((self.is_met.get(card) != Some(&true)).then_some((seat, card)))
            });
        }
        for (seat, card) in arrivals {
            let deck = series.decks.index(&series.lineup, seat, self.number);
            let way = Way::Given { deck, is_first: state.decisions() == 0, zone: state.glance().card_facts(card).zone };
            self.meet(state, seat, card, way, None)?;
        }
        self.note_acquired(state);
        self.lost.drain(..).try_for_each(|card| state.take_away(card))?;
        Ok(())
    }

    fn see(&mut self, state: &mut State, seat: usize, chosen: &Move) -> Result<(), Failure> {
        let taken = state.glance().picked_cards(chosen).next().filter(|card| card.holders == 0);
        match taken.and_then(|card| Some((card.number, card.zone?))) {
            Some((card, zone)) => self.meet(state, seat, card, Way::Taken(zone), Some(chosen)),
            None => Ok(()),
        }
    }

    fn end(&mut self, state: &State) {
        self.note_acquired(state);
    }
}

fn peers(program: &Program, seen: &BTreeSet<(Way, usize)>) -> BTreeMap<(Way, usize), Vec<usize>> {
    let (costs, types, seen) = (costs(program), types(program), Vec::from_iter(seen.iter().copied()));
    let (cost, type_of) = (|kind: usize| costs[kind], |kind: usize| types[kind]);
    let mut peers = BTreeMap::new();
    for pool in seen.chunk_by(|a, b| a.0 == b.0) {
        for &(way, kind) in pool {
            let mut others: Vec<usize> = pool.iter().map(|&(_, other)| other).filter(|&other| other != kind).collect();
            if others.iter().filter(|&&other| type_of(other) == type_of(kind)).count() >= FEWEST_PEERS {
                others.retain(|&other| type_of(other) == type_of(kind));
            }
            others.sort_by_key(|&other| cost(other).abs_diff(cost(kind)));
            let reach = others.get(PEERS - 1).map_or(u64::MAX, |&last| cost(last).abs_diff(cost(kind)));
            others.retain(|&other| cost(other).abs_diff(cost(kind)) <= reach);
            peers.insert((way, kind), if others.is_empty() { vec![NOTHING] } else { others });
        }
    }
    peers
}

impl Job for Pilot {
    const NAME: &'static str = "pilot";
    type Tally = Arrivals;

    fn play(&self, games: &mut Games<'_>) -> Result<Arrivals, Box<Diagnostic>> {
        let (series, none, mut wins) = (games.series[0], Exchanges::default(), [0; MAX_PLAYERS]);
        // Random players take what skilled ones never would, and skilled ones get further.
        let random = Series { lineup: series.lineup.with_bots(vec![Bot::Random]), ..series.clone() };
        let mut meddler = Meddler::new(series, &none);
        for number in &mut *games.numbers {
            let is_random = number >= games.batch.games / 2;
            let ended =
                if is_random { &random } else { series }.play(games.batch, number, games.control, Some(&mut meddler));
            let outcome = ended.ok().flatten().filter(|_| !is_random).map(|state| Outcome::of(&state));
            (0..series.program.players)
                .for_each(|seat| wins[seat] += i64::from(outcome.as_ref().is_some_and(|it| it.has_won(seat))));
        }
        Ok(Arrivals { seen: meddler.seen, count: meddler.arrivals, wins })
    }

    fn merge(mut all: Arrivals, other: Arrivals) -> Arrivals {
        all.seen.extend(other.seen);
        Arrivals {
            count: all.count + other.count,
            wins: std::array::from_fn(|seat| all.wins[seat] + other.wins[seat]),
            ..all
        }
    }
}

impl Job for Exchanges {
    const NAME: &'static str = "exchanges";
    type Tally = Vec<Sums>;

    fn play(&self, games: &mut Games<'_>) -> Result<Vec<Sums>, Box<Diagnostic>> {
        let series = games.series[0];
        let (mut meddler, mut sums) = (Meddler::new(series, self), vec![Sums::default(); series.program.kinds.len()]);
        for number in &mut *games.numbers {
            // A game may rely on having just the cards that it has. If it fails with others, it says nothing.
            let Ok(Some(state)) = series.play(games.batch, number, games.control, Some(&mut meddler)) else { continue };
            let outcome = Outcome::of(&state);
            for (&(seat, kind), &(luck, weight, trials)) in &meddler.luck {
                let products = i128::from(luck * (1000 * i64::from(outcome.has_won(seat)) - self.usual[seat]));
                sums[kind].add(Sums { trials, weight, products, squares: products * products });
            }
        }
        Ok(sums)
    }

    fn merge(mut all: Vec<Sums>, other: Vec<Sums>) -> Vec<Sums> {
        all.iter_mut().zip(other).for_each(|(sums, more)| sums.add(more));
        all
    }
}

impl<'a> Experiment<'a> {
    /// Plays a few games, to see which cards come to seats and how.
    pub fn new(series: &'a Series<'a>, batch: &Batch, control: Control<'_>) -> Result<Self, Error> {
        let program = &series.program;
        let pilot = Batch { games: 2 * PILOT_GAMES.min(batch.games), seed: batch.seed ^ 1 << 62, ..*batch };
        let Arrivals { seen, count, wins } = control.quiet().tally(&Pilot, &[series], &pilot)?;
        let exchanges = Exchanges {
            peers: peers(program, &seen),
            rate: (1000 * EXCHANGES * pilot.games * program.players as u64 / count.max(1)).clamp(1, 500) as usize,
            usual: wins[..program.players].iter().map(|wins| 2000 * wins / pilot.games as i64).collect(),
            focus: Vec::new(),
        };
        Ok(Self { series, exchanges, sums: vec![Sums::default(); program.kinds.len()] })
    }

    /// Plays more games. With a `focus`, they tell only of those kinds.
    pub fn play(&mut self, batch: &Batch, focus: &[usize], control: Control<'_>) -> Result<(), Error> {
        if self.exchanges.peers.is_empty() || batch.games == 0 {
            return Ok(());
        }
        self.exchanges.focus = focus.to_vec();
        let more = control.tally(&self.exchanges, &[self.series], batch)?;
        self.sums = Exchanges::merge(std::mem::take(&mut self.sums), more);
        Ok(())
    }

    /// Spends half the games on all cards, and the rest on those that may be the odd ones out.
    pub fn run(mut self, batch: &Batch, control: Control<'_>) -> Result<Vec<Effect>, Error> {
        let half = batch.games / 2;
        (control.begin)("games with exchanged cards", batch.games);
        self.play(&Batch { games: batch.games - half, seed: batch.seed ^ 2 << 62, ..*batch }, &[], control)?;
        let effects = self.effects();
        let oddness = |&kind: &usize| effects[kind].gain.value.abs() / effects[kind].gain.margin();
        let mut doubtful: Vec<usize> = (0..effects.len())
            .filter(|kind| effects[*kind].trials > 0 && (0.35..2.0).contains(&oddness(kind)))
            .collect();
        doubtful.sort_by(|a, b| oddness(b).total_cmp(&oddness(a)));
        doubtful.truncate(MOST_IN_DOUBT.min(effects.iter().filter(|effect| effect.trials > 0).count() / 3));
        self.play(&Batch { games: half, seed: batch.seed ^ 3 << 62, ..*batch }, &doubtful, control)?;
        Ok(self.effects())
    }

    /// By kind. All the intervals hold at once with 95% confidence.
    pub fn effects(&self) -> Vec<Effect> {
        let in_rates = |sums: &Sums, amount: f64| amount * WHOLE as f64 / 1000.0 / sums.weight.max(1) as f64;
        let raw = |kind: usize| {
            self.sums.get(kind).filter(|sums| sums.trials > 0).map(|sums| in_rates(sums, sums.products as f64))
        };
        // Each card has two chances to look odd, one in each half.
        let z = deviations(2 * self.sums.iter().filter(|sums| sums.trials > 0).count());
        let mut effects = vec![Effect::default(); self.sums.len()];
        let mut peers = vec![BTreeSet::<usize>::new(); self.sums.len()];
        for (&(way, kind), of_this_way) in &self.exchanges.peers {
            peers[kind].extend(of_this_way);
            effects[kind].is_taken |= matches!(way, Way::Taken(_));
        }
        for (kind, effect) in effects.iter_mut().enumerate().filter(|(kind, _)| !peers[*kind].is_empty()) {
            let sums = &self.sums[kind];
            let others: Vec<f64> = peers[kind].iter().filter_map(|&peer| raw(peer)).collect();
            let count = others.len();
            // One broken card makes all its peers look weak, so a card is set against the middle one of them.
            let (middle, share) = match count {
                ..FEWEST_PEERS => (0.0, 1.0),
                _ => (median(others), count as f64 / (count + 1) as f64),
            };
            // One more result that goes each way keeps a few equal ones from looking sure.
            let error = in_rates(sums, (sums.squares as f64 + 2.0 * (500.0 * WHOLE as f64).powi(2)).sqrt());
            let error = error * (1.0 + 1.6 / count.max(1) as f64 * f64::from(count >= FEWEST_PEERS)).sqrt();
            let value = raw(kind).map_or(0.0, |raw| (raw - middle) * share).clamp(-1.0, 1.0);
            *effect = Effect {
                gain: Estimate::around(value, z * error * share).within_one(),
                trials: sums.trials,
                peers: count,
                ..*effect
            };
        }
        effects
    }
}

impl Effect {
    pub fn can_be_judged(&self) -> bool {
        self.peers >= FEWEST_PEERS && self.trials > 0
    }
}
