//! Watches one game at a time, decision by decision.

use crate::series::Watcher;
use crate::{Batch, Control};
use cardwright_engine::ids::{ActionId, PropertyId, TiVec, ZoneId, ti_vec};
use cardwright_engine::ir::Type;
use cardwright_engine::program::{Ownership, Storage};
use cardwright_engine::search::{CardFacts, Glance, Lookout, Running, Step};
use cardwright_engine::{Chance, DeckChoice, Failure, Move, Program, Rng, State, World};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Trackers are followed for this many periods.
const MOST_PERIODS: usize = 200;
/// A decision with more options than this counts as having this many.
pub(super) const MOST_OPTIONS: usize = 1_000;
/// The clock is the coarsest that ticks this often in a game.
const FEWEST_PERIODS: u32 = 4;
const PILOT_GAMES: u32 = 8;
const PILOT_DECISIONS: u64 = 2_000;

/// What a seat has had to do with a kind of card, as bits.
pub(super) mod mark {
    pub const SEEN: u8 = 1;
    pub const HAD: u8 = 2;
    pub const OFFERED: u8 = 4;
    pub const PICKED: u8 = 8;
    /// An action picked it while it was the seat's own.
    pub const USED_OWN: u8 = 16;
}

/// The unit in which a game's time is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    Round,
    Turn,
    Decision,
}

impl Clock {
    /// Chosen from a few random games with seeds of their own, so that it depends only on the game.
    pub(super) fn of(program: &Arc<Program>, decks: &[DeckChoice]) -> Self {
        let (mut rounds, mut turns) = (0, 0);
        for seed in 0..PILOT_GAMES.into() {
            let mut world = World::new(Chance::seeded(seed));
            let Ok(mut state) = State::start(program, decks, false, &mut world) else { continue };
            // A game that fails is reported when the series comes to such a one.
            state.play_out(&mut Rng::new(seed, 0), &mut world, PILOT_DECISIONS).ok();
            (rounds, turns) = (rounds + state.round(), turns + state.turn());
        }
        match FEWEST_PERIODS * PILOT_GAMES {
            enough if rounds >= enough => Self::Round,
            enough if turns >= enough => Self::Turn,
            _ => Self::Decision,
        }
    }

    pub(super) fn read(self, state: &Glance<'_>) -> u64 {
        match self {
            Self::Round => state.round(),
            Self::Turn => state.turn(),
            Self::Decision => state.decisions(),
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Round => "round",
            Self::Turn => "turn",
            Self::Decision => "decision",
        }
    }
}

/// One holder's value of a tracker that is followed over time.
#[derive(Clone, Copy)]
pub(super) struct Gauge {
    pub property: PropertyId,
    /// A seat that has it.
    pub seat: usize,
    /// A resource is mostly spent by the time that a period begins, so its highest value in the period is taken.
    pub is_peak: bool,
}

/// What a game did with one kind of card.
#[derive(Clone, Copy, Default)]
pub(super) struct CardUse {
    pub marks: [u8; cardwright_engine::program::MAX_PLAYERS],
    /// The zones that it has been seen in, as bits. Zones may share one.
    pub zones: u64,
    pub bought: u32,
    pub played: u32,
}

/// All that is noted of a game. Its buffers are used again for the next.
pub(crate) struct Observer {
    program: Arc<Program>,
    pub(super) clock: Clock,
    pub(super) gauges: Vec<Gauge>,
    /// By period, then by gauge.
    pub(super) readings: Vec<i64>,
    /// The side that led as each period began.
    pub(super) leaders: Vec<Option<u8>>,
    /// By kind. Only those in `kinds_met` are not blank.
    pub(super) cards: Vec<CardUse>,
    pub(super) kinds_met: Vec<usize>,
    /// The zones that a move could pick a card from, as in `CardUse`.
    pub(super) offering_zones: u64,
    /// The number of options at each decision.
    pub(super) options: Vec<u16>,
    /// The decisions whose options were not listed.
    pub(super) unlisted: u64,
    /// By action: the decisions at which it could be taken, and at which it was.
    pub(super) actions: TiVec<ActionId, (u32, u32)>,
    /// By zone: whether picking a card from it is playing the card.
    is_hand: TiVec<ZoneId, bool>,
    /// The seats that these zones' cards get a mark for, as bits, and that mark.
    lookouts: Vec<(Lookout, u32, u8)>,
    /// Cards that an action picked and that may yet become its player's.
    bids: Vec<(usize, CardFacts)>,
    period: Option<u64>,
    steps: Vec<Step>,
}

