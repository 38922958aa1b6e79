//! Merges the tree of phases. A phase's id is unique in the game, so a file can name one at any depth.

use super::entries::{entry_keys, id_of, taken};
use super::{Merger, Struct, into_items};
use crate::{Fault, Name, Node, Span, decode};
use std::collections::BTreeSet;

/// Finding a phase takes a walk through all of them, and later stages recurse into them, so both are bounded.
const MOST_PHASES: usize = 1000;
const DEEPEST_PHASE: usize = 16;

/// The phases so far, in any order but that of siblings. They are nested again once the file is merged.
#[derive(Default)]
struct Tree {
    phases: Vec<Phase>,
    /// The ids that the file being merged has named.
    seen: BTreeSet<String>,
    placements: Vec<Placement>,
    next_key: usize,
}

struct Phase {
    /// Identifies it while phases move and are renamed.
    key: usize,
    parent: Option<usize>,
    id: Option<String>,
    /// The phase without its inner `phases`.
    node: Node,
}

/// A `before` or an `after`.
struct Placement {
    phase: usize,
    anchor: Name,
    after: bool,
}

impl Tree {
    fn push(&mut self, node: Node, parent: Option<usize>) -> usize {
        let key = self.next_key;
        self.next_key += 1;
        self.phases.push(Phase { key, parent, id: id_of(&node).map(str::to_owned), node });
        key
    }

    fn flatten(&mut self, list: Option<Node>, parent: Option<usize>) {
        for mut node in into_items(list) {
            let inner = node.take("phases");
            let key = self.push(node, parent);
            self.flatten(inner, Some(key));
        }
    }

    fn find(&self, id: &str) -> Option<usize> {
        self.phases.iter().position(|phase| phase.id.as_deref() == Some(id))
    }

    fn index(&self, key: usize) -> Option<usize> {
        self.phases.iter().position(|phase| phase.key == key)
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        self.phases.iter().filter_map(|phase| phase.id.as_deref())
    }

    /// Whether `inner` is `outer` or lies in it.
    fn is_within(&self, inner: usize, outer: usize) -> bool {
        let parent = |&key: &usize| self.phases[self.index(key)?].parent;
        std::iter::successors(Some(inner), parent).take(DEEPEST_PHASE + 1).any(|key| key == outer)
    }

    fn remove(&mut self, index: usize) {
        let mut gone = vec![self.phases.remove(index).key];
        while let Some(key) = gone.pop() {
            gone.extend(self.phases.extract_if(.., |phase| phase.parent == Some(key)).map(|phase| phase.key));
        }
    }

    /// Takes the phases under `parent` out of the tree, nested again. Those that lie too deep stay behind.
    fn nest(&mut self, parent: Option<usize>, depth: usize) -> Vec<Node> {
        let children: Vec<Phase> = self.phases.extract_if(.., |phase| phase.parent == parent).collect();
        let with_inner = |Phase { key, mut node, .. }| {
            let inner = if depth < DEEPEST_PHASE { self.nest(Some(key), depth + 1) } else { Vec::new() };
            let span = node.span;
            if let Some(members) = node.members_mut().filter(|_| !inner.is_empty()) {
                members.insert(Name::new("phases".to_owned(), span), Node::array(inner, span));
            }
            node
        };
        children.into_iter().map(with_inner).collect()
    }
}

impl Merger {
    pub(super) fn phases(&mut self, base: Option<Node>, over: Node) -> Node {
        let span = over.span;
        let mut tree = Tree::default();
        tree.flatten(base, None);
        self.add_phases(&mut tree, over, None);
        self.place_phases(&mut tree);
        let phases = tree.nest(None, 1);
        if let Some(phase) = tree.phases.first() {
            let message = format!("phases are nested more than {DEEPEST_PHASE} deep");
            self.faults.push(Fault::error("too-deep", phase.node.span, message).hint("put some of them side by side"));
        }
        Node::array(phases, span)
    }

