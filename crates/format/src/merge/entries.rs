//! Lists whose entries merge by id.

use super::{Merger, Struct, duplicate, into_items};
use crate::node::Members;
use crate::{Fault, Name, Node, decode};
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// An entry of a file's list, with the keys that steer the merge read out of it.
pub(super) struct Entry {
    pub node: Node,
    /// `None` for a rule with no id, and for a faulty entry, which the decoder reports.
    pub id: Option<Name>,
    pub remove: bool,
    pub replaces: Option<Name>,
}

pub(super) fn id_of(entry: &Node) -> Option<&str> {
    entry.get("id")?.as_str()
}

/// The keys that an entry may have in a file.
pub(super) fn entry_keys(kind: Struct) -> Vec<&'static str> {
    [kind.keys(), &["remove", "replaces"]].concat()
}

impl Merger {
    /// Reads an entry. `None` if its id is among those `seen` already.
    pub(super) fn entry(
        &mut self,
        mut node: Node,
        kind: Struct,
        keys: &[&'static str],
        seen: &mut BTreeSet<String>,
    ) -> Option<Entry> {
        self.respell(&mut node, keys);
        let Some(id) = node.get("id").and_then(Node::to_name) else {
            return Some(Entry { node, id: None, remove: false, replaces: None });
        };
        if !seen.insert(id.value.clone()) {
            // Families with one pattern may make different cards. The compiler finds any that collide.
            if kind == Struct::Card && node.get("for_each").is_some() {
                return Some(Entry { node, id: None, remove: false, replaces: None });
            }
            self.faults.push(duplicate(kind.noun(), &id));
            return None;
        }
        let remove = node.take("remove").and_then(|remove| decode(&remove, &mut self.faults)).unwrap_or(false);
        if remove && let Some(key) = node.members().and_then(|members| members.keys().find(|key| key.as_str() != "id"))
        {
            let fault = Fault::warning("unused-key", key.span, format!("`{key}` does nothing beside `remove`"));
            self.faults.push(fault.hint("leave only `id` and `remove`"));
        }
        // Only the types with a `replaces` of their own keep the old id as an alias.
        let replaces = if kind.keys().contains(&"replaces") {
            node.get("replaces").and_then(Node::to_name)
        } else {
            node.take("replaces").and_then(|old| decode::<Option<Name>>(&old, &mut self.faults)?)
        };
        Some(Entry { node, id: Some(id), remove, replaces: replaces.filter(|_| !remove) })
    }

    pub(super) fn entries(&mut self, base: Option<Node>, over: Node, kind: Struct) -> Node {
        let (span, keys, mut seen) = (over.span, entry_keys(kind), BTreeSet::new());
        let entries = into_items(Some(over)).into_iter().filter_map(|node| self.entry(node, kind, &keys, &mut seen));
        let entries: Vec<Entry> = entries.collect();
        let mut slots: Vec<Option<Node>> = into_items(base).into_iter().map(Some).collect();
        let ids = slots.iter().enumerate().filter_map(|(index, slot)| Some((id_of(slot.as_ref()?)?.to_owned(), index)));
        // Of several families with one pattern, a change is to the first.
        let mut places: IndexMap<String, usize> = IndexMap::new();
        ids.for_each(|(id, index)| _ = places.entry(id).or_insert(index));

        // Removals and renames go first, so that the same file can use the ids that they free.
        for entry in &entries {
            let Some(id) = entry.id.as_ref().filter(|_| entry.remove) else { continue };
            match places.swap_remove(id.as_str()) {
                Some(index) => slots[index..].iter_mut().for_each(|slot| _ = slot.take_if(|it| id_of(it) == Some(id))),
                None => self.absent(kind.noun(), id, "remove", places.keys()),
            }
        }
        for entry in &entries {
            let (Some(id), Some(old)) = (&entry.id, &entry.replaces) else { continue };
            let holder = places.get(id.as_str()).and_then(|&index| slots[index].as_ref());
            if holder.is_some_and(|holder| id == old || holder.get("replaces").and_then(Node::as_str) == Some(old)) {
                continue;
            }
            if holder.is_some() && places.contains_key(old.as_str()) {
                self.faults.push(taken(kind, id, old));
            } else if let Some(index) = places.swap_remove(old.as_str()) {
                places.insert(id.value.clone(), index);
            } else if !self.standalone {
                self.absent(kind.noun(), old, "replace", places.keys());
            }
        }
        for entry in entries.into_iter().filter(|entry| !entry.remove) {
            match entry.id.and_then(|id| places.get(id.as_str())) {
                Some(&index) => slots[index] = Some(self.fields(slots[index].take(), entry.node, kind)),
                None => slots.push(Some(self.new_entry(entry.node, kind))),
            }
        }
        Node::array(slots.into_iter().flatten().collect(), span)
    }

    pub(super) fn new_entry(&mut self, node: Node, kind: Struct) -> Node {
        if node.members().is_some() { self.fields(None, node, kind) } else { node }
    }

    /// Cuts the entries of a schema's `types_enabled` down to their ids, and returns a schema whose `types` hold what
    /// else they said. That way each type is declared in one place, and merging the result again changes nothing.
    pub(super) fn split_enabled_types(&mut self, base: Option<&mut Node>, schema: &mut Node) -> Option<Node> {
        let list = schema.get_mut("types_enabled")?;
        let span = list.span;
        let mut enabled_before = base.and_then(|base| base.get_mut("types_enabled")).and_then(Node::items_mut);
        let keys = entry_keys(Struct::CardType);
        let mut declared = Vec::new();
        for entry in list.items_mut()? {
            self.respell(entry, &keys);
            let Some(id) = entry.get("id").filter(|id| id.as_str().is_some()).cloned() else { continue };
            let is_removal = entry.get("remove").is_some_and(|remove| remove.to_json() != false);
            if is_removal || entry.members().is_some_and(|members| members.len() == 1) {
                continue;
            }
            if let (Some(old), Some(before)) = (entry.get("replaces").and_then(Node::as_str), &mut enabled_before) {
                before.retain(|enabled| id_of(enabled) != Some(old));
            }
            let bare = Node::object(Members::from([(Name::new("id".to_owned(), id.span), id)]), entry.span);
            declared.push(std::mem::replace(entry, bare));
        }
        if declared.is_empty() {
            return None;
        }
        let types = (Name::new("types".to_owned(), span), Node::array(declared, span));
        Some(Node::object(Members::from([types]), schema.span))
    }
}

pub(super) fn taken(kind: Struct, id: &Name, old: &Name) -> Fault {
    Fault::error("duplicate-id", id.span, format!("cannot rename `{old}`: the {} `{id}` exists already", kind.noun()))
        .hint("choose another id")
}