impl Observer {
    pub(super) fn new(program: &Arc<Program>, clock: Clock) -> Self {
        let is_own = |zone: ZoneId| program.zones[zone].ownership != Ownership::Shared;
        let is_seen_by_holder = |zone: ZoneId| {
            let instance = &program.instances[program.zones[zone].instances.start];
            instance.viewers & program.seats_of_holder(instance.holder) != 0
        };
        let zones = || program.zones.keys();
        let is_private = |zone: ZoneId| is_own(zone) && is_seen_by_holder(zone) && !program.is_public(zone);
        let is_named_hand = |zone: ZoneId| {
            let declared = &program.zones[zone];
            is_own(zone) && (declared.id == "hand" || declared.display.as_deref() == Some("hand"))
        };
        // Where all is open and nothing is called a hand, any zone of a player's serves as one.
        let has_hands = zones().any(|zone| is_private(zone) || is_named_hand(zone));
        let is_hand = |zone| {
            if has_hands { is_private(zone) || is_named_hand(zone) } else { is_own(zone) && is_seen_by_holder(zone) }
        };
        let is_hand: TiVec<ZoneId, bool> = zones().map(is_hand).collect();

        let mut watched: Vec<(u32, u8, Vec<usize>)> = Vec::new();
        for (number, instance) in program.instances.iter().enumerate() {
            let holders = if is_hand[instance.zone] { program.seats_of_holder(instance.holder) } else { 0 };
            for key in [(instance.viewers & ((1 << program.players) - 1), mark::SEEN), (holders, mark::HAD)] {
                match watched.iter_mut().find(|(seats, mark, _)| (*seats, *mark) == key) {
                    Some((.., instances)) => instances.push(number),
                    None if key.0 != 0 => watched.push((key.0, key.1, vec![number])),
                    None => {}
                }
            }
        }
        Self {
            program: Arc::clone(program),
            clock,
            gauges: gauges(program),
            readings: Vec::new(),
            leaders: Vec::new(),
            cards: vec![CardUse::default(); program.kinds.len()],
            kinds_met: Vec::new(),
            offering_zones: 0,
            options: Vec::new(),
            unlisted: 0,
            actions: ti_vec![(0, 0); program.actions.len()],
            is_hand,
            lookouts: watched.into_iter().map(|(seats, mark, zones)| (Lookout::new(zones), seats, mark)).collect(),
            bids: Vec::new(),
            period: None,
            steps: Vec::new(),
        }
    }
}

impl Watcher for Observer {
    fn begin(&mut self, _: u64, _: u64) {
        self.kinds_met.drain(..).for_each(|kind| self.cards[kind] = CardUse::default());
        self.lookouts.iter_mut().for_each(|(lookout, ..)| lookout.forget());
        self.actions.fill((0, 0));
        self.readings.clear();
        self.leaders.clear();
        self.options.clear();
        self.unlisted = 0;
        self.bids.clear();
        self.period = None;
    }

    fn see(&mut self, state: &mut State, seat: usize, chosen: &Move) -> Result<(), Failure> {
        state.running(|game| self.see_move(game, seat, chosen))
    }

    fn play_out(
        &mut self,
        state: &mut State,
        rng: &mut Rng,
        world: &mut World,
        batch: &Batch,
        control: Control<'_>,
    ) -> Result<(), Failure> {
        state.play_out_watched(rng, world, batch.max_decisions, |game, seat, chosen| match control.is_stopped() {
            true => Ok(false),
            false => self.see_move(game, seat, chosen).map(|()| true),
        })
    }

    fn end(&mut self, state: &State) {
        self.settle_bids(&state.glance(), true);
    }
}

impl Observer {
    fn see_move(&mut self, game: &mut Running<'_, '_>, seat: usize, chosen: &Move) -> Result<(), Failure> {
        let is_listed = self.list_options(game, seat)?;
        self.keep_time(game);
        let state = &game.glance();
        self.settle_bids(state, false);
        for (lookout, seats, mark) in &mut self.lookouts {
            lookout.notice(state, |card, kind| {
                note(&mut self.cards, &mut self.kinds_met, kind, *seats, *mark);
                self.cards[kind].zones |= state.card_facts(card).zone.map_or(0, |zone| 1 << (zone.index() % 64));
            });
        }
        for offers in self.steps.chunk_by(|a, b| a.action_id() == b.action_id()) {
            self.actions[offers[0].action_id()].0 += 1;
        }
        for (kind, instance) in self.steps.iter().filter_map(|step| state.picked_kind(step)) {
            self.offering_zones |=
                self.program.instances.get(instance).map_or(0, |instance| 1 << (instance.zone.index() % 64));
            note(&mut self.cards, &mut self.kinds_met, kind, 1 << seat, mark::OFFERED);
        }
        let Some(action) = chosen.action_id() else { return Ok(()) };
        self.actions[action].0 += u32::from(!is_listed);
        self.actions[action].1 += 1;
        let (is_action, mut first_zone) = (!state.is_mid_effect() || !self.program.actions[action].is_choice, None);
        for card in state.picked_cards(chosen) {
            // Cards from elsewhere are the move's targets, and a choice inside an effect is no use of what it picks,
            // unless that is then bought.
            let is_subject = *first_zone.get_or_insert(card.zone) == card.zone;
            let is_mine = card.holders >> seat & 1 != 0;
            if is_subject && (is_action || !is_mine) {
                let marks = match (is_action, is_mine) {
                    (true, true) => mark::OFFERED | mark::PICKED | mark::USED_OWN,
                    (true, false) => mark::OFFERED | mark::PICKED,
                    (false, _) => mark::OFFERED,
                };
                note(&mut self.cards, &mut self.kinds_met, card.kind, 1 << seat, marks);
            }
            if is_subject && card.holders == 0 {
                self.bids.push((seat, card));
            } else if is_subject && is_action && is_mine && card.zone.is_some_and(|zone| self.is_hand[zone]) {
                self.cards[card.kind].played += 1;
            }
        }
        Ok(())
    }

