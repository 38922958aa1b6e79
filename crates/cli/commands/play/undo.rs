//! What `undo` goes back to.

use cardwright_engine::{Failure, Rng};
use cardwright_playtest::{Checkpoint, Session};

/// A state can be large, so one is kept only this often, and the moves since are made again.
const MOVES_BETWEEN_CHECKPOINTS: usize = 64;

#[derive(Default)]
pub struct UndoStack {
    /// From before each of the person's moves: the steps so far, and the bots' generator, with which the same move
    /// gets the same answer.
    points: Vec<(usize, Rng)>,
    checkpoints: Vec<Checkpoint>,
}

impl UndoStack {
    pub fn push(&mut self, session: &Session, rng: &Rng) {
        if self.points.len() == self.checkpoints.len() * MOVES_BETWEEN_CHECKPOINTS {
            self.checkpoints.push(session.checkpoint());
        }
        self.points.push((session.transcript().steps(), rng.clone()));
    }

    /// False if there is no move to undo.
    pub fn undo(&mut self, session: &mut Session, rng: &mut Rng) -> Result<bool, Failure> {
        let (Some((steps, earlier_rng)), Some(checkpoint)) = (self.points.pop(), self.checkpoints.last()) else {
            return Ok(false);
        };
        session.rewind(checkpoint.clone(), steps)?;
        *rng = earlier_rng;
        self.checkpoints.truncate(self.points.len().div_ceil(MOVES_BETWEEN_CHECKPOINTS));
        Ok(true)
    }
}
