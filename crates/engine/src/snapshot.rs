//! A game while it is not running. To be played or asked anything, it is loaded into a module's memory: see `runtime`.

use crate::machine::Plans;
use crate::{Ending, Span};
use cardwright_codegen::state::Image;
use cardwright_ir::value::Value;
use std::sync::Arc;

#[derive(Debug, Default)]
pub(crate) struct Snapshot {
    pub image: Image,
    pub rest: Rest,
    /// The same only for equal snapshots, so that one which is still in memory need not be loaded again. 0 is never equal.
    pub version: u64,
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
            own.sides.resize_with(sides.len(), || crate::Side { name: None, seats: Vec::new() });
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
