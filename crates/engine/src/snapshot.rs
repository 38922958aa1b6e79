//! A game while it is not running. To be played or asked anything, it is loaded into a module's memory: see `runtime`.

use crate::ending::{Ending, Side};
use crate::failure::Span;
use crate::moves::Move;
use cardwright_codegen::state::Image;
use cardwright_ir::value::Value;
use std::sync::Arc;

#[derive(Debug, Default)]
pub(crate) struct Snapshot {
    pub image: Image,
    pub rest: Rest,
    /// The same only for equal snapshots, so that one which is still in memory need not be loaded again. 0 is never equal.
    pub version: u128,
}

/// The parts of a game that the generated code never looks at.
#[derive(Debug, Default)]
pub(crate) struct Rest {
    pub plans: Plans,
    /// Each seat's chosen deck.
    pub decks: Option<Arc<[Vec<Value>]>>,
    pub ending: Option<Ending>,
    /// The buffers of an earlier game's ending, so that a state which is reused for playouts allocates nothing.
    pub spare_ending: Option<Ending>,
    /// A card that is no token and yet was created or removed in play, and where.
    pub unconserved: Option<(u16, Span)>,
}

/// Secret turns: see `machine/plans.rs`.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Plans {
    /// While players plan: the state with no plan tried out.
    pub base: Option<Arc<Snapshot>>,
    pub planner: usize,
    /// The seats that have yet to finish, and all that take part, as bits.
    pub left: u32,
    pub all: u32,
    /// The moves that have yet to be made, in order.
    pub moves: Vec<(usize, Move)>,
}

impl Plans {
    /// Reuses the buffer.
    #[inline]
    pub fn copy_from(&mut self, source: &Plans) {
        let Plans { base, planner, left, all, moves } = source;
        (self.planner, self.left, self.all) = (*planner, *left, *all);
        if self.base.is_some() || base.is_some() || !self.moves.is_empty() || !moves.is_empty() {
            self.base.clone_from(base);
            self.moves.clone_from(moves);
        }
    }

    /// Every card and list that the moves refer to.
    pub fn roots(&mut self) -> impl Iterator<Item = &mut Value> {
        self.moves.iter_mut().flat_map(|(_, planned)| &mut planned.picks)
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        self.base.is_some()
    }
}

impl Rest {
    /// Reuses the buffers.
    #[inline]
    pub fn copy_from(&mut self, source: &Rest) {
        let Rest { plans, decks, ending, spare_ending: _, unconserved } = source;
        self.plans.copy_from(plans);
        if self.decks.as_ref().map(Arc::as_ptr) != decks.as_ref().map(Arc::as_ptr) {
            self.decks.clone_from(decks);
        }
        self.unconserved = *unconserved;
        if self.ending.is_some() {
            self.spare_ending = self.ending.take();
        }
        if let Some(Ending { winners, payoffs, capped, reason, sides }) = ending {
            let own = self.begin_ending();
            own.winners.clone_from(winners);
            own.payoffs.clone_from(payoffs);
            own.reason.clone_from(reason);
            own.sides.resize_with(sides.len(), || Side { name: None, seats: Vec::new() });
            for (own, side) in own.sides.iter_mut().zip(sides) {
                own.name.clone_from(&side.name);
                own.seats.clone_from(&side.seats);
            }
            own.capped = *capped;
        }
    }

    fn begin_ending(&mut self) -> &mut Ending {
        let ending = self.take_spare_ending();
        self.ending.insert(ending)
    }

    pub fn take_spare_ending(&mut self) -> Ending {
        let blank = || Ending {
            winners: Vec::new(),
            payoffs: Vec::new(),
            capped: false,
            reason: String::new(),
            sides: Vec::new(),
        };
        self.spare_ending.take().unwrap_or_else(blank)
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Snapshot {
        let mut copy = Snapshot { image: self.image.clone(), rest: Rest::default(), version: self.version };
        copy.rest.copy_from(&self.rest);
        copy
    }

    /// Written out because the derived one would not reuse the buffers.
    #[inline]
    fn clone_from(&mut self, source: &Snapshot) {
        self.image.clone_from(&source.image);
        self.rest.copy_from(&source.rest);
        self.version = source.version;
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Snapshot) -> bool {
        let (own, theirs) = (&self.rest, &other.rest);
        self.image == other.image
            && (&own.plans, &own.decks, &own.ending, own.unconserved)
                == (&theirs.plans, &theirs.decks, &theirs.ending, theirs.unconserved)
    }
}
