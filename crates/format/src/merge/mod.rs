//! Merges the trees of a game's files, each over those before it.
//!
//! Every value passes through here, even with nothing before it, so the result holds no `remove`, `prepend` or
//! `append`. Values of the wrong kind are left for the decoder to report, unless they would wipe out a catalog's.

mod entries;
mod homes;
mod phases;
mod shape;

use crate::decode::{LIST, OBJECT, intended_key, unknown_key, wrong_type};
use crate::node::Members;
use crate::{Fault, Name, Node, NodeKind, Span};
use indexmap::IndexMap;
use std::collections::BTreeSet;

pub(crate) use homes::where_it_belongs;
pub(crate) use shape::{Names, Shape, Struct};

#[derive(Default)]
pub(crate) struct Merger {
    pub faults: Vec<Fault>,
    /// The values of misspelt keys. If one does not suit the key that was guessed, that is no second mistake.
    pub guessed: BTreeSet<Span>,
    /// True for a file that was merged before, in which `replaces` only records an old name.
    pub standalone: bool,
}

impl Merger {
    /// Merges a whole file over the definition so far.
    pub fn file(&mut self, base: Option<Node>, file: Node) -> Option<Node> {
        self.value(base, file, Shape::Struct(Struct::Definition))
    }

    /// Reports misspelt keys and corrects them, so that what they hold is merged and checked like the rest.
    pub fn respell(&mut self, object: &mut Node, keys: &[&'static str]) {
        let Some(members) = object.members_mut() else { return };
        for index in 0..members.len() {
            let Some((key, value)) = members.get_index(index) else { continue };
            if keys.contains(&key.as_str()) {
                continue;
            }
            if let Some(meant) = intended_key(key, keys, members) {
                self.faults.push(unknown_key(key, keys));
                self.guessed.insert(value.span);
                let meant = Name::new(meant.to_owned(), key.span);
                // This cannot fail: `intended_key` gives only a key that is absent.
                let _ = members.replace_index(index, meant);
            }
        }
    }

    fn value(&mut self, base: Option<Node>, over: Node, shape: Shape) -> Option<Node> {
        match shape {
            Shape::Plain | Shape::List if is_extension(&over) => Some(extend(base, over)),
            Shape::Ability if is_extension(&over) => Some(self.extend_ability(base, over)),
            Shape::Plain if over.members().is_some() => Some(self.by_key(base, over, |_| Shape::Plain)),
            Shape::Plain | Shape::List | Shape::Ability | Shape::Whole => Some(over),
            _ if over.is_null() && shape.is_optional() => Some(over),
            Shape::ById(kind) => match self.list(over) {
                Some(over) => Some(self.entries(base, over, kind)),
                None => base,
            },
            Shape::Phases => match self.list(over) {
                Some(over) => Some(self.phases(base, over)),
                None => base,
            },
            _ if over.members().is_none() => {
                self.faults.push(wrong_type(&over, OBJECT));
                base
            }
            Shape::Map(&values) => Some(self.by_key(base, over, |_| values)),
            Shape::Named(names) => Some(self.named(base, over, names)),
            Shape::Struct(kind) => {
                let mut over = over;
                self.respell(&mut over, kind.keys());
                Some(self.fields(base, over, kind))
            }
        }
    }

    /// The node if it is a list. Anything else is a fault, but a lone entry is taken as a list of one.
    fn list(&mut self, node: Node) -> Option<Node> {
        if node.items().is_some() {
            return Some(node);
        }
        let fault = wrong_type(&node, LIST);
        self.faults.push(if is_extension(&node) {
            fault.hint("this list merges by id, so write just the new entries in `[ ]`")
        } else {
            fault
        });
        let span = node.span;
        node.get("id").is_some().then(|| Node::array(vec![node], span))
    }

    /// Merges two objects that are structs of this kind.
    fn fields(&mut self, mut base: Option<Node>, mut over: Node, kind: Struct) -> Node {
        let is_owner = |key: &Name| key.starts_with("per_");
        if kind == Struct::Tracker
            && over.members().is_some_and(|members| members.keys().any(is_owner))
            && let Some(members) = base.as_mut().and_then(Node::members_mut)
        {
            members.retain(|key, _| !is_owner(key));
        }
        let declared = if kind == Struct::Schema { self.split_enabled_types(base.as_mut(), &mut over) } else { None };
        let merged = self.by_key(base, over, |key| kind.shape(key));
        match declared {
            Some(declared) => self.by_key(Some(merged), declared, |key| kind.shape(key)),
            None => merged,
        }
    }

    fn by_key(&mut self, base: Option<Node>, over: Node, shape: impl Fn(&str) -> Shape) -> Node {
        let span = over.span;
        let over = into_members(Some(over));
        let mut members = into_members(base);
        members.reserve(over.len());
        for (key, value) in over {
            let shape = shape(&key);
            let Some((index, _, slot)) = members.get_full_mut(&key) else {
                members.extend(self.value(None, value, shape).map(|value| (key, value)));
                continue;
            };
            let old = std::mem::replace(slot, Node { kind: NodeKind::Null, span });
            if let Some(value) = self.value(Some(old), value, shape) {
                *slot = value;
            }
            // The key is equal, so this only moves its span to the file that wins.
            let _ = members.replace_index(index, key);
        }
        Node::object(members, span)
    }

    fn named(&mut self, base: Option<Node>, over: Node, names: Names) -> Node {
        let span = over.span;
        let by_name = |(key, value): (Name, Node)| (names.name(&key).to_owned(), Some((key, value)));
        let mut merged: IndexMap<String, Option<(Name, Node)>> = into_members(base).into_iter().map(by_name).collect();
        let mut seen = BTreeSet::new();
        for (key, value) in into_members(Some(over)) {
            let name = Name::new(names.name(&key).to_owned(), key.span);
            if !seen.insert(name.value.clone()) {
                self.faults.push(duplicate(names.noun(), &name));
                continue;
            }
            let old = merged.get_mut(name.as_str()).and_then(Option::take).map(|(_, old)| old);
            if !value.is_null() {
                merged.insert(name.value, self.value(old, value, names.shape()).map(|value| (key, value)));
            } else if old.is_none() {
                self.absent(names.noun(), &name, "remove", merged.keys());
            }
        }
        Node::object(merged.into_values().flatten().collect(), span)
    }

    fn extend_ability(&mut self, base: Option<Node>, extension: Node) -> Node {
        let is_rule = |node: &Node| node.members().is_some() && node.get("do").or(node.get("id")).is_none();
        if !base.as_ref().is_some_and(is_rule) {
            return extend(base, extension);
        }
        let span = extension.span;
        let over = Members::from([(Name::new("effect".to_owned(), span), extension)]);
        self.by_key(base, Node::object(over, span), |_| Shape::List)
    }

    /// Reports that there is no `name` to remove, replace or place something by.
    fn absent<S: AsRef<str>>(&mut self, noun: &str, name: &Name, purpose: &str, known: impl IntoIterator<Item = S>) {
        /// Each search goes through all the ids, so only the first faults get one.
        const MOST_SEARCHES: usize = 100;
        let fault = Fault::error("unknown-id", name.span, format!("there is no {noun} `{name}` to {purpose}"))
            .hint("it must come from the mechanic's catalog or from an included file");
        self.faults.push(if self.faults.len() < MOST_SEARCHES { fault.suggest(name, known) } else { fault });
    }
}

fn duplicate(noun: &str, name: &Name) -> Fault {
    Fault::error("duplicate-id", name.span, format!("the {noun} `{name}` is declared twice"))
        .hint("rename one of them, or join them into one")
}

fn into_members(node: Option<Node>) -> Members {
    match node.map(|node| node.kind) {
        Some(NodeKind::Object(members)) => members,
        _ => Members::new(),
    }
}

/// The items of a list, which may be absent or written as its only item.
fn into_items(node: Option<Node>) -> Vec<Node> {
    match node {
        None | Some(Node { kind: NodeKind::Null, .. }) => Vec::new(),
        Some(Node { kind: NodeKind::Array(items), .. }) => items,
        Some(item) => vec![item],
    }
}

fn is_extension(node: &Node) -> bool {
    let extends = |key: &Name| matches!(key.as_str(), "prepend" | "append");
    node.members().is_some_and(|members| !members.is_empty() && members.keys().all(extends))
}

fn extend(base: Option<Node>, mut extension: Node) -> Node {
    let parts = [extension.take("prepend"), base, extension.take("append")];
    Node::array(parts.into_iter().flat_map(into_items).collect(), extension.span)
}
