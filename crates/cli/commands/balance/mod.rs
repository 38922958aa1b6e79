//! The commands for comparing and searching versions of a game, and what they share with `simulate`.

pub mod compare;
pub mod metagame;
mod outputs;
pub mod sweep;
pub mod tune;

pub use outputs::{Outputs, print_findings, print_table};
