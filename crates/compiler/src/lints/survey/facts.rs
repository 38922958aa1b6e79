//! What a game's code was found to do, and where.

use super::{AbstractValue, Values, Zones};
use cardwright_ir::Span;
use cardwright_ir::expr::Expr;
use cardwright_ir::ids::{ActionId, EventId, ExprId, PropertyId, RoutineId, ZoneId};
use cardwright_ir::instr::Operand;
use cardwright_ir::value::Value;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, IntoNeighbors, Visitable};
use std::collections::{BTreeMap, BTreeSet};

pub type SiteId = NodeIndex;

/// A part of the game that has code of its own.
pub struct Site {
    pub kind: SiteKind,
    /// A short name for a picture.
    pub label: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteKind {
    Setup,
    Phase,
    Action,
    /// What happens as turns and rounds begin and end.
    Upkeep,
    Refill,
    Rule,
    /// An ability, action or rule of one card.
    Card,
    /// It only leads to others.
    Junction,
}

/// A test that stands round some code.
#[derive(Clone, Copy)]
pub struct Guard {
    /// None if it is not known, as in a script.
    pub test: Option<Operand>,
    /// Whether the code runs when the test holds, or when it fails.
    pub holds: bool,
    pub is_loop: bool,
    pub is_possible: bool,
    pub is_certain: bool,
    /// Where the code ends.
    pub(super) end: usize,
}

pub struct Fact {
    pub site: SiteId,
    /// The routine that was entered, and its instruction that does this or calls what does.
    pub routine: RoutineId,
    pub position: usize,
    pub span: Span,
    pub guards: Vec<Guard>,
    pub deed: Effect,
}

impl Fact {
    pub fn is_possible(&self) -> bool {
        self.guards.iter().all(|guard| guard.is_possible)
    }

    pub fn is_certain(&self) -> bool {
        self.guards.iter().all(|guard| guard.is_certain)
    }
}

pub enum Effect {
    /// With the value as it is written, unless rules do not hear of the change.
    Set(PropertyId, AbstractValue, Option<Operand>),
    Add(PropertyId, Values),
    Move(Movement),
    Shuffle(Zones),
    Reveal(Zones),
    /// A card turns over or becomes a copy.
    Transform,
    Announce(EventId, AbstractValue),
    /// The slot, and the card.
    RunAbility(usize, AbstractValue),
    End(Value),
    EndGame,
    Eliminate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Move,
    Draw,
    Deal,
    Gather,
    Reshuffle,
    Create,
    Remove,
    /// A replacement sends the card elsewhere.
    Redirect,
}

pub struct Movement {
    pub way: Way,
    /// The cards as they were, with how many go to each place.
    pub cards: AbstractValue,
    pub to: Zones,
    /// How many places a deal goes to.
    pub hands: i64,
    /// Whether it is all of a zone.
    pub is_whole: bool,
    /// Whether it is a step of the setup that fills only the first player's zone.
    pub is_for_first: bool,
}

impl Movement {
    pub fn from(&self) -> &Zones {
        &self.cards.zones
    }
}

/// A legality test that depends on a card which the player cannot see.
pub struct Peek {
    pub site: SiteId,
    pub routine: RoutineId,
    /// None for an action's own picks and conditions.
    pub position: Option<usize>,
    pub span: Span,
    pub zone: ZoneId,
    pub is_own: bool,
    /// Whether the card is itself offered as a pick.
    pub is_offered: bool,
}

/// A tracker that is tested, and then spent.
pub struct Cost {
    pub site: SiteId,
    pub tracker: PropertyId,
    pub amount: Values,
    pub span: Span,
    /// Whether all that the site does waits for it.
    pub is_upfront: bool,
}

/// A win or loss condition.
pub struct Ending<'p> {
    pub id: Value,
    pub is_win: bool,
    pub is_met: &'p Expr,
    pub players: &'p Expr,
    /// Where it is tested.
    pub sites: Vec<SiteId>,
}

#[derive(Default)]
pub struct Facts<'p> {
    /// An edge says that the one can run the other.
    pub sites: DiGraph<Site, ()>,
    /// It leads to every rule and triggered phase.
    pub anytime: SiteId,
    pub actions: BTreeMap<ActionId, SiteId>,
    /// By the site of an action: the last instruction that asks for it.
    pub last_offered: BTreeMap<SiteId, (RoutineId, usize)>,
    pub phases: BTreeMap<&'p str, SiteId>,
    pub ability_slots: Vec<SiteId>,
    /// By the routine of a rule, a watcher or an ability.
    pub entered: BTreeMap<RoutineId, SiteId>,
    pub all: Vec<Fact>,
    pub impossible_actions: BTreeSet<ActionId>,
    /// What each jump's test can come to, in the routines that hold phases.
    pub tests: BTreeMap<(RoutineId, usize), Values>,
    /// The rules that work out a smaller number from their event's, so that a chain of them dies away.
    pub shrinking: BTreeSet<RoutineId>,
    pub peeks: Vec<Peek>,
    pub costs: Vec<Cost>,
    pub endings: Vec<Ending<'p>>,
    /// The zones whose size some rule asks for, and where.
    pub counted: BTreeSet<(ZoneId, SiteId)>,
    /// The zones that instructions name with no expression.
    pub named_zones: BTreeSet<ZoneId>,
    /// The expressions that `gather` is compiled to.
    pub gathered: BTreeSet<ExprId>,
}

impl Facts<'_> {
    pub fn kind(&self, site: SiteId) -> SiteKind {
        self.sites[site].kind
    }

    pub fn movements(&self) -> impl Iterator<Item = (&Fact, &Movement)> + Clone {
        self.all
            .iter()
            .filter_map(|fact| if let Effect::Move(movement) = &fact.deed { Some((fact, movement)) } else { None })
    }
}

/// These nodes, and all that they lead to.
pub fn reached<G>(graph: G, roots: impl IntoIterator<Item = G::NodeId>) -> BTreeSet<G::NodeId>
where
    G: IntoNeighbors + Visitable,
    G::NodeId: Ord,
{
    let mut search = Dfs::empty(graph);
    search.stack.extend(roots);
    std::iter::from_fn(|| search.next(graph)).collect()
}
