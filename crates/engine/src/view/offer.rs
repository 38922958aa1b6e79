//! The ways to go on with a move, tied to the things in a scene that a player would point at.

use super::scene::{Handle, Scene, Shown, plainly};
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::{Failure, Move, MoveOption, State};
use cardwright_ir::program::Size;
use cardwright_ir::value::{DONE, Tag};

/// A move's option, and how a player would choose it.
#[derive(Debug, Clone)]
pub struct Offer {
    pub option: MoveOption,
    /// What its pick is in the scene. A card has a handle for each identical copy.
    pub handles: Vec<Handle>,
    /// Its pick as a value, for one that has no handle.
    pub value: Shown,
    /// Whether its pick is one of a set, or the end of one.
    pub in_set: bool,
}

impl State {
    /// As `options`. `scene` is of this state.
    pub fn offers(&self, seat: usize, so_far: &Move, scene: &Scene) -> Result<Vec<Offer>, Failure> {
        let options = self.options(seat, so_far)?;
        self.look(|eval| options.into_iter().map(|option| offer(eval, seat, option, scene)).collect())
    }
}

fn offer(eval: &mut Eval<'_>, seat: usize, option: MoveOption, scene: &Scene) -> Fallible<Offer> {
    let mut before = option.so_far.clone();
    let mut offer = Offer { option, handles: Vec::new(), value: Shown::Nothing, in_set: false };
    let Some(pick) = before.picks.pop() else { return Ok(offer) };
    eval.refuel();
    eval.walk(|eval, mark| {
        let Some(cursor) = eval.follow(seat, &before, mark)? else { return Ok(offer) };
        let declared = &cursor.action.picks[cursor.level];
        offer.in_set = matches!(declared.size, Size::Many { .. });
        if Tag::Card.is(pick) {
            let pool = eval.core.members(cursor.pool).iter();
            let copies = pool.filter(|&&other| other == pick || eval.are_copies(other, pick));
            offer.handles = copies.filter_map(|&copy| scene.handle(copy)).collect();
        } else if pick != DONE {
            offer.handles.extend(scene.handle(pick));
        }
        if pick != DONE {
            offer.value =
                plainly(eval.program, pick, &declared.ty).unwrap_or_else(|| Shown::Words(eval.plain_name(pick)));
        }
        Ok(offer)
    })
}
