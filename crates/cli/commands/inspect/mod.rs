//! The commands that show how the engine reads a card or a cost.

pub mod explain;
pub mod pay;
