//! Fields and trackers, and what modifies them.

use crate::Span;
use crate::expr::Type;
use crate::ids::{EventId, ExprId, RuleId};
use crate::instr::Sight;
use crate::value::Value;

/// Where a property's values are: a column of `fields`, an offset in the state's variables, or one in each card's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Field(usize),
    Game(usize),
    Player(usize),
    Team(usize),
    Cell(usize),
    Card(usize),
}

/// A printed field or a tracker.
#[derive(Debug, Clone)]
pub struct Property {
    pub id: String,
    pub name: String,
    pub ty: Type,
    pub storage: Storage,
    pub initial: Value,
    pub min: Value,
    pub max: Value,
    pub shown: bool,
    pub logged: bool,
    pub tally: Tally,
    pub visibility: Sight,
    /// Whether it is a tracker that some seat may be unable to work out.
    pub is_secret: bool,
    pub span: Span,
    pub modifiers: Vec<Modifier>,
    /// Its "tracker_change", if any rule listens.
    pub event: Option<EventId>,
}

impl Property {
    pub fn has_layer(&self, layer: Layer) -> bool {
        self.modifiers.iter().flat_map(|modifier| &modifier.steps).any(|step| step.0 == layer)
    }
}

/// What a number counts, which chooses the log's words for its changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tally {
    Score,
    Resource,
    Other,
}

/// The order in which modifiers apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Set,
    Add,
    Without,
    Multiply,
    AtLeast,
    AtMost,
}

/// In the rule's condition and in the amounts, temp 0 is the subject.
#[derive(Debug, Clone)]
pub struct Modifier {
    pub rule: RuleId,
    pub steps: Vec<(Layer, ExprId)>,
}
