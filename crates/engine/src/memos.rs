//! What queries are given, what they give back, and what they remember.

use crate::moves::Move;
use cardwright_ir::ids::{ExprId, PropertyId};
use cardwright_ir::program::Layer;
use cardwright_ir::value::Value;
use rand_chacha::ChaCha8Core;
use smallvec::SmallVec;

#[derive(Default)]
pub(crate) struct Memos {
    /// Who knows each card, where a record or a list of moves may ask.
    pub known: Vec<u32>,
    /// The seat whose moves are being listed, if it must see what it picks from.
    pub must_see: Option<usize>,
    /// The moves so far, and how many are wanted.
    pub moves: Vec<Move>,
    pub most_moves: usize,
    /// A random player's generator.
    pub rng: Option<ChaCha8Core>,
    /// The cards that differ from their copies because something refers to them.
    pub singled_out: Vec<Value>,
    pub contributions: Vec<Contribution>,
    /// Room for a shuffle.
    pub first_copies: Vec<u16>,
    /// Room for the garbage collector and for the searches.
    pub values: Vec<Value>,
    pub pairs: Vec<(Value, Value)>,
    /// What modifiers have read of other modified values, which each holder of a modifier would work out again.
    pub nested_reads: Vec<NestedRead>,
}

pub(crate) struct Contribution {
    pub layer: Layer,
    pub expr: ExprId,
    pub holder: Value,
    pub stamp: Value,
    pub amount: Value,
}

/// A modified value, as it reads without some modifiers.
pub(crate) struct NestedRead {
    pub without: SmallVec<[Value; 4]>,
    pub of: (PropertyId, Value),
    pub value: Value,
}
