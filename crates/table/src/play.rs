//! A line of moves, played under one set of rules.

use crate::history::SavedMove;
use crate::last_move::LastMove;
use crate::settings::TableSettings;
use cardwright_engine::{Failure, Move, MoveError};
use cardwright_format::MemoryFiles;
use cardwright_playtest::{Error, Rulebook, Session, Transcript};
use serde_json::Value;
use std::sync::Arc;

/// A game's rules, both ready to play and as a table's file holds them.
#[derive(Clone)]
pub struct Rules {
    pub rulebook: Arc<Rulebook>,
    pub json: Arc<Value>,
    /// What they were made from, before the table's settings were written into them.
    pub source: Arc<Rulebook>,
}

impl Rules {
    /// A game's rules as a table plays them. They have all its cards, as people may yet pick their decks.
    pub fn new(rulebook: Arc<Rulebook>, settings: &TableSettings) -> Result<Self, Error> {
        let mut json = rulebook.to_shared_json();
        // It is written into the rules, so that the table's file and its record replay anywhere.
        let Some(Value::Object(mana)) = json.pointer_mut("/economy/mana").filter(|_| settings.pays_by_hand) else {
            return Ok(Self { json: Arc::new(json), source: Arc::clone(&rulebook), rulebook });
        };
        let people: Vec<usize> = (0..settings.seats.len()).filter(|&seat| settings.is_person(seat)).collect();
        mana.insert("by_hand".into(), format!("me.seat in {people:?}").into());
        Ok(Self { source: rulebook, ..Self::of_saved(&Arc::new(json), None)? })
    }

    /// The rules that a file holds. If `known` are the same they are used, as their faults point into the game's files.
    pub fn of_saved(json: &Arc<Value>, known: Option<&Self>) -> Result<Self, Error> {
        let rulebook = match known.filter(|known| known.json == *json) {
            Some(known) => Arc::clone(&known.rulebook),
            None => Arc::new(load_carried(json)?),
        };
        Ok(Self { source: Arc::clone(&rulebook), rulebook, json: Arc::clone(json) })
    }
}

pub fn load_carried(json: &Value) -> Result<Rulebook, Error> {
    Rulebook::load(&MemoryFiles::from_iter([("game.json", format!("{json:#}"))]), "game.json")
}

pub struct Play {
    pub session: Session,
    /// How many of the line's moves have been made.
    pub moves: usize,
    pub failure: Option<Failure>,
    /// Why the line's next move is not legal, if there is one. It may name a hidden card.
    pub refusal: Option<String>,
    pub last_move: Option<LastMove>,
    /// Whether a seat has answered in secret, and others are still to.
    has_sealed_moves: bool,
}

impl Play {
    /// Starts the game and makes the moves, up to the first that is no longer legal.
    pub fn start(rulebook: &Rulebook, settings: &TableSettings, moves: &[SavedMove]) -> Result<Self, Error> {
        let setup = settings.setup();
        let started = Transcript::new(rulebook.prepare(&setup)?, setup.decks, settings.seed).with_log().start();
        let session = started.map_err(|failed| rulebook.diagnose(&failed.failure))?;
        let mut play =
            Self { session, moves: 0, failure: None, refusal: None, last_move: None, has_sealed_moves: false };
        for saved in moves {
            let parsed = match &play.failure {
                Some(failure) => Err(MoveError::Failed(failure.clone())),
                None => play.session.state().parse_move(saved.seat, &saved.text),
            };
            if let Err(error) = parsed.and_then(|parsed| play.apply(saved.seat, &parsed)) {
                play.refusal = Some(error.to_string());
                break;
            }
        }
        play.check_deciders();
        Ok(play)
    }

    /// A move whose effect fails is still made.
    pub fn apply(&mut self, seat: usize, chosen: &Move) -> Result<(), MoveError> {
        let is_sealed = self.session.state().deciders().count() > 1;
        let last_move = LastMove::new(&self.session, seat, chosen, self.has_sealed_moves && !is_sealed);
        match self.session.apply(seat, chosen) {
            Ok(()) => {}
            Err(MoveError::Failed(failure)) => self.failure = Some(failure),
            illegal => return illegal,
        }
        self.moves += 1;
        (self.last_move, self.has_sealed_moves) = (Some(last_move), is_sealed);
        Ok(())
    }

    /// A seat with no legal move would wait for ever.
    pub fn check_deciders(&mut self) {
        let state = self.session.state();
        let stuck = || state.deciders().find_map(|seat| state.options(seat, &Move::default()).err());
        self.failure = self.failure.take().or_else(stuck);
    }
}
