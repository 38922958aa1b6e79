//! Playing out a turn of several moves quickly, so that a first move is judged by all that it leaves room for.

use super::greedy::{self, NEGLIGIBLE};
use super::outlook::{Broken, Outlook};
use cardwright_engine::{Failure, Move, State};

/// The search begins with this many of the moves that `greedy` likes best.
const OPENINGS: usize = 24;
/// A turn is played on for at most this many moves.
const LONGEST_TURN: usize = 6;
/// At each step, this many openings are tried, and for each action as many of the moves that have since become possible.
const TRIED: usize = 4;

/// What is known of a turn that the seat may end when it likes.
pub struct Turn {
    /// The moves that may begin a line, best first.
    pub openings: Vec<Move>,
    /// The moves that were weighed in choosing those.
    weighed: Vec<Move>,
    spare: State,
}

impl Turn {
    pub fn new(state: &mut State, outlook: &mut Outlook) -> Result<Self, Failure> {
        let weighed = greedy::candidates(state, outlook.seat, &mut outlook.rng)?;
        let mut prospects = greedy::prospects(weighed.clone(), outlook, OPENINGS)?;
        // The order of such moves seldom matters, and they are most of a deck-builder's.
        if prospects.first().is_some_and(|best| best.is_free_gain) {
            prospects.truncate(1);
        }
        let openings = prospects.into_iter().map(|prospect| prospect.chosen).collect();
        Ok(Self { openings, weighed, spare: outlook.sample() })
    }

    /// Makes moves for as long as one of a few raises the evaluation at once. It stops short of passing.
    pub fn play_on(&mut self, state: &mut State, outlook: &mut Outlook) -> Result<(), Broken> {
        outlook.finish_effects(state)?;
        for _ in 0..LONGEST_TURN {
            if !outlook.may_end_turn(state) {
                break;
            }
            let mut best = (outlook.advantages(state)?[outlook.side] + NEGLIGIBLE, None);
            for next in self.sequels(state, outlook)? {
                self.spare.clone_from(state);
                let made = outlook.apply(&mut self.spare, outlook.seat, &next);
                if made.and_then(|()| outlook.finish_effects(&mut self.spare)).is_ok() {
                    let worth = outlook.advantages(&mut self.spare)?[outlook.side];
                    best = if worth > best.0 { (worth, Some(next)) } else { best };
                }
            }
            let Some(next) = best.1 else { break };
            outlook.apply(state, outlook.seat, &next)?;
            outlook.finish_effects(state)?;
        }
        Ok(())
    }

    fn sequels(&self, state: &mut State, outlook: &mut Outlook) -> Result<Vec<Move>, Broken> {
        let mut moves = greedy::candidates(state, outlook.seat, &mut outlook.rng).map_err(|_| Broken::Line)?;
        let still_open = self.openings.iter().filter(|opening| !state.is_pass(opening) && moves.contains(opening));
        let mut sequels: Vec<Move> = still_open.take(TRIED).cloned().collect();
        moves.retain(|next| !self.weighed.contains(next));
        greedy::shuffle(&mut moves, &mut outlook.rng);
        // A card that can now attack has few ways to, and many ways to move, so each action has its share.
        let known = sequels.len();
        for next in moves {
            if sequels[known..].iter().filter(|other| other.action_id() == next.action_id()).count() < TRIED {
                sequels.push(next);
            }
        }
        Ok(sequels)
    }
}
