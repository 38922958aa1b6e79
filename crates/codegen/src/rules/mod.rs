//! The rules that cards and the game have: modifiers, triggers and replacements.

mod holders;
mod index;
mod modifiers;
mod replacements;
mod triggers;

pub use index::Listed;
pub use replacements::{HAPPENS, PUT_OFF};
