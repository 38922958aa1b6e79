//! Zones, and each owner's instance of one.

use crate::Span;
use crate::ids::ZoneId;
use crate::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    Shared,
    Player,
    Team,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Order {
    Stack,
    Queue,
    Random,
    /// By each kind's rank.
    Sorted(Vec<u16>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spots {
    None,
    Grid(usize, usize),
    Slots(usize),
    /// One for each kind. The offset is that of the variables which say which piles have ever held a card.
    Piles(usize),
}

#[derive(Debug, Clone)]
pub struct Zone {
    pub id: String,
    pub symbol: Value,
    pub name: String,
    pub display: Option<String>,
    pub span: Span,
    pub ownership: Ownership,
    pub instances: std::ops::Range<usize>,
    pub order: Order,
    pub spots: Spots,
    /// Whether a player who knows a card in it also knows where it lies.
    pub positional: bool,
    pub accepts: Option<Vec<Value>>,
    pub capacity: Option<usize>,
    pub phases: Option<Vec<Value>>,
    pub reshuffle_from: Option<ZoneId>,
    pub keeps_owner: bool,
    pub keeps_face: bool,
    /// Whether it is sorted just by the order of `content.cards`.
    pub in_kind_order: bool,
    /// Whether a trigger may care that a card enters or leaves it.
    pub announces: bool,
}

impl Zone {
    pub fn takes_anything(&self) -> bool {
        self.accepts.is_none() && self.capacity.is_none() && self.phases.is_none() && self.spots == Spots::None
    }
}

/// One owner's zone. Its number is also that of its card set.
#[derive(Debug, Clone)]
pub struct Instance {
    pub zone: ZoneId,
    pub holder: Value,
    /// A bit for each seat that sees it as the game begins, and one more for spectators.
    pub viewers: u32,
    /// The variable that holds its viewers, if they can change.
    pub sight: Option<usize>,
    pub pickers: u32,
    pub first_spot_set: usize,
}
