//! Whether a move brought anything hidden to light, so that it cannot be taken back.
//!
//! A player may show their own card by playing it, and still take it back: the loss is theirs alone.

use cardwright_engine::view::motion::Motion;
use cardwright_engine::view::scene::Scene;
use cardwright_engine::{Chance, LogLine, Move, Rng, State, Viewer, World};
use cardwright_playtest::Session;
use std::cell::Cell;

/// How many deals of the hidden cards must give a move the same result.
const SAMPLES: usize = 200;

pub struct LastMove {
    pub seat: usize,
    chosen: Move,
    before: State,
    outcomes: usize,
    /// Where the log ended: its last line, and how many traces that had.
    log_end: (usize, usize),
    /// Whether others had answered in secret, and waited only for this move.
    opens_sealed_moves: bool,
    seems_harmless: Cell<Option<bool>>,
}

impl LastMove {
    /// `session` is yet to have the move.
    pub fn new(session: &Session, seat: usize, chosen: &Move, opens_sealed_moves: bool) -> Self {
        let log = session.transcript().log();
        Self {
            seat,
            chosen: chosen.clone(),
            before: session.state().clone(),
            outcomes: session.transcript().outcomes(),
            log_end: (log.len().saturating_sub(1), log.last().map_or(0, |line| line.traces.len())),
            opens_sealed_moves,
            seems_harmless: Cell::new(None),
        }
    }

    /// The checks that are quick enough for every frame. `session` has just had the move.
    pub fn seems_harmless(&self, session: &Session) -> bool {
        let judge = || {
            let drew_chance = session.transcript().outcomes() != self.outcomes;
            !(self.opens_sealed_moves || drew_chance || self.shows_cards(session))
        };
        let verdict = self.seems_harmless.get().unwrap_or_else(judge);
        self.seems_harmless.set(Some(verdict));
        verdict
    }

    /// A result can also give a card away without showing it, as when a player has none of the rank that was asked for.
    pub fn is_harmless(&self, session: &Session) -> bool {
        let verdict = self.seems_harmless(session) && !self.depends_on_hidden_cards();
        self.seems_harmless.set(Some(verdict));
        verdict
    }

    fn shows_cards(&self, session: &Session) -> bool {
        let (program, lines) = (self.before.program(), &session.transcript().log()[self.log_end.0..]);
        let sight = |viewer| Sight::new(&self.before, session.state(), viewer, lines, self.log_end.1);
        let public = sight(Viewer::Spectator);
        (0..program.players).any(|seat| {
            let own = sight(Viewer::Seat(seat));
            let excused = if seat == self.seat { 0 } else { public.turned_up };
            own.was_told || own.turned_up > excused
        })
    }

    fn depends_on_hidden_cards(&self) -> bool {
        let result = |mut state: State| {
            let mut world = World { log: Some(Vec::new()), ..World::new(Chance::seeded(0)) };
            state.apply(self.seat, &self.chosen, &mut world).ok()?;
            let viewer = Viewer::Seat(self.seat);
            let log: Vec<String> = (world.log.iter().flatten())
                .filter(|line| line.is_for(viewer))
                .map(|line| line.text(viewer, "en"))
                .collect();
            let options = state.options(self.seat, &Move::default()).ok()?;
            let options: Vec<_> = options.into_iter().map(|option| (option.action, option.pick)).collect();
            Some((serde_json::to_vec(&state.scene(viewer, "en")).ok()?, log, options))
        };
        let (real, mut rng) = (result(self.before.clone()), Rng::new(self.before.decisions(), 0));
        (0..SAMPLES).any(|_| self.before.sample(self.seat, &mut rng).ok().and_then(result) != real)
    }
}

/// What one viewer learnt from a move.
struct Sight {
    /// How many cards they saw come out of a zone that is hidden from them.
    turned_up: usize,
    /// Whether they were shown a card that stays hidden, or were given a clue.
    was_told: bool,
}

impl Sight {
    fn new(before: &State, after: &State, viewer: Viewer, lines: &[LogLine], skipped_traces: usize) -> Self {
        let [old, new] = [before, after].map(|state| state.scene(viewer, "en"));
        let is_hidden = |zone: Option<usize>| zone.is_some_and(|zone| !old.zones[zone].in_sight);
        let (mut turned_up, mut put_away) = (0, 0);
        for motion in old.motions(before.program(), lines, skipped_traces) {
            if let Motion::Moved { id: Some(_), from, to, .. } = motion {
                turned_up += usize::from(is_hidden(from));
                put_away += usize::from(is_hidden(to));
            }
        }
        let remembered = |scene: &Scene| {
            scene.zones.iter().filter(|zone| !zone.in_sight).map(|zone| zone.pieces.len()).sum::<usize>()
        };
        let clues = |scene: &Scene| -> Vec<String> {
            scene.zones.iter().flat_map(|zone| &zone.unseen).flat_map(|card| card.clues.clone()).collect()
        };
        Self { turned_up, was_told: remembered(&new) > remembered(&old) + put_away || clues(&new) != clues(&old) }
    }
}
