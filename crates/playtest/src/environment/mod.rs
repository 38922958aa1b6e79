//! A game as reinforcement learning wants it: picks as numbers in a fixed range, and positions as vectors of a fixed size.
//! Both are built from one seat's `Sight`, so they hold no secret.

mod actions;

use crate::learn::features::{Feature, Layout, Reader};
use actions::Actions;
use cardwright_engine::search::Step;
use cardwright_engine::{Failure, Move, Program, State};
use std::cell::RefCell;
use std::sync::Arc;

/// No entry of an observation is further than this from 0.
pub const OBSERVATION_BOUND: f32 = 8.0;
/// The numbers that stand, in their order, for picks that have none of their own. One more turns to the next of those.
const SPARES: usize = 16;

thread_local! {
    static SCRATCH: RefCell<(Reader, Vec<Feature>)> = RefCell::default();
}

/// The actions and the observations of one program.
pub struct Spaces {
    layout: Layout,
    actions: Actions,
    names: Vec<String>,
}

/// A move that is being made. The default is nobody's, and offers nothing.
#[derive(Default, Clone)]
pub struct Turn {
    seat: Option<usize>,
    so_far: Move,
    /// The actions that made it.
    taken: Vec<usize>,
    steps: Vec<Step>,
    /// Each legal action, with its position in `steps`. The one that turns to further spares has none.
    legal: Vec<(usize, Option<usize>)>,
    /// The steps that wait for a spare, last first.
    unnumbered: Vec<usize>,
    /// By action. All false between calls.
    is_used: Vec<bool>,
}

impl Turn {
    pub fn seat(&self) -> Option<usize> {
        self.seat
    }

    pub fn so_far(&self) -> &Move {
        &self.so_far
    }

    pub fn legal(&self) -> impl ExactSizeIterator<Item = usize> {
        self.legal.iter().map(|&(action, _)| action)
    }

    /// The move with an action's pick added, if it is legal and is a pick.
    pub fn after(&self, action: usize) -> Option<Move> {
        let mut longer = self.so_far.clone();
        longer.push(self.step(action)?);
        Some(longer)
    }

    pub fn end(&mut self) {
        (self.seat, self.so_far) = (None, Move::default());
        self.taken.clear();
        self.legal.clear();
    }

    fn step(&self, action: usize) -> Option<&Step> {
        Some(&self.steps[self.legal.iter().find(|legal| legal.0 == action)?.1?])
    }
}

impl Spaces {
    pub fn new(program: &Arc<Program>) -> Self {
        let layout = Layout::new(program);
        let mut actions = Actions::new(&layout);
        let mut names = std::mem::take(&mut actions.names);
        names.extend((1..=SPARES).map(|spare| format!("(spare {spare})")).chain(["(more spares)".to_owned()]));
        Self { layout, actions, names }
    }

    /// One for each action.
    pub fn action_names(&self) -> &[String] {
        &self.names
    }

    /// The features of the position, and then, if a move can have several picks, how often each action is in the move so far.
    pub fn observation_size(&self) -> usize {
        self.layout.size() + if self.actions.has_later_picks { self.names.len() } else { 0 }
    }

    /// Makes it the turn of a seat that must decide.
    pub fn begin(&self, turn: &mut Turn, state: &mut State, seat: usize) -> Result<(), Failure> {
        turn.end();
        turn.seat = Some(seat);
        self.offer(turn, state, seat)
    }

    /// Takes a legal action, and gives the move if that completes it.
    pub fn take(&self, turn: &mut Turn, state: &mut State, action: usize) -> Result<Option<Move>, Failure> {
        let Some((seat, &step)) = turn.seat.zip(turn.step(action)) else {
            turn.legal.clear();
            self.offer_spares(turn);
            return Ok(None);
        };
        turn.so_far.push(&step);
        turn.taken.push(action);
        if !step.is_last {
            self.offer(turn, state, seat)?;
        }
        Ok((step.is_last || turn.steps.is_empty()).then(|| std::mem::take(&mut turn.so_far)))
    }

    fn offer(&self, turn: &mut Turn, state: &mut State, seat: usize) -> Result<(), Failure> {
        let mut sight = state.sight(seat)?;
        let pick = sight.steps(&turn.so_far, &mut turn.steps)?;
        turn.legal.clear();
        turn.unnumbered.clear();
        turn.is_used.resize(self.names.len(), false);
        for (position, step) in turn.steps.iter().enumerate() {
            match self.actions.numbers(&self.layout, &sight, pick, step).find(|&action| !turn.is_used[action]) {
                Some(action) => {
                    turn.is_used[action] = true;
                    turn.legal.push((action, Some(position)));
                }
                None => turn.unnumbered.push(position),
            }
        }
        turn.legal.iter().for_each(|&(action, _)| turn.is_used[action] = false);
        turn.unnumbered.reverse();
        self.offer_spares(turn);
        Ok(())
    }

    /// There is no turning back to earlier ones, so that every series of actions comes to a move.
    fn offer_spares(&self, turn: &mut Turn) {
        let more = self.names.len() - 1;
        turn.legal.extend((more - SPARES..more).map_while(|spare| Some((spare, Some(turn.unnumbered.pop()?)))));
        turn.legal.extend((!turn.unnumbered.is_empty()).then_some((more, None)));
    }

    /// Writes what a seat observes, whether or not it is to move.
    pub fn observe(&self, turn: &Turn, state: &mut State, seat: usize, observation: &mut [f32]) -> Result<(), Failure> {
        let mut before_plans = state.without_others_plans(seat);
        let mut sight = before_plans.as_mut().unwrap_or(state).sight(seat)?;
        observation.fill(0.0);
        let mut add = |place: usize, value: f32| {
            observation[place] = (observation[place] + value).clamp(-OBSERVATION_BOUND, OBSERVATION_BOUND);
        };
        SCRATCH.with_borrow_mut(|(reader, features)| {
            features.clear();
            reader.read(&self.layout, &mut sight, features);
            features.iter().for_each(|feature| add(feature.id as usize, feature.value));
        });
        if turn.seat == Some(seat) && self.actions.has_later_picks {
            turn.taken.iter().for_each(|action| add(self.layout.size() + action, 1.0));
        }
        Ok(())
    }
}
