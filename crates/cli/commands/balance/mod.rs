//! The commands for comparing versions of a game, and what they share with `simulate`.

pub mod compare;
mod outputs;
pub mod sweep;

pub use outputs::{Outputs, print_findings, print_table};
