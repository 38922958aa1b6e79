use crate::{Ending, Error, Game, Setup, Simulation, View, Viewer};
use cardwright_engine::{Chance, DeckChoice, Failure, Rng, State, World};
use cardwright_playtest::environment::{OBSERVATION_BOUND, Spaces, Turn};
use cardwright_playtest::{Lineup, Seeds, refusal};
use std::sync::Arc;

/// A game that ends before any agent has a pick is passed over, up to this many times running.
const MOST_PASSED_OVER: usize = 1_000;

/// The seats that the caller plays in an [`Environment`]. Bots play the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agents {
    /// Every seat.
    All,
    /// This seat.
    Seat(usize),
    /// One seat, which moves on from game to game.
    EachSeatInTurn,
}

/// One game after another, for reinforcement learning. An action is one pick of a move, as a number in a fixed range, and
/// an observation is the features that the `learned` bot sees.
///
/// ```
/// use cardwright::{Agents, Game, Setup, Simulation};
///
/// let game = Game::builtin("kuhn_poker")?;
/// let mut environment = game.environment(&Setup::new(), Agents::All, &Simulation::new(1))?;
/// let mut observation = vec![0.0; environment.observation_size()];
/// while let Some(seat) = environment.seat() {
///     environment.observe(seat, &mut observation)?;
///     let action = environment.legal_actions().next().unwrap();
///     environment.step(action)?;
/// }
/// assert_eq!(environment.ending().unwrap().payoffs.iter().sum::<i64>(), 0);
/// # Ok::<(), cardwright::Error>(())
/// ```
#[derive(Clone)]
pub struct Environment {
    rules: Arc<Rules>,
    seed: u64,
    number: u64,
    /// How far each game's number is from the last.
    pub(crate) stride: u64,
    play: Play,
    turn: Turn,
}

/// What all its games have in common.
struct Rules {
    game: Game,
    program: Arc<cardwright_engine::Program>,
    spaces: Spaces,
    decks: Vec<DeckChoice>,
    agents: Agents,
    lineup: Lineup,
    max_decisions: u64,
}

#[derive(Clone)]
struct Play {
    state: State,
    world: World,
    /// For the bots.
    rng: Rng,
}

impl Game {
    /// An environment at the start of the setup's game. Of the simulation it takes the bots, their training and the
    /// limit on decisions.
    pub fn environment(&self, setup: &Setup, agents: Agents, simulation: &Simulation) -> Result<Environment, Error> {
        let series = simulation.run(setup, |plan, _, control| {
            let series = plan.series(&self.rulebook)?;
            if agents == Agents::All { Ok(series) } else { series.lineup.prepare(control).map(|()| series) }
        })?;
        let rules = Rules {
            game: self.clone(),
            spaces: Spaces::new(&series.program),
            program: series.program,
            decks: series.decks.choices,
            agents,
            lineup: series.lineup,
            max_decisions: simulation.max_decisions,
        };
        if let Agents::Seat(seat) = agents {
            Error::check_seat(seat, rules.program.players)?;
        }
        let play = rules.start(setup.seed, 0)?;
        let mut environment =
            Environment { rules: Arc::new(rules), seed: setup.seed, number: 0, stride: 1, play, turn: Turn::default() };
        environment.reset(setup.seed).map(|()| environment)
    }
}

impl Rules {
    fn start(&self, seed: u64, number: u64) -> Result<Play, Error> {
        let Seeds { chance, choices: rng } = Seeds::of_game(seed, number);
        let mut world = World::new(Chance::seeded(chance));
        let state = match self.agents != Agents::All && self.lineup.looks_ahead() {
            true => State::start(&self.program, &self.decks, true, &mut world),
            false => State::start_for_sight(&self.program, &self.decks, &mut world),
        };
        Ok(Play { state: state.map_err(|failure| self.failed(&failure))?, world, rng })
    }

    fn failed(&self, failure: &Failure) -> Error {
        Error::Faults(vec![self.lineup.diagnose(&self.game.rulebook, failure)])
    }
}

impl Environment {
    /// No entry of an observation is further than this from 0.
    pub const BOUND: f32 = OBSERVATION_BOUND;

    /// The number of seats.
    pub fn players(&self) -> usize {
        self.rules.program.players
    }

    /// What each action picks, such as `play_card QS`. They depend only on the game, its player count and its params.
    pub fn action_names(&self) -> &[String] {
        self.rules.spaces.action_names()
    }

    /// The length of an observation.
    pub fn observation_size(&self) -> usize {
        self.rules.spaces.observation_size()
    }

    /// Begins a new series, with the game that [`Game::start`] gives for the seed.
    pub fn reset(&mut self, seed: u64) -> Result<(), Error> {
        self.begin(seed, 0)
    }

    /// Begins the next game of the series.
    pub fn next_game(&mut self) -> Result<(), Error> {
        self.begin(self.seed, self.number + self.stride)
    }

    pub(crate) fn begin(&mut self, seed: u64, first: u64) -> Result<(), Error> {
        self.turn.end();
        for number in (first..).step_by(self.stride as usize).take(MOST_PASSED_OVER) {
            (self.seed, self.number, self.play) = (seed, number, self.rules.start(seed, number)?);
            self.go_on().map_err(|failure| self.fail(&failure))?;
            if self.seat().is_some() {
                return Ok(());
            }
        }
        let message = format!("{MOST_PASSED_OVER} games running ended before an agent had anything to decide");
        Err(Error::argument(message, "choose another seat, or give the game a decision"))
    }

