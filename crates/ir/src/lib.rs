//! Internal to `cardwright`: a compiled game, as the compiler makes it and as everything after reads it.

pub mod advice;
pub mod doubts;
pub mod explain;
pub mod expr;
mod failure;
pub mod hints;
pub mod ids;
pub mod instr;
pub mod mana;
mod operations;
pub mod program;
pub mod script;
pub mod value;

pub use failure::{Failure, Fallible, Span, failure};
pub use program::Program;
pub use value::Scalar;
