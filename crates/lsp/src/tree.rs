//! Finding one's way in a file's JSON.

use crate::text::{Bytes, touches};
use cardwright_format::{Name, Node};

/// One level on the way from a file's root to a place.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    /// The object or the list.
    pub parent: &'a Node,
    /// None in a list.
    pub key: Option<&'a Name>,
    pub value: &'a Node,
}

impl<'a> Level<'a> {
    pub fn key_text(&self) -> Option<&'a str> {
        self.key.map(|key| key.as_str())
    }

    pub fn is_on_key(&self, offset: usize) -> bool {
        self.key.is_some_and(|key| key.span.bytes().contains(&offset))
    }
}

pub fn children(parent: &Node) -> impl Iterator<Item = Level<'_>> {
    let members =
        parent.members().into_iter().flatten().map(move |(key, value)| Level { parent, key: Some(key), value });
    members.chain(parent.items().into_iter().flatten().map(move |value| Level { parent, key: None, value }))
}

/// The levels down to the innermost key or value at an offset, outermost first.
pub fn path_to(root: &Node, offset: usize) -> Vec<Level<'_>> {
    fn inner(parent: &Node, offset: usize) -> Option<Level<'_>> {
        let holds = |level: &Level<'_>| level.is_on_key(offset) || touches(&level.value.span.bytes(), offset);
        let Some(items) = parent.items() else { return children(parent).find(holds) };
        let value = items.get(items.partition_point(|item| (item.span.end as usize) < offset))?;
        Some(Level { parent, key: None, value }).filter(holds)
    }
    std::iter::successors(inner(root, offset), |level| inner(level.value, offset)).collect()
}

/// The innermost key on a path.
pub fn last_key<'a>(path: &[Level<'a>]) -> Option<&'a str> {
    path.iter().rev().find_map(Level::key_text)
}

/// Visits every key and item, with the path that ends in it.
pub fn walk<'a>(root: &'a Node, visit: &mut impl FnMut(&[Level<'a>])) {
    fn below<'a>(node: &'a Node, path: &mut Vec<Level<'a>>, visit: &mut impl FnMut(&[Level<'a>])) {
        for level in children(node) {
            path.push(level);
            visit(path);
            below(level.value, path, visit);
            path.pop();
        }
    }
    below(root, &mut Vec::new(), visit);
}

/// What is between a string's quotes, of which the last may be missing.
pub fn inside_quotes(text: &str, string: Bytes) -> Bytes {
    let written = text.get(string.clone()).unwrap_or_default();
    match written.strip_prefix(['"', '\'']) {
        Some(rest) => string.start + 1..string.start + 1 + rest.strip_suffix(&written[..1]).unwrap_or(rest).len(),
        None => string.start..string.start + written.len(),
    }
}

/// The id of the effect that an object uses.
pub fn verb_of(object: &Node) -> Option<&str> {
    object.get("do").or(object.get("id"))?.as_str()
}
