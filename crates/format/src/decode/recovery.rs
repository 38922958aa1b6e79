//! What one pass of the decoder leaves for the next.

use crate::{Fault, Node, Span};
use indexmap::IndexMap;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

/// How many values all passes together may visit, so that a huge file full of faults cannot hang the program.
const MOST_VISITS: usize = 5_000_000;

/// Nodes are known by their addresses, because merged nodes can share a span.
type NodeId = *const Node;

#[derive(Default)]
pub(super) struct Recovery {
    /// By place and message, because each pass meets the same slips again.
    faults: RefCell<IndexMap<(Span, String), Fault>>,
    omitted: RefCell<BTreeSet<NodeId>>,
    /// The required keys that each object is known to lack.
    lacking: RefCell<BTreeMap<NodeId, Vec<&'static str>>>,
    /// How many items of each list need no second look.
    checked: RefCell<BTreeMap<NodeId, usize>>,
    /// A survey only looks for more faults, and skips checked items. So a thousand faulty cards cost about two passes.
    surveying: Cell<bool>,
    visits: Cell<usize>,
}

impl Recovery {
    pub fn report(&self, fault: Fault) {
        self.faults.borrow_mut().entry((fault.span, fault.message.clone())).or_insert(fault);
    }

    /// Reports a fault in place of an earlier one with the same place and message.
    pub fn revise(&self, fault: Fault) {
        self.faults.borrow_mut().insert((fault.span, fault.message.clone()), fault);
    }

    pub fn into_faults(self) -> Vec<Fault> {
        let mut faults: Vec<Fault> = self.faults.into_inner().into_values().collect();
        faults.sort_by_key(|fault| fault.span);
        faults
    }

    pub fn omit(&self, node: &Node) {
        self.omitted.borrow_mut().insert(node);
    }

    pub fn is_omitted(&self, node: &Node) -> bool {
        self.spend(1);
        self.omitted.borrow().contains(&NodeId::from(node))
    }

    pub fn lacking(&self, object: &Node) -> Vec<&'static str> {
        self.lacking.borrow().get(&NodeId::from(object)).cloned().unwrap_or_default()
    }

    pub fn note_lacking(&self, object: &Node, key: &'static str) {
        self.lacking.borrow_mut().entry(object).or_default().push(key);
    }

    /// The index of the first item of `list` that this pass must decode.
    pub fn first_item(&self, list: &Node) -> usize {
        if self.is_surveying() { self.checked.borrow().get(&NodeId::from(list)).copied().unwrap_or(0) } else { 0 }
    }

    pub fn note_checked(&self, list: &Node, items: usize) {
        self.checked.borrow_mut().insert(list, items);
    }

    pub fn is_surveying(&self) -> bool {
        self.surveying.get()
    }

    pub fn set_surveying(&self, surveying: bool) {
        self.surveying.set(surveying);
    }

    /// Counts work that takes about as long as visiting this many values.
    pub fn spend(&self, visits: usize) {
        self.visits.set(self.visits.get() + visits);
    }

    pub fn is_exhausted(&self) -> bool {
        self.visits.get() > MOST_VISITS
    }
}
