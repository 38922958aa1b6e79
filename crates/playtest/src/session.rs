//! A game in progress that remembers how it got there, so that it can be written as a record.

use crate::Bot;
use crate::Learner;
use cardwright_engine::{
    Chance, ChanceMark, DeckChoice, Failure, LogLine, Move, MoveError, Program, Rng, State, World,
};
use std::sync::Arc;

/// Everything that has happened in a game.
#[derive(Clone)]
pub struct Transcript {
    pub program: Arc<Program>,
    pub decks: Vec<DeckChoice>,
    pub(crate) seed: u64,
    pub(crate) world: World,
    pub(crate) steps: Vec<(usize, Happening)>,
}

#[derive(Clone)]
pub(crate) enum Happening {
    Move(String),
    /// The `arrange` of the record that the game was resumed from.
    Arrange(serde_json::Value),
}

impl Transcript {
    /// A game that is yet to start.
    pub fn new(program: Arc<Program>, mut decks: Vec<DeckChoice>, seed: u64) -> Self {
        // A record shows its decks, so it gets no part of them that the game does not place.
        let is_placed = |id: &String| {
            let part = id.split_once(cardwright_cards::IN_PART).map(|(part, _)| part.to_owned());
            part.is_none_or(|part| program.deck_parts.contains(&part) || program.symbols.contains(id))
        };
        for deck in &mut decks {
            if let DeckChoice::Cards(ids) = deck {
                ids.retain(is_placed);
            }
        }
        Self { program, decks, seed, world: World::new(Chance::seeded(seed).recording()), steps: Vec::new() }
    }

    pub fn with_log(mut self) -> Self {
        self.world.log = Some(Vec::new());
        self
    }

    /// Empty unless `with_log` was called before the start.
    pub fn log(&self) -> &[LogLine] {
        self.world.log.as_deref().unwrap_or_default()
    }

    /// How many moves and arrangements there have been.
    pub fn steps(&self) -> usize {
        self.steps.len()
    }

    /// How many times chance has decided something.
    pub fn outcomes(&self) -> usize {
        self.world.chance.recorded().len()
    }

    /// Runs the game's setup, up to the first decision.
    pub fn start(mut self) -> Result<Session, Box<FailedStart>> {
        match State::start(&self.program, &self.decks, true, &mut self.world) {
            Ok(state) => Ok(Session { state, transcript: self }),
            Err(failure) => Err(Box::new(FailedStart { failure, transcript: self })),
        }
    }
}

/// A game that failed before its first decision.
pub struct FailedStart {
    pub failure: Failure,
    pub transcript: Transcript,
}

/// A state, with its transcript.
#[derive(Clone)]
pub struct Session {
    pub(crate) state: State,
    pub(crate) transcript: Transcript,
}

/// A point that a session can go back to. It is much smaller than a clone, which holds the whole log.
#[derive(Clone)]
pub struct Checkpoint {
    state: State,
    chance: ChanceMark,
    log_lines: usize,
    log_bytes: usize,
    steps: usize,
}

impl Session {
    /// A game with fresh chance and no past. Its transcript does not lead to its state, so it must not be written as a record.
    pub fn without_past(state: State, seed: u64) -> Self {
        Self { transcript: Transcript::new(Arc::clone(state.program()), Vec::new(), seed), state }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// Makes a move that this state offered or parsed. One whose effect fails stays in the transcript, so that the
    /// record shows the failure again.
    pub fn apply(&mut self, seat: usize, chosen: &Move) -> Result<(), MoveError> {
        let text = self.state.write_move(seat, chosen);
        let outcome = self.state.apply(seat, chosen, &mut self.transcript.world);
        if !matches!(outcome, Err(MoveError::Illegal { .. })) {
            self.transcript.steps.push((seat, Happening::Move(text)));
        }
        outcome
    }

    /// Like `apply`, where a refusal is the game's failure and not the caller's.
    pub fn apply_offered(&mut self, seat: usize, offered: &Move) -> Result<(), Failure> {
        self.apply(seat, offered).map_err(|error| refusal(seat, error))
    }

    pub fn choose(&mut self, seat: usize, bot: &Bot, learner: &Learner, rng: &mut Rng) -> Result<Move, Failure> {
        bot.choose(learner, &mut self.state, seat, rng)
    }

    pub fn play_bot(&mut self, seat: usize, bot: &Bot, learner: &Learner, rng: &mut Rng) -> Result<(), Failure> {
        let chosen = self.choose(seat, bot, learner, rng)?;
        self.apply_offered(seat, &chosen)
    }

    /// A game that `seat` cannot tell from this one, `without_past`.
    pub fn sample(&self, seat: usize, rng: &mut Rng) -> Result<Self, Failure> {
        let state = self.state.sample(seat, rng)?;
        Ok(Self::without_past(state, rng.next_word()))
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            state: self.state.clone(),
            chance: self.transcript.world.chance.mark(),
            log_bytes: self.transcript.world.log_bytes,
            log_lines: self.transcript.log().len(),
            steps: self.transcript.steps.len(),
        }
    }

    /// Goes back to the point after a number of steps, by way of a checkpoint that only moves have followed.
    pub fn rewind(&mut self, checkpoint: Checkpoint, steps: usize) -> Result<(), Failure> {
        let again = self.transcript.steps[checkpoint.steps..steps].to_vec();
        self.go_back(checkpoint);
        for (seat, happening) in again {
            if let Happening::Move(text) = happening {
                let parsed = self.state.parse_move(seat, &text).map_err(|error| refusal(seat, error))?;
                self.apply_offered(seat, &parsed)?;
            }
        }
        Ok(())
    }

    pub fn go_back(&mut self, checkpoint: Checkpoint) {
        self.state = checkpoint.state;
        self.transcript.world.chance.go_back(checkpoint.chance);
        self.transcript.world.log_bytes = checkpoint.log_bytes;
        self.transcript.steps.truncate(checkpoint.steps);
        if let Some(log) = &mut self.transcript.world.log {
            log.truncate(checkpoint.log_lines);
        }
    }
}

/// The failure that it is for an offered move not to be made.
pub fn refusal(seat: usize, error: MoveError) -> Failure {
    match error {
        MoveError::Failed(failure) => failure,
        MoveError::Illegal { reason } => Failure {
            code: "move-refused",
            message: format!("a move was offered to seat {seat} and then refused: {reason}"),
            hint: None,
            span: None,
        },
    }
}
