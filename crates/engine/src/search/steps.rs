//! The moves of a decision, in forms that cost less than `State::options`.

use crate::chance::Rng;
use crate::eval::Eval;
use crate::failure::{Failure, Fallible};
use crate::moves::Move;
use crate::state::State;
use cardwright_codegen::interface::ABSENT;
use cardwright_codegen::state::StateData;
use cardwright_ir::ids::{ActionId, MenuId};
use cardwright_ir::program::{Pick, Program};
use cardwright_ir::value::{MAX_INTEGER, Tag, Value, index};

/// One way to go on from a partial move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    pub(crate) action: ActionId,
    /// None for an action that has no picks.
    pub pick: Option<Value>,
    /// The same for the same choice in any sample, whichever copy of a card it takes.
    pub key: u64,
    /// If true, the move is then complete. If false it may be, which shows in there being no further steps.
    pub is_last: bool,
}

impl Step {
    /// Folds a word into a key, so that different series of words almost never give the same one.
    #[inline]
    pub fn mix(key: u64, word: u64) -> u64 {
        let product = u128::from(key ^ 0x243f_6a88_85a3_08d3) * u128::from(word ^ 0x9e37_79b9_7f4a_7c15);
        (product >> 64) as u64 ^ product as u64
    }
}

impl Move {
    pub fn push(&mut self, step: &Step) {
        self.action = Some(step.action);
        self.picks.extend(step.pick);
    }

    /// Whether this move begins with another and then this step.
    pub fn follows(&self, so_far: &Move, step: &Step) -> bool {
        self.action == Some(step.action)
            && self.picks.starts_with(&so_far.picks)
            && self.picks.get(so_far.picks.len()).copied() == step.pick
    }

    /// What it has picked so far.
    pub fn picks(&self) -> &[Value] {
        &self.picks
    }

    /// Its action's position in the program.
    pub fn action_id(&self) -> Option<ActionId> {
        self.action
    }
}

impl<'a> Eval<'a> {
    pub(super) fn list_steps(
        &mut self,
        seat: usize,
        so_far: &Move,
        steps: &mut Vec<Step>,
    ) -> Fallible<Option<&'a Pick>> {
        steps.clear();
        self.walk(|eval, mark| {
            let mut pick = None;
            if let Some(action) = so_far.action {
                let Some(cursor) = eval.follow(seat, so_far, mark)?.filter(|cursor| !cursor.is_complete()) else {
                    return Ok(None);
                };
                eval.next_picks(action, &cursor)?;
                pick = cursor.action.picks.get(cursor.level);
            } else if eval.first_picks(seat, mark)?.is_empty() {
                return Err(eval.stuck(seat));
            }
            let core = &*eval.core;
            steps.extend(core.scratch.next_picks.iter().map(|next| {
                let pick = (next.pick != ABSENT).then_some(next.pick);
                let key = key_of(eval.program, core, next.action, pick.unwrap_or_default());
                Step { action: next.action, pick, key, is_last: next.is_last.get() }
            }));
            Ok(pick)
        })
    }
}

#[inline]
fn key_of(program: &Program, core: &StateData, action: ActionId, pick: Value) -> u64 {
    if !(core.regs.has_copies.get() && Tag::Card.is(pick)) {
        return Step::mix(action.index() as u64, pick as u64);
    }
    let printed = core.cards[index(pick)].looks().into_iter().fold(0, |all, word| all << 16 | u64::from(word));
    // Trackers that hold cards or lists differ from sample to sample.
    let numbers = core.vars_of(program, index(pick)).iter().filter(|value| value.abs() <= MAX_INTEGER);
    numbers.fold(Step::mix(action.index() as u64, printed), |key, &number| Step::mix(key, number as u64))
}

/// The seat must be one that decides.
impl State {
    /// Puts in `steps` the ways to go on from a partial move: none if it is complete.
    pub fn steps(&mut self, seat: usize, so_far: &Move, steps: &mut Vec<Step>) -> Result<(), Failure> {
        self.look(|eval| eval.list_steps(seat, so_far, steps).map(drop))
    }

    /// All the seat's complete moves, or if there are more than `limit`, about half that many, drawn at random.
    pub fn some_moves(&mut self, seat: usize, limit: usize, rng: &mut Rng) -> Result<Vec<Move>, Failure> {
        let mut moves = Vec::new();
        if self.look(|eval| eval.list_moves(seat, &mut moves, limit, None))? && !moves.is_empty() {
            return Ok(moves);
        }
        moves.clear();
        moves.extend(self.pass(seat)?);
        for _ in 0..limit.div_ceil(2) {
            let drawn = self.random_move(seat, rng)?;
            if !moves.contains(&drawn) {
                moves.push(drawn);
            }
        }
        Ok(moves)
    }

    /// The seat's move that only lets play go on, if it has one.
    pub fn pass(&mut self, seat: usize) -> Result<Option<Move>, Failure> {
        let (program, menu) = (&*self.program, self.question());
        for &action in program.menus[menu].actions.iter().filter(|&&action| program.advice.is_pass(action)) {
            if self.look(|eval| Ok(eval.open(action, seat, eval.mark())?.is_some()))? {
                return Ok(Some(Move::of(action)));
            }
        }
        Ok(None)
    }

    pub fn is_pass(&self, complete: &Move) -> bool {
        complete.action.is_some_and(|action| self.program.advice.is_pass(action))
    }

    /// Tells one kind of decision from another.
    pub fn question(&self) -> MenuId {
        self.core.image.regs.question.menu
    }
}
