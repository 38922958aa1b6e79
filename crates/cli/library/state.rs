use crate::{Ending, Error, Game, View, Viewer};
use cardwright_engine::{Move, MoveError, Rng};
use cardwright_playtest::{Document, Notes, RecordFile, Session, play_back};
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// One game in progress. Seats count from 0, clockwise.
///
/// A clone goes on exactly as the original would, its future shuffles included. To look ahead without seeing those, or
/// anything else that is hidden, use [`sample`](Self::sample).
#[derive(Clone)]
pub struct State {
    game: Game,
    session: Session,
    is_sample: bool,
    /// Shared only with clones that have not moved since, to catch a `Choice` from another position.
    position: u64,
}

/// One way to go on with a move, from [`State::choices`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Choice {
    /// The id of the move's action.
    pub action: String,
    /// What the action does, in the game's words.
    pub description: Option<String>,
    /// The pick that this choice adds, in notation. An action may have none.
    pub pick: Option<String>,
    /// The game's name for the pick, such as "target".
    pub pick_name: Option<String>,
    /// The whole move, for [`State::apply`], if this choice completes it.
    pub completed: Option<String>,
    so_far: Move,
    seat: usize,
    position: u64,
}

fn new_position() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl State {
    pub(crate) fn new(game: Game, session: Session) -> Self {
        Self { game, session, is_sample: false, position: new_position() }
    }

    pub(crate) fn without_past(game: Game, state: cardwright_engine::State) -> Self {
        Self { is_sample: true, ..Self::new(game, Session::without_past(state, 0)) }
    }

    /// Plays back the text of one record that carries its game, checking all that it claims, and stops at its end.
    pub fn from_record(text: &str) -> Result<Self, Error> {
        let document = Document { name: "record.json".to_owned(), bytes: text.into() };
        let mut file = RecordFile::read(&document).map_err(Error::Faults)?;
        if file.records.len() > 1 {
            return Err(Error::argument(format!("the text holds {} records", file.records.len()), "give one"));
        }
        let record = file.records.remove(0).map_err(Error::Faults)?;
        let game = Game::new(file.carried_game(&record))?;
        let session = play_back(&game.rulebook, &file, &record, false).into_session().map_err(Error::Faults)?;
        Ok(Self::new(game, session))
    }

    /// The game that is being played.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The number of seats.
    pub fn players(&self) -> usize {
        self.session.state().program().players
    }

    /// The seats that must move now, in ascending order: several in a simultaneous phase, and none once the game has
    /// ended or failed.
    pub fn deciders(&self) -> Vec<usize> {
        self.session.state().deciders().collect()
    }

    /// How the game ended, if it has.
    pub fn ending(&self) -> Option<&Ending> {
        self.session.state().ending()
    }

    /// The number of moves made so far.
    pub fn decisions(&self) -> u64 {
        self.session.state().decisions()
    }

    /// Every complete move that the seat may make now. More than 100,000 is an error; [`choices`](Self::choices) has
    /// no such limit.
    pub fn legal_moves(&self, seat: usize) -> Result<Vec<String>, Error> {
        if !self.decides(seat)? {
            return Ok(Vec::new());
        }
        let state = self.session.state();
        let moves = state.legal_moves(seat).map_err(|failure| self.game.failed(&failure))?;
        Ok(moves.iter().map(|legal| state.write_move(seat, legal)).collect())
    }

    /// Builds a move pick by pick. With no `after`, gives the pairs of an action and its first pick; otherwise the
    /// picks that may follow that choice. Every choice can be completed.
    pub fn choices(&self, seat: usize, after: Option<&Choice>) -> Result<Vec<Choice>, Error> {
        if after.is_some_and(|choice| (choice.seat, choice.position) != (seat, self.position)) {
            return Err(Error::argument("the choice is from another seat or position", "begin again with `None`"));
        }
        if !self.decides(seat)? || after.is_some_and(|choice| choice.completed.is_some()) {
            return Ok(Vec::new());
        }
        let state = self.session.state();
        let so_far = after.map_or_else(Move::default, |choice| choice.so_far.clone());
        let options = state.options(seat, &so_far).map_err(|failure| self.game.failed(&failure))?;
        let choices = options.into_iter().map(|option| Choice {
            completed: option.complete.then(|| state.write_move(seat, &option.so_far)),
            action: option.action,
            description: option.description,
            pick: option.pick,
            pick_name: option.pick_name,
            so_far: option.so_far,
            seat,
            position: self.position,
        });
        Ok(choices.collect())
    }

    /// Makes a move, and runs the game on to its next decision.
    ///
    /// After [`Error::IllegalMove`] the state is unchanged. After [`Error::Faults`] the game's own rules have failed
    /// and it cannot go on, but its [`record`](Self::record) shows the failure again.
    pub fn apply(&mut self, seat: usize, notation: &str) -> Result<(), Error> {
        self.check_seat(seat)?;
        let applied = self.session.state().parse_move(seat, notation).and_then(|parsed| {
            self.position = new_position();
            self.session.apply(seat, &parsed)
        });
        applied.map_err(|error| match error {
            MoveError::Illegal { reason } => Error::IllegalMove { reason },
            MoveError::Failed(failure) => self.game.failed(&failure),
        })
    }

    /// What the viewer may see, with card names and text in a language such as "en".
    pub fn view(&self, viewer: Viewer, language: &str) -> Result<View, Error> {
        if let Viewer::Seat(seat) = viewer {
            self.check_seat(seat)?;
        }
        Ok(self.session.state().view(viewer, language))
    }

    /// A whole state that the seat cannot tell from this one. The cards that it has not seen, and all future chance,
    /// are drawn afresh from `seed`.
    pub fn sample(&self, seat: usize, seed: u64) -> Result<Self, Error> {
        self.check_seat(seat)?;
        let session =
            self.session.sample(seat, &mut Rng::new(seed, 0)).map_err(|failure| self.game.failed(&failure))?;
        Ok(Self { is_sample: true, ..Self::new(self.game.clone(), session) })
    }

    /// The game so far as the JSON text of a record, which carries the definition and every outcome of chance. It
    /// shows hidden cards too. A [sample](Self::sample) has no past, so it has no record.
    pub fn record(&self) -> Result<String, Error> {
        if self.is_sample {
            return Err(Error::argument("a sampled state has no record", "record the state that it was sampled from"));
        }
        let notes = Notes { name: self.game.name(), ending: self.ending(), ..Notes::default() };
        Ok(self.session.transcript().to_record(&self.game.rulebook, &notes))
    }

    fn decides(&self, seat: usize) -> Result<bool, Error> {
        self.check_seat(seat)?;
        Ok(self.session.state().deciders().any(|decider| decider == seat))
    }

    fn check_seat(&self, seat: usize) -> Result<(), Error> {
        Error::check_seat(seat, self.players())
    }
}

/// Leaves out the cards, so that printing a state gives no secret away.
impl fmt::Debug for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("State").field("game", &self.game.name()))
            .field("decisions", &self.decisions())
            .field("deciders", &self.deciders())
            .finish_non_exhaustive()
    }
}
