//! A rhai script, with all that it names in the game.

use crate::Span;
use crate::expr::Type;
use crate::ids::{ExprId, RoutineId};

pub struct Script {
    pub ast: rhai::AST,
    pub text: String,
    /// Each line's place in its file, and that in words, such as "scripts/a.rhai line 3".
    pub lines: Vec<(Span, String)>,
    pub reads: Vec<Read>,
    pub calls: Vec<Call>,
}

/// A name, property or function that a script may read. Its arguments are the expression's first temps.
pub struct Read {
    pub name: String,
    pub params: Vec<Type>,
    pub expr: ExprId,
}

/// An effect that a script may call. Its arguments follow the routine's fixed slots.
pub struct Call {
    pub name: String,
    pub params: Vec<Param>,
    pub routine: RoutineId,
    pub result: Type,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Param {
    Value(Type),
    /// A tracker or a zone, for which the routine was compiled.
    Literal(String),
}