    fn add_phases(&mut self, tree: &mut Tree, list: Node, parent: Option<usize>) {
        let (span, keys) = (list.span, entry_keys(Struct::Phase));
        for node in into_items(Some(list)) {
            if tree.phases.len() >= MOST_PHASES {
                let fault = Fault::error("too-large", span, format!("there are more than {MOST_PHASES} phases"));
                self.faults.push(fault.hint("repeat a phase instead of copying it"));
                return;
            }
            let Some(mut entry) = self.entry(node, Struct::Phase, &keys, &mut tree.seen) else { continue };
            let mut found = entry.id.as_ref().and_then(|id| tree.find(id));
            match (&entry.id, &entry.replaces, found) {
                (Some(_), _, Some(index)) if entry.remove => tree.remove(index),
                (Some(id), _, None) if entry.remove => self.absent("phase", id, "remove", tree.ids()),
                (Some(id), Some(old), _) => match (tree.find(old), found) {
                    (Some(index), None) => found = Some(index),
                    (Some(_), Some(_)) if id != old => self.faults.push(taken(Struct::Phase, id, old)),
                    (None, _) if !self.standalone => self.absent("phase", old, "replace", tree.ids()),
                    _ => {}
                },
                _ => {}
            }
            if entry.remove {
                continue;
            }
            let inner = entry.node.take("phases");
            let (before, after) = (self.anchor(&mut entry.node, "before"), self.anchor(&mut entry.node, "after"));
            let key = match found {
                Some(index) => self.change_phase(tree, index, entry.node, parent),
                None => tree.push(self.new_entry(entry.node, Struct::Phase), parent),
            };
            match (before, after) {
                (Some(_), Some(after)) => self.faults.push(
                    Fault::error("conflicting-keys", after.span, "this phase has both `before` and `after`")
                        .hint("keep one of them"),
                ),
                (Some(anchor), None) => tree.placements.push(Placement { phase: key, anchor, after: false }),
                (None, Some(anchor)) => tree.placements.push(Placement { phase: key, anchor, after: true }),
                (None, None) => {}
            }
            if let Some(inner) = inner.and_then(|inner| self.list(inner)) {
                self.add_phases(tree, inner, Some(key));
            }
        }
    }

    fn anchor(&mut self, phase: &mut Node, key: &str) -> Option<Name> {
        decode::<Option<Name>>(&phase.take(key)?, &mut self.faults)?
    }

    /// Merges over a phase where it is, unless the file lists it inside a different phase, which moves it there.
    fn change_phase(&mut self, tree: &mut Tree, index: usize, over: Node, parent: Option<usize>) -> usize {
        let key = tree.phases[index].key;
        let mut new_parent = parent.filter(|_| parent != tree.phases[index].parent);
        if new_parent.is_some_and(|parent| tree.is_within(parent, key)) {
            self.faults.push(circular(over.span));
            new_parent = None;
        }
        let old = tree.phases.remove(index);
        let node = self.fields(Some(old.node), over, Struct::Phase);
        let phase = Phase { key, parent: new_parent.or(old.parent), id: id_of(&node).map(str::to_owned), node };
        tree.phases.insert(if new_parent.is_some() { tree.phases.len() } else { index }, phase);
        key
    }

    /// Carries out the file's `before`s and `after`s, each once its anchor has found its own place.
    fn place_phases(&mut self, tree: &mut Tree) {
        let mut waiting = Vec::new();
        for placement in std::mem::take(&mut tree.placements) {
            let purpose = if placement.after { "put this one after" } else { "put this one before" };
            match tree.find(&placement.anchor) {
                Some(index) => waiting.push((tree.phases[index].key, placement)),
                None => self.absent("phase", &placement.anchor, purpose, tree.ids()),
            }
        }
        while !waiting.is_empty() {
            let moving: BTreeSet<usize> = waiting.iter().map(|(_, placement)| placement.phase).collect();
            let ready: Vec<_> = waiting.extract_if(.., |(anchor, _)| !moving.contains(anchor)).collect();
            if ready.is_empty() {
                self.faults.push(circular(waiting[0].1.anchor.span));
                return;
            }
            // Phases that go after the same one are put there last first, so that they keep the file's order.
            let befores = ready.iter().filter(|(_, placement)| !placement.after);
            for (anchor, placement) in befores.chain(ready.iter().rev().filter(|(_, placement)| placement.after)) {
                let (Some(from), Some(to)) = (tree.index(placement.phase), tree.index(*anchor)) else { continue };
                if tree.is_within(*anchor, placement.phase) {
                    self.faults.push(circular(placement.anchor.span));
                    continue;
                }
                tree.phases[from].parent = tree.phases[to].parent;
                let phase = tree.phases.remove(from);
                tree.phases.insert(to - usize::from(from < to) + usize::from(placement.after), phase);
            }
        }
    }
}

fn circular(span: Span) -> Fault {
    Fault::error("phase-cycle", span, "this phase's place depends on itself")
        .hint("place it by a phase that is neither inside it nor placed by it")
}