    /// A bot may find a move where listing them all is past the limit on work. That costs the measure, and not the game.
    fn list_options(&mut self, game: &mut Running<'_, '_>, seat: usize) -> Result<bool, Failure> {
        // Each try that fails takes all the work that is allowed, so a game makes only one.
        if self.unlisted == 0 {
            match game.first_steps(seat, &mut self.steps) {
                Ok(()) => {
                    self.options.push(self.steps.len().min(MOST_OPTIONS) as u16);
                    return Ok(true);
                }
                Err(failure) if failure.code != "too-costly" => return Err(failure),
                Err(_) => self.steps.clear(),
            }
        }
        self.unlisted += 1;
        Ok(false)
    }

    /// A card that was nobody's is bought if it is the picker's once the move has run its course.
    fn settle_bids(&mut self, state: &Glance<'_>, is_over: bool) {
        if self.bids.is_empty() {
            return;
        }
        let may_wait =
            !is_over && (state.is_mid_effect() || state.is_simultaneous() && state.deciders() < self.program.players);
        self.bids.retain(|&(seat, card)| {
            let now = state.card_facts(card.number);
            let is_bought = now.kind == card.kind && now.holders >> seat & 1 != 0;
            if is_bought {
                self.cards[card.kind].bought += 1;
                self.cards[card.kind].marks[seat] |= mark::HAD | mark::PICKED;
            }
            !is_bought && may_wait
        });
    }

    fn keep_time(&mut self, game: &mut Running<'_, '_>) {
        let now = self.clock.read(&game.glance());
        let is_new = self.period.replace(now) != Some(now);
        if is_new {
            let sides = if self.program.advice.aims.is_empty() { 0 } else { self.program.sides };
            let standings = &game.standings()[..sides];
            let best = standings.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let mut leading = standings.iter().enumerate().filter(|(_, standing)| best - **standing < 1e-9);
            self.leaders.push(leading.next().filter(|_| leading.next().is_none()).map(|(side, _)| side as u8));
        }
        if self.leaders.len() > MOST_PERIODS {
            return;
        }
        if is_new {
            self.readings.extend(self.gauges.iter().map(|gauge| game.reading(gauge.property, gauge.seat)));
            return;
        }
        let (state, start) = (game.glance(), self.readings.len() - self.gauges.len());
        for (gauge, reading) in self.gauges.iter().zip(&mut self.readings[start..]).filter(|(gauge, _)| gauge.is_peak) {
            *reading = state.tracker(gauge.property, gauge.seat).max(*reading);
        }
    }

    /// The times that the lead passed from one side to another. A tie leaves it where it was.
    pub(super) fn lead_changes(&self) -> u64 {
        let leaders = || self.leaders.iter().flatten();
        leaders().zip(leaders().skip(1)).filter(|(before, after)| before != after).count() as u64
    }
}

#[inline]
fn note(cards: &mut [CardUse], kinds_met: &mut Vec<usize>, kind: usize, seats: u32, mark: u8) {
    let marks = &mut cards[kind].marks;
    if *marks == CardUse::default().marks {
        kinds_met.push(kind);
    }
    cardwright_engine::value::bits(seats.into()).for_each(|seat| marks[seat] |= mark);
}

fn gauges(program: &Program) -> Vec<Gauge> {
    let numbers =
        program.properties.iter_enumerated().filter(|(_, tracker)| tracker.shown && tracker.ty == Type::Integer);
    let of_tracker = |(property, tracker): (PropertyId, &cardwright_engine::program::Property)| {
        let holders = match tracker.storage {
            Storage::Game(_) => 1,
            Storage::Player(_) => program.players,
            Storage::Team(_) => program.sides,
            Storage::Field(_) | Storage::Cell(_) | Storage::Card(_) => 0,
        };
        (0..holders).map(move |seat| Gauge { property, seat, is_peak: program.advice.resources.contains(&property) })
    };
    numbers.flat_map(of_tracker).collect()
}
