use crate::{Choice, Error, Game, State, View, Viewer};
use cardwright_engine::{Failure, MoveError};
use cardwright_playtest::{Choose, Guest, Rulebook};
use std::sync::{Arc, Mutex, PoisonError};

/// A bot of your own, for [`Simulation::own_bot`](crate::Simulation::own_bot).
///
/// ```
/// use cardwright::{Bot, Game, Setup, Simulation};
///
/// let first = Bot::new("first", |decision| Ok(decision.legal_moves()?.remove(0)));
/// let simulation = Simulation::new(10).own_bot(first).bots(["first", "random"]);
/// let statistics = Game::builtin("kuhn_poker")?.simulate(&Setup::new(), &simulation)?;
/// assert_eq!(statistics.bots[0].name, "first");
/// # Ok::<(), cardwright::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Bot(pub(crate) Guest);

/// What a [`Bot`] is asked. It gives away nothing that is hidden from the seat.
#[derive(Debug, Clone)]
pub struct Decision {
    state: State,
    seat: usize,
    seed: u64,
}

impl Bot {
    /// `choose` gives a whole move in notation. Any number of threads may call it at once.
    pub fn new(
        name: &str,
        choose: impl Fn(Decision) -> Result<String, Box<dyn std::error::Error>> + Send + Sync + 'static,
    ) -> Self {
        let (shared, last) = (Arc::new((name.to_owned(), choose)), Mutex::new(None::<Game>));
        let prepare = move |rulebook: &Rulebook| {
            // A study's versions of a game live no longer than their series, and a decision may be kept. So it gets a copy,
            // which all seats share.
            let (files, mut last) = (&rulebook.files().bytes, last.lock().unwrap_or_else(PoisonError::into_inner));
            let game = match last.take().filter(|game| *game.to_bytes() == **files) {
                Some(game) => game,
                None => Game { rulebook: Arc::new(Rulebook::from_bytes(files)?) },
            };
            *last = Some(game.clone());
            let shared = Arc::clone(&shared);
            let seated: Choose = Arc::new(move |state, seat, seed| {
                let (name, choose) = &*shared;
                let failure = |message: String| Failure {
                    code: "bot-failed",
                    message: format!("the bot `{name}` {message}"),
                    hint: Some("have it give one of the decision's legal moves".to_owned()),
                    span: None,
                };
                let decision = Decision { state: State::without_past(game.clone(), state.clone()), seat, seed };
                let notation = choose(decision).map_err(|error| failure(format!("failed: {error}")))?;
                state.parse_move(seat, &notation).map_err(|error| match error {
                    MoveError::Illegal { reason } => failure(format!("gave the move `{notation}`: {reason}")),
                    MoveError::Failed(failure) => failure,
                })
            });
            Ok(seated)
        };
        Self(Guest { name: name.to_owned(), prepare: Arc::new(prepare) })
    }
}

impl Decision {
    /// The seat that must move.
    pub fn seat(&self) -> usize {
        self.seat
    }

    /// A number that depends only on the series' seed and the game so far. A bot that draws its chance from this gives
    /// the same results in every run.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// As [`State::legal_moves`].
    pub fn legal_moves(&self) -> Result<Vec<String>, Error> {
        self.state.legal_moves(self.seat)
    }

    /// As [`State::choices`].
    pub fn choices(&self, after: Option<&Choice>) -> Result<Vec<Choice>, Error> {
        self.state.choices(self.seat, after)
    }

    /// As [`State::view`].
    pub fn view(&self, language: &str) -> Result<View, Error> {
        self.state.view(Viewer::Seat(self.seat), language)
    }

    /// As [`State::sample`].
    pub fn sample(&self, seed: u64) -> Result<State, Error> {
        self.state.sample(self.seat, seed)
    }
}