    /// The caller's seat in this game, unless it plays them all.
    pub fn agent(&self) -> Option<usize> {
        match self.rules.agents {
            Agents::All => None,
            Agents::Seat(seat) => Some(seat),
            Agents::EachSeatInTurn => Some((self.seed.wrapping_add(self.number) % self.players() as u64) as usize),
        }
    }

    /// The seat that must act. None once the game has ended, failed or reached the limit on decisions. Seats that move
    /// at the same time are asked in order, and do not observe each other's moves.
    pub fn seat(&self) -> Option<usize> {
        self.turn.seat()
    }

    /// That seat's legal actions, in no order.
    pub fn legal_actions(&self) -> impl ExactSizeIterator<Item = usize> {
        self.turn.legal()
    }

    /// Each legal action that is a pick, with that pick in notation. A move's first pick has its action's id in front.
    pub fn legal_picks(&self) -> Result<Vec<(usize, String)>, Error> {
        let (Some(seat), so_far) = (self.seat(), self.turn.so_far()) else { return Ok(Vec::new()) };
        let options = self.play.state.options(seat, so_far).map_err(|failure| self.rules.failed(&failure))?;
        let pick = |action| {
            let longer = self.turn.after(action)?;
            let option = options.iter().find(|option| option.so_far == longer)?;
            let id = so_far.action_id().is_none().then_some(option.action.as_str());
            Some((action, Vec::from_iter(id.into_iter().chain(option.pick.as_deref())).join(" ")))
        };
        Ok(self.legal_actions().filter_map(pick).collect())
    }

    /// Fails with [`Error::IllegalMove`] unless the action is legal.
    pub fn check(&self, action: usize) -> Result<(), Error> {
        let reason = match (self.seat(), self.action_names().get(action)) {
            _ if self.legal_actions().any(|legal| legal == action) => return Ok(()),
            (None, _) => "the game is over; reset the environment".to_owned(),
            (_, None) => format!("there is no action {action}; they are 0 to {}", self.action_names().len() - 1),
            (Some(seat), Some(name)) => {
                format!("seat {seat} cannot take action {action}, `{name}`, now; keep to the mask")
            }
        };
        Err(Error::IllegalMove { reason })
    }

    /// Takes an action for [`seat`](Self::seat), and has the bots play until an agent must act. An illegal one changes nothing.
    pub fn step(&mut self, action: usize) -> Result<(), Error> {
        self.check(action)?;
        self.take(action).map_err(|failure| self.fail(&failure))
    }

    fn take(&mut self, action: usize) -> Result<(), Failure> {
        let made = self.rules.spaces.take(&mut self.turn, &mut self.play.state, action)?;
        let Some((seat, made)) = self.seat().zip(made) else { return Ok(()) };
        self.play.state.apply(seat, &made, &mut self.play.world).map_err(|error| refusal(seat, error))?;
        self.go_on()
    }

    fn go_on(&mut self) -> Result<(), Failure> {
        let (agent, Rules { spaces, lineup, max_decisions, .. }) = (self.agent(), &*self.rules);
        let Play { state, world, rng } = &mut self.play;
        while let Some(seat) = state.deciders().next().filter(|_| state.decisions() < *max_decisions) {
            if agent.is_none_or(|agent| agent == seat) {
                return spaces.begin(&mut self.turn, state, seat);
            }
            let chosen = lineup.bot(seat, self.number).choose(lineup.learner(), state, seat, rng)?;
            state.apply(seat, &chosen, world).map_err(|error| refusal(seat, error))?;
        }
        self.turn.end();
        Ok(())
    }

    fn fail(&mut self, failure: &Failure) -> Error {
        self.turn.end();
        self.rules.failed(failure)
    }

    /// Writes what a seat observes, which holds nothing that is hidden from it.
    pub fn observe(&mut self, seat: usize, observation: &mut [f32]) -> Result<(), Error> {
        Error::check_seat(seat, self.players())?;
        Error::check_length("observation", observation.len(), self.observation_size())?;
        let observed = self.rules.spaces.observe(&self.turn, &mut self.play.state, seat, observation);
        observed.map_err(|failure| self.rules.failed(&failure))
    }

    /// How the game ended. None while it goes on, and if it was cut short by the limit on decisions.
    pub fn ending(&self) -> Option<&Ending> {
        self.play.state.ending()
    }

    /// Whether the game is over only because of its length cap or the limit on decisions.
    pub fn is_truncated(&self) -> bool {
        self.seat().is_none() && self.ending().is_none_or(|ending| ending.capped)
    }

    /// A seat's payoff once the game has ended, and else 0.
    pub fn reward(&self, seat: usize) -> f32 {
        self.ending().and_then(|ending| ending.payoffs.get(seat)).map_or(0.0, |&payoff| payoff as f32)
    }

    /// As [`State::view`](crate::State::view).
    pub fn view(&self, viewer: Viewer, language: &str) -> Result<View, Error> {
        if let Viewer::Seat(seat) = viewer {
            Error::check_seat(seat, self.players())?;
        }
        Ok(self.play.state.view(viewer, language))
    }
}
