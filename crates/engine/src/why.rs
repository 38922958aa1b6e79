//! Answers for a game's author, who may see everything: why a move is not on offer, and why a value is what it is.

mod modifiers;
mod refusals;

pub use modifiers::{Breakdown, Contribution};
pub use refusals::Refusal;

use crate::Viewer;
use crate::eval::Eval;
use cardwright_ir::expr::Type;
use cardwright_ir::value::Value;

impl Eval<'_> {
    fn openly(&self, value: Value, ty: &Type) -> String {
        self.in_words(None, value, ty, Viewer::Omniscient, "en")
    }
}
